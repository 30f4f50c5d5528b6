from functools import lru_cache, partial
from itertools import product

import numpy as np
from gdlib.lessons.common.sample_mistakes import MISSED_SAMPLES

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise, slip
from gdlib.exercises.result_values import normalize_result
from gdlib.problems.function import central_differences

FLIPPED_SIGN_ADVICE = (
    "Your gradient has the wrong sign. A residual is prediction minus target; if you "
    "subtract the other way round, the chain rule brings out a minus sign. The gradient itself "
    "points uphill."
)
MISSING_2_ADVICE = "A factor of 2 is missing. Did the one from the square get lost?"
SUM_FOR_MEAN_ADVICE = (
    "You add up over the samples. The cost is a mean, so its gradient is a mean as well."
)
COST_FOR_GRADIENT_ADVICE = (
    "You return the cost, which says how high you are. The gradient holds its slopes."
)
NOT_RESET_ADVICE = "Each slope is added on top of the one before. Start each total from zero."
RUNNING_TOTAL = slip(lambda right: lambda *arguments: np.cumsum(right(*arguments)))

# mse_gradient. A shape error can be written in many ways, so the candidates are combinations of
# three parts: the residuals, their product with X, and the reduction of that product.

RESIDUALS = [lambda theta, X, y: X @ theta - y]
OUTER_RESIDUALS = [
    lambda theta, X, y: (X @ theta)[:, None] - y,
    lambda theta, X, y: X @ theta - y[:, None],
]
ELEMENTWISE_RESIDUALS = [
    lambda theta, X, y: X * theta - y,
    lambda theta, X, y: X * theta - y[:, None],
    lambda theta, X, y: X * theta[:, None] - y,
    lambda theta, X, y: X.T * theta - y,
]
MATRIX_PRODUCTS = [lambda X, r: X.T @ r, lambda X, r: r @ X]
ELEMENTWISE_PRODUCTS = [lambda X, r: X * r, lambda X, r: X.T * r]
COLUMN_PRODUCTS = [lambda X, r: X * r.reshape(-1, 1)]
NO_REDUCTION = [np.asarray]
REDUCTIONS = [np.asarray, np.ravel, np.sum, partial(np.sum, axis=0), partial(np.sum, axis=-1)]


def _match_combination(residual_forms, product_forms, reductions):
    """Return a `when` test: the answer behaves like one choice from each list, errors included."""

    def matches_trial(trial, compute_residuals, multiply, reduce):
        try:
            residuals = compute_residuals(**trial.case)
            candidate = reduce(multiply(trial.case["X"], residuals))
        except ValueError as error:
            if not trial.outcome.error:
                return False
            return ("broadcast" in str(trial.outcome.error)) == ("broadcast" in str(error))
        return _is_simple_multiple(trial.got, candidate, trial)

    def matches(attempt):
        if all(trial.got is None for trial in attempt.wrong):
            return False
        return any(
            all(matches_trial(trial, *combination) for trial in attempt.trials)
            for combination in product(residual_forms, product_forms, reductions)
        )

    return matches


def _is_simple_multiple(got, candidate, trial):
    """Whether `got` is `candidate`, but for a sign, a 2, or a mean in place of a sum."""
    if not isinstance(got, np.ndarray) or got.squeeze().shape != candidate.squeeze().shape:
        return False
    n, d = trial.case["X"].shape
    factors = np.outer([2, 1, -2, -1], 1 / np.array([1, n, d, n * n, n * d]))
    errors = np.abs(got.ravel() - np.outer(factors, candidate)).max(axis=1)
    return bool(errors.min() < 1e-6 * np.abs(got).max())


def _match_any(*tests):
    """Return a `when` test that passes if any of `tests` does."""
    return lambda attempt: any(test(attempt) for test in tests)


