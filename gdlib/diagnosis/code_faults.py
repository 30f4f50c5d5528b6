"""Faults in the code of the cost or the gradient, which no learning rate removes."""

import numpy as np
from numpy.linalg import norm

from ..support.types import Array
from .gradient_check import SlopeMismatch, find_slope_mismatch
from .measurements import Run
from .number_formats import format_cost
from .probe import LOCAL_STEP, CostProbe, sample_normal
from .rate_faults import try_smaller_rate
from .report import Finding
from .sentences import build_tested_finding, format_rate
from .trials import Trial

START_PERTURBATION = 0.1  # zeros and symmetry can hide a wrong gradient
SHRINK_FACTOR = 4
MAX_SHRINK_COUNT = 15
UNCLIPPED_COST_RATIO = 1.2  # to the cost at θ = 0: below this, no prediction is extreme
EXPLOSIVE_STEP_RATIO = 3  # to the longest step before it
MIN_RELATIVE_IMPROVEMENT = 0.01


def detect_wrong_gradient(run: Run) -> Finding | None:
    """Check the gradient at three points, on all the data and on one batch."""
    problem = run.trace.problem
    if run.is_linear and type(problem).__module__.startswith("gdlib."):
        return None
    offset = START_PERTURBATION * sample_normal(len(run.start))
    points = {
        "At the start": _shrink_to_unclipped_range(run, run.start),
        "Near the start": _shrink_to_unclipped_range(run, run.start + offset),
        "At the end": _shrink_to_unclipped_range(run, run.theta),
    }
    probes = [run.probe]
    if run.trace.batches is not None:
        probes.append(CostProbe(problem, next(run.trace.batches())))
    for probe in probes:
        reference = probe.gradient(points["At the start"])
        for location, theta in points.items():
            mismatch = find_slope_mismatch(probe, theta, reference)
            # At a kink no one slope is right, so confirm at a neighbouring point.
            neighbour = theta + LOCAL_STEP * offset * np.minimum(abs(theta) + LOCAL_STEP, 1)
            if mismatch and find_slope_mismatch(probe, neighbour, reference):
                return _describe_wrong_gradient(run, mismatch, location, probe.rows is not None)
    return None


def _shrink_to_unclipped_range(run: Run, theta: Array) -> Array:
    """Scale `theta` down until a log loss, which is often clipped, has no extreme prediction."""
    if run.is_log_loss:
        for power in range(1, MAX_SHRINK_COUNT + 1):
            scaled = theta / SHRINK_FACTOR**power
            if run.probe.cost(scaled) < UNCLIPPED_COST_RATIO * run.cost_at_zero:
                return scaled
    return theta


def _describe_wrong_gradient(
    run: Run, mismatch: SlopeMismatch, location: str, is_on_batch: bool
) -> Finding:
    """Describe a `mismatch` that was found at `location`."""
    if run.is_log_loss:
        location += ", with θ scaled down"
    if is_on_batch:
        location += ", on one batch"
    evidence = (
        f"{location}, the gradient gives a slope of {format_cost(mismatch.claimed_slope)} along "
        f"{mismatch.direction}, but finite differences of the cost give "
        f"{format_cost(mismatch.measured_slope)}."
    )
    advice = (
        "Correct the gradient before you tune the rate: check its sign, each factor of the chain "
        "rule, and sum against mean."
    )
    return Finding("wrong gradient", [evidence], advice)


def detect_non_finite_cost(run: Run) -> Finding | None:
    """Detect a cost or gradient that is NaN or infinite at a θ that had not blown up."""
    trace = run.trace
    if not np.isfinite(run.first_cost + run.probe.gradient(run.start).sum()):
        return Finding(
            "cost not finite",
            ["The cost or its gradient is not a finite number at the start, before any step."],
            "Look for NaN in the data, and for a logarithm, root or division that fails there.",
        )
    late_costs = run.last_cost if trace.diverged else run.progress.costs
    if run.is_linear or np.isfinite(late_costs).all():
        return None
    failed_step = int(np.argmin(np.isfinite(trace.costs)))
    if trace.diverged and not _was_stable_before(run, failed_step):
        return None
    trial = try_smaller_rate(run)
    # A smaller rate is no remedy if it merely stops short of the failure.
    best_cost = trace.costs[:failed_step].min()
    required_cost = best_cost - MIN_RELATIVE_IMPROVEMENT * abs(best_cost)
    is_remedy = trial is not None and trial.final_cost < required_cost
    return _describe_non_finite_cost(run, failed_step, trial if is_remedy else None)


def _was_stable_before(run: Run, step: int) -> bool:
    """Test whether the cost had fallen before `step`, and that update was of a usual length."""
    if step <= 1 or not run.trace.costs[step - 1] < run.first_cost:
        return False
    lengths = norm(np.diff(run.trace.thetas[: step + 1], axis=0), axis=1)
    return not lengths[-1] > EXPLOSIVE_STEP_RATIO * lengths[:-1].max()


def _describe_non_finite_cost(run: Run, failed_step: int, trial: Trial | None) -> Finding:
    """Describe a cost that failed at `failed_step`. `trial` avoided that with a smaller rate."""
    evidence = [
        f"The cost went from {format_cost(run.first_cost)} to "
        f"{format_cost(run.trace.costs[failed_step - 1])}, and at step {failed_step} was no longer "
        "a finite number, although θ had not blown up."
    ]
    advice = (
        "Look for a logarithm, root or division that meets 0 or less. A sigmoid rounds to exactly "
        "1 past a score z of 37, and log(1 - p) is then log(0): write the log loss in its stable "
        "form, np.logaddexp(0, z) - y * z, and its slope as p - y."
    )
    if trial is None:
        return Finding("cost not finite", evidence, advice)
    advice += f" A long step can also land where the cost fails: use {format_rate(trial)}"
    return build_tested_finding(run, trial, "cost not finite", evidence, advice)
