"""Read, write and inspect notebooks."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

LESSON_LINK = re.compile(r"\[([^]]+)\]\(\w+\.ipynb[^)]*\)")


def read_notebook(path: Path) -> NotebookNode:
    """Read the notebook at `path` in format version 4."""
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a valid Jupyter notebook.") from error


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    """Write `notebook` to `path`, with the same bytes on every platform."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.writes(notebook) + "\n", newline="\n")


def get_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the code cells of `notebook`, in order."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def has_tag(cell: NotebookNode, tag: str) -> bool:
    """Return whether `tag` is among the tags in the metadata of `cell`."""
    return tag in cell.metadata.get("tags", [])


def remove_lesson_links(markdown: str) -> str:
    """Replace each link to another notebook with its text, for a lesson distributed alone."""
    return LESSON_LINK.sub(r"\1", markdown)
