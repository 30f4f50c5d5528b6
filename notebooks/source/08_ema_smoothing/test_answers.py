import math

import numpy as np
import pandas as pd

import gdlib as gd
from tests.support.answers import right, wrong

# ema


@right("ema")
def nudges(values, weight):
    s = values[0]
    for c in values:
        s += weight * (c - s)
        yield s


@right("ema")
def in_place_on_a_float_copy(values, weight):
    s = np.array(values, dtype=float)
    for i in range(1, len(s)):
        s[i] = weight * s[i] + (1 - weight) * s[i - 1]
        print(i, s[i])
    return s


@right("ema")
def none_at_first(values, weight):
    s, out = None, ()
    for c in values:
        s = c if s is None else weight * c + (1 - weight) * s
        out += (s,)
    return out


@right("ema")
def unrolled(values, weight):
    return [
        (1 - weight) ** i * values[0]
        + sum(weight * (1 - weight) ** k * values[i - k] for k in range(i))
        for i in range(len(values))
    ]


@right("ema")
def with_pandas(values, weight):
    return pd.Series(values).ewm(alpha=weight, adjust=False).mean()


@wrong("ema", "bias corrected")
def with_the_default_of_pandas(values, weight):
    return pd.Series(values).ewm(alpha=weight).mean()


@wrong("ema", "weights swapped")
def weight_on_the_old(values, weight):
    last, out = values[0], []
    for point in values:
        last = last * weight + (1 - weight) * point
        out.append(last)
    return out


@wrong("ema", "started from zero")
def estimate_is_zero(values, weight):
    s = 0
    for c in values:
        s = weight * c + (1 - weight) * s
        yield s


@wrong("ema", "weights swapped and started from zero")
def as_in_adam(values, weight):
    return estimate_is_zero(values, 1 - weight)


@wrong("ema", "started from zero")
def list_begins_with_zero(values, weight):
    s = [0]
    for c in values:
        s.append(weight * c + (1 - weight) * s[-1])
    return s


for zeros in (np.zeros_like, lambda values: np.zeros(len(values))):
    for first in (0, 1):

        @wrong("ema", "started from zero")
        def first_never_set(values, weight, zeros=zeros, first=first):
            s = zeros(values)
            for i in range(first, len(values)):
                s[i] = weight * values[i] + (1 - weight) * s[i - 1]
            return s


for name, blend in [
    ("integers truncated", lambda v, s, i, w: w * v[i] + (1 - w) * s[i - 1]),
    ("weights swapped", lambda v, s, i, w: (1 - w) * v[i] + w * s[i - 1]),
    ("previous raw value", lambda v, s, i, w: w * v[i] + (1 - w) * v[i - 1]),
    ("estimate never moves on", lambda v, s, i, w: w * v[i] + (1 - w) * s[0]),
    ("off by one", lambda v, s, i, w: w * v[i - 1] + (1 - w) * s[i - 1]),
    ("weights do not add up to 1", lambda v, s, i, w: w * v[i] + s[i - 1]),
    ("weights do not add up to 1", lambda v, s, i, w: w * v[i] + 1 - w * s[i - 1]),
]:
    for blank in (np.zeros_like, np.array):

        @wrong("ema", name)
        def fills_an_array(values, weight, blend=blend, blank=blank):
            s = blank(values)
            s[0] = values[0]
            for i in range(1, len(values)):
                s[i] = blend(values, s, i, weight)
            return s


@wrong("ema", "integers truncated")
def copies(values, weight):
    s = values.copy()
    for i in range(1, len(s)):
        s[i] = weight * s[i] + (1 - weight) * s[i - 1]
    return s


@wrong("ema", "caller's values changed")
def second_name(values, weight):
    s = values
    for i in range(1, len(s)):
        s[i] = weight * s[i] + (1 - weight) * s[i - 1]
    return s


@wrong("ema", "previous raw value")
def remembers_the_raw(values, weight):
    previous = values[0]
    for c in values:
        yield weight * c + (1 - weight) * previous
        previous = c


@wrong("ema", "off by one")
def first_twice(values, weight):
    s = [values[0]]
    for c in values:
        s.append(weight * c + (1 - weight) * s[-1])
    return s


