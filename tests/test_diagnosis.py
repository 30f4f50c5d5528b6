import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gdlib as gd
from tests.support import hard_runs, planted_runs

OPTIMIZERS = [gd.gradient_descent, gd.momentum, gd.nesterov, gd.adagrad, gd.rmsprop, gd.adam]
PENGUINS = gd.LeastSquares(*gd.data.penguins())
PARABOLA = gd.Function(lambda t: t @ t, lambda t: 2 * t)


def diagnose_run(*args, **kwargs):
    return gd.diagnose(gd.descend(*args, **kwargs))


def build_house_problem():
    rng = np.random.default_rng(0)
    X = np.c_[rng.uniform(800, 3500, 50), rng.integers(1, 6, 50)]
    return gd.LeastSquares(X, X @ [150, 10_000] + rng.normal(0, 10_000, 50))


def build_relu_network(omit_relu_derivative=False):
    """A ReLU network of 2,100 parameters on pixel-like inputs, and a random start."""
    rng = np.random.default_rng(0)
    X = rng.random((120, 20)) * (rng.random((120, 20)) < np.geomspace(0.02, 1, 20))

    def cost(t, X, y):
        return np.mean((np.maximum(X @ t[100:].reshape(20, 100), 0) @ t[:100] - y) ** 2)

    def gradient(t, X, y):
        hidden = np.maximum(X @ t[100:].reshape(20, 100), 0)
        error = 2 * (hidden @ t[:100] - y) / len(y)
        back = np.outer(error, t[:100]) * (1 if omit_relu_derivative else hidden > 0)
        return np.r_[error @ hidden, (X.T @ back).ravel()]

    return gd.Function(cost, gradient, data=(X, np.sin(X.sum(axis=1)))), rng.normal(0, 0.2, 2100)


@pytest.mark.parametrize("steps", [1, 10, 100, 5000])
def test_a_rate_just_above_the_limit_is_blamed_before_the_scaling(steps):
    x = np.arange(100)
    result = diagnose_run(gd.LeastSquares(x, 2 * x + 1), 0, 5e-4, steps)
    assert result.causes == ["diverged", "unscaled features"]
    assert "2/L = 0.000304" in str(result)
    assert not result.retry().diverged


def test_floor_area_beside_a_room_count():
    problem = build_house_problem()
    result = gd.diagnose(gd.descend(problem, 0, 1e-3, 100), names=["area", "rooms"])
    assert result.causes == ["unscaled features", "diverged"]
    assert "area has mean" in str(result)
    assert f"{problem.condition_number:.2g}" in str(result)
    assert result.retry().costs[-1] == pytest.approx(problem.cost(problem.solution))


def test_a_stable_rate_that_is_slow_is_blamed_on_the_units():
    problem = build_house_problem()
    assert diagnose_run(problem, 0, problem.max_stable_lr / 2, 1000).causes == ["unscaled features"]


def test_constant_and_repeated_columns_are_not_poor_scaling():
    x, y = gd.data.penguins()
    problem = gd.LeastSquares(np.c_[x, x, np.ones_like(x)], y)
    assert diagnose_run(problem, 0, 1, 50).causes == ["diverged"]


def test_a_wrong_gradient_has_no_rate_to_offer():
    result = diagnose_run(gd.Function(lambda t: t @ t, lambda t: -2 * t), [1, 2], 0.1, 100)
    assert result.causes == ["wrong gradient", "diverged"]
    assert result.changes == {}
    with pytest.raises(ValueError, match="check its sign"):
        result.retry()


def test_a_gradient_that_is_wrong_only_on_batches():
    x, y = gd.data.penguins()
    problem = gd.Function(
        lambda t, X, y: np.mean((t[0] * X - y) ** 2),
        lambda t, X, y: 2 * (t[0] * X - y) @ X / len(x),
        data=(x, y),
    )
    assert diagnose_run(problem, 0, 0.05, 200).causes == ["converged"]
    assert diagnose_run(problem, 0, 0.05, 200, batch_size=8).causes == ["wrong gradient"]


