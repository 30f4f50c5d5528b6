"""Grade lesson 03 with real nbgrader, by the manual's steps."""

import html
import shutil
import sys

import nbformat
import pytest

from gdlib.commands import cli
from gdlib.exercises.catalogue import index_exercises
from gdlib.lessons import NOTEBOOKS_DIRECTORY
from tests.support.browser import open_jupyterlab
from tests.support.manual import ROOT, read_commands, run_command
from tests.support.submissions import (
    fill_answers,
    get_answer_without_factor_2,
    get_right_answer,
    read_csv_rows,
    read_feedback,
    read_scores,
    submit_notebook,
)

NOTEBOOK_NAME = "03_batch_gradient_descent.ipynb"
RELEASED_DIRECTORY = ROOT / "tests" / "released" / "0.1.0"
ADD, CHANGE_DIRECTORY, GENERATE, AUTOGRADE, FEEDBACK, EXPORT, REPORT = read_commands(
    "teaching.md", "Grading with nbgrader"
)
MARKUP_NAME = "=1+1 &amp; 李" if sys.platform == "win32" else "=1+1 <img src=x> 李"


def get_answer_with_warnings(name):
    header, body = get_right_answer(name).split("\n", 1)
    warnings = "import logging, sys; logging.warning('hm'); print('hm', file=sys.stderr)"
    return f"import logging\nlogging.basicConfig()\n{header}\n    {warnings}\n{body}"


@pytest.fixture(scope="module")
def released_course(tmp_path_factory):
    directory = tmp_path_factory.mktemp("teaching")
    run_command(ADD, directory)
    course = directory / CHANGE_DIRECTORY.split()[1]
    run_command(GENERATE, course)
    return course


@pytest.fixture(scope="module")
def graded_course(released_course, tmp_path_factory):
    course = shutil.copytree(released_course, tmp_path_factory.mktemp("graded") / "course")
    release = course / "release" / "lesson_03" / NOTEBOOK_NAME
    submit_notebook(course, "warnings", release, get_answer_with_warnings)
    submit_notebook(course, "own copy", NOTEBOOKS_DIRECTORY / NOTEBOOK_NAME, get_right_answer)
    old_copy = RELEASED_DIRECTORY / NOTEBOOK_NAME
    submit_notebook(course, "old copy", old_copy, get_answer_without_factor_2)
    invalid_answers = {
        "line_step": "line_step = gd.exercises.line_step.reference",
        "gradient_descent": "def oops(:",
    }
    submit_notebook(course, MARKUP_NAME, release, invalid_answers.get)
    path = submit_notebook(course, "renamed", release, get_right_answer)
    path.rename(path.with_name("x.txt"))
    for command in (AUTOGRADE, FEEDBACK, EXPORT):
        run_command(command, course)
    return course


def test_any_copy_gets_its_marks(graded_course):
    expected = {"warnings": 3, "own copy": 3, "old copy": 2, MARKUP_NAME: 0}
    assert read_scores(graded_course) == expected


def test_the_release_has_no_answers(released_course):
    release = (released_course / "release" / "lesson_03" / NOTEBOOK_NAME).read_text()
    assert "SOLUTION" not in release
    assert release.count("raise NotImplementedError") == 3
    assert "<summary>Answer</summary>" in release  # only secret homework loses its folds


def test_feedback_names_the_mistake_with_no_traceback(graded_course):
    page = read_feedback(graded_course, "old copy")
    assert "line_step is incorrect: missing 2" in page
    assert "square" in page
    for text in ("recent call", str(ROOT), sys.prefix, "Worked answer"):
        assert text not in page


def test_the_report_counts_mistakes_and_escapes_names(graded_course):
    summary = run_command(REPORT, graded_course)
    assert "line_step: 2 right (50%), 2 wrong (50%), 0 open (0%)" in summary
    assert "1 of 4: missing 2" in summary
    assert "1 of 4: not your own" in summary
    assert "1 of 4: does not run\n      SyntaxError" in summary
    assert "Who: old copy" in summary
    assert "no marks for renamed" in summary
    page = (graded_course / "report" / "index.html").read_text()
    assert html.escape(MARKUP_NAME) in page
    assert MARKUP_NAME not in page
    rows = read_csv_rows(graded_course / "report" / "report.csv")
    results = [row["result"] for row in rows if row["student"] == f"'{MARKUP_NAME}"]
    assert results == ["wrong", "wrong", "open"]


def select_cell(jupyterlab, text, cursor_text=None):
    """Select the first cell that contains `text`, and put its cursor before `cursor_text`."""
    index = jupyterlab.page.evaluate(
        """async text => {
            const notebook = jupyterapp.shell.currentWidget.content
            const index = notebook.widgets.findIndex(c => c.model.sharedModel.source.includes(text))
            notebook.deselectAll()
            notebook.activeCellIndex = index
            await notebook.scrollToItem(index)
            await notebook.activeCell.ready
            return index
        }""",
        text,
    )
    assert index >= 0, text
    if cursor_text:
        jupyterlab.page.evaluate(
            """text => {
                const { editor, model } = jupyterapp.shell.currentWidget.content.activeCell
                const offset = model.sharedModel.source.lastIndexOf(text)
                editor.setCursorPosition(editor.getPositionAt(offset))
            }""",
            cursor_text,
        )


