import numpy as np
from gdlib.lessons.common.crashes import CRASHES
from gdlib.lessons.common.sample_mistakes import MISSED_SAMPLES

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise, slip

HIGHEST_COST_ADVICE = (
    "You find the highest cost. The best place is the one where the cost is lowest."
)
MIN_FOR_ARGMIN_ADVICE = (
    "That is the lowest cost, the min. We need the place where it is: the argmin."
)


def _divide_inside_loop(losses):
    """A wrong mean that divides its running total at every loss."""
    total = 0
    for loss in losses:
        total = (total + loss) / len(losses)
    return total


@exercise(
    cases=[
        (np.array([1.0, 2.0]), np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([2.0, 1, 1])),
        (np.array([2, -1]), np.array([[1, -2], [1, 1], [1, 3], [1, 5]]), np.array([1, 3, 4, -2])),
        (
            np.array([0.5, -1.5, 2.0]),
            np.array([[1, 0.5, 2], [1, -1, 0.3], [1, 2, -1], [1, 3, 1.5], [1, -2.5, 4]]),
            np.array([1.2, -0.7, 2.9, 6.1, 0.4]),
        ),
    ],
    ours=[gd.LeastSquares.cost],
    hints=[
        "Go in the order of the formula: predictions, residuals, losses, and last their mean.",
        "X @ theta gives one prediction for each sample, in an array shaped like y.",
    ],
    mistakes=[
        Mistake(
            "sum for mean",
            "You add the losses up, so more data would make the same line look worse. "
            "The cost is their mean.",
            edit("np.mean", "np.sum"),
        ),
        Mistake(
            "factor of one half",
            "You halve the cost. Some courses put ½ in front; this one does not.",
            edit("return ", "return 0.5 * "),
        ),
        Mistake(
            "square of the mean",
            "You combine the residuals first and square afterwards, so misses above and below "
            "cancel. Each needs squaring on its own.",
            edit("**2)", ") ** 2"),
            edit("residuals**2", "residuals.sum() ** 2 / len(y)"),
        ),
        Mistake(
            "absolute error",
            "You drop the signs of the residuals. That is a fair cost, but ours squares them.",
            edit("residuals**2", "abs(residuals)"),
        ),
        Mistake(
            "no reduction",
            "You return a number for each sample. The cost is one number for them all.",
            edit("np.mean", ""),
            edit("np.mean", "1 / len(y) * "),
        ),
        Mistake(
            "not squared",
            "Your residuals are never squared, so they can cancel. A power takes two stars.",
            *(edit("**2", f" * {factor}") for factor in (1, -1, 2, -2)),
        ),
        Mistake(
            "root taken",
            "You take a square root. The mean squared error has none.",
            edit("**2)", "**2) ** 0.5"),
            edit("np.mean(residuals**2)", "np.linalg.norm(residuals) / len(y)"),
        ),
        Mistake(
            "divided by the wrong count",
            "Divide the sum of the losses, just once, by the number of samples: the rows of X.",
            *(
                edit("np.mean", f"1 / {count} * np.sum")
                for count in ("len(theta)", "X.size", "(len(y) - 1)", "len(y) ** 2")
            ),
        ),
        Mistake(
            "divided inside the loop",
            "You divide the running total again and again. Divide once, after the loop has ended.",
            edit("np.mean", "_divide_inside_loop"),
        ),
        Mistake(
            "multiplied by the count",
            "You multiply by the number of samples. Python reads 1 / 2 * n as (1 / 2) * n. "
            "Our cost is the sum divided by n, with no ½.",
            *(edit("np.mean", f"len(y) / {k} * np.sum") for k in (1, 2)),
        ),
        Mistake(
            "intercept left out",
            "Your predictions leave out theta[0]. It goes with the column of ones.",
            edit("X @ theta", "X[:, 1:] @ theta[1:]"),
        ),
        Mistake(
            "elementwise for matrix product",
            "X * theta is a table. A prediction is the sum along one of its rows: a job for @.",
            edit("X @ theta", "X.T * theta[:, None]"),
        ),
        Mistake(
            "square in the wrong place",
            "You square before you subtract. It is the whole residual that is squared: "
            "look at your brackets.",
            edit("**2", "", "- y", "- y**2"),
            edit("**2", "", "X @ theta - y", "(X @ theta) ** 2 - y**2"),
            edit("**2", "", "X @ theta - y", "y - (X @ theta) ** 2"),
        ),
        Mistake(
            "missing brackets",
            "In y - b + w * x, only b is subtracted. Put the whole prediction in brackets.",
            edit("X @ theta", "2 * theta[0] - X @ theta"),
        ),
        Mistake(
            "column minus row",
            "A shape (n, 1) minus a shape (n,) is broadcast to n × n, so every prediction meets "
            "every target. Print the shape of your residuals.",
            edit("- y", "- y[:, None]"),
        ),
        Mistake(
            "only two parameters",
            "Right for a line, but X may have more than two columns. Let @ deal with all of them.",
            edit("X @ theta", "X[:, :2] @ theta[:2]"),
        ),
        Mistake(
            "variance of the residuals",
            "You measure how far the residuals are from their own mean, so a line that misses "
            "every target by the same amount would cost nothing. Measure them from zero.",
            edit("np.mean(residuals**2)", "np.var(residuals)"),
        ),
        Mistake(
            "prediction not reset",
            "Each prediction is added on top of the one before. Start it from zero for each row.",
            edit("X @ theta", "np.cumsum(X @ theta)"),
        ),
        Mistake(
            "intercept added twice",
            "The column of ones in X already brings in theta[0], and you add it again.",
            edit("X @ theta", "theta[0] + X @ theta"),
        ),
        *MISSED_SAMPLES,
        *CRASHES,
    ],
)
def mse_cost(theta, X, y):
    residuals = X @ theta - y
    return np.mean(residuals**2)