@pytest.mark.parametrize(
    "cost, gradient",
    [
        (lambda t: abs(t).sum(), np.sign),
        (lambda t: np.maximum(t, 0).sum(), lambda t: t > 0),
        (lambda t: np.float32(t @ t + 3), lambda t: 2 * t),
        (lambda t: t @ t + 1e9, lambda t: 2 * t),
        (lambda t: np.sin(300 * t).sum(), lambda t: 300 * np.cos(300 * t)),
        (lambda t: t[1] - math.log(t[1]), lambda t: [0, 1 - 1 / t[1]]),
    ],
)
def test_kinks_rounding_and_edges_are_not_a_wrong_gradient(cost, gradient):
    result = diagnose_run(gd.Function(cost, gradient), [0, 0.005], 1e-4, 20)
    assert "wrong gradient" not in result.causes


def test_a_network():
    problem, start = build_relu_network()
    assert diagnose_run(problem, start, 0.05, 200, batch_size=16).healthy
    assert diagnose_run(problem, start, 1e-6, 50).causes[0] == "rate too small"
    assert diagnose_run(problem, 0 * start, 0.05, 50).causes == ["plateau or saddle"]
    assert diagnose_run(*build_relu_network(omit_relu_derivative=True), 0.01, 5).causes == [
        "wrong gradient"
    ]


def test_sgd_diverges_below_the_batch_limit():
    lr = 0.8 * PENGUINS.max_stable_lr
    assert diagnose_run(PENGUINS, 0, lr, 1000).causes == ["converged"]
    result = diagnose_run(PENGUINS, 0, lr, 1000, batch_size=1)
    assert result.causes == ["diverged"]
    assert "batch of 1" in str(result)
    assert not result.retry().diverged


@pytest.mark.parametrize(
    "cause, problem, start, lr, steps",
    [
        ("converged", gd.landscapes.two_valleys, 1.5, 0.05, 200),  # the shallow one
        ("converged", PENGUINS, PENGUINS.solution, 0.1, 0),
        ("still descending", gd.landscapes.rosenbrock, [-1.2, 1], 1e-3, 300),
        ("still descending", PENGUINS, 0, 0.1, 1),
        ("rate too small", PENGUINS, 0, 0, 300),
        ("rate too small", gd.landscapes.himmelblau, 0, 1e-6, 100),  # on ground that curves down
        ("oscillating", PARABOLA, 1, 1, 100),
        ("plateau or saddle", gd.landscapes.saddle, [1, 0], 0.1, 300),
        ("schedule died early", PENGUINS, 0, gd.schedules.exponential(0.02, 5), 300),
        ("separable classes", gd.Logistic([1, 2, 3, 4], [0, 0, 1, 1]), 0, 0.5, 500),
        ("unclear", PENGUINS, 0, 0.1, 0),
        ("unclear", gd.Function(lambda t: t[0], lambda t: [1]), 0, 0.1, 100),
    ],
)
def test_known_runs(cause, problem, start, lr, steps):
    assert diagnose_run(problem, start, lr, steps).causes == [cause]


@pytest.mark.parametrize("distance", [4, 7, 10, 40])
def test_a_plateau_is_not_a_minimum(distance):
    well = gd.Function(lambda t: 1 - np.exp(-t @ t), lambda t: 2 * t * np.exp(-t @ t))
    assert diagnose_run(well, [distance, 1], 0.2, 100).causes == ["plateau or saddle"]


def test_no_rate_is_offered_for_a_cost_without_a_minimum():
    result = diagnose_run(gd.Function(lambda t: -t @ t, lambda t: -2 * t), 1, 0.1, 100)
    assert result.causes == ["diverged"]
    assert result.changes == {}


