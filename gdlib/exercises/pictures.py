"""Draw the student's result beside the expected one, for `exercise(picture=...)`."""

import numpy as np
from matplotlib.axes import Axes

from .. import style
from ..panels.export import show
from ..panels.marks import draw_path
from ..panels.panel import Panel
from .result_values import Result
from .trials import Attempt, Trial

MAX_DRAWABLE_MAGNITUDE = 1e100


def paths(attempt: Attempt) -> None:
    """Draw the expected and the actual path of an optimizer with two parameters.

    Args:
        attempt: An attempt at a function that takes `theta` and gives the thetas that follow it.
    """

    def draw_paths(ax: Axes, trial: Trial) -> None:
        start = np.asarray(trial.case["theta"])
        draw_path(ax, [start, *np.asarray(trial.expected)], style.BLUE, "expected")
        draw_path(ax, [start, *np.asarray(trial.got)], style.RED, "yours")

    panel = Panel(draw_paths, xlabel="theta[0]", ylabel="theta[1]")
    _show_longest_trial(attempt, panel, item_shape=(2,))


def series(attempt: Attempt) -> None:
    """Draw the expected and the actual values against their index.

    Args:
        attempt: An attempt at a function that gives a sequence of numbers.
    """

    def draw_series(ax: Axes, trial: Trial) -> None:
        ax.plot(np.asarray(trial.expected), "^-", color=style.BLUE, label="expected")
        ax.plot(np.asarray(trial.got), "o--", color=style.RED, label="yours")

    panel = Panel(draw_series, xlabel="position", ylabel="value")
    _show_longest_trial(attempt, panel, item_shape=())


def _show_longest_trial(attempt: Attempt, panel: Panel, item_shape: tuple[int, ...]) -> None:
    """Show the longest trial whose two results differ and can be drawn, if there is one."""
    trials = [
        trial
        for trial in attempt.wrong
        if _is_drawable(trial.got, item_shape)
        and _is_drawable(trial.expected, item_shape)
        and not attempt.same(trial.got, trial.expected)
    ]
    if trials:
        show(max(trials, key=lambda trial: len(np.asarray(trial.expected))), panel)


def _is_drawable(result: Result, item_shape: tuple[int, ...]) -> bool:
    """Return whether `result` is a non-empty array of moderate items of `item_shape`."""
    if not isinstance(result, np.ndarray) or result.ndim == 0 or result.shape[1:] != item_shape:
        return False
    return len(result) > 0 and bool((np.abs(result) < MAX_DRAWABLE_MAGNITUDE).all())
