"""One function for each subcommand. `cli.py` declares the arguments."""

import os
import sysconfig
import tempfile
from pathlib import Path
from urllib.parse import quote

lazy from jupyterlab.labapp import LabApp

from ..lessons import NOTEBOOKS_DIRECTORY, SOURCE_DIRECTORY
from . import selection, workspace

# These are slow to import, or need packages that a student may lack.
lazy from ..publishing.assignments import add_assignment
lazy from ..publishing.contents import update_contents
lazy from ..publishing.editions import build_lesson
lazy from ..publishing.handout import write_handout
lazy from ..publishing.report import write_report
lazy from ..publishing.site import build_site


def start_jupyterlab(directory: Path, jupyter_arguments: list[str]) -> None:
    """Copy the missing lessons into `directory`, and serve it until JupyterLab shuts down."""
    copy_lessons(directory)
    lesson = workspace.find_last_edited_lesson(directory)
    arguments = [
        f"--ServerApp.root_dir={directory}",
        f"--LabApp.default_url=/lab/tree/{quote(lesson.name)}",
        "--ServerApp.kernel_websocket_connection_class=gdlib.server.PromptConnection",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        arguments.append("--allow-root")
    # JupyterLab's terminal inherits these, so it finds the `gdlib` command and `directory`.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.environ[workspace.WORKSPACE_VARIABLE] = str(directory)
    LabApp.launch_instance(arguments + jupyter_arguments)


def copy_lessons(directory: Path) -> None:
    """Copy the lessons that `directory` lacks."""
    added_count = workspace.copy_missing_lessons(NOTEBOOKS_DIRECTORY, directory)
    # A read-only directory fails here, not at the student's first save.
    tempfile.TemporaryFile(dir=directory).close()
    print(f"Your notebooks are in {directory} ({added_count} added).", flush=True)


def copy_fresh_lesson(lesson: str, directory: Path) -> None:
    """Add an unedited copy of `lesson` to `directory`."""
    original = selection.select_lesson(selection.list_lessons(NOTEBOOKS_DIRECTORY), lesson)
    print(f"The fresh copy is {workspace.create_fresh_copy(original, directory)}")


def copy_solutions(directory: Path) -> None:
    """Copy the worked lessons into the `solutions` subdirectory of `directory`."""
    destination = directory / "solutions"
    if destination.is_file():
        raise ValueError(f"cannot use {destination}: it is a file, not a directory.")
    added_count = workspace.copy_missing_lessons(NOTEBOOKS_DIRECTORY / "solutions", destination)
    print(f"The solutions are in {destination} ({added_count} added).")


def add_assignments(directory: Path, lessons: list[str]) -> None:
    """Add `lessons` to the nbgrader course in `directory`."""
    for solution_path in selection.find_solution_notebooks(lessons):
        path, was_added = add_assignment(solution_path, directory)
        print(f"{'Added' if was_added else 'Kept'} {path}")


def print_report(directory: Path) -> None:
    """Write the class report of the nbgrader course in `directory`, and print its summary."""
    print(write_report(directory))


def write_handouts(lessons: list[str]) -> None:
    """Write a PDF of each of `lessons` into the working directory."""
    for solution_path in selection.find_solution_notebooks(lessons):
        pdf_path = Path(f"{solution_path.stem}.pdf")
        write_handout(solution_path, pdf_path)
        print(f"Wrote {pdf_path}", flush=True)


def write_site(directory: Path) -> None:
    """Build the whole course as a static site in `directory`."""
    build_site(selection.list_lessons(NOTEBOOKS_DIRECTORY / "solutions"), directory)
    print(f"Open {directory / 'index.html'}")


def build_lessons(lessons: list[str]) -> None:
    """Build both editions of `lessons`, and the tables of contents if any is the course's."""
    sources = selection.find_source_directories(lessons)
    for source in sources:
        if not (source / "lesson.py").exists():
            raise ValueError("The course's own lessons are built in a clone. Or name a folder.")
        build_lesson(source)
        print(f"Built {source.name}", flush=True)
    if any(source.parent == SOURCE_DIRECTORY for source in sources):
        update_contents()
