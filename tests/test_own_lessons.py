"""An instructor's own lesson, from the manual's example."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from gdlib.commands import cli
from gdlib.publishing.editions import remove_answers
from tests.support.lessons import NOTEBOOKS, ROOT
from tests.support.manual import read_commands, replace_in_file, run_command, save_example_lesson


@pytest.mark.parametrize("name", ["rms", "standardize"])
def test_the_students_notebook_works_alone(tmp_path, name):
    lesson = save_example_lesson(tmp_path)
    for file in lesson.iterdir():
        replace_in_file(file, "rms", name)
    run_command(*read_commands("writing.md", "A small, whole lesson"), tmp_path)
    notebook = nbformat.read(tmp_path / "my-lessons" / "30_spread.ipynb", 4)
    shutil.rmtree(tmp_path / "my-lessons")
    (answer,) = [cell for cell in notebook.cells if "YOUR CODE HERE" in cell.source]
    answer.source = f"def {name}(v):\n    return np.mean(v * v)"
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = str([cell.get("outputs") for cell in notebook.cells])
    assert "Not yet: no root" in outputs
    assert f"not right yet: {name}" in outputs


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('slide="same"', 'slide="next"', "slide='next' must be"),
        ('exercise="rms"', 'exercise="rmse"', "declares an exercise 'rmse'"),
        ("[3.66, slope]", "[3.66, slop]", "(?s)the lab tilt fails.*slop"),
        ("import numpy as np", "import numpy as np\n# BEGIN SOLUTION", "has no partner"),
        ("import numpy as np", "import os; os._exit(1)", "could not be run: Kernel died"),
    ],
)
def test_a_fault_stops_the_build_and_is_named(tmp_path, old, new, message):
    replace_in_file(save_example_lesson(tmp_path) / "lesson.py", old, new)
    with pytest.raises(SystemExit, match=message):
        cli.main(["build", str(tmp_path / "my-lessons")])
    assert not list(tmp_path.rglob("*.ipynb"))


def test_a_misplaced_lesson_is_told_where_it_belongs(tmp_path):
    lesson = save_example_lesson(tmp_path)
    with pytest.raises(SystemExit, match="two digits and words"):
        cli.main(["build", str(lesson.rename(lesson.with_name("my topic")))])
    with pytest.raises(SystemExit, match="source/NN_name/lesson.py"):
        cli.main(["build", str(tmp_path)])


@pytest.mark.parametrize(
    "end", ["### END SOLUTION ", "###END SOLUTION\t# done", "### end solution"]
)
def test_a_loosely_typed_mark_still_hides_the_answer(end):
    cell = nbformat.v4.new_code_cell(f"def f():\n\t### BEGIN SOLUTION \n\treturn 42\n\t{end}\nf()")
    (student,) = remove_answers(nbformat.v4.new_notebook(cells=[cell])).cells
    assert student.source == "def f():\n\t# YOUR CODE HERE\n\traise NotImplementedError\nf()"


def test_in_a_clone_one_lessons_exercises_never_harm_anothers(tmp_path):
    shutil.copytree(ROOT / "gdlib", tmp_path / "gdlib")
    source = shutil.copytree(NOTEBOOKS / "source", tmp_path / "notebooks" / "source")
    example = save_example_lesson(tmp_path)
    shutil.copytree(example, source / "30_spread")
    conflicting_lesson = shutil.copytree(example, source / "31_clash")
    for file in conflicting_lesson.iterdir():
        replace_in_file(file, "rms", "mean_square")
    replace_in_file(
        conflicting_lesson / "exercises.py", "import numpy", "import nothing_of_the_kind"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "NBGRADER_EXECUTION": "autograde"}

    def run_python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)

    process = run_python(
        "-c",
        "from gdlib import exercises as e\n"
        "e.mean_square.check(lambda v: (v * v).mean())\n"
        "e.rms.check(lambda v: (v * v).mean() ** 0.5)",
    )
    assert process.returncode == 0, process.stderr
    assert (
        b"00_start_here already has an exercise" in run_python("-m", "gdlib", "build", "31").stderr
    )
