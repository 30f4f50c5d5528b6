"""Test the build, and that nbval would notice broken mathematics."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from gdlib.publishing.editions import build_lesson, remove_answers
from gdlib.publishing.predictions import render_prediction
from gdlib.publishing.source import read_source
from tests.support.lessons import NOTEBOOKS, ROOT, SOURCES, get_lesson_parameters


@pytest.mark.slow
def test_a_rebuild_gives_the_same_bytes(tmp_path):
    source_directory = shutil.copytree(SOURCES["03"], tmp_path / "source" / SOURCES["03"].name)
    builds = []
    for _ in range(2):
        build_lesson(source_directory)
        builds.append([path.read_bytes() for path in sorted(tmp_path.rglob("*.ipynb"))])
    assert builds[0] == builds[1]
    _, worked_edition = builds[0]
    assert b"widget-view" not in worked_edition
    assert b"image/png" in worked_edition


def test_nbval_fails_when_the_update_goes_uphill(tmp_path):
    optimizers_path = shutil.copytree(ROOT / "gdlib", tmp_path / "gdlib") / "optimizers.py"
    optimizers_path.write_text(optimizers_path.read_text().replace("theta - lr", "theta + lr"))
    shutil.copytree(NOTEBOOKS / "source", tmp_path / "notebooks" / "source")
    shutil.copy(NOTEBOOKS / "solutions" / f"{SOURCES['03'].name}.ipynb", tmp_path)
    process = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "--ignore=notebooks"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
    )
    assert process.returncode == 1
    assert b"Diverged" in process.stdout


@pytest.mark.parametrize("options", ["- [ ] a\n  why\n- [ ] b\n  why", "- [x] a\n  why\n- [ ] b"])
def test_a_prediction_needs_one_answer_and_every_reason(options):
    with pytest.raises(ValueError, match="a reason under each option"):
        render_prediction(f"Which?\n\n{options}")


def assert_is_current(path, expected):
    built = nbformat.read(path, 4)
    built_cells = [(cell.source, cell.metadata) for cell in built.cells]
    expected_cells = [(cell.source, cell.metadata) for cell in expected.cells]
    assert built_cells == expected_cells, f"Run: gdlib build {path.name[:2]}"
    assert built.metadata == expected.metadata


@pytest.mark.parametrize("number", get_lesson_parameters())
def test_the_notebooks_are_built_from_the_source(number):
    lesson = read_source(SOURCES[number])
    file_name = f"{SOURCES[number].name}.ipynb"
    assert_is_current(NOTEBOOKS / file_name, remove_answers(lesson))
    assert_is_current(NOTEBOOKS / "solutions" / file_name, lesson)


@pytest.mark.parametrize("number", get_lesson_parameters())
def test_the_solution_has_outputs_for_nbval_to_compare(number):
    notebook = nbformat.read(NOTEBOOKS / "solutions" / f"{SOURCES[number].name}.ipynb", 4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            assert cell.execution_count
            assert "stderr" not in [output.get("name") for output in cell.outputs]
