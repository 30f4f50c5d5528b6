"""More networks and borderline runs, whose networks take their gradients from PyTorch."""

import math
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch.nn import functional as F

import gdlib as gd
from tests.support import hard_runs
from tests.support.hard_runs import HEALTHY, choose, sample_log_uniform

SCENARIOS = []
register_scenario = partial(hard_runs.register_scenario, registry=SCENARIOS)
torch.set_num_threads(1)


def build_mlp(X, y, sizes, activation, detach=False):
    """Return a float32 network, and its parameter count. Several outputs make a classifier."""
    shapes = []
    for input_size, output_size in pairwise(sizes):
        shapes += [(output_size, input_size), (output_size,)]
    element_counts = [math.prod(shape) for shape in shapes]

    def compute_loss(t, X, y):
        parts = t.split(element_counts)
        parts = [part.view(shape) for part, shape in zip(parts, shapes, strict=True)]
        out = F.linear(torch.tensor(X).float(), *parts[:2])
        y = torch.tensor(y)
        for i in range(2, len(parts), 2):
            out = F.linear(activation(out.detach() if detach else out), *parts[i : i + 2])
        return F.cross_entropy(out, y.long()) if sizes[-1] > 1 else F.mse_loss(out[:, 0], y.float())

    def gradient(t, X, y):
        t = torch.tensor(t).float().requires_grad_()
        return torch.autograd.grad(compute_loss(t, X, y), t)[0].numpy()

    def cost(t, X, y):
        return compute_loss(torch.tensor(t).float(), X, y).item()

    return gd.Function(cost, gradient, data=(X, y)), sum(element_counts)


def build_rings_classifier(rng, activation=torch.tanh, **options):
    X = rng.normal(size=(120, 2))
    y = np.hypot(*X.T) + rng.normal(0, 0.15, 120) > 1.2
    return build_mlp(X, y, choose(rng, [2, 10, 2], [2, 8, 8, 2]), activation, **options)


def build_surface_fit(rng, activation=torch.tanh):
    X = rng.uniform(-1.5, 1.5, (100, 2))
    y = X[:, 0] * X[:, 1] + rng.normal(0, 0.1, 100)
    return build_mlp(X, y, choose(rng, [2, 12, 1], [2, 8, 8, 1]), activation)


def add_random_start(rng, network, deviation=0.5):
    """Return the problem of `network`, which `build_mlp` returned, and a random start for it."""
    problem, parameter_count = network
    return problem, rng.normal(0, deviation, parameter_count)


def sample_correlated_data(rng, rho=0.5):
    X = np.sqrt(rho) * rng.normal(size=(200, 1)) + np.sqrt(1 - rho) * rng.normal(size=(200, 4))
    return X, X @ rng.normal(2, 1, 4) - 3 + rng.normal(size=200)


@register_scenario("plateau or saddle")
def run_deep_zeros(rng):
    problem, size = choose(rng, build_rings_classifier, build_surface_fit)(
        rng, choose(rng, torch.tanh, torch.relu)
    )
    return gd.descend(problem, np.zeros(size), 0.02, 300, choose(rng, gd.momentum, gd.adam))


@register_scenario("plateau or saddle")
def run_deep_constant(rng):
    problem, size = build_surface_fit(rng, choose(rng, torch.tanh, torch.sigmoid))
    return gd.descend(problem, np.full(size, 0.2), 0.03, 300, batch_size=choose(rng, None, 25))


@register_scenario("plateau or saddle")
def run_all_negative(rng):
    X = rng.random((80, 3))
    problem, size = build_mlp(X, np.sin(3 * X.sum(axis=1)), [3, 10, 1], torch.relu)
    return gd.descend(problem, -rng.random(size), 0.05, 300)


@register_scenario(*HEALTHY)
def run_rings_learned(rng):
    network = build_rings_classifier(rng, choose(rng, torch.tanh, torch.relu))
    return gd.descend(
        *add_random_start(rng, network), *choose(rng, (0.01, 400, gd.adam), (0.2, 600))
    )


@register_scenario(*HEALTHY)
def run_surface_learned(rng):
    network = build_surface_fit(rng, choose(rng, torch.tanh, F.gelu))
    return gd.descend(
        *add_random_start(rng, network), 0.01, 500, choose(rng, gd.adamw, gd.nesterov)
    )


@register_scenario(*HEALTHY)
def run_digits_learned(rng):
    X, y = gd.data.digits()
    network = build_mlp(X[:300], y[:300], [64, 16, 10], torch.relu)
    return gd.descend(*add_random_start(rng, network, 0.15), 0.1, 300, batch_size=32)


@register_scenario("wrong gradient")
def run_detached_layer(rng):
    return gd.descend(*add_random_start(rng, build_rings_classifier(rng, detach=True)), 0.1, 100)


