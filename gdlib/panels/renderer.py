"""A subclass of Matplotlib's SVG renderer with shorter output. It overrides private methods."""

import base64
import io
from functools import lru_cache
from itertools import count
from typing import Literal, TextIO, override

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike
from PIL import Image

from ..support.types import Array
from .clipping import clamp_path

POINTS_PER_INCH = 72
UNITS_PER_POINT = 10  # coordinates are rounded to whole units
MAX_COORDINATE_UNITS = 1e5  # far outside the page, and exact in the six digits of %g
MAX_UNSIMPLIFIED_VERTEX_COUNT = 100
WEBP_QUALITY = 85
WEBP_FASTEST_METHOD = 0

# The SVG text of each Matplotlib path code. After "m", further pairs are relative line segments.
COMMAND_BY_CODE = np.full(Path.CLOSEPOLY + 1, " %g %g", object)
COMMAND_BY_CODE[Path.MOVETO] = "m%g %g"
COMMAND_BY_CODE[Path.CLOSEPOLY] = " %g %gz"

_measure_text = lru_cache(maxsize=4096)(text_to_path.get_text_width_height_descent)


class CompactRenderer(RendererSVG):
    """An SVG renderer with rounded relative coordinates, short ids, and no groups or metadata."""

    def __init__(
        self, width: float, height: float, file: TextIO, image_dpi: int, id_prefix: str
    ) -> None:
        self._element_ids = (f"{id_prefix}i{index}" for index in count())
        super().__init__(width, height, file, image_dpi=image_dpi)

    @override
    def open_group(self, s: str, gid: str | None = None) -> None:
        """Write no group."""

    @override
    def close_group(self, s: str) -> None:
        """Write no group."""

    @override
    def _write_metadata(self, metadata: object) -> None:
        """Write no metadata."""

    @override
    def _write_default_style(self) -> None:
        """Write no style sheet, which would apply to the whole page."""

    @override
    def _make_id(self, type: str, content: object) -> str:
        """Return the next id in sequence, which is shorter than a hash of `content`."""
        return next(self._element_ids)

    @override
    def _convert_path(
        self,
        path: Path,
        transform: Transform | None = None,
        clip: bool | None = None,
        simplify: bool | None = None,
        sketch: object = None,
    ) -> str:
        """Return SVG path data. Any long path without curves is simplified, a contour too."""
        matrix = None if transform is None else transform.get_matrix().copy()
        page_box = (0, 0, UNITS_PER_POINT * self.width, UNITS_PER_POINT * self.height)
        path = path.cleaned(
            Affine2D(matrix).scale(UNITS_PER_POINT),
            remove_nans=True,
            clip=page_box if clip else None,
            simplify=len(path) > MAX_UNSIMPLIFIED_VERTEX_COUNT and not _has_curves(path),
        )
        codes = np.asarray(path.codes)[:-1]  # the last code is STOP
        vertices = _resolve_closing_vertices(np.asarray(path.vertices)[:-1], codes)
        vertices, codes = clamp_path(vertices, codes, MAX_COORDINATE_UNITS)
        template = "".join(COMMAND_BY_CODE[codes]).replace("z ", "zl")
        return template % _convert_to_offsets(vertices)

    @override
    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: ColorType | None = None,
    ) -> None:
        """Write one invisible line with a marker at each vertex, not an element for each marker."""
        marker_id = next(self._element_ids)
        marker_data = self._convert_path(marker_path, marker_trans + Affine2D().scale(1, -1))
        self.writer.start("marker", id=marker_id, markerUnits="userSpaceOnUse", overflow="visible")
        self.writer.element("path", d=marker_data, style=self._get_style(gc, rgbFace))
        self.writer.end()

        points = self._make_flip_transform(trans).transform(path.vertices)
        is_near_page = (np.abs(points) < 2 * self.width).all(axis=1)
        offsets = _convert_to_offsets(UNITS_PER_POINT * points[is_near_page])
        # "marker-mid" skips both ends of the line, so each end gets an extra vertex.
        line_data = "m0 0" + (" %g" * len(offsets)) % offsets + " 1 1"
        attributes = {"marker-mid": f"url(#{marker_id})"} | self._get_clip_attrs(gc)
        self.writer.element("path", d=line_data, fill="none", **attributes)

    @override
    def _draw_text_as_path(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: bool | Literal["TeX"],
        mtext: Text | None = None,
    ) -> None:
        """Write plain text as text, and a formula as outlines, since a browser lacks its fonts."""
        if ismath:
            super()._draw_text_as_path(gc, x, y, s, prop, angle, ismath, mtext)
        else:
            self._draw_text_as_text(gc, x, y, s, prop, angle, ismath, mtext)

    @override
    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: bool | Literal["TeX"]
    ) -> tuple[float, float, float]:
        """Measure text, with a cache that all frames share."""
        return _measure_text(s, prop.copy(), ismath)

    @override
    def draw_image(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        im: ArrayLike,
        transform: Transform | None = None,
    ) -> None:
        """Embed a resampled image as WebP, which is smaller and faster to encode than PNG."""
        pixels = np.asarray(im)
        if transform is not None or not pixels.size:
            super().draw_image(gc, x, y, pixels, transform)
            return
        buffer = io.BytesIO()
        image = Image.fromarray(pixels[::-1])
        image.save(buffer, "webp", quality=WEBP_QUALITY, method=WEBP_FASTEST_METHOD)
        url = "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()
        width = image.width * POINTS_PER_INCH / self.image_dpi
        height = image.height * POINTS_PER_INCH / self.image_dpi
        box = {"x": x, "y": self.height - y - height, "width": width, "height": height}
        attributes = {name: f"{length:.2f}" for name, length in box.items()}
        self.writer.element("image", href=url, **attributes, **self._get_clip_attrs(gc))


def _has_curves(path: Path) -> bool:
    """Return whether `path` has a Bézier segment."""
    return path.codes is not None and bool(np.isin(path.codes, [Path.CURVE3, Path.CURVE4]).any())


def _resolve_closing_vertices(vertices: Array, codes: Array) -> Array:
    """Replace the placeholder vertex of each CLOSEPOLY by the first vertex of its subpath."""
    move_indices = np.where(codes == Path.MOVETO, np.arange(len(codes)), 0)
    start_indices = np.maximum.accumulate(move_indices)
    is_closing = codes == Path.CLOSEPOLY
    return np.where(is_closing[:, None], vertices[start_indices], vertices)


def _convert_to_offsets(vertices: Array) -> tuple[float, ...]:
    """Convert `vertices`, in units, to flat offsets from each one's predecessor, in points."""
    offsets = np.diff(vertices.round(), axis=0, prepend=0) / UNITS_PER_POINT
    return tuple(offsets.ravel().tolist())
