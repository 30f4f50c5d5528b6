# ruff: noqa: NPY002
import math
import random

import numpy as np

from tests.support.answers import right, wrong

# smallest_batch_size


def break_even(sigma, N, limit):
    return N / (1 + (N - 1) * (limit / sigma) ** 2)


@right("smallest_batch_size")
def by_algebra(sigma, N, limit):
    return math.ceil(break_even(sigma, N, limit))


@right("smallest_batch_size")
def counts_up(sigma, N, limit, power=0.5):
    B = 1
    while sigma * ((N - B) / B / (N - 1)) ** power > limit:
        B += 1
    return B


@wrong("smallest_batch_size", "size of the data ignored")
def rule_of_thumb(sigma, N, limit):
    return math.ceil((sigma / limit) ** 2 - 1e-9)


@wrong("smallest_batch_size", "no root")
def forgets_the_root(sigma, N, limit):
    return counts_up(sigma, N, limit, power=1)


for name, finish in [
    ("one too small", int),
    ("one too large", lambda B: math.ceil(B) + 1),
    ("not a whole number", float),
]:

    @wrong("smallest_batch_size", name)
    def rounded(sigma, N, limit, finish=finish):
        return finish(break_even(sigma, N, limit))


@right("smallest_batch_size")
def batch_size_by_counting(sigma, N, limit):
    B = 1
    while B < N and sigma * math.sqrt((N - B) / (B * (N - 1))) > limit:
        B += 1
    return float(B)


@right("smallest_batch_size")
def solved_for_b(sigma, N, limit):
    return max(1, int(np.ceil(N * sigma**2 / (limit**2 * (N - 1) + sigma**2))))


@right("smallest_batch_size")
def counts_the_noisy_sizes(sigma, N, limit):
    B = np.arange(1, N + 1)
    return 1 + np.sum(sigma * ((N - B) / B / (N - 1)) ** 0.5 > limit)


@wrong("smallest_batch_size", "missing brackets")
def no_bracket_below(sigma, N, limit):
    for B in range(1, N + 1):
        if sigma * np.sqrt((N - B) / B * (N - 1)) <= limit:
            return B


@wrong("smallest_batch_size", "σ under the root")
def sigma_under_the_root(sigma, N, limit):
    B = 1
    while np.sqrt(sigma * (N - B) / (B * (N - 1))) > limit:
        B += 1
    return B


@wrong("smallest_batch_size", "search does not stop")
def keeps_overwriting(sigma, N, limit):
    for B in range(1, N + 1):
        if sigma * np.sqrt((N - B) / (B * (N - 1))) <= limit:
            best = B
    return best


@wrong("smallest_batch_size", "one too small")
def gives_the_index(sigma, N, limit):
    B = np.arange(1, N + 1)
    return np.argmax(sigma * np.sqrt((N - B) / (B * (N - 1))) <= limit)


for name, enough in [
    ("square against limit", lambda s, N, B, limit: s * s * (N - B) / (B * (N - 1)) <= limit),
    ("N for N - 1", lambda s, N, B, limit: s * math.sqrt((1 - B / N) / B) <= limit),
    ("missing brackets", lambda s, N, B, limit: s * math.sqrt((N - B) / (B * N - 1)) <= limit),
    ("limit itself refused", lambda s, N, B, limit: s * math.sqrt((N - B) / B / (N - 1)) < limit),
    ("test reversed", lambda s, N, B, limit: s * math.sqrt((N - B) / B / (N - 1)) > limit),
]:

    @wrong("smallest_batch_size", name)
    def other_test(sigma, N, limit, enough=enough):
        for B in range(1, N + 1):
            if enough(sigma, N, B, limit):
                return B


@wrong("smallest_batch_size", "search does not stop")
def or_for_and(sigma, N, limit):
    B = 1
    while B < N or sigma * math.sqrt((N - B) / (B * (N - 1))) > limit:
        B += 1
    return B


@wrong("smallest_batch_size", "noise for size")
def largest_noise_allowed(sigma, N, limit):
    noises = [sigma * math.sqrt((N - B) / (B * (N - 1))) for B in range(1, N + 1)]
    return max(noise for noise in noises if noise <= limit)


