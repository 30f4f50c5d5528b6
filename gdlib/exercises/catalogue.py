"""Find exercises by name. A lesson's are imported on first use, so a broken one harms no other."""

import importlib
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from ..lessons import SOURCE_DIRECTORY
from .exercise import PROGRESS_KEY, Exercise, get_stored_status
from .memory import remembered
from .mistakes import execute_source
from .verdict import Note

DECLARATION = re.compile(r"^@(?:[\w.]+\.)?exercise\(.*?^def (\w+)", re.MULTILINE | re.DOTALL)
STATUS_LABELS = {"correct": "✓ solved", "incorrect": "✗ not right yet", "not attempted": "○ open"}

_loaded_exercises: dict[str, Exercise] = {}


@cache
def index_exercises() -> dict[str, Path]:
    """Map the course's exercise names to lesson directories. A repeated name keeps its first."""
    directories: dict[str, Path] = {}
    for path in sorted(SOURCE_DIRECTORY.glob("*/exercises.py")):
        for name in DECLARATION.findall(path.read_text(encoding="utf-8", errors="replace")):
            directories.setdefault(name, path.parent)
    return directories


def find_exercise(name: str) -> Exercise:
    """Return the exercise called `name`: one that `load` added, or else the course's."""
    if name in _loaded_exercises:
        return _loaded_exercises[name]
    directories = index_exercises()
    if name not in directories:
        raise AttributeError(f"There is no exercise {name!r}. There are: {', '.join(directories)}.")
    module = importlib.import_module(f"gdlib.lessons.{directories[name].name}.exercises")
    return getattr(module, name)


@cache  # each exercise has a cell that loads the whole file, and none may reset the others
def load(source: str) -> None:
    """Add exercises to `gd.exercises`, for this kernel only.

    Args:
        source: Python code that declares them with `@exercise(...)`. Each takes precedence over
            a course exercise of the same name.
    """
    namespace: dict[str, object] = {"__name__": "exercises"}
    execute_source(source, namespace)
    for value in namespace.values():
        if isinstance(value, Exercise):
            _loaded_exercises[value.name] = value


def progress(*exercises: str | Exercise) -> Note:
    """Show which exercises were solved at their latest check, in this kernel or an earlier one.

    Args:
        *exercises: Exercises, or their names. With none, the whole course is shown.

    Returns:
        A note that displays itself as the last expression of a cell.
    """
    if not exercises:
        return _summarize_course()
    lines = []
    solved_count = 0
    for item in exercises:
        exercise = find_exercise(item) if isinstance(item, str) else item
        status = exercise.status
        lines.append(f"{STATUS_LABELS[status]}: {exercise.name}")
        if status == "correct":
            solved_count += 1
    lines.append("For the whole course, run gd.exercises.progress()")
    return Note(f"Solved {solved_count} of {len(exercises)}", "\n".join(lines))


def _summarize_course() -> Note:
    """Return a note with a row for each lesson, and a symbol for each of its exercises."""
    stored_progress = remembered(PROGRESS_KEY)
    symbols_by_lesson = defaultdict[str, str](str)
    solved_count = 0
    for name, directory in index_exercises().items():
        status = get_stored_status(stored_progress, name)
        symbols_by_lesson[directory.name.replace("_", " ")] += STATUS_LABELS[status][0]
        if status == "correct":
            solved_count += 1
    rows = [f"{symbols:5} {lesson}" for lesson, symbols in symbols_by_lesson.items()]
    title = f"Solved {solved_count} of {len(index_exercises())} in the course"
    return Note(title, ", ".join(STATUS_LABELS.values()), "\n".join(rows))
