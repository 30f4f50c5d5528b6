import numpy as np
from pytest import approx

import gdlib as gd


def test_exact_search_zigzags(lesson):
    assert len(lesson.labs["exact_search"].result) == 1  # it opens before the answer
    path = lesson.moved("exact_search", step=20)
    steps = np.diff(path, axis=0)
    directions = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    assert np.sum(directions[1:] * directions[:-1], axis=1) == approx(0, abs=0.005)
    assert np.linalg.norm(path[-1]) > 0.5
    lesson.says(len(steps))
    g = lesson.ravine.gradient(path[0])
    H = np.diag(lesson.ravine.gradient([1, 1]))
    assert steps[0] == approx(-(g @ g) / (g @ H @ g) * g, abs=1e-3)


def test_backtracking(lesson):
    assert lesson.lr == 0.125
    lesson.says(3, 3 / lesson.running.max_stable_lr)
    tries = np.array(lesson.moved("one_search")["tries"])
    assert tries == approx([0.8, 0.4, 0.2])
    lesson.says(tries[0] / tries[1:])
    assert lesson.moved("one_search", c=0.9)["tries"][-1] == approx(0.025)
    assert lesson.moved("one_search", start=(1, 1.6))["tries"] == approx([0.8])
    assert lesson.moved("one_search", first_try=0.02)["tries"] == approx([0.02])
    run = gd.descend(lesson.penguins, (2, 0), 0.8, 1, gd.backtracking, cost=lesson.penguins.cost)
    assert lesson.moved("one_search")["places"][-1] == approx(run.theta)
    bold = lesson.backtracking_rate(
        lesson.running.cost, np.ones(1), np.array([lesson.slope]), 125, 0.1
    )
    lesson.says(125 / lesson.lr, np.log2(125 / bold))


def test_a_trial_of_nan_fails(lesson):
    def cost(w):
        return np.sum(w - np.log(w))

    w = np.array([3.0])
    g = np.array([2 / 3])
    with np.errstate(invalid="ignore"):
        assert np.isnan(cost(w - 8 * g)) and lesson.backtracking_rate(cost, w, g, 8, 0.1) == 4
        landing = lesson.safe_newton_update(cost, lambda w: 1 - 1 / w, lambda w: np.diag(w**-2), w)
    assert cost(landing) < cost(w)


def test_newton_on_two_valleys(lesson):
    w = np.linspace(-2, 2, 9)
    cost = lesson.valleys.cost(w[:, None])
    lesson.says(
        *np.polyfit(w, cost - (w**2 - 1) ** 2, 1), *np.polyfit(w, lesson.curvature(w), 2)[:1], 4
    )
    assert lesson.curvature(w) == approx(np.polyval(np.polyder(np.polyfit(w, cost, 4), 2), w))
    path = lesson.moved("parabolas", step=6).thetas[:, 0]
    assert path[-1] == approx(lesson.w)
    lesson.says(3, 4, 5, (path - path[-1])[3:6])
    top = lesson.moved("parabolas", start=0.3, step=8).theta[0]
    assert lesson.curvature(top) < 0 and lesson.valleys.gradient(0.3) < 0
    lesson.says(top, 0.3)
    leap = lesson.moved("parabolas", start=0.65)
    assert leap.costs[0] < 1.1 and 5 < leap.costs[1] < 6 and leap.theta < 1.9  # inside the picture
    lesson.guide.says(path[0], 4, 0.3, 0.65, leap.theta)
    lesson.says(0.6, lesson.moved("parabolas", start=0.6).theta)


def test_least_squares_takes_one_step(lesson):
    for problem in (lesson.raw, lesson.twins):
        run = gd.descend(problem, 0, 1, 1, gd.newton, hessian=problem.hessian, warn=False)
        assert run.costs[1] == approx(lesson.raw.cost(lesson.raw.solution))
    assert run.theta[1:] == approx(lesson.raw.solution[1] / 2)
    assert "singular" in str(lesson.caught[0].message)


def test_the_hessians_match_their_gradients(lesson):
    theta = np.array([0.7, -1.3])
    nudges = 1e-5 * np.eye(2)
    for problem, H in [
        (lesson.bend, lesson.rosenbrock_hessian),
        (lesson.hills, lesson.hills_hessian),
    ]:
        change = problem.gradient(theta + nudges) - problem.gradient(theta - nudges)
        assert change / 2e-5 == approx(H(theta))


def test_the_race(lesson):
    fixed, search, newton = (run.costs for run in lesson.race.values())
    assert fixed[-1] > search[-1] and (np.diff(search) < 0).all() and newton[4] < 1e-6 < newton[3]
    assert gd.descend(lesson.bend, (-1, -1), 0.01, 40).diverged
    lesson.says(len(search) - 1, search[-1], 1e-6, np.argmax(newton < 1e-6), newton[1:3])
    lesson.says(lesson.bend.cost([1, 0]), len(search) - 1)


def test_level_ground(lesson):
    search, newton = lesson.moved("level_ground").values()
    assert "minimum" in lesson.ending(search) and "saddle" in lesson.ending(newton)
    lesson.guide.says(newton.thetas[0], newton.costs[-1])
    x, y = lesson.hills.minima[0]  # where both squares are zero
    constants = np.array([x**2 + y, x + y**2])
    assert lesson.hills.cost([0, 0]) == approx(constants @ constants)
    lesson.says(constants)
    for star in lesson.hills.minima:
        search, newton = lesson.moved("level_ground", start=star + 0.3).values()
        assert "minimum" in lesson.ending(search) and newton.thetas[4] == approx(star)
    newton = lesson.moved("level_ground", start=(1, -1))["Newton"]
    assert "hilltop" in lesson.ending(newton) and newton.costs[-1] > newton.costs[0] + 30
    assert abs(newton.thetas).max() < 5 and newton.costs.max() < 250  # inside the picture


def test_the_size_of_a_hessian(lesson):
    lesson.says(np.zeros(1).itemsize)
    lesson.guide.given(lesson.d)


def test_pencil_problem(lesson):
    problem = gd.Function(lambda w: np.hypot(1, w), lambda w: w / np.hypot(1, w))
    runs = gd.descend(problem, [[0.5], [2]], 1, 2, gd.newton, hessian=lambda w: (1 + w**2) ** -1.5)
    lesson.says(runs.thetas)
