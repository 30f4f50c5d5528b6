"""Logistic regression."""

from copy import copy

import numpy as np
from gdlib.lessons.common.crashes import CRASHES
from gdlib.lessons.common.sample_mistakes import MISSED_SAMPLES

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise
from gdlib.exercises.result_values import normalize_result

SUM_FOR_MEAN_ADVICE = (
    "Your result is n times too large, for n samples. The cost is a mean, not a sum."
)
NO_MEAN_ADVICE = "You return one loss for each sample. The cost is a single number: their mean."
SIGN_ADVICE = (
    "Look at your minus signs. The logarithm of a probability is never positive, "
    "and a loss is never negative, whatever the label."
)
LARGE_SCORE = 100


def is_extreme(trial):
    """Whether the trial's input needs a guard against log(0) or overflow."""
    if "p" in trial.case:
        return bool(np.isin(trial.case["p"], (0, 1)).any())
    return bool(np.abs(trial.case["scores"]).max() > LARGE_SCORE)


def build_formula_mistake(name, advice, *edits):
    """Build a mistake that is matched on the ordinary inputs only.

    On extreme inputs, the result also depends on which guard the answer uses.
    """

    def matches(attempt):
        ordinary_attempt = copy(attempt)
        ordinary_attempt.trials = [trial for trial in attempt.trials if not is_extreme(trial)]
        return any(map(ordinary_attempt.behaves_like, edits))

    return Mistake(name, advice, *edits, when=matches)


def has_numeric_failure(trial):
    """Whether the trial raised a numeric error, or returned NaN or infinity."""
    if isinstance(trial.outcome.error, ArithmeticError | ValueError):
        return True
    return isinstance(trial.got, np.ndarray) and not np.isfinite(trial.got).all()


def fails_numerically_at_extremes(attempt):
    """Whether only extreme inputs fail, at least one with a numeric failure."""
    return all(map(is_extreme, attempt.wrong)) and any(map(has_numeric_failure, attempt.wrong))


def is_inaccurate_at_extremes(attempt):
    """Whether only extreme inputs fail, each with a numeric result."""
    return all(is_extreme(trial) and isinstance(trial.got, np.ndarray) for trial in attempt.wrong)


REDUCTION_MISTAKES = [
    build_formula_mistake("sum for mean", SUM_FOR_MEAN_ADVICE, edit("np.mean", "np.sum")),
    build_formula_mistake("no reduction", NO_MEAN_ADVICE, edit("np.mean", "")),
]
LABEL_0_LOG = "np.log(1 - p)"
MIN_CLIPPED_LOSS = 5  # -log(epsilon) exceeds this for any epsilon that passes the other cases


def is_sure_and_wrong(p, y):
    """Whether every sample gives its true label a probability of exactly 0."""
    return np.array_equal(p, 1 - y)


def observe_log_loss(function, p, y):
    """Call `function`, and treat a clipped infinite loss as infinite, whatever its epsilon."""
    if not is_sure_and_wrong(p, y):
        return function(p, y)
    try:
        loss = normalize_result(function(p, y))
    except ValueError, ZeroDivisionError:  # Python's arithmetic raises where NumPy's is infinite
        return np.inf
    if isinstance(loss, np.ndarray) and np.all(loss > MIN_CLIPPED_LOSS):
        return np.inf
    return loss


def fails_only_when_sure_and_wrong(attempt):
    """Whether each failed trial is one whose true loss is infinite."""
    return all(is_sure_and_wrong(**trial.case) for trial in attempt.wrong)


