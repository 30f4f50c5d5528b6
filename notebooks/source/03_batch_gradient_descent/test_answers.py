import itertools
import math
from collections import deque

import numpy as np

import gdlib as gd
from tests.support.answers import right, wrong

lr = 0.1  # as an earlier cell of a notebook might leave it


@right("gradient_descent")
def with_plain_lists(gradient, theta, rates):
    point, out = list(theta), []
    for i in range(len(rates)):
        g = gradient(np.array(point))
        point = [p - rates[i] * d for p, d in zip(point, g, strict=True)]
        print("step", i, point)
        out.append(tuple(point))
    return tuple(out)


@right("gradient_descent")
def in_place_on_a_copy(gradient, theta, rates):
    mine = theta.copy()
    for lr in rates:
        mine -= lr * gradient(mine)
        yield mine.copy()


@right("gradient_descent")
def descent_by_recursion(gradient, theta, rates):
    if len(rates) == 0:
        return []
    new = theta - rates[0] * gradient(theta)
    return [new] + descent_by_recursion(gradient, new, rates[1:])


@right("gradient_descent")
def descent_into_a_table(gradient, theta, rates):
    path = np.zeros((len(rates) + 1, len(theta)))
    path[0] = theta
    for i in range(len(rates)):
        path[i + 1] = path[i] - rates[i] * gradient(path[i])
    return path[1:]


@right("gradient_descent")
def descent_pops_a_copy(gradient, theta, rates, verbose=True):
    todo, out, t = list(rates), [], theta.astype(float)
    while todo:
        g = gradient(t)
        g *= todo.pop(0)
        t -= g
        out.append(t.tolist())
        if verbose:
            print(f"theta = {t}")
    return out


@right("gradient_descent")
def descent_by_accumulate(gradient, theta, rates):
    return itertools.islice(
        itertools.accumulate(rates, lambda t, a: t - a * gradient(t), initial=theta), 1, None
    )


@right("gradient_descent")
def descent_entry_by_entry(gradient, theta, rates):
    for a in rates:
        theta = np.array([t - a * g for t, g in zip(theta, gradient(theta))])
        yield tuple(theta)


@right("gradient_descent")
def descent_in_columns(gradient, theta, rates):
    path = theta.reshape(-1, 1)
    for a in rates:
        path = np.column_stack([path, path[:, -1] - a * gradient(path[:, -1])])
    return path.T[1:]


@right("gradient_descent")
def descent_into_a_deque(gradient, theta, rates):
    path = deque([theta])
    for a in rates:
        path.append(np.subtract(path[-1], np.multiply(a, gradient(path[-1]))))
    path.popleft()
    return path


@wrong("gradient_descent", "uphill")
def plus(gradient, theta, rates):
    for lr in rates:
        theta = theta + gradient(theta) * lr
        yield theta


@wrong("gradient_descent", "rate ignored")
def fixed_rate(gradient, theta, rates):
    for _ in rates:
        theta = theta - 0.01 * gradient(theta)
        yield theta


@wrong("gradient_descent", "one rate for all steps")
def first_rate(gradient, theta, rates):
    for _ in rates:
        theta = theta - rates[0] * gradient(theta)
        yield theta


@wrong("gradient_descent", "gradient taken once")
def outside_the_loop(gradient, theta, rates):
    g = gradient(theta)
    for lr in rates:
        theta = theta - lr * g
        yield theta


@wrong("gradient_descent", "sequential update")
def one_by_one(gradient, theta, rates):
    t = list(theta)
    for lr in rates:
        for k in range(len(t)):
            t[k] = t[k] - lr * gradient(np.array(t))[k]
        yield list(t)


@wrong("gradient_descent", "caller's theta changed")
def minus_equals(gradient, theta, rates):
    for lr in rates:
        theta -= lr * gradient(theta)
        yield theta.copy()


@wrong("gradient_descent", "one array repeated")
def appends_itself(gradient, theta, rates):
    theta, history = np.array(theta), []
    for lr in rates:
        theta -= lr * gradient(theta)
        history.append(theta)
    return history


@wrong("gradient_descent", "off by one")
def records_first(gradient, theta, rates):
    for lr in rates:
        yield theta
        theta = theta - lr * gradient(theta)


@wrong("gradient_descent", "only the last theta")
def returns_the_end(gradient, theta, rates):
    for lr in rates:
        theta = theta - lr * gradient(theta)
    return theta


@wrong("gradient_descent", "stops after one step")
def return_indented(gradient, theta, rates):
    history = []
    for lr in rates:
        history.append(theta - lr * gradient(theta))
        return history


