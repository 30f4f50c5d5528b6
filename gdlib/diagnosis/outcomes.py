"""Findings for a run in which no fault was detected."""

from dataclasses import replace

import numpy as np

from ..optimizers import adam
from .landscape_faults import search_random_restarts
from .measurements import Run
from .number_formats import round_significant
from .report import Finding
from .rerun import Changes
from .sentences import build_tested_finding, describe_gap, format_estimated_cost, format_rate
from .trials import BOTH_DIRECTIONS, MAX_SEARCH_STEPS, Trial, search_rate, try_changes

MAX_EXTENSION_FACTOR = 10  # advise at most this many times the run's steps in addition
MAX_SHORT_RUN_EXTENSION = 1000  # or this many steps, if that is more
STEP_MARGIN = 2  # on the estimate of the remaining steps
ADAM_INITIAL_LR = 0.03


def explain_convergence(run: Run) -> Finding:
    """Report convergence, and a deeper minimum if a random restart finds one."""
    path = None if run.is_linear else search_random_restarts(run, run.minimum.cost)
    advice = "Nothing to change."
    if path:
        cost = format_estimated_cost(run.probe.compute_final_cost(path))
        advice = f"This minimum is only local: from another start, a search reaches {cost}."
    return Finding("converged", [describe_gap(run)], advice, healthy=True)


def explain_ongoing_descent(run: Run) -> Finding:
    """Advise more steps, or Adam where far too many would be needed."""
    remaining_steps = run.progress.remaining_steps
    trend = "It has come down, but not yet settled."
    if np.isfinite(remaining_steps):
        trend = "It is still falling."
    evidence = [describe_gap(run), trend]
    if trial := _try_adam(run):
        advice = f"The way is long, so use optimizer=gd.adam at {format_rate(trial)}"
        finding = build_tested_finding(run, trial, "still descending", evidence, advice)
        return replace(finding, healthy=True)
    max_extension = max(MAX_EXTENSION_FACTOR * run.steps, MAX_SHORT_RUN_EXTENSION)
    extension = np.clip(STEP_MARGIN * remaining_steps, run.steps, max_extension)
    steps = int(round_significant(run.steps + extension))
    advice = f"Run for longer: steps={steps}."
    return Finding("still descending", evidence, advice, {"steps": steps}, healthy=True)


def _try_adam(run: Run) -> Trial | None:
    """Try Adam on a full-batch run that would need far more steps than it has had."""
    max_extension = max(MAX_EXTENSION_FACTOR * run.steps, MAX_SEARCH_STEPS)
    if run.is_stochastic or not run.progress.remaining_steps > max_extension:
        return None
    changes = Changes(optimizer=adam, steps=max(run.steps, MAX_SEARCH_STEPS))
    changes["lr"] = search_rate(run, ADAM_INITIAL_LR, BOTH_DIRECTIONS, changes)
    return try_changes(run, changes)


def describe_unclear_run(run: Run, is_too_short: bool = False) -> Finding:
    """Return the finding "unclear", with the reason why no cause can be named."""
    if run.minimum.is_unbounded_below:
        evidence = ["A search downhill from the end found no bottom."]
    elif is_too_short:
        evidence = [f"With {run.steps} step(s) there is no trend to read."]
    else:
        evidence = [describe_gap(run), "No one cause fits the way that the cost moved."]
    advice = "Plot trace.costs, check that the cost has a minimum, and try a longer run."
    return Finding("unclear", evidence, advice)
