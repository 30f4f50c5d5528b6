"""A lab: it calls a function with the values of controls, and draws the result on panels."""

import inspect
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from IPython import get_ipython
from IPython.display import display

from ..panels.panel import Panel
from ..panels.runs import get_runs
from ..panels.scene import Scene
from ..support.timeout import ExecutionTimeout, enforce_timeout
from ..support.tracebacks import explain_error
from ..trace import Trace
from . import notebook
from .button import Button
from .click import Click
from .control import Control
from .controls import ControlFactory
from .screen import Screen
from .snapshot import GlobalsSnapshot
from .tasks import TaskRunner

LABEL_BY_ARGUMENT_NAME = {"lr": "learning rate α"}
FRAME_TIMEOUT_SECONDS = 10
PROGRESS_INTERVAL_SECONDS = 0.07  # more frequent frames would queue up on a slow link


class Picture(NamedTuple):
    """What a lab shows, as two SVG documents of one size.

    Attributes:
        backdrop: All that does not change between frames.
        frame: The result. It is transparent, and lies over the backdrop.
    """

    backdrop: str
    frame: str


def lab(
    *panels: Panel, status: Callable[..., str] | None = None, **controls: ControlFactory
) -> Callable[[Callable[..., object]], Lab]:
    """Decorate a function to show it live: each move of a control calls it, and draws its result.

    The function sees the notebook's variables as they were when its cell ran. An exception shows
    in the status line, and a call that takes over 10 seconds is stopped::

        @gd.lab(gd.Contours(problem), lr=gd.log_slider(0.001, 1))
        def descent(lr):
            return gd.descend(problem, (0, 0), lr, steps=50)

    Args:
        *panels: One to three panels, which draw what the function returns or yields.
        status: `status(result)` returns the line under the picture. By default, the line says
            how each run ended.
        **controls: A control, such as `gd.slider(0, 1)`, for each argument of the function.

    Returns:
        A decorator that replaces the function by a `Lab`, and in a notebook displays it.
    """

    def decorate(function: Callable[..., object]) -> Lab:
        new_lab = Lab(function, panels, controls, status or summarize_result)
        if get_ipython():
            notebook.register_lab(new_lab)
            display(new_lab)
        return new_lab

    return decorate


def summarize_result(result: object) -> str:
    """Return the default status: how each run in `result` ended."""
    if isinstance(result, Trace):
        return repr(result)
    return "\n".join(f"{run.label} — {run.trace.outcome}." for run in get_runs(result))


