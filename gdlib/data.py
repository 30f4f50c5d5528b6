"""The data that ships with the course. `datasets/README.md` gives sources and licences."""

import gzip
from pathlib import Path

import numpy as np

from .support.types import Array

DATA_DIRECTORY = Path(__file__).parent / "datasets"
PENGUINS_FILE = DATA_DIRECTORY / "penguins.csv"
DIGITS_FILE = DATA_DIRECTORY / "digits.csv.gz"
SHAKESPEARE_FILE = DATA_DIRECTORY / "shakespeare.txt.gz"
MAX_PIXEL_VALUE = 16


def running_example() -> tuple[Array, Array]:
    """Get the course's smallest data set: three points on the line y = 2x.

    Returns:
        x = (1, 2, 3) and y = (2, 4, 6).
    """
    return np.array([1.0, 2.0, 3.0]), np.array([2.0, 4.0, 6.0])


def penguin_table() -> dict[str, Array]:
    """Load the 342 Palmer penguins that were measured.

    Returns:
        One array for each column of `PENGUINS_FILE`, by its heading.
    """
    column_types = ["U9", "U9", float, float, float, float, "U6", int]
    rows = np.genfromtxt(PENGUINS_FILE, column_types, delimiter=",", names=True, encoding="utf-8")
    rows = rows[~np.isnan(rows["body_mass_g"])]
    return {name: rows[name].copy() for name in rows.dtype.names or ()}


def penguins() -> tuple[Array, Array]:
    """Load the flipper length and body mass of the 342 penguins.

    Returns:
        x, how many centimetres each flipper is longer than 19 cm, and y, the mass in kg.
    """
    table = penguin_table()
    x = (table["flipper_length_mm"] - 190) / 10
    y = table["body_mass_g"] / 1000
    return x, y


def digits() -> tuple[Array, Array]:
    """Load 1,797 handwritten digits.

    Returns:
        X, with one 8 × 8 image a row, read row by row, and y, each digit as an integer. A pixel
        runs from 0 (blank) to 1 (all ink).
    """
    rows = np.loadtxt(DIGITS_FILE, delimiter=",", dtype=int)
    X = rows[:, :-1] / MAX_PIXEL_VALUE
    y = rows[:, -1].copy()
    return X, y


def shakespeare() -> str:
    """Load a selection from Shakespeare's plays.

    Returns:
        1,115,394 characters, 65 of them distinct.
    """
    return gzip.decompress(SHAKESPEARE_FILE.read_bytes()).decode("ascii")
