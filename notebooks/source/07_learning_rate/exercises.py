"""The learning rate."""

import numpy as np
from gdlib.lessons.common.wrong_versions import transform_result

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise, rules


@exercise(
    cases=[
        (np.array([1.0, 3.0]),),
        (np.array([-1, 2, 4]),),
        (np.array([0.5, -1.5, 2.0, 3.5, -4.0]),),
        (np.array([0.0, 3.0, 0.0, -1.5]),),
    ],
    ours=[gd.LeastSquares.max_stable_lr.fget],
    hints=[
        "Work out the curvature L first, and give it a name. It comes from the mean of x squared.",
        "There are two 2s: one inside L, and one in the rule that turns L into a limit.",
    ],
    mistakes=[
        Mistake(
            "one-step rate",
            "You return 1/L, half of the limit. That rate lands on the bottom in one step. "
            "Which rate makes the factor 1 - lr * L equal to -1?",
            edit("2 / curvature", "1 / curvature"),
        ),
        Mistake(
            "missing 2",
            "Your limit is twice what it should be. Did the curvature lose the 2 from the square? "
            "Our cost has no factor 1/2 to cancel it.",
            edit("2 * ", ""),
        ),
        Mistake(
            "curvature for limit",
            "That is the curvature L. One step is left: a narrower bowl needs a smaller rate.",
            edit("2 / curvature", "curvature"),
        ),
        Mistake(
            "upside down",
            "Your limit grows with the data, but larger x makes a narrower bowl and needs a "
            "smaller rate. Check what is divided by what: a / b * c means (a / b) * c.",
            edit("2 / curvature", "curvature / 2"),
        ),
        Mistake(
            "sum for mean",
            "Your limit is n times too small, for n samples. The cost is a mean, and so is L.",
            edit("np.mean", "np.sum"),
        ),
        Mistake(
            "square of the mean",
            "You take the mean and then square it, so negative and positive x cancel. "
            "Every sample curves the bowl upwards: square first.",
            edit("(x**2)", "(x) ** 2"),
        ),
        Mistake(
            "x not squared",
            "You use x where its square, x**2, is needed. It enters the slope twice: inside the "
            "residual, and beside it.",
            edit("x**2", "x"),
            edit("x**2", "x * 2"),
            edit("x**2", "abs(x)"),
        ),
        Mistake(
            "variance for mean square",
            "The variance measures x from its own mean. Our line passes through the origin, so "
            "the curvature measures x from 0.",
            edit("np.mean(x**2)", "np.var(x)"),
        ),
        Mistake(
            "no mean",
            "You take the samples' bowls one at a time. Batch descent feels one bowl, the mean "
            "of theirs.",
            edit("np.mean", ""),
            edit("np.mean", "np.max"),
        ),
        Mistake(
            "root taken",
            "You take a root, as np.linalg.norm does. The curvature comes from the mean square "
            "itself.",
            edit("np.mean(x**2)", "np.mean(x**2) ** 0.5"),
            edit("np.mean(x**2)", "np.linalg.norm(x) / len(x)"),
        ),
    ],
)
def rate_limit(x):
    curvature = 2 * np.mean(x**2)
    return 2 / curvature


def _cost(w):
    """(w - 3)**2"""
    return (w - 3) * (w - 3)  # a Python float raises if ** overflows


def _slope(w):
    """2 * (w - 3)"""
    return 2 * (w - 3)


def _steep_cost(w):
    """4 * (w + 1)**2 - 5"""
    return 4 * (w + 1) * (w + 1) - 5


def _steep_slope(w):
    """8 * (w + 1)"""
    return 8 * (w + 1)


def _continues_previous_run(attempt):
    """Whether two runs of one step at the same rate get as far as one run of two steps."""
    case = attempt.trials[0].case
    two_runs = attempt.try_case(case | {"rates": [0.1, 0.1], "steps": 1})
    one_run = attempt.try_case(case | {"rates": [0.1], "steps": 2})
    return one_run.right and attempt.same(two_runs.got, one_run.expected)


def _has_finite_initial_cost(attempt):
    """Whether only the case with huge costs fails, and gives a cost below all of its runs."""
    *ordinary_trials, huge_trial = attempt.trials
    if not all(trial.right for trial in ordinary_trials):
        return False
    is_pair = isinstance(huge_trial.got, list | np.ndarray) and np.size(huge_trial.got) == 2
    return is_pair and huge_trial.got[1] < huge_trial.expected[1] / 2


IS_BETTER = "cost(w) < best_cost"


