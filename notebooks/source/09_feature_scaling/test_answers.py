import statistics

import numpy as np

import gdlib as gd
from tests.support.answers import right, wrong

# hessian_condition


@right("hessian_condition")
def with_cond(X):
    return np.linalg.cond(X.T @ X)


@right("hessian_condition")
def with_eig(X):
    values, _ = np.linalg.eig(2 * np.dot(X.T, X) / X.shape[0])
    return max(values) / min(values)


for name, finish in [
    ("upside down", lambda H: np.linalg.eigh(H)[0][0] / np.linalg.eigh(H)[0][-1]),
    ("diagonal for eigenvalues", lambda H: max(H.diagonal()) / min(H.diagonal())),
    ("square root of κ", lambda H: np.linalg.cond(H) ** 0.5),
    ("not the extremes", lambda H: np.linalg.eigh(H)[0][1] / np.linalg.eigh(H)[0][0]),
    ("no ratio", lambda H: np.linalg.eigh(H)[0][-1]),
]:

    @wrong("hessian_condition", name)
    def from_hessian(X, finish=finish):
        return finish(2 * X.T @ X / len(X))


@right("hessian_condition")
def condition_by_cond(X):
    return np.linalg.cond(X) ** 2


@right("hessian_condition")
def from_singular_values(X):
    s = np.linalg.svd(X, compute_uv=False)
    return (s[0] / s[-1]) ** 2


@right("hessian_condition")
def from_outer_products(X):
    values = sorted(np.linalg.eigvals(sum(2 * np.outer(row, row) for row in X) / len(X)))
    return values[-1] / values[0]


@wrong("hessian_condition", "not the extremes")
def second_over_first(X):
    values = np.linalg.eigvalsh(2 * X.T @ X / len(X))
    return values[1] / values[0]


@wrong("hessian_condition", "diagonal for eigenvalues")
def largest_entry_over_smallest(X):
    H = 2 * X.T @ X / len(X)
    return H.max() / H.min()


@wrong("hessian_condition", "no ratio")
def subtracts_the_ends(X):
    values = np.linalg.eigvalsh(2 * X.T @ X / len(X))
    return max(values) - min(values)


@wrong("hessian_condition", "only two columns")
def lessons_two_by_two(X):
    x = X[:, 1]
    values = np.linalg.eigvalsh(2 * np.array([[1, x.mean()], [x.mean(), np.mean(x**2)]]))
    return max(values) / min(values)


@wrong("hessian_condition", "column of ones left out")
def features_only(X):
    return with_cond(X[:, 1:])


@wrong("hessian_condition", "not your own")
def asks_gdlib(X):
    return gd.LeastSquares(X, X[:, 0], intercept=False).condition_number


@wrong("hessian_condition", "a curvature of zero")
def product_the_wrong_way(X):
    v = np.linalg.eigvalsh(2 / len(X) * X @ X.T)
    return v.max() / v.min()


@wrong("hessian_condition", "a curvature of zero")
def adds_ones_again(X):
    X = np.c_[np.ones(len(X)), X]
    v = np.linalg.eigvalsh(2 / len(X) * X.T @ X)
    return v.max() / v.min()


# standardize


GUARDS = [
    lambda top, s: top / np.where(s == 0, 1, s),
    lambda top, s: top / np.where(np.isclose(s, 0), 1, s),
    lambda top, s: top / np.where(s < 1e-6, np.inf, s),
    lambda top, s: np.where(s > 0, top / s, 0),
]

for guard in GUARDS:

    @right("standardize")
    def guarded(X_train, X_new, guard=guard):
        return guard(X_new - np.mean(X_train, 0), np.std(X_train, 0))


