"""The set-up check, against environments that are laid out on disk as installers lay them out."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

import gdlib as gd
from gdlib.support import setup_check
from gdlib.support.setup_check import EXTENSION_BY_PACKAGE, READY, parse_server_command

POSIX = "bin/python", "lib/python3.15/site-packages"
WINDOWS = "Scripts/python.exe", "Lib/site-packages"
CONDA_ON_WINDOWS = "python.exe", "Lib/site-packages"
KERNEL = ["python", "-m", "ipykernel_launcher", "-f", "kernel.json"]


def write_file(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def install_package(site, name, version):
    write_file(site / f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")


def create_environment(prefix, front_ends=EXTENSION_BY_PACKAGE, layout=POSIX):
    """Lay one out, and return the command that starts its JupyterLab."""
    write_file(prefix / layout[0])
    install_package(prefix / layout[1], "jupyterlab", "4.7.0")
    for name in front_ends:
        write_file(
            prefix / "share/jupyter/labextensions" / EXTENSION_BY_PACKAGE[name] / "package.json"
        )
    return [str(prefix / layout[0]), "-m", "jupyterlab"]


@pytest.fixture
def run_check(monkeypatch, capsys, tmp_path):
    """What the check prints in a kernel whose parents ran these commands, nearest first."""
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "user"))
    monkeypatch.delenv("JUPYTER_PATH", raising=False)
    monkeypatch.setattr("jupyter_core.paths.SYSTEM_JUPYTER_PATH", [])
    monkeypatch.setattr("site.ENABLE_USER_SITE", False)

    def run(*commands):
        parents = []
        for command in reversed(commands):
            parent = Mock(return_value=parents[0] if parents else None)
            process = SimpleNamespace(cmdline=command.copy, cwd=lambda: tmp_path, parent=parent)
            parents.insert(0, process)
        monkeypatch.setattr(psutil.Process, "parents", lambda _: parents)
        gd.check_setup()
        return capsys.readouterr().out.strip()

    return run


def test_all_is_well_in_the_same_words_everywhere(run_check, tmp_path):
    assert (
        run_check(create_environment(tmp_path))
        == run_check(["python", "-m", "pytest"])
        == run_check()
        == READY
    )


def test_a_server_that_did_not_start_the_kernel_is_not_judged(run_check, tmp_path):
    assert run_check(["pytest", "--nbval"], ["bash"], create_environment(tmp_path, [])) == READY


@pytest.mark.parametrize("missing", EXTENSION_BY_PACKAGE)
def test_a_missing_front_end(run_check, tmp_path, missing):
    command = create_environment(
        tmp_path / "my env", front_ends=EXTENSION_BY_PACKAGE.keys() - {missing}
    )
    assert run_check(KERNEL, command).endswith(f'"{command[0]}" -m pip install {missing}')


def test_a_front_end_may_be_installed_for_the_user(run_check, tmp_path):
    write_file(tmp_path / "user/labextensions/ipyevents/package.json")
    assert run_check(create_environment(tmp_path, front_ends=["jupyterlab_widgets"])) == READY


def test_a_kernel_from_another_environment():
    """Without site-packages, as when only the clone's folder makes gdlib importable."""
    code = "import runpy, sys; runpy.run_path(sys.argv[1])['check_setup']()"
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-c", code, setup_check.__file__]
    output = subprocess.check_output(command, encoding="utf-8")
    assert "lacks numpy" in output and "python course.py start" in output and "pip" not in output


@pytest.mark.parametrize(
    ("layout", "command"),
    [
        (POSIX, ["env/bin/python", "env/bin/jupyter-lab", "--no-browser"]),
        (POSIX, ["env/bin/python", "-m", "jupyterlab"]),
        (POSIX, ["/Frameworks/Python.app/Contents/MacOS/Python", "env/bin/jupyter-lab"]),
        (WINDOWS, ["base/python.exe", "env/Scripts/jupyter-lab.exe"]),
        (CONDA_ON_WINDOWS, ["env/python.exe", "env/Scripts/jupyter-lab-script.py"]),
    ],
)
def test_the_ways_to_start_a_server(tmp_path, layout, command):
    python = create_environment(tmp_path / "env", layout=layout)[0]
    server = parse_server_command(command, tmp_path)
    assert server.python == Path(python)


def test_no_false_alarm_when_the_server_cannot_be_seen(run_check, monkeypatch, tmp_path):
    assert run_check([str(tmp_path / "a/b/python"), "-m", "jupyterlab"]) == READY

    def deny_access(_):
        raise psutil.AccessDenied

    monkeypatch.setattr(psutil.Process, "parents", deny_access)
    assert setup_check.find_server_environment() is None


def test_on_windows_the_launcher_names_the_environment(run_check, tmp_path):
    base = create_environment(tmp_path / "base", [], CONDA_ON_WINDOWS)[0]
    launcher = create_environment(tmp_path / "env", layout=WINDOWS)[0]
    start = ["-m", "gdlib", "start"]
    assert (
        run_check(KERNEL, [base, *start], [launcher, *start], [base, "course.py", "start"]) == READY
    )


@pytest.mark.parametrize("program", [["-m", "notebook"], ["bin/jupyter-notebook"]])
def test_notebook_7_is_checked_too(run_check, tmp_path, program):
    python = create_environment(tmp_path, front_ends=[])[0]
    assert "lacks jupyterlab_widgets and ipyevents" in run_check([python, *program])


def test_a_lesson_without_pytorch_stops_with_the_line_to_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match=r"(?s)%pip install torch.*5.6 GB.*CPU-only"):
        gd.check_setup(needs="torch")
