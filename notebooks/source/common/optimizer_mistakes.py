"""Mistakes that can be made in any `optimizer(gradient, theta, rates, *settings)`."""

from functools import partial

import numpy as np

from gdlib.exercises import Mistake, rules, slip

UPHILL = "You step along the gradient, which points uphill. Descent goes the other way."
SEQUENTIAL = (
    "You update one parameter, then work out the next one's slope at the new place. "
    "Take all the slopes first, at the old place, and only then move."
)


def _wrap_optimizer(wrapper):
    """Return the wrong version `wrapper(run, gradient, theta, rates, *settings)`.

    `run` is the right optimizer, with its history as a list.
    """
    return slip(lambda right: partial(wrapper, lambda *arguments: list(right(*arguments))))


def _make_sequential(right):
    """Return `right` as an optimizer that updates the parameters one after another.

    Each parameter runs `right` on its own, and sees the latest values of the others. An optimizer
    keeps its state to itself, so each step reruns it from the start on the recorded slopes.
    """

    def optimize(gradient, theta, rates, *settings):
        current = theta.copy()
        recorded_slopes = [[] for _ in theta]

        def get_slope(index, replay, value):
            """Return the next slope of `replay`, or else compute and record a new one."""
            slope = next(replay, None)
            if slope is None:
                point = np.where(np.arange(len(current)) == index, value, current)
                slope = gradient(point)[index : index + 1]
                recorded_slopes[index].append(slope)
            return slope

        for step in range(1, len(rates) + 1):
            for index in range(len(theta)):
                replay = iter(recorded_slopes[index].copy())
                partial_derivative = partial(get_slope, index, replay)
                start = theta[index : index + 1]
                history = list(right(partial_derivative, start, rates[:step], *settings))
                current[index] = history[-1][0]
            yield current.copy()

    return optimize


def _transform_gradient(transform):
    """Return a wrong version that uses `transform(gradient(theta))` as its gradient."""

    def wrapper(run, gradient, *arguments):
        return run(lambda theta: transform(gradient(theta)), *arguments)

    return _wrap_optimizer(wrapper)


def _transform_rates(transform):
    """Return a wrong version that uses `transform(rates)` as its rates."""

    def wrapper(run, gradient, theta, rates, *settings):
        return run(gradient, theta, transform(rates), *settings)

    return _wrap_optimizer(wrapper)


def _transform_history(transform):
    """Return a wrong version that gives `transform(history)`."""
    return _wrap_optimizer(lambda run, *arguments: transform(run(*arguments)))


def _prepend_start(rate_slice):
    """Return a wrong version that uses `rates[rate_slice]`, and puts the start in its history."""

    def wrapper(run, gradient, theta, rates, *settings):
        return [theta, *run(gradient, theta, rates[rate_slice], *settings)]

    return _wrap_optimizer(wrapper)


def _run_with_initial_gradient(run, gradient, theta, *arguments):
    return run(lambda _: gradient(theta), theta, *arguments)


def _run_each_step_from_start(run, gradient, theta, *arguments):
    history = _run_with_initial_gradient(run, gradient, theta, *arguments)
    steps = np.diff([theta, *history], axis=0)
    return theta + steps


def _is_first_step_right(attempt):
    """Whether each wrong history has the right shape and the right first row."""
    return all(
        trial.got.ndim == 2
        and trial.got.shape == trial.expected.shape
        and attempt.same(trial.got[0], trial.expected[0])
        for trial in attempt.wrong
    )


LOOP_MISTAKES = [
    Mistake("uphill", UPHILL, _transform_gradient(np.negative)),
    Mistake(
        "gradient taken once",
        "Every step uses the gradient at the start. The slope changes as theta moves, "
        "so it has to be worked out again for each step.",
        _wrap_optimizer(_run_with_initial_gradient),
    ),
    Mistake("sequential update", SEQUENTIAL, slip(_make_sequential)),
    Mistake(
        "one slope for all",
        "Every parameter moves by the same slope. Each needs its own entry of the gradient: "
        "look for a fixed index, a variable left over from another parameter, or a sum or mean.",
        _transform_gradient(lambda g: np.full_like(g, g[0])),
        _transform_gradient(lambda g: np.full_like(g, g[-1])),
        _transform_gradient(lambda g: np.full_like(g, g.sum())),
        _transform_gradient(lambda g: np.full_like(g, g.mean())),
    ),
    Mistake(
        "caller's theta changed",
        "Your function changes the array that was passed in, so the caller loses the start. "
        "theta -= ... writes into that same array. Make a new one at each step.",
        when=rules.changes("theta"),
    ),
    Mistake(
        "one array repeated",
        "Every entry of your history is the last theta. You hand out one and the same array "
        "each time, and then go on changing it. Each step needs an array of its own.",
        _transform_history(lambda history: history[-1:] * len(history)),
    ),
    Mistake(
        "off by one",
        "Your steps are right, but the history begins or ends one place off. It should hold "
        "theta after each update: one entry for each rate, and not the start.",
        _prepend_start(np.s_[:]),
        _prepend_start(np.s_[:-1]),
        _prepend_start(np.s_[1:]),
        _transform_rates(lambda rates: rates[:-1]),
        _transform_rates(lambda rates: rates[1:]),
    ),
    Mistake(
        "only the last theta",
        "You end in the right place, but return only that. We need theta after every update.",
        _transform_history(lambda history: history[-1]),
        _transform_history(lambda history: history[-1:]),
    ),
    Mistake(
        "stops after one step",
        "Only the first update comes back. Is there a return inside the loop?",
        _transform_history(lambda history: history[0]),
        _transform_history(lambda history: history[:1]),
    ),
    Mistake(
        "theta never moves on",
        "Every step sets out from the start again. The new theta has to replace the old one.",
        _wrap_optimizer(_run_each_step_from_start),
    ),
    Mistake(
        "one rate for all steps",
        "You use the same rate throughout. rates holds one for each step, and they may differ.",
        _transform_rates(lambda rates: [rates[0]] * len(rates)),
        _transform_rates(lambda rates: [rates[-1]] * len(rates)),
    ),
    Mistake(
        "rate ignored",
        "Your steps do not depend on the numbers in rates. "
        "Each step is scaled by that step's rate.",
        when=rules.ignores("rates"),
    ),
    Mistake(
        "wrong after the first step",
        "Your first step is right, and a later one is not. "
        "Check what each pass of the loop hands on to the next.",
        when=_is_first_step_right,
        vague=True,
    ),
]
