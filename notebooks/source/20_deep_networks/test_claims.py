import numpy as np
import torch
from pytest import approx
from torch import nn


def test_a_deep_plain_stack_learns_nothing(lesson):
    shallow, deep = lesson.first_tries.values()
    assert np.mean(shallow[-20:]) < 0.4 and deep == approx([np.log(10)] * 200, abs=0.06)
    assert lesson.X.square().mean() == approx(1, abs=1e-4)
    lesson.says(max(lesson.first_tries), np.mean(deep), len(lesson.y.unique()))
    lesson.says(lesson.X.shape[1])
    lesson.says(len(lesson.plain()) - 1)


def test_the_scale_is_raised_to_a_power(lesson):
    small, doubled = (lesson.moved("twenty_layers", deviation=d) for d in (0.1, 0.2))
    factor = doubled[-1, 0] / small[-1, 0]
    assert factor == approx(2**20, rel=1e-4)
    lesson.given(2 * len(small))  # the wrong option
    for deviation in (0.05, 0.4):
        sizes = lesson.profiles[nn.ReLU, deviation]
        each = (sizes[-1, 0] / sizes[0, 0]) ** (1 / 19), (sizes[0, 1] / sizes[-1, 1]) ** (1 / 19)
        assert each == approx([np.sqrt(32) * deviation] * 2, rel=0.1)


def test_the_level_deviations(lesson):
    def find_level_deviation(bend):
        def measure_tilt(deviation):
            sizes = lesson.profiles[bend, deviation]
            return abs(np.log(sizes[-1] / sizes[0])).sum()

        return min(lesson.deviations, key=measure_tilt)

    assert find_level_deviation(nn.ReLU) == approx(lesson.HE, abs=0.01)
    assert 64**-0.5 < find_level_deviation(nn.Tanh) < lesson.HE
    lesson.guide.says(find_level_deviation(nn.ReLU))
    layer = nn.Linear(64, 20_000)
    xavier = nn.init.calculate_gain("linear") / np.sqrt(layer.in_features)
    lesson.says(64, xavier, nn.init.kaiming_normal_(layer.weight).std().item())
    sizes = lesson.profiles[nn.Tanh, 0.4]
    assert 0.8 < sizes[:, 0].min() < sizes[:, 0].max() < 1 and sizes[0, 1] > 100 * sizes[-1, 1]


def test_the_library_s_rules(lesson):
    torch.manual_seed(0)
    layer = nn.Linear(300, 900)
    lesson.says(1 / (300 * layer.weight.var().item()), 20)
    assert nn.init.xavier_normal_(layer.weight).var().item() == approx(2 / 1200, rel=0.02)
    gradients = lesson.layer_sizes(lesson.plain())[:, 1]
    assert (gradients[0] / gradients[-1]) ** (2 / 19) == approx(1 / 6, rel=0.2)
    h = torch.randn(5, 64)
    norm = nn.LayerNorm(64)
    scale = 1000
    lesson.given(scale)
    ours = lesson.layer_norm(scale * h, norm.weight, norm.bias)
    assert torch.allclose(ours, norm(h), atol=1e-4)
    lesson.says(norm.eps)


def test_dead_units(lesson):
    dead, accuracy = np.array(lesson.deaths[0.01]).T
    assert dead.max() < 10 and accuracy.min() > 0.94
    large_lr = 0.1
    lesson.given(large_lr)
    dead, limping = np.array(lesson.deaths[large_lr]).T
    assert dead.mean() / 64 == approx(2 / 3, abs=0.15) and 0.5 < limping.mean() < accuracy.min()
    model = lesson.model  # the last of those runs
    assert all(p.isfinite().all() for p in model.parameters())
    model.zero_grad()
    nn.functional.cross_entropy(model(lesson.X), lesson.y).backward()
    off = ~(model[:2](lesson.X) > 0).any(dim=0)
    assert off.any() and not model[1][0].weight.grad[off].any()


