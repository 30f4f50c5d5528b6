"""Measure how a loss curve changes, with a standard error for each change.

Changes are measured on a relative scale, on which 0.02 means about 2%: see `Curve.to_level`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import isotonic_regression
from scipy.stats import kendalltau, trim_mean

from ..support.types import Array

SMALLEST_FLOAT = np.finfo(float).tiny  # stands in for a scale of 0
MAX_BLOCK_COUNT = 40
LOG_FLOOR = 1e-5  # of the starting loss: changes far below it are immaterial
TRIM_FRACTION = 0.2  # of a window's blocks at each extreme, so that a spike is no trend
TRIM_ERROR_FACTOR = 1.1  # the standard error of that trimmed mean over that of the mean
SECOND_DIFFERENCE_MEAN = 1.95  # of its size, in standard deviations of independent normal noise
OUTLIER_FACTOR = 3  # times the median second difference
NOISE_SAMPLE_COUNT = 24  # the last second differences
MIN_WINDOW = 3  # blocks, for a median that ignores one of them
MIN_SMOOTHED_LENGTH = 12  # a shorter curve has no points to spare for a running median
TREND_P_VALUE = 0.01
MAX_CORRELATION = 0.8  # between neighbouring blocks


@dataclass(frozen=True)
class Estimate:
    """A measured `value` and its standard `error`."""

    value: float
    error: float

    def get_lower_bound(self, z_score: float) -> float:
        """Return the value minus `z_score` standard errors."""
        return self.value - z_score * self.error

    def get_upper_bound(self, z_score: float) -> float:
        """Return the value plus `z_score` standard errors."""
        return self.value + z_score * self.error


class WindowEstimates(NamedTuple):
    """One change, measured twice.

    A `short` window sees a fast change, and a `long` one a change that is slow beside the noise.
    """

    short: Estimate
    long: Estimate


class Curve:
    """Finite losses in order, averaged in blocks to reduce mini-batch noise and autocorrelation.

    Attributes:
        values: The losses.
        block_means: The means of up to `MAX_BLOCK_COUNT` consecutive blocks of `values`.
        levels: `block_means` on the relative scale.
        quarter: The number of blocks in a quarter of the run.
    """

    def __init__(self, values: Array) -> None:
        self.values = values
        blocks = np.array_split(values, min(MAX_BLOCK_COUNT, len(values)))
        self.block_means = np.array([(block / len(block)).sum() for block in blocks])
        self.levels = self.to_level(self.block_means)
        self.quarter = max(len(blocks) // 4, 1)

    def to_level(self, losses: Array | float) -> Array:
        """Map `losses` to the relative scale.

        It is logarithmic for a curve that is never negative, whose noise shrinks with the loss.
        Otherwise zero is no floor, so it is linear, in units of the curve's size or range.
        """
        middle = np.median(self.block_means)
        if self.values.min() >= 0:
            start = max(self.values[0], middle)
            return np.log(np.add(losses, max(LOG_FLOOR * start, SMALLEST_FLOAT)))
        return np.divide(losses, max(abs(middle), abs(self.values[0] - middle), SMALLEST_FLOAT))

    @cached_property
    def is_monotonic(self) -> bool:
        """Whether the block means never change direction."""
        steps = np.diff(self.levels)
        return bool((steps <= 0).all() or (steps >= 0).all())

    @cached_property
    def noise(self) -> float:
        """The standard deviation of one block's level, late in the run."""
        if self.is_monotonic:
            return 0.0
        bends = abs(np.diff(self.levels, 2))
        late_bends = bends[-NOISE_SAMPLE_COUNT:]
        clipped = np.minimum(late_bends, OUTLIER_FACTOR * np.median(late_bends))
        return widen_for_sample_size(clipped.mean() / SECOND_DIFFERENCE_MEAN, len(clipped))

    @cached_property
    def correlation_factor(self) -> float:
        """By how much `noise` understates the error of a window, if the noise is autocorrelated.

        A smoothed log or a fixed batch order makes slow waves, which second differences miss.
        """
        residuals = (self.levels - fit_valley(self.levels))[-NOISE_SAMPLE_COUNT:]
        if len(residuals) < MIN_SMOOTHED_LENGTH or not residuals.any():
            return 1.0
        correlation = residuals[1:] @ residuals[:-1] / max(residuals @ residuals, SMALLEST_FLOAT)
        return float(1 / (1 - np.clip(correlation, 0, MAX_CORRELATION)))

    @property
    def point_noise(self) -> float:
        """The standard deviation of a single loss's level."""
        return self.noise * np.sqrt(len(self.values) / len(self.levels))

    @cached_property
    def smoothed(self) -> Array:
        """The running median of the block means, or the means if they are few or monotonic."""
        if self.is_monotonic or len(self.levels) < MIN_SMOOTHED_LENGTH:
            return self.block_means
        return np.median(sliding_window_view(self.block_means, MIN_WINDOW), axis=1)

    @property
    def final_loss(self) -> float:
        """The smoothed loss at the end."""
        return float(self.smoothed[-1])

    @property
    def lowest_loss(self) -> float:
        """The lowest smoothed loss."""
        return float(self.smoothed.min())

    def compare_windows(self, higher: Array, lower: Array) -> Estimate:
        """Estimate by how much the levels `higher` exceed the levels `lower`."""
        difference = trim_mean(higher, TRIM_FRACTION) - trim_mean(lower, TRIM_FRACTION)
        noise = self.noise * self.correlation_factor
        error = TRIM_ERROR_FACTOR * noise * np.sqrt(1 / len(higher) + 1 / len(lower))
        return Estimate(float(difference), float(error))

    def estimate_falls(self) -> WindowEstimates:
        """Estimate the fall to the last quarter, from the first block and the first quarter."""
        end = self.levels[-self.quarter :]
        return WindowEstimates(
            self.compare_windows(self.levels[:1], end),
            self.compare_windows(self.levels[: self.quarter], end),
        )

    def estimate_fall_from_first(self) -> Estimate:
        """Estimate the fall from the very first loss, relative to the size of that loss.

        The error is the full spread of the late losses, which is large if they have heavy tails.
        """
        late = self.values[len(self.values) // 2 :]
        scale = max(abs(self.values[0]), abs(late.mean()), SMALLEST_FLOAT)
        spread = widen_for_sample_size((late / scale).std(), len(late))
        return Estimate((self.values[0] - late.mean()) / scale, spread)

    def estimate_height(self, loss: float) -> Estimate:
        """Estimate by how much `loss` exceeds the very first loss."""
        height = self.to_level(loss) - self.to_level(self.values[0])
        return Estimate(float(height), self.point_noise)

    def estimate_late_fall(self, quarters_back: int = 1) -> Estimate:
        """Estimate the fall to the last quarter from the quarter `quarters_back` before it."""
        earlier = self.levels[: -quarters_back * self.quarter][-self.quarter :]
        return self.compare_windows(earlier, self.levels[-self.quarter :])

    def estimate_fall_since(self, progress: float) -> Estimate:
        """Estimate the fall to the end from around the fraction `progress` of the run."""
        width = max(self.quarter // 2, 1)
        start = max(int(progress * len(self.levels)) - width // 2, 0)
        return self.compare_windows(self.levels[start:][:width], self.levels[-width:])

    def estimate_rises(self) -> WindowEstimates:
        """Estimate the rise from the lowest window to the last, for a short and a long window."""
        smoothed = self.to_level(self.smoothed)
        width = 1 if len(smoothed) == len(self.levels) else MIN_WINDOW
        error = TRIM_ERROR_FACTOR * self.noise * self.correlation_factor * np.sqrt(2 / width)
        # The lowest of many running medians is about one standard deviation too low.
        selection_bias = self.noise if width == MIN_WINDOW else 0.0
        windows = sliding_window_view(self.levels, self.quarter)
        lowest = windows[trim_mean(windows, TRIM_FRACTION, axis=1).argmin()]
        return WindowEstimates(
            Estimate(smoothed[-1] - smoothed.min() - selection_bias, error),
            self.compare_windows(windows[-1], lowest),
        )

    def estimate_last_rise(self) -> Estimate:
        """Estimate the rise from the lowest smoothed loss to the last block alone."""
        rise = self.levels[-1] - self.to_level(self.smoothed).min()
        return Estimate(rise, TRIM_ERROR_FACTOR * self.noise)

    def estimate_final_mean(self) -> Estimate:
        """Estimate the final loss in its own units, from the longest tail that has no trend.

        Only a plain mean is comparable with the loss of guessing: on a skewed target, rare batches
        carry most of the loss, and a median or a short window misses them.
        """
        if self.is_monotonic:
            return Estimate(self.final_loss, 0.0)
        tail = self.values
        while len(tail) >= 2 * MIN_WINDOW and has_trend(tail):
            tail = tail[len(tail) // 3 :]
        return Estimate(tail.mean(), tail.std(ddof=1) / np.sqrt(len(tail)))


class ValidationCurve(Curve):
    """Validation losses. They share one set of samples, so even a few of them show a trend."""

    @cached_property
    def noise(self) -> float:
        """The smaller of two estimates, since second differences mistake a sharp turn for noise."""
        return min(super().noise, estimate_valley_noise(self.levels))


def widen_for_sample_size(deviation: float, sample_count: int) -> float:
    """Enlarge a standard `deviation` from few samples, roughly as Student's t does."""
    return float(deviation * (1 + 2 / sample_count))


def has_trend(values: Array) -> bool:
    """Return whether `values` rise or fall, by Kendall's rank test."""
    return bool(kendalltau(np.arange(len(values)), values).pvalue < TREND_P_VALUE)


def fit_valley(levels: Array) -> Array:
    """Return the best fit to `levels` that only falls, then only rises."""
    turn = levels.argmin()
    falling = isotonic_regression(levels[: turn + 1], increasing=False).x
    rising = isotonic_regression(levels[turn:]).x
    return np.concatenate([falling, rising[1:]])


def estimate_valley_noise(levels: Array) -> float:
    """Return the standard deviation of `levels` around `fit_valley`."""
    fit = fit_valley(levels)
    degrees_of_freedom = max(len(fit) - len(np.unique(fit)), 1)
    deviation = np.sqrt(((levels - fit) ** 2).sum() / degrees_of_freedom)
    return widen_for_sample_size(deviation, degrees_of_freedom)
