"""The public functions that describe controls: `gd.slider`, `gd.choice` and the rest.

Each returns a factory, so that labs that share a description each build their own widgets.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, cast

import ipywidgets as widgets
import numpy as np

from .button import Button
from .click import Click
from .control import Control
from .options import Choice, LogSlider, NumberSlider, OptionSlider, are_finite_numbers
from .player import Player
from .slider import Slider, round_to_stop

# It takes the label to use if the control was given none. Each control has its own value type.
type ControlFactory = Callable[[str], Control[Any]]

MIN_DEFAULT_STEP_COUNT = 40
# The first three digits of the 38 stops in each decade of a log slider.
LOG_STOP_DIGITS = (*range(100, 300, 10), *range(300, 500, 25), *range(500, 1000, 50))


def slider(
    low: float,
    high: float,
    value: float | None = None,
    step: float | None = None,
    label: str | None = None,
) -> ControlFactory:
    """Describe a slider with evenly spaced values.

    The lab's function gets an int if every number given here is an int, and otherwise a float.

    Args:
        low: The smallest value.
        high: The largest value.
        value: The opening value, which is rounded to a stop. By default, the middle.
        step: The distance between stops. By default, 1 for ints, and otherwise the power of ten
            that gives 40 to 400 steps.
        label: The text beside the slider. By default, it comes from the argument's name.

    Returns:
        A control, to pass to `gd.lab` as a keyword argument.
    """
    given_numbers = [number for number in (low, high, value, step) if number is not None]
    is_integer = all(isinstance(number, int | np.integer) for number in given_numbers)
    if value is None:
        value = (low + high) / 2
    _validate_range(low, high, value)
    if not step:
        max_step = (high - low) / MIN_DEFAULT_STEP_COUNT
        step = 1 if is_integer else 10.0 ** math.floor(math.log10(max_step))
    # The browser would move a value that lies between two stops, and the lab would draw twice.
    opening_stop = round_to_stop(low, value - low, step)
    _whole_part, _, decimals = np.format_float_positional(step).partition(".")
    widget_class = widgets.IntSlider if is_integer else widgets.FloatSlider

    def build_control(default_label: str) -> Slider:
        widget = widget_class(opening_stop, min=low, max=high, step=step)
        widget.readout_format = f".{len(decimals)}f"
        return Slider(label or default_label, widget)

    return build_control


def log_slider(
    low: float, high: float, value: float | None = None, label: str | None = None
) -> ControlFactory:
    """Describe a slider over round numbers that differ by about equal factors, as rates should.

    It has 38 stops a decade. The lab's function gets one of them, or any number from `low` to
    `high` that is typed beside the slider or passed to `lab.set`.

    Args:
        low: The smallest value, above 0.
        high: The largest value.
        value: The opening value. By default, the middle stop.
        label: The text beside the slider. By default, it comes from the argument's name.

    Returns:
        A control, to pass to `gd.lab` as a keyword argument.
    """
    if low <= 0:
        raise ValueError(f"low must be above 0 on a logarithmic slider, but got {low}.")
    required_stop = low if value is None else value
    _validate_range(low, high, required_stop)
    exponents = range(math.floor(math.log10(low)) - 2, math.ceil(math.log10(high)))
    candidates = {low, high, required_stop}
    for exponent in exponents:
        # Parsing gives the float nearest to the round number, which multiplying may not.
        candidates.update(float(f"{digits}e{exponent}") for digits in LOG_STOP_DIGITS)
    stops = sorted(float(stop) for stop in candidates if low <= stop <= high)
    opening_stop = stops[len(stops) // 2] if value is None else value
    return lambda default_label: LogSlider(label or default_label, stops, opening_stop)


def value_slider(
    values: Mapping[Any, object] | Iterable[object], value: object = None, label: str | None = None
) -> ControlFactory:
    """Describe a slider that stops at the listed values only.

    Args:
        values: The values in order, or a dict that maps the label of each stop to its value. If
            they are a list of numbers, a number typed beside the slider goes to the nearest.
        value: The opening value, or its label. By default, the first.
        label: The text beside the slider. By default, it comes from the argument's name.

    Returns:
        A control, to pass to `gd.lab` as a keyword argument.
    """

    def build_control(default_label: str) -> Control[Any]:
        if isinstance(values, Mapping):
            return OptionSlider(label or default_label, values, value)
        options = list(values)
        if are_finite_numbers(options):
            return NumberSlider(label or default_label, cast(list[float], options), value)
        return OptionSlider(label or default_label, options, value)

    return build_control


def choice(
    options: Mapping[Any, object] | Sequence[object], value: object = None, label: str | None = None
) -> ControlFactory:
    """Describe a choice of one option, from a row of buttons or, if that is too long, a menu.

    Args:
        options: The options, or a dict that maps the label of each to what the function gets.
        value: The opening option, or its label. By default, the first.
        label: The text beside the choice. By default, it comes from the argument's name.

    Returns:
        A control, to pass to `gd.lab` as a keyword argument.
    """
    return lambda default_label: Choice(label or default_label, options, value)


def player(steps: int, value: int | None = None, label: str | None = None) -> ControlFactory:
    """Describe a slider over the steps of a run, with Play, Back and Step buttons.

    Args:
        steps: The last step. The lab's function gets an int from 0 to `steps`.
        value: The opening step. By default, the last.
        label: The text beside the slider. By default, it comes from the argument's name.

    Returns:
        A control, to pass to `gd.lab` as a keyword argument.
    """
    opening_step = steps if value is None else value
    _validate_range(0, steps, opening_step)
    return lambda default_label: Player(label or default_label, steps, opening_step)


def click(
    *point: float, names: Sequence[str] = (), panel: int | None = None, label: str | None = None
) -> ControlFactory:
    """Describe a point that is set by clicking on a panel, or by typing its coordinates.

    The lab's function gets a float for one coordinate, and an array of shape (2,) for two.

    Args:
        *point: The opening point: x, or x and y.
        names: A name for each coordinate. By default, the last word of each axis label.
        panel: The index, from 0, of the panel that takes the clicks. By default, the first
            `Profile` or `Contours`, or else the first panel.
        label: The text beside the number boxes. By default, it comes from the argument's name.

    Returns:
        A control, to pass to `gd.lab` as a keyword argument.
    """
    if len(point) not in (1, 2):
        raise ValueError(f"click needs one or two coordinates to start from, but got {point}.")
    return lambda default_label: Click(label or default_label, point, names, panel)


def button(label: str | None = None) -> ControlFactory:
    """Describe a button that starts long work.

    The lab's function gets True in the call that a press causes, and False in every other. It may
    yield results: each is drawn as it comes, and a Stop button appears until it ends.

    Args:
        label: The text on the button. By default, it comes from the argument's name.

    Returns:
        A control, to pass to `gd.lab` as a keyword argument.
    """
    return lambda default_label: Button(label or default_label)


def _validate_range(low: float, high: float, value: float) -> None:
    """Require a finite, non-empty range that contains `value`."""
    if not (low < high and low <= value <= high and math.isfinite(high - low)):
        raise ValueError(f"A slider needs low < high, and a value between: {low=} {high=} {value=}")
