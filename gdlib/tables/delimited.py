"""Read delimited text: find its separator, header and decimal mark, then let pandas parse it."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from .cells import find_decimal_marks, is_number
from .headings import (
    PREVIEW_ROW_COUNT,
    check_header,
    describe_source,
    find_header,
    find_target_indices,
    get_filled_cells,
)
from .options import MAX_SUGGESTED_ROWS, Options
from .sheet import Sheet, check_cell_count

SEPARATORS = ",;\t| "
SCORED_ROW_COUNT = 20
DECIMAL_SAMPLE_SIZE = 5000  # cells
FOOTER_BYTES = 2000
UNUSED_DECIMAL_MARK = "\1"  # makes pandas leave 1.500 as text, for `columns.py` to decide
COMMON_MISSING_WORDS = ["", "NA", "NaN", "nan", "N/A", "?"]


@dataclass(frozen=True)
class Layout:
    """The first lines of a file, split at one separator."""

    separator: str
    rows: list[list[str]]
    line_numbers: list[int]  # where each row starts
    header_index: int

    @property
    def header(self) -> list[str]:
        """The row of headings."""
        return self.rows[self.header_index]

    @property
    def header_line(self) -> int:
        """The line on which the headings start."""
        return self.line_numbers[self.header_index]

    @property
    def data_rows(self) -> list[list[str]]:
        """The rows below the header that are not blank."""
        return [row for row in self.rows[self.header_index + 1 :] if get_filled_cells(row)]


def read_delimited(name: str, data: bytes, target: str, options: Options) -> Sheet:
    """Read the UTF-8 `data` of the file called `name`."""
    line_count = PREVIEW_ROW_COUNT + (options.header or 0)
    lines = [line.decode() for line in islice(io.BytesIO(data), line_count)]
    preview_text = "".join(lines)
    if not preview_text.strip():
        raise ValueError(f"{name} is empty, or its first {PREVIEW_ROW_COUNT} lines hold no table.")
    separators = [separator for separator in SEPARATORS if separator in preview_text] or [","]
    layouts = [_split_lines(lines, separator, target, options.header) for separator in separators]
    layout = max(layouts, key=lambda layout: _score_layout(layout, target))
    check_header(name, layout.rows, layout.header_index, layout.header_line, options.header)
    header = _align_header(layout, lines)
    marks = _detect_decimal_marks(layout)
    decimal = options.decimal or _choose_parser_decimal(marks, layout.separator)
    body = _parse_body(name, data, layout, len(header), decimal)
    _check_row_widths(body, len(header), layout.separator, options)
    return Sheet(
        source=describe_source(name, layout.header_line),
        header=header,
        body=body.iloc[:, : len(header)],
        preview=layout.data_rows,
        decimal_marks=marks,
        row_noun="line",
        csv_bytes=data if layout.separator == "," else None,
    )


def _split_lines(lines: list[str], separator: str, target: str, header_line: int | None) -> Layout:
    """Split `lines` at `separator`, and locate the header."""
    records = dict(_read_records(lines, separator))
    rows = list(records.values())
    if header_line:
        header_index = sum(line <= header_line for line in records) - 1
    else:
        header_index = find_header(rows, target)
    return Layout(separator, rows, list(records), header_index)


def _score_layout(layout: Layout, target: str) -> tuple[bool, bool, float]:
    """Rank a separator: it makes `target` a heading, it is no space, and it yields numbers."""
    rows = layout.rows[layout.header_index + 1 :][:SCORED_ROW_COUNT]
    heading_count = len(get_filled_cells(layout.header))
    is_table = heading_count > 1 and any(len(row) >= heading_count for row in rows)
    has_target = is_table and bool(find_target_indices(target, layout.header))
    cells = [cell for row in rows for cell in get_filled_cells(row)]
    number_fraction = sum(map(is_number, cells)) / max(len(cells), 1)
    return has_target, has_target and layout.separator != " ", number_fraction


def _align_header(layout: Layout, lines: list[str]) -> list[str]:
    """Return the headings, shifted where NumPy or R writes one more or fewer than the cells."""
    header = layout.header
    rows = layout.data_rows
    is_comment = layout.separator == " " and header[:1] == ["#"]
    if is_comment and all(len(row) < len(header) for row in rows):
        return header[1:]
    if all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows):
        # R quotes its row names, but not its numbers.
        first_line = lines[layout.line_numbers[layout.header_index + 1] - 1]
        if first_line.startswith('"') and first_line.count('"') < 2 * len(rows[0]):
            return ["", *header]
    return header


def _detect_decimal_marks(layout: Layout) -> set[str]:
    """Find the decimal marks that the first rows use."""
    cells = [cell for row in layout.data_rows for cell in row][:DECIMAL_SAMPLE_SIZE]
    marks = find_decimal_marks(cells)
    if layout.separator == "," and any(re.fullmatch(r"-?\d+\.\d+", cell) for cell in cells):
        marks.add(".")  # those who write 1.500 for 1500 do not separate with commas
    return marks


def _choose_parser_decimal(marks: set[str], separator: str) -> str:
    """Choose the decimal mark that pandas may apply to the whole file."""
    if len(marks) == 1:
        return min(marks)
    return "." if separator == "," and not marks else UNUSED_DECIMAL_MARK


def _parse_body(
    name: str, data: bytes, layout: Layout, column_count: int, decimal: str
) -> pd.DataFrame:
    """Parse the rows below the header, with spare columns for extra cells, indexed by line."""
    separator = layout.separator
    line_count = data.count(b"\n", 0, -1) + 1
    check_cell_count(name, line_count * column_count)
    footer_lines = data[-FOOTER_BYTES:].decode(errors="ignore").split("\n")
    footer = [row for _, row in _read_records(footer_lines, separator)][1:]
    width = max(column_count, *map(len, [[], *layout.data_rows, *footer])) + 1
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body = pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if separator == " " else separator,
                decimal=decimal,
                names=range(width),
                skiprows=layout.header_index + 1,
                skipinitialspace=True,
                skip_blank_lines=False,  # so that positions give line numbers
                keep_default_na=False,
                na_values={index: _choose_na_values(layout, index) for index in range(width)},
            )
    except pd.errors.ParserError as error:
        if "out of memory" in str(error):
            raise MemoryError from None
        raise ValueError(f"{name} has a cell too many or an open quote. {error}") from None
    body.index = pd.RangeIndex(layout.header_line + 1, layout.header_line + 1 + len(body))
    if layout.header_line + len(body) != line_count:  # a quoted cell spans lines
        records = _read_records(io.StringIO(data.decode()), separator, strict=True)
        line_numbers = [line for line, _ in records][layout.header_index + 1 :]
        body.index = pd.Index(line_numbers[: len(body)])
    return body


def _choose_na_values(layout: Layout, column_index: int) -> list[str]:
    """Choose what pandas may read as NaN: that is faster, but among labels "NA" may be one."""
    if layout.separator == " ":
        return [""]  # only a row with too few cells may give NaN
    rows = layout.rows[layout.header_index + 1 :]
    cells = [row[column_index] for row in rows if column_index < len(row)]
    filled = [cell for cell in cells if cell not in COMMON_MISSING_WORDS][:SCORED_ROW_COUNT]
    is_numeric = sum(map(is_number, filled)) > len(filled) / 2
    return COMMON_MISSING_WORDS if is_numeric or column_index > len(layout.header) else [""]


def _read_records(
    lines: Iterable[str], separator: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row, after the number of the line on which it starts."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line_number = 1
    try:
        for row in reader:
            yield line_number, row
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f'Line {line_number} cannot be read ({error}). Is a " left open?'
        ) from None


def _check_row_widths(
    body: pd.DataFrame, column_count: int, separator: str, options: Options
) -> None:
    """Raise if a row of numbers has too many cells or, between spaces, too few."""
    is_uneven = body.iloc[:, column_count:].notna().any(axis=1)
    if separator == " ":
        is_uneven |= body[column_count - 1].isna()
    is_uneven &= ~body.index.isin(options.drop_rows)
    comparisons = {}
    for line, *row in body[is_uneven].astype(object).fillna("").itertuples():
        extra_cells = get_filled_cells(row[column_count:])
        if any(map(is_number, row)) and (extra_cells or separator == " "):
            comparisons[line] = "more" if extra_cells else "fewer"
        if len(comparisons) == MAX_SUGGESTED_ROWS:
            break
    if comparisons:
        line = min(comparisons)
        raise ValueError(
            f"Line {line} has {comparisons[line]} cells than the {column_count} headings. "
            f"Quote any that holds {separator!r}, "
            f"or pass {options.format_argument('drop_rows', list(comparisons))}."
        )
