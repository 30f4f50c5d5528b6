import math

import numpy as np

import gdlib as gd
from tests.support.answers import right, wrong

ELEMENTWISE = "elementwise for matrix product"
BROADCAST = "(n,1) minus (n,) broadcast to n×n"
lr = 0.1  # as an earlier cell of a notebook might leave it


def errors(theta, X, y):
    return X.dot(theta) - y


def column(v):
    return v.reshape(-1, 1)


@right("mse_gradient")
def two_loops(theta, X, y):
    grad = np.zeros_like(theta)
    for row, target in zip(X, y, strict=True):
        miss = target - sum(t * x for t, x in zip(theta, row, strict=True))
        for j in range(len(theta)):
            grad[j] -= 2 * miss * row[j] / len(y)
    print(grad)
    return tuple(grad)


@right("mse_gradient")
def intercept_apart(theta, X, y):
    e = theta[0] + X[:, 1:] @ theta[1:] - y
    return [2 * e.mean(), *(2 * np.mean(e * x) for x in X.T[1:])]


@right("mse_gradient")
def columns_throughout(theta, X, y):
    return 2 * (X * (X @ column(theta) - column(y))).mean(axis=0)


@right("mse_gradient")
def gradient_in_columns(theta, X, y):
    e = X @ theta.reshape(-1, 1) - y.reshape(-1, 1)
    return (2 * X.T @ e / len(X)).flatten()


@right("mse_gradient")
def gradient_by_einsum(theta, X, y):
    return -2 * np.einsum("ij,i->j", X, y - X @ theta) / X.shape[0]


@right("mse_gradient")
def gradient_by_nudging(theta, X, y, h=1e-4):
    def J(t):
        return np.mean((X @ t - y) ** 2)

    return [(J(theta + h * e) - J(theta - h * e)) / (2 * h) for e in np.eye(len(theta))]


@right("mse_gradient")
def gradient_as_a_tuple(theta, X, y):
    errors = [np.dot(r, theta) - t for r, t in zip(X, y)]
    return tuple(2 * np.mean(errors * col) for col in X.T)


@right("mse_gradient")
def gradient_with_matrices(theta, X, y):
    M = np.matrix(X)
    return np.array(2 / len(y) * M.T * (M * np.matrix(theta).T - np.matrix(y).T)).ravel()


@right("mse_gradient")  # with a warning about integers
def gradient_into_integers(theta, X, y):
    g = np.zeros_like(theta)
    for j in range(len(theta)):
        g[j] = 2 * np.mean((X @ theta - y) * X[:, j])
    return g


@right("mse_gradient")
def gradient_from_the_normal_equations(theta, X, y):
    best = np.linalg.lstsq(X, y, rcond=None)[0]
    return 2 * X.T @ X @ (theta - best) / len(y)


@right("mse_gradient")
def gradient_from_a_dictionary(theta, X, y):
    slopes = {}
    for j, column in enumerate(X.T):
        slopes[j] = 2 * np.mean(column * (X @ theta - y))
    return slopes.values()


@right("mse_gradient")
def gradient_intercept_apart(theta, X, y):
    e = theta[0] + X[:, 1:] @ theta[1:] - y
    return 2 * np.r_[e.mean(), e @ X[:, 1:] / len(e)]


@right("mse_gradient")
def gradient_by_columns(theta, X, y):
    return [2 * np.mean((X @ theta - y) * column) for column in X.T]


@right("mse_gradient")
def gradient_expanded(theta, X, y):
    return (2 * X.T @ X @ theta - 2 * y @ X) / y.size


