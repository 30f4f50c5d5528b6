"""Linear regression."""

from functools import cached_property
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ..support.types import Array
from .linear_model import LinearModel, sum_losses

MIN_STACK_TO_COMPRESS = 20  # the costs of more thetas than this repay compressing the data
MIN_CHUNK_ROWS = 4096  # compressed at once
RANK_TOLERANCE = 1e-13  # a singular value below this fraction of the largest counts as zero


def squared_error(score: Array, y: Array) -> Array:
    """Compute (score − y)² for each sample."""
    return (score - y) ** 2


class LeastSquares(LinearModel):
    """Fit `y` with `X @ theta`.

    The cost is the mean squared error over the n samples, with no factor ½::

        J(θ) = (1/n) Σ (xᵢ·θ − yᵢ)²
        ∇J(θ) = (2/n) Xᵀ(Xθ − y)

    Args:
        X: The features, one row a sample. A flat list is a single feature.
        y: The target of each sample.
        intercept: Whether to add a column of ones, so that `theta[0]` is the intercept.
    """

    def predict(self, theta: ArrayLike, X: ArrayLike) -> Array:
        """Predict the targets of new samples.

        Args:
            theta: The parameters, or a stack of them.
            X: The features, one row a sample, without the column of ones.

        Returns:
            One prediction a sample.
        """
        return self.scores(theta, X)

    @override
    def cost(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        theta = self.validate_theta(theta)
        X, y = self._get_batch(rows)
        sample_count = len(y)
        if rows is None and theta.size > MIN_STACK_TO_COMPRESS * theta.shape[-1]:
            X, y = self._compressed_data
        return sum_losses(squared_error, theta, X, y) / sample_count

    @override
    def gradient(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        theta = self.validate_theta(theta)
        if rows is not None or self.samples < len(self.names):
            X, y = self._get_batch(rows)
            errors = theta @ X.T - y
            return 2 / len(y) * (errors @ X)
        # The same formula multiplied out, so that the sums over all the data are done once.
        return theta @ self._hessian + self._gradient_at_zero

    @override
    def hessian(self, theta: ArrayLike = 0) -> Array:
        return self._hessian.copy()

    @cached_property
    def solution(self) -> Array:
        """The theta of lowest cost, in closed form (one of them, if columns repeat each other)."""
        X, y = self._compressed_data
        # With equally long columns, a feature in tiny units is not mistaken for rounding error.
        norms = np.linalg.norm(X, axis=0)
        norms[norms == 0] = 1
        solution = np.linalg.lstsq(X / norms, y, rcond=RANK_TOLERANCE)[0] / norms
        solution.flags.writeable = False
        return solution

    @cached_property
    def minima(self) -> Array:
        """`solution`, as the only row."""
        return self.solution[None]

    @cached_property
    def _hessian(self) -> Array:
        """(2/n) XᵀX, which does not depend on theta."""
        return 2 * (self.X.T @ self.X) / self.samples

    @cached_property
    def _gradient_at_zero(self) -> Array:
        """−(2/n) Xᵀy."""
        return -2 * (self.y @ self.X) / self.samples

    @cached_property
    def _compressed_data(self) -> tuple[Array, Array]:
        """A few rows of X and y with the data's total squared error at every theta.

        They are the factor R in the QR decomposition of [X y].
        """
        parameter_count = len(self.names)
        chunk_size = max(MIN_CHUNK_ROWS, 4 * parameter_count)
        factor: Array = np.empty((0, parameter_count + 1))
        for first in range(0, self.samples, chunk_size):
            rows = slice(first, first + chunk_size)
            chunk = np.column_stack([self.X[rows], self.y[rows]])
            factor = np.linalg.qr(np.vstack([factor, chunk]), mode="r")
        return factor[:, :-1], factor[:, -1]
