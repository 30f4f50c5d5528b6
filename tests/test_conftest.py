"""The suite's own rules: what may be skipped, and what is deselected."""

import os
import subprocess
import sys

import nbformat
import pytest

from tests.support.lessons import ROOT, SOURCES

SKIPPED_TESTS = """
import pytest

@pytest.fixture
def missing_tool():
    pytest.skip("in a fixture")

def test_fixture(missing_tool): ...

@pytest.mark.skipif(True, reason="by a marker")
def test_marker(): ...

def test_call():
    pytest.importorskip("no_such_module")

@pytest.mark.xfail(reason="a known fault")
def test_xfail():
    assert False

def test_passes(): ...
"""


def run_pytest(*arguments, require_everything=""):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    environment = os.environ | {"REQUIRE_EVERYTHING": require_everything}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("require_everything", "exit_status", "summary"),
    [("", 0, "1 passed, 5 skipped, 1 xfailed"), ("1", 1, "3 failed, 1 passed, 3 errors")],
)
def test_every_kind_of_skip_fails_only_when_everything_is_required(
    tmp_path, require_everything, exit_status, summary
):
    (tmp_path / "test_kinds.py").write_text(SKIPPED_TESTS)
    (tmp_path / "test_module.py").write_text("import pytest; pytest.importorskip('no_such_module')")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("# NBVAL_SKIP")])
    nbformat.write(notebook, tmp_path / "skipped.ipynb")
    process = run_pytest(
        *("-c", "pyproject.toml", "-p", "conftest", "--noconftest"),
        *("--continue-on-collection-errors", tmp_path),
        require_everything=require_everything,
    )
    assert summary in process.stdout
    assert process.returncode == exit_status


@pytest.mark.slow
@pytest.mark.parametrize(("keyword", "is_selected"), [("", True), ("not penguins", False)])
def test_the_coverage_of_results_is_tested_only_with_all_the_claims(keyword, is_selected):
    process = run_pytest("--collect-only", "-k", keyword, SOURCES["03"] / "test_claims.py")
    assert process.returncode == 0, process.stdout
    assert ("test_every_result_has_a_claim" in process.stdout) == is_selected
