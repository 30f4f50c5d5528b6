"""Find exercise checks and function definitions in the source of a code cell."""

import ast
import re
import warnings
from typing import NamedTuple

from nbformat import NotebookNode

MAGIC_LINE = re.compile(r"^([ \t]*)(?:\w+ *= *)?[%!].*", re.M)
CHECK_METHODS = ("check", "require")


class Check(NamedTuple):
    """A statement such as `gd.exercises.EXERCISE_NAME.check(FUNCTION_NAME)`."""

    exercise_name: str
    function_name: str


def parse_cell(source: str) -> ast.Module | None:
    """Parse `source`, reading IPython's magics as `pass`. Return None on a syntax error."""
    for candidate in (source, MAGIC_LINE.sub(r"\1pass", source)):
        try:
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                module = ast.parse(candidate)
                # Only the compiler rejects a `return` outside a function.
                compile(module, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                return module
        except SyntaxError, RecursionError, MemoryError:  # the last two for too deep a nesting
            continue
    return None


def parse_statements(source: str) -> list[ast.stmt]:
    """Return the top-level statements of `source`, or none if it has a syntax error."""
    module = parse_cell(source)
    return module.body if module else []


def find_continuation_lines(source: str) -> set[int]:
    """Return the numbers, from 1, of the lines that continue a top-level statement of `source`."""
    line_numbers: set[int] = set()
    for statement in parse_statements(source):
        line_numbers.update(range(statement.lineno + 1, (statement.end_lineno or 0) + 1))
    return line_numbers


def find_checks(source: str) -> list[Check]:
    """Return the checks that are top-level statements of `source`, in order."""
    checks = []
    for statement in parse_statements(source):
        match statement:
            case ast.Expr(value=call) | ast.Assign(value=call) | ast.Assert(test=call):
                if check := _parse_check(call):
                    checks.append(check)
    return checks


def find_graded_checks(cell: NotebookNode) -> set[Check]:
    """Return the checks in `cell`, except demonstrations on a function that the cell gives."""
    if cell.cell_type != "code":
        return set()
    checks = set(find_checks(cell.source))
    if "BEGIN SOLUTION" in cell.source:
        return checks
    return {check for check in checks if not defines_name(cell.source, check.function_name)}


def defines_name(source: str, name: str) -> bool:
    """Return whether a line of `source` starts a top-level definition of `name`.

    This searches the text, so that it also finds a definition that has a syntax error. One
    that is commented out in a multi-line string does not count.
    """
    name = re.escape(name)
    matches = re.finditer(rf"^(?:(?:def|class) +{name}\b|{name} *=(?!=))", source, re.M)
    line_numbers = {source.count("\n", 0, match.start()) + 1 for match in matches}
    return bool(line_numbers and line_numbers - find_continuation_lines(source))


def find_called_names(source: str) -> set[str]:
    """Return the global names that `source` calls as functions."""
    nodes = [node for statement in parse_statements(source) for node in ast.walk(statement)]
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    parameter_names = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {callee.id for callee in callees if isinstance(callee, ast.Name)} - parameter_names


def _parse_check(expression: ast.expr) -> Check | None:
    """Return the check that `expression` is, or None."""
    match expression:
        case ast.Call(
            func=ast.Attribute(
                value=ast.Name(id=exercise_name) | ast.Attribute(attr=exercise_name), attr=method
            ),
            args=[ast.Name(id=function_name)],
        ) if method in CHECK_METHODS:
            return Check(exercise_name, function_name)
    return None