def test_an_optimizer_of_the_students_own():
    def step_uphill(gradient, theta, rates):
        return [theta := theta + lr * gradient(theta) for lr in rates]

    def take_newton_steps(gradient, theta, rates, hessian):
        return [theta := theta - np.linalg.solve(hessian(theta), gradient(theta)) for _ in rates]

    assert "against the gradient" in str(diagnose_run(PENGUINS, 0, 0.1, 50, step_uphill))
    problem = build_house_problem()
    assert diagnose_run(problem, 0, 1, 3, take_newton_steps, hessian=problem.hessian).causes == [
        "converged"
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("batch_size", [None, 4])
def test_any_run_gets_a_readable_answer(optimizer, batch_size):
    x, y = gd.data.penguins()
    for problem in PENGUINS, gd.Logistic(x, y > 4), build_house_problem():
        for steps in 0, 1, 3, 30:
            for lr in 0, 0.01, 1e200:
                result = diagnose_run(problem, 0, lr, steps, optimizer, batch_size)
                assert set(result.causes) <= {*planted_runs.CAUSES, "unclear"}
                assert not {"nan", "inf"} & set(str(result).replace(".", " ").split())


def test_retry_keeps_the_seed():
    trace = gd.descend(PENGUINS, 0, 0.001, 60, batch_size=8, seed=7)
    result = gd.diagnose(trace)
    expected = gd.descend(
        PENGUINS, 0, **{"lr": 0.001, "steps": 60} | result.changes, batch_size=8, seed=7
    )
    assert (result.retry().thetas == expected.thetas).all()


@pytest.mark.parametrize(
    "scenario, expected_text",
    [
        (hard_runs.run_xor_from_zeros, "slope of exactly zero"),
        (hard_runs.run_dead_units, "dead"),
        (hard_runs.run_equal_weights, "began equal"),
        (hard_runs.run_log_of_zero, "logaddexp"),
    ],
)
def test_the_reason_is_given(scenario, expected_text):
    assert expected_text in str(gd.diagnose(scenario(np.random.default_rng(1))))


def test_a_log_of_zero_is_not_divergence():
    trace = hard_runs.run_log_of_zero(np.random.default_rng(0))
    assert not trace.diverged and "no longer a finite number" in repr(trace)


def test_rescaling_solves_a_curve_fit_in_its_own_units():
    from scipy.optimize import minimize

    problem = hard_runs.build_enzyme_fit(np.random.default_rng(0))
    best = minimize(problem.cost, [200, 0.06], method="Nelder-Mead").x
    assert diagnose_run(problem, [100, 0.1], 1e-6, 2000).retry().theta == pytest.approx(
        best, rel=1e-3
    )


def test_a_local_minimum_says_that_it_is_one():
    assert "only local" in str(diagnose_run(gd.landscapes.two_valleys, 1.5, 0.05, 200))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from([PENGUINS, build_house_problem(), gd.landscapes.himmelblau]),
    st.sampled_from([*OPTIMIZERS, gd.adamw]),
    st.floats(-7, 1),
    st.sampled_from([1, 5, 40, 200]),
)
def test_one_meaning_of_diverged_and_no_harmful_advice(problem, optimizer, exponent, steps):
    trace = gd.descend(problem, 0, 10**exponent, steps, optimizer)
    result = gd.diagnose(trace)
    assert ("diverged" in result.causes) == trace.diverged
    if result.changes and not result.healthy:
        assert result.retry().costs[-1] < np.fmin(trace.costs[0], trace.costs[-1])


def test_names_stay_text_in_html():
    result = gd.diagnose(
        gd.descend(build_house_problem(), 0, 1e-3, 100), names=["<b>$area$", "房间"]
    )
    html = result._repr_html_()
    assert "<b>" not in html and "$area$" not in html and "房间" in html
    assert "<b>$area$" in str(result) == repr(result)


def test_every_documented_call_form():
    trace = gd.descend(build_house_problem(), 0, 1e-3, 100)
    names = ["area", "rooms"]
    expected = str(gd.diagnose(trace, names=names))
    assert "area has mean" in expected
    assert str(gd.diagnose(trace, names)) == str(gd.diagnose(trace=trace, names=names)) == expected
    losses = np.geomspace(2, 0.5, 30)
    by_keyword = gd.diagnose(losses=losses, validation=losses, guessing=2)
    assert str(gd.diagnose(losses, losses, 2)) == str(by_keyword)


def test_the_two_forms_cannot_be_mixed():
    trace = gd.descend(PENGUINS, 0, 0.1, 10)
    with pytest.raises(TypeError, match="not to a trace"):
        gd.diagnose(trace, guessing=1)
    with pytest.raises(TypeError, match="not to a trace"):
        gd.diagnose(trace, validation=[3.0, 2.0])
    with pytest.raises(TypeError, match="does not apply to losses"):
        gd.diagnose([3, 2, 1], names=["x"])
    with pytest.raises(TypeError, match="takes one run"):
        gd.diagnose()


