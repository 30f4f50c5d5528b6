"""Run an answer beside the reference on an exercise's cases."""

import inspect
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ..support.timeout import ExecutionTimeout, get_cpu_seconds, get_wall_limit
from . import inspection
from .case_arguments import Case
from .comparison import Comparison, build_comparison
from .function_runner import Outcome, run_function
from .result_values import (
    OversizedValue,
    Result,
    are_close,
    contains_address,
    iterate_leaves,
)

CASE_TIMEOUT_SECONDS = 2  # a right answer takes a thousandth of this
NAMING_TIMEOUT_SECONDS = 3  # for all the calls that follow the trials, to identify a mistake


class NamingTimeout(TimeoutError):
    """The time for identifying a mistake has run out."""


class Specification(Protocol):
    """The attributes of an `Exercise` that an `Attempt` needs."""

    name: str
    reference: Callable
    cases: list[Case]
    tolerance: float
    observe: Callable | None
    version: Callable[..., Callable]


@dataclass
class Trial:
    """One case, with the results of the reference and of the answer.

    Attributes:
        case: The arguments, by parameter name.
        expected: The reference's normalized result. If its purpose is to modify an argument,
            this is a dict that includes the argument's final state, and so is `got`.
        got: The answer's normalized result, or None if it raised.
        right: Whether the answer passed this case.
        outcome: All that the answer did: `error`, `printed` and `changed`.
        comparison: Which parts of an outcome `expected` and `got` hold.
        unexpected_changes: The arguments that the answer modified, and the reference did not.
        missing_changes: The arguments that the answer had to modify, and did not.
    """

    case: Case
    expected: Result
    got: Result
    right: bool
    outcome: Outcome
    comparison: Comparison
    unexpected_changes: list[str]
    missing_changes: list[str]