def _needs_column_argument(attempt):
    """Whether the answer makes one of theta and y a column, and works if the other is one too."""

    def is_fixed_by_column(trial, name):
        unscaled_gradient = trial.expected * len(trial.case["y"]) / 2
        if _is_simple_multiple(trial.got, unscaled_gradient, trial):
            return False
        retry = attempt.try_case(trial.case | {name: trial.case[name][:, None]})
        return _is_simple_multiple(retry.got, unscaled_gradient, trial)

    return any(
        all(is_fixed_by_column(trial, name) for trial in attempt.trials) for name in ("y", "theta")
    )


def _assumes_two_parameters(attempt):
    """Whether the answer is right for two parameters, and never gives more than two slopes."""

    def matches_trial(trial):
        if len(trial.expected) == 2:
            return trial.right
        has_two_slopes = isinstance(trial.got, np.ndarray) and np.count_nonzero(trial.got) == 2
        return has_two_slopes or "unpack" in str(trial.outcome.error)

    return all(map(matches_trial, attempt.trials))


def _returns_updated_theta(attempt):
    """Whether every result is theta - lr * gradient, for one positive lr."""
    first = attempt.trials[0]
    lr = (first.case["theta"] - first.got)[0] / first.expected[0]
    return lr > 0 and all(
        attempt.same(trial.case["theta"] - trial.got, lr * trial.expected)
        for trial in attempt.trials
    )


NO_2 = edit("return 2", "return 1")
NO_MEAN = edit(" / len(y)", "")
TARGET_FIRST = edit("X @ theta - y", "y - X @ theta")


def _make_case(theta, features, y):
    """Return `theta, X, y`, where X is `features` after a column of ones."""
    X = np.insert(np.array(features), 0, 1, axis=1)
    return np.array(theta, float), X, np.array(y)


