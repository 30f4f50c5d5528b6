"""What beginners pass works, what cannot work says why, and divergence is a result."""

import math
import subprocess
import sys
import weakref
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gdlib as gd

pytestmark = pytest.mark.filterwarnings("error")
LINE = gd.LeastSquares([1, 2, 4], [1, 3, 4])
SQUARE = gd.Function(lambda w: w**2, lambda w: 2 * w)
NOWHERE = gd.Function(lambda w: np.nan)
MASKED = np.ma.masked_equal([1, 0, 1], 0)

INVALID_CALLS = {
    "X has 3 rows but y has 2": lambda: gd.LeastSquares([1, 2, 3], [1, 2]),
    "X is empty": lambda: gd.LeastSquares([], []),
    r"y holds NaN at position \[1\]": lambda: gd.LeastSquares([1, 2], [1, np.nan]),
    r"X holds NaN at position \[0\]": lambda: gd.LeastSquares([None, 2], [1, 2]),
    "X must hold real numbers": lambda: gd.LeastSquares(["a", "b"], [1, 2]),
    "y must be one column": lambda: gd.LeastSquares([1, 2], [[1, 2], [3, 4]]),
    r"labels 0 and 1 only, but holds \[-1.0, 1.0\]": lambda: gd.Logistic([1, 2], [-1, 1]),
    "start has length 3.*needs length 2": lambda: gd.descend(LINE, [0, 0, 0], 0.1, 5),
    "start holds inf": lambda: gd.descend(LINE, [0, np.inf], 0.1, 5),
    "lr must be 0 or more, but got -0.1": lambda: gd.descend(LINE, 0, -0.1, 5),
    "lr must be 0 or more, but got -2": lambda: gd.descend(LINE, 0, lambda i: 2 - i, 5),
    "steps must be a whole number.*2.5": lambda: gd.descend(LINE, 0, 0.1, 2.5),
    "batch_size must be.*1 or more, but got 0": lambda: gd.descend(LINE, 0, 0.1, 5, batch_size=0),
    "needs samples": lambda: gd.descend(SQUARE, 0, 0.1, 5, batch_size=1),
    "the limit is": lambda: gd.descend(LINE, 0, lambda i: 0.1, 10**10),
    "do not fit together": lambda: gd.descend(LINE, np.zeros((3, 2)), [0.1, 0.2], 5),
    "weight must be.*got 0": lambda: gd.ema([1, 2], 0),
    "weight must be.*got 1.5": lambda: gd.ema([1, 2], 1.5),
    "gradient returned None": lambda: gd.descend(gd.Function(sum, lambda t: None), 0, 0.1, 5),
    "gradient returned shape": lambda: gd.descend(gd.Function(sum, sum), [0, 0], 0.1, 5),
    "optimizer returned None": lambda: gd.descend(LINE, 0, 0.1, 5, lambda g, t, r: None),
    "leave out the start": lambda: gd.descend(LINE, 0, 0.1, 5, lambda g, t, r: [t] * 6),
    "the whole of theta": lambda: gd.descend(LINE, 0, 0.1, 5, lambda g, t, r: t),
    "y must number its 3 classes from 0": lambda: gd.Softmax([1, 2, 3], [1, 2, 3]),
    "NaN or infinite at every theta": lambda: gd.grid_search(NOWHERE, [0, 1], 5),
    "Choose bounds": lambda: gd.random_search(NOWHERE, [0, 1], 5),
    "seed must be": lambda: gd.random_search(SQUARE, [0, 1], 5, seed=-1),
    "lr must be a single number": lambda: gd.schedules.exponential([0.1, 0.2], 10),
    "half_life must be a single": lambda: gd.schedules.staircase(0.1, np.array([5, 10])),
    "X has masked": lambda: gd.LeastSquares(MASKED, [1, 2, 3]),
    "y has masked": lambda: gd.Logistic([1, 2, 3], MASKED),
    "X_train has masked": lambda: gd.Scaler([MASKED, MASKED]),
    "values has masked": lambda: gd.ema(np.ma.append(MASKED, np.inf), 0.5),
    "theta has masked": lambda: LINE.cost(MASKED[:2]),
    "lr has masked": lambda: gd.descend(LINE, 0, MASKED, 5),
}


