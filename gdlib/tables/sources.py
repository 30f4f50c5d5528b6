"""Read a text file, a workbook or a DataFrame into a `Sheet`."""

import os
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes

from .delimited import read_delimited
from .options import Options
from .sheet import Sheet, check_limit, convert_frame
from .workbooks import OLE_SIGNATURE, ZIP_SIGNATURE, read_workbook

MAX_FILE_BYTES = 500_000_000
ENCODINGS = ["utf_8", "utf_16", "gb2312", "cp1252"]  # each further one would add wrong guesses


def read_sheet(path: object, target: str, options: Options) -> Sheet:
    """Read `path`. The name of the `target` column helps to find the header and the sheet."""
    if isinstance(path, pd.DataFrame):
        return convert_frame(path, "the DataFrame")
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a file's path or a DataFrame, not a {type(path).__name__}.")
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(f"There is no file {file} on this computer (in {Path.cwd()}).")
    check_limit(file.name, file.stat().st_size, MAX_FILE_BYTES, "bytes")
    data = file.read_bytes()
    if data.startswith((ZIP_SIGNATURE, OLE_SIGNATURE)):  # more reliable than the extension
        return read_workbook(file.name, data, target, options)
    if options.sheet is not None:
        raise ValueError(f"{file.name} is not a workbook, so it has no sheets. Leave out sheet=.")
    data = _convert_to_utf8(file.name, data, options.encoding)
    return read_delimited(file.name, data, target, options)


def _convert_to_utf8(name: str, data: bytes, encoding: str | None) -> bytes:
    """Re-encode `data` as UTF-8, with no byte-order mark and with line feeds as line ends."""
    if encoding:
        candidates = [encoding]
    else:
        # The library ranks by likeness to prose, which a table lacks. So no threshold applies,
        # and valid UTF-8 is taken whatever its rank.
        matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=99)
        candidates = [match.encoding for match in matches]
    if not candidates:
        raise ValueError(f"{name} is not text in a usual encoding. Name it with encoding=.")
    if "utf_8" not in candidates:
        data = data.decode(candidates[0]).encode()
    return data.removeprefix("\ufeff".encode()).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