for name, guard in [
    ("tiny divisor", lambda top, s: top / (s + 1e-8)),
    ("tiny divisor", lambda top, s: top / (s + 1e-4)),
    ("tiny divisor", lambda top, s: top / np.sqrt(s**2 + 1e-5)),
    ("tiny divisor", lambda top, s: top / np.maximum(s, 1e-12)),
    ("guard changes other columns", lambda top, s: np.where(s > 0, top / (s + 1e-8), 0)),
    ("guard changes other columns", lambda top, s: top / np.where(s < 1e-3, 1, s)),
]:

    @wrong("standardize", name)
    def badly_guarded(X_train, X_new, guard=guard):
        return guard(X_new - np.mean(X_train, 0), np.std(X_train, 0))


@right("standardize")
def constant_column_left_alone(X_train, X_new):
    out = X_new.copy()
    for j, column in enumerate(X_train.T):
        if len(set(column)) > 1:
            out[:, j] = (out[:, j] - statistics.mean(column)) / statistics.pstdev(column)
    return out.tolist()


@wrong("standardize", "NaN from a constant column")
def unguarded(X_train, X_new):
    return (X_new - X_train.mean(0)) / X_train.std(0)


for name, parts in [
    ("scaled by its own statistics", lambda A, B: (B - B.mean(0), B.std(0))),
    ("scaled by its own statistics", lambda A, B: (B - A.mean(0), B.std(0))),
    ("statistics of both", lambda A, B: (B - np.r_[A, B].mean(0), np.r_[A, B].std(0))),
    ("wrong axis", lambda A, B: (B - A.mean(), A.std())),
    ("wrong axis", lambda A, B: (B - A.mean(1), A.std(1))),
    ("wrong axis", lambda A, B: (B - A.mean(1)[:, None], A.std(1)[:, None])),
    ("variance for deviation", lambda A, B: (B - A.mean(0), ((A - A.mean(0)) ** 2).mean(0))),
    ("N - 1 for N", lambda A, B: (B - A.mean(0), A.std(0, ddof=1))),
    ("not centred", lambda A, B: (B, A.std(0))),
    ("range for deviation", lambda A, B: (B - A.min(0), A.max(0) - A.min(0))),
    ("training data returned", lambda A, B: (A - A.mean(0), A.std(0))),
]:
    for guard in [np.divide, *GUARDS[:2]]:

        @wrong("standardize", name)
        def slip(X_train, X_new, parts=parts, guard=guard):
            return guard(*parts(X_train, X_new))


@wrong("standardize", "only centred")
def no_division(X_train, X_new):
    return X_new - X_train.mean(0)


@wrong("standardize", "missing brackets")
def no_brackets(X_train, X_new):
    return X_new - X_train.mean(0) / (X_train.std(0) + 1e-9)


@wrong("standardize", "changed argument")
def in_place(X_train, X_new):
    X_new -= X_train.mean(0)
    X_new /= X_train.std(0) + 1e-9
    return X_new


@wrong("standardize", "guard changes other columns")
def small_deviations_raised(X_train, X_new):
    return (X_new - X_train.mean(0)) / np.maximum(X_train.std(0), 1)


@right("standardize")
def scale_column_by_column(X_train, X_new):
    out = X_new.copy()
    for j in range(out.shape[1]):
        out[:, j] -= X_train[:, j].mean()
        if len(set(X_train[:, j])) > 1:
            out[:, j] /= X_train[:, j].std()
    return out


@wrong("standardize", "tiny divisor")
def scale_with_an_epsilon(X_train, X_new, eps=1e-8):
    return (X_new - X_train.mean(0)) / (X_train.std(0) + eps)


@right("standardize")
def scale_blanks_constant_columns(X_train, X_new):
    sd = np.sqrt(np.var(X_train, axis=0))
    return np.divide(
        X_new - np.mean(X_train, axis=0), sd, out=np.zeros(X_new.shape), where=sd > 1e-12
    )


@wrong("standardize", "wrong axis")
def scale_by_the_whole_table(X_train, X_new):
    return (X_new - np.mean(X_train)) / np.std(X_train)


