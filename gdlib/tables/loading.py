"""The public `load_table`."""

from collections.abc import Hashable, Iterable, Mapping
from os import PathLike

import pandas as pd

from ..support.validation import validate_integer
from .options import Options, convert_to_list, validate_mapping
from .selection import build_table
from .sources import read_sheet
from .table import Table


def load_table(
    path: str | PathLike[str] | pd.DataFrame,
    target: str,
    features: Iterable[str] | None = None,
    *,
    missing: Iterable[str | float] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    units: Mapping[str, str] | None = None,
    literal: Iterable[str | float] | None = None,
    replace: Mapping[str, str | float] | None = None,
    drop_rows: Iterable[Hashable] | None = None,
    keep_rows: Iterable[Hashable] | None = None,
) -> Table:
    """Read a CSV or TSV file, a workbook or a DataFrame into arrays `X` and `y`.

    Start with `path` and `target`. Where the file could mean two things, the error names the line
    and the argument that resolves it.

    Args:
        path: A file on this computer, or a DataFrame. It is never changed.
        target: The column to predict: numbers or labels.
        features: The columns to predict from. By default, the other numeric columns.
        missing: More spellings of a missing value, such as `["unknown", -999]`.
        decimal: The decimal mark, "." or ",".
        encoding: A Python codec name, such as "cp1251".
        sheet: The name of a workbook's sheet.
        header: The line of the column names, counted from 1.
        units: Text to remove from a column's numbers, such as `{"weight": "kg"}`.
        literal: Cells that are real values exactly as written, such as `["NA", "Aa"]`.
        replace: Text cells to read as something else, such as `{"Y": "Yes"}`.
        drop_rows: Lines to leave out. For a DataFrame, labels of its index.
        keep_rows: Lines that are samples, although they look like summaries.

    Returns:
        A `Table` with `X`, `y` and `names`. Display it to see what was left out, and why.

    Raises:
        ValueError: If the table is ambiguous, unusable or past a size limit.
        FileNotFoundError: If there is no such file.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", but got {decimal!r}.')
    if header is not None:
        header = validate_integer("header (a line number)", header, minimum=1)
    options = Options(
        sheet=sheet,
        header=header,
        encoding=encoding,
        decimal=decimal,
        missing=None if missing is None else convert_to_list(missing),
        literal=convert_to_list(literal),
        replace=validate_mapping("replace", replace),
        units={name: str(unit) for name, unit in validate_mapping("units", units).items()},
        drop_rows=convert_to_list(drop_rows),
        keep_rows=convert_to_list(keep_rows),
    )
    if conflicts := [key for key in options.keep_rows if key in options.drop_rows]:
        raise ValueError(f"drop_rows and keep_rows both name {conflicts[0]!r}.")
    feature_names = None if features is None else convert_to_list(features)
    try:
        contents = read_sheet(path, str(target), options)
        if contents.body.empty:
            raise ValueError(f"There are no rows of data in {contents.source}.")
        return build_table(contents, target, feature_names, options)
    except MemoryError:
        raise MemoryError("The table does not fit in memory. Save a part of it.") from None