class Attempt:
    """A student's function and its trials. A mistake's `when` test receives one.

    Args:
        exercise: The exercise whose cases are run.
        function: The student's answer.

    Attributes:
        function: The student's answer.
        trials: A `Trial` for each case. A timeout or an untouched stub ends the list early.
    """

    def __init__(self, exercise: Specification, function: Callable) -> None:
        self.exercise = exercise
        self.function = function
        self.trials: list[Trial] = []
        self._cpu_deadline = math.inf
        self._wall_deadline = math.inf
        reference_outcomes = [self._run_reference(case) for case in exercise.cases]
        # A procedure never returns a value: its purpose is to modify its arguments.
        self._is_procedure = not exercise.observe and all(
            outcome.value is None for outcome in reference_outcomes
        )
        self._validate_reference(reference_outcomes)
        for case, reference_outcome in zip(exercise.cases, reference_outcomes, strict=True):
            self.trials.append(self._run_trial(case, reference_outcome))
            if self.is_timed_out or self.is_untouched:
                break
        self._cpu_deadline = get_cpu_seconds() + NAMING_TIMEOUT_SECONDS
        self._wall_deadline = time.monotonic() + get_wall_limit(NAMING_TIMEOUT_SECONDS)

    @property
    def wrong(self) -> list[Trial]:
        """The trials that failed."""
        return [trial for trial in self.trials if not trial.right]

    @property
    def errors(self) -> list[BaseException]:
        """The exceptions that the answer raised in its trials."""
        return [trial.outcome.error for trial in self.trials if trial.outcome.error]

    @property
    def is_timed_out(self) -> bool:
        """Whether the last trial was stopped at its time limit."""
        return isinstance(self.trials[-1].outcome.error, ExecutionTimeout)

    @property
    def is_untouched(self) -> bool:
        """Whether the answer is still the stub that the student was given."""
        return any(inspection.is_untouched(self.function, error) for error in self.errors)

    @property
    def is_past_deadline(self) -> bool:
        """Whether the time for identifying a mistake has run out."""
        return get_cpu_seconds() > self._cpu_deadline or time.monotonic() > self._wall_deadline

    def try_case(self, case: Case) -> Trial:
        """Run the reference and the answer on a further case.

        Args:
            case: The arguments by parameter name, such as `trial.case | {"y": other_y}`.

        Returns:
            The trial, which is not added to `trials`.
        """
        return self._run_trial(case, self._run_reference(case))

    def run_case(self, case: Case) -> Outcome:
        """Run only the answer on a further case.

        Args:
            case: The arguments, by parameter name.

        Returns:
            What the answer did.

        Raises:
            TimeoutError: If the time for identifying a mistake has run out.
        """
        if self.is_past_deadline:
            raise NamingTimeout
        return self.run_answer(case)

    def run_answer(self, case: Case) -> Outcome:
        """Run the answer on `case`, even after the deadline that `run_case` enforces."""
        return self._run_function(self.function, case, CASE_TIMEOUT_SECONDS)

    def behaves_like(self, *versions: object, timeout_seconds: float | None = None) -> bool:
        """Compare the answer with a wrong version of the reference.

        Args:
            *versions: Edits and slips to apply together, or one function.
            timeout_seconds: The wrong version's limit for each case. By default, the answer's.

        Returns:
            Whether the two behave alike in every trial.
        """
        if all(trial.outcome.error for trial in self.wrong):
            return False  # code can crash for any reason, so crashes alone identify nothing
        try:
            mutant = self.exercise.version(*versions)
        except Exception:  # noqa: BLE001 (it executes the author's edits and slips, which may clash)
            return False
        timeout_seconds = timeout_seconds or CASE_TIMEOUT_SECONDS
        for trial in self.trials:
            outcome = self._run_function(
                mutant, trial.case, timeout_seconds, trial.comparison.includes_arguments
            )
            if not self._matches_mutant_outcome(trial, outcome):
                return False
        return True

    def same(self, got: Result, expected: Result) -> bool:
        """Compare two normalized results.

        Args:
            got: A result, such as `trial.got`.
            expected: The result that sets the scale of the tolerance.

        Returns:
            Whether they agree within the exercise's tolerance.
        """
        return are_close(got, expected, self.exercise.tolerance)

    def _run_trial(self, case: Case, reference_outcome: Outcome) -> Trial:
        """Run the answer on `case`, and compare it with `reference_outcome`."""
        outcome = self.run_case(case)
        run_with_other_seed = partial(self._run_reference, case, seed=1)
        comparison = build_comparison(reference_outcome, self._is_procedure, run_with_other_seed)
        expected = comparison.select_result(reference_outcome)
        got = comparison.select_result(outcome)
        unexpected_changes = [
            name for name in outcome.changed if name not in reference_outcome.changed
        ]
        missing_changes = [
            name for name in comparison.argument_names if name not in outcome.changed
        ]
        has_fault = outcome.error or unexpected_changes or missing_changes
        return Trial(
            case=case,
            expected=expected,
            got=got,
            right=not has_fault and self.same(got, expected),
            outcome=outcome,
            comparison=comparison,
            unexpected_changes=unexpected_changes,
            missing_changes=missing_changes,
        )

    def _run_reference(self, case: Case, seed: int = 0) -> Outcome:
        """Run the reference on `case`, with no time limit."""
        return self._run_function(self.exercise.reference, case, math.inf, seed=seed)

    def _run_function(
        self,
        function: Callable,
        case: Case,
        timeout_seconds: float,
        tracks_changes: bool = True,
        seed: int = 0,
    ) -> Outcome:
        """Run `function` on a copy of `case`."""
        declared_ids = {
            id(value) for declared in self.exercise.cases for value in declared.values()
        }
        # A function that a `when` test substitutes may report back through its closure.
        substituted_functions = [
            value
            for value in case.values()
            if inspect.isfunction(value) and id(value) not in declared_ids
        ]
        return run_function(
            function,
            case,
            self.exercise.observe,
            timeout_seconds=timeout_seconds,
            shared_values=substituted_functions,
            tracks_changes=tracks_changes,
            seed=seed,
        )

    def _matches_mutant_outcome(self, trial: Trial, outcome: Outcome) -> bool:
        """Return whether both raised or both gave one result. A mutant's timeout never matches."""
        if isinstance(outcome.error, ExecutionTimeout):
            return False
        if trial.outcome.error or outcome.error:
            return bool(trial.outcome.error and outcome.error)
        return self.same(trial.got, trial.comparison.select_result(outcome))

    def _validate_reference(self, outcomes: list[Outcome]) -> None:
        """Raise ValueError if the reference's `outcomes` cannot tell right answers from wrong."""
        for case, outcome in zip(self.exercise.cases, outcomes, strict=True):
            self._validate_reference_outcome(case, outcome)
        has_effect = any(outcome.changed or outcome.changed_attributes for outcome in outcomes)
        if self._is_procedure and not has_effect:
            raise ValueError(
                f"The reference of {self.exercise.name} returns None and modifies no argument in "
                "any case, so an empty answer would pass. Give the exercise an observe function "
                "that returns its effect."
            )

    def _validate_reference_outcome(self, case: Case, outcome: Outcome) -> None:
        """Raise ValueError if no answer can be compared with the reference on a declared case."""
        subject = f"The reference of {self.exercise.name}"
        if outcome.error:
            raise ValueError(f"{subject} fails on {case}.") from outcome.error
        for leaf in iterate_leaves(outcome.value):
            if isinstance(leaf, OversizedValue):
                raise ValueError(f"{subject} returns {leaf}, which is too large to compare.")
        if contains_address(outcome.value):
            repeated = self._run_reference(case)
            if not self.same(repeated.value, outcome.value):
                raise ValueError(
                    f"{subject} returns {outcome.value}, which cannot be compared. Give the "
                    "exercise an observe function that turns it into numbers or text."
                )