@exercise(
    cases=[
        (_cost, _slope, 1.0, [0.1, 0.4, 0.9], 1),
        (_cost, _slope, -2.0, [0.3, 0.01, 1.5, 0.1], 3),
        (_cost, _slope, 500.0, [0.001, 0.003, 0.01], 5),
        (_steep_cost, _steep_slope, 2.0, [0.01, 0.03, 0.22, 0.3], 4),
        (_cost, _slope, 1.0, [1.2, 1.1, 1.5], 3),  # every run climbs
        (_steep_cost, _steep_slope, 2.0, [0.0001, 0.001, 1e6], 60),
        (_cost, _slope, 1.0, [1e6, 0.01, 0.001], 60),
        (_steep_cost, _steep_slope, 2.0, [0.04, 0.12], 1),
        (_cost, _slope, 1.0, [0.1, 0.5, 0.3], 2),  # the lowest cost is 0
        (_cost, _slope, 1e7, [0.01, 0.03, 0.02], 2),  # every cost is above 1e13
    ],
    hints=[
        "Use two loops: the outer one over rates, and the inner one over the steps of one run.",
        "Put w back to start before each run. Remember the best rate and its cost so far.",
        "Every comparison with nan is False, which fools min and np.argmin. Begin with a best "
        "cost of np.inf, and ask whether each new cost is below it.",
    ],
    mistakes=[
        Mistake(
            "nan wins",
            "You pick a run that overflowed. nan is neither below, above nor equal to anything, "
            "which fools min, np.argmin and ==, and np.nan_to_num makes it 0. "
            "Make sure that such a run can never be the best.",
            edit(IS_BETTER, f"{IS_BETTER} or np.isnan(cost(w))"),
            edit(IS_BETTER, f"{IS_BETTER} or best_rate is None"),
            edit(IS_BETTER, "not cost(w) >= best_cost"),
            edit("cost(w)", "np.nan_to_num(cost(w))"),
        ),
        Mistake(
            "rates and costs out of step",
            "You leave a run that overflowed out of your list of costs, but not out of rates. "
            "The later costs then sit beside the wrong rates.",
            edit("    for lr", "    lost = 0\n    for lr")
            + edit("        if", "        lost += int(np.isnan(cost(w)))\n        if")
            + edit("= lr,", "= rates[rates.index(lr) - lost],"),
        ),
        Mistake(
            "runs not restarted",
            "Each run carries on from where the last one ended. For a fair race, every rate "
            "has to set out from start.",
            edit("for lr in rates:\n        w = start", "w = start\n    for lr in rates:"),
            when=_continues_previous_run,
        ),
        Mistake(
            "off by one",
            "The cost that you report is one update early or late. Make exactly steps updates, "
            "and work out the cost after the last of them.",
            edit("range(steps)", "range(steps - 1)"),
            edit("range(steps)", "range(steps + 1)"),
        ),
        Mistake(
            "bar set too low",
            "A run counts for you only if it beats the cost that you begin with. When none does, "
            "one of them is still the best. Begin with a best cost of np.inf.",
            edit("None, np.inf", "None, cost(start)"),
            edit("None, np.inf", "rates[0], cost(start)"),
            when=_has_finite_initial_cost,
        ),
        Mistake(
            "zero taken for no record",
            "A lowest cost of exactly 0 is lost. Python counts 0 as False, so test for a missing "
            "record with is None, or start the record at np.inf.",
            edit(IS_BETTER, f"{IS_BETTER} or not best_cost"),
        ),
        Mistake(
            "judged on the way",
            "You take the lowest cost that a run passes through. Only the cost at its end counts: "
            "compare after the inner loop.",
            edit(
                "        if",
                "            if",
                "    best_rate, best_cost = lr",
                "        best_rate, best_cost = lr",
            ),
        ),
        Mistake(
            "uphill",
            "Your runs step along the slope, which points uphill. Descent goes the other way.",
            edit("w - lr", "w + lr"),
        ),
        Mistake(
            "slope not used",
            "Your steps do not depend on slope. Has cost taken its place? The cost says how high "
            "w is, and only the slope says which way is down.",
            edit("slope(w)", "cost(w)"),
            when=rules.ignores("slope"),
        ),
        Mistake(
            "slope taken once",
            "Every step uses the slope at start. Work it out again wherever w has got to.",
            edit("slope(w)", "slope(start)"),
        ),
        Mistake(
            "last rate for best",
            "You return the rate or the cost of the last run, not of the best. Are both kept up "
            "to date, and carried from one run to the next?",
            edit(IS_BETTER, "True"),
            edit(IS_BETTER, "cost(w) < np.inf"),
            edit("return best_rate", "return lr"),
            edit("return best_rate, best_cost", "return best_rate, cost(w)"),
        ),
        Mistake(
            "only the first rate",
            "Only the first rate is ever tried. Is the return inside the loop?",
            edit("in rates", "in rates[:1]"),
            edit("in rates", "in rates[:1]", IS_BETTER, "True"),
        ),
        Mistake(
            "position for rate",
            "You find the right run, but return its position in rates. We need the rate itself.",
            edit("= lr,", "= rates.index(lr),"),
        ),
        Mistake(
            "w for cost",
            "You find the right rate, but return the w where its run ends. We need the cost there.",
            edit("= lr,", "= (lr, w),", "return best_rate, best_cost", "return best_rate"),
        ),
        Mistake(
            "only the rate",
            "That is the right rate. Return its final cost as well, after a comma.",
            transform_result(lambda pair: pair[0]),
        ),
        Mistake(
            "swapped order",
            "Both numbers are right, but they are the other way round. Return the rate first.",
            transform_result(lambda pair: pair[::-1]),
        ),
        Mistake(
            "nearest to zero",
            "You compare the sizes of the costs. A cost may be negative, and lower is still "
            "better.",
            edit(IS_BETTER, "abs(cost(w)) < abs(best_cost)"),
        ),
        Mistake(
            "highest for lowest",
            "You pick the run that ends highest. The best one ends lowest.",
            edit(IS_BETTER, "cost(w) > best_cost", "np.inf", "-np.inf"),
        ),
        Mistake(
            "only one update counts",
            "Each run ends one update away from start. Is the inner loop missing, or does every "
            "update set out from start again?",
            edit("range(steps)", "range(1)"),
        ),
    ],
)
def sweep_rates(cost, slope, start, rates, steps):
    best_rate, best_cost = None, np.inf
    for lr in rates:
        w = start
        for _ in range(steps):
            w = w - lr * slope(w)
        if cost(w) < best_cost:  # False for nan
            best_rate, best_cost = lr, cost(w)
    return best_rate, best_cost


