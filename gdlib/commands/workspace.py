"""A student's directory of notebooks. Nothing here ever replaces a file that exists."""

import json
import os
from itertools import count
from pathlib import Path

from ..lessons import NOTEBOOKS_DIRECTORY
from ..support.files import write_if_missing
from .selection import NOTEBOOK_GLOB, list_lessons

# `gdlib start` sets it, so that commands typed in JupyterLab's terminal use the same directory.
WORKSPACE_VARIABLE = "GDLIB_FOLDER"


def get_default_workspace() -> Path:
    """Return the directory that `gdlib start` uses when it is given none."""
    return Path.home() / "gradient-descent-notebooks"


def find_current_workspace() -> Path:
    """Return the working directory if it holds a student's lessons, else JupyterLab's root."""
    directory = Path.cwd()
    if directory.name == "solutions":
        directory = directory.parent
    if directory != NOTEBOOKS_DIRECTORY and any(directory.glob(NOTEBOOK_GLOB)):
        return directory
    return Path(os.environ.get(WORKSPACE_VARIABLE) or get_default_workspace())


def copy_missing_lessons(source_directory: Path, workspace: Path) -> int:
    """Copy the lessons and the glossary that `workspace` lacks, and return the lesson count."""
    added_count = 0
    # In reverse, so that lesson 00 has the latest modification time among untouched notebooks.
    for path in reversed(list_lessons(source_directory)):
        if write_if_missing(workspace / path.name, path.read_bytes()):
            added_count += 1
    glossary = NOTEBOOKS_DIRECTORY / "glossary.ipynb"
    write_if_missing(workspace / glossary.name, glossary.read_bytes())
    return added_count


def create_fresh_copy(lesson: Path, workspace: Path) -> Path:
    """Copy `lesson` into `workspace` under the first unused name, and return the copy's path."""
    content = lesson.read_bytes()
    path = workspace / lesson.name
    copy_numbers = count(1)
    while not write_if_missing(path, content):
        number = next(copy_numbers)
        suffix = "_fresh" if number == 1 else f"_fresh_{number}"
        path = workspace / f"{lesson.stem}{suffix}.ipynb"
    return path


def find_last_edited_lesson(workspace: Path) -> Path:
    """Return the lesson that the student edited or ran last, or else the first lesson."""
    notebooks = [path for path in workspace.glob(NOTEBOOK_GLOB) if path.is_file()]
    for path in sorted(notebooks, key=os.path.getmtime, reverse=True):
        original = NOTEBOOKS_DIRECTORY / path.name
        if not original.exists() or _read_fingerprint(path) != _read_fingerprint(original):
            return path
    return workspace / list_lessons(NOTEBOOKS_DIRECTORY)[0].name


def _read_fingerprint(notebook: Path) -> object:
    """Return a value that editing or running `notebook` changes, and opening it does not."""
    content = notebook.read_bytes()
    try:
        cells = json.loads(content)["cells"]
        return [("".join(cell["source"]), cell.get("execution_count")) for cell in cells]
    except ValueError, LookupError, TypeError:  # not a valid notebook
        return content
