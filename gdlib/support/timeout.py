"""Stop a block of code that uses too much processor time.

A watchdog thread periodically enables `sys.monitoring` events. Their callback runs in the timed
thread itself, so it can read that thread's clock and stack, and raise only where that is safe.
A block that ends within one polling interval is never instrumented.
"""

import gc
import sys
import threading
import time
from functools import cache
from types import CodeType, FrameType
from typing import Self

POLL_INTERVAL_SECONDS = 0.1
# Code that sleeps uses no processor time, so a far longer wall-clock limit applies as well.
WALL_LIMIT_FACTOR = 5
MIN_WALL_LIMIT_SECONDS = 10
# An overdue block is stopped at a loop's jump, where no cleanup is under way. Deep recursion has
# no such jump, so after this many polls a function call will do.
MAX_DEFERRED_POLLS = 3

MONITORING_TOOL_ID = 4  # 0, 1, 2 and 5 are reserved, and Hypothesis uses 3
NO_EVENTS = sys.monitoring.events.NO_EVENTS
JUMP_EVENT = sys.monitoring.events.JUMP
CALL_EVENT = sys.monitoring.events.PY_START
IMPORT_SYSTEM_FILENAME = "<frozen importlib._bootstrap>"


class ExecutionTimeout(BaseException):
    """A block exceeded its time limit. A student's `except Exception` does not catch it."""


class _GarbageCollectionClock(threading.local):
    """The processor time that the current thread has spent in garbage collection."""

    total_seconds = 0.0
    start_time: float | None = None  # None between collections


_gc_clock = _GarbageCollectionClock()
_active_timers: set[Timer] = set()
_startup_lock = threading.Lock()


def get_cpu_seconds() -> float:
    """Return the current thread's processor time, excluding garbage collection."""
    return time.thread_time() - _gc_clock.total_seconds


def get_wall_limit(seconds: float) -> float:
    """Return the wall-clock limit that accompanies a limit of `seconds` of processor time."""
    return max(WALL_LIMIT_FACTOR * seconds, MIN_WALL_LIMIT_SECONDS)


class Timer:
    """The context manager that `enforce_timeout` returns."""

    def __init__(self, seconds: float) -> None:
        self.thread_id = threading.get_ident()
        self.requested_events = NO_EVENTS
        self._limit_seconds = seconds
        self._cpu_seconds = 0.0
        self._wall_seconds = 0.0
        self._uncharged_tick_count = 0
        self._is_first_tick = True
        self._overdue_poll_count = 0

    def __enter__(self) -> Self:
        with _startup_lock:
            _start_watchdog()
        self._block_frame: FrameType | None = sys._getframe(1)
        self._last_cpu_reading = get_cpu_seconds()
        _active_timers.add(self)
        return self

    def __exit__(self, *exception_info: object) -> None:
        _active_timers.discard(self)
        self._block_frame = None  # the frame may refer to this timer
        if self.requested_events:
            _update_monitored_events()

    @property
    def used_fraction(self) -> float:
        """The fraction of the time limit that the block had used at the latest poll."""
        wall_fraction = self._wall_seconds / get_wall_limit(self._limit_seconds)
        return max(self._cpu_seconds / self._limit_seconds, wall_fraction)

    def request_poll(self) -> None:
        """Count one tick of the watchdog, and have the timed thread call `poll`."""
        if self._is_first_tick:  # the block may have only just begun
            self._is_first_tick = False
            return
        self._uncharged_tick_count += 1
        self.requested_events = JUMP_EVENT | CALL_EVENT

    def poll(self, frame: FrameType, is_loop_jump: bool) -> bool:
        """Charge the time since the last poll, and return whether to raise in `frame`."""
        is_importing = self._is_importing(frame)
        self._charge_time(is_exempt=is_importing)
        if is_importing or self.used_fraction < 1:
            self.requested_events = NO_EVENTS
            return False
        if self.requested_events & CALL_EVENT:
            self._overdue_poll_count += 1
        if self._overdue_poll_count > MAX_DEFERRED_POLLS:
            # Raise at every jump from now on, in case a bare `except` catches the timeout.
            self.requested_events = JUMP_EVENT
            return True
        self.requested_events = NO_EVENTS if is_loop_jump else JUMP_EVENT
        return is_loop_jump

    def _charge_time(self, is_exempt: bool) -> None:
        """Add the time since the last poll to the totals, or discard it if `is_exempt`."""
        cpu_reading = get_cpu_seconds()
        if not is_exempt:
            self._cpu_seconds += cpu_reading - self._last_cpu_reading
            # Unlike a clock, ticks do not advance while the whole process is suspended.
            self._wall_seconds += self._uncharged_tick_count * POLL_INTERVAL_SECONDS
        self._last_cpu_reading = cpu_reading
        self._uncharged_tick_count = 0

    def _is_importing(self, frame: FrameType | None) -> bool:
        """Return whether `frame` belongs to an import that began inside the block."""
        while frame is not None and frame is not self._block_frame:
            if frame.f_code.co_filename == IMPORT_SYSTEM_FILENAME:
                return True
            frame = frame.f_back
        return False