def _isotropic_cost(b, w):
    """(b - 2)**2 + (w - 4)**2 + 1"""
    return (b - 2) ** 2 + (w - 4) ** 2 + 1


def _negative_cost(b, w):
    """(b + 2*w - 1)**2 + 0.3*(w - 1.6)**2 - 50"""
    return (b + 2 * w - 1) ** 2 + 0.3 * (w - 1.6) ** 2 - 50


def _huge_cost(b, w):
    """1e12 * (3 + sin(3*b) + cos(b + 2*w))"""
    return 1e12 * (3 + np.sin(3 * b) + np.cos(b + 2 * w))


def _zero_minimum_cost(b, w):
    """(b - 2)**2 + (w - 4)**2"""
    return (b - 2) ** 2 + (w - 4) ** 2


def _tiny_cost(b, w):
    """1e-6 * ((b - 2)**2 + (w - 4)**2 + 1)"""
    return 1e-6 * _isotropic_cost(b, w)


def _swap_indices(best, b_values, w_values):
    """Return the b at the index of the best w, and the w at the index of the best b."""
    b_index = list(b_values).index(best[0])
    w_index = list(w_values).index(best[1])
    return b_values[w_index], w_values[b_index]


def _has_low_initial_minimum(attempt):
    """Whether the answer is right once every cost is made negative, which moves no minimum."""

    def make_negative(cost):
        return lambda b, w: -1 / (100 + cost(b, w))

    cases = [trial.case | {"cost": make_negative(trial.case["cost"])} for trial in attempt.trials]
    # Any other use of the cost's sign would fail on the second case, whose costs are negative.
    return attempt.trials[1].right and all(attempt.try_case(case).right for case in cases)


