"""Find out what an answer's results cannot show, from its source and from its calls."""

import ast
import inspect
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType

from ..support.tracebacks import is_exercise_file, is_user_file

type Definition = ast.FunctionDef | ast.Lambda

SIZE_ATTRIBUTES = ("shape", "size")


def is_untouched(function: Callable, error: BaseException) -> bool:
    """Return whether `error` shows that `function` is still the stub that the student was given."""
    if not isinstance(error, NotImplementedError):
        return False
    stack = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    raising_code = stack[-1]
    if not _is_stub(raising_code):
        return False
    if inspect.isfunction(function):
        undecorated = inspect.unwrap(function)
        if getattr(undecorated, "__code__", None) is raising_code:
            return True
    # Code of the student's that calls an earlier exercise's stub is an attempt.
    return not any(is_user_file(code.co_filename) for code in stack[:-1])


def may_ignore_argument(function: Callable, index: int) -> bool:
    """Return False if the source of `function` uses the values of the argument at `index`.

    Taking its length or shape uses no values. Without source, only the results can tell.
    """
    if not inspect.isfunction(function):
        return False
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or index >= code.co_argcount:
        return False
    definition = _find_definition(code)
    if definition is None:
        return True
    for reference in _iterate_value_references(definition):
        if reference.id == code.co_varnames[index]:
            return isinstance(reference.ctx, ast.Store)  # overwritten before any use
    return True


@contextmanager
def record_calls(
    functions: Sequence[Callable], observe: Callable | None
) -> Iterator[list[CodeType]]:
    """Yield a list of the calls of `functions`, except those by `observe` or an exercise file."""
    watched_code_ids = {id(function.__code__) for function in functions}
    observe_code = getattr(observe, "__code__", None)
    calls: list[CodeType] = []

    def record_call(frame: FrameType, event: str, argument: object) -> None:
        if event != "call" or id(frame.f_code) not in watched_code_ids or frame.f_back is None:
            return
        caller = frame.f_back.f_code
        if caller is not observe_code and not is_exercise_file(caller.co_filename):
            calls.append(frame.f_code)

    previous_profiler = sys.getprofile()
    sys.setprofile(record_call)
    try:
        yield calls
    finally:
        sys.setprofile(previous_profiler)


def _is_stub(code: CodeType) -> bool:
    """Return whether a function holds only a `raise`, apart from a docstring, `...` or `pass`."""
    definition = _find_definition(code)
    if definition is None:
        has_variables = code.co_nlocals > code.co_argcount + code.co_kwonlyargcount
        is_generator = code.co_flags & inspect.CO_GENERATOR
        return code.co_names == ("NotImplementedError",) and not (has_variables or is_generator)
    if isinstance(definition, ast.Lambda):
        return False
    statements = [statement for statement in definition.body if not _is_placeholder(statement)]
    return len(statements) == 1 and isinstance(statements[0], ast.Raise)


def _is_placeholder(statement: ast.stmt) -> bool:
    """Return whether `statement` has no effect: `pass`, `...` or a docstring."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass)


def _iterate_value_references(node: ast.AST) -> Iterator[ast.Name]:
    """Yield the variables under `node` in evaluation order, except where only a size is taken."""
    children: list[ast.AST] = []
    match node:
        case ast.Name():
            yield node
        case ast.Attribute(value=ast.Name(), attr=attribute) if attribute in SIZE_ATTRIBUTES:
            pass
        case ast.Call(func=ast.Name(id="len"), args=[ast.Name()]):
            pass
        case ast.AugAssign(target=ast.Name(id=name)):
            children = [ast.Name(name, ast.Load()), node.value]
        case ast.Assign():
            children = [node.value, *node.targets]
        case ast.For() | ast.comprehension():
            children = [node.iter, *ast.iter_child_nodes(node)]
        case _:
            children = list(ast.iter_child_nodes(node))
    for child in children:
        yield from _iterate_value_references(child)


def _find_definition(code: CodeType) -> Definition | None:
    """Return the syntax tree of a function in a file or a notebook cell, or None without source."""
    source = "".join(linecache.getlines(code.co_filename))
    candidates = _index_definitions(source).get((code.co_name, code.co_firstlineno), [])
    if len(candidates) <= 1:
        return next(iter(candidates), None)
    # Several lambdas begin on this line. The index lists outer ones first.
    for candidate in reversed(candidates):
        if isinstance(candidate, ast.Lambda) and _contains_code(candidate.body, code):
            return candidate
    return None


def _contains_code(expression: ast.expr, code: CodeType) -> bool:
    """Return whether all the source that `code` was compiled from lies inside `expression`."""
    start = (expression.lineno, expression.col_offset)
    end = (expression.end_lineno or 0, expression.end_col_offset or 0)
    for line, end_line, column, end_column in code.co_positions():
        if line is None or end_line is None or column is None or not end_column:
            continue  # an instruction that the compiler added
        if (line, column) < start or (end_line, end_column) > end:
            return False
    return True


@lru_cache(maxsize=8)
def _index_definitions(source: str) -> dict[tuple[str, int], list[Definition]]:
    """Index the functions in `source` by name and first line, as their code objects give them."""
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            tree = ast.parse(source)
    except SyntaxError:  # the file was edited after the function was defined
        return {}
    index: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            index.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            first_node = node.decorator_list[0] if node.decorator_list else node
            index.setdefault((node.name, first_node.lineno), []).append(node)
    return index
