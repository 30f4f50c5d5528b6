"""Parse the `gdlib` command line, run the subcommand, and report its errors in one line."""

import io
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from pathlib import Path

from . import actions
from .workspace import find_current_workspace, get_default_workspace

SITE_PACKAGES = "furo jupytext myst-nb playwright sphinx-mathjax-offline"
PACKAGES_BY_MISSING_MODULE = frozendict(
    jupytext="jupytext", sphinx=SITE_PACKAGES, playwright=SITE_PACKAGES
)


def main(argv: Sequence[str] | None = None) -> None:
    """Run the subcommand in `argv`, which defaults to the process's arguments."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows may use an encoding that lacks a path's characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parse_arguments(list(sys.argv[1:] if argv is None else argv))
    action = arguments.pop("action")
    assert callable(action)
    try:
        if isinstance(directory := arguments.get("directory"), Path):
            validate_directory(directory)
        action(**arguments)
    except OSError as error:
        path = error.filename or arguments.get("directory", "it")
        sys.exit(f"gdlib: cannot use {path}: {error.strerror or error}.")
    except ValueError as error:
        sys.exit(f"gdlib: {error}")
    except ModuleNotFoundError as error:
        packages = PACKAGES_BY_MISSING_MODULE.get(str(error.name).partition(".")[0])
        if packages is None:
            raise
        install_command = f'"{sys.executable}" -m pip install {packages}'
        sys.exit(f"gdlib: this command needs more. Type: {install_command}")


def parse_arguments(argv: list[str]) -> dict[str, object]:
    """Return the subcommand's function under `action`, with its keyword arguments."""
    parser = build_parser()
    if argv[:1] != ["start"] or "-h" in argv or "--help" in argv:
        return vars(parser.parse_args(argv))
    # `parse_known_args` would take the 9000 of `start --port 9000` for the directory.
    has_directory = len(argv) > 1 and not argv[1].startswith("-")
    split_index = 2 if has_directory else 1
    return vars(parser.parse_args(argv[:split_index])) | {"jupyter_arguments": argv[split_index:]}


def validate_directory(path: Path) -> None:
    """Raise `ValueError` unless `path` is a directory, or a directory can be created there."""
    for ancestor in (path, *path.parents):
        if ancestor.exists() and not ancestor.is_dir():
            subject = "it" if ancestor == path else ancestor
            raise ValueError(f"cannot use {path}: {subject} is a file, not a directory.")


def build_parser() -> ArgumentParser:
    """Declare each subcommand and its arguments."""
    parser = ArgumentParser(prog="gdlib", description="The gradient descent course.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, action: Callable[..., None], summary: str) -> ArgumentParser:
        """Add the subcommand `name`, which calls `action` with its arguments."""
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(action=action)
        return subparser

    start = add_command(
        "start",
        actions.start_jupyterlab,
        "Copy the lessons that DIR lacks, and open JupyterLab there. Later options go to it.",
    )
    _add_directory_argument(start, get_default_workspace())

    copy = add_command("copy", actions.copy_lessons, "Only copy the lessons that DIR lacks.")
    _add_directory_argument(copy, get_default_workspace())

    fresh = add_command(
        "fresh", actions.copy_fresh_lesson, "Add a clean copy of one lesson, beside yours."
    )
    fresh.add_argument("lesson", metavar="LESSON", help="its number, such as 03")
    _add_directory_argument(fresh, find_current_workspace())

    solutions = add_command(
        "solutions", actions.copy_solutions, "Add the worked lessons, in a folder of their own."
    )
    _add_directory_argument(solutions, find_current_workspace())

    assignments = add_command(
        "assignments", actions.add_assignments, "Lay lessons out as nbgrader assignments."
    )
    _add_course_argument(assignments)
    _add_lessons_argument(assignments)

    report = add_command(
        "report", actions.print_report, "After nbgrader autograde: the class's mistakes by name."
    )
    _add_course_argument(report)

    handout = add_command(
        "handout",
        actions.write_handouts,
        "Write lessons as PDFs to print, without the answers, in the current folder.",
    )
    _add_lessons_argument(handout)

    site = add_command(
        "site", actions.write_site, "Build the course as a static site, with live labs."
    )
    _add_directory_argument(site, "site")

    build = add_command("build", actions.build_lessons, "Build both editions of lessons.")
    _add_lessons_argument(build)
    return parser


def _add_directory_argument(parser: ArgumentParser, default: Path | str) -> None:
    """Add the optional DIR argument."""
    parser.add_argument(
        "directory",
        metavar="DIR",
        type=_resolve_path,
        nargs="?",
        default=default,
        help="default: %(default)s",
    )


def _add_course_argument(parser: ArgumentParser) -> None:
    """Add the required COURSE argument."""
    parser.add_argument("directory", metavar="COURSE", type=_resolve_path, help="nbgrader's folder")


def _add_lessons_argument(parser: ArgumentParser) -> None:
    """Add any number of LESSON arguments."""
    parser.add_argument("lessons", metavar="LESSON", nargs="*", help="a number, or your own folder")


def _resolve_path(text: str) -> Path:
    """Convert an argument to an absolute path, expanding `~`."""
    return Path(text).expanduser().resolve()
