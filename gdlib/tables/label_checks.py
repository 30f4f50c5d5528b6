"""Refuse a column of labels whose classes could be read in two ways."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np

from ..support.types import Array
from .cells import INVISIBLE_CHARACTERS, format_cell, format_list, is_number, normalize_cell
from .columns import (
    MAX_LABELS,
    MIN_LABELS,
    SAMPLE_SIZE,
    Column,
    ColumnKind,
    fits_category,
    get_commonest_spelling,
)

# Missing-value spellings that are also codes or words: North America, sodium, a name, a status.
AMBIGUOUS_MISSING_WORDS = frozenset({"na", "nan", "nat", "nil", "null", "missing"})
SOFTWARE_MISSING_SPELLINGS = frozenset({"NaN", "nan", "NAN", "NaT", "NULL", "null"})
REGION_WORDS = re.compile(r"region|countr|continent|market|territor|zone|geo|europ|emea|apac")

ACCENT_OR_INVISIBLE = f"[\u0300-\u036f{INVISIBLE_CHARACTERS}]"
SYNONYMS = (
    frozenset({"yes", "y", "true", "1"}),
    frozenset({"no", "n", "false", "0"}),
    frozenset({"true", "t"}),
    frozenset({"false", "f"}),
    frozenset({"male", "m"}),
    frozenset({"female", "f"}),
)
SHORT_WORDS = frozenset({"no", "ok", "on", "off", "up", "ja", "si", "sí", "non", "all", "odd"})
# Letters that are known abbreviations, so that their case means nothing.
KNOWN_LETTER_SETS = ({"y", "n"}, {"m", "f"}, {"t", "f"}, {"xs", "s", "m", "l", "xl", "xxl"})
MIN_WORD_LETTERS = 3  # distinct ones: fewer make a code, such as "Aa"
MAX_UNIT_LENGTH = 4  # letter case matters in a unit, such as "mWh"
MAX_ABBREVIATION_LENGTH = 3
MIN_TYPO_SIMILARITY = 0.8  # one wrong letter in five
RARE_RATIO = 2  # a label is rare beside one that has this many times its rows
MAX_RARE_COUNT = 3
MAX_RARE_FRACTION = 0.02
MIN_MEAN_CLASS_SIZE = 5  # beside classes this large, a class of one row is suspect
MIN_GROUPED_BLANK_FRACTION = 0.25


def check_usable(column: Column, rows: Array) -> None:
    """Raise unless `column`, which the user named, holds numbers or a category."""
    if column.kind in (ColumnKind.NUMBERS, ColumnKind.CATEGORY):
        return
    raise ValueError(
        f"{column.name!r} is {column.describe_kind(rows)}; it needs numbers or "
        f"{MIN_LABELS}-{MAX_LABELS} labels. {' '.join(_list_remedies(column, rows))}"
    )


def _list_remedies(column: Column, rows: Array) -> list[str]:
    """List, as sentences, the arguments that would make an unusable `column` usable."""
    options = column.options
    remedies = []
    if column.kind is ColumnKind.QUANTITIES and (units := column.suggest_units(rows)):
        remedies.append(f"If all are in that unit, pass {units}.")
    elif column.kind in (ColumnKind.QUANTITIES, ColumnKind.DATES):
        remedies.append("Convert them to plain numbers in one unit, in the file or with replace=.")
    if len(column.distinct_cells) < SAMPLE_SIZE:
        groups = column.group_labels(rows)
        labels = []
        if len(groups) == 1:  # letter case or a word such as "null" may hide the others
            labels = [spelling for spelling in column.count_spellings(rows) if spelling]
        if len(labels) >= MIN_LABELS:
            argument = options.format_argument("literal", labels)
            remedies.append(f"If each spelling, in its letter case, is a label, pass {argument}.")
        elif fits_category(groups, rows):
            first_word = column.distinct_cells[column.codes[np.argmax(rows & column.is_word)]]
            argument = options.format_argument("literal", [format_cell(first_word)])
            remedies.append(f"If they are labels, pass {argument}.")
    return [*remedies, "To use another column, change target= or features=."]


def check_labels(column: Column, rows: Array) -> None:
    """Raise if the category `column` would lose rows, or merge or split classes, on a guess."""
    groups = column.group_labels(rows)
    _check_missing_words(column, rows, groups)
    _check_blanks_below_labels(column, rows, groups)
    _check_letter_case(column, rows, groups)
    _check_similar_labels(column, rows, groups)


def _check_missing_words(column: Column, rows: Array, groups: list[Counter[str]]) -> None:
    """Raise for a spelling of a missing value, such as "NA", that may be a label here."""
    options = column.options
    labels = [get_commonest_spelling(group) for group in groups]
    for spelling in column.count_spellings(rows):
        is_ambiguous = normalize_cell(spelling) in AMBIGUOUS_MISSING_WORDS - options.missing_words
        if is_ambiguous and spelling not in labels and _may_be_label(spelling, labels, column):
            cells = column.quote_cells(rows & column.select_spellings({spelling}))
            raise ValueError(
                f"Column {column.name!r} holds {cells}, which may be a label or a missing value. "
                f"If it is a label, pass {options.format_argument('literal', [spelling])}; "
                f"if not, {options.format_argument('missing', [spelling])}."
            )


def _may_be_label(spelling: str, labels: list[str], column: Column) -> bool:
    """Test whether the missing-value word `spelling` would fit among the `labels` of `column`."""
    if spelling == "NA" and REGION_WORDS.search(" ".join([column.name, *labels]).casefold()):
        return True
    if (
        spelling in SOFTWARE_MISSING_SPELLINGS
        or spelling in column.sheet.find_words_among_numbers()
    ):
        return False
    if spelling not in ("NA", "na"):
        return True
    code_pattern = r"[A-Z]{2,5}" if spelling == "NA" else r"[a-z]{2}"
    codes = {label.casefold() for label in labels if re.fullmatch(code_pattern, label)}
    return len(codes.difference(*SYNONYMS)) > len(labels) / 3


def _check_blanks_below_labels(column: Column, rows: Array, groups: list[Counter[str]]) -> None:
    """Raise if each label is written once above blank cells, as merged cells are exported."""
    if "" in column.options.missing_words or any(group.total() > 1 for group in groups):
        return
    is_blank = rows & column.select_spellings({""})
    are_blanks_common = is_blank.sum() >= max(2, MIN_GROUPED_BLANK_FRACTION * rows.sum())
    if are_blanks_common and not is_blank[rows.argmax()]:
        [key] = column.sheet.get_row_keys([int(is_blank.argmax())])
        raise ValueError(
            f"Column {column.name!r} gives each label once, with blank cells below it, as on "
            f"{column.sheet.row_noun} {key}. If those were merged cells, write the label in each. "
            f"If they are unknown, pass {column.options.format_argument('missing', [''])}."
        )


def _check_letter_case(column: Column, rows: Array, groups: list[Counter[str]]) -> None:
    """Raise for spellings that differ in case, unless they are a word, where case is accidental."""
    labels = {normalize_cell(get_commonest_spelling(group)) for group in groups}
    if any(labels <= letters for letters in KNOWN_LETTER_SETS):
        return
    codes = [group for group in groups if not _is_case_accidental(list(group))]
    if not codes:
        return
    spellings = [spelling for group in codes for spelling in group]
    replacements: dict[str, str] = {}
    for group in codes:
        commonest = get_commonest_spelling(group)
        replacements |= {spelling: commonest for spelling in group if spelling != commonest}
    cells = column.quote_cells(rows & column.select_spellings(set(replacements)))
    raise ValueError(
        f"Column {column.name!r} has labels that differ only in letter case: "
        f"{format_list(spellings)} ({cells}). "
        f"If they are different, pass {column.options.format_argument('literal', spellings)}; "
        f"if not, {column.options.format_argument('replace', replacements)}."
    )


def _is_case_accidental(spellings: list[str]) -> bool:
    """Test whether `spellings` are one word in several cases, unlike "Aa" or "mWh" and "MWh"."""
    if len({unicodedata.normalize("NFKC", spelling) for spelling in spellings}) == 1:
        return True
    text = normalize_cell(spellings[0])
    if not _is_ordinary_word(text):
        is_initialism = text.isalpha() and len(set(text)) == len(text) > 1  # "UK" and "uk"
        return is_initialism and set(spellings) == {text, text.upper()}
    usual_forms = {text, text.upper(), text.capitalize()}
    return len(text) > MAX_UNIT_LENGTH or set(spellings) <= usual_forms


def _is_ordinary_word(text: str) -> bool:
    """Test whether the normalised `text` is a word, and no code such as "aa" or "aabbcc"."""
    letters = "".join(filter(str.isalpha, text))
    is_allele_pairs = letters[::2] == letters[1::2]
    return text in SHORT_WORDS or (len(set(letters)) >= MIN_WORD_LETTERS and not is_allele_pairs)


def _check_similar_labels(column: Column, rows: Array, groups: list[Counter[str]]) -> None:
    """Raise for a label that looks like another spelling of a commoner one, as "Y" of "Yes"."""
    options = column.options
    max_rare_count = max(MAX_RARE_COUNT, MAX_RARE_FRACTION * rows.sum())
    commonest_first = sorted(groups, key=Counter.total, reverse=True)
    labels = {get_commonest_spelling(group): group for group in commonest_first}
    normalized = {label: normalize_cell(label) for label in labels}
    for (label, group), (other, other_group) in permutations(labels.items(), 2):
        count = other_group.total()
        if count > group.total() or options.literal_words & {label, other}:
            continue
        is_rare = count <= min(max_rare_count, group.total() / RARE_RATIO)
        pair = (normalized[label], normalized[other])
        is_typo = count <= MAX_RARE_COUNT and _is_typo(*pair)
        if _are_synonyms(*pair) or (is_rare and (is_typo or _is_abbreviation(*pair))):
            cells = column.quote_cells(rows & column.select_spellings(set(other_group)))
            replacements = dict.fromkeys(other_group, label)
            message = (
                f"Column {column.name!r} holds {cells}. If that means {label!r}, pass "
                f"{options.format_argument('replace', replacements)}; if it is a label of its own, "
                f"{options.format_argument('literal', [other])}"
            )
            if not is_number(other):  # `missing` would remove that number from every column
                message += f"; if it is unknown, {options.format_argument('missing', [other])}"
            raise ValueError(f"{message}.")


def _are_synonyms(first: str, second: str) -> bool:
    """Test for known synonyms, or texts that differ only in accents or joining punctuation."""
    if any({first, second} <= synonyms for synonyms in SYNONYMS):
        return True
    return _remove_punctuation(first) == _remove_punctuation(second)


def _remove_punctuation(text: str) -> str:
    """Remove accents, a final full stop, and spaces, hyphens and underscores between letters."""
    unaccented = re.sub(ACCENT_OR_INVISIBLE, "", unicodedata.normalize("NFD", text))
    return re.sub(r"(?<=[^\W\d])[ _-](?=[^\W\d])|(?<=\w)\.$", "", unaccented)


def _is_abbreviation(first: str, second: str) -> bool:
    """Test whether one text, such as "pos" or "calif.", is the start of the other, a word."""
    short, long = sorted((first, second), key=len)
    if len(short) > MAX_ABBREVIATION_LENGTH and not short.endswith("."):
        return False
    return long.isalpha() and _is_ordinary_word(long) and long.startswith(short.removesuffix("."))


def _is_typo(first: str, second: str) -> bool:
    """Test whether two texts differ in one word, by about a letter or by the order of letters."""
    words = sorted(set(first.split()) ^ set(second.split()), key=len)
    match words:
        case [short, long] if (short + long).isalpha() and _is_ordinary_word(long):
            is_similar = SequenceMatcher(a=short, b=long).ratio() >= MIN_TYPO_SIMILARITY
            is_anagram = sorted(short) == sorted(long)
            return (
                short[0] == long[0] and len(long) - len(short) <= 1 and (is_similar or is_anagram)
            )
    return False


def check_class_sizes(target: Column, rows: Array) -> None:
    """Raise if one of three or more classes has a single row, while the others have many."""
    groups = target.group_labels(rows)
    if len(groups) <= MIN_LABELS or rows.sum() < MIN_MEAN_CLASS_SIZE * len(groups):
        return
    options = target.options
    singles = [get_commonest_spelling(group) for group in groups if group.total() == 1]
    if singles := [label for label in singles if label not in options.literal_words]:
        cells = target.quote_cells(rows & target.select_spellings(set(singles)))
        raise ValueError(
            f"A class needs two rows. Correct {cells}, or pass "
            f"{options.format_argument('missing', singles)}. "
            f"To keep it, pass {options.format_argument('literal', singles)}."
        )
