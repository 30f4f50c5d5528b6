"""Repeat a run with some arguments changed. Trials and `Diagnosis.retry` both use this."""

from collections.abc import Callable, Iterable
from typing import TypedDict

from ..descent import descend
from ..problems import Problem
from ..support.types import Array
from ..trace import Trace


class Changes(TypedDict, total=False):
    """The arguments of `descend` that a diagnosis may change."""

    problem: Problem
    start: Array
    lr: float | Callable[[int], float]
    steps: int
    optimizer: Callable[..., Iterable[Array]]
    weight_decay: float


def repeat_run(trace: Trace, changes: Changes) -> Trace:
    """Run `trace` again with `changes`. A new optimizer does not inherit the old one's options."""

    def replay_rate(step: int) -> float:
        """Return the original rate at `step`, or the last one past the original's end."""
        return trace.rates[min(step, trace.steps - 1)] if trace.steps else 0.0

    arguments = {
        "problem": trace.problem,
        "start": trace.thetas[0],
        "lr": replay_rate,
        "steps": trace.steps,
        "optimizer": trace.optimizer,
        "batch_size": trace.batch_size,
        "shuffle": trace.shuffle,
        "seed": trace.seed,
    }
    options = {} if "optimizer" in changes else trace.options
    return descend(**{**arguments, **options, **changes})