def test_gradients_of_the_three_designs(lesson):
    def measure_spreads(name):
        gradients = [sizes[:, 1] for key, sizes in lesson.design_sizes.items() if key[0] == name]
        return np.array([g.max() / g.min() for g in gradients])

    norm = measure_spreads("norm")
    skips = measure_spreads("skips")
    min_norm_spread = 20
    max_combined_spread = 10
    lesson.says(min_norm_spread, max_combined_spread)
    assert norm.max() < 1.5 * norm.min() and norm.min() > min_norm_spread
    assert skips[0] < 1.5 and skips[1] > 100 and skips[2] > 1e6
    assert measure_spreads("norm + skips").max() < max_combined_spread
    sizes = lesson.design_sizes["skips", 0.18][:, 0]
    assert (sizes[-1] / sizes[0]) ** (2 / 19) == approx(2, rel=0.15)


def test_the_designs_at_good_rates(lesson):
    def measure_mean_accuracy(design, lr):
        return np.mean([lesson.trial(design, lr, seed)[1] for seed in range(3)])

    min_he_accuracy = 0.5
    min_skip_accuracy = 0.94
    assert (
        measure_mean_accuracy("default", 0.03) < 0.15
        and measure_mean_accuracy("He", 0.03) > min_he_accuracy
    )
    assert (
        min(measure_mean_accuracy("skips", 0.03), measure_mean_accuracy("norm + skips", 0.3))
        > min_skip_accuracy
    )
    lesson.says(min_he_accuracy, min_skip_accuracy)
    lesson.says(
        200,
        *lesson.opening["He"],
        len(lesson.rates),
        round(np.mean(np.exp(np.diff(np.log(lesson.rates))))),
    )
    shallow = lesson.plain(depth=2)
    lesson.train(shallow, torch.optim.SGD(shallow.parameters(), lr=0.3), steps=200)
    assert lesson.accuracy(shallow) > 0.93


def test_sharpness_is_the_largest_eigenvalue(lesson):
    torch.manual_seed(0)
    x = torch.randn(30, 4).double()
    theta = torch.randn(15).double().requires_grad_()

    def cost(theta):
        return (torch.tanh(x @ theta[:12].view(4, 3)) @ theta[12:] - x[:, 0]).square().mean()

    v = torch.randn_like(theta)
    for _ in range(10):
        found, v = lesson.sharpness(cost(theta), [theta], v)
    eigenvalues = torch.linalg.eigvalsh(torch.autograd.functional.hessian(cost, theta))
    assert found == approx(max(eigenvalues.tolist(), key=abs), rel=1e-4)


def test_the_edge_of_stability(lesson):
    gentle, *larger = lesson.watched
    costs, sharpness = lesson.watched[gentle]
    assert (np.diff(costs) < 0).all() and 0 < sharpness.min() < sharpness[0] < sharpness[-1] < 8
    lesson.given(gentle, 0.3, 0.5, len(costs) - 1)
    reading_count = 20
    steps_per_reading = 10
    tolerance = 0.1
    lesson.says(reading_count * steps_per_reading, tolerance)
    for lr in larger:
        for costs, sharpness in (lesson.watched[lr], lesson.watch(lr, seed=2)):
            assert sharpness[-reading_count:].mean() == approx(2 / lr, rel=tolerance)
            assert sharpness.max() < 8
            reached = steps_per_reading * np.argmax(sharpness > 2 / lr)
            assert (np.diff(costs[:reached]) < 0).all() and costs[-50:].min() < costs[reached]
        assert np.sum(np.diff(lesson.watched[lr][0]) > 0) > 15
    lesson.says(lesson.watched[0.4][1][0], 0.4, 2 / 0.4)
    lesson.guide.says(0.4, lesson.watched[0.4][1][-20:].mean(), 0.5)


def test_pencil_problem(lesson):
    def compute_growth_factor(n, deviation):
        return np.sqrt(n * deviation**2 / 2) ** 10

    layer = nn.Linear(200, 5000)
    lesson.he_initialise(layer)
    he = layer.weight.std().item()
    faded = 1 / compute_growth_factor(200, 200**-0.5)
    lesson.says(10, 200, he, faded**2, faded, 800, compute_growth_factor(800, 0.1))
    lesson.says(800, compute_growth_factor(800, 0.1) ** 0.2, compute_growth_factor(800, 0.1) ** 0.1)
