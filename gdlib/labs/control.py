"""The base class of controls, and the widgets that several of them use."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import ClassVar

import ipywidgets as widgets

MAX_BOX_VALUE = 1e308


class Control[T](ABC):
    """One input of a lab: a value, and the ipywidgets that show it. `lab.controls` holds these.

    Attributes:
        kind: `"slider"`, `"choice"`, `"player"`, `"click"` or `"button"`.
        label: The text beside the control.
        default: The value with which the lab opens, and to which Reset returns.
        stops: Each value that dragging or pressing can select, by the text that shows it. A
            click has none.
        probes: Arguments for `lab.set` that exercise the control: its two ends and its middle, or
            every option of a choice.
        widget: The main ipywidgets widget.
        view: The widget that holds the label and all the parts of the control.
    """

    kind: ClassVar[str]
    stops: Mapping[str, T]
    probes: Sequence[object]

    def __init__(self, label: str, widget: widgets.DOMWidget, view: widgets.DOMWidget) -> None:
        self.label = label
        self.widget = widget
        self.view = view
        self.default = self.value
        self._callbacks: list[Callable[[], object]] = []
        self._is_writing = False
        self._has_changed = False

    @property
    def value(self) -> T:
        """What the lab's function receives. Assigning to it moves the control, and redraws."""
        return self._read_value()

    @value.setter
    def value(self, value: object) -> None:
        self.validate_value(value, "value")
        self._has_changed = False
        with self._write_widgets():
            self._write_value(value)
        if self._has_changed:
            self._notify()

    @abstractmethod
    def validate_value(self, value: object, name: str) -> None:
        """Check that `value` can be assigned, without moving the control.

        Args:
            value: The value, or for a control with options, the label of one.
            name: What the error message calls `value`.

        Raises:
            ValueError: If the control cannot take `value`.
        """

    def watch(self, callback: Callable[[], object]) -> None:
        """Register a function to call after each change of `value`, or each press of a button.

        Args:
            callback: A function with no arguments.
        """
        self._callbacks.append(callback)

    def close(self) -> None:
        """Stop calling the callbacks, and close any widget that is not part of `view`."""
        self._callbacks.clear()

    @abstractmethod
    def _read_value(self) -> T:
        """Return the value that the widgets show."""

    @abstractmethod
    def _write_value(self, value: object) -> None:
        """Show `value`, which has been validated, in the widgets."""

    @contextmanager
    def _write_widgets(self) -> Iterator[None]:
        """Mark the block's changes to the widgets as our own, and not as user input."""
        self._is_writing = True
        try:
            yield
        finally:
            self._is_writing = False

    def _observe_input(self, widget: widgets.DOMWidget, handler: Callable[[], object]) -> None:
        """Call `handler` when the user changes `widget`. Our own changes set `_has_changed`."""

        def handle_change(_change: object) -> None:
            if self._is_writing:
                self._has_changed = True
            else:
                handler()

        widget.observe(handle_change, "value")

    def _notify(self) -> None:
        """Call the callbacks, in order of registration."""
        for callback in self._callbacks:
            callback()


def create_row(label: str, *parts: widgets.DOMWidget) -> widgets.HBox:
    """Return a row of widgets that starts with `label`."""
    return widgets.HBox([widgets.Label(label), *parts])


def create_number_box(value: float) -> widgets.FloatSlider:
    """Return a box for typing a number: a slider whose track `lab.css` hides.

    A text box would keep Ctrl+S from reaching the notebook.
    """
    box = widgets.FloatSlider(
        value,
        min=-MAX_BOX_VALUE,
        max=MAX_BOX_VALUE,
        readout_format="c",  # the number as it is, with no rounding
        continuous_update=False,  # or the hidden track would round the value
    )
    return box.add_class("gd-number")
