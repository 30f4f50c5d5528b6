"""Load the instructor's version of an assignment notebook, against which submissions are read."""

import ast
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Notebook as GradebookNotebook
from nbgrader.utils import is_grade, is_solution

from .assignments import build_nbgrader_metadata
from .notebooks import get_code_cells, read_notebook
from .syntax import Check, find_checks, parse_statements


@dataclass
class Master:
    """What grading needs to know about an assignment notebook.

    Attributes:
        cells: The cells that nbgrader recorded at release, by grade id, with hidden tests.
        checks: For each test cell that checks an exercise, its check, by grade id.
        given_sources: The source of each code cell that is neither an answer nor a test.
        prose_lines: The non-blank lines of the Markdown cells.
    """

    cells: dict[str, NotebookNode]
    checks: dict[str, Check]
    given_sources: list[str]
    prose_lines: set[str]

    @property
    def function_names(self) -> set[str]:
        """The names of the functions that students write."""
        return {check.function_name for check in self.checks.values()}

    def list_setup_statements(self) -> list[str]:
        """Return the given imports, helper functions and `exercises.load` calls, in order."""
        statements = [
            ast.unparse(statement)
            for source in self.given_sources
            for statement in parse_statements(source)
            if self._is_setup_statement(statement)
        ]
        return list(dict.fromkeys(statements))

    def _is_setup_statement(self, statement: ast.stmt) -> bool:
        """Return whether an answer or a check may depend on `statement`, which is no answer."""
        match statement:
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                return self.function_names.isdisjoint(each.asname or each.name for each in aliases)
            case ast.FunctionDef(name=name, decorator_list=[]):
                return name not in self.function_names
            case ast.Expr(value=ast.Call(func=function)):
                return ast.unparse(function) == "gd.exercises.load"
        return False


def load_master(record: GradebookNotebook, source_path: Path) -> Master:
    """Combine the gradebook's `record` of a notebook with its other cells, from `source_path`."""
    cells = _rebuild_recorded_cells(record)
    checks = {}
    for grade_id, cell in cells.items():
        if is_autograded(cell) and (cell_checks := find_checks(cell.source)):
            checks[grade_id] = cell_checks[-1]
    # nbgrader itself can grade from the gradebook alone.
    notebook = read_notebook(source_path) if source_path.exists() else new_notebook()
    given_sources = [
        cell.source
        for cell in get_code_cells(notebook)
        if not is_solution(cell) and not is_grade(cell)
    ]
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return Master(cells, checks, given_sources, set(filter(str.strip, prose.splitlines())))


def is_autograded(cell: NotebookNode) -> bool:
    """Return whether `cell` is a test, whose outputs decide its points."""
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def _rebuild_recorded_cells(record: GradebookNotebook) -> dict[str, NotebookNode]:
    """Return the cells that the gradebook stores for a notebook, by grade id."""
    points = {cell.name: cell.max_score for cell in [*record.grade_cells, *record.task_cells]}
    task_ids = {cell.name for cell in record.task_cells}
    solution_ids = {cell.name for cell in record.solution_cells}
    cells = {}
    for stored_cell in record.source_cells:
        grade_id = stored_cell.name
        create_cell = new_code_cell if stored_cell.cell_type == "code" else new_markdown_cell
        cell = create_cell(stored_cell.source)
        cell.metadata.nbgrader = build_nbgrader_metadata(
            grade_id,
            grade=grade_id in points and grade_id not in task_ids,
            solution=grade_id in solution_ids,
            locked=stored_cell.locked,
            task=grade_id in task_ids,
        )
        if grade_id in points:
            cell.metadata.nbgrader.points = points[grade_id]
        cells[grade_id] = cell
    return cells
