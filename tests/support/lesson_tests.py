"""The tests that conftest.py adds to each lesson's `test_answers.py` and `test_claims.py`."""

from gdlib.lessons.common.crashes import CRASHES
from gdlib.lessons.common.sample_mistakes import MISSED_SAMPLES

import gdlib as gd

from .answers import ANSWERS
from .invalid_answers import INVALID_ANSWERS

MAX_VERDICT_HTML_LENGTH = 15_000
# What lessons import, and so what a worked answer may use.
MODULE_ALIASES = {"np", "math", "torch", "nn", "F"}


def test_verdict(answer):
    exercise_name, function, expected_status, accepted_mistakes = answer
    verdict = getattr(gd.exercises, exercise_name).check(function)
    assert verdict.status == expected_status, repr(verdict)
    assert verdict.mistake in accepted_mistakes, repr(verdict)
    assert verdict or verdict.evidence or verdict.mistake == "not your own"


def test_exercise_has_enough_mistakes_and_hints(exercise):
    assert len(exercise.mistakes) >= 3
    assert len(exercise.hints) >= 2


def test_each_mistake_has_an_answer_that_makes_it(exercise, request):
    tested_names = {
        accepted_mistakes[0]
        for name, *_, accepted_mistakes in ANSWERS[request.path.parent]
        if name == exercise.name
    }
    assert None in tested_names, "No right answer is declared."
    for mistake in exercise.mistakes:
        is_shared = mistake in MISSED_SAMPLES or mistake in CRASHES
        if not is_shared and not mistake.vague:
            assert mistake.name in tested_names


def test_the_cases_tell_the_mistakes_apart(exercise):
    for mistake in exercise.mistakes:
        for index, wrong in enumerate(mistake.wrong):
            verdict = exercise.check(exercise.version(wrong))
            assert verdict.mistake == mistake.name, f"version {index}: {verdict!r}"


def test_the_worked_answer_is_self_contained(exercise):
    reference_globals = exercise.reference.__globals__
    namespace = {name: reference_globals[name] for name in MODULE_ALIASES & set(reference_globals)}
    exec(f"import gdlib as gd\n{exercise.answer}", namespace)
    exercise.require(namespace[exercise.name])


def test_calling_the_reference_is_refused(exercise):
    verdict = exercise.check(lambda *args, **kwargs: exercise.reference(*args, **kwargs))
    assert verdict.mistake == "not your own"


def test_invalid_answers_never_pass_and_never_raise(exercise):
    for function in INVALID_ANSWERS:
        verdict = exercise.check(function)
        assert verdict.status == "incorrect"
        assert len(verdict._repr_html_()) < MAX_VERDICT_HTML_LENGTH
        verdict._ipython_display_()


ANSWER_TESTS = [
    test_verdict,
    test_exercise_has_enough_mistakes_and_hints,
    test_each_mistake_has_an_answer_that_makes_it,
    test_the_cases_tell_the_mistakes_apart,
    test_the_worked_answer_is_self_contained,
    test_calling_the_reference_is_refused,
    test_invalid_answers_never_pass_and_never_raise,
]


def test_every_result_has_a_claim(lesson):
    unclaimed = "\n".join(lesson.describe_unclaimed_results())
    assert not unclaimed, f"These figures are neither settings nor in a passing claim:\n{unclaimed}"
