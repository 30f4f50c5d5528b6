from fractions import Fraction

import numpy as np
from pytest import approx

import gdlib as gd


def test_the_factor(lesson):
    assert lesson.bowl.hessian().item() == approx(28 / 3)
    for lr in lesson.stops.values():
        errors = lesson.moved("six_ways", lr=lr).thetas[:, 0] - 2
        assert errors == approx(-((1 - lr * 28 / 3) ** np.arange(21)), abs=1e-9)
    assert lesson.moved("six_ways", lr=0.21).costs[-1] < lesson.bowl.cost(1)
    assert lesson.moved("six_ways", lr=0.22).diverged
    close_run = lesson.moved("six_ways", lr=0.25, start=1.99)
    assert close_run.diverged
    for lr, factor in [("3/28", 0), ("3/14", -1)]:
        errors = lesson.moved("six_ways", lr=lr).thetas[:, 0] - 2
        assert errors[1] / errors[0] == approx(factor, abs=1e-12)
    L = lesson.bowl.hessian().item()
    limit = lesson.bowl.max_stable_lr
    one_step, bouncing = (
        Fraction(lr).limit_denominator(99).as_integer_ratio() for lr in (1 / L, limit)
    )
    lesson.says(np.floor(100 * limit) / 100, np.ceil(100 * limit) / 100)
    lesson.says(lesson.x, lesson.y)
    close_start = close_run.thetas[0, 0]
    lesson.given(close_start)
    lesson.says(close_run.rates[0], close_start, 1 / (2 - close_start))
    lesson.says(0.25, 1.99, one_step, bouncing)
    lesson.says(lesson.x**2, Fraction(L).limit_denominator(99).as_integer_ratio())
    lesson.says(0.01, 0.06, one_step, 0.18, bouncing, 0.22, -1, limit * L)
    lesson.guide.says(0.01, 0.06, one_step, 0.18, bouncing, 0.25, 1.99, limit * L)


def test_stretching(lesson):
    plain = lesson.moved("stretched_data")
    doubled = lesson.moved("stretched_data", stretch=2, lr=0.02)
    assert doubled.problem.max_stable_lr == approx(plain.problem.max_stable_lr / 4)
    assert doubled.thetas == approx(plain.thetas)
    assert [lesson.moved("stretched_data", stretch=s).diverged for s in (1.6, 1.7)] == [False, True]
    slow, zigzag = (abs(lesson.moved("stretched_data", lr=lr).theta - 2) for lr in (0.01, 0.205))
    assert slow == approx(zigzag, rel=0.15)
    lesson.given(plain.rates[0], 2, 0.01, 0.205)
    lesson.guide.given(plain.rates[0], 1.6, 1.7)


def test_the_limit_on_the_penguins(lesson):
    assert lesson.limit == approx(lesson.rate_limit(lesson.flipper + 19))
    lesson.says(0.01, round(0.01 / lesson.limit))
    lesson.guide.says(0.01, round(0.01 / lesson.limit), 0.205, 0.7, 2)
    lesson.says(lesson.share - 1)
    runs = gd.descend(lesson.slope_only, 0, lesson.limit * np.array([0.99, 1.01]), 500)
    assert runs.diverged.tolist() == [False, True]
    lr = 0.7 * lesson.penguins.max_stable_lr
    assert gd.descend(lesson.penguins, 0, lr, 3000).theta == approx(lesson.penguins.solution)
    assert gd.descend(lesson.penguins, 0, lr, 3000, batch_size=1).diverged


def test_two_valleys(lesson):
    valleys = gd.landscapes.two_valleys
    bottom = valleys.minima[0, 0]
    for w in (-1.3, bottom):
        curvature = (valleys.gradient(w + 1e-6) - valleys.gradient(w - 1e-6)).item() / 2e-6
        lesson.says(-1.3, curvature, 2 / curvature)
    assert gd.descend(valleys, -1.3, 0.15, 200).theta == approx(bottom)
    a, b, c = gd.descend(valleys, -1.3, 0.25, 1000).thetas[-3:, 0]
    assert a == approx(c) and abs(a - b) > 0.3


def test_sweep(lesson):
    best = lesson.tries[gd.descend(lesson.penguins, 0, lesson.tries, 30).costs[-1].argmin()]
    lesson.says(len(lesson.tries), best, len(lesson.rates))
    lesson.says(np.mean(lesson.tries[1:] / lesson.tries[:-1]))
    lesson.given(0.01, 0.3, lesson.sweep.steps, 10)
    short, long = (lesson.rates[lesson.sweep.costs[n] < 1.01 * lesson.lowest] for n in (100, 300))
    assert long[0] < short[0] / 2
    assert long[-1] == short[-1] == approx(lesson.penguins.max_stable_lr, rel=0.04)
    assert lesson.sweep.costs[10].min() > 1.01 * lesson.lowest
    assert short[0] < lesson.rates[lesson.sweep.costs[10].argmin()] < short[-1]
    assert lesson.moved("rate_sweep", lr=0.3).diverged


def test_schedules(lesson):

    def get_late_excess(run):
        return run.costs[-50:].mean() - lesson.lowest

    assert (
        get_late_excess(lesson.moved("decaying_rate", half_life=60))
        < get_late_excess(lesson.constant) / 10
    )
    assert (
        get_late_excess(lesson.moved("decaying_rate", half_life=1000))
        > get_late_excess(lesson.constant) / 2
    )
    slow = lesson.moved("decaying_rate", schedule="inverse time", half_life=10)
    assert slow.costs[-1] < 0.9 * slow.costs[200]
    assert lesson.trial.costs[-1] == approx(lesson.lowest, abs=0.005)
    stalled = gd.descend(
        lesson.penguins, 0, gd.schedules.exponential(0.05, 10), 10_000, batch_size=1
    )
    assert stalled.theta == approx(stalled.thetas[300]) and get_late_excess(stalled) > 1
    assert np.linalg.norm(lesson.penguins.gradient(stalled.theta)) > 1
    lesson.says(lesson.lowest, stalled.steps - 300, 60)
    lesson.given(lesson.constant.rates[0], 10, 2, 4, 8)
    lesson.given(lesson.constant.rates[0], lesson.constant.steps)
    rates = np.array(gd.descend(lesson.penguins, 0, lambda t: 0.05 / (1 + t / 60), 100).rates)
    lesson.says(rates[0], np.argmax(rates <= rates[0] / 2))


def test_pencil_problem(lesson):
    problem = gd.LeastSquares([1, 3], [0, 0], intercept=False)
    assert problem.max_stable_lr == approx(0.2)
    errors = gd.descend(problem, 8, [0.1, 0.15, 0.05], 3).thetas[1:, :, 0].T
    assert errors == approx(np.array([[0, 0, 0], [-4, 2, -1], [4, 2, 1]]))
    L = problem.hessian().item()
    lesson.given(problem.X, 0.15, 8)
    lesson.says(
        problem.X**2, L, 2 / L, 1 / L, 0.15 * L, 1 - 0.15 * L, errors[1], 0.05, 1 - 0.05 * L
    )


def test_a_diverging_run_gives_its_bowl_away(lesson):
    path = gd.descend(lesson.bowl, 1, 0.25, 2).thetas[:, 0]
    assert lesson.recover_bowl(*path, 0.25) == approx((28 / 3, 2))
