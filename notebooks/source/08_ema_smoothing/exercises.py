"""Smoothing a noisy curve."""

from functools import partial

import numpy as np
from gdlib.lessons.common.wrong_versions import build_subset_mistake, transform_result

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise, pictures, rules

VALUES_CHANGED = Mistake(
    "caller's values changed",
    "Your function writes into the values that were passed in, so the caller loses the raw "
    "curve. smooth = values is only a second name for them. Collect the results in a new list.",
    when=rules.changes("values"),
)

# A wrong formula is named even in an answer that truncates integers as well.
_build_ema_mistake = partial(
    build_subset_mistake, lambda case: np.asarray(case["values"]).dtype == float
)


def _is_right_after(convert, attempt):
    """Whether every wrong result is right with `convert(values)` in place of the values."""
    cases = (trial.case | {"values": convert(trial.case["values"])} for trial in attempt.wrong)
    return all(attempt.try_case(case).right for case in cases)


def _truncates_integers(attempt):
    """Whether a wrong result is all whole numbers, and values of float type put it right."""
    arrays = [trial.got for trial in attempt.wrong if isinstance(trial.got, np.ndarray)]
    is_truncated = any((array % 1 == 0).all() for array in arrays)
    return is_truncated and _is_right_after(lambda values: np.array(values, float), attempt)


SWAP_WEIGHTS = edit(
    "weight * value", "(1 - weight) * value", "(1 - weight) * smooth", "weight * smooth"
)
ZERO_START = edit("[values[0]]", "[0]")
LOOP_FROM_FIRST = edit("values[1:]", "values")
DROP_FIRST = edit("array(smooth)", "array(smooth[1:])")
DROP_LAST = edit("array(smooth)", "array(smooth[:-1])")
PREVIOUS_RAW = edit("smooth[-1]", "values[len(smooth) - 1]")
ZERO_START_VARIANTS = [
    ZERO_START,
    ZERO_START + LOOP_FROM_FIRST + DROP_FIRST,
    ZERO_START + LOOP_FROM_FIRST,
]


