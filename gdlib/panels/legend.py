"""The single legend under all the panels of a figure."""

import math
from collections.abc import Sequence

from matplotlib import cbook
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

type LegendEntries = dict[str, Artist]

CHARACTERS_PER_INCH = 11
HANDLE_CHARACTERS = 6  # the width of an entry's line sample and padding
TRAILING_LABELS = ("start", "minimum")
VISIBLE_PROPERTY_GETTERS = ("get_color", "get_facecolor", "get_marker", "get_linestyle")


def collect_entries(axes: Sequence[Axes]) -> LegendEntries:
    """Return one artist for each label in `axes`, with `TRAILING_LABELS` last."""
    entries: LegendEntries = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    labels = sorted(entries, key=lambda label: label in TRAILING_LABELS)
    return {label: entries[label] for label in labels}


def get_cache_key(entries: LegendEntries) -> list[str]:
    """Return a value that changes whenever the legend of `entries` would look different."""
    key = list(entries)
    for artist in cbook.flatten(entries.values()):  # a bar chart's handle is a group of artists
        for getter_name in VISIBLE_PROPERTY_GETTERS:
            if getter := getattr(artist, getter_name, None):
                key.append(str(getter()))
    return key


def count_rows(figure: Figure, entries: LegendEntries) -> int:
    """Estimate the number of rows that `entries` need across the width of `figure`."""
    character_count = sum(len(label) + HANDLE_CHARACTERS for label in entries)
    return math.ceil(character_count / (CHARACTERS_PER_INCH * figure.get_figwidth()))


def build_legends(figure: Figure, entries: LegendEntries) -> list[Legend]:
    """Return the legend of `entries` in a list, empty if there are none. The caller draws it."""
    if not entries:
        return []
    legend = figure.legend(
        entries.values(),
        entries.keys(),
        loc="lower center",
        ncols=math.ceil(len(entries) / count_rows(figure, entries)),
        borderaxespad=0,
        columnspacing=1.2,
        handlelength=1.6,
        handletextpad=0.4,
        labelspacing=0.2,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure.legends.clear()  # or it would become part of the backdrop
    return [legend]
