import numpy as np

from tests.support.answers import right, wrong


@right("r_squared")
def with_sums(predictions, y):
    mean = sum(y) / len(y)
    return 1 - sum((y - predictions) ** 2) / sum((value - mean) ** 2 for value in y)


@right("r_squared")
def with_the_variance(predictions, y):
    return (y.var() - ((y - predictions) ** 2).mean()) / y.var()


for name, formula in [
    ("share left", lambda p, y: sum((p - y) ** 2) / sum((y - np.mean(y)) ** 2)),
    ("baseline from the predictions", lambda p, y: 1 - np.mean((p - y) ** 2) / p.var()),
    ("sum against mean", lambda p, y: 1 - sum((p - y) ** 2) / y.var()),
    ("not squared", lambda p, y: 1 - np.sqrt(np.mean((p - y) ** 2)) / y.std()),
    ("variance of a sample", lambda p, y: 1 - np.mean((p - y) ** 2) / y.var(ddof=1)),
    ("ratio upside down", lambda p, y: 1 - y.var() / np.mean((p - y) ** 2)),
    ("another formula", lambda p, y: np.corrcoef(y, p)[1, 0] ** 2),
    ("never negative", lambda p, y: np.clip(with_sums(p, y), 0, 1)),
]:
    wrong("r_squared", name)(formula)


@right("out_of_range")
def row_by_row(X_train, X_new):
    ranges = [(min(column), max(column)) for column in X_train.T]
    return [any(not a <= v <= b for v, (a, b) in zip(row, ranges, strict=True)) for row in X_new]


def changed_by_clipping(train, new):
    return np.clip(new, train.min(0), train.max(0)) != new


for name, flags in [
    ("all for any", lambda a, b: [all(row) for row in changed_by_clipping(a, b)]),
    ("one range for all columns", lambda a, b: (b.min(1) < a.min()) | (b.max(1) > a.max())),
    ("one side only", lambda a, b: [any(row > a.max(0)) for row in b]),
    ("and for or", lambda a, b: np.logical_and(b < a.min(0), b > a.max(0)).any(1)),
    ("edges flagged", lambda a, b: ~((b > a.min(0)) & (b < a.max(0))).all(1)),
    ("not one answer a row", changed_by_clipping),
    ("inside for outside", lambda a, b: ((b >= a.min(0)) & (b <= a.max(0))).all(1)),
]:
    wrong("out_of_range", name)(flags)


@right("cross_validate")
def with_slices(train, X, y, k):
    total = 0
    for j in range(k):
        theta = train(np.delete(X, slice(j, None, k), 0), np.delete(y, slice(j, None, k)))
        total += sum((X[j::k] @ theta - y[j::k]) ** 2)
    return total / len(y)


@right("cross_validate")
def with_lists(train, X, y, k):
    squares = []
    for i in range(len(y)):
        others = [n for n in range(len(y)) if n % k != i % k]
        theta = train([X[n] for n in others], [y[n] for n in others])
        squares.append((X[i] @ theta - y[i]) ** 2)
    return sum(squares) / len(squares)


def fold_costs(train, X, y, k):
    for j in range(k):
        others = [i for i in range(len(y)) if i % k != j]
        yield np.mean((X[j::k] @ train(X[others], y[others]) - y[j::k]) ** 2)


@wrong("cross_validate", "trained on the fold")
def sees_everything(train, X, y, k):
    return np.mean((X @ train(X, y) - y) ** 2)


@wrong("cross_validate", "roles swapped")
def trains_on_the_fold(train, X, y, k):
    squares = []
    for j in range(k):
        theta = train(X[j::k], y[j::k])
        squares += [(X[i] @ theta - y[i]) ** 2 for i in range(len(y)) if i % k != j]
    return np.mean(squares)


@wrong("cross_validate", "mean of the folds' means")
def averages_the_folds(train, X, y, k):
    return sum(fold_costs(train, X, y, k)) / k


@wrong("cross_validate", "folds in blocks")
def array_split(train, X, y, k):
    total = 0
    for block in np.array_split(range(len(y)), k):
        theta = train(np.delete(X, block, 0), np.delete(y, block))
        total += np.sum((X[block] @ theta - y[block]) ** 2)
    return total / len(y)


@wrong("cross_validate", "one fold only")
def returns_early(train, X, y, k):
    return next(fold_costs(train, X, y, k))


@wrong("cross_validate", "root taken")
def typical_error(train, X, y, k):
    return np.sqrt(with_slices(train, X, y, k))