@exercise(
    cases=[
        (np.array([8.0, 4.0]), 0.25),
        (np.array([8.0, 4.0, 11.0]), 0.25),
        (np.array([3, 10, 4, 7]), 0.3),
        ([5, -2, 9, 1, 6], 0.6),
        (np.array([2.5]), 0.4),
        (np.array([1.5, -0.5, 3.25]), 1.0),
        (np.array([2.0, 0.0, 0.0, -3.0, 1.0]), 0.4),
        (np.array([0.0, 6.0, 0.0, 2.0]), 0.5),
        (np.array([9.1, 4.2, 6.3, 2.7, 3.9, 0.8, 2.2, 0.4, 1.6, 0.7, 1.1, 0.3]), 0.15),
    ],
    hints=[
        "Keep a list of smooth values, and begin it with the first raw value, unchanged.",
        "Loop over the other values. Blend each with the latest smooth value, which is the last "
        "in your list, and append the result.",
    ],
    mistakes=[
        VALUES_CHANGED,
        _build_ema_mistake(
            "weights swapped",
            "You put weight on the old estimate. Adam and TensorBoard do that, but here weight "
            "is the share of the new value: a weight of 1 should give the raw values back.",
            SWAP_WEIGHTS,
        ),
        _build_ema_mistake(
            "started from zero",
            "Your average sets out from zero, so its early values are dragged towards zero. "
            "The first smooth value is the first raw value, and the rest build on that.",
            *ZERO_START_VARIANTS,
            ZERO_START + LOOP_FROM_FIRST + DROP_LAST,
            ZERO_START + DROP_FIRST,
            # The first entry is put right, but nothing builds on it.
            ZERO_START + edit("array(smooth)", "array([values[0], *smooth[1:]])"),
            ZERO_START + LOOP_FROM_FIRST + edit("array(smooth)", "array([values[0], *smooth[2:]])"),
            ZERO_START
            + LOOP_FROM_FIRST
            + edit("array(smooth)", "array(smooth[1:] if smooth[2:] else values)"),
        ),
        _build_ema_mistake(
            "weights swapped and started from zero",
            "There are two things to change. weight belongs on the new value, not on the old "
            "estimate. And the average sets out from the first raw value, not from zero.",
            *(SWAP_WEIGHTS + start for start in ZERO_START_VARIANTS),
        ),
        Mistake(
            "integers truncated",
            "Your function is right for floats, but with whole numbers it loses the fractions. "
            "An array made from integers, by copy, np.array or np.zeros_like, can hold only "
            "integers. Ask for dtype=float, or collect the results in a list.",
            when=_truncates_integers,
        ),
        _build_ema_mistake(
            "previous raw value",
            "You blend each value with the raw value before it, so your average forgets all "
            "that is older. Blend it with the previous smooth value.",
            PREVIOUS_RAW,
            PREVIOUS_RAW + ZERO_START,
            PREVIOUS_RAW + DROP_FIRST,
            PREVIOUS_RAW + edit("[values[0]]", "[weight * values[0]]"),
            PREVIOUS_RAW + edit("[values[0]]", "[weight * values[0] + (1 - weight) * values[-1]]"),
        ),
        _build_ema_mistake(
            "estimate never moves on",
            "You blend every value with the very first one. Each new smooth value has to take "
            "the place of the old estimate.",
            edit("smooth[-1]", "smooth[0]"),
        ),
        _build_ema_mistake(
            "off by one",
            "Your blend is right, but the result begins or ends one place off. There is one "
            "smooth value for each raw value: s[0] is values[0], and s[1] takes in values[1].",
            DROP_FIRST,
            DROP_LAST,
            LOOP_FROM_FIRST,
            LOOP_FROM_FIRST + DROP_LAST,
            edit("values[1:]", "values[:-2]"),
        ),
        _build_ema_mistake(
            "wraps round to the end",
            "Your first smooth value takes in the last raw one. When i is 0, place i - 1 is the "
            "far end of the array. The first value needs no blend, so begin the loop after it.",
            edit("[values[0]]", "[values[-1]]") + LOOP_FROM_FIRST + DROP_FIRST,
        ),
        _build_ema_mistake(
            "first value not stored",
            "All is right but the first entry, which is still zero. Store s[0] in the result too.",
            edit("array(smooth)", "array([0, *smooth[1:]])"),
        ),
        _build_ema_mistake(
            "weights do not add up to 1",
            "The shares of the new value and the old estimate must add up to 1, or even a "
            "constant curve would drift. Check both factors, their brackets and their signs.",
            *(edit("(1 - weight)", old) for old in ["1", "weight", "(weight - 1)", "(1 + weight)"]),
            edit("(1 - weight)", "1 - weight"),
            edit("(1 - weight)", "0"),  # s + weight * value - s
            edit("weight * value", "value"),
            edit("weight * value", "value", "(1 - weight)", "weight"),
            edit("weight * value", "(1 - weight) * value"),
            edit("(1 - weight)", "(2 - weight)"),
        ),
        _build_ema_mistake(
            "position for value",
            "You blend in the position i, where the value at that position, values[i], belongs.",
            edit("weight * value", "weight * len(smooth)"),
        ),
        _build_ema_mistake(
            "nudged away",
            "Each value pushes your estimate away from itself. The gap to close is the new value "
            "minus the old estimate, and a share of it is added.",
            edit("weight * value + (1 - weight)", "-weight * value + (1 + weight)"),
        ),
        Mistake(
            "bias corrected",
            "You start from zero and correct the bias. That is a sound average, but not the one "
            "asked for here, which starts at the first value and needs no division.",
            lambda values, weight: dashboard_smooth.reference(values, 1 - weight),
        ),
        Mistake(
            "only the last value",
            "You end at the right number, but return only that. We need one for each value.",
            transform_result(lambda smooth: smooth[-1]),
            transform_result(lambda smooth: smooth[-1:]),
        ),
        _build_ema_mistake(
            "stops after one step",
            "Only the first blend comes back. Is there a return inside the loop?",
            edit("values[1:]", "values[1:2]"),
            edit("    return", "        return"),
            edit("    return np.array(smooth)", "        return smooth + [0] * (len(values) - 2)"),
        ),
        Mistake(
            "fails on a list",
            "Your function is right for an array, but values may be a plain list. "
            "np.asarray(values, dtype=float) turns either into an array.",
            when=partial(_is_right_after, np.array),
        ),
    ],
    picture=pictures.series,
)
def ema(values, weight):
    smooth = [values[0]]
    for value in values[1:]:
        smooth.append(weight * value + (1 - weight) * smooth[-1])
    return np.array(smooth)


def _is_right_for_full_windows(attempt):
    """Whether every result is right from index n - 1 on."""

    def matches_trial(trial):
        if trial.got.shape != trial.expected.shape:
            return False
        start = trial.case["n"] - 1
        return attempt.same(trial.got[start:], trial.expected[start:])

    return all(map(matches_trial, attempt.trials))


