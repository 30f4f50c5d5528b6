"""The manual's examples run, and its links lead somewhere."""

import inspect
import re

import nbformat
import pytest

import gdlib as gd
from gdlib.exercises.mistakes import execute_source
from gdlib.publishing import contents
from tests.support.lessons import NOTEBOOKS, ROOT, SOURCES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PAGES += [directory / "guide.md" for directory in SOURCES.values()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_examples_and_links(page, tmp_path, monkeypatch):
    text = page.read_text()
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for example in re.findall(r"^```python\n(.*?)^```", text, re.M | re.S):
        execute_source(example, namespace)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs" / "reference.md").read_text()
    assert [name for name in gd.__all__ if f"gd.{name}" not in reference] == []


@pytest.mark.parametrize("name", [name for name in gd.__all__ if callable(getattr(gd, name))])
def test_shift_tab_explains_every_parameter(name):
    value = getattr(gd, name)
    docstring = inspect.getdoc(value)
    for parameter in inspect.signature(value).parameters:
        assert re.search(rf"^ +\**{parameter}: ", docstring, re.M), parameter


def test_the_tables_of_lessons_and_the_glossary_are_built_from_the_guides():
    for page in contents.PAGES_WITH_TABLES:
        text = page.read_text()
        assert text == contents.render_page(page), "Run: gdlib build 00"
        assert all(directory.name in text for directory in SOURCES.values())
    assert nbformat.read(NOTEBOOKS / "glossary.ipynb", 4).cells == contents.build_glossary().cells