@pytest.mark.parametrize("message", INVALID_CALLS)
def test_bad_input_names_the_cause(message):
    with pytest.raises(ValueError, match=message):
        INVALID_CALLS[message]()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gd.descend(LINE, 0, 0.1, 5, optimizer="adam"), "optimizer must be a function"),
        (lambda: gd.descend(LINE, 0, 0.1, 5, optimizer=Fraction), "optimizer must be a function"),
        (lambda: gd.descend(LINE, 0, 0.1, 5, lambda theta, g: theta), r"are \['theta', 'g'\]"),
        (lambda: gd.descend(LINE, 0, 0.1, 5, gd.adam, betas=0.9), r"\['betas'\].*'beta1'"),
        (lambda: gd.descend(LINE, 0, 0.1, 5, gd.newton), "missing.*'hessian'"),
        (lambda: gd.descend(LINE, 0, 0.1, 5, lambda g, t, r: t + None), "^unsupported operand"),
        (lambda: gd.descend(sum, 0, 0.1, 5), "problem must be"),
        (lambda: gd.grid_search(sum, [0, 1], 5), "problem must be"),
        (lambda: gd.coarse_to_fine(sum, [0, 1], 5, 2), "problem must be"),
        (lambda: gd.random_search(sum, [0, 1], 5), "problem must be"),
    ],
)
def test_the_wrong_kind_of_thing_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call()


@pytest.mark.torch
def test_an_optimizer_of_pytorch_is_refused_with_the_alternative():
    import torch

    instance = torch.optim.SGD([torch.zeros(2, requires_grad=True)], lr=0.1)
    for optimizer in (torch.optim.Adam, partial(torch.optim.SGD, momentum=0.9), instance):
        with pytest.raises(TypeError, match=r"torch\.optim.*gd\.adam"):
            gd.descend(LINE, 0, 0.1, 5, optimizer=optimizer)


@pytest.mark.parametrize(
    "problem",
    [
        LINE,
        gd.Logistic([1, 2, 4], [0, 1, 0]),
        gd.landscapes.himmelblau,
        gd.Function(lambda t: t[0] ** 2 + 3 * t[1] ** 2),
        gd.Function(lambda t: t @ np.diag([1, 3]) @ t),
    ],
)
@pytest.mark.parametrize("column", [[[1], [2]], pd.DataFrame({"start": [1, 2]})])
def test_a_start_may_be_a_column(problem, column):
    expected = gd.descend(problem, [1, 2], 0.01, 3).thetas
    assert np.array_equal(gd.descend(problem, column, 0.01, 3).thetas, expected)


def test_a_column_of_starts_for_one_parameter_is_a_sweep():
    for problem in (SQUARE, gd.landscapes.two_valleys):
        assert gd.descend(problem, [[1], [2]], 0.01, 3).thetas.shape == (4, 2, 1)


def test_a_theta_may_be_a_column():
    assert LINE.cost([[1], [2]]) == approx((2**2 + 2**2 + 5**2) / 3)
    assert LINE.predict([[1], [2]], [3]) == approx([7])
    assert gd.Scaler([1, 3]).real_units([[1], [2]]) == approx([-3, 2])


def test_a_masked_cost_is_no_number_and_an_empty_mask_is_harmless():
    assert np.isnan(gd.Function(lambda t: np.ma.log(t[0])).cost(-1))
    assert gd.LeastSquares(np.ma.array([1, 2, 4]), [1, 3, 4]).solution == approx(LINE.solution)


