"""The interface that `descend`, the searches and the panels share."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..support import validation
from ..support.types import Array


class Problem(ABC):
    """A cost to minimise, and its gradient.

    Attributes:
        names: The name of each parameter. Empty if their number is not known.
        samples: The number of rows of data. 0 for a landscape, which has none.
        window: The (low, high) range to draw for each parameter, if one was given.
    """

    names: Sequence[str] = ()
    samples = 0
    window: Sequence[tuple[float, float]] = ()

    @cached_property
    def minima(self) -> Array:
        """The known minima, one a row."""
        return np.empty(0)

    @abstractmethod
    def cost(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        """Compute the cost.

        Args:
            theta: The parameters, or a stack of them. One number stands for every parameter.
            rows: The indices of the samples to use, or None for all.

        Returns:
            A float for one theta, or an array with one cost for each theta of a stack.
        """

    @abstractmethod
    def gradient(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        """Compute the gradient of the cost.

        Args:
            theta: The parameters, or a stack of them. One number stands for every parameter.
            rows: The indices of the samples to use, or None for all.

        Returns:
            The partial derivatives, in the shape of `theta`.
        """

    def validate_theta(self, theta: ArrayLike, name: str = "theta") -> Array:
        """Return `theta` as floats, with the parameters on the last axis.

        A single number stands for that value in every parameter, and a column with one row a
        parameter for one theta. An error calls the argument `name`.
        """
        theta = validation.convert_to_floats(name, theta)
        parameter_count = len(self.names)
        if theta.ndim == 0:
            return np.full(parameter_count or 1, theta)
        if parameter_count == 0 or theta.shape[-1] == parameter_count:
            return theta
        if theta.shape == (parameter_count, 1):
            return theta[:, 0]
        raise ValueError(
            f"{name} has length {theta.shape[-1]} (shape {theta.shape}), but needs length "
            f"{parameter_count}: one number for each of {reprlib.repr(list(self.names))}. "
            f"To pass many at once, use shape (many, {parameter_count})."
        )

    def validate_start(self, start: ArrayLike) -> Array:
        """Return the start of a run as `validate_theta` does, and refuse NaN and infinity."""
        return self.validate_theta(validation.validate_array("start", start), "start")


def validate_problem(problem: object) -> None:
    """Raise TypeError unless `problem` is a Problem."""
    if not isinstance(problem, Problem):
        raise TypeError(
            "problem must be a LeastSquares, Logistic, Softmax or Function, but got "
            f"{reprlib.repr(problem)}. To minimise your own cost, pass gd.Function(cost)."
        )