def enforce_timeout(seconds: float) -> Timer:
    """Return a context manager that raises `ExecutionTimeout` in a block that runs too long.

    Imports and garbage collection are neither counted nor interrupted. A single call into
    compiled code, such as `time.sleep`, is counted but cannot be interrupted.

    Args:
        seconds: The limit on the current thread's processor time, which does not depend on the
            machine's load. `get_wall_limit(seconds)` of wall-clock time also ends the block.
    """
    return Timer(seconds)


def _poll_timers(code: CodeType, offset: int, jump_target: int | None = None) -> None:
    """Handle a monitoring event, and raise `ExecutionTimeout` if this thread is overdue."""
    if code.co_filename == _poll_timers.__code__.co_filename or _gc_clock.start_time is not None:
        return
    thread_id = threading.get_ident()
    is_loop_jump = jump_target is not None and jump_target <= offset
    should_raise = False
    for timer in _active_timers.copy():
        if timer.thread_id == thread_id and timer.requested_events:
            should_raise |= timer.poll(sys._getframe(1), is_loop_jump)
    _update_monitored_events()
    if should_raise:
        raise ExecutionTimeout


def _update_monitored_events() -> None:
    """Enable exactly the monitoring events that the active timers request."""
    events = NO_EVENTS
    for timer in _active_timers.copy():
        events |= timer.requested_events
    sys.monitoring.set_events(MONITORING_TOOL_ID, events)


def _record_gc_start(phase: str, info: dict[str, int]) -> None:
    """Start the garbage collection clock. This is the first entry of `gc.callbacks`."""
    if phase != "start":
        return
    _gc_clock.start_time = time.thread_time()
    # Other libraries' callbacks are part of the collection, so ours must enclose them.
    if _record_gc_stop in gc.callbacks:
        gc.callbacks.remove(_record_gc_stop)
    gc.callbacks.append(_record_gc_stop)


def _record_gc_stop(phase: str, info: dict[str, int]) -> None:
    """Stop the garbage collection clock. This is the last entry of `gc.callbacks`."""
    if phase == "stop" and _gc_clock.start_time is not None:
        _gc_clock.total_seconds += time.thread_time() - _gc_clock.start_time
        _gc_clock.start_time = None


def _run_watchdog() -> None:
    """Request a poll of every active timer at each interval, for the life of the process."""
    while True:
        time.sleep(POLL_INTERVAL_SECONDS)
        for timer in _active_timers.copy():
            timer.request_poll()
        _update_monitored_events()


@cache  # one thread per process: starting one for each frame of a lab would delay the frame
def _start_watchdog() -> None:
    """Register the callbacks, and start the watchdog thread."""
    sys.monitoring.use_tool_id(MONITORING_TOOL_ID, "gdlib")
    sys.monitoring.register_callback(MONITORING_TOOL_ID, JUMP_EVENT, _poll_timers)
    sys.monitoring.register_callback(MONITORING_TOOL_ID, CALL_EVENT, _poll_timers)
    gc.callbacks.insert(0, _record_gc_start)
    threading.Thread(target=_run_watchdog, name="gdlib watchdog", daemon=True).start()