for name, blank in [("started from zero", np.zeros_like), ("wraps round to the end", np.array)]:

    @wrong("ema", name)
    def loop_begins_at_zero(values, weight, blank=blank):
        s = blank(values, float)
        s[0] = values[0]
        for i in range(len(values)):
            s[i] = weight * values[i] + (1 - weight) * s[i - 1]
        return s


@wrong("ema", "first value not stored")
def keeps_it_aside(values, weight):
    out, s = np.zeros(len(values)), values[0]
    for i in range(1, len(values)):
        out[i] = s = s + weight * (values[i] - s)
    return out


@wrong("ema", "only the last value")
def no_history(values, weight):
    return list(nudges(values, weight))[-1]


@wrong("ema", "stops after one step")
def return_indented(values, weight):
    s = [values[0]]
    for c in values[1:]:
        s.append(weight * c + (1 - weight) * s[-1])
        return s


@wrong("ema", "fails on a list")
def array_methods(values, weight):
    return list(nudges(values.astype(float), weight))


@wrong("ema", "ignored argument")
def a_quarter(values, weight):
    return nudges(values, 0.25)


@wrong("ema", None)
def zero_for_unset(values, weight):
    s = 0
    for c in values:
        s = c if s == 0 else weight * c + (1 - weight) * s
        yield s


@right("ema")
def ema_in_closed_form(values, weight):
    return [
        (1 - weight) ** i * values[0]
        + sum(weight * (1 - weight) ** (i - k) * values[k] for k in range(1, i + 1))
        for i in range(len(values))
    ]


@right("ema")
def ema_over_a_list_copy(values, weight):
    s = list(values)
    for i in range(1, len(s)):
        s[i] = s[i - 1] + weight * (s[i] - s[i - 1])
    return s


@right("ema")
def ema_starts_from_none(values, weight=0.1):
    s = None
    for v in values:
        s = v if s is None else weight * v + (1 - weight) * s
        yield s


@right("ema")
def ema_by_np_append(values, weight):
    s = np.array(values[:1])
    for v in values[1:]:
        s = np.append(s, s[-1] - weight * (s[-1] - v))
    return s


@wrong("ema", "previous raw value")
def ema_of_neighbours(values, weight):
    return [values[0]] + [
        values[i - 1] + weight * (values[i] - values[i - 1]) for i in range(1, len(values))
    ]


@wrong("ema", "off by one")
def ema_repeats_the_first(values, weight):
    s = [values[0]]
    for v in values:
        s.append(s[-1] + weight * (v - s[-1]))
    return s


@wrong("ema", "weights swapped and started from zero")
def ema_swapped_from_zero(values, weight):
    s, out = 0, []
    for v in values:
        s = weight * s + (1 - weight) * v
        out.append(s)
    return out


@right("ema")
def ema_by_a_ufunc(values, weight):
    blend = np.frompyfunc(lambda s, v: s + weight * (v - s), 2, 1)
    return blend.accumulate(np.array(values, dtype=object))


@right("ema")
def ema_by_recursion(values, weight):
    if len(values) == 1:
        return [values[0]]
    before = ema_by_recursion(values[:-1], weight)
    return [*before, np.average([before[-1], values[-1]], weights=[1 - weight, weight])]


@wrong("ema", "estimate never moves on")
def ema_never_moves_on(values, weight):
    s = values[0]
    return [s + weight * (v - s) for v in values]


@wrong("ema", "weights do not add up to 1")
def ema_never_fades(values, weight):
    s = [values[0]]
    for v in values[1:]:
        s.append(s[-1] + weight * v)
    return s


@right("ema")
def nudges_from_the_first(values, weight):
    s, out = values[0], []
    for c in values:
        s += weight * (c - s)
        out += [s]
    return out


@right("ema")
def unrolled_sum(values, weight):
    return [
        (1 - weight) ** i * values[0]
        + sum(weight * (1 - weight) ** k * values[i - k] for k in range(i))
        for i in range(len(values))
    ]


@wrong("ema", "weights do not add up to 1")
def no_brackets_round_the_rest(values, weight):
    s = [values[0]]
    for c in values[1:]:
        s.append(weight * c + 1 - weight * s[-1])
    return s


