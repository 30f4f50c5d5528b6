"""Faults of units: in the columns of the data, or in the parameters themselves."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from ..optimizers import Gradient, Rates, Steps, gradient_descent
from ..problems import Function, LinearModel, Problem, Softmax
from ..scaling import Scaler
from ..support.types import Array
from .measurements import Run
from .number_formats import format_rounded, round_significant
from .probe import CostProbe
from .report import Finding
from .rerun import Changes
from .sentences import build_tested_finding, format_rate
from .trials import BOTH_DIRECTIONS, MAX_SEARCH_STEPS, Trial, closes_gap, search_rate, try_changes

MILD_CONDITION_NUMBER = 100  # below this, a ravine costs only a few hundred steps
SEVERE_CONDITION_NUMBER = 1e5  # above this, no rate will do
MIN_CONDITION_IMPROVEMENT = 10  # the factor that rescaling must achieve
SUFFICIENT_GAIN = 0.9  # if standardising closes this much of the gap, look no further
EXCESSIVE_RATE_RATIO = 10  # to the stable limit

# Features
RANK_TOLERANCE = 1e-6  # relative to the largest singular value
# Columns within ±1 that have these ranges share one scale already, as pixels do.
SHARED_SCALE_MEDIAN_RANGE = 0.5
SHARED_SCALE_MIN_RANGE = 0.05
MIN_TRIAL_STEPS = 100
MAX_REPORTED_COLUMNS = 3
REPORT_DECIMALS = 6  # rounding error past this must not change a report

# Parameters
MAX_CURVE_PARAMETERS = 10  # more are a network, whose units nobody chose
MIN_CURVATURE_RATIO = 1000
HESSIAN_RELATIVE_STEP = 1e-5
HESSIAN_MIN_STEP = 1e-9
RESCALED_INITIAL_LR = 0.3


@dataclass(frozen=True)
class ScalingFault:
    """A finding about units, and the condition number that those units cause."""

    finding: Finding
    condition_number: float


@dataclass(frozen=True)
class Standardization:
    """The standardised features, and the condition number before and after."""

    scaler: Scaler
    features: Array
    is_centred: bool
    raw_condition_number: float
    new_condition_number: float


def get_features(problem: Problem) -> Array:
    """Return the columns of X as the user gave them. A cost without data has none."""
    if isinstance(problem, LinearModel):
        return problem.X[:, 1:] if problem.intercept else problem.X
    data = getattr(problem, "data", None)
    return data[0].reshape(problem.samples, -1) if data else np.empty((1, 0))


def detect_poor_scaling(run: Run, names: Sequence[str]) -> ScalingFault | None:
    """Detect unscaled features or parameters, and return the one whose remedy does better."""
    features = detect_unscaled_features(run, names)
    if features and closes_gap(run, features.finding.trial_cost, SUFFICIENT_GAIN):
        return features
    faults = [fault for fault in (_detect_unscaled_parameters(run), features) if fault]
    return min(faults, key=lambda fault: fault.finding.trial_cost, default=None)


def combine_with_scaling(
    run: Run, names: Sequence[str], rate_fault: Finding | None
) -> list[Finding]:
    """Return `rate_fault` and any finding of poor scaling, the root cause first."""
    scaling = detect_poor_scaling(run, names)
    if scaling is None:
        return [rate_fault] if rate_fault else []
    if rate_fault is None:
        return [scaling.finding]
    # Scaling is the root if no rate would do in any bearable number of steps, or if it puts the
    # stable limit far below the rate and a stable rate would not finish in time.
    is_rate_excessive = run.peak_lr > EXCESSIVE_RATE_RATIO * run.max_stable_lr
    threshold = MILD_CONDITION_NUMBER if is_rate_excessive else SEVERE_CONDITION_NUMBER
    if scaling.condition_number > max(run.steps, threshold):
        advice = "Rescale first. No rate suits both a steep and a flat direction."
        return [scaling.finding, replace(rate_fault, advice=advice)]
    return [rate_fault, scaling.finding]


def detect_unscaled_features(run: Run, names: Sequence[str]) -> ScalingFault | None:
    """Detect ill-conditioned columns, where a trial on standardised ones does better."""
    if run.trace.options.keys() & {"cost", "hessian"}:
        return None  # those options describe the original columns
    standardization = _measure_standardization(run.trace.problem)
    if standardization is None:
        return None
    problem = _replace_features(run.trace.problem, standardization.features)
    start = 0 * run.start if run.is_linear else run.start
    changes = Changes(problem=problem, start=start, steps=max(run.steps, MIN_TRIAL_STEPS))
    initial_lr = 1 / np.fmax(CostProbe(problem).estimate_max_curvature(start), 1)
    changes["lr"] = search_rate(run, initial_lr, BOTH_DIRECTIONS, changes)
    trial = try_changes(run, changes)
    if trial is None:
        return None
    finding = _describe_unscaled_features(run, trial, standardization, names)
    return ScalingFault(finding, standardization.raw_condition_number)


def _measure_standardization(problem: Problem) -> Standardization | None:
    """Standardise the features of `problem`. Return None if that would not help much."""
    X = get_features(problem)
    if not np.ptp(X, axis=0).any():
        return None
    scaler = Scaler(X)
    varies = ~scaler.constant
    if _has_shared_scale(X, varies):
        return None
    # Without an intercept, subtracting the means would change the model.
    is_centred = bool(getattr(problem, "intercept", True) or scaler.mean[~varies].any())
    scaled = scaler(X) if is_centred else X / np.hypot(scaler.mean, scaler.deviation)
    intercept = np.ones((len(X), 1 if is_centred else 0))
    raw_values = np.linalg.svdvals(np.hstack([intercept, X[:, varies]]))
    new_values = np.linalg.svdvals(np.hstack([intercept, scaled[:, varies]]))
    # A repeated column adds a singular value of 0, which is harmless.
    rank = np.sum(new_values > RANK_TOLERANCE * new_values[0])
    raw_condition = (raw_values[0] / raw_values[rank - 1]) ** 2
    new_condition = (new_values[0] / new_values[rank - 1]) ** 2
    if not raw_condition > max(MILD_CONDITION_NUMBER, MIN_CONDITION_IMPROVEMENT * new_condition):
        return None
    features = np.where(varies, scaled, X)
    return Standardization(scaler, features, is_centred, raw_condition, new_condition)


def _has_shared_scale(X: Array, varies: Array) -> bool:
    """Test whether the columns in the mask `varies` are like pixels or indicators."""
    ranges = np.ptp(X[:, varies], axis=0)
    return bool(
        abs(X).max() <= 1
        and np.median(ranges) > SHARED_SCALE_MEDIAN_RANGE
        and ranges.min() > SHARED_SCALE_MIN_RANGE
    )


def _replace_features(problem: Problem, X: Array) -> Problem:
    """Return a problem like `problem`, with the features `X`."""
    if isinstance(problem, Softmax):
        return type(problem)(X, problem.y, problem.intercept, problem.classes)
    if isinstance(problem, LinearModel):
        return type(problem)(X, problem.y, problem.intercept)
    problem = copy(problem)
    if isinstance(problem, Function) and problem.data:
        original, y = problem.data
        problem.data = (X.reshape(original.shape), y)
    return problem


def _describe_unscaled_features(
    run: Run, trial: Trial, standardization: Standardization, names: Sequence[str]
) -> Finding:
    """Describe unscaled features, where `trial` ran on the standardised ones."""
    scaler = standardization.scaler
    columns = [_describe_column(scaler, index, names) for index in _rank_columns(scaler)]
    raw_condition = format_rounded(standardization.raw_condition_number, 2)
    new_condition = format_rounded(standardization.new_condition_number, 2)
    evidence = [
        f"The columns are far from standard: {'; '.join(columns)}.",
        f"Their condition number is {raw_condition}, and descent needs steps in proportion. "
        f"Standardised, it is {new_condition}.",
    ]
    code = "gd.Scaler(X)(X)" if standardization.is_centred else "X / np.sqrt((X**2).mean(axis=0))"
    exception = ", constant columns aside," if scaler.constant.any() else ""
    advice = f"Train on {code}{exception} at {format_rate(trial)}"
    return build_tested_finding(run, trial, "unscaled features", evidence, advice)


def _rank_columns(scaler: Scaler) -> Array:
    """Return the indices of the few columns that are furthest from mean 0 and deviation 1."""
    varies = ~scaler.constant
    distances = abs(np.log(scaler.deviation)) + np.log1p(abs(scaler.mean) / scaler.deviation)
    order = np.argsort(-(varies * distances).round(REPORT_DECIMALS), kind="stable")
    return order[: min(MAX_REPORTED_COLUMNS, varies.sum())]


def _describe_column(scaler: Scaler, index: int, names: Sequence[str]) -> str:
    """Give the mean and standard deviation of the column at `index`."""
    deviation = scaler.deviation[index]
    mean = round(scaler.mean[index] / deviation, REPORT_DECIMALS) * deviation
    name = names[index].replace("\n", " ")
    return (
        f"{name} has mean {format_rounded(mean)} and standard deviation {format_rounded(deviation)}"
    )


def _detect_unscaled_parameters(run: Run) -> ScalingFault | None:
    """Detect a cost that, at its minimum, curves far more along one parameter than another."""
    if run.is_linear or len(run.start) > MAX_CURVE_PARAMETERS or run.minimum.is_unbounded_below:
        return None
    hessian = _estimate_hessian(run.probe, run.minimum.theta)
    curvatures = hessian.diagonal()
    ratio = curvatures.max() / curvatures.min()
    units = np.array([round_significant(curvature**-0.5, 1) for curvature in abs(curvatures)])
    new_condition = np.linalg.cond(np.nan_to_num(hessian * np.outer(units, units)))
    max_condition = min(ratio, SEVERE_CONDITION_NUMBER) / MIN_CONDITION_IMPROVEMENT
    if not (MIN_CURVATURE_RATIO < ratio < np.inf and new_condition < max_condition):
        return None

    def descend_rescaled(gradient: Gradient, theta: Array, rates: Rates) -> Steps:
        """Run gradient descent on u = θ / units, and yield θ."""
        return gradient_descent(lambda theta: units**2 * gradient(theta), theta, rates)

    changes = Changes(optimizer=descend_rescaled, steps=MAX_SEARCH_STEPS)
    changes["lr"] = search_rate(run, RESCALED_INITIAL_LR, BOTH_DIRECTIONS, changes)
    trial = try_changes(run, changes)
    if trial is None:
        return None
    return ScalingFault(_describe_unscaled_parameters(run, trial, curvatures, units), ratio)


def _estimate_hessian(probe: CostProbe, theta: Array) -> Array:
    """Estimate the Hessian at `theta` by central differences of the gradient."""
    steps = HESSIAN_RELATIVE_STEP * abs(theta) + HESSIAN_MIN_STEP
    rows = [probe.gradient(theta + step) - probe.gradient(theta - step) for step in np.diag(steps)]
    return np.array(rows) / (2 * steps[:, None])


def _describe_unscaled_parameters(
    run: Run, trial: Trial, curvatures: Array, units: Array
) -> Finding:
    """Describe uneven `curvatures`, where `trial` measured each parameter in its own `units`."""
    ratio = format_rounded(curvatures.max() / curvatures.min(), 2)
    evidence = [
        f"The cost curves {ratio} times as much along θ[{curvatures.argmax()}] as along "
        f"θ[{curvatures.argmin()}], so no one rate suits both."
    ]
    advice = (
        f"Use Adam, or rescale: write θ = {units.tolist()} * u, "
        f"and descend on u at {format_rate(trial)}"
    )
    return build_tested_finding(run, trial, "badly scaled parameters", evidence, advice)
