"""Choose the values of each control at which a lab is recorded."""

import math
import re
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from ..labs.click import Click
from ..labs.control import Control

NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
POINT = re.compile(rf"\(({NUMBER}), *({NUMBER})\)")
LIST_MARKER_OR_THOUSANDS_COMMA = re.compile(r"^\d+\. |(?<=\d),(?=\d{3})", re.M)
MAX_RESOLUTION = 150
MIN_RESOLUTION = 2
MAX_GRID_SIDE = 15
MIN_PLAYER_STOPS = 13  # with fewer, Play would look like a jump


class Stop(NamedTuple):
    """One recorded value of a control.

    Attributes:
        label: What `player.js` receives: a value's text, or a click's `position` or `fractions`.
        value: What `Lab.set` receives, unless `fractions` determines it.
        is_default: Whether the lab opens on this value.
        fractions: For a point of a click's grid, its position as fractions of the axes.
    """

    label: str | dict[str, tuple[float, ...]]
    value: object
    is_default: bool
    fractions: tuple[float, ...] = ()


def select_stops(
    controls: Mapping[str, Control[object]], instructions: str, max_frames: float
) -> dict[str, list[Stop]]:
    """Return each control's stops at the finest resolution that fits `max_frames` combinations.

    Defaults, choices and values named in `instructions` are kept even if they exceed it.
    """
    instructions = LIST_MARKER_OR_THOUSANDS_COMMA.sub("", instructions.replace("−", "-"))
    samplers: dict[str, _ClickSampler | _ValueSampler] = {}
    for name, control in controls.items():
        if isinstance(control, Click):
            samplers[name] = _ClickSampler(control, instructions)
        else:
            samplers[name] = _ValueSampler(control, instructions)
    for resolution in range(MAX_RESOLUTION, MIN_RESOLUTION - 1, -1):
        stops = {name: sampler.sample(resolution) for name, sampler in samplers.items()}
        if math.prod(map(len, stops.values())) <= max_frames:
            break
    return stops


class _ValueSampler:
    """Samples the stops of a slider, player, choice or button."""

    def __init__(self, control: Control[object], instructions: str) -> None:
        self.stops = []
        self.required_indices = set()
        named_numbers = _find_numbers(instructions)
        for index, (text, value) in enumerate(control.stops.items()):
            is_default = value is control.default or np.array_equal(
                cast(ArrayLike, value), cast(ArrayLike, control.default)
            )
            self.stops.append(Stop(text, value, is_default))
            is_named_word = text.isalpha() and text in instructions
            is_named_number = bool(named_numbers & _find_numbers(text.replace(",", "")))
            if is_default or is_named_word or is_named_number or control.kind == "choice":
                self.required_indices.add(index)
        if control.kind == "player":
            self.required_indices |= self._space_indices(MIN_PLAYER_STOPS)

    def sample(self, resolution: int) -> list[Stop]:
        """Return the required stops and `resolution` evenly spaced ones, in order."""
        indices = self.required_indices | self._space_indices(resolution)
        return [self.stops[index] for index in sorted(indices)]

    def _space_indices(self, count: int) -> set[int]:
        """Return up to `count` evenly spaced indices into `stops`, including both ends."""
        return set(np.linspace(0, len(self.stops) - 1, count, dtype=int).tolist())


class _ClickSampler:
    """Samples the positions of a click control, in one or two dimensions."""

    def __init__(self, control: Click, instructions: str) -> None:
        default = tuple(map(float, np.atleast_1d(control.default)))
        self.dimension_count = len(default)
        positions = [default]
        if self.dimension_count == 1:
            low, high = control.ax.get_xlim()
            positions += [(x,) for x in sorted(_find_numbers(instructions)) if low <= x <= high]
        else:
            positions += [(float(x), float(y)) for x, y in POINT.findall(instructions)]
        self.required_stops = [
            Stop({"position": position}, position, is_default=position == default)
            for position in dict.fromkeys(positions)
        ]

    def sample(self, resolution: int) -> list[Stop]:
        """Return the required stops, then the cell centres of a grid over the axes."""
        side = resolution
        if self.dimension_count > 1:
            side = min(MAX_GRID_SIDE, MIN_RESOLUTION + resolution // 2)
        centres = [(index + 0.5) / side for index in range(side)]
        grid_stops = [
            Stop({"fractions": fractions}, None, is_default=False, fractions=fractions)
            for fractions in product(centres, repeat=self.dimension_count)
        ]
        return self.required_stops + grid_stops


def _find_numbers(text: str) -> set[float]:
    """Return the numbers that are written in `text`."""
    return set(map(float, re.findall(NUMBER, text)))
