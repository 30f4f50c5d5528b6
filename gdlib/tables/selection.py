"""Choose the rows and columns of a sheet to learn from, and account for all the others."""

from dataclasses import replace

import numpy as np

from ..support.types import Array
from .cells import BOOLEAN_VALUES, format_cell, format_list, normalize_cell
from .columns import MIN_LABELS, SAMPLE_SIZE, Column, ColumnKind, parse_column, shorten_cell
from .default_features import find_unsuitable_columns
from .headings import deduplicate_headings, find_name
from .label_checks import check_class_sizes, check_labels, check_usable
from .number_checks import check_numbers, check_split_numbers
from .options import Options
from .sentinels import check_sentinels
from .sheet import Sheet
from .summaries import Summary, Verdict, find_summaries
from .table import Table

MAX_LISTED_COLUMNS = 5
MAX_LISTED_GAPS = 4


def build_table(
    sheet: Sheet, target_name: str, feature_names: list[object] | None, options: Options
) -> Table:
    """Build the table of `sheet`. With no `feature_names`, the numeric columns are used."""
    headings = deduplicate_headings(sheet.header)
    columns = _parse_columns(sheet, headings, options)
    target, requested = _find_columns(columns, target_name, feature_names)
    headed = [column for column in columns if column.name in headings]

    is_dropped = sheet.select_rows(options.drop_rows, "drop_rows")
    is_kept = sheet.select_rows(options.keep_rows, "keep_rows")
    is_sample = np.zeros(len(sheet.body), bool)
    for column in headed:
        is_sample |= column.is_number & ~is_dropped
    summaries = find_summaries(columns, is_sample, is_kept)
    reasons = {
        row: each.reason for row, each in summaries.items() if each.verdict is Verdict.SUMMARY
    }
    reasons |= _find_note_rows(headed, target, is_sample)
    reasons |= dict.fromkeys(np.flatnonzero(is_dropped).tolist(), "named in drop_rows")
    rows = np.ones(len(sheet.body), bool)
    rows[list(reasons)] = False

    check_split_numbers(columns, rows & is_sample & ~is_kept)
    for column in columns:
        column.classify(rows, is_target=column is target)
    for column in [target, *requested]:
        check_usable(column, rows)
    features = requested
    columns_left_out: dict[str, str] = {}
    if not requested:
        features, columns_left_out = _choose_default_features(columns, headings, rows, target)
    used = [*features, target]
    _check_cells(used, rows, options)
    is_complete = _find_complete_rows(used, rows)
    _check_doubtful_summaries(summaries, is_complete, sheet, options)
    reasons |= _describe_gaps(used, rows & ~is_complete)

    X, names, categories = _encode_features(features, is_complete)
    y, classes = _encode_target(target, is_complete)
    positions = sorted(reasons)
    keys = sheet.get_row_keys(positions)
    unused = [column for column in headed if column not in used]
    return Table(
        X=X,
        y=y,
        names=names,
        features=[column.name for column in features],
        target=target.name,
        classes=classes,
        categories=categories,
        rows_left_out={key: reasons[row] for key, row in zip(keys, positions, strict=True)},
        columns_left_out=columns_left_out,
        unused_categories=[each.name for each in unused if each.kind is ColumnKind.CATEGORY],
        source=sheet.source,
        row_noun=sheet.row_noun,
    )


def _parse_columns(sheet: Sheet, headings: list[str], options: Options) -> list[Column]:
    """Parse every column. One with no heading is named by its position."""
    names = [heading or f"column {index + 1}" for index, heading in enumerate(headings)]
    units = {names[find_name(name, names, "units")]: unit for name, unit in options.units.items()}
    options = replace(options, units=units)
    return [
        parse_column(name, sheet.body.iloc[:, index], sheet, options)
        for index, name in enumerate(names)
    ]


def _find_columns(
    columns: list[Column], target_name: str, feature_names: list[object] | None
) -> tuple[Column, list[Column]]:
    """Find the target, and the features that the user named."""
    names = [column.name for column in columns]
    target = columns[find_name(target_name, names, "target")]
    if feature_names is None:
        return target, []
    features = [columns[find_name(name, names, "features")] for name in feature_names]
    if not features or len({target, *features}) <= len(features):
        raise ValueError("features must name columns other than the target, each only once.")
    return target, features


def _find_note_rows(columns: list[Column], target: Column, is_sample: Array) -> dict[int, str]:
    """Find rows with words where the numbers belong: units, remarks and repeated headings."""
    samples = np.flatnonzero(is_sample)
    reasons: dict[int, str] = {}
    if not len(samples):
        return reasons
    for column in columns:
        if not column.is_number.any():
            continue
        for row in np.flatnonzero(column.is_word & ~is_sample).tolist():
            # Other headings amid the data may start another table, so they must raise later.
            is_heading = samples[0] < row < samples[-1] and target.is_word[row]
            if not is_heading or format_cell(target.cells.iloc[row]) == target.name:
                example = shorten_cell(column.cells.iloc[row])
                reasons[row] = f"no numbers, only text such as {example!r}"
    return reasons


