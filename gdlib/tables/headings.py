"""Find the row that names the columns, and find a column by its name."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count, pairwise

from .cells import format_cell, format_list, is_number, is_word, normalize_cell

type Row = Sequence[object]

PREVIEW_ROW_COUNT = 200  # searched for the header, the separator and the decimal mark
LOOKAHEAD_ROW_COUNT = 3
MAX_SUGGESTED_NAMES = 8
YEAR = re.compile(r"(19|20)\d\d")
PANDAS_PLACEHOLDER = re.compile(r"^Unnamed: \d+(\.\d+)?$")


def normalize_name(name: object) -> str:
    """Normalise for comparison: "Body Mass" equals "body_mass", and "# t" equals "t"."""
    return re.sub(r"[\s_\u200b\ufeff]|(?<=\w)-(?=\w)|^#(?=.)", "", normalize_cell(name))


def _get_name_variants(name: str) -> set[str]:
    """Normalise `name`, with and without the suffix that `deduplicate_headings` adds."""
    return {normalize_name(name), normalize_name(re.sub(r" \(\d+\)$", "", name))}


def get_filled_cells(row: Row) -> list[object]:
    """Return the cells of `row` that are not blank."""
    return [cell for cell in row if str(cell).strip()]


def find_target_indices(target: str, row: Row) -> list[int]:
    """Find the indices of the cells in `row` that name `target`."""
    variants = _get_name_variants(target)
    return [index for index, cell in enumerate(row) if normalize_name(cell) in variants]


def _is_data_row(rows: Sequence[Row], row_index: int) -> bool:
    """Test whether a row has numbers that are not years, and no word directly above numbers."""
    word_indices = [index for index, cell in enumerate(rows[row_index]) if is_word(cell)]
    numbers = [format_cell(cell) for cell in rows[row_index] if is_number(cell)]
    if not numbers or (word_indices and all(map(YEAR.fullmatch, numbers))):
        return False
    for row in rows[row_index + 1 : row_index + 1 + LOOKAHEAD_ROW_COUNT]:
        if any(is_number(row[index]) for index in word_indices if index < len(row)):
            return False
    return True


def find_header(rows: Sequence[Row], target: str) -> int:
    """Find the index of the row with the most words, preferring those that name `target`."""
    wide = [index for index, row in enumerate(rows) if len(get_filled_cells(row)) > 1]
    naming = [index for index in wide if find_target_indices(target, rows[index])]
    naming = [index for index in naming if not _is_data_row(rows, index)]
    # A note such as "Target,price" may stand directly above the real header.
    notes = {index for index, next_index in pairwise(wide) if next_index in naming}

    def score_row(index: int) -> tuple[int, bool]:
        """Rank a row by its number of words, and then by not being a note."""
        return sum(map(is_word, rows[index])), index not in notes

    return max(naming or wide, key=score_row, default=0)


def check_header(
    source: str, rows: Sequence[Row], row_index: int, line: int, requested_line: int | None
) -> None:
    """Raise unless `rows[row_index]`, which starts on `line`, can be the header."""
    if requested_line is None:
        if _is_data_row(rows, row_index):
            raise ValueError(
                f"{source} has no row of column names. Add one, or pass header={line}."
            )
    elif requested_line != line or not get_filled_cells(rows[row_index]):
        raise ValueError(f"header={requested_line}, but {source} has no headings on that line.")


def describe_source(source: str, header_line: int) -> str:
    """Name the `source` for the report, with the header's line unless that is the first."""
    return f"{source}, below its headings on line {header_line}" if header_line > 1 else source


def deduplicate_headings(header: Row) -> list[str]:
    """Return a distinct name for each column that has a heading, and "" for the others."""
    names = [PANDAS_PLACEHOLDER.sub("", format_cell(cell)) for cell in header]
    counts = Counter(names)
    for index, name in enumerate(names):
        if name and counts[name] > 1:
            candidates = (f"{name} ({number})" for number in count(1))
            names[index] = next(candidate for candidate in candidates if candidate not in names)
    return names


def find_name(query: object, names: Sequence[str], argument: str, kind: str = "column") -> int:
    """Find the index of `query` in `names`. `argument` and `kind` word the error if that fails."""
    name = format_cell(query)
    if name in names:
        return names.index(name)
    matches = [other for other in names if normalize_name(name) in _get_name_variants(other)]
    if len(matches) == 1:
        return names.index(matches[0])
    if matches:
        raise ValueError(
            f"{argument} names {name!r}, which is not unique. Use {format_list(matches)}."
        )
    closest = difflib.get_close_matches(name, names, MAX_SUGGESTED_NAMES, cutoff=0)
    hint = f"The closest names are {format_list(closest)}."
    if not all(other.isascii() and other.isprintable() for other in names):
        hint += ' If they look garbled, pass encoding="cp1251", "gbk", "utf-16-le" or the like.'
    raise ValueError(f"{argument} names {name!r}, but there is no such {kind}. {hint}")
