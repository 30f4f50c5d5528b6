"""Try changes: rerun with other arguments, and see where the cost ends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..support.validation import MAX_ELEMENT_COUNT
from .measurements import Run, measure_final_cost
from .number_formats import round_significant
from .probe import DOMAIN_ERRORS, is_internal_error
from .rerun import Changes, repeat_run

LR_SEARCH_FACTOR = 10**0.5  # from one rate tried to the next
DOWNWARD = (1 / LR_SEARCH_FACTOR,)
UPWARD = (LR_SEARCH_FACTOR,)
BOTH_DIRECTIONS = DOWNWARD + UPWARD
MAX_RATES_PER_DIRECTION = 24

# The length of a trial that only ranks rates.
MIN_SEARCH_STEPS = 50
MAX_SEARCH_STEPS = 2000
MAX_SEARCH_WORK = 1e8  # rows × parameters × steps

TIE_TOLERANCE = 1e-9  # relative, so that rounding error never decides between two costs
MIN_RELATIVE_PROGRESS = 1e-6
EXACT_FRACTION = 0.01  # of the convergence tolerance: no other rate can do better


@dataclass(frozen=True)
class Trial:
    """A rerun that ended lower than the original. It is the run that `Diagnosis.retry` makes."""

    changes: Changes
    final_cost: float


def run_trial(run: Run, changes: Changes) -> float:
    """Return the final cost of `run` with `changes`, or infinity if it cannot be computed."""
    if not _are_valid_changes(run, changes):
        return np.inf
    try:
        return measure_final_cost(repeat_run(run.trace, changes))
    except DOMAIN_ERRORS as error:
        if is_internal_error(error):
            raise
        return np.inf


def _are_valid_changes(run: Run, changes: Changes) -> bool:
    """Return whether the computed rate, start and length are within what `descend` accepts."""
    lr = changes.get("lr", 0)
    start = changes.get("start", run.start)
    element_count = changes.get("steps", run.steps) * len(start)
    is_valid_lr = callable(lr) or 0 <= lr < np.inf
    return is_valid_lr and element_count <= MAX_ELEMENT_COUNT and bool(np.isfinite(start).all())


def try_changes(run: Run, changes: Changes) -> Trial | None:
    """Run a trial with `changes`, and return it only if it ends below `run.baseline_cost`."""
    cost = run_trial(run, changes)
    if cost < run.baseline_cost - TIE_TOLERANCE * abs(run.baseline_cost):
        return Trial(changes, cost)
    return None


def closes_gap(run: Run, cost: float, fraction: float) -> bool:
    """Test whether `cost` is over `fraction` of the way from the baseline down to the minimum."""
    return run.baseline_cost - cost > fraction * (run.baseline_cost - run.minimum.cost)


def search_rate(
    run: Run, initial_lr: float, factors: Sequence[float], changes: Changes | None = None
) -> float:
    """Return the best rate in short trials of `run` with `changes`, to two digits.

    From `initial_lr`, multiply by each of `factors` in turn, for as long as that helps.
    """
    changes = changes or Changes()
    steps = _limit_search_steps(run, changes.get("steps", run.steps))
    # With another problem, start or optimizer, the original's minimum is no reason to stop.
    can_stop_early = changes.keys() <= {"steps"}
    target_cost = run.minimum.cost + EXACT_FRACTION * run.minimum.tolerance
    progress_cost = run.first_cost - MIN_RELATIVE_PROGRESS * abs(run.first_cost)

    def evaluate_rate(lr: float) -> float:
        """Return the final cost of a short trial at `lr`."""
        return run_trial(run, {**changes, "lr": round_significant(lr), "steps": steps})

    best_lr = initial_lr
    best_cost = evaluate_rate(initial_lr)
    for factor in factors:
        for lr in best_lr * factor ** np.arange(1, MAX_RATES_PER_DIRECTION + 1):
            if can_stop_early and best_cost <= target_cost:
                break
            cost = evaluate_rate(lr)
            if cost < best_cost - TIE_TOLERANCE * abs(cost):
                best_lr = lr
                best_cost = cost
            elif factor > 1 or best_cost < progress_cost:
                break  # otherwise every rate so far has failed, so keep going down
    return round_significant(best_lr)


def _limit_search_steps(run: Run, steps: int) -> int:
    """Cap `steps`, so that ranking many rates stays affordable on a large problem."""
    row_count = run.trace.batch_size or run.trace.problem.samples or 1
    affordable_steps = int(MAX_SEARCH_WORK / (row_count * len(run.start)))
    return min(steps, MAX_SEARCH_STEPS, max(MIN_SEARCH_STEPS, affordable_steps))
