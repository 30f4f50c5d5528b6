"""Networks and borderline runs that were written, with their labels, after the rules were."""

from functools import partial

import numpy as np
import torch
from torch.nn import functional as F

import gdlib as gd
from benchmarks.autograd_runs import add_random_start, build_mlp
from tests.support import hard_runs
from tests.support.hard_runs import HEALTHY, choose, sample_log_uniform

SCENARIOS = []
register_scenario = partial(hard_runs.register_scenario, registry=SCENARIOS)
PENGUINS = gd.data.penguin_table()
SIZES = np.column_stack([PENGUINS[n] for n in ("bill_length_mm", "bill_depth_mm", "body_mass_g")])
STANDARDIZED_SIZES = gd.Scaler(SIZES)(SIZES)
IS_MALE = PENGUINS["sex"] == "male"
FLIPPER_LENGTHS = PENGUINS["flipper_length_mm"]


def build_moons_classifier(rng, activation=torch.tanh, width=12):
    y = np.arange(100) % 2
    angle = rng.uniform(0, np.pi, 100)
    X = np.c_[np.cos(angle) + y - 0.5, (1 - 2 * y) * (np.sin(angle) - 0.25)]
    return build_mlp(X + rng.normal(0, 0.15, X.shape), y, [2, width, 2], activation)


def build_absolute_value_fit(rng, activation=torch.relu):
    x = rng.uniform(-1, 1, (50, 1))
    return build_mlp(x, 2 * abs(x[:, 0]) + rng.normal(0, 0.05, 50), [1, 16, 1], activation)


@register_scenario("plateau or saddle")
def run_parity_from_zeros(rng):
    X = (np.arange(8)[:, None] >> np.arange(3)) % 2 * 1.0
    problem, size = build_mlp(
        X, X.sum(axis=1) % 2, [3, 8, 1], choose(rng, torch.sigmoid, torch.tanh)
    )
    return gd.descend(problem, np.zeros(size), choose(rng, 0.05, 0.2), 500)


@register_scenario("plateau or saddle")
def run_all_ones(rng):
    problem, size = build_absolute_value_fit(rng, choose(rng, torch.relu, torch.tanh))
    return gd.descend(problem, np.ones(size), 0.005, 400, choose(rng, gd.gradient_descent, gd.adam))


@register_scenario("plateau or saddle")
def run_biases_far_below(rng):
    problem, start = add_random_start(rng, build_moons_classifier(rng, torch.relu))
    start[24:36] = -8
    return gd.descend(problem, start, 0.05, 200, gd.momentum, choose(rng, None, 20))


@register_scenario("plateau or saddle")
def run_tiny_deep_start(rng):
    X = rng.normal(size=(60, 2))
    network = build_mlp(X, X @ [1, -2], [2, 4, 4, 4, 1], torch.tanh)
    return gd.descend(*add_random_start(rng, network, 1e-3), 0.05, 300)


@register_scenario(*HEALTHY)
def run_moons_learned(rng):
    network = build_moons_classifier(rng, choose(rng, torch.tanh, F.leaky_relu))
    return gd.descend(
        *add_random_start(rng, network), *choose(rng, (0.02, 500, gd.adam), (0.1, 500, gd.momentum))
    )


@register_scenario(*HEALTHY)
def run_kink_learned(rng):
    return gd.descend(
        *add_random_start(rng, build_absolute_value_fit(rng)), 0.05, choose(rng, 500, 1500)
    )


@register_scenario(*HEALTHY)
def run_batches_with_decay(rng):
    lr = gd.schedules.exponential(0.02, 200)
    return gd.descend(*add_random_start(rng, build_moons_classifier(rng)), lr, 600, gd.adam, 20)


@register_scenario("wrong gradient")
def run_penalty_left_out(rng):
    plain, start = add_random_start(rng, build_moons_classifier(rng))
    return gd.descend(
        gd.Function(lambda t: plain.cost(t) + 0.01 * t @ t, plain.gradient), start, 0.2, 200
    )


@register_scenario("rate too small")
def run_default_rate_over_100(rng):
    return gd.descend(
        *add_random_start(rng, choose(rng, build_moons_classifier, build_absolute_value_fit)(rng)),
        1e-5,
        300,
        gd.adam,
        choose(rng, None, 16),
    )


