"""The slider with evenly spaced values."""

import math
import reprlib
from functools import cached_property
from numbers import Real
from typing import override

import ipywidgets as widgets
import numpy as np

from .control import Control, create_row

STOP_DECIMALS = 12  # removes the rounding error of low + count * step
RANGE_TOLERANCE = 1e-9  # as a fraction of the range, so that 0.1 + 0.2 is within [0, 0.3]


class Slider(Control[float]):
    """The control of `gd.slider`. `widget` is an IntSlider or a FloatSlider."""

    kind = "slider"

    def __init__(
        self, label: str, widget: widgets.IntSlider | widgets.FloatSlider, *buttons: widgets.Widget
    ) -> None:
        super().__init__(label, widget, create_row(label, widget, *buttons))
        self._is_integer = isinstance(widget, widgets.IntSlider)
        middle = (widget.min + widget.max) / 2
        self.probes = [widget.min, int(middle) if self._is_integer else middle, widget.max]
        self._observe_input(widget, self._notify)

    @cached_property
    def stops(self) -> dict[str, float]:  # type: ignore[override]
        """Each value on the track, by the text that shows it."""
        step_count = round((self.widget.max - self.widget.min) / self.widget.step)
        values = [self.get_stop(index / step_count) for index in range(step_count + 1)]
        return {format(value, self.widget.readout_format): value for value in values}

    def get_stop(self, fraction: float) -> float:
        """Return the stop nearest to `fraction` of the way along the track."""
        offset = fraction * (self.widget.max - self.widget.min)
        return min(round_to_stop(self.widget.min, offset, self.widget.step), self.widget.max)

    @override
    def validate_value(self, value: object, name: str) -> None:
        """Require a number within the range, and on an integer slider, a whole one."""
        low = self.widget.min
        high = self.widget.max
        number = convert_to_number(value)
        tolerance = RANGE_TOLERANCE * (high - low)
        is_in_range = low - tolerance <= number <= high + tolerance
        if not is_in_range or (self._is_integer and not number.is_integer()):
            expected = "a whole number" if self._is_integer else "a number"
            raise ValueError(
                f"{name} must be {expected} from {low:.12g} to {high:.12g}, "
                f"but got {reprlib.repr(value)}."
            )

    @override
    def _read_value(self) -> float:
        return self.widget.value

    @override
    def _write_value(self, value: object) -> None:
        self.widget.value = value


def round_to_stop(low: float, offset: float, step: float) -> float:
    """Return the stop nearest to `low + offset`, on a slider with stops `step` apart from `low`."""
    return round(low + round(offset / step) * step, STOP_DECIMALS)


def convert_to_number(value: object) -> float:
    """Return `value` as a float, or NaN, which is in no range, if it is not one real number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real):
        return math.nan
    try:
        return float(value)
    except OverflowError:  # an int of over 308 digits
        return math.nan