@wrong("standardize", "missing brackets")
def scale_without_brackets(X_train, X_new):
    sd = X_train.std(axis=0)
    sd[sd == 0] = 1
    return X_new - X_train.mean(axis=0) / sd


@wrong("standardize", "training data returned")
def scale_the_training_set(X_train, X_new):
    sd = X_train.std(axis=0)
    return (X_train - X_train.mean(axis=0)) / np.where(sd == 0, 1, sd)


@wrong("standardize", "scaled by its own statistics")
def scale_by_itself_unguarded(X_train, X_new):
    return np.array([(c - c.mean()) / c.std() for c in X_new.T]).T


@right("standardize")
def scale_then_clean_up(X_train, X_new):
    Z = (X_new - X_train.mean(axis=0)) / X_train.std(axis=0)
    return np.nan_to_num(Z, nan=0, posinf=0, neginf=0)


@wrong("standardize", "N - 1 for N")
def scale_by_the_sample_deviation(X_train, X_new):
    sd = X_train.std(axis=0, ddof=1)
    return (X_new - X_train.mean(axis=0)) / np.where(sd > 1e-12, sd, 1)


@right("standardize")
def column_by_column(X_train, X_new):
    out = X_new - X_train.mean(axis=0)
    for j, column in enumerate(X_train.T):
        if len(set(column)) > 1:
            out[:, j] /= column.std()
    return out


@right("standardize")
def blanks_the_constant(X_train, X_new):
    sigma = X_train.std(axis=0)
    return np.where(sigma == 0, 0, (X_new - X_train.mean(axis=0)) / sigma)


@wrong("standardize", "division by zero hidden")
def hides_it_with_nan_to_num(X_train, X_new):
    return np.nan_to_num((X_new - X_train.mean(axis=0)) / X_train.std(axis=0))


@wrong("standardize", "missing brackets")
def divides_only_the_mean(X_train, X_new):
    sigma = X_train.std(axis=0)
    sigma[sigma == 0] = 1
    return X_new - X_train.mean(axis=0) / sigma


@wrong("standardize", "guard changes other columns")
def at_least_one(X_train, X_new):
    return (X_new - X_train.mean(axis=0)) / np.maximum(X_train.std(axis=0), 1)


@wrong("standardize", "scaled by its own statistics")
def deviation_of_the_newcomers(X_train, X_new):
    sigma = X_new.std(axis=0)
    sigma[sigma == 0] = 1
    return (X_new - X_train.mean(axis=0)) / sigma


@wrong("standardize", "division by zero hidden")
def blanks_only_nan(X_train, X_new):
    Z = unguarded(X_train, X_new)
    Z[np.isnan(Z)] = 0
    return Z


@wrong("standardize", "constant column dropped")
def keeps_what_varies(X_train, X_new):
    varies = X_train.std(0) > 0
    return unguarded(X_train[:, varies], X_new[:, varies])


@wrong("standardize", "not your own")
def asks_the_scaler(X_train, X_new):
    return gd.Scaler(X_train)(X_new)


@wrong("standardize", "NaN from a constant column")
def any_before_the_comparison(X_train, X_new):
    s = X_train.std(0)
    if s.any() == 0:
        s = 1
    return (X_new - X_train.mean(0)) / s


@wrong("standardize", "guard changes other columns")
def one_guard_for_all(X_train, X_new):
    s = X_train.std(0)
    if (s == 0).any():
        s = 1
    return (X_new - X_train.mean(0)) / s


# fit_in_real_units


@right("fit_in_real_units")
def with_gdlib(X, y, lr, steps):
    scaler = gd.Scaler(X)
    return scaler.real_units(gd.descend(gd.LeastSquares(scaler(X), y), 0, lr, steps).theta)


