"""Networks, curve fits and borderline runs. Each scenario lists the causes that count as right."""

import numpy as np

import gdlib as gd

SCENARIOS = []
HEALTHY = ("converged", "still descending")
XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]]), np.array([0, 1, 1, 0.0])
ACTIVATIONS = {
    "tanh": (np.tanh, lambda h: 1 - h**2),
    "relu": (lambda z: np.maximum(z, 0), lambda h: h > 0),
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda h: h * (1 - h)),
}


def register_scenario(*causes, registry=SCENARIOS):
    """Return a decorator that adds a scenario to `registry`, with its accepted `causes`."""

    def register(scenario):
        scenario.causes = causes
        registry.append(scenario)
        return scenario

    return register


def is_worse_after_retry(trace, diagnosis):
    """Return whether `diagnosis.retry()` ends more than 1% above where `trace` ended."""
    if not diagnosis.changes:
        return False
    before, after = (run.costs[-4:].mean() for run in (trace, diagnosis.retry()))
    return not after <= np.fmin(before + 0.01 * abs(before), np.inf)


def sample_log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def choose(rng, *options):
    """Return one of `options` at random."""
    return options[rng.integers(len(options))]


def build_network(X, y, width, activation="tanh", classify=False, omit_slope=False, dtype=float):
    """Return a problem with one hidden layer, and its parameter count. θ is W, b, v, c."""
    activate, slope = ACTIVATIONS[activation]
    inputs = X.shape[1]

    def forward(t, X):
        W, b, v, c = np.split(t.astype(dtype), np.cumsum([inputs * width, width, width]))
        hidden = activate(X.astype(dtype) @ W.reshape(inputs, width) + b)
        return hidden, v, hidden @ v + c

    def cost(t, X, y):
        z = forward(t, X)[2]
        y = y.astype(dtype)
        return np.mean(np.logaddexp(0, z) - y * z if classify else (z - y) ** 2)

    def gradient(t, X, y):
        hidden, v, z = forward(t, X)
        error = (ACTIVATIONS["sigmoid"][0](z) - y if classify else 2 * (z - y)) / len(y)
        back = np.outer(error, v) * (1 if omit_slope else slope(hidden))
        return np.r_[(X.T @ back).ravel(), back.sum(0), error @ hidden, error.sum()].astype(dtype)

    return gd.Function(cost, gradient, data=(X, y)), (inputs + 2) * width + 1


def sample_sine_data(rng):
    x = rng.uniform(-2, 2, (60, 1))
    return x, np.sin(2 * x[:, 0]) + rng.normal(0, 0.1, 60)


def sample_network(rng, **settings):
    """Return a random network on sine data, and a random start."""
    problem, size = build_network(
        *sample_sine_data(rng),
        choose(rng, 6, 8, 16),
        choose(rng, "tanh", "tanh", "relu"),
        **settings,
    )
    return problem, rng.normal(0, 0.7, size)


def build_naive_log_loss(X, y, clip=0.0):
    """Return logistic regression in its unstable form, with p clipped to [clip, 1 - clip]."""
    X = np.c_[np.ones(len(X)), X]

    def cost(t):
        p = np.clip(1 / (1 + np.exp(-X @ t)), clip, 1 - clip)
        return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))

    return gd.Function(cost, lambda t: (1 / (1 + np.exp(-X @ t)) - y) @ X / len(y))


