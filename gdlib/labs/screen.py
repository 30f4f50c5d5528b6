"""A lab's view in the browser: its controls, its backdrop, and the frame laid over that.

With `backdrops.py`, `pointer.py` and `clock.py`, this is all that knows about the page.
"""

import html
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from ..panels.scene import MimeBundle
from ..support.markup import escape_text
from . import notebook, pointer
from .backdrops import BackdropStack
from .button import Button
from .click import Click
from .control import Control
from .options import OptionSlider
from .slider import Slider

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
ID_PREFIX_LENGTH = 8
# The position, inside a tag, at which an SVG id or a reference to one starts.
SVG_ID_START = re.compile(r'( id="|href="#|url\(#)(?=[^<>]*>)')


class Screen:
    """The widgets of one lab.

    Args:
        controls: The lab's controls, by name.
        panel_count: The number of panels, which sets the picture's aspect ratio.
        on_click: Called with a control's name and value, for a click on its track or its axes.
        on_reset: Called for a press of Reset.
        on_stop: Called for a press of Stop.

    Attributes:
        backdrops: The cached backdrops, of which the frame lies over the selected one.
    """

    def __init__(
        self,
        controls: Mapping[str, Control[Any]],
        panel_count: int,
        on_click: Callable[[str, object], object],
        on_reset: Callable[[], object],
        on_stop: Callable[[], object],
    ) -> None:
        self._controls = controls
        reset_button = widgets.Button(description="Reset", tooltip="Put every control back")
        reset_button.on_click(lambda _button: on_reset())
        self._stop_button = widgets.Button(description="Stop", layout={"display": "none"})
        self._stop_button.on_click(lambda _button: on_stop())
        views = [control.view for control in controls.values()]
        toolbar = widgets.HBox([*views, reset_button, self._stop_button]).add_class("gd-controls")

        self.backdrops = BackdropStack()
        # One widget holds the frame and the status line, so that they travel in one message.
        self._frame = widgets.HTML().add_class("gd-frame").add_class("tex2jax_ignore")
        stage = widgets.Box([self.backdrops.widget, self._frame])
        stage.add_class("gd-stage").add_class(f"gd-panels-{panel_count}")
        style_sheet = widgets.HTML(_build_live_style_element(), layout={"display": "none"})
        self._root = widgets.VBox([style_sheet, toolbar, stage]).add_class("gd-live")

        self._listeners: list[widgets.Widget] = []
        self._pads: list[pointer.ClickPad] = []
        for name, control in controls.items():
            self._connect_pointer(control, partial(on_click, name))

    def show_frame(self, frame_svg: str, alt_text: str, status: str, is_error: bool) -> None:
        """Replace the frame and the status line under it."""
        id_prefix = self._frame.model_id[:ID_PREFIX_LENGTH]  # all labs on a page share their ids
        frame_svg = SVG_ID_START.sub(rf"\g<1>{id_prefix}", frame_svg)
        status_classes = "gd-status gd-error" if is_error else "gd-status"
        self._frame.value = (
            f'<div class="gd-picture" role="img" aria-label="{html.escape(alt_text)}">'
            f'{frame_svg}</div><div class="{status_classes}">{escape_text(status)}</div>'
        )

    def show_running(self, is_running: bool) -> None:
        """Show Stop and disable the lab's own buttons while long work runs, or undo that."""
        self._stop_button.layout.display = None if is_running else "none"
        for control in self._controls.values():
            if isinstance(control, Button):
                control.widget.disabled = is_running

    def align_click_pads(self) -> None:
        """Move each grid of invisible buttons over its axes, after a change of backdrop."""
        for pad in self._pads:
            pad.align_with_axes()

    def display(self, still: MimeBundle) -> None:
        """Output the live widget, and `still` for wherever no kernel runs."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self._root.model_id}
        widget_data = {WIDGET_MIME_TYPE: view}
        if notebook.is_jupyterlab():
            # From one output, JupyterLab would pick the widget even in a reopened notebook, where
            # it has no kernel. So the still is an output of its own, and still.css hides one.
            display(still.data, metadata=still.metadata, raw=True)
            display(widget_data, metadata=still.metadata, raw=True)
        else:
            display(still.data | widget_data, metadata=still.metadata, raw=True)
        display(
            {"text/html": f'<style class="gd-lab">{_read_asset("still.css")}</style>'}, raw=True
        )

    def close(self) -> None:
        """Close every widget."""
        for widget in [self._root, *self._listeners]:
            _close_recursively(widget)

    def _connect_pointer(self, control: Control[Any], set_value: pointer.SetValue) -> None:
        """Call `set_value` for clicks on the track or the axes of `control`, if it has either."""
        if isinstance(control, Slider | OptionSlider) and notebook.is_jupyterlab():
            self._listeners.append(pointer.listen_on_track(control, set_value))
        if not isinstance(control, Click):
            return
        picture = self.backdrops.widget.add_class("gd-clickable")
        if notebook.is_jupyterlab():
            self._listeners.append(pointer.listen_on_picture(picture, control, set_value))
        else:
            pad = pointer.ClickPad(control, set_value)
            picture.children += (pad.widget,)
            self._pads.append(pad)


def _close_recursively(widget: widgets.Widget) -> None:
    """Close `widget`, its layout and style, and all its descendants."""
    widget.close()
    for child in getattr(widget, "children", ()):
        _close_recursively(child)
    for trait_name in ("layout", "style"):
        if part := getattr(widget, trait_name, None):
            part.close()


def _build_live_style_element() -> str:
    """Return the style element of a live lab, which also runs `number_input.js`."""
    # An HTML widget runs no script element, but it does run event handlers.
    script = html.escape(_read_asset("number_input.js"))
    return f'<style class="gd-lab" onload="{script}">{_read_asset("lab.css")}</style>'


def _read_asset(file_name: str) -> str:
    """Return the text of a CSS or JavaScript file of this package."""
    return Path(__file__).with_name(file_name).read_text(encoding="utf-8")
