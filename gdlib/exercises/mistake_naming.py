"""Decide which mistake a wrong attempt makes."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np

from ..support.timeout import ExecutionTimeout
from . import rules
from .mistakes import Mistake, edit, slip
from .rules import Finding, Rule
from .trials import Attempt, NamingTimeout

PAIR_TIMEOUT_SECONDS = 0.2  # for one case: two slips together may never end
UNKNOWN_MISTAKE = Finding(
    None, "Your result differs from the right one. Work through this input by hand."
)


def identify_mistake(attempt: Attempt, mistakes: Sequence[Mistake]) -> Finding:
    """Return the most specific finding among `mistakes`, pairs of them and the general rules."""
    precise_mistakes = [mistake for mistake in mistakes if not mistake.vague]
    vague_mistakes = [mistake for mistake in mistakes if mistake.vague]
    with np.errstate(all="ignore"):
        precise_finding = (
            _apply_rules(attempt, rules.BLOCKING_RULES)
            or _find_mistake(attempt, precise_mistakes)
            or _apply_rules(attempt, rules.CERTAIN_RULES)
        )
        if precise_finding:
            return precise_finding
        # A pair outranks these, but the search for one may use all the remaining time.
        vague_finding = _apply_rules(attempt, rules.VAGUE_RULES)
        vague_finding = vague_finding or _find_mistake(attempt, vague_mistakes)
        return _find_mistake_pair(attempt, mistakes) or vague_finding or UNKNOWN_MISTAKE


def _apply_rules(attempt: Attempt, general_rules: Iterable[Rule]) -> Finding | None:
    """Return the finding of the first rule that has one."""
    for rule in general_rules:
        try:
            finding = rule(attempt)
        except NamingTimeout:
            continue  # a later rule may need no further call of the answer
        if finding:
            return finding
    return None


def _find_mistake(attempt: Attempt, mistakes: Iterable[Mistake]) -> Finding | None:
    """Return the finding for the first of `mistakes` that the attempt makes."""
    for mistake in mistakes:
        if _makes_mistake(attempt, mistake):
            return Finding(mistake.name, mistake.advice)
    return None


def _makes_mistake(attempt: Attempt, mistake: Mistake) -> bool:
    """Return whether the attempt passes the `when` test of `mistake`, or matches a version."""
    try:
        if mistake.when and mistake.when(attempt):
            return True
    except Exception, ExecutionTimeout:  # noqa: BLE001 (an author's test may assume a result's type)
        return False
    return any(attempt.behaves_like(version) for version in mistake.wrong)


def _find_mistake_pair(attempt: Attempt, mistakes: Sequence[Mistake]) -> Finding | None:
    """Return the finding for the first two of `mistakes` that together match the attempt."""
    for first, second in combinations(mistakes, 2):
        for versions in product(_get_combinable_versions(first), _get_combinable_versions(second)):
            if attempt.is_past_deadline:
                return None
            if attempt.behaves_like(*versions, timeout_seconds=PAIR_TIMEOUT_SECONDS):
                return Finding(
                    f"{first.name} + {second.name}",
                    f"Two slips together give your result.\n1. {first.advice}\n2. {second.advice}",
                )
    return None


def _get_combinable_versions(mistake: Mistake) -> list[edit | slip]:
    """Return the wrong versions of `mistake` that can be applied on top of another."""
    return [version for version in mistake.wrong if isinstance(version, edit | slip)]
