"""Read a lesson's source directory into a notebook that has its answers and no outputs."""

import json
import re
from itertools import pairwise
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
lazy import jupytext

from .contents import build_lesson_tables
from .exercise_cells import SECRET_FILE_NAME, build_exercise_cells, list_declared_exercises
from .notebooks import has_tag
from .predictions import render_prediction
from .secret_homework import reject_secret_references

DIRECTORY_NAME = re.compile(r"\d\d_\w+")
DRAWING_CALL = re.compile(r"^(@gd\.lab|gd\.show|plt\.show)\(", re.M)
LAB_DEFINITION = re.compile(r"^@gd\.lab\(.*?^def (\w+)", re.M | re.S)  # its group is the lab's name
SLIDE_TYPES = {"new": "slide", "same": "", "reveal": "fragment", None: "skip"}
NOTEBOOK_METADATA_PATH = Path(__file__).parent / "templates" / "metadata.json"
TORCH_CHECK_SOURCE = """\
# This lesson needs PyTorch. If it is missing, this cell says how to install it.
import gdlib as gd

gd.check_setup(needs="torch")"""


def read_source(source_directory: Path) -> NotebookNode:
    """Convert the `lesson.py` in `source_directory` to a notebook, expanding its marks."""
    if not DIRECTORY_NAME.fullmatch(source_directory.name):
        raise ValueError("A lesson's folder is named with two digits and words, as in 30_my_topic.")
    lesson_number = source_directory.name[:2]
    script = (source_directory / "lesson.py").read_text("utf-8-sig")
    cells = []
    for cell in jupytext.reads(script, fmt="py:percent").cells:
        cells += _expand_cell(cell, source_directory)
    reject_secret_references(cells, list_declared_exercises(source_directory / SECRET_FILE_NAME))
    _append_ending(cells, first_cell_id=f"{lesson_number}-000")
    _insert_lab_names(cells)
    for index, cell in enumerate(cells):
        cell.id = f"{lesson_number}-{index:03}"
        _convert_marks(cell)
    metadata = json.loads(NOTEBOOK_METADATA_PATH.read_bytes())
    return new_notebook(cells=cells, metadata=nbformat.from_dict(metadata))


def _expand_cell(cell: NotebookNode, source_directory: Path) -> list[NotebookNode]:
    """Return the cells that the marks on `cell` stand for, or `cell` itself."""
    marks = cell.metadata
    if marks.get("slide") not in list(SLIDE_TYPES):  # a list, as the mark may be unhashable
        raise ValueError(f'slide={marks["slide"]!r} must be "new", "same" or "reveal".')
    if "exercise" in marks:
        return build_exercise_cells(marks["exercise"], source_directory)
    if "needs" in marks:
        if marks["needs"] != "torch":
            raise ValueError(f'needs={marks["needs"]!r} must be "torch".')
        return [new_code_cell(TORCH_CHECK_SOURCE)]
    if has_tag(cell, "course-map"):
        tables = build_lesson_tables()
        return [new_markdown_cell(table, metadata={"slide": "new"}) for table in tables]
    if has_tag(cell, "prediction"):
        cell.source, options = render_prediction(cell.source)
        # One cell for each option, because a double click reveals a whole cell's source.
        option_marks = {"slide": "same" if marks.get("slide") else None, "tags": ["option"]}
        return [cell, *(new_markdown_cell(option, metadata=option_marks) for option in options)]
    return [cell]


def _append_ending(cells: list[NotebookNode], first_cell_id: str) -> None:
    """Append a closing slide that links to the first cell, if the lesson has a title."""
    # Run All selects the last cell, and a slide deck cannot start on a skipped cell.
    if cells and (title := re.match(r"# (.+)", cells[0].source)):
        text = f"That was **{title[1]}**. [Back to the start](#cell-id={first_cell_id})"
        cells.append(new_markdown_cell(text, metadata={"slide": "new", "tags": ["ending"]}))


def _insert_lab_names(cells: list[NotebookNode]) -> None:
    """Add each lab's name to the "Try it" heading in the cell above it."""
    for previous_cell, cell in pairwise(cells):
        if lab := LAB_DEFINITION.search(cell.source):
            heading = f"**Try it** in the lab `{lab[1]}`."
            previous_cell.source = previous_cell.source.replace("**Try it.**", heading)


def _convert_marks(cell: NotebookNode) -> None:
    """Replace the marks on `cell` with the metadata that JupyterLab, nbval and MyST-NB read."""
    slide = cell.metadata.get("slide")
    tags = list(cell.metadata.get("tags", []))
    metadata: dict[str, object] = {"slideshow": {"slide_type": SLIDE_TYPES[slide]}}
    if slide == "same":  # a layer appears without a key press of its own
        metadata["jupyterlab-slideshow"] = {"layer": "slide"}
    if "timed" in tags:
        tags.append("nbval-ignore-output")
    if purpose := _describe_drawing_cell(cell):
        # A collapsed cell shows its first line.
        cell.source = f"# Run this cell to {purpose}. Click here to read its code.\n{cell.source}"
        tags += ["figure", "hide-input"]
    if "figure" in tags or "checker" in tags:
        metadata["jupyter"] = {"source_hidden": True}
    if tags:
        metadata["tags"] = tags
    cell.metadata = nbformat.from_dict(metadata)


def _describe_drawing_cell(cell: NotebookNode) -> str | None:
    """Return what running `cell` does, if it only draws. Return None for any other cell."""
    if cell.cell_type != "code":
        return None
    if LAB_DEFINITION.search(cell.source):
        return "open the lab"
    if DRAWING_CALL.search(cell.source):
        return "draw the figure"
    if has_tag(cell, "drawing"):
        return "prepare the pictures"
    return None
