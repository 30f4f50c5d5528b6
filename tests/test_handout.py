"""Print handouts through Chromium."""

import sys

import pytest
from pypdf import PdfReader

from gdlib.publishing.handout import print_to_pdf
from tests.support.manual import read_commands, run_command

pytestmark = pytest.mark.browser


def test_a_handout_has_the_figures_and_no_answers(tmp_path):
    run_command(*read_commands("teaching.md", "Handouts"), tmp_path)
    pages = PdfReader(tmp_path / "03_batch_gradient_descent.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert "YOUR CODE HERE" in text
    assert "With a pencil" in text
    assert sum(len(page.images) for page in pages) >= 5
    for answer in ("slope_w", "✓", "✗", "2.625", "\\alpha", "SOLUTION"):
        assert answer not in text


def test_a_browser_failure_gets_a_one_line_error(tmp_path):
    with pytest.raises(ValueError, match="^The browser did not print the handout[^\n]*$"):
        print_to_pdf(tmp_path / "missing.html")


def test_a_program_that_is_no_browser_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("CHROMIUM", sys.executable)
    with pytest.raises(ValueError, match="^Could not start .*python.*Set CHROMIUM[^\n]*$"):
        print_to_pdf(tmp_path / "index.html")
