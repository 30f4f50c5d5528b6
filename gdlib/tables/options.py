"""The arguments of `load_table` that say how to read a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from .cells import format_cell, normalize_cell, parse_number_candidates

MAX_SUGGESTED_ROWS = 20  # in the `drop_rows` of a message


@dataclass(frozen=True)
class Options:
    """Validated arguments. `load_table` documents each."""

    sheet: str | None
    header: int | None
    encoding: str | None
    decimal: str | None
    missing: list[object] | None
    literal: list[object]
    replace: dict[str, object]
    units: dict[str, str]
    drop_rows: list[object]
    keep_rows: list[object]

    @cached_property
    def missing_words(self) -> set[str]:
        """The normalised spellings in `missing`."""
        return set(map(normalize_cell, self.missing or ()))

    @cached_property
    def missing_numbers(self) -> list[float]:
        """The numbers in `missing`, such as -999."""
        candidates = map(parse_number_candidates, self.missing_words)
        return [number for numbers in candidates for number in numbers.values()]

    @cached_property
    def literal_words(self) -> set[str]:
        """The exact spellings in `literal`."""
        return set(map(format_cell, self.literal))

    def format_argument(self, name: str, additions: Iterable[object]) -> str:
        """Format the argument `name` for a message: its present value, plus `additions`."""
        present = getattr(self, name)
        if isinstance(additions, dict):
            return f"{name}={present | additions!r}"
        return f"{name}={[*(present or ()), *additions]!r}"


def convert_to_list(value: object) -> list[object]:
    """Convert an argument that takes one value or several to a list. None gives no items."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def validate_mapping[Value](name: str, value: Mapping[str, Value] | None) -> dict[str, Value]:
    """Convert the argument `name` to a dict whose keys are spelled as cells are."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise TypeError(f"{name} must be a dict, but got {value!r}.")
    return {format_cell(key): item for key, item in value.items()}
