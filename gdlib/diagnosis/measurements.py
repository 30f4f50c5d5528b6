"""Measure a run: where its minimum is, how far from it the run ended, and how it was moving."""

from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm

from ..divergence import get_stability_factor
from ..problems import LeastSquares, LinearModel
from ..support.types import Array
from ..trace import Trace
from .probe import CostProbe, DescentPath

MAX_COST_SAMPLES = 48  # each is a pass over the data
UNBOUNDED_DISTANCE = 1e6  # a search that goes this many times the length of θ found no minimum
MAX_CLASS_COUNT = 100_000
INTEGER_TOLERANCE = 1e-4

# The gap that counts as converged is a fraction of the minimum or of the reducible cost.
CONVERGED_FRACTION = 0.01
TIGHT_FRACTION = 1e-4
STRICT_FRACTION = 1e-9
ZERO_MINIMUM_FRACTION = 1e-6  # a minimum below this fraction of the reducible cost counts as 0
ARRIVED_FRACTION = 0.01  # of the distance from the start to the minimum
MIN_TOLERANCE = 1e-18

FREQUENT_RISE_FRACTION = 0.25  # of the sampled steps
STALLED_SHRINKAGE = 1.1
# Jitter is the fraction of the gap that averaging θ removes.
NOTICEABLE_JITTER = 0.05
DOMINANT_JITTER = 0.5
MIN_ZIGZAG_STEPS = 3
SGD_SETTLED_SAMPLES = 8  # one lucky step of SGD is not convergence
SGD_FINAL_SAMPLES = 4
SGD_MIN_STEPS_TO_AVERAGE = 20


@dataclass(frozen=True)
class Minimum:
    """The lowest point of the basin in which a run ended."""

    path: DescentPath  # ends at the minimum
    cost: float
    gap: float  # the run's last cost, less `cost`
    reducible_cost: float  # the run's first cost, less `cost`
    tolerance: float  # the gap that counts as converged
    is_unbounded_below: bool

    @property
    def theta(self) -> Array:
        """The parameters at the minimum."""
        return self.path[-1]


@dataclass(frozen=True)
class Progress:
    """How a run moved in its second half."""

    costs: Array  # at evenly spaced steps
    late_cost: float  # the mean over the last quarter of the run
    mean_theta_cost: float  # the cost of the average θ
    shrinkage: float  # the factor by which the gap shrank in a quarter of the run
    remaining_steps: float  # until convergence at that speed; infinite if it is not shrinking
    rise_fraction: float  # how often the cost rose from one sample to the next
    is_arriving: bool  # θ would reach the minimum in another run of this length
    is_bouncing: bool
    is_zigzagging: bool  # every step reverses the one before
    is_settled: bool


@dataclass(frozen=True)
class Run:
    """A trace, and everything measured about it."""

    trace: Trace
    probe: CostProbe
    start: Array
    theta: Array  # the last θ, or the start if the run diverged or its cost is NaN
    first_cost: float
    last_cost: float
    baseline_cost: float  # what a trial must end below: the better of the run's start and end
    cost_at_zero: float
    peak_lr: float
    curvature: float  # L, at `theta`
    max_stable_lr: float  # NaN if the optimizer has no such limit
    is_linear: bool
    is_stochastic: bool
    is_log_loss: bool
    minimum: Minimum
    progress: Progress

    @property
    def steps(self) -> int:
        """The number of updates."""
        return self.trace.steps


def measure_run(trace: Trace) -> Run:
    """Measure `trace`. This searches for the minimum, so it may call the cost many times."""
    probe = CostProbe(trace.problem)
    start = trace.thetas[0]
    first_cost = probe.cost(start)
    last_cost = probe.cost(trace.theta)
    theta = start if trace.diverged or np.isnan(last_cost) else trace.theta
    curvature = probe.estimate_max_curvature(theta)
    cost_at_zero = probe.cost(0 * start)
    is_linear = isinstance(trace.problem, LinearModel)
    is_log_loss = not isinstance(trace.problem, LeastSquares) and _matches_log_loss(cost_at_zero)

    origins = [theta]
    if last_cost > first_cost:
        origins.append(start)
    if is_log_loss and not is_linear:
        origins.append(0 * start)  # a clipped log loss is flat further out
    path = min(map(probe.find_descent_path, origins), key=probe.compute_final_cost)
    minimum = _measure_minimum(probe, path, start, theta, first_cost, last_cost)

    return Run(
        trace=trace,
        probe=probe,
        start=start,
        theta=theta,
        first_cost=first_cost,
        last_cost=last_cost,
        baseline_cost=np.fmin(first_cost, measure_final_cost(trace)),
        cost_at_zero=cost_at_zero,
        peak_lr=max(trace.rates, default=0.0),
        curvature=curvature,
        max_stable_lr=np.float64(get_stability_factor(trace) / curvature),
        is_linear=is_linear,
        is_stochastic=trace.batches is not None,
        is_log_loss=is_log_loss,
        minimum=minimum,
        progress=_measure_progress(trace, probe, minimum),
    )