def train(X, y, lr, steps, ddof=0):
    m, s = X.mean(0), X.std(0, ddof=ddof) + 1e-8
    b, w = 0, np.zeros(len(m))
    for _ in range(steps):
        error = y - b - (X - m) / s @ w
        b, w = b + 2 * lr * error.mean(), w + 2 * lr * error @ ((X - m) / s) / len(y)
    return b, w, m, s


@right("fit_in_real_units")
def intercept_apart(X, y, lr, steps, ddof=0):
    b, w, m, s = train(X, y, lr, steps, ddof)
    return [b - sum(w * m / s), *(w / s)]


for name, convert in [
    ("still in standard units", lambda b, w, m, s: [b, *w]),
    ("intercept not converted", lambda b, w, m, s: [b, *(w / s)]),
    ("intercept converted wrongly", lambda b, w, m, s: [b - sum(w * m), *(w / s)]),
    ("multiplied by the deviation", lambda b, w, m, s: [b - sum(w * s * m), *(w * s)]),
]:

    @wrong("fit_in_real_units", name)
    def converted(X, y, lr, steps, convert=convert):
        return convert(*train(X, y, lr, steps))


@wrong("fit_in_real_units", "gradient's factor")
def no_two(X, y, lr, steps):
    return intercept_apart(X, y, lr / 2, steps)


@wrong("fit_in_real_units", "N - 1 for N")
def like_pandas(X, y, lr, steps):
    return intercept_apart(X, y, lr, steps, ddof=1)


@wrong("fit_in_real_units", "closed form")
def no_descent(X, y, lr, steps):
    return gd.LeastSquares(X, y).solution


@right("fit_in_real_units")
def b_and_w_apart(X, y, lr, steps):
    mu, sigma = X.mean(0), X.std(0)
    Z, b, w = (X - mu) / sigma, 0, np.zeros(len(mu))
    for _ in range(steps):
        miss = b + Z @ w - y
        b, w = b - lr * 2 * miss.mean(), w - lr * 2 * miss @ Z / len(y)
    return [b - sum(w * mu / sigma), *(w / sigma)]


@right("fit_in_real_units")
def ones_at_the_end(X, y, lr, steps):
    Z = np.c_[(X - X.mean(0)) / X.std(0), np.ones(len(X))]
    theta = np.zeros(Z.shape[1])
    for _ in range(steps):
        theta += 2 * lr * np.mean((y - Z @ theta) * Z.T, axis=1)
    w = theta[:-1] / X.std(0)
    return np.insert(w, 0, theta[-1] - X.mean(0) @ w)


@wrong("fit_in_real_units", "still in standard units")
def statistics_of_the_scaled_data(X, y, lr, steps):
    X = (X - X.mean(0)) / X.std(0)
    Z = np.c_[np.ones(len(X)), X]
    theta = np.zeros(Z.shape[1])
    for _ in range(steps):
        theta -= lr * 2 * Z.T @ (Z @ theta - y) / len(y)
    w = theta[1:] / X.std(0)
    return np.r_[theta[0] - w @ X.mean(0), w]


@wrong("fit_in_real_units", "update for every sample")
def a_step_for_each_sample(X, y, lr, steps):
    Z = np.c_[np.ones(len(X)), (X - X.mean(0)) / X.std(0)]
    theta = np.zeros(Z.shape[1])
    for _ in range(steps):
        for i in range(len(y)):
            theta -= lr * 2 * (Z[i] @ theta - y[i]) * Z[i]
    w = theta[1:] / X.std(0)
    return np.r_[theta[0] - w @ X.mean(0), w]


@wrong("fit_in_real_units", "intercept not converted + gradient's factor")
def no_2_and_the_old_intercept(X, y, lr, steps):
    Z = np.c_[np.ones(len(X)), (X - X.mean(0)) / X.std(0)]
    theta = np.zeros(Z.shape[1])
    for _ in range(steps):
        theta -= lr * Z.T @ (Z @ theta - y) / len(y)
    return np.r_[theta[0], theta[1:] / X.std(0)]


