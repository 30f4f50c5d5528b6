"""Distinguish divergence from oscillation and noise, using only a few points of a run.

Each test gives one verdict for each run of a sweep.
"""

from typing import Any, Protocol

import numpy as np

from .batching import Batches
from .optimizers import Optimizer, gradient_descent, momentum, nesterov
from .problems import LeastSquares, Problem
from .support.types import Array

TREND_LENGTH = 8  # a trend has to hold across this many intervals
ROUNDING_ERROR = 1e-9
BLOW_UP_FACTOR = 1000
STABILITY_MARGIN = 1 + 1e-6  # so that a rate computed as exactly the limit is not above it
STEADY_GROWTH_SPREAD = 1.01  # the largest growth factor over the smallest
MAX_HESSIAN_SIZE = 500  # parameters; more would make the eigenvalues slower than the run
DEFAULT_BETA = 0.9


class RecordedRun(Protocol):
    """The part of a `Trace` that this module reads."""

    problem: Problem
    thetas: Array
    steps: int
    rates: list[Any]
    options: dict[str, Any]
    batches: Batches | None

    @property
    def optimizer(self) -> Optimizer:
        """The update rule."""


def get_stability_factor(run: RecordedRun) -> float | Array:
    """Return the c in "stable below c/L", or NaN if the optimizer has no such limit."""
    if run.optimizer is gradient_descent:
        return 2.0
    if run.optimizer not in (momentum, nesterov):
        return np.nan
    beta = np.asarray(run.options.get("beta", DEFAULT_BETA))
    if run.optimizer is momentum:
        return 2 * (1 + beta)
    return 2 * (1 + beta) / (1 + 2 * beta)


@np.errstate(all="ignore")
def detect_divergence(run: RecordedRun) -> Array:
    """Return whether the run overflowed, is unstable, blew up, is running away or is climbing."""
    thetas = run.thetas
    first_cost, second_cost, last_cost = run.problem.cost(thetas[[0, min(1, run.steps), -1]])
    relative_distance = _norm(thetas[-1] - thetas[0]) / (1 + _norm(thetas[0]))
    is_far = relative_distance > BLOW_UP_FACTOR
    # At a modest theta, a cost that is not finite is the fault of its formula.
    diverged = ~np.isfinite(relative_distance) | (is_far & ~np.isfinite(last_cost))
    diverged |= _exceeds_stable_rate(run)
    if run.steps <= 1:
        return diverged

    has_risen = last_cost > first_cost
    peak_cost = _compute_late_peak(run) if run.batches else last_cost
    # Counting the second cost spares a method that leaps from a start of nearly zero cost.
    early_cost = np.maximum(abs(first_cost), abs(second_cost))
    has_moved = relative_distance > ROUNDING_ERROR
    diverged |= has_moved & has_risen & (peak_cost > BLOW_UP_FACTOR * early_cost)
    diverged |= is_far & _is_accelerating(thetas)
    if run.batches and run.steps < TREND_LENGTH:
        return diverged

    # Adaptive methods flare up briefly near a minimum. So a climb counts only once it has passed
    # the starting cost, or if it is long and each step grows by the same factor.
    stride = max(1, run.steps // (4 * TREND_LENGTH))
    diverged |= (has_risen | _has_steady_growth(thetas)) & _is_climbing(run, stride)
    if stride > 1:  # a short climb, which the wider stride steps over
        diverged |= has_risen & _is_climbing(run, stride=1)
    return diverged


def _norm(vectors: Array) -> Array:
    """Compute the Euclidean length along the last axis."""
    return np.linalg.norm(vectors, axis=-1)


def _exceeds_stable_rate(run: RecordedRun) -> bool | Array:
    """Return whether this is full-batch least squares at a fixed rate above the stable limit.

    Such a run diverges, even if its cost has not risen yet.
    """
    problem = run.problem
    if not isinstance(problem, LeastSquares) or len(problem.names) > MAX_HESSIAN_SIZE:
        return False
    if run.steps == 0 or run.batches:
        return False
    # The rates of a sweep have a last axis of length 1, to broadcast against theta.
    first_rate = np.atleast_1d(run.rates[0])[..., 0]
    last_rate = np.atleast_1d(run.rates[-1])[..., 0]
    limit = get_stability_factor(run) / 2 * problem.max_stable_lr * STABILITY_MARGIN
    is_moving = _norm(run.thetas[-1] - run.thetas[-2]) > ROUNDING_ERROR
    return (first_rate == last_rate) & (first_rate > limit) & is_moving


def _compute_late_peak(run: RecordedRun) -> Array:
    """Return the highest sampled cost of the last quarter: unstable SGD may end on a low one."""
    steps = np.linspace(run.steps * 3 // 4, run.steps, TREND_LENGTH, dtype=int)
    return run.problem.cost(run.thetas[steps]).max(axis=0)


def _is_accelerating(thetas: Array) -> Array:
    """Return whether the last step is `BLOW_UP_FACTOR` times the first, and still growing."""
    first_length = _norm(thetas[1] - thetas[0])
    previous_length = _norm(thetas[-2] - thetas[-3])
    last_length = _norm(thetas[-1] - thetas[-2])
    return (last_length > BLOW_UP_FACTOR * first_length) & (last_length > previous_length)


def _is_climbing(run: RecordedRun, stride: int) -> Array:
    """Return whether, at every `stride`-th of the last steps, the cost rises ever faster."""
    steps = np.arange(run.steps, -1, -stride)[TREND_LENGTH::-1]
    costs = run.problem.cost(run.thetas[steps])
    rises = np.diff(costs, axis=0)
    step_lengths = _norm(run.thetas[steps[1:]] - run.thetas[steps[1:] - 1])
    is_rising = (rises > ROUNDING_ERROR * abs(costs[1:])).all(axis=0)
    return is_rising & _is_nondecreasing(rises) & _is_nondecreasing(step_lengths)


def _is_nondecreasing(values: Array) -> Array:
    """Return whether no value along the first axis is below its predecessor, beyond rounding."""
    return (values[1:] >= (1 - ROUNDING_ERROR) * values[:-1]).all(axis=0)


def _has_steady_growth(thetas: Array) -> Array:
    """Return whether the last steps grow by one factor, as they do at a rate past its limit."""
    step_lengths = _norm(np.diff(thetas[-TREND_LENGTH:], axis=0))
    factors = step_lengths[1:] / step_lengths[:-1]
    return factors.max(axis=0) < STEADY_GROWTH_SPREAD * factors.min(axis=0)
