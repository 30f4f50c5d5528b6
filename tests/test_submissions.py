"""Edited and damaged submissions of a small assignment, which is quick to run."""

import copy
import json
import random
import shutil
from contextlib import suppress

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from nbgrader.api import Gradebook
from nbgrader.utils import is_grade

from gdlib.commands import cli
from gdlib.publishing.assignments import build_nbgrader_metadata
from gdlib.publishing.editions import remove_answers
from gdlib.publishing.master import load_master
from gdlib.publishing.submissions import rebuild_cells
from tests.support.manual import run_command
from tests.support.submissions import fill_answers, read_csv_rows, read_feedback, read_scores

# A stand-in for the checker that raises as it does under nbgrader, and imports at once.
EXERCISES_MODULE = """\
class Exercise:
    def __init__(self, expected):
        self.expected = expected

    def check(self, function):
        assert function(3) == self.expected

double = Exercise(6)
quadruple = Exercise(12)
"""
RIGHT_ANSWERS = {
    "double": "def double(x):\n    total = math.fsum([x, x])\n    return total",
    "quadruple": "def quadruple(x):\n    total = math.fsum([x, x])\n    return add(total, total)",
}
WRONG_ANSWERS = {name: code.replace("[x, x]", "[x]") for name, code in RIGHT_ANSWERS.items()}
CELL_FACTORIES = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}


def build_lesson():
    cells = [new_code_cell("import math\n\nimport marks\n\n\ndef add(a, b):\n    return a + b")]
    for name, answer in RIGHT_ANSWERS.items():
        header, body = answer.split("\n", 1)
        cells += [
            new_markdown_cell(f"### Exercise\n\n- Write `{name}`, which isn't\n  hard."),
            new_code_cell(f"{header}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"),
            new_code_cell(f"marks.{name}.check({name})"),
        ]
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernelspec})


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course")
    nbformat.write(build_lesson(), directory / "small.ipynb")
    cli.main(["assignments", str(directory), str(directory / "small.ipynb")])
    (directory / "source" / "small" / "marks.py").write_text(EXERCISES_MODULE)
    run_command("nbgrader generate_assignment small", directory)
    return directory


@pytest.fixture(scope="module")
def master(course):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        record = gradebook.find_notebook("small", "small")
        return load_master(record, course / "source" / "small" / "small.ipynb")


@pytest.fixture(params=["release", "own copy"])
def blank_notebook(request, course, monkeypatch):
    monkeypatch.syspath_prepend(course / "source" / "small")
    if request.param == "release":
        return nbformat.read(course / "release" / "small" / "small.ipynb", 4)
    return remove_answers(build_lesson())


def grade_in_process(cells, master):
    """Return whether each test passes, running the rebuilt cells as nbgrader would."""
    namespace = {}
    results = {}
    for cell in rebuild_cells(cells, master):
        has_passed = False
        if cell.cell_type == "code":
            with suppress(Exception):
                exec(cell.source, namespace)
                has_passed = True
        if is_grade(cell):
            assert cell.metadata.nbgrader.grade_id not in results
            results[cell.metadata.nbgrader.grade_id] = has_passed
    return results


def recreate_cell(cell, cell_type=None, source=None):
    create_cell = CELL_FACTORIES[cell_type or cell.cell_type]
    return create_cell(source or cell.source, metadata=copy.deepcopy(cell.metadata))


def copy_cell(cells, index, rng):
    cells.insert(rng.randrange(len(cells) + 1), copy.deepcopy(cells[index]))


def move_cell(cells, index, rng):
    cell = cells.pop(index)
    cells.insert(rng.randrange(len(cells) + 1), cell)


def delete_cell_without_answer(cells, index, rng):
    if "fsum" not in cells[index].source:
        del cells[index]


def merge_cell(cells, index, rng):
    pair = cells[index : index + 2]
    source = "\n\n".join(cell.source for cell in pair)
    cells[index : index + 2] = [recreate_cell(rng.choice(pair), source=source)]


def retype_cell(cells, index, rng):
    cells[index] = recreate_cell(cells[index], rng.choice(list(CELL_FACTORIES)))


@pytest.mark.parametrize("seed", range(5))
def test_random_edits_change_no_mark(blank_notebook, master, seed):
    rng = random.Random(seed)
    edits = [copy_cell, move_cell, delete_cell_without_answer, merge_cell, retype_cell]
    for _ in range(40):
        expected = {name: rng.random() < 0.7 for name in RIGHT_ANSWERS}
        answers = {
            name: (RIGHT_ANSWERS if is_right else WRONG_ANSWERS)[name]
            for name, is_right in expected.items()
        }
        cells = fill_answers(copy.deepcopy(blank_notebook), answers.get).cells
        for edit in rng.choices(edits, k=rng.randint(1, 4)):
            edit(cells, rng.randrange(len(cells)), rng)
        assert grade_in_process(cells, master) == expected, cells


