"""The slider over the steps of a run, with buttons to play it."""

from typing import override

import ipywidgets as widgets

from .clock import Clock
from .slider import Slider


class Player(Slider):
    """The control of `gd.player`. Assigning to `value` pauses it."""

    kind = "player"

    def __init__(self, label: str, steps: int, value: int) -> None:
        slider = widgets.IntSlider(value, max=steps)
        self.clock = Clock(slider)
        back_button = widgets.Button(description="Back")
        back_button.on_click(lambda _button: self._step_back())
        step_button = widgets.Button(description="Step")
        step_button.on_click(lambda _button: self._step_forward())
        buttons = [self.clock.button, self.clock.widget, back_button, step_button]
        super().__init__(label, slider, *buttons)

    @override
    def close(self) -> None:
        """Close the clock too."""
        super().close()
        self.clock.close()

    @override
    def _write_value(self, value: object) -> None:
        self.clock.pause_at(value)

    def _step_back(self) -> None:
        """Go to the previous step, if there is one."""
        self.value = max(self.value - 1, 0)

    def _step_forward(self) -> None:
        """Go to the next step, or from the last to the first."""
        self.value = self.value + 1 if self.value < self.widget.max else 0
