"""Resolve a LESSON argument: a lesson number, a directory of sources, or a notebook."""

from pathlib import Path

from ..lessons import SOURCE_DIRECTORY

NOTEBOOK_GLOB = "[0-9][0-9]_*.ipynb"
SOURCE_GLOBS = ("lesson.py", "*/lesson.py", "source/*/lesson.py")


def list_lessons(directory: Path, pattern: str = NOTEBOOK_GLOB) -> list[Path]:
    """Return the entries of `directory` that match `pattern`, in lesson order."""
    paths = sorted(directory.glob(pattern))
    if not paths:
        raise ValueError(f"There are no lessons in {directory}.")
    return paths


def select_lesson(paths: list[Path], name: str) -> Path:
    """Return the one of `paths` whose number starts `name`, such as 3, 03 or 03_batch.ipynb."""
    paths_by_number = {path.name[:2]: path for path in paths}
    number = Path(name).name.split("_")[0].zfill(2)
    if number not in paths_by_number:
        raise ValueError(
            f"There is no lesson {name!r}. "
            f"They run from {min(paths_by_number)} to {max(paths_by_number)}."
        )
    return paths_by_number[number]


def find_source_directories(names: list[str]) -> list[Path]:
    """Return the source directories of the lessons in `names`, or the course's if it is empty."""
    if not names:
        return _list_course_sources()
    directories = []
    for name in names:
        if name.isdecimal() or not Path(name).expanduser().exists():
            directories.append(select_lesson(_list_course_sources(), name))
        else:
            directories += _find_sources_under(Path(name).expanduser().resolve())
    return directories


def find_solution_notebooks(names: list[str]) -> list[Path]:
    """Return the worked editions of the lessons in `names`, or the course's if it is empty."""
    if not names:
        return [_get_solution_path(source) for source in _list_course_sources()]
    notebooks = []
    for name in names:
        path = Path(name).expanduser()
        if path.suffix == ".ipynb" and path.is_file():
            notebooks.append(path.resolve())
        else:
            notebooks += map(_get_solution_path, find_source_directories([name]))
    return notebooks


def _list_course_sources() -> list[Path]:
    """Return the source directory of each of the course's lessons."""
    return list_lessons(SOURCE_DIRECTORY, "[0-9]*")


def _find_sources_under(path: Path) -> list[Path]:
    """Return the lessons' source directories at or below `path`, which may be a `lesson.py`."""
    directory = path.parent if path.name == "lesson.py" else path
    if not directory.is_dir():
        raise ValueError(
            f"cannot use {path}: it is a file. Give a lesson's number, or the directory that "
            "holds source/NN_name/lesson.py."
        )
    sources = sorted(file.parent for pattern in SOURCE_GLOBS for file in directory.glob(pattern))
    if not sources or sources[0].parent.name != "source":
        raise ValueError(f"{path} holds no lesson. One lies in source/NN_name/lesson.py.")
    return sources


def _get_solution_path(source_directory: Path) -> Path:
    """Return the path of a lesson's worked edition, which must have been built."""
    name = source_directory.name
    path = source_directory.parents[1] / "solutions" / f"{name}.ipynb"
    if not path.exists():
        raise ValueError(f"{name} has no worked edition yet. Run gdlib build on it first.")
    return path