@pytest.mark.parametrize("answers", [RIGHT_ANSWERS, WRONG_ANSWERS])
def test_a_split_at_any_token_changes_no_mark(blank_notebook, master, answers):
    cells = fill_answers(blank_notebook, answers.get).cells
    source = cells[2].source
    for offset in [index + 1 for index, character in enumerate(source) if character in " \n(:"]:
        # As JupyterLab does, this drops the line breaks at the split.
        sources = [source[:offset].strip("\n"), source[offset:].strip("\n")]
        fragments = [recreate_cell(cells[2], source=part) for part in sources]
        results = grade_in_process([*cells[:2], *fragments, *cells[3:]], master)
        assert results["double"] == (answers is RIGHT_ANSWERS), sources


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("right stub check", True),
        ("stub check right", True),
        ("wrong right check", True),
        ("right wrong check", False),
        ("right check wrong", True),
        ("wrong check right check", True),
        ("right disabled_wrong check", True),
        ("wrong disabled_right check", False),
        ("check", False),
        ("stub", False),
    ],
)
def test_of_several_versions_the_last_attempt_above_the_check_counts(
    blank_notebook, master, layout, expected
):
    stub, check = blank_notebook.cells[2:4]
    cells = {"stub": stub, "check": check}
    for name, answers in {"right": RIGHT_ANSWERS, "wrong": WRONG_ANSWERS}.items():
        cells[name] = recreate_cell(stub, source=answers["double"])
        cells[f"disabled_{name}"] = recreate_cell(cells[name], "raw")
    assert grade_in_process([cells[name] for name in layout.split()], master)["double"] == expected


@pytest.mark.parametrize(
    "source_format",
    [
        '{right}\n"""\n{wrong}\n"""',
        '"""\n{wrong}\nmarks.double.check(double)\n"""\n{right}',
        "def quadruple(x):\n    return 4 * x\n@staticmethod\n{right}",
    ],
)
def test_a_string_or_a_decorator_is_not_split_from_its_code(blank_notebook, master, source_format):
    source = source_format.format(right=RIGHT_ANSWERS["double"], wrong=WRONG_ANSWERS["double"])
    blank_notebook.cells[2].source = source
    assert grade_in_process(blank_notebook.cells, master)["double"]


def test_a_version_in_a_string_is_not_an_attempt(blank_notebook, master):
    blank_notebook.cells[2].source = f'"""\n{WRONG_ANSWERS["double"]}\n"""'
    blank_notebook.cells.append(new_code_cell(RIGHT_ANSWERS["double"]))
    assert grade_in_process(blank_notebook.cells, master)["double"]


@pytest.mark.parametrize("repeated_text", ["-", "1+"])
def test_a_cell_too_deep_to_parse_costs_no_marks(blank_notebook, master, repeated_text):
    cells = fill_answers(blank_notebook, RIGHT_ANSWERS.get).cells
    cells.append(new_code_cell(repeated_text * 100_000 + "1"))
    assert all(grade_in_process(cells, master).values())


def test_a_check_waits_for_a_function_that_was_moved_below_it(blank_notebook, master):
    answers = RIGHT_ANSWERS | {"quadruple": "def quadruple(x):\n    return double(double(x))"}
    cells = fill_answers(blank_notebook, answers.get).cells
    cells.append(cells.pop(2))
    assert grade_in_process(cells, master) == {"double": True, "quadruple": True}


def submit(course, student, answers, edit=None):
    """Submit the release with `answers`, after `edit` has changed its JSON in place."""
    notebook = nbformat.read(course / "release" / "small" / "small.ipynb", 4)
    fill_answers(notebook, answers.get)
    if edit:
        edit(notebook)
    path = course / "submitted" / student / "small" / "small.ipynb"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(notebook))
    return path


def damage_metadata(notebook):
    del notebook.metadata["kernelspec"]
    notebook.cells.insert(2, copy.deepcopy(notebook.cells[2]))
    notebook.cells[0].metadata.nbgrader = {}
    notebook.cells[1].metadata.nbgrader = "text"
    notebook.cells[3].metadata.nbgrader.schema_version = 99
    notebook.cells[4].metadata.nbgrader.update(schema_version=1, points=50)
    notebook.cells[-1].metadata.tags = ["skip-execution"]
    for cell in notebook.cells:
        cell.id = "same"


