"""Detect the mistakes that can be made in any exercise.

Each `detect_` rule takes an attempt with at least one wrong trial, and returns a finding or None.
`changes`, `ignores`, `common_factor` and `state_kept` are also for authors' `when` tests.
"""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..support.types import Array
from .case_arguments import Case
from .inspection import may_ignore_argument
from .result_values import (
    ADDRESS_PATTERN,
    OpaqueValue,
    Result,
    are_close,
    contains_address,
    flatten_numbers,
    is_finite,
    iterate_leaves,
)
from .trials import Attempt, NamingTimeout, Trial

REPEATED_TRIAL_COUNT = 2
MAX_ROUNDED_DIGITS = 7
ROUNDED_TOLERANCE = 1e-12
MAX_DESCRIBED_SHAPES = 8
PERTURBATION_FACTOR = 0.7
PERTURBATION_OFFSET = 0.01
INTEGER_ARRAY_ADVICE = "A copy of an integer array, or np.zeros_like of one, cannot hold fractions."


@dataclass(frozen=True)
class Finding:
    """A mistake's name, or None if it is unknown, and the advice for it."""

    name: str | None
    advice: str


type Rule = Callable[[Attempt], Finding | None]


def detect_timeout(attempt: Attempt) -> Finding | None:
    """Detect an answer that was stopped, in one endless call or over many slow ones."""
    if not attempt.is_timed_out:
        return None
    if attempt.trials[-1].outcome.is_slow:
        return Finding(
            "too slow",
            "Your function ends, but the check calls it many times, and cannot wait that long. "
            "Does it pause, draw, or work on the notebook's data?",
        )
    return Finding("endless loop", "Your function did not finish. What is meant to end its loop?")


def detect_leftover_raise(attempt: Attempt) -> Finding | None:
    """Detect a stub's `raise NotImplementedError` that is still reached."""
    for error in attempt.errors:
        # PyTorch raises one too, for a tensor of the wrong type.
        if isinstance(error, NotImplementedError) and "implemented for" not in str(error):
            return Finding(
                "leftover raise",
                "Your code runs into a raise NotImplementedError. If that line is in this "
                "function, delete it. If it is in an earlier exercise that you call, solve that "
                "one first.",
            )
    return None


def detect_missing_return(attempt: Attempt) -> Finding | None:
    """Detect an answer that always returns None, perhaps after printing its result."""
    if attempt.errors or any(trial.got is not None for trial in attempt.trials):
        return None
    if any(re.search(r"\d", trial.outcome.printed) for trial in attempt.trials):
        return Finding(
            "print for return",
            "Your function prints, but returns nothing. print shows a value to you; "
            "return hands it to the code that called.",
        )
    return Finding("no return", "Your function gives back None. Hand the result over with return.")


def detect_caret_power(attempt: Attempt) -> Finding | None:
    """Detect `^` applied to floats."""
    if not any(re.search(r"bitwise_xor|for \^", str(error)) for error in attempt.errors):
        return None
    return Finding("^ for a power", "Your function uses ^ on numbers with fractions.")


def detect_changed_argument(attempt: Attempt) -> Finding | None:
    """Detect an answer that modifies one of its arguments."""
    for trial in attempt.trials:
        for name in trial.unexpected_changes:
            return Finding(
                "changed argument",
                f"Your function changes the caller's {name}. Both -= and {name}[i] = ... write "
                "into the very array that was passed in. Build a new array, or work on a copy.",
            )
    return None


def detect_unchanged_argument(attempt: Attempt) -> Finding | None:
    """Detect an answer that never modifies an argument that it is meant to update in place."""
    if attempt.errors:
        return None
    for name in attempt.wrong[0].missing_changes:
        if not any(name in trial.outcome.changed for trial in attempt.trials):
            return Finding(
                "argument not updated",
                f"Your function leaves {name} as it was, but has to change it in place. Assigning "
                "to a name inside the function does not change the caller's object.",
            )
    return None


