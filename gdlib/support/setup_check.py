"""Find what would stop the labs from working, and say what to type.

A notebook has two halves, which may come from different environments: the kernel, which runs this
code, and the JupyterLab server that shows it. This module must import in a kernel that lacks the
course's libraries, so it imports them lazily.
"""

import os
import re
import shutil
import sys
from importlib import metadata, util
from pathlib import Path
from typing import Literal, NamedTuple

lazy import psutil
lazy from jupyter_core import paths

READY = "✓ Ready. This notebook has all that the course needs."
KERNEL_MODULES = ["numpy", "matplotlib", "pandas", "PIL", "ipywidgets", "ipyevents"]
EXTENSION_BY_PACKAGE = {
    "jupyterlab_widgets": "@jupyter-widgets/jupyterlab-manager",
    "ipyevents": "ipyevents",
}
SERVER_PROGRAM = re.compile(
    r"gdlib|notebook|jupyter-?lab|jupyter-(notebook|server)|jupyterhub-single"
)
PYTHON_PATHS = ["bin/python", "Scripts/python.exe", "python.exe"]  # within an environment


class ServerEnvironment(NamedTuple):
    """The environment of the JupyterLab that started this kernel."""

    prefix: Path
    python: Path


class MissingPackageError(ModuleNotFoundError):
    """An optional package that a lesson needs is not installed."""

    def _render_traceback_(self) -> list[str]:
        """Show only the message in IPython: a traceback would bury the advice."""
        return [str(self)]


def check_setup(needs: Literal["torch"] | None = None) -> None:
    """Print that the installation is ready, or what is wrong with it and what to type.

    Args:
        needs: "torch" if the notebook cannot run without PyTorch.

    Raises:
        ModuleNotFoundError: If the package that `needs` names is missing. That stops Run All.
    """
    if needs not in (None, "torch"):
        raise ValueError(f'needs must be "torch" or None, but got {needs!r}.')
    if needs and util.find_spec(needs) is None:
        raise MissingPackageError(
            "✗ This lesson needs PyTorch. Run this line in a new cell, then restart the kernel:\n\n"
            "    %pip install torch\n\n"
            "On Linux that takes 5.6 GB, since it brings code for graphics cards, which the course "
            "never uses.\nThe CPU-only build is under 1 GB: see pytorch.org/get-started/locally."
        )
    # A wrong kernel comes first, since the right environment brings its own server.
    print(_describe_kernel_fault() or _describe_server_fault() or READY)


def _describe_kernel_fault() -> str | None:
    """Return advice if this Python lacks some of the course's libraries."""
    missing = [name for name in KERNEL_MODULES if util.find_spec(name) is None]
    if not missing:
        return None
    return (
        f"✗ This notebook is running in a Python that lacks {', '.join(missing)}:\n"
        f"    {sys.executable}\n"
        "It is probably from another environment than the course's. Choose Kernel > Change Kernel, "
        "or shut JupyterLab down and type one of these in a terminal:\n"
        "    python course.py start    (in your clone of the course)\n"
        "    gdlib start               (if you installed the course)"
    )


def _describe_server_fault() -> str | None:
    """Return advice if the server lacks an extension that the labs need."""
    server = find_server_environment()
    if server is None:
        return None
    missing = [
        package
        for package, extension in EXTENSION_BY_PACKAGE.items()
        if not _has_extension(server, extension)
    ]
    if not missing:
        return None
    python = f'"{server.python}"' if " " in str(server.python) else server.python
    return (
        f"✗ This JupyterLab lacks {' and '.join(missing)}, so the labs cannot work in it.\n"
        "Shut it down, type this in a terminal, and start it again:\n"
        f"    {python} -m pip install {' '.join(missing)}"
    )


def find_server_environment() -> ServerEnvironment | None:
    """Return the environment of this kernel's server, or None if that cannot be told."""
    try:
        process = _find_server_process()
        if process is None:
            return None
        return parse_server_command(process.cmdline(), Path(process.cwd()))
    except psutil.Error, OSError:
        return None  # another account's process or files: a false alarm would be worse


def _find_server_process() -> psutil.Process | None:
    """Return the process that started this kernel.

    On Windows a venv's launcher starts the base Python with the same arguments. That goes for the
    kernel and for the server, and only the server's launcher names its environment.
    """
    for process in psutil.Process().parents():
        if "ipykernel_launcher" in process.cmdline():
            continue
        try:
            parent = process.parent()
            if parent and parent.cmdline()[1:] == process.cmdline()[1:]:
                return parent
        except psutil.AccessDenied:
            pass  # another account's process is not the launcher
        return process
    return None


def parse_server_command(command: list[str], working_directory: Path) -> ServerEnvironment | None:
    """Return the environment in which `command` starts a server, or None if it starts none."""
    if not any(SERVER_PROGRAM.match(Path(argument).name) for argument in command[:3]):
        return None
    # A script comes first: on macOS and Windows, the interpreter may be the one behind a venv.
    programs = command[:1] if "-m" in command[:2] else command[:2]
    for program in reversed(programs):
        # Links are not followed, because a venv's Python is a link to one outside it.
        path = Path(os.path.abspath(working_directory / (shutil.which(program) or program)))
        for prefix in path.parents[:2]:
            if environment := _inspect_prefix(prefix):
                return environment
    return None


def _inspect_prefix(prefix: Path) -> ServerEnvironment | None:
    """Return `prefix` as a server's environment, if it holds both a Python and JupyterLab."""
    site_directories = [*prefix.glob("lib/python*/site-packages"), prefix / "Lib" / "site-packages"]
    if not list(metadata.distributions(name="jupyterlab", path=list(map(str, site_directories)))):
        return None
    for relative_path in PYTHON_PATHS:
        if (prefix / relative_path).exists():
            return ServerEnvironment(prefix, prefix / relative_path)
    return None


def _has_extension(server: ServerEnvironment, extension: str) -> bool:
    """Look in the server's, the user's and the system's directories, but not in the kernel's."""
    user_directories = set(paths.jupyter_path()) - set(paths.ENV_JUPYTER_PATH)
    own_directory = str(server.prefix / "share" / "jupyter")
    return any(
        Path(directory, "labextensions", extension, "package.json").is_file()
        for directory in [own_directory, *user_directories, *paths.SYSTEM_JUPYTER_PATH]
    )
