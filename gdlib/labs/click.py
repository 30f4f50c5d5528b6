"""The control for a point on a panel."""

import math
import reprlib
from collections.abc import Sequence
from typing import NamedTuple, override

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from ..support.types import Array
from .control import Control, create_number_box, create_row
from .slider import convert_to_number

PROBE_FRACTIONS = (0.02, 0.5, 0.98)  # along the diagonal of the axes
MIN_DISTINCT_POSITIONS = 200  # along an axis, after a clicked coordinate is rounded


class Box(NamedTuple):
    """A rectangle, in fractions of the figure from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


class Click(Control[float | Array]):
    """The control of `gd.click`. A number box for each coordinate serves the keyboard.

    Attributes:
        panel_index: The index of the panel that takes the clicks, or None for the first map.
        ax: The Matplotlib axes of that panel, in the current backdrop.
        box: The position of `ax`: left, top, right and bottom, as fractions of the figure.
    """

    kind = "click"
    stops = frozendict()
    ax: Axes
    box: Box

    def __init__(
        self, label: str, point: Sequence[float], names: Sequence[str], panel_index: int | None
    ) -> None:
        self.panel_index = panel_index
        self._names = names
        self._number_boxes = [create_number_box(coordinate) for coordinate in point]
        self._decimals: list[int] = []
        super().__init__(label, self._number_boxes[0], create_row(label, *self._number_boxes))
        for number_box in self._number_boxes:
            self._observe_input(number_box, self._notify)

    def attach_axes(self, ax: Axes) -> None:
        """Take the names and the precision of the coordinates from `ax`, which is clicked on."""
        self.ax = ax
        position = ax.get_position()
        self.box = Box(position.x0, 1 - position.y1, position.x1, 1 - position.y0)
        axes = [ax.xaxis, ax.yaxis][: len(self._number_boxes)]
        self._decimals = [_choose_decimals(axis) for axis in axes]
        # The last word of a label such as "slope w" is the symbol.
        names = self._names or [axis.get_label_text().split(" ")[-1] for axis in axes]
        for number_box, name in zip(self._number_boxes, names, strict=True):
            number_box.description = name
            number_box.tooltip = "Type a number, or click on the picture"
        self.probes = [
            self.convert_to_point(fraction, 1 - fraction) for fraction in PROBE_FRACTIONS
        ]

    def convert_to_point(self, across: float, down: float = 0.5) -> list[float]:
        """Convert a position on the axes to data coordinates, rounded to a pointer's precision.

        Args:
            across: The fraction of the width of the axes, from the left.
            down: The fraction of the height of the axes, from the top.

        Returns:
            One number for each coordinate of the control.
        """
        axes_to_data = self.ax.transAxes - self.ax.transData
        point = axes_to_data.transform((across, 1 - down))
        return [round(float(point[index]), count) for index, count in enumerate(self._decimals)]

    @override
    def validate_value(self, value: object, name: str) -> None:
        """Require a finite number for each coordinate. The point may lie outside the axes."""
        coordinates = _convert_to_coordinates(value)
        if len(coordinates) != len(self._number_boxes) or not np.isfinite(coordinates).all():
            is_single = len(self._number_boxes) == 1
            expected = "one finite number" if is_single else "two finite numbers, (x, y)"
            raise ValueError(f"{name} must be {expected}, but got {reprlib.repr(value)}.")

    @override
    def _read_value(self) -> float | Array:
        point = np.array([number_box.value for number_box in self._number_boxes])
        return point if len(point) > 1 else point.item()

    @override
    def _write_value(self, value: object) -> None:
        coordinates = _convert_to_coordinates(value)
        for number_box, coordinate in zip(self._number_boxes, coordinates, strict=True):
            number_box.value = coordinate


def _convert_to_coordinates(value: object) -> list[float]:
    """Return the items of `value` as floats, with NaN for each that is not a number."""
    return [convert_to_number(item) for item in np.asarray(value, dtype=object).ravel()]


def _choose_decimals(axis: Axis) -> int:
    """Return the decimal places that distinguish `MIN_DISTINCT_POSITIONS` along `axis`."""
    low, high = sorted(axis.get_view_interval())
    # A log axis needs most decimals at its low end, so its first two decades set the precision.
    span = 100 * low if axis.get_scale() == "log" else high - low
    return -math.floor(math.log10(span / MIN_DISTINCT_POSITIONS))
