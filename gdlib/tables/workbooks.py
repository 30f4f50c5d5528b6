"""Read one sheet of an xlsx, xls or ods workbook."""

import io
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from .cells import format_list, is_number
from .headings import (
    PREVIEW_ROW_COUNT,
    check_header,
    describe_source,
    find_header,
    find_name,
    find_target_indices,
    get_filled_cells,
)
from .options import Options
from .sheet import Sheet, check_limit, convert_frame

MAX_UNPACKED_BYTES = 250_000_000
ZIP_SIGNATURE = b"PK\3\4"  # xlsx and ods
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # xls
ODS_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

type Grid = list[list[object]]
type CellRange = tuple[tuple[int, int], tuple[int, int]]  # (top, left), (bottom, right)


def read_workbook(name: str, data: bytes, target: str, options: Options) -> Sheet:
    """Read the sheet that `options` names, or else the only one that has values of `target`."""
    try:
        grids = _load_grids(name, data, options.sheet)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise ValueError(f"{name} is damaged, locked or no workbook: {error}.") from None
    header_lines = {
        title: options.header or find_header(rows[:PREVIEW_ROW_COUNT], target) + 1
        for title, rows in grids.items()
        if rows
    }
    matches = [
        title for title, line in header_lines.items() if _has_target(grids[title], line, target)
    ]
    titles = matches or list(header_lines)
    if len(titles) != 1:
        amount = "several sheets" if matches else "no sheet"
        raise ValueError(
            f"{name} has {amount} with values of {target!r}. "
            f"In sheet=, name one of {format_list(matches or grids)}."
        )
    [title] = titles
    rows = grids[title]
    line = min(header_lines[title], len(rows))
    source = f"{name}, sheet {title!r}"
    check_header(source, rows, line - 1, line, options.header)
    frame = pd.DataFrame(
        rows[line:], index=range(line + 1, len(rows) + 1), columns=pd.Index(rows[line - 1], object)
    )
    return convert_frame(frame, describe_source(source, line))


def _has_target(rows: Grid, header_line: int, target: str) -> bool:
    """Test for numbers or repeated labels under `target`. A sheet of notes has neither."""
    if header_line > len(rows):
        return False
    indices = find_target_indices(target, rows[header_line - 1])
    preview = rows[header_line : header_line + PREVIEW_ROW_COUNT]
    cells = get_filled_cells([row[index] for row in preview for index in indices])
    return any(map(is_number, cells)) or len(set(cells)) < len(cells)


def _load_grids(name: str, data: bytes, sheet_name: str | None) -> dict[str, Grid]:
    """Load the cells of the sheet `sheet_name`, or of every sheet, keyed by title."""
    ods_content = b""
    if data.startswith(ZIP_SIGNATURE):
        archive = zipfile.ZipFile(io.BytesIO(data))
        unpacked_size = sum(part.file_size for part in archive.infolist())
        check_limit(f"Unpacked, {name}", unpacked_size, MAX_UNPACKED_BYTES, "bytes")
        if "content.xml" in archive.namelist():
            ods_content = archive.read("content.xml")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = workbook.sheet_names
    if sheet_name is not None:
        titles = [titles[find_name(sheet_name, titles, "sheet", "sheet")]]
    ods_ranges = list(_find_ods_merged_ranges(ods_content))
    grids = {}
    for title in titles:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=not ods_content)
        rows: Grid = []
        if sheet.height:
            rows = [list(row) for row in sheet.to_python(skip_empty_area=False)]
        if ods_content:
            _fill_merged_cells(rows, [cells for owner, cells in ods_ranges if owner == title])
        else:
            _fill_merged_cells(rows, sheet.merged_cell_ranges)
        grids[title] = rows
    return grids


def _fill_merged_cells(rows: Grid, merged_ranges: list[CellRange]) -> None:
    """Copy the value of each merged range to its other rows, in its first column."""
    for (top, left), (bottom, _) in merged_ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]


def _find_ods_merged_ranges(content: bytes) -> Iterator[tuple[str | None, CellRange]]:
    """Yield (sheet title, range) for each cell that spans rows. Calamine omits these for ods."""
    if b"number-rows-spanned" not in content:
        return
    title = None
    top = 0
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{ODS_NAMESPACE}table":
            title = element.get(f"{ODS_NAMESPACE}name")
            top = 0
        elif event == "end" and element.tag == f"{ODS_NAMESPACE}table-row":
            left = 0
            for cell in element:
                row_count = int(cell.get(f"{ODS_NAMESPACE}number-rows-spanned", 1))
                if row_count > 1:
                    yield title, ((top, left), (top + row_count - 1, left))
                left += int(cell.get(f"{ODS_NAMESPACE}number-columns-repeated", 1))
            top += int(element.get(f"{ODS_NAMESPACE}number-rows-repeated", 1))
            element.clear()  # so that memory does not grow with the sheet