@wrong("gradient_descent", "theta never moves on")
def new_name(gradient, theta, rates):
    for lr in rates:
        new_theta = theta - lr * gradient(theta)
        yield new_theta


@wrong("gradient_descent", "theta never moves on")
def descent_always_from_the_start(gradient, theta, rates):
    return [theta - a * gradient(theta) for a in rates]


@wrong("gradient_descent", "rate ignored")
def descent_at_the_global_rate(gradient, theta, rates):
    out = []
    for _ in rates:
        theta = theta - lr * gradient(theta)
        out.append(theta)
    return out


@wrong("gradient_descent", "only the last theta")
def descent_appends_after_the_loop(gradient, theta, rates):
    out = []
    for a in rates:
        theta = theta - a * gradient(theta)
    out.append(theta)
    return out


@wrong("gradient_descent", "wrong shape")  # np.append flattens the history
def descent_by_np_append(gradient, theta, rates):
    out = np.array([])
    for a in rates:
        theta = theta - a * gradient(theta)
        out = np.append(out, theta)
    return out


@wrong("gradient_descent", "uphill + off by one")
def descent_uphill_with_the_start(gradient, theta, rates):
    out = [theta]
    for a in rates:
        out.append(out[-1] + a * gradient(out[-1]))
    return out


@wrong("gradient_descent", "step in place of theta")
def descent_forgets_theta(gradient, theta, rates):
    for a in rates:
        theta = -a * gradient(theta)
        yield theta


@wrong("gradient_descent", "every rate at every step")
def descent_in_nested_loops(gradient, theta, rates):
    out = []
    for _ in range(len(rates)):
        for a in rates:
            theta = theta - a * gradient(theta)
        out.append(theta)
    return out


@wrong("gradient_descent", "misplaced brackets")
def descent_with_stray_brackets(gradient, theta, rates):
    for a in rates:
        theta = (theta - a) * gradient(theta)
        yield theta


@wrong("gradient_descent", "one slope for all")
def first_slope_for_both(gradient, theta, rates):
    for rate in rates:
        slope = gradient(theta)[0]
        theta = np.array([t - rate * slope for t in theta])
        yield theta


@wrong("gradient_descent", "step multiplied by theta")
def descent_times_theta(gradient, theta, rates):
    out = []
    for r in rates:
        theta = theta - r * gradient(theta) * theta
        out.append(theta)
    return out


def slopes(b, w, x, y):
    db = sum(-2 * (yi - b - w * xi) for xi, yi in zip(x, y, strict=True))
    dw = sum(-2 * (yi - b - w * xi) * xi for xi, yi in zip(x, y, strict=True))
    return np.array([db, dw]) / len(x)


@right("line_step")
def reversed_residual(b, w, x, y, lr):
    return np.array([b, w]) - lr * slopes(b, w, x, y)


@right("line_step")
def line_step_as_an_array(b, w, x, y, lr):
    e = y - b - w * x
    return np.array([b, w]) + 2 * lr * np.array([e.mean(), e @ x / len(x)])


@right("line_step")
def line_step_by_sums(b, w, x, y, lr):
    n = len(x)
    return b - 2 * lr * (b + (w * sum(x) - sum(y)) / n), w - 2 * lr * (
        b * sum(x) + w * x @ x - x @ y
    ) / n


@wrong("line_step", "sequential update")
def two_lines(b, w, x, y, lr):
    w = w - lr * slopes(b, w, x, y)[1]
    b = b - lr * slopes(b, w, x, y)[0]
    return b, w


for name, factor in [("uphill", lambda x: -1), ("missing 2", lambda x: 0.5), ("sum for mean", len)]:

    @wrong("line_step", name)
    def scaled(b, w, x, y, lr, factor=factor):
        return np.array([b, w]) - lr * factor(x) * slopes(b, w, x, y)


@wrong("line_step", "residual not multiplied by x")
def one_slope(b, w, x, y, lr):
    error = (b + w * x - y).mean()
    return b - 2 * lr * error, w - 2 * lr * error


@wrong("line_step", "swapped order")
def w_first(b, w, x, y, lr):
    db, dw = slopes(b, w, x, y)
    return w - lr * dw, b - lr * db


@wrong("line_step", "missing 2")
def line_step_without_the_two(b, w, x, y, lr):
    e = b + w * x - y
    return b - lr * e.mean(), w - lr * (e * x).mean()


@wrong("line_step", "an update for each sample")
def moves_inside_the_loop(b, w, x, y, lr):
    for xi, yi in zip(x, y):
        error = b + w * xi - yi
        b -= lr * 2 * error / len(x)
        w -= lr * 2 * error * xi / len(x)
    return b, w


