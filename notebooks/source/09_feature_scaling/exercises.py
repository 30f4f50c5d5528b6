"""Feature scaling."""

from functools import partial

import numpy as np
from gdlib.lessons.common.crashes import CRASHES
from gdlib.lessons.common.wrong_versions import build_subset_mistake, transform_result

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise
from gdlib.exercises.result_values import normalize_result

SAMPLE_DEVIATION_ADVICE = (
    "Your deviation divides by N - 1, as pandas and the statistics module do. That is a sound "
    "convention, but ours divides by N, like np.std."
)
WRONG_AXIS_ADVICE = (
    "Your statistics mix different features: they run along a row, or over the whole "
    "table. Each column needs a mean and a deviation of its own. Check the axis."
)
RATIO = "eigenvalues.max() / eigenvalues.min()"


@exercise(
    cases=[
        (np.array([[1.0, 0], [1, 1], [1, 5]]),),
        (np.array([[1, 0.1], [1, -0.4], [1, 0.7], [1, 0.3]]),),
        (np.array([[1, 2, -1], [1, 0.5, 3], [1, -4, 2], [1, 6, 0], [1, 1, 1.5]]),),
        (np.array([[1, 2, 0, -1], [1, -1, 3, 0], [1, 0, 1, 4], [1, 5, -2, 2], [1, 1, 1, 0.5]]),),
    ],
    ours=[gd.LeastSquares.condition_number.fget],
    hints=[
        "First build the Hessian, 2/N times XᵀX. It has a row and a column for each column of X.",
        "Its eigenvalues are the curvatures. There may be more than two: you need the extremes.",
    ],
    mistakes=[
        Mistake(
            "upside down",
            "That is the flattest curvature over the steepest. κ is never below 1.",
            transform_result(lambda kappa: 1 / kappa),
        ),
        Mistake(
            "diagonal for eigenvalues",
            "You compare entries of the Hessian. Its diagonal holds the curvatures along the "
            "parameters' own axes, but a tilted ravine runs between those: only the eigenvalues "
            "see it.",
            edit("np.linalg.eigvalsh", "np.diag"),
            edit("np.linalg.eigvalsh", ""),
        ),
        Mistake(
            "square root of κ",
            "Yours is the square root of ours. That is the condition number of X itself, and how "
            "much longer the ovals are than wide. We want the ratio of the Hessian's curvatures.",
            transform_result(np.sqrt),
        ),
        Mistake(
            "not the extremes",
            "You pick eigenvalues by position, and those are not always the largest and the "
            "smallest. There may be more than two, and np.linalg.eig does not sort them.",
            edit(".max()", "[1]"),
            *(
                edit("eigvalsh", "eigvals", ".max()", f"[{i}]", ".min()", f"[{j}]")
                for i, j in [(0, 1), (1, 0), (0, -1), (-1, 0)]
            ),
        ),
        Mistake(
            "only two columns",
            "You are right for a line, but leave out any further columns. Build the Hessian from "
            "the whole of X.",
            edit("X.T @ X", "X[:, :2].T @ X[:, :2]"),
        ),
        Mistake(
            "column of ones left out",
            "The intercept is a parameter too, so its column belongs in the Hessian.",
            edit("X.T @ X", "X[:, 1:].T @ X[:, 1:]"),
        ),
        Mistake(
            "a curvature of zero",
            "Your matrix has an eigenvalue of 0, up to rounding. Did you form X @ X.T in place of "
            "X.T @ X, or add a column of ones that X already has?",
            when=lambda attempt: all(
                t.got.shape == () and abs(t.got) > 1e12 for t in attempt.trials
            ),
        ),
        Mistake(
            "no ratio",
            "κ says how many times steeper the steepest direction is than the flattest. "
            "Your eigenvalues are right, but you do not divide one by the other.",
            edit(RATIO, "eigenvalues.max()"),
            edit(RATIO, "eigenvalues"),
            edit("() / ", "() - "),
        ),
        *CRASHES,
    ],
    tolerance=1e-6,
)
def hessian_condition(X):
    eigenvalues = np.linalg.eigvalsh(2 / len(X) * X.T @ X)
    return eigenvalues.max() / eigenvalues.min()