@exercise(
    cases=[
        (np.array([0.8]), np.array([1])),
        (np.array([0.8]), np.array([0])),
        (np.array([0.9, 0.3, 0.4]), np.array([1, 0, 1])),
        (np.array([0.02, 0.6, 0.97, 0.25, 0.5]), np.array([1.0, 0.0, 0.0, 0.0, 1.0])),
        (np.array([1.0, 0.2]), np.array([1, 1])),
        (np.array([0.0, 0.2]), np.array([0, 1])),
        (np.array([0.0]), np.array([1])),
        (np.array([1.0]), np.array([0])),
    ],
    observe=observe_log_loss,
    tolerance=2e-4,  # room for an epsilon of up to 1e-5, clipped or added
    hints=[
        "Work out the loss of every sample at once with np.log, and take the mean last.",
        "At p = 1 the formula holds 0 * log(0), which is 0 times infinity: NaN.",
        "np.clip(p, low, high) can keep p a hair away from both 0 and 1.",
    ],
    mistakes=[
        build_formula_mistake(
            "1 - log(p) for log(1 - p)",
            "For label 0 the truth was given the probability 1 - p, and it is the logarithm of "
            "that which you need. Check where your brackets are.",
            edit(LABEL_0_LOG, "(1 - np.log(p))"),
            edit(LABEL_0_LOG, "(1 - np.log(p))", "-np.mean", "np.mean"),
            edit(LABEL_0_LOG, "(np.log(p) - 1)"),
            edit(LABEL_0_LOG, "(1 - np.log(p))", "np.mean", "np.sum"),
        ),
        build_formula_mistake(
            "sign",
            SIGN_ADVICE,
            edit("-np.", "np."),
            edit("(y * ", "(-y * "),
            edit("+ (1 - y)", "- (1 - y)"),
        ),
        *REDUCTION_MISTAKES,
        build_formula_mistake(
            "missing brackets",
            "Python multiplies before it subtracts, so 1 - y needs brackets round it.",
            edit("(1 - y)", "1 - y"),
            edit("+ (1 - y)", "- 1 + y"),
        ),
        build_formula_mistake(
            "labels swapped",
            "You charge for the probability of the wrong label. p is the probability of label 1.",
            edit("np.clip(p", "np.clip(1 - p"),
        ),
        build_formula_mistake(
            "one label only",
            "Samples with one of the labels cost you nothing, however wrong the prediction is. "
            "The loss has a term for label 1 and a term for label 0.",
            edit("(1 - y) *", "0 *"),
            edit("(y * ", "(0 * "),
        ),
        build_formula_mistake(
            "another logarithm",
            "Your logarithm has base 2 or 10. We use the natural one.",
            edit("np.log", "np.log2"),
            edit("np.log", "np.log10"),
        ),
        build_formula_mistake(
            "sigmoid applied twice",
            "You put p through the sigmoid, but it is a probability already, not a score.",
            edit("np.clip(p", "np.clip(1 / (1 + np.exp(-p))"),
        ),
        *MISSED_SAMPLES,
        Mistake(
            "sure and wrong not charged",
            "A p of exactly 0 or 1 costs nothing only if it is right. Sure and wrong is the worst "
            "prediction of all: its loss is infinite, or very large if you clip.",
            when=fails_only_when_sure_and_wrong,
        ),
        Mistake(
            "NaN at p = 0 or 1",
            "Your formula is right, but breaks when p is exactly 0 or 1. It meets log(0), and "
            "multiplying by 0 does not make that go away. Keep zero out of both logarithms. "
            "(If you do clip: 1 - 1e-20 is rounded to exactly 1.)",
            when=fails_numerically_at_extremes,
        ),
        Mistake(
            "wrong at p = 0 or 1",
            "Your formula is right, until p is exactly 0 or 1. A sure and right prediction still "
            "counts as a sample, with a loss of 0. If you clip, move p by far less.",
            when=is_inaccurate_at_extremes,
        ),
        build_formula_mistake(
            "1 - missing",
            "The term for label 0 needs 1 - y in front, and 1 - p inside the logarithm.",
            edit(LABEL_0_LOG, "np.log(p)"),
            edit(LABEL_0_LOG, "np.log(1 + p)"),
            edit("(1 - y)", "y"),
        ),
        build_formula_mistake(
            "no logarithm",
            "You average probabilities, or squared errors. The loss is minus the logarithm of the"
            " probability of the truth.",
            edit("np.log", ""),
            edit("y * np.log(p) + (1 - y) * np.log(1 - p)", "-((p - y) ** 2)"),
        ),
        build_formula_mistake(
            "logarithm of the mean",
            "Take each sample's logarithm first, and the mean last.",
            edit("np.log", "", "-np.mean(", "-np.log(np.mean(", "(1 - p))", "(1 - p)))"),
        ),
        *CRASHES,
    ],
)
def log_loss(p, y):
    p = np.clip(p, 1e-12, 1 - 1e-12)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


