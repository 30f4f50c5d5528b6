"""What users saved with an earlier release, and programs that follow its manual, work today."""

import csv
import json
import lzma
import re
import runpy
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import gdlib as gd
from tests.support.lab_checks import check_controls
from tests.support.lessons import ROOT, Lesson
from tests.support.manual import run_command
from tests.support.submissions import submit_notebook

RELEASED = ROOT / "tests" / "released"
CODE_BY_VERSION = {
    path.parent.name: json.loads(lzma.decompress(path.read_bytes()))
    for path in sorted(RELEASED.glob("*/code.json.xz"))
}
LESSON_3 = "03_batch_gradient_descent"
# The changelog names these two worked answers as wrong: they accept a step whose cost is NaN.
MISTAKES_BY_NOTEBOOK = {
    "0.1.0-10_line_search_and_newton": {
        "backtracking_rate": "NaN accepted",
        "safe_newton_update": "NaN accepted",
    }
}
CHECK_CALL = re.compile(r"^gd\.exercises\.(\w+)\.check", re.M)


def needs_torch(cells):
    return any('needs="torch"' in source for source in cells)


def generate_notebook_parameters():
    """The code cells of each released notebook. Only lesson 3 is among the quick tests."""
    for version, code in CODE_BY_VERSION.items():
        for name, cells in code["notebooks"].items():
            marks = [] if name == LESSON_3 else [pytest.mark.slow]
            if needs_torch(cells):
                marks.append(pytest.mark.torch)
            key = f"{version}-{name}"
            yield pytest.param(cells, MISTAKES_BY_NOTEBOOK.get(key, {}), marks=marks, id=key)


def generate_manual_parameters():
    for version, code in CODE_BY_VERSION.items():
        for page, examples in code["manual"].items():
            yield pytest.param(examples, id=f"{version}-{page}")


def execute_notebook(notebook, directory):
    """Run All in a kernel of its own, and return the plain text of every output."""
    NotebookClient(notebook, resources={"metadata": {"path": directory}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(output.get("text") or output.data.get("text/plain", "") for output in outputs)


@pytest.mark.parametrize(("cells", "expected_mistakes"), list(generate_notebook_parameters()))
def test_a_worked_notebook_runs_with_every_check_and_lab(cells, expected_mistakes):
    lesson = Lesson(new_notebook(cells=[new_code_cell(source) for source in cells]))
    source = "\n".join(cells)
    exercises = [getattr(gd.exercises, name) for name in CHECK_CALL.findall(source)]
    failed = [exercise for exercise in exercises if exercise.verdict.status != "correct"]
    assert {exercise.name: exercise.verdict.mistake for exercise in failed} == expected_mistakes
    assert len(lesson.labs) == source.count("@gd.lab(")
    for lab in lesson.labs.values():
        assert lab.error is None, lab.status
        if not needs_torch(cells):  # those labs' controls train for minutes
            check_controls(lab)


@pytest.mark.parametrize("examples", list(generate_manual_parameters()))
def test_the_examples_of_the_manual_run(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "examples.py"
    script.write_text("\n".join(examples))
    runpy.run_path(script, run_name="__main__")  # each example asserts its own results


def test_saved_progress_is_read_and_kept(tmp_path, monkeypatch):
    monkeypatch.delenv("GDLIB_FORGET", raising=False)
    shutil.unpack_archive(RELEASED / "0.2.0/progress.zip", tmp_path)
    sources = [
        "import gdlib as gd\ngd.exercises.mean_square.check(lambda v: (v**2).mean())",
        "gd.exercises.progress('line_step', 'gradient_descent', 'mean_square')",
        "print(dict(gd.exercises.remembered('my notes / 笔记')))",
    ]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    output = execute_notebook(notebook, tmp_path / "notebooks")
    assert "solved: line_step" in output
    assert "not right yet: gradient_descent" in output
    assert "Solved 2 of 3" in output
    assert "{'best rate': [0.1, 'stable']}" in output


@pytest.mark.slow
def test_an_instructors_lessons_run_and_build(tmp_path):
    shutil.unpack_archive(RELEASED / "0.2.0/my-lessons.zip", tmp_path)
    lessons = tmp_path / "my-lessons"
    saved = nbformat.read(lessons / "solutions/30_spread.ipynb", 4)
    assert "Solved 1 of 1" in execute_notebook(saved, tmp_path)
    run_command("gdlib build my-lessons", tmp_path)
    copy = (lessons / "solutions/32_copy_of_lesson_3.ipynb").read_text()
    assert "Solved 3 of 3" in copy


@pytest.mark.slow
def test_an_nbgrader_course_grades_unchanged(tmp_path):
    shutil.unpack_archive(RELEASED / "0.2.0/course.zip", tmp_path)
    course = tmp_path / "course"

    def get_answer(name):
        return getattr(gd.exercises, name).answer

    def omit_factor_2(name):
        return get_answer(name).replace("2 * ", "")

    submit_notebook(course, "ada", RELEASED / f"0.2.0/{LESSON_3}.ipynb", get_answer)
    submit_notebook(course, "bob", course / f"release/lesson_03/{LESSON_3}.ipynb", omit_factor_2)
    homework = course / "release/31_homework/31_homework.ipynb"
    right_rms = "def rms(v):\n    return (v @ v / len(v)) ** 0.5"
    wrong_rms = "def rms(v):\n    return v @ v / len(v)"
    submit_notebook(course, "ada", homework, lambda _: right_rms, "31_homework")
    submit_notebook(course, "bob", homework, lambda _: wrong_rms, "31_homework")
    run_command("nbgrader autograde lesson_03", course)
    run_command("nbgrader autograde 31_homework", course)
    run_command("nbgrader export", course)

    with open(course / "grades.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows} == {
        ("ada", "lesson_03"): 3,
        ("bob", "lesson_03"): 2,
        ("ada", "31_homework"): 1,
        ("bob", "31_homework"): 0,
    }
    report = run_command("gdlib report .", course)
    assert "1 of 2: missing 2" in report
    assert "1 of 2: no root" in report