for name, answers in {
    "flipped sign": [lambda t, X, y: 2 * (y - X @ t) @ X / len(X)],
    "missing 2": [lambda t, X, y: np.mean(X.T * errors(t, X, y), axis=1)],
    "sum for mean": [lambda t, X, y: 2 * errors(t, X, y) @ X],
    "sum for mean, and missing 2": [lambda t, X, y: errors(t, X, y) @ X],
    "flipped sign, and missing 2": [lambda t, X, y: (y - X @ t) @ X / len(X)],
    "divided by the number of features": [
        lambda t, X, y: 2 * errors(t, X, y) @ X / len(t),
        lambda t, X, y: 2 * errors(t, X, y) @ X / X.size,
    ],
    "divided by N twice": [lambda t, X, y: 2 / len(y) * (X.T * errors(t, X, y)).mean(axis=1)],
    "residual not multiplied by x": [
        lambda t, X, y: 2 * errors(t, X, y).mean(),
        lambda t, X, y: 2 / len(y) * errors(t, X, y),
        lambda t, X, y: [2 * errors(t, X, y).mean() for _ in t],
        lambda t, X, y: np.ones_like(t) * errors(t, X, y).sum() / len(y),
    ],
    ELEMENTWISE: [
        lambda t, X, y: 2 / len(y) * X.T * errors(t, X, y),
        lambda t, X, y: (2 / len(y) * X.T * errors(t, X, y)).flatten(),
        lambda t, X, y: 2 / len(y) * errors(t, X, y) * X,
        lambda t, X, y: 2 / len(y) * column(errors(t, X, y)) * X,
        lambda t, X, y: 2 * np.mean(errors(t, X, y) * X),
        lambda t, X, y: 2 * np.mean(errors(t, X, y) * X, axis=0),
        lambda t, X, y: 2 * np.mean(errors(t, X, y) * X, axis=1),
        lambda t, X, y: 2 / len(y) * X.T @ (X * t - y),
        lambda t, X, y: 2 / len(y) * X.T * (X * t - y),
        lambda t, X, y: 2 * np.mean((t * X - y) * X),
        lambda t, X, y: 2 * np.mean((t * X - column(y)) * X, axis=0),
    ],
    BROADCAST: [
        lambda t, X, y: 2 / len(y) * X.T @ (X @ column(t) - y),
        lambda t, X, y: 2 / len(y) * X.T @ (X @ t - column(y)),
        lambda t, X, y: (2 / len(y) * X.T @ (X @ column(t) - y)).flatten(),
        lambda t, X, y: (2 / len(y) * X.T @ (X @ column(t) - y)).reshape(t.shape),
        lambda t, X, y: (2 / len(y) * X.T @ (X @ t - column(y)))[:, 0],
        lambda t, X, y: (2 / len(y) * X.T @ (column(X @ t) - y)).mean(axis=1),
        lambda t, X, y: -2 / len(y) * (X.T @ (column(y) - X @ t)).sum(axis=1),
        lambda t, X, y: [2 * np.mean((X @ t - column(y)) * x) for x in X.T],
        lambda t, X, y: [2 * np.mean((column(X @ t) - y) * x) for x in X.T],
        lambda t, X, y: 2 * np.mean((column(X @ t) - y) * X, axis=0),
    ],
    "missing transpose": [
        lambda t, X, y: 2 / len(y) * X @ errors(t, X, y),
        lambda t, X, y: 2 / len(y) * X.T.dot(t.dot(X) - y),
    ],
    "all the slopes added together": [lambda t, X, y: 2 * np.mean(X.T @ errors(t, X, y))],
    "summed along the wrong axis": [
        lambda t, X, y: 2 * np.mean(X.T * errors(t, X, y), axis=0),
    ],
    "every residual meets every x": [lambda t, X, y: 2 * errors(t, X, y).mean() * X.mean(axis=0)],
    "residual still squared": [lambda t, X, y: 2 / len(y) * X.T @ errors(t, X, y) ** 2],
    "only the last sample": [lambda t, X, y: 2 * (X[-1] @ t - y[-1]) * X[-1] / len(y)],
    "wrong shape": [lambda t, X, y: 2 / len(y) * X.T @ (X @ column(t) - column(y))],
    "exception": [lambda t, X, y: X.transposed @ errors(t, X, y)],
}.items():
    for answer in answers:
        wrong("mse_gradient", name)(answer)


@wrong("mse_gradient", "only two parameters")
def just_a_line(theta, X, y):
    b, w = theta
    e = b + w * X[:, 1] - y
    return 2 * e.mean(), 2 * (e * X[:, 1]).mean()


@wrong("mse_gradient", "flipped sign, and missing 2")
def gradient_flipped_and_halved(theta, X, y):
    return np.dot(y - np.dot(X, theta), X) / len(y)