@wrong("fit_in_real_units", "wrong axis")
def one_mean_for_all_columns(X, y, lr, steps):
    Z = np.c_[np.ones(len(X)), (X - X.mean()) / X.std()]
    theta = np.zeros(Z.shape[1])
    for _ in range(steps):
        theta -= lr * 2 * Z.T @ (Z @ theta - y) / len(y)
    w = theta[1:] / X.std()
    return np.r_[theta[0] - np.sum(w * X.mean()), w]


for name, answer in [
    ("uphill", lambda X, y, lr, steps: intercept_apart(X, y, -lr, steps)),
    ("off by one", lambda X, y, lr, steps: intercept_apart(X, y, lr, steps + 1)),
    ("gradient taken once", lambda X, y, lr, steps: intercept_apart(X, y, lr * steps, 1)),
    ("intercept last", lambda *case: intercept_apart(*case)[1:] + intercept_apart(*case)[:1]),
    (
        "trained on raw features",
        lambda X, y, *rest: gd.descend(gd.LeastSquares(X, y), 0, *rest).theta,
    ),
]:
    wrong("fit_in_real_units", name)(answer)


@wrong("fit_in_real_units", "one slope for all parameters")
def steps_by_the_mean_residual(X, y, lr, steps):
    Z, b, w = (X - X.mean(0)) / X.std(0), 0, np.zeros(X.shape[1])
    for _ in range(steps):
        slope = 2 * np.mean(b + Z @ w - y)
        b, w = b - lr * slope, w - lr * slope
    return [b - w / X.std(0) @ X.mean(0), *(w / X.std(0))]


@wrong("fit_in_real_units", "intercept wrong")
def only_the_first_mean(X, y, lr, steps):
    Z = np.c_[np.ones(len(X)), (X - X.mean(0)) / X.std(0)]
    t = np.zeros(Z.shape[1])
    for _ in range(steps):
        t -= lr * 2 * Z.T @ (Z @ t - y) / len(y)
    w = t[1:] / X.std(0)
    return [t[0] - w[0] * X.mean(0)[0], *w]


@wrong("fit_in_real_units", "intercept wrong")
def intercept_from_the_mean(X, y, lr, steps):
    Z = (X - X.mean(0)) / X.std(0)
    t = np.zeros(Z.shape[1])
    for _ in range(steps):
        t -= lr * 2 * Z.T @ (Z @ t - y) / len(y)
    w = t / X.std(0)
    return [y.mean() - w @ X.mean(0), *w]


@wrong("standardize", "array in a yes-or-no test")
def standardize_array_in_a_yes_or_no_test(X_train, X_new):
    m, s = X_train.mean(0), X_train.std(0)
    if s == 0:
        s = 1
    return (X_new - m) / s


@wrong("standardize", "multiplied by the deviation")
def standardize_multiplied_by_the_deviation(X_train, X_new):
    m, s = X_train.mean(0), X_train.std(0)
    s = np.where(s < 1e-12, 1, s)
    return (X_new - m) * s


@wrong("standardize", "flipped sign")
def standardize_flipped_sign(X_train, X_new):
    m, s = X_train.mean(0), X_train.std(0)
    s = np.where(s < 1e-12, 1, s)
    return (m - X_new) / s


@wrong("fit_in_real_units", "slopes not converted")
def fit_slopes_not_converted(X, y, lr, steps):
    m, s = X.mean(0), X.std(0)
    Z = (X - m) / s
    b, w = 0, np.zeros(X.shape[1])
    for _ in range(steps):
        r = b + Z @ w - y
        b, w = b - lr * 2 * r.mean(), w - lr * 2 * Z.T @ r / len(y)
    return np.r_[b - np.sum(w * m / s), w]


