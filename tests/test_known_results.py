"""Numbers that come from elsewhere: algebra, published courses, PyTorch and scikit-learn."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import gdlib as gd

PEERS = json.loads((Path(__file__).parent / "reference" / "peers.json").read_text())
RUNNING = gd.LeastSquares([1, 2, 3], [2, 4, 6], intercept=False)
x, y = gd.data.penguins()
PROBLEMS = {
    "penguins": gd.LeastSquares(x, y),
    "heavy": gd.Logistic(x, y > 4.2),
    "rosenbrock": gd.landscapes.rosenbrock,
}


def test_running_example():
    assert RUNNING.cost(1) == approx(14 / 3) and RUNNING.gradient(1) == approx([-28 / 3])
    assert RUNNING.max_stable_lr == approx(3 / 14)
    assert gd.descend(RUNNING, 1, 3 / 28, 1).theta == approx([2])
    assert gd.descend(RUNNING, 1, 0.01, 100).theta == approx([1.9999444396553017], abs=1e-14)
    in_order = gd.descend(RUNNING, 1, 0.01, 300, batch_size=1, shuffle=False)
    assert in_order.theta == approx([1.9999999999999236], abs=2e-15)


def test_andrew_ngs_lab():
    trace = gd.descend(gd.LeastSquares([1, 2], [300, 500]), 0, 0.005, 10_000)
    assert trace.theta == approx([100.0116, 199.9929], abs=5e-5)


def test_dive_into_deep_learning():
    square = gd.Function(lambda w: w**2, lambda w: 2 * w)
    assert gd.descend(square, 10, [0.2, 1.1], 10).theta[:, 0] == approx(
        [0.060466, 61.917364], abs=5e-7
    )
    trace = gd.descend(gd.landscapes.ravine, (-5, -2), 0.6, 20, gd.momentum, beta=0.5)
    assert trace.theta == approx([0.007188, 0.002553], abs=5e-7)


def test_penguins():
    penguins = PROBLEMS["penguins"]
    assert penguins.solution == approx(np.polyfit(x, y, 1)[::-1])
    assert (round(penguins.condition_number, 1), round(penguins.max_stable_lr, 3)) == (6.6, 0.276)
    assert gd.descend(penguins, 0, 0.7 * penguins.max_stable_lr, 3420, batch_size=1).diverged


@pytest.mark.parametrize("run", PEERS["runs"], ids=lambda r: f"{r['optimizer']}-{r['problem']}")
def test_optimizers_match_pytorch(run):
    path = np.array(run["every_12th"])
    rates = gd.schedules.inverse_time(run["lr"], 50)
    trace = gd.descend(PROBLEMS[run["problem"]], path[0], rates, 60, getattr(gd, run["optimizer"]))
    assert trace.thetas[::12] == approx(path, abs=1e-9)


def test_logistic_matches_scikit_learn():
    problem = PROBLEMS["heavy"]
    peer = PEERS["logistic"]
    theta = gd.descend(problem, 0, 1, 3000).theta
    assert theta == approx(peer["theta"], abs=1e-9)
    assert problem.cost(theta) == approx(peer["cost"], abs=1e-12)
    assert problem.predict(theta, x[:5]) == approx(peer["first_probabilities"], abs=1e-9)


def test_softmax_matches_scikit_learn():
    table = gd.data.penguin_table()
    peer = PEERS["softmax"]
    raw = np.c_[table["flipper_length_mm"], table["bill_length_mm"]]
    X = gd.Scaler(raw)(raw)
    problem = gd.Softmax(X, np.unique(table["species"], return_inverse=True)[1])
    theta = gd.descend(problem, 0, problem.max_stable_lr, 2000, gd.nesterov, beta=0.95).theta
    assert problem.weights(theta) == approx(np.array(peer["weights"]), abs=1e-6)
    assert problem.cost(theta) == approx(peer["cost"], abs=1e-12)
    expected = np.array(peer["every_50th_probabilities"])
    assert problem.predict(theta, X[::50]) == approx(expected, abs=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_softmax_derivatives_agree_with_differences_on_stacks_and_batches(seed):
    rng = np.random.default_rng(seed)
    features = rng.integers(1, 5)
    classes = rng.integers(2, 6)
    X = rng.normal(size=(30, features))
    labels = rng.integers(classes, size=30)
    problem = gd.Softmax(X, labels, intercept=bool(seed % 2), classes=classes)
    thetas = rng.normal(size=(2, 3, len(problem.names)))
    rows = np.array([4, 9, 1])
    slopes = gd.Function(lambda theta: problem.cost(theta, rows)).gradient(thetas)
    assert problem.gradient(thetas, rows) == approx(slopes, abs=1e-7)
    first_row = gd.Function(lambda theta: problem.gradient(theta)[0]).gradient(thetas)
    assert problem.hessian(thetas)[..., 0, :] == approx(first_row, abs=1e-7)
    assert np.linalg.eigvalsh(problem.hessian(thetas)).max() <= 2 / problem.max_stable_lr
    assert problem.cost(0) == approx(np.log(classes))
    assert np.isfinite(problem.cost(1e6 * thetas)).all()


def test_a_function_without_a_gradient_descends_as_the_formula_does():
    valley = gd.landscapes.rosenbrock
    for vectorized in (False, True):
        bare = gd.Function(valley.cost, vectorized=vectorized)
        runs = [gd.descend(p, [-1.2, 1.5], [1e-3, 5e-4], 50).thetas for p in (bare, valley)]
        assert runs[0] == approx(runs[1], abs=1e-7)
    line = gd.Function(lambda t, x, y: np.mean((t[0] + t[1] * x - y) ** 2), data=(x, y))
    runs = [gd.descend(p, [0, 0], 0.05, 50, batch_size=8) for p in (line, PROBLEMS["penguins"])]
    assert runs[0].thetas == approx(runs[1].thetas, abs=1e-7)


def test_differences_suit_large_and_small_parameters():
    problem = gd.Function(lambda t: np.log(t[0]) + np.log(t[1]))
    assert problem.gradient([2e7, 1e-3]) == approx([5e-8, 1e3], rel=1e-6)