@register_scenario("diverged")
def run_momentum_explodes(rng):
    return gd.descend(
        *add_random_start(rng, build_absolute_value_fit(rng, F.leaky_relu), 1),
        sample_log_uniform(rng, 1, 3),
        60,
        gd.momentum,
    )


@register_scenario("unscaled features")
def run_network_on_grams(rng):
    network = build_mlp(SIZES, IS_MALE, [3, 6, 2], choose(rng, torch.tanh, torch.sigmoid))
    return gd.descend(*add_random_start(rng, network), 0.05, 200)


@register_scenario("cost not finite")
def run_log_loss_on_clean_classes(rng):
    x = np.r_[rng.uniform(-9, -0.2, 30), rng.uniform(0.2, 9, 30)]
    return gd.descend(hard_runs.build_naive_log_loss(x, x > 0), [0, 0], 0.3, 2000, gd.adam)


@register_scenario("badly scaled parameters")
def run_power_law(rng):
    x = np.geomspace(1, 50, 20)
    y = 900 * x**0.7 * rng.normal(1, 0.02, 20)
    problem = gd.Function(lambda p: np.mean((p[0] * x ** p[1] - y) ** 2))
    return gd.descend(problem, [rng.uniform(400, 700), 0.6], 2e-10, 1500)


@register_scenario("badly scaled parameters")
def run_spectral_line(rng):
    x = np.linspace(0.4, 0.6, 40)
    y = 300 * np.exp(-(((x - 0.5) / 0.02) ** 2)) + rng.normal(0, 5, 40)
    problem = gd.Function(lambda p: np.mean((p[0] * np.exp(-(((x - p[1]) / p[2]) ** 2)) - y) ** 2))
    return gd.descend(problem, [rng.uniform(100, 200), 0.505, 0.03], 5e-9, 1000)


@register_scenario("diverged")
def run_nesterov_past_the_limit(rng):
    problem = gd.LeastSquares(STANDARDIZED_SIZES, FLIPPER_LENGTHS)
    lr = 1.9 / 2.8 * problem.max_stable_lr * rng.uniform(1.005, 1.05)
    return gd.descend(problem, 0, lr, choose(rng, 15, 80), gd.nesterov)


@register_scenario("oscillating")
def run_log_loss_bounces(rng):
    return gd.descend(
        gd.Logistic(STANDARDIZED_SIZES, IS_MALE), 0, sample_log_uniform(rng, 25, 80), 200
    )


@register_scenario("noise floor")
def run_softmax_on_single_samples(rng):
    problem = gd.Softmax(STANDARDIZED_SIZES, np.unique(PENGUINS["island"], return_inverse=True)[1])
    return gd.descend(
        problem, 0, sample_log_uniform(rng, 0.1, 0.3), 2000, batch_size=2, seed=rng.integers(99)
    )


@register_scenario("schedule died early")
def run_adam_with_fast_decay(rng):
    lr = gd.schedules.staircase(0.05, sample_log_uniform(rng, 5, 12))
    return gd.descend(gd.Logistic(STANDARDIZED_SIZES, IS_MALE), 0, lr, 200, gd.adam)


@register_scenario("converged")
def run_float32_ridge(rng):
    X = STANDARDIZED_SIZES.astype(np.float32)
    y = (FLIPPER_LENGTHS / 10 - 20).astype(np.float32)

    def cost(t):
        t = t.astype(np.float32)
        return np.mean((X @ t - y) ** 2) + np.float32(0.1) * (t @ t)

    problem = gd.Function(cost, lambda t: 2 * (X @ t - y) @ X / len(y) + 0.2 * t)
    return gd.descend(problem, rng.normal(size=3), sample_log_uniform(rng, 0.05, 0.4), 400)


@register_scenario("separable classes")
def run_species_by_their_sizes(rng):
    X = gd.Scaler(np.c_[SIZES, FLIPPER_LENGTHS])(np.c_[SIZES, FLIPPER_LENGTHS])
    problem = gd.Softmax(X, np.unique(PENGUINS["species"], return_inverse=True)[1])
    return gd.descend(
        problem, 0, sample_log_uniform(rng, 0.2, 1), choose(rng, 300, 3000), gd.momentum
    )
