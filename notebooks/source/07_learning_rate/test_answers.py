import math

import numpy as np

import gdlib as gd
from tests.support.answers import right, wrong

# rate_limit


@right("rate_limit")
def simplified(x):
    return len(x) / (x @ x)


@right("rate_limit")
def with_a_loop(x):
    total = 0
    for xi in x:
        total += 2 * xi * xi
    return 2 / (total / len(x))


for name, answer in [
    ("one-step rate", lambda x: 1 / (2 * (x * x).mean())),
    ("missing 2", lambda x: 2 / (x * x).mean()),
    ("curvature for limit", lambda x: 2 * sum(x * x) / len(x)),
    ("upside down", lambda x: 2 / 2 * (x * x).mean()),
    ("sum for mean", lambda x: 2 / (2 * x.dot(x))),
    ("square of the mean", lambda x: 2 / (2 * x.mean() ** 2)),
    ("x not squared", lambda x: 2 / (2 * x.mean())),
    ("no mean", lambda x: 2 / (2 * x * x)),
    ("constant result", lambda x: 3 / 14),
]:
    wrong("rate_limit", name)(answer)


@right("rate_limit")
def limit_by_dot(x):
    return len(x) / np.dot(x, x)


@wrong("rate_limit", "constant result")
def limit_from_the_lesson(x):
    return 0.2


@right("rate_limit")
def count_over_squares(x):
    return len(x) / np.linalg.norm(x) ** 2


@right("rate_limit")
def from_mean_and_variance(x):
    return 2 / (2 * (np.var(x) + np.mean(x) ** 2))


@wrong("rate_limit", "upside down")
def no_brackets_below(x):
    return 2 / 2 * np.mean(x**2)


@wrong("rate_limit", "x not squared")
def doubles_for_squares(x):
    return 2 / (2 * np.mean(x * 2))


@wrong("rate_limit", "missing 2 + sum for mean")
def sum_and_no_2(x):
    return 2 / sum(v * v for v in x)


@wrong("rate_limit", "no mean")
def one_limit_for_each_sample(x):
    return 2 / (2 * x**2)


@wrong("rate_limit", "not your own")
def asks_gdlib(x):
    return gd.LeastSquares(x, x, intercept=False).max_stable_lr


@wrong("rate_limit", "variance for mean square")
def uses_the_variance(x):
    return 2 / (2 * np.var(x))


# sweep_rates


def train(slope, w, lr, steps):
    for _ in range(steps):
        w -= lr * slope(w)
    return w


@right("sweep_rates")
def filters_then_sorts(cost, slope, start, rates, steps):
    results = [(cost(train(slope, start, lr, steps)), lr) for lr in rates]
    lowest, lr = sorted(r for r in results if math.isfinite(r[0]))[0]
    return [lr, lowest]


@right("sweep_rates")
def all_at_once(cost, slope, start, rates, steps):
    costs = cost(train(slope, np.full(len(rates), start), np.array(rates), steps))
    return rates[np.nanargmin(costs)], np.nanmin(costs)


@wrong("sweep_rates", "nan wins")
def plain_argmin(cost, slope, start, rates, steps):
    costs = [cost(train(slope, start, lr, steps)) for lr in rates]
    return rates[np.argmin(costs)], np.min(costs)


@wrong("sweep_rates", "nan wins")
def first_is_best_so_far(cost, slope, start, rates, steps):
    best = None
    for lr in rates:
        final = cost(train(slope, start, lr, steps))
        if best is None or final < best[1]:
            best = lr, final
    return best


@wrong("sweep_rates", "runs not restarted")
def one_w(cost, slope, start, rates, steps):
    w, best = start, (None, float("inf"))
    for lr in rates:
        w = train(slope, w, lr, steps)
        if cost(w) < best[1]:
            best = lr, cost(w)
    return best


@wrong("sweep_rates", "last rate for best")
def best_reset(cost, slope, start, rates, steps):
    for lr in rates:
        lowest = np.inf
        final = cost(train(slope, start, lr, steps))
        if final < lowest:
            best = lr, final
    return best


@wrong("sweep_rates", "off by one")
def counts_from_one(cost, slope, start, rates, steps):
    return all_at_once(cost, slope, start, rates, len(range(1, steps)))


@wrong("sweep_rates", "uphill")
def plus(cost, slope, start, rates, steps):
    return filters_then_sorts(cost, lambda w: -slope(w), start, rates, steps)


for name, report in [
    ("position for rate", lambda lr, lowest, place, w: (place, lowest)),
    ("w for cost", lambda lr, lowest, place, w: (lr, w)),
    ("only the rate", lambda lr, lowest, place, w: lr),
    ("swapped order", lambda lr, lowest, place, w: (lowest, lr)),
]:

    @wrong("sweep_rates", name)
    def reports_otherwise(cost, slope, start, rates, steps, report=report):
        lr, lowest = filters_then_sorts(cost, slope, start, rates, steps)
        return report(lr, lowest, rates.index(lr), train(slope, start, lr, steps))


