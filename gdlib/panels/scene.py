"""Panels side by side in one figure, whose backdrop is drawn once and reused for each frame."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from .. import style
from . import legend, ticks, vector
from .panel import Panel
from .renderer import POINTS_PER_INCH

SCREEN_DPI = 96
STILL_DPI = 192
FRAME_DPI = 120  # for the parts of a frame that are rasterized
HEIGHT_INCHES = 3.6
WIDTH_INCHES_BY_PANEL_COUNT = {1: 6.8, 2: 9.4, 3: 10.4}  # lab.css repeats these sizes
Y_AXIS_WIDTH_INCHES = 0.8
LEGEND_ROW_HEIGHT = 0.075  # as a fraction of the figure's height
RIGHT_EDGE_3D = 0.965  # constrained layout misses the labels of a z axis
SCENE_RC: dict[Any, Any] = style.RC | {"path.simplify_threshold": 1.0, "svg.fonttype": "path"}
STILL_RC: dict[Any, Any] = {"path.simplify_threshold": 0.2}
RESULT_Z_OFFSET = 1000


class MimeBundle(NamedTuple):
    """One notebook output: its data and its metadata, each by MIME type."""

    data: dict[str, object]
    metadata: dict[str, object]


@contextmanager
def use_course_style() -> Iterator[None]:
    """Apply `style.RC`, and silence NumPy's warnings about the huge numbers of a diverged run."""
    with rc_context(SCENE_RC), np.errstate(all="ignore"):
        yield


def describe_axes(ax: Axes, kind: str = "") -> str:
    """Return alt text for `ax`, made of `kind`, its title and its axis labels."""
    axis_labels = " against ".join(filter(None, [ax.get_ylabel(), ax.get_xlabel()]))
    return ", ".join(filter(None, [kind, ax.get_title(), axis_labels])) + "."


