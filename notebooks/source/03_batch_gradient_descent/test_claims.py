import numpy as np
from pytest import approx

import gdlib as gd


def test_the_running_example(lesson):
    path = lesson.trace.thetas[:, 0]
    lr = lesson.lr
    assert path[-1] == approx(lesson.w, abs=1e-14)
    lesson.says(lr, lesson.slope(1), path[1], lesson.trace.steps)
    assert f"{4 * lesson.w:.3f}" == "8.000"
    lesson.says(4, 4 * lesson.w)
    lesson.says(lr, path[1] - path[0], lesson.bowl.solution)


def test_each_step_covers_the_same_share_of_the_way(lesson):
    path = lesson.moved("step_by_step", step=40).thetas[:, 0]
    shares = np.diff(path) / (2 - path[:-1])
    assert (np.diff(path, 2) < 0).all() and shares == approx(shares[0])
    lesson.says(lesson.lr, shares[0], len(lesson.x), 2 * lesson.x @ lesson.x)


def test_the_cost_curve(lesson):
    costs = lesson.trace.costs
    lesson.says(10, 1 - costs[10] / costs[0], lesson.trace.steps - 10)
    drops = np.diff(np.log(costs))
    assert drops == approx(drops[0])
    lesson.given(1e-5)  # an example of the notation, which both spellings must match


def test_learning_rates(lesson):
    runs = {lr: lesson.moved("learning_rate", lr=lr) for lr in (0.002, 0.1, 0.2, 0.22, 0.25)}
    assert runs[0.002].theta[0] - 1 < 1 / 3
    assert runs[0.1].costs[1] < 0.01 * runs[0.1].costs[0]
    assert runs[0.2].thetas[1, 0] > 2
    assert [lr for lr, run in runs.items() if run.costs[-1] > run.costs[0]] == [0.22, 0.25]
    assert runs[0.25].costs.max() < 1e6  # the top of the picture
    lesson.says(*runs, runs[0.002].steps)
    lesson.guide.says(*runs)


def test_the_prediction_about_a_large_rate(lesson):
    jump = lesson.moved("learning_rate", lr=0.25).thetas[1, 0]
    share = -lesson.lr * lesson.slope(1)
    lesson.says(lesson.lr, share, 0.25, 0.25 / lesson.lr, jump - 1, jump - 2, 0.2)
    lesson.says(0.25, 2 * lesson.x @ lesson.x, len(lesson.x))


def test_every_start_leads_to_the_star(lesson):
    for start in [(0, -1), (6, 2.5), (-0.5, 2.5), (6, -1.5)]:
        run = lesson.moved("three_views", start=start)
        assert run.theta == approx(lesson.exact, abs=0.02)
    lesson.says(run.rates[0])


def test_a_plus_sign_climbs_inside_the_picture(lesson):
    ours, mine = (lesson.moved("your_optimizer", whose=w)[w] for w in ("gdlib's", "mine"))
    assert mine.thetas == approx(ours.thetas)

    def ascend_gradient(gradient, theta, rates):
        return lesson.gradient_descent(lambda t: -gradient(t), theta, rates)

    climb = gd.descend(
        lesson.penguins, mine.thetas[0], mine.rates[0], mine.steps, optimizer=ascend_gradient
    )
    assert (np.diff(climb.costs) > 0).all() and climb.costs[-1] < 100
    assert (climb.thetas > (-0.5, -2.6)).all()


def test_sequential_updates(lesson):
    one, other = lesson.moved("two_orders", step=30).values()
    assert one.thetas[1] != approx(other.thetas[1], abs=0.1)
    assert one.theta == approx(lesson.exact, abs=0.01) == other.theta
    one, other = lesson.moved("two_orders", step=30, lr=0.02).values()
    assert one.thetas == approx(other.thetas, abs=0.03)
    one, other = lesson.moved("two_orders", step=30, lr=0.29).values()
    assert one.diverged and other.costs[-1] < 0.16


def test_penguins(lesson):
    offset_cm = 17.2 - lesson.flipper.min()  # the shortest in the source is 172 mm
    lesson.says(len(lesson.mass), offset_cm)
    lesson.says(offset_cm)
    lesson.says(
        lesson.fit.costs[-1], np.linalg.norm(lesson.penguins.gradient(lesson.fit.thetas[50]))
    )


def test_the_closed_form(lesson):
    assert (lesson.fit.theta.round(6) == lesson.exact.round(6)).all()
    lesson.says(19, lesson.exact)
    lesson.says((lesson.X.T @ lesson.X).shape)


def test_the_pencil_problem(lesson):
    parabola = gd.Function(lambda w: (w - 3) ** 2, lambda w: 2 * (w - 3))
    lesson.says(3, 0.25, gd.descend(parabola, 0, 0.25, 3).thetas[1:], 0.5)
    assert gd.descend(parabola, 0, 0.5, 1).theta == 3


def test_the_statement_of_exercise_1(lesson):
    rates = [0.1, 0.1, 0.05]
    thetas = lesson.gradient_descent(np.ones_like, np.zeros(1), rates)
    lesson.says(-np.diff(np.ravel(thetas), prepend=0))
