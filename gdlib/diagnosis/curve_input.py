"""Read logged losses from lists, arrays, tensors and pandas columns, without their empty rows."""

import math
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import SupportsFloat, TypeIs

import numpy as np

from ..support.types import Array
from .curve_gaps import find_scheduled_gaps, find_single_purpose_rows, is_ambiguous


@dataclass(frozen=True)
class LossLog:
    """The measurements of one loss.

    Attributes:
        values: The losses in order, without the empty rows. They may be NaN or infinite.
        indices: The index of each value in the user's list.
        row_count: The length of the user's list.
        skipped_nan_count: How many NaN were read as empty rows.
        has_ambiguous_nan: Whether the NaN in `values` may be empty rows too.
    """

    values: Array
    indices: Array
    row_count: int
    skipped_nan_count: int = 0
    has_ambiguous_nan: bool = False

    def find_non_finite(self) -> int | None:
        """Return the position in `values` of the first NaN or infinity, or None."""
        is_finite = np.isfinite(self.values)
        return None if is_finite.all() else int(is_finite.argmin())


def read_logs(losses: object, validation: object) -> tuple[LossLog, LossLog | None]:
    """Convert the arguments of `diagnose` to a training log and, if given, a validation log."""
    training_column = read_column("losses", losses)
    if validation is None:
        return drop_empty_rows(training_column, None, is_pandas(losses)), None
    validation_column = read_column("validation", validation)
    single_purpose_rows = find_single_purpose_rows(
        np.isnan(np.array(training_column, float)), np.isnan(np.array(validation_column, float))
    )
    return (
        drop_empty_rows(training_column, single_purpose_rows, is_pandas(losses)),
        drop_empty_rows(validation_column, single_purpose_rows, is_pandas(validation)),
    )


def read_guessing(guessing: object) -> float | None:
    """Convert the argument `guessing` to a finite float, or None if it was not given."""
    if guessing is None:
        return None
    number = unwrap_scalar(guessing)
    if not is_real_number(number):
        raise TypeError(
            f"guessing must be one number, but got {reprlib.repr(guessing)}. It is the loss of the "
            "best constant prediction: the targets' variance, or the labels' entropy."
        )
    if not math.isfinite(number):
        raise ValueError(f"guessing must be a finite loss, but got {number}.")
    return float(number)


def describe_requirement(name: str) -> str:
    """Return the start of an error message about the argument `name`."""
    requirement = f"{name} must be a list of numbers, one for each measurement"
    return f"{requirement}, or what gd.descend returns" if name == "losses" else requirement


def get_rows(name: str, column: object) -> Iterable[object]:
    """Return the rows of a sequence, array, tensor, Series or one-column DataFrame."""
    requirement = describe_requirement(name)
    if hasattr(column, "columns") and hasattr(column, "to_numpy"):
        if len(column.columns) != 1:
            raise TypeError(
                f"{requirement}, but got a table with the columns "
                f"{reprlib.repr(list(column.columns))}. Pass one column, as in table['loss']."
            )
        column = column.to_numpy()  # iterating over a DataFrame yields its labels
    rows = column.tolist() if hasattr(column, "tolist") else column
    if not isinstance(rows, Iterable) or isinstance(rows, str | bytes | Mapping | set):
        raise TypeError(f"{requirement}, but got {reprlib.repr(column)}.")
    return rows


def read_column(name: str, column: object) -> list[float | None]:
    """Convert the argument `name` to floats, with None for each None or pandas NA."""
    requirement = describe_requirement(name)
    numbers: list[float | None] = []
    for index, row in enumerate(map(unwrap_scalar, get_rows(name, column))):
        if row is None or type(row).__name__ == "NAType":  # pandas is not a dependency
            numbers.append(None)
        elif is_real_number(row):
            numbers.append(float(row))
        else:
            raise TypeError(f"{requirement}, but {name}[{index}] is {reprlib.repr(row)}.")
    if numbers.count(None) == len(numbers):
        raise TypeError(f"{requirement}, but it holds no number.")
    return numbers


def unwrap_scalar(value: object) -> object:
    """Return the only element of a tensor, array or nested list, or else `value` as a list."""
    if hasattr(value, "tolist"):  # unlike np.asarray, it accepts tensors that track gradients
        value = value.tolist()
    if isinstance(value, list | tuple) and len(value) == 1:
        return unwrap_scalar(value[0])
    return value


def is_real_number(value: object) -> TypeIs[SupportsFloat]:
    """Return whether `value` is a number that converts to a float."""
    return isinstance(value, Number) and isinstance(value, SupportsFloat)


def is_pandas(column: object) -> bool:
    """Return whether `column` is a Series or DataFrame, where NaN also stands for "missing"."""
    return hasattr(column, "isna")


def drop_empty_rows(
    column: list[float | None], single_purpose_rows: Array | None, is_pandas_column: bool
) -> LossLog:
    """Remove the rows of `column` without a measurement. `curve_gaps` says which NaN these are."""
    values = np.array(column, float)
    if None in column:  # this logger writes None for an empty row, so each NaN was measured
        indices = np.flatnonzero([number is not None for number in column])
        return LossLog(values[indices], indices, len(column))
    is_gap = find_scheduled_gaps(np.isnan(values))
    if single_purpose_rows is not None:
        is_gap |= np.isnan(values) & single_purpose_rows
    indices = np.flatnonzero(~is_gap)
    values = values[indices]
    gap_count = len(column) - len(indices)
    may_have_empty_rows = is_pandas_column or gap_count > 0
    has_infinity = np.isinf(values).any()
    has_ambiguous_nan = not has_infinity and is_ambiguous(np.isnan(values), may_have_empty_rows)
    return LossLog(values, indices, len(column), gap_count, has_ambiguous_nan)
