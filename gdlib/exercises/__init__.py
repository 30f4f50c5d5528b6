"""Exercises that say which mistake was made. Each is an attribute: `gd.exercises.mse_cost`.

Each lesson declares its own in `exercises.py`. To read the checker, begin at `Exercise.check`.
"""

from . import catalogue
from .catalogue import load, progress
from .exercise import Exercise, exercise
from .memory import remembered
from .mistakes import Mistake, edit, slip
from .verdict import Verdict

__all__ = [
    "Exercise",
    "Mistake",
    "Verdict",
    "edit",
    "exercise",
    "load",
    "progress",
    "remembered",
    "slip",
]
__getattr__ = catalogue.find_exercise


def __dir__() -> list[str]:
    return [*__all__, *catalogue.index_exercises()]
