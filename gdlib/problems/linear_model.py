"""What least squares and the classifiers share: data, scores and curvature."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..support import validation
from ..support.types import Array
from .problem import Problem

MAX_SCORE_COUNT = 500_000  # held at once while computing the costs of a stack of thetas
FLAT_CURVATURE_RATIO = 1e-15  # a curvature below this fraction of the largest is rounding error


class LinearModel(Problem):
    """A model whose scores are `X @ theta`.

    Attributes:
        X: The features, one row a sample. With an intercept, the first column is all ones.
        y: The target of each sample.
        intercept: Whether `theta[0]` is an intercept.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, intercept: bool = True) -> None:
        self.intercept = intercept
        self.columns = validation.get_column_names(X)
        self.X = self._add_intercept_column(validation.validate_matrix("X", X))
        self.y = validation.validate_vector("y", y).copy()
        validation.validate_same_length(self.X, self.y)
        # Results are cached from the data, so it must not change.
        self.X.flags.writeable = False
        self.y.flags.writeable = False
        self.samples = len(self.y)
        self.names = self._build_parameter_names()

    @abstractmethod
    def hessian(self, theta: ArrayLike = 0) -> Array:
        """Compute the matrix of second derivatives of the cost.

        Args:
            theta: The parameters at which to take it.

        Returns:
            A square matrix, with one row and one column a parameter.
        """

    def scores(self, theta: ArrayLike, X: ArrayLike) -> Array:
        """Compute `X @ theta` for new samples.

        Args:
            theta: The parameters, or a stack of them.
            X: The features, one row a sample, without the column of ones.

        Returns:
            One score a sample.
        """
        return self.validate_theta(theta) @ self._validate_new_samples(X).T

    @cached_property
    def curvatures(self) -> Array:
        """The eigenvalues of the Hessian at zero, smallest first."""
        return np.linalg.eigvalsh(self.hessian()).clip(min=0)

    @property
    def condition_number(self) -> float:
        """The largest curvature over the smallest; infinite if some direction is flat."""
        smallest = self.curvatures[0]
        largest = self.curvatures[-1]
        if smallest <= FLAT_CURVATURE_RATIO * largest:
            return np.inf
        return float(largest / smallest)

    @property
    def max_stable_lr(self) -> float:
        """2/L, where L is the largest curvature. Batch descent converges at any smaller rate."""
        largest = self.curvatures[-1]
        return float(2 / largest) if largest else np.inf

    @property
    def _feature_count(self) -> int:
        """The number of columns of `X`, without the column of ones."""
        return self.X.shape[1] - 1 if self.intercept else self.X.shape[1]

    def _build_parameter_names(self) -> list[str]:
        """Name the intercept b, and the slopes w or w1, w2, ..."""
        slopes = ["w"]
        if self._feature_count != 1:
            slopes = [f"w{index + 1}" for index in range(self._feature_count)]
        return ["b", *slopes] if self.intercept else slopes

    def _add_intercept_column(self, X: Array) -> Array:
        """Return a copy of `X`, with a first column of ones if the model has an intercept."""
        if not self.intercept:
            return X.copy(order="K")
        return np.hstack([np.ones((len(X), 1)), X])

    def _get_batch(self, rows: Array | None) -> tuple[Array, Array]:
        """Return those `rows` of X and y, or all of them for None."""
        if rows is None:
            return self.X, self.y
        return self.X.take(rows, axis=0), self.y.take(rows)

    def _validate_new_samples(self, X: ArrayLike) -> Array:
        """Return new samples in the layout of `self.X`. A flat list is one feature or sample."""
        X = validation.select_columns("X", X, self.columns)
        samples = validation.validate_matrix("X", X)
        if self._feature_count > 1 and np.ndim(X) == 1:
            samples = samples.T
        if samples.shape[1] != self._feature_count:
            raise ValueError(
                f"X has {samples.shape[1]} features, but the model needs {self._feature_count}."
            )
        return self._add_intercept_column(samples)


def sum_losses(loss: Callable[[Array, Array], Array], theta: Array, X: Array, y: Array) -> Array:
    """Sum `loss(score, y)` over the samples for each theta, in chunks that bound the memory."""
    stack = theta.reshape(-1, theta.shape[-1])
    chunk_size = max(1, MAX_SCORE_COUNT // len(y))
    totals = []
    for first in range(0, len(stack), chunk_size):
        scores = X @ stack[first : first + chunk_size].T
        totals.append(loss(scores, y[:, None]).sum(axis=0))
    # Indexing by () turns the result for one theta into a float.
    return np.concatenate(totals).reshape(theta.shape[:-1])[()]