@exercise(
    # The square tables let a slip with shapes give numbers, by which it can be recognised.
    cases=[
        _make_case([1, 2], [[1.0], [2.0], [4.0]], [2.0, 7.0, 4.0]),
        _make_case([0.5, -1.5], [[3.0], [-2.0]], [1.0, 2.5]),
        _make_case([0.3, -1.2], [[-1], [2], [4], [0], [7]], [3, 1, -2, 5, 2]),
        _make_case([-1, 0.5, 2], [[2.0, -1.0], [0.5, 3.0], [-1.5, 4.0]], [1.5, -2.0, 0.7]),
        _make_case([0.7, -0.4, 1.1], [[1.5, 2], [-3, 0.5], [2, 2], [4, -1]], [0.2, 1.9, -3.0, 2.4]),
        _make_case([2, -0.6, 0.9, 0.2], [[0.5, -2, 3], [1.5, 4, -1], [-3, 1, 2]], [-1.0, 2.2, 0.4]),
    ],
    tolerance=1e-6,
    ours=[gd.LeastSquares.gradient],
    hints=[
        "Start with the residuals: the predictions X @ theta, minus y. They have shape (N,).",
        "Slope j pairs column j of X with the residuals: multiply, take the mean, and double it.",
        "X.T has the columns of X as its rows, so one @ with the residuals does every sum at once.",
    ],
    mistakes=[
        Mistake("flipped sign", FLIPPED_SIGN_ADVICE, TARGET_FIRST),
        Mistake("missing 2", MISSING_2_ADVICE, NO_2),
        Mistake("sum for mean", SUM_FOR_MEAN_ADVICE, NO_MEAN),
        Mistake(
            "sum for mean, and missing 2",
            "The factor in front of your sums is missing. The square "
            "gives a 2, and the cost is a mean over the samples.",
            NO_MEAN + NO_2,
        ),
        Mistake(
            "flipped sign, and missing 2",
            "Your gradient points the wrong way, and is half as long as ours. A residual is "
            "prediction minus target. And did the 2 from the square get lost?",
            TARGET_FIRST + NO_2,
        ),
        Mistake(
            "divided by the number of features",
            "You divide by a count of the columns of X. The mean is over the samples, and "
            "each sample is a row. Which of the two numbers in X.shape is that?",
            *(edit("len(y)", count) for count in ("len(theta)", "(len(theta) - 1)", "X.size")),
            edit("len(y)", "len(theta)") + NO_2,
        ),
        Mistake(
            "divided by N twice",
            "Your gradient is N times too short. np.mean has already divided by N.",
            edit("len(y)", "len(y) ** 2"),
        ),
        Mistake(
            "cost for gradient",
            COST_FOR_GRADIENT_ADVICE,
            edit("X.T @", "residuals @") + NO_2,
            edit("X.T @", "np.tile(residuals, (len(theta), 1)) @") + NO_2,
        ),
        Mistake("total not reset", NOT_RESET_ADVICE, RUNNING_TOTAL),
        Mistake(
            "a column left out",
            "One column of X gets no slope from you. The column of ones is already in X, and "
            "is treated like any other.",
            edit("X.T", "X.T[1:]"),
            edit("X.T", "(X * (np.arange(len(theta)) > 0)).T"),
        ),
        Mistake(
            "residual not multiplied by x",
            "You use the residuals alone, which is right only for the intercept. A change in a "
            "weight moves a prediction x times as much, so the chain rule has one more factor.",
            when=_match_combination(
                RESIDUALS, [lambda X, r: r, lambda X, r: np.outer(r, X[0] ** 0)], REDUCTIONS
            ),
        ),
        Mistake(
            "elementwise for matrix product",
            "Where X meets the residuals, you multiply element by element. * lines up the last "
            "axes and adds nothing up. Each slope is a sum over the samples: a job for @.",
            when=_match_any(
                _match_combination(RESIDUALS, ELEMENTWISE_PRODUCTS[:1], REDUCTIONS),
                _match_combination(
                    RESIDUALS, ELEMENTWISE_PRODUCTS + COLUMN_PRODUCTS, REDUCTIONS[:2]
                ),
            ),
        ),
        Mistake(
            "elementwise for matrix product",
            "Your predictions multiply X and theta element by element, which leaves a table. "
            "A prediction is the sum along a row of that table: a job for @.",
            when=_match_combination(
                ELEMENTWISE_RESIDUALS, MATRIX_PRODUCTS + ELEMENTWISE_PRODUCTS, REDUCTIONS
            ),
        ),
        Mistake(
            "(n,1) minus (n,) broadcast to n×n",
            "One of your predictions and y is a column, of shape (n, 1), and the other is flat, "
            "of shape (n,). NumPy then takes every target from every prediction, and makes an "
            "n×n table. Print the shape of your residuals, and keep both arrays flat.",
            when=_match_any(
                _needs_column_argument,
                _match_combination(
                    OUTER_RESIDUALS, MATRIX_PRODUCTS + ELEMENTWISE_PRODUCTS, REDUCTIONS
                ),
            ),
        ),
        Mistake(
            "missing transpose",
            "A matrix product is the wrong way round, so it works only if X is square. X has a "
            "row for each sample. Write down the shapes on both sides of each @: the inner "
            "sizes must match.",
            when=_match_any(
                _match_combination(RESIDUALS, [lambda X, r: X @ r], NO_REDUCTION),
                _match_combination(
                    [lambda theta, X, y: theta @ X - y], MATRIX_PRODUCTS, NO_REDUCTION
                ),
            ),
        ),
        Mistake(
            "summed along the wrong axis",
            "You multiply the right numbers, but add up across the parameters. Add up over the "
            "samples only, so that one slope is left for each parameter.",
            when=_match_combination(RESIDUALS, COLUMN_PRODUCTS, [partial(np.sum, axis=1)]),
        ),
        Mistake(
            "all the slopes added together",
            "np.sum and np.mean add up every element, and leave one number. You need one for "
            "each parameter. The matrix product @ adds up over the samples only; * does not add.",
            when=_match_combination(RESIDUALS, COLUMN_PRODUCTS, [np.sum]),
        ),
        Mistake(
            "every residual meets every x",
            "Each residual should be multiplied by its own sample's x, and yours meets them all. "
            "Either you take a mean before multiplying, or an (n, 1) column times a flat (n,) "
            "array is broadcast to n×n.",
            when=_match_combination(
                RESIDUALS, [lambda X, r: r.sum() * X.sum(axis=0)], NO_REDUCTION
            ),
        ),
        Mistake(
            "residual still squared",
            "The square belongs to the cost. What is the derivative of r²?",
            when=_match_combination(
                [lambda theta, X, y: (X @ theta - y) ** 2], MATRIX_PRODUCTS, NO_REDUCTION
            ),
        ),
        Mistake(
            "theta for x",
            "You multiply the residuals by the parameters. The derivative of w * x by w is x.",
            when=_match_combination(
                [lambda theta, X, y: np.outer(X @ theta - y, theta)],
                [lambda X, r: r],
                REDUCTIONS[3:4],
            ),
        ),
        Mistake(
            "residual without its sign",
            "You drop the signs of the residuals. They say which way each prediction must move.",
            when=_match_combination(
                [lambda theta, X, y: abs(X @ theta - y)], MATRIX_PRODUCTS, NO_REDUCTION
            ),
        ),
        Mistake(
            "missing brackets",
            "A product reaches only one side of your subtraction. Python multiplies "
            "before it subtracts, so put the whole difference in brackets.",
            edit("@ residuals", "@ X @ theta - X.T @ y"),
            edit("@ residuals", "@ X @ theta - y"),
        ),
        Mistake(
            "floor division",
            "// rounds down to a whole number, so 2 // 3 is 0. Divide with a single /.",
            edit(" / ", " // "),
            NO_MEAN + edit("@ residuals", "@ residuals // len(y)"),
        ),
        Mistake(
            "a step for the gradient",
            "You return theta after a step downhill. That comes later: return the gradient alone.",
            when=_returns_updated_theta,
        ),
        Mistake(
            "only two parameters",
            "That is right for a line. But X may have any number of columns, each with a slope.",
            when=_assumes_two_parameters,
        ),
        *MISSED_SAMPLES,
    ],
)
def mse_gradient(theta, X, y):
    residuals = X @ theta - y
    return 2 / len(y) * X.T @ residuals


