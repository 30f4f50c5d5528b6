import numpy as np
from pytest import approx

import gdlib as gd


def test_overfitting(lesson):
    training = lesson.training
    costs = lesson.validation_costs
    lesson.says(len(training.names) - len(lesson.real), training.samples, lesson.validation.samples)
    assert (np.diff(lesson.run.costs) < 0).all()
    lesson.says(costs.min(), lesson.best_step, costs[-1], training.samples)
    lengths = np.linalg.norm(lesson.run.thetas[[lesson.best_step, -1]], axis=1)
    assert lengths[0] < lengths[1]


def test_decay_descends_to_the_ridge_solution(lesson):
    row = list(lesson.grid).index(0.5)
    assert lesson.fits["L2"][row] == approx(lesson.ridge(lesson.training, 0.5))
    theta = lesson.run.theta
    g = lesson.training.gradient(0)
    stepped = lesson.decay_step(theta, g, 0.1, 0.5)
    assert stepped[1:] == approx(lesson.l2_step(theta, g, 0.1, 0.5)[1:])


def test_stopping_is_like_a_penalty(lesson):
    training = lesson.training
    stops = [10, 100, 1000]
    lesson.given(stops)
    lesson.guide.given(stops[1], 1 / (lesson.run.rates[0] * stops[1]))
    lesson.says(len(training.names))
    for stop in stops:
        stopped = lesson.run.thetas[stop]
        rule = 1 / (lesson.run.rates[0] * stop)

        def measure_distance(strength, stopped=stopped):
            return np.linalg.norm(stopped - lesson.ridge(training, strength))

        assert measure_distance(rule) < 0.21 * np.linalg.norm(stopped)
        assert rule / 3.5 < min(lesson.strengths, key=measure_distance) <= rule * 1.001
        assert min(lesson.fine, key=measure_distance) < rule
    best_ridge = min(lesson.validation.cost([lesson.ridge(training, s) for s in lesson.strengths]))
    assert max(best_ridge, lesson.validation_costs.min()) < lesson.validation_costs[-1] / 2


def test_the_shares_kept(lesson):
    h, directions = np.linalg.eigh(lesson.training.hessian())
    whole = lesson.training.solution @ directions
    assert lesson.run.thetas[100] @ directions == approx((1 - (1 - 0.01 * h) ** 100) * whole)
    assert lesson.ridge(lesson.training, 1) @ directions == approx(h / (h + 1) * whole)


def test_the_two_decays(lesson):
    lesson.says(lesson.noise.shape[2])
    with_l2, decoupled = (means[-1] for means in lesson.moved("two_decays", strength=0.1))
    assert with_l2[0] < 0.1 < with_l2[1] < with_l2[2]
    steps = len(lesson.noise)
    assert decoupled == approx((1 - 0.01 * 0.1) ** steps, abs=0.02)
    lesson.given(steps, 0.01)
    lesson.says(0.1, with_l2[2], decoupled.mean(), steps)
    lesson.guide.says(0.1, with_l2)
    assert not any(l2[-1, 2] < 0.5 and l2[-1, 0] > 0.05 for l2, _ in lesson.fading.values())
    strongest = lesson.fading[1.0][1].mean(axis=1)
    lesson.says(0.1, round(strongest[1] / strongest[0], 2))
    assert strongest[100] == approx(1 / 3, abs=0.04)


def test_adamw(lesson):
    theta = np.array([1.0, -2.0])
    m = np.zeros(2)
    v = np.zeros(2)
    run = gd.descend(gd.landscapes.ravine, theta, 0.1, 5, gd.adamw, weight_decay=0.3)
    for t in range(1, 6):
        theta, m, v = lesson.adamw_step(theta, run.problem.gradient(theta), m, v, t, 0.1, 0.3)
    assert theta == approx(run.theta)
    beta1, beta2, eps, default = gd.adamw.__defaults__
    lesson.says(beta1, beta2, eps)
    *_, left = gd.adamw(np.zeros_like, np.ones(1), [0.001] * 10_000, weight_decay=0.1)
    assert left == approx(1 / 3, abs=0.04)
    lesson.says(default, 0.001, 0.1, 1 / (0.001 * 0.1))