# A constant column may come out as anything up to this many times its largest input.
MAX_GROWTH = 100
# Below this deviation, a small number added to it changes the result.
SMALL_DEVIATION = 1e-3


def _observe_scaled(function, X_train, X_new):
    """Return the result, with any moderate number in a constant column replaced by ours.

    Right answers differ in such a column.
    """
    is_constant = np.ptp(X_train, axis=0) == 0
    centred = X_new - X_train[0]
    largest_input = np.abs(np.vstack([X_train, X_new])).max(axis=0, initial=1)
    result = normalize_result(function(X_train, X_new))
    if isinstance(result, np.ndarray) and result.shape == X_new.shape:
        is_moderate = abs(result) < MAX_GROWTH * largest_input
        return np.where(is_constant & is_moderate, centred, result)
    return result


def _is_ordinary(case):
    """Whether no column of the case is constant, or has a small deviation."""
    return case["X_train"].std(axis=0).min() > SMALL_DEVIATION


def _is_nearly_right_on_ordinary_cases(attempt):
    """Whether those results are within 2%, and leave the arguments unchanged."""
    ordinary_trials = [trial for trial in attempt.trials if _is_ordinary(trial.case)]
    return all(
        not trial.outcome.changed
        and np.shape(trial.got) == trial.expected.shape
        and np.allclose(trial.got, trial.expected, rtol=0.02)
        for trial in ordinary_trials
    )


def _has_tiny_divisor(attempt):
    """Whether the formula is right, but a constant column comes out huge, yet finite."""
    results = [trial.got for trial in attempt.wrong if not _is_ordinary(trial.case)]
    if attempt.errors or not results or not _is_nearly_right_on_ordinary_cases(attempt):
        return False
    largest = np.max([abs(result).max() for result in results])
    return MAX_GROWTH < largest < 1e100  # np.nan_to_num turns infinity into 1.8e308


def _distorts_small_deviation(attempt):
    """Whether the formula is right, and every failure is in a case with no constant column."""
    if attempt.errors or not _is_nearly_right_on_ordinary_cases(attempt):
        return False
    has_constant_column = any(not np.ptp(t.case["X_train"], axis=0).all() for t in attempt.wrong)
    return not has_constant_column and all(np.isfinite(t.got).all() for t in attempt.wrong)


# A wrong formula is named with or without care for a constant column.
_build_scaling_mistake = partial(build_subset_mistake, _is_ordinary)
UNGUARDED = edit("np.where(constant, 1, deviation)", "deviation")
MEAN_OF_NEW = edit("X_train.mean", "X_new.mean")
DEVIATION_OF_NEW = edit("X_train.std", "X_new.std")


def _replace_axis(arguments):
    """Return edits that put `arguments` for `axis=0`: in both statistics, and in each alone."""
    mean = edit("mean(axis=0", f"mean({arguments}")
    deviation = edit("std(axis=0", f"std({arguments}")
    return mean + deviation, mean, deviation


