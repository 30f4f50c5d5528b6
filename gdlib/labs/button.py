"""The control that starts long work."""

import reprlib
from typing import override

import ipywidgets as widgets
import numpy as np

from .control import Control


class Button(Control[bool]):
    """The control of `gd.button`. Its value is True only for the call that a press causes."""

    kind = "button"
    stops = frozendict({"": False, "pressed": True})
    probes = (False, True)

    def __init__(self, label: str) -> None:
        self._is_pressed = False
        widget = widgets.Button(description=label, button_style="primary")
        super().__init__(label, widget, view=widget)
        widget.on_click(lambda _button: self._notify())

    @override
    def validate_value(self, value: object, name: str) -> None:
        """Require True or False."""
        if not isinstance(value, int | np.integer | np.bool) or value not in (False, True):
            raise ValueError(f"{name} must be True or False, but got {reprlib.repr(value)}.")

    @override
    def _read_value(self) -> bool:
        return self._is_pressed

    @override
    def _write_value(self, value: object) -> None:
        self._is_pressed = bool(value)