@wrong("smallest_batch_size", "no return on one path")
def never_tries_n(sigma, N, limit):
    for B in range(1, N):
        if sigma * np.sqrt((N - B) / (B * (N - 1))) <= limit:
            return B


@wrong("smallest_batch_size", "one too small")
def rounds_to_nearest(sigma, N, limit):
    return round(N * sigma**2 / (sigma**2 + (N - 1) * limit**2))


@wrong("smallest_batch_size", "ignored argument")
def no_sigma(sigma, N, limit):
    for B in range(1, N + 1):
        if np.sqrt((N - B) / (B * (N - 1))) <= limit:
            return B


@wrong("smallest_batch_size", "missing brackets")
def root_of_the_top(sigma, N, limit):
    for B in range(1, N + 1):
        if sigma * np.sqrt(N - B) / (B * (N - 1)) <= limit:
            return B


# mini_batches


def cut(X, y, size):
    return [(X[i : i + size], y[i : i + size]) for i in range(0, len(X), size)]


def shuffled(X, y, rng):
    index = rng.permutation(len(X))
    return X[index], y[index]


for order_of in [
    lambda n, rng: np.argsort(rng.random(n)),
    lambda n, rng: rng.choice(n, n, replace=False),
    lambda n, rng: rng.spawn(1)[0].permutation(n),
    lambda n, rng: random.Random(rng.random()).sample(range(n), n),
    lambda n, rng: sorted(range(n), key=lambda _: rng.random()),
]:

    @right("mini_batches")
    def some_shuffle(X, y, batch_size, rng, order_of=order_of):
        order = order_of(len(y), rng)
        yield from cut(X[order], y[order], batch_size)


for order_of in [
    lambda n, rng: np.random.permutation(n),
    lambda n, rng: random.sample(range(n), n),
    lambda n, rng: np.random.default_rng().permutation(n),
    lambda n, rng: np.random.permutation(rng.permutation(n)),
]:

    @wrong("mini_batches", "rng not used")
    def another_generator(X, y, batch_size, rng, order_of=order_of):
        order = order_of(len(y), rng)
        yield from cut(X[order], y[order], batch_size)


@right("mini_batches")
def stacked_copy(X, y, batch_size, rng):
    both = np.column_stack([X, y])
    rng.shuffle(both)
    print(both)
    return tuple([a, b] for a, b in cut(both[:, :-1], both[:, -1], batch_size))


@right("mini_batches")
def plain_python(X, y, batch_size, rng):
    samples = list(zip(X.tolist(), y.tolist(), strict=True))
    rng.shuffle(samples)
    while samples:
        yield zip(*samples[:batch_size], strict=True)
        samples = samples[batch_size:]


@right("mini_batches")
def split_and_zip(X, y, batch_size, rng):
    X, y = shuffled(X, y, rng)
    cuts = range(batch_size, len(y), batch_size)
    return zip(np.split(X, cuts), np.split(y, cuts), strict=True)


@right("mini_batches")
def masks(X, y, batch_size, rng):
    label = rng.permutation(len(y)) // batch_size
    return [(X[label == k], y[label == k]) for k in rng.permutation(label.max() + 1)]


@right("mini_batches")
def one_seed_twice(X, y, batch_size, rng):
    seed = rng.integers(10**9)
    return cut(*(np.random.default_rng(seed).permutation(part) for part in (X, y)), batch_size)


@wrong("mini_batches", "X and y shuffled apart")
def two_shuffles(X, y, batch_size, rng):
    return cut(rng.permutation(X), rng.permutation(y), batch_size)


@wrong("mini_batches", "X and y shuffled apart")
def only_x_in_place(X, y, batch_size, rng):
    rng.shuffle(X)
    return cut(X, y, batch_size)


@wrong("mini_batches", "caller's data reordered")
def writes_back(X, y, batch_size, rng):
    X[:], y[:] = shuffled(X, y, rng)
    return cut(X, y, batch_size)


@wrong("mini_batches", "no shuffle")
def result_thrown_away(X, y, batch_size, rng):
    rng.permutation(len(y))
    return cut(X, y, batch_size)


