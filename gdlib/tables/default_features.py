"""Choose the features when the user names none."""

import re

import numpy as np

from ..support.types import Array
from .cells import normalize_cell
from .columns import Column, ColumnKind

ID_NAME = re.compile(r"^id\b|\bid$")
COUNTER_NAME = re.compile(r"(id|号|#|\b(no|nr|number|index|row|serial))$")
SAVED_INDEX_NAMES = ("index", "level 0", "rownames")
MAX_COUNTER_RANGE = 1.1  # times the number of rows: a counter has few gaps


def find_unsuitable_columns(
    columns: list[Column], headings: list[str], rows: Array, target: Column
) -> dict[str, str]:
    """Return, by name, why each of `columns` is no feature unless it is asked for."""
    has_target = rows & target.is_known
    row_count = np.count_nonzero(has_target)
    is_complete = has_target
    has_feature = False
    reasons = {}
    fullest_first = sorted(columns, key=lambda column: -np.count_nonzero(column.is_known))
    for column in fullest_first:
        if column.name not in headings:
            reasons[column.name] = "no heading (a saved index?)"
        elif column.kind is not ColumnKind.NUMBERS:
            reasons[column.name] = _describe_text_column(column, rows)
        elif _is_identifier(column, rows):
            reasons[column.name] = "an identity, not a measurement"
        elif not has_feature or np.count_nonzero(is_complete & column.is_known) > row_count / 2:
            is_complete = is_complete & column.is_known
            has_feature = True
        else:
            gap_count = np.count_nonzero(has_target & ~column.is_known)
            reasons[column.name] = f"too many gaps ({gap_count:,} of {row_count:,})"
    return {column.name: reasons[column.name] for column in columns if column.name in reasons}


def _describe_text_column(column: Column, rows: Array) -> str:
    """Say what `column` holds and, for quantities, which argument makes numbers of them."""
    description = column.describe_kind(rows)
    if column.kind is ColumnKind.QUANTITIES and (units := column.suggest_units(rows)):
        return f"{description} (for the numbers, pass {units})"
    return description


def _is_identifier(column: Column, rows: Array) -> bool:
    """Test for whole numbers called an id, or a counter under a name such as "No." or "row"."""
    name = normalize_cell(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", column.name))
    is_named_id = bool(ID_NAME.search(name))
    is_saved_index = name in SAVED_INDEX_NAMES
    if not (is_named_id or is_saved_index or COUNTER_NAME.search(name)):
        return False
    values = column.values[rows & column.is_number]
    if (values % 1).any():
        return False
    if is_named_id:
        return True
    is_dense = np.ptp(values) < MAX_COUNTER_RANGE * len(values)
    return len(np.unique(values)) == len(values) and bool(is_saved_index or is_dense)
