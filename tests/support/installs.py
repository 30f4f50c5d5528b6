"""New environments, outside the checkout, made as a user would make them."""

import os
import subprocess
import sys
import venv

from . import ROOT

# With PYTHONPATH, the checkout would stand in for whatever an install left out.
ISOLATED_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
MAX_OUTPUT_CHARACTERS = 6000  # shown when a command fails


def run_process(*command, cwd=None):
    """Run a command that must succeed, and return its stdout and stderr together."""
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=ISOLATED_ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    assert result.returncode == 0, result.stdout[-MAX_OUTPUT_CHARACTERS:]
    return result.stdout


def clone_repository(directory):
    """Clone what is committed into `directory`, and return the clone's path."""
    run_process("git", "clone", "-q", ROOT, directory / "clone")
    return directory / "clone"


def get_python_path(venv_directory):
    return venv_directory / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def create_venv(directory, *requirements):
    """Return the Python of a new virtual environment that has pip and `requirements`."""
    venv.create(directory / "env", symlinks=os.name != "nt")
    python = get_python_path(directory / "env")
    pip = [sys.executable, "-m", "pip", "--python", python]
    run_process(*pip, "install", "-q", "--no-compile", "pip", *requirements)
    return python
