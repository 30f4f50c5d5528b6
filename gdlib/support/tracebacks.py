"""Tell a user's code from library code, and explain the errors that it raises."""

import sysconfig
import traceback
from pathlib import Path

from ..lessons import SOURCE_DIRECTORY
from .timeout import ExecutionTimeout

MAX_MESSAGE_LENGTH = 400
LIBRARY_DIRECTORIES = [
    Path(__file__).parents[1],
    SOURCE_DIRECTORY / "common",
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")),
]

# Fragments of Python's error messages, and what they usually mean. The first match applies.
ERROR_EXPLANATIONS = {
    ("bitwise_xor", "for ^"): "In Python ^ is not a power. Write x ** 2.",
    ("NameError", "UnboundLocalError"): (
        "That name has no value at this point. Check its spelling, and that a line that has "
        "already run creates it."
    ),
    ("matmul:", "not aligned"): (
        "In A @ B, the last size of A must equal the first size of B. Print both shapes: is a "
        ".T missing, or the order reversed?"
    ),
    ("broadcast",): (
        "+, - and * work element by element, and these two arrays do not line up. Print the "
        ".shape of each. A matrix product is written with @."
    ),
    ("IndexError",): "An index is out of range. The n items of an array are numbered 0 to n - 1.",
    ("Cannot cast ufunc",): "An array of integers cannot hold fractions. Make it float first.",
    ("'NoneType'",): "Something here is None, which is what a function gives without a return.",
    ("multiply sequence", "'list' and", "concatenate list", "'list' object has no"): (
        "A list or tuple cannot do an array's arithmetic. Turn it into one with np.array(...)."
    ),
    ("not callable",): (
        "Brackets after a value call it. To multiply, write a * (b); to index, a[b]."
    ),
    ("'function'",): "A function is used as if it were its result. Call it, with its arguments.",
    ("not iterable",): "A loop needs several things to go through, and this is a single one.",
    ("truth value",): "if, and, or, min and max need one value, and this is a whole array.",
    ("with a sequence", "converted to Python scalars"): "One number fits here, but an array came.",
    ("positional argument",): "The call and the def line differ in their number of arguments.",
    ("ZeroDivisionError",): "Something is divided by zero.",
    ("RecursionError",): "The function keeps calling itself, and never stops.",
    ("AttributeError",): "This value has nothing of that name. Check its type and the spelling.",
    ("TypeError",): "A value is not of the kind that this operation needs. Print its type().",
}


def is_exercise_file(filename: str) -> bool:
    """Return whether `filename` declares exercises, on disk or as source that gdlib executed."""
    return filename.startswith("<gdlib") or Path(filename).match("source/*/exercises.py")


def is_user_file(filename: str) -> bool:
    """Return whether `filename` is the user's code, and not a library or an exercise file."""
    is_library = any(Path(filename).is_relative_to(path) for path in LIBRARY_DIRECTORIES)
    return not (is_library or is_exercise_file(filename))


def explain_error(error: BaseException) -> str:
    """Return the user's innermost line, the message of `error`, and what that usually means."""
    lines = []
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if is_user_file(frame.filename):
            lines.append(f"Line {frame.lineno}, in {frame.name}:  {frame.line}")
            break
    if isinstance(error, ExecutionTimeout):
        lines.append("It was still running, so it was stopped. Does each loop end?")
        return "\n".join(lines)
    message = f"{type(error).__name__}: {str(error).strip()[:MAX_MESSAGE_LENGTH]}"
    lines.append(message)
    for fragments, explanation in ERROR_EXPLANATIONS.items():
        if any(fragment in message for fragment in fragments):
            lines.append(explanation)
            break
    return "\n".join(lines)
