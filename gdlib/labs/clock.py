"""The timer, in the browser, that moves a player's slider while it plays."""

import ipywidgets as widgets

from .notebook import get_event_loop

TARGET_TICK_COUNT = 80
TARGET_DURATION_MS = 6000
MIN_INTERVAL_MS = 40
MAX_INTERVAL_MS = 400
TICK_TRANSIT_SECONDS = 0.4  # by then, ticks that were sent before a pause have arrived


class Clock:
    """A hidden Play widget linked to `slider`. The browser drops frames if the kernel lags.

    Attributes:
        widget: The Play widget. Its own buttons have no accessible names, so they are hidden.
        button: The Play or Pause button that replaces them.
    """

    def __init__(self, slider: widgets.IntSlider) -> None:
        stride = _choose_stride(slider.max)
        interval = TARGET_DURATION_MS * stride // slider.max
        self.widget = widgets.Play(
            value=slider.value,
            max=slider.max,
            step=stride,
            interval=min(max(interval, MIN_INTERVAL_MS), MAX_INTERVAL_MS),
            layout={"display": "none"},
        )
        self.button = widgets.Button(description="Play")
        self.button.on_click(lambda _button: self._toggle_playing())
        self.widget.observe(lambda _change: self._update_button(), "playing")
        self._slider = slider
        self._link = widgets.jslink((slider, "value"), (self.widget, "value"))
        self._requested_step = slider.value

    def pause_at(self, step: object) -> None:
        """Stop playing, and move the slider to `step`."""
        self._requested_step = step
        if self.widget.playing:
            self.widget.playing = False
            # Ticks that are already in transit will move the slider again.
            if loop := get_event_loop():
                loop.call_later(TICK_TRANSIT_SECONDS, self._apply_requested_step)
        self._apply_requested_step()

    def close(self) -> None:
        """Close the link to the slider, which is not the child of any widget."""
        self._link.close()

    def _apply_requested_step(self) -> None:
        """Move the slider to the step that was last passed to `pause_at`."""
        self._slider.value = self._requested_step

    def _toggle_playing(self) -> None:
        """Play if paused, and pause if playing."""
        self.widget.playing = not self.widget.playing

    def _update_button(self) -> None:
        """Label the button with what a press will do."""
        self.button.description = "Pause" if self.widget.playing else "Play"


def _choose_stride(step_count: int) -> int:
    """Return the steps per tick: a divisor of `step_count`, so the last tick is at the end."""
    max_stride = step_count // TARGET_TICK_COUNT + 1
    return max(stride for stride in range(1, max_stride + 1) if step_count % stride == 0)
