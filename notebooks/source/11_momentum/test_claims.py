import numpy as np
from pytest import approx

import gdlib as gd


def descend_ravine(lr, beta, steps=100, optimizer=gd.momentum):
    return gd.descend(gd.landscapes.ravine, (-5, -2), lr, steps, optimizer, beta=beta)


def count_steps_to_arrive(lesson, lr, beta):
    return lesson.steps_needed(descend_ravine(lr, beta))


def test_gradients_that_agree_and_gradients_that_alternate(lesson):
    along, across = lesson.slopes.T
    assert (along < 0).all() and (across[1:] * across[:-1] < 0).all()
    assert len(lesson.labs["hillside"].result) == 0  # it opens before the answer
    steady = lesson.moved("hillside", step=60)
    lesson.says(0.9, round(steady[-1], 1), steady[1])
    lesson.says(0.9, round(steady[-1], 1))
    assert lesson.moved("hillside", pattern=-1, step=60)[-1] == approx(1 / 1.9, abs=0.01)


def test_the_ravine(lesson):
    floor, walls = lesson.ravine.gradient([1, 1])
    lesson.says(
        lesson.ravine.cost(np.eye(2)),
        floor,
        walls,
        walls / floor,
        2 / walls,
        lesson.zigzag.rates[0],
    )


def test_the_running_example_rings(lesson):
    bowl = gd.LeastSquares(*gd.data.running_example(), intercept=False)
    w = gd.descend(bowl, 1, 0.01, 60, gd.momentum, beta=np.array([0, 0.5, 0.9])).thetas[..., 0]
    assert w[:, 2] == approx(lesson.path)
    assert (np.diff(np.argmax(w > 1.99, axis=0)) < 0).all()
    assert w[:, 0].max() < 2 and w[:, 2].max() > 2.5
    lesson.says(3 * bowl.gradient(3), 3)
    lesson.says(bowl.solution, *list(lesson.paths)[1:])


def test_heavy_ball(lesson):
    plain, still = lesson.moved("heavy_ball", beta=0).values()
    assert (plain.thetas == still.thetas).all()
    quick = lesson.moved("heavy_ball", beta=0.5)["momentum"]
    lesson.says(0.5, lesson.steps_needed(quick), lesson.steps_needed(plain))
    lesson.guide.says(plain.rates[0], lesson.steps_needed(plain))
    wild = lesson.moved("heavy_ball", beta=0.9)["momentum"]
    assert wild.thetas[:, 0].max() > 1 and (np.diff(wild.costs) > 0).any()
    betas = np.arange(0, 1, 0.02)
    small_lr = 0.1
    assert (
        count_steps_to_arrive(lesson, small_lr, betas).argmin()
        > count_steps_to_arrive(lesson, 0.45, betas).argmin()
    )
    lesson.given(small_lr)


def test_a_rate_that_only_momentum_survives(lesson):
    plain, heavy = lesson.moved("heavy_ball", lr=0.6, beta=0.5).values()
    assert plain.diverged and abs(heavy.thetas[:, 1]).max() < 3
    lesson.says(0.6, lesson.steps_needed(heavy))
    lesson.says(0.6, 0.5, 1 + 0.5, 0.6 / 1.5)
    lesson.guide.says(0.6, 0.5, lesson.steps_needed(heavy))


def test_the_map(lesson):
    lesson.says(lesson.map_steps.size, lesson.map_steps.max() - 1)
    lesson.says(lesson.map_steps[0].min())
    for beta in (0, 0.3, 0.6, 0.9):
        cliff = 2 * (1 + beta) / 4
        assert (
            descend_ravine(cliff + 0.01, beta).diverged
            and descend_ravine(cliff - 0.01, beta, 900).costs[-1] < 1e-6
        )
    rates = np.linspace(0.2, 0.7, 25)
    assert np.ptp(count_steps_to_arrive(lesson, rates, 0.7)) <= 10
    assert abs(descend_ravine(rates, 0.7).thetas).max() < 6  # inside the picture
    lesson.given(rates[[0, -1]])
    lesson.guide.given(rates[[0, -1]])
    for slow in [(0.05, 0.05), (0.6, 0.95), (0.645, 0.3)]:
        lesson.moved("convergence_map", setting=slow)
        assert "not there" in lesson.labs["convergence_map"].status
    max_steps = 25
    lesson.given(max_steps)
    lesson.guide.given(max_steps)
    rows, columns = np.nonzero(lesson.map_steps <= max_steps)
    assert len(rows) > 200  # a patch that a hand can hit
    assert abs(descend_ravine(lesson.map_rates[columns], lesson.map_betas[rows]).thetas).max() < 6
    row, column = np.unravel_index(lesson.map_steps.argmin(), lesson.map_steps.shape)
    lr = lesson.map_rates[column].round(3)
    beta = lesson.map_betas[row].round(3)
    assert count_steps_to_arrive(lesson, lr, beta) <= 20 and (1 + beta) / 2 - lr < 0.15
    assert count_steps_to_arrive(lesson, lr, beta + 0.1) < count_steps_to_arrive(
        lesson, lr, beta - 0.1
    )