@exercise(
    cases=[
        (_isotropic_cost, np.array([0.0, 2.0, 5.0]), np.array([4.0, 7.0])),
        (_negative_cost, np.array([1.0, -0.5, -2.0, -3.5]), np.array([0.0, 0.7, 1.5, 2.4, 3.0])),
        (_huge_cost, np.array([-1.0, 0.5, 1.5]), np.array([-2.0, -1.0, 0.2, 0.9, 2.0])),
        (_isotropic_cost, np.array([-1.0, 0.5, 1.5]), np.array([1.0, 2.0, 3.0])),
        (_isotropic_cost, np.array([2.5, 4.0]), np.array([4.5, 6.0])),
        (_isotropic_cost, np.array([0.0, 1.8]), np.array([0.0, 1.0, 2.0, 3.9, 6.0])),
        (_zero_minimum_cost, np.array([0.0, 2.0, 5.0]), np.array([1.0, 4.0, 6.0])),
        (_tiny_cost, np.array([0.0, 1.5, 5.0]), np.array([1.0, 3.5, 6.0])),
    ],
    hints=[
        "Put a loop over w_values inside a loop over b_values, so that every pair gets a turn.",
        "Remember two things as you go: the lowest cost so far, and the pair that gave it.",
    ],
    mistakes=[
        Mistake(
            "highest cost", HIGHEST_COST_ADVICE, edit("np.inf", "-np.inf", "< lowest", "> lowest")
        ),
        Mistake("min for argmin", MIN_FOR_ARGMIN_ADVICE, edit("return best", "return lowest")),
        Mistake(
            "cost returned too",
            "Return just the pair b, w, without its cost.",
            *(
                edit("return best", f"return {result}")
                for result in ("best, lowest", "*best, lowest", "lowest, best", "lowest, *best")
            ),
        ),
        Mistake(
            "nearest to zero",
            "You look for the cost that is nearest to zero. A negative cost is lower still.",
            edit("cost(b, w)", "abs(cost(b, w))"),
        ),
        Mistake(
            "diagonal only",
            "You pair the first b with the first w, the second with the second, and so on. "
            "Each b has to meet every w.",
            edit("in w_values", "in w_values[: len(b_values)][b_values[: len(w_values)] == b]"),
        ),
        Mistake(
            "always the last pair",
            "You return the last pair tried. When a pair beats the record, do you note both the "
            "pair and its cost? And is it the noted pair that you return?",
            edit("return best", "return b, w"),
        ),
        Mistake(
            "stops early",
            "You never get past the first b. Is there a return inside a loop?",
            edit("in b_values", "in b_values[:1]"),
            edit("_values:", "_values[:1]:"),
        ),
        Mistake(
            "record reset",
            "You return the best pair for the last b only. Does each b start the record afresh?",
            edit("in b_values", "in b_values[-1:]"),
        ),
        Mistake(
            "values left out",
            "You never try some of the values. Check where each loop starts and ends: the two "
            "arrays may differ in length.",
            edit("_values:", "_values[:-1]:"),
            edit("_values:", "_values[1:]:"),
            edit("in w_values", "in w_values[np.arange(len(b_values))]"),
        ),
        Mistake(
            "one parameter at a time",
            "You settle one parameter, then the other. The best w depends on b, so try every pair.",
            edit("in b_values", "in [min(b_values, key=lambda b: cost(b, w_values[0]))]"),
            edit("in w_values", "in [min(w_values, key=lambda w: cost(b_values[0], w))]"),
        ),
        Mistake(
            "swapped order",
            "Your b and w are the other way round. b comes first, in cost(b, w) and in the result.",
            slip(lambda right: lambda *arguments: right(*arguments)[::-1]),
            edit("cost(b, w)", "cost(w, b)"),
        ),
        Mistake(
            "rows and columns mixed up",
            "You look up b at the position of the best w, and w at that of the best b.",
            edit("return best", "return _swap_indices(best, b_values, w_values)"),
        ),
        Mistake(
            "compared with the last cost",
            "You compare each cost with the one before it. Change a record only if it is beaten.",
            edit(
                "best, lowest = (b, w), cost(b, w)", "best = b, w\n            lowest = cost(b, w)"
            ),
        ),
        Mistake(
            "positions for values",
            "You return the positions of the best values. We need the values themselves.",
            edit("= (b, w)", "= (list(b_values).index(b), list(w_values).index(w))"),
        ),
        Mistake(
            "zero taken for no record",
            "A lowest cost of exactly 0 is lost. Python counts 0 as False, so test for a missing "
            "record with is None, or start the record at np.inf.",
            edit("if cost", "if not lowest or cost"),
        ),
        Mistake(
            "record starts too low",
            "When every cost is high, none beats the record that you start with. "
            "Start with one that any cost will beat.",
            when=_has_low_initial_minimum,
        ),
    ],
)
def best_on_grid(cost, b_values, w_values):
    best, lowest = None, np.inf
    for b in b_values:
        for w in w_values:
            if cost(b, w) < lowest:
                best, lowest = (b, w), cost(b, w)
    return best


