import math

import numpy as np

from tests.support.answers import right, wrong


@right("logistic_smoothness")
def by_the_spectral_norm(X):
    return np.linalg.norm(X, 2) ** 2 / (4 * X.shape[0])


@right("logistic_smoothness")
def by_outer_products(X):
    H = sum(np.outer(x, x) for x in X) / len(X) / 4
    return max(np.linalg.eig(H)[0].real)


@right("logistic_smoothness")
def by_the_other_product(X):
    return float(np.linalg.eigvalsh(X @ X.T).max() / len(X) / 4)


@wrong("logistic_smoothness", "missing quarter")
def no_quarter(X):
    return max(np.linalg.eigvalsh(X.T @ X)) / len(X)


@wrong("logistic_smoothness", "half for quarter")
def halved(X):
    return max(np.linalg.eigvalsh(X.T @ X)) / (2 * len(X))


@wrong("logistic_smoothness", "least squares' factor")
def as_in_lesson_nine(X):
    return np.linalg.eigvalsh(2 / len(X) * X.T @ X)[-1]


@wrong("logistic_smoothness", "sum for mean")
def summed(X):
    return np.linalg.eigvalsh(X.T @ X / 4).max()


@wrong("logistic_smoothness", "divided by the number of features")
def by_columns(X):
    H = X.T @ X
    return np.linalg.eigvalsh(H).max() / 4 / len(H)


@wrong("logistic_smoothness", "smallest eigenvalue")
def first_eigenvalue(X):
    return np.linalg.eigh(X.T @ X / (4 * len(X)))[0][0]


@wrong("logistic_smoothness", "largest entry")
def on_the_diagonal(X):
    return np.max(np.mean(X**2, axis=0)) / 4


@wrong("logistic_smoothness", "true but not the smallest")
def by_row_lengths(X):
    return np.mean(np.sum(X**2, axis=1)) / 4


@wrong("logistic_smoothness", "not squared")
def singular_value(X):
    return np.linalg.svd(X)[1][0] / 4 / len(X)


@wrong("logistic_smoothness", "rate for curvature")
def the_rate(X):
    return 4 * len(X) / np.linalg.eigvalsh(X.T @ X)[-1]


@right("guaranteed_steps")
def counted(L, mu, gap, target):
    n = 0
    while gap > target:
        gap *= 1 - mu / L
        n += 1
    return n


@right("guaranteed_steps")
def with_a_guard(L, mu, gap, target):
    if gap <= target:
        return 0
    return math.ceil(math.log(gap / target) / -math.log(1 - mu / L))


@right("guaranteed_steps")
def as_a_float(L, mu, gap, target):
    return np.maximum(np.ceil(np.log2(target / gap) / np.log2((L - mu) / L)), 0)


@wrong("guaranteed_steps", "rounded down")
def truncated(L, mu, gap, target):
    return max(int(math.log(gap / target) / -math.log(1 - mu / L)), 0)


@wrong("guaranteed_steps", "rounded to the nearest")
def nearest(L, mu, gap, target):
    return max(round(math.log(gap / target) / -math.log(1 - mu / L)), 0)


@wrong("guaranteed_steps", "part of a step")
def unrounded(L, mu, gap, target):
    return max(math.log(gap / target) / -math.log(1 - mu / L), 0)


@wrong("guaranteed_steps", "one too many")
def counted_from_one(L, mu, gap, target):
    n = 1
    while gap > target:
        gap *= 1 - mu / L
        n += 1
    return n


@wrong("guaranteed_steps", "negative count")
def unguarded(L, mu, gap, target):
    return math.ceil(math.log(gap / target) / -math.log(1 - mu / L))


@wrong("guaranteed_steps", "the rule of thumb")
def kappa_log(L, mu, gap, target):
    return max(0, math.ceil(L / mu * math.log(gap / target)))


@wrong("guaranteed_steps", "rate left out")
def no_rate(L, mu, gap, target):
    return max(0, int(np.ceil(np.log(target / gap) / np.log(1 - mu))))


@wrong("guaranteed_steps", "share lost for share kept")
def wrong_share(L, mu, gap, target):
    n = 0
    while gap > target:
        gap *= mu / L
        n += 1
    return n


@wrong("guaranteed_steps", "first gap left out")
def from_one(L, mu, gap, target):
    return math.ceil(math.log(target, 1 - mu / L))


@right("certified_descent")
def checks_first(gradient, theta, L, mu, target):
    n = 0
    while True:
        g = gradient(theta)
        if np.sum(g**2) <= 2 * mu * target:
            return theta, n
        theta = theta - g / L
        n += 1