def insert_runaway_cells(notebook):
    sources = ["import os; os._exit(1)", "exit()", "for _ in range(9): print('x' * 10**6, flush=1)"]
    notebook.cells[1:1] = map(new_code_cell, sources)


def replace_all_cells(notebook):
    notebook.cells = [new_code_cell("print('another course')")]
    notebook.metadata.kernelspec.name = "ir"


@pytest.fixture(scope="module")
def graded_course(course, tmp_path_factory):
    course = shutil.copytree(course, tmp_path_factory.mktemp("graded") / "course")
    submit(course, "corrupt", RIGHT_ANSWERS).write_text('{"cells": [')
    submit(course, "foreign", RIGHT_ANSWERS, replace_all_cells)
    one_wrong = RIGHT_ANSWERS | {"quadruple": WRONG_ANSWERS["quadruple"]}
    submit(course, "metadata", one_wrong, damage_metadata)
    broken_answers = {
        "double": "def double(x)\n    return 2 * x",
        "quadruple": "import nothing_of_the_kind\n" + RIGHT_ANSWERS["quadruple"],
    }
    submit(course, "broken", broken_answers)
    fatal_answer = {"double": "def double(x):\n    import os; os._exit(1)"}
    submit(course, "runaway", RIGHT_ANSWERS | fatal_answer, insert_runaway_cells)
    run_command("nbgrader autograde small", course, expected_status=1)  # it lists "corrupt"
    run_command("nbgrader generate_feedback small", course)
    run_command("nbgrader export", course)
    return course


def test_no_submission_affects_another(graded_course):
    expected = {"broken": 0, "corrupt": 0, "foreign": 0, "metadata": 1, "runaway": 1}
    assert read_scores(graded_course) == expected
    assert "no marks for corrupt." in run_command("gdlib report .", graded_course)


def test_output_is_limited(graded_course):
    assert (graded_course / "autograded/runaway/small/small.ipynb").stat().st_size < 3e6


def test_the_error_that_stopped_an_answer_is_reported(graded_course):
    cli.main(["report", str(graded_course)])
    rows = read_csv_rows(graded_course / "report" / "report.csv")
    advice = {(row["student"], row["exercise"]): row["advice"] for row in rows}
    assert advice["broken", "double"] == "SyntaxError: expected ':' (line 1)"
    assert advice["broken", "quadruple"].startswith("ModuleNotFoundError")
    assert advice["runaway", "double"].startswith("DeadKernelError")
    assert advice["foreign", "double"].startswith("NameError")
    feedback = read_feedback(graded_course, "broken")
    assert "SyntaxError" in feedback
    assert "NameError" not in feedback


@pytest.mark.slow
def test_an_instructors_own_nbgrader_cells_and_a_blocked_kernel(course, tmp_path):
    course = shutil.copytree(course, tmp_path / "course")
    source_path = course / "source" / "small" / "small.ipynb"
    notebook = nbformat.read(source_path, 4)
    extra_cells = {
        "data": (new_code_cell("limit = 7"), {"locked": True}),
        "plain": (new_code_cell("assert double(3) < limit"), {"grade": True, "points": 2}),
        "essay": (new_markdown_cell("Why?"), {"grade": True, "solution": True, "points": 4}),
        "task": (new_markdown_cell("Tidy up."), {"task": True, "locked": True, "points": 8}),
    }
    for grade_id, (cell, settings) in extra_cells.items():
        cell.metadata.nbgrader = build_nbgrader_metadata(grade_id, **settings)
        notebook.cells.append(cell)
    nbformat.write(notebook, source_path)
    run_command("nbgrader generate_assignment small --force", course)

    def edit(submission):
        data, _, essay, _ = submission.cells[-4:]
        data.source = "limit = 0"
        submission.cells.append(copy.deepcopy(essay))
        essay.source = "Because."
        blocker = "import signal, time\nsignal.signal(2, signal.SIG_IGN)\ntime.sleep(600)"
        submission.cells.insert(0, new_code_cell(blocker))

    submit(course, "student", RIGHT_ANSWERS, edit)
    run_command("nbgrader autograde small --Execute.timeout=10 --Execute.iopub_timeout=10", course)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        grades = gradebook.find_submission_notebook("small", "small", "student").grades
        scores = {grade.name: grade.auto_score for grade in grades}
    assert scores == {"double": 1, "quadruple": 1, "plain": 2, "essay": None, "task": None}
