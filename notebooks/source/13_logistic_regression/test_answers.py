import math

import numpy as np

from tests.support.answers import right, wrong

for eps in [1e-5, 1e-7, 1e-9, 1e-15, np.finfo(float).eps]:

    @right("log_loss")
    def clipped(p, y, eps=eps):
        q = np.minimum(np.maximum(p, eps), 1 - eps)
        return -(y @ np.log(q) + (1 - y) @ np.log(1 - q)) / len(y)

    @right("log_loss")
    def padded(p, y, eps=eps):
        return np.mean(-y * np.log(p + eps) - (1 - y) * np.log(1 - p + eps))

    @wrong("log_loss", "1 - log(p) for log(1 - p)")
    def brackets(p, y, eps=eps):
        p = np.clip(p, eps, 1 - eps)
        return -(y * np.log(p) + (1 - y) * (1 - np.log(p))).mean()


@right("log_loss")
def picks_the_truth(p, y):
    return -np.log(np.where(y == 1, p, 1 - p)).mean()


@right("log_loss")
def picks_the_term(p, y):
    return np.where(y, -np.log(p), -np.log1p(-p)).mean()


@right("log_loss")
def with_an_if(p, y):
    return sum(-math.log(a if b else 1 - a) for a, b in zip(p, y, strict=True)) / len(p)


def terms(p, y):
    return y * np.log(p) + (1 - y) * np.log(1 - p)


for name, answer in [
    ("NaN at p = 0 or 1", lambda p, y: -terms(p, y).mean()),
    ("NaN at p = 0 or 1", lambda p, y: -terms(np.maximum(p, 1e-9), y).mean()),
    ("NaN at p = 0 or 1", lambda p, y: -terms(p.clip(1e-20, 1 - 1e-20), y).mean()),
    ("wrong at p = 0 or 1", lambda p, y: -terms(p.clip(0.01, 0.99), y).mean()),
    ("wrong at p = 0 or 1", lambda p, y: -np.nanmean(terms(p, y))),
    ("sign", lambda p, y: terms(p, y).mean()),
    ("sign", lambda p, y: terms(p.clip(1e-7, 1 - 1e-7), y).mean()),
    ("sign", lambda p, y: np.mean(-y * np.log(p) + (1 - y) * np.log(1 - p))),
    ("sum for mean", lambda p, y: -sum(terms(p, y))),
    ("no reduction", lambda p, y: -terms(p, y)),
    ("labels swapped", lambda p, y: picks_the_truth(1 - p, y)),
    ("one label only", lambda p, y: -np.mean(y * np.log(p + 1e-9))),
    ("another logarithm", lambda p, y: -np.log2(np.where(y, p, 1 - p)).mean()),
    ("sigmoid applied twice", lambda p, y: picks_the_truth(expit(p), y)),
    ("constant factor", lambda p, y: picks_the_truth(p, y) / 2),
]:
    wrong("log_loss", name)(answer)


@wrong("log_loss", "NaN at p = 0 or 1")
def domain_error(p, y):
    pairs = zip(p, y, strict=True)
    return -sum(b * math.log(a) + (1 - b) * math.log(1 - a) for a, b in pairs) / len(p)


@right("log_loss")
def loss_by_cases(p, y):
    return sum(-math.log(a if b == 1 else 1 - a) for a, b in zip(p, y)) / len(y)


@right("log_loss")
def loss_with_an_epsilon_added(p, y, eps=1e-9):
    return -(np.dot(y, np.log(p + eps)) + np.dot(1 - y, np.log(1 - p + eps))) / len(y)


@right("log_loss")
def loss_clipped_as_in_keras(p, y):
    p = np.clip(p, 1e-7, 1 - 1e-7)
    return np.mean(-y * np.log(p) - (1 - y) * np.log1p(-p))


@right("log_loss")
def loss_from_the_likelihood(p, y):
    return -np.log(np.prod(p**y * (1 - p) ** (1 - y))) / len(y)


@wrong("log_loss", "another logarithm")
def loss_in_base_ten(p, y):
    return -np.mean(np.log10(np.where(y == 1, p, 1 - p)))


@wrong("log_loss", "sum for mean")
def loss_summed_and_unguarded(p, y):
    return -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@wrong("log_loss", "sign")
def loss_with_one_minus(p, y):
    p = np.clip(p, 1e-12, 1 - 1e-12)
    return np.mean(-y * np.log(p) + (1 - y) * np.log(1 - p))


@right("log_loss")
def loss_by_masks(p, y):
    return -(np.log(p[y == 1]).sum() + np.log(1 - p[y == 0]).sum()) / p.size


# It gives a loss of 0 to a prediction that is sure and wrong.
@wrong("log_loss", "sure and wrong not charged")
def loss_by_masked_logarithms(p, y):
    return -np.mean(y * np.ma.log(p).filled(0) + (1 - y) * np.ma.log(1 - p).filled(0))


