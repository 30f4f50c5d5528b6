"""Build the worked course as a static site that needs no network or kernel."""

import html
import io
import json
import re
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

import matplotlib.pyplot as plt
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from ..exercises.mistakes import execute_source
from ..labs.lab import Lab
from ..lessons import NOTEBOOKS_DIRECTORY
from ..panels.scene import describe_axes
from .editions import remove_answers
from .notebooks import has_tag, read_notebook
from .pages import build_pages
from .recording import MAX_FRAMES, record_lab
from .source import LAB_DEFINITION, TORCH_CHECK_SOURCE

DATA_CREDITS_PATH = Path(__file__).parents[1] / "datasets" / "README.md"
TOUR_PATH = NOTEBOOKS_DIRECTORY.parent / "docs" / "reference.md"
FILE_LINK = re.compile(r"\[([^\[\]]+)\]\((?!https?:|#)[^)]+\.md[^)]*\)")
STATIC_LAB_NOTICE = "*This lab needs the notebook, so here is its opening picture.*"


def build_site(
    solution_paths: list[Path], output_directory: Path, max_frames: int = MAX_FRAMES
) -> None:
    """Build a site from worked editions, thinning each lab to about `max_frames` frames."""
    if any(output_directory.glob("*")) and not (output_directory / ".buildinfo").exists():
        raise ValueError(
            f"{output_directory} holds files that are not an earlier build of the site."
        )
    # An unwritable directory fails here, not after minutes of recording.
    output_directory.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=output_directory).close()
    tour = FILE_LINK.sub(
        r"\1", TOUR_PATH.read_text()
    )  # the manual's other pages are not on the site
    notebooks = {
        "tour": new_notebook(cells=[new_markdown_cell(tour)]),
        "data": new_notebook(cells=[new_markdown_cell(DATA_CREDITS_PATH.read_text())]),
        "glossary": read_notebook(solution_paths[0].with_name("glossary.ipynb")),
    }
    with tempfile.TemporaryDirectory() as directory_name:
        work_directory = Path(directory_name)
        (work_directory / "labs").mkdir()
        prepare = partial(_prepare_lesson, work_directory=work_directory, max_frames=max_frames)
        # A new process for each lesson isolates its state, as a new kernel would.
        with ProcessPoolExecutor(mp_context=get_context("spawn"), max_tasks_per_child=1) as pool:
            for index, notebook in enumerate(pool.map(prepare, solution_paths)):
                name = solution_paths[index].stem
                notebooks[name] = notebook
                print(f"[{index + 1}/{len(solution_paths)}] Drew the labs of {name}", flush=True)
        html_directory = build_pages(notebooks, work_directory, include_site_pages=True)
        shutil.rmtree(output_directory / "labs", ignore_errors=True)
        shutil.copytree(work_directory / "labs", output_directory / "labs")
        shutil.copytree(html_directory, output_directory, dirs_exist_ok=True)


def _prepare_lesson(solution_path: Path, work_directory: Path, max_frames: int) -> NotebookNode:
    """Return a lesson's page. It runs the student edition, to record labs and write alt text."""
    plt.switch_backend("agg")
    plt.show = lambda *_, **__: None  # figures stay open until they have been described
    notebook = read_notebook(solution_path)
    needs_torch = any(cell.source == TORCH_CHECK_SOURCE for cell in notebook.cells)
    can_run = not needs_torch or find_spec("torch") is not None
    namespace: dict[str, object] = {"__name__": "__main__"}
    cells: list[NotebookNode] = []
    for cell, student_cell in zip(notebook.cells, remove_answers(notebook).cells, strict=True):
        code = student_cell.source if cell.cell_type == "code" else ""
        if can_run:
            with redirect_stdout(io.StringIO()):
                execute_source(code, namespace)
        _add_alt_text(cell)
        _format_code_cell(cell)
        for name in LAB_DEFINITION.findall(code):
            lab = namespace.get(name)
            url = f"labs/{solution_path.name[:2]}-{name}"
            player = None
            if isinstance(lab, Lab):
                player = record_lab(lab, cells[-1].source, work_directory / url, max_frames)
            cells.append(new_markdown_cell(_render_player(player, url)))
        cells.append(cell)
    _add_index_entry(cells[0])
    notebook.cells = cells
    return notebook


def _render_player(player: dict[str, object] | None, url: str) -> str:
    """Return the element that `player.js` fills, or a notice for a lab that was not recorded."""
    if player is None:
        return STATIC_LAB_NOTICE
    settings = html.escape(json.dumps(player | {"directory": url}))
    return f'<div data-player="{settings}"></div>'


def _format_code_cell(cell: NotebookNode) -> None:
    """Fold an answer cell, and remove the "Run this cell" line from a figure cell."""
    if "### BEGIN SOLUTION" in cell.source:
        cell.source = re.sub(r"\n *### (BEGIN|END) SOLUTION", "", cell.source)
        cell.metadata.update(tags=["hide-cell"], mystnb={"code_prompt_show": "Show the answer"})
    elif has_tag(cell, "figure"):
        cell.source = cell.source.partition("\n")[2]


def _add_index_entry(title_cell: NotebookNode) -> None:
    """Make the lesson's title a main index entry, which Sphinx's search ranks first."""
    title = title_cell.source.partition("\n")[0]
    topic = re.sub(r"# \d+ · (The )?", "", title)
    title_cell.source = f"```{{index}} ! {topic}\n```\n{title_cell.source}"


def _add_alt_text(cell: NotebookNode) -> None:
    """Give the image in `cell` its stored alt text, or else the labels of the open figures."""
    all_axes = [axes for number in plt.get_fignums() for axes in plt.figure(number).axes]
    unique_descriptions = dict.fromkeys(map(describe_axes, all_axes))
    description = " ".join(unique_descriptions).strip(". ")
    plt.close("all")
    for output in cell.get("outputs", []):
        if "image/png" in output.get("data", {}):
            stored_alt_text = output.metadata.get("image/png", {}).get("alt")
            cell.metadata.mystnb = {"image": {"alt": stored_alt_text or description or "A figure"}}