@wrong("cross_validate", "not divided by the rows")
def a_total(train, X, y, k):
    return with_slices(train, X, y, k) * len(y)


@wrong("r_squared", "misplaced brackets")
def r_misplaced_brackets(predictions, y):
    return (1 - sum((y - predictions) ** 2)) / sum((y - y.mean()) ** 2)


@wrong("r_squared", "baseline guesses zero")
def r_baseline_guesses_zero(predictions, y):
    return 1 - sum((y - predictions) ** 2) / sum(y**2)


@wrong("r_squared", "squared again")
def r_squared_again(predictions, y):
    return (1 - sum((y - predictions) ** 2) / sum((y - y.mean()) ** 2)) ** 2


@wrong("out_of_range", "array in a yes-or-no test")
def out_array_in_a_yes_or_no_test(X_train, X_new):
    return (X_new < X_train.min(0) or X_new > X_train.max(0)).any(1)


@wrong("out_of_range", "one column only")
def out_one_column_only(X_train, X_new):
    lo, hi = X_train.min(axis=0), X_train.max(axis=0)
    return [r[0] < lo[0] or r[0] > hi[0] for r in X_new]


@wrong("out_of_range", "ends swapped")
def out_ends_swapped(X_train, X_new):
    hi, lo = X_train.min(axis=0), X_train.max(axis=0)
    return [any(r < lo) or any(r > hi) for r in X_new]


@wrong("out_of_range", "not True or False")
def out_not_true_or_false(X_train, X_new):
    lo, hi = X_train.min(axis=0), X_train.max(axis=0)
    return [sum(r < lo) + sum(r > hi) for r in X_new]


@wrong("out_of_range", "flag never reset")
def out_flag_never_reset(X_train, X_new):
    return np.maximum.accumulate(((X_new < X_train.min(0)) | (X_new > X_train.max(0))).any(1))


@wrong("cross_validate", "errors not squared")
def cross_errors_not_squared(train, X, y, k):
    errs = []
    for f in range(k):
        test = [i for i in range(len(y)) if i % k == f]
        tr = [i for i in range(len(y)) if i % k != f]
        th = train(X[tr], y[tr])
        errs.extend(X[test] @ th - y[test])
    return np.mean(errs)


@wrong("cross_validate", "a fold left out")
def cross_a_fold_left_out(train, X, y, k):
    errs = []
    for f in range(1, k):
        test = [i for i in range(len(y)) if i % k == f]
        tr = [i for i in range(len(y)) if i % k != f]
        th = train(X[tr], y[tr])
        errs.extend((X[test] @ th - y[test]) ** 2)
    return np.mean(errs)


@wrong("cross_validate", "predictions out of order")
def cross_predictions_out_of_order(train, X, y, k):
    errs = []
    for f in range(k):
        test = [i for i in range(len(y)) if i % k == f]
        tr = [i for i in range(len(y)) if i % k != f]
        th = train(X[tr], y[tr])
        errs.extend(X[test] @ th)
    return np.mean((errs - y) ** 2)


@wrong("cross_validate", "marked on all the rows")
def cross_marked_on_all_the_rows(train, X, y, k):
    errs = []
    for f in range(k):
        tr = [i for i in range(len(y)) if i % k != f]
        th = train(X[tr], y[tr])
        errs.extend((X @ th - y) ** 2)
    return np.mean(errs)


@wrong("out_of_range", None)
def highest_starts_at_zero(X_train, X_new):
    hi = np.zeros(X_train.shape[1])
    for row in X_train:
        hi = np.maximum(hi, row)
    return ((X_new < X_train.min(0)) | (X_new > hi)).any(1)


@wrong("out_of_range", None)
def excesses_cancel(X_train, X_new):
    return (X_new - np.clip(X_new, X_train.min(0), X_train.max(0))).sum(1) != 0


EQUIVALENT_MUTANTS = {
    "r_squared": {
        "A square has no sign.": [
            "return 1 - np.mean((y - predictions) ** 2) / np.mean((y - y.mean()) ** 2)",
            "return 1 - np.mean((predictions - y) ** 2) / np.mean((y.mean() - y) ** 2)",
        ],
    },
    "cross_validate": {
        "Every prediction is overwritten.": [
            "predictions = np.ones(len(y))",
        ],
        "These have one entry or row for each sample.": [
            "predictions = np.zeros(len(X))",
            "held = np.arange(len(X)) % k == fold",
            "held = np.arange(len(predictions)) % k == fold",
        ],
        "A square has no sign.": [
            "return np.mean((y - predictions) ** 2)",
        ],
    },
}
