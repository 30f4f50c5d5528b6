import numpy as np
from pytest import approx

import gdlib as gd


def test_a_count_has_no_slope(lesson):
    assert lesson.labs["counting_mistakes"].result.steps == 0  # it opens before the answer
    for boundary in lesson.labs["counting_mistakes"].controls["boundary"].stops.values():
        run = lesson.moved("counting_mistakes", boundary=boundary, lr=10, step=20)
        assert (run.thetas == run.thetas[0]).all() and 20 < run.costs[0] < 200
    assert np.mean(np.diff(lesson.staircase) == 0) > 0.95
    lesson.says(np.mean(lesson.table["flipper_length_mm"] / 10 - lesson.flipper))


def test_the_loss_and_its_gradient(lesson):
    lesson.says(-np.log([0.5, 0.01]), 100, 2, 10)
    problem = lesson.one_feature
    theta = np.array([-1.0, 2.0])
    assert lesson.log_loss(lesson.sigmoid(problem.X @ theta), problem.y) == approx(
        problem.cost(theta)
    )
    assert lesson.logistic_gradient(theta, problem.X, problem.y) == approx(problem.gradient(theta))
    assert lesson.sigmoid(40) == 1 and lesson.from_score == 1000
    assert lesson.sigmoid(np.log(9)) == approx(0.9)
    assert lesson.sigmoid(np.float32(17)) == 1 > lesson.sigmoid(np.float32(16))
    lesson.says(round(-np.log10(np.finfo(float).eps)), 40, 17)
    lesson.says(lesson.sigmoid(np.log([1 / 9, 9])))
    lesson.says(np.log(lesson.p_wrong / (1 - lesson.p_wrong)))
    scores = np.array([[1000.0, -1000]])
    assert lesson.softmax_loss(scores, np.array([1])) == 2000
    lesson.given(scores.max())


def test_fitting_by_hand(lesson):
    thetas = [lesson.moved("by_hand", boundary=1.75, w=w) for w in (1.5, 6, 20)]
    (errors,) = {lesson.is_wrong(lesson.one_feature, theta).sum() for theta in thetas}
    lesson.says(1.75, errors, 6, 20)
    timid, good, rash = lesson.one_feature.cost(thetas)
    assert timid > good < rash


def test_the_moving_boundary(lesson):
    lesson.says(len(lesson.measurements))
    early, late = (lesson.moved("moving_boundary", step=step).theta[1:] for step in (20, 80))
    assert early @ late > 0.999 * np.linalg.norm(early) * np.linalg.norm(late)
    assert np.linalg.norm(late) > 1.5 * np.linalg.norm(early)
    gentoo = lesson.runs["Gentoo?"]
    max_steps = 15
    for theta in gentoo.thetas[max_steps:]:
        assert not lesson.is_wrong(gentoo.problem, theta).any()
    lesson.says(max_steps)
    lesson.guide.says(max_steps)
    run = lesson.runs["Chinstrap?"]
    missed = lesson.is_wrong(run.problem, run.theta)
    y = run.problem.y
    assert missed[y == 1].mean() > 0.5 and run.costs[40] - run.costs[80] < 0.005
    lesson.says(1 - missed.mean(), 1 - y.mean())
    lesson.guide.says(1 - missed.mean(), 1 - y.mean())


def test_only_separable_weights_keep_growing(lesson):
    opening = lesson.labs["training_on"].result["Gentoo?"]
    run, settled = lesson.moved("training_on", steps=10_000).values()
    assert lesson.weight_lengths(run).max() < 10 and run.costs.min() > 1e-4  # inside the picture
    lesson.says(opening.steps, run.steps)
    growth = np.diff(np.linalg.norm(run.thetas[::1000, 1:], axis=1))
    assert (growth > 0.1).all() and (np.diff(growth) < 0).all()
    assert run.problem.cost(2 * run.theta) < run.problem.cost(run.theta)
    assert settled.thetas[5000] == approx(settled.theta, abs=1e-6)


def test_overfitting(lesson):
    def measure_accuracies(extra):
        run, held_out = lesson.moved("random_features", extra=extra)
        return [1 - lesson.is_wrong(part, run.theta).mean() for part in (run.problem, held_out)]

    _, before = measure_accuracies(0)
    seen, after = measure_accuracies(200)
    lesson.says(200, seen, before, after)
    lesson.guide.says(200, seen, before, after)
    lesson.says(200, len(lesson.training_rows))
    run, held_out = lesson.experiments[0]
    assert held_out.cost(run.thetas) == approx(run.costs, abs=0.03)
    run, held_out = lesson.experiments[100]
    costs = held_out.cost(run.thetas)
    assert costs[0] > costs.min() + 0.1 < costs[-1]
    assert min(lesson.experiments, key=lambda n: lesson.experiments[n][0].costs[-1]) == 200


def test_pencil_problem(lesson):
    run = gd.descend(gd.Logistic([2, -1], [1, 0]), 0, 1, 1)
    assert run.costs[0] == approx(np.log(2)) and run.theta == approx([0, 0.75])
    lesson.says(run.problem.gradient([0, 0])[1], run.theta[1])
