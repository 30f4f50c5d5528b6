"""Put every feature on the same scale, and get the fitted parameters back in real units."""

import numpy as np
from numpy.typing import ArrayLike

from .support import validation
from .support.types import Array

ROUNDING_ERROR = 1e-15  # values this close, for their size, count as equal: 0.1 + 0.2 and 0.3 do


class Scaler:
    """A function that standardises features with the statistics of the training data.

    Each column becomes::

        scaler(X) = (X − mean) / deviation

    Args:
        X_train: The training features, one row a sample, without a column of ones. If it is a
            DataFrame, later DataFrames, rows and dicts are matched to it by column name.

    Attributes:
        mean: The mean of each column.
        deviation: The standard deviation of each column, or 1 for a constant one.
        constant: Whether each column is constant in the training data.
    """

    def __init__(self, X_train: ArrayLike) -> None:
        X = validation.validate_matrix("X_train", X_train)
        self.columns = validation.get_column_names(X_train)
        magnitude = np.abs(X).max(axis=0)
        X = X / np.where(magnitude > 0, magnitude, 1)  # so that no square overflows or vanishes
        self.constant = np.ptp(X, axis=0) <= ROUNDING_ERROR
        self.mean = magnitude * np.where(self.constant, X[0], X.mean(axis=0))
        self.deviation = np.where(self.constant, 1, magnitude * X.std(axis=0))

    def __call__(self, X: ArrayLike) -> Array:
        """Standardise samples.

        Args:
            X: The features, one row a sample. A flat list is one feature, or else one sample.

        Returns:
            The standardised values, in the shape of `X`.
        """
        X = validation.validate_array("X", validation.select_columns("X", X, self.columns))
        feature_count = len(self.mean)
        is_single_feature = feature_count == 1 and X.ndim <= 1
        has_all_features = X.ndim in (1, 2) and X.shape[-1] == feature_count
        if not (is_single_feature or has_all_features):
            raise ValueError(
                f"X has shape {X.shape}, but needs one row a sample and {feature_count} "
                "column(s), as X_train had."
            )
        return ((X - self.mean) / self.deviation).reshape(X.shape)

    def real_units(self, theta: ArrayLike) -> Array:
        """Convert a fit to standardised features into one to the original features.

        The predictions stay the same::

            w = θ[1:] / deviation
            b = θ[0] − w·mean

        Args:
            theta: The intercept and then a slope for each feature, or a stack of those.

        Returns:
            The intercept b and the slopes w.
        """
        theta = validation.validate_array("theta", theta)
        parameter_count = 1 + len(self.mean)
        if theta.shape == (parameter_count, 1):
            theta = theta[:, 0]
        if theta.shape[-1:] != (parameter_count,):
            raise ValueError(
                f"theta has shape {theta.shape}, but needs length {parameter_count}: the "
                "intercept, then a slope for each feature."
            )
        slopes = theta[..., 1:] / self.deviation
        intercept = theta[..., 0] - slopes @ self.mean
        return np.concatenate([intercept[..., None], slopes], axis=-1)

    def __repr__(self) -> str:
        return f"Scaler with mean {self.mean} and deviation {self.deviation}"
