"""Runs with one clear-cut fault, planted from each problem's true Hessian and minimum.

Those are found here with dense linear algebra, and share no code with the diagnosis.
"""

from dataclasses import dataclass

import numpy as np

import gdlib as gd
from tests.support.hard_runs import choose, sample_log_uniform


def sigmoid(z):
    return 0.5 + 0.5 * np.tanh(z / 2)


def sample_shape(rng):
    return int(rng.integers(80, 400)), int(rng.integers(2, 7))


def sample_targets(X, rng):
    return X @ rng.normal(1, 1, X.shape[1]) + 2 + rng.normal(0, 1, len(X))


def sample_labels(X, rng):
    w = rng.normal(size=X.shape[1])
    return rng.random(len(X)) < sigmoid(2 * X @ w / np.linalg.norm(w) + 0.3)


def standardize(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def build_linear_problem(loss, slope, X, y, penalty=0.0):
    """Return a linear model as a `gd.Function`, from a `loss` and its derivative `slope`."""
    return gd.Function(
        lambda t, X, y: np.mean(loss(t[0] + X @ t[1:], y)) + penalty * t @ t,
        lambda t, X, y: (
            np.c_[np.ones(len(X)), X].T @ slope(t[0] + X @ t[1:], y) / len(y) + 2 * penalty * t
        ),
        data=(X, y),
    )


# Convex problems. Each returns the problem and its number of parameters.


def build_gaussian_fit(rng):
    X = rng.normal(size=sample_shape(rng))
    return gd.LeastSquares(X, sample_targets(X, rng)), X.shape[1] + 1


def build_gaussian_classes(rng):
    X = rng.normal(size=sample_shape(rng))
    return gd.Logistic(X, sample_labels(X, rng)), X.shape[1] + 1


def build_bowl(rng):
    d = int(rng.integers(1, 8))
    a = rng.uniform(1, 8, d)
    centre = rng.normal(0, 3, d)
    return gd.Function(lambda t: a @ (t - centre) ** 2, lambda t: 2 * a * (t - centre)), d


def build_skewed_fit(rng):
    n, d = sample_shape(rng)
    X = standardize(rng.gamma(2, size=(n, d)) + rng.gamma(1, size=(n, 1)))
    return gd.LeastSquares(X, 50 * sample_targets(X, rng)), d + 1


def build_penguin_fit(rng):
    table = gd.data.penguin_table()
    columns = rng.permutation(["bill_length_mm", "bill_depth_mm", "flipper_length_mm"])[:2]
    X = standardize(np.column_stack([table[name] for name in columns]))
    return gd.LeastSquares(X, table["body_mass_g"]), 3


def build_survey_classes(rng):
    X = standardize(rng.integers(0, 4, sample_shape(rng)) * 1.0)
    return gd.Logistic(X, sample_labels(X, rng)), X.shape[1] + 1


def build_ridge(rng):
    X = standardize(rng.uniform(size=sample_shape(rng)))

    def compute_loss(score, y):
        return (score - y) ** 2

    def compute_slope(score, y):
        return 2 * (score - y)

    problem = build_linear_problem(compute_loss, compute_slope, X, sample_targets(X, rng), 0.01)
    return problem, X.shape[1] + 1


def build_robust_fit(rng):
    X = rng.laplace(size=sample_shape(rng))

    def compute_loss(score, y):
        return np.hypot(1, score - y)

    def compute_slope(score, y):
        return (score - y) / np.hypot(1, score - y)

    problem = build_linear_problem(compute_loss, compute_slope, X, sample_targets(X, rng))
    return problem, X.shape[1] + 1


def build_springs(rng):
    d = int(rng.integers(5, 60))
    A = 3 * np.eye(d) - np.eye(d, k=1) - np.eye(d, k=-1)
    load = rng.normal(0, 5, d)
    return gd.Function(lambda t: t @ A @ t / 2 - load @ t, lambda t: A @ t - load), d


# Flat regions. Each returns a problem, a start, a sound rate and the lowest cost.


def build_double_well(rng):
    return gd.landscapes.saddle, [rng.uniform(0.5, 1.5), 0], rng.uniform(0.1, 0.5), 0


def build_distant_well(rng):
    problem = gd.Function(lambda t: 1 - np.exp(-t @ t), lambda t: 2 * t * np.exp(-t @ t))
    v = rng.normal(size=2)
    return problem, rng.uniform(3.3, 4.5) * v / np.linalg.norm(v), 0.2, 0


def build_factorisation(rng):
    u = rng.normal(size=int(rng.integers(2, 20)))
    M = np.outer(u, u) / (u @ u)
    problem = gd.Function(
        lambda t: ((np.outer(t, t) - M) ** 2).sum(), lambda t: 4 * (np.outer(t, t) - M) @ t
    )
    return problem, np.zeros(len(u)), 0.05, 0


def build_saturated_neuron(rng):
    x = rng.uniform(0.5, 1.5, 50)
    problem = gd.Function(
        lambda t, x, y: np.mean((np.tanh(t[0] * x + t[1]) - y) ** 2),
        lambda t, x, y: (
            (2 * (np.tanh(t[0] * x + t[1]) - y) / np.cosh(t[0] * x + t[1]) ** 2)
            @ np.c_[x, np.ones_like(x)]
            / len(x)
        ),
        data=(x, np.tanh(0.5 * x - 0.3)),
    )
    return problem, rng.uniform(3.5, 5, 2), 0.2, 0


def build_cosine_sum(rng):
    d = int(rng.integers(2, 10))
    problem = gd.Function(lambda t: np.cos(t).sum(), lambda t: -np.sin(t))
    return problem, np.r_[0, rng.uniform(1, 5, d - 1)], rng.uniform(0.2, 1), -d


FAMILIES = {
    "development": {
        "quadratic": [build_gaussian_fit, build_bowl],
        "other": [build_gaussian_classes],
        "flat": [build_double_well, build_distant_well],
    },
    "held-out": {
        "quadratic": [build_skewed_fit, build_penguin_fit, build_ridge, build_springs],
        "other": [build_survey_classes, build_robust_fit],
        "flat": [build_factorisation, build_saturated_neuron, build_cosine_sum],
    },
}
HEALTHY = ["converged", "still descending"]
CAUSES = [
    *HEALTHY,
    "rate too small",
    "oscillating",
    "diverged",
    "unscaled features",
    "noise floor",
    "schedule died early",
    "plateau or saddle",
    "wrong gradient",
    "separable classes",
]
RETRYABLE_CAUSES = set(CAUSES) - {*HEALTHY, "wrong gradient", "separable classes"}


def estimate_hessian(problem, theta):
    offsets = 1e-4 * np.eye(len(theta))
    return (problem.gradient(theta + offsets) - problem.gradient(theta - offsets)) / 2e-4


def find_minimum(problem, size):
    """Return the θ of lowest cost, by Newton's method with a line search."""
    theta = np.zeros(size)
    for _ in range(30):
        step = np.linalg.solve(estimate_hessian(problem, theta), problem.gradient(theta))
        candidates = theta - 0.5 ** np.arange(12)[:, None] * step
        theta = candidates[np.argmin(problem.cost(candidates))]
    return theta


@dataclass
class Case:
    """A run with a planted cause, the name of its problem family, and its lowest cost."""

    family: str
    trace: gd.Trace
    min_cost: float


@dataclass
class Setup:
    """A convex problem with its true minimum and stable rate, on which a cause is planted."""

    rng: np.random.Generator
    problem: object
    start: np.ndarray
    steps: int
    best_theta: np.ndarray
    min_cost: float
    max_stable_lr: float

    @property
    def distance(self):
        """The furthest that any parameter has to travel."""
        return abs(self.best_theta).max()

    def sample(self, low, high):
        """Return a log-uniform random number from `low` to `high`."""
        return sample_log_uniform(self.rng, low, high)

    def draw_batches(self, probability):
        """Decide at random whether a problem that has samples is run on batches."""
        return self.problem.samples and self.rng.random() < probability

    def descend(self, lr, **changes):
        arguments = {"problem": self.problem, "start": self.start, "steps": self.steps}
        return gd.descend(lr=lr, **arguments | changes)


def plant_convergence(setup):
    optimizer, lr = choose(
        setup.rng,
        (gd.gradient_descent, setup.max_stable_lr * setup.sample(0.2, 0.9)),
        (gd.momentum, setup.max_stable_lr * setup.sample(0.05, 0.5)),
        (gd.nesterov, setup.max_stable_lr * setup.sample(0.05, 0.5)),
        (gd.adam, setup.distance * setup.sample(0.02, 0.1)),
        (gd.adagrad, setup.distance * setup.sample(0.5, 1)),
    )
    if setup.draw_batches(0.3):
        schedule = gd.schedules.exponential(0.3 * setup.max_stable_lr, 150)
        return setup.descend(schedule, steps=1500, batch_size=32)
    return setup.descend(lr, steps=1000, optimizer=optimizer)


def plant_early_stop(setup):
    """Return a healthy run, stopped when 3% to 20% of the gap is left."""
    lr = setup.max_stable_lr * setup.sample(0.1, 0.3)
    gaps = setup.descend(lr, steps=500).costs - setup.min_cost
    first_close_step = int(np.argmax(gaps < setup.sample(0.03, 0.2) * gaps[0]))
    return setup.descend(lr, steps=max(1, first_close_step - 1))


def plant_small_rate(setup):
    optimizer, scale = choose(
        setup.rng,
        (gd.gradient_descent, setup.max_stable_lr),
        (gd.momentum, setup.max_stable_lr / 10),
        (gd.adam, setup.distance),
        (gd.rmsprop, setup.distance),
    )
    lr = scale * setup.sample(1e-4, 0.2) / setup.steps
    batch_size = 16 if setup.draw_batches(0.3) else None
    return setup.descend(lr, optimizer=optimizer, batch_size=batch_size)


def plant_oscillation(setup):
    lr = setup.max_stable_lr * (1 - setup.rng.uniform(0, 0.3) / setup.steps)
    if setup.rng.random() < 0.3:
        return setup.descend(setup.distance * setup.sample(0.5, 2), optimizer=gd.rmsprop)
    best = setup.best_theta
    steepest_direction = np.linalg.eigh(estimate_hessian(setup.problem, best))[1][:, -1]
    return setup.descend(lr, start=best + setup.distance * steepest_direction + 0.1 * best)


def plant_divergence(setup):
    optimizer, limit_factor = choose(
        setup.rng, (gd.gradient_descent, 1), (gd.momentum, 1.9), (gd.nesterov, 0.68)
    )
    lr = setup.max_stable_lr * limit_factor * setup.sample(1.05, 30)
    if setup.draw_batches(0.4):
        lr = setup.max_stable_lr * setup.sample(1.5, 5)
        return setup.descend(lr, batch_size=choose(setup.rng, 1, 4, 16))
    return setup.descend(lr, optimizer=optimizer)


def plant_unscaled_features(setup):
    problem = setup.problem
    X, y = getattr(problem, "data", None) or (problem.X[:, 1:], problem.y)
    X = X.copy()
    X[:, 0] = (X[:, 0] + setup.rng.uniform(0, 5)) * setup.sample(500, 1e4)
    if isinstance(problem, gd.Function):
        problem.data = X, y
    else:
        problem = type(problem)(X, y)
    stable_lr = 0.5 * setup.max_stable_lr / np.mean(X[:, 0] ** 2)
    return setup.descend(choose(setup.rng, setup.sample(1e-3, 0.1), stable_lr), problem=problem)


def plant_noise_floor(setup):
    lr = setup.max_stable_lr * setup.sample(0.05, 0.1)
    return setup.descend(lr, steps=4 * setup.steps + 500, batch_size=choose(setup.rng, 1, 2))


def plant_early_decay(setup):
    schedule = choose(setup.rng, gd.schedules.exponential, gd.schedules.staircase)
    lr = schedule(setup.max_stable_lr * setup.sample(0.02, 0.05), setup.sample(1, 3))
    return setup.descend(lr, batch_size=32 if setup.draw_batches(0.3) else None)


def plant_wrong_gradient(setup):
    correct = setup.problem
    corrupt = choose(
        setup.rng,
        np.negative,
        lambda gradient: gradient / 2,
        lambda gradient: 100 * gradient,
        lambda gradient: np.r_[0, gradient[1:]],
        lambda gradient: gradient + 0.1 * abs(correct.gradient(setup.start)).max(),
    )
    problem = gd.Function(correct.cost, lambda theta: corrupt(correct.gradient(theta)))
    return setup.descend(0.2 * setup.max_stable_lr, problem=problem)


def plant_separable_classes(setup):
    X = setup.problem.X[:, 1:]
    scores = X @ setup.rng.normal(size=X.shape[1])
    optimizer, lr = choose(
        setup.rng,
        (gd.gradient_descent, setup.max_stable_lr / 2),
        (gd.momentum, 0.5),
        (gd.adam, 0.1),
    )
    problem = gd.Logistic(X, scores > np.median(scores))
    return setup.descend(lr, problem=problem, optimizer=optimizer)


PLANTERS = {
    "converged": plant_convergence,
    "still descending": plant_early_stop,
    "rate too small": plant_small_rate,
    "oscillating": plant_oscillation,
    "diverged": plant_divergence,
    "unscaled features": plant_unscaled_features,
    "noise floor": plant_noise_floor,
    "schedule died early": plant_early_decay,
    "wrong gradient": plant_wrong_gradient,
    "separable classes": plant_separable_classes,
}


def sample_problem(rng, cause, families):
    """Draw problems until one can show `cause`. Return its family, it, and its size."""
    candidates = families["quadratic"]
    if cause not in ("diverged", "oscillating"):
        candidates = candidates + families["other"]
    while True:
        family = choose(rng, *candidates)
        problem, size = family(rng)
        requirements = {
            "noise floor": problem.samples,
            "unscaled features": problem.samples and family is not build_ridge,
            "separable classes": isinstance(problem, gd.Logistic),
        }
        if requirements.get(cause, True):
            return family, problem, size


def plant_cause(cause, families, seed):
    """Make a run whose root cause is `cause`."""
    rng = np.random.default_rng([seed, CAUSES.index(cause)])
    steps = int(sample_log_uniform(rng, 100, 600))
    if cause == "plateau or saddle":
        family = choose(rng, *families["flat"])
        problem, start, lr, min_cost = family(rng)
        return Case(family.__name__, gd.descend(problem, start, lr, steps), min_cost)
    family, problem, size = sample_problem(rng, cause, families)
    start = np.zeros(size)
    best_theta = find_minimum(problem, size)
    hessians = [estimate_hessian(problem, theta) for theta in (best_theta, start)]
    max_stable_lr = 2 / np.linalg.eigvalsh(hessians).max()
    setup = Setup(rng, problem, start, steps, best_theta, problem.cost(best_theta), max_stable_lr)
    min_cost = 0 if cause == "separable classes" else setup.min_cost
    return Case(family.__name__, PLANTERS[cause](setup), min_cost)


def is_fixed_by_retry(case, diagnosis):
    """Return whether one retry ends within 1% of the minimum, or leaves under 20% of the gap."""
    if not diagnosis.changes:
        return False
    trace = case.trace
    retry = diagnosis.retry()
    with np.errstate(all="ignore"):
        before = np.fmin(trace.problem.cost(trace.thetas[0]), trace.costs[-5:].mean())
    remaining_gap = retry.costs[-5:].mean() - case.min_cost
    return bool(remaining_gap <= max(0.2 * (before - case.min_cost), 0.01 * abs(case.min_cost)))
