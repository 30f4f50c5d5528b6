import re

import numpy as np
from pytest import approx, raises

import gdlib as gd
from tests.support.lessons import run_lesson


def measure_steady_steps(optimizer, steps, **options):
    return -np.diff([0, *np.ravel(list(optimizer(lambda _: 3.0, 0.0, [1] * steps, **options)))])


def rank_runs(lesson, runs):
    status = lesson.standings(runs)
    return sorted(runs, key=lambda name: re.search(rf"[:,] {name} ", status).start())


def test_adagrad(lesson):
    assert lesson.labs["a_rate_each"].result.steps == 0  # it opens before the answer
    lesson.says(lesson.ravine.gradient((-5, -2)))
    for start in [(-5, -2), (2, 0.1), (-0.3, 2.5)]:
        moves = abs(np.diff(lesson.moved("a_rate_each", start=start, step=60).thetas, axis=0))
        assert moves[0] == approx(0.8) and moves.max() <= 0.8
    bold = lesson.moved("a_rate_each", lr=5, step=60)
    assert bold.costs[-1] < 1e-9 and abs(bold.thetas[:, 1]).max() < 3.3
    lesson.says(0.2, 5, 2 / lesson.ravine.gradient([1, 1]).max())
    slow = lesson.moved("a_rate_each", lr=0.2, step=60)
    assert slow.theta[0] < -2 and (np.diff(lesson.own_rates(slow), axis=0) <= 0).all()
    assert measure_steady_steps(gd.adagrad, 50) == approx(np.arange(1, 51) ** -0.5)
    gentle = gd.adagrad(lambda w: 28 / 3 * (w - 2), 1.0, [0.5] * 5)
    assert list(gentle) == approx(lesson.path)
    lesson.given(lesson.steepness)


def test_rmsprop(lesson):
    stalled, moving = lesson.moved("forgetting").values()
    assert stalled.theta[0] < -3 and abs(moving.theta[0]) < 0.2
    restless = lesson.moved("forgetting", lr=0.8)["RMSProp"]
    assert restless.costs.min() < 1e-3 and restless.costs[-10:].max() > 0.1
    for setting in [{}, {"lr": 0.8}]:
        for run in lesson.moved("forgetting", **setting).values():
            assert lesson.longer_moves(run).min() > 0.001  # inside the picture
    hopping = gd.descend(lesson.ravine, (-5, -2), 0.8, 500, gd.rmsprop).thetas
    assert abs(hopping[-1] - hopping[-2]) == approx(0.8, rel=0.05)
    leap = lesson.moved("forgetting", beta=0.99)["RMSProp"].thetas
    lesson.says(0.99, (leap[1] - leap[0]) / 0.1)
    assert measure_steady_steps(gd.rmsprop, 300)[-1] == approx(1)


def test_bias_correction(lesson):
    assert lesson.labs["starting_from_zero"].result == 0  # it opens before the answer
    lengths = lesson.uncorrected
    assert lengths[11] == approx(lesson.m / np.sqrt(lesson.v)) and lengths[:500].min() > 1.5
    assert lengths[-1] == approx(1, abs=0.01) == lesson.m_hat / np.sqrt(lesson.v_hat)
    assert measure_steady_steps(gd.adam, 50) == approx(1)
    beta1, beta2, eps = gd.adam.__defaults__
    lesson.says(beta1, beta2)
    lesson.given(beta1)
    lesson.says(1 - beta1, 1 - beta2, lengths[0])
    lesson.says(lengths.argmax() + 1, lengths.max())
    lesson.guide.says(lengths.max(), beta1)


def test_pencil_problem(lesson):
    slopes = iter([20, -20])
    first, second = np.diff([0, *gd.adam(lambda _: next(slopes), 0.0, [0.1, 0.1])])
    m = 0.9 * 2 - 2
    v = 0.001 * 20**2
    lesson.says(20, -20, 0.1, first, second, -first / second, v, 0.001, v / 0.001)
    lesson.says(0.9 * 2, m, 1 - 0.9**2, m / (1 - 0.9**2), -m / (1 - 0.9**2))


def test_the_landscapes_have_the_right_gradients(lesson):
    at = np.array([0.4, -0.7])
    for problem in [*lesson.landscapes.values(), *lesson.ravines.values()]:
        rises = problem.cost(at + 1e-6 * np.eye(2)) - problem.cost(at - 1e-6 * np.eye(2))
        assert problem.gradient(at) == approx(rises / 2e-6, rel=1e-6)
        assert problem.cost(problem.minima) == approx(0)
    floor, walls = lesson.ravines[0].gradient([1, 1])
    lesson.says(walls / floor)