@wrong("log_loss", "labels swapped")
def loss_of_the_other_label(p, y):
    return -np.mean(np.log(np.where(y == 0, p, 1 - p) + 1e-15))


@right("log_loss")
def loss_with_a_small_addition(p, y):
    return -np.mean(y * np.log(p + 1e-9) + (1 - y) * np.log(1 - p + 1e-9))


@right("log_loss")
def loss_clipped_as_keras_does(p, y):
    p = np.clip(p, 1e-7, 1 - 1e-7)
    return sum(-np.log(q if label else 1 - q) for q, label in zip(p, y, strict=True)) / len(p)


@wrong("log_loss", "sign")
def loss_negates_one_term(p, y):
    p = np.clip(p, 1e-12, 1 - 1e-12)
    return np.mean(-y * np.log(p) + (1 - y) * np.log(1 - p))


@wrong("log_loss", "wrong at p = 0 or 1")
def loss_skips_the_sure(p, y):
    return np.nanmean(-y * np.log(p) - (1 - y) * np.log(1 - p))


@wrong("log_loss", "1 - log(p) for log(1 - p)")
def loss_misplaces_the_log(p, y):
    return -np.mean(np.where(y == 1, np.log(p), 1 - np.log(p)))


@wrong("log_loss", "sum for mean")
def loss_summed_naively(p, y):
    return -(y @ np.log(p) + (1 - y) @ np.log(1 - p))


@wrong("log_loss", "missing brackets")
def loss_without_brackets(p, y):
    return -np.mean(y * np.log(p) + 1 - y * np.log(1 - p))


def expit(z):
    return np.exp(z) / (1 + np.exp(z))


@right("logistic_gradient")
def row_by_row(theta, X, y):
    total = np.zeros_like(theta)
    for row, label in zip(X, y, strict=True):
        total -= (label - expit(row @ theta)) * row
    return list(total / len(X))


for name, answer in [
    ("no sigmoid", lambda t, X, y: (X @ t - y) @ X / len(y)),
    ("flipped sign", lambda t, X, y: (y - expit(X @ t)) @ X / len(y)),
    ("extra 2", lambda t, X, y: 2 / len(y) * (expit(X @ t) - y) @ X),
    ("sum for mean", lambda t, X, y: (expit(X @ t) - y) @ X),
    ("divided by the number of features", lambda t, X, y: (expit(X @ t) - y) @ X / X.shape[1]),
    ("sigmoid mirrored", lambda t, X, y: (1 / (1 + np.exp(X @ t)) - y) @ X / len(y)),
    ("answers for probabilities", lambda t, X, y: (expit(X @ t).round() - y) @ X / len(y)),
]:
    wrong("logistic_gradient", name)(answer)


@wrong("logistic_gradient", "sigmoid's slope kept")
def one_link_too_many(theta, X, y):
    p = expit(X @ theta)
    return np.mean(X.T * (p - y) * p * (1 - p), axis=1)


@right("logistic_gradient")
def logistic_by_tanh(theta, X, y):
    return np.average(X.T * (0.5 + 0.5 * np.tanh(X @ theta / 2) - y), axis=1)


@wrong("logistic_gradient", "answers for probabilities")
def logistic_from_hard_labels(theta, X, y):
    return X.T @ (np.round(1 / (1 + np.exp(-X @ theta))) - y) / len(y)


@right("logistic_gradient")
def gradient_by_tanh(theta, X, y):
    p = (1 + np.tanh(X.dot(theta) / 2)) / 2
    return ((p - y)[:, None] * X).mean(axis=0)


@right("logistic_gradient")
def gradient_by_rows(theta, X, y):
    total = np.zeros(len(theta))
    for row, label in zip(X, y, strict=True):
        e = np.e ** (row @ theta)
        total += (e / (1 + e) - label) * row
    return total / len(X)


@wrong("logistic_gradient", "misplaced brackets")
def gradient_without_brackets(theta, X, y):
    p = 1 / 1 + np.exp(-X @ theta)
    return X.T @ (p - y) / len(y)


@wrong("logistic_gradient", "divided by the number of features")
def gradient_counts_parameters(theta, X, y):
    return (1 / (1 + np.exp(-X @ theta)) - y) @ X / len(theta)


@wrong("logistic_gradient", "slopes added together")
def gradient_averaged_to_a_number(theta, X, y):
    return np.mean(X.T @ (1 / (1 + np.exp(-X @ theta)) - y))


@wrong("logistic_gradient", "flipped sign + sum for mean")
def gradient_of_the_likelihood(theta, X, y):
    return X.T @ (y - 1 / (1 + np.exp(-X @ theta)))


