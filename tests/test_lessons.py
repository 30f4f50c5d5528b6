"""What holds for every lesson. nbval runs the notebooks; these also move their controls."""

import re
from itertools import pairwise

import pytest

import gdlib as gd
from gdlib.publishing.source import LAB_DEFINITION
from tests.support.lab_checks import check_controls, check_unchanged
from tests.support.lessons import SOURCES, TORCH_LESSONS, get_lesson_parameters, run_lesson


def parametrize_lessons(slow=()):
    """Return a mark that runs a test on each lesson, in the worker that runs its claims."""
    parameters = []
    for parameter in get_lesson_parameters(slow):
        (number,) = parameter.values
        group = pytest.mark.xdist_group(SOURCES[number].name)
        parameters.append(pytest.param(number, marks=[*parameter.marks, group]))
    return pytest.mark.parametrize("number", parameters)


def find_checks(lesson):
    """Return the exercise and the notebook's function for each check in `lesson`."""
    pattern = r"^gd\.exercises\.(\w+)\.check\(\1\)$"
    names = re.findall(pattern, "\n".join(lesson.code), re.MULTILINE)
    return [(getattr(gd.exercises, name), lesson.variables[name]) for name in names]


@parametrize_lessons(slow=TORCH_LESSONS)
def test_every_control_works(number):
    for lab in run_lesson(number).labs.values():
        try:
            check_controls(lab)
        finally:
            lab.reset()  # the claims share this lab, and some read how it opens


@parametrize_lessons()
def test_later_cells_leave_labs_alone(number):
    lesson = run_lesson(number)
    for name, lab in lesson.labs.items():
        check_unchanged(lab, lesson.first_pictures[name])


@parametrize_lessons()
def test_every_solution_passes_its_check(number):
    for exercise, function in find_checks(run_lesson(number)):
        exercise.require(function)


@parametrize_lessons(slow=TORCH_LESSONS)
def test_open_exercises_say_so_and_block_nothing(number):
    lesson = run_lesson(number, student=True)
    assert "SOLUTION" not in "".join(lesson.code)
    statuses = {exercise.check(function).status for exercise, function in find_checks(lesson)}
    assert statuses == {"not attempted"}
    assert [lab.status for lab in lesson.labs.values() if lab.error] == []


@parametrize_lessons()
def test_lesson_has_the_parts_of_a_chapter(number):
    lesson = run_lesson(number)
    code = "".join(lesson.code)
    exercise_names = [exercise.name for exercise, _ in find_checks(lesson)]
    assert len(exercise_names) == code.count("BEGIN SOLUTION")
    assert "progress(" in lesson.code[-1]
    assert re.findall(r'"(\w+)"', lesson.code[-1]) == exercise_names
    assert len(lesson.labs) == code.count("@gd.lab(")
    assert "### Read next" in lesson.prose
    assert not re.search(r"\bskim\b", lesson.prose)
    if number != "00":
        assert len(lesson.labs) >= 2
        assert len(exercise_names) >= 3
        assert lesson.prose.count("**Predict.**") >= 2
        assert "<summary>Answer</summary>" in lesson.prose


@parametrize_lessons()
def test_links_lead_to_lessons(number):
    targets = set(re.findall(r"\]\((?!https?:|#)([^)#]+)", run_lesson(number).prose))
    assert targets <= {f"{source.name}.ipynb" for source in SOURCES.values()} | {"glossary.ipynb"}


@parametrize_lessons()
def test_each_lab_is_collapsed_and_directly_under_its_instructions(number):
    for previous_cell, cell in pairwise(run_lesson(number).cells):
        for name in LAB_DEFINITION.findall(cell.source):
            assert previous_cell.source.startswith(f"**Try it** in the lab `{name}`")
            assert cell.metadata.jupyter.source_hidden


@parametrize_lessons()
def test_no_cell_holds_two_verdicts_of_a_prediction(number):
    for cell in run_lesson(number).cells:
        assert cell.source.count("✓ Yes.") + cell.source.count("✗ No.") <= 1


@parametrize_lessons()
def test_lesson_imports_no_other_lesson_and_no_undeclared_torch(number):
    exercise_source = (SOURCES[number] / "exercises.py").read_text()
    assert set(re.findall(r"gdlib\.lessons\.(\w+)", exercise_source)) <= {"common"}
    if number not in TORCH_LESSONS:
        code = "\n".join([exercise_source, *run_lesson(number).code])
        assert not re.search(r"^ *(import|from) torch", code, re.MULTILINE)
