"""Read each student's result on each exercise from the notebooks that nbgrader has autograded."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from nbformat import NotebookNode, from_dict

# The message of `exercises.verdict.NotRight`.
VERDICT = re.compile(
    r"\w+ is (?P<status>incorrect|not attempted)(?:: (?P<mistake>[^\n]+))?\.\s"
    r"(?P<advice>.*?)(?:\n\n|\Z)",
    re.S,
)
DOES_NOT_RUN = "does not run"
MAX_MESSAGE_LENGTH = 200

type Outcome = Literal["right", "wrong", "open", "not graded"]


class Result(NamedTuple):
    """One student's result on one exercise. The fields are the columns of `report.csv`."""

    assignment: str
    exercise: str
    student: str
    result: Outcome
    mistake: str
    advice: str


def read_results(course_directory: Path) -> Iterator[Result]:
    """Yield a result for each exercise of each student who submitted its assignment."""
    for source_path in sorted(course_directory.glob("source/*/*.ipynb")):
        assignment = source_path.parent.name
        exercise_names = list(_read_test_cells(source_path))
        for student in _list_students(course_directory, assignment):
            directory = course_directory / "autograded" / student / assignment
            test_cells = _read_test_cells(directory / source_path.name)
            for name in exercise_names:
                yield Result(assignment, name, student, *_classify_cell(test_cells.get(name)))


def _list_students(course_directory: Path, assignment: str) -> list[str]:
    """Return the students who have a submitted or autograded directory for `assignment`."""
    paths = [*course_directory.glob("submitted/*/*"), *course_directory.glob("autograded/*/*")]
    return sorted({path.parent.name for path in paths if path.name == assignment})


def _read_test_cells(path: Path) -> dict[str, NotebookNode]:
    """Return the autograded cells of the notebook at `path` by grade id, if it exists."""
    if not path.exists():
        return {}
    test_cells = {}
    # Plain JSON, since validating each notebook would take most of the report's time.
    for cell in json.loads(path.read_bytes())["cells"]:
        metadata = cell["metadata"].get("nbgrader", {})
        if metadata.get("grade") and not metadata.get("solution"):
            test_cells[metadata["grade_id"]] = from_dict(cell)
    return test_cells


def _classify_cell(cell: NotebookNode | None) -> tuple[Outcome, str, str]:
    """Return the outcome of a test cell, with the mistake's name and advice if it is wrong."""
    if cell is None or not cell.get("execution_count"):
        return "not graded", "", ""
    error = next((output for output in cell.outputs if output.output_type == "error"), None)
    if error is None:
        return "right", "", ""
    verdict = VERDICT.match(error.evalue)
    if verdict is None:
        return "wrong", DOES_NOT_RUN, f"{error.ename}: {error.evalue[:MAX_MESSAGE_LENGTH]}"
    if verdict["status"] == "not attempted":
        return "open", "", ""
    return "wrong", verdict["mistake"] or "no known mistake", verdict["advice"]