def test_a_setting_off_the_map_is_brought_to_its_edge(lesson):
    for typed, used in [((-3, 7), (0, 1)), ((1e9, -1), (1.1, 0))]:
        run = lesson.moved("convergence_map", setting=typed)["momentum"]
        assert (run.rates[0], run.options["beta"]) == used


def test_polyaks_recipe(lesson):
    root = (20**0.5 - 1) / (20**0.5 + 1)
    lr = (1 + root) ** 2 / 4
    beta = root**2
    lesson.says(lr, beta, *gd.momentum.__defaults__)
    lesson.says(root, lesson.momentum_factor(2 / 4.2, 0, [0.2, 4]))
    assert lesson.momentum_factor(lr, beta, [0.2, 4]) == approx(root, abs=1e-6)
    assert lesson.momentum_factor(2 / 4.2, 0, [0.2, 4]) == approx(19 / 21)
    assert (
        count_steps_to_arrive(lesson, lr, beta + 0.04)
        <= 25
        < count_steps_to_arrive(lesson, lr, beta)
    )


def test_kappa_against_its_root(lesson):
    plain = lesson.plain_steps
    heavy = lesson.ball_steps
    assert plain[2:] / plain[:2] == approx(100, rel=0.02)
    growth = heavy[2:] / heavy[:2]
    assert (growth > 10).all() and (growth < 15).all()
    lesson.says(lesson.kappas[2] / lesson.kappas[0], 10, 15)
    lesson.says(lesson.kappas[-1], plain[-1], heavy[-1])
    lesson.given(lesson.kappas)
    assert lesson.labs["flatter_floors"].result == 1  # it opens before the answer


def test_nesterov(lesson):
    heavy, ahead = lesson.moved("two_balls").values()
    assert abs(ahead.thetas[3:, 1]).max() < 1e-9 and abs(heavy.thetas[3:, 1]).max() > 1
    assert ahead.thetas[1] - lesson.start == approx(1.8 * (heavy.thetas[1] - lesson.start))
    heavy, ahead = lesson.moved("two_balls", beta=0.9).values()
    assert lesson.steps_needed(ahead) <= 100 < lesson.steps_needed(heavy)
    heavy, ahead = lesson.moved("two_balls", lr=0.4).values()
    assert ahead.diverged and not heavy.diverged
    lesson.given(0.9, heavy.steps, 0.4)
    assert (descend_ravine(0.25, np.linspace(0, 0.99, 34), 900, gd.nesterov).costs[-1] < 1e-9).all()
    thetas = descend_ravine(0.2, 0.8, optimizer=lesson.look_ahead).thetas
    points_ahead = thetas[1:] + 0.8 * np.diff(thetas, axis=0)
    assert points_ahead == approx(descend_ravine(0.2, 0.8, optimizer=gd.nesterov).thetas[1:])


def test_the_three_forms(lesson):
    gradient = gd.landscapes.ravine.gradient
    averaged = stepped = np.array([-5.0, -2.0])
    m = u = 0
    for _ in range(30):
        m = 0.9 * m + 0.1 * gradient(averaged)
        u = 0.9 * u - 0.2 * gradient(stepped)
        averaged = averaged - 10 * 0.2 * m
        stepped = stepped + u
    assert [averaged, stepped] == [approx(descend_ravine(0.2, 0.9, 30).theta)] * 2


def test_pencil_problem(lesson):
    path = gd.momentum(lambda w: 2 * w, np.array([4.0]), [0.25] * 3, beta=0.5)
    w = np.ravel([4, *(w for (w,) in path)])
    lesson.says(0.25, 0.5, w, -np.diff(w) / 0.25)


def test_two_directions(lesson):
    for setting, floor in [({}, "creeps"), ({"beta": 0.8}, "rings")]:
        run = lesson.moved("two_directions", **setting)
        assert f"floor it {floor}. Across, it rings" in lesson.labs["two_directions"].status
    peaks = abs(run.thetas / lesson.start / 0.8 ** (np.arange(51)[:, None] / 2))[25:].max(axis=0)
    assert peaks == approx(1, abs=0.4)
    floor_curvature, wall_curvature = lesson.ravine.gradient([1, 1])
    lesson.says(run.options["beta"], wall_curvature / floor_curvature)
    assert lesson.moved("two_directions", lr=0.66, beta=0.42).costs[-1] < 1e-12
    assert lesson.labs["two_directions"].status.count("rings") == 2
    assert abs(lesson.labs["two_directions"].result.thetas / lesson.start).max() < 3


def test_the_factor_foretells_a_run(lesson):
    for lr, beta in [(0.1, 0.2), (0.3, 0.8), (0.64, 0.3), (0.8, 0.3)]:
        distance = np.linalg.norm(descend_ravine(lr, beta, 500).theta)
        factor = lesson.momentum_factor(lr, beta, [0.2, 4])
        assert distance ** (1 / 500) == approx(factor, rel=0.01)
