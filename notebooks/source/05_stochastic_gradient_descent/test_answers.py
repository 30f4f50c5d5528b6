import numpy as np

import gdlib as gd
from tests.support.answers import right, wrong

# sample_gradients


@right("sample_gradients")
def row_by_row(theta, X, y):
    return [-2 * (target - np.dot(row, theta)) * row for row, target in zip(X, y, strict=True)]


@right("sample_gradients")
def transposed_twice(theta, X, y):
    return (X.T * (X @ theta - y)).T * 2


for name, spoil in [
    ("samples combined", lambda rows: sum(rows) / len(rows)),
    ("missing 2", lambda rows: rows / 2),
    ("divided by N", lambda rows: rows / len(rows)),
    ("flipped sign", lambda rows: -rows),
    ("transposed", np.transpose),
    ("residual not multiplied by x", lambda rows: rows[:, 0]),
]:

    @wrong("sample_gradients", name)
    def spoilt(theta, X, y, spoil=spoil):
        return spoil(np.array(row_by_row(theta, X, y)))


@wrong("sample_gradients", "elementwise prediction")
def star_for_at(theta, X, y):
    return [2 * (X[i] * theta - y[i]) * X[i] for i in range(len(y))]


@right("sample_gradients")
def samples_by_a_diagonal(theta, X, y):
    return 2 * np.matrix(np.diag(X @ theta - y)) * np.matrix(X)


@right("sample_gradients")
def by_einsum(theta, X, y):
    return np.einsum("i,ij->ij", 2 * (X.dot(theta) - y), X)


@right("sample_gradients")
def from_the_target_side(theta, X, y):
    return np.vstack([-2 * (t - sum(theta * row)) * row for row, t in zip(X, y, strict=True)])


@wrong("sample_gradients", "missing brackets")
def target_outside_the_bracket(theta, X, y):
    return np.array([2 * X[i] @ theta - y[i] * X[i] for i in range(len(y))])


@wrong("sample_gradients", "loss for gradient")
def loss_times_the_row(theta, X, y):
    return np.array([2 * (X[i] @ theta - y[i]) ** 2 * X[i] for i in range(len(y))])


@wrong("sample_gradients", "missing 2 + flipped sign")
def backwards_and_halved(theta, X, y):
    return (y - X @ theta).reshape(-1, 1) * X


@wrong("sample_gradients", "elementwise prediction")
def star_for_the_dot_product(theta, X, y):
    return [2 * (X[i] * theta - y[i]) * X[i] for i in range(len(y))]


@wrong("sample_gradients", "only one sample")
def return_indented(theta, X, y):
    rows = []
    for row, target in zip(X, y):
        rows.append(2 * (row @ theta - target) * row)
        return np.array(rows)


@wrong("sample_gradients", "theta for x")
def times_theta(theta, X, y):
    return np.outer(2 * (X @ theta - y), theta)


@wrong("sample_gradients", "missing 2 + divided by N")
def halved_and_divided(theta, X, y):
    return [(X[i] @ theta - y[i]) * X[i] / len(y) for i in range(len(y))]


@wrong("sample_gradients", "wrong shape")
def a_row_for_each_parameter(theta, X, y):
    return np.array([2 * (X[i] @ theta - y[i]) * X[i] for i in range(len(theta))])


# sgd_epoch


@right("sgd_epoch")
def reorders_first(theta, X, y, lr, order):
    theta = theta.copy()
    for row, target in zip(X[order], y[order], strict=True):
        theta += 2 * lr * (target - row @ theta) * row
    return list(theta)


@right("sgd_epoch")
def uses_exercise_1(theta, X, y, lr, order):
    for i in order:
        theta = theta - lr * row_by_row(theta, X, y)[i]
    return theta


@wrong("sgd_epoch", "order ignored")
def counts_instead(theta, X, y, lr, order):
    return uses_exercise_1(theta, X, y, lr, range(len(order)))


@wrong("sgd_epoch", "gradients taken at the start")
def stale(theta, X, y, lr, order):
    gradients = row_by_row(theta, X, y)
    for i in order:
        theta = theta - lr * gradients[i]
    return theta


@wrong("sgd_epoch", "all the data in each update")
def no_index(theta, X, y, lr, order):
    for _ in order:
        theta = theta - lr * 2 * X.T @ (X @ theta - y) / len(y)
    return theta


@wrong("sgd_epoch", "only one update counts")
def new_name(theta, X, y, lr, order):
    for i in order:
        new = theta - lr * row_by_row(theta, X, y)[i]
    return new


