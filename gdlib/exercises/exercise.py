"""Judge a function by comparing its results with those of a reference answer."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

import gdlib

from ..support.tracebacks import is_exercise_file
from . import inspection, rules, torch_support
from .case_arguments import CaseCopy, bind_case
from .evidence_text import format_evidence
from .memory import PersistentDict, remembered
from .mistake_naming import identify_mistake
from .mistakes import Mistake, build_mutant, edit, get_source
from .trials import Attempt
from .verdict import Note, NotRight, Status, Verdict

PROGRESS_KEY = "exercises"
MUTANT_CACHE_SIZE = 256
FLOAT64_TOLERANCE = 1e-7
FLOAT32_TOLERANCE = 1e-4


class Exercise:
    """A function for students to write, with the cases that test it and the mistakes it can name.

    The `exercise` decorator is the usual way to make one, and describes the keyword arguments.

    Args:
        reference: The right answer.

    Attributes:
        name: The name of `reference`.
        reference: The right answer.
        cases: The arguments of each case, as a dict by parameter name.
        verdict: The latest verdict in this kernel, or None.
    """

    def __init__(
        self,
        reference: Callable,
        *,
        cases: Sequence[Sequence[object]],
        hints: Sequence[str] = (),
        mistakes: Sequence[Mistake] = (),
        tolerance: float | None = None,
        observe: Callable | None = None,
        picture: Callable[[Attempt], None] | None = None,
        ours: Sequence[Callable] = (),
    ) -> None:
        self.reference = reference
        self.name = reference.__name__
        if not cases:
            raise ValueError(f"The exercise {self.name} needs at least one case.")
        self.cases = [bind_case(reference, case, index) for index, case in enumerate(cases)]
        self.hints = hints
        self.mistakes = mistakes
        self.tolerance = self._choose_tolerance() if tolerance is None else tolerance
        self.observe = observe
        self.picture = picture
        self.ours = ours
        self.verdict: Verdict | None = None
        self.version: Callable[..., Callable] = lru_cache(MUTANT_CACHE_SIZE)(
            partial(build_mutant, reference)
        )
        self._shown_hint_count = 0
        is_course_exercise = reference.__module__.startswith("gdlib.lessons.")
        self._progress_name = self.name if is_course_exercise else f"own {self.name}"
        self._validate_edits()

    def check(self, function: Callable) -> Verdict:
        """Run `function` on every case, and say what is wrong with it, if anything.

        Args:
            function: Your answer: the function itself, with no brackets after it.

        Returns:
            A verdict, which displays itself as the last expression of a cell.

        Raises:
            AssertionError: Only under nbgrader, which gives full marks to a cell that does not
                raise, if the answer is not correct.
        """
        caller_filename = sys._getframe(1).f_code.co_filename
        if is_exercise_file(caller_filename):
            return self._judge_answer(function)  # the author's own test is nobody's progress
        if os.environ.get("NBGRADER_EXECUTION"):
            return self.require(function)
        return self._judge_and_record(function)

    def require(self, function: Callable) -> Verdict:
        """Check `function`, and raise unless it is correct. This is for CI and graders.

        Args:
            function: The answer.

        Returns:
            The verdict on a correct answer.

        Raises:
            AssertionError: If the answer is incorrect or not attempted.
        """
        verdict = self._judge_and_record(function)
        if not verdict:
            raise NotRight(self.name, verdict)
        return verdict

    def hint(self) -> Note:
        """Show the next hint, and after the last one the worked answer.

        Returns:
            A note that displays itself as the last expression of a cell.
        """
        notes = self._build_hint_notes()
        self._shown_hint_count = min(self._shown_hint_count + 1, len(notes))
        note = notes[self._shown_hint_count - 1]
        if self._shown_hint_count < len(notes):
            note.text += "\nRun this again for more."
        return note

    @property
    def answer(self) -> str:
        """The source of `reference`, as the worked edition shows it."""
        return get_source(self.reference)

    @property
    def status(self) -> Status:
        """The status at the latest check, in this kernel or an earlier one."""
        if self.verdict is not None:
            return self.verdict.status
        stored_progress = remembered(PROGRESS_KEY)
        if not isinstance(stored_progress, PersistentDict):
            return "not attempted"  # in a script, an entry belongs to another exercise of this name
        return get_stored_status(stored_progress, self._progress_name)

    def __repr__(self) -> str:
        return f"Exercise {self.name}({', '.join(self.cases[0])})"

    def _choose_tolerance(self) -> float:
        """Return the default tolerance, which depends on the precision of the cases."""
        if any(torch_support.has_low_precision(CaseCopy(case).tensors) for case in self.cases):
            return FLOAT32_TOLERANCE
        return FLOAT64_TOLERANCE

    def _validate_edits(self) -> None:
        """Raise ValueError if a mistake edits text that the reference does not contain."""
        for mistake in self.mistakes:
            for version in mistake.wrong:
                if isinstance(version, edit):
                    version.applied_to(self.answer)

    def _build_hint_notes(self) -> list[Note]:
        """Return a note for each hint, followed by one with the worked answer."""
        notes = [
            Note(f"Hint {number} of {len(self.hints)}", hint)
            for number, hint in enumerate(self.hints, start=1)
        ]
        advice = "Read it, then write yours without looking."
        return [*notes, Note("Worked answer", advice, self.answer)]

    def _judge_and_record(self, function: Callable) -> Verdict:
        """Return the verdict on `function` with its hints, and store it as progress."""
        verdict = self._judge_answer(function)
        self.verdict = verdict
        if not verdict and self.hints:
            verdict.build_folds = self._build_hint_notes
        if verdict.status != "not attempted":  # running a fresh copy of a notebook erases nothing
            remembered(PROGRESS_KEY)[self._progress_name] = verdict.status
        return verdict

    def _judge_answer(self, function: Callable) -> Verdict:
        """Return the verdict on `function`, without recording it."""
        if not callable(function):
            advice = f"Pass the function itself, with no brackets after it: check({self.name})."
            return Verdict("incorrect", advice, "not a function")
        attempt = Attempt(self, function)
        if attempt.is_untouched:
            advice = "Put your code in place of the raise line, then run both cells again."
            return Verdict("not attempted", advice)
        if attempt.wrong:
            return self._explain_failure(attempt)
        if self._calls_forbidden_function(attempt):
            advice = "The result is right, but the course's own answer did the work. Write it out."
            return Verdict("incorrect", advice, "not your own")
        advice = f"Your {self.name} is right on all {len(self.cases)} inputs."
        if warning := rules.build_integer_warning(attempt):
            advice += f" {warning}"
        return Verdict("correct", advice)

    def _explain_failure(self, attempt: Attempt) -> Verdict:
        """Return the verdict on a wrong attempt: its mistake, and one input that shows it."""
        finding = identify_mistake(attempt, self.mistakes)
        trial = attempt.trials[-1] if attempt.is_timed_out else attempt.wrong[0]
        verdict = Verdict("incorrect", finding.advice, finding.name, format_evidence(trial))
        if self.picture:
            verdict.picture = partial(self.picture, attempt)
        return verdict

    def _calls_forbidden_function(self, attempt: Attempt) -> bool:
        """Return whether the answer calls the reference, gdlib's namesake or one of `ours`."""
        candidates = [self.reference, getattr(gdlib, self.name, None), *self.ours]
        forbidden = [function for function in candidates if inspect.isfunction(function)]
        with inspection.record_calls(forbidden, self.observe) as calls:
            for case in self.cases:
                attempt.run_answer(case)
        return bool(calls)


