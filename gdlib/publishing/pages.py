"""Convert notebooks to HTML with Sphinx and MyST-NB, for the site and for handouts.

`sphinx/` is the Sphinx project. A page that is added there appears on the site only.
"""

import re
import shutil
from pathlib import Path

from nbformat import NotebookNode
from sphinx.cmd.build import build_main

from .notebooks import has_tag, write_notebook
from .syntax import find_graded_checks

SPHINX_PROJECT_DIRECTORY = Path(__file__).with_name("sphinx")
SITE_PAGE_GLOBS = ("*.md", "*.rst")
KERNEL_ONLY_CALL = re.compile(r"^ *gd\.(exercises\.(load|progress)|check_setup)\(", re.M)


def build_pages(
    notebooks: dict[str, NotebookNode], work_directory: Path, *, include_site_pages: bool
) -> Path:
    """Build a page for each of `notebooks`, named by its key, and return the HTML directory.

    Everything is written under `work_directory`, since MyST-NB leaves files beside its output.
    """
    source_directory = work_directory / "source"
    html_directory = work_directory / "pages"
    excluded_globs = () if include_site_pages else SITE_PAGE_GLOBS
    shutil.copytree(
        SPHINX_PROJECT_DIRECTORY, source_directory, ignore=shutil.ignore_patterns(*excluded_globs)
    )
    for name, notebook in notebooks.items():
        notebook.cells = [cell for cell in notebook.cells if not is_notebook_only(cell)]
        write_notebook(notebook, source_directory / f"{name}.ipynb")
    cache_directory = work_directory / "cache"
    if build_main(["-q", "-d", str(cache_directory), str(source_directory), str(html_directory)]):
        raise ValueError("Sphinx could not build the pages; its messages are above.")
    return html_directory


def is_notebook_only(cell: NotebookNode) -> bool:
    """Return whether `cell` has no purpose on a page: a check, progress, or the closing slide."""
    if has_tag(cell, "ending"):
        return True
    return bool(find_graded_checks(cell) or KERNEL_ONLY_CALL.search(cell.source))
