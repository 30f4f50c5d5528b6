"""The order in which a trace is checked. Each `detect_*` gives a result, or None."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..trace import Trace
from .code_faults import detect_non_finite_cost, detect_wrong_gradient
from .landscape_faults import (
    detect_plateau,
    detect_separable_classes,
    detect_stall,
    separates_classes,
)
from .measurements import Run, measure_run
from .outcomes import describe_unclear_run, explain_convergence, explain_ongoing_descent
from .rate_faults import (
    describe_secondary_divergence,
    detect_early_decay,
    detect_noise_floor,
    detect_oscillation,
    detect_small_rate,
    detect_weight_decay,
    explain_divergence,
)
from .report import Diagnosis, Finding
from .scaling_faults import (
    combine_with_scaling,
    detect_poor_scaling,
    detect_unscaled_features,
    get_features,
)

MIN_SGD_STEPS = 8  # fewer show no trend through the noise
COMPARABLE_GAIN = 0.8  # the fraction of another remedy's gain that makes scaling the root cause
SATURATION_GAIN = 0.1  # the fraction by which standardising must beat an apparent minimum


def diagnose_trace(trace: Trace, names: Iterable[str] | None = None) -> Diagnosis:
    """Diagnose one run of `descend`. `names` labels the columns of X."""
    if trace.theta.ndim > 1:
        run_count = trace.theta[..., 0].size
        raise ValueError(
            f"This is a sweep of {run_count:,}. Diagnose a run with one rate and start."
        )
    column_names = _validate_names(names, get_features(trace.problem).shape[1])
    return Diagnosis(trace, _find_causes(measure_run(trace), column_names))


def _validate_names(names: Iterable[str] | None, column_count: int) -> list[str]:
    """Return one name for each column, by default its index in X."""
    if names is None:
        return [f"X[:, {index}]" for index in range(column_count)]
    labels = [names] if isinstance(names, str) else [str(name) for name in names]
    if len(labels) != column_count:
        raise ValueError(f"names has length {len(labels)}, but X has {column_count} column(s).")
    return labels


def _find_causes(run: Run, names: Sequence[str]) -> list[Finding]:
    """Find the causes, root first. A fault in the code leads, since it spoils other evidence."""
    if code_fault := detect_wrong_gradient(run) or detect_non_finite_cost(run):
        return (
            [code_fault, describe_secondary_divergence(run)] if run.trace.diverged else [code_fault]
        )
    if run.trace.diverged:
        return combine_with_scaling(run, names, explain_divergence(run))
    separable = detect_separable_classes(run)
    if separable is None:
        return _explain_stable_run(run, names)
    # With no minimum every run slows down, so once the cost is low, blame nothing else.
    is_cost_low = run.last_cost < run.cost_at_zero / 2 and not run.progress.is_bouncing
    if is_cost_low or separates_classes(run, run.theta):
        return [separable]
    findings = _explain_stable_run(run, names)
    faults = [finding for finding in findings if not finding.healthy and finding.cause != "unclear"]
    return [*faults, separable]


def _explain_stable_run(run: Run, names: Sequence[str]) -> list[Finding]:
    """Explain a run whose code is right and that did not diverge."""
    if stall := detect_stall(run):
        return _explain_flat_region(run, names, stall)
    if run.progress.is_settled:
        return [_detect_saturation(run, names) or explain_convergence(run)]
    min_steps = MIN_SGD_STEPS if run.is_stochastic else 1
    if run.steps < min_steps:
        return [describe_unclear_run(run, is_too_short=True)]
    if bouncing := detect_noise_floor(run) or detect_oscillation(run):
        return combine_with_scaling(run, names, bouncing)
    if run.progress.remaining_steps <= run.steps:
        return [explain_ongoing_descent(run)]
    return _explain_slow_run(run, names)


def _explain_slow_run(run: Run, names: Sequence[str]) -> list[Finding]:
    """Explain a run that would not converge in as many steps again."""
    if decay := detect_weight_decay(run) or detect_early_decay(run):
        return [decay]
    if plateau := detect_plateau(run):
        return _explain_flat_region(run, names, plateau)
    if run.minimum.is_unbounded_below:
        return [describe_unclear_run(run)]
    if faults := combine_with_scaling(run, names, detect_small_rate(run)):
        return faults
    progress = run.progress
    has_fallen_unevenly = progress.rise_fraction > 0 and progress.late_cost < run.first_cost
    if progress.shrinkage > 1 or has_fallen_unevenly:
        return [explain_ongoing_descent(run)]
    return [describe_unclear_run(run)]


def _explain_flat_region(run: Run, names: Sequence[str], flat: Finding) -> list[Finding]:
    """Put poor scaling before the finding `flat`, if rescaling does about as well as escaping."""
    scaling = detect_poor_scaling(run, names)
    escape_gain = run.baseline_cost - np.fmin(flat.trial_cost, run.minimum.cost)
    if scaling and run.baseline_cost - scaling.finding.trial_cost > COMPARABLE_GAIN * escape_gain:
        return [scaling.finding, flat]
    return [flat]


def _detect_saturation(run: Run, names: Sequence[str]) -> Finding | None:
    """Detect raw columns that saturate a network from every start, so that it seems converged."""
    scaling = None if run.is_linear else detect_unscaled_features(run, names)
    minimum = run.minimum
    required_cost = minimum.cost - SATURATION_GAIN * abs(minimum.cost) - minimum.tolerance
    return scaling.finding if scaling and scaling.finding.trial_cost < required_cost else None