@wrong("sweep_rates", "runs not restarted")
def sweep_carries_on(cost, slope, start, rates, steps):
    w, ends = start, []
    for a in rates:
        for _ in range(steps):
            w = w - a * slope(w)
        ends.append(cost(w))
    k = np.nanargmin(ends)
    return rates[k], ends[k]


@right("sweep_rates")
def by_a_dictionary(cost, slope, start, rates, steps):
    ends = {}
    for rate in rates:
        w = start
        for _ in range(steps):
            w -= rate * slope(w)
        if np.isfinite(cost(w)):
            ends[rate] = cost(w)
    return min(ends.items(), key=lambda item: item[1])


@right("sweep_rates")
def leaves_a_lost_run_early(cost, slope, start, rates, steps):
    best = [None, float("inf")]
    for rate in rates:
        w = start
        for _ in range(steps):
            w = w - rate * slope(w)
            if abs(w) > 1e100:
                break
        if cost(w) < best[1]:
            best = [rate, cost(w)]
    return best


@wrong("sweep_rates", "nan wins")
def compares_with_nan(cost, slope, start, rates, steps):
    ends = []
    for rate in rates:
        w = start
        for _ in range(steps):
            w = w - rate * slope(w)
        if cost(w) != np.nan:
            ends.append(cost(w))
    return rates[np.argmin(ends)], np.min(ends)


@wrong("sweep_rates", "rates and costs out of step")
def filters_the_costs_only(cost, slope, start, rates, steps):
    ends = []
    for rate in rates:
        w = start
        for _ in range(steps):
            w = w - rate * slope(w)
        if not np.isnan(cost(w)):
            ends.append(cost(w))
    return rates[np.argmin(ends)], min(ends)


@wrong("sweep_rates", "slope not used")
def steps_along_the_cost(cost, slope, start, rates, steps):
    ends = []
    for rate in rates:
        w = start
        for _ in range(steps):
            w = w - rate * cost(w)
        ends.append(cost(w))
    return rates[np.nanargmin(ends)], np.nanmin(ends)


@wrong("sweep_rates", "last rate for best")
def returns_the_last_cost(cost, slope, start, rates, steps):
    lowest = np.inf
    for rate in rates:
        w = start
        for _ in range(steps):
            w = w - rate * slope(w)
        if cost(w) < lowest:
            best, lowest = rate, cost(w)
    return best, cost(w)


@wrong("sweep_rates", "judged on the way")
def compares_at_every_step(cost, slope, start, rates, steps):
    seen = [(cost(train(slope, start, lr, k + 1)), lr) for lr in rates for k in range(steps)]
    return min(pair for pair in seen if math.isfinite(pair[0]))[::-1]


@wrong("sweep_rates", "slope taken once")
def one_slope(cost, slope, start, rates, steps):
    return filters_then_sorts(cost, lambda w: slope(start), start, rates, steps)


@wrong("sweep_rates", "only the first rate")
def return_indented(cost, slope, start, rates, steps):
    for lr in rates:
        return lr, cost(train(slope, start, lr, steps))


@wrong("sweep_rates", "bar set too low")
def must_beat_the_start(cost, slope, start, rates, steps):
    best, low = rates[0], cost(start)
    for r in rates:
        w = start
        for _ in range(steps):
            w -= r * slope(w)
        if cost(w) < low:
            best, low = r, cost(w)
    return best, low


@wrong("sweep_rates", "last rate for best")
def or_for_and(cost, slope, start, rates, steps):
    best, low = None, np.inf
    for r in rates:
        w = start
        for _ in range(steps):
            w -= r * slope(w)
        if cost(w) < low or not np.isnan(cost(w)):
            best, low = r, cost(w)
    return best, low


@wrong("sweep_rates", "nan wins")
def nan_made_zero(cost, slope, start, rates, steps):
    cs = []
    for r in rates:
        w = start
        for _ in range(steps):
            w -= r * slope(w)
        cs.append(cost(w))
    cs = np.nan_to_num(cs)
    return rates[cs.argmin()], cs.min()


# recover_bowl


@right("recover_bowl")
def from_two_slopes(w0, w1, w2, lr):
    g0, g1 = (w0 - w1) / lr, (w1 - w2) / lr
    L = (g1 - g0) / (w1 - w0)
    return L, w1 - g1 / L


@right("recover_bowl")
def bottom_first(w0, w1, w2, lr):
    bottom = (w0 * w2 - w1**2) / (w0 - 2 * w1 + w2)
    return np.array([(1 - (w1 - bottom) / (w0 - bottom)) / lr, bottom])


for name, ratio in [
    ("sign of the factor lost", lambda w0, w1, w2: abs(w2 - w1) / abs(w1 - w0)),
    ("factor upside down", lambda w0, w1, w2: (w0 - w1) / (w1 - w2)),
    ("w for error", lambda w0, w1, w2: w2 / w1),
]:

    @wrong("recover_bowl", name)
    def other_ratio(w0, w1, w2, lr, ratio=ratio):
        r = ratio(w0, w1, w2)
        return (1 - r) / lr, (w1 - r * w0) / (1 - r)


