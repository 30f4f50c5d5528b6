"""Draw the line and the markers of a run, in the same style on every panel."""

from typing import TypedDict

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .. import style
from ..support.types import Array

MAX_COORDINATE = 1e12  # outside any axes, yet safe to draw
MAX_MARKER_COUNT = 120  # the markers of a longer path would merge
MARKER_BY_COLOR = dict(zip(style.CYCLE, style.MARKERS, strict=True))


class LineStyle(TypedDict, total=False):
    """Keyword arguments for `ax.plot`."""

    color: str
    linewidth: float
    marker: str
    markersize: float


def get_marker(color: str) -> str:
    """Return the marker that goes with `color`: a circle, unless it is in `style.CYCLE`."""
    return MARKER_BY_COLOR.get(color, "o")


def get_line_style(color: str, point_count: int) -> LineStyle:
    """Return the style of a run's line, which has markers only if they can be told apart."""
    if point_count > MAX_MARKER_COUNT:
        return LineStyle(color=color, linewidth=1.3)
    return LineStyle(color=color, linewidth=1.6, marker=get_marker(color), markersize=3.5)


def draw_path(
    ax: Axes, points: ArrayLike, color: str = style.RED, label: str | None = None
) -> None:
    """Draw a path in the course's style, with its start and its end marked.

    Args:
        ax: The Matplotlib axes to draw on.
        points: The points in order, one a row: shape (n, 2), or (n, 3) on 3-D axes.
        color: The colour of the line and of its last point.
        label: The path's entry in the legend, or None for no entry.
    """
    path = truncate_diverged_path(np.asarray(points, float))
    ax.plot(*path.T, **get_line_style(color, len(path)), label=label, zorder=4)
    ax.plot(*path[:1].T, **style.START)
    if len(path) > 1:
        end_style = style.CURRENT.copy()
        end_style.update(color=color, marker=get_marker(color))
        ax.plot(*path[-1:].T, **end_style)


def truncate_diverged_path(points: Array) -> Array:
    """Cut `points` after the first that is too large to draw, and scale that one to the limit."""
    magnitudes = np.abs(points).max(axis=1)
    limit = MAX_COORDINATE * max(1, magnitudes[0])
    oversized_indices = np.flatnonzero(magnitudes > limit)
    if not len(oversized_indices):
        return points
    last_index = oversized_indices[0]
    path = points[: last_index + 1].copy()
    path[-1] *= limit / magnitudes[last_index]
    return path