def build_enzyme_fit(rng, with_gradient=True):
    """Return a Michaelis-Menten fit, with one parameter near 200 and one near 0.06."""
    s = np.repeat([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 2)
    v = 200 * s / (0.06 + s) + rng.normal(0, 8, 12)

    def gradient(t):
        saturation = s / (t[1] + s)
        return (t[0] * saturation - v) @ np.c_[saturation, -t[0] * saturation / (t[1] + s)] / 6

    def cost(t):
        return np.mean((t[0] * s / (t[1] + s) - v) ** 2)

    return gd.Function(cost, gradient if with_gradient else None)


def load_raw_penguins():
    table = gd.data.penguin_table()
    return table["flipper_length_mm"], table["body_mass_g"], table["species"]


def build_linear_fit(rng):
    X = rng.normal(size=(150, 3))
    return gd.LeastSquares(X, X @ rng.normal(1, 1, 3) + 2 + rng.normal(size=150))


@register_scenario("plateau or saddle")
def run_xor_from_zeros(rng):
    problem, size = build_network(
        *XOR, choose(rng, 2, 4, 8), choose(rng, *ACTIVATIONS), rng.random() < 0.5
    )
    return gd.descend(problem, np.zeros(size), 0.1, choose(rng, 300, 2000))


@register_scenario("plateau or saddle")
def run_dead_units(rng):
    problem, size = build_network(*sample_sine_data(rng), 8, "relu")
    start = rng.normal(0, 0.5, size)
    start[8:16] = -5
    optimizer = choose(rng, gd.gradient_descent, gd.adam)
    batch = choose(rng, None, 16)
    return gd.descend(problem, start, 0.03, 500, optimizer, batch)


@register_scenario("plateau or saddle")
def run_equal_weights(rng):
    problem, size = build_network(
        *sample_sine_data(rng), choose(rng, 4, 8), choose(rng, *ACTIVATIONS)
    )
    return gd.descend(
        problem, np.full(size, choose(rng, 0.1, 0.5, 1)), 0.03, choose(rng, 200, 1000)
    )


@register_scenario("plateau or saddle")
def run_saturated_units(rng):
    problem, size = build_network(*sample_sine_data(rng), 6)
    start = rng.normal(0, 0.3, size)
    start[6:12] = rng.choice([-9, 9], 6)
    return gd.descend(problem, start, 0.05, 500)


@register_scenario(*HEALTHY)
def run_sound_network(rng):
    optimizer, lr = choose(rng, (gd.gradient_descent, 0.05), (gd.momentum, 0.02), (gd.adam, 0.01))
    return gd.descend(*sample_network(rng), lr, choose(rng, 300, 1000, 3000), optimizer)


@register_scenario(*HEALTHY)
def run_xor_learned(rng):
    problem, size = build_network(*XOR, 8, "tanh", rng.random() < 0.5)
    return gd.descend(problem, rng.normal(0, 1, size), 0.1, choose(rng, 1000, 3000))


@register_scenario(*HEALTHY)
def run_single_precision(rng):
    return gd.descend(*sample_network(rng, dtype=np.float32), 0.01, 1000, gd.adam)


@register_scenario(*HEALTHY, "noise floor")
def run_network_on_batches(rng):
    return gd.descend(*sample_network(rng), 0.01, choose(rng, 200, 1000), gd.adam, 16)


@register_scenario("wrong gradient")
def run_activation_forgotten(rng):
    return gd.descend(
        *sample_network(rng, omit_slope=True, dtype=choose(rng, float, np.float32)), 0.01, 200
    )


@register_scenario("rate too small")
def run_network_with_small_rate(rng):
    optimizer = choose(rng, gd.gradient_descent, gd.adam, gd.adamw)
    return gd.descend(*sample_network(rng), sample_log_uniform(rng, 1e-6, 1e-4), 300, optimizer)


@register_scenario("diverged")
def run_exploding_network(rng):
    problem, size = build_network(*sample_sine_data(rng), 8)
    return gd.descend(
        problem, rng.normal(0, 0.7, size), sample_log_uniform(rng, 1.5, 10), choose(rng, 30, 500)
    )


@register_scenario("cost not finite")
def run_log_of_zero(rng):
    x = np.r_[rng.normal(size=80), 60]  # one far sample, on its right side
    y = np.r_[x[:80] + rng.logistic(size=80) / 2 > 0, 1]
    return gd.descend(
        build_naive_log_loss(x, y), [0, 0], *choose(rng, (0.3, 500), (0.05, 500, gd.adam))
    )


@register_scenario(*HEALTHY, "oscillating", "badly scaled parameters")
def run_clipped_log_loss(rng):
    flipper, mass, species = load_raw_penguins()
    problem = build_naive_log_loss(
        np.c_[flipper, mass], species == "Adelie", choose(rng, 1e-15, 1e-7)
    )
    return gd.descend(problem, rng.normal(0, choose(rng, 0, 0.01), 3), choose(rng, 1e-7, 1e-3), 300)


@register_scenario("badly scaled parameters")
def run_enzyme_curve(rng):
    start = choose(rng, [100, 0.1], [150, 0.05], [1, 1])
    return gd.descend(
        build_enzyme_fit(rng, rng.random() < 0.5), start, choose(rng, 1e-7, 1e-6), 2000
    )


@register_scenario("unscaled features")
def run_adam_on_grams(rng):
    problem = gd.LeastSquares(*load_raw_penguins()[:2])
    return gd.descend(problem, 0, choose(rng, 0.1, 0.03, 1), 1000, gd.adam, seed=3)


@register_scenario("diverged")
def run_just_past_the_limit(rng):
    problem = build_linear_fit(rng)
    lr = problem.max_stable_lr * (1 + sample_log_uniform(rng, 1e-3, 0.03))
    return gd.descend(problem, 0, lr, choose(rng, 5, 30, 200))


@register_scenario("converged")
def run_just_inside_the_limit(rng):
    problem = build_linear_fit(rng)
    return gd.descend(problem, 0, problem.max_stable_lr * rng.uniform(0.9, 0.98), 400)


@register_scenario("converged")
def run_three_mixed_classes(rng):
    X = rng.normal(size=(200, 2))
    y = np.argmax(X @ rng.normal(size=(2, 3)) + rng.gumbel(size=(200, 3)), axis=1)
    return gd.descend(gd.Softmax(X, y), 0, 0.5, 500, choose(rng, gd.gradient_descent, gd.momentum))


@register_scenario("separable classes")
def run_three_clusters(rng):
    y = np.arange(90) % 3
    X = np.array([[0, 2], [2, -1], [-2, -1]])[y] + rng.normal(0, 0.3, (90, 2))
    return gd.descend(gd.Softmax(X, y), 0, 0.5, 300)


@register_scenario("unscaled features")
def run_species_from_raw_sizes(rng):
    flipper, mass, species = load_raw_penguins()
    problem = gd.Softmax(np.c_[flipper, mass], np.unique(species, return_inverse=True)[1])
    return gd.descend(problem, 0, sample_log_uniform(rng, 1e-8, 0.1), 300)


@register_scenario("weight decay")
def run_strong_weight_decay(rng):
    return gd.descend(
        build_linear_fit(rng), 0, 0.05, 1000, gd.adamw, weight_decay=sample_log_uniform(rng, 1, 3)
    )


@register_scenario("converged")
def run_mild_decay(rng):
    return gd.descend(build_linear_fit(rng), 0, 0.03, 1500, gd.adamw)