@wrong("ema", "estimate never moves on")
def never_updates_s(values, weight):
    s, out = values[0], [values[0]]
    for c in values[1:]:
        out.append(s + weight * (c - s))
    return out


@wrong("ema", "weights swapped and started from zero")
def from_zero_and_swapped(values, weight):
    s, out = 0, []
    for c in values:
        s = weight * s + (1 - weight) * c
        out.append(s)
    return out


@wrong("ema", "nudged away")
def nudges_away(values, weight):
    s = [values[0]]
    for c in values[1:]:
        s.append(s[-1] + weight * (s[-1] - c))
    return s


@wrong("ema", "position for value")
def blends_in_the_index(values, weight):
    s = [values[0]]
    for i in range(1, len(values)):
        s.append(weight * i + (1 - weight) * s[-1])
    return s


@wrong("ema", "weights do not add up to 1")
def nudge_without_brackets(values, weight):
    s = [values[0]]
    for v in values[1:]:
        s.append(s[-1] + weight * v - s[-1])
    return s


# trailing_mean


@right("trailing_mean")
def keeps_a_queue(values, n):
    last = []
    for value in values:
        last = [*last, value][-n:]
        yield sum(last) / len(last)


@right("trailing_mean")
def rolling(values, n):
    return pd.Series(values).rolling(n, min_periods=1).mean().to_numpy()


for name, mean in [
    ("divided by n at the start", lambda v, i, n: sum(v[: i + 1][-n:]) / n),
    ("negative slice", lambda v, i, n: v[i + 1 - n : i + 1].mean()),
    ("window off by one", lambda v, i, n: v[max(i - n, 0) : i + 1].mean()),
    ("looks ahead", lambda v, i, n: v[i:][:n].mean()),
    ("never forgets", lambda v, i, n: sum(v[: i + 1]) / (i + 1)),
    ("sum for mean", lambda v, i, n: sum(v[: i + 1][-n:])),
]:

    @wrong("trailing_mean", name)
    def other_mean(values, n, mean=mean):
        return [mean(values, i, n) for i in range(len(values))]


@wrong("trailing_mean", "start left out")
def full_windows(values, n):
    return [values[i : i + n].mean() for i in range(len(values) - n + 1)]


@wrong("trailing_mean", "caller's values changed")
def overwrites(values, n):
    for i in range(len(values)):
        values[i] = values[: i + 1][-n:].mean()
    return values


@right("trailing_mean")
def trailing_by_convolve(values, n):
    return np.convolve(values, np.ones(n))[: len(values)] / np.minimum(
        np.arange(len(values)) + 1, n
    )


@wrong("trailing_mean", "negative slice")
def trailing_slices_from_the_end(values, n):
    return [np.mean(values[i - n + 1 : i + 1]) for i in range(len(values))]


@right("trailing_mean")
def with_a_queue(values, n):
    queue, out = [], []
    for v in values:
        queue.append(v)
        if len(queue) > n:
            queue.pop(0)
        out.append(sum(queue) / len(queue))
    return out


@right("trailing_mean")
def slices_twice(values, n):
    return np.array([values[:end][-n:].mean() for end in range(1, len(values) + 1)])


@wrong("trailing_mean", "negative slice")
def min_for_max(values, n):
    return [np.mean(values[min(0, i - n + 1) : i + 1]) for i in range(len(values))]


@wrong("trailing_mean", "wrong near the start")
def raw_until_full(values, n):
    return [
        values[i] if i < n - 1 else np.mean(values[i - n + 1 : i + 1]) for i in range(len(values))
    ]


@wrong("trailing_mean", "divided by n at the start + window off by one")
def one_long_and_over_n(values, n):
    return [sum(values[max(0, i - n) : i + 1]) / n for i in range(len(values))]


@wrong("trailing_mean", "only the last mean")
def only_the_last_window(values, n):
    return np.mean(values[-n:])


@wrong("trailing_mean", "not your own")
def asks_gdlib(values, n):
    return gd.moving_average(values, n)


