"""Generate the notebook cells for an exercise from the file that declares it."""

import ast
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ..exercises import catalogue
from ..lessons import SOURCE_DIRECTORY

PUBLIC_FILE_NAME = "exercises.py"
SECRET_FILE_NAME = "secret.py"


def build_exercise_cells(name: str, source_directory: Path) -> list[NotebookNode]:
    """Return the answer cell and the check cell of the exercise `name`.

    A lesson from outside the course also embeds the declaring file: in a collapsed cell, or for
    a secret exercise in a hidden test.
    """
    path = _find_declaring_file(name, source_directory)
    code = path.read_text("utf-8-sig")
    answer_cell = new_code_cell(_extract_answer(name, code))
    check = f"gd.exercises.{name}.check({name})"
    loader = f"import gdlib as gd\n\ngd.exercises.load({code!r})"
    if path.name == SECRET_FILE_NAME:
        notice = f"# {name} is checked when your work is graded."
        lines = [notice, "### BEGIN HIDDEN TESTS", loader, check, "### END HIDDEN TESTS"]
        return [answer_cell, new_code_cell("\n".join(lines))]
    if source_directory.parent != SOURCE_DIRECTORY:
        loader_cell = new_code_cell(
            f"# Run this cell to load the exercise's check.\n{loader}",
            metadata={"tags": ["checker"]},
        )
        return [loader_cell, answer_cell, new_code_cell(check)]
    owner = catalogue.index_exercises().get(name, source_directory)
    if owner != source_directory:
        raise ValueError(f"{owner.name} already has an exercise {name!r}. Choose another name.")
    return [answer_cell, new_code_cell(check)]


def list_declared_exercises(path: Path) -> list[str]:
    """Return the names of the exercises in the file at `path`, or none if it does not exist."""
    if not path.exists():
        return []
    return catalogue.DECLARATION.findall(path.read_text("utf-8-sig"))


def _find_declaring_file(name: str, source_directory: Path) -> Path:
    """Return the file in `source_directory` that declares the exercise `name`."""
    candidates = [source_directory / PUBLIC_FILE_NAME, source_directory / SECRET_FILE_NAME]
    paths = [path for path in candidates if name in list_declared_exercises(path)]
    if not paths:
        raise ValueError(f"Neither exercises.py nor secret.py declares an exercise {name!r}.")
    if len(paths) > 1:
        raise ValueError(
            f"Both exercises.py and secret.py declare {name!r}, and exercises.py is published. "
            "Remove it from one of them."
        )
    return paths[0]


def _extract_answer(name: str, code: str) -> str:
    """Return the function `name`, with all below its docstring marked as the solution."""
    functions = [node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef)]
    function = next(function for function in functions if function.name == name)
    lines = code.splitlines()[: function.end_lineno]
    first_statement = function.body[1 if ast.get_docstring(function) else 0]
    body_index = first_statement.lineno - 1
    # A comment above the first statement is part of the answer, even across blank lines.
    for index in reversed(range(body_index)):
        if lines[index].lstrip().startswith("#"):
            body_index = index
        elif lines[index].strip():
            break
    header = lines[function.lineno - 1 : body_index]
    if not header:
        raise ValueError(f"The body of {name} must start on a line of its own.")
    body = lines[body_index:]
    return "\n".join([*header, "    ### BEGIN SOLUTION", *body, "    ### END SOLUTION"])
