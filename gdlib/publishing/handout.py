"""Print a lesson to PDF: its text and figures, without the answers."""

import tempfile
from pathlib import Path

from nbformat import NotebookNode
from playwright.sync_api import Browser, Playwright, sync_playwright
from playwright.sync_api import Error as BrowserError

from .chromium import find_chromium
from .editions import execute_notebook, remove_answers
from .folds import remove_folds
from .notebooks import get_code_cells, has_tag, read_notebook, remove_lesson_links
from .pages import build_pages
from .secret_homework import is_secret_check, is_secret_homework

# Playwright's default of 30 seconds for a page is too short on a busy machine.
BROWSER_TIMEOUT_MILLISECONDS = 15 * 60 * 1000
BLANK_ANSWER = "\n" * 6 + "    ..."


def write_handout(solution_path: Path, pdf_path: Path) -> None:
    """Write the handout of the worked edition at `solution_path` to `pdf_path`."""
    if pdf_path.is_dir():
        raise ValueError(f"cannot write {pdf_path}: it is a directory.")
    notebooks = {"index": build_handout_notebook(solution_path)}
    with tempfile.TemporaryDirectory() as directory_name:
        html_directory = build_pages(notebooks, Path(directory_name), include_site_pages=False)
        pdf_path.write_bytes(print_to_pdf(html_directory / "index.html"))


def build_handout_notebook(solution_path: Path) -> NotebookNode:
    """Return the cells of a handout: no answers or folds, and blank space to write in."""
    worked_edition = read_notebook(solution_path)
    handout = remove_answers(worked_edition)
    cell_pairs = list(zip(handout.cells, worked_edition.cells, strict=True))
    handout.cells = [cell for cell, worked_cell in cell_pairs if not is_secret_check(worked_cell)]
    if is_secret_homework(worked_edition):
        _replace_outputs(handout, solution_path)
    for cell, worked_cell in cell_pairs:
        if cell.cell_type != "code":
            cell.source = remove_lesson_links(remove_folds(cell.source))
            cell.source = cell.source.replace("click your answer", "tick your answer")
        elif cell.source != worked_cell.source.rstrip():  # an answer was removed from it
            cell.source = cell.source.replace("raise NotImplementedError", BLANK_ANSWER)
            cell.outputs = []
        if has_tag(cell, "figure"):
            cell.metadata.tags = ["remove-input"]
    return handout


def print_to_pdf(html_path: Path) -> bytes:
    """Return the page at `html_path` as a PDF, once its formulas have been typeset."""
    with sync_playwright() as playwright:
        browser = _launch_browser(playwright)
        try:
            page = browser.new_page()
            page.set_default_timeout(BROWSER_TIMEOUT_MILLISECONDS)
            page.goto(html_path.as_uri())
            page.evaluate("async () => { await window.MathJax?.startup?.promise }")
            return page.pdf(prefer_css_page_size=True, print_background=True)
        except BrowserError as error:
            raise ValueError(
                f"The browser did not print the handout ({_summarize_error(error)}). "
                "If the machine is short of memory or very busy, try again later."
            ) from None


def _replace_outputs(student_edition: NotebookNode, solution_path: Path) -> None:
    """Replace the stored outputs, any of which may derive from an answer, by running the stubs."""
    working_directory = solution_path.parent
    if working_directory.name == "solutions":
        working_directory = working_directory.parent  # where `gdlib build` ran the lesson
    execute_notebook(student_edition, working_directory, allow_errors=True)
    for cell in get_code_cells(student_edition):
        cell.outputs = [output for output in cell.outputs if output.output_type != "error"]


def _launch_browser(playwright: Playwright) -> Browser:
    """Launch the browser that `find_chromium` gives, or else Chrome from its usual location."""
    executable_path = find_chromium()
    try:
        return playwright.chromium.launch(
            executable_path=executable_path, channel="chrome", timeout=BROWSER_TIMEOUT_MILLISECONDS
        )
    except BrowserError as error:
        raise ValueError(
            f"Could not start {executable_path or 'Chrome or Chromium'} "
            f"({_summarize_error(error)}). Set CHROMIUM to the path of Chrome, Chromium or Edge."
        ) from None


def _summarize_error(error: BrowserError) -> str:
    """Return the first line of `error`, without Playwright's call log."""
    return error.message.partition("\n")[0].rstrip(".")
