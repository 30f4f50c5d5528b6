import itertools
import math
import statistics

import numpy as np

import gdlib as gd
from tests.support.answers import right, wrong

N = 342  # as an earlier cell of a notebook might leave it


@right("mse_cost")
def sample_by_sample(theta, X, y):
    total = 0
    for i in range(len(y)):
        prediction = sum(theta[j] * X[i][j] for j in range(len(theta)))
        total += (y[i] - prediction) ** 2
    return total / len(y)


right("mse_cost")(lambda t, X, y: np.linalg.norm(y - X.dot(t)) ** 2 / X.shape[0])
right("mse_cost")(lambda t, X, y: np.square(t[0] + X[:, 1:] @ t[1:] - y).mean())
right("mse_cost")(lambda t, X, y: (((X * t).sum(axis=1) - y) ** 2).mean())


@right("mse_cost")
def cost_with_matrices(theta, X, y):
    e = np.matrix(X) * np.matrix(theta).T - np.matrix(y).T
    return (e.T * e)[0, 0] / len(y)


@right("mse_cost")
def cost_from_the_norm(theta, X, y):
    print("shapes", X.shape, theta.shape)
    return np.linalg.norm(y - X.dot(theta)) ** 2 / y.size


@right("mse_cost")
def cost_multiplied_out(theta, X, y):
    return (theta @ X.T @ X @ theta - 2 * y @ X @ theta + y @ y) / len(y)


@right("mse_cost")
def cost_as_a_running_mean(theta, X, y):
    mean = 0
    for i, row in enumerate(X):
        guess = sum(a * b for a, b in zip(row, theta))
        mean += (math.pow(guess - y[i], 2) - mean) / (i + 1)
    return mean


@right("mse_cost")
def cost_from_variance_and_bias(theta, X, y):
    e = y - np.inner(X, theta)
    return e.var() + e.mean() ** 2


@right("mse_cost")
def cost_in_single_precision(theta, X, y):
    errors = np.zeros(len(y), dtype=np.float32)
    for i in range(len(y)):
        errors[i] = X[i] @ theta - y[i]
    return np.mean(errors**2)


@right("mse_cost")
def cost_by_statistics(theta, X, y):
    return statistics.fmean(abs(e) ** 2 for e in np.matmul(X, theta) - y)


@right("mse_cost")
def cost_by_norm(theta, X, y):
    return np.linalg.norm(y - X.dot(theta)) ** 2 / X.shape[0]


@right("mse_cost")
def cost_by_broadcasting(theta, X, y):
    return np.average(((X * theta).sum(axis=1) - y) ** 2)


for name, function in [
    ("sum for mean", lambda t, X, y: sum((y - X @ t) ** 2)),
    ("factor of one half", lambda t, X, y: 1 / (2 * len(y)) * sum((X @ t - y) ** 2)),
    ("square of the mean", lambda t, X, y: np.mean(y - X @ t) ** 2),
    ("square of the mean", lambda t, X, y: 1 / len(y) * sum(X @ t - y) ** 2),
    ("absolute error", lambda t, X, y: sum(abs(y - X @ t)) / len(y)),
    ("no reduction", lambda t, X, y: [(row @ t - y[i]) ** 2 for i, row in enumerate(X)]),
    ("not squared", lambda t, X, y: np.mean((X @ t - y) * 2)),
    ("root taken", lambda t, X, y: np.mean((X @ t - y) ** 2) ** 0.5),
    ("divided by the wrong count", lambda t, X, y: sum((X @ t - y) ** 2) / X.shape[1]),
    ("square in the wrong place", lambda t, X, y: (X.dot(t) - y**2).mean()),
    ("column minus row", lambda t, X, y: np.mean((X @ t.reshape(-1, 1) - y) ** 2)),
    ("only two parameters", lambda t, X, y: np.mean((t[0] + t[1] * X[:, 1] - y) ** 2)),
    ("intercept added twice", lambda t, X, y: np.mean((y - X @ t - t[0]) ** 2)),
    ("exception", lambda t, X, y: np.mean((X * t - y) ** 2)),
    ("^ for a power", lambda t, X, y: np.mean((X @ t - y) ^ 2)),
]:
    wrong("mse_cost", name)(function)


@wrong("mse_cost", "root taken")
def cost_is_rmse(theta, X, y):
    return math.sqrt(np.average((np.dot(X, theta) - y) ** 2))