def detect_opaque_result(attempt: Attempt) -> Finding | None:
    """Detect an uncalled function or another object where numbers or text are expected."""
    trial = attempt.wrong[0]
    if any(isinstance(leaf, OpaqueValue) for leaf in iterate_leaves(trial.expected)):
        return None
    for leaf in iterate_leaves(trial.got):
        if not isinstance(leaf, OpaqueValue):
            continue
        if inspect.isroutine(leaf.original) or type(leaf.original) is partial:
            name = getattr(leaf.original, "__name__", "")
            example = f", as in {name}()" if name.isidentifier() else ""
            return Finding(
                "function not called",
                "Your result holds a function or method, and not the value that it gives. "
                f"Brackets after it call it{example}.",
            )
        if ADDRESS_PATTERN.search(str(leaf)):
            return Finding(
                "wrong type",
                f"Your result holds an object of type {type(leaf.original).__name__}. "
                "Return the value that you need from it, and not the object itself.",
            )
    return None


def detect_kept_state(attempt: Attempt) -> Finding | None:
    """Detect an answer whose result differs between two calls with the same arguments."""
    if not state_kept(attempt):
        return None
    return Finding(
        "state kept between calls",
        "Called twice with the same arguments, your function gives two results. Unless it draws "
        "random numbers of its own, something survives from call to call: a global variable, or "
        "a list or array that was made outside it. Start afresh inside it.",
    )


def detect_integer_truncation(attempt: Attempt) -> Finding | None:
    """Detect an answer that fails only because an array holds integers."""
    if not all(_retry_with_dtype(attempt, trial, int, float).right for trial in attempt.wrong):
        return None
    return Finding(
        "integers truncated",
        "Your function is right for floats, and wrong for the same numbers as integers. "
        + INTEGER_ARRAY_ADVICE,
    )


def detect_non_finite_result(attempt: Attempt) -> Finding | None:
    """Detect numeric results that always have more NaN or infinite entries than expected."""
    pairs = _flatten_result_pairs(attempt.wrong)
    if pairs is None:
        return None
    if any(np.sum(~np.isfinite(got)) <= np.sum(~np.isfinite(expected)) for got, expected in pairs):
        return None
    return Finding(
        "not a number",
        "Your result holds NaN or infinity. Look for a division by zero, "
        "or the root or logarithm of a number that is zero or negative.",
    )


def detect_constant_result(attempt: Attempt) -> Finding | None:
    """Detect an answer that returns one value for all of several cases."""
    results = [trial.got for trial in attempt.trials]
    if attempt.errors or len(results) == 1:
        return None
    numbers = flatten_numbers(results)
    if numbers is not None and is_finite(results) and not numbers.any():
        description = "zero"
    elif all(attempt.same(result, results[0]) for result in results):
        description = "the same thing"
    else:
        return None
    return Finding(
        "constant result",
        f"Your function returns {description} whatever it is given. The result has to be worked "
        "out from the arguments, not from fixed numbers or the notebook's variables.",
    )


def detect_exception(attempt: Attempt) -> Finding | None:
    """Detect an exception in the trial that the verdict shows."""
    if not attempt.wrong[0].outcome.error:
        return None
    return Finding("exception", "Your function stopped with an error.")


def detect_path_without_return(attempt: Attempt) -> Finding | None:
    """Detect an answer that returns None in every trial that it fails."""
    if attempt.errors or any(trial.got is not None for trial in attempt.wrong):
        return None
    return Finding(
        "no return on one path",
        "For some inputs your function gives back None. Follow this one through each if and "
        "loop: does it ever reach a return?",
    )


def detect_ignored_argument(attempt: Attempt) -> Finding | None:
    """Detect an argument that affects the reference's result, and that the answer does not use."""
    for index, name in enumerate(attempt.trials[0].case):
        # Another slip can cancel an argument that is used, so the source is consulted too.
        if may_ignore_argument(attempt.function, index) and ignores(name)(attempt):
            return Finding(
                "ignored argument",
                f"Your result stays the same when the values of {name} change. Is {name} left "
                "out, or has a fixed number or a variable from the notebook taken its place?",
            )
    return None


