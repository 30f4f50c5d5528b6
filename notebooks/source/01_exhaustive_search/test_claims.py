import numpy as np
from pytest import approx

import gdlib as gd
from tests.support.lessons import run_lesson

DAY = 24 * 3600
YEAR = 365 * 24 * 3600


def test_residuals_can_cancel(lesson):
    plant = lesson.plant
    good, bad = (lesson.moved("mean_miss", b=b, w=w) for b, w in [(3, 2), (11, -2)])
    for theta in (good, bad, plant.solution):
        assert (plant.X @ theta - plant.y).mean() == approx(0)
    assert plant.cost(good) < 1 < 30 < plant.cost(bad)
    assert lesson.residuals == approx(plant.X @ bad - plant.y)
    lesson.says(bad[0])


def test_fitting_by_hand(lesson):
    plant = lesson.plant
    guess = lesson.moved("by_hand")
    misses = plant.X @ guess - plant.y
    lowest = plant.cost(plant.solution)
    lesson.says(guess)
    assert lowest < 0.75
    lesson.says(lesson.week[4], abs(misses[4] / misses[0]), 0.75)
    lesson.says(lowest, plant.solution, 5, plant.solution @ [1, 5])
    lesson.guide.says(plant.solution, lowest, 0.75)


def test_the_running_example(lesson):
    lesson.says(lesson.x, lesson.y)
    lesson.says(lesson.best, min(lesson.smooth, key=lesson.cost).round(1))


def test_the_knobs_interact(lesson):
    cost = lesson.plant.cost
    bs = np.arange(-20, 61) / 10
    ws = np.arange(-10, 41) / 10
    w = min(ws, key=lambda w: cost((5, w)))
    b = min(bs, key=lambda b: cost((b, w)))
    assert cost((b, w + 0.1)) < cost((b, w)) - 0.01
    jammed, _ = lesson.moved("line_and_map")
    slope = min(ws, key=lambda w: cost((jammed, w)))
    lesson.says(lesson.plant.solution, jammed, slope, lesson.plant.solution[0] - jammed)


def test_the_contour_map(lesson):
    points = np.array([(5, 1.4), (0.2, 3), (3.2, 2.8)])
    costs = lesson.plant.cost(points)
    distances = np.linalg.norm(points - lesson.plant.solution, axis=1)
    assert costs[0] == approx(costs[1]) and distances[2] < distances[0] / 2
    lesson.given(points[0], points[1, 0], points[2])
    lesson.says(points, costs)
    lesson.guide.says(points, costs)


def test_grids(lesson):
    grids = {k: lesson.moved("grid", k=k) for k in (4, 6, 8, 16, 40)}
    assert [grids[k].evaluations for k in (4, 8, 16)] == [16, 64, 256]
    assert grids[8].cost > grids[6].cost > grids[40].cost
    lesson.given(*grids)
    lesson.says(40, (grids[40].costs < 1).sum(), grids[40].evaluations)


def test_the_curse(lesson):
    knobs = len(run_lesson("00").scribble)
    times = lesson.moved("waiting_time", d=knobs)
    in_a_century = (times < 100 * YEAR).sum()
    universe = 14e9
    lesson.says(
        *(knobs, 10, knobs**10 / 1e9 / DAY // 1, in_a_century),
        *(times[-1] * 1e9, times[-1], round(times[-1] / YEAR, -11), universe),
    )
    lesson.guide.says(knobs)
    assert lesson.moved("waiting_time", d=knobs, k=3)[-1] < DAY
    assert lesson.moved("waiting_time", d=50, k=3)[-1] > 1e6 * YEAR
    lesson.given(knobs, 3, 50)
    lesson.says(len(set(lesson.thetas[:, 0])))
    lesson.says(1000, np.log10(1000))


def test_coarse_to_fine(lesson):
    search = gd.coarse_to_fine(gd.LeastSquares(lesson.x, lesson.y, intercept=False), (0, 3), 5, 11)
    assert search.theta == approx(lesson.winner) and lesson.spacing < 0.001 < 2 * lesson.spacing
    lesson.says(lesson.round_number, search.evaluations, 0.001, 3 / lesson.spacing + 1)


def test_the_crack(lesson):
    ends = {k: lesson.moved("zoom", rounds=8, points=k).theta[0] for k in range(4, 14)}
    (lucky,) = [k for k, end in ends.items() if end == approx(8.2, abs=0.05)]
    assert all(end == approx(3.3, abs=0.05) for k, end in ends.items() if k != lucky)
    lesson.given(max(lesson.labs["zoom"].controls["rounds"].stops.values()))
    years = lesson.moved("waiting_time", d=28, k=5)[-1] / YEAR
    lesson.says(lucky, lucky + 1, 28, years // 1000 * 1000)
    lesson.guide.says(8, 5, lucky, lucky + 1)


def test_the_pencil_problem(lesson):
    budget = 10**6
    most = int(np.log2(budget))
    lesson.says(budget, budget ** (1 / 2), 6, budget ** (1 / 6))
    lesson.says(most, 2**most, most + 1, 2 ** (most + 1))


def test_random_search(lesson):
    assert lesson.wins >= 90 and lesson.scattered[0].cost < lesson.in_rows.cost
    lesson.says(lesson.in_rows.evaluations, len(set(lesson.in_rows.thetas[:, 0])))
