"""Generate the tables of lessons and the glossary from the lessons' guides."""

import re
from collections import defaultdict
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from ..lessons import NOTEBOOKS_DIRECTORY, SOURCE_DIRECTORY
from .notebooks import write_notebook

GUIDE_HEADER = re.compile(r"# (?P<title>.+)\n\n\*\*(?P<part>Part .+?)\.\*\* (?P<question>.+)")
TERM_ROW = re.compile(r"^\| (?!Term \|)(.+) \|$", re.M)
# In a page of the manual: <!-- lessons: LINK_FORMAT -->, the generated tables, <!-- end -->.
TABLE_REGION = re.compile(
    r"(?P<start><!-- lessons: (?P<link_format>\S+) -->\n).*?(?P<end><!-- end -->)", re.S
)
PAGES_WITH_TABLES = (
    NOTEBOOKS_DIRECTORY.parent / "README.md",
    NOTEBOOKS_DIRECTORY.parent / "docs" / "teaching.md",
)


def update_contents() -> None:
    """Rewrite the manual's tables of lessons and the glossary of both editions."""
    for page in PAGES_WITH_TABLES:
        page.write_text(render_page(page), newline="\n")
    glossary = build_glossary()
    write_notebook(glossary, NOTEBOOKS_DIRECTORY / "glossary.ipynb")
    write_notebook(glossary, NOTEBOOKS_DIRECTORY / "solutions" / "glossary.ipynb")


def build_lesson_tables(link_format: str = "{}.ipynb") -> list[str]:
    """Return a Markdown table for each part of the course. A lesson's name fills `link_format`."""
    rows_by_part = defaultdict(list)
    for name, guide in _read_guides().items():
        header = GUIDE_HEADER.match(guide)
        if header is None:
            raise ValueError(f"{name}/guide.md must begin with its title, part and question.")
        link = f"[{header['title']}]({link_format.format(name)})"
        rows_by_part[header["part"]].append(f"| {link} | {header['question']} |")
    return [
        "\n".join([f"| {part} | Its question |", "|:--|:--|", *rows])
        for part, rows in rows_by_part.items()
    ]


def render_page(page: Path) -> str:
    """Return the text of `page` with its tables of lessons regenerated."""

    def render_region(region: re.Match[str]) -> str:
        """Return one region with new tables between its markers."""
        tables = "\n\n".join(build_lesson_tables(region["link_format"]))
        return f"{region['start']}{tables}\n{region['end']}"

    return TABLE_REGION.sub(render_region, page.read_text())


def build_glossary() -> NotebookNode:
    """Return a notebook that lists each term, with the first lesson whose guide defines it."""
    rows_by_term: dict[str, str] = {}
    for name, guide in _read_guides().items():
        link = f"[{int(name[:2])}]({name}.ipynb)"
        for row in TERM_ROW.findall(guide.partition("\n## Terms")[2]):
            term = row.split("|")[0].lower()
            rows_by_term.setdefault(term, f"| {row} | {link} |")
    lines = ["# Glossary · 术语表\n", "| Term | 中文 | Meaning | Lesson |", "|:--|:--|:--|--:|"]
    lines += [rows_by_term[term] for term in sorted(rows_by_term)]
    return new_notebook(cells=[new_markdown_cell("\n".join(lines), id="glossary")])


def _read_guides() -> dict[str, str]:
    """Return the text of each lesson's guide by lesson name, in lesson order."""
    paths = sorted(SOURCE_DIRECTORY.glob("[0-9][0-9]_*/guide.md"))
    return {path.parent.name: path.read_text() for path in paths}
