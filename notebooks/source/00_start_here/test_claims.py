import re
import sys
from types import ModuleType

import numpy as np
import pytest

import gdlib as gd
from tests.support.lessons import SOURCES


@pytest.mark.parametrize("shape", ["heart", "star", "fish"])
def test_the_machine_learns_each_shape_fastest_at_first(lesson, shape):
    run = lesson.moved("learn_to_draw", shape=shape, step=60)
    assert run.costs[-1] < 0.02 and np.diff(run.costs).argmin() == 0
    lesson.says(len(run.theta))


def test_the_demonstration(lesson):
    run = lesson.moved("learn_to_draw", step=60)
    lesson.guide.says(len(run.theta), 15, run.steps, run.costs[[0, 15, -1]])


def test_three_knobs_can_be_set_one_at_a_time(lesson):
    knobs = {"a": 0.4, "b": 0.4, "c": 0}
    stops = np.arange(-15, 16) / 10
    for name in knobs:
        curves = [lesson.waves @ list((knobs | {name: stop}).values()) for stop in stops]
        knobs[name] = stops[np.argmin(np.var(curves - lesson.target, axis=1))]
    lesson.moved("three_knobs", **knobs)
    assert lesson.labs["three_knobs"].status.endswith(" 0.000.")
    lesson.guide.says(*knobs.values())


def test_numpy(lesson):
    lesson.says(lesson.orders[0], lesson.prices, (lesson.orders @ lesson.prices)[0])
    lesson.says(lesson.orders.shape, lesson.prices.shape)
    lesson.guide.says(lesson.column.shape)


def test_broadcasting(lesson):
    assert lesson.moved("two_shapes")[2].shape == lesson.orders.shape
    *_, table = lesson.moved("two_shapes", a="column")
    lesson.says(lesson.column.shape, table.shape, table.size)
    lesson.says(lesson.column.shape, np.broadcast_shapes(lesson.column.shape, lesson.prices.shape))
    assert lesson.moved("two_shapes", a="column", b="orders")[2] is None


def test_the_wrong_answer_is_named(lesson):
    verdict = lesson.spread.check(lesson.first_try)
    assert verdict.mistake == "ends for extremes"
    assert "Hint 1" in verdict._repr_html_() and "Worked answer" in verdict._repr_html_()


def test_the_wrong_answer_is_no_part_of_the_students_progress(lesson):
    before = repr(gd.exercises.progress())
    lesson.spread.check(lesson.spread.reference)
    assert repr(gd.exercises.progress()) == before
    assert not re.search(r"gd\.exercises\.\w+\.check\(first_try", "".join(lesson.code))


def test_the_map_links_every_lesson(lesson):
    links = re.findall(r"\| \[(\d+) · [^]]+\]\((\d+)_", lesson.prose)
    assert links == [(str(int(number)), number) for number in SOURCES]
    assert "(glossary.ipynb)" in lesson.prose and "gd.exercises.progress()" in lesson.code


@pytest.mark.parametrize("found", [None, ModuleType("gdlib")], ids=["no gdlib", "another gdlib"])
def test_the_first_cell_says_what_to_type_without_the_course(lesson, found, monkeypatch, capsys):
    first_cell = lesson.code[0]
    monkeypatch.setitem(sys.modules, "gdlib", found)
    exec(first_cell, {})
    said = capsys.readouterr().out
    assert "python course.py start" in said and "gdlib start" in said and "pip" not in said


def test_the_example_of_a_fresh_copy_names_a_lesson(lesson):
    assert re.search(r"gdlib fresh (\d+)", lesson.prose)[1] in SOURCES