def _choose_default_features(
    columns: list[Column], headings: list[str], rows: Array, target: Column
) -> tuple[list[Column], dict[str, str]]:
    """Return the default features, and the reason for leaving out each other column."""
    candidates = [
        column
        for column in columns
        if column is not target and (column.name in headings or column.kind is not ColumnKind.EMPTY)
    ]
    reasons = find_unsuitable_columns(candidates, headings, rows, target)
    features = [column for column in candidates if column.name not in reasons]
    if not features:
        details = [f"{name!r} is {reason}" for name, reason in reasons.items()]
        detail = "; ".join(details[:MAX_LISTED_COLUMNS]) or "none at all"
        raise ValueError(f"There is no numeric column to predict from ({detail}). Pass features=.")
    return features, reasons


def _check_cells(columns: list[Column], rows: Array, options: Options) -> None:
    """Raise if any cell of `columns` in the mask `rows` could be read in two ways."""
    numeric = [column for column in columns if column.kind is ColumnKind.NUMBERS]
    for column in numeric:
        check_numbers(column, rows)
    check_sentinels(numeric, rows, options)
    for column in columns:
        if column.kind is ColumnKind.CATEGORY:
            check_labels(column, rows)


def _find_complete_rows(columns: list[Column], rows: Array) -> Array:
    """Return a mask of the `rows` that have a value in every one of `columns`."""
    is_complete = rows.copy()
    for column in columns:
        is_complete &= column.is_known
    if not is_complete.any():
        emptiest = min(columns, key=lambda column: column.is_known.sum())
        raise ValueError(
            f"Every row misses a value, most often {emptiest.name!r}. Choose features=."
        )
    return is_complete


def _check_doubtful_summaries(
    summaries: dict[int, Summary], rows: Array, sheet: Sheet, options: Options
) -> None:
    """Raise if any of the `rows` that would be used may be a summary."""
    positions = sorted(position for position in summaries if rows[position])
    if not positions:
        return
    keys = sheet.get_row_keys(positions)
    label = summaries[positions[0]].label
    sign = f"It is labelled {label!r}" if label else "It holds a sum or the means of other rows"
    raise ValueError(
        f"Is {sheet.row_noun} {keys[0]} a summary? {sign}, but it could also be a sample. "
        f"If it is a summary, pass {options.format_argument('drop_rows', keys)}; "
        f"if not, {options.format_argument('keep_rows', keys)}."
    )


def _describe_gaps(columns: list[Column], is_incomplete: Array) -> dict[int, str]:
    """Say which of `columns` each incomplete row lacks, keyed by position."""
    reasons = {}
    for row in np.flatnonzero(is_incomplete).tolist():
        names = [column.name for column in columns if not column.is_known[row]]
        is_blank = len(names) == len(columns)
        reasons[row] = "no values" if is_blank else f"missing {format_list(names, MAX_LISTED_GAPS)}"
    return reasons


def _encode_category(column: Column, rows: Array) -> tuple[Array, tuple[str, ...]]:
    """Return the index of each label in the mask `rows`, and the labels."""
    indices, labels = column.encode_labels(rows)
    if len(labels) < MIN_LABELS:
        raise ValueError(f"The complete rows of {column.name!r} hold only {format_list(labels)}.")
    return indices[rows], labels


def _encode_features(
    features: list[Column], rows: Array
) -> tuple[Array, list[str], dict[str, tuple[str, ...]]]:
    """Return X, the names of its columns, and the labels of each category."""
    arrays = []
    names = []
    categories = {}
    for column in features:
        if column.kind is ColumnKind.NUMBERS:
            arrays.append(column.values[rows])
            names.append(column.name)
            continue
        indices, labels = _encode_category(column, rows)
        categories[column.name] = labels
        for index in range(1, len(labels)):  # the intercept stands for the first label
            arrays.append(indices == index)
            names.append(f"{column.name}={labels[index]}")
    return np.array(arrays, float).T, names, categories


def _encode_target(target: Column, rows: Array) -> tuple[Array, tuple[str, ...] | None]:
    """Return y, and its classes if it has any."""
    if target.kind is ColumnKind.CATEGORY:
        check_class_sizes(target, rows)
        return _encode_category(target, rows)
    cells = target.cells[rows].iloc[:SAMPLE_SIZE]
    is_boolean = all(normalize_cell(cell) in BOOLEAN_VALUES for cell in cells)
    return target.values[rows], ("False", "True") if is_boolean else None