def measure_final_cost(trace: Trace) -> float:
    """Return the last cost, or for SGD the mean of the last few. A failed run gives infinity."""
    is_averaged = trace.batches is not None and trace.steps > SGD_MIN_STEPS_TO_AVERAGE
    count = SGD_FINAL_SAMPLES if is_averaged else 1
    costs = trace.problem.cost(trace.thetas[-count:])
    return np.inf if trace.diverged else np.fmin(np.mean(costs), np.inf)


def _matches_log_loss(cost_at_zero: float) -> bool:
    """Test for a log loss at θ = 0: log k for a mean over k classes, or n log 2 for a sum."""
    other_class_count = np.exp(cost_at_zero) - 1
    sample_count = cost_at_zero / np.log(2)
    # Clipping to a half makes a count that is out of range fail the test.
    counts = np.clip([other_class_count, sample_count], 0.5, MAX_CLASS_COUNT + 0.5)
    return bool((abs(counts - counts.round()) < INTEGER_TOLERANCE).any())


def _measure_minimum(
    probe: CostProbe,
    path: DescentPath,
    start: Array,
    theta: Array,
    first_cost: float,
    last_cost: float,
) -> Minimum:
    """Compare the end of `path` with a run that went from `start` to `theta`."""
    best_theta = path[-1]
    cost = np.fmin(probe.cost(best_theta), last_cost)
    reducible_cost = abs(first_cost - cost)
    is_far = norm(best_theta) >= UNBOUNDED_DISTANCE * (1 + norm(theta))
    has_arrived = (abs(best_theta - theta) <= ARRIVED_FRACTION * norm(best_theta - start)).all()
    has_data = bool(probe.problem.samples)
    return Minimum(
        path=path,
        cost=cost,
        gap=last_cost - cost,
        reducible_cost=reducible_cost,
        tolerance=_compute_tolerance(abs(cost), reducible_cost, has_data, has_arrived),
        is_unbounded_below=bool(is_far and cost < -abs(probe.cost(theta))),
    )


def _compute_tolerance(
    magnitude: float, reducible_cost: float, has_data: bool, has_arrived: bool
) -> float:
    """Compute the gap that counts as converged, for a minimum cost of that `magnitude`."""
    tolerance = max(CONVERGED_FRACTION * min(magnitude, reducible_cost), TIGHT_FRACTION * magnitude)
    zero_threshold = ZERO_MINIMUM_FRACTION * reducible_cost
    if has_data and magnitude > zero_threshold:
        return tolerance
    # A minimum of zero gives no scale. In a ravine a small gap can remain far from the minimum,
    # so require much more unless θ has arrived too.
    fraction = TIGHT_FRACTION if has_arrived and magnitude < zero_threshold else STRICT_FRACTION
    return max(tolerance, fraction * reducible_cost, MIN_TOLERANCE)


def _measure_progress(trace: Trace, probe: CostProbe, minimum: Minimum) -> Progress:
    """Measure how the second half of `trace` approached `minimum`."""
    thetas = trace.thetas[trace.steps // 2 :]
    stride = len(thetas) // MAX_COST_SAMPLES | 1  # odd, to sample both sides of a zigzag
    costs = np.asarray(trace.problem.cost(thetas[::-stride][::-1]))
    gaps = (costs - minimum.cost).clip(min=0)
    middle = len(gaps) // 2
    early_gap = gaps[: max(1, middle)].mean()
    late_gap = gaps[middle:].mean()
    shrinkage = early_gap / late_gap
    remaining_quarters = np.log(max(minimum.gap / minimum.tolerance, 1)) / np.log(shrinkage)

    # A run that circles a minimum costs more, on average, than the centre of its circle.
    mean_theta_cost = probe.cost(thetas.mean(axis=0))
    jitter = (costs.mean() - mean_theta_cost) / gaps.mean()
    rise_fraction = np.mean(np.diff(costs) > 0) if trace.steps else 0.0
    is_stalled = rise_fraction > FREQUENT_RISE_FRACTION and shrinkage < STALLED_SHRINKAGE

    final_gap = minimum.gap
    if trace.batches is not None:
        final_gap = max(final_gap, np.median(gaps[-SGD_SETTLED_SAMPLES:]))
    return Progress(
        costs=costs,
        late_cost=late_gap + minimum.cost,
        mean_theta_cost=mean_theta_cost,
        shrinkage=shrinkage,
        remaining_steps=len(thetas) / 2 * remaining_quarters if shrinkage > 1 else np.inf,
        rise_fraction=rise_fraction,
        is_arriving=bool(norm(minimum.theta - thetas[-1]) < 2 * norm(thetas[-1] - thetas[0])),
        is_bouncing=jitter > DOMINANT_JITTER or (is_stalled and abs(jitter) > NOTICEABLE_JITTER),
        is_zigzagging=_is_zigzag(thetas[-MAX_COST_SAMPLES:]),
        is_settled=final_gap <= minimum.tolerance,
    )


def _is_zigzag(thetas: Array) -> bool:
    """Test whether every update in `thetas` turns back on the one before."""
    updates = np.diff(thetas, axis=0)
    reversals = np.vecdot(updates[1:], updates[:-1]) < 0
    return len(updates) >= MIN_ZIGZAG_STEPS and bool(reversals.all())