@wrong("trailing_mean", "integers truncated")
def fills_zeros_like(values, n):
    out = np.zeros_like(values)
    for i in range(len(values)):
        out[i] = values[max(0, i - n + 1) : i + 1].mean()
    return out


@wrong("trailing_mean", "window off by one")
def full_windows_end_early(values, n):
    return [
        values[: i + 1].mean() if i < n else values[i - n : i].mean() for i in range(len(values))
    ]


@wrong("trailing_mean", "window off by one")
def switches_one_late(values, n):
    return [
        values[: i + 1].mean() if i <= n else values[i - n + 1 : i + 1].mean()
        for i in range(len(values))
    ]


# dashboard_smooth


@right("dashboard_smooth")
def tracks_the_total_weight(values, decay):
    total = share = 0
    for value in values:
        if not math.isnan(value):
            total, share = decay * total + value, decay * share + 1
        yield value if math.isnan(value) else total / share


@right("dashboard_smooth")
def masks_the_gaps(values, decay):
    out, real = np.array(values), ~np.isnan(values)
    z = np.array(list(estimate_is_zero(out[real], 1 - decay)))
    out[real] = z / (1 - decay ** np.arange(1, len(z) + 1))
    return out


@wrong("dashboard_smooth", "caller's values changed")
def fills_the_log(values, decay):
    values[:] = masks_the_gaps(values, decay)
    return values


@wrong("dashboard_smooth", "weights swapped")
def decay_on_the_new(values, decay):
    return masks_the_gaps(values, 1 - decay)


@wrong("dashboard_smooth", "gaps dropped")
def filters(values, decay):
    return masks_the_gaps([v for v in values if v == v], decay)


@wrong("dashboard_smooth", "started from the first value")
def exercise_one_again(values, decay):
    out, real = np.array(values), ~np.isnan(values)
    out[real] = list(nudges(values[real], 1 - decay))
    return out


for name, shown in [
    ("no bias correction", lambda z, decay, t, i: z),
    ("wrong divisor", lambda z, decay, t, i: z / (1 - decay ** (t + 1))),
    ("gaps counted", lambda z, decay, t, i: z / (1 - decay ** (i + 1))),
    ("correction fed back", lambda z, decay, t, i: z / (1 - decay**t)),
]:

    @wrong("dashboard_smooth", name)
    def other_correction(values, decay, shown=shown, name=name):
        z, t, out = 0, 0, np.array(values)
        for i in np.flatnonzero(values == values):
            z, t = z + (1 - decay) * (values[i] - z), t + 1
            out[i] = shown(z, decay, t, i)
            z = out[i] if name == "correction fed back" else z
        return out


@wrong("dashboard_smooth", "nan spreads")
def no_test_for_gaps(values, decay):
    return [z / (1 - decay**t) for t, z in enumerate(estimate_is_zero(values, 1 - decay), 1)]


@right("dashboard_smooth")
def dashboard_by_two_sums(values, decay):
    top = bottom = 0
    for v in values:
        if v == v:
            top, bottom = decay * top + v, decay * bottom + 1
        yield top / bottom if v == v else float("nan")


@right("dashboard_smooth")
def tracks_the_share(values, decay):
    top = bottom = 0
    for v in values:
        if v == v:
            top, bottom = decay * top + v, decay * bottom + 1
        yield top / bottom if v == v else v


@right("dashboard_smooth")
def weighted_means(values, decay):
    values = np.array(values, float)
    out = values.copy()
    known = np.flatnonzero(~np.isnan(values))
    for k, i in enumerate(known):
        out[i] = np.average(values[known[: k + 1]], weights=decay ** np.arange(k, -1, -1))
    return out


@wrong("dashboard_smooth", "wrong divisor")
def no_brackets_round_the_share(values, decay):
    z, t, out = 0, 0, []
    for v in values:
        if np.isnan(v):
            out.append(np.nan)
            continue
        t += 1
        z = decay * z + (1 - decay) * v
        out.append(z / 1 - decay**t)
    return out


@wrong("dashboard_smooth", "nan spreads")
def forgets_to_continue(values, decay):
    z, out = 0, []
    for t, v in enumerate(values, 1):
        if np.isnan(v):
            out.append(np.nan)
        z = decay * z + (1 - decay) * v
        out.append(z / (1 - decay**t))
    return out