@wrong("line_step", "missing 2 + an update for each sample")
def moves_inside_the_loop_by_half(b, w, x, y, lr):
    for xi, yi in zip(x, y):
        error = yi - (b + w * xi)
        b, w = b + lr * error, w + lr * error * xi
    return b, w


@wrong("line_step", "cost for gradient")
def steps_by_the_cost(b, w, x, y, lr):
    cost = np.mean((y - b - w * x) ** 2)
    return b - lr * cost, w - lr * cost


@wrong("line_step", "slopes mixed up")
def unpacks_the_other_way(b, w, x, y, lr):
    dw, db = slopes(b, w, x, y)
    return b - lr * db, w - lr * dw


@wrong("line_step", "total not reset")
def one_running_total(b, w, x, y, lr):
    total = 0
    for xi, yi in zip(x, y):
        total += 2 * (b + w * xi - yi)
    new_b = b - lr * total / len(x)
    for xi, yi in zip(x, y):
        total += 2 * (b + w * xi - yi) * xi
    return new_b, w - lr * total / len(x)


@wrong("line_step", "missing brackets")
def prediction_without_brackets(b, w, x, y, lr):
    error = y - b + w * x
    return b + 2 * lr * error.mean(), w + 2 * lr * (error * x).mean()


@wrong("line_step", "mean taken too soon")
def product_of_means(b, w, x, y, lr):
    db = 2 * np.mean(b + w * x - y)
    return b - lr * db, w - lr * db * np.mean(x)


@wrong("line_step", "no update")
def returns_the_slopes(b, w, x, y, lr):
    return slopes(b, w, x, y)


@wrong("line_step", "only the last sample")
def total_replaced(b, w, x, y, lr):
    for xi, yi in zip(x, y):
        db, dw = 2 * (b + w * xi - yi), 2 * (b + w * xi - yi) * xi
    return b - lr * db / len(x), w - lr * dw / len(x)


@wrong("line_step", "not your own")
def line_step_by_gdlib(b, w, x, y, lr):
    return gd.descend(gd.LeastSquares(x, y), (b, w), lr, steps=1).theta


@wrong("line_step", "sequential update + an update for each sample")
def moves_one_by_one_in_the_loop(b, w, x, y, lr):
    for xi, yi in zip(x, y):
        b = b - lr * 2 * (b + w * xi - yi)
        w = w - lr * 2 * (b + w * xi - yi) * xi
    return b, w


@wrong("line_step", "wrong prediction")
def line_without_b(b, w, x, y, lr):
    r = w * x - y
    return b - lr * 2 * r.mean(), w - lr * 2 * (r * x).mean()


@wrong("line_step", "an update for each sample")
def update_indented_too_far(b, w, x, y, lr):
    db = dw = 0
    for xi, yi in zip(x, y):
        db += 2 * (b + w * xi - yi) / len(x)
        dw += 2 * (b + w * xi - yi) * xi / len(x)
        b, w = b - lr * db, w - lr * dw
    return b, w