@wrong("mse_gradient", "a step for the gradient")
def gradient_takes_a_step(theta, X, y):
    return theta - lr * 2 / len(y) * X.T @ (X @ theta - y)


@wrong("mse_gradient", "all the slopes added together")
def gradient_without_an_axis(theta, X, y):
    return 2 * np.mean(X.T * (X @ theta - y))


@wrong("mse_gradient", "residual still squared")
def gradient_keeps_the_square(theta, X, y):
    return 2 * X.T @ (X @ theta - y) ** 2 / len(y)


@wrong("mse_gradient", "missing brackets")
def gradient_scales_one_term(theta, X, y):
    return 2 / len(y) * X.T @ X @ theta - X.T @ y


@wrong("mse_gradient", "residual without its sign")
def gradient_of_absolute_residuals(theta, X, y):
    return 2 * np.abs(X @ theta - y) @ X / len(y)


@wrong("mse_gradient", "floor division")
def gradient_by_floor_division(theta, X, y):
    return 2 // len(y) * X.T @ (X @ theta - y)


@wrong("mse_gradient", "missing brackets")
def gradient_without_brackets(theta, X, y):
    return 2 / len(y) * X.T @ X @ theta - X.T @ y


@wrong("mse_gradient", "residual still squared")
def gradient_of_squares(theta, X, y):
    return 2 * X.T @ (X @ theta - y) ** 2 / len(y)


@wrong("mse_gradient", "total not reset")
def gradient_total_not_reset(theta, X, y):
    total, slopes = 0, []
    for j in range(len(theta)):
        for i in range(len(y)):
            total += 2 * (X[i] @ theta - y[i]) * X[i, j]
        slopes.append(total / len(y))
    return np.array(slopes)


@wrong("mse_gradient", "flipped sign + sum for mean")
def gradient_flipped_and_summed(theta, X, y):
    return 2 * X.T @ (y - X @ theta)


@wrong("mse_gradient", "cost for gradient")
def gradient_is_the_cost(theta, X, y):
    return np.mean((y - X @ theta) ** 2)


@wrong("mse_gradient", "a column left out")
def gradient_counts_from_one(theta, X, y):
    return [2 * np.mean(errors(theta, X, y) * X[:, j]) for j in range(1, len(theta))]


@wrong("mse_gradient", "not your own")
def gradient_from_gdlib(theta, X, y):
    return gd.LeastSquares(X, y, intercept=False).gradient(theta)


@wrong("mse_gradient", "theta for x")
def gradient_times_theta(theta, X, y):
    return 2 * np.mean(X @ theta - y) * theta


def by_copies(slope, h=1e-6, dtype=float):
    """An answer that nudges two copies, and works out `slope(above, here, below, h)`."""

    def answer(cost, theta):
        slopes = []
        for i in range(len(theta)):
            up, down = np.array(theta, dtype), np.array(theta, dtype)
            up[i] += h
            down[i] -= h
            slopes.append(slope(cost(up), cost(theta), cost(down), h))
        return slopes

    return answer


def central(above, here, below, h):
    return (above - below) / (2 * h)


def forward(above, here, below, h):
    return (above - here) / h


def backward(above, here, below, h):
    return (here - below) / h


def in_place(prepare, undo, h=1e-5):
    def answer(cost, theta):
        point, grad = prepare(theta), np.zeros(len(theta))
        for i in range(len(point)):
            point[i] += h
            above = cost(point)
            point[i] -= 2 * h
            grad[i] = (above - cost(point)) / (2 * h)
            point[i] += undo * h
        return grad

    return answer


for h in (1e-2, 1e-4, 1e-7, 1e-9):
    right("numerical_gradient")(by_copies(central, h))
    for slope in (forward, backward):
        wrong("numerical_gradient", "one-sided difference")(by_copies(slope, h))


right("numerical_gradient")(in_place(lambda t: t.astype(float), undo=1))
right("numerical_gradient")(in_place(lambda t: t.tolist(), undo=1, h=0.01))
right("numerical_gradient")(in_place(lambda t: np.asarray(t, float), undo=1))


