"""Labels that may mark a summary row, and the statistic that each names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..support.types import Array
from .cells import normalize_cell


@dataclass(frozen=True)
class Statistic:
    """A statistic that a summary row may hold."""

    pattern: str  # the normalised labels that name it
    formulas: tuple[Callable[[Array], float], ...]


TOTAL = Statistic(
    r"(grand |sub-? ?|sous-)?tota(l|ls|le|li|les|ux|al|lt|is)|all|overall|sum|summ[ae]|som|somm[ae]"
    r"|s[ou]ma|(gesamt|zwischen)summe|(ins)?gesamt|razem|ogółem|celkem|spolu|összesen|yhteensä"
    r"|i alt|toplam|ukupno|jumlah|tổng( cộng)?|итого|всего|всього|разом|σύνολο|المجموع|कुल|รวม"
    r"|合计|总计|小计|合計|總計|総計|小計|합계|총계|소계",
    (np.sum,),
)
MEAN = Statistic(
    r"mean|average|avg|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde?|średnia"
    r"|среднее|平均值?|평균",
    (np.mean,),
)
STATISTICS = (
    TOTAL,
    MEAN,
    Statistic(r"min(imum)?", (np.min,)),
    Statistic(r"max(imum)?", (np.max,)),
    Statistic(r"count", (len,)),
    Statistic(r"median|50%", (np.median,)),
    Statistic(r"25%", (partial(np.quantile, q=0.25),)),
    Statistic(r"75%", (partial(np.quantile, q=0.75),)),
    Statistic(r"(std?\.?|standard) ?dev\w*|std|sd", (np.std, partial(np.std, ddof=1))),
    Statistic(r"variance", (np.var, partial(np.var, ddof=1))),
)
ANY_STATISTIC = re.compile(rf"\b({'|'.join(each.pattern for each in STATISTICS)})(?!\w)")
# These are also grades, names or codes, so without matching numbers they mean nothing.
AMBIGUOUS_LABELS = re.compile(r"average|m[eé]dia|moyenne|min|max|minimum|maximum|sd|std|som|\d+%")


@dataclass(frozen=True)
class SummaryLabel:
    """A cell that names a statistic."""

    text: str
    statistic: Statistic
    is_exact: bool  # "Total", but not "Total Energies"
    is_ambiguous: bool  # "Max" may be a name, and "Average" a grade


def parse_summary_label(text: str) -> SummaryLabel | None:
    """Parse `text` as a summary's label, or return None if it names no statistic."""
    normalized = normalize_cell(text)
    match = ANY_STATISTIC.search(normalized)
    if match is None:
        return None
    word = match[1]
    statistic = next(each for each in STATISTICS if re.fullmatch(each.pattern, word))
    is_exact = re.sub(r"\(.*\)|[:.*]+$", "", normalized).strip() == word
    return SummaryLabel(text, statistic, is_exact, bool(AMBIGUOUS_LABELS.fullmatch(word)))
