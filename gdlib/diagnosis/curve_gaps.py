"""Tell a logger's empty rows from losses that really are NaN, by where the NaN stand.

Weights that become NaN stay so, and a bad batch is rare and irregular. A logger's gaps recur, and
its last gap is about as long as the others.
"""

from itertools import groupby

import numpy as np

from ..support.types import Array

MIN_REPEATS = 2  # of a pattern of NaN, before it counts as a logger's schedule
FREQUENT_NAN_FRACTION = 0.1  # of the rows: irregular NaN this common may be a logger's


def find_single_purpose_rows(training_is_nan: Array, validation_is_nan: Array) -> Array | None:
    """Mark the rows that hold one loss or a summary, in which any NaN is therefore a gap.

    Return None unless the columns come from a logger that never writes both losses in one row.
    """
    if len(training_is_nan) != len(validation_is_nan):
        return None
    has_shared_row = (~training_is_nan & ~validation_is_nan).any()
    if has_shared_row or training_is_nan.all() or validation_is_nan.all():
        return None
    is_empty = training_is_nan & validation_is_nan
    # The summary of an epoch or of the run follows its validation.
    is_summary = is_empty & np.append(False, ~validation_is_nan[:-1])
    if is_summary.sum() <= MIN_REPEATS:
        is_summary &= ~np.append(is_empty[1:], False)  # a run of empty rows is a failure
    return ~is_empty | is_summary


def find_scheduled_gaps(is_nan: Array) -> Array:
    """Mark the NaN that stand before, between or just after scheduled measurements."""
    is_gap = np.zeros_like(is_nan)
    measured = np.flatnonzero(~is_nan)
    if not len(measured):
        return is_gap
    first = measured[0]
    end = measured[-1] + 1
    runs = [(is_missing, len(list(run))) for is_missing, run in groupby(is_nan[:end])]
    gap_lengths = [length for is_missing, length in runs if is_missing]
    value_lengths = [length for is_missing, length in runs if not is_missing]
    if not gap_lengths or not follows_schedule(gap_lengths, value_lengths):
        is_gap[:first] = first > 1  # as before the first full window of a rolling mean
        return is_gap
    is_gap[:end] = is_nan[:end]
    is_gap[end:] = len(is_nan) - end <= get_max_last_gap(gap_lengths, value_lengths)
    return is_gap


def follows_schedule(gap_lengths: list[int], value_lengths: list[int]) -> bool:
    """Return whether runs of NaN and of values, of these lengths, alternate as a logger's do."""
    is_sparse = sum(gap_lengths) >= sum(value_lengths) - 1
    if is_sparse and (np.median(value_lengths) == 1 or len(gap_lengths) > MIN_REPEATS):
        return True
    complete_lengths = value_lengths[1:-1]
    if len(complete_lengths) < MIN_REPEATS:
        complete_lengths = value_lengths[:-1]
    # An epoch need not be a multiple of the logging interval, so lengths may differ by 1.
    return len(complete_lengths) >= MIN_REPEATS and np.ptp(complete_lengths).item() <= 1


def get_max_last_gap(gap_lengths: list[int], value_lengths: list[int]) -> int:
    """Return how many rows of NaN at the end still fit the schedule of these run lengths."""
    if np.median(value_lengths) == 1:
        # The more the intervals vary, the further the last one may exceed the others.
        intervals = gap_lengths[1:] or gap_lengths
        return max(gap_lengths) + 2 * (max(intervals) - min(intervals))
    is_on_schedule = value_lengths[-1] >= min(value_lengths[-3:-1], default=1)
    return max(gap_lengths) + 1 if is_on_schedule else 0  # 1 for the run's summary row


def is_ambiguous(is_nan: Array, may_have_empty_rows: bool) -> bool:
    """Return whether the NaN that are not known gaps fit empty rows as well as a failure.

    A lone one at the end of a log that `may_have_empty_rows` can be a summary row. Frequent ones
    between finite losses can be an irregular schedule.
    """
    if is_nan[-1]:
        return may_have_empty_rows and len(is_nan) > 1 and not is_nan[:-1].any()
    recovery_count = (is_nan[:-1] & ~is_nan[1:]).sum()
    return bool(recovery_count > MIN_REPEATS and is_nan.mean() >= FREQUENT_NAN_FRACTION)