@right("numerical_gradient")
def rows_of_the_identity(cost, theta, h=1e-4):
    for e in np.eye(len(theta)):
        yield (cost(theta + h * e) - cost(theta - h * e)) / 2 / h


@right("numerical_gradient")
def slopes_by_five_points(cost, theta):
    h = 1e-3
    out = []
    for e in np.identity(len(theta)) * h:
        out.append(
            (8 * (cost(theta + e) - cost(theta - e)) - cost(theta + 2 * e) + cost(theta - 2 * e))
            / (12 * h)
        )
    return np.array(out)


@right("numerical_gradient")
def slopes_with_a_relative_nudge(cost, theta):
    t = theta * 1.0
    g = np.empty(t.shape)
    for i in np.ndindex(t.shape):
        old = t[i]
        h = 1e-6 * max(1, abs(old))
        t[i] = old + h
        up = cost(t)
        t[i] = old - h
        g[i] = (up - cost(t)) / 2 / h
        t[i] = old
    return g


@right("numerical_gradient")
def slopes_through_lists(cost, theta, h=0.001):
    g = []
    for i in range(len(theta)):
        a, b = list(theta), list(theta)
        a[i] += h
        b[i] -= h
        g.append((cost(np.array(a)) - cost(np.array(b))) / (2 * h))
    return g


@right("numerical_gradient")
def slopes_by_half_nudges(cost, theta):
    h = 1e-7
    return np.array([cost(theta + d / 2) - cost(theta - d / 2) for d in h * np.eye(theta.size)]) / h


@right("numerical_gradient")
def slopes_by_a_fitted_line(cost, theta):
    hs = np.array([-1e-4, 0, 1e-4])
    return [np.polyfit(hs, [cost(theta + h * e) for h in hs], 1)[0] for e in np.eye(len(theta))]


@right("numerical_gradient")
def slopes_along_an_axis(cost, theta, eps=1e-6):
    nudges = np.diag([eps] * len(theta))
    up, down = (np.apply_along_axis(cost, 1, theta + s * nudges) for s in (1, -1))
    return 0.5 * (up - down) / eps


@right("numerical_gradient")
def differences_with_a_larger_nudge(cost, theta):
    return [(cost(theta + e) - cost(theta - e)) / 2e-4 for e in 1e-4 * np.eye(len(theta))]


@right("numerical_gradient")
def differences_by_half_nudges(cost, theta, h=1e-7):
    slopes = np.zeros(len(theta))
    for j in range(len(theta)):
        ahead, behind = np.array(theta, float), np.array(theta, float)
        ahead[j] += h / 2
        behind[j] -= h / 2
        slopes[j] = (cost(ahead) - cost(behind)) / h
    return slopes


@right("numerical_gradient")
def slopes_behind_first(cost, theta):
    g = []
    t = [float(v) for v in theta]
    for j in range(len(t)):
        t[j] -= 1e-6
        lo = cost(np.array(t))
        t[j] += 2e-6
        hi = cost(np.array(t))
        t[j] -= 1e-6
        g.append((hi - lo) / 2e-6)
    return g


@right("numerical_gradient")
def slopes_as_a_mean_of_two(cost, theta, h=1e-3):
    g = []
    t = theta * 1.0
    for j in range(len(t)):
        t[j] += h
        hi = cost(t)
        t[j] -= h
        mid = cost(t)
        t[j] -= h
        lo = cost(t)
        t[j] += h
        g.append(((hi - mid) / h + (mid - lo) / h) / 2)
    return g


