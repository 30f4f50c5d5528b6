"""The panels that plot the cost over the parameters, with the path of each run."""

from typing import cast, override

import numpy as np
from matplotlib.axes import Axes
from mpl_toolkits.mplot3d import Axes3D

from .. import style
from ..problems import Problem
from ..support.types import Array
from .marks import draw_path
from .panel import DrawFunction, ProblemPanel, SubjectFunction
from .runs import get_runs

type Limits = tuple[float, float]

DEFAULT_PARAMETER_NAMES = ("θ₀", "θ₁")
LINE_PARAMETER_LABELS = {"b": "intercept b", "w": "slope w"}
RELATIVE_MARGIN = 0.6  # around the starts and minima, as a fraction of their extent
SINGLE_POINT_MARGIN = 3  # where they have no extent
LEVEL_COLOR = "#7F95A6"
# Contours lie closer together at low cost, where runs end. As quantiles of the visible costs, they
# are never all spent on one steep corner.
LEVEL_QUANTILES = np.linspace(0, 1, 14) ** 1.8


class Map(ProblemPanel):
    """The base class of panels that evaluate the cost on a grid of thetas.

    Attributes:
        parameter_count: The number of parameters that the problem must have.
        resolution: The number of grid points along each parameter.
    """

    is_map = True
    parameter_count = 2
    resolution = 120

    @override
    def _validate_result(self, result: object) -> None:
        for trace in self._get_single_traces(result):
            self._validate_parameter_count(len(trace.theta), "this run")

    @override
    def _draw_problem(self, ax: Axes, problem: Problem, result: object) -> None:
        labels = self._get_axis_labels(problem)
        window = self._choose_window(problem, result)
        coordinates = [np.linspace(low, high, self.resolution) for low, high in window]
        grid = np.stack(np.meshgrid(*coordinates), axis=-1)
        costs = np.ma.masked_invalid(problem.cost(grid))
        if not costs.count():
            raise ValueError(
                f"{type(self).__name__} found no finite cost in {np.round(window, 4).tolist()}. "
                "Pass xlim, and for two parameters ylim, where the cost is defined."
            )
        self._draw_costs(ax, grid, costs)
        for axis_name, label, limits in zip("xy", labels, window, strict=False):
            ax.set(**{f"{axis_name}label": label, f"{axis_name}lim": limits})
        if len(problem.minima):
            minima = self._convert_to_points(ax, problem, problem.minima)
            ax.plot(*minima.T, **style.MINIMUM, zorder=3)

    @override
    def _draw_builtin_result(self, ax: Axes, result: object) -> None:
        runs = get_runs(result)
        for run in runs:
            points = self._convert_to_points(ax, run.trace.problem, run.trace.thetas)
            draw_path(ax, points, run.color, run.label)
        if runs:
            return
        thetas = self._convert_to_thetas(result)
        points = self._convert_to_points(ax, self._get_problem(result), thetas)
        if len(points) > 1:
            draw_path(ax, points)
        else:
            ax.plot(*points.T, **style.CURRENT)

    def _validate_parameter_count(self, count: int, owner: str) -> None:
        """Require `count`, the number of parameters of `owner`, to be `parameter_count`."""
        if count != self.parameter_count:
            raise ValueError(
                f"{type(self).__name__} draws {self.parameter_count} parameter(s), but {owner} "
                f"has {count}. CostCurve works for any number."
            )

    def _convert_to_thetas(self, result: object) -> Array:
        """Return a `result` that holds no runs as thetas, one a row."""
        array = self._convert_to_array(result)
        count = self.parameter_count
        is_one_theta = array.size == count
        is_rows = array.shape[-1:] == (count,) and array.size == len(array) * count
        is_flat_series = array.ndim == 1 and (count == 1 or not array.size)
        if not (is_one_theta or is_rows or is_flat_series):
            raise ValueError(
                f"{type(self).__name__} draws one theta of shape ({count},), or thetas in rows of "
                f"shape (n, {count}), but got shape {array.shape}."
            )
        return array.reshape(-1, count)

    def _get_axis_labels(self, problem: Problem) -> list[str]:
        """Return a label for each parameter of `problem`, which must have `parameter_count`."""
        names = problem.names or DEFAULT_PARAMETER_NAMES[: self.parameter_count]
        self._validate_parameter_count(len(names), "this problem")
        if problem.samples and len(names) > 1:
            return [LINE_PARAMETER_LABELS.get(name, name) for name in names]
        return list(names)

    def _choose_window(self, problem: Problem, result: object) -> list[Limits]:
        """Return each parameter's limits: from `settings`, else the problem's, else fitted ones."""
        window = problem.window or self._fit_window(problem, result)
        return [
            cast(Limits, self.settings.get(setting, default_limits))
            for setting, default_limits in zip(("xlim", "ylim"), window, strict=False)
        ]

    def _fit_window(self, problem: Problem, result: object) -> list[Limits]:
        """Return limits around the runs' starts, and the minima or, lacking any, the runs' ends."""
        traces = [run.trace for run in get_runs(result)]
        thetas = [trace.thetas[0] for trace in traces]
        if len(problem.minima):
            thetas.extend(problem.minima)
        else:
            thetas.extend(trace.theta for trace in traces if not trace.diverged)
        if not thetas:
            thetas.append(np.zeros(self.parameter_count))
        low = np.min(thetas, axis=0)
        high = np.max(thetas, axis=0)
        margin = RELATIVE_MARGIN * (high - low).max() or SINGLE_POINT_MARGIN
        return list(zip(low - margin, high + margin, strict=True))

    def _convert_to_points(self, ax: Axes, problem: Problem, thetas: Array) -> Array:
        """Return the coordinates of `thetas` on `ax`. By default, the last one is the cost."""
        return np.column_stack([thetas, problem.cost(thetas)])

    def _draw_costs(self, ax: Axes, grid: Array, costs: np.ma.MaskedArray) -> None:
        """Draw `costs`, the cost of each theta in `grid`. Subclasses override it."""
        raise NotImplementedError