SIGMOID = "1 / (1 + np.exp(-z))"


@exercise(
    cases=[
        (np.array([0.5, -1.0]), np.array([[1.0, 2], [1, -1], [1, 3]]), np.array([1, 0, 0])),
        (np.array([-0.3, 0.8, 0.4]), np.array([[1, 2, -1], [1, -9, 2]]), np.array([0, 1])),
        (
            np.array([1.2, -0.7, 0.3]),
            np.array([[1, 0.5, 2], [1, -1.5, 0.2], [1, 3, -1], [1, 0.1, 4], [1, 2, 2.5]]),
            np.array([1.0, 1.0, 0.0, 0.0, 1.0]),
        ),
    ],
    tolerance=1e-5,
    hints=[
        "Go in three steps: the scores, the probabilities, and then the residuals p - y.",
        "X.T @ residuals adds up residual times feature over the samples, for every feature.",
    ],
    mistakes=[
        Mistake(
            "no sigmoid",
            "Your residuals are scores minus labels. Turn the scores into probabilities first.",
            edit(SIGMOID, "z"),
            edit(SIGMOID, "z", "return ", "return 2 * "),
        ),
        Mistake(
            "flipped sign",
            "Yours points downhill; a gradient points up. A residual is prediction minus label.",
            edit("p - y", "y - p"),
        ),
        Mistake(
            "extra 2",
            "Yours is twice ours. The 2 in least squares came from the square; here there is none.",
            edit("return ", "return 2 * "),
        ),
        Mistake("sum for mean", SUM_FOR_MEAN_ADVICE, edit(" / len(y)", "")),
        Mistake(
            "divided by the number of features",
            "You divide by the number of columns of X. The mean is over the samples: its rows.",
            edit("len(y)", "len(theta)"),
        ),
        Mistake(
            "sigmoid mirrored",
            "Your probability falls as the score rises. Check the sign in the exponent.",
            edit("-z", "z"),
        ),
        Mistake(
            "answers for probabilities",
            "You round each probability to 0 or 1. The gradient needs the probability itself.",
            edit(SIGMOID, "1.0 * (z > 0)"),
        ),
        Mistake(
            "sigmoid's slope kept",
            "You multiply by p * (1 - p). That factor has already cancelled in p - y.",
            edit("(p - y)", "((p - y) * p * (1 - p))"),
            edit("(p - y)", "(2 * (p - y) * p * (1 - p))"),
        ),
        Mistake(
            "misplaced brackets",
            "Check the brackets of your sigmoid. All of 1 + exp(-z) goes under the line, "
            "and the label is subtracted afterwards, from the probability.",
            edit(SIGMOID, "1 / 1 + np.exp(-z)"),
            edit("X @ theta", "X @ theta - y", "(p - y)", "p"),
        ),
        Mistake(
            "residual not multiplied by x",
            "You have the mean residual, which is the intercept's slope alone. For each "
            "parameter, multiply the residuals by that parameter's own column of X.",
            edit("X.T", "np.ones(X.T.shape)"),
            edit("X.T", "np.ones(len(y))"),
        ),
        Mistake(
            "slopes added together",
            "Your slopes are added up across the parameters. Each keeps its own: add over the "
            "samples only, and start each parameter's total from zero.",
            edit("X.T", "X.sum(axis=1)"),
            edit("X.T", "X.mean(axis=1)"),
            edit("X.T", "X.sum(axis=1)", "len(y)", "len(theta)"),
            edit("X.T", "X.cumsum(axis=1).T"),
        ),
        Mistake(
            "cost for gradient",
            "You use the log loss itself. The gradient is made of its slopes, and the slope of "
            "a sample's loss with respect to its score is just p - y.",
            edit("X.T @ (p - y)", "-np.log(np.where(y, p, 1 - p)).sum()"),
            edit("(p - y)", "-np.log(np.where(y, p, 1 - p))"),
        ),
        *MISSED_SAMPLES,
        Mistake(
            "not the sigmoid",
            "Your probability is not the sigmoid of the score. That is 1 / (1 + exp(-z)), with z "
            "= X @ theta.",
            edit("1 + np", "1 - np"),
            edit(SIGMOID, "np.tanh(z)"),
            edit(SIGMOID, "1 / (1 + np.exp(-X)) @ theta"),
        ),
        Mistake(
            "elementwise score",
            "X * theta multiplies the pairs but does not add them up. A score is one number for "
            "each sample.",
            edit("X @ theta", "X * theta", "X.T @ (p - y)", "(X * (p - y[:, None])).sum(axis=0)"),
        ),
        Mistake(
            "residual squared",
            "You square the residual. The slope of the loss with respect to the score is just p -"
            " y.",
            edit("(p - y)", "(p - y) ** 2"),
        ),
        Mistake(
            "a step for the gradient",
            "Your gradient is right, but you take a step with it. Return the gradient itself.",
            edit("return ", "return theta - "),
        ),
        Mistake(
            "not averaged over the samples",
            "You multiply the right numbers. Now average over the samples, axis=0, so that one "
            "slope is left for each parameter.",
            edit("X.T @ (p - y) / len(y)", "X * (p - y)[:, None]"),
            edit("X.T @ (p - y) / len(y)", "X.mean(axis=1) * (p - y)"),
        ),
        *CRASHES,
    ],
    ours=[gd.Logistic.gradient],
)
def logistic_gradient(theta, X, y):
    z = X @ theta
    p = 1 / (1 + np.exp(-z))
    return X.T @ (p - y) / len(y)


