"""A problem made from the user's own cost function."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ..support import validation
from ..support.types import Array
from ..support.vectorization import vectorize_function
from .problem import Problem

RELATIVE_STEP = 1e-5  # of a central difference, as a fraction of the parameter's size
MIN_PARAMETER_SIZE = 0.01  # so that a parameter at zero still gets a step


def central_differences(cost: Callable[..., Array], theta: Array, data: Sequence[Array]) -> Array:
    """Estimate the gradient by central differences: (J(θ + h) − J(θ − h)) / 2h a parameter."""
    gradient = np.empty_like(theta)
    for index in range(theta.shape[-1]):
        h = RELATIVE_STEP * np.maximum(np.abs(theta[..., index]), MIN_PARAMETER_SIZE)
        offset = np.zeros_like(theta)
        offset[..., index] = h
        gradient[..., index] = (cost(theta + offset, data) - cost(theta - offset, data)) / (2 * h)
    return gradient


class Function(Problem):
    """Any cost, given as a Python function.

    With no `gradient`, central differences estimate it from two costs a parameter. That needs a
    smooth cost computed in float64::

        ∂J/∂θⱼ ≈ (J(θ + h eⱼ) − J(θ − h eⱼ)) / 2h,  h = max(1e-5 |θⱼ|, 1e-7)

    Args:
        cost: `cost(theta)` returns a number.
        gradient: `gradient(theta)` returns an array in the shape of `theta`.
        vectorized: Whether both accept a stack of thetas. If not, they get one 1-D theta at a time.
        data: `(X, y)`. The functions are then called with `(theta, X, y)`, and mini-batches work.
        names: The name of each parameter, for the panels' axes.
        window: The (low, high) range that the panels draw for each parameter.
        minima: The known minima, one a row, which the panels mark.
    """

    def __init__(
        self,
        cost: Callable[..., ArrayLike],
        gradient: Callable[..., ArrayLike] | None = None,
        vectorized: bool = False,
        *,
        data: tuple[ArrayLike, ArrayLike] | None = None,
        names: Sequence[str] = (),
        window: Sequence[tuple[float, float]] = (),
        minima: ArrayLike = (),
    ) -> None:
        self._cost = vectorize_function("cost", cost, ndim=0, vectorized=vectorized)
        self._gradient: Callable[..., Array]
        if gradient is None:
            self._gradient = partial(central_differences, self._cost)
        else:
            self._gradient = vectorize_function("gradient", gradient, ndim=1, vectorized=vectorized)
        self.names = list(names)
        self.window = window
        self.minima = np.array(minima, float)
        self.data: tuple[Array, ...] = ()
        if data is not None:
            X = validation.validate_array("X", data[0])
            y = validation.validate_vector("y", data[1])
            validation.validate_same_length(X, y)
            self.data = (X.copy(), y.copy())
            self.samples = len(y)

    @override
    def cost(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        return self._cost(self.validate_theta(theta), self._get_batch(rows))[()]

    @override
    def gradient(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        return self._gradient(self.validate_theta(theta), self._get_batch(rows))

    @override
    def validate_start(self, start: ArrayLike) -> Array:
        theta = super().validate_start(start)
        # With no names, only the function tells a column of parameters from a sweep of starts.
        is_column = theta.shape[1:] == (1,)
        if is_column and not self.names and not self._accepts_theta(theta[0]):
            return theta[:, 0] if self._accepts_theta(theta[:, 0]) else theta
        return theta

    def _accepts_theta(self, theta: Array) -> bool:
        """Return False if the user's cost raises as it would for a theta of the wrong length."""
        try:
            with np.errstate(all="ignore"):
                self.cost(theta)
        except IndexError, TypeError, ValueError:
            return False
        return True

    def _get_batch(self, rows: Array | None) -> Sequence[Array]:
        """Return those `rows` of each array of the data, or all of them for None."""
        if rows is None:
            return self.data
        return [array[rows] for array in self.data]