@exercise(
    cases=[
        (np.array([8.0, 4.0, 10.0]), 2),
        (np.array([3, 10, 4, 8, -2]), 3),
        (np.array([1.5, -0.5, 3.25]), 1),
        (np.array([2.0, 7.0, 3.0]), 5),
        (np.array([9.1, 4.2, 6.3, 2.7, 3.9, 0.8, 2.2, 0.4, 1.6, 0.7]), 4),
        (np.array([0.0, 6.0, 0.0, 0.0, -3.0]), 3),
    ],
    ours=[gd.moving_average],
    hints=[
        "For each place i, take a slice that ends with values[i]. A slice stops short of its "
        "end, so the end is i + 1.",
        "The slice begins n places before its end, but never below 0: Python would count a "
        "negative place from the far end. max(0, ...) helps.",
    ],
    mistakes=[
        VALUES_CHANGED,
        Mistake(
            "divided by n at the start",
            "Near the start you divide by n, although there are fewer values than that. It is "
            "the bias of a start from zero. Divide by the number that there are.",
            edit("np.mean(", "1 / n * np.sum("),
        ),
        Mistake(
            "negative slice",
            "Near the start your slice begins at a negative place, which Python counts from the "
            "far end of the array. Do not let it begin below 0: max(0, ...) sees to that.",
            edit("max(0, ", "("),
            edit("max(0, ", "min(0, "),
        ),
        Mistake(
            "window off by one",
            "Your slice is one place off. It should hold n values, and the last of them is the "
            "one at the present place. Try n = 1, which should give the raw values back.",
            edit("n + 1", "n"),
            edit("n + 1", "n", ": i + 1", ": i"),
            edit(": i + 1", ": i"),
            edit("n + 1", "n - 1"),
            edit("max(0, i - n + 1)", "0 if i <= n else i - n + 1"),
            edit("first : i + 1", "0 if i < n else i - n : i + (i < n)"),
        ),
        Mistake(
            "looks ahead",
            "Your mean takes in values that come later. During training those do not exist yet: "
            "use the present value and the ones before it.",
            edit("first : i + 1", "i : i + n"),
            edit(": i + 1", ": first + n"),
            lambda values, n: np.convolve(values, np.ones(n) / n, "same"),
            edit("first : i + 1", "max(0, i - n // 2) : i + n // 2 + 1"),
        ),
        Mistake(
            "start left out",
            "Your result begins only once n values have arrived. The earlier places need a "
            "mean too, of as many values as there are so far.",
            edit("range(", "range(n - 1, "),
            lambda values, n: np.convolve(values, np.ones(n) / n, "valid"),
        ),
        Mistake(
            "never forgets",
            "You average all the values so far. Only the last n should count.",
            edit("first :", ":"),
        ),
        Mistake(
            "sum for mean",
            "You add up the right values, but do not divide by how many there are.",
            edit("np.mean", "np.sum"),
        ),
        Mistake(
            "only the last mean",
            "That is the mean for the last place. We need one for every place.",
            transform_result(lambda means: means[-1]),
            transform_result(lambda means: means[-1:]),
        ),
        Mistake(
            "wrong near the start",
            "You are right once n values have arrived. Before that, each place needs the mean of "
            "all the values so far.",
            when=_is_right_for_full_windows,
        ),
        Mistake(
            "window does not move",
            "Your window stays at one end of the array. It should end at the present place.",
            edit("first : i + 1", "-n:"),
            edit("first : i + 1", ": min(n, i + 1)"),
        ),
        Mistake(
            "wrong count",
            "You add up the right values, but divide by all that have come so far. Divide by how "
            "many you added.",
            edit("np.mean(", "1 / (i + 1) * np.sum("),
        ),
    ],
    picture=pictures.series,
)
def trailing_mean(values, n):
    means = []
    for i in range(len(values)):
        first = max(0, i - n + 1)
        means.append(np.mean(values[first : i + 1]))
    return np.array(means)


# A wrong formula is named even in an answer that mishandles gaps as well.
_build_smoother_mistake = partial(
    build_subset_mistake, lambda case: not np.isnan(case["values"]).any()
)
DECAY_ON_NEW = edit("decay * estimate + (1 - decay)", "(1 - decay) * estimate + decay")
UNCORRECTED = edit(" / (1 - decay**count)", "")
START_AT_FIRST = edit("= decay * estimate", "= value if count == 0 else decay * estimate")


def _insert_at_nan(line):
    """Return an edit that also runs `line` at each NaN."""
    return edit("smooth.append(np.nan)", f"smooth.append(np.nan); {line}")


