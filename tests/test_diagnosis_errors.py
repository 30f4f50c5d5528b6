"""Diagnosis tolerates errors of the user's code at the points it tries, but none of gdlib's."""

import math

import numpy as np
import pytest

import gdlib as gd
from gdlib.diagnosis.measurements import measure_run
from gdlib.diagnosis.probe import CostProbe
from gdlib.diagnosis.trials import run_trial

LINE = gd.LeastSquares([1, 2, 3], [2, 4, 7])


def measure_descent(*arguments, **options):
    with np.errstate(all="ignore"):
        return measure_run(gd.descend(*arguments, **options))


def test_an_internal_error_in_a_trial_is_raised():
    with pytest.raises(ValueError, match="start has length 3"):
        run_trial(measure_descent(LINE, 0, 0.01, 5), {"start": np.zeros(3)})


@pytest.mark.parametrize("method", [CostProbe.cost, CostProbe.gradient])
def test_an_internal_error_in_a_probe_is_raised(method):
    with pytest.raises(ValueError, match="theta has length 3"):
        method(CostProbe(LINE), np.zeros(3))


@pytest.mark.parametrize(
    "cost",
    [lambda t: t[0] - math.log(t[0]), lambda t: t[0] - math.log(t[0]) if t[0] > 0 else None],
    ids=["raises", "returns None"],
)
def test_a_cost_may_be_undefined_where_a_trial_goes(cost):
    run = measure_descent(gd.Function(cost), 5, 0.1, 5)
    assert run_trial(run, {"lr": 100}) == np.inf
    assert np.isnan(run.probe.cost(np.array([-1.0])))


def test_the_users_optimizer_may_fail_in_a_trial():
    def descend_with_singular_solve(gradient, theta, rates):
        for lr in rates:
            theta = theta - lr * np.linalg.solve((1 - lr) * np.eye(2), gradient(theta))
            yield theta

    run = measure_descent(LINE, 0, 0.01, 5, descend_with_singular_solve)
    assert run_trial(run, {"lr": 1}) == np.inf


def test_a_built_in_optimizer_may_overflow_in_a_trial():
    run = measure_descent(LINE, 0, 0.01, 5, gd.adam, beta2=999.0)
    assert run_trial(run, {"steps": 200}) == np.inf


@pytest.mark.parametrize(
    "changes",
    [{"lr": np.nan}, {"lr": np.inf}, {"lr": -1}, {"start": np.full(2, np.inf)}, {"steps": 10**9}],
)
def test_a_trial_that_descend_would_refuse_is_skipped(changes):
    assert run_trial(measure_descent(LINE, 0, 0.01, 5), changes) == np.inf