def test_soft_thresholding_solves_the_little_problem(lesson):
    u = np.linspace(-3, 3, 6001)
    for v in (-2, -0.3, 0.1, 1.2):
        searched = u[np.argmin((u - v) ** 2 / (2 * 0.25) + 2 * abs(u))]
        assert lesson.proximal_step(v, 0, 0.25, 2) == approx(searched, abs=1e-3)
    assert lesson.training.curvatures[-1] < 1 / 0.1
    theta = np.zeros(40)
    totals = []
    for _ in range(50):
        theta = lesson.proximal_step(theta, lesson.training.gradient(theta), 0.1, 0.1)
        totals.append(lesson.training.cost(theta) + 0.1 * abs(theta).sum())
    assert (np.diff(totals) < 0).all()


def test_only_the_proximal_step_gives_zeros(lesson):
    assert lesson.fits["L2"].all() and lesson.fits["L1, subgradient"].all()
    lasso = dict(zip(lesson.grid, lesson.fits["L1, proximal"]))
    theta = lasso[0.1]
    g = lesson.training.gradient(theta)
    assert (abs(g[theta == 0]) < 0.1).all()
    assert g[theta != 0] == approx(-0.1 * np.sign(theta[theta != 0]))
    lesson.says(0.1, np.sum(theta == 0), len(theta), 2000)
    lesson.says(len(theta) - len(lesson.real))
    assert np.flatnonzero(lasso[0.2]).tolist() == [0, 3, 4]
    lesson.says(0.2, np.count_nonzero(lasso[0.2]), len(lesson.results))
    lesson.guide.says(0.2, np.sum(lasso[0.2] == 0))
    assert np.corrcoef(lesson.real[1], lesson.mass)[0, 1] > 0.5


def test_the_cures_compared(lesson):
    nothing, stopped, l2, l1 = lesson.scores.values()
    assert (l1 < np.minimum(stopped, l2)).all() and (np.maximum(stopped, l2) < nothing).all()
    assert abs(np.mean(stopped - l2)) < np.std(stopped - l2) / np.sqrt(len(l2))
    lesson.says(nothing.mean(), stopped.mean(), l2.mean(), l1.mean(), len(l1))


def test_l2_wins_when_every_feature_helps_a_little(lesson):
    rng = np.random.default_rng(0)
    wins = 0
    for _ in range(10):
        X = rng.normal(size=(550, 40))
        y = X @ rng.choice([-0.1, 0.1], 40) + rng.normal(scale=0.4, size=550)
        seen, unseen = (gd.LeastSquares(X[r], y[r], False) for r in np.split(np.arange(550), [50]))
        l2, l1 = (
            unseen.cost(lesson.fit_all_strengths(seen, step)).min()
            for step in (lesson.l2_step, lesson.proximal_step)
        )
        wins += l2 < l1
    assert wins >= 8


def test_fences(lesson):
    def get_final_theta(shape, radius):
        return lesson.moved("fenced_in", shape=shape, radius=radius)[0][-1]

    theta = get_final_theta("ball", 0.3)
    strengths = -lesson.small.gradient(theta) / theta
    assert strengths[0] > 0 and lesson.ridge(lesson.small, strengths[0]) == approx(theta)
    assert (
        get_final_theta("diamond", 0.4)[1] == approx(0, abs=1e-12)
        and get_final_theta("diamond", 0.6)[1] > 0.05
    )
    for shape in ("ball", "box", "diamond"):
        assert get_final_theta(shape, 1) == approx(lesson.small.solution, abs=1e-4)
    for v in np.random.default_rng(0).normal(size=(20, 2)):
        assert lesson.into_diamond(v, 0.7) == approx(lesson.project_l1(v, 0.7))
    outside = np.array([1.0, 1.2])
    edge_normal = outside - lesson.into_diamond(outside, 0.7)
    lesson.says(np.degrees(np.arctan2(*edge_normal)))


def test_pencil_problem(lesson):
    w = np.linspace(-1, 4, 5001)

    def find_minimum(penalty):
        return w[np.argmin((w - 3) ** 2 + penalty)]

    enough = next(strength for strength in range(10) if abs(find_minimum(strength * abs(w))) < 1e-9)
    fenced = find_minimum(np.where(abs(w) <= 1, 0, np.inf))
    lesson.says(3, find_minimum(w**2), find_minimum(2 * abs(w)), fenced, enough)
