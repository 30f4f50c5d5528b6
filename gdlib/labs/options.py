"""The controls that select one of several options: by buttons, by a menu or by a slider."""

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import cast, override

import ipywidgets as widgets
import numpy as np
from numpy.typing import ArrayLike

from .control import Control, create_number_box, create_row
from .slider import convert_to_number

MAX_BUTTON_ROW_CHARACTERS = 70  # a choice with longer labels becomes a menu
BUTTON_PADDING_CHARACTERS = 4


class OptionControl[T](Control[T]):
    """One of `stops`. The widget holds only their labels, so an option can be any object."""

    def __init__(
        self,
        label: str,
        options: Mapping[object, T] | Iterable[T],
        value: object,
        create_widget: Callable[..., widgets.DOMWidget],
        *readouts: widgets.DOMWidget,
    ) -> None:
        self.stops = _label_options(options)
        if not self.stops:
            raise ValueError(f"options for {label} is empty; it needs at least one value.")
        option_labels = list(self.stops)
        selected_label = option_labels[0] if value is None else self._find_label(value, "value")
        widget = create_widget(options=option_labels, value=selected_label)
        super().__init__(label, widget, create_row(label, widget, *readouts))

    @override
    def validate_value(self, value: object, name: str) -> None:
        """Require one of the options, or the label of one."""
        self._find_label(value, name)

    @override
    def _read_value(self) -> T:
        return self.stops[self.widget.value]

    @override
    def _write_value(self, value: object) -> None:
        self.widget.value = self._find_label(value, "value")

    def _find_label(self, value: object, name: str) -> str:
        """Return the label that is `value`, or whose option is. `name` is for the error."""
        if isinstance(value, str) and value in self.stops:
            return value
        for option_label, option in self.stops.items():
            if option is value or np.array_equal(cast(ArrayLike, option), cast(ArrayLike, value)):
                return option_label
        raise ValueError(
            f"{name} must be one of {list(self.stops)}, but got {reprlib.repr(value)}."
        )


class Choice[T](OptionControl[T]):
    """The control of `gd.choice`: a row of buttons, or a menu if they would not fit."""

    kind = "choice"

    def __init__(
        self, label: str, options: Mapping[object, T] | Sequence[T], value: object
    ) -> None:
        row_width = sum(len(str(option)) + BUTTON_PADDING_CHARACTERS for option in options)
        fits_in_row = row_width <= MAX_BUTTON_ROW_CHARACTERS
        widget_class = widgets.ToggleButtons if fits_in_row else widgets.Dropdown
        super().__init__(label, options, value, widget_class)
        self.probes = list(self.stops)
        self._observe_input(self.widget, self._notify)


class OptionSlider[T](OptionControl[T]):
    """The control of `gd.value_slider`. `readout` shows the label of the selected option."""

    kind = "slider"

    def __init__(
        self, label: str, options: Mapping[object, T] | Iterable[T], value: object
    ) -> None:
        self.readout = self._create_readout()
        create_widget = partial(widgets.SelectionSlider, readout=False)
        super().__init__(label, options, value, create_widget, self.readout)
        option_labels = list(self.stops)
        self.probes = [option_labels[index] for index in (0, len(option_labels) // 2, -1)]
        self._update_readout()
        self._observe_input(self.widget, self._handle_drag)

    def get_stop(self, fraction: float) -> str:
        """Return the label of the stop nearest to `fraction` of the way along the track."""
        return list(self.stops)[round(fraction * (len(self.stops) - 1))]

    @override
    def _write_value(self, value: object) -> None:
        super()._write_value(value)
        self._update_readout()

    def _handle_drag(self) -> None:
        """Redraw the lab, and only then update the readout, so as not to delay the frame."""
        self._notify()
        with self._write_widgets():
            self._update_readout()

    def _create_readout(self) -> widgets.DOMWidget:
        """Return the widget that shows the value beside the track."""
        return widgets.Label().add_class("gd-readout")

    def _update_readout(self) -> None:
        """Show the current value in `readout`."""
        self.readout.value = self.widget.value


class NumberSlider(OptionSlider[float]):
    """The control of `gd.value_slider` for numbers. A typed number goes to the nearest stop."""

    def __init__(self, label: str, options: Iterable[float], value: object) -> None:
        super().__init__(label, options, value)
        self._observe_input(self.readout, self._handle_typing)

    @override
    def _create_readout(self) -> widgets.DOMWidget:
        return create_number_box(0)

    @override
    def _update_readout(self) -> None:
        self.readout.value = float(self.value)

    def _handle_typing(self) -> None:
        """Take the typed number, show the value that it became, and redraw the lab."""
        with self._write_widgets():
            self._write_value(self._snap_number(self.readout.value))
        self._notify()

    def _snap_number(self, number: float) -> float:
        """Return the value that a typed `number` selects."""
        return self._find_nearest_stop(number)

    def _find_nearest_stop(self, number: float) -> float:
        """Return the stop that is nearest to `number`."""
        stops = self.stops.values()
        clamped = min(max(number, min(stops)), max(stops))  # or a huge number would tie them all
        return min(stops, key=lambda stop: abs(stop - clamped))


class LogSlider(NumberSlider):
    """The control of `gd.log_slider`. It also takes any number between its ends, unrounded."""

    def __init__(self, label: str, stops: Sequence[float], value: float) -> None:
        self._low = stops[0]
        self._high = stops[-1]
        self._exact_value: float | None = None  # overrides the stop that the handle is on
        super().__init__(label, stops, value)

    @override
    def validate_value(self, value: object, name: str) -> None:
        """Require a number within the range, or the label of a stop."""
        is_label = isinstance(value, str) and value in self.stops
        if not is_label and not self._low <= convert_to_number(value) <= self._high:
            raise ValueError(
                f"{name} must be a number from {self._low:.12g} to {self._high:.12g}, "
                f"but got {reprlib.repr(value)}."
            )

    @override
    def _read_value(self) -> float:
        return super()._read_value() if self._exact_value is None else self._exact_value

    @override
    def _write_value(self, value: object) -> None:
        if isinstance(value, str):
            self._exact_value = None
            super()._write_value(value)
        else:
            self._exact_value = convert_to_number(value)
            super()._write_value(self._find_nearest_stop(self._exact_value))

    @override
    def _handle_drag(self) -> None:
        self._exact_value = None
        super()._handle_drag()

    @override
    def _snap_number(self, number: float) -> float:
        return min(max(number, self._low), self._high)


def are_finite_numbers(options: Iterable[object]) -> bool:
    """Return whether every option is a finite real number, so that one can be typed."""
    return all(isinstance(option, Real) and math.isfinite(option) for option in options)


def _label_options[T](options: Mapping[object, T] | Iterable[T]) -> dict[str, T]:
    """Return `options` by label. Unless it is a mapping, each option is its own label."""
    if isinstance(options, Mapping):
        return {str(key): option for key, option in options.items()}
    return {_format_option(option): option for option in options}


def _format_option(option: object) -> str:
    """Return the label of an option that was given none."""
    return f"{option:g}" if isinstance(option, float) else str(option)
