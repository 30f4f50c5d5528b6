"""Shapes of the cost that hold a run back: flat regions, symmetry, and a missing minimum."""

import numpy as np
from numpy.linalg import norm

from ..support.types import Array
from .measurements import Run
from .number_formats import format_cost, format_rounded
from .probe import DescentPath, sample_normal
from .report import Finding
from .sentences import build_tested_finding, describe_gap, format_estimated_cost
from .trials import Trial, try_changes

# Random restarts
RESTART_DEVIATIONS = (1e-3, 0.1, 0.5, 1)
RESTART_GAIN = 0.5  # the fraction of the cost that a restart must remove
RESTART_GAIN_IF_TIED = 0.1  # tied parameters are evidence already
SIGNIFICANT_FRACTION = 0.05
NEGLIGIBLE_FRACTION = 1e-6
MIN_ABSOLUTE_GAIN = 1e-12

# Stalls and plateaus
MIN_NETWORK_SIZE = 3  # with fewer parameters, a tie or a zero slope may be chance
MAJORITY_FRACTION = 0.5
FLAT_CURVATURE_RATIO = 1e-4  # to the largest curvature
FLOAT64_NOISE = 1e-14
LOWER_POINT_FRACTION = 0.1  # of the gap
PLATEAU_SLOPE_RATIO = 0.2  # to the mean slope towards a lower point
ESCAPE_START_DEVIATION = 0.5
ESCAPE_GAIN = 0.9  # of the possible gain: a random start that achieves this is advised

# Separable classes
CONVEXITY_TOLERANCE = 1e-9
SEPARATION_SCALE = 1e9
ZERO_LOSS = 1e-6


def search_random_restarts(
    run: Run, cost_floor: float, min_fraction: float = RESTART_GAIN
) -> DescentPath | None:
    """Run L-BFGS from four random starts, and return the best path if it beats `cost_floor`.

    It must do so by `min_fraction` of `cost_floor`, or by a significant part of the whole fall.
    """
    starts = sample_normal(len(RESTART_DEVIATIONS), len(run.start))
    starts *= np.array(RESTART_DEVIATIONS)[:, None]
    path = min(map(run.probe.run_lbfgs, starts), key=run.probe.compute_final_cost)
    cost = run.probe.compute_final_cost(path)
    required_gain = max(
        min(min_fraction * abs(cost_floor), SIGNIFICANT_FRACTION * abs(run.first_cost - cost)),
        SIGNIFICANT_FRACTION * abs(cost_floor),
        SIGNIFICANT_FRACTION * (run.last_cost - cost),
        NEGLIGIBLE_FRACTION * abs(run.first_cost),
        MIN_ABSOLUTE_GAIN,
    )
    return path if cost_floor - cost > required_gain else None


def detect_stall(run: Run) -> Finding | None:
    """Detect tied or zero-gradient parameters, or a settled run with a flat direction."""
    if run.is_linear or not run.peak_lr or not run.steps:
        return None
    probe = run.probe
    groups = _group_tied_parameters(run)
    is_tied = (np.bincount(groups)[groups] > 1) & (run.theta != run.start)
    tied_count = _count_if_majority(is_tied)
    idle_count = _count_if_majority(probe.gradient(run.theta) == 0)
    curvatures = probe.estimate_curvatures(run.theta)
    max_curvature = abs(curvatures).max()
    is_flat = not curvatures[0] > FLAT_CURVATURE_RATIO * max_curvature
    if not (tied_count or idle_count or (run.progress.is_settled and is_flat)):
        return None

    cost_floor = probe.compute_final_cost(probe.run_lbfgs(run.theta, groups))
    min_fraction = RESTART_GAIN_IF_TIED if tied_count else RESTART_GAIN
    if path := search_random_restarts(run, cost_floor, min_fraction):
        evidence = _describe_stall(run, tied_count, idle_count, probe.compute_final_cost(path))
        return _describe_escape(run, evidence, path, _try_escape(run, path))
    is_constant = max_curvature * (1 + run.theta @ run.theta) < FLOAT64_NOISE * run.last_cost
    if is_constant and not run.minimum.reducible_cost:
        return _describe_escape(run, _describe_stall(run, 0, idle_count, None), [], None)
    return None