@wrong("sgd_epoch", "whole history")
def yields(theta, X, y, lr, order):
    for i in order:
        theta = theta - lr * row_by_row(theta, X, y)[i]
        yield theta


@wrong("sgd_epoch", "changed argument")
def in_place(theta, X, y, lr, order):
    for i in order:
        theta -= lr * row_by_row(theta, X, y)[i]
    return theta


@wrong("sgd_epoch", "sequential update")
def one_parameter_at_a_time(theta, X, y, lr, order):
    theta = list(theta)
    for i in order:
        for j in range(len(theta)):
            theta[j] -= lr * row_by_row(theta, X, y)[i][j]
    return theta


@wrong("sgd_epoch", "order ignored")
def epoch_in_file_order(theta, X, y, lr, order):
    for i in range(len(order)):
        theta = theta - lr * 2 * (X[i] @ theta - y[i]) * X[i]
    return theta


@right("sgd_epoch")
def by_reordering(theta, X, y, lr, order):
    t = np.array(theta, dtype=float)
    for row, target in zip(X[order], y[order], strict=True):
        t -= 2 * lr * row * (np.dot(t, row) - target)
    return t


@right("sgd_epoch")
def with_lists(theta, X, y, lr, order):
    t = list(theta)
    for i in order:
        miss = sum(a * b for a, b in zip(t, X[i], strict=True)) - y[i]
        t = [a - lr * 2 * miss * b for a, b in zip(t, X[i], strict=True)]
    return t


@wrong("sgd_epoch", "gradients taken at the start")
def gradients_made_beforehand(theta, X, y, lr, order):
    gradients = 2 * (X @ theta - y)[:, None] * X
    for i in order:
        theta = theta - lr * gradients[i]
    return theta


@wrong("sgd_epoch", "only one update counts")
def returns_in_the_loop(theta, X, y, lr, order):
    for i in order:
        theta = theta - lr * 2 * (X[i] @ theta - y[i]) * X[i]
        return theta


@wrong("sgd_epoch", "only one update counts")
def new_theta_is_never_used(theta, X, y, lr, order):
    for i in order:
        new = theta - lr * 2 * (X[i] @ theta - y[i]) * X[i]
    return new


@wrong("sgd_epoch", "order ignored + missing 2")
def stored_order_and_no_2(theta, X, y, lr, order):
    for i in range(len(order)):
        theta = theta - lr * (X[i] @ theta - y[i]) * X[i]
    return theta


for name, slope in [
    ("residual not multiplied by x", lambda t, row, target: 2 * (row @ t - target)),
    ("elementwise prediction", lambda t, row, target: 2 * row * (t * row - target)),
    ("missing brackets", lambda t, row, target: 2 * np.dot(row, t) - target * row),
    ("loss for gradient", lambda t, row, target: (target - row @ t) ** 2),
]:

    @wrong("sgd_epoch", name)
    def other_slope(theta, X, y, lr, order, slope=slope):
        for i in order:
            theta = theta - lr * slope(theta, X[i], y[i])
        return theta


@wrong("sgd_epoch", "row and target apart")
def reorders_only_x(theta, X, y, lr, order):
    return uses_exercise_1(theta, X[order], y, lr, range(len(y)))


@wrong("sgd_epoch", "not your own")
def calls_descend(theta, X, y, lr, order):
    problem = gd.LeastSquares(X[order], y[order], intercept=False)
    return gd.descend(problem, theta, lr, len(y), batch_size=1, shuffle=False).theta


@wrong("sgd_epoch", "ignored argument")
def no_rate(theta, X, y, lr, order):
    for i in order:
        theta = theta - 2 * (X[i] @ theta - y[i]) * X[i]
    return theta


@wrong("sgd_epoch", "order looked up twice")
def indexes_order_again(theta, X, y, lr, order):
    for i in order:
        k = order[i]
        theta = theta - lr * 2 * (X[k] @ theta - y[k]) * X[k]
    return theta


@wrong("sgd_epoch", "a sample left out")
def stops_one_short(theta, X, y, lr, order):
    for i in range(len(order) - 1):
        k = order[i]
        theta = theta - lr * 2 * (X[k] @ theta - y[k]) * X[k]
    return theta


# averaged_sgd


@right("averaged_sgd")
def running_total(theta, X, y, lr, orders, skip, epoch=uses_exercise_1):
    total, count = np.zeros_like(theta), 0
    for order in orders:
        for i in order:
            theta = epoch(theta, X, y, lr, [i])
            count += 1
            if count > skip:
                total += theta
    return total / (count - skip)


