"""Round the numbers of a report, so that it reads the same on every processor."""

from ..support.formatting import format_number


def round_significant(number: float, digits: int = 2) -> float:
    """Round `number` to `digits` significant digits. Two are enough for a learning rate."""
    return float(f"{number:.{digits}g}")


def format_rounded(number: float, digits: int = 3) -> str:
    """Format `number` to `digits` significant digits, with thousands separators."""
    rounded = round_significant(number, digits) + 0  # adding 0 turns -0.0 into 0.0
    return f"{rounded:,g}"


def format_cost(cost: float) -> str:
    """Format `cost` to four significant digits, with thousands separators."""
    return f"{float(format_number(cost)):,.10g}"
