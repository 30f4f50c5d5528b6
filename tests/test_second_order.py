import numpy as np
import pytest
from pytest import approx

import gdlib as gd
from gdlib.second_order import CurvatureWarning

pytestmark = pytest.mark.filterwarnings("error")

FLIPPER, MASS = gd.data.penguins()
PENGUINS = gd.LeastSquares(FLIPPER, MASS)
PARABOLA = gd.Function(lambda w: 5 * w**2, lambda w: 10 * w)


def run_backtracking(problem, start, lr, steps, **options):
    options.setdefault("cost", problem.cost)
    return gd.descend(problem, start, lr, steps, gd.backtracking, **options)


def run_newton(problem, start, lr, steps, hessian=None, **options):
    hessian = hessian or problem.hessian
    return gd.descend(problem, start, lr, steps, gd.newton, hessian=hessian, **options)


def saddle_hessian(theta):
    return [[1, 0], [0, 3 * theta[1] ** 2 - 1]]


@pytest.mark.parametrize(
    ("options", "rate"), [({}, 1 / 8), ({"c": 0.6}, 1 / 16), ({"shrink": 0.3}, 0.09)]
)
def test_backtracking_takes_the_first_rate_below_its_limit(options, rate):
    # On a parabola of curvature L, the test passes for rates up to 2(1 - c)/L.
    assert run_backtracking(PARABOLA, 1, 1, 4, **options).thetas[:, 0] == approx(
        (1 - 10 * rate) ** np.arange(5)
    )


def test_a_rate_that_passes_is_plain_descent():
    expected = gd.descend(PENGUINS, 0, 0.05, 20)
    assert (run_backtracking(PENGUINS, 0, 0.05, 20).thetas == expected.thetas).all()


@pytest.mark.parametrize("lr", [1, 1e30])
def test_backtracking_never_climbs(lr):
    run = run_backtracking(gd.landscapes.rosenbrock, (-1.2, 1), lr, 30)
    assert (np.diff(run.costs) < 0).all()
    assert run_backtracking(PENGUINS, 0, lr, 150).theta == approx(PENGUINS.solution, abs=1e-6)


def test_backtracking_backs_out_of_nan():
    problem = gd.Function(lambda w: w - np.log(w), lambda w: 1 - 1 / w)
    assert run_backtracking(problem, 5, 100, 40).theta == approx(1)


def test_backtracking_always_ends():
    uphill = gd.Function(lambda w: w, lambda w: -np.ones(1))
    assert run_backtracking(uphill, 0, 1, 3, shrink=0.999999).theta == 0
    assert run_backtracking(PARABOLA, 0, 1, 3).theta == 0
    assert run_backtracking(gd.Function(lambda w: w, lambda w: w * np.nan), 1, 1, 3).diverged


@pytest.mark.parametrize("x", [FLIPPER, 190 + 10 * FLIPPER, 1e-12 * FLIPPER, 1e12 * FLIPPER])
def test_newton_solves_least_squares_in_one_step_in_any_units(x):
    problem = gd.LeastSquares(x, MASS)
    assert run_newton(problem, 0, 1, 1).theta == approx(problem.solution, rel=1e-9, abs=0)
    assert run_newton(problem, 0, 0.5, 3).theta == approx(7 / 8 * problem.solution, rel=1e-9, abs=0)


def test_newton_is_herons_rule_for_a_square_root():
    cubic = gd.Function(lambda w: w**3 / 3 - 2 * w, lambda w: w**2 - 2)
    assert run_newton(cubic, 1, 1, 3, lambda w: 2 * w).thetas[1:, 0] == approx(
        [3 / 2, 17 / 12, 577 / 408]
    )


def test_newton_fits_a_logistic_model():
    problem = gd.Logistic(FLIPPER, MASS > 4)
    assert problem.gradient(run_newton(problem, 0, 1, 8).theta) == approx(0, abs=1e-12)


@pytest.mark.parametrize("extra", [FLIPPER, 0.3 * FLIPPER + 0.7, 0 * FLIPPER, 0 * FLIPPER + 0.1])
def test_a_singular_hessian_is_explained_once_and_the_fit_is_found(extra):
    problem = gd.LeastSquares(np.column_stack([FLIPPER, extra]), MASS)
    with pytest.warns(CurvatureWarning, match="singular") as caught:
        run = run_newton(problem, 0, 1, 3)
    assert len(caught) == 1 and abs(run.theta).max() < 100
    assert run.costs[1:] == approx(PENGUINS.cost(PENGUINS.solution))


def test_an_indefinite_hessian_is_explained_and_leads_to_the_saddle():
    arguments = gd.landscapes.saddle, (1, 0.3), 1, 6, saddle_hessian
    with pytest.warns(CurvatureWarning, match="saddle"):
        assert run_newton(*arguments).theta == approx(0)
    assert run_newton(*arguments, warn=False).theta == approx(0)


def test_a_hessian_that_is_not_finite_is_a_diverged_run():
    assert run_newton(PENGUINS, 0, 1, 3, lambda theta: np.full((2, 2), np.nan)).diverged


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("method", [run_backtracking, run_newton])
@pytest.mark.parametrize("problem", [PENGUINS, gd.Logistic(FLIPPER, MASS > 4)])
def test_a_sweep_is_its_single_runs(problem, method, vectorized):
    starts = np.array([[0.1, 0.2], [-1, 1]])
    rates = np.array([0.1, 0.5, 0.9])
    sweep = method(problem, starts, rates[:, None], 5, vectorized=vectorized)
    for i, j in np.ndindex(3, 2):
        assert sweep.thetas[:, i, j] == approx(method(problem, starts[j], rates[i], 5).thetas)


def test_a_sweep_of_a_keyword_or_with_a_plain_hessian():
    assert run_backtracking(PARABOLA, 1, 1, 1, c=[0.1, 0.6]).theta[:, 0] == approx([-0.25, 0.375])
    run = run_newton(gd.landscapes.saddle, [[1, 2], [1, -2]], 1, 9, saddle_hessian)
    assert run.theta == approx(np.array([[0, 1], [0, -1]]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: run_backtracking(PENGUINS, 0, 1, 1, shrink=1), "shrink must lie between"),
        (lambda: run_backtracking(PENGUINS, 0, 1, 1, c=0), "c must lie between"),
        (lambda: run_backtracking(PENGUINS, 0, 1, 1, cost=3.0), "must be a function"),
        (lambda: run_backtracking(PENGUINS, 0, 1, 1, cost=lambda theta: theta), "a single number"),
        (lambda: run_backtracking(PENGUINS, 0, 1, 1, batch_size=5), "cannot go with"),
        (lambda: run_newton(PENGUINS, 0, 1, 1, lambda theta: None), "returned None"),
        (lambda: run_newton(PENGUINS, 0, 1, 1, lambda theta: theta), r"shape \(2, 2\) is needed"),
        (lambda: gd.descend(PENGUINS, 0, 1, 1, gd.newton, hessian=np.eye(2)), "no brackets"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
