"""Faults of the learning rate: too large, too small, or on the wrong schedule."""

from itertools import islice

import numpy as np

from .. import schedules
from ..optimizers import adamw
from .measurements import FREQUENT_RISE_FRACTION, Run
from .number_formats import format_cost, format_rounded, round_significant
from .probe import CostProbe
from .report import Finding
from .rerun import Changes
from .sentences import build_tested_finding, describe_gap, describe_stability, format_rate
from .trials import (
    DOWNWARD,
    MAX_SEARCH_STEPS,
    UPWARD,
    Trial,
    closes_gap,
    run_trial,
    search_rate,
    try_changes,
)

SAMPLED_BATCH_COUNT = 20
SETTLING_STEPS = 50  # for the oscillation of momentum to die down
FAST_SHRINKAGE = 10  # a gap that shrinks by this factor in a quarter of the run is not stalled
MIN_REDUCIBLE_TOLERANCES = 10  # a run that starts closer than this had nothing to lose
STILL_DECAYING_RATIO = 0.75  # a rate that fell to this in the second half still lowers the floor
DECAYED_FRACTION = 0.1  # of its peak: below this, a schedule may have ended too soon
SCHEDULE_LENGTH_FACTOR = 3  # a trial of a schedule runs this many times as long

# The fraction of the gap that a trial must close.
LARGER_RATE_GAIN = 0.1
RESUMED_SCHEDULE_GAIN = 0.2
NO_WEIGHT_DECAY_GAIN = 0.5

# A rate is not too small if the run is this near its end. A network can always go a little lower.
FEW_REMAINING_STEPS = 100
NEARLY_DONE_FRACTION = 0.02  # of the reducible cost
NEARLY_DONE_FRACTION_ADAPTIVE = 0.1

# How many times larger the rate must be able to be, before it is called too small.
HEADROOM = 30
HEADROOM_IF_VERY_SLOW = 10
HEADROOM_IF_ADAPTIVE = 100
VERY_SLOW_RUN_COUNT = 10  # very slow: it would need this many more runs of the same length
MIN_TRIAL_RATE = 1e-6  # in units of 1/L, for a run whose own rate is 0


def try_smaller_rate(run: Run) -> Trial | None:
    """Search downward from half the stable rate, and return the trial if it helps."""
    steps = max(run.steps, SETTLING_STEPS)
    initial_lr = np.fmin(run.peak_lr, run.max_stable_lr) / 2
    lr = search_rate(run, initial_lr, DOWNWARD, {"steps": steps})
    return try_changes(run, {"lr": lr, "steps": steps})


def explain_divergence(run: Run) -> Finding:
    """Look for a stable rate for a run that diverged although its code is right."""
    evidence = [_describe_growth(run)]
    if not run.minimum.is_unbounded_below:
        evidence += describe_stability(run)
    if run.last_cost < run.first_cost:
        evidence.append("It has fallen so far, but will not stay down.")
    batch_curvature = _measure_batch_curvature(run)
    if batch_curvature > 0:
        evidence.append(
            f"Each step sees a batch of {run.trace.batch_size}, and some batches are as steep as "
            f"L = {format_rounded(batch_curvature)}, which lowers the safe rate."
        )
    if run.minimum.is_unbounded_below:
        advice = "A search downhill found no bottom, so no rate helps. Check the sign of the cost."
        return Finding("diverged", evidence, advice)
    if trial := try_smaller_rate(run):
        return build_tested_finding(run, trial, "diverged", evidence, f"Use {format_rate(trial)}")
    advice = (
        "No smaller rate helped in trials. Check that the cost has a minimum, that the optimizer "
        "steps against the gradient, and that any beta is below 1."
    )
    return Finding("diverged", evidence, advice)


def describe_secondary_divergence(run: Run) -> Finding:
    """Describe a divergence that follows from a fault in the code."""
    return Finding("diverged", [_describe_growth(run)], "Remove the cause above, and run again.")


def _describe_growth(run: Run) -> str:
    """Say where the cost of a diverged run began and ended."""
    if not np.isfinite(run.first_cost):
        return "The parameters ended as infinity or NaN."
    beginning = f"The cost began at {format_cost(run.first_cost)}"
    if np.isfinite(run.last_cost):
        return f"{beginning} and went to {format_rounded(run.last_cost, 2)}."
    return f"{beginning} and ended as infinity or NaN."