@wrong("mse_cost", "only the first sample")
def cost_returns_in_the_loop(theta, X, y):
    total = 0
    for i in range(len(y)):
        total += (X[i] @ theta - y[i]) ** 2
        return total / len(y)


@wrong("mse_cost", "fixed count")
def cost_over_global_n(theta, X, y):
    return np.sum((X @ theta - y) ** 2) / N


@wrong("mse_cost", "square in the wrong place")
def cost_squares_y(theta, X, y):
    return np.mean(X @ theta - y**2)


@wrong("mse_cost", "first sample left out")
def cost_counts_from_one(theta, X, y):
    return sum((X[i] @ theta - y[i]) ** 2 for i in range(1, len(y))) / len(y)


@wrong("mse_cost", "variance of the residuals")
def cost_is_the_variance(theta, X, y):
    return np.var(X @ theta - y)


@wrong("mse_cost", "prediction not reset")
def cost_never_resets_the_prediction(theta, X, y):
    total = guess = 0
    for i in range(len(y)):
        for j in range(len(theta)):
            guess += X[i, j] * theta[j]
        total += (guess - y[i]) ** 2
    return total / len(y)


@wrong("mse_cost", "rounded")
def cost_to_two_places(theta, X, y):
    return round(np.mean((X @ theta - y) ** 2), 2)


@wrong("mse_cost", "square in the wrong place")
def cost_squares_only_y(theta, X, y):
    return np.mean(X @ theta - y**2)


@wrong("mse_cost", "only two parameters")
def cost_of_a_line_only(theta, X, y):
    return np.mean((theta[0] + theta[1] * X[:, 1] - y) ** 2)


@wrong("mse_cost", "divided by the wrong count")
def cost_over_parameters(theta, X, y):
    return np.sum((X @ theta - y) ** 2) / len(theta)


@wrong("mse_cost", "sum for mean + factor of one half")
def cost_halved_and_summed(theta, X, y):
    return 0.5 * np.sum((X @ theta - y) ** 2)


@wrong("mse_cost", "missing brackets")
def cost_subtracts_only_the_intercept(theta, X, y):
    return np.mean((y - theta[0] + X[:, 1:] @ theta[1:]) ** 2)


@wrong("mse_cost", "not your own")
def cost_from_gdlib(theta, X, y):
    return gd.LeastSquares(X, y, intercept=False).cost(theta)


@wrong("mse_cost", "divided inside the loop")
def cost_divides_each_time(theta, X, y):
    J = 0
    for i in range(len(y)):
        J = J + (X[i] @ theta - y[i]) ** 2
        J = J / len(y)
    return J


@wrong("mse_cost", "intercept left out")
def cost_skips_the_ones(theta, X, y):
    return np.mean((X[:, 1:] @ theta[1:] - y) ** 2)


@wrong("mse_cost", "multiplied by the count")
def cost_with_a_half_n(theta, X, y):
    return 1 / 2 * len(y) * np.sum((X @ theta - y) ** 2)


@wrong("mse_cost", "elementwise for matrix product")
def cost_of_a_table(theta, X, y):
    return np.mean(((X * theta).T - y) ** 2)


def scored(cost, bs, ws):
    return sorted((cost(b, w), b, w) for b in bs for w in ws)


right("best_on_grid")(lambda *arguments: list(scored(*arguments)[0][1:]))


@right("best_on_grid")
def with_a_mesh(cost, b_values, w_values):
    B, W = np.meshgrid(b_values, w_values)
    i = np.argmin(cost(B, W))
    return np.array([B.flat[i], W.flat[i]])


@right("best_on_grid")
def grid_by_dictionary(cost, b_values, w_values):
    costs = {(b, w): cost(b, w) for w in w_values for b in b_values}
    return list(min(costs, key=costs.get))


@right("best_on_grid")
def grid_by_sorting(cost, b_values, w_values):
    return sorted((cost(b, w), b, w) for w in w_values for b in b_values)[0][1:]


@right("best_on_grid")
def grid_by_dict(cost, b_values, w_values):
    scores = {(b, w): cost(b, w) for b in b_values for w in w_values}
    return list(min(scores, key=scores.get))


@right("best_on_grid")
def grid_by_where(cost, bs, ws):
    T = np.array([[cost(b, w) for b in bs] for w in ws])
    j, i = np.where(T.min() == T)
    return bs[i[0]], ws[j[0]]