# Each step: a text that identifies the cell, JupyterLab's command, and where the cursor is.
EDITS_IN_JUPYTERLAB = {
    "copied and split": [
        ("def gradient_descent", "duplicate-below", None),
        ("line_step.check", "duplicate-below", None),
        ("def line_step", "split-cell-at-cursor", "return"),
        ("def descend_until_flat", "split-cell-at-cursor", "    return"),
    ],
    "merged, moved and deleted": [
        ("def gradient_descent", "merge-cell-below", None),
        ("def gradient_descent", "merge-cell-above", None),
        ("def line_step", "move-cell-down", None),
        ("def descend_until_flat", "change-cell-to-markdown", None),
        ("descend_until_flat.check", "delete-cell", None),
        ("import gdlib as gd", "delete-cell", None),
    ],
}


@pytest.mark.slow
@pytest.mark.browser
def test_cells_edited_in_jupyterlab_keep_their_marks(released_course, tmp_path):
    course = shutil.copytree(released_course, tmp_path / "course")
    release = course / "release" / "lesson_03" / NOTEBOOK_NAME
    own_copy = NOTEBOOKS_DIRECTORY / NOTEBOOK_NAME
    students = {
        "a": (release, "copied and split", get_right_answer),
        "b": (release, "merged, moved and deleted", get_answer_without_factor_2),
        "c": (own_copy, "copied and split", get_answer_without_factor_2),
        "d": (own_copy, "merged, moved and deleted", get_right_answer),
    }
    with open_jupyterlab() as jupyterlab:
        for student, (notebook_path, edit_name, get_answer) in students.items():
            path = jupyterlab.directory / f"{student}.ipynb"
            notebook = fill_answers(nbformat.read(notebook_path, 4), get_answer)
            nbformat.write(notebook, path)
            jupyterlab.open(path.name)
            for text, command, cursor_text in EDITS_IN_JUPYTERLAB[edit_name]:
                select_cell(jupyterlab, text, cursor_text)
                jupyterlab.execute_command(f"notebook:{command}")
            jupyterlab.page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")
            assert len(nbformat.read(path, 4).cells) != len(notebook.cells)
            submission = submit_notebook(course, student, path, lambda name: None)
            submission.rename(submission.with_name(NOTEBOOK_NAME))
    run_command(AUTOGRADE, course)
    run_command(EXPORT, course)
    assert read_scores(course) == {"a": 3, "b": 2, "c": 2, "d": 3}


@pytest.mark.slow
def test_a_course_of_the_first_release_still_grades(tmp_path):
    shutil.unpack_archive(RELEASED_DIRECTORY / "course.zip", tmp_path)
    course = tmp_path / "course"
    run_command(GENERATE, course)
    release = course / "release" / "lesson_03" / NOTEBOOK_NAME
    submit_notebook(course, "released", release, get_answer_without_factor_2)
    submit_notebook(course, "own copy", NOTEBOOKS_DIRECTORY / NOTEBOOK_NAME, get_right_answer)
    assert "Kept" in run_command("gdlib assignments course 03", tmp_path)  # the changelog's step
    run_command(AUTOGRADE, course)
    run_command(EXPORT, course)
    assert read_scores(course) == {"released": 2, "own copy": 3}


def test_every_exercise_is_graded(tmp_path):
    cli.main(["assignments", str(tmp_path)])
    grade_ids = [
        cell.metadata.nbgrader.grade_id
        for path in tmp_path.glob("source/*/*")
        for cell in nbformat.read(path, 4).cells
        if cell.metadata.get("nbgrader", {}).get("grade")
    ]
    assert sorted(grade_ids) == sorted(index_exercises())


def test_an_instructors_edits_are_kept(tmp_path):
    cli.main(["assignments", str(tmp_path), "03"])
    source_path = tmp_path / "source" / "lesson_03" / NOTEBOOK_NAME
    source_path.write_text("the instructor's version")
    cli.main(["assignments", str(tmp_path), "03"])
    assert source_path.read_text() == "the instructor's version"
    assert (tmp_path / "nbgrader_config.py").read_text().count("configure(c)") == 1


def add_one_cell_assignment(course, source):
    path = course / "mine.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
    cli.main(["assignments", str(course), str(path)])
    return nbformat.read(course / "source" / "mine" / "mine.ipynb", 4).cells[0]


@pytest.mark.parametrize(
    "source",
    [
        "# Now try it.\ngd.exercises.f.check(f)  # here",
        "declared_above.require(f)",
        "%matplotlib inline\nverdict = gd.exercises.f.check(\n    f,\n)",
        "gd.exercises.load('assert f.check(g)  # a trial')\ngd.exercises.f.check(f)",
        'text = """\nf.check(g)\n"""\ngd.exercises.f.check(f)',
    ],
)
def test_a_check_is_found(tmp_path, source):
    metadata = add_one_cell_assignment(tmp_path, source).metadata.nbgrader
    assert metadata.grade
    assert metadata.grade_id == "f"


@pytest.mark.parametrize(
    ("source", "message"),
    [("# gd.exercises.f.check(f)", "nothing to grade"), ("a.check(f)\nb.check(g)", "its own cell")],
)
def test_an_assignment_needs_one_check_in_a_cell(tmp_path, source, message):
    with pytest.raises(SystemExit, match=message):
        add_one_cell_assignment(tmp_path, source)


def test_a_report_needs_graded_work(tmp_path):
    with pytest.raises(SystemExit, match="Run nbgrader autograde"):
        cli.main(["report", str(tmp_path)])
