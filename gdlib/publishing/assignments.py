"""Convert lessons to nbgrader assignments: one for each lesson, and one point for each exercise."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..lessons import NOTEBOOKS_DIRECTORY
from ..support.files import write_if_missing
from .notebooks import read_notebook, remove_lesson_links
from .syntax import find_graded_checks

BASE_CONFIG = b'c = get_config()\nc.CourseDirectory.course_id = "gradient_descent"\n'
GDLIB_CONFIG = b"\nfrom gdlib.publishing.grading import configure\n\nconfigure(c)\n"
REGION_MARKER = re.compile(r"^[ \t]*###\s*(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS)\b", re.I | re.M)
NBGRADER_SCHEMA_VERSION = 3
POINTS_PER_EXERCISE = 1


def add_assignment(solution_path: Path, course_directory: Path) -> tuple[Path, bool]:
    """Add a worked lesson to the course's `source` directory, unless it is there already.

    Returns:
        The assignment's notebook, and whether it was created.
    """
    notebook = read_notebook(solution_path)
    for cell in notebook.cells:
        # The build accepts a marker in any case, but nbgrader would release what it encloses.
        cell.source = REGION_MARKER.sub(lambda marker: marker[0].upper(), cell.source)
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
        else:
            cell.source = remove_lesson_links(cell.source)
    _add_grading_metadata(notebook, solution_path.name)
    _update_config(course_directory / "nbgrader_config.py")
    assignment_name = solution_path.stem
    if NOTEBOOKS_DIRECTORY in solution_path.parents:
        assignment_name = f"lesson_{solution_path.name[:2]}"
    path = course_directory / "source" / assignment_name / solution_path.name
    return path, write_if_missing(path, nbformat.writes(notebook).encode())


def build_nbgrader_metadata(grade_id: str, **settings: bool | float) -> NotebookNode:
    """Return a cell's `nbgrader` metadata. Flags that `settings` omits are false."""
    flags = {"grade": False, "solution": False, "locked": False, "task": False}
    return NotebookNode(
        {"schema_version": NBGRADER_SCHEMA_VERSION, "grade_id": grade_id, **flags, **settings}
    )


def _add_grading_metadata(notebook: NotebookNode, file_name: str) -> None:
    """Mark the answer cells as solutions, and the last check of each exercise as a test."""
    last_checks = {}
    for index, cell in enumerate(notebook.cells):
        checks = sorted(find_graded_checks(cell))
        is_answer = "BEGIN SOLUTION" in cell.source
        if len(checks) > 1 or (checks and is_answer):
            function_name = checks[0].function_name
            raise ValueError(f"{file_name}: give the check of {function_name} its own cell.")
        if is_answer:
            cell.metadata.nbgrader = build_nbgrader_metadata(f"answer_{index}", solution=True)
        elif checks:
            last_checks[checks[0].exercise_name] = (checks[0].function_name, cell)
    if not last_checks:
        raise ValueError(f"{file_name} has nothing to grade: no line ends in .check(function).")
    for function_name, cell in last_checks.values():
        cell.metadata.nbgrader = build_nbgrader_metadata(
            function_name, grade=True, locked=True, points=POINTS_PER_EXERCISE
        )


def _update_config(config_path: Path) -> None:
    """Create `nbgrader_config.py` if it is missing, and make it call `grading.configure`."""
    write_if_missing(config_path, BASE_CONFIG)
    if b"gdlib.publishing.grading" not in config_path.read_bytes():
        with config_path.open("ab") as config_file:
            config_file.write(GDLIB_CONFIG)
