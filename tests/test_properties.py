"""Laws that hold on any data."""

import tracemalloc
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import gdlib as gd
from gdlib.batching import generate_batches

rngs = st.integers(0, 2**32).map(np.random.default_rng)
OPTIMIZERS = [gd.gradient_descent, gd.momentum, gd.nesterov, gd.adagrad, gd.rmsprop, gd.adam]
LANDSCAPES = {n: f for n, f in vars(gd.landscapes).items() if isinstance(f, gd.Function)}


@st.composite
def draw_problem(draw, kinds=(gd.LeastSquares, gd.Logistic)):
    rng = draw(rngs)
    kind = draw(st.sampled_from(kinds))
    X = rng.normal(size=(draw(st.integers(2, 30)), draw(st.integers(1, 5))))
    y = rng.normal(size=len(X))
    problem = kind(X, y > 0 if kind is gd.Logistic else y, intercept=draw(st.booleans()))
    return problem, rng.normal(size=len(problem.names))


def estimate_derivatives(function, theta, h=1e-5):
    offsets = h * np.eye(len(theta))
    differences = [function(theta + offset) - function(theta - offset) for offset in offsets]
    return np.array(differences) / (2 * h)


@given(draw_problem())
def test_derivatives_match_finite_differences(drawn):
    problem, theta = drawn
    assert problem.gradient(theta) == approx(estimate_derivatives(problem.cost, theta), abs=1e-7)
    assert problem.hessian(theta) == approx(estimate_derivatives(problem.gradient, theta), abs=1e-7)


@pytest.mark.parametrize("landscape", LANDSCAPES.values(), ids=LANDSCAPES)
def test_landscapes(landscape):
    points = np.random.default_rng(0).uniform(
        *np.transpose(landscape.window), (3, 4, len(landscape.window))
    )
    for theta, gradient in zip(points[1], landscape.gradient(points)[1], strict=True):
        assert gradient == approx(estimate_derivatives(landscape.cost, theta), rel=1e-6, abs=1e-6)
    for minimum in landscape.minima:
        assert landscape.gradient(minimum) == approx(0, abs=1e-7)
        assert np.linalg.eigvalsh(estimate_derivatives(landscape.gradient, minimum)).min() > 0


@given(draw_problem(kinds=[gd.LeastSquares]), st.floats(0.01, 0.999), st.floats(1.01, 50))
def test_the_boundary_is_two_over_L(drawn, below, above):
    problem, start = drawn
    stable = gd.descend(problem, start, below * problem.max_stable_lr, 200)
    assert not stable.diverged and (np.diff(stable.costs) < 1e-12).all()
    assert gd.descend(problem, start, above * problem.max_stable_lr, 600).diverged


@given(st.integers(1, 60), st.integers(1, 70), st.booleans(), st.integers(0, 99))
def test_each_sample_appears_once_an_epoch(samples, batch_size, shuffle, seed):
    batches = []
    recording_problem = gd.Function(
        lambda theta, X, y: 0,
        lambda theta, X, y: batches.append((X, y)) or theta,
        data=(np.arange(samples), -np.arange(samples)),
    )
    updates = -(-samples // batch_size)
    trace = gd.descend(
        recording_problem, 0, 0.1, 3 * updates, batch_size=batch_size, shuffle=shuffle, seed=seed
    )
    rows, targets = map(np.concatenate, zip(*batches, strict=True))
    assert (rows == -targets).all()
    assert (np.sort(rows.reshape(3, samples)) == np.arange(samples)).all()
    assert trace.epochs == approx(np.cumsum([0, *(len(X) for X, _ in batches)]) / samples)


def test_each_epoch_is_shuffled_anew():
    first, second = islice(generate_batches(20, 20, True, 0), 2)
    assert list(first) != list(second)


@given(draw_problem(), st.sampled_from(OPTIMIZERS), st.sampled_from([None, 1, 4]))
def test_a_sweep_equals_its_runs(drawn, optimizer, batch_size):
    problem, start = drawn
    starts = np.array([start, -start, 2 * start])
    rates = np.array([[0.001], [0.02]])
    sweep = gd.descend(problem, starts, lambda i: rates / (1 + i), 9, optimizer, batch_size)
    one = gd.descend(problem, starts[2], lambda i: 0.02 / (1 + i), 9, optimizer, batch_size)
    assert sweep.thetas.shape == (10, 2, 3, len(start)) and sweep.diverged.shape == (2, 3)
    assert sweep.thetas[:, 1, 2] == approx(one.thetas, abs=1e-7)
    assert sweep.costs[:, 1, 2] == approx([problem.cost(t) for t in one.thetas], abs=1e-7)


def test_an_optimizer_keyword_can_be_swept():
    ravine = gd.landscapes.ravine
    sweep = gd.descend(ravine, (-5, -2), 0.1, 20, gd.momentum, beta=[0, 0.5])
    assert sweep.theta[0] == approx(gd.descend(ravine, (-5, -2), 0.1, 20).theta)
    assert sweep.theta[1] == approx(
        gd.descend(ravine, (-5, -2), 0.1, 20, gd.momentum, beta=0.5).theta
    )


@given(draw_problem(kinds=[gd.LeastSquares]))
def test_the_solution_has_no_slope(drawn):
    problem, _ = drawn
    assert problem.gradient(problem.solution) == approx(0, abs=1e-8)


def test_the_solution_survives_wild_units():
    X = np.random.default_rng(0).normal(size=(10_000, 2)) * [1e9, 1e-9]
    assert gd.LeastSquares(X, 3 + X @ [2e-9, 5e9]).solution == approx([3, 2e-9, 5e9], rel=1e-9)


def test_batch_costs_are_what_each_update_saw():
    x, y = gd.data.running_example()
    trace = gd.descend(gd.LeastSquares(x, y, False), 1, 0.01, 3, batch_size=1, shuffle=False)
    assert trace.batch_costs == approx((trace.thetas[:-1, 0] * x - y) ** 2)


@given(rngs, st.floats(0.01, 1))
def test_ema_is_a_weighted_sum(rng, weight):
    values = rng.normal(size=12)
    weights = weight * (1 - weight) ** np.arange(11, -1, -1)
    weights[0] = (1 - weight) ** 11
    assert gd.ema(values, weight)[[0, -1]] == approx([values[0], weights @ values], abs=1e-12)


def test_log_loss_is_finite_for_huge_scores():
    problem = gd.Logistic([1000, -1000], [1, 0], intercept=False)
    assert (problem.cost(1), problem.cost(-1)) == (0, 1000)
    assert problem.gradient(-1) == approx([-1000])


@pytest.mark.parametrize("kind", [gd.LeastSquares, gd.Logistic])
def test_costs_never_build_steps_by_rows(kind):
    x = np.random.default_rng(0).normal(size=20_000)
    trace = gd.descend(kind(x, x > 0), 0, 0.1, 1000, batch_size=8)
    tracemalloc.start()
    assert trace.costs[-1] < trace.costs[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 20_000 * 8 / 5


def test_searches_close_in_on_the_closed_form():
    problem = gd.LeastSquares(*gd.data.penguins())
    bounds = [(0, 6), (-1, 2)]
    grid = gd.grid_search(problem, bounds, 61)
    assert grid.evaluations == 61**2 and grid.theta == approx(problem.solution, abs=0.1)
    assert gd.coarse_to_fine(problem, bounds, 9, 8).theta == approx(problem.solution, abs=1e-3)
    assert gd.random_search(problem, bounds, 5000).theta == approx(problem.solution, abs=0.1)
