import numpy as np
from pytest import approx

import gdlib as gd


def run_rescaled(lesson, centre, unit):
    return lesson.moved("ravine_to_bowl", centre=centre, unit=unit)["run"]


def test_raw_millimetres_crawl(lesson):
    raw = lesson.raw
    kappa = lesson.raw.condition_number
    quick = gd.descend(lesson.part_one, 0, 1 / lesson.curvatures[1], 99)
    lesson.says(0.01, np.argmax(quick.costs < 1.01 * lesson.lowest), lesson.crawl.steps)
    assert raw.cost(raw.solution) == approx(lesson.lowest)
    assert lesson.crawl.costs[1:] == approx(lesson.crawl.costs[-1], abs=0.001)
    gap = lesson.crawl.costs[1] - lesson.lowest
    assert kappa / 2 * np.log(gap / (0.01 * lesson.lowest)) > 2e6
    assert lesson.crawl.theta[1] < raw.solution[1] / 2
    assert lesson.crawl.costs[-1] < lesson.crawl.costs[-2]  # still moving
    longer = gd.descend(raw, 0, lesson.crawl.rates[0], 100_000)
    assert raw.cost(longer.theta) == approx(lesson.crawl.costs[-1], rel=0.02)
    lesson.given(0.01, longer.steps)
    lesson.says(lesson.crawl.costs[-1], lesson.lowest)
    digit = np.log(0.1) / np.log1p(-1 / kappa)
    lesson.says(digit, lesson.crawl.steps - 1)
    lesson.says(10, digit / kappa)
    lesson.says(round(lesson.flipper.mean(), -2), kappa)
    lesson.says(lesson.flipper[0] / 10 - lesson.part_one.X[0, 1])


def test_slices_find_the_eigenvalues(lesson):
    flat, steep = lesson.curvatures
    found = {a: lesson.moved("slices", angle=a)["curvature"] for a in (66, 67, 68, 156, 157, 158)}
    narrow = max(found, key=found.get)
    wide = min(found, key=found.get)
    assert [found[wide], found[narrow]] == approx([flat, steep], abs=1e-3)
    lesson.says(narrow, steep, wide, flat)
    x = lesson.part_one.X[:, 1]
    assert lesson.part_one.hessian() / 2 == approx(
        np.array([[1, x.mean()], [x.mean(), np.mean(x**2)]])
    )


def test_the_cost_splits_by_direction(lesson):

    def measure_shrink_factors(lr):
        run = lesson.moved("two_parts", lr=lr)
        z = (run.thetas - lesson.best) @ lesson.directions
        assert lesson.lowest + z**2 @ lesson.curvatures / 2 == approx(run.costs)
        assert z[1] / z[0] == approx(1 - lr * lesson.curvatures)
        return abs(z[1] / z[0])

    lesson.says(1 / lesson.curvatures[1], 0.28)
    lesson.guide.says(1 / lesson.curvatures[1], 2 / lesson.curvatures.sum(), 0.28)
    assert measure_shrink_factors(0.138) == approx([0.85, 0], abs=0.005)
    assert measure_shrink_factors(0.24) == approx(0.738, abs=0.003)
    assert (
        measure_shrink_factors(0.28)[0] < measure_shrink_factors(0.24)[0]
        and lesson.moved("two_parts", lr=0.28).diverged
    )


def test_ravine_to_bowl(lesson):
    assert run_rescaled(lesson, 0, 1).problem.condition_number == approx(
        lesson.raw.condition_number
    )
    alone = [gd.LeastSquares(lesson.flipper / u, lesson.mass) for u in range(1, 400)]
    least = min(p.condition_number for p in alone) // 100 * 100
    lesson.says(200, round(run_rescaled(lesson, 0, 200).problem.condition_number, -2))
    assert np.allclose(run_rescaled(lesson, 190, 10).problem.X, lesson.part_one.X)
    lesson.says(np.polyfit(lesson.part_one.X[:, 1], lesson.flipper, 1))
    mean = lesson.flipper.mean()
    deviation = lesson.flipper.std()
    assert run_rescaled(lesson, mean, 10).problem.hessian()[0, 1] == approx(0, abs=1e-9)
    assert run_rescaled(lesson, mean, deviation).thetas[1] == approx(lesson.round_bowl.solution)
    lesson.says(least, mean, deviation, lesson.round_bowl.hessian()[0, 0])
    lesson.says(run_rescaled(lesson, 0, 1).steps)
    for centre, unit in [(0, 1), (0, 200), (190, 10), (mean, deviation)]:
        lesson.guide.says(centre, unit, run_rescaled(lesson, centre, unit).problem.condition_number)
    lesson.guide.says(least, lesson.scaled.condition_number)
    assert lesson.round_bowl.hessian() == approx(2 * np.eye(2))
    assert gd.descend(lesson.round_bowl, 0, 0.5, 1).theta == approx(lesson.round_bowl.solution)


def test_several_features_and_new_data(lesson):
    theta = lesson.fit.theta
    model = lesson.scaled
    assert 2 < model.condition_number < 10 and np.corrcoef(lesson.features.T)[0, 1] > 0.6
    assert lesson.scaler.real_units(theta) == approx(lesson.unscaled.solution)
    lesson.says(1000 * lesson.unscaled.solution[1])
    new = lesson.newcomers
    assert lesson.moved("new_penguins", source="the newcomers").mean() == approx(lesson.mass.mean())
    assert lesson.moved("new_penguins").min() > 5
    lesson.says(new[:, 0].mean(), model.predict(theta, new).min() // 100 * 100)


def test_pencil_problem(lesson):
    problem = gd.LeastSquares([-10, 10], [1, 1])
    H = problem.hessian()
    limit = problem.max_stable_lr
    lesson.says(problem.X[:, 1], np.diag(H), problem.condition_number, limit, limit / 2)
    lesson.says(H[1, 1], gd.descend(problem, 0, limit / 2, 1).theta[0])
