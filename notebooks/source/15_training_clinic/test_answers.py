import math

import numpy as np

from tests.support.answers import right, wrong


@right("best_checkpoint")
def best_so_far(thetas, costs):
    best = 0
    for i in range(len(costs)):
        if costs[i] < costs[best]:
            best = i
    return list(thetas[best])


@right("best_checkpoint")
def both_filtered(thetas, costs):
    good = np.isfinite(costs)
    return thetas[good][costs[good].argmin()]


@right("best_checkpoint")
def builtin_min(thetas, costs):
    return thetas[list(costs).index(min(costs))]


@wrong("best_checkpoint", "NaN wins")
def plain_argmin(thetas, costs):
    return thetas[costs.argmin()]


@wrong("best_checkpoint", "position for theta")
def the_index(thetas, costs):
    return list(costs).index(min(costs))


@wrong("best_checkpoint", "cost for theta")
def the_cost(thetas, costs):
    return min(c for c in costs if not math.isnan(c))


@wrong("best_checkpoint", "positions shifted")
def costs_filtered(thetas, costs):
    clean = [c for c in costs if math.isfinite(c)]
    return thetas[clean.index(min(clean))]


@wrong("best_checkpoint", "last finite cost")
def walks_back(thetas, costs):
    i = len(costs) - 1
    while not math.isfinite(costs[i]):
        i -= 1
    return thetas[i]


@wrong("best_checkpoint", "latest of a tie")
def or_equal(thetas, costs):
    lowest = math.inf
    for theta, cost in zip(thetas, costs, strict=True):
        if cost <= lowest:
            lowest, best = cost, theta
    return best


@wrong("best_checkpoint", "compared with the last cost")
def neighbours(thetas, costs):
    best = thetas[0]
    for i in range(1, len(costs)):
        if costs[i] < costs[i - 1]:
            best = thetas[i]
    return best


@right("clip_gradient")
def by_a_factor(g, limit):
    return g / max(1, math.sqrt(sum(g**2)) / limit)


@right("clip_gradient")
def with_an_epsilon(g, limit):
    return [part * min(1, limit / (np.linalg.norm(g) + 1e-12)) for part in g]


@wrong("clip_gradient", "each entry clipped")
def entry_by_entry(g, limit):
    return [max(-limit, min(limit, part)) for part in g]


@wrong("clip_gradient", "short gradients stretched")
def always(g, limit):
    return limit * g / np.sqrt(g @ g)


@wrong("clip_gradient", "length 1")
def unit_vector(g, limit):
    size = np.sqrt(g @ g)
    return g if size <= limit else g / size


@wrong("clip_gradient", "another length")
def no_root(g, limit):
    size = np.sum(g**2)
    return g if size <= limit else g / size * limit


@wrong("clip_gradient", "factor upside down")
def upside_down(g, limit):
    size = np.sqrt(g @ g)
    return g if size <= limit else g * size / limit


@wrong("clip_gradient", "changed argument")
def in_place(g, limit):
    if np.linalg.norm(g) > limit:
        g *= limit / np.linalg.norm(g)
    return g


@right("listening_rates")
def looks_back(costs, lr, patience):
    bad = 0
    for i, cost in enumerate(costs):
        bad = 0 if all(cost < old for old in costs[:i]) else bad + 1
        if bad and bad % patience == 0:
            lr *= 0.5
        yield lr


for name in [
    "compared with the last cost",
    "a tie counts as a record",
    "count not restarted after halving",
    "count not restarted by a record",
    "one cost late",
    "record forgotten",
    "first cost not a record",
]:

    @wrong("listening_rates", name)
    def one_slip(costs, lr, patience, name=name):
        out, seen, bad = [], [costs[0]] if name.startswith("first") else [], 0
        for cost in costs:
            rivals = seen[-1:] if name.startswith("compared") else seen
            if all(cost <= old if "tie" in name else cost < old for old in rivals):
                bad = bad if name.endswith("by a record") else 0
            else:
                bad += 1
            seen.append(cost)
            if bad > patience if "late" in name else bad >= patience:
                lr /= 2
                bad = bad if name.endswith("halving") else 0
                seen = [] if "forgotten" in name else seen
            out.append(lr)
        return np.array(out)