def _cost_1d(theta):
    """(theta[0] - 1.4)**2"""
    return (theta[0] - 1.4) ** 2


def _cost_2d(theta):
    """(theta[0] + 2*theta[1] - 1.3)**2 + 0.1*(theta[0] - 2.9)**2"""
    return (theta[0] + 2 * theta[1] - 1.3) ** 2 + 0.1 * (theta[0] - 2.9) ** 2


def _cost_3d(theta):
    """(theta[0] - 0.8)**2 + (theta[1] + 0.3)**2 + (theta[2] - 2.2)**2"""
    return (theta[0] - 0.8) ** 2 + (theta[1] + 0.3) ** 2 + (theta[2] - 2.2) ** 2


def _cost_4d(theta):
    """sum((theta - 0.7)**2)"""
    return np.sum(np.subtract(theta, 0.7) ** 2)


def _negative_cost_1d(theta):
    """(theta[0] - 1.4)**2 - 5"""
    return _cost_1d(theta) - 5


def _huge_cost_1d(theta):
    """1e12 * (1 + (theta[0] - 1.4)**2)"""
    return 1e12 * (1 + _cost_1d(theta))


@exercise(
    cases=[
        (_cost_1d, np.array([0.0]), np.array([4.0]), 5, 1),
        (_cost_1d, np.array([0.0]), np.array([4.0]), 5, 2),
        (_cost_1d, np.array([2.0]), np.array([6.0]), 5, 2),
        (_cost_1d, np.array([-3.0]), np.array([1.0]), 5, 2),
        (_cost_1d, np.array([0.5]), np.array([3.5]), 4, 2),
        (_cost_2d, np.array([-4.0, -2.0]), np.array([4.0, 2.0]), 5, 3),
        (_cost_3d, np.array([-1.0, -2.0, 0.0]), np.array([2.0, 3.0, 7.0]), 4, 2),
        (_cost_4d, np.zeros(4), np.array([1.0, 2.0, 3.0, 4.0]), 4, 2),
        # Each of the five rounds moves the best point, so none can be skipped or repeated.
        (_negative_cost_1d, np.array([-2.0]), np.array([7.0]), 4, 5),
        (_huge_cost_1d, np.array([0.0]), np.array([4.0]), 5, 2),
    ],
    ours=[gd.coarse_to_fine],
    hints=[
        "Get one round right first. Make a list that holds one np.linspace for each parameter.",
        "itertools.product(*that_list) gives each combination as a tuple. Keep the cheapest.",
        "The spacing is an array, one for each parameter. np.maximum and np.minimum compare two "
        "arrays entry by entry, which keeps the new box inside the old.",
    ],
    mistakes=[
        Mistake("highest cost", HIGHEST_COST_ADVICE, edit("argmin", "argmax")),
        Mistake("min for argmin", MIN_FOR_ARGMIN_ADVICE, edit("return best", "return cost(best)")),
        Mistake(
            "never zooms",
            "You return the best of the first grid. Does each round use the new box, and is the "
            "return outside the loop?",
            edit("range(rounds)", "range(1)"),
        ),
        Mistake(
            "diagonal only",
            "You try only the diagonal of the box, where all the parameters rise together. "
            "Each value of one has to meet every value of the others.",
            edit("itertools.product", "zip"),
        ),
        Mistake(
            "leaves the box",
            "When the best point is on an edge, your next box reaches outside the one just "
            "searched. Cut it back, at both ends.",
            edit("np.maximum(low, ", "(", "np.minimum(high, ", "("),
            edit("np.maximum(low, ", "("),
            edit("np.minimum(high, ", "("),
            edit("import itertools", "import itertools; first = low, high")
            + edit("imum(low", "imum(first[0]", "imum(high", "imum(first[1]"),
        ),
        Mistake(
            "min and max swapped",
            "Your box never shrinks. The new low is the larger of its two candidates, and the "
            "new high is the smaller.",
            edit("maximum(low", "minimum(low", "minimum(high", "maximum(high"),
        ),
        Mistake(
            "wrong spacing",
            "Your new box should reach just to the best point's neighbours. "
            "How many gaps lie between five points?",
            *(edit("(points - 1)", divisor) for divisor in ("points", "(points + 1)")),
            edit("(points - 1)", "(points - 1) / 2"),
            edit("(points - 1)", "points - 1"),
        ),
        Mistake(
            "spacing not renewed",
            "You keep the first round's spacing. Work it out again for each new box.",
            edit("import itertools", "import itertools; width = high - low")
            + edit("(high - low)", "width"),
        ),
        Mistake(
            "spacing from the new low",
            "You change low, and then use it to work out high. Find the spacing before either.",
            edit("np.maximum(low, best - spacing)", "(low := np.maximum(low, best - spacing))")
            + edit("best + spacing", "best + (high - low) / (points - 1)"),
        ),
        Mistake(
            "middle of the box",
            "You return the middle of the last box. On an edge, that is not the best point.",
            edit("return best", "return (low + high) / 2"),
        ),
        Mistake(
            "one spacing for all",
            "You use one parameter's spacing for all of them. Each has a spacing of its own.",
            *(edit("(high - low)", f"(high - low)[{j}]") for j in (0, -1)),
        ),
        Mistake(
            "end left out",
            "Your grid stops short of high. Unlike np.arange, np.linspace includes both ends.",
            edit("b, points)", "b, points, endpoint=False)", "(points - 1)", "points"),
            edit("b, points)", "b, points)[:-1]"),
        ),
        Mistake(
            "off by one",
            "You make one round too many or too few. The first grid counts as a round.",
            edit("range(rounds)", "range(rounds + 1)"),
            edit("range(rounds)", "range(rounds - 1)"),
            edit("range(rounds)", "range(max(1, rounds - 1))"),
        ),
        Mistake(
            "nearest to zero",
            "You look for the cost that is nearest to zero. A negative cost is lower still.",
            edit("cost(theta)", "abs(cost(theta))"),
        ),
        Mistake(
            "best of an earlier round",
            "You carry the record over from round to round. That is a sensible method too, but "
            "here each round should choose among its own points.",
            edit("list(itertools", "([best] if _ else []) + list(itertools"),
        ),
    ],
)
def zoom_search(cost, low, high, points, rounds):
    import itertools

    for _ in range(rounds):
        values = [np.linspace(a, b, points) for a, b in zip(low, high)]
        thetas = np.array(list(itertools.product(*values)))
        best = thetas[np.argmin([cost(theta) for theta in thetas])]
        spacing = (high - low) / (points - 1)
        low, high = np.maximum(low, best - spacing), np.minimum(high, best + spacing)
    return best
