"""Format a failed trial as text: its arguments, the expected result and the actual one."""

import inspect
import re
from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np
lazy import torch

from ..support.tracebacks import explain_error, is_exercise_file, is_user_file
from ..support.types import Array
from . import torch_support
from .result_values import ADDRESS_PATTERN, Result
from .trials import Trial

DIGITS = 6
EXTENDED_DIGITS = 12  # for results that look equal at DIGITS
MAX_ITEMS = 12
MAX_ARRAY_ENTRIES = 60
MAX_ARRAY_LINE_LENGTH = 1000
MAX_SINGLE_LINE_ARRAY_LENGTH = 70
MAX_KEY_LENGTH = 60
MAX_REPR_LENGTH = 200
MAX_PRINTED_LENGTH = 400
MAX_PRINTED_LINES = 8
# The parts of a layer's repr that its constructor call usually omits.
LAYER_DEFAULTS_PATTERN = re.compile(r"\b(in|out)_features=|, bias=True")


def format_evidence(trial: Trial) -> str:
    """Format the arguments of `trial`, both results, and the answer's side effects."""
    outcome = trial.outcome
    lines = ["With"]
    for name, argument in trial.case.items():
        lines.append(_format_row(f"  {name} = ", argument))
    lines += _format_results(trial)
    for name in trial.unexpected_changes:
        lines.append(_format_row(f"afterwards, {name} = ", outcome.changed[name]))
    if outcome.printed:
        lines.append("It printed:")
        lines += outcome.printed[:MAX_PRINTED_LENGTH].splitlines()[:MAX_PRINTED_LINES]
    return "\n".join(lines)


def _format_results(trial: Trial) -> list[str]:
    """Format the expected result above the actual result or error."""
    expected = trial.expected
    got = trial.got
    if trial.outcome.error:
        explanation = explain_error(trial.outcome.error)
        return [_format_row("expected: ", expected), "got an error:", explanation]
    if isinstance(expected, dict) and isinstance(got, dict):
        return _format_differing_entries(expected, got)
    looks_equal = _format_value(expected) == _format_value(got)
    digits = EXTENDED_DIGITS if looks_equal and not trial.outcome.changed else DIGITS
    return [_format_row("expected: ", expected, digits), _format_row("got:      ", got, digits)]


def _format_differing_entries(expected: dict[str, Result], got: dict[str, Result]) -> list[str]:
    """Format the first entries that look different in two results, or that only one has."""
    differing_keys = [
        key
        for key in expected | got
        if _format_value(got.get(key)) != _format_value(expected.get(key))
    ]
    lines = []
    for key in (differing_keys or list(expected))[:MAX_ITEMS]:
        digits = DIGITS if differing_keys else EXTENDED_DIGITS
        lines.append(key[:MAX_REPR_LENGTH])
        lines.append(_format_row("  expected: ", expected.get(key), digits))
        lines.append(_format_row("  got:      ", got.get(key), digits))
    return lines


def _format_row(label: str, value: object, digits: int = DIGITS) -> str:
    """Format `value` after `label`, with any further lines aligned under the first."""
    return label + _format_value(value, digits).replace("\n", "\n" + " " * len(label))


def _format_value(value: object, digits: int = DIGITS) -> str:
    """Format an argument or a result briefly, with `digits` significant digits."""
    if isinstance(value, np.ndarray):
        return _format_array(value, digits)
    if isinstance(value, list):
        items = [_format_value(item, digits) for item in value[:MAX_ITEMS]]
        if len(value) > MAX_ITEMS:
            items.append("...")
        return f"[{', '.join(items)}]"
    if isinstance(value, dict):
        entries = islice(value.items(), MAX_ITEMS)
        rows = [
            _format_row(f"{str(key)[:MAX_KEY_LENGTH]}: ", item, digits) for key, item in entries
        ]
        return "\n".join(rows) or "{}"
    return _describe_object(value)


def _format_array(array: Array, digits: int) -> str:
    """Format an array, on one line if it is short, and say if it holds integers."""
    text = np.array2string(
        array,
        MAX_ARRAY_LINE_LENGTH,
        separator=", ",
        threshold=MAX_ARRAY_ENTRIES,
        # Adding 0 turns -0.0 into 0.0.
        formatter={"float_kind": lambda number: f"{number + 0:.{digits}g}", "int_kind": str},
    )
    if len(text) < MAX_SINGLE_LINE_ARRAY_LENGTH:
        text = text.replace("\n", "")
    if array.dtype.kind == "i":
        text += " (integers)"
    return text


def _describe_object(value: object) -> str:
    """Describe a value that is not an array or a container."""
    if isinstance(value, np.random.Generator):
        return "a random generator"
    if torch_support.is_module(value):
        return _describe_module(value)[:MAX_REPR_LENGTH]
    if torch_support.is_optimizer(value):
        return f"{type(value).__name__}(lr={value.param_groups[0].get('lr')})"
    if inspect.isroutine(value) or isinstance(value, partial):
        return _describe_function(value)
    text = repr(value)
    if callable(value) and ADDRESS_PATTERN.search(text) and value.__doc__:
        return _get_first_line(value.__doc__)
    return ADDRESS_PATTERN.sub("", text)[:MAX_REPR_LENGTH]


def _describe_module(module: torch.nn.Module) -> str:
    """Describe a layer or a model on one line, such as "Sequential(Linear(2, 3), ReLU())"."""
    settings = LAYER_DEFAULTS_PATTERN.sub("", module.extra_repr())
    children = [_describe_module(child) for child in module.children()]
    return f"{type(module).__name__}({', '.join(filter(None, [settings, *children]))})"


def _describe_function(function: Callable) -> str:
    """Describe an author's function by its docstring's first line, and a library's by its name."""
    if isinstance(function, partial):
        return _describe_object(function.func)
    code = getattr(function, "__code__", None)
    is_library_function = code is None or not (
        is_user_file(code.co_filename)
        or is_exercise_file(code.co_filename)
        or str(function.__module__).startswith("gdlib.")
    )
    if is_library_function:
        return getattr(function, "__name__", "a function")
    return _get_first_line(function.__doc__ or "") or "a function"


def _get_first_line(docstring: str) -> str:
    """Return the first line of `docstring` that is not blank."""
    return docstring.strip().partition("\n")[0]
