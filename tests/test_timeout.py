"""`enforce_timeout` stops endless code, and nothing else."""

import gc
import importlib
import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gdlib.support import timeout
from gdlib.support.timeout import ExecutionTimeout, enforce_timeout

LIMIT_SECONDS = 0.15
BUSY_MODULE = """
import time
end = time.thread_time() + 0.7
while time.thread_time() < end:
    pass
is_complete = True
"""
TIMED_MODULE = """
from gdlib.support.timeout import enforce_timeout
with enforce_timeout(0.1):
    while True:
        pass
"""


def use_processor(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def loop_forever():
    while True:
        pass


def recurse_exponentially(depth=200):
    return depth and recurse_exponentially(depth - 1) + recurse_exponentially(depth - 1)


def loop_in_compiled_code():
    return max(map(lambda number: -number, itertools.count()))  # noqa: C417 (no Python loop)


def catch_every_exception():
    while True:
        try:  # noqa: SIM105 (as a student writes it)
            loop_forever()
        except BaseException:
            pass


def run_with_timeout(function):
    with enforce_timeout(LIMIT_SECONDS):
        return function()


@pytest.mark.parametrize(
    "function", [loop_forever, recurse_exponentially, loop_in_compiled_code, catch_every_exception]
)
def test_endless_code_is_stopped_and_later_code_is_not(function):
    with pytest.raises(ExecutionTimeout):
        run_with_timeout(function)
    use_processor(0.25)
    assert sys.monitoring.get_events(timeout.MONITORING_TOOL_ID) == 0


def test_a_loop_directly_in_the_block_is_stopped():
    with pytest.raises(ExecutionTimeout), enforce_timeout(LIMIT_SECONDS):
        while True:
            pass
    assert not timeout._active_timers


def test_each_thread_has_its_own_limit():
    with ThreadPoolExecutor() as pool, enforce_timeout(LIMIT_SECONDS):
        futures = [pool.submit(run_with_timeout, loop_forever) for _ in range(2)]
        errors = [future.exception() for future in futures]
    assert [type(error) for error in errors] == [ExecutionTimeout, ExecutionTimeout]


def test_time_off_the_processor_is_not_counted():
    with enforce_timeout(LIMIT_SECONDS) as timer:
        for _ in range(12):
            time.sleep(0.05)  # to the thread, the same as waiting on a busy machine
    assert timer.used_fraction < 0.5


def test_a_loop_that_sleeps_reaches_the_wall_clock_limit(monkeypatch):
    monkeypatch.setattr(timeout, "MIN_WALL_LIMIT_SECONDS", 0)
    with pytest.raises(ExecutionTimeout), enforce_timeout(LIMIT_SECONDS):
        while True:
            time.sleep(0.05)


def test_an_import_is_neither_interrupted_nor_counted(tmp_path, monkeypatch):
    (tmp_path / "busy_module.py").write_text(BUSY_MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    with enforce_timeout(0.4):
        module = importlib.import_module("busy_module")
        use_processor(0.15)
    assert module.is_complete
    del sys.modules["busy_module"]


def test_a_block_inside_an_import_is_still_stopped(tmp_path, monkeypatch):
    (tmp_path / "timed_module.py").write_text(TIMED_MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ExecutionTimeout):
        importlib.import_module("timed_module")


def test_garbage_collection_is_neither_interrupted_nor_counted():
    completed_phases = []

    def collect_slowly(phase, info):
        if len(completed_phases) < 2:
            use_processor(0.35)
            completed_phases.append(phase)

    with enforce_timeout(0.3):
        gc.callbacks.append(collect_slowly)
        try:
            gc.collect()
        finally:
            gc.callbacks.remove(collect_slowly)
        use_processor(0.15)
    assert completed_phases == ["start", "stop"]


def test_the_timeout_does_not_skip_a_context_managers_exit():
    class Counter:
        depth = 0

        def __enter__(self):
            self.depth += 1

        def __exit__(self, *exception_info):
            self.depth -= 1

    counter = Counter()
    with pytest.raises(ExecutionTimeout), enforce_timeout(LIMIT_SECONDS):
        while True:
            with counter:
                sum(range(10_000))
    assert counter.depth == 0
