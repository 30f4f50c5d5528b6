"""Parse a column of cells, and classify it as numbers, labels or neither."""

import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum

import numpy as np
import pandas as pd

from ..support.types import Array
from .cells import (
    BOOLEAN_VALUES,
    MISSING_WORDS,
    find_decimal_marks,
    format_cell,
    format_list,
    is_number,
    normalize_cell,
    parse_number_candidates,
)
from .options import Options
from .quantities import are_quantities, find_common_unit, remove_unit
from .sheet import Sheet

SAMPLE_SIZE = 1000  # distinct cells, from which the notation of a long column is inferred
MAX_LABELS = 100
FEW_LABELS = 10  # so many are a category however few the rows
MIN_LABELS = 2
MIN_ROWS_PER_LEVEL = 2  # on average: quantities that repeat this often are levels, as doses are
UNIQUE_FRACTION = 0.8  # labels per cell: classes repeat more than this
NUMBERS_PER_STRAY_WORD = 20
MAX_STRAY_SPELLINGS = 3
MAX_QUOTED_CELLS = 3
MAX_QUOTED_LENGTH = 40
MAX_DESCRIBED_LABELS = 4
OPEN_RANGE = re.compile(r"\d\d? ?(\+|more)")  # "3+"
DATE_OR_TIME = re.compile(r"\d+([-/.])\w+\1\d+|\d+:\d\d")


class ColumnKind(Enum):
    """What a column holds. Only NUMBERS and CATEGORY can be used."""

    NUMBERS = "numbers"
    CATEGORY = "a category"
    QUANTITIES = "text with numbers"
    DATES = "dates or times"
    TEXT = "text"
    EMPTY = "empty"


