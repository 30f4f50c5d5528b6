"""Bring far-off vertices close to the page without changing what is visible on it."""

from itertools import pairwise

import numpy as np
from matplotlib.path import Path

from ..support.types import Array


def clamp_path(vertices: Array, codes: Array, limit: float) -> tuple[Array, Array]:
    """Clamp the coordinates of a path of straight segments to ±`limit`.

    Clamping x and y of a far vertex would turn its segments. So each segment is first split where
    it crosses x = ±limit or y = ±limit. Only the pieces outside that square then move, onto its
    edge, which leaves both the outline and the fill inside it as they were.

    Returns:
        The new vertices and their path codes.
    """
    if not (np.abs(vertices) > limit).any():
        return vertices, codes
    vertices, codes = _split_closing_edges(vertices, codes, limit)
    is_outside = (np.abs(vertices) > limit).any(axis=1)
    indices = []
    new_vertices = []
    has_outside_end = is_outside[:-1] | is_outside[1:]
    is_drawn = codes[1:] != Path.MOVETO
    for index in np.flatnonzero(has_outside_end & is_drawn):
        crossings = _find_crossings(vertices[index], vertices[index + 1], limit)
        new_vertices.extend(crossings)
        indices.extend([index + 1] * len(crossings))
    if indices:
        vertices = np.insert(vertices, indices, new_vertices, axis=0)
        codes = np.insert(codes, indices, Path.LINETO)
    return vertices.clip(-limit, limit), codes


def _split_closing_edges(vertices: Array, codes: Array, limit: float) -> tuple[Array, Array]:
    """Split the implicit edge that closes the fill of each open subpath, as `clamp_path` needs.

    That edge has no stroke. So its piece inside the square stays implicit, and only the pieces
    outside become segments: those before it at the subpath's end, and the rest at its start.
    """
    boundaries = [*np.flatnonzero(codes == Path.MOVETO), len(codes)]
    for start, stop in reversed(list(pairwise(boundaries))):  # insertion shifts later indices
        crossings = _find_crossings(vertices[stop - 1], vertices[start], limit)
        if not crossings or Path.CLOSEPOLY in codes[start:stop]:
            continue
        edge = np.array([vertices[stop - 1], *crossings, vertices[start]])
        midpoints = (edge[:-1] + edge[1:]) / 2
        inner_index = int(np.abs(midpoints).max(axis=1).argmin())
        indices = [stop] * inner_index + [start] * (len(crossings) - inner_index)
        vertices = np.insert(vertices, indices, crossings, axis=0)
        codes = np.insert(codes, [start + 1] * len(crossings), Path.LINETO)
    return vertices, codes


def _find_crossings(start: Array, end: Array, limit: float) -> list[Array]:
    """Return the points, in order, at which a segment crosses x = ±limit or y = ±limit."""
    direction = end - start
    # Measuring from a far end would lose the precision that is needed near the page.
    anchor = min(start, end, key=lambda point: np.abs(point).max())
    distances = []
    for axis in (0, 1):
        low, high = sorted((start[axis], end[axis]))
        for bound in (-limit, limit):
            if low < bound < high:
                distances.append((bound - anchor[axis]) / direction[axis])
    return [anchor + distance * direction for distance in sorted(distances)]