for name, factor in [
    ("uphill", lambda y: -1),
    ("missing 2", lambda y: 0.5),
    ("divided by N", lambda y: 1 / len(y)),
]:

    @wrong("sgd_epoch", name)
    def scaled(theta, X, y, lr, order, factor=factor):
        return uses_exercise_1(theta, X, y, lr * factor(y), order)

    @wrong("averaged_sgd", name)
    def scaled_average(theta, X, y, lr, orders, skip, factor=factor):
        return running_total(theta, X, y, lr * factor(y), orders, skip)


for name, finish in [
    ("only the last theta", lambda start, visited, skip: visited[-1]),
    ("nothing skipped", lambda start, visited, skip: sum(visited) / len(visited)),
    ("off by one", lambda start, visited, skip: np.mean([start, *visited][skip:], axis=0)),
    ("wrong count", lambda start, visited, skip: sum(visited[skip:]) / len(visited)),
    ("parameters averaged together", lambda start, visited, skip: np.mean(visited[skip:])),
]:

    @wrong("averaged_sgd", name)
    def finished_badly(theta, X, y, lr, orders, skip, finish=finish):
        return finish(theta, list(yields(theta, X, y, lr, orders.flatten())), skip)


@wrong("averaged_sgd", "epochs for updates")
def once_an_epoch(theta, X, y, lr, orders, skip):
    ends = []
    for order in orders:
        theta = uses_exercise_1(theta, X, y, lr, order)
        ends.append(theta)
    return np.mean(ends[skip:], axis=0)


@wrong("averaged_sgd", "one order for all epochs")
def stored_order(theta, X, y, lr, orders, skip):
    return running_total(theta, X, y, lr, [range(len(y)) for _ in orders], skip)


@wrong("averaged_sgd", "sequential update")
def sequential_average(theta, X, y, lr, orders, skip):
    return running_total(theta, X, y, lr, orders, skip, one_parameter_at_a_time)


@wrong("averaged_sgd", "only the last theta")
def average_of_one_array(theta, X, y, lr, orders, skip):
    theta, seen = theta.astype(float), []
    for i in np.ravel(orders):
        theta -= lr * 2 * (X[i] @ theta - y[i]) * X[i]
        seen.append(theta)
    return np.mean(seen[skip:], axis=0)


@right("averaged_sgd")
def by_a_running_mean(theta, X, y, lr, orders, skip):
    mean = 0
    for k, i in enumerate(np.ravel(orders), 1):
        theta = theta - 2 * lr * X[i] * (X[i] @ theta - y[i])
        if k > skip:
            mean = mean + (theta - mean) / (k - skip)
    return mean


@right("averaged_sgd")
def counts_skip_down(theta, X, y, lr, orders, skip):
    kept = []
    for epoch in range(len(orders)):
        for i in orders[epoch]:
            theta = theta - 2 * lr * X[i] * (X[i] @ theta - y[i])
            if skip > 0:
                skip -= 1
            else:
                kept.append(theta)
    return sum(kept) / len(kept)


@wrong("averaged_sgd", "updates skipped")
def skips_the_updates_themselves(theta, X, y, lr, orders, skip):
    kept = []
    for i in orders.flatten()[skip:]:
        theta = theta - 2 * lr * X[i] * (X[i] @ theta - y[i])
        kept.append(theta)
    return np.mean(kept, axis=0)


@wrong("averaged_sgd", "count restarts each epoch")
def counter_restarts(theta, X, y, lr, orders, skip):
    kept = []
    for order in orders:
        for k, i in enumerate(order):
            theta = theta - 2 * lr * X[i] * (X[i] @ theta - y[i])
            if k >= skip:
                kept.append(theta)
    return np.mean(kept, axis=0)


@wrong("averaged_sgd", "off by one")
def counts_from_one(theta, X, y, lr, orders, skip):
    kept, count = [], 0
    for order in orders:
        for i in order:
            theta = theta - 2 * lr * X[i] * (X[i] @ theta - y[i])
            count += 1
            if count >= skip:
                kept.append(theta)
    return np.mean(kept, axis=0)


@wrong("averaged_sgd", "parameters averaged together")
def mean_along_the_wrong_axis(theta, X, y, lr, orders, skip):
    kept = []
    for i in orders.flatten():
        theta = theta - 2 * lr * X[i] * (X[i] @ theta - y[i])
        kept.append(theta)
    return np.array(kept)[skip:].mean(axis=1)


