"""Refuse numbers, such as -999, that seem to be codes for "unknown".

A code has two signs: it lies apart from the other values, and it is a customary code or recurs.
"""

import numpy as np

from ..support.types import Array
from .cells import format_cell
from .columns import Column
from .options import Options

NINES = frozenset(
    {-99, -99.9, -99.99, -999, -999.9, -999.99, -999.25, -9999, -9999.9, -99999, -999999}
    | {999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999, 99999999}
)
OTHER_CODES = frozenset(
    {-1, -7, -8, -9, -77, -88, -97, -98, -100, -127, -200, -777, -888, -998, -1000, -7777, -8888}
    | {77, 88, 97, 98, 99, 99.9, 777, 888, 997, 998, 7777, 8888, 9997, 9998}
    | {-32768, -32767, 32767, 65535, -(2**31), 2**31 - 1, 2**32 - 1}
)
FILL_VALUE_MAGNITUDE = 1e20  # scientific formats mark gaps with 1e20 or more
EXTREME_VALUE_COUNT = 3  # examined at each end of a column
MIN_RECURRENCES = 3  # of a negative integer that is no customary code
MIN_OTHER_ROWS = 4
MIN_OTHER_VALUES = 5  # distinct ones, to tell their usual spacing
FAR_RATIO = 3
VERY_FAR_RATIO = 9
SPACING_RATIO = 4
MIN_LONE_CODE_MAGNITUDE = 100
MAX_REPORTED_COLUMNS = 3


def check_sentinels(columns: list[Column], rows: Array, options: Options) -> None:
    """Raise if any of the numeric `columns` holds a likely code in the mask `rows`."""
    if options.missing == []:
        return
    codes: set[float] = set()
    locations = []
    for column in columns:
        found = _find_sentinels(column.values[rows & column.is_number])
        found = [code for code in found if format_cell(code) not in options.literal_words]
        if options.missing_numbers:  # the user has listed the codes, so a large number is real
            found = [code for code in found if code < 0]
        if found:
            codes.update(found)
            cells = column.quote_cells(rows & np.isin(column.values, found))
            locations.append(f"{column.name!r} holds {cells}")
    if not codes:
        return
    numbers = [_convert_for_display(code) for code in sorted(codes, key=abs)]
    otherwise = options.format_argument("literal", numbers) if options.missing else "missing=[]"
    raise ValueError(
        f"Column {'; '.join(locations[:MAX_REPORTED_COLUMNS])}. If that stands for unknown, "
        f"pass {options.format_argument('missing', numbers)}; if not, {otherwise}."
    )


def _convert_for_display(code: float) -> float:
    """Convert a whole `code` to int, so that a message shows -999 and not -999.0."""
    return int(code) if code.is_integer() and abs(code) < FILL_VALUE_MAGNITUDE else code


def _is_customary_code(value: float) -> bool:
    """Test whether `value` is often used for "unknown"."""
    return value in NINES or value in OTHER_CODES or abs(value) >= FILL_VALUE_MAGNITUDE


def _find_sentinels(values: Array) -> list[float]:
    """Find the likely codes among `values`."""
    if not len(values):
        return []
    lowest = float(values.min())
    is_negative_integer = lowest < 0 and lowest.is_integer()
    if not (is_negative_integer or any(map(_is_customary_code, (lowest, float(values.max()))))):
        return []  # the usual case, which needs no sorting
    distinct, counts = np.unique(values, return_counts=True)
    is_suspect = np.zeros(len(distinct), bool)
    for index in range(min(EXTREME_VALUE_COUNT, len(distinct))):
        is_suspect[index] |= distinct[index] < 0 and _is_customary_code(distinct[index])
        is_suspect[~index] |= distinct[~index] > 0 and _is_customary_code(distinct[~index])
    is_suspect[0] |= is_negative_integer and counts[0] >= MIN_RECURRENCES
    others = distinct[~is_suspect]
    if not len(others):
        return []
    has_enough_rows = counts[~is_suspect].sum() >= MIN_OTHER_ROWS
    sentinels = []
    for value, count in zip(
        distinct[is_suspect].tolist(), counts[is_suspect].tolist(), strict=True
    ):
        if value < 0 and _is_far_below(value, count, others):
            sentinels.append(value)
        if value > 0 and has_enough_rows and _is_far_above(value, count, others):
            sentinels.append(value)
    return sentinels


def _is_far_below(value: float, count: int, others: Array) -> bool:
    """Test whether a negative `value` that occurs `count` times is apart from sorted `others`."""
    distance = others[0] - value
    spread = np.ptp(others)
    is_only_negative = others[0] >= 0
    if value in NINES:
        return bool(is_only_negative or distance > spread)
    if not spread:
        return False  # two values, as in labels of -1 and 1
    if count == 1:
        return bool(-value >= MIN_LONE_CODE_MAGNITUDE and distance > FAR_RATIO * spread)
    if is_only_negative and len(others) >= MIN_OTHER_VALUES:
        return bool(distance > min(spread / 2, SPACING_RATIO * np.median(np.diff(others))))
    return bool(distance > (spread if _is_customary_code(value) else FAR_RATIO * spread))


def _is_far_above(value: float, count: int, others: Array) -> bool:
    """Test whether a positive code that occurs `count` times is apart from `others`."""
    largest = abs(others).max()
    if value in NINES or value >= FILL_VALUE_MAGNITUDE:
        return bool(value > FAR_RATIO * largest)
    is_repeated_or_long = count > 1 or value >= MIN_LONE_CODE_MAGNITUDE
    return bool(is_repeated_or_long and len(others) > 1 and value > VERY_FAR_RATIO * largest)