for name, answer in [
    ("integer theta swallows h", by_copies(central, dtype=None)),
    ("integer theta swallows h", by_copies(forward, dtype=None)),
    ("h for 2h", by_copies(lambda a, _, b, h: (a - b) / h)),
    ("h for 2h", by_copies(lambda a, _, b, h: (a - b) / h, h=0.01, dtype=None)),
    ("2h for h", by_copies(lambda a, here, _, h: (a - here) / (2 * h))),
    ("flipped sign", by_copies(lambda a, _, b, h: (b - a) / (2 * h))),
    ("missing brackets", by_copies(lambda a, _, b, h: (a - b) / 2 * h)),
    ("missing brackets", by_copies(lambda a, _, b, h: a - b / (2 * h))),
    ("not divided by h", by_copies(lambda a, _, b, h: a - b)),
    ("h too large", by_copies(central, h=1)),
    ("h too small", by_copies(central, h=1e-14)),
    ("nudge lost", by_copies(central, h=1e-20)),
    ("only the first slope", lambda cost, theta: by_copies(central)(cost, theta)[0]),
    ("all nudged at once", lambda cost, theta: (cost(theta + 1e-5) - cost(theta - 1e-5)) / 2e-5),
    ("cost of one parameter", lambda cost, t: [(cost(x + 1e-5) - cost(x)) / 1e-5 for x in t]),
]:
    wrong("numerical_gradient", name)(answer)


wrong("numerical_gradient", "integer theta swallows h")(in_place(lambda t: t, undo=1))


for prepare in (lambda t: t, np.copy, lambda t: t.astype(float)):
    for h in (1e-3, 1e-9):
        wrong("numerical_gradient", "a nudge never undone")(in_place(prepare, undo=0, h=h))


@wrong("numerical_gradient", "a nudge never undone")
def one_step_array(cost, theta):
    step, grad = np.zeros(len(theta)), []
    for i in range(len(theta)):
        step[i] = 1e-6
        grad.append((cost(theta + step) - cost(theta)) / 1e-6)
    return grad


@wrong("numerical_gradient", "nudge lost")
def two_names(cost, theta):
    grad = []
    for i in range(len(theta)):
        up = down = theta.astype(float)
        up[i] += 1e-5
        down[i] -= 1e-5
        grad.append((cost(up) - cost(down)) / 2e-5)
    return grad


@wrong("numerical_gradient", "integers truncated")
def result_like_theta(cost, theta):
    grad = np.zeros_like(theta)
    grad[:] = by_copies(central)(cost, theta)
    return grad


@wrong("numerical_gradient", "missing brackets")
def slopes_times_h(cost, theta):
    h = 1e-5
    return np.array([(cost(theta + d) - cost(theta - d)) / 2 * h for d in h * np.eye(len(theta))])


@wrong("numerical_gradient", "all nudged at once")
def slopes_all_at_once(cost, theta):
    g = np.zeros(len(theta))
    for i in range(len(theta)):
        g[i] = (cost(theta + 1e-5) - cost(theta - 1e-5)) / 2e-5
    return g


@wrong("numerical_gradient", "nudge lost")
def slopes_from_one_array(cost, theta):
    g = []
    for i in range(len(theta)):
        up = down = theta.astype(float)
        up[i] += 1e-5
        down[i] -= 1e-5
        g.append((cost(up) - cost(down)) / 2e-5)
    return np.array(g)


@wrong("numerical_gradient", "integers truncated")
def slopes_into_integers(cost, theta):
    g = np.zeros_like(theta)
    for i in range(len(theta)):
        d = np.zeros(len(theta))
        d[i] = 1e-5
        g[i] = (cost(theta + d) - cost(theta - d)) / 2e-5
    return g


@wrong("numerical_gradient", "2h for h")
def slopes_step_back_to_the_middle(cost, theta):
    g = np.zeros(len(theta))
    for i in range(len(theta)):
        t = np.array(theta, dtype=float)
        t[i] += 1e-5
        up = cost(t)
        t[i] -= 1e-5
        g[i] = (up - cost(t)) / 2e-5
    return g


@wrong("numerical_gradient", "costs added")
def slopes_add_the_costs(cost, theta):
    return np.array([(cost(theta + d) + cost(theta - d)) / 2e-5 for d in 1e-5 * np.eye(len(theta))])


@wrong("numerical_gradient", "exception")  # only two parameters
def slopes_for_b_and_w(cost, theta):
    db, dw = np.array([1e-5, 0]), np.array([0, 1e-5])
    return (
        np.array([cost(theta + db) - cost(theta - db), cost(theta + dw) - cost(theta - dw)]) / 2e-5
    )