def exercise(
    *,
    cases: Sequence[Sequence[object]],
    hints: Sequence[str] = (),
    mistakes: Sequence[Mistake] = (),
    tolerance: float | None = None,
    observe: Callable | None = None,
    picture: Callable[[Attempt], None] | None = None,
    ours: Sequence[Callable] = (),
) -> Callable[[Callable], Exercise]:
    """Turn a right answer into an exercise, as a decorator.

    Args:
        cases: Tuples of arguments, smallest first. A verdict shows the first that fails. Every
            call gets a deep copy of its own.
        hints: Hints, in the order in which they are shown.
        mistakes: The mistakes to name, in the order in which they are tried.
        tolerance: The relative tolerance for comparing results. By default it is 1e-7, or 1e-4
            if a case holds float32 tensors.
        observe: For exercises whose right answers may differ. `observe(function, *arguments)`
            calls the function, and returns what all right answers have in common.
        picture: `picture(attempt)` draws a wrong attempt, as `pictures.paths` does.
        ours: Functions that an answer may not call. The reference, and gdlib's function of the
            same name, are always refused.

    Returns:
        A decorator that replaces the function with an `Exercise`.
    """
    return partial(
        Exercise,
        cases=cases,
        hints=hints,
        mistakes=mistakes,
        tolerance=tolerance,
        observe=observe,
        picture=picture,
        ours=ours,
    )


def get_stored_status(stored_progress: Mapping[str, object], name: str) -> Status:
    """Return the status stored under `name`. A missing or unknown value means not attempted."""
    match stored_progress.get(name):
        case "correct":
            return "correct"
        case "incorrect":
            return "incorrect"
        case _:
            return "not attempted"