def finish_race(lesson, **controls):
    return lesson.moved("race", step=60, **controls)


def test_the_race(lesson):
    assert all(run.steps == 0 for run in lesson.labs["race"].result.values())
    rates = lesson.trial_rates
    steps = finish_race(lesson)["Adam"].steps
    lesson.says(steps, len(rates), rates[0], rates[-1], len(lesson.practice_starts), 0.9)
    lesson.says(steps)
    lesson.guide.given(finish_race(lesson)["Adam"].thetas[0], -1.8, 1.8)
    orders = {
        place: rank_runs(lesson, finish_race(lesson, place=place)) for place in lesson.landscapes
    }
    assert [order[0] for order in orders.values()] == ["AdaGrad", "momentum", "AdaGrad", "plain"]
    assert orders["banana"][1] == "Adam" and all(
        [name for name in order if name != "usual Adam"][-1] != "Adam" for order in orders.values()
    )
    leaper = finish_race(lesson)["RMSProp"].costs
    assert leaper[:45].min() < 1e-8 and leaper[45:].max() > 1
    for name, run in finish_race(lesson, place="plateau", start=(-1.8, 1.8)).items():
        assert (run.costs[-1] > 0.99) == (name in ("plain", "momentum"))
    order = rank_runs(lesson, finish_race(lesson, my_lr="0.4"))
    assert order.index("mine") < order.index("momentum")


def test_your_adam_runs_on_top_of_the_usual_one(lesson, monkeypatch):
    monkeypatch.setitem(lesson.variables, "my_optimizer", lesson.adam)
    for place, settings in lesson.tuned.items():
        runs = lesson.run_race.__wrapped__(place, (-1.7, 0.6), settings["usual Adam"]["lr"])
        assert runs["mine"].thetas == approx(runs["usual Adam"].thetas)


def test_the_race_refuses_a_path_that_it_cannot_believe(lesson, monkeypatch):
    def reuse_one_array(gradient, theta, rates):
        path = []
        for lr in rates:
            theta -= lr * gradient(theta)
            path.append(theta)
        return path

    def take_extra_steps(gradient, theta, rates):
        return list(gd.momentum(gradient, theta, rates * 10))[9::10]

    for racer, fault in [
        (reuse_one_array, "one array"),
        (lambda *arguments: np.array(reuse_one_array(*arguments)), "one array"),
        (take_extra_steps, "gradients"),
    ]:
        monkeypatch.setitem(lesson.variables, "my_optimizer", racer)
        with raises(ValueError, match=fault):
            lesson.run_race.__wrapped__("saddle", (-1.7, 0.6), 0.01)


def test_tuning_is_inside_its_range_and_does_not_hang_on_rounding(lesson):
    for place, settings in lesson.tuned.items():
        for name, setting in settings.items():
            assert lesson.trial_rates[0] < setting["lr"] < lesson.trial_rates[-1]
            nudged = lesson.practice_starts * (1 + 1e-13)
            assert lesson.tune(lesson.landscapes[place], name, nudged) == setting
        assert settings["Adam"]["beta1"] < 0.9
    nudged = finish_race(lesson, start=np.array([-1.7, 0.6]) * (1 + 1e-13))
    assert lesson.standings(nudged) == lesson.standings(finish_race(lesson))


def test_any_racer_can_join_while_the_exercises_are_open(lesson):
    assert "mine" in run_lesson("12", student=True).moved("race", my_lr="0.4")


def test_turning_the_ravine(lesson):
    runs = {degrees: lesson.moved("turning", degrees=degrees) for degrees in lesson.ravines}
    assert [rank_runs(lesson, pair)[0] for pair in runs.values()] == [
        "Adam",
        "Adam",
        "momentum",
        "momentum",
    ]
    for pair in runs.values():
        assert pair["momentum"].costs == approx(runs[0]["momentum"].costs)
    behind = runs[45]["Adam"].costs[-1] / runs[45]["momentum"].costs[-1]
    lesson.says(45, round(behind, -2))
    lesson.given(max(runs))
    for height in np.arange(0.4, 1.01, 0.1):
        assert (
            rank_runs(lesson, lesson.moved("turning", degrees=45, height=height))[0] == "momentum"
        )


def test_adam_jumps_out_and_amsgrad_stays(lesson):
    costs = lesson.long_run.costs
    assert costs[400:3000].max() < 1e-12 and costs[3000:3500].max() > 0.01
    assert costs[4000:].max() > 0.01
    lesson.says(round(np.sum(costs[:3500] < 1e-12), -3))
    steady = gd.descend(lesson.ravine, (-5, -2), 1, 6000, lesson.amsgrad)
    assert steady.costs[400:].max() < 1e-12