@wrong("fit_in_real_units", "not centred")
def fit_not_centred(X, y, lr, steps):
    m, s = X.mean(0), X.std(0)
    Z = X / s
    b, w = 0, np.zeros(X.shape[1])
    for _ in range(steps):
        r = b + Z @ w - y
        b, w = b - lr * 2 * r.mean(), w - lr * 2 * Z.T @ r / len(y)
    return np.r_[b - np.sum(w * m / s), w / s]


@wrong("fit_in_real_units", "variance for deviation")
def fit_variance_for_deviation(X, y, lr, steps):
    m, s = X.mean(0), X.var(0)
    Z = (X - m) / s
    b, w = 0, np.zeros(X.shape[1])
    for _ in range(steps):
        r = b + Z @ w - y
        b, w = b - lr * 2 * r.mean(), w - lr * 2 * Z.T @ r / len(y)
    return np.r_[b - np.sum(w * m / s), w / s]


@wrong("fit_in_real_units", "start not at zero")
def fit_start_not_at_zero(X, y, lr, steps):
    m, s = X.mean(0), X.std(0)
    Z = (X - m) / s
    b, w = 1, np.ones(X.shape[1])
    for _ in range(steps):
        r = b + Z @ w - y
        b, w = b - lr * 2 * r.mean(), w - lr * 2 * Z.T @ r / len(y)
    return np.r_[b - np.sum(w * m / s), w / s]


@wrong("fit_in_real_units", "not one array")
def fit_not_one_array(X, y, lr, steps):
    m, s = X.mean(0), X.std(0)
    Z = (X - m) / s
    b, w = 0, np.zeros(X.shape[1])
    for _ in range(steps):
        r = b + Z @ w - y
        b, w = b - lr * 2 * r.mean(), w - lr * 2 * Z.T @ r / len(y)
    return w / s


@wrong("standardize", None)
def clips_the_result(X_train, X_new):
    return np.clip((X_new - X_train.mean(0)) / np.maximum(X_train.std(0), 1e-12), -10, 10)


EQUIVALENT_MUTANTS = {
    "hessian_condition": {
        "A positive factor cancels in the ratio of eigenvalues.": [
            "eigenvalues = np.linalg.eigvalsh(X.T @ X)",
            "eigenvalues = np.linalg.eigvalsh(2 * len(X) * X.T @ X)",
            "eigenvalues = np.linalg.eigvalsh(2 * X.T @ X)",
            "eigenvalues = np.linalg.eigvalsh(len(X) * X.T @ X)",
            "eigenvalues = np.linalg.eigvalsh(len(X) / 2 * X.T @ X)",
            "eigenvalues = np.linalg.eigvalsh(3 / len(X) * X.T @ X)",
            "eigenvalues = np.linalg.eigvalsh(1 / len(X) * X.T @ X)",
        ]
    },
    "standardize": {
        "In exact arithmetic, each holds only for a constant column.": [
            "constant = X_train.min(axis=0) >= X_train.max(axis=0)",
            "constant = X_train.mean(axis=0) == X_train.max(axis=0)",
            "constant = X_train.min(axis=0) == X_train.mean(axis=0)",
        ],
        "A constant column may come out as any moderate number.": [
            "return (X_new - mean) / np.where(constant, 2, deviation)"
        ],
    },
    "fit_in_real_units": {
        "These arrays have the same length.": [
            "Z = np.column_stack([np.ones(len(y)), (X - mean) / deviation])",
            "theta = theta - lr * 2 / len(X) * Z.T @ (Z @ theta - y)",
            "theta = theta - lr * 2 / len(Z) * Z.T @ (Z @ theta - y)",
        ],
        "theta is a local array.": ["theta -= lr * 2 / len(y) * Z.T @ (Z @ theta - y)"],
        "A list or an array of the same numbers is accepted.": [
            "return [theta[0] - slopes @ mean, *slopes]",
            "return np.asarray([theta[0] - slopes @ mean, *slopes])",
        ],
        "The operands commute.": ["return np.array([theta[0] - mean @ slopes, *slopes])"],
    },
}
