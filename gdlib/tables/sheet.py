"""The form that every source is read into, and the limits on its size."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..support.types import Array
from .cells import find_decimal_marks, format_cell, is_number
from .headings import PREVIEW_ROW_COUNT, Row

MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class Sheet:
    """A row of headings, and the cells below it."""

    source: str  # for the report
    header: Row
    body: pd.DataFrame  # its index holds the line numbers, or a DataFrame's own index
    preview: Sequence[Row]  # the first rows of the body, as they were written
    decimal_marks: set[str]  # those that the preview cannot be parsed without
    row_noun: str = "row"  # "line" in a text file
    csv_bytes: bytes | None = None  # the file, if commas separate its cells

    def get_row_keys(self, positions: Iterable[int]) -> list[object]:
        """Return what the user calls the rows at `positions`: usually their line numbers."""
        if self.body.index.is_unique:
            return self.body.index[list(positions)].tolist()
        return [f"at position {position}" for position in positions]

    def select_rows(self, keys: Sequence[object], argument: str) -> Array:
        """Return a mask of the rows that `keys`, the value of `argument`, names."""
        mask = np.zeros(len(self.body), bool)
        if not keys:
            return mask
        positions = {key: index for index, key in enumerate(self.get_row_keys(range(len(mask))))}
        for key in keys:
            if key not in positions:
                raise ValueError(f"{argument} names {key!r}, which is no {self.row_noun} of data.")
            mask[positions[key]] = True
        return mask

    def find_words_among_numbers(self) -> set[str]:
        """Find the other cells, such as "NA", in the preview's columns of numbers."""
        words: set[str] = set()
        for index in range(len(self.header)):
            cells = [row[index] for row in self.preview if index < len(row)]
            others = [cell for cell in cells if not is_number(cell)]
            if len(others) <= len(cells) / 2:
                words.update(map(format_cell, others))
        return words


def convert_frame(frame: pd.DataFrame, source: str) -> Sheet:
    """Convert `frame` to a `Sheet`, joining the levels of any multi-level headings."""
    check_cell_count(source, frame.size)
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame]
    preview = frame.head(PREVIEW_ROW_COUNT).to_numpy(object)
    return Sheet(source, header, frame, preview.tolist(), find_decimal_marks(preview.flat))


def check_limit(subject: str, size: int, limit: int, unit: str) -> None:
    """Raise if `subject` has more than `limit` of `unit`."""
    if size > limit:
        raise ValueError(
            f"{subject} has {size:,} {unit}; the limit is {limit:,}. Save a part of it."
        )


def check_cell_count(subject: str, cell_count: int) -> None:
    """Raise if `subject` has more than `MAX_CELLS` cells."""
    check_limit(subject, cell_count, MAX_CELLS, "cells")
