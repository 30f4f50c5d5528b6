"""The base classes of panels: a backdrop that is drawn once, and a result that is drawn over it."""

import reprlib
from collections.abc import Callable, Hashable
from typing import cast, override

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..problems import Problem
from ..support.types import Array
from ..support.validation import convert_to_floats
from ..trace import Trace
from .runs import get_runs

# These take the lab's result, whose type only their author knows.
type DrawFunction = Callable[..., object]
type SubjectFunction = Callable[..., Hashable]


class Panel:
    """One Matplotlib axes of a lab or of `gd.show`, with your own drawing.

    Limits that are not given are those that fit the first result, and then stay fixed. One panel
    can serve several labs.

    Args:
        draw: `draw(ax, result)` draws what changes, for each frame. In a built-in panel, it
            replaces the panel's own drawing of the result.
        backdrop: `backdrop(ax)` draws what does not change, once. In a built-in panel, it adds to
            the panel's own backdrop.
        subject: For a backdrop that depends on the result. `subject(result)` returns a hashable
            value, and `backdrop(ax, value)` is called once for each distinct value.
        **settings: Passed to `ax.set`: `xlabel`, `xlim`, `yscale`, `title` and so on.

    Attributes:
        draw: The `draw` argument.
        backdrop: The `backdrop` argument.
        subject: The `subject` argument.
        settings: The keyword arguments for `ax.set`, as a dict.
        kind: The first words of the panel's alt text.
        projection: The Matplotlib projection of the axes, such as `"3d"`, or None.
        is_map: Whether a point on the axes is a theta. `gd.click` uses the first such panel.
    """

    kind = "A plot"
    projection: str | None = None
    is_map = False

    def __init__(
        self,
        draw: DrawFunction | None = None,
        *,
        backdrop: DrawFunction | None = None,
        subject: SubjectFunction | None = None,
        **settings: object,
    ) -> None:
        self.draw = draw
        self.backdrop = backdrop
        self.subject = subject
        self.settings = settings

    def get_backdrop_key(self, result: object) -> Hashable:
        """Return a key that is equal for results that share a backdrop."""
        return self.subject(result) if self.subject else None

    def draw_backdrop(self, ax: Axes, result: object) -> None:
        """Draw the backdrop for `result`, which is None if the lab's function failed."""
        if result is not None and not self.draw:
            self._validate_result(result)
        self._draw_builtin_backdrop(ax, result)
        if self.backdrop:
            if not self.subject:
                self.backdrop(ax)
            elif result is not None:
                self.backdrop(ax, self.subject(result))
        ax.set(**self.settings)

    def draw_result(self, ax: Axes, result: object) -> None:
        """Draw `result` with the `draw` function, or if there is none, in the panel's own way."""
        if self.draw:
            self.draw(ax, result)
        else:
            self._validate_result(result)
            self._draw_builtin_result(ax, result)

    def _validate_result(self, result: object) -> None:
        """Raise if `_draw_builtin_result` cannot draw `result`. Subclasses override it."""

    def _draw_builtin_backdrop(self, ax: Axes, result: object) -> None:
        """Draw a built-in panel's own backdrop. Subclasses override it."""

    def _draw_builtin_result(self, ax: Axes, result: object) -> None:
        """Draw `result` in a built-in panel's own way. Subclasses override it."""


class ProblemPanel(Panel):
    """A panel that shows `problem`, or if that is None, the problem of the result's first run."""

    def __init__(
        self,
        problem: Problem | None = None,
        *,
        draw: DrawFunction | None = None,
        backdrop: DrawFunction | None = None,
        subject: SubjectFunction | None = None,
        **settings: object,
    ) -> None:
        if problem is not None and not isinstance(problem, Problem):
            raise TypeError(
                f"problem must be a LeastSquares, Logistic, Softmax or Function, but got "
                f"{reprlib.repr(problem)}. A result goes first in gd.show(result, panel)."
            )
        super().__init__(draw, backdrop=backdrop, subject=subject, **settings)
        self.problem = problem

    @override
    def get_backdrop_key(self, result: object) -> Hashable:
        """Return a key that differs between problems, and between subjects."""
        return self._get_problem(result), super().get_backdrop_key(result)

    def _get_problem(self, result: object) -> Problem:
        """Return the problem to show for `result`."""
        if self.problem is not None:
            return self.problem
        if runs := get_runs(result):
            return runs[0].trace.problem
        panel_name = type(self).__name__
        raise TypeError(
            f"{panel_name} needs a problem, and {reprlib.repr(result)} holds no Trace to take one "
            f"from. Pass gd.{panel_name}(problem), or draw what gd.descend returns."
        )

    def _get_single_traces(self, result: object) -> list[Trace]:
        """Return the traces in `result`, none of which may be a sweep."""
        traces = [run.trace for run in get_runs(result)]
        if any(trace.theta.ndim > 1 for trace in traces):
            raise ValueError(
                f"{type(self).__name__} draws single runs, not a sweep. Pass a dict of runs."
            )
        return traces

    def _convert_to_array(self, result: object) -> Array:
        """Return a `result` that holds no runs as an array of floats."""
        try:
            return convert_to_floats("result", cast(ArrayLike, result))
        except ValueError:
            raise TypeError(
                f"{type(self).__name__} draws a Trace, a dict of them by label, or a theta, but "
                f"got {reprlib.repr(result)}. To draw anything else, pass draw=."
            ) from None

    @override
    def _draw_builtin_backdrop(self, ax: Axes, result: object) -> None:
        if result is None and self.problem is None:
            return  # the lab's function failed, so the problem is not known yet
        self._draw_problem(ax, self._get_problem(result), result)

    def _draw_problem(self, ax: Axes, problem: Problem, result: object) -> None:
        """Draw `problem` as the backdrop for `result`. Subclasses override it."""
