"""Every way to install, each into a new environment outside the checkout: `pytest -m slow`."""

import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
import urllib.request
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest

from tests.support.browser import run_server
from tests.support.installs import (
    ISOLATED_ENVIRONMENT,
    clone_repository,
    create_venv,
    get_python_path,
    run_process,
)
from tests.support.lessons import ROOT, SOURCES, TORCH_LESSONS

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
MICROMAMBA = shutil.which("micromamba")
SAMPLE_LESSONS = ["00", "03", "16"]  # between them: labs, exercises, tables and diagnose


@pytest.fixture(autouse=True)
def outside_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture
def clone(tmp_path):
    return clone_repository(tmp_path)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """What `pip install` is given, by route."""
    clone = clone_repository(tmp_path_factory.mktemp("sources"))
    run_process(sys.executable, "-m", "build", cwd=clone)
    (wheel,) = clone.glob("dist/*.whl")
    (sdist,) = clone.glob("dist/*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.as_uri()}"}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """One environment for the three routes of pip, since their dependencies are the same."""
    return create_venv(tmp_path_factory.mktemp("pip"), "nbval")


def check_server_starts(command, tmp_path):
    """Start JupyterLab with `command`, and return the student's directory."""
    directory = tmp_path / "我的 notebooks"
    with run_server(tmp_path, [*command, "start", directory]) as url:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page = opener.open(url).read().decode()
    assert "token=" in url and not url.endswith("token=")
    for extension in ("ipyevents", "jupyterlab-manager", "jupyterlab-slideshow"):
        assert extension in page
    assert len(list(directory.glob("[0-9]*.ipynb"))) == len(SOURCES)
    assert (directory / "glossary.ipynb").exists()
    return directory


def check_lessons_run(python, directory, lessons):
    run_process(python, "-m", "gdlib", "solutions", directory, cwd=directory)
    notebooks = [next((directory / "solutions").glob(f"{number}*")) for number in lessons]
    run_process(
        python, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", *notebooks, cwd=directory
    )


def execute_cells(python, directory, cells):
    """The outputs of each of these cells, from a kernel of that Python."""
    nbformat.write(nbformat.v4.new_notebook(cells=cells), file := directory / "cells.ipynb")
    execute = "from nbclient.cli import main; main()"  # `jupyter execute` may be another Python's
    run_process(python, "-c", execute, "--allow-errors", "--inplace", file, cwd=directory)
    return [cell.outputs for cell in nbformat.read(file, 4).cells]


def read_code_cells(directory, number):
    cells = nbformat.read(directory / f"{SOURCES[number].name}.ipynb", 4).cells
    return [cell for cell in cells if cell.cell_type == "code"]


def check_torch_instructions(python, directory):
    cells = [
        nbformat.v4.new_code_cell(read_code_cells(directory, n)[0].source) for n in TORCH_LESSONS
    ]
    *torch_outputs, pip = execute_cells(
        python, directory, [*cells, nbformat.v4.new_code_cell("%pip --version")]
    )
    assert torch_outputs and all(
        "%pip install torch" in output.traceback[0] for (output,) in torch_outputs
    )
    pip_directory = re.match(r"pip \S+ from (.*) \(python", "".join(output.text for output in pip))[
        1
    ]
    assert Path(pip_directory).resolve().is_relative_to(python.parents[1].resolve())


def check_course(python, tmp_path, lessons):
    directory = check_server_starts([python, "-m", "gdlib"], tmp_path)
    check_lessons_run(python, directory, lessons)
    check_torch_instructions(python, directory)


def test_course_py_names_the_version_on_an_old_python(monkeypatch):
    ast.parse((ROOT / "course.py").read_text(), feature_version=(3, 8))
    main = runpy.run_path(ROOT / "course.py")["main"]
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="needs Python 3.15"):
        patch.setattr(sys, "version_info", (3, 14, 0))
        main(["start"])


