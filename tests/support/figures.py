"""Find the figures (numbers) in Markdown, and compare them with values at their own precision."""

import math
import re
from dataclasses import dataclass

UNIT_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TEEN_WORDS = [
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
]
TENS_WORDS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
VALUE_BY_WORD = {
    **{word: value for value, word in enumerate(["zero", *UNIT_WORDS, *TEEN_WORDS])},
    **{word: 10 * tens for tens, word in enumerate(TENS_WORDS, 2)},
    "hundred": 100,
    "thousand": 1000,
}
SCALE_BY_SUFFIX = {"%": 0.01, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
SUPERSCRIPT_TO_ASCII = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
# Smaller spelled numbers are mostly grammar: "two ways", "the three rules".
MIN_SPELLED_VALUE_TO_CHECK = 11

POWER_OF_TEN = r"10(?:\^\{[-−]?\d+\}|\^\d|[⁻⁰¹²³⁴-⁹]+)"
FIGURE_PATTERN = re.compile(
    rf"""
    (?P<sign>(?<![\w)\]}}|%])[-−])?               # a minus that is not a subtraction
    (?:(?<![\w.])|(?<=\\times)|(?<=\\approx))     # not inside a name or another number
    (?:
        (?P<bare_power>{POWER_OF_TEN})
      | (?P<digits>\d{{1,3}}(?:(?:,|\{{,\}}|\\,)\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?)
        (?:(?P<exponent>e[-+]?\d+)|\s*(?:\\times|×|\\cdot)\s*(?P<power>{POWER_OF_TEN}))?
        (?:\$?\s?\\?(?P<suffix>{"|".join(SCALE_BY_SUFFIX)}))?
    )
    | \b(?P<word>
        (?:{"|".join(TENS_WORDS)})-(?:{"|".join(UNIT_WORDS)}) | {"|".join(VALUE_BY_WORD)}
    )\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
NUMBER_LIST = r"\d+(?:(?:,\ |,?\ and\ |,?\ or\ |\ to\ |[-–])\d+\b(?![.,]\d|%))*"
IGNORED_PATTERN = re.compile(
    rf"""
      \]\([^)]*\)                                  # a link's target
    | \[\d+\ · | ^\#\ \d+\ ·                       # a lesson's number, in a link or a title
    | ^\ *\d+\.[ ]                                 # a list marker
    | </?\w+[^<>\n]*>                              # an HTML tag
    | \b(?:lessons?|exercises?|part|patient|theorem|lemma|gdlib\ fresh)\ {NUMBER_LIST}
    | About\ \d+\ minutes[^*\n]* | ^\*\*Minutes:.*$
    | \b[123]-D\b
    | (?<=[\ (])(?:1[89]|20)\d\d(?=[).,;:\ ])      # a year
    | ^\#+\ (?:Read\ next|Terms)\b[\s\S]*
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
FORMULA_PATTERN = re.compile(r"\$\$.*?\$\$|\$[^$]+\$|```.*?```|`[^`]+`", re.DOTALL)


@dataclass(eq=False)
class Figure:
    """One number as it is written in a text.

    Attributes:
        text: The characters that spell it.
        start: The index of its first character.
        value: The number that it denotes.
        resolution: The value of a 1 in its last digit.
        is_notation: Whether it is grammar or algebra, which no claim has to cover.
    """

    text: str
    start: int
    value: float
    resolution: float
    is_notation: bool

    def matches(self, value):
        """Return whether `value` would be written as this figure, after rounding."""
        if self.value == 0:
            is_integer = self.resolution >= 1
            return abs(value) < (1e-9 if is_integer else self.resolution / 2)
        # With the usual tolerance, "1" would match anything from 0.5 to 1.5.
        is_coarse = self.resolution > 0.4 * abs(self.value)
        tolerance = 0.25 if is_coarse else 0.5 + 1e-9
        return abs(value - self.value) <= tolerance * self.resolution

    def equals(self, value):
        """Return whether `value` is this figure, without rounding."""
        return math.isclose(value, self.value)


def find_figures(markdown):
    """Return each figure in `markdown`, except those in labels, links, years and reading lists."""
    text = IGNORED_PATTERN.sub(lambda match: " " * len(match[0]), markdown)
    return [
        _parse_word(match) if match["word"] else _parse_numeral(match)
        for match in FIGURE_PATTERN.finditer(text)
    ]


def _parse_word(match):
    value = sum(VALUE_BY_WORD[part] for part in match[0].lower().split("-"))
    is_notation = value < MIN_SPELLED_VALUE_TO_CHECK
    return Figure(match[0], match.start(), value, resolution=1, is_notation=is_notation)


def _parse_numeral(match):
    digits = re.sub(r"[^\d.]", "", match["digits"] or "1")
    decimal_count = len(digits.partition(".")[2])
    scale = _parse_scale(match)
    sign = -1 if match["sign"] else 1
    return Figure(
        match[0],
        match.start(),
        value=sign * float(digits) * scale,
        resolution=10.0**-decimal_count * scale,
        is_notation=_is_algebra(match),
    )


def _parse_scale(match):
    """Return the product of a numeral's power of ten and its suffix, such as % or million."""
    power = match["bare_power"] or match["power"] or ""
    exponent = power.removeprefix("10") or match["exponent"] or "0"
    exponent = re.sub(r"[^\d-]", "", exponent.translate(SUPERSCRIPT_TO_ASCII))
    suffix = (match["suffix"] or "").lower()
    return float(f"1e{exponent}") * SCALE_BY_SUFFIX.get(suffix, 1)


def _is_algebra(match):
    """Return whether a numeral is 0 or 1, or a formula's 2 or one-digit subscript or exponent."""
    unsigned = match[0].lstrip("-−")
    if unsigned in ("0", "1"):
        return True
    formulas = FORMULA_PATTERN.finditer(match.string)
    if not any(formula.start() <= match.start() < formula.end() for formula in formulas):
        return False
    is_script = match.string.endswith(("_", "^", "_{", "^{"), 0, match.start())
    return unsigned == "2" or (is_script and len(unsigned) == 1)
