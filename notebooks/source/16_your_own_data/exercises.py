"""Your own data."""

import numpy as np
from gdlib.lessons.common.crashes import CRASHES
from gdlib.lessons.common.wrong_versions import transform_result

from gdlib.exercises import Mistake, edit, exercise

MODEL_MSE = "np.mean((predictions - y) ** 2)"
BASELINE_MSE = "np.mean((y - y.mean()) ** 2)"


@exercise(
    cases=[
        (np.array([2.0, 4.0]), np.array([1.0, 6.0])),
        (np.array([1.5, 2.0, 6.0]), np.array([1, 3, 8])),
        (np.array([4.0, -1.0, 0.5, 3.0]), np.array([0.5, 2.0, 1.0, -1.5])),
        (np.array([10.2, 13.5, 9.0, 15.5, 12.0]), np.array([11.0, 14.0, 8.5, 17.0, 12.5])),
        (np.array([0.002, 0.001, 0.005]), np.array([0.001, 0.003, 0.004])),
        (np.array([-3.0, -1.0, -8.0]), np.array([-3.0, -1.0, -8.0])),
    ],
    hints=[
        "Work out two mean squared errors: that of predictions, and that of guessing y.mean().",
        "Their ratio is the share of the error that is left. R² is the share that has gone.",
    ],
    mistakes=[
        Mistake(
            "share left",
            "That is the share of the error that is left. A perfect model should score 1, not 0.",
            edit("1 - ", ""),
        ),
        Mistake(
            "baseline from the predictions",
            "The baseline must not depend on the model. It guesses the mean of y, and is marked "
            "against y.",
            edit(BASELINE_MSE, "np.var(predictions)"),
            edit("y.mean()", "predictions.mean()"),
            edit("(y - y", "(predictions - y"),
        ),
        Mistake(
            "sum against mean",
            "One of your two errors is a sum, and the other a mean. Treat them alike.",
            edit("np.mean((p", "np.sum((p"),
            edit("np.mean((y", "np.sum((y"),
        ),
        Mistake(
            "not squared",
            "Both errors should be mean squares, with no root taken and no absolute values.",
            edit("** 2)", "** 2) ** 0.5"),
            edit(BASELINE_MSE, "np.std(y)"),
            edit("np.mean(", "np.mean(abs", " ** 2", ""),
        ),
        Mistake(
            "variance of a sample",
            "Your baseline divides by N - 1. Both errors are plain means, over all N rows.",
            edit(BASELINE_MSE, "np.var(y, ddof=1)"),
        ),
        Mistake(
            "ratio upside down",
            "The model's error goes above the line, and the baseline's below it.",
            edit(f"{MODEL_MSE} / {BASELINE_MSE}", f"{BASELINE_MSE} / {MODEL_MSE}"),
        ),
        Mistake(
            "another formula",
            "That formula agrees with R² for a least-squares fit on its own training rows, but "
            "not on new rows. Compare the two mean squared errors directly.",
            lambda p, y: np.corrcoef(p, y)[0, 1] ** 2,
            lambda p, y: np.mean((p - y.mean()) ** 2) / np.var(y),
            edit(MODEL_MSE, "np.var(predictions - y)"),
        ),
        Mistake(
            "never negative",
            "R² is no true square. A model that does worse than the baseline scores below zero.",
            edit("1 - ", "max(0, 1 - ", BASELINE_MSE, BASELINE_MSE + ")"),
            edit("1 - ", "abs(1 - ", BASELINE_MSE, BASELINE_MSE + ")"),
        ),
        Mistake(
            "baseline guesses zero",
            "Your baseline guesses 0, or is left out. It should guess the mean of y.",
            edit("(y - y.mean())", "y"),
            edit(f" / {BASELINE_MSE}", ""),
        ),
        Mistake(
            "misplaced brackets",
            "Check the brackets. Square each error before you add them up, and subtract the whole"
            " ratio from 1.",
            edit(f"1 - {MODEL_MSE}", f"(1 - {MODEL_MSE})"),
            edit("np.mean", "np.sum") + edit("1 - ", "(1 - ", "y) ** 2) /", "y) ** 2)) /"),
            edit(MODEL_MSE, "np.sum(predictions - y) ** 2 / len(y)"),
        ),
        Mistake(
            "squared again",
            "Your ratio is right. R² is only a name: do not square the result.",
            transform_result(np.square),
        ),
    ],
)
def r_squared(predictions, y):
    return 1 - np.mean((predictions - y) ** 2) / np.mean((y - y.mean()) ** 2)


TRAINING_ROWS = np.array([[1.0, 20.0], [3.0, 10.0], [2.0, 40.0]])