@right("certified_descent")
def by_length(gradient, theta, L, mu, target):
    theta = theta.copy()
    for n in range(100_000):
        if np.linalg.norm(gradient(theta)) <= math.sqrt(2 * mu * target):
            return [list(theta), n]
        theta -= (1 / L) * gradient(theta)


@wrong("certified_descent", "length for squared length")
def unsquared(gradient, theta, L, mu, target):
    n = 0
    while True:
        g = gradient(theta)
        if np.linalg.norm(g) / (2 * mu) <= target:
            return theta, n
        theta = theta - g / L
        n += 1


@wrong("certified_descent", "L for mu")
def by_the_ceiling(gradient, theta, L, mu, target):
    n = 0
    while True:
        g = gradient(theta)
        if np.sum(g**2) <= 2 * L * target:
            return theta, n
        theta = theta - g / L
        n += 1


@wrong("certified_descent", "missing 2")
def no_two(gradient, theta, L, mu, target):
    n = 0
    while True:
        g = gradient(theta)
        if np.sum(g**2) <= mu * target:
            return theta, n
        theta = theta - g / L
        n += 1


@wrong("certified_descent", "missing brackets")
def no_brackets(gradient, theta, L, mu, target):
    n = 0
    while True:
        g = gradient(theta)
        if np.sum(g**2) / 2 * mu <= target:
            return theta, n
        theta = theta - g / L
        n += 1


@wrong("certified_descent", "gradient for gap")
def until_flat(gradient, theta, L, mu, target):
    n = 0
    while True:
        g = gradient(theta)
        if np.linalg.norm(g) < target:
            return theta, n
        theta = theta - g / L
        n += 1


@wrong("certified_descent", "another rate")
def best_for_a_bowl(gradient, theta, L, mu, target):
    n = 0
    while True:
        g = gradient(theta)
        if np.sum(g**2) <= 2 * mu * target:
            return theta, n
        theta = theta - 2 / (L + mu) * g
        n += 1


@wrong("certified_descent", "count off by one")
def from_one_step(gradient, theta, L, mu, target):
    n = 1
    while True:
        g = gradient(theta)
        if np.sum(g**2) <= 2 * mu * target:
            return theta, n
        theta = theta - g / L
        n += 1


@wrong("certified_descent", "one step too many")
def checks_late(gradient, theta, L, mu, target):
    for n in range(1, 100_000):
        g = gradient(theta)
        theta = theta - g / L
        if np.sum(g**2) <= 2 * mu * target:
            return theta, n


@wrong("certified_descent", "start not tested")
def steps_first(gradient, theta, L, mu, target):
    for n in range(1, 100_000):
        theta = theta - gradient(theta) / L
        g = gradient(theta)
        if np.sum(g**2) <= 2 * mu * target:
            return theta, n


@wrong("logistic_smoothness", None)
def longer_side_as_sample_count(X):
    return np.linalg.norm(X, 2) ** 2 / (4 * max(X.shape))


@wrong("guaranteed_steps", "equality not enough")
def truncated_plus_one(L, mu, gap, target):
    if gap <= target:
        return 0
    return int(math.log(target / gap) / math.log(1 - mu / L)) + 1


@wrong("guaranteed_steps", "equality not enough")
def counted_until_below(L, mu, gap, target):
    n = 0
    while gap >= target:
        gap *= 1 - mu / L
        n += 1
    return n


@right("guaranteed_steps")
def by_a_difference_of_logarithms(L, mu, gap, target):
    return max(0, math.ceil((math.log10(gap) - math.log10(target)) / math.log10(L / (L - mu))))


@wrong("certified_descent", "equality not enough")
def strictly_below(gradient, theta, L, mu, target):
    for n in range(100_000):
        g = gradient(theta)
        if np.sum(g**2) / (2 * mu) < target:
            return theta, n
        theta = theta - g / L


@wrong("certified_descent", "step limit")
def at_most_a_thousand(gradient, theta, L, mu, target):
    n = 0
    while n < 1000 and np.sum(gradient(theta) ** 2) > 2 * mu * target:
        theta = theta - gradient(theta) / L
        n += 1
    return theta, n


EQUIVALENT_MUTANTS = {
    "logistic_smoothness": {
        "X @ X.T has the same non-zero eigenvalues as X.T @ X.": [
            "hessian = X @ (0.25 * X.T) / len(X)",
        ],
    },
    "guaranteed_steps": {
        "max is commutative.": [
            "return max(int(np.ceil(steps)), 0)",
        ],
        "A whole number may be a float.": [
            "return max(0, np.ceil(steps))",
        ],
    },
}