def _measure_batch_curvature(run: Run) -> float:
    """Return the largest L among the first batches, or 0 if that does not limit the rate."""
    if run.trace.batches is None or not np.isfinite(run.max_stable_lr):
        return 0.0
    batches = islice(run.trace.batches(), SAMPLED_BATCH_COUNT)
    probes = (CostProbe(run.trace.problem, rows) for rows in batches)
    return max(probe.estimate_max_curvature(run.start) for probe in probes)


def detect_noise_floor(run: Run) -> Finding | None:
    """Detect SGD that has stopped falling. Where noise is not the cause, report oscillation."""
    progress = run.progress
    if not run.is_stochastic or not progress.is_bouncing or progress.shrinkage > FAST_SHRINKAGE:
        return None
    rates = run.trace.rates
    began_far = run.minimum.reducible_cost > MIN_REDUCIBLE_TOLERANCES * run.minimum.tolerance
    if rates[-1] > run.max_stable_lr or (began_far and progress.late_cost > run.first_cost):
        return _confirm_oscillation(run)
    if rates[-1] < STILL_DECAYING_RATIO * rates[run.steps // 2]:
        return None
    peak_lr = round_significant(rates[-1])
    half_life = run.steps // 2
    schedule = schedules.exponential(peak_lr, half_life)
    trial = try_changes(run, {"lr": schedule, "steps": SCHEDULE_LENGTH_FACTOR * run.steps})
    return _describe_noise_floor(run, trial, f"exponential({peak_lr:g}, {half_life})")


def _describe_noise_floor(run: Run, trial: Trial | None, schedule_code: str) -> Finding:
    """Describe a noise floor. `schedule_code` is the source of the schedule of `trial`."""
    evidence = [
        describe_gap(run),
        f"With batches of {run.trace.batch_size} it hovers near "
        f"{format_rounded(run.progress.late_cost)}, while the average θ of the second half costs "
        f"{format_rounded(run.progress.mean_theta_cost)}.",
    ]
    if trial is None:
        advice = "Take larger batches, or average the last values of θ."
        return Finding("noise floor", evidence, advice)
    advice = f"Take larger batches, or let the rate decay: lr=gd.schedules.{schedule_code}"
    return build_tested_finding(run, trial, "noise floor", evidence, advice)


def detect_oscillation(run: Run) -> Finding | None:
    """Detect a full-batch run that keeps overshooting the minimum."""
    progress = run.progress
    ended_higher = run.last_cost > run.first_cost + run.minimum.tolerance
    if run.is_stochastic or not (progress.is_bouncing or ended_higher):
        return None
    is_past_transient = run.steps >= SETTLING_STEPS or progress.late_cost > run.first_cost
    is_persistent = is_past_transient and progress.remaining_steps > 2 * run.steps
    is_slow_zigzag = progress.is_zigzagging and progress.shrinkage < FAST_SHRINKAGE
    return _confirm_oscillation(run) if is_persistent or is_slow_zigzag else None


def _confirm_oscillation(run: Run) -> Finding | None:
    """Report oscillation, but only if a smaller rate does better."""
    trial = try_smaller_rate(run)
    return _describe_oscillation(run, trial) if trial else None


def _describe_oscillation(run: Run, trial: Trial) -> Finding:
    """Describe an oscillation that the smaller rate of `trial` removes."""
    pattern = "It keeps overshooting, so the cost goes up and down."
    if run.progress.is_zigzagging:
        pattern = "Each step turns back on the one before: it jumps across the valley."
    evidence = [describe_gap(run), pattern, *describe_stability(run)]
    return build_tested_finding(run, trial, "oscillating", evidence, f"Use {format_rate(trial)}")


def detect_weight_decay(run: Run) -> Finding | None:
    """Detect AdamW's weight decay holding θ away from the minimum."""
    if run.trace.optimizer is not adamw:
        return None
    trial = try_changes(run, {"weight_decay": 0})
    if trial and closes_gap(run, trial.final_cost, NO_WEIGHT_DECAY_GAIN):
        return _describe_weight_decay(run, trial)
    return None


def _describe_weight_decay(run: Run, trial: Trial) -> Finding:
    """Describe the effect of weight decay, which `trial` turned off."""
    evidence = [describe_gap(run), "Weight decay pulls θ towards 0, away from the lowest cost."]
    advice = "If that is not what you want, use weight_decay=0"
    return build_tested_finding(run, trial, "weight decay", evidence, advice)


def detect_early_decay(run: Run) -> Finding | None:
    """Detect a schedule whose rate fell to almost nothing while there was still much to gain."""
    rates = run.trace.rates
    if not np.mean(rates[run.steps // 2 :]) < DECAYED_FRACTION * run.peak_lr:
        return None
    lr = search_rate(run, run.peak_lr, DOWNWARD, {"start": run.theta})
    gain = run.last_cost - run_trial(run, {"lr": lr, "start": run.theta})
    if not (lr > 2 * rates[-1] and gain > RESUMED_SCHEDULE_GAIN * run.minimum.gap):
        return None
    schedule = schedules.inverse_time(lr, run.steps)
    trial = try_changes(run, Changes(lr=schedule, steps=SCHEDULE_LENGTH_FACTOR * run.steps))
    return _describe_early_decay(run, trial, lr) if trial else None


def _describe_early_decay(run: Run, trial: Trial, peak_lr: float) -> Finding:
    """Describe a schedule that decayed too soon. `trial` decayed slowly from `peak_lr`."""
    final_lr = format_rounded(run.trace.rates[-1], 2)
    decay = f"The rate fell from {format_rounded(run.peak_lr)} to {final_lr}."
    evidence = [describe_gap(run), decay]
    advice = f"Decay slowly: lr=gd.schedules.inverse_time({peak_lr:g}, {run.steps})"
    return build_tested_finding(run, trial, "schedule died early", evidence, advice)


def detect_small_rate(run: Run) -> Finding | None:
    """Detect a slow run that does better at a far larger rate."""
    headroom = _choose_headroom(run)
    if headroom is None:
        return None
    min_lr = max(headroom * run.peak_lr, MIN_TRIAL_RATE / np.fmax(run.curvature, 1))
    if min_lr > run.max_stable_lr:
        return None
    steps = min(run.steps, MAX_SEARCH_STEPS)
    original_cost = run.probe.cost(run.trace.thetas[steps])
    if not run_trial(run, {"lr": min_lr, "steps": steps}) <= original_cost:
        return None
    # Half the stable limit leaves a margin.
    lr = round_significant(np.fmin(search_rate(run, min_lr, UPWARD), run.max_stable_lr / 2))
    trial = try_changes(run, {"lr": lr})
    is_far_larger = lr > HEADROOM_IF_ADAPTIVE * run.peak_lr
    if trial and (is_far_larger or closes_gap(run, trial.final_cost, LARGER_RATE_GAIN)):
        return _describe_small_rate(run, trial)
    return None


def _choose_headroom(run: Run) -> float | None:
    """Choose how many times larger a rate to try. None means that the rate is not too small."""
    progress = run.progress
    minimum = run.minimum
    is_adaptive = np.isnan(run.max_stable_lr)
    is_early = minimum.gap > minimum.reducible_cost / 2
    if progress.remaining_steps <= FEW_REMAINING_STEPS or (is_adaptive and progress.is_arriving):
        return None  # an adaptive optimizer keeps its speed to the end
    fraction = NEARLY_DONE_FRACTION_ADAPTIVE if is_adaptive else NEARLY_DONE_FRACTION
    if not run.is_linear and minimum.gap < fraction * minimum.reducible_cost:
        return None
    if is_early:
        is_very_slow = progress.remaining_steps > VERY_SLOW_RUN_COUNT * run.steps
        return HEADROOM_IF_VERY_SLOW if is_very_slow else HEADROOM
    if not run.is_stochastic and progress.rise_fraction > FREQUENT_RISE_FRACTION:
        return None  # a small rate does not raise the cost
    return HEADROOM_IF_ADAPTIVE if is_adaptive else HEADROOM


def _describe_small_rate(run: Run, trial: Trial) -> Finding:
    """Describe a rate that is too small, where `trial` used a larger one."""
    evidence = [describe_gap(run), *describe_stability(run)]
    return build_tested_finding(run, trial, "rate too small", evidence, f"Use {format_rate(trial)}")
