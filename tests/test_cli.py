"""The `gdlib` command validates its arguments, and never overwrites a student's work."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from gdlib.commands import cli
from gdlib.lessons import NOTEBOOKS_DIRECTORY

LESSON_NAMES = sorted(path.name for path in NOTEBOOKS_DIRECTORY.glob("[0-9]*.ipynb"))
DIRECTORY_COMMANDS = ["start", "copy", "fresh 03", "solutions", "assignments", "report", "site"]
LESSON_03 = "03_batch_gradient_descent.ipynb"


@pytest.fixture
def launch_calls(monkeypatch, tmp_path):
    calls = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", calls.append)
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    monkeypatch.setenv("PATH", os.environ["PATH"])
    monkeypatch.setenv("GDLIB_FOLDER", "")
    monkeypatch.chdir(tmp_path)
    return calls


@pytest.fixture
def workspace(tmp_path, launch_calls):
    path = tmp_path / "my 梯度下降 notes"
    cli.main(["start", str(path)])
    return path


def list_lesson_names(workspace):
    return sorted(path.name for path in workspace.iterdir() if path.name != "glossary.ipynb")


def test_first_start(workspace, launch_calls):
    assert list_lesson_names(workspace) == LESSON_NAMES
    assert "梯度" in (workspace / "glossary.ipynb").read_text()
    assert launch_calls[0][:2] == [
        f"--ServerApp.root_dir={workspace}",
        "--LabApp.default_url=/lab/tree/00_start_here.ipynb",
    ]


def test_default_directory_and_jupyter_options(launch_calls, tmp_path, capsys):
    cli.main(["start", "--port", "9000"])
    default = tmp_path / "home" / "gradient-descent-notebooks"
    assert list_lesson_names(default) == LESSON_NAMES
    assert str(default) in capsys.readouterr().out
    assert launch_calls[0][-2:] == ["--port", "9000"]


@pytest.mark.parametrize(("user_id", "extra_arguments"), [(0, ["--allow-root"]), (1000, [])])
def test_only_root_gets_a_further_option(launch_calls, monkeypatch, user_id, extra_arguments):
    monkeypatch.setattr(os, "geteuid", lambda: user_id, raising=False)
    cli.main(["start"])
    assert launch_calls[0][3:] == extra_arguments


def test_an_upgrade_adds_lessons_keeps_work_and_resumes(
    workspace, launch_calls, tmp_path, monkeypatch
):
    (workspace / LESSON_03).write_text("my work")
    os.utime(workspace / LESSON_03, (2e9, 2e9))
    new_release = shutil.copytree(NOTEBOOKS_DIRECTORY, tmp_path / "release")
    (new_release / LESSON_03).write_text("revised")
    (new_release / "99_new.ipynb").write_text("new")
    for module in ("actions", "workspace"):
        monkeypatch.setattr(f"gdlib.commands.{module}.NOTEBOOKS_DIRECTORY", new_release)
    cli.main(["start", str(workspace)])
    assert (workspace / LESSON_03).read_text() == "my work"
    assert list_lesson_names(workspace) == [*LESSON_NAMES, "99_new.ipynb"]
    assert launch_calls[1][1].endswith(LESSON_03)


def test_an_interrupted_copy_is_finished_next_time(workspace, monkeypatch):
    def write_partially(path, content):
        path.write_text("{")
        raise KeyboardInterrupt

    (workspace / LESSON_03).unlink()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "write_bytes", write_partially)
        cli.main(["start", str(workspace)])
    assert len(list_lesson_names(workspace)) == len(LESSON_NAMES) - 1
    cli.main(["start", str(workspace)])
    assert (workspace / LESSON_03).read_bytes() == (NOTEBOOKS_DIRECTORY / LESSON_03).read_bytes()


def test_fresh_copies_and_solutions_go_beside_the_work(workspace, monkeypatch):
    (workspace / LESSON_03).write_text("my work")
    monkeypatch.chdir(workspace)
    for arguments in (["fresh", "3"], ["fresh", LESSON_03], ["solutions"]):
        cli.main(arguments)
    assert (workspace / LESSON_03).read_text() == "my work"
    copies = list(workspace.glob("03_*fresh*"))
    assert [c.read_bytes() for c in copies] == [(NOTEBOOKS_DIRECTORY / LESSON_03).read_bytes()] * 2
    assert list_lesson_names(workspace / "solutions") == LESSON_NAMES


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["start", "file/inside"], "cannot use .*inside: .*file is a file, not a directory"),
        *(
            ([*command.split(), "file"], "cannot use .*file: it is a file, not a directory")
            for command in DIRECTORY_COMMANDS
        ),
        (["build", "file"], "cannot use .*file: it is a file"),
        (["handout", "file"], "cannot use .*file: it is a file"),
        (["assignments", "course", "file"], "cannot use .*file: it is a file"),
        (["assignments", "course", "directory.ipynb"], "holds no lesson"),
        (["assignments", "course", "empty.ipynb"], "empty.ipynb is not a valid Jupyter notebook"),
        (["handout", "missing_file.ipynb"], "no lesson 'missing_file.ipynb'"),
        (["handout", "03"], "descent.pdf: it is a directory"),
        (["solutions", "."], "solutions: it is a file"),
        (["fresh", "42"], "no lesson '42'"),
        (["site", "."], "not an earlier build"),
    ],
)
def test_an_invalid_argument_gets_a_one_line_error(launch_calls, arguments, message):
    for name in ("file", "empty.ipynb", "solutions"):
        Path(name).write_text("")
    Path("directory.ipynb").mkdir()
    Path(LESSON_03).with_suffix(".pdf").mkdir()
    with pytest.raises(SystemExit, match=message) as exit_info:
        cli.main(arguments)
    assert "\n" not in str(exit_info.value)
    assert not launch_calls


@pytest.mark.parametrize(
    "working_directory", [".", "my 梯度下降 notes/solutions", NOTEBOOKS_DIRECTORY]
)
def test_jupyterlabs_terminal_writes_to_the_directory_that_it_shows(
    workspace, monkeypatch, working_directory
):
    cli.main(["solutions"])
    monkeypatch.chdir(working_directory)
    cli.main(["fresh", "03"])
    assert list_lesson_names(workspace / "solutions") == LESSON_NAMES
    assert len(list(workspace.glob("*fresh*"))) == 1


def test_a_lesson_that_was_only_opened_is_not_resumed(workspace, launch_calls):
    for index, name in enumerate([LESSON_03, LESSON_NAMES[7]]):
        notebook = nbformat.read(workspace / name, 4)
        notebook.metadata.language_info["version"] = "3.12.1"  # as JupyterLab saves it
        if name == LESSON_03:
            notebook.cells[1].execution_count = 1
        nbformat.write(notebook, workspace / name)
        os.utime(workspace / name, (2e9 + index, 2e9 + index))
    cli.main(["start", str(workspace)])
    assert launch_calls[1][1].endswith(LESSON_03)


@pytest.mark.parametrize(("command", "module"), [("site", "sphinx"), ("build 03", "jupytext")])
def test_a_missing_package_is_named_with_its_install_command(tmp_path, command, module):
    script = f"import sys; sys.modules[{module!r}] = None; import gdlib.__main__"
    process = subprocess.run(
        [sys.executable, "-c", script, *command.split()], cwd=tmp_path, capture_output=True
    )
    assert process.returncode == 1
    assert process.stderr.startswith(b"gdlib: this command needs more")
    assert module.encode() in process.stderr
