import numpy as np
from pytest import approx

import gdlib as gd


def test_two_valleys(lesson):
    deep, shallow = lesson.valleys.minima
    for settings, end in [
        ({}, shallow),
        ({"start": 0.1}, shallow),
        ({"start": 0.05}, deep),
        ({"lr": 0.17}, deep),
    ]:
        assert lesson.moved("two_valleys", step=60, **settings).theta == approx(end, abs=0.01)
    restless = gd.descend(lesson.valleys, 1.6, 0.3, 1000)
    assert abs(restless.thetas[-1] - restless.thetas[-2]) > 0.1
    hilltop = np.sort(np.roots([4, 0, -4, 0.3]))[1]
    assert lesson.valleys.cost(1.6) > 2 * lesson.valleys.cost(hilltop)
    lesson.says(lesson.moved("two_valleys").theta)
    lesson.says(hilltop, 0.17, 0.3)
    lesson.says(lesson.valleys.cost(shallow), lesson.valleys.cost(deep))


def test_the_formulas_are_those_of_the_landscapes(lesson):
    a = 0.7
    b = -1.9
    offset = lesson.valleys.cost(0) - 1
    tilt = lesson.valleys.cost(1) - offset
    assert lesson.valleys.cost(a) == approx((a**2 - 1) ** 2 + tilt * a + offset)
    lesson.says(tilt, offset)
    x, y = lesson.hills.minima[0]  # where both squares are zero
    first = x**2 + y
    second = x + y**2
    assert lesson.hills.cost((a, b)) == approx((a**2 + b - first) ** 2 + (a + b**2 - second) ** 2)
    lesson.says(first, second)
    assert lesson.saddle.cost((a, b)) == approx(a**2 / 2 + (b**2 - 1) ** 2 / 4)
    lesson.says(4, lesson.saddle.cost((0, 0)))


def test_twins(lesson):
    def measure_gap(**settings):
        first, second = lesson.moved("twins", **settings).values()
        return np.linalg.norm(first.theta - second.theta)

    assert measure_gap() > 5 and measure_gap(start=(0, 3)) > 5
    assert measure_gap(start=(2, 3)) < 0.01
    lesson.says(11, measure_gap(step=0))
    lesson.guide.says(measure_gap(step=0))


def test_basins(lesson):
    ends = [lesson.moved("basin_map", lr=lr).theta for lr in lesson.basins]
    assert len(set(lesson.nearest_minimum(np.array(ends)))) == 2
    assert np.isfinite(lesson.ends).all() and (lesson.hills.cost(lesson.ends) < 0.01).mean() > 0.999
    leap = lesson.moved("basin_map", lr=0.014, start=(4.8, 4.9)).thetas
    assert leap[1, 1] < 0 and lesson.nearest_minimum(leap[-1]) != lesson.nearest_minimum(leap[0])
    small, large = lesson.basins.values()
    assert 0.02 < (small != large).mean() < 0.2
    lesson.says(leap[0])
    lesson.says(0.75, 10, 0.75**10)


def test_convexity(lesson):
    penguins = gd.LeastSquares(*gd.data.penguins())
    rng = np.random.default_rng(0)
    for p, q in rng.normal(size=(20, 2, 2)):
        assert lesson.chord_gap(penguins.cost, p, q, rng.random()) >= 0
    assert lesson.chord_gap(lesson.valleys.cost, -1.3, 1, 0.5) < 0


def test_plateau(lesson):
    costs = gd.descend(lesson.plain, [[1], [3]], 0.2, 2000).costs
    near, far = np.argmax(costs < 0.01, axis=0)
    assert far > 100 * near
    assert lesson.plain.gradient(3) < 0.001
    lesson.says(100, 3, lesson.plain.gradient(3), 0.001)


def test_saddle(lesson):
    runs = [lesson.moved("near_the_ridge", offset=float(f"1e-{k}")) for k in range(1, 10)]
    escapes = [np.argmax(run.thetas[:, 1] > 0.5) for run in runs]
    assert set(np.diff(escapes)) <= {8, 9}
    assert escapes[5] / escapes[2] == approx(2, abs=0.1)
    assert runs[5].costs[20:31] == approx(0.25, abs=1e-4)
    trapped = lesson.moved("near_the_ridge", offset=0)
    assert trapped.theta == approx([0, 0])
    offsets = [run.thetas[0, 1] for run in runs]
    lr = trapped.rates[0]
    lesson.says(offsets[2], escapes[2], offsets[5], offsets[2] / offsets[5])
    lesson.says(offsets[5])
    lesson.says(lr, 1 + lr, 9, (1 + lr) ** 9)
    lesson.guide.says(offsets[2::3], escapes[2::3], trapped.costs[-1], offsets[2] / offsets[5])
    lesson.guide.given(offsets[5], 30)


def test_a_flat_point_with_no_curvature_holds_many_starts(lesson):
    starts = np.linspace(0.01, 3, 50)[:, None]
    runs = gd.descend(lesson.ledge, starts, 0.1, 2000)
    assert (runs.thetas > 0).all() and (runs.theta < 0.002).all()


def test_pencil_problem(lesson):
    def cost(theta):
        return (theta[0] * theta[1] - 1) ** 2

    assert lesson.flat_point_kind(cost, np.zeros(2), 0.1) == "saddle"
    lesson.says(0.1, -0.1, cost([0.1, 0.1]), cost([0.1, -0.1]))


def test_ways_down(lesson):
    ways = lesson.ways_down
    assert (ways[1] == 0).mean() == approx(1 / 2, abs=0.03)
    assert (ways[2] == 0).mean() == approx(1 / 7, abs=0.015)
    assert ways[10].min() > 0 and ways[10].max() < 10
    assert ways[10].mean() == approx(5, abs=0.1)
    lesson.says(len(ways[1]))


def test_the_statement_of_exercise_3(lesson):
    calls = []
    lesson.flat_point_kind(lambda theta: calls.append(tuple(theta)) or 0, np.zeros(2), 1)
    points = len(set(calls) - {(0, 0)})
    lesson.says(points, 360 / points)
