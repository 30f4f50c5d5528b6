import re

import numpy as np
from pytest import approx

import gdlib as gd
from tests.support.lessons import ROOT


def test_the_two_passes_and_the_tape_agree(lesson):
    h = 1e-6
    above, below = ((np.tanh(2 * w) - 0.5) ** 2 for w in (-0.3 + h, -0.3 - h))
    slope = lesson.moved("two_passes", step=7)["slopes"][-1]
    assert slope == approx((above - below) / (2 * h)) == lesson.weight["slope"]
    flat = lesson.moved("two_passes", step=7, w=-2)
    assert flat["values"][-1] > 2 and abs(flat["slopes"][1]) > 2 and abs(flat["slopes"][3]) < 0.01
    lesson.says(lesson.sample["value"], 0.5)
    s = 1 / (1 + np.exp(-2 * 0.7))
    lesson.says((1 - np.tanh(0.7) ** 2) / (s * (1 - s)), 2)


def test_routes_add(lesson):
    assert not lesson.labs["two_routes"].result["slopes"]  # it opens before the answer
    w, *_ = lesson.moved("two_routes")["values"]
    measured = gd.Function(lambda w: 3 * w[0] + w[0] ** 2).gradient([w])
    assert lesson.moved("two_routes", step=6)["dw"] == approx(measured[0])
    lesson.says(3, 2 * w, 3 * 2 * w, (3 + 2 * w) / 2, measured)
    assert lesson.moved("two_routes", step=6, w=-1.5)["dw"] == 0


def test_small_weights_make_the_gradient_vanish_too(lesson):
    def get_first_layer_slope(weight):
        chain = [np.array([[weight]])] * 10
        return abs(lesson.deep_gradients(chain, np.array([[0.5]]), np.array([-1.0]))[0].item())

    assert (
        get_first_layer_slope(1.0) > 0.1
        and get_first_layer_slope(0.1) < 1e-6
        and get_first_layer_slope(5.0) < 1e-6
    )


def test_three_units_close_the_fence(lesson):
    min_hidden = 3
    lesson.guide.says(min_hidden - 1, min_hidden)
    for hidden, run in lesson.circle_runs.items():
        sizes = (2, hidden, 2)
        accuracy = np.mean(lesson.answers(run.theta, lesson.points, sizes) == lesson.inside)
        edge = lesson.grid[np.abs(lesson.grid).max(axis=1) == 2]
        closed = accuracy > 0.95 and not lesson.answers(run.theta, edge, sizes).any()
        assert closed == (hidden >= min_hidden)
    assert not lesson.answers(lesson.circle_runs[1].theta, lesson.grid, (2, 1, 2)).any()
    assert lesson.circle_runs[8].costs[-1] < lesson.circle_runs[3].costs[-1]


def test_the_gradient_check(lesson):
    assert lesson.gaps.max() < 1e-9
    pixels, hidden, _ = lesson.SIZES
    lesson.says(hidden, len(lesson.trial))
    lesson.says(2 * len(lesson.gaps), 64, [step for step, *_ in lesson.first_run][30])
    lesson.says(len(lesson.digits), np.sqrt(pixels), pixels, len(lesson.y_held))
    lesson.given(pixels, 2, hidden)
    lesson.given(lesson.SIZES, 0.01)
    lesson.given(pixels, hidden)


def train_and_predict(lesson, theta, sizes, seed):
    *_, (_, _, on_held) = lesson.train(theta, sizes, np.random.default_rng(seed))
    return on_held


def test_the_digits_are_learnt(lesson):
    _, on_training, on_held = lesson.first_run[-1]
    min_accuracy = 0.95
    assert np.mean(on_training == lesson.y_train) > np.mean(on_held == lesson.y_held) > min_accuracy
    provenance = (ROOT / "gdlib/datasets/README.md").read_text()
    writer_count = int(re.search(r"digits by (\d+) people", provenance)[1])
    lesson.says(min_accuracy, writer_count)
    lesson.guide.says(lesson.SIZES[1], 2, min_accuracy)
    for seed, sizes in enumerate([(64, 32, 10)] * 3 + [(64, 2, 10)]):
        start = lesson.random_start(sizes, np.random.default_rng(seed))
        accuracy = np.mean(train_and_predict(lesson, start, sizes, seed) == lesson.y_held)
        assert accuracy > min_accuracy if sizes[1] == 32 else accuracy < 0.85


def test_another_processors_rounding_changes_no_answer(lesson):
    on_held = train_and_predict(lesson, lesson.trial * (1 + 1e-11), lesson.SIZES, seed=0)
    assert (on_held == lesson.first_run[-1][2]).all()
    for hidden, run in lesson.circle_runs.items():
        again = gd.descend(run.problem, run.thetas[0] * (1 + 1e-11), 0.1, 240, gd.adam)
        assert again.theta == approx(run.theta, abs=1e-4), hidden


def test_zeros_move_only_the_last_biases(lesson):
    theta = np.zeros_like(lesson.trial)
    assert len(set(train_and_predict(lesson, theta, lesson.SIZES, seed=0))) == 1
    theta[-10:] = np.arange(10)
    assert not lesson.gradient(theta, *lesson.few)[:-10].any()


def test_hidden_units_that_start_alike_stay_alike(lesson):
    theta = np.full_like(lesson.trial, 0.1)
    *_, theta = gd.adam(lambda theta: lesson.gradient(theta, *lesson.few), theta, [0.01] * 5)
    W1, *_ = lesson.unpack(theta, lesson.SIZES)
    assert np.ptp(W1, axis=1).max() < 1e-6 < np.ptp(W1)


def test_pencil_problem(lesson):
    a = lesson.node(2)
    b = lesson.node(5)
    total = lesson.add(a, b)
    loss = lesson.multiply(total, b)
    lesson.backward(loss)
    lesson.says(total["value"], loss["value"], a["slope"], b["slope"])
