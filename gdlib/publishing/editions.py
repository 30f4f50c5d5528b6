"""Build a lesson's two editions: the student's, and the worked one with its outputs."""

import copy
import os
import re
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from .notebooks import get_code_cells, write_notebook
from .secret_homework import is_secret_homework, remove_written_answers
from .source import LAB_DEFINITION, read_source

REGION_FORMAT = r"(?ims)^([ \t]*)###\s*BEGIN {0}\b.*?###\s*END {0}\b[^\n]*"
SOLUTION_REGION = re.compile(REGION_FORMAT.format("SOLUTION"))
HIDDEN_TESTS_REGION = re.compile(REGION_FORMAT.format("HIDDEN TESTS"))
REGION_MARKER = re.compile(r"#\s*(BEGIN|END)\s+(SOLUTION|HIDDEN)\b.*", re.I)
CODE_STUB = r"\1# YOUR CODE HERE\n\1raise NotImplementedError"
TEXT_STUB = "YOUR ANSWER HERE"
ANSI_COLOR = re.compile(r"\x1b\[[\d;]*m")
KERNEL_TIMEOUT_SECONDS = 600  # nbclient's defaults fail, or drop outputs, on a busy machine
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def build_lesson(source_directory: Path) -> None:
    """Write both editions of a lesson, beside the `source` directory that holds it."""
    name = source_directory.name
    output_directory = source_directory.parents[1]
    try:
        lesson = read_source(source_directory)
        student_edition = remove_answers(lesson)
        worked_edition = build_worked_edition(lesson, output_directory)
    except (ValueError, SyntaxError) as error:
        raise ValueError(f"{name} was not built. {error}") from None
    write_notebook(student_edition, output_directory / f"{name}.ipynb")
    write_notebook(worked_edition, output_directory / "solutions" / f"{name}.ipynb")


def remove_answers(notebook: NotebookNode) -> NotebookNode:
    """Return a copy of `notebook` with stubs for its solutions, and without hidden tests.

    Secret homework also loses its folds, and the right options of its predictions.
    """
    student_edition = copy.deepcopy(notebook)
    if is_secret_homework(notebook):
        remove_written_answers(student_edition)
    for cell in student_edition.cells:
        stub = CODE_STUB if cell.cell_type == "code" else TEXT_STUB
        source = SOLUTION_REGION.sub(stub, cell.source)
        cell.source = HIDDEN_TESTS_REGION.sub("", source).rstrip()
        if marker := REGION_MARKER.search(cell.source):
            raise ValueError(
                f"{marker[0]!r} has no partner, so an answer could reach the students."
            )
    return student_edition


def build_worked_edition(lesson: NotebookNode, working_directory: Path) -> NotebookNode:
    """Return an executed copy of `lesson`. Raise `ValueError` if a cell or a lab fails."""
    # A lab displays its error and does not raise it, so a temporary last cell looks for one.
    assertions = [
        f"assert not getattr({name}, 'error', 0), 'the lab {name} fails: ' + {name}.status"
        for cell in get_code_cells(lesson)
        for name in LAB_DEFINITION.findall(cell.source)
    ]
    worked_edition = copy.deepcopy(lesson)
    worked_edition.cells.append(new_code_cell("\n".join(assertions)))
    execute_notebook(worked_edition, working_directory)
    worked_edition.cells.pop()
    worked_edition.metadata = lesson.metadata
    return worked_edition


def execute_notebook(
    notebook: NotebookNode, working_directory: Path, allow_errors: bool = False
) -> None:
    """Execute `notebook` in place, storing only outputs that are repeatable and need no kernel."""
    client = NotebookClient(
        notebook,
        resources={"metadata": {"path": working_directory}},
        allow_errors=allow_errors,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        startup_timeout=KERNEL_TIMEOUT_SECONDS,
        iopub_timeout=KERNEL_TIMEOUT_SECONDS,
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
    )
    try:
        client.execute(env=os.environ | {"GDLIB_FORGET": "1"})
    except CellExecutionError as error:
        raise ValueError(ANSI_COLOR.sub("", str(error)).strip()) from None
    except RuntimeError as error:  # the kernel died, or did not start
        raise ValueError(f"The lesson could not be run: {error}.") from None
    for cell in get_code_cells(notebook):
        for output in cell.outputs:
            output.get("data", {}).pop(WIDGET_MIME_TYPE, None)