for name, function in {
    "highest cost": lambda cost, bs, ws: scored(cost, bs, ws)[-1][1:],
    "min for argmin": lambda cost, bs, ws: scored(cost, bs, ws)[0][0],
    "swapped order": lambda cost, bs, ws: scored(cost, bs, ws)[0][:0:-1],
    "diagonal only": lambda c, bs, ws: min((c(*p), p) for p in zip(bs, ws, strict=False))[1],
    "positions for values": lambda cost, bs, ws: np.unravel_index(
        np.argmin([[cost(b, w) for w in ws] for b in bs]), (len(bs), len(ws))
    ),
}.items():
    wrong("best_on_grid", name)(function)


@wrong("best_on_grid", "always the last pair")
def record_not_updated(cost, b_values, w_values):
    lowest = float("inf")
    for b in b_values:
        for w in w_values:
            if cost(b, w) < lowest:
                best = b, w
    return best


@wrong("best_on_grid", "stops early")
def return_indented(cost, b_values, w_values):
    for b in b_values:
        return b, w_values[np.argmin([cost(b, w) for w in w_values])]


@wrong("best_on_grid", "record reset")
def reset_inside(cost, b_values, w_values):
    for b in b_values:
        lowest = np.inf
        for w in w_values:
            if cost(b, w) < lowest:
                lowest, best = cost(b, w), (b, w)
    return best


@wrong("best_on_grid", "one parameter at a time")
def two_loops(cost, b_values, w_values):
    b = b_values[np.argmin(cost(b_values, w_values[0]))]
    return b, w_values[np.argmin(cost(b, w_values))]


for start in [0, 1000]:

    @wrong("best_on_grid", "record starts too low")
    def finite_record(cost, b_values, w_values, lowest=start):
        best = None
        for b, w in itertools.product(b_values, w_values):
            if cost(b, w) < lowest:
                lowest, best = cost(b, w), [b, w]
        return best


@wrong("best_on_grid", "always the last pair")
def grid_never_lowers_the_bar(cost, b_values, w_values):
    lowest = np.inf
    for b in b_values:
        for w in w_values:
            if cost(b, w) < lowest:
                best = b, w
    return best


@wrong("best_on_grid", "record reset")
def grid_resets_for_each_b(cost, b_values, w_values):
    for b in b_values:
        lowest = np.inf
        for w in w_values:
            if cost(b, w) < lowest:
                lowest, best = cost(b, w), (b, w)
    return best


@wrong("best_on_grid", "always the last pair")
def grid_returns_loop_variables(cost, b_values, w_values):
    lowest = np.inf
    for b in b_values:
        for w in w_values:
            lowest = min(lowest, cost(b, w))
    return b, w


@wrong("best_on_grid", "nearest to zero")
def grid_nearest_zero(cost, b_values, w_values):
    return min(((b, w) for b in b_values for w in w_values), key=lambda p: abs(cost(*p)))


@wrong("best_on_grid", "stops early")
def grid_returns_after_one_row(cost, b_values, w_values):
    lowest = 1e300
    for b in b_values:
        for w in w_values:
            if cost(b, w) < lowest:
                lowest, best = cost(b, w), (b, w)
        return best


@wrong("best_on_grid", "cost returned too")
def grid_returns_the_whole_row(cost, b_values, w_values):
    return scored(cost, b_values, w_values)[0]


@wrong("best_on_grid", "values left out")
def grid_taken_as_square(cost, b_values, w_values):
    n = len(b_values)
    pairs = [(b_values[i], w_values[j]) for i in range(n) for j in range(n)]
    return min(pairs, key=lambda pair: cost(*pair))


@wrong("best_on_grid", "rows and columns mixed up")
def grid_in_a_turned_table(cost, bs, ws):
    T = np.array([[cost(b, w) for b in bs] for w in ws])
    i, j = np.unravel_index(T.argmin(), T.shape)
    return bs[i], ws[j]


@wrong("best_on_grid", "compared with the last cost")
def grid_remembers_the_last(cost, bs, ws):
    last = np.inf
    for b in bs:
        for w in ws:
            if cost(b, w) < last:
                best = b, w
            last = cost(b, w)
    return best


