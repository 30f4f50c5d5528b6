"""Refuse a column of numbers that holds a cell whose value could only be guessed."""

import re

import numpy as np

from ..support.types import Array
from .cells import CURRENCY_SIGNS, format_cell
from .columns import Column
from .options import MAX_SUGGESTED_ROWS

THOUSAND = 1000
MIN_THREE_DIGIT_NUMBER = 100
MAGNITUDE_RATIO = 10  # numbers this many times apart differ in order of magnitude


def check_numbers(column: Column, rows: Array) -> None:
    """Raise for a stray word, an unclear decimal mark or mixed units in the mask `rows`."""
    if (is_stray := column.is_word & rows).any():
        word = format_cell(column.cells.iloc[is_stray.argmax()])
        message = (
            f"Column {column.name!r} holds numbers, but also {column.quote_cells(is_stray)}. "
            f"Correct it, pass {column.options.format_argument('missing', [word])}, "
            "or choose features=."
        )
        if units := column.suggest_units(rows):
            message += f" If all are in that unit, pass {units}."
        raise ValueError(message)
    if (is_ambiguous := column.is_ambiguous & rows).any():
        raise ValueError(
            f"Column {column.name!r} holds {column.quote_cells(is_ambiguous)}: is that a decimal "
            'mark? Pass decimal="." if one and a half is 1.5 in this table, '
            'or decimal="," if it is 1,5.'
        )
    text = "".join(map(str, column.distinct_cells))
    if "%" in text:
        _check_percentages(column, rows & column.is_number)
    if len(signs := [sign for sign in CURRENCY_SIGNS if sign in text]) > 1:
        _check_currencies(column, rows & column.is_number & (column.values != 0), signs)


def _select_containing(column: Column, text: str) -> Array:
    """Return a mask of the cells that contain `text`."""
    return np.array([text in str(cell) for cell in column.distinct_cells])[column.codes]


def _check_percentages(column: Column, rows: Array) -> None:
    """Raise if only some numbers have a percent sign, since 15 may then mean 15 or 0.15."""
    is_percentage = rows & _select_containing(column, "%")
    is_text = np.array([isinstance(cell, str) for cell in column.distinct_cells])[column.codes]
    # A workbook stores a cell that shows 15% as the number 0.15.
    is_stored_fraction = ~is_text & (abs(column.values) <= 1)
    is_bare = rows & ~is_percentage & ~is_stored_fraction & (column.values != 0)
    if is_percentage.any() and is_bare.any():
        units = column.options.format_argument("units", {column.name: "%"})
        raise ValueError(
            f"Column {column.name!r} mixes percentages ({column.quote_cells(is_percentage)}) with "
            f"plain numbers ({column.quote_cells(is_bare)}). Write them all one way or, if all "
            f"are percentages, pass {units}."
        )


def _check_currencies(column: Column, rows: Array, signs: list[str]) -> None:
    """Raise if the numbers in `rows` carry more than one of the currency `signs`."""
    masks = [rows & _select_containing(column, sign) for sign in signs]
    masks = sorted(filter(np.any, masks), key=np.count_nonzero, reverse=True)
    if len(masks) <= 1:
        return
    is_minority = np.logical_or.reduce(masks[1:])
    keys = column.sheet.get_row_keys(np.flatnonzero(is_minority)[:MAX_SUGGESTED_ROWS])
    raise ValueError(
        f"Column {column.name!r} mixes currencies: {column.quote_cells(is_minority)}, but "
        f"{column.quote_cells(masks[0])}. Convert them to one, choose features=, or pass "
        f"{column.options.format_argument('drop_rows', keys)}."
    )


def check_split_numbers(columns: list[Column], rows: Array) -> None:
    """Raise if an unquoted 1,682 seems to have become two cells in the mask `rows`.

    The row's width reveals that only if its last cell was filled, so this compares the values.
    """
    sheet = columns[0].sheet
    options = columns[0].options
    if sheet.csv_bytes is None:
        return
    filled = [column for column in columns if (rows & (column.is_number | column.is_word)).any()]
    for index, column in enumerate(filled[:-1]):
        positions = _find_split_candidates(column, filled[index + 1 :], rows)
        if numbers := _match_split_text(column, positions, sheet.csv_bytes):
            keys = sheet.get_row_keys(numbers)
            raise ValueError(
                f"On line {keys[0]}, {next(iter(numbers.values()))} may be one number that its "
                "comma split into two cells. If so, quote it or remove the comma, or pass "
                f"{options.format_argument('drop_rows', keys)}; "
                f"if not, pass {options.format_argument('keep_rows', keys)}."
            )


def _find_split_candidates(column: Column, later_columns: list[Column], rows: Array) -> list[int]:
    """Find the rows in which `column` is far too small, and the `later_columns` seem shifted."""
    magnitudes = abs(column.values)
    largest = magnitudes.max(where=rows & column.is_number, initial=0)
    if largest < MIN_THREE_DIGIT_NUMBER:
        return []
    neighbour = later_columns[0]
    has_last_cell = later_columns[-1].is_number | later_columns[-1].is_word
    # On a logarithmic scale, these are nearer to the largest if they count thousands.
    is_small = (magnitudes >= 1) & (magnitudes < largest / np.sqrt(THOUSAND))
    is_integer = magnitudes == magnitudes.round()
    is_candidate = rows & is_small & is_integer & neighbour.is_number & has_last_cell
    if not is_candidate.any():
        return []
    others = rows & ~is_candidate
    limit = magnitudes.min(where=others & (magnitudes > 0), initial=largest)
    neighbour_values = neighbour.values[others & neighbour.is_number]
    if len(neighbour_values):  # a number there is normal, so the evidence must be stronger
        if neighbour_values.max() >= MIN_THREE_DIGIT_NUMBER and has_last_cell[others].all():
            return []
        limit /= MAGNITUDE_RATIO
        if len(later_columns) > 1:  # the neighbour's own number would have moved here
            is_candidate &= ~later_columns[1].is_word
    if (magnitudes[is_candidate] >= limit).any():
        return []
    return np.flatnonzero(is_candidate).tolist()


def _match_split_text(column: Column, positions: list[int], csv_bytes: bytes) -> dict[int, str]:
    """Return {position: text} if a comma and three digits follow every such cell in the file."""
    lines = csv_bytes.split(b"\n") if positions else []
    matches = {}
    for position in positions:
        line = lines[column.cells.index[position] - 1].decode(errors="replace")
        match = re.search(rf"(?<![\d.]){abs(column.values[position]):g},\d{{3}}(?!\d)", line)
        if match is None:
            return {}  # so small numbers are normal in this column
        matches[position] = match[0]
    return matches
