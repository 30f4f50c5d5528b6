"""Find rows that summarise others, such as totals and averages.

The signs are a label that names a statistic, numbers that equal it, and a layout that sets the row
apart. With two signs a row is a summary; with one, it is doubtful and the user must decide.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum

import numpy as np

from ..support.types import Array
from .cells import format_cell
from .columns import Column
from .summary_words import MEAN, TOTAL, SummaryLabel, parse_summary_label

MAX_SEARCHED_SPELLINGS = 5000  # at each end of a column
MAX_LABEL_REPEATS = 2000  # a label on more rows is an ordinary category
MAX_CONSECUTIVE_MISSES = 20  # after these, only labels at the foot are examined
SUM_TOLERANCE = 1e-4  # relative
MAX_ROUNDING_ERROR = 0.05  # relative
MIN_TERMS = 2
MIN_UNLABELLED_TERMS = 3
MIN_CONVINCING_TERMS = 4  # fewer small numbers add up by chance
MIN_SIGNS_IF_FEW_TERMS = 3
SMALL_COUNTS = range(20)  # in one column of several, these are often a sum by chance
OUTLIER_RATIO = 2
RECENT_ROW_COUNT = 50
MAX_SUBTOTAL_ROWS = 200
WHOLE_TABLE = slice(None)


class Verdict(IntEnum):
    """How many independent signs say that a row is a summary."""

    SAMPLE = 0
    DOUBTFUL = 1
    SUMMARY = 2


@dataclass(frozen=True)
class Summary:
    """A row that is, or may be, a summary."""

    verdict: Verdict
    label: str | None

    @property
    def reason(self) -> str:
        """Why the row is left out, for the report."""
        return f"a summary ({self.label!r})" if self.label else "a summary of the other rows"


@dataclass(frozen=True)
class Comparison:
    """One number of a row, beside the numbers in its column that it might summarise."""

    value: float
    terms: Array

    def matches(self, formula: Callable[[Array], float]) -> bool:
        """Test whether the value is `formula(terms)`, rounded to the digits that it shows."""
        half_unit = 0.5 * 10.0 ** -_count_decimals(self.value)
        rounding_error = min(half_unit, MAX_ROUNDING_ERROR * abs(self.value))
        tolerance = max(rounding_error, SUM_TOLERANCE * min(abs(self.value), np.ptp(self.terms)))
        return bool(abs(self.value - formula(self.terms)) <= tolerance * (1 + SUM_TOLERANCE))

    def is_nontrivial_sum(self) -> bool:
        """Test for an exact sum, leaving out those that chance often gives, as among ±1."""
        if abs(self.value - self.terms.sum()) > SUM_TOLERANCE * abs(self.value):
            return False
        can_cancel = self.terms.min() < 0 and abs(self.value) <= abs(self.terms).max()
        return bool(np.count_nonzero(self.terms) >= MIN_TERMS and not can_cancel)

    def continues_sequence(self) -> bool:
        """Test whether the value extends an evenly spaced column, such as a counter or a year."""
        before = np.diff([self.value, *self.terms[:MIN_UNLABELLED_TERMS]])
        after = np.diff([*self.terms[-MIN_UNLABELLED_TERMS:], self.value])
        return any(steps[0] and np.allclose(steps, steps[0]) for steps in (before, after))

    def has_extra_decimals(self) -> bool:
        """Test whether the value has more decimals than the data, as a mean tends to."""
        recent = self.terms[-RECENT_ROW_COUNT:].tolist()
        return _count_decimals(self.value) > max(map(_count_decimals, recent))


def _count_decimals(value: float) -> int:
    """Count the decimal places of `value` in its shortest form."""
    exponent = Decimal(f"{value:.12g}").as_tuple().exponent
    return max(0, -int(exponent))


def find_summaries(columns: list[Column], is_sample: Array, is_exempt: Array) -> dict[int, Summary]:
    """Find summaries among the rows in `is_sample` but not in `is_exempt`, keyed by position."""
    if not is_sample.any():
        return {}
    search = SummarySearch(columns, is_sample)
    search.classify_labelled_rows(_find_labels(columns, is_sample & ~is_exempt))
    search.flag_unlabelled_subtotals()
    search.classify_end_rows(is_exempt)
    return {row: summary for row, summary in search.summaries.items() if not is_exempt[row]}


def _find_labels(columns: list[Column], rows: Array) -> dict[int, SummaryLabel]:
    """Find the rows in the mask `rows` that have a cell that names a statistic."""
    labels: dict[int, SummaryLabel] = {}
    for column in columns:
        if not column.is_word.any():
            continue
        codes = range(len(column.distinct_cells) - 1)
        searched = {*codes[:MAX_SEARCHED_SPELLINGS], *codes[-MAX_SEARCHED_SPELLINGS:]}
        parsed = {code: parse_summary_label(str(column.distinct_cells[code])) for code in searched}
        matches = {code: label for code, label in parsed.items() if label}
        positions = np.flatnonzero(rows & np.isin(column.codes, list(matches)))
        row_codes = column.codes[positions]
        positions = positions[np.bincount(row_codes)[row_codes] <= MAX_LABEL_REPEATS]
        for position in positions.tolist():
            label = matches[column.codes[position]]
            if label.is_exact or position not in labels:
                labels[position] = label
    return dict(sorted(labels.items()))


class SummarySearch:
    """The state of a search for summaries.

    Attributes:
        is_sample: A mask of the rows that hold a number.
        is_detail: A mask of those that are no summary so far, and so may be summarised.
        summaries: The certain and the doubtful summaries so far, keyed by position.
    """

    def __init__(self, columns: list[Column], is_sample: Array) -> None:
        self.columns = columns
        self.numeric_columns = [column for column in columns if column.is_number.any()]
        self.is_sample = is_sample
        self.is_detail = is_sample.copy()
        self.summaries: dict[int, Summary] = {}

    def _record(self, row: int, verdict: Verdict, label: str | None = None) -> None:
        """Record the `verdict` on the row at position `row`."""
        self.is_detail[row] = verdict is Verdict.SAMPLE
        if verdict is Verdict.SAMPLE:
            self.summaries.pop(row, None)
        else:
            self.summaries[row] = Summary(verdict, label and format_cell(label))

    def _build_comparisons(
        self, row: int, span: slice, label: str | None = None
    ) -> list[Comparison]:
        """Pair each number of `row` with the detail rows in `span`, where those vary."""
        comparisons = []
        for column in self.numeric_columns:
            is_label = column.distinct_cells[column.codes[row]] == label  # as "25%" is
            if column.is_number[row] and not is_label:
                terms = column.values[span][self.is_detail[span] & column.is_number[span]]
                if len(terms) >= MIN_TERMS and (terms != terms[0]).any():
                    comparisons.append(Comparison(float(column.values[row]), terms))
        return comparisons

    def _is_set_apart(self, row: int) -> bool:
        """Test for a blank line above `row`, or a cell of another type than the rows above have."""
        above = np.flatnonzero(self.is_detail[:row])[-RECENT_ROW_COUNT:]
        if len(above) < MIN_TERMS:
            return False
        if not self.is_sample[row - 1] and above[-1] - above[-2] == 1:
            return True
        for column in self.columns:
            if column.is_word[above].all() and not (column.is_word[row] or column.is_number[row]):
                return True
            if column.is_number[above].all() and column.is_word[row]:
                return True
        return False

    def classify_labelled_rows(self, labels: dict[int, SummaryLabel]) -> None:
        """Classify each row that has one of the `labels`."""
        self.is_detail[list(labels)] = False
        details = np.flatnonzero(self.is_detail)
        if not len(details):
            self.is_detail[list(labels)] = True
            return
        counts = Counter(label.text for label in labels.values())
        rows = list(labels)
        start = 0
        miss_count = 0
        for index, row in enumerate(rows):
            label = labels[row]
            is_at_end = counts[label.text] == 1 and not details[0] < row < details[-1]
            verdict = Verdict.SAMPLE
            if is_at_end or miss_count < MAX_CONSECUTIVE_MISSES:
                stop = rows[index + 1] if index + 1 < len(rows) else None
                spans = [slice(start, row), slice(row, stop)]  # a subtotal below or above its rows
                if counts[label.text] == 1 or row > details[-1]:
                    spans.append(WHOLE_TABLE)
                is_in_block = is_at_end and (row - 1 in self.summaries or row + 1 in labels)
                is_apart = is_in_block or self._is_set_apart(row)
                verdict = self._classify_labelled_row(row, label, spans, is_at_end, is_apart)
            self._record(row, verdict, label.text)
            if verdict:
                start = row + 1
            miss_count = 0 if verdict else miss_count + 1
        self._reconcile_repeated_labels(labels, counts)

    def _classify_labelled_row(
        self, row: int, label: SummaryLabel, spans: list[slice], is_at_end: bool, is_apart: bool
    ) -> Verdict:
        """Classify `row` against whichever of `spans` it fits best.

        Args:
            row: The position of the row.
            label: Its cell that names a statistic.
            spans: The ranges of rows that it may summarise.
            is_at_end: Whether the label occurs once, before or after all the detail rows.
            is_apart: Whether the layout differs from that of the detail rows.
        """
        is_in_footer = row - 1 in self.summaries and not self.is_detail[row:].any()
        verdict = Verdict.SAMPLE
        if is_at_end and label.is_exact and (is_in_footer or not label.is_ambiguous):
            verdict = Verdict.SUMMARY if is_apart else Verdict.DOUBTFUL
        for span in spans:
            if comparisons := self._build_comparisons(row, span, label.text):
                classify = _classify_total if label.statistic is TOTAL else _classify_statistic
                verdict = max(verdict, classify(label, comparisons, is_apart))
                if span == WHOLE_TABLE:
                    verdict = max(verdict, _classify_inexact_match(label, comparisons, is_at_end))
        return verdict

    def _reconcile_repeated_labels(
        self, labels: dict[int, SummaryLabel], counts: Counter[str]
    ) -> None:
        """Let the majority of the rows that share a label overrule a match or a miss by chance."""
        match_counts = Counter(labels[row].text for row in self.summaries)
        for row, label in labels.items():
            if match_counts[label.text] < counts[label.text] / 2:
                self._record(row, Verdict.SAMPLE)
            elif row not in self.summaries:
                self._record(row, Verdict.DOUBTFUL, label.text)

    def flag_unlabelled_subtotals(self) -> None:
        """Flag a series of rows, with no known label, that each sum the rows since the last."""
        if self.summaries:
            return
        details = np.flatnonzero(self.is_detail)
        subtotals = []
        start = 0
        while offset := self._find_next_subtotal(details[start : start + MAX_SUBTOTAL_ROWS]):
            subtotals.append(int(details[start + offset]))
            start += offset + 1
        if len(subtotals) > 1:
            for row in subtotals:
                self._record(row, Verdict.DOUBTFUL)

    def _find_next_subtotal(self, rows: Array) -> int | None:
        """Find the index of the first of `rows` that sums those before it in every column."""
        values = np.array([column.values[rows] for column in self.numeric_columns]).T
        terms = np.nan_to_num(values)
        sums = terms.cumsum(axis=0) - terms
        is_sum = np.isclose(values, sums, rtol=SUM_TOLERANCE, atol=0)
        has_terms = (terms != 0).cumsum(axis=0) > MIN_TERMS
        is_subtotal = (is_sum | np.isnan(values)).all(axis=1) & (is_sum & has_terms).any(axis=1)
        return int(is_subtotal.argmax()) if is_subtotal.any() else None

    def classify_end_rows(self, is_exempt: Array) -> None:
        """Classify the last two detail rows and the first, whatever their labels say."""
        details = np.flatnonzero(self.is_detail)
        if len(details) <= MIN_TERMS:
            return
        first, penultimate, last = details[[0, -2, -1]].tolist()
        spans = {penultimate: slice(penultimate), last: slice(last), first: slice(first + 1, None)}
        for row, span in spans.items():
            if not is_exempt[row]:
                verdict = _classify_unlabelled_row(
                    self._build_comparisons(row, span), self._is_set_apart(row)
                )
                self._record(row, verdict)


def _classify_total(label: SummaryLabel, comparisons: list[Comparison], is_apart: bool) -> Verdict:
    """Classify a row whose `label` holds a word for "total". Its rates and prices are no sums."""
    sum_count = sum(comparison.matches(np.sum) for comparison in comparisons)
    if sum_count:
        is_convincing = label.is_exact or is_apart or sum_count > len(comparisons) / 2
        return Verdict.SUMMARY if is_convincing else Verdict.DOUBTFUL
    return _classify_mean(comparisons, is_apart) if label.is_exact else Verdict.SAMPLE


def _classify_statistic(
    label: SummaryLabel, comparisons: list[Comparison], is_apart: bool
) -> Verdict:
    """Classify a row whose `label` names a statistic other than the total."""
    statistic = label.statistic
    if statistic is MEAN:
        return _classify_mean(comparisons, is_apart or (label.is_exact and not label.is_ambiguous))
    if not all(any(map(each.matches, statistic.formulas)) for each in comparisons):
        return Verdict.SAMPLE
    # A pupil called Max may have the highest mark.
    return Verdict.DOUBTFUL if label.is_ambiguous and not is_apart else Verdict.SUMMARY


def _classify_mean(comparisons: list[Comparison], has_other_sign: bool) -> Verdict:
    """Classify a labelled row of means. A sample graded "Average" tends to be near them too."""
    if not all(comparison.matches(np.mean) for comparison in comparisons):
        return Verdict.SAMPLE
    if has_other_sign or any(comparison.has_extra_decimals() for comparison in comparisons):
        return Verdict.SUMMARY
    return Verdict.DOUBTFUL


def _classify_inexact_match(
    label: SummaryLabel, comparisons: list[Comparison], is_at_end: bool
) -> Verdict:
    """Classify a labelled row that only roughly fits, as when some of its rows were deleted."""
    if label.statistic is MEAN and is_at_end:
        errors = (abs(each.value - each.terms.mean()) / np.ptp(each.terms) for each in comparisons)
        return Verdict.DOUBTFUL if min(errors) <= MAX_ROUNDING_ERROR else Verdict.SAMPLE
    if label.statistic is not TOTAL:
        return Verdict.SAMPLE
    is_outside = all(not each.terms.min() <= each.value <= each.terms.max() for each in comparisons)
    is_far_above = [each.value > OUTLIER_RATIO * abs(each.terms).max() for each in comparisons]
    is_far_below = [OUTLIER_RATIO * each.value < each.terms.min() for each in comparisons]
    if not label.is_exact:  # such as "Total Recall"
        is_suspect = is_at_end and sum(is_far_above) > len(comparisons) / 2
        return Verdict.DOUBTFUL if is_suspect else Verdict.SAMPLE
    if is_at_end and is_outside and any(is_far_above + is_far_below):
        return Verdict.SUMMARY
    return Verdict.DOUBTFUL if any(is_far_above) else Verdict.SAMPLE


def _classify_unlabelled_row(comparisons: list[Comparison], is_apart: bool) -> Verdict:
    """Classify a row by its numbers alone."""
    sums = _find_significant_sums(comparisons, is_apart)
    if not sums:
        return _classify_unlabelled_mean(comparisons, is_apart)
    sign_count = _count_independent_sums(sums)
    if any(comparison.continues_sequence() for comparison in comparisons):
        return Verdict.DOUBTFUL if sign_count > 1 else Verdict.SAMPLE
    if is_apart:
        sign_count += 1
    has_many_terms = len(sums[0].terms) >= MIN_CONVINCING_TERMS
    required_count = 2 if has_many_terms else MIN_SIGNS_IF_FEW_TERMS
    return Verdict.SUMMARY if sign_count >= required_count else Verdict.DOUBTFUL


def _find_significant_sums(comparisons: list[Comparison], is_apart: bool) -> list[Comparison]:
    """Find the `comparisons` that are sums, leaving out those that chance would explain."""
    sums = [each for each in comparisons if each.is_nontrivial_sum()]
    if is_apart and len(sums) > 1:
        return sums
    if _count_independent_sums(each for each in sums if not each.continues_sequence()) > 1:
        return sums
    if len(sums) == 1 < len(comparisons) and not is_apart and sums[0].value in SMALL_COUNTS:
        return []
    return [each for each in sums if np.count_nonzero(each.terms) >= MIN_UNLABELLED_TERMS]


def _classify_unlabelled_mean(comparisons: list[Comparison], is_apart: bool) -> Verdict:
    """Classify a row with no known label by whether it holds the means of several columns."""
    if len(comparisons) <= 1 or not all(each.matches(np.mean) for each in comparisons):
        return Verdict.SAMPLE
    has_extra_decimals = any(comparison.has_extra_decimals() for comparison in comparisons)
    if is_apart and has_extra_decimals:
        return Verdict.SUMMARY
    return Verdict.DOUBTFUL if is_apart or has_extra_decimals else Verdict.SAMPLE


def _count_independent_sums(sums: Iterable[Comparison]) -> int:
    """Count the `sums` that are separate evidence: proportional columns add up together."""
    profiles: list[Array] = []
    for comparison in sums:
        profile = comparison.terms / comparison.value
        same_length = (other for other in profiles if len(other) == len(profile))
        if not any(np.allclose(profile, other, rtol=MAX_ROUNDING_ERROR) for other in same_length):
            profiles.append(profile)
    return len(profiles)
