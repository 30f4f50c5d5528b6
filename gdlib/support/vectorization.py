"""Call a user's cost, gradient or Hessian on one theta or a stack, and check what it returns."""

import math
import reprlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .types import Array
from .validation import MATRIX_NDIM


def vectorize_function(
    name: str, function: Callable[..., ArrayLike], ndim: int, vectorized: bool
) -> Callable[..., Array]:
    """Wrap `function` so that it takes one theta or a stack, and returns an array of known shape.

    Args:
        name: What errors call the function.
        function: A function of theta, and then of any arrays of data.
        ndim: 0 if it gives a number for each theta, 1 for a vector, 2 for a matrix.
        vectorized: Whether it accepts a stack by itself.

    Returns:
        A function of `(theta, data=())`.
    """
    if not callable(function):
        raise TypeError(
            f"{name} must be a function of theta, with no brackets after its name, but got "
            f"{reprlib.repr(function)}."
        )

    def call_function(theta: Array, data: Sequence[Array] = ()) -> Array:
        if not vectorized and theta.ndim > 1:
            stack = theta.reshape(-1, theta.shape[-1])
            results = np.array([call_function(row, data) for row in stack])
            return results.reshape(theta.shape[:-1] + results.shape[1:])
        try:
            # It gets a copy, since it may change its argument.
            result = function(theta.copy(), *data)
        except (OverflowError, ValueError) as error:
            # Plain Python raises where NumPy would give inf or NaN, and a run may diverge.
            if isinstance(error, ValueError) and np.isfinite(theta).all():
                raise
            result = np.full(theta.shape[:-1] + theta.shape[-1:] * ndim, np.nan)
        # The usual gradient, which is taken at every step, needs no conversion.
        if (
            ndim == 1
            and type(result) is np.ndarray
            and result.dtype is theta.dtype
            and result.shape == theta.shape
        ):
            return result
        return _validate_result(name, result, theta, ndim)

    return call_function


def _validate_result(name: str, result: ArrayLike | None, theta: Array, ndim: int) -> Array:
    """Return `result` as floats in the shape that `theta` and `ndim` call for, or raise."""
    if result is None:
        raise ValueError(f"{name} returned None. Does it end with a return statement?")
    array = np.ma.filled(np.asanyarray(result, float), np.nan)
    shape_per_theta = theta.shape[-1:] * ndim
    expected_shape = theta.shape[:-1] + shape_per_theta
    if ndim == MATRIX_NDIM and array.shape == shape_per_theta:
        # One Hessian for every theta, as for least squares.
        return np.broadcast_to(array, expected_shape)
    # Such as shape (1,) for a number, or a column for a gradient.
    is_unambiguous = theta.shape[-1] == 1 or (theta.ndim == 1 and ndim < MATRIX_NDIM)
    has_expected_size = array.size == math.prod(expected_shape)
    if array.shape == expected_shape or (is_unambiguous and has_expected_size):
        return array.reshape(expected_shape)
    expected = f"shape {expected_shape}" if expected_shape else "a single number"
    raise ValueError(
        f"{name} returned shape {array.shape} for a start or theta of shape {theta.shape}, "
        f"but {expected} is needed."
    )