@wrong("mini_batches", "same order every epoch")
def own_seed(X, y, batch_size, rng):
    return cut(*shuffled(X, y, np.random.default_rng(42)), batch_size)


@wrong("mini_batches", "not shuffled across batches")
def cuts_first(X, y, batch_size, rng):
    batches = cut(X, y, batch_size)
    rng.shuffle(batches)
    return batches


@wrong("mini_batches", "not shuffled across batches")
def inside_each_batch(X, y, batch_size, rng):
    return [shuffled(a, b, rng) for a, b in cut(X, y, batch_size)]


@wrong("mini_batches", "not shuffled across batches")
def rotates(X, y, batch_size, rng):
    order = np.roll(np.arange(len(y)), rng.integers(len(y)))
    return cut(X[order], y[order], batch_size)


@wrong("mini_batches", "not shuffled across batches")
def leftovers_stay_last(X, y, batch_size, rng):
    order = np.arange(len(y))
    rng.shuffle(order[: len(y) // batch_size * batch_size])
    return cut(X[order], y[order], batch_size)


for name, pieces in [
    ("last batch dropped", lambda o, B: [o[k * B : k * B + B] for k in range(len(o) // B)]),
    ("last batch dropped", lambda o, B: [o[i : i + B] for i in range(0, len(o) - B, B)]),
    ("empty last batch", lambda o, B: [o[k * B : k * B + B] for k in range(len(o) // B + 1)]),
    ("empty first batch", lambda o, B: np.split(o, range(0, len(o), B))),
    ("size taken for count", np.array_split),
    ("leftovers shared out", lambda o, B: np.array_split(o, math.ceil(len(o) / B))),
    ("leftovers shared out", lambda o, B: np.array_split(o, len(o) // B)),
    ("samples repeated", lambda o, B: [o[k : k + B] for k in range(math.ceil(len(o) / B))]),
    ("one batch only", lambda o, B: [o[:B]]),
    ("batch_size ignored", lambda o, B: [o[i : i + 32] for i in range(0, len(o), 32)]),
    ("batch_size ignored", lambda o, B: [o[i : i + 2] for i in range(0, len(o), 2)]),
    ("batches one short", lambda o, B: [o[i : i + B - 1] for i in range(0, len(o), B)]),
]:

    @wrong("mini_batches", name)
    def cut_badly(X, y, batch_size, rng, pieces=pieces):
        return [(X[rows], y[rows]) for rows in pieces(rng.permutation(len(y)), batch_size)]


@wrong("mini_batches", "samples repeated")
def draws_each_batch(X, y, batch_size, rng):
    for _ in range(len(y) // batch_size):
        rows = rng.choice(len(y), batch_size, replace=False)
        yield X[rows], y[rows]


for name, pack in [
    ("one batch only", lambda batches: batches[0]),
    ("not (X, y) pairs", lambda batches: [(b, a) for a, b in batches]),
    ("not (X, y) pairs", lambda batches: ([a for a, _ in batches], [b for _, b in batches])),
    ("not (X, y) pairs", lambda batches: [a for a, _ in batches]),
    ("not (X, y) pairs", lambda batches: [(a, b[:, None]) for a, b in batches]),
    ("not (X, y) pairs", lambda batches: [list(zip(a, b, strict=True)) for a, b in batches]),
    ("not (X, y) pairs", lambda batches: [{"X": a, "y": b} for a, b in batches]),
    ("not (X, y) pairs", lambda batches: np.array(3.0)),
    ("not (X, y) pairs", lambda batches: [batches]),
    ("no batches", lambda batches: []),
    ("no return", lambda batches: None),
    (None, lambda batches: [(a * np.nan, b) for a, b in batches]),
    (None, lambda batches: [(a, b[:1]) for a, b in batches]),
]:

    @wrong("mini_batches", name)
    def packed_badly(X, y, batch_size, rng, pack=pack):
        return pack(cut(*shuffled(X, y, rng), batch_size))


@wrong("mini_batches", "endless loop")
def never_moves_on(X, y, batch_size, rng):
    while True:
        yield X[:batch_size], y[:batch_size]


@right("mini_batches")
def batches_from_one_table(X, y, batch_size, rng):
    both = np.c_[X, y]
    rng.shuffle(both)
    return [(b[:, :-1], b[:, -1]) for b in np.split(both, range(batch_size, len(y), batch_size))]


@right("mini_batches")
def batches_drawn_from_a_hat(X, y, batch_size, rng):
    hat = list(range(len(y)))
    while hat:
        rows = [hat.pop(rng.integers(len(hat))) for _ in range(min(batch_size, len(hat)))]
        yield [X[i] for i in rows], [y[i] for i in rows]


@right("mini_batches")
def batches_by_twin_generators(X, y, batch_size, rng):
    seed = rng.integers(10**6)
    X = np.random.default_rng(seed).permutation(X)
    y = np.random.default_rng(seed).permutation(y)
    cuts = range(0, len(y), batch_size)
    return zip([X[i : i + batch_size] for i in cuts], [y[i : i + batch_size] for i in cuts])


@right("mini_batches")
def batches_by_masks(X, y, batch_size, rng):
    label = rng.permutation(len(y)) // batch_size
    return [[X[label == k], y[label == k]] for k in range(math.ceil(len(y) / batch_size))]


@wrong("mini_batches", "samples repeated")
def batches_drawn_afresh(X, y, batch_size, rng):
    for i in range(0, len(y), batch_size):
        rows = rng.choice(len(y), min(batch_size, len(y) - i), replace=False)
        yield X[rows], y[rows]


@wrong("mini_batches", "size taken for count")
def batches_counted_not_sized(X, y, batch_size, rng):
    return [(X[r], y[r]) for r in np.array_split(rng.permutation(len(y)), batch_size)]


@wrong("mini_batches", "not shuffled across batches")
def batches_cut_then_shuffled(X, y, batch_size, rng):
    starts = rng.permutation(np.arange(0, len(y), batch_size))
    return [(X[i : i + batch_size], y[i : i + batch_size]) for i in starts]


@wrong("mini_batches", "same order every epoch")
def batches_from_a_fixed_seed(X, y, batch_size, rng):
    order = list(range(len(y)))
    random.Random(42).shuffle(order)
    return [
        (X[order[i : i + batch_size]], y[order[i : i + batch_size]])
        for i in range(0, len(y), batch_size)
    ]


@right("mini_batches")
def batches_from_shuffled_pairs(X, y, batch_size, rng):
    pairs = list(zip(X, y))
    rng.shuffle(pairs)
    while pairs:
        yield tuple(zip(*pairs[:batch_size]))
        del pairs[:batch_size]


@right("mini_batches")
def batches_by_random_keys(X, y, batch_size, rng):
    order = sorted(range(len(y)), key=lambda _: rng.random())
    return tuple(
        (X.take(order[i:][:batch_size], 0), y.take(order[i:][:batch_size]))
        for i in range(len(y))[::batch_size]
    )


@wrong("mini_batches", "exception")  # rng.shuffle returns None
def batches_from_none(X, y, batch_size, rng):
    order = rng.shuffle(np.arange(len(y)))
    return [
        (X[order[i : i + batch_size]], y[order[i : i + batch_size]])
        for i in range(0, len(y), batch_size)
    ]


@wrong("mini_batches", "slice ends too soon")
def batches_end_at_batch_size(X, y, batch_size, rng):
    order = rng.permutation(len(y))
    return [(X[order[i:batch_size]], y[order[i:batch_size]]) for i in range(0, len(y), batch_size)]


@right("mini_batches")
def by_random_keys(X, y, batch_size, rng):
    order = np.argsort(rng.random(len(X)))
    parts = np.split(order, range(batch_size, len(X), batch_size))
    return [(X[p], y[p]) for p in parts]


@right("mini_batches")
def eats_a_list(X, y, batch_size, rng):
    pairs = list(zip(X, y, strict=True))
    rng.shuffle(pairs)
    while pairs:
        batch, pairs = pairs[:batch_size], pairs[batch_size:]
        yield np.array([p[0] for p in batch]), np.array([p[1] for p in batch])


@wrong("mini_batches", "no shuffle")
def order_is_never_used(X, y, batch_size, rng):
    order = rng.permutation(len(y))
    return [
        (X[i : i + batch_size], y[i : i + batch_size]) for i in range(0, len(order), batch_size)
    ]


@wrong("mini_batches", "samples repeated")
def shuffles_in_the_loop(X, y, batch_size, rng):
    for i in range(0, len(y), batch_size):
        rows = rng.permutation(len(y))[i : i + batch_size]
        yield X[rows], y[rows]


@wrong("mini_batches", "slice ends too soon")
def slice_ends_at_the_size(X, y, batch_size, rng):
    order = rng.permutation(len(y))
    return [(X[order[i:batch_size]], y[order[i:batch_size]]) for i in range(0, len(y), batch_size)]


@wrong("mini_batches", "samples repeated")
def slides_by_one(X, y, batch_size, rng):
    order = rng.permutation(len(y))
    for k in range(int(np.ceil(len(y) / batch_size))):
        yield X[order[k : k + batch_size]], y[order[k : k + batch_size]]


@wrong("mini_batches", "X and y shuffled apart")
def only_x_in_the_new_order(X, y, batch_size, rng):
    o = rng.permutation(len(y))
    return [(X[o[i : i + batch_size]], y[i : i + batch_size]) for i in range(0, len(y), batch_size)]


# train_in_batches


@right("train_in_batches")
def weighted_means(theta, X, y, lr, batch_size, orders, slip=None):
    history = []
    for order in orders:
        batches = (
            cut(X, y, batch_size)
            if slip == "order ignored"
            else cut(X[order], y[order], batch_size)
        )
        if slip == "last batch dropped":
            batches = batches[: len(y) // batch_size]
        means, sizes = [], []
        for rows, targets in batches:
            errors = targets - rows.dot(theta)
            divisor = {
                "short batch divided by batch_size": batch_size,
                "not the batch's mean": len(y),
                "missing 2": 2 * len(rows),
                "uphill": -len(rows),
            }.get(slip, len(rows))
            theta = theta + 2 * lr * errors.dot(rows) / divisor
            if slip == "loss after the update":
                errors = targets - rows.dot(theta)
            means.append((errors**2).mean())
            sizes.append(len(rows))
        history.append(
            {
                "mean of means": np.mean(means),
                "losses not averaged": sum(means),
                "cost for running loss": ((X @ theta - y) ** 2).mean(),
            }.get(slip, np.average(means, weights=sizes))
        )
    return list(theta), np.array(history)


for name in [
    "mean of means",
    "cost for running loss",
    "loss after the update",
    "losses not averaged",
    "short batch divided by batch_size",
    "not the batch's mean",
    "missing 2",
    "uphill",
    "last batch dropped",
    "order ignored",
]:

    @wrong("train_in_batches", name)
    def slipped(theta, X, y, lr, batch_size, orders, name=name):
        return weighted_means(theta, X, y, lr, batch_size, orders, name)


@wrong("train_in_batches", "mean of means")
def training_averages_batch_means(theta, X, y, lr, batch_size, orders):
    report = []
    for order in orders:
        losses = []
        for i in range(0, len(y), batch_size):
            r = order[i : i + batch_size]
            e = X[r] @ theta - y[r]
            losses.append(np.mean(e**2))
            theta = theta - lr * 2 * X[r].T @ e / len(r)
        report.append(np.mean(losses))
    return theta, report


@right("train_in_batches")
def weights_each_batch(theta, X, y, lr, batch_size, orders):
    history = []
    for order in orders:
        means, counts = [], []
        for rows in np.split(order, range(batch_size, len(y), batch_size)):
            miss = y[rows] - X[rows].dot(theta)
            means.append(np.mean(miss**2))
            counts.append(len(rows))
            theta = theta + 2 * lr * np.mean(miss[:, None] * X[rows], axis=0)
        history.append(np.average(means, weights=counts))
    return theta, history


@right("train_in_batches")
def gathers_sample_by_sample(theta, X, y, lr, batch_size, orders):
    history = np.zeros(len(orders))
    for epoch, order in enumerate(orders):
        waiting = []
        for i in order:
            miss = X[i] @ theta - y[i]
            history[epoch] += miss**2 / len(y)
            waiting.append(2 * miss * X[i])
            if len(waiting) == batch_size or i == order[-1]:
                theta, waiting = theta - lr * sum(waiting) / len(waiting), []
    return theta, history


@wrong("train_in_batches", "update for every sample")
def steps_inside_the_batch(theta, X, y, lr, batch_size, orders):
    history = []
    for order in orders:
        total = 0
        for first in range(0, len(y), batch_size):
            for i in order[first : first + batch_size]:
                total += (X[i] @ theta - y[i]) ** 2
                theta = theta - lr * 2 * (X[i] @ theta - y[i]) * X[i]
        history.append(total / len(y))
    return theta, history


@wrong("train_in_batches", "losses not averaged")
def total_set_once(theta, X, y, lr, batch_size, orders):
    history, total = [], 0
    for order in orders:
        for first in range(0, len(y), batch_size):
            rows = order[first : first + batch_size]
            miss = X[rows] @ theta - y[rows]
            total += miss @ miss
            theta = theta - lr * 2 * miss @ X[rows] / len(rows)
        history.append(total / len(y))
    return theta, history


@wrong("train_in_batches", "mean of means + short batch divided by batch_size")
def all_batches_taken_as_full(theta, X, y, lr, batch_size, orders):
    history = []
    for order in orders:
        means = []
        for first in range(0, len(y), batch_size):
            rows = order[first : first + batch_size]
            miss = X[rows] @ theta - y[rows]
            means.append(np.mean(miss**2))
            theta = theta - lr * 2 * miss @ X[rows] / batch_size
        history.append(np.mean(means))
    return theta, history


@wrong("train_in_batches", "losses not averaged")
def adds_means_and_divides_by_n(theta, X, y, lr, batch_size, orders):
    history = []
    for order in orders:
        total = 0
        for first in range(0, len(y), batch_size):
            rows = order[first : first + batch_size]
            miss = X[rows] @ theta - y[rows]
            total += np.mean(miss**2)
            theta = theta - lr * 2 * miss @ X[rows] / len(rows)
        history.append(total / len(y))
    return theta, history


@wrong("train_in_batches", "one slope for all parameters")
def mean_without_an_axis(theta, X, y, lr, batch_size, orders):
    history = []
    for order in orders:
        losses = []
        for rows, targets in cut(X[order], y[order], batch_size):
            errors = rows @ theta - targets
            losses.extend(errors**2)
            theta = theta - lr * 2 * np.mean(errors[:, None] * rows)
        history.append(np.mean(losses))
    return theta, history


@wrong("train_in_batches", "running loss miscalculated")
def reports_the_root(theta, X, y, lr, batch_size, orders):
    theta, history = weighted_means(theta, X, y, lr, batch_size, orders)
    return theta, np.sqrt(history)


@wrong("train_in_batches", "running loss miscalculated")
def a_loss_for_each_batch(theta, X, y, lr, batch_size, orders):
    h = []
    for o in orders:
        for f in range(0, len(y), batch_size):
            r = o[f : f + batch_size]
            e = X[r] @ theta - y[r]
            h.append(np.mean(e**2))
            theta = theta - lr * 2 * e @ X[r] / len(r)
    return theta, h


@wrong("train_in_batches", "one update an epoch")
def update_not_indented(theta, X, y, lr, batch_size, orders):
    h = []
    for o in orders:
        t = 0
        for f in range(0, len(y), batch_size):
            r = o[f : f + batch_size]
            e = X[r] @ theta - y[r]
            t += e @ e
        theta = theta - lr * 2 * e @ X[r] / len(r)
        h.append(t / len(y))
    return theta, h


@wrong("train_in_batches", "changed argument")
def updates_in_place(theta, X, y, lr, batch_size, orders):
    h = []
    for o in orders:
        t = 0
        for f in range(0, len(y), batch_size):
            r = o[f : f + batch_size]
            e = X[r] @ theta - y[r]
            t += e @ e
            theta -= lr * 2 * e @ X[r] / len(r)
        h.append(t / len(y))
    return theta, h


@wrong("smallest_batch_size", "σ squared")
def smallest_squared(sigma, N, limit):
    B = 1
    while B < N and sigma**2 * math.sqrt((N - B) / (B * (N - 1))) > limit:
        B += 1
    return B


@wrong("smallest_batch_size", "an end of the range missed")
def smallest_an_end_of_the_range_missed(sigma, N, limit):
    B = 2
    while B < N and sigma * math.sqrt((N - B) / (B * (N - 1))) > limit:
        B += 1
    return B


@wrong("smallest_batch_size", "**1/2 for a root")
def smallest_1_2_for_a_root(sigma, N, limit):
    B = 1
    while B < N and sigma * ((N - B) / (B * (N - 1))) ** 1 / 2 > limit:
        B += 1
    return B


@wrong("train_in_batches", "all the data in each update")
def train_all_the_data_in_each_update(theta, X, y, lr, batch_size, orders):
    log = []
    for order in orders:
        total = 0
        for s in range(0, len(order), batch_size):
            rows = order[s : s + batch_size]
            r = X[rows] @ theta - y[rows]
            total += np.mean(r**2) * len(rows)
            theta = theta - lr * 2 * X.T @ (X @ theta - y) / len(y)
        log.append(total / len(y))
    return theta, log


@wrong("train_in_batches", "epochs not joined up")
def train_epochs_not_joined_up(theta, X, y, lr, batch_size, orders):
    log = []
    t0 = theta
    for order in orders:
        total = 0
        theta = t0
        for s in range(0, len(order), batch_size):
            rows = order[s : s + batch_size]
            r = X[rows] @ theta - y[rows]
            total += np.mean(r**2) * len(rows)
            theta = theta - lr * 2 * X[rows].T @ r / len(rows)
        log.append(total / len(y))
    return theta, log


@wrong("train_in_batches", "only one epoch")
def train_only_one_epoch(theta, X, y, lr, batch_size, orders):
    log = []
    for order in orders:
        total = 0
        for s in range(0, len(order), batch_size):
            rows = order[s : s + batch_size]
            r = X[rows] @ theta - y[rows]
            total += np.mean(r**2) * len(rows)
            theta = theta - lr * 2 * X[rows].T @ r / len(rows)
        log.append(total / len(y))
        return theta, log


@wrong("train_in_batches", "row and target apart")
def train_row_and_target_apart(theta, X, y, lr, batch_size, orders):
    log = []
    for order in orders:
        total = 0
        for s in range(0, len(order), batch_size):
            rows = order[s : s + batch_size]
            r = X[rows] @ theta - y[s : s + batch_size]
            total += np.mean(r**2) * len(rows)
            theta = theta - lr * 2 * X[rows].T @ r / len(rows)
        log.append(total / len(y))
    return theta, log


@wrong("train_in_batches", "not the pair")
def train_not_the_pair(theta, X, y, lr, batch_size, orders):
    log = []
    for order in orders:
        total = 0
        for s in range(0, len(order), batch_size):
            rows = order[s : s + batch_size]
            r = X[rows] @ theta - y[rows]
            total += np.mean(r**2) * len(rows)
            theta = theta - lr * 2 * X[rows].T @ r / len(rows)
        log.append(total / len(y))
    return log, theta


@wrong("train_in_batches", "matrix product does not fit")
def train_matrix_product_does_not_fit(theta, X, y, lr, batch_size, orders):
    log = []
    for order in orders:
        total = 0
        for s in range(0, len(order), batch_size):
            rows = order[s : s + batch_size]
            r = X[rows] @ theta - y[rows]
            total += np.mean(r**2) * len(rows)
            theta = theta - lr * 2 * X[rows] @ r / len(rows)
        log.append(total / len(y))
    return theta, log


EQUIVALENT_MUTANTS = {
    "mini_batches": {
        "These arrays have the same length.": [
            "order = rng.permutation(len(X))",
            "for first in range(0, len(X), batch_size):",
            "for first in range(0, len(order), batch_size):",
        ]
    },
    "train_in_batches": {
        "These arrays have the same length.": [
            "for first in range(0, len(X), batch_size):",
            "for first in range(0, len(order), batch_size):",
            "theta = theta - lr * 2 * X[rows].T @ residuals / len(residuals)",
            "running_losses.append(total / len(X))",
            "running_losses.append(total / len(order))",
        ]
    },
}