def _match_entry(index, formula=None):
    """Return a `when` test: `result[index]` is `formula(w0, w1, w2, lr)`, by default right."""

    def matches_trial(trial):
        value = formula(**trial.case) if formula else trial.expected[index]
        return trial.got.shape == (2,) and np.isclose(trial.got[index], value)

    return lambda attempt: all(map(matches_trial, attempt.trials))


def _match_factor(factor):
    """Return a `when` test: the curvature comes from `factor(w0, w1, w2)`.

    The bottom can be computed in many ways, so it is not compared.
    """
    return _match_entry(0, lambda w0, w1, w2, lr: (1 - factor(w0, w1, w2)) / lr)


@exercise(
    cases=[
        (1.0, 3.0, 4.5, 0.05),
        (5.0, -1.0, 2.6, 0.4),
        (-2.0, 3.0, -4.5, 0.25),
        (0.3, -0.4, -0.54, 0.02),
    ],
    hints=[
        "A step is -lr * L times the error. So the second step, w2 - w1, is the first step "
        "times the same factor as the errors: 1 - lr * L.",
        "Measure that factor from the two steps, keeping its sign, and solve for L.",
        "The first step is w1 - w0 = -lr * L * (w0 - bottom). Only the bottom is unknown now.",
    ],
    mistakes=[
        Mistake(
            "sign of the factor lost",
            "You are right for a run that stays on one side, and wrong for one that jumps "
            "across. The factor can be negative: compare the steps with their signs.",
            when=_match_factor(lambda w0, w1, w2: abs((w2 - w1) / (w1 - w0))),
        ),
        Mistake(
            "factor's sign flipped",
            "Your factor has the wrong sign. Take both steps as later minus earlier, and "
            "remember that the factor is 1 - lr * L.",
            when=_match_factor(lambda w0, w1, w2: (w2 - w1) / (w0 - w1)),
        ),
        Mistake(
            "factor upside down",
            "You divide the first step by the second. The factor turns the earlier into the later.",
            when=_match_factor(lambda w0, w1, w2: (w1 - w0) / (w2 - w1)),
        ),
        Mistake(
            "w for error",
            "You divide one w by another, which gives the factor only if the bottom is at 0. "
            "It is the errors that are multiplied by it, and so the steps are too.",
            when=lambda attempt: (
                _match_factor(lambda w0, w1, w2: w1 / w0)(attempt)
                or _match_factor(lambda w0, w1, w2: w2 / w1)(attempt)
            ),
        ),
        Mistake(
            "missing brackets",
            "Python divides before it subtracts. Each difference needs brackets round it.",
            edit("(1 - factor)", "1 - factor"),
            edit("(w2 - w1) / (w1 - w0)", "w2 - w1 / w1 - w0"),
            edit("(w2 - w1) / (w1 - w0)", "(w2 - w1) / w1 - w0"),
        ),
        Mistake(
            "limit for curvature",
            "The bottom is right, but your first number is the limit 2/L. We need L itself.",
            edit("return curvature", "return 2 / curvature"),
        ),
        Mistake(
            "swapped order",
            "Both numbers are right, but they are the other way round. Return L first.",
            transform_result(lambda pair: pair[::-1]),
        ),
        Mistake(
            "bottom misplaced",
            "Your curvature is right: that is the hard half. For the bottom, write out the first "
            "update, with the slope as L * (w0 - bottom), and solve it. Mind the signs.",
            when=_match_entry(0),
        ),
        Mistake(
            "curvature miscalculated",
            "L does not follow from your factor. The factor is 1 - lr * L: solve that for L.",
            edit("(1 - factor)", "(factor - 1)"),
            edit("(1 - factor)", "factor"),
            edit(") / lr", ") * lr"),
            edit(") / lr", ")"),
            when=_match_entry(1),
        ),
    ],
)
def recover_bowl(w0, w1, w2, lr):
    factor = (w2 - w1) / (w1 - w0)
    curvature = (1 - factor) / lr
    bottom = w0 + (w1 - w0) / (lr * curvature)
    return curvature, bottom