@wrong("numerical_gradient", "one-sided difference")
def differences_backward(cost, theta):
    return np.array([(cost(theta) - cost(theta - e)) / 1e-7 for e in 1e-7 * np.eye(len(theta))])


@wrong("numerical_gradient", "a nudge never undone")
def differences_nudge_never_cleared(cost, theta):
    nudge, slopes = np.zeros(len(theta)), []
    for j in range(len(theta)):
        nudge[j] = 1e-5
        slopes.append((cost(theta + nudge) - cost(theta - nudge)) / 2e-5)
    return np.array(slopes)


@wrong("numerical_gradient", "missing brackets")
def differences_divide_one_cost(cost, theta, h=1e-5):
    return np.array([cost(theta + e) - cost(theta - e) / (2 * h) for e in h * np.eye(len(theta))])


@wrong("numerical_gradient", "a nudge never undone")
def differences_not_restored(cost, theta, h=1e-5):
    point, slopes = theta.astype(float), []
    for j in range(len(point)):
        point[j] += h
        ahead = cost(point)
        point[j] -= 2 * h
        slopes.append((ahead - cost(point)) / (2 * h))
    return np.array(slopes)


@wrong("numerical_gradient", "not your own")
def slopes_from_gdlib(cost, theta):
    return gd.Function(cost).gradient(theta)


@wrong("numerical_gradient", "only the last slope")
def slopes_stored_after_the_loop(cost, theta):
    for nudge in 1e-5 * np.eye(len(theta)):
        slope = (cost(theta + nudge) - cost(theta - nudge)) / 2e-5
    return np.array([slope])


@wrong("numerical_gradient", "one slope for all")
def slopes_always_of_the_first(cost, theta):
    nudge = np.zeros(len(theta))
    nudge[0] = 1e-5
    return [(cost(theta + nudge) - cost(theta - nudge)) / 2e-5 for _ in theta]


@wrong("numerical_gradient", "nudge scaled by theta")
def slopes_by_a_factor(cost, theta):
    return [
        (cost(theta + theta * e) - cost(theta - theta * e)) / 2e-5
        for e in 1e-5 * np.eye(len(theta))
    ]


@right("cooling_gradient")
def sample_by_sample(theta, t, y):
    da = dk = 0
    for time, heat in zip(t, y, strict=True):
        guess = theta[0] * math.exp(-theta[1] * time)
        da += -2 * (heat - guess) * guess / theta[0]
        dk += 2 * (heat - guess) * guess * time
    return da / len(t), dk / len(t)


@right("cooling_gradient")
def cooling_in_a_loop(theta, t, y):
    da = dk = 0
    for ti, yi in zip(t, y):
        e = math.e ** (-theta[1] * ti)
        da += 2 * (theta[0] * e - yi) * e
        dk -= 2 * (theta[0] * e - yi) * e * ti * theta[0]
    return da / len(t), dk / len(t)


@right("cooling_gradient")
def cooling_by_jacobian(theta, t, y):
    model = theta[0] * np.exp(-theta[1] * t)
    return 2 * np.array([np.exp(-theta[1] * t), -t * model]) @ (model - y) / len(t)


@right("cooling_gradient")
def cooling_one_by_one(theta, t, y):
    a, k = theta
    da = dk = 0
    for when, warmth in zip(t, y):
        miss = a / np.e ** (k * when) - warmth
        da += 2 * miss / np.e ** (k * when)
        dk -= 2 * miss * a * when / np.e ** (k * when)
    return da / len(t), dk / len(t)


for name, factors in [
    ("flipped sign", lambda theta, t: -1),
    ("missing 2", lambda theta, t: 0.5),
    ("sum for mean", lambda theta, t: len(t)),
    ("lost minus sign", lambda theta, t: [1, -1]),
    ("lost factor a", lambda theta, t: [1, 1 / theta[0]]),
]:

    @wrong("cooling_gradient", name)
    def scaled(theta, t, y, factors=factors):
        return np.multiply(sample_by_sample(theta, t, y), factors(theta, t))


@wrong("cooling_gradient", "inner derivative")
def differentiates_by_t(theta, t, y):
    a, k = theta
    guess = a * np.exp(-k * t)
    return [np.mean(2 * (guess - y) * guess / a), np.mean(2 * (guess - y) * -k * guess)]


