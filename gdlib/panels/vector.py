"""Render artists as SVG that is small, fast to produce, and safe to insert into a page."""

import io
import re
from collections.abc import Iterable
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.collections import Collection, QuadMesh, TriMesh
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from .renderer import POINTS_PER_INCH, CompactRenderer

# An artist with more of these is rasterized.
MAX_SHAPE_COUNT = 400
MAX_MARKER_COUNT = 3000
MAX_UNSAMPLED_IMAGE_PIXELS = 150  # along a side

FONT_DECLARATION = "font-family: 'DejaVu Sans'"
FALLBACK_FONTS = "Verdana, sans-serif"
INDENTATION_OR_CONTROL_CHARACTER = re.compile(r"\n *|[\x00-\x1f]")


def render_svg(
    figure: Figure, artists: Iterable[Artist], raster_dpi: int, id_prefix: str = ""
) -> str:
    """Render `artists` as an SVG document of the size of `figure`.

    Large artists are rasterized at `raster_dpi`. Every element id starts with `id_prefix`.
    """
    buffer = io.StringIO()
    width, height = figure.get_size_inches()
    svg_renderer = CompactRenderer(
        POINTS_PER_INCH * width, POINTS_PER_INCH * height, buffer, raster_dpi, id_prefix
    )
    mixed_renderer = MixedModeRenderer(figure, width, height, raster_dpi, svg_renderer)
    renderer = cast(RendererBase, mixed_renderer)  # it forwards every call to one
    for artist in artists:
        for descendant in artist.findobj():
            _reduce_output_size(descendant)
        artist.draw(renderer)
    Line2D([], []).draw(renderer)  # rasterized artists are written when a vector artist follows
    svg_renderer.writer.element("g")  # so that even an empty document has a closing tag
    svg_renderer.finalize()
    svg = INDENTATION_OR_CONTROL_CHARACTER.sub("", buffer.getvalue())
    svg = svg.replace(FONT_DECLARATION, f"{FONT_DECLARATION}, {FALLBACK_FONTS}")
    svg = svg.replace("<text ", '<text xml:space="preserve" ')
    _prolog, _, attributes_and_body = svg.partition("<svg")
    return '<svg stroke-linejoin="round"' + attributes_and_body


def merge_svg(lower_svg: str, upper_svg: str) -> str:
    """Return one document with the elements of `upper_svg` over those of `lower_svg`."""
    _opening_tag, _, upper_body = upper_svg.partition(">")
    return lower_svg.removesuffix("</svg>") + upper_body


def _reduce_output_size(artist: Artist) -> None:
    """Rasterize a large artist, and leave the enlarging of a small image to the browser."""
    if _is_too_large_for_vectors(artist):
        artist.set_rasterized(True)
    elif type(artist) is AxesImage and max(artist.get_size()) <= MAX_UNSAMPLED_IMAGE_PIXELS:
        shows_square_pixels = artist.get_interpolation() in ("auto", "antialiased", "nearest")
        if shows_square_pixels:
            artist.set_interpolation("none")


def _is_too_large_for_vectors(artist: Artist) -> bool:
    """Return whether `artist` is a mesh, or has too many shapes or markers."""
    if isinstance(artist, QuadMesh | TriMesh):
        return True
    if isinstance(artist, Line2D):
        return artist.get_marker() != "None" and np.size(artist.get_xdata()) > MAX_MARKER_COUNT
    if isinstance(artist, Collection):
        offset_count = np.size(artist.get_offsets()) / 2
        return max(len(artist.get_paths()), offset_count) > MAX_SHAPE_COUNT
    return False