def zoom(cost, low, high, points, rounds, slip=""):
    low, high, d = list(low), list(high), len(low)
    record = np.inf
    for _ in range(rounds + (slip == "off by one")):
        grid = [[]]
        for j in range(d):
            values = np.linspace(low[j], high[j], points)
            grid = [[*start, v] for start in grid for v in values]
        if slip == "diagonal only":
            grid = np.linspace(low, high, points)
        if slip != "best of an earlier round":
            record = np.inf
        for theta in grid:
            score = -cost(theta) if slip == "highest cost" else cost(theta)
            if score < record:
                record, best = score, theta
        for j in range(d * (slip != "never zooms")):
            gap = (high[j] - low[j]) / (points if slip == "wrong spacing" else points - 1)
            if slip == "leaves the box":
                low[j], high[j] = best[j] - gap, best[j] + gap
            else:
                low[j], high[j] = max(low[j], best[j] - gap), min(high[j], best[j] + gap)
    return record if slip == "min for argmin" else best


def winner_in(cost, low, high, points):
    return min(map(np.array, itertools.product(*np.linspace(low, high, points).T)), key=cost)


right("zoom_search")(zoom)


@right("zoom_search")
def recursive(cost, low, high, points, rounds):
    axes, gap = np.linspace(low, high, points, retstep=True)
    best = min(itertools.product(*axes.T), key=cost)
    if rounds == 1:
        return best
    low, high = np.clip(best - gap, low, high), np.clip(best + gap, low, high)
    return recursive(cost, low, high, points, rounds - 1)


@right("zoom_search")
def zoom_by_meshgrid(cost, low, high, points, rounds):
    for _ in range(rounds):
        grid = np.array(np.meshgrid(*np.linspace(low, high, points).T)).reshape(len(low), -1).T
        best = grid[np.argmin([cost(t) for t in grid])]
        gap = (high - low) / (points - 1)
        low, high = np.clip(best - gap, low, high), np.clip(best + gap, low, high)
    return best


@right("zoom_search")
def zoom_recursively(cost, low, high, points, rounds):
    grid = np.stack(np.meshgrid(*np.linspace(low, high, points).T), -1).reshape(-1, len(low))
    best = grid[np.argmin([cost(row) for row in grid])]
    if rounds == 1:
        return best
    gap = (high - low) / (points - 1)
    return zoom_recursively(cost, *np.clip([best - gap, best + gap], low, high), points, rounds - 1)


@right("zoom_search")
def zoom_in_lists(cost, low, high, points, rounds):
    box = list(zip(low, high))
    for _ in range(rounds):
        axes = [np.linspace(a, b, points) for a, b in box]
        best = min(itertools.product(*axes), key=lambda p: cost(np.array(p)))
        box = [
            (max(a[0], c - a[1] + a[0]), min(a[-1], c + a[1] - a[0])) for a, c in zip(axes, best)
        ]
    return best


for name in [
    "highest cost",
    "min for argmin",
    "never zooms",
    "diagonal only",
    "leaves the box",
    "wrong spacing",
    "off by one",
    "best of an earlier round",
]:
    wrong("zoom_search", name)(lambda *arguments, slip=name: zoom(*arguments, slip))


@wrong("zoom_search", "changed argument")
def writes_into_the_bounds(cost, low, high, points, rounds):
    best = zoom(cost, low, high, points, rounds)
    low[:] = best
    return best


@wrong("zoom_search", "spacing not renewed")
def zoom_spacing_once(cost, low, high, points, rounds):
    gap = (high - low) / (points - 1)
    for _ in range(rounds):
        best = winner_in(cost, low, high, points)
        low, high = np.maximum(low, best - gap), np.minimum(high, best + gap)
    return best


@wrong("zoom_search", "leaves the box")
def zoom_clips_to_the_first_box(cost, low, high, points, rounds):
    a, b = low, high
    for _ in range(rounds):
        best, gap = winner_in(cost, a, b, points), (b - a) / (points - 1)
        a, b = np.maximum(low, best - gap), np.minimum(high, best + gap)
    return best


@wrong("zoom_search", "min and max swapped")
def zoom_min_for_max(cost, low, high, points, rounds):
    for _ in range(rounds):
        best, gap = winner_in(cost, low, high, points), (high - low) / (points - 1)
        low, high = np.minimum(low, best - gap), np.maximum(high, best + gap)
    return best


@wrong("zoom_search", "leaves the box + wrong spacing")
def zoom_unclipped_by_points(cost, low, high, points, rounds):
    for _ in range(rounds):
        best, gap = winner_in(cost, low, high, points), (high - low) / points
        low, high = best - gap, best + gap
    return best