@dataclass(eq=False)
class Column:
    """One column. A cell that is neither a number nor a word is missing.

    `classify` sets `kind` and `is_known`.
    """

    name: str
    cells: pd.Series
    sheet: Sheet
    options: Options
    values: Array  # NaN where the cell is no number
    is_number: Array
    is_word: Array
    is_ambiguous: Array  # 1,500 has two values
    # `distinct_cells[codes[i]]` is cell i. The last entry, of code -1, is the empty cell, and is
    # the only one if pandas has parsed the column as numbers.
    codes: Array
    distinct_cells: list[object]
    kind: ColumnKind = field(init=False)
    is_known: Array = field(init=False)  # False where the value is missing

    def describe_kind(self, rows: Array) -> str:
        """Say what the column holds in the mask `rows`, with its labels or an example."""
        if self.kind is ColumnKind.CATEGORY:
            labels = map(get_commonest_spelling, self.group_labels(rows))
            return f"a category of {format_list(labels, MAX_DESCRIBED_LABELS)}"
        example = self.quote_cells(rows & self.is_word, max_count=1)
        return f"{self.kind.value}, such as {example}" if example else self.kind.value

    def quote_cells(self, mask: Array, max_count: int = MAX_QUOTED_CELLS) -> str:
        """Quote the first `max_count` cells in `mask`, each with its line."""
        cells = self.cells.iloc[np.flatnonzero(mask)[:max_count]]
        noun = self.sheet.row_noun
        return ", ".join(f"{shorten_cell(cell)!r} on {noun} {key}" for key, cell in cells.items())

    def select_spellings(self, spellings: set[str]) -> Array:
        """Return a mask of the cells that are spelled as one of `spellings`."""
        matches = np.array([format_cell(cell) in spellings for cell in self.distinct_cells])
        return matches[self.codes]

    def count_spellings(self, rows: Array) -> Counter[str]:
        """Count each spelling in the mask `rows`, in order of first appearance."""
        codes = self.codes[rows] % len(self.distinct_cells)
        counts: Counter[str] = Counter()
        for cell, count in zip(self.distinct_cells, np.bincount(codes).tolist(), strict=False):
            if count:
                counts[format_cell(cell)] += count
        return counts

    def group_labels(self, rows: Array) -> list[Counter[str]]:
        """Group the spellings in `rows` into labels, in alphabetical order, leaving out gaps."""
        counts = self.count_spellings(rows)
        # "None" may be a diagnosis, and "-" a test result.
        missing_words = MISSING_WORDS - {"none"}
        if any(re.fullmatch(r"\++", spelling) for spelling in counts):
            missing_words -= {"-", "--", "---"}
        missing_words |= self.options.missing_words
        groups: dict[tuple[str, str], Counter[str]] = {}
        for spelling, count in counts.items():
            normalized = normalize_cell(spelling)
            if spelling in self.options.literal_words:
                groups[normalized, spelling] = Counter({spelling: count})
            elif normalized not in missing_words:
                groups.setdefault((normalized, ""), Counter())[spelling] = count
        return [groups[key] for key in sorted(groups)]

    def encode_labels(self, rows: Array) -> tuple[Array, tuple[str, ...]]:
        """Return each cell's index among the labels in `rows` (NaN for none), and the labels."""
        groups = self.group_labels(rows)
        indices = {spelling: index for index, group in enumerate(groups) for spelling in group}
        lookup = np.array([indices.get(format_cell(cell), np.nan) for cell in self.distinct_cells])
        return lookup[self.codes].astype(float), tuple(map(get_commonest_spelling, groups))

    def classify(self, rows: Array, is_target: bool) -> None:
        """Decide what kind of column this is, from the cells in the mask `rows`."""
        self.is_known = self.is_number | self.is_word
        words = self.cells[self.is_word & rows]
        number_count = int(np.count_nonzero(self.is_number & rows))
        example = shorten_cell(words.iloc[0]) if len(words) else ""
        if self._are_words_stray(words, number_count, example):
            self.kind = ColumnKind.NUMBERS if number_count else ColumnKind.EMPTY
        elif DATE_OR_TIME.match(example) and example not in self.options.literal_words:
            self.kind = ColumnKind.DATES
        else:
            self._classify_text(rows, is_target)

    def _are_words_stray(self, words: pd.Series, number_count: int, example: str) -> bool:
        """Test whether the `words` of this column are few enough to be errors among numbers."""
        if len(self.distinct_cells) <= FEW_LABELS and OPEN_RANGE.fullmatch(example):
            return False
        if example and example in self.options.literal_words:
            return False
        if len(words) <= number_count / NUMBERS_PER_STRAY_WORD:
            return True
        return len(words) <= number_count and words.nunique() <= MAX_STRAY_SPELLINGS

    def _classify_text(self, rows: Array, is_target: bool) -> None:
        """Classify a column of words as a category, quantities or free text."""
        self.kind = ColumnKind.TEXT
        groups = self.group_labels(rows) if len(self.distinct_cells) < SAMPLE_SIZE else []
        if self._holds_quantities(groups, is_target):
            self.kind = ColumnKind.QUANTITIES
        elif fits_category(groups, rows):
            indices, _ = self.encode_labels(rows)
            self.kind = ColumnKind.CATEGORY
            self.is_known = ~np.isnan(indices)

    def _holds_quantities(self, groups: list[Counter[str]], is_target: bool) -> bool:
        """Test whether treating the labels in `groups` as classes would lose their magnitudes."""
        if len(self.distinct_cells) >= SAMPLE_SIZE:
            return are_quantities(self._sample_spellings())
        labels = [get_commonest_spelling(group) for group in groups]
        cell_count = sum(group.total() for group in groups)
        max_levels = MIN_LABELS if is_target else FEW_LABELS
        are_levels = len(labels) <= min(max_levels, cell_count / MIN_ROWS_PER_LEVEL)
        if are_levels or self.options.literal_words.intersection(labels):
            return False
        return are_quantities(labels, is_target and len(labels) >= UNIQUE_FRACTION * cell_count)

    def _sample_spellings(self) -> list[str]:
        """Return the first distinct spellings that are not missing values."""
        spellings = map(format_cell, self.distinct_cells[:SAMPLE_SIZE])
        missing_words = MISSING_WORDS | self.options.missing_words
        return [spelling for spelling in spellings if normalize_cell(spelling) not in missing_words]

    def suggest_units(self, rows: Array) -> str | None:
        """Format the `units=` argument that makes this a column of numbers, if one does."""
        codes = pd.unique(self.codes[rows & self.is_word])[:SAMPLE_SIZE]
        unit = find_common_unit([format_cell(self.distinct_cells[code]) for code in codes])
        return self.options.format_argument("units", {self.name: unit}) if unit else None