class Scene:
    """A figure with the backdrops of one to three panels, over which results are drawn.

    The first result fixes the axis limits, so that the eye sees a change and not a rescaling.

    Args:
        panels: The panels, from left to right.
        result: The first result, or None to draw only what does not depend on one.
        previous: An earlier scene of the same panels, whose layout is reused if it fits.

    Attributes:
        panels: The `panels` argument.
        figure: The Matplotlib figure.
        axes: The Matplotlib axes of each panel.
    """

    def __init__(
        self, panels: Sequence[Panel], result: object, previous: Scene | None = None
    ) -> None:
        are_panels = all(isinstance(panel, Panel) for panel in panels)
        if len(panels) not in WIDTH_INCHES_BY_PANEL_COUNT or not are_panels:
            raise ValueError(f"A figure needs 1 to 3 panels, but got {panels!r}.")
        self.panels = panels
        self._legend_cache_key: list[str] | None = None
        self._legend_svg = ""
        with use_course_style():
            self.figure = _create_figure(len(panels))
            self.axes = [
                self.figure.add_subplot(1, len(panels), position, projection=panel.projection)
                for position, panel in enumerate(panels, start=1)
            ]
            self._backdrop_artists: set[object] = set()
            for ax, panel in zip(self.axes, panels, strict=True):
                panel.draw_backdrop(ax, result)
            for ax in self.axes:
                self._backdrop_artists.update(ax.get_children(), ax.containers)
            legend_row_count = self._fit_axes(result)
            self._limits = [(ax.get_xlim(), ax.get_ylim()) for ax in self.axes]
            self._layout_cache_key = self._get_layout_cache_key(legend_row_count)
            self._position_axes(legend_row_count, previous)

    @cached_property
    def backdrop(self) -> str:
        """All that does not change between frames, as an SVG document."""
        with use_course_style():
            return vector.render_svg(self.figure, [self.figure], STILL_DPI)

    def render_frame(self, result: object) -> str:
        """Render `result` as transparent SVG, to lay over the backdrop. For None it is empty."""
        _ = self.backdrop  # rendering it applies each aspect ratio, which may move the axes
        with use_course_style(), self._add_result(result):
            frame_svg = vector.render_svg(self.figure, self._prepare_result_artists(), FRAME_DPI)
            return vector.merge_svg(frame_svg, self._render_legend())

    def still(self, result: object) -> bytes:
        """Render the backdrop and `result` as a PNG, at twice the density of a plain screen."""
        canvas = FigureCanvasAgg(self.figure)
        with use_course_style(), rc_context(STILL_RC):
            self.figure.dpi = STILL_DPI
            try:
                canvas.draw()
                with self._add_result(result):
                    artists = self._prepare_result_artists()
                    artists += legend.build_legends(self.figure, legend.collect_entries(self.axes))
                    for artist in artists:
                        self.figure.draw_artist(artist)
            finally:
                self.figure.dpi = POINTS_PER_INCH
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        FigureCanvasAgg(self.figure)  # detach the used canvas, which holds megabytes
        buffer = io.BytesIO()
        image.quantize(method=Image.Quantize.MAXCOVERAGE).save(buffer, "png")
        return buffer.getvalue()

    def render_file(self, result: object, file_format: str) -> bytes:
        """Render the backdrop and `result` as a file of `file_format`, such as "pdf"."""
        if file_format == "png":
            return self.still(result)
        buffer = io.BytesIO()
        with use_course_style(), rc_context(STILL_RC), self._add_result(result):
            # As in a frame, the result lies over the whole backdrop.
            for artist in self._prepare_result_artists():
                artist.set_zorder(artist.get_zorder() + RESULT_Z_OFFSET)
            legends = legend.build_legends(self.figure, legend.collect_entries(self.axes))
            self.figure.legends.extend(legends)
            try:
                self.figure.savefig(buffer, format=file_format, dpi=STILL_DPI)
            finally:
                self.figure.legends.clear()
        return buffer.getvalue()

    def get_alt_text(self) -> str:
        """Return the alt text of the figure: one sentence a panel."""
        kinds = [panel.kind for panel in self.panels]
        return " ".join(map(describe_axes, self.axes, kinds, strict=True))

    def build_mime_bundle(self, result: object, status: str = "") -> MimeBundle:
        """Return the still of `result` as a notebook output, with `status` in its alt text."""
        image_metadata = {
            "width": round(SCREEN_DPI * self.figure.get_figwidth()),
            "alt": f"{self.get_alt_text()} {status}".strip(),
        }
        return MimeBundle(
            data={"image/png": self.still(result), "text/plain": status or self.get_alt_text()},
            metadata={"image/png": image_metadata},
        )

    def _fit_axes(self, result: object) -> int:
        """Fix the limits and ticks to fit `result`, and return the number of legend rows."""
        backdrop_titles = [ax.get_title() for ax in self.axes]
        axes_width = self.figure.get_figwidth() / len(self.axes) - Y_AXIS_WIDTH_INCHES
        with self._add_result(result):
            for ax, backdrop_title in zip(self.axes, backdrop_titles, strict=True):
                ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
                ticks.adjust_ticks(ax, legend.CHARACTERS_PER_INCH * axes_width)
                ax.spines[:].set_in_layout(False)  # slow to measure, and inside the tick labels
                # An animated title is left out of the backdrop, and drawn in each frame.
                ax.title.set_animated(ax.get_title() != backdrop_title)
                for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
                    text.set_parse_math(False)
            return legend.count_rows(self.figure, legend.collect_entries(self.axes))

    def _get_layout_cache_key(self, legend_row_count: int) -> list[object]:
        """Return all that the layout depends on, to compare with another scene's."""
        key: list[object] = [legend_row_count, self.get_alt_text(), self._limits]
        for ax in self.axes:
            key.append(ticks.get_tick_labels(ax.xaxis))
            key.append(ticks.get_tick_labels(ax.yaxis))
            key.append([text.get_text() for text in ax.texts])
        # Extra axes, such as a colour bar, compare by identity and so prevent reuse.
        key.append(self.figure.axes[len(self.axes) :])
        return key

    def _position_axes(self, legend_row_count: int, previous: Scene | None) -> None:
        """Position the axes above the legend, as in `previous` if possible: measuring is slow."""
        if previous and previous._layout_cache_key == self._layout_cache_key:
            for ax, previous_ax in zip(self.axes, previous.axes, strict=True):
                ax.set_position(previous_ax.get_position(original=True))
        else:
            bottom = LEGEND_ROW_HEIGHT * legend_row_count
            right = RIGHT_EDGE_3D if self.panels[-1].projection else 1
            engine = ConstrainedLayoutEngine(rect=(0, bottom, right, 1 - bottom), wspace=0.05)
            engine.execute(self.figure)
        self.figure.set_layout_engine("none")

    @contextmanager
    def _add_result(self, result: object) -> Iterator[None]:
        """Let each panel add the artists of `result` to its axes, and remove them on exit."""
        try:
            for ax, panel in zip(self.axes, self.panels, strict=True):
                ax.set_prop_cycle(None)
                if result is not None:
                    panel.draw_result(ax, result)
            yield
        finally:
            for artist in self._get_added_artists():
                artist.remove()
            for ax in self.axes:
                ax.containers[:] = filter(self._backdrop_artists.__contains__, ax.containers)

    def _get_added_artists(self) -> list[Artist]:
        """Return the artists on the axes that are not part of the backdrop."""
        artists = [*ax.get_children() for ax in self.axes]
        return [artist for artist in artists if artist not in self._backdrop_artists]

    def _prepare_result_artists(self) -> list[Artist]:
        """Restore the axis limits, project 3-D artists, and return a frame's artists by z-order."""
        artists = self._get_added_artists()
        artists += [ax.title for ax in self.axes if ax.title.get_animated()]
        for ax, (xlim, ylim) in zip(self.axes, self._limits, strict=True):
            if ax.get_xlim() != xlim or ax.get_ylim() != ylim:
                ax.set(xlim=xlim, ylim=ylim)  # the ticks in the backdrop must stay correct
        for artist in artists:
            if hasattr(artist, "do_3d_projection"):
                artist.do_3d_projection()
        return sorted(artists, key=Artist.get_zorder)

    def _render_legend(self) -> str:
        """Return the legend of the current artists as SVG. It is slow, so the last is cached."""
        entries = legend.collect_entries(self.axes)
        cache_key = legend.get_cache_key(entries)
        if cache_key != self._legend_cache_key:
            legends = legend.build_legends(self.figure, entries)
            self._legend_svg = vector.render_svg(self.figure, legends, STILL_DPI, id_prefix="key")
            self._legend_cache_key = cache_key
        return self._legend_svg


def _create_figure(panel_count: int) -> Figure:
    """Return an empty figure for `panel_count` panels, with an Agg canvas to measure text."""
    size = (WIDTH_INCHES_BY_PANEL_COUNT[panel_count], HEIGHT_INCHES)
    figure = Figure(size, dpi=POINTS_PER_INCH)
    # The axes start wide, so that the layout only narrows them and adds no ticks.
    figure.subplotpars.update(left=0.04, right=1, wspace=0.1)
    FigureCanvasAgg(figure)
    return figure