@wrong("averaged_sgd", "wrong end kept")
def keeps_the_last_few(theta, X, y, lr, orders, skip):
    return np.mean(list(yields(theta, X, y, lr, orders.flatten()))[-skip:], axis=0)


@wrong("averaged_sgd", "epochs not joined up")
def each_epoch_afresh(theta, X, y, lr, orders, skip):
    return np.mean([t for order in orders for t in yields(theta, X, y, lr, order)][skip:], axis=0)


@wrong("averaged_sgd", "only one epoch counts")
def first_epoch_only(theta, X, y, lr, orders, skip):
    kept = []
    for i in orders[0]:
        theta = theta - lr * 2 * (X[i] @ theta - y[i]) * X[i]
        kept.append(theta)
    return np.mean(kept[skip:], axis=0)


@wrong("averaged_sgd", "only one epoch counts")
def list_made_in_the_loop(theta, X, y, lr, orders, skip):
    for o in orders:
        kept = []
        for i in o:
            theta = theta - lr * 2 * (X[i] @ theta - y[i]) * X[i]
            kept.append(theta)
    return np.mean(kept[skip:], axis=0)


@wrong("sample_gradients", "rows pile up")
def sample_rows_pile_up(theta, X, y):
    return np.cumsum(2 * (X @ theta - y)[:, None] * X, axis=0)


@wrong("sgd_epoch", "theta for x")
def sgd_theta_for_x(theta, X, y, lr, order):
    theta = np.array(theta, float)
    for i in order:
        theta -= lr * 2 * (np.dot(X[i], theta) - y[i]) * theta
    return theta


@wrong("sgd_epoch", "gradients pile up")
def sgd_gradients_pile_up(theta, X, y, lr, order):
    theta = np.array(theta, float)
    g = 0
    for i in order:
        g = g + 2 * (np.dot(X[i], theta) - y[i]) * X[i]
        theta -= lr * g
    return theta


@wrong("sgd_epoch", "step in place of theta")
def sgd_step_in_place_of_theta(theta, X, y, lr, order):
    theta = np.array(theta, float)
    for i in order:
        theta = -lr * 2 * (np.dot(X[i], theta) - y[i]) * X[i]
    return theta


@wrong("averaged_sgd", "residual not multiplied by x")
def averaged_residual_not_multiplied_by_x(theta, X, y, lr, orders, skip):
    hist = []
    for i in np.ravel(orders):
        theta = theta - 2 * lr * (X[i] @ theta - y[i])
        hist.append(theta)
    return sum(hist[skip:]) / len(hist[skip:])


@wrong("averaged_sgd", "missing brackets")
def averaged_missing_brackets(theta, X, y, lr, orders, skip):
    hist = []
    for i in np.ravel(orders):
        theta = theta - 2 * lr * (X[i] @ theta - y[i] * X[i])
        hist.append(theta)
    return sum(hist[skip:]) / len(hist[skip:])


@wrong("averaged_sgd", "loss for gradient")
def averaged_loss_for_gradient(theta, X, y, lr, orders, skip):
    hist = []
    for i in np.ravel(orders):
        theta = theta - 2 * lr * (X[i] @ theta - y[i]) ** 2 * X[i]
        hist.append(theta)
    return sum(hist[skip:]) / len(hist[skip:])


@wrong("averaged_sgd", "elementwise prediction")
def averaged_elementwise_prediction(theta, X, y, lr, orders, skip):
    hist = []
    for i in np.ravel(orders):
        theta = theta - 2 * lr * (X[i] * theta - y[i]) * X[i]
        hist.append(theta)
    return sum(hist[skip:]) / len(hist[skip:])


@wrong("averaged_sgd", "no mean")
def averaged_no_mean(theta, X, y, lr, orders, skip):
    hist = []
    for i in np.ravel(orders):
        theta = theta - 2 * lr * (X[i] @ theta - y[i]) * X[i]
        hist.append(theta)
    return hist[skip:]


@wrong("averaged_sgd", "theta for x")
def averaged_theta_for_x(theta, X, y, lr, orders, skip):
    hist = []
    for i in np.ravel(orders):
        theta = theta - 2 * lr * (X[i] @ theta - y[i]) * theta
        hist.append(theta)
    return sum(hist[skip:]) / len(hist[skip:])


EQUIVALENT_MUTANTS = {
    "sgd_epoch": {"The operands commute.": ["residual = theta @ X[i] - y[i]"]},
    "averaged_sgd": {"The operands commute.": ["residual = theta @ X[i] - y[i]"]},
}
