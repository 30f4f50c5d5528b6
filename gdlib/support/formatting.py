"""Format numbers for status lines and reports."""

ROUNDING_ERROR = 1e-12


def format_number(number: float) -> str:
    """Format four significant digits. Rounding error prints as 0, since it differs by processor."""
    return "0" if abs(number) < ROUNDING_ERROR else f"{number:.4g}"


def format_count(count: int, noun: str) -> str:
    """Format `count` with a regular `noun`, as in "1 step" and "1,000 steps"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
