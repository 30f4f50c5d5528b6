"""Recognise text that is really a quantity, such as "68 kg", "R$ 950" or "1h 30m"."""

import re
import unicodedata
from collections.abc import Collection

from .cells import is_number

NUMBER = r"[-+−]?(?:\d{1,3}(?:[ ']\d{3})+|\d+)(?:[.,]\d+)*"
QUANTITY = re.compile(rf"(?P<prefix>\D*?) ?(?P<number>{NUMBER}) ?(?P<suffix>(?:\D.*)?)")
NUMBERED_LABEL = re.compile(
    r"""
    ^\d+(st|nd|rd|th|er|e|o|º|ª)(?![-+\w])  # 2nd
    | \d[kK]?\ ?(-|–|to)\ ?\D?\d            # 18-25, $25k to $50k
    | ^\d\d?\ ?\+ | \d\ ?(or|and|more)\b    # 3+, 5 or more
    | ^\d+\ ?[-–_.:)=]\ ?[^\W\d]            # 1 - poor
    | ^([2-5][DG]|(19|20)\d0s)$             # 3D, 4G, 1990s
    """,
    re.VERBOSE,
)
CURRENCY_CODES = re.compile(
    r"usd|eur|gbp|chf|jpy|cny|rmb|inr|cad|aud|nzd|brl|mxn|sek|nok|dkk|pln|czk|huf|rub|try|zar|krw"
    r"|sgd|hkd|aed|idr|php|ngn|kes|ksh|rs\.?|rp\.?|kr\.?|fr\.|rm|zł|kč|s/\.?|~|≈|ca\.?|approx\.?",
    re.I,
)
COMMON_UNITS = re.compile(
    r"([kmcµμn]?[gmls]|t|lbs?|oz|st|ft|in|mi|[kmgt]b|k|m|mn|bn?|[hdwy]|hrs?|mins?|secs?|yrs?"
    r"|(second|minute|hour|day|week|month|year)s?|lakhs?|cr(ore)?|[万亿'\":,]| )+",
    re.I,
)
GRADE_LETTERS = frozenset("ABCDEF")  # "1A" and "2B" are classes
SHORT_CODE = re.compile(r"\D*\d[A-F]?")  # "Class 1", "B2", "7A"
MIN_DISTINCT_COUNT = 4  # fewer values say nothing by being distinct


def split_quantity(text: str) -> tuple[str, str, str] | None:
    """Split `text` around its first number, or return None if it has no number."""
    match = QUANTITY.fullmatch(text)
    return (match["prefix"].strip(), match["number"], match["suffix"].strip()) if match else None


def remove_unit(text: str, unit: str) -> str:
    """Remove `unit` from the start or the end of `text`, if that leaves a number."""
    stripped = text.strip()
    for remainder in (stripped.removesuffix(unit), stripped.removeprefix(unit)):
        if remainder != stripped and is_number(remainder):
            return remainder.strip()
    return text


def find_common_unit(texts: Collection[str]) -> str | None:
    """Find the one unit whose removal turns all of `texts` into numbers, if there is one."""
    words = [text for text in texts if not is_number(text)]
    parts = split_quantity(words[0]) if words else None
    if parts is None:
        return None
    prefix, number, suffix = parts
    if words[0].startswith(prefix + number) and not _is_amount(prefix, number):
        return None  # an identifier, such as "A12"
    unit = suffix or prefix
    return unit if all(is_number(remove_unit(word, unit)) for word in words) else None


def are_quantities(texts: Collection[str], are_unique: bool = False) -> bool:
    """Test whether the distinct `texts` are mostly quantities, and so no labels.

    Args:
        texts: The distinct cells of a column.
        are_unique: Whether the cells hardly repeat. Then any number counts, but no `SHORT_CODE`.
    """
    words = [text for text in texts if not is_number(text)]
    if all(map(NUMBERED_LABEL.search, words)):
        return False
    plain_number_count = len(texts) - len(words)
    if plain_number_count > len(words) and plain_number_count >= MIN_DISTINCT_COUNT:
        return True
    if not any(map(split_quantity, words)):
        return False
    candidates = [text for text in texts if not NUMBERED_LABEL.search(text)]
    splits = [parts for parts in map(split_quantity, candidates) if parts]
    if are_unique and len(texts) >= MIN_DISTINCT_COUNT:
        code_count = sum(bool(SHORT_CODE.fullmatch(text)) for text in candidates)
        if len(splits) - code_count > len(texts) / 2:
            return True
    suffixes = [suffix for prefix, number, suffix in splits if _is_amount(prefix, number)]
    return len(suffixes) > len(texts) / 2 and _are_units(suffixes)


def _are_units(suffixes: list[str]) -> bool:
    """Test whether the `suffixes` of a column's distinct numbers are units, and no names."""
    units = {re.sub(r"[\d.]+", " ", suffix).strip() for suffix in suffixes}
    if len(units) > 1 and units <= GRADE_LETTERS:
        return False
    # Quantities share their units, whereas in "1 poor" and "2 fair" each number has its own word.
    return len(units) <= len(suffixes) / 2 or all(map(COMMON_UNITS.fullmatch, units - {""}))


def _is_amount(prefix: str, number: str) -> bool:
    """Test whether `number` after `prefix` is an amount ("R$ 950"), not a label ("Class 1")."""
    has_currency_sign = any(unicodedata.category(character) == "Sc" for character in prefix)
    has_currency_code = len(number) > 1 and bool(CURRENCY_CODES.fullmatch(prefix))  # not "CA1"
    is_fractional = "." in number or "," in number
    return not prefix or has_currency_sign or has_currency_code or is_fractional