class Profile(Map):
    """A panel that plots the cost against a single parameter, with the path of each run.

    It draws a Trace, a dict of them by label, one value of the parameter, or a sequence of values.

    Args:
        problem: A problem with one parameter. By default, that of the first run.
        draw: As in `Panel`. It replaces the paths.
        backdrop: As in `Panel`.
        subject: As in `Panel`.
        **settings: Passed to `ax.set`. The cost is evaluated within `xlim`.

    Attributes:
        problem: The `problem` argument.
    """

    kind = "The cost curve of one parameter"
    parameter_count = 1
    resolution = 400

    @override
    def _draw_costs(self, ax: Axes, grid: Array, costs: np.ma.MaskedArray) -> None:
        ax.plot(grid[:, 0], costs, color=style.GREY)
        ax.set(ylabel="cost J", ylim=ax.get_ylim())


class Contours(Map):
    """A panel with a contour map of the cost over two parameters, and the path of each run.

    It draws a Trace, a dict of them by label, one theta, or thetas in rows. Low cost is pale.

    Args:
        problem: A problem with two parameters. By default, that of the first run.
        draw: As in `Panel`. It replaces the paths.
        backdrop: As in `Panel`.
        subject: As in `Panel`.
        **settings: Passed to `ax.set`. The cost is evaluated within `xlim` and `ylim`.

    Attributes:
        problem: The `problem` argument.
    """

    kind = "A contour map of the cost"

    @override
    def _draw_costs(self, ax: Axes, grid: Array, costs: np.ma.MaskedArray) -> None:
        levels = np.unique(np.quantile(costs.compressed(), LEVEL_QUANTILES))
        if len(levels) == 1:
            return  # a constant cost has no contours
        x, y = np.unstack(grid, axis=-1)
        ax.contourf(x, y, costs, levels, colors=style.HEIGHT(np.linspace(0, 1, len(levels))))
        ax.contour(x, y, costs, levels[1:-1], colors=LEVEL_COLOR, linewidths=0.6, linestyles="-")

    @override
    def _convert_to_points(self, ax: Axes, problem: Problem, thetas: Array) -> Array:
        return thetas


class Surface(Map):
    """A panel with the cost over two parameters as a 3-D surface, and the path of each run.

    It draws a Trace, a dict of them by label, one theta, or thetas in rows.

    Args:
        problem: A problem with two parameters. By default, that of the first run.
        view: The camera's elevation and azimuth, in degrees.
        draw: As in `Panel`. It replaces the paths.
        backdrop: As in `Panel`.
        subject: As in `Panel`.
        **settings: Passed to `ax.set`. The cost is evaluated within `xlim` and `ylim`, and clipped
            to `zlim`.

    Attributes:
        problem: The `problem` argument.
        view: The `view` argument.
    """

    kind = "The cost as a surface"
    projection = "3d"
    is_map = False
    resolution = 33

    def __init__(
        self,
        problem: Problem | None = None,
        view: tuple[float, float] = (32, -60),
        *,
        draw: DrawFunction | None = None,
        backdrop: DrawFunction | None = None,
        subject: SubjectFunction | None = None,
        **settings: object,
    ) -> None:
        super().__init__(problem, draw=draw, backdrop=backdrop, subject=subject, **settings)
        self.view = view

    @override
    def _draw_costs(self, ax: Axes3D, grid: Array, costs: np.ma.MaskedArray) -> None:
        z_limits = cast(Limits, self.settings.get("zlim", (costs.min(), costs.max())))
        x, y = np.unstack(grid, axis=-1)
        z = costs.clip(*z_limits)
        ax.computed_zorder = False  # the path stays visible, even behind a ridge
        ax.plot_surface(x, y, z, cmap=style.HEIGHT, edgecolor=LEVEL_COLOR, linewidth=0.25)
        ax.view_init(*self.view)
        ax.set(zlabel="cost J", zlim=z_limits)
        ax.set_box_aspect((4, 4, 3), zoom=0.95)
        ax.locator_params(nbins=4)
        ax.tick_params(pad=-2, labelsize=9.5)
        for axis, label_padding in [(ax.xaxis, -2), (ax.yaxis, -2), (ax.zaxis, 0)]:
            axis.labelpad = label_padding
            axis.set_pane_color("white")
        ax.tick_params(axis="z", pad=1)

    @override
    def _convert_to_points(self, ax: Axes3D, problem: Problem, thetas: Array) -> Array:
        """Return 3-D points, with NaN outside the axes, since Matplotlib does not clip in 3-D."""
        points = super()._convert_to_points(ax, problem, thetas)
        low, high = np.array([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()]).T
        low[-1] = -np.inf  # the grid may miss the lowest cost
        is_inside = ((low <= points) & (points <= high)).all(axis=1)
        return np.where(is_inside[:, None], points, np.nan)
