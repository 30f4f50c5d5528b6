"""Time `gd.load_table` against `pandas.read_csv` on the same file: python -m benchmarks.tables

pandas is told the separator and the decimal mark, which `load_table` has to find out.
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import gdlib as gd

DISTINCT_ROW_COUNT = 100_000  # repeated to fill the file, since writing is slower than reading
FORMS = {"clean": {"sep": ",", "decimal": "."}, "semicolons": {"sep": ";", "decimal": ","}}


def write_table(path, rows, width, has_text, form):
    """Write a CSV file of `width` numeric columns. `has_text` adds a text column and gaps."""
    rng = np.random.default_rng(0)
    values = rng.normal(50, 20, (min(rows, DISTINCT_ROW_COUNT), width)).round(4)
    frame = pd.DataFrame(values).add_prefix("x")
    if has_text:
        frame["town"] = rng.choice(["Köln", "Lyon", "São Paulo"], len(frame))
        frame.loc[::100, "x1"] = np.nan
    header, block = frame.to_csv(index=False, lineterminator="\n", **form).split("\n", 1)
    path.write_bytes((header + "\n" + block * (rows // len(frame))).encode())


def measure_cpu_seconds(function):
    start = time.process_time()
    function()
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"pandas {pd.__version__}, {options.rows:,} rows, best of {options.repeats}")
    print("numbers  form        text, gaps  read_csv  load_table  ratio")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "table.csv"
        for width, has_text in [(3, False), (3, True), (20, False), (20, True)]:
            for name, form in FORMS.items():
                write_table(path, options.rows, width, has_text, form)
                readers = [partial(pd.read_csv, path, **form), partial(gd.load_table, path, "x0")]
                # Interleaved, so that other load slows both readers alike.
                times = [
                    [measure_cpu_seconds(read) for read in readers] for _ in range(options.repeats)
                ]
                pandas_seconds, gdlib_seconds = np.min(times, axis=0)
                print(
                    f"{width:7}  {name:10}  {'yes' if has_text else 'no':10}  "
                    f"{pandas_seconds:6.2f} s  "
                    f"{gdlib_seconds:8.2f} s  {gdlib_seconds / pandas_seconds:5.2f}"
                )


if __name__ == "__main__":
    main()
