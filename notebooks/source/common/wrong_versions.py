"""Two ways to describe a mistake that several lessons need."""

from copy import copy

from gdlib.exercises import Mistake, slip


def transform_result(transform):
    """Return a wrong version that gives `transform(result)` in place of the right result."""
    return slip(lambda right: lambda *arguments: transform(right(*arguments)))


def build_subset_mistake(is_ordinary, name, advice, *wrong_versions):
    """Return a mistake that is matched on only the cases for which `is_ordinary(case)` holds.

    An answer with a wrong formula often fails the edge cases too, in a way of its own.
    """

    def matches_on_subset(attempt):
        subset = copy(attempt)
        subset.trials = [trial for trial in attempt.trials if is_ordinary(trial.case)]
        if all(attempt.same(trial.got, trial.expected) for trial in subset.trials):
            return False
        return any(map(subset.behaves_like, wrong_versions))

    return Mistake(name, advice, *wrong_versions, when=matches_on_subset)