@pytest.mark.slow
def test_the_wheel_has_every_file_but_the_authors_own(sources):
    committed = run_process(
        "git", "ls-tree", "-r", "--name-only", "HEAD", "gdlib", "notebooks", cwd=ROOT
    )
    source_only = re.compile(r"notebooks/source/.*/(lesson\.py|guide\.md|test_\w+\.py)")
    expected = [name for name in committed.split() if not source_only.fullmatch(name)]
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        shipped = {
            name.replace("gdlib/lessons/notebooks", "notebooks") for name in wheel.namelist()
        }
    settings = {Path(name).name for name in shipped if ".data/" in name}  # these go to etc/
    assert [n for n in expected if n not in shipped and Path(n).name not in settings] == []


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "sdist", "git"])
def test_pip(route, sources, python, tmp_path):
    run_process(python, "-m", "pip", "uninstall", "-qy", PROJECT["name"], cwd=tmp_path)
    run_process(python, "-m", "pip", "install", "-q", "--no-compile", sources[route], cwd=tmp_path)
    check_course(python, tmp_path, SAMPLE_LESSONS if route == "wheel" else ["03"])


@pytest.mark.slow
@pytest.mark.skipif(not MICROMAMBA, reason="micromamba is not on PATH.")
def test_conda(clone, tmp_path):
    run_process(
        MICROMAMBA, "create", "-qy", "-p", tmp_path / "env", "-f", "environment.yml", cwd=clone
    )
    python = tmp_path / "env" / ("python.exe" if sys.platform == "win32" else "bin/python")
    run_process(python, "-m", "pip", "install", "-q", "nbval")
    check_course(python, tmp_path, SAMPLE_LESSONS)


@pytest.mark.slow
def test_a_clone_still_runs_its_own_files_after_pip_installs_an_extra(clone, tmp_path):
    course = [sys.executable, clone / "course.py"]
    # As another Python leaves it: course.py must replace it by itself.
    venv.create(clone / ".venv", symlinks=os.name != "nt")
    settings = clone / ".venv" / "pyvenv.cfg"
    settings.write_text(re.sub(r"version = .*", "version = 3.11.2", settings.read_text()))
    (clone / ".venv" / "stale").touch()
    python = get_python_path(clone / ".venv")
    run_process(*course, "copy", tmp_path / "first", cwd=tmp_path)
    assert not (clone / ".venv" / "stale").exists()
    check_torch_instructions(python, tmp_path / "first")
    run_process(python, "-m", "pip", "install", "-q", ".[grading]", cwd=clone)
    # As after a `git pull`: pip's copy of the course does not have this.
    (clone / "notebooks" / "glossary.ipynb").write_text("newer")
    directory = check_server_starts(course, tmp_path)
    assert (directory / "glossary.ipynb").read_text() == "newer"
    run_process(python, "-m", "nbgrader", "--version", cwd=tmp_path)
    assert "Installing" not in run_process(*course, "copy", directory, cwd=tmp_path)


def run_pytest_without_torch(*arguments, required=""):
    # Not `sys.modules["torch"] = None`, which SciPy takes for an imported PyTorch.
    script = """
import sys, pytest
from importlib.machinery import PathFinder
find_spec = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "torch" else find_spec(name, *rest)
sys.exit(pytest.main())
"""
    command = [sys.executable, "-c", script, "-q", *arguments]
    environment = ISOLATED_ENVIRONMENT | {"REQUIRE_EVERYTHING": required}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.slow
def test_without_pytorch_its_tests_are_skipped_with_the_reason_but_fail_in_ci():
    result = run_pytest_without_torch("-m", "torch")
    assert result.returncode == 0, result.stdout
    assert re.search(r"SKIPPED.*PyTorch is not installed.*pip install torch", result.stdout)
    result = run_pytest_without_torch(SOURCES[TORCH_LESSONS[0]], required="1")
    assert result.returncode and re.search(r"ERROR.*\n(.*\n)*.*PyTorch is not inst", result.stdout)