for name, report in [
    ("limit for curvature", lambda L, bottom, w2, lr: (2 / L, bottom)),
    ("swapped order", lambda L, bottom, w2, lr: (bottom, L)),
    ("bottom misplaced", lambda L, bottom, w2, lr: (L, w2)),
    ("curvature miscalculated", lambda L, bottom, w2, lr: (L * lr, bottom)),
]:

    @wrong("recover_bowl", name)
    def half_right(w0, w1, w2, lr, report=report):
        return report(*from_two_slopes(w0, w1, w2, lr), w2, lr)


@wrong("recover_bowl", "swapped order")
def bowl_in_the_wrong_order(w0, w1, w2, lr):
    L = (1 - (w2 - w1) / (w1 - w0)) / lr
    return w0 + (w1 - w0) / (lr * L), L


@right("recover_bowl")
def by_aitken(w0, w1, w2, lr):
    bend = w2 - 2 * w1 + w0
    return bend / (lr * (w0 - w1)), (w0 * w2 - w1**2) / bend


@right("recover_bowl")
def by_the_slope_of_the_slope(w0, w1, w2, lr):
    g0, g1 = (w0 - w1) / lr, (w1 - w2) / lr
    L = (g1 - g0) / (w1 - w0)
    return [L, w1 - g1 / L]


@wrong("recover_bowl", "missing brackets")
def no_bracket_round_one_minus(w0, w1, w2, lr):
    factor = (w2 - w1) / (w1 - w0)
    L = 1 - factor / lr
    return L, w0 + (w1 - w0) / (lr * L)


@wrong("recover_bowl", "factor's sign flipped")
def steps_in_opposite_senses(w0, w1, w2, lr):
    factor = (w2 - w1) / (w0 - w1)
    return (1 - factor) / lr, (w1 - factor * w0) / (1 - factor)


@wrong("recover_bowl", "bottom misplaced")
def bottom_behind_the_start(w0, w1, w2, lr):
    L = (1 - (w2 - w1) / (w1 - w0)) / lr
    return L, w0 - (w1 - w0) / (lr * L)


@wrong("recover_bowl", "curvature miscalculated")
def multiplies_by_the_rate(w0, w1, w2, lr):
    factor = (w2 - w1) / (w1 - w0)
    return (1 - factor) * lr, (w1 - factor * w0) / (1 - factor)


@wrong("recover_bowl", "curvature miscalculated")
def returns_the_factor(w0, w1, w2, lr):
    f = (w2 - w1) / (w1 - w0)
    return f, (w1 - f * w0) / (1 - f)


@wrong("recover_bowl", "bottom misplaced")
def bottom_without_brackets(w0, w1, w2, lr):
    f = (w2 - w1) / (w1 - w0)
    return (1 - f) / lr, w1 - f * w0 / (1 - f)


@wrong("rate_limit", "root taken")
def rate_root_taken(x):
    return (len(x) / np.dot(x, x)) ** 0.5


@wrong("sweep_rates", "highest for lowest")
def sweep_highest_for_lowest(cost, slope, start, rates, steps):
    res = []
    for r in rates:
        w = start
        for _ in range(steps):
            w = w - r * slope(w)
        res.append(cost(w))
    i = np.nanargmax(res)
    return rates[i], res[i]


@wrong("sweep_rates", "nearest to zero")
def sweep_nearest_to_zero(cost, slope, start, rates, steps):
    res = []
    for r in rates:
        w = start
        for _ in range(steps):
            w = w - r * slope(w)
        res.append(cost(w))
    i = np.nanargmin(np.abs(res))
    return rates[i], res[i]


@wrong("sweep_rates", "only one update counts")
def sweep_only_one_update_counts(cost, slope, start, rates, steps):
    res = []
    for r in rates:
        w = start
        for _ in range(1):
            w = w - r * slope(w)
        res.append(cost(w))
    i = np.nanargmin(res)
    return rates[i], res[i]


@wrong("sweep_rates", "zero taken for no record")
def sweep_with_a_falsy_record(cost, slope, start, rates, steps):
    record = None
    for rate in rates:
        w = start
        for _ in range(steps):
            w -= rate * slope(w)
        if math.isfinite(cost(w)) and (not record or cost(w) < record):
            record, best = cost(w), rate
    return best, record


@wrong("sweep_rates", "bar set too low")
def sweep_from_a_billion(cost, slope, start, rates, steps):
    best, record = None, 1e9
    for rate in rates:
        w = start
        for _ in range(steps):
            w -= rate * slope(w)
        if cost(w) < record:
            best, record = rate, cost(w)
    return best, record


EQUIVALENT_MUTANTS = {
    "sweep_rates": {
        "w is a float, so -= does not change start.": ["w -= lr * slope(w)"],
        "The statement lets either of two equal costs win.": ["if cost(w) <= best_cost:"],
    }
}
