"""Run long work one step at a time on the kernel's event loop, which stays free to handle Stop."""

import asyncio
import time
from collections.abc import Callable

STEP_GAP_SECONDS = 0.001
MAX_DEBOUNCE_SECONDS = 0.2


class TaskRunner:
    """Runs at most one task at a time, and reports to `show_running` whether one continues."""

    def __init__(self, show_running: Callable[[bool], object]) -> None:
        self._show_running = show_running
        self._task: Callable[[], bool] | None = None
        self._debounce_deadline = 0.0

    @property
    def is_running(self) -> bool:
        """Whether a task has started, and has neither ended nor been cancelled."""
        return self._task is not None

    @property
    def is_ready(self) -> bool:
        """Whether a button press should start a task, and is not part of a double click."""
        return not self.is_running and time.monotonic() >= self._debounce_deadline

    def start(self, task: Callable[[], bool], loop: asyncio.AbstractEventLoop) -> None:
        """Call `task` now, and then from `loop` for as long as it returns True."""
        self._task = task
        self._run_step(task, loop, time.monotonic())

    def cancel(self) -> None:
        """Drop the current task, if there is one."""
        self._task = None
        self._show_running(False)

    def _run_step(
        self, task: Callable[[], bool], loop: asyncio.AbstractEventLoop, start_time: float
    ) -> None:
        """Call `task` once, unless it was cancelled, and schedule the next call."""
        if task is not self._task:
            return
        if task():
            self._show_running(True)
            loop.call_later(STEP_GAP_SECONDS, self._run_step, task, loop, start_time)
            return
        self.cancel()
        # The second press of a double click may have been queued behind the task until now.
        now = time.monotonic()
        self._debounce_deadline = now + min(MAX_DEBOUNCE_SECONDS, (now - start_time) / 2)
