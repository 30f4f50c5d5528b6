"""The result of `load_table`, and its report."""

import html
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..support.formatting import format_count
from ..support.types import Array
from ..support.validation import validate_scalar
from .cells import format_list
from .headings import find_name

MAX_LISTED_FEATURES = 40
MAX_LISTED_REASONS = 12


@dataclass(eq=False, repr=False)
class Table:
    """What `gd.load_table` returns. Display it to see what was left out, and why.

    Attributes:
        X: The features as finite floats, of shape (rows, columns). A category of k labels
            is k − 1 columns of 0 and 1.
        y: The target as finite floats, of shape (rows,).
        names: The name of each column of `X`.
        features: The columns that `X` was made from, as the file spells them.
        target: The column that `y` was made from.
        classes: The labels that became 0, 1, 2… in `y`, or None for a target of numbers.
        categories: The labels of each feature that is a category, in alphabetical order.
        rows_left_out: The reason for each row that was not used, by line number or index.
        columns_left_out: The reason for each column that was not used, by name.
        unused_categories: The categories that could be added to `features`.
        source: The file, for the report.
        row_noun: "line" for a text file, and otherwise "row".
    """

    X: Array
    y: Array
    names: list[str]
    features: list[str]
    target: str
    classes: tuple[str, ...] | None
    categories: dict[str, tuple[str, ...]]
    rows_left_out: dict[object, str]
    columns_left_out: dict[str, str]
    unused_categories: list[str]
    source: str
    row_noun: str

    def encode(self, sample: Mapping[str, float | str]) -> Array:
        """Encode a new sample as a row of `X`.

        Args:
            sample: A number or a label for each feature, by name.

        Returns:
            One float for each of `names`. A feature that `sample` omits is NaN.
        """
        values = {
            find_name(name, self.features, "The sample", "feature"): value
            for name, value in dict(sample).items()
        }
        row: list[float] = []
        for index, name in enumerate(self.features):
            labels = self.categories.get(name, ())
            if index not in values:
                row.extend([np.nan] * max(1, len(labels) - 1))
            elif labels:
                label_index = find_name(values[index], labels, name, "label")
                row.extend(np.eye(len(labels))[label_index, 1:])
            else:
                row.append(validate_scalar(name, values[index]))
        return np.array(row)

    @staticmethod
    def label(name: str) -> str:
        """Escape a column's name for Matplotlib, which reads `$...$` as a formula.

        Args:
            name: The name of a column.

        Returns:
            The name, with each dollar sign escaped.
        """
        return name.replace("$", r"\$")

    def __repr__(self) -> str:
        lines = [
            f"{format_count(len(self.y), 'row')} from {self.source}",
            self._describe_target(),
            f"Features: {format_list(self.names, MAX_LISTED_FEATURES)}",
        ]
        for feature, labels in self.categories.items():
            lines.append(f"  {feature!r} is {labels[0]!r} where its columns are 0")
        column_reasons = [f"{name!r}: {reason}" for name, reason in self.columns_left_out.items()]
        lines += _format_omissions("column", len(column_reasons), column_reasons)
        lines += _format_omissions("row", len(self.rows_left_out), self._group_row_reasons())
        if self.unused_categories:
            lines.append(
                f"To add the categories: features={self.features + self.unused_categories}"
            )
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """Lay out the report in <pre>, which takes the theme's colours and which MathJax skips."""
        style = "white-space: pre-wrap; word-break: normal"  # so that no name is cut in two
        return f'<pre style="{style}">{html.escape(repr(self))}</pre>'

    def _describe_target(self) -> str:
        """Name the target, and the number that each class became."""
        if not self.classes:
            return f"Target: {self.target!r}"
        codes = ", ".join(f"{label!r} became {index}" for index, label in enumerate(self.classes))
        return f"Target: {self.target!r}, where {codes}"

    def _group_row_reasons(self) -> list[str]:
        """List each reason for leaving rows out, with those rows."""
        keys_by_reason: dict[str, list[object]] = {}
        for key, reason in self.rows_left_out.items():
            keys_by_reason.setdefault(reason, []).append(key)
        lines = []
        for reason, keys in keys_by_reason.items():
            noun = self.row_noun if len(keys) == 1 else f"{self.row_noun}s"
            lines.append(f"{noun} {format_list(keys)}: {reason}")
        return lines


def _format_omissions(noun: str, count: int, reasons: list[str]) -> list[str]:
    """Format the section of the report on `count` rows or columns that were left out."""
    if not reasons:
        return []
    lines = [f"{format_count(count, noun)} left out:"]
    lines += [f"  {reason}" for reason in reasons[:MAX_LISTED_REASONS]]
    if len(reasons) > MAX_LISTED_REASONS:
        lines.append(f"  and {len(reasons) - MAX_LISTED_REASONS:,} more")
    return lines
