"""The rules of `gd.diagnose(losses)`, on curves whose true shape is known."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import gdlib as gd

FALLING = 2 * 0.98 ** np.arange(100)


def add_batch_noise(losses, batch_size, seed):
    """Multiply `losses` by the noise of a mean of `batch_size` squared normal errors."""
    return losses * np.random.default_rng(seed).chisquare(batch_size, len(losses)) / batch_size


def count_causes(true_losses, batch_size, **arguments):
    """Count the first causes of 40 noisy copies of `true_losses`."""
    curves = (add_batch_noise(true_losses, batch_size, seed) for seed in range(40))
    return Counter(gd.diagnose(losses, **arguments).causes[0] for losses in curves)


@pytest.mark.parametrize(
    "losses, cause",
    [
        ([2.3], "unclear"),
        ([2.3, 2.1, 2.4], "unclear"),
        ([2.3, 1.5, 1.1, 0.9, 0.8], "still descending"),
        ([2.3, 80, 1e6], "diverged"),
        ([2.3, 1e4, 1e20, np.inf, np.nan], "diverged"),
        ([np.nan] * 5, "cost not finite"),
        ([*FALLING, np.nan], "cost not finite"),
        ([*FALLING, np.inf, *FALLING / 8], "cost not finite"),
        ([*FALLING, 500], "unclear"),
        ([*FALLING, 50, 500, 5000], "diverged"),
        (-(1.3 ** np.arange(60)), "diverged"),
        (0.001 + 2 * 0.9 ** np.arange(100) - 2, "levelled off"),
        (-1 / (1 + np.exp(np.linspace(6, -4, 100))), "still descending"),
        (0.001 - np.linspace(0, 1, 100) ** 2, "unclear"),
        (-2.3 - np.linspace(0, 5000, 300), "unclear"),
        ([51, 174, 16, 488, *np.geomspace(90, 2.7, 12)], "unclear"),
        (FALLING - 5, "still descending"),
        (FALLING + 1000, "still descending"),
        (np.linspace(2.31, 2.30, 50), "unclear"),
        ([0.0] * 50, "levelled off"),
    ],
)
def test_plain_shapes(losses, cause):
    assert gd.diagnose(losses).causes == [cause]


@pytest.mark.parametrize(
    "validation, guessing, cause",
    [
        ([2, 1, 0.8, 0.9, 1.1], None, "overfitting"),
        ([2, 2, 2], 2, "overfitting"),
        ([0.3, 0.22, 0.209, 0.246], 0.24, "overfitting"),
        ([2, 1, 0.8, 0.7, 0.705], None, "still descending"),
        ([0.5, 0.3, 0.2, 0.19, 0.18, 0.17, 0.16, 0.18], None, "still descending"),
        ([0.5, 0.3, 0.2, 0.19, 0.18, 0.17, 0.16, 0.3], None, "unclear"),
        ([3, 2.8, 2.7, 2.72, 2.74, 2.76, 2.78], None, "overfitting"),
        ([1, 0.6, 0.4, 0.33, 0.3, 0.29, 0.3, 0.29, 0.3, 0.305, 0.6], None, "unclear"),
        ([2, 2, 2], None, "unclear"),
        ([2, np.nan], None, "cost not finite"),
    ],
)
def test_validation_shapes(validation, guessing, cause):
    assert gd.diagnose(FALLING / 4, validation, guessing).causes == [cause]


@pytest.mark.parametrize("batch_size", [1, 4, 64])
def test_noise_alone_is_seldom_taken_for_a_trend(batch_size):
    assert count_causes(np.ones(300), batch_size)["unclear"] >= 38


def test_autocorrelated_noise_is_seldom_taken_for_a_trend():
    causes = Counter()
    for seed in range(40):
        noise = lfilter([0.03], [1, -0.95], np.random.default_rng(seed).normal(size=500))
        causes.update(gd.diagnose(2 + noise[200:]).causes)
    assert causes["unclear"] >= 36


@pytest.mark.parametrize("length", [100, 2000])
@pytest.mark.parametrize("peak", [10, 200])
def test_a_loss_that_spikes_and_returns_to_its_start_is_not_healthy(peak, length):
    true_losses = np.full(length, 2.2)
    true_losses[0] = 2.3
    true_losses[1 : 1 + length // 10] = np.geomspace(peak, 2.2, length // 10)
    assert set(count_causes(true_losses, 1000)) == {"unclear"}


@pytest.mark.parametrize("gain", [0.03, 0.06])
def test_a_gain_hidden_by_noise_is_not_called_never_fell(gain):
    true_losses = 1 + gain * np.exp(-np.linspace(0, 5, 300))
    for seed in range(20):
        assert "never fell" not in str(gd.diagnose(add_batch_noise(true_losses, 1000, seed)))


def test_a_validation_loss_that_stops_moving_may_have_fallen_before_its_first_check():
    losses = add_batch_noise(np.full(100, 40), 16, seed=0)
    assert gd.diagnose(losses, [39.88, 39.85, 39.85, 39.85, 39.85]).causes == ["unclear"]
    assert "never fell" in str(gd.diagnose(losses, [39.85] * 5))


def test_a_validation_loss_that_falls_past_guessing_outranks_noisy_training():
    validation = np.array([4.2, 3.7, 3.53, 3.4, 3.32, 3.25, 3.18, 3.12])
    true_losses = np.interp(np.linspace(0, 7, 64), np.arange(8), validation)
    causes = count_causes(true_losses, 200, validation=validation, guessing=3.25)
    assert "no better than guessing" not in causes


def test_a_validation_loss_that_barely_moves_outranks_one_high_first_loss():
    losses = [2.45, *add_batch_noise(np.full(127, 2.37), 100_000, seed=0)]
    assert gd.diagnose(losses, np.linspace(2.373, 2.369, 8)).causes == ["unclear"]


def test_a_steep_rise_in_both_losses_is_divergence():
    losses = [2.3, 2.2, 2, 1.4, 0.67, 0.34, 0.29, 0.25, 0.17, 0.17, 0.12, 0.15, 0.36, 0.53, 0.74]
    validation = [2.3, 2.1, 1, 0.35, 0.32, 0.25, 0.14, 0.43, 1.7]
    assert gd.diagnose(losses, validation).causes == ["diverged"]


@pytest.mark.parametrize("length", [30, 300])
def test_steady_validation_outranks_noisy_training(length):
    validation = [3, 2.95, 2.93, 2.91, 2.9]
    causes = count_causes(np.linspace(3, 2.9, length), 16, validation=validation)
    assert causes["still descending"] >= 38


@pytest.mark.parametrize("length", [8, 30, 300])
def test_a_loss_at_eight_times_its_lowest_is_never_healthy(length):
    progress = np.linspace(0, 1, length)
    causes = count_causes(0.1 + 2 * np.exp(-20 * progress) + 0.7 * progress**8, 100)
    assert set(causes) <= {"diverged", "unclear"}


def test_a_constant_prediction_of_a_skewed_target_is_never_healthy():
    generator = np.random.default_rng(0)
    causes = Counter()
    for _ in range(40):
        targets = generator.lognormal(sigma=1.3, size=2000)
        losses = ((generator.choice(targets, (400, 16)) - targets.mean()) ** 2).mean(axis=1)
        causes.update(gd.diagnose(losses, guessing=targets.var()).causes)
    assert set(causes) <= {"no better than guessing", "unclear"}
    assert causes["no better than guessing"] >= 15


def test_a_constant_prediction_of_a_skewed_target_is_not_overfitting():
    generator = np.random.default_rng(0)
    for _ in range(40):
        targets = generator.lognormal(sigma=1.5, size=2000)
        losses = ((generator.choice(targets, (400, 16)) - targets.mean()) ** 2).mean(axis=1)
        diagnosis = gd.diagnose(losses, [1.2 * targets.var()] * 8, targets.var())
        assert diagnosis.causes[0] in {"no better than guessing", "unclear"}


@pytest.mark.parametrize("guessing", [None, 2])
@pytest.mark.parametrize("start", [60, 150, 210, 270])
def test_a_spike_that_heals_changes_nothing(start, guessing):
    losses = add_batch_noise(2 * 0.993 ** np.arange(300), 200, seed=0)
    losses[start : start + 8] += 100 * 0.4 ** np.arange(8)
    assert gd.diagnose(losses, guessing=guessing).causes == ["still descending"]


def test_a_run_that_never_learnt_has_its_own_heading():
    never_fell = gd.diagnose([2.3] * 50)
    levelled_off = gd.diagnose(1 + 0.7 ** np.arange(50))
    assert str(never_fell).startswith("Diagnosis: never fell\n") and not never_fell.healthy
    assert str(levelled_off).startswith("Diagnosis: levelled off\n") and levelled_off.healthy
    assert "decayed too early" in str(never_fell) and "decayed too early" in str(levelled_off)


@pytest.mark.parametrize("guessing", [None, 2])
def test_the_report_defines_guessing(guessing):
    assert "labels' entropy" in str(gd.diagnose(FALLING, guessing=guessing))


def test_there_is_nothing_to_retry():
    with pytest.raises(ValueError, match="no setting to change"):
        gd.diagnose(FALLING).retry()


def test_reports_share_no_state():
    expected = str(gd.diagnose(FALLING))
    gd.diagnose(FALLING).findings[0].evidence.clear()
    assert str(gd.diagnose(FALLING)) == expected


CURVES = st.lists(st.floats(), min_size=1) | st.lists(st.floats(-9, 9), min_size=4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=150, derandomize=True, deadline=None)
@given(CURVES, st.none() | CURVES, st.sampled_from([None, 0.0, 1.0]))
def test_any_numbers_get_an_answer_and_never_converged(losses, validation, guessing):
    diagnosis = gd.diagnose(losses, validation, guessing)
    assert "converged" not in str(diagnosis)
    assert not (np.isinf(losses).any() and diagnosis.healthy)
