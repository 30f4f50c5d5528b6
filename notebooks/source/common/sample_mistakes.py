"""Loops over the samples that miss or miscount some, for exercises with an argument `y`."""

import numpy as np

from gdlib.exercises import Mistake, rules

# Probing costs a call for each target, and two targets cannot tell the patterns apart.
_PROBED_SAMPLE_COUNTS = range(3, 10)


def _probe_targets(attempt, trial):
    """Yield `index, is_used` for each target on which the right result depends."""
    y = np.asarray(trial.case["y"])
    for index in range(len(y)):
        changed_y = np.where(np.arange(len(y)) == index, 1 - y, y)
        probe = attempt.try_case(trial.case | {"y": changed_y})
        if not attempt.same(probe.expected, trial.expected):
            yield index, not attempt.same(probe.got, trial.got)


def _match_used_targets(predicate):
    """Return a `when` test: of n targets, the result depends on i only if `predicate(i, n)`."""

    def matches(attempt):
        outcomes = set()
        trials = [t for t in attempt.trials if np.size(t.case["y"]) in _PROBED_SAMPLE_COUNTS]
        for trial in trials:
            if not np.isfinite(trial.got).all() or trial.got.shape != trial.expected.shape:
                return False
            for index, is_used in _probe_targets(attempt, trial):
                if is_used != predicate(index, len(trial.case["y"])):
                    return False
                outcomes.add(is_used)
        return len(trials) > 1 and outcomes == {True, False}

    return matches


def _count_samples(case):
    return len(case["y"])


def _divides_by_fixed_count(attempt):
    """Whether the sum over the samples is divided by one integer, whatever their number."""
    divisor = 1 / rules.common_factor(attempt, scale=_count_samples)
    return round(divisor) > 2 and np.isclose(divisor, round(divisor))


def _is_off_by_sample_count(attempt):
    """Whether the result is the right one times a constant, and times n or 1 / n."""
    scales = (_count_samples, lambda case: 1 / _count_samples(case))
    return any(rules.common_factor(attempt, scale) for scale in scales)


MISSED_SAMPLES = [
    Mistake(
        "only the first sample",
        "Only the first target has any effect on your result. Is the return inside the loop?",
        when=_match_used_targets(lambda i, n: i == 0),
    ),
    Mistake(
        "only the last sample",
        "Only the last target has any effect on your result. Does your loop replace the total "
        "where it should add, or is a line that belongs in the loop not indented?",
        when=_match_used_targets(lambda i, n: i == n - 1),
    ),
    Mistake(
        "first sample left out",
        "The first target has no effect on your result. Python counts from 0.",
        when=_match_used_targets(lambda i, n: i > 0),
    ),
    Mistake(
        "last sample left out",
        "The last target has no effect on your result. range(n) already stops at n - 1.",
        when=_match_used_targets(lambda i, n: i < n - 1),
    ),
    Mistake(
        "fixed count",
        "You divide by the same number however many samples there are. Has a fixed number, or a "
        "variable from the notebook, taken the place of len(y)?",
        when=_divides_by_fixed_count,
    ),
    Mistake(
        "factor of n",
        "Your result is the right one times a factor that depends on the number of samples. "
        "The rest is sound: look for a sum or mean that is missing or extra.",
        when=_is_off_by_sample_count,
        vague=True,
    ),
]
