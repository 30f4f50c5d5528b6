"""Where the lessons are: inside this package once installed, and beside gdlib in a clone."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent

if (_PACKAGE_DIRECTORY / "notebooks").is_dir():
    NOTEBOOKS_DIRECTORY = _PACKAGE_DIRECTORY / "notebooks"
else:
    NOTEBOOKS_DIRECTORY = _PACKAGE_DIRECTORY.parents[1] / "notebooks"
SOURCE_DIRECTORY = NOTEBOOKS_DIRECTORY / "source"

# Makes `gdlib.lessons.common` and each lesson's `exercises.py` importable.
__path__.append(str(SOURCE_DIRECTORY))
