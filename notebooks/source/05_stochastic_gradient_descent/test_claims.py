from itertools import permutations

import numpy as np
from pytest import approx

import gdlib as gd


def test_the_mean_of_the_sample_gradients_is_the_batch_gradient(lesson):
    assert lesson.slopes.tolist() == [-2, -8, -18] and lesson.slopes.mean() == approx(-28 / 3)
    rows = lesson.sample_gradients(np.array([1.0, 2.0]), lesson.penguins.X, lesson.mass)
    assert rows.mean(axis=0) == approx(lesson.penguins.gradient([1, 2]))


def test_the_race_is_a_tie_by_the_update(lesson):
    early, sgd = lesson.moved("fair_race").values()
    late, _ = lesson.moved("fair_race", updates=300).values()
    assert np.log(sgd.costs[-1]) / np.log(early.costs[-1]) > 3
    assert np.log(sgd.costs[-1]) / np.log(late.costs[-1]) == approx(1, abs=0.04)
    lesson.says(sgd.epochs[-1], sgd.steps, early.steps, sgd.theta)
    lesson.says(late.steps)
    lesson.guide.says(sgd.steps, early.steps)
    lesson.says(lesson.bowl.solution, lesson.y / lesson.x)
    assert lesson.w == approx(sgd.thetas[9, 0])
    assert 2 - lesson.w == approx(np.prod(1 - 2 * lesson.lr * lesson.x**2) ** 3)


def test_a_shuffled_update_is_biased_but_a_gentle_epoch_is_nearly_right(lesson):
    def recover_gradients(order, lr):
        return -np.diff(lesson.sgd_in_order(order, lr, len(order)).thetas, axis=0) / lr

    errors = []
    for order in permutations([0, 100, 200]):
        run = lesson.sgd_in_order(list(order), 0.1, 3)
        errors.append(recover_gradients(list(order), 0.1)[-1] - run.problem.gradient(run.thetas[2]))
    assert abs(np.mean(errors, axis=0)).max() > 0.1
    whole = 342 * lesson.penguins.gradient(lesson.start)
    assert recover_gradients(lesson.queue, 1e-6).sum(axis=0) == approx(whole, rel=0.01)


def test_each_update_helps_its_own_penguin(lesson):
    walk = lesson.moved("one_at_a_time", update=80)
    for i, before, after in zip(lesson.queue, walk.thetas, walk.thetas[1:], strict=False):
        assert lesson.penguins.cost(after, [i]) < lesson.penguins.cost(before, [i])
    rises = np.diff(walk.costs) > 0
    lesson.says(np.argmax(rises) + 1, rises[40:].sum(), len(rises[40:]))
    lesson.says(lesson.penguins.samples)
    assert 24 <= np.argmax(walk.costs < 0.2) <= 60 and lesson.batch_epochs > 1


def test_one_loss_is_not_the_cost(lesson):
    costs = lesson.seen.costs[342:]
    losses = lesson.seen.batch_costs[342:]
    assert losses.min() < 1e-4
    lesson.says(lesson.penguins.samples, costs.min(), costs.max(), losses.max())


def test_sorted_data(lesson):
    light, heavy, file, shuffled = (lesson.moved("sorted_data", order=o) for o in lesson.orders)
    height = [lesson.penguins.predict(r.theta, lesson.flipper).mean() for r in (light, heavy)]
    assert height[1] + 0.5 < lesson.mass.mean() < height[0] - 0.5
    assert light.thetas[684] == approx(light.theta, abs=0.01)
    assert light.thetas[684 + 60, 0] < light.thetas[684, 0] - 0.5
    assert file.costs[-1] / lesson.lowest == approx(2, abs=0.15)
    assert shuffled.costs[-1] < 1.05 * lesson.lowest
    species = gd.data.penguin_table()["species"]
    assert (species[1:] != species[:-1]).sum() == 2
    lesson.says(light.costs[-1] / lesson.lowest)


def test_the_noise_floor(lesson):
    runs = [lesson.moved("long_run", lr=lr, epochs=10) for lr in lesson.rates]
    assert (np.diff([np.argmax(run.costs < 2 * lesson.lowest) for run in runs]) < 0).all()
    shuffled, drawn = np.array([lesson.shuffled_floors, lesson.drawn_floors]) / lesson.rates
    assert (np.diff(lesson.shuffled_floors) > 0).all()
    assert drawn[:4] == approx(0.6, rel=0.25) and shuffled[0] < 0.7 * drawn[0]
    assert min(shuffled[-1], drawn[-1]) > 5 * 0.6
    longer = gd.descend(lesson.penguins, lesson.start, 0.02, 40 * 342, batch_size=1)
    assert lesson.late_excess(longer) == approx(lesson.shuffled_floors[3], rel=0.25)
    lesson.says(len(lesson.late_thetas(longer)) / longer.steps, runs[0].epochs[-1], len(runs))
    lesson.says(runs[-1].epochs[-1], lesson.rates[-1])
    lesson.says(lesson.labs["long_run"].controls["lr"].default)
    first_harm = np.argmax(np.diff(lesson.walk.costs) > 0) + 1
    lesson.guide.says(first_harm, runs[0].epochs[-1], lesson.shuffled_floors[3])
    assert (np.diff(gd.descend(lesson.penguins, lesson.start, 0.1, 50).costs) < 0).all()
    assert lesson.diverged and lesson.penguins.max_stable_lr > 0.2
    assert lesson.penguins.cost(lesson.centre) - lesson.lowest < lesson.shuffled_floors[4] / 1000


def test_noise_leaves_one_saddle(lesson):
    a, c = lesson.stuck.theta
    cost = lesson.bumps.cost
    assert abs(c) < 1e-6 and lesson.bumps.gradient([a, c]) == approx(0, abs=1e-6)
    assert cost([a, 0.1]) < cost([a, 0]) < min(cost([a - 0.1, 0]), cost([a + 0.1, 0]))
    slopes = [(cost([0.5, 1] + h) - cost([0.5, 1] - h)) / 2e-6 for h in 1e-6 * np.eye(2)]
    assert lesson.bumps.gradient([0.5, 1]) == approx(slopes)
    ends = [lesson.moved("saddle", seed=seed, update=400)["SGD"].theta for seed in range(10)]
    assert {round(c) for _, c in ends} == {-2, 2}
    lesson.says(lesson.stuck.steps, cost([a, c]), [cost(end) for end in ends], len(ends))


def test_noise_cannot_leave_the_other(lesson):
    for seed in range(5):
        run = gd.descend(lesson.product, (1, -1), 0.005, 300, batch_size=1, seed=seed)
        assert not run.thetas.sum(axis=1).any() and run.theta == approx(0, abs=1e-6)
        runs = lesson.moved("second_saddle", seed=seed, update=60).values()
        lesson.says([run.costs[-1] for run in runs], lesson.product.cost([1, 2]))


def test_two_workers(lesson):
    assert lesson.shared == approx(lesson.penguins.gradient(lesson.start))
    assert lesson.penguins.cost(lesson.apart) > 2 * lesson.penguins.cost(lesson.alone)


def test_pencil_problem(lesson):
    constant = gd.LeastSquares([1, 1], [0, 6], intercept=False)
    b = gd.descend(constant, 3, 0.25, 60, batch_size=1, shuffle=False).thetas[:, 0]
    lesson.given(constant.y, 0.25)
    lesson.says(constant.solution, 2 * 0.25, b[1:5], b[-2:])