# numerical_gradient. An offset that is never undone barely changes the result, so the checker
# records where the cost is called. The student chooses h, so mistakes are tests and not edits.

ROUNDING_ERROR = 1e-14  # what adding h and taking it off again may leave behind
INVALID_OFFSET_LABEL = "but cost was called at theta plus"
INTEGER_CASE_INDEX = 3
SHARP_CASE_INDEX = 4


def _record_offsets(cost, theta, offsets):
    """Return `cost`, wrapped to append each argument minus `theta` to `offsets`.

    An argument of another shape appends NaN.
    """
    origin = np.array(theta, float)

    def recording_cost(point):
        point = np.asarray(point)
        offsets.append(point - origin if point.shape == origin.shape else origin * np.nan)
        return cost(point)

    return recording_cost


def _count_moved_parameters(offset):
    return int(np.count_nonzero(abs(offset) > ROUNDING_ERROR))


def _observe_gradient(function, cost, theta):
    """Return the gradient, and with it the first offset that moves several parameters, if any."""
    offsets = []
    result = normalize_result(function(_record_offsets(cost, theta, offsets), theta))
    invalid_offsets = [offset for offset in offsets if _count_moved_parameters(offset) > 1]
    if invalid_offsets and result is not None:
        return {"result": result, INVALID_OFFSET_LABEL: invalid_offsets[0]}
    return result


@lru_cache(maxsize=1)
def _collect_offsets(attempt):
    """Return the offsets from theta at which the answer calls the cost, on the second case."""
    case = attempt.trials[1].case
    offsets = []
    attempt.run_case(case | {"cost": _record_offsets(case["cost"], case["theta"], offsets)})
    return offsets


def _match_moved_counts(predicate):
    """Return a `when` test of the set of counts of parameters that the calls of cost move."""
    return lambda attempt: predicate(set(map(_count_moved_parameters, _collect_offsets(attempt))))


def _infer_h(attempt):
    """Return the largest offset, or NaN if the answer raises or never calls the cost."""
    sizes = [abs(offset).max() for offset in _collect_offsets(attempt)]
    return max(sizes) if sizes and not attempt.trials[1].outcome.error else np.nan