@wrong("logistic_gradient", "residual not multiplied by x")
def gradient_of_the_intercept(theta, X, y):
    return [np.mean(expit(X @ theta) - y) for _ in theta]


@wrong("logistic_gradient", "slopes added together")
def gradient_with_one_running_total(theta, X, y):
    total = 0
    for column in X.T:
        total += (expit(X @ theta) - y) @ column
        yield total / len(y)


@wrong("logistic_gradient", "cost for gradient")
def gradient_is_the_cost(theta, X, y):
    return -terms(expit(X @ theta), y).mean()


@wrong("logistic_gradient", "only the last sample")
def gradient_overwritten(theta, X, y):
    for i in range(len(y)):
        total = (expit(X[i] @ theta) - y[i]) * X[i]
    return total / len(y)


@right("softmax_loss")
def one_row_at_a_time(scores, y):
    losses = []
    for row, label in zip(scores, y, strict=True):
        losses.append(max(row) + math.log(sum(math.exp(z - max(row)) for z in row)) - row[label])
    return sum(losses) / len(losses)


@right("softmax_loss")
def with_logaddexp(scores, y):
    return np.mean(np.logaddexp.reduce(scores, axis=1) - scores[range(len(y)), y])


def truth(scores, y, axis=1):
    e = np.exp(scores - scores.max(axis, keepdims=True))
    return (e / e.sum(axis, keepdims=True))[range(len(y)), y]


for name, answer in [
    ("sign", lambda s, y: np.log(truth(s, y)).mean()),
    ("sum for mean", lambda s, y: -np.log(truth(s, y)).sum()),
    ("no reduction", lambda s, y: -np.log(truth(s, y))),
    ("wrong axis", lambda s, y: -np.log(truth(s, y, axis=0)).mean()),
    ("breaks on large scores", lambda s, y: -np.log(truth(s, y)).mean()),
    ("wrong on large scores", lambda s, y: -np.log(truth(s, y) + 1e-12).mean()),
]:
    wrong("softmax_loss", name)(answer)


@wrong("softmax_loss", "breaks on large scores")
def one_shift_for_all(scores, y):
    z = scores - scores.max()
    return np.mean(np.log(np.exp(z).sum(1)) - z[range(len(y)), y])


@right("softmax_loss")
def softmax_by_logaddexp(scores, y):
    return np.mean([np.logaddexp.reduce(s) - s[k] for s, k in zip(scores, y)])


@right("softmax_loss")
def softmax_by_logaddexp_again(scores, y):
    return np.mean([np.logaddexp.reduce(row) - row[k] for row, k in zip(scores, y, strict=True)])


@right("softmax_loss")
def softmax_with_one_hot(scores, y):
    z = (scores.T - scores.max(1)).T
    return np.mean(np.log(np.exp(z).sum(1)) - (z * np.eye(z.shape[1])[y]).sum(1))


@wrong("softmax_loss", "wrong on large scores")
def softmax_through_p(scores, y):
    e = np.exp(scores - scores.max(axis=1)[:, None])
    p = e / e.sum(axis=1)[:, None]
    return -np.mean(np.log(p[range(len(y)), y] + 1e-12))


@wrong("softmax_loss", "whole columns picked")
def softmax_picks_columns(scores, y):
    z = scores - scores.max(axis=1, keepdims=True)
    return -np.mean((z - np.log(np.exp(z).sum(axis=1, keepdims=True)))[:, y])


@wrong("softmax_loss", "shifted in one place only")
def softmax_forgets_the_shift(scores, y):
    total = 0
    for row, k in zip(scores, y, strict=True):
        total += np.log(np.sum(np.exp(row - max(row)))) - row[k]
    return total / len(y)


@wrong("softmax_loss", "wrong axis")
def softmax_sums_everything(scores, y):
    z = scores - scores.max(axis=1, keepdims=True)
    return np.mean(np.log(np.sum(np.exp(z))) - z[np.arange(len(y)), y])


@wrong("softmax_loss", "no logarithm")
def softmax_of_the_probabilities(scores, y):
    return -truth(scores, y).mean()


@wrong("softmax_loss", "missing keepdims")
def softmax_with_flat_totals(scores, y):
    p = np.exp(scores) / np.exp(scores).sum(axis=1)
    return -np.log(p[range(len(y)), y]).mean()


@wrong("log_loss", "1 - missing")
def log_1_missing(p, y):
    p = np.clip(p, 1e-15, 1 - 1e-15)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(p))


@wrong("log_loss", "no logarithm")
def log_no_logarithm(p, y):
    return np.mean((p - y) ** 2)


@wrong("log_loss", "logarithm of the mean")
def log_logarithm_of_the_mean(p, y):
    return -np.log(np.mean(np.where(y == 1, p, 1 - p)))