def _group_tied_parameters(run: Run) -> Array:
    """Give the same number to parameters that are equal at the run's start, middle and end."""
    history = run.trace.thetas[[0, run.steps // 2, -1]].astype(np.float32)
    _, groups = np.unique(history, axis=1, return_inverse=True)
    return groups.ravel()


def _count_if_majority(mask: Array) -> int:
    """Count the parameters in `mask` if they are at least half of all, and otherwise return 0."""
    is_majority = len(mask) >= MIN_NETWORK_SIZE and mask.mean() >= MAJORITY_FRACTION
    return int(mask.sum()) if is_majority else 0


def _describe_stall(
    run: Run, tied_count: int, idle_count: int, restart_cost: float | None
) -> list[str]:
    """Say where a run stalled, how low a restart gets, and what holds the run."""
    outcome = f"The cost ended at {format_cost(run.last_cost)}."
    if restart_cost is not None:
        outcome += f" From a random start, a search reaches {format_estimated_cost(restart_cost)}."
    if tied_count:
        reason = (
            f"{tied_count} of the {run.start.size} parameters began equal to another and stayed "
            "so: units that start alike get the same gradient, and nothing breaks the symmetry."
        )
    elif idle_count:
        reason = (
            f"{idle_count} of the {run.start.size} parameters have a slope of exactly zero, as "
            "behind weights that are all zero, or units that are dead or saturated."
        )
    else:
        reason = "The run has stopped, on ground that is level in some direction."
    return [outcome, reason]


def detect_plateau(run: Run) -> Finding | None:
    """Detect a slope that gets much steeper further down, which no convex cost does."""
    if run.is_linear:
        return None
    threshold = run.last_cost - LOWER_POINT_FRACTION * run.minimum.gap
    lower_points = []
    mean_slopes = []
    for point in run.minimum.path:
        cost = run.probe.cost(point)
        if cost <= threshold:
            lower_points.append(point)
            mean_slopes.append((run.last_cost - cost) / norm(point - run.theta))
    slope = float(norm(run.probe.gradient(run.theta)))
    slope_ahead = max(mean_slopes, default=0)
    if not slope < PLATEAU_SLOPE_RATIO * slope_ahead:
        return None
    path = [ESCAPE_START_DEVIATION * sample_normal(len(run.theta)), *lower_points]
    evidence = _describe_plateau(run, slope, slope_ahead)
    return _describe_escape(run, evidence, path, _try_escape(run, path))


def _describe_plateau(run: Run, slope: float, slope_ahead: float) -> list[str]:
    """Say that the `slope` at the end of a run is far below the slope further on."""
    size = format_rounded(slope, 2) if slope > NEGLIGIBLE_FRACTION * slope_ahead else "almost zero"
    comparison = f"The slope is {size} here, and far steeper further on."
    return [comparison] if run.minimum.is_unbounded_below else [describe_gap(run), comparison]


def _try_escape(run: Run, path: DescentPath) -> Trial | None:
    """Try the random start of `path` and, unless that does well, a point halfway down it."""
    if run.minimum.is_unbounded_below:
        return None
    possible_gain = run.baseline_cost - run.probe.compute_final_cost(path)
    trial = try_changes(run, {"start": path[0]})
    if trial and trial.final_cost < run.baseline_cost - ESCAPE_GAIN * possible_gain:
        return trial
    halfway_cost = run.baseline_cost - possible_gain / 2
    lower_points = (point for point in path[1:] if run.probe.cost(point) < halfway_cost)
    return try_changes(run, {"start": next(lower_points, path[-1])}) or trial


def _describe_escape(
    run: Run, evidence: list[str], path: DescentPath, trial: Trial | None
) -> Finding:
    """Advise another start, after `evidence`. `trial`, if there is one, started on `path`."""
    advice = "Start from small random numbers, not from zeros, equal values or large ones"
    if trial is None:
        return Finding("plateau or saddle", evidence, f"{advice}.")
    if len(path) > 1 and trial.changes["start"] is path[0]:
        advice += ", as retry() does"
    else:
        advice += ". retry() starts past the flat part"
    return build_tested_finding(run, trial, "plateau or saddle", evidence, advice)


def detect_separable_classes(run: Run) -> Finding | None:
    """Detect a linear classifier whose log loss has no minimum."""
    if not run.is_log_loss:
        return None
    # A network dips below its tangent at zero, as no convex cost can. It is meant to fit well.
    tangent_cost = run.cost_at_zero + run.probe.gradient(0 * run.theta) @ run.theta
    if not run.last_cost >= tangent_cost - CONVEXITY_TOLERANCE:
        return None
    if separates_classes(run, run.theta) or separates_classes(run, run.minimum.theta):
        return _describe_separable_classes(run)
    return None


def separates_classes(run: Run, theta: Array) -> bool:
    """Test whether scaling `theta` up takes the cost down to zero."""
    scaled_cost = run.probe.cost(SEPARATION_SCALE * theta)
    return bool(scaled_cost <= run.probe.cost(theta) and abs(scaled_cost) < ZERO_LOSS)


def _describe_separable_classes(run: Run) -> Finding:
    """Describe a log loss that falls for ever as θ grows."""
    length = format_rounded(float(norm(run.theta)))
    halfway_length = format_rounded(float(norm(run.trace.thetas[run.steps // 2])))
    evidence = [
        "A boundary exists with every sample on its right side. Scaling up its weights always "
        "lowers the cost, so there is no minimum to reach.",
        f"The length of θ is {length}; halfway through the run it was {halfway_length}.",
    ]
    advice = (
        "Stop once the samples are classified rightly, or add a penalty such as "
        "0.01 * theta @ theta to the cost. Do not trust probabilities this near 0 and 1."
    )
    return Finding("separable classes", evidence, advice)