def _get_ordinary_trials(attempt):
    """Return the trials that neither integers nor a one-sided difference can fail."""
    return attempt.trials[:INTEGER_CASE_INDEX]


def _match_formula(*formulas):
    """Return a `when` test: each ordinary result is `formula(gradient, h, cost)`."""

    def matches(attempt):
        h = _infer_h(attempt)

        def matches_trial(trial, formula):
            cost = trial.case["cost"](trial.case["theta"])
            return attempt.same(trial.got, np.array(formula(trial.expected, h, cost)))

        return h > 0 and any(
            all(matches_trial(trial, formula) for trial in _get_ordinary_trials(attempt))
            for formula in formulas
        )

    return matches


def _truncates_h(attempt):
    """Whether an integer theta fails, and by more than a truncation of the result."""
    trial = attempt.trials[INTEGER_CASE_INDEX]
    if trial.right or trial.outcome.error or attempt.same(trial.got, np.trunc(trial.expected)):
        return False
    return all(trial.right for trial in _get_ordinary_trials(attempt))


def _is_one_sided(attempt):
    """Whether `_sharp_cost` fails: one-sided differences are off by 1e12 * h there."""
    if not all(trial.right for trial in _get_ordinary_trials(attempt)):
        return False
    return abs(attempt.trials[SHARP_CASE_INDEX].got[0]) > 10


def _quadratic_cost(theta):
    """theta[0]**2 + 5*theta[1]"""
    return theta[0] ** 2 + 5 * theta[1]


def _product_cost(theta):
    """theta[0] * theta[1] * theta[2] / 7"""
    return theta[0] * theta[1] * theta[2] / 7


def _oscillating_cost(theta):
    """1000 + sin(6*theta[0]) + theta[0]*theta[1]"""
    return 1000 + np.sin(6 * theta[0]) + theta[0] * theta[1]


def _sharp_cost(theta):
    """1e12*theta[0]**2 + 3*theta[0] + 2*theta[1]"""
    return 1e12 * theta[0] ** 2 + 3 * theta[0] + 2 * theta[1]