@exercise(
    cases=[
        (np.array([[1.0, 10], [5, 50]]), np.array([[7.0, 20], [2, 90]])),
        (np.array([[1.0, 10], [5, 50], [9, 24]]), np.array([[3.0, 70], [13, 30]])),
        # Square, so that statistics of the rows give a result to recognise, rather than a crash.
        (
            np.array([[2.0, 30, -4], [8, 10, 1], [5, 80, 9]]),
            np.array([[1.0, 40, 6], [9, 25, -7], [4, 5, 2]]),
        ),
        (
            np.array([[0.2, -300], [1.4, 100], [0.9, 450], [1.9, -250]]),
            np.array([[2.5, 60], [0.7, -410], [1.3, 200]]),
        ),
        # Repeated values, and new ones many deviations away.
        (np.array([[3.0, 1], [3, 6], [8, 2], [3, 1]]), np.array([[60.0, 4], [5, -40]])),
        (np.array([[4.0, 0], [10, 0], [19, 0]]), np.array([[7.0, 0], [23, 0]])),
        (np.array([[5.0, 4], [5, 10], [5, 19]]), np.array([[5.0, 7], [8, 23]])),
        (np.array([[2.0, -4], [2, -10], [2, -19]]), np.array([[-30.0, 3], [40, 3]])),
        (np.array([[2e-5, 4], [5e-5, 10], [9e-5, 19]]), np.array([[8e-5, 7], [1e-5, 23]])),
    ],
    observe=_observe_scaled,
    ours=[gd.Scaler.__call__],
    hints=[
        "Both statistics come from X_train. axis=0 gives one number for each column.",
        "Broadcasting subtracts a row of means from every row of X_new, and divides the same way.",
        "A column is constant if its lowest and highest values are equal. Divide it by 1. Testing "
        "for a deviation of exactly 0 can miss it: rounding gives three 0.1s a deviation of 1e-17.",
    ],
    mistakes=[
        Mistake(
            "NaN from a constant column",
            "Right, until a column never changes. Its deviation is 0, and 0 / 0 is NaN. "
            "Give such a column something harmless to be divided by.",
            UNGUARDED,
        ),
        Mistake(
            "division by zero hidden",
            "You still divide by a deviation of 0, and clear up the NaN afterwards. But a new "
            "sample may differ in a column that was constant in training. That gives infinity, "
            "which np.nan_to_num only turns into 1.8e308. Change the divisor before you divide.",
            UNGUARDED + edit("return ", "return np.nan_to_num(", "/ deviation", "/ deviation)"),
            UNGUARDED
            + edit(
                "return ",
                "Z = ",
                "/ deviation",
                "/ deviation\n    return np.where(np.isnan(Z), 0, Z)",
            ),
        ),
        Mistake(
            "constant column dropped",
            "You leave the constant column out. Keep it, so that the columns still match theta.",
            edit("deviation)", "deviation))[:, ~constant]", "return ", "return ("),
        ),
        _build_scaling_mistake(
            "scaled by its own statistics",
            "You take the mean or the deviation from X_new. The model learnt what 0 and 1 mean "
            "from the training data, so both have to come from there.",
            MEAN_OF_NEW + DEVIATION_OF_NEW,
            MEAN_OF_NEW,
            DEVIATION_OF_NEW,
            MEAN_OF_NEW + DEVIATION_OF_NEW + edit("std(", "std(ddof=1, "),
            MEAN_OF_NEW + DEVIATION_OF_NEW + _replace_axis("axis=None")[0],
        ),
        _build_scaling_mistake(
            "statistics of both",
            "You pool X_train and X_new. Then the scale shifts with every new sample, and is no "
            "longer the one that the model was trained on.",
            edit("X_train.", "np.vstack([X_train, X_new])."),
        ),
        _build_scaling_mistake(
            "wrong axis",
            WRONG_AXIS_ADVICE,
            *_replace_axis("axis=None"),
            *_replace_axis("axis=1"),
            *_replace_axis("axis=1, keepdims=True"),
        ),
        _build_scaling_mistake(
            "variance for deviation",
            "You divide by the variance, the mean of the squared distances. "
            "The deviation is one step further, and has the same unit as the feature.",
            edit(".std", ".var"),
        ),
        _build_scaling_mistake(
            "N - 1 for N", SAMPLE_DEVIATION_ADVICE, edit("std(", "std(ddof=1, ")
        ),
        _build_scaling_mistake(
            "not centred",
            "You divide, but never subtract the mean. That leaves the ravine tilted.",
            edit(" - mean", ""),
        ),
        _build_scaling_mistake(
            "only centred",
            "You subtract the mean, but each column is still in its own unit.",
            edit("1, deviation", "1, 1"),
        ),
        _build_scaling_mistake(
            "guard changes other columns",
            "Your guard against a deviation of 0 also changes deviations that are not 0. Replace "
            "only those of the constant columns.",
            edit("1, deviation", "1, np.maximum(deviation, 1)"),
            edit("1, deviation", "1, deviation + 1"),
            edit("where(constant", "where(constant.any()"),
        ),
        Mistake(
            "tiny divisor",
            "A tiny number in place of a deviation of 0 avoids the NaN. But where a new sample "
            "differs in that column, the result is enormous. Divide a constant column by 1.",
            when=_has_tiny_divisor,
        ),
        Mistake(
            "guard changes other columns",
            "Your guard against a deviation of 0 also changes one that is only small, as it is in "
            "a large unit. Replace only the deviations of the constant columns.",
            when=_distorts_small_deviation,
        ),
        _build_scaling_mistake(
            "missing brackets",
            "Only the mean gets divided by the deviation. Python divides before it subtracts.",
            edit("(X_new - mean)", "X_new - mean"),
        ),
        _build_scaling_mistake(
            "range for deviation",
            "You divide by the largest value minus the smallest. That is another way to scale, "
            "but to standardise, use the mean and the standard deviation.",
            edit("X_train.std(", "np.ptp(X_train, "),
            edit("X_train.std(", "np.ptp(X_train, ", ".mean", ".min"),
        ),
        _build_scaling_mistake(
            "training data returned",
            "You return X_train, scaled. It only supplies the statistics: return X_new alone.",
            edit("(X_new - ", "(X_train - "),
            edit("return ", "return (X_train - mean) / deviation, "),
        ),
        _build_scaling_mistake(
            "multiplied by the deviation",
            "You multiply by the deviation, which spreads a wide column even wider. Divide by it.",
            edit("mean) / ", "mean) * "),
        ),
        _build_scaling_mistake(
            "flipped sign",
            "Every sign is the wrong way round. Subtract the mean from the value.",
            edit("X_new - mean", "mean - X_new"),
        ),
        *CRASHES,
    ],
    tolerance=1e-6,
)
def standardize(X_train, X_new):
    mean = X_train.mean(axis=0)
    deviation = X_train.std(axis=0)
    constant = X_train.min(axis=0) == X_train.max(axis=0)
    return (X_new - mean) / np.where(constant, 1, deviation)