def detect_wrong_shape(attempt: Attempt) -> Finding | None:
    """Detect numeric results that have the wrong shape in every trial that fails."""
    if _flatten_result_pairs(attempt.wrong) is None:
        return None
    shapes = [
        (_describe_shape(trial.got), _describe_shape(trial.expected)) for trial in attempt.wrong
    ]
    if any(got == expected for got, expected in shapes):
        return None
    got, expected = shapes[0]
    return Finding("wrong shape", f"Your function returns {got}, where {expected} is needed.")


def detect_rounding(attempt: Attempt) -> Finding | None:
    """Detect numeric results that equal the expected ones rounded to some number of digits."""
    pairs = _flatten_result_pairs(attempt.trials)
    if pairs is None:
        return None
    for digits in range(MAX_ROUNDED_DIGITS + 1):
        if all(are_close(got, right.round(digits), ROUNDED_TOLERANCE) for got, right in pairs):
            return Finding(
                "rounded", "Your result is right, but rounded. Round only when you print."
            )
    return None


def detect_constant_factor(attempt: Attempt) -> Finding | None:
    """Detect numeric results that are one multiple of the expected ones."""
    factor = common_factor(attempt, scale=lambda case: 1)
    if not factor:
        return None
    return Finding(
        "constant factor",
        f"Your result is always {factor:.4g} times the right one. The rest is sound: look for a "
        "sign or factor that is missing or extra.",
    )


# Until these are fixed nothing else can be judged, so they precede an exercise's own mistakes.
BLOCKING_RULES = [detect_timeout, detect_leftover_raise, detect_missing_return, detect_caret_power]
# These follow an exercise's own mistakes.
CERTAIN_RULES = [
    detect_opaque_result,
    detect_changed_argument,
    detect_unchanged_argument,
    detect_kept_state,
    detect_integer_truncation,
    detect_non_finite_result,
    detect_constant_result,
    detect_exception,
]
# These describe the result and not its cause, so a pair of known mistakes outranks them.
VAGUE_RULES = [
    detect_path_without_return,
    detect_ignored_argument,
    detect_wrong_shape,
    detect_rounding,
    detect_constant_factor,
]


def build_integer_warning(attempt: Attempt) -> str | None:
    """Return a warning if a right answer silently fails on the same numbers as integers."""
    for trial in attempt.trials:
        try:
            retried = _retry_with_dtype(attempt, trial, float, int)
        except NamingTimeout:
            return None
        if not (retried.right or retried.outcome.error):
            return (
                "But take care: given arrays of integers, it can go wrong without a word. "
                + INTEGER_ARRAY_ADVICE
            )
    return None


def changes(*names: str) -> Callable[[Attempt], bool]:
    """Build a test for `Mistake(when=...)`: the answer modifies an argument.

    Args:
        *names: The parameters whose arguments should stay as they are.

    Returns:
        A test that is true if the answer modifies any of them in any trial.
    """

    def test(attempt: Attempt) -> bool:
        return any(trial.outcome.changed.keys() & set(names) for trial in attempt.trials)

    return test


def ignores(
    name: str, alter: Callable[..., Sequence[object]] | None = None
) -> Callable[[Attempt], bool]:
    """Build a test for `Mistake(when=...)`: an argument has no effect on the answer's result.

    Args:
        name: The parameter.
        alter: `alter(value)` returns the other values to try. By default they are scaled,
            shifted and negated.

    Returns:
        A test that is true if other values change the reference's result, and never the answer's.
    """
    get_alternatives = alter or _perturb_value

    def test(attempt: Attempt) -> bool:
        has_evidence = False
        for trial in attempt.trials:
            if trial.got is None:
                continue
            for value in get_alternatives(trial.case[name]):
                altered = attempt.try_case(trial.case | {name: value})
                if attempt.same(altered.expected, trial.expected):
                    continue
                if not attempt.same(altered.got, trial.got):
                    return False
                # Nothing can change a NaN or an empty result, so those are no evidence.
                has_evidence |= isinstance(trial.got, str | dict) or is_finite(trial.got)
        return has_evidence

    return test