@exercise(
    cases=[
        (_quadratic_cost, np.array([3.0, 1.0])),
        (_product_cost, np.array([1.5, -2.0, 4.0])),
        (_oscillating_cost, np.array([0.0, 0.7])),
        (_product_cost, np.array([2, 5, -3])),
        (_sharp_cost, np.array([0.0, 1.0])),
    ],
    tolerance=0.01,  # any h from 0.01 down to 1e-9 will do
    ours=[gd.Function.gradient, central_differences],
    observe=_observe_gradient,
    hints=[
        "Loop over the positions j. Each pass calls cost twice, on a whole theta, for one slope.",
        "Make a fresh nudge in each pass: np.zeros(len(theta)), with h at position j.",
        "theta + nudge and theta - nudge are new arrays of floats. They lie 2 * h apart.",
    ],
    mistakes=[
        Mistake(
            "a nudge never undone",
            "When you nudge one parameter, an earlier one is still nudged, so that slope is "
            "measured in the wrong place. Start each pass from the original theta.",
            when=_match_moved_counts(lambda counts: counts >= {1, 2}),
        ),
        Mistake(
            "all nudged at once",
            "You nudge every parameter together, which gives the sum of the slopes. "
            "A partial derivative moves one parameter, and holds the others still.",
            when=_match_moved_counts(lambda counts: counts - {0} == {3}),
        ),
        Mistake(
            "cost of one parameter",
            "cost needs one whole theta. Pass it all the parameters, with just one of them nudged.",
            when=lambda attempt: (
                any(np.isnan(offset).all() for offset in _collect_offsets(attempt))
                and "ndex" in repr(attempt.trials[1].outcome.error)
            ),
        ),
        Mistake(
            "h for 2h",
            "Your slopes are twice ours. How far apart are theta + h and theta - h?",
            when=_match_formula(lambda g, h, J: 2 * g),
        ),
        Mistake(
            "2h for h",
            "Your slopes are half of ours: you divide by twice the distance between your two "
            "points. Is one of them theta itself, perhaps because -h only took back the +h?",
            when=_match_formula(lambda g, h, J: g / 2),
        ),
        Mistake(
            "flipped sign",
            "Every slope has the wrong sign. The rise is the cost ahead minus the cost behind.",
            when=_match_formula(lambda g, h, J: -g),
        ),
        Mistake(
            "missing brackets",
            "Python reads a / 2 * h as (a / 2) * h, and a - b / h as a - (b / h). "
            "Put the whole rise in brackets, and the whole run.",
            when=_match_formula(
                lambda g, h, J: g * h * h,
                lambda g, h, J: J + g * h - (J - g * h) / (2 * h),
                lambda g, h, J: J + g * h - J / h,
            ),
        ),
        Mistake(
            "costs added",
            "You add the two costs. The rise is the difference between them.",
            when=_match_formula(lambda g, h, J: np.full_like(g, J / h)),
        ),
        Mistake(
            "not divided by h",
            "That is only the rise. A slope is the rise divided by the distance that you moved.",
            when=_match_formula(lambda g, h, J: 2 * g * h, lambda g, h, J: g * h),
        ),
        Mistake(
            "only the first slope",
            "The first slope is right, and the rest never come. Is the return inside the loop?",
            when=_match_formula(
                lambda g, h, J: g[0],
                lambda g, h, J: g[:1],
                lambda g, h, J: g * (np.arange(len(g)) == 0),
            ),
        ),
        Mistake(
            "nudge scaled by theta",
            "You multiply a parameter by 1 + h, which moves it by h times its own size. "
            "Divide by the distance that it really moves, or simply add h.",
            when=lambda attempt: all(
                attempt.same(t.got, t.expected * t.case["theta"])
                for t in _get_ordinary_trials(attempt)
            ),
        ),
        Mistake(
            "only the last slope",
            "Only the last slope survives. Is the line that stores each slope inside the loop?",
            when=_match_formula(
                lambda g, h, J: g[-1],
                lambda g, h, J: g[-1:],
                lambda g, h, J: g * (np.arange(len(g)) == len(g) - 1),
            ),
        ),
        Mistake(
            "one slope for all",
            "Every parameter gets the same one's slope. Pass j should nudge position j, and "
            "store its slope at position j.",
            when=_match_formula(
                lambda g, h, J: np.full_like(g, g[0]), lambda g, h, J: np.full_like(g, g[-1])
            ),
        ),
        Mistake(
            "nudge lost",
            "You only ever call cost at theta itself. After up = theta and down = theta, all "
            "three names are one array, and the nudges cancel. Or h is so tiny that it is "
            "rounded away, or the nudged array is not the one that you pass.",
            when=lambda attempt: _infer_h(attempt) < 5e-16,
        ),
        Mistake(
            "h too small",
            "Your two costs are so alike that their difference is mostly rounding. Try h = 1e-5.",
            when=lambda attempt: _infer_h(attempt) < 5e-11,
        ),
        Mistake(
            "h too large",
            "Over so long a nudge the cost bends, and the chord is not the tangent. Try h = 1e-5.",
            when=lambda attempt: _infer_h(attempt) > 0.03 and not attempt.trials[2].right,
        ),
        Mistake(
            "integer theta swallows h",
            "Your function is right for floats. But an array of integers cannot hold 2 + h: it "
            "drops the fraction without a word, and so does a copy or np.zeros_like of it. "
            "Make sure that the array you write h into holds floats.",
            when=_truncates_h,
        ),
        Mistake(
            "one-sided difference",
            "You compare a nudged cost with the cost at theta itself, which goes wrong where the "
            "ground bends sharply. A central difference nudges both ways, and divides by 2 * h.",
            when=_is_one_sided,
        ),
    ],
)
def numerical_gradient(cost, theta):
    h = 1e-5
    gradient = np.zeros(len(theta))
    for j in range(len(theta)):
        nudge = np.zeros(len(theta))
        nudge[j] = h
        gradient[j] = (cost(theta + nudge) - cost(theta - nudge)) / (2 * h)
    return gradient