@exercise(
    cases=[
        (np.array([8.0, 1.0]), 0.75),
        (np.array([8.0, np.nan, 1.0]), 0.75),
        (np.array([np.nan, 3.0, -2.0, np.nan, np.nan, 0.0, 5.0]), 0.6),
        (np.array([1.5, -0.5, 3.25]), 0.0),
        (np.array([9.1, 4.2, 6.3, 2.7, 3.9, 0.8, 2.2, 0.4, 1.6, 0.7]), 0.9),
    ],
    hints=[
        "Carry two things through the loop: the uncorrected estimate, and a count of the real "
        "values so far. A gap changes neither.",
        "After count real values, the made-up zero still holds the weight decay**count.",
        "Divide only what goes into the result. The next blend needs the uncorrected estimate.",
    ],
    mistakes=[
        VALUES_CHANGED,
        _build_smoother_mistake(
            "weights swapped",
            "You put decay on the new value. Here it is the share of the old estimate, so a "
            "decay of 0 should give the raw values back.",
            DECAY_ON_NEW,
            DECAY_ON_NEW + edit("decay**", "(1 - decay) ** "),
        ),
        _build_smoother_mistake(
            "no bias correction",
            "Your early values are dragged towards zero. Divide each by the share of the weight "
            "that the real values hold so far.",
            UNCORRECTED,
        ),
        _build_smoother_mistake(
            "started from the first value",
            "You start at the first value, as in exercise 1. This smoother starts from zero, "
            "blends in the first value like any other, and then corrects the bias.",
            START_AT_FIRST,
            START_AT_FIRST + UNCORRECTED,
        ),
        _build_smoother_mistake(
            "correction fed back",
            "You blend the next value with the corrected estimate, so the corrections pile up. "
            "Keep the uncorrected one for the loop, and divide only what goes into the result.",
            edit("append(estimate", "append(estimate := estimate"),
        ),
        _build_smoother_mistake(
            "wrong divisor",
            "Check the correction, and its brackets. It divides by 1 minus the weight left on the "
            "starting zero, and each real value, the first included, shrinks that weight by the "
            "factor decay.",
            *(edit("**count", power) for power in ["**(count - 1)", "**(count + 1)", "", "*count"]),
            edit("estimate / ", "estimate * "),
            edit("decay**", "(1 - decay) ** "),
            edit("decay**count)", "decay) ** count"),
            edit("(1 - decay**count)", "1 - decay**count"),
        ),
        Mistake(
            "gaps counted",
            "You are right until the first gap. A gap blends nothing in, so it must neither move "
            "the estimate nor count towards the power in the correction.",
            _insert_at_nan("count += 1"),
            _insert_at_nan("count += 1; estimate *= decay"),
        ),
        Mistake(
            "gap restarts the average",
            "After a gap, your average has forgotten all that came before. Leave both the "
            "estimate and the count as they were.",
            _insert_at_nan("estimate = count = 0"),
        ),
        Mistake(
            "nan spreads",
            "After a gap, all your results are nan: any sum with nan in it is nan. Keep the gap "
            "out of the estimate, with else or continue. Test with np.isnan, since value == np.nan "
            "is never True.",
            edit("np.isnan(value)", "value == np.nan"),
            edit("else:", "if True:"),
        ),
        Mistake(
            "gaps dropped",
            "Your numbers are right, but the gaps are missing, so later values slide to the "
            "wrong steps. Put nan in the result at each gap.",
            edit("smooth.append(np.nan)", "continue"),
        ),
        Mistake(
            "gaps filled",
            "You put a number in the result at a gap, as if something had been measured. Put nan.",
            when=lambda attempt: all(
                attempt.same(np.where(np.isnan(t.expected), np.nan, t.got), t.expected)
                for t in attempt.trials
            ),
        ),
        _build_smoother_mistake(
            "weights do not add up to 1",
            "The new value goes in whole. Its share is what decay leaves over.",
            edit("(1 - decay) * value", "value"),
        ),
        Mistake(
            "stops at a gap",
            "Your result ends at the first gap. break leaves the loop, and continue goes on to "
            "the next value.",
            _insert_at_nan("break"),
        ),
        Mistake(
            "gap taken for zero",
            "You blend in a zero at each gap, as if it had been measured. Put nan in the result, "
            "and leave the estimate alone.",
            edit("in values", "in np.nan_to_num(values)"),
        ),
    ],
    picture=pictures.series,
)
def dashboard_smooth(values, decay):
    estimate, count, smooth = 0.0, 0, []
    for value in values:
        if np.isnan(value):
            smooth.append(np.nan)
        else:
            estimate = decay * estimate + (1 - decay) * value
            count += 1
            smooth.append(estimate / (1 - decay**count))
    return np.array(smooth)