def common_factor(attempt: Attempt, scale: Callable[[Case], float]) -> float | None:
    """Find the constant c for which every trial satisfies this equation.

    ::

        got = c · scale(case) · expected

    Args:
        attempt: The attempt.
        scale: `scale(case)` is the part of the factor that depends on the case.

    Returns:
        c, or None unless the results are numeric and at least two non-zero ones establish it.
    """
    pairs = _flatten_result_pairs(attempt.trials)
    if pairs is None or any(got.size != expected.size for got, expected in pairs):
        return None
    scaled_pairs = [
        (got, scale(trial.case) * expected)
        for trial, (got, expected) in zip(attempt.trials, pairs, strict=True)
    ]
    factors = [got @ scaled / (scaled @ scaled) for got, scaled in scaled_pairs if scaled.any()]
    if len(factors) <= 1 or not np.isfinite(factors[0]):
        return None
    if all(attempt.same(got, factors[0] * scaled) for got, scaled in scaled_pairs):
        return float(factors[0])
    return None


def state_kept(attempt: Attempt) -> bool:
    """Test whether the answer depends on something besides its arguments.

    Args:
        attempt: The attempt.

    Returns:
        Whether repeating a wrong trial changes the answer's result, but not the reference's.
    """
    for trial in attempt.wrong[:REPEATED_TRIAL_COUNT]:
        if trial.outcome.error or contains_address(trial.got):
            return False
        repeated = attempt.try_case(trial.case)
        if not attempt.same(repeated.expected, trial.expected):
            return False
        if not attempt.same(repeated.got, trial.got):
            return True
    return False


def _retry_with_dtype(attempt: Attempt, trial: Trial, old_dtype: type, new_dtype: type) -> Trial:
    """Repeat `trial` with its arrays of whole numbers converted from `old_dtype` to `new_dtype`.

    Return `trial` itself if it has no such array, or if the reference's result changes.
    """
    converted: Case = {}
    for name, value in trial.case.items():
        if not (isinstance(value, np.ndarray) and value.dtype == old_dtype):
            continue
        with np.errstate(all="ignore"):  # the array may hold NaN, infinity or huge numbers
            if (value % 1 == 0).all():
                converted[name] = value.astype(new_dtype)
    if not converted:
        return trial
    retried = attempt.try_case(trial.case | converted)
    return retried if attempt.same(retried.expected, trial.expected) else trial


def _perturb_value(value: object) -> Sequence[object]:
    """Return other values of the same type and shape. Some methods use only a sign or an order."""
    if callable(value):
        factors = (PERTURBATION_FACTOR, -PERTURBATION_FACTOR)
        return [partial(_scale_result, value, factor) for factor in factors]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        scaled = PERTURBATION_FACTOR * value
        return [scaled, scaled + PERTURBATION_OFFSET, 1 - value]
    if isinstance(value, list | tuple):
        return [list(items) for items in zip(*map(_perturb_value, value), strict=False)]
    if isinstance(value, float):
        return [PERTURBATION_FACTOR * value, PERTURBATION_FACTOR * value + PERTURBATION_OFFSET]
    return [value + 1] if isinstance(value, int) else []


def _scale_result(function: Callable, factor: float, *arguments: object) -> Array:
    """Return `factor` times the result of `function`."""
    return factor * np.asarray(function(*arguments))


def _flatten_result_pairs(trials: Sequence[Trial]) -> list[tuple[Array, Array]] | None:
    """Return each trial's `got` and `expected` as vectors, or None unless all are numeric."""
    pairs = []
    for trial in trials:
        got = flatten_numbers(trial.got)
        expected = flatten_numbers(trial.expected)
        if got is None or expected is None:
            return None
        pairs.append((got, expected))
    return pairs


def _describe_shape(result: Result) -> str:
    """Describe the shape of a numeric `result` in words."""
    if isinstance(result, list):
        descriptions = [_describe_shape(item) for item in result[:MAX_DESCRIBED_SHAPES]]
        if len(result) > MAX_DESCRIBED_SHAPES:
            descriptions.append("...")
        return f"[{', '.join(descriptions)}]"
    if isinstance(result, np.ndarray) and result.ndim:
        return f"an array of shape {result.shape}"
    return "a single number"