def test_diagnosing_least_squares_does_not_wait_for_scipy_to_import():
    code = """
import sys, gdlib as gd
gd.diagnose(gd.descend(gd.LeastSquares([1, 2, 4], [1, 3, 4]), 0, 0.05, 500))
assert not {"scipy.optimize", "scipy.stats"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_bad_arguments():
    with pytest.raises(ValueError, match="sweep of 2"):
        diagnose_run(PENGUINS, 0, [0.1, 0.2], 10)
    with pytest.raises(TypeError, match="gd.descend"):
        gd.diagnose(PENGUINS)
    with pytest.raises(ValueError, match="names has length 2"):
        gd.diagnose(gd.descend(PENGUINS, 0, 0.1, 10), names=["a", "b"])


def test_a_long_run_on_many_rows_is_not_costed_at_every_step():
    x = np.random.default_rng(0).normal(size=1_000_000)
    trace = gd.descend(gd.LeastSquares(x, 2 * x + np.sin(99 * x)), 0, 0.2, 2000, batch_size=2)
    assert gd.diagnose(trace).causes == ["noise floor"]
    assert "costs" not in vars(trace)


@pytest.mark.parametrize("cause", planted_runs.CAUSES)
@pytest.mark.parametrize("families", planted_runs.FAMILIES)
def test_planted_causes_are_named_and_fixed(families, cause):
    for seed in range(2):
        case = planted_runs.plant_cause(cause, planted_runs.FAMILIES[families], seed)
        result = gd.diagnose(case.trace)
        assert result.causes[0] == cause
        assert cause not in planted_runs.RETRYABLE_CAUSES or planted_runs.is_fixed_by_retry(
            case, result
        )


@pytest.mark.parametrize("scenario", hard_runs.SCENARIOS, ids=lambda scenario: scenario.__name__)
def test_networks_and_borderline_runs(scenario):
    trace = scenario(np.random.default_rng(0))
    result = gd.diagnose(trace)
    assert result.causes[0] in scenario.causes
    assert ("diverged" in result.causes) == trace.diverged
    assert not hard_runs.is_worse_after_retry(trace, result)


@pytest.mark.parametrize(
    "optimizer, limit_factor",
    [(gd.gradient_descent, 1), (gd.momentum, 1.9), (gd.nesterov, 1.9 / 2.8)],
)
def test_diverged_follows_the_theory(optimizer, limit_factor):
    ratios = np.array([0.01, 0.1, 0.5, 0.9, 0.999, 1.01, 1.1, 2, 100])
    trace = gd.descend(PENGUINS, 0, ratios * limit_factor * PENGUINS.max_stable_lr, 500, optimizer)
    assert trace.diverged.tolist() == (ratios > 1).tolist()


def test_a_climb_from_far_below_the_start_is_divergence():
    trace = gd.descend(gd.landscapes.ravine, [-5, 1e-3], 0.53, 50)
    assert trace.costs[-1] < trace.costs[0]
    assert trace.diverged


@pytest.mark.parametrize("optimizer", [gd.adagrad, gd.rmsprop, gd.adam])
@pytest.mark.parametrize("name", ["ravine", "himmelblau", "saddle"])
def test_a_flare_of_an_adaptive_method_is_not_divergence(optimizer, name):
    problem = getattr(gd.landscapes, name)
    trace = gd.descend(problem, [-4, -2], np.geomspace(1e-3, 0.5, 30), 300, optimizer)
    assert not any(trace.until(step).diverged.any() for step in range(0, 300, 5))


@pytest.mark.parametrize("batch_size", [1, 16])
def test_jitter_is_not_divergence(batch_size):
    rates = np.geomspace(1e-4, 0.05, 20)
    trace = gd.descend(PENGUINS, PENGUINS.solution, rates, 300, batch_size=batch_size)
    assert not any(trace.until(step).diverged.any() for step in range(0, 300, 5))
