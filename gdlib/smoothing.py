"""Make a noisy curve readable.

A diverged run is a result, not an error. If `values` overflows to infinity, the part before that
is smoothed as usual and the rest of the result is infinite, which a plot leaves blank.
"""

import numbers
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from .support import validation
from .support.types import Array


def ema(values: ArrayLike, weight: float) -> Array:
    """Smooth a curve with an exponential moving average.

    The weight is on the new value::

        s[0] = values[0]
        s[i] = weight · values[i] + (1 − weight) · s[i − 1]

    Args:
        values: The curve. A NaN is refused, unless it follows an overflow.
        weight: Above 0 and at most 1. A smaller weight smooths more, and lags more.

    Returns:
        One smoothed value for each of `values`; infinity from where they overflow.
    """
    if not (isinstance(weight, numbers.Real) and 0 < float(weight) <= 1):
        raise ValueError(f"weight must be a number above 0 and at most 1, but got {weight!r}.")
    finite_values, overflow = _split_at_overflow(values)
    new_weight = float(weight)
    old_weight = 1 - new_weight
    # Plain floats are several times faster than NumPy's, one at a time.
    averages = accumulate(
        finite_values.tolist(), lambda average, value: new_weight * value + old_weight * average
    )
    return np.append(np.fromiter(averages, float, len(finite_values)), overflow)


def moving_average(values: ArrayLike, window: int) -> Array:
    """Smooth a curve with the mean of its last few values.

    While there are fewer than `window` values, it is the mean of all so far::

        s[i] = mean(values[i − window + 1], ..., values[i])

    Args:
        values: The curve. A NaN is refused, unless it follows an overflow.
        window: The number of values in each mean.

    Returns:
        One smoothed value for each of `values`; infinity from where they overflow.
    """
    finite_values, overflow = _split_at_overflow(values)
    length = len(finite_values)
    window = min(validation.validate_integer("window", window, minimum=1), length)
    # Summed afresh at each index: a running total would lose small costs that follow huge ones.
    totals = np.convolve(finite_values, np.ones(window))[:length]
    counts = np.minimum(np.arange(1, length + 1), window)
    return np.append(totals / counts, overflow)


def _split_at_overflow(values: ArrayLike) -> tuple[Array, Array]:
    """Return the values before the first infinity, and that infinity once for each of the rest.

    A NaN that no infinity leads up to may be missing data, and is refused.
    """
    array = validation.convert_to_floats("values", values)
    is_column = array.ndim > 0 and array.shape[1:] in ((), (1,))
    if is_column and array.size:
        end = np.isfinite(array).argmin()
        if end > 0 and np.isinf(array[end]):
            return array[:end].reshape(-1), np.full(len(array) - end, array[end])
    return validation.validate_vector("values", array), np.empty(0)