@wrong("dashboard_smooth", "weights swapped")
def the_lessons_formula_as_it_stands(values, decay):
    z, out = 0, []
    for i, v in enumerate(values):
        if np.isnan(v):
            out.append(np.nan)
        else:
            z = decay * v + (1 - decay) * z
            out.append(z / (1 - (1 - decay) ** (i + 1)))
    return out


@wrong("dashboard_smooth", "correction fed back")
def corrects_z_itself(values, decay):
    z, t, out = 0, 0, []
    for v in values:
        if not np.isnan(v):
            t += 1
            z = (decay * z + (1 - decay) * v) / (1 - decay**t)
        out.append(np.nan if np.isnan(v) else z)
    return out


@wrong("dashboard_smooth", "gap restarts the average")
def starts_again(values, decay):
    since = []
    for v in values:
        since = [] if np.isnan(v) else [*since, v]
        yield list(tracks_the_total_weight(since, decay))[-1] if since else np.nan


@wrong("dashboard_smooth", "gaps filled")
def repeats_the_last(values, decay):
    return pd.Series(values).ewm(alpha=1 - decay, ignore_na=True).mean()


@wrong("dashboard_smooth", "wrong divisor")
def power_from_zero(values, decay):
    z, out = 0, []
    for i, v in enumerate(values):
        if np.isnan(v):
            out.append(np.nan)
            continue
        z = decay * z + (1 - decay) * v
        out.append(z / (1 - decay**i))
    return out


@wrong("dashboard_smooth", "wrong divisor")
def multiplies_by_the_share(values, decay):
    z, t, out = 0, 0, []
    for v in values:
        if np.isnan(v):
            out.append(np.nan)
            continue
        z = decay * z + (1 - decay) * v
        t += 1
        out.append(z * (1 - decay**t))
    return out


@wrong("trailing_mean", "window does not move")
def trailing_window_does_not_move(values, n):
    return [np.mean(values[-n:]) for i in range(len(values))]


@wrong("trailing_mean", "wrong count")
def trailing_wrong_count(values, n):
    return [sum(values[: i + 1][-n:]) / (i + 1) for i in range(len(values))]


@wrong("dashboard_smooth", "stops at a gap")
def dashboard_stops_at_a_gap(values, decay):
    z = w = 0
    out = []
    for v in values:
        if math.isnan(v):
            out.append(float("nan"))
            break
        z = decay * z + (1 - decay) * v
        w = decay * w + (1 - decay)
        out.append(z / w)
    return out


@wrong("dashboard_smooth", "gap taken for zero")
def dashboard_gap_taken_for_zero(values, decay):
    z = w = 0
    out = []
    for v in values:
        if math.isnan(v):
            v = 0
        z = decay * z + (1 - decay) * v
        w = decay * w + (1 - decay)
        out.append(z / w)
    return out


@wrong("dashboard_smooth", "weights do not add up to 1")
def dashboard_weights_do_not_add_up_to_1(values, decay):
    z = w = 0
    out = []
    for v in values:
        if math.isnan(v):
            out.append(float("nan"))
            continue
        z = decay * z + v
        w = decay * w + (1 - decay)
        out.append(z / w)
    return out


@wrong("trailing_mean", None)
def takes_zeros_for_padding(values, n):
    windows = np.lib.stride_tricks.sliding_window_view(np.r_[np.zeros(n - 1), values], n)
    return windows.sum(axis=1) / np.maximum(1, np.count_nonzero(windows, axis=1))


EQUIVALENT_MUTANTS = {
    "ema": {
        "A list or an array of the same numbers is accepted.": [
            "return smooth",
            "return np.asarray(smooth)",
        ]
    },
    "trailing_mean": {
        "A list or an array of the same numbers is accepted.": [
            "return means",
            "return np.asarray(means)",
        ],
        "The operands commute.": ["first = max(i - n + 1, 0)"],
    },
    "dashboard_smooth": {
        "A list or an array of the same numbers is accepted.": [
            "return smooth",
            "return np.asarray(smooth)",
        ]
    },
}
