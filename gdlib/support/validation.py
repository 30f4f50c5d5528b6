"""Convert arguments to clean values, or raise an error that names the argument and its fault.

Each function takes the argument's `name` first, for its error messages.
"""

import reprlib
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from .types import Array

MAX_ELEMENT_COUNT = 200_000_000  # in one result: 1.6 GB
MATRIX_NDIM = 2


def convert_to_floats(name: str, value: ArrayLike) -> Array:
    """Return `value` as an array of floats, which may share memory with `value`."""
    if type(value) is np.ndarray and value.dtype == float:
        return value
    parts = value if isinstance(value, list | tuple) else [value]
    if any(map(np.ma.is_masked, parts)):
        raise ValueError(f"{name} has masked entries. Leave out their rows, or use .filled(value).")
    with suppress(TypeError, ValueError):  # replaced by the error below, which names the argument
        # NumPy would turn None into NaN, and drop an imaginary part.
        if value is not None and not np.iscomplexobj(value):
            return np.asarray(value, dtype=float)
    raise ValueError(
        f"{name} must hold real numbers only, in rows of equal length, but got "
        f"{reprlib.repr(value)}."
    )


def validate_array(name: str, value: ArrayLike) -> Array:
    """Return `value` as a non-empty array of finite floats."""
    array = convert_to_floats(name, value)
    if array.size == 0:
        raise ValueError(f"{name} is empty (shape {array.shape}); it needs at least one number.")
    if not np.isfinite(array).all():
        is_invalid = ~np.isfinite(np.atleast_1d(array))
        indices = np.argwhere(is_invalid)
        first_value = str(np.atleast_1d(array)[is_invalid][0]).replace("nan", "NaN")
        raise ValueError(
            f"{name} holds {first_value} at position {indices[0].tolist()} ({len(indices)} such in "
            "all); it needs finite numbers. Remove or fill in what is missing."
        )
    return array


def validate_vector(name: str, value: ArrayLike) -> Array:
    """Return `value` as a 1-D array of finite floats. An (n, 1) column counts as one."""
    array = validate_array(name, value)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise ValueError(f"{name} must be one column of numbers, but has shape {array.shape}.")
    return array.reshape(-1)


def validate_matrix(name: str, value: ArrayLike) -> Array:
    """Return `value` as a 2-D array with one row a sample. A flat list is a single feature."""
    array = validate_array(name, value)
    if array.ndim > MATRIX_NDIM:
        raise ValueError(f"{name} must have one row a sample, but has shape {array.shape}.")
    return array if array.ndim == MATRIX_NDIM else array.reshape(-1, 1)


def validate_scalar(name: str, value: ArrayLike) -> float:
    """Return `value` as one finite float."""
    array = validate_array(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be a single number, but got {reprlib.repr(value)}.")
    return float(array)


def validate_integer(name: str, value: object, minimum: int) -> int:
    """Return `value` as an int of at least `minimum`. A float such as 1e3 counts as one."""
    if isinstance(value, int | float | np.integer | np.floating):
        is_whole = value % 1 == 0
        if is_whole and value >= minimum:
            return int(value)
    raise ValueError(f"{name} must be a whole number, {minimum} or more, but got {value!r}.")


def validate_same_length(X: Array, y: Array) -> None:
    """Raise ValueError unless `y` has one value for each row of `X`."""
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows but y has {len(y)} values; y needs one a row of X.")


def validate_size(description: str, element_count: int) -> None:
    """Raise ValueError if the result that `description` names would be too large to store."""
    if element_count > MAX_ELEMENT_COUNT:
        raise ValueError(
            f"{description} would store {element_count:,} numbers; "
            f"the limit is {MAX_ELEMENT_COUNT:,}."
        )


def get_column_names(value: object) -> list[str]:
    """Return a DataFrame's column names, or [] if `value` has none that are all text."""
    names = list(getattr(value, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


def select_columns(name: str, value: ArrayLike, columns: list[str]) -> ArrayLike:
    """Select `columns`, in order, from a DataFrame, a row of one or a dict.

    Any other `value`, and any value if `columns` is empty, is returned as it is.
    """
    if not (columns and hasattr(value, "keys") and hasattr(value, "get")):
        return value
    keys = list(value.keys())
    if keys == columns and not isinstance(value, dict):
        return value
    if not any(isinstance(key, str) for key in keys):
        return value
    if missing := [column for column in columns if column not in keys]:
        raise ValueError(f"{name} lacks the columns {missing}; it has {reprlib.repr(keys)}.")
    return convert_to_floats(name, [value.get(column) for column in columns]).T
