"""Rewrite the errors in an executed submission, for the feedback and the class report."""

import re

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from .syntax import defines_name, find_checks, parse_cell

UNDEFINED_NAME = re.compile(r"name '(\w+)' is not defined")
TEMPORARY_FILE_NAME = re.compile(r"\([^()\s]+, (line \d+)\)$")  # ends a SyntaxError's message
VERDICT_ERROR_NAME = "NotRight"


def simplify_errors(code_cells: list[NotebookNode]) -> None:
    """Give each failed check its root cause, and reduce each traceback to the error's message.

    A traceback would show the grader's paths and the hidden tests.
    """
    for index, cell in enumerate(code_cells):
        is_check = is_grade(cell) and bool(find_checks(cell.source))
        if is_check or not is_grade(cell):
            # nbgrader gives no points to a test that writes to stderr, even if it only warns.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        if is_check:
            _report_root_cause(cell, code_cells[:index])
        for error in _get_errors(cell):
            error.evalue = TEMPORARY_FILE_NAME.sub(r"(\1)", error.evalue)
            prefix = "" if error.ename == VERDICT_ERROR_NAME else f"{error.ename}: "
            error.traceback = [prefix + error.evalue]


def _report_root_cause(check_cell: NotebookNode, earlier_cells: list[NotebookNode]) -> None:
    """If the check met an undefined name, report the error that prevented its definition."""
    for error in _get_errors(check_cell):
        undefined_name = UNDEFINED_NAME.search(error.evalue)
        if undefined_name is None:
            continue
        name = undefined_name[1]
        suspects = [cell for cell in earlier_cells if defines_name(cell.source, name)]
        if not suspects and name == find_checks(check_cell.source)[-1].function_name:
            # The error may be in the `def` line itself, in the cell just above the check.
            suspects = list(filter(_may_be_broken_answer, earlier_cells[-1:]))
        causes = [cause for cell in suspects if not is_grade(cell) for cause in _get_errors(cell)]
        if causes:
            error.ename = causes[-1].ename
            error.evalue = causes[-1].evalue


def _may_be_broken_answer(cell: NotebookNode) -> bool:
    """Return whether `cell` is marked as a solution, or has a syntax error."""
    return is_solution(cell) or parse_cell(cell.source) is None


def _get_errors(cell: NotebookNode) -> list[NotebookNode]:
    """Return the error outputs of `cell`."""
    return [output for output in cell.outputs if output.output_type == "error"]