@register_scenario("rate too small")
def run_tiny_rate(rng):
    network = choose(rng, build_rings_classifier, build_surface_fit)(rng)
    optimizer = choose(rng, gd.momentum, gd.rmsprop)
    return gd.descend(
        *add_random_start(rng, network), sample_log_uniform(rng, 1e-6, 2e-5), 200, optimizer
    )


@register_scenario("diverged")
def run_exploding_surface_fit(rng):
    return gd.descend(
        *add_random_start(rng, build_surface_fit(rng)), sample_log_uniform(rng, 2, 6), 100
    )


@register_scenario("unscaled features")
def run_network_on_raw_columns(rng):
    X = np.c_[rng.uniform(500, 4000, 100), rng.integers(1, 6, 100)]
    network = build_mlp(X, np.sin(X[:, 0] / 800) + X[:, 1] / 3, [2, 8, 1], torch.tanh)
    return gd.descend(*add_random_start(rng, network), 0.01, 300)


@register_scenario("cost not finite")
def run_softmax_then_log(rng):
    y = np.arange(60) % 2
    X = rng.normal(size=(60, 2)) + 20 * np.outer(2 * y - 1, [1, 0])
    Y = np.eye(2)[y]
    X[0] *= 12

    def predict(t):
        e = np.exp(X @ t.reshape(2, 2) - (X @ t.reshape(2, 2)).max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    problem = gd.Function(
        lambda t: -np.sum(Y * np.log(predict(t))) / 60,
        lambda t: (X.T @ (predict(t) - Y)).ravel() / 60,
    )
    return gd.descend(problem, np.zeros(4), sample_log_uniform(rng, 0.2, 0.4), 200, gd.adam)


@register_scenario("badly scaled parameters")
def run_cooling_curve(rng):
    t = np.linspace(0, 600, 25)
    y = 80 * np.exp(-0.005 * t) + rng.normal(size=25)
    problem = gd.Function(lambda p: np.mean((p[0] * np.exp(-p[1] * t) - y) ** 2))
    return gd.descend(
        problem, [rng.uniform(30, 60), 0.003], sample_log_uniform(rng, 1e-9, 4e-9), 1000
    )


@register_scenario("badly scaled parameters")
def run_growth_curve(rng):
    t = np.arange(0, 50, 2.0)
    y = 5000 / (1 + np.exp(-0.2 * (t - 25))) + rng.normal(0, 50, 25)
    problem = gd.Function(lambda p: np.mean((p[0] / (1 + np.exp(-p[1] * (t - p[2]))) - y) ** 2))
    return gd.descend(problem, [4000, 0.15, rng.uniform(18, 30)], 1e-8, 1000)


@register_scenario("diverged")
def run_momentum_past_the_limit(rng):
    problem = gd.LeastSquares(*sample_correlated_data(rng))
    lr = 1.5 * problem.max_stable_lr * rng.uniform(1.002, 1.03)
    return gd.descend(problem, 0, lr, choose(rng, 20, 100), gd.momentum, beta=0.5)


@register_scenario("oscillating")
def run_rate_near_the_limit(rng):
    problem = gd.LeastSquares(*sample_correlated_data(rng))
    return gd.descend(problem, 0, problem.max_stable_lr * rng.uniform(0.997, 0.9999), 150)


@register_scenario("noise floor")
def run_low_noise_floor(rng):
    problem = gd.LeastSquares(*sample_correlated_data(rng))
    return gd.descend(problem, 0, sample_log_uniform(rng, 0.04, 0.08), 1500, batch_size=4)


@register_scenario("schedule died early")
def run_late_schedule_decay(rng):
    problem = gd.LeastSquares(*sample_correlated_data(rng))
    return gd.descend(
        problem, 0, gd.schedules.exponential(0.03, sample_log_uniform(rng, 8, 16)), 300
    )


@register_scenario("still descending")
def run_narrow_valley(rng):
    problem = gd.LeastSquares(*sample_correlated_data(rng, 0.97))
    return gd.descend(problem, 0, problem.max_stable_lr * rng.uniform(0.3, 0.6), 20)


@register_scenario("converged")
def run_nearly_separable(rng):
    X = rng.normal(size=(200, 2))
    y = X[:, 0] + X[:, 1] > 0
    y[np.argsort(abs(X.sum(axis=1)))[[15, 30, 45]]] ^= True
    return gd.descend(gd.Logistic(X, y), 0, 1.0, 1500, gd.momentum)


@register_scenario("unscaled features")
def run_uncentred_years(rng):
    year = rng.integers(1990, 2025, 150)
    problem = gd.LeastSquares(year, 0.3 * (year - 2000) + rng.normal(size=150))
    lr, optimizer = choose(rng, (1e-7, gd.gradient_descent), (0.01, gd.adam), (1e-4, gd.rmsprop))
    return gd.descend(problem, 0, lr, 1000, optimizer)
