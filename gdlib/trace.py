"""The record of a run. Only the thetas are stored; all else is computed when first read."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from .batching import Batches
from .divergence import detect_divergence
from .optimizers import Optimizer
from .problems import LeastSquares, Problem
from .support import validation
from .support.formatting import format_count, format_number
from .support.types import Array

MAX_PARAMETERS_IN_SUMMARY = 3
PERFECT_FIT_RATIO = 1e-20  # a minimum below this fraction of the mean y² is rounding error
PERFECT_FIT_TARGET = 0.001
NEAR_MINIMUM_FACTOR = 1.01


@dataclass(eq=False, repr=False)
class Trace:
    """A run, or a sweep of runs, as `descend` returns it. It prints as a one-line summary.

    Attributes:
        problem: What was minimised.
        thetas: Every point, start included, in shape (steps + 1, ..., parameters). The axes in
            the middle are those of a sweep.
        theta: The last of `thetas`.
        steps: The number of updates that were made.
        rates: The learning rate of each update: floats, or arrays for a sweep.
        optimizer: The update rule.
        options: The keywords that the optimizer was given.
        batch_size: The samples in each update, or None for all.
        shuffle: Whether each epoch took the samples in a new order.
        seed: The seed of that order.
        batches: A function that replays the row indices of each update. None for all the data.
    """

    problem: Problem
    thetas: Array
    rates: list[Any]
    optimizer: Optimizer
    options: dict[str, Any]
    batch_size: int | None
    shuffle: bool
    seed: int
    batches: Batches | None

    def __post_init__(self) -> None:
        self.theta = self.thetas[-1]
        self.steps = len(self.thetas) - 1

    @cached_property
    def costs(self) -> Array:
        """The cost of each of `thetas`, on all the data."""
        with np.errstate(all="ignore"):
            return self.problem.cost(self.thetas)

    @cached_property
    def batch_costs(self) -> Array:
        """What each update saw: the mean loss of its own batch, just before the update."""
        if self.batches is None or self.steps == 0:
            return self.costs[:-1]
        updates = zip(self.thetas[:-1], self.batches(), strict=False)
        with np.errstate(all="ignore"):
            return np.array([self.problem.cost(theta, rows) for theta, rows in updates])

    @property
    def epochs(self) -> Array:
        """How many passes over the data had been made at each of `thetas`."""
        steps = np.arange(self.steps + 1.0)
        if self.batch_size is None:
            return steps
        steps_per_epoch = math.ceil(self.problem.samples / self.batch_size)
        whole_epochs, extra_steps = np.divmod(steps, steps_per_epoch)
        return whole_epochs + extra_steps * (self.batch_size / self.problem.samples)

    @cached_property
    def diverged(self) -> bool | Array:
        """Whether the run overflowed or is growing without bound. For a sweep, one answer a run."""
        verdicts = np.asarray(detect_divergence(self))
        return verdicts if verdicts.ndim else bool(verdicts)

    @property
    def outcome(self) -> str:
        """How a single run went, in a few words."""
        if not np.isfinite(self.costs[-1]):
            step = int(np.argmin(np.isfinite(self.costs)))
            had_climbed = step > 1 and self.costs[step - 1] >= self.costs[0]
            if not (self.diverged and had_climbed):
                verb = "diverged" if self.diverged else "failed"
                return f"{verb} at step {step:,}: the cost is no longer a finite number"
        if self.diverged:
            return _describe_divergence(self.costs)
        final_cost = f"cost {format_number(self.costs[-1])}"
        if isinstance(self.problem, LeastSquares):
            return final_cost + _describe_convergence(self.problem, self.costs)
        return final_cost

    def until(self, step: int) -> Self:
        """Cut the run short.

        Args:
            step: The number of updates to keep.

        Returns:
            The same run, as if it had been stopped there.
        """
        step = validation.validate_integer("step", step, minimum=0)
        prefix = replace(self, thetas=self.thetas[: step + 1], rates=self.rates[:step])
        prefix.costs = self.costs[: step + 1]  # computed once, however often a lab cuts the run
        return prefix

    def __repr__(self) -> str:
        if self.theta.ndim > 1:
            run_count = np.size(self.diverged)
            diverged_count = np.sum(self.diverged)
            length = format_count(self.steps, "step")
            return f"{run_count:,} runs of {length}; {diverged_count:,} diverged."
        outcome = self.outcome
        if self.diverged:
            return f"{outcome[0].upper()}{outcome[1:]}."
        parts = []
        if len(self.theta) <= MAX_PARAMETERS_IN_SUMMARY:
            names = self.problem.names or [f"θ[{index}]" for index in range(len(self.theta))]
            for name, value in zip(names, self.theta, strict=True):
                parts.append(f"{name} = {format_number(value)}")
        return f"Step {self.steps:,}: {', '.join([*parts, outcome])}."


def _describe_divergence(costs: Array) -> str:
    """Say when a diverged run turned upwards, or why it counts although its cost still falls."""
    final_cost = costs[-1]
    if final_cost == costs.min():
        reason = "θ is running away downhill" if final_cost < 0 else "the rate is too large"
        return f"diverged: {reason}, though the cost is down to {format_number(final_cost)}"
    end = f"to {format_number(final_cost)}" if np.isfinite(final_cost) else "until it overflowed"
    return f"diverged at step {np.nanargmin(costs) + 1:,}: from there the cost grew {end}"


def _describe_convergence(problem: LeastSquares, costs: Array) -> str:
    """Return a clause on when the run came near the minimum, or "" if it does not end there."""
    minimum = problem.cost(problem.solution)
    if minimum == 0 or minimum < PERFECT_FIT_RATIO * np.mean(problem.y**2):
        target = f"below {PERFECT_FIT_TARGET}"
        is_near = costs <= PERFECT_FIT_TARGET
    else:
        target = f"within {NEAR_MINIMUM_FACTOR - 1:.0%} of the minimum"
        is_near = costs <= NEAR_MINIMUM_FACTOR * minimum
    if not is_near[-1]:
        return ""
    return f", {target} after {format_count(int(np.argmax(is_near)), 'step')}"