def _has_only_wrong_intercept(attempt):
    def is_right_at(indices):
        return all(
            attempt.same(trial.got[indices], trial.expected[indices]) for trial in attempt.trials
        )

    return is_right_at(np.s_[1:]) and not is_right_at(np.s_[:1])


NO_SHIFT = edit(" - slopes @ mean", "")
MULTIPLIED = edit("[1:] / deviation", "[1:] * deviation")
UPDATE = "theta = theta - lr * 2 / len(y) * Z.T @ (Z @ theta - y)"


@exercise(
    cases=[
        (np.array([[10.0], [14]]), np.array([1.0, 5]), 0.125, 1),
        (np.array([[10.0], [14], [21]]), np.array([1.0, 5, 4]), 0.1, 3),
        (
            np.array([[180, 0.4], [195, 0.1], [210, 0.9], [230, 0.7], [188, 0.2]]),
            np.array([3.1, 3.9, 4.4, 5.8, 3.3]),
            0.15,
            6,
        ),
        (np.array([[-3.0, 20], [-8, 50], [-1, 40], [-4, 10]]), np.array([-2.0, 3, -6, 1]), 0.2, 4),
    ],
    hints=[
        "There are three stages: standardise, descend, convert. Keep the means and deviations.",
        "Add the column of ones after standardising, or it would be centred to zeros.",
        "Convert the slopes first. The intercept then needs those real slopes, and the means.",
    ],
    mistakes=[
        Mistake(
            "still in standard units",
            "This theta works only on standardised features. Convert it, with the means and "
            "deviations of X as it came, so that it predicts from those raw features.",
            NO_SHIFT + edit("[1:] / deviation", "[1:]"),
        ),
        Mistake(
            "intercept not converted",
            "Your intercept is still the prediction for an average sample, and it should be the "
            "one for a sample whose features are all 0.",
            NO_SHIFT,
        ),
        Mistake(
            "intercept converted wrongly",
            "The correction to the intercept is wrong. Multiply out the model again: watch the "
            "sign, and which slopes go with the means.",
            edit("slopes @ mean", "theta[1:] @ mean"),
            edit("- slopes @", "+ slopes @"),
        ),
        Mistake(
            "multiplied by the deviation",
            "A slope converts the opposite way from its feature. If one deviation is 14 mm, "
            "is the effect of 1 mm larger or smaller than the effect of one deviation?",
            MULTIPLIED,
            MULTIPLIED + NO_SHIFT,
            MULTIPLIED + NO_SHIFT + edit("* deviation", "* deviation + mean"),
        ),
        Mistake(
            "gradient's factor",
            "Your steps have the wrong length. The gradient of the mean squared error has a 2 "
            "from the square, and a 1/N from the mean.",
            *(edit("2 / len(y)", factor) for factor in ["1 / len(y)", "2", "1"]),
        ),
        Mistake(
            "uphill",
            "You step along the gradient, which points uphill. Check the sign of the update, and "
            "that the residual is prediction minus target.",
            edit("theta - lr", "theta + lr"),
        ),
        Mistake(
            "update for every sample",
            "You move theta after each sample, which is SGD. Batch descent works out all the "
            "residuals at the same theta, and makes one update from their mean gradient.",
            *(
                edit(UPDATE, f"for z, t in zip(Z, y): theta -= lr * {k} * (z @ theta - t) * z")
                for k in ["2", "2 / len(y)"]
            ),
        ),
        Mistake(
            "one slope for all parameters",
            "Every parameter takes the same step. Each has a slope of its own: the residuals "
            "times its column, averaged over the samples alone.",
            edit("Z.T @ (", "np.sum("),
            edit("Z.T @ (Z @ theta - y)", "np.mean(Z.T @ (Z @ theta - y))"),
        ),
        Mistake(
            "gradient taken once",
            "Every step uses the gradient at the start. Work out the residuals inside the loop.",
            edit("Z @ theta - y", "-y"),
        ),
        Mistake(
            "off by one",
            "You make one update too many or too few. range(steps) makes exactly steps.",
            edit("range(steps)", "range(steps - 1)"),
            edit("range(steps)", "range(steps + 1)"),
        ),
        Mistake(
            "wrong axis", WRONG_AXIS_ADVICE, edit("axis=0", "axis=None", "@ mean", ".sum() * mean")
        ),
        Mistake("N - 1 for N", SAMPLE_DEVIATION_ADVICE, edit("std(", "std(ddof=1, ")),
        Mistake(
            "trained on raw features",
            "Your descent runs on X as it came, where this rate is far too large. Train on the "
            "standardised features.",
            edit("(X - mean) / deviation", "X"),
            edit("X.mean(axis=0), X.std(axis=0)", "np.zeros(X.shape[1]), 1"),
        ),
        Mistake(
            "intercept last",
            "The numbers are right, but the intercept should come first.",
            transform_result(lambda theta: np.roll(theta, -1)),
        ),
        Mistake(
            "closed form",
            "That is the exact best fit. We want the place that descent reaches after just "
            "steps updates, which may be short of it.",
            edit(UPDATE, "theta = np.linalg.lstsq(Z, y)[0]"),
        ),
        Mistake(
            "intercept wrong",
            "Your slopes are right, but your intercept is not. Train it from zero like the other "
            "parameters, and then take off every feature's mean times its real slope.",
            when=_has_only_wrong_intercept,
        ),
        Mistake(
            "slopes not converted",
            "Your intercept is right, but the slopes that you return are still per deviation. "
            "Return the real ones.",
            edit("*slopes]", "*theta[1:]]"),
        ),
        Mistake(
            "variance for deviation",
            "You divide by the variance. The deviation is its root.",
            edit(".std", ".var"),
        ),
        Mistake(
            "not centred",
            "You divide by the deviation, but train without subtracting the mean.",
            edit("(X - mean)", "X"),
            edit("(X - mean)", "X") + NO_SHIFT,
        ),
        Mistake(
            "start not at zero",
            "Your parameters start at 1. Start them at zero.",
            edit("np.zeros", "np.ones"),
        ),
        Mistake(
            "not one array",
            "Your slopes are right. Return them in one flat array, after the intercept.",
            transform_result(lambda theta: theta[1:]),
            transform_result(lambda theta: (theta[0], theta[1:])),
        ),
        *CRASHES,
    ],
    tolerance=1e-4,  # room for a small epsilon in the divisor
)
def fit_in_real_units(X, y, lr, steps):
    mean, deviation = X.mean(axis=0), X.std(axis=0)
    Z = np.column_stack([np.ones(len(X)), (X - mean) / deviation])
    theta = np.zeros(Z.shape[1])
    for _ in range(steps):
        theta = theta - lr * 2 / len(y) * Z.T @ (Z @ theta - y)
    slopes = theta[1:] / deviation
    return np.array([theta[0] - slopes @ mean, *slopes])