@exercise(
    cases=[
        (TRAINING_ROWS[:, :1], np.array([[2.5], [4.0]])),
        (TRAINING_ROWS, np.array([[0.0, 15.0], [2.0, 15.0], [5.0, 30.0], [9.0, 90.0]])),
        (TRAINING_ROWS, np.array([[1.0, 25.0], [2.5, 40.0], [2.0, 5.0]])),
        (
            np.array([[-4, 0, 7], [2, 0, 9], [-1, 0, 8], [0, 0, 12]]),
            np.array([[-3, 0, 10], [-3, 1, 10], [-5, 0, 8], [2, 0, 7], [1, 0, 6]]),
        ),
        (TRAINING_ROWS / 1000, np.array([[0.003001, 0.02], [0.002, 0.009999], [0.002, 0.02]])),
        (-TRAINING_ROWS, np.array([[-0.5, -20.0], [-2.0, -30.0], [-2.0, -5.0], [2.0, 20.0]])),
        # One feature is too low and one too high, by the same amount.
        (TRAINING_ROWS, np.array([[0.0, 41.0]])),
    ],
    hints=[
        "X_train.min(axis=0) is the lowest value of each column, and broadcasts against X_new.",
        "Make a table of True and False shaped like X_new. | means or; .any(axis=1) sums up a row.",
    ],
    mistakes=[
        Mistake(
            "all for any",
            "You flag a row only if every feature is out of range. One is enough.",
            edit(".any(", ".all("),
        ),
        Mistake(
            "one range for all columns",
            "You use the lowest and highest value of the whole table. Each column has its own.",
            edit("axis=0", ""),
        ),
        Mistake(
            "one side only",
            "You check one end of the range. A value can be too low as well as too high.",
            edit("(X_new < X_train.min(axis=0)) | ", ""),
            edit(" | (X_new > X_train.max(axis=0))", ""),
        ),
        Mistake(
            "and for or",
            "You never flag a row. No value is both too low and too high: either one is enough. "
            "(A range that is taken from X_new flags nothing either.)",
            edit(" | ", " & "),
        ),
        Mistake(
            "edges flagged",
            "You flag a value that equals the lowest or highest. The model has seen that value.",
            edit(" < ", " <= ", " > ", " >= "),
            edit(" < ", " <= "),
            edit(" > ", " >= "),
        ),
        Mistake(
            "not one answer a row",
            "You find the right values. Now gather them into one answer for each row of X_new.",
            edit(".any(axis=1)", ""),
            edit("axis=1", "axis=0"),
            edit("axis=1", ""),
        ),
        Mistake(
            "inside for outside",
            "Your answers are all the other way round. True should mean a warning.",
            edit("return ", "return ~"),
        ),
        Mistake(
            "one column only",
            "Only one feature counts. Is there a fixed index, or does each column overwrite the "
            "answer of the last?",
            edit(".any(axis=1)", "[:, 0]"),
            edit(".any(axis=1)", "[:, -1]"),
        ),
        Mistake(
            "flag never reset",
            "Once a row is flagged, all the later ones are too. Start afresh for each row.",
            transform_result(np.maximum.accumulate),
        ),
        Mistake(
            "not True or False",
            "You find the right rows, but return counts or row numbers. We need one True or False"
            " for each row.",
            edit(".any(", ".sum("),
            transform_result(np.flatnonzero),
        ),
        Mistake(
            "ends swapped",
            "You flag values above the lowest or below the highest, which is all of them. Turn "
            "both comparisons round.",
            edit(".min(", ".MIN(", ".max(", ".min(", ".MIN(", ".max("),
        ),
        *CRASHES,
    ],
)
def out_of_range(X_train, X_new):
    outside = (X_new < X_train.min(axis=0)) | (X_new > X_train.max(axis=0))
    return outside.any(axis=1)


def fit_least_squares(X, y):
    """the least-squares theta for X and y"""
    return np.linalg.lstsq(X, y)[0]


def fit_ridge(X, y):
    """the theta for X and y, with a penalty"""
    X = np.asarray(X)
    return np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ y)


def generate_samples(row_count, feature_count):
    """Generate a seeded (X, y), with a column of ones before the features."""
    rng = np.random.default_rng(row_count)
    features = rng.normal(0, 2, (row_count, feature_count)).round(1)
    X = np.column_stack([np.ones(row_count), features])
    y = rng.normal(1, 3, row_count).round(1)
    return X, y


MEAN_OF_FOLD_MEANS = edit(
    "np.mean((predictions - y) ** 2)",
    "np.mean([np.mean((predictions - y)[j::k] ** 2) for j in range(k)])",
)