@wrong("logistic_gradient", "not the sigmoid")
def logistic_not_the_sigmoid(theta, X, y):
    p = 1 / (1 - np.exp(-X.dot(theta)))
    return ((p - y)[:, None] * X).mean(axis=0)


@wrong("logistic_gradient", "matrix product does not fit")
def logistic_matrix_product_does_not_fit(theta, X, y):
    p = 1 / (1 + np.exp(-X.dot(theta)))
    return X @ (p - y) / len(y)


@wrong("logistic_gradient", "not averaged over the samples")
def logistic_not_averaged_over_the_samples(theta, X, y):
    p = 1 / (1 + np.exp(-X.dot(theta)))
    return (p - y)[:, None] * X


@wrong("logistic_gradient", "elementwise score")
def logistic_elementwise_score(theta, X, y):
    p = 1 / (1 + np.exp(-X * theta))
    return ((p - y[:, None]) * X).mean(axis=0)


@wrong("logistic_gradient", "residual squared")
def logistic_residual_squared(theta, X, y):
    p = 1 / (1 + np.exp(-X.dot(theta)))
    return (((p - y) ** 2)[:, None] * X).mean(axis=0)


@wrong("logistic_gradient", "a step for the gradient")
def logistic_a_step_for_the_gradient(theta, X, y):
    p = 1 / (1 + np.exp(-X.dot(theta)))
    return theta - ((p - y)[:, None] * X).mean(axis=0)


@wrong("logistic_gradient", "array where one number belongs")
def logistic_array_where_one_number_belongs(theta, X, y):
    p = 1 / (1 + math.exp(-X.dot(theta)))
    return ((p - y)[:, None] * X).mean(axis=0)


@wrong("softmax_loss", "wrong class picked")
def softmax_wrong_class_picked(scores, y):
    total = 0
    for z, k in zip(scores, y):
        z = z - max(z)
        total += np.log(np.exp(z).sum()) - z[k - 1]
    return total / len(y)


@wrong("softmax_loss", "wrong total")
def softmax_wrong_total(scores, y):
    total = 0
    for z, k in zip(scores, y):
        z = z - max(z)
        total += np.log(np.exp(z.sum())) - z[k]
    return total / len(y)


@wrong("softmax_loss", "wrong count")
def softmax_wrong_count(scores, y):
    total = 0
    for z, k in zip(scores, y):
        z = z - max(z)
        total += np.log(np.exp(z).sum()) - z[k]
    return total / scores.shape[1]


@wrong("softmax_loss", "divided by the maximum")
def softmax_divided_by_the_maximum(scores, y):
    total = 0
    for z, k in zip(scores, y):
        z = z / max(z)
        total += np.log(np.exp(z).sum()) - z[k]
    return total / len(y)


@wrong("log_loss", "sure and wrong not charged")
def skips_certain_samples(p, y):
    total = 0
    for q, label in zip(p, y):
        if q != 0 and q != 1:
            total -= label * math.log(q) + (1 - label) * math.log(1 - q)
    return total / len(y)


@right("log_loss")
def with_math_log_and_no_guard(p, y):
    return sum(-math.log(q if label else 1 - q) for q, label in zip(p, y)) / len(y)


@right("log_loss")
def with_infinite_loss(p, y):
    return -np.log(np.where(y == 1, p, 1 - p)).mean()


@wrong("softmax_loss", None)
def tied_maxima_counted_once(scores, y):
    losses = []
    for row, label in zip(scores, y):
        rest = sum(math.exp(z - max(row)) for z in row if z != max(row))
        losses.append(max(row) + math.log(1 + rest) - row[label])
    return np.mean(losses)


@right("log_loss")
def with_nansum_as_an_array(p, y):
    return np.array(-np.nansum(y * np.log(p) + (1 - y) * np.log(1 - p)) / len(y))


EQUIVALENT_MUTANTS = {
    "log_loss": {
        "clip takes the maximum of its first two arguments.": [
            "p = np.clip(1e-12, p, 1 - 1e-12)",
        ],
        "Any tiny epsilon is right.": [
            "p = np.clip(p, 2e-12, 1 - 1e-12)",
            "p = np.clip(p, 1e-12, 1 - 2e-12)",
        ],
    },
    "logistic_gradient": {
        "These have one entry or row for each sample.": [
            "return X.T @ (p - y) / len(X)",
            "return X.T @ (p - y) / len(p)",
            "return X.T @ (p - y) / len(z)",
        ],
    },
    "softmax_loss": {
        "These have one entry or row for each sample.": [
            "return np.mean(log_totals - shifted[np.arange(len(log_totals)), y])",
            "return np.mean(log_totals - shifted[np.arange(len(scores)), y])",
            "return np.mean(log_totals - shifted[np.arange(len(shifted)), y])",
        ],
    },
}
