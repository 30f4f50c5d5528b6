"""Turn clicks in the browser, on a slider's track or on the picture, into values of controls."""

from collections.abc import Callable
from typing import TypedDict

import ipyevents
import ipywidgets as widgets
from traitlets import Bunch

from .click import Click
from .options import OptionSlider
from .slider import Slider

type SetValue = Callable[[object], object]

# lab.css repeats these.
PAD_COLUMN_COUNT = 41
PAD_ROW_COUNT = 31


class ClickEvent(TypedDict):
    """The fields that are used of an ipyevents click. Lengths are in pixels."""

    target: dict[str, str]
    relativeX: float
    relativeY: float
    boundingRectWidth: float
    boundingRectHeight: float


def listen_on_track(slider: Slider | OptionSlider[object], set_value: SetValue) -> ipyevents.Event:
    """Return a widget that calls `set_value` with the stop at each click on the slider's track.

    A click on a stock track gives the handle no keyboard focus. So `lab.css` stretches the handle
    over the track, and the jump is made here.
    """

    def handle_click(event: ClickEvent) -> None:
        if "noUi-touch-area" in event["target"]["className"]:
            fraction = event["relativeX"] / event["boundingRectWidth"]
            set_value(slider.get_stop(min(max(fraction, 0), 1)))

    return _listen_for_clicks(slider.widget.add_class("gd-track"), handle_click)


def listen_on_picture(picture: widgets.Box, click: Click, set_value: SetValue) -> ipyevents.Event:
    """Return a widget that calls `set_value` with each point of `click.ax` that is clicked."""

    def handle_click(event: ClickEvent) -> None:
        box = click.box
        x = event["relativeX"] / event["boundingRectWidth"]
        y = event["relativeY"] / event["boundingRectHeight"]
        if box.left <= x <= box.right and box.top <= y <= box.bottom:
            across = (x - box.left) / (box.right - box.left)
            down = (y - box.top) / (box.bottom - box.top)
            set_value(click.convert_to_point(across, down))

    return _listen_for_clicks(picture, handle_click)


class ClickPad:
    """A grid of invisible buttons over the axes of `click`, for front ends without ipyevents."""

    def __init__(self, click: Click, set_value: SetValue) -> None:
        self._click = click
        self._set_value = set_value
        button_indices = range(PAD_COLUMN_COUNT * PAD_ROW_COUNT)
        self.widget = widgets.ToggleButtons(options=button_indices, value=None)
        self.widget.add_class("gd-pad")
        self.widget.observe(self._handle_press, "value")

    def align_with_axes(self) -> None:
        """Move the grid over the axes, whose position depends on the backdrop."""
        box = self._click.box
        layout = self.widget.layout
        layout.left = f"{box.left:.2%}"
        layout.top = f"{box.top:.2%}"
        layout.width = f"{box.right - box.left:.2%}"
        layout.height = f"{box.bottom - box.top:.2%}"

    def _handle_press(self, change: Bunch) -> None:
        """Report the centre of the pressed button, and release it so it can be pressed again."""
        if change.new is None:
            return
        row, column = divmod(change.new, PAD_COLUMN_COUNT)
        across = (column + 0.5) / PAD_COLUMN_COUNT
        down = (row + 0.5) / PAD_ROW_COUNT
        self._set_value(self._click.convert_to_point(across, down))
        self.widget.value = None


def _listen_for_clicks(
    source: widgets.DOMWidget, handler: Callable[[ClickEvent], None]
) -> ipyevents.Event:
    """Return a widget that calls `handler` for each click on `source`."""
    listener = ipyevents.Event(source=source, watched_events=["click"])
    listener.on_dom_event(handler)
    return listener