def compute_fold_errors(train, X, y, k, *, train_on, test_on):
    """Return the squared errors of each fold's model, as a list of arrays.

    `train_on` and `test_on` select the rows: "fold", "others" or "all".
    """
    fold_errors = []
    for fold in range(k):
        in_fold = np.arange(len(y)) % k == fold
        rows = {"fold": in_fold, "others": ~in_fold, "all": slice(None)}
        theta = train(X[rows[train_on]], y[rows[train_on]])
        squared_errors = (X @ theta - y) ** 2
        fold_errors.append(squared_errors[rows[test_on]])
    return fold_errors


def build_pooled_version(**row_selection):
    """Build a wrong version that selects these rows, and averages over all the errors."""

    def average_errors(train, X, y, k):
        fold_errors = compute_fold_errors(train, X, y, k, **row_selection)
        return np.concatenate(fold_errors).mean()

    return average_errors


def average_swapped_folds(train, X, y, k):
    """A wrong version: train on each fold, test on the others, and average the folds' means."""
    fold_errors = compute_fold_errors(train, X, y, k, train_on="fold", test_on="others")
    return np.mean([errors.mean() for errors in fold_errors])


@exercise(
    cases=[
        (fit_least_squares, np.ones((3, 1)), np.array([1.0, 2.0, 6.0]), 3),
        (fit_least_squares, *generate_samples(5, 1), 2),
        (fit_ridge, *generate_samples(7, 1), 3),
        (fit_least_squares, *generate_samples(11, 2), 4),
    ],
    hints=[
        "np.arange(len(y)) % k == j is True for the rows of fold j, and ~ turns it round.",
        "For each fold, fit on the other rows, and store this fold's predictions in one array as "
        "long as y. Take a single mean at the end.",
    ],
    mistakes=[
        Mistake(
            "trained on the fold",
            "Each theta has seen the rows that it is marked on, so this is the training cost. "
            "Keep the fold out of the call to train.",
            edit("X[~held], y[~held]", "X, y"),
            edit("~held", "held"),
            build_pooled_version(train_on="others", test_on="others"),
        ),
        Mistake(
            "roles swapped",
            "You fit on the one fold, and mark on all the others. It is the other way round.",
            build_pooled_version(train_on="fold", test_on="others"),
            average_swapped_folds,
        ),
        Mistake(
            "mean of the folds' means",
            "Nearly. But folds can differ in size, and a mean of their means gives the rows of a "
            "small fold more weight. Every row should count once.",
            MEAN_OF_FOLD_MEANS,
        ),
        Mistake(
            "folds in blocks",
            "Your folds are blocks of neighbouring rows, which is risky in a sorted file. Deal "
            "the rows out like cards: row i goes to fold i % k.",
            edit(
                "np.arange(len(y)) % k == fold",
                "np.isin(range(len(y)), np.array_split(range(len(y)), k)[fold])",
            ),
        ),
        Mistake(
            "one fold only",
            "Your result comes from a single fold. Is a return inside the loop, or does each "
            "pass overwrite the last?",
            edit("(predictions - y)", "(predictions - y)[::k]"),
            edit("(predictions - y)", "(predictions - y)[held]"),
        ),
        Mistake(
            "root taken",
            "That is the typical error. We asked for the cost: the mean square, with no root.",
            edit("** 2)", "** 2) ** 0.5"),
        ),
        Mistake(
            "not divided by the rows",
            "You add up every row's squared error. Divide that total by the number of rows.",
            edit("np.mean", "np.sum"),
            edit("np.mean", "1 / k * np.sum"),
        ),
        Mistake(
            "errors not squared",
            "Square each error before you take the mean.",
            edit(" ** 2)", ")"),
            edit("(predictions - y) ** 2", "abs(predictions - y)"),
        ),
        Mistake(
            "a fold left out",
            "Your loop misses the first or the last fold. They are numbered from 0 to k - 1.",
            edit("(predictions - y)", "(predictions - y)[np.arange(len(y)) % k != 0]"),
            edit("(predictions - y)", "(predictions - y)[np.arange(len(y)) % k != k - 1]"),
        ),
        Mistake(
            "predictions out of order",
            "You collect the predictions fold by fold, but compare them with y in its own order. "
            "Keep each beside its target.",
            edit(
                "(predictions - y)", "(np.concatenate([predictions[j::k] for j in range(k)]) - y)"
            ),
        ),
        Mistake(
            "marked on all the rows",
            "Each theta is marked on every row, also those that it was trained on. Mark it on its"
            " own fold alone.",
            build_pooled_version(train_on="others", test_on="all"),
        ),
    ],
)
def cross_validate(train, X, y, k):
    predictions = np.zeros(len(y))
    for fold in range(k):
        held = np.arange(len(y)) % k == fold
        predictions[held] = X[held] @ train(X[~held], y[~held])
    return np.mean((predictions - y) ** 2)
