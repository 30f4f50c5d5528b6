"""The NumPy errors that beginners meet most, as mistakes whose advice says what to change."""

import re

from gdlib.exercises import Mistake


def match_error_message(pattern):
    """Return a `when` test: the first failing case raises an error that matches `pattern`."""
    return lambda attempt: re.search(pattern, str(attempt.wrong[0].outcome.error))


CRASHES = [
    Mistake(
        "array in a yes-or-no test",
        "if, while, and, or, max and min each need a single True or False, and yours gets an "
        "array. Reduce it to one number first, or work entry by entry with np.where, "
        "np.maximum, & and |.",
        when=match_error_message("truth value of an array with more"),
    ),
    Mistake(
        "array where one number belongs",
        "float and the functions of the math module take one number, and yours gets an array. "
        "NumPy's own, such as np.exp and np.sqrt, work entry by entry.",
        when=match_error_message("arrays can be converted to Python scalars"),
    ),
    Mistake(
        "matrix product does not fit",
        "The inner sizes of a matrix product must match, as in (n, d) @ (d,). Write down the "
        "shapes on both sides of yours: is a .T missing, or are the sides the wrong way round?",
        when=match_error_message("matmul: Input operand . has a mismatch|shapes .* not aligned"),
    ),
]
