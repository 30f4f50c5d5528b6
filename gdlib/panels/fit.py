"""The panel that plots a model on its data."""

from collections.abc import Callable
from typing import override

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .. import style
from ..problems import Function, LinearModel, Problem
from ..support.types import Array
from .panel import DrawFunction, ProblemPanel, SubjectFunction
from .runs import get_runs

type Model = Callable[[Array, Array], ArrayLike]

SMALL_SAMPLE_COUNT = 20  # fewer samples are drawn large and black
CURVE_POINT_COUNT = 100


class Fit(ProblemPanel):
    """A panel that plots the data of a one-feature problem, and the model over it.

    It draws the model at one theta, at the end of a Trace, or at the end of each Trace in a dict.

    Args:
        problem: The problem whose data is shown. By default, that of the first run.
        residuals: Whether to join each sample to its prediction with a dotted line.
        model: `model(theta, x)` returns the curve's height at each x. A `gd.Function` with `data`
            needs it. By default, the problem's `predict`.
        draw: As in `Panel`. It replaces the model's curve.
        backdrop: As in `Panel`.
        subject: As in `Panel`.
        **settings: Passed to `ax.set`.

    Attributes:
        problem: The `problem` argument.
        residuals: The `residuals` argument.
        model: The `model` argument.
    """

    kind = "The data and the model"

    def __init__(
        self,
        problem: Problem | None = None,
        residuals: bool = False,
        model: Model | None = None,
        *,
        draw: DrawFunction | None = None,
        backdrop: DrawFunction | None = None,
        subject: SubjectFunction | None = None,
        **settings: object,
    ) -> None:
        super().__init__(problem, draw=draw, backdrop=backdrop, subject=subject, **settings)
        self.residuals = residuals
        self.model = model

    @override
    def _validate_result(self, result: object) -> None:
        self._get_single_traces(result)

    @override
    def _draw_problem(self, ax: Axes, problem: Problem, result: object) -> None:
        self._get_model(problem)  # a missing model is reported before any result is drawn
        data_style = style.DATA.copy()
        if problem.samples < SMALL_SAMPLE_COUNT:
            data_style.update(markersize=8, alpha=1, color=style.BLACK)
        ax.plot(*_get_samples(problem), **data_style, label="data")
        ax.margins(0.1)
        ax.set(xlabel="x", ylabel="y", xlim=ax.get_xlim(), ylim=ax.get_ylim())

    @override
    def _draw_builtin_result(self, ax: Axes, result: object) -> None:
        problem = self._get_problem(result)
        runs = get_runs(result)
        for run in runs:
            self._draw_model(ax, problem, run.trace.theta, run.color)
        if not runs:
            self._draw_model(ax, problem, self._convert_to_theta(result), style.RED)

    def _convert_to_theta(self, result: object) -> Array:
        """Return a `result` that holds no runs as one theta. A row or a column is flattened."""
        array = self._convert_to_array(result)
        if not array.size or array.squeeze().ndim > 1:
            raise ValueError(
                f"Fit draws one theta, but got shape {array.shape}. To draw several models, pass "
                "a dict of runs."
            )
        return array.ravel() if array.ndim else array

    def _draw_model(self, ax: Axes, problem: Problem, theta: Array, color: str) -> None:
        """Draw the model's curve at `theta`, and its residuals if they were requested."""
        model = self._get_model(problem)
        x, y = _get_samples(problem)
        # A user's model may have a pole just outside the data.
        left, right = (x.min(), x.max()) if self.model else ax.get_xlim()
        curve_x = np.linspace(left, right, CURVE_POINT_COUNT)
        ax.plot(curve_x, model(theta, curve_x), color=color, linewidth=2.4)
        if self.residuals:
            # One line, broken by NaN, draws far faster than a line for each sample.
            segment_y = np.column_stack([y, model(theta, x), np.full_like(x, np.nan)])
            ax.plot(np.repeat(x, 3), segment_y.ravel(), color=color, linewidth=1, linestyle=":")

    def _get_model(self, problem: Problem) -> Model:
        """Return the `model` argument, or else the `predict` method of `problem`."""
        model = self.model or getattr(problem, "predict", None)
        if model is None or not problem.samples:
            raise ValueError(
                "Fit needs data and a model. For your own curve, make gd.Function(cost, "
                "data=(x, y)), and pass Fit model=, a function of (theta, x)."
            )
        return model


def _get_samples(problem: Problem) -> tuple[Array, Array]:
    """Return the single feature of `problem` and its targets, as flat arrays."""
    if isinstance(problem, LinearModel):
        features = problem.X[:, 1:] if problem.intercept else problem.X
        targets = problem.y
    elif isinstance(problem, Function):
        features, targets = problem.data
    else:
        raise TypeError(f"Fit cannot read the data of a {type(problem).__name__}.")
    if features.size != len(targets):
        feature_count = features.size // len(targets)
        raise ValueError(f"Fit draws one feature, but this problem has {feature_count}.")
    return features.ravel(), targets