@pytest.mark.parametrize(
    "form",
    [list, tuple, np.array, pd.Series, pd.DataFrame, lambda values: np.array(values)[:, None]],
)
def test_any_column_will_do(form):
    problem = gd.LeastSquares(form([1, 2, 4]), form([1, 3, 4]))
    assert (
        gd.descend(problem, 0, 0.05, 9).thetas == gd.descend(LINE, [0, 0], 0.05, 9).thetas
    ).all()
    assert gd.ema(form([1, 2, 4]), 0.5) == approx([1, 1.5, 2.75])


def test_the_callers_arrays_are_neither_changed_nor_kept():
    def descend_in_place(gradient, theta, rates):
        for lr in rates:
            theta -= lr * gradient(theta)
            yield theta

    X = np.array([1.0, 2, 4])
    y = np.array([1.0, 3, 4])
    start = np.zeros(2)
    problem = gd.LeastSquares(X, y)
    X[0] = y[0] = 99
    trace = gd.descend(problem, start, 0.05, 9, descend_in_place)
    assert not start.any() and trace.thetas == approx(gd.descend(LINE, 0, 0.05, 9).thetas)


@pytest.mark.parametrize("batch_size", [None, 2])
@pytest.mark.parametrize("lr", [0.05, [0.01, 0.05], 1e9])
@pytest.mark.parametrize("form", [list, np.array])
def test_one_array_many_times_is_refused(form, lr, batch_size):
    def descend_in_place(gradient, theta, rates):
        theta = theta.copy()
        path = []
        for lr in rates:
            theta -= lr * gradient(theta)
            path.append(theta)
        return form(path)

    with pytest.raises(ValueError, match="one array.*theta.copy"):
        gd.descend(LINE, 0, lr, 90, descend_in_place, batch_size)


@pytest.mark.parametrize(("start", "lr", "end"), [(0, 0.1, 0), (3, 0, 3), (3, 0.5, 0)])
def test_a_run_may_stay_put_from_the_start_or_after_one_step(start, lr, end):
    def descend_until_flat(gradient, theta, rates):
        path = []
        for lr in rates:
            if gradient(theta).any():
                theta = theta - lr * gradient(theta)
            path.append(theta)
        return path

    assert gd.descend(SQUARE, start, lr, 5, descend_until_flat).thetas[1:, 0].tolist() == [end] * 5


@pytest.mark.parametrize(
    ("lr", "steps", "diverged"),
    [(0.9, 50, False), (1, 50, False), (1.001, 50, True), (1.5, 3, True), (9, 5000, True)],
)
def test_divergence_is_a_result(lr, steps, diverged):
    trace = gd.descend(SQUARE, 1, lr, steps)
    assert trace.diverged is diverged and ("Diverged at step" in repr(trace)) is diverged
    assert len(trace.costs) == steps + 1


def test_plain_python_may_overflow_too():
    steep = gd.Function(lambda t: math.cosh(t[0]), lambda t: [math.sinh(t[0]) + 0 * math.sin(t[0])])
    assert gd.descend(steep, 3, 5, 20).diverged


def test_a_gradient_may_change_its_argument():
    def double_in_place(theta):
        theta *= 2
        return theta

    assert gd.descend(gd.Function(sum, double_in_place), 1, 0.25, 2).theta == approx([0.25])


def test_importing_has_no_side_effects():
    script = """
import sys, numpy, matplotlib
before = str(dict.items(matplotlib.rcParams)), str(numpy.random.get_state())
import gdlib as gd
gd.descend, gd.lab, gd.exercises, gd.style, gd.diagnose
assert before == (str(dict.items(matplotlib.rcParams)), str(numpy.random.get_state()))
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_finished_run_lets_go_of_its_data_at_once():
    data = weakref.ref(gd.descend(gd.LeastSquares([1, 2], [2, 4]), 0, 0.1, 3, batch_size=1).problem)
    assert data() is None