@wrong("cooling_gradient", "swapped order")
def k_first(theta, t, y):
    return sample_by_sample(theta, t, y)[::-1]


@wrong("cooling_gradient", "swapped order")
def cooling_in_the_wrong_order(theta, t, y):
    a, k = theta
    e = np.exp(-k * t)
    return np.array([np.mean(-2 * (a * e - y) * a * t * e), np.mean(2 * (a * e - y) * e)])


@wrong("cooling_gradient", "inner derivative")
def cooling_brings_k_down(theta, t, y):
    a, k = theta
    e = np.exp(-k * t)
    return np.array([np.mean(2 * (a * e - y) * e), np.mean(2 * (a * e - y) * -k * a * e)])


@wrong("cooling_gradient", "growing exponential")
def cooling_warms_up(theta, t, y):
    a, k = theta
    e = np.exp(k * t)
    return np.array([np.mean(2 * (a * e - y) * e), np.mean(2 * (a * e - y) * -t * a * e)])


@wrong("cooling_gradient", "residual left out")
def cooling_without_residuals(theta, t, y):
    a, k = theta
    return np.array([np.mean(2 * np.exp(-k * t)), np.mean(-2 * a * t * np.exp(-k * t))])


@wrong("cooling_gradient", "missing 2 + lost factor a")
def cooling_loses_a_and_two(theta, t, y):
    a, k = theta
    e = np.exp(-k * t)
    return np.array([np.mean((a * e - y) * e), np.mean((a * e - y) * -t * e)])


@wrong("cooling_gradient", "lost exponential")
def cooling_like_a_line(theta, t, y):
    miss = theta[0] * np.exp(-theta[1] * t) - y
    return 2 * miss.mean(), -2 * theta[0] * (miss * t).mean()


@wrong("cooling_gradient", "a in both slopes")
def cooling_by_the_prediction(theta, t, y):
    guess = theta[0] * np.exp(-theta[1] * t)
    return np.mean(2 * (guess - y) * guess), np.mean(-2 * (guess - y) * guess * t)


@wrong("cooling_gradient", "residual still squared")
def cooling_keeps_the_square(theta, t, y):
    e = np.exp(-theta[1] * t)
    return 2 * np.array([e, -theta[0] * t * e]) @ (theta[0] * e - y) ** 2 / len(t)


@wrong("cooling_gradient", "missing brackets")
def cooling_without_brackets(theta, t, y):
    a, e = theta[0], np.exp(-theta[1] * t)
    return 2 * np.mean(a * e - y * e), 2 * np.mean(a * e - y * (-a * t * e))


@wrong("cooling_gradient", "total not reset")
def cooling_in_one_total(theta, t, y):
    da, dk = cooling_one_by_one(theta, t, y)
    return da, da + dk


@wrong("cooling_gradient", "mean taken too soon")
def cooling_by_a_product_of_means(theta, t, y):
    a, k = theta
    e = np.exp(-k * t)
    r = np.mean(a * e - y)
    return 2 * r * e.mean(), 2 * r * np.mean(-a * t * e)


@wrong("cooling_gradient", "sum for mean + lost minus sign")
def cooling_summed_and_unsigned(theta, t, y):
    a, k = theta
    e = np.exp(-k * t)
    r = a * e - y
    return np.array([r @ e, r @ (a * t * e)]) * 2


EQUIVALENT_MUTANTS = {
    "mse_gradient": {
        "These arrays have the same length.": [
            "return 2 / len(X) * X.T @ residuals",
            "return 2 / len(residuals) * X.T @ residuals",
        ]
    },
    "numerical_gradient": {
        "Any small h is accepted.": ["h = 2e-05"],
        "Every entry is overwritten.": ["gradient = np.ones(len(theta))"],
        "These arrays have the same length.": [
            "for j in range(len(gradient)):",
            "nudge = np.zeros(len(gradient))",
        ],
    },
    "cooling_gradient": {
        "A list or an array of the same numbers is accepted.": [
            "return [slope_a, slope_k]",
            "return np.asarray([slope_a, slope_k])",
        ]
    },
}
