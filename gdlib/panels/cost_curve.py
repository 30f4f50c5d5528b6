"""The panel that plots the cost during training."""

import reprlib
from typing import Literal, override

import numpy as np
from matplotlib.axes import Axes

from ..problems import LeastSquares
from ..support.types import Array
from ..trace import Trace
from .marks import MAX_COORDINATE, get_line_style
from .panel import DrawFunction, Panel, SubjectFunction
from .runs import get_runs

GRID_COLOR = "#E6E6E6"
MAX_COST_GROWTH = 1000  # the y axis ends at this multiple of the starting cost, even on divergence
MIN_RELATIVE_COST = 1e-10  # a log axis starts at this fraction of its largest cost, or above


class CostCurve(Panel):
    """A panel that plots the cost of each run as training goes on.

    It draws a Trace, or a dict of them by label. The y axis is logarithmic unless a cost is
    negative or all are 0; pass `yscale="linear"` for a plain axis.

    Args:
        against: The x axis, `"step"` or `"epoch"`.
        draw: As in `Panel`. It replaces the curves.
        backdrop: As in `Panel`.
        subject: As in `Panel`.
        **settings: Passed to `ax.set`.

    Attributes:
        against: The `against` argument.
    """

    kind = "The cost during training"

    def __init__(
        self,
        against: Literal["step", "epoch"] = "step",
        *,
        draw: DrawFunction | None = None,
        backdrop: DrawFunction | None = None,
        subject: SubjectFunction | None = None,
        **settings: object,
    ) -> None:
        if against not in ("step", "epoch"):
            raise ValueError(f'against must be "step" or "epoch", but got {against!r}.')
        super().__init__(draw, backdrop=backdrop, subject=subject, **settings)
        self.against = against

    @override
    def _validate_result(self, result: object) -> None:
        is_empty_selection = isinstance(result, dict) and not result
        if not get_runs(result) and not is_empty_selection:
            raise TypeError(
                "CostCurve draws a Trace from gd.descend, or a dict of them by label, but got "
                f"{reprlib.repr(result)}. To plot your own numbers, use "
                "gd.Panel(lambda ax, costs: ax.plot(costs))."
            )

    @override
    def _draw_builtin_backdrop(self, ax: Axes, result: object) -> None:
        traces = [run.trace for run in get_runs(result)]
        costs = _collect_finite_costs(traces)
        scale = self.settings.get("yscale", _choose_y_scale(costs))
        ax.set(xlabel=self.against, yscale=scale)
        ax.set_ylabel("cost J (log scale)" if scale == "log" else "cost J")
        ax.grid(color=GRID_COLOR)
        if not len(costs):
            return
        last_x = max(self._get_x_values(trace)[-1] for trace in traces)
        ax.set_xlim(0, last_x or 1)
        ax.locator_params("x", integer=True)
        ax.set_ylim(_choose_y_limits(traces, costs, is_log=scale == "log"))

    @override
    def _draw_builtin_result(self, ax: Axes, result: object) -> None:
        for run in get_runs(result):
            limit = MAX_COORDINATE * max(1, ax.get_ylim()[1])
            costs = run.trace.costs.reshape(run.trace.steps + 1, -1)  # a column a run of a sweep
            # A curve spreads its points in one direction only, so its markers merge twice as soon.
            line_style = get_line_style(run.color, 2 * len(costs))
            x_values = self._get_x_values(run.trace)
            ax.plot(x_values, costs.clip(-limit, limit), **line_style, label=run.label)

    def _get_x_values(self, trace: Trace) -> Array:
        """Return the step or the epoch of each cost in `trace`."""
        return trace.epochs if self.against == "epoch" else np.arange(trace.steps + 1)


def _collect_finite_costs(traces: list[Trace]) -> Array:
    """Return the finite costs of all `traces` as one flat array."""
    if not traces:
        return np.empty(0)
    costs = np.concatenate([trace.costs.ravel() for trace in traces])
    return costs[np.isfinite(costs)]


def _choose_y_scale(costs: Array) -> str:
    """Return "log", unless such an axis would hide a negative cost, or every cost."""
    is_all_zero = len(costs) > 0 and not costs.any()
    return "linear" if is_all_zero or (costs < 0).any() else "log"


def _choose_y_limits(traces: list[Trace], costs: Array, is_log: bool) -> tuple[float, float]:
    """Return y limits that fit `costs`, the finite costs of `traces`, with a margin."""
    starting_cost = max(np.abs(trace.costs[0]).max() for trace in traces)
    highest = min(costs.max(), MAX_COST_GROWTH * starting_cost or 1)
    lowest = costs.min()
    problem = traces[0].problem
    if isinstance(problem, LeastSquares):  # leave room for a better run than the first
        lowest = min(lowest, problem.cost(problem.solution))
    if is_log:
        lowest = max(lowest, MIN_RELATIVE_COST * highest)
        return lowest / 2 or 0.1, 4 * highest or 1
    lowest = min(lowest, 0)
    margin = 0.1 * (highest - lowest or 1)
    return lowest, highest + margin