class Lab:
    """A live figure, made by `gd.lab`. Its attributes follow the controls.

    Args:
        function: Takes the value of each control by name, and returns or yields a result.
        panels: The panels that draw the result.
        factories: The description of each control, by the name of its argument.
        describe_result: Returns the status line for a result.

    Attributes:
        controls: Each `Control`, by the name of its argument. `lab.controls["lr"].value` is the
            current value, and `.default` the opening one.
        result: What the function last returned or yielded, or None if it failed.
        status: The line under the picture.
        error: The exception that the function or a panel raised, or None.
        picture: The `backdrop` and the transparent `frame`, each as SVG.
        scene: The Matplotlib side of the picture, with `.figure` and `.axes`.
            `lab.scene.still(lab.result)` returns the picture as PNG bytes.
    """

    controls: dict[str, Control[Any]]
    result: object
    status: str
    error: BaseException | None
    picture: Picture
    scene: Scene

    def __init__(
        self,
        function: Callable[..., object],
        panels: Sequence[Panel],
        factories: Mapping[str, ControlFactory],
        describe_result: Callable[..., str],
    ) -> None:
        self.controls = _build_controls(function, factories)
        self._function = function
        self._panels = panels
        self._describe_result = describe_result
        self._snapshot = GlobalsSnapshot(function)
        self._is_assigning = False
        self._screen = Screen(
            self.controls,
            len(panels),
            on_click=lambda name, value: self.set(**{name: value}),
            on_reset=self.reset,
            on_stop=self._stop_task,
        )
        self._task_runner = TaskRunner(self._screen.show_running)
        for name, control in self.controls.items():
            is_button = isinstance(control, Button)
            control.watch(partial(self._start_task, name) if is_button else self._handle_change)
        self.set()

    def set(self, /, **values: object) -> None:
        """Move some controls, call the function once, and draw. Long work runs to its end.

        If a name or a value is refused, nothing changes.

        Args:
            **values: The new value of each control to move, by name. An option can also be given
                by its label, and True presses a button.

        Raises:
            TypeError: If the lab has no control with one of the names.
            ValueError: If a value is outside its control's range, or not among its options.
        """
        self._validate_values(values)
        self._task_runner.cancel()
        self._assign_values(values)
        steps = self._compute_and_draw(frame_interval=0)
        while self._run_step(steps):
            pass

    def reset(self) -> None:
        """Return every control to its opening value, and draw."""
        self.set(**{name: control.default for name, control in self.controls.items()})

    def close(self) -> None:
        """Remove the lab from the page, and release its widgets, figures and variables."""
        if not vars(self):
            return  # already closed
        self._task_runner.cancel()
        self._screen.close()
        for control in self.controls.values():
            control.close()
        vars(self).clear()  # the notebook may still hold the lab, in a variable or in Out

    def _validate_values(self, values: Mapping[str, object]) -> None:
        """Raise unless each name in `values` is a control that can take its value."""
        for name, value in values.items():
            if name not in self.controls:
                raise TypeError(
                    f"This lab has no control named {name!r}. "
                    f"Its controls are: {', '.join(self.controls) or 'none'}."
                )
            self.controls[name].validate_value(value, name)

    def _assign_values(self, values: Mapping[str, object]) -> None:
        """Move controls without drawing a frame for each."""
        self._is_assigning = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self._is_assigning = False

    def _handle_change(self) -> None:
        """Draw the new value of a control, unless the lab itself is assigning it."""
        if not self._is_assigning:
            self.set()

    def _start_task(self, button_name: str) -> None:
        """Handle a press of a button. In a kernel, the work runs in the background."""
        loop = notebook.get_event_loop()
        if loop is None:
            self.set(**{button_name: True})
        elif self._task_runner.is_ready:
            self._assign_values({button_name: True})
            steps = self._compute_and_draw(PROGRESS_INTERVAL_SECONDS)
            self._task_runner.start(partial(self._run_step, steps), loop)

    def _stop_task(self) -> None:
        """Handle a press of Stop."""
        if self._task_runner.is_running:
            self._task_runner.cancel()
            self._draw(self.result, f"Stopped. {self.status}")

    def _run_step(self, steps: Iterator[bool]) -> bool:
        """Advance `steps` once, show any exception, and return whether more steps may follow."""
        self.error = None
        with self._snapshot.restore_globals(), np.errstate(all="ignore"):
            try:
                return next(steps, False)
            except (Exception, ExecutionTimeout) as error:  # noqa: BLE001 (shown in the lab)
                self.error = error
                self._draw(None, _describe_error(error))
                return False

    def _compute_and_draw(self, frame_interval: float) -> Iterator[bool]:
        """Call the function and draw its result. For a generator, yield True after each result."""
        values = {name: control.value for name, control in self.controls.items()}
        for control in self.controls.values():
            if isinstance(control, Button):
                control.value = False
        with enforce_timeout(FRAME_TIMEOUT_SECONDS):
            result = self._function(**values)
        if result is None:
            raise ValueError("The lab's function returned nothing to draw. Is a return missing?")
        if inspect.isgenerator(result):
            yield from self._draw_progress(result, frame_interval)
        else:
            self._draw(result, self._describe_result(result))

    def _draw_progress(self, results: Iterator[object], frame_interval: float) -> Iterator[bool]:
        """Draw `results` at least `frame_interval` seconds apart, and always the last one."""
        skipped_result = None
        next_frame_time = 0.0
        while True:
            with enforce_timeout(FRAME_TIMEOUT_SECONDS):
                result = next(results, None)
            if result is None:
                break
            if time.monotonic() >= next_frame_time:
                self._draw(result, self._describe_result(result))
                skipped_result = None
                next_frame_time = time.monotonic() + frame_interval
            else:
                skipped_result = result
            yield True
        if skipped_result is not None:
            self._draw(skipped_result, self._describe_result(skipped_result))

    def _draw(self, result: object, status: str) -> None:
        """Show `result` and `status`. For None, the frame is empty and the last backdrop stays."""
        if result is not None or not hasattr(self, "scene"):
            self._select_scene(result)
        self.picture = Picture(self.scene.backdrop, self.scene.render_frame(result))
        self.result = result
        self.status = str(status)
        self._screen.show_frame(
            self.picture.frame,
            self.scene.get_alt_text(),
            self.status,
            is_error=self.error is not None,
        )

    def _select_scene(self, result: object) -> None:
        """Show the backdrop for `result`, and attach each click control to its axes."""
        previous = getattr(self, "scene", None)
        key = None
        if result is not None:
            key = tuple(panel.get_backdrop_key(result) for panel in self._panels)
        build_scene = partial(Scene, self._panels, result, previous)
        self.scene = self._screen.backdrops.select_scene(key, build_scene)
        if self.scene is previous:
            return
        for control in self.controls.values():
            if isinstance(control, Click):
                control.attach_axes(self.scene.axes[self._find_panel_index(control)])
        self._screen.align_click_pads()

    def _find_panel_index(self, click: Click) -> int:
        """Return the index of the panel that `click` names, else of the first map, else 0."""
        if click.panel_index is not None:
            return click.panel_index
        map_indices = (index for index, panel in enumerate(self._panels) if panel.is_map)
        return next(map_indices, 0)

    def _ipython_display_(self) -> None:
        """Display the lab in a notebook. IPython calls this."""
        with self._snapshot.restore_globals():
            still = self.scene.build_mime_bundle(self.result, self.status)
        self._screen.display(still)


def _build_controls(
    function: Callable[..., object], factories: Mapping[str, ControlFactory]
) -> dict[str, Control[Any]]:
    """Build a control from each factory, after checking that `function` takes their names."""
    inspect.signature(function).bind(**factories)  # a misspelt name fails here, and by name
    controls = {}
    for name, factory in factories.items():
        if not callable(factory):
            raise TypeError(f"{name} must be a control, such as gd.slider(0, 1), not {factory!r}.")
        default_label = LABEL_BY_ARGUMENT_NAME.get(name, name.replace("_", " "))
        controls[name] = factory(default_label)
    return controls


def _describe_error(error: BaseException) -> str:
    """Return the status line for an exception from the lab's function."""
    if isinstance(error, NotImplementedError):
        return "This needs an exercise that is still open. Solve it, then run this cell again."
    return explain_error(error)