@exercise(
    cases=[
        (np.array([3.0, 0.5]), np.array([1.0, 2.0]), np.array([2.0, 0.5])),
        (np.array([60.0, 0.2]), np.array([0, 5, 10]), np.array([70, 41, 26])),
        (np.array([-2.5, 1.3]), np.array([0.2, 0.7, 1.5, 3.0]), np.array([-1.0, 0.4, -0.6, 0.1])),
    ],
    tolerance=1e-6,
    hints=[
        "As for a line, each slope is the mean of 2 × residual × (the prediction's derivative).",
        "For a, the exponential is only a constant factor. For k, use the chain rule once more: "
        "the derivative of exp(u) is exp(u) times the derivative of u.",
    ],
    mistakes=[
        Mistake("flipped sign", FLIPPED_SIGN_ADVICE, edit("a * decay - y", "y - a * decay")),
        Mistake(
            "missing 2",
            MISSING_2_ADVICE,
            *(edit(f"{suffix} = 2 *", f"{suffix} =") for suffix in ("", "a", "k")),
        ),
        Mistake("sum for mean", SUM_FOR_MEAN_ADVICE, edit("np.mean", "np.sum")),
        Mistake(
            "lost minus sign",
            "The slope for k has the wrong sign. Does a larger k raise exp(-k t), or lower it?",
            edit("* -t", "* t"),
        ),
        Mistake(
            "inner derivative",
            "For k, the chain rule also needs the derivative of the exponent, -k t. "
            "It is k that moves here, and t that stands still.",
            *(edit("* -t", f"* {inner}") for inner in ("1", "-1", "-k", "-k * t")),
        ),
        Mistake(
            "lost factor a",
            "The slope for k lacks a factor a. A constant that multiplies a function "
            "multiplies its derivative too.",
            edit("* a * decay", "* decay"),
        ),
        Mistake(
            "lost exponential",
            "A slope lacks the factor exp(-k t). Both derivatives of a exp(-k t) contain it.",
            edit("* decay)", ")"),
            edit("residuals * decay", "residuals"),
            edit("* a * decay", "* a"),
        ),
        Mistake(
            "a in both slopes",
            "The slope for a has a factor a too many. The derivative of a times a constant is "
            "just that constant.",
            edit("residuals * decay", "residuals * decay * a"),
        ),
        Mistake(
            "growing exponential",
            "Your tea gets hotter. The exponent is -k * t, with a minus sign.",
            edit("(-k", "(k"),
            edit("(-k", "(k", "* -t", "* t"),
        ),
        Mistake(
            "mean taken too soon",
            "Multiply each residual by its own sample's derivative first, and then take the mean.",
            edit("residuals * ", "residuals.mean() * "),
        ),
        Mistake(
            "residual left out",
            "You differentiate the prediction, not the cost. The square brings in the residual.",
            edit("residuals * ", ""),
            edit("residuals * ", "", "2 * ", ""),
        ),
        Mistake(
            "residual still squared",
            "The square belongs to the cost. What is the derivative of r²?",
            edit("residuals * ", "residuals**2 * "),
        ),
        Mistake(
            "missing brackets",
            "Python multiplies before it subtracts. Put the whole residual in brackets.",
            edit("residuals * ", "a * decay - y * "),
        ),
        Mistake("total not reset", NOT_RESET_ADVICE, RUNNING_TOTAL),
        Mistake(
            "swapped order",
            "Your two slopes are the other way round. The one for a comes first.",
            edit("slope_a, slope_k", "slope_k, slope_a"),
        ),
        *MISSED_SAMPLES,
    ],
)
def cooling_gradient(theta, t, y):
    a, k = theta
    decay = np.exp(-k * t)
    residuals = a * decay - y
    slope_a = 2 * np.mean(residuals * decay)
    slope_k = 2 * np.mean(residuals * -t * a * decay)
    return np.array([slope_a, slope_k])
