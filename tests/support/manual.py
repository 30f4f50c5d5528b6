"""Take the steps that the manual prints, so that a test cannot drift from it."""

import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

from . import ROOT

SCRIPTS_DIRECTORY = sysconfig.get_path("scripts")
ACTIVATED_ENVIRONMENT = os.environ | {"PATH": SCRIPTS_DIRECTORY + os.pathsep + os.environ["PATH"]}
SHELL_BLOCK = re.compile(r"^```sh\n(.*?)^```", re.M | re.S)
EXAMPLE_FILE = re.compile(r"^`(my-lessons\S+)`:\n\n```\w+\n(.*?)^```", re.M | re.S)


def read_commands(page_name, heading):
    """Return the lines of the first shell block under `heading` in a page of the manual."""
    section = (ROOT / "docs" / page_name).read_text().split(f"# {heading}\n")[1]
    return SHELL_BLOCK.search(section)[1].splitlines()


def run_command(line, working_directory, expected_status=0):
    """Run a command line of the manual in this environment, and return its standard output."""
    program, *arguments = shlex.split(line, comments=True)
    process = subprocess.run(
        [Path(SCRIPTS_DIRECTORY, program), *arguments],
        cwd=working_directory,
        env=ACTIVATED_ENVIRONMENT,
        capture_output=True,
        encoding="utf-8",
    )
    assert process.returncode == expected_status, process.stdout + process.stderr
    return process.stdout


def save_example_lesson(directory):
    """Write the example files of docs/writing.md, and return the lesson's source directory."""
    page = (ROOT / "docs" / "writing.md").read_text()
    for name, code in EXAMPLE_FILE.findall(page):
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    return path.parent


def replace_in_file(path, old, new):
    """Replace `old`, which must occur in the file at `path`, with `new`."""
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
