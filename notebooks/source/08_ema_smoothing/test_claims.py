import numpy as np
import pytest
from pytest import approx

import gdlib as gd


def test_round_numbers(lesson):
    smooth = gd.ema([8, 4, 11, 0, 10], 0.25)
    lesson.says(0, 11, smooth.min(), smooth.max())
    lesson.says(lesson.run.steps)
    lesson.given(300, lesson.penguins.samples)


def test_noise_against_lag(lesson):
    assert lesson.moved("smoothing", weight=1.0) == approx(lesson.raw)
    assert (lesson.moved("smoothing", weight=0.01) > 2 * lesson.true_cost)[20:400].all()
    weights = list(lesson.labs["smoothing"].controls["weight"].stops.values())
    miss = np.array([abs(gd.ema(lesson.raw, w) / lesson.true_cost - 1) for w in weights])
    early, late = (weights[part.mean(axis=1).argmin()] for part in (miss[:, :200], miss[:, -200:]))
    assert early > 5 * late
    lesson.guide.says(float(f"{early:.1g}"), float(f"{late:.1g}"))


def test_weights_and_window(lesson):
    spike = gd.ema(np.arange(12) == 1, 0.1)
    kept = spike[11] / spike[1]
    assert lesson.moved("one_spike", step=10)[-1] == approx(spike[11])
    lesson.says(spike[1], spike[2] / spike[1], 10, kept)
    lesson.says(0.1, 10, kept, 1 - kept)
    for window in (5, 10, 100, 1000):
        assert gd.ema([0] + [1] * window, 1 / window)[-1] == approx(2 / 3, abs=0.04)


def test_the_two_averages(lesson):
    for weight in lesson.labs["two_averages"].controls["weight"].stops.values():
        jump, _, n = lesson.moved("two_averages", signal="jump", weight=weight)
        by_ema = gd.ema(jump, weight)
        by_mean = gd.moving_average(jump, n)
        assert by_ema[20] > by_mean[20] and by_ema[19 + n] < by_mean[19 + n] == 1
        ramp = np.arange(1000)
        lags = 999 - gd.ema(ramp, weight)[-1], 999 - gd.moving_average(ramp, n)[-1]
        assert lags == approx([(1 - weight) / weight] * 2)
    light, heavy = (gd.ema(lesson.noise, weight).std() for weight in (0.1, 0.01))
    assert light == approx(gd.moving_average(lesson.noise, 19).std(), rel=0.02)
    assert heavy / light == approx(1 / 3, abs=0.03)
    lag, heavy_lag = (999 - gd.ema(np.arange(1000), weight)[-1] for weight in (0.1, 0.01))
    assert heavy_lag / lag == approx(11, rel=0.01)
    lesson.says(0.1, lag, lesson.moved("two_averages", weight=0.1)[2])


def test_hidden_divergence(lesson):
    assert lesson.watched.diverged
    costs, smooth, _ = lesson.moved("watching_live")
    assert (np.diff(smooth) < 0).all() and costs[-1] > 5 * costs.min()
    costs, smooth, _ = lesson.moved("watching_live", step=300)
    assert np.argmax(costs > smooth) == smooth.argmin() + 1
    lesson.says(
        lesson.penguins.max_stable_lr, lesson.watched.rates[0], costs.argmin(), smooth.argmin()
    )
    sooner = lesson.moved("watching_live", weight=0.3)[1].argmin()
    assert sooner < smooth.argmin() / 5
    opening = lesson.labs["watching_live"].controls["step"].default
    lesson.guide.says(opening, 0.01, costs.argmin(), len(costs) - 1, smooth.argmin(), 0.3, sooner)


def test_starts(lesson):
    ours, zero, corrected = lesson.moved("starts").values()
    assert zero[30] > 3 * zero[0] and corrected[0] == approx(lesson.raw[0])
    assert ours[300] > corrected[300] > zero[300] > 2 * lesson.true_cost[300]
    assert corrected == approx(lesson.dashboard_smooth(lesson.raw, 0.99))
    left = 0.99**300 * lesson.raw[0]
    lesson.says(lesson.raw[0], 300, 0.99**300, left, left / lesson.true_cost[300])
    assert ours[300] - corrected[300] > left / 2
    lesson.given(0.4, 1 - 0.4, 0.01, 1 - 0.01)
    lesson.guide.given(1 - 0.01)
    ours, zero, corrected = lesson.moved("starts", weight=0.2).values()
    assert ours[40:] == approx(zero[40:], rel=0.01) and ours[40:] == approx(
        corrected[40:], rel=0.01
    )


def test_pencil_problem(lesson):
    zero = gd.ema([0, 10, 10, 10], 0.2)[1:]
    lesson.says(10, 0.2, 1 - 0.2, zero, zero / 10)


def test_the_loose_end(lesson):
    lowest = lesson.penguins.cost(lesson.penguins.solution)
    quick = gd.descend(lesson.penguins, 0, 0.9 * lesson.penguins.max_stable_lr, 99)
    assert quick.costs[-1] == approx(lowest)
    assert lesson.problem.cost(lesson.problem.solution) == approx(lowest)
    assert lesson.fit.costs[-1] == approx(2 * lowest, rel=0.05)
    lesson.says(quick.steps + 1, lesson.fit.steps)
    lesson.says(
        gd.data.penguin_table()["flipper_length_mm"][0] / 10 - lesson.flipper[0],
        lesson.fit.rates[0] / lesson.problem.max_stable_lr,
    )


@pytest.mark.parametrize(
    ("smooth", "setting"), [(gd.ema, 0.1), (gd.ema, 1), (gd.moving_average, 9)]
)
def test_a_diverged_run_is_smoothed_until_it_overflows(lesson, smooth, setting):
    raw = gd.descend(lesson.penguins, 0, 1, 2000, batch_size=1).batch_costs
    end = np.isfinite(raw).argmin()
    result = smooth(raw, setting)
    assert np.isnan(raw[-1]) and len(result) == len(raw)
    assert (result[:end] == smooth(raw[:end], setting)).all() and (result[end:] == np.inf).all()
    for refused in ([1, np.nan, 2], [1, np.nan], [np.inf], [], [[1, np.inf], [2, 3]], "text", 3):
        with pytest.raises(ValueError, match="values"):
            smooth(refused, setting)