@right("clip_gradient")
def as_pytorch_does(g, limit):
    return g * min(1.0, limit / (np.linalg.norm(g) + 1e-6))


@wrong("clip_gradient", "test reversed")
def only_the_short(g, limit):
    size = np.sqrt(g @ g)
    return g if size >= limit or size == 0 else g / size * limit


@wrong("clip_gradient", "length left out")
def times_the_limit(g, limit):
    return g * limit if np.linalg.norm(g) > limit else g


@wrong("best_checkpoint", "highest cost")
def the_worst(thetas, costs):
    return thetas[list(costs).index(max(costs))]


@wrong("listening_rates", "record starts at zero")
def best_of_zero(costs, lr, patience):
    best, bad, out = 0, 0, []
    for cost in costs:
        bad = 0 if cost < best else bad + 1
        best = min(best, cost)
        if bad >= patience:
            lr, bad = lr / 2, 0
        out.append(lr)
    return out


@wrong("listening_rates", "halvings forgotten")
def half_of_the_first(costs, lr, patience):
    best, bad, now, out = math.inf, 0, lr, []
    for cost in costs:
        bad = 0 if cost < best else bad + 1
        best = min(best, cost)
        if bad >= patience:
            now, bad = lr / 2, 0
        out.append(now)
    return out


@wrong("best_checkpoint", "nearest to zero")
def best_nearest_to_zero(thetas, costs):
    best = 0
    for i in range(1, len(costs)):
        if abs(costs[i]) < abs(costs[best]):
            best = i
    return thetas[best]


@wrong("listening_rates", "not halved")
def listening_not_halved(costs, lr, patience):
    best, bad, out = math.inf, 0, []
    for c in costs:
        if c < best:
            best, bad = c, 0
        else:
            bad += 1
        if bad == patience:
            lr, bad = lr / 10, 0
        out.append(lr)
    return out


@wrong("best_checkpoint", None)
def tie_broken_by_theta(thetas, costs):
    return min((c, list(t)) for c, t in zip(costs, thetas) if not math.isnan(c))[1]


@wrong("best_checkpoint", None)
def costs_rounded_first(thetas, costs):
    return thetas[np.nanargmin(costs.round(8))]


@wrong("listening_rates", "record starts too low")
def best_of_a_million(costs, lr, patience):
    best, bad, out = 999999, 0, []
    for cost in costs:
        bad = 0 if cost < best else bad + 1
        best = min(best, cost)
        if bad >= patience:
            lr, bad = lr / 2, 0
        out.append(lr)
    return out


@wrong("listening_rates", "small improvement missed")
def with_a_threshold(costs, lr, patience):
    best, bad, out = math.inf, 0, []
    for cost in costs:
        bad = 0 if cost < best - 1e-4 else bad + 1
        best = min(best, cost)
        if bad >= patience:
            lr, bad = lr / 2, 0
        out.append(lr)
    return out


@wrong("listening_rates", None)
def zero_taken_for_no_record(costs, lr, patience):
    best, bad, out = None, 0, []
    for cost in costs:
        if not best or cost < best:
            best, bad = cost, 0
        else:
            bad += 1
        if bad >= patience:
            lr, bad = lr / 2, 0
        out.append(lr)
    return out


EQUIVALENT_MUTANTS = {
    "clip_gradient": {
        "At equality the factor is 1.": [
            "return g * (limit / length) if length >= limit else g",
        ],
    },
    "listening_rates": {
        "The first cost is a record, which resets waited.": [
            "rates, record, waited = ([], np.inf, 1)",
            "rates, record, waited = ([], np.inf, -1)",
        ],
        "waited rises by 1 and is reset at patience, so it cannot pass it.": [
            "if waited >= patience:",
        ],
    },
}
