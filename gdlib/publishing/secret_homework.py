"""Keep the answers of a lesson that has a secret exercise away from students."""

import ast
from collections.abc import Collection, Iterator

from nbformat import NotebookNode

from .folds import remove_folds
from .predictions import INSTRUCTION
from .syntax import parse_statements

SECRET_INSTRUCTION = "*Decide before you read on.*"


def is_secret_check(cell: NotebookNode) -> bool:
    """Return whether `cell` loads an exercise inside a hidden test."""
    hidden_test = cell.source.partition("BEGIN HIDDEN TESTS")[2]
    return cell.cell_type == "code" and "gd.exercises.load(" in hidden_test


def is_secret_homework(notebook: NotebookNode) -> bool:
    """Return whether `notebook`, which must still have its hidden tests, has a secret exercise."""
    return any(map(is_secret_check, notebook.cells))


def remove_written_answers(notebook: NotebookNode) -> None:
    """Remove the folds from `notebook` in place, leaving each prediction its bare options."""
    for cell in notebook.cells:
        if cell.cell_type != "code":
            cell.source = remove_folds(cell.source).replace(INSTRUCTION, SECRET_INSTRUCTION)


def reject_secret_references(cells: list[NotebookNode], secret_names: Collection[str]) -> None:
    """Raise `ValueError` if a cell that students run asks gdlib for a secret exercise."""
    nodes = [
        node
        for cell in cells
        if cell.cell_type == "code"
        for statement in parse_statements(cell.source.partition("### BEGIN HIDDEN TESTS")[0])
        for node in ast.walk(statement)
    ]
    for name in _find_progress_names(nodes):
        if name in secret_names:
            raise ValueError(
                f"progress(...) names {name!r}, a secret exercise, which the student's notebook "
                "cannot load. Remove it from progress(...)."
            )
    for node in nodes:
        if isinstance(node, ast.Attribute) and node.attr in secret_names:
            expression = ast.unparse(node)
            if expression.endswith(f"exercises.{node.attr}"):
                raise ValueError(
                    f"A cell uses {expression}, a secret exercise, which the student's notebook "
                    "cannot load. Remove it, also from progress(...)."
                )


def _find_progress_names(nodes: list[ast.AST]) -> Iterator[object]:
    """Yield the constants that the calls of `progress` among `nodes` may be given."""
    for node in nodes:
        match node:
            case ast.Call(func=ast.Attribute(attr="progress") | ast.Name(id="progress")):
                # A variable's value is not known here, so it could be any constant in the lesson.
                has_only_constants = all(isinstance(each, ast.Constant) for each in node.args)
                candidates = node.args if has_only_constants else nodes
                yield from (each.value for each in candidates if isinstance(each, ast.Constant))