@right("descend_until_flat")
def while_loop(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while n < max_steps and np.sqrt(sum(gradient(theta) ** 2)) >= tolerance:
        theta = theta - lr * gradient(theta)
        n += 1
    return list(theta), n


@right("descend_until_flat")
def until_flat_with_break(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while True:
        if n == max_steps or math.hypot(*gradient(theta)) < tolerance:
            return [list(theta), n]
        theta = theta - lr * gradient(theta)
        n += 1


for name, steep in [
    ("step for gradient", lambda g, lr, tolerance: np.linalg.norm(lr * g) > tolerance),
    ("sign for length", lambda g, lr, tolerance: (g > tolerance).any()),
    ("another length", lambda g, lr, tolerance: sum(g**2) > tolerance),
]:

    @wrong("descend_until_flat", name)
    def other_test(gradient, theta, lr, tolerance, max_steps, steep=steep):
        n = 0
        while n < max_steps and steep(gradient(theta), lr, tolerance):
            theta, n = theta - lr * gradient(theta), n + 1
        return theta, n


@wrong("descend_until_flat", "tested after the update")
def moves_first(gradient, theta, lr, tolerance, max_steps):
    for i in range(max_steps):
        g = gradient(theta)
        theta = theta - lr * g
        if np.linalg.norm(g) < tolerance:
            return theta, i + 1
    return theta, max_steps


@wrong("descend_until_flat", "off by one")
def counts_from_one(gradient, theta, lr, tolerance, max_steps):
    for count in range(1, max_steps + 1):  # noqa: B007
        if np.linalg.norm(gradient(theta)) < tolerance:
            break
        theta = theta - lr * gradient(theta)
    return theta, count


@wrong("descend_until_flat", "no step limit")
def unlimited(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while np.linalg.norm(gradient(theta)) >= tolerance:
        theta, n = theta - lr * gradient(theta), n + 1
    return theta, n


@wrong("descend_until_flat", "wrong shape")  # returns only theta
def until_flat_forgets_the_count(gradient, theta, lr, tolerance, max_steps):
    for _ in range(max_steps):
        if np.linalg.norm(gradient(theta)) < tolerance:
            break
        theta = theta - lr * gradient(theta)
    return theta


@wrong("descend_until_flat", "or for and")
def either_keeps_it_going(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while n < max_steps or np.linalg.norm(gradient(theta)) > tolerance:
        theta, n = theta - lr * gradient(theta), n + 1
    return theta, n


@wrong("descend_until_flat", "limit off by one + tolerance itself accepted")
def stops_past_the_limit(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while np.linalg.norm(gradient(theta)) > tolerance:
        theta, n = theta - lr * gradient(theta), n + 1
        if n > max_steps:
            break
    return theta, n


@wrong("descend_until_flat", "off by one")
def returns_the_loop_variable(gradient, theta, lr, tolerance, max_steps):
    for i in range(max_steps):  # noqa: B007
        if np.linalg.norm(gradient(theta)) < tolerance:
            break
        theta = theta - lr * gradient(theta)
    return theta, i


@wrong("descend_until_flat", "test reversed")
def while_it_is_flat(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while np.linalg.norm(gradient(theta)) < tolerance and n < max_steps:
        theta, n = theta - lr * gradient(theta), n + 1
    return theta, n


@wrong("descend_until_flat", "theta for gradient")
def waits_for_theta(gradient, theta, lr, tolerance, max_steps):
    for n in range(max_steps):
        if np.linalg.norm(theta) < tolerance:
            return theta, n
        theta = theta - lr * gradient(theta)
    return theta, max_steps


@wrong("descend_until_flat", "gradient not renewed")
def measures_once(gradient, theta, lr, tolerance, max_steps):
    n, length = 0, np.linalg.norm(gradient(theta))
    while length >= tolerance and n < max_steps:
        theta, n = theta - lr * gradient(theta), n + 1
    return theta, n


wrong("descend_until_flat", "uphill")(lambda g, theta, lr, *rest: while_loop(g, theta, -lr, *rest))
wrong("descend_until_flat", "swapped order")(lambda *arguments: while_loop(*arguments)[::-1])


@wrong("descend_until_flat", "never moves")
def while_the_budget_is_spent(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while n >= max_steps and np.linalg.norm(gradient(theta)) > tolerance:
        theta, n = theta - lr * gradient(theta), n + 1
    return theta, n


@wrong("descend_until_flat", "updates not counted")
def returns_the_limit(gradient, theta, lr, tolerance, max_steps):
    for _ in range(max_steps):
        if np.linalg.norm(gradient(theta)) < tolerance:
            break
        theta = theta - lr * gradient(theta)
    return theta, max_steps


@wrong("descend_until_flat", "tested after the update")
def moves_then_breaks(gradient, theta, lr, tolerance, max_steps):
    for n in range(max_steps):  # noqa: B007
        theta = theta - lr * gradient(theta)
        if np.linalg.norm(gradient(theta)) < tolerance:
            break
    return theta, n


@wrong("descend_until_flat", "sign for length")
def compares_the_array(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while gradient(theta) > tolerance and n < max_steps:
        theta = theta - lr * gradient(theta)
        n += 1
    return theta, n


@wrong("descend_until_flat", "limit off by one")
def stops_before_the_limit(gradient, theta, lr, tolerance, max_steps):
    n = 0
    while np.linalg.norm(gradient(theta)) >= tolerance and n + 1 < max_steps:
        theta, n = theta - lr * gradient(theta), n + 1
    return theta, n


@wrong("descend_until_flat", "tolerance itself accepted")
def stops_at_the_tolerance(gradient, theta, lr, tolerance, max_steps):
    for n in range(max_steps):
        if np.linalg.norm(gradient(theta)) <= tolerance:
            return theta, n
        theta = theta - lr * gradient(theta)
    return theta, max_steps


@wrong("gradient_descent", "stops when flat")
def descent_with_a_tolerance(gradient, theta, rates):
    for lr in rates:
        if np.linalg.norm(gradient(theta)) < 1e-8:
            return
        theta = theta - lr * gradient(theta)
        yield theta


EQUIVALENT_MUTANTS = {
    "descend_until_flat": {
        "steps rises by 1 from 0, so it cannot pass max_steps.": [
            "while np.linalg.norm(g) >= tolerance and steps != max_steps:"
        ]
    }
}