@wrong("zoom_search", "one spacing for all")
def zoom_by_the_first_spacing(cost, low, high, points, rounds):
    for _ in range(rounds):
        best, gap = winner_in(cost, low, high, points), (high[0] - low[0]) / (points - 1)
        low, high = np.maximum(low, best - gap), np.minimum(high, best + gap)
    return best


@wrong("zoom_search", "end left out")
def zoom_by_counting_gaps(cost, low, high, points, rounds):
    for _ in range(rounds):
        gap = (high - low) / points
        best = winner_in(cost, low, high - gap, points)
        low, high = np.maximum(low, best - gap), np.minimum(high, best + gap)
    return best


@wrong("zoom_search", "not your own")
def zoom_from_gdlib(cost, low, high, points, rounds):
    search = gd.coarse_to_fine(gd.Function(cost), np.transpose([low, high]), points, rounds)
    return min(search.thetas[search.rounds == rounds], key=cost)


@wrong("zoom_search", "spacing from the new low")
def zoom_moves_low_first(cost, low, high, points, rounds):
    for _ in range(rounds):
        best = min(map(np.array, itertools.product(*np.linspace(low, high, points).T)), key=cost)
        low = np.maximum(low, best - (high - low) / (points - 1))
        high = np.minimum(high, best + (high - low) / (points - 1))
    return best


@wrong("zoom_search", "middle of the box")
def zoom_returns_the_middle(cost, low, high, points, rounds):
    for _ in range(rounds):
        best = min(map(np.array, itertools.product(*np.linspace(low, high, points).T)), key=cost)
        s = (high - low) / (points - 1)
        low, high = np.maximum(low, best - s), np.minimum(high, best + s)
    return (low + high) / 2


@wrong("mse_cost", "matrix product does not fit")
def mse_matrix_product_does_not_fit(theta, X, y):
    return np.mean((theta @ X - y) ** 2)


@wrong("best_on_grid", "zero taken for no record")
def grid_with_a_falsy_record(cost, b_values, w_values):
    record = None
    for b in b_values:
        for w in w_values:
            if not record or cost(b, w) < record:
                record, pair = cost(b, w), (b, w)
    return pair


def zooming(choose, backwards=False):
    def answer(cost, low, high, points, rounds):
        for _ in range(rounds):
            grid = itertools.product(*np.linspace(low, high, points).T)
            best = choose(cost, [np.array(theta) for theta in grid])
            gap = (high - low) / (points - 1)
            low, high = np.maximum(best - gap, low), np.minimum(best + gap, high)
            if backwards:
                low, high = high, low
        return best

    return answer


def lowest_point(cost, grid):
    return min(grid, key=cost)


def lowest_below_a_billion(cost, grid):
    best, record = grid[0], 1e9
    for theta in grid:
        if cost(theta) < record:
            best, record = theta, cost(theta)
    return best


right("zoom_search")(zooming(lowest_point))
wrong("zoom_search", None)(zooming(lowest_point, backwards=True))
wrong("zoom_search", None)(zooming(lowest_below_a_billion))
wrong("zoom_search", "nearest to zero")(
    zooming(lambda cost, grid: min(grid, key=lambda theta: abs(cost(theta))))
)


@wrong("best_on_grid", None)
def grid_of_rounded_costs(cost, b_values, w_values):
    return min(itertools.product(b_values, w_values), key=lambda pair: round(cost(*pair), 3))


EQUIVALENT_MUTANTS = {
    "mse_cost": {"A square has no sign.": ["residuals = y - X @ theta"]},
    "best_on_grid": {
        "The statement lets either of two equal costs win.": ["if cost(b, w) <= lowest:"]
    },
    "zoom_search": {
        "The grid has the same points, in reverse order.": [
            "values = [np.linspace(b, a, points) for a, b in zip(low, high)]",
            "values = [np.linspace(a, b, points) for b, a in zip(low, high)]",
            "values = [np.linspace(a, b, points) for a, b in zip(high, low)]",
        ],
        "The points are the same, as tuples or as arrays.": [
            "thetas = list(itertools.product(*values))",
            "thetas = np.asarray(list(itertools.product(*values)))",
        ],
        "The operands commute.": [
            "low, high = (np.maximum(best - spacing, low), np.minimum(high, best + spacing))",
            "low, high = (np.maximum(low, best - spacing), np.minimum(best + spacing, high))",
        ],
    },
}