def omits_keepdims(attempt):
    """Whether one row passes, and two rows raise a broadcasting error between (2, 3) and (2,)."""
    one_row_trial, two_row_trial = attempt.trials[:2]
    return one_row_trial.right and "shapes (2,3) (2,)" in str(two_row_trial.outcome.error)


@exercise(
    cases=[
        (np.array([[1.0, 3.0, 0.5]]), np.array([1])),
        (np.array([[1.0, 3.0, 0.5], [2.0, -1.0, 0.0]]), np.array([1, 2])),
        (np.array([[0.5, 2.0, -1.0], [3.0, 1.0, 0.0], [-2.0, 1.5, 4.0]]), np.array([1, 0, 1])),
        (np.array([[2, -1], [0, 3], [1, 4], [-2, 1]]), np.array([0, 0, 1, 0])),
        (np.array([[1000.0, 999.0, 0.0]]), np.array([1])),
        (np.array([[1000.0, -1000.0, 0.0]]), np.array([1])),
        (np.array([[1000.0, 998.0, 999.0], [-1000.0, -999.0, -997.0]]), np.array([0, 1])),
        (np.array([[2.0, 2.0, -1.0], [0.0, 0.0, 0.0]]), np.array([2, 1])),
    ],
    tolerance=1e-5,
    hints=[
        "scores[np.arange(len(y)), y] picks the score of the true class from each row.",
        "Subtracting one number from a whole row changes none of its probabilities. "
        "Which number leaves no exponent positive?",
        "Take the logarithm on paper: log(a / b) = log(a) - log(b), and log(exp(z)) is just z.",
    ],
    mistakes=[
        build_formula_mistake("sign", SIGN_ADVICE, edit("return ", "return -")),
        *REDUCTION_MISTAKES,
        build_formula_mistake(
            "wrong axis",
            "Your probabilities add up to 1 down a column, or over the whole table. "
            "They should add up to 1 for each sample: along a row.",
            edit("sum(axis=1))", "sum(axis=0))[y]", "axis=1", "axis=0"),
            edit("sum(axis=1))", "sum(axis=0))[y]"),
            edit("axis=1", "axis=None"),
            edit("sum(axis=1)", "sum()"),
        ),
        build_formula_mistake(
            "whole columns picked",
            "[:, y] takes, from every row, the columns of all the samples. Each row needs just "
            "its own: give a row number for each label, as in [np.arange(len(y)), y].",
            edit("np.arange(len(y))", ":", "log_totals - ", "log_totals[:, None] - "),
        ),
        build_formula_mistake(
            "shifted in one place only",
            "You shift the scores in one half of the loss, and not in the other. "
            "The shift cancels only if the true class's score gets it too.",
            edit("shifted[", "scores["),
            edit("exp(shifted)", "exp(scores)"),
        ),
        build_formula_mistake(
            "no logarithm",
            "You average the probabilities of the truth. The loss is minus their logarithm.",
            edit("mean(log_totals - ", "mean(np.exp(-log_totals + ", "y])", "y]))"),
            edit("mean(log_totals - ", "mean(-np.exp(-log_totals + ", "y])", "y]))"),
        ),
        Mistake(
            "missing keepdims",
            "A maximum or sum along the rows comes back as a flat array, which NumPy lines up "
            "with the columns. keepdims=True keeps it as a column, with one number for each row.",
            when=omits_keepdims,
        ),
        *MISSED_SAMPLES,
        Mistake(
            "breaks on large scores",
            "You are right for ordinary scores. But exp(1000) overflows, and exp(-1000) is rounded "
            "to 0, which has no logarithm. Can you shift each row by a number of its own, and "
            "reach the loss without ever working out a probability?",
            when=fails_numerically_at_extremes,
        ),
        Mistake(
            "wrong on large scores",
            "You are right for ordinary scores, and finite but wrong for huge ones. Clipping, or "
            "adding a tiny number, changes the loss. Simplify the logarithm on paper instead.",
            when=is_inaccurate_at_extremes,
        ),
        build_formula_mistake(
            "wrong class picked",
            "You do not pick the true class's score. That is column y[i] of row i, counting from "
            "0, whichever score is the highest.",
            edit(", y]", ", y - 1]"),
            edit(", y]", ", scores.argmax(axis=1)]"),
        ),
        build_formula_mistake(
            "wrong count",
            "You divide by the number of classes, or of all the scores. The mean is over the "
            "samples.",
            edit("np.mean", "1 / scores.shape[1] * np.sum"),
            edit("np.mean", "1 / scores.size * np.sum"),
        ),
        build_formula_mistake(
            "wrong total",
            "Each row needs the logarithm of the sum of its exponentials: first exp, then sum, "
            "then log.",
            edit("np.log", ""),
            edit(".sum(axis=1)", ".mean(axis=1)"),
            edit("np.exp(shifted).sum(axis=1)", "np.exp(shifted.sum(axis=1))"),
            edit("log_totals - ", "-"),
        ),
        build_formula_mistake(
            "divided by the maximum",
            "Dividing a row changes its probabilities. Only subtracting a number leaves them "
            "alone.",
            edit("scores - scores", "scores / scores"),
        ),
    ],
    ours=[gd.Softmax.cost],
)
def softmax_loss(scores, y):
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_totals = np.log(np.exp(shifted).sum(axis=1))
    return np.mean(log_totals - shifted[np.arange(len(y)), y])
