"""Declare many test answers at once: from an optimizer's update rule, or from source text."""

from functools import partial
from itertools import batched

import numpy as np

from .answers import right, wrong

# Each `run_*` function is an optimizer's loop. `make_step()` returns a new
# `step(gradient, theta, lr)`, which returns the amount to subtract from theta.


def run_correctly(make_step, gradient, theta, rates):
    step = make_step()
    history = []
    for lr in rates:
        theta = theta - step(gradient, theta, lr)
        history.append(list(theta))
    return history


def run_uphill(make_step, gradient, theta, rates):
    return run_correctly(make_step, lambda point: -gradient(point), theta, rates)


def run_with_initial_gradient(make_step, gradient, theta, rates):
    return run_correctly(make_step, lambda _: gradient(theta), theta, rates)


def run_sequentially(make_step, gradient, theta, rates):
    def mask_gradient(index, point):
        return gradient(point) * (np.arange(len(point)) == index)

    steps = [make_step() for _ in theta]
    theta = np.array(theta)
    for lr in rates:
        for index, step in enumerate(steps):
            theta[index] -= step(partial(mask_gradient, index), theta, lr)[index]
        yield list(theta)


def run_with_first_slope(make_step, gradient, theta, rates):
    return run_correctly(make_step, lambda point: gradient(point)[0], theta, rates)


def run_in_place(make_step, gradient, theta, rates):
    step = make_step()
    for lr in rates:
        theta -= step(gradient, theta, lr)
        yield list(theta)


def run_with_aliased_history(make_step, gradient, theta, rates):
    step = make_step()
    theta = np.array(theta)
    history = []
    for lr in rates:
        theta -= step(gradient, theta, lr)
        history.append(theta)
    return history


def run_with_start_in_history(make_step, gradient, theta, rates):
    return [theta, *run_correctly(make_step, gradient, theta, rates)]


def run_without_history(make_step, gradient, theta, rates):
    return run_correctly(make_step, gradient, theta, rates)[-1]


def run_one_step(make_step, gradient, theta, rates):
    return run_correctly(make_step, gradient, theta, rates[:1])


def run_each_step_from_start(make_step, gradient, theta, rates):
    step = make_step()
    return [theta - step(lambda _: gradient(theta), theta, lr) for lr in rates]


def run_at_first_rate(make_step, gradient, theta, rates):
    return run_correctly(make_step, gradient, theta, [rates[0]] * len(rates))


def run_at_constant_rate(make_step, gradient, theta, rates):
    return run_correctly(make_step, gradient, theta, [0.01] * len(rates))


WRONG_LOOPS = {
    "uphill": run_uphill,
    "gradient taken once": run_with_initial_gradient,
    "sequential update": run_sequentially,
    "one slope for all": run_with_first_slope,
    "caller's theta changed": run_in_place,
    "one array repeated": run_with_aliased_history,
    "off by one": run_with_start_in_history,
    "only the last theta": run_without_history,
    "stops after one step": run_one_step,
    "theta never moves on": run_each_step_from_start,
    "one rate for all steps": run_at_first_rate,
    "rate ignored": run_at_constant_rate,
}


def register_step_answers(exercise_name, make_step):
    """Declare the right loop and each of `WRONG_LOOPS`, around the rule `make_step(*settings)`."""

    def build_optimizer(run):
        def optimizer(gradient, theta, rates, *settings):
            return run(partial(make_step, *settings), gradient, theta, rates)

        return optimizer

    right(exercise_name)(build_optimizer(run_correctly))
    for mistake_name, run in WRONG_LOOPS.items():
        wrong(exercise_name, mistake_name)(build_optimizer(run))


def register_source_answers(exercise_name, source, *, rights=(), wrongs=()):
    """Declare `source` as a right answer, and variants of it.

    Each of `rights` is `(old, new, ...)`, and each of `wrongs` is `(mistake_name, old, new, ...)`.
    """

    def build_variant(replacements):
        text = source
        for old, new in batched(replacements, 2, strict=True):
            assert old in text, f"{exercise_name}: there is no {old!r} to edit."
            text = text.replace(old, new)
        namespace = {"np": np}
        exec(text, namespace)
        return namespace[exercise_name]

    for replacements in [(), *rights]:
        right(exercise_name)(build_variant(replacements))
    for mistake_name, *replacements in wrongs:
        wrong(exercise_name, mistake_name)(build_variant(replacements))
