"""Logistic and softmax regression."""

from functools import cached_property
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ..support import validation
from ..support.types import Array
from .linear_model import LinearModel, sum_losses

MAX_LABELS_IN_ERROR = 6


def sigmoid(score: Array) -> Array:
    """Compute 1 / (1 + exp(-score)), so that no score overflows."""
    return 0.5 + 0.5 * np.tanh(0.5 * score)


def log_loss(score: Array, y: Array) -> Array:
    """Compute -log of the probability of label `y`, so that no score overflows."""
    wrong_score = (1 - 2 * y) * score
    # This is log(1 + exp(wrong_score)).
    return np.maximum(wrong_score, 0) + np.log1p(np.exp(-np.abs(wrong_score)))


def log_softmax(scores: Array) -> Array:
    """Compute the logarithm of each class's probability, so that no score overflows."""
    scores = scores - scores.max(axis=-1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True))


def softmax(scores: Array) -> Array:
    """Compute each class's probability."""
    return np.exp(log_softmax(scores))


class Logistic(LinearModel):
    """Classify samples into two classes with `sigmoid(X @ theta)`.

    The cost is the mean log loss over the n samples::

        pᵢ = 1 / (1 + exp(−xᵢ·θ))
        J(θ) = −(1/n) Σ [yᵢ ln pᵢ + (1 − yᵢ) ln(1 − pᵢ)]
        ∇J(θ) = (1/n) Xᵀ(p − y)

    Args:
        X: The features, one row a sample. A flat list is a single feature.
        y: The label of each sample, 0 or 1.
        intercept: Whether to add a column of ones, so that `theta[0]` is the intercept.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, intercept: bool = True) -> None:
        super().__init__(X, y, intercept)
        if not np.isin(self.y, (0, 1)).all():
            labels = np.unique(self.y)[:MAX_LABELS_IN_ERROR].tolist()
            raise ValueError(
                f"y must hold the labels 0 and 1 only, but holds {labels}. "
                "Pass y == label to make one label 1 and the others 0."
            )

    def predict(self, theta: ArrayLike, X: ArrayLike) -> Array:
        """Predict the probability of label 1 for new samples.

        Args:
            theta: The parameters, or a stack of them.
            X: The features, one row a sample, without the column of ones.

        Returns:
            One probability a sample.
        """
        return sigmoid(self.scores(theta, X))

    @override
    def cost(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        X, y = self._get_batch(rows)
        return sum_losses(log_loss, self.validate_theta(theta), X, y) / len(y)

    @override
    def gradient(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        X, y = self._get_batch(rows)
        errors = sigmoid(self.validate_theta(theta) @ X.T) - y
        return errors @ X / len(y)

    @override
    def hessian(self, theta: ArrayLike = 0) -> Array:
        p = sigmoid(self.validate_theta(theta) @ self.X.T)
        variances = p * (1 - p)
        return (self.X.T * variances[..., None, :]) @ self.X / self.samples


class Softmax(LinearModel):
    """Classify samples into several classes with `softmax(X @ W.T)`.

    `theta` holds the rows of W, one a class, end to end. The cost is the mean cross-entropy::

        pᵢₖ = exp(xᵢ·Wₖ) / Σⱼ exp(xᵢ·Wⱼ)
        J(θ) = −(1/n) Σ ln pᵢₖ, with k = yᵢ

    Args:
        X: The features, one row a sample. A flat list is a single feature.
        y: The label of each sample: 0, 1, 2, ...
        intercept: Whether to add a column of ones, so that each class has an intercept.
        classes: The number of classes. Give it if `y` may lack one of them.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, intercept: bool = True, classes: int | None = None
    ) -> None:
        super().__init__(X, y, intercept)
        labels = np.unique(self.y)
        if classes is None:
            classes = max(2, len(labels))
        self.classes = validation.validate_integer("classes", classes, minimum=2)
        validation.validate_size(f"{self.classes:,} classes", self.classes * self.samples)
        if not np.isin(labels, range(self.classes)).all():
            raise ValueError(
                f"y must number its {self.classes} classes from 0, but holds "
                f"{labels[:MAX_LABELS_IN_ERROR].tolist()}. "
                "Pass np.unique(y, return_inverse=True)[1], or classes= if y lacks some."
            )
        self.names = [f"{name}[{label}]" for label in range(self.classes) for name in self.names]

    def weights(self, theta: ArrayLike) -> Array:
        """Reshape `theta` into the matrix W.

        Args:
            theta: The parameters, or a stack of them.

        Returns:
            One row a class: its intercept, then its slopes.
        """
        theta = self.validate_theta(theta)
        return theta.reshape(*theta.shape[:-1], self.classes, -1)

    @override
    def scores(self, theta: ArrayLike, X: ArrayLike) -> Array:
        """Compute `X @ W.T` for new samples, with one row a sample and one column a class."""
        return self._validate_new_samples(X) @ self.weights(theta).mT

    def predict(self, theta: ArrayLike, X: ArrayLike) -> Array:
        """Predict the probability of each class for new samples.

        Args:
            theta: The parameters, or a stack of them.
            X: The features, one row a sample, without the column of ones.

        Returns:
            The probabilities, with one row a sample and one column a class.
        """
        return softmax(self.scores(theta, X))

    @override
    def cost(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        X, y = self._get_batch(rows)
        W = self.weights(theta)
        true_class = (np.arange(len(y)), y.astype(int))
        # One matrix at a time, so that the costs of a long run fit in memory.
        stack = W.reshape(-1, *W.shape[-2:])
        costs = [-log_softmax(X @ matrix.T)[true_class].mean() for matrix in stack]
        return np.reshape(costs, W.shape[:-2])[()]

    @override
    def gradient(self, theta: ArrayLike, rows: Array | None = None) -> Array:
        X, y = self._get_batch(rows)
        W = self.weights(theta)
        one_hot = y[:, None] == np.arange(self.classes)
        errors = softmax(X @ W.mT) - one_hot
        return (errors.mT @ X / len(y)).reshape(*W.shape[:-2], -1)

    @override
    def hessian(self, theta: ArrayLike = 0) -> Array:
        p = softmax(self.X @ self.weights(theta).mT)[..., None]
        covariances = p * (np.eye(self.classes) - p.mT)
        blocks = np.einsum("...nab,ni,nj->...aibj", covariances, self.X, self.X, optimize=True)
        return blocks.reshape(*p.shape[:-3], len(self.names), -1) / self.samples

    @cached_property
    def curvatures(self) -> Array:
        """Upper bounds on the curvature along each principal axis of the data, at any theta."""
        return np.linalg.eigvalsh(self.X.T @ self.X / (2 * self.samples)).clip(min=0)
