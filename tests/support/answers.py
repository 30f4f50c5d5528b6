"""Declare answers in a lesson's `test_answers.py`. They are model-written and model-labelled."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Answer(NamedTuple):
    """A function, and the verdict that it must get: `status`, with one of `mistake_names`."""

    exercise_name: str
    function: Callable
    status: str
    mistake_names: tuple[str | None, ...]


ANSWERS = defaultdict(list)  # by lesson directory


def right(exercise_name):
    """Return a decorator that declares a function to be a right answer."""
    return _make_decorator(exercise_name, "correct", (None,))


def wrong(exercise_name, *mistake_names):
    """Return a decorator that declares a wrong answer, for which any of `mistake_names` is fair."""
    return _make_decorator(exercise_name, "incorrect", mistake_names)


def _make_decorator(exercise_name, status, mistake_names):
    def register_answer(function):
        answer = Answer(exercise_name, function, status, mistake_names)
        ANSWERS[_find_lesson_directory()].append(answer)
        return function

    return register_answer


def _find_lesson_directory():
    """Return the directory of the nearest `test_answers.py` on the call stack."""
    frame = inspect.currentframe()
    while Path(frame.f_code.co_filename).name != "test_answers.py":
        frame = frame.f_back
    return Path(frame.f_code.co_filename).parent