def fits_category(groups: list[Counter[str]], rows: Array) -> bool:
    """Test whether the number of labels in `groups` suits a category over the mask `rows`."""
    return bool(MIN_LABELS <= len(groups) <= min(MAX_LABELS, max(FEW_LABELS, rows.sum() / 2)))


def shorten_cell(cell: object) -> str:
    """Format `cell` for a message."""
    return format_cell(cell)[:MAX_QUOTED_LENGTH]


def get_commonest_spelling(group: Counter[str]) -> str:
    """Return the spelling by which a label is shown. The first wins a tie."""
    return group.most_common(1)[0][0]


def parse_column(name: str, cells: pd.Series, sheet: Sheet, options: Options) -> Column:
    """Parse `cells`, reading each distinct text only once."""
    if cells.dtype.kind in "iuf" and not np.isinf(cells).any():
        values = cells.to_numpy(float, na_value=np.nan)
        is_word = np.zeros(len(cells), bool)
        is_ambiguous = is_word
        codes = np.broadcast_to(-1, len(cells))
        distinct_cells: list[object] = []
    else:
        codes, distinct_cells = _factorize_cells(cells, options.replace, options.units.get(name))
        lowest, highest, word_flags = _parse_cells(distinct_cells, sheet.decimal_marks, options)
        values = np.append(lowest, np.nan)[codes]
        is_word = np.append(word_flags, False)[codes]
        is_ambiguous = np.append(lowest < highest, False)[codes]
    if options.missing_numbers:
        values = np.where(np.isin(values, options.missing_numbers), np.nan, values)
    return Column(
        name=name,
        cells=cells,
        sheet=sheet,
        options=options,
        values=values,
        is_number=np.isfinite(values),
        is_word=is_word,
        is_ambiguous=is_ambiguous,
        codes=codes,
        distinct_cells=[*distinct_cells, ""],
    )


def _factorize_cells(
    cells: pd.Series, replacements: dict[str, object], unit: str | None
) -> tuple[Array, list[object]]:
    """Return each cell's code and the distinct cells, after `replacements` and without `unit`."""
    if any(isinstance(cell, list | dict | np.ndarray) for cell in cells.iloc[:SAMPLE_SIZE]):
        cells = cells.map(str)  # those cannot be hashed
    codes, uniques = pd.factorize(cells)
    distinct = uniques.tolist()
    if replacements:
        distinct = [replacements.get(format_cell(cell), cell) for cell in distinct]
    if unit:
        distinct = [remove_unit(cell, unit) if isinstance(cell, str) else cell for cell in distinct]
    return codes, distinct


def _parse_cells(
    cells: list[object], sheet_marks: set[str], options: Options
) -> tuple[Array, Array, Array]:
    """Return the lowest and highest value that each of `cells` can have, and a mask of words."""
    sample = cells[:: len(cells) // SAMPLE_SIZE + 1]
    marks = {options.decimal} if options.decimal else find_decimal_marks(sample) or sheet_marks
    lowest = np.full(len(cells), np.nan)
    if marks == {"."}:  # pandas is far quicker at plain numbers
        lowest[:] = pd.to_numeric(pd.Index(cells, dtype=object).astype(str), errors="coerce")
    highest = lowest.copy()
    is_word = ~np.isfinite(lowest)
    if len(cells) > SAMPLE_SIZE and not any(map(is_number, sample)):
        return lowest, highest, is_word
    missing_words = MISSING_WORDS | options.missing_words
    for index in np.flatnonzero(is_word):
        cell = cells[index]
        text = normalize_cell(cell)
        values = _parse_cell(cell, text, marks, allow_other_mark=not options.decimal)
        lowest[index] = min(values, default=np.nan)
        highest[index] = max(values, default=np.nan)
        is_word[index] = not np.isfinite(lowest[index]) and text not in missing_words
    return lowest, highest, is_word


def _parse_cell(cell: object, text: str, marks: set[str], allow_other_mark: bool) -> list[float]:
    """Return the values that `cell`, normalised as `text`, has under the decimal `marks`."""
    if text in BOOLEAN_VALUES:
        return [BOOLEAN_VALUES[text]]
    if isinstance(cell, float | Decimal):
        return [float(cell)]
    candidates = parse_number_candidates(cell)
    values = [value for mark, value in candidates.items() if mark in marks]
    return list(candidates.values()) if allow_other_mark and not values else values
