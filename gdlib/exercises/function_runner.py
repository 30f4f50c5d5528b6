"""Call a function on one case, and record all that it does."""

import io
import math
import warnings
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field

import numpy as np

from ..support.timeout import enforce_timeout
from . import torch_support
from .argument_state import ArgumentState, capture_array_state, capture_state
from .case_arguments import Case, CaseCopy, list_observed_variables
from .result_values import (
    OpaqueValue,
    Result,
    are_close,
    contains_address,
    iterate_leaves,
    normalize_result,
)

MAX_PRINTED_LENGTH = 2000
# A call that begins after this fraction of the time limit is not to blame for a timeout.
LATE_CALL_FRACTION = 0.5
# Adding h to an entry and subtracting it again may leave rounding error, which is no change.
UNCHANGED_TOLERANCE = 1e-13


@dataclass
class Outcome:
    """What a function did on one case.

    Attributes:
        value: The normalized result: an array of floats wherever it can be one.
        error: The exception that it raised, or None.
        printed: The beginning of what it printed.
        changed: The normalized new value of each argument that it modified, by name.
        is_slow: Whether earlier calls had used most of the time limit before the last one began.
        changed_attributes: The former value of each attribute that it modified, by label.
        final_state: The state of the arguments after the call.
    """

    value: Result = None
    error: BaseException | None = None
    printed: str = ""
    changed: dict[str, Result] = field(default_factory=dict)
    is_slow: bool = False
    changed_attributes: dict[str, Result] = field(default_factory=dict)
    final_state: ArgumentState = field(default_factory=ArgumentState)


def run_function(
    function: Callable,
    case: Case,
    observe: Callable | None,
    *,
    timeout_seconds: float = math.inf,
    shared_values: Iterable[object] = (),
    tracks_changes: bool = True,
    seed: int = 0,
) -> Outcome:
    """Call `function` on its own copy of `case`, directly or as `observe(function, *arguments)`.

    Only `shared_values` are passed without being copied. With `tracks_changes` false, the outcome
    says nothing about the arguments, which saves time. `seed` is for PyTorch's generator.
    """
    case_copy = CaseCopy(case, shared_values, list_observed_variables(observe))
    arguments = case_copy.arguments
    capture = capture_array_state if observe else capture_state
    tracked_arguments = arguments if tracks_changes else {}
    initial_state = capture(tracked_arguments)
    outcome = Outcome()
    output = io.StringIO()
    timer = enforce_timeout(timeout_seconds)

    def call_function(*positional: object, **keywords: object) -> object:
        outcome.is_slow = timer.used_fraction > LATE_CALL_FRACTION
        return function(*positional, **keywords)

    with (
        redirect_stdout(output),
        redirect_stderr(output),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        torch_support.isolate_global_state(seed),
    ):
        try:
            with timer:
                if observe:
                    result = observe(call_function, *arguments.values())
                else:
                    result = call_function(*arguments.values())
                outcome.value = normalize_result(result)
                _restore_callable_addresses(outcome.value, case_copy)
                _record_changes(outcome, initial_state, capture(tracked_arguments))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # noqa: BLE001 (the verdict reports whatever the answer raises)
            outcome.error = _make_printable(error)
    if not output.closed:
        outcome.printed = output.getvalue()[:MAX_PRINTED_LENGTH].strip()
    return outcome


def _restore_callable_addresses(result: Result, case_copy: CaseCopy) -> None:
    """Describe each callable argument in `result` as its original: copies' addresses differ."""
    for leaf in iterate_leaves(result):
        if isinstance(leaf, OpaqueValue) and contains_address(leaf):
            original = case_copy.get_original_callable(leaf.original)
            if original is not None:
                leaf.data = repr(original)


def _make_printable(error: BaseException) -> BaseException:
    """Return `error`, or a plain replacement if `str` or `bool` fails on it."""
    try:
        str(error)
        bool(error)
    except Exception:  # noqa: BLE001 (these methods are the student's code)
        return Exception(type(error).__name__).with_traceback(error.__traceback__)
    return error


def _record_changes(outcome: Outcome, before: ArgumentState, after: ArgumentState) -> None:
    """Store in `outcome` the state `after` the call, and how it differs from that `before`."""
    outcome.final_state = after
    for name, value in after.values.items():
        if not are_close(value, before.values.get(name), UNCHANGED_TOLERANCE):
            outcome.changed[name] = value
    for label, value in after.attributes.items():
        former_value = before.attributes.get(label)
        if not are_close(value, former_value, UNCHANGED_TOLERANCE):
            outcome.changed_attributes[label] = former_value
