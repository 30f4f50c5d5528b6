"""Parse one cell: a number in any common notation, a missing value, or a word."""

import re
import unicodedata
from collections.abc import Iterable

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "nil", "missing", "<na>"}
    | {"?", "-", "--", "---", "–", "—", ".", "..", "...", "\\n", "nat", "缺失"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
BOOLEAN_VALUES = frozendict(
    dict.fromkeys(["true", "wahr", "vrai", "verdadero"], 1.0)
    | dict.fromkeys(["false", "falsch", "faux", "falso"], 0.0)
)
CURRENCY_SIGNS = "$€£¥￥₹"
INVISIBLE_CHARACTERS = "\0\u200b\ufeff"
TO_PLAIN_NUMBER = str.maketrans(
    "−–．，’\u00a0\u202f\u2009", "--.,'   ", CURRENCY_SIGNS + INVISIBLE_CHARACTERS
)
NO_CENTS = re.compile(r"(?<=\d)[.,]--?$")  # the dash in 120,- is no minus sign
ACCOUNTING_NEGATIVE = re.compile(r"^\( *(.+?) *\)$|^(.+)-$")  # (12) and 12-
MAX_LISTED_ITEMS = 12


def _compile_number_pattern(decimal_mark: str, group_mark: str) -> re.Pattern[str]:
    """Compile the pattern of a number. Its one group is the thousands separator, if any."""
    grouped = rf"[1-9]\d{{0,2}}([{group_mark} '])(?:\d{{2,3}}\1)*\d{{3}}"  # India writes 1,00,000
    mantissa = rf"(?:\d+|{grouped})(?:[{decimal_mark}]\d*)?|[{decimal_mark}]\d+"
    return re.compile(rf"[-+]?(?:{mantissa})(?:[eE][-+]?\d+)?")


NUMBER_PATTERNS = {".": _compile_number_pattern(".", ","), ",": _compile_number_pattern(",", ".")}


def format_cell(cell: object) -> str:
    """Format `cell` as a spreadsheet shows it, where 2024.0 is 2024."""
    text = str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
    return " ".join(unicodedata.normalize("NFC", text).split())


def normalize_cell(cell: object) -> str:
    """Format `cell` without differences of letter case, spacing or character width."""
    return unicodedata.normalize("NFKC", format_cell(cell)).casefold()


def parse_number_candidates(cell: object) -> dict[str, float]:
    """Parse `cell` under each decimal mark that fits: 1,5 has one value, 1,500 two, a word none."""
    text = str(cell).translate(TO_PLAIN_NUMBER).strip().removeprefix("'")
    if text == "-" and any(sign in str(cell) for sign in CURRENCY_SIGNS):
        text = "0"  # the accounting format shows zero as "$ -"
    text = NO_CENTS.sub("", text)
    text = ACCOUNTING_NEGATIVE.sub(r"-\1\2", text)
    divisor = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").rstrip()
    candidates = {}
    for mark, pattern in NUMBER_PATTERNS.items():
        if match := pattern.fullmatch(text):
            digits = text.replace(match[1], "") if match[1] else text
            candidates[mark] = float(digits.replace(mark, ".")) / divisor
    return candidates


def is_number(cell: object) -> bool:
    """Test whether `cell` is a number under either decimal mark."""
    return bool(parse_number_candidates(cell))


def is_word(cell: object) -> bool:
    """Test whether `cell` is neither a number nor a missing value."""
    return not is_number(cell) and normalize_cell(cell) not in MISSING_WORDS


def find_decimal_marks(cells: Iterable[object]) -> set[str]:
    """Find the decimal marks without which some text cell cannot be parsed."""
    marks: set[str] = set()
    for cell in cells:
        if isinstance(cell, str) and len(candidates := parse_number_candidates(cell)) == 1:
            marks.update(candidates)
    return marks


def format_list(items: Iterable[object], max_count: int = MAX_LISTED_ITEMS) -> str:
    """List the first `max_count` of `items`, and count the rest."""
    items = list(items)
    text = ", ".join(map(repr, items[:max_count]))
    return f"{text} and {len(items) - max_count:,} more" if len(items) > max_count else text
