"""Sentences that the findings of several causes share."""

import numpy as np

from .measurements import Run
from .number_formats import format_cost, format_rounded, round_significant
from .report import Finding
from .trials import Trial

NEGLIGIBLE_FRACTION = 1e-6  # a minimum below this fraction of the gap is reported as 0


def describe_gap(run: Run) -> str:
    """Say where the cost began and ended, and how low it can go."""
    lowest = run.minimum.cost
    if not abs(lowest) > NEGLIGIBLE_FRACTION * run.minimum.gap:
        lowest = 0
    history = f"The cost went from {format_cost(run.first_cost)} to {format_cost(run.last_cost)}"
    if run.is_linear:
        return f"{history}; the lowest possible is {format_cost(lowest)}."
    return f"{history}, and can go down to {format_estimated_cost(lowest)} or so."


def format_estimated_cost(cost: float) -> str:
    """Format a cost that a search reached. Its later digits differ between processors."""
    return format_cost(round_significant(cost))


def describe_stability(run: Run) -> list[str]:
    """Compare the rate with its stable limit. The list is empty if the optimizer has none."""
    if not np.isfinite(run.max_stable_lr):
        return []
    location = ""
    if not run.is_linear:
        location = " at the start" if run.trace.diverged else " here"
    factor = format_rounded(run.max_stable_lr * run.curvature)
    return [
        f"The rate is {format_rounded(run.peak_lr)}. "
        f"The steepest curvature{location} is L = {format_rounded(run.curvature)}, "
        f"so this method is stable below {factor}/L = {format_rounded(run.max_stable_lr)}."
    ]


def format_rate(trial: Trial) -> str:
    """Format the constant rate of `trial` as an argument of `descend`."""
    return f"lr={trial.changes['lr']:g}"


def build_tested_finding(
    run: Run, trial: Trial, cause: str, evidence: list[str], advice: str
) -> Finding:
    """Build a finding whose `advice`, an unfinished sentence, goes on to report `trial`."""
    steps = trial.changes.get("steps", run.steps)
    if steps != run.steps:
        advice += f", with steps={steps}"
    advice += f". In a trial, the cost then ended at {format_cost(trial.final_cost)}."
    return Finding(cause, evidence, advice, trial.changes, trial_cost=trial.final_cost)
