import numpy as np

from tests.support.answers import right, wrong
from tests.support.optimizer_answers import register_source_answers


@right("backtracking_rate")
def fall_against_promise(cost, theta, g, lr, c):
    for _ in range(50):
        if cost(theta) - cost(theta - lr * g) > c * lr * np.linalg.norm(g) ** 2:
            return lr
        lr *= 0.5


@right("backtracking_rate")
def recursive(cost, theta, g, lr, c):
    fine = cost([t - lr * d for t, d in zip(theta, g, strict=True)]) + c * lr * sum(g**2)
    return lr if fine <= cost(theta) else recursive(cost, theta, g, lr / 2, c)


for name, margin in [
    ("any fall accepted", lambda g, c: 0),
    ("sign of the demand", lambda g, c: -c * sum(g * g)),
    ("length not squared", lambda g, c: c * sum(g * g) ** 0.5),
    ("c ignored", lambda g, c: sum(g * g) / 10),
]:

    @wrong("backtracking_rate", name)
    def other_demand(cost, theta, g, lr, c, margin=margin):
        while cost(theta - lr * g) >= cost(theta) - lr * margin(g, c):
            lr /= 2
        return lr


@wrong("backtracking_rate", "halved only once")
def if_for_while(cost, theta, g, lr, c):
    if cost(theta - lr * g) > cost(theta) - c * lr * g @ g:
        lr /= 2
    return lr


@wrong("backtracking_rate", "one halving too many")
def halves_first(cost, theta, g, lr, c):
    return recursive(cost, theta, g, lr / 2, c)


@wrong("backtracking_rate", "theta for the rate")
def takes_the_step(cost, theta, g, lr, c):
    return theta - g * recursive(cost, theta, g, lr, c)


@wrong("backtracking_rate", "halved only once")
def backtrack_once(cost, theta, g, lr, c):
    if cost(theta - lr * g) > cost(theta) - c * lr * g @ g:
        lr /= 2
    return lr


@right("backtracking_rate")
def rate_by_powers(cost, theta, g, lr, c):
    for k in range(100):
        step = lr * 0.5**k
        if cost(theta) - cost(theta - step * g) >= c * step * np.linalg.norm(g) ** 2:
            return step


@right("backtracking_rate")
def rate_by_recursion(cost, theta, g, lr, c):
    if cost(theta - lr * g) <= cost(theta) - c * lr * sum(x * x for x in g):
        return lr
    return rate_by_recursion(cost, theta, g, lr / 2, c)


@wrong("backtracking_rate", "demand not updated")
def rate_with_one_demand(cost, theta, g, lr, c):
    target = cost(theta) - c * lr * np.dot(g, g)
    for _ in range(50):
        if cost(theta - lr * g) <= target:
            break
        lr *= 0.5
    return lr


@wrong("backtracking_rate", "sum squared")
def rate_squares_the_sum(cost, theta, g, lr, c):
    while cost(theta - lr * g) > cost(theta) - c * lr * np.sum(g) ** 2:
        lr /= 2
    return lr


@wrong("backtracking_rate", "halved only once")
def rate_halved_once(cost, theta, g, lr, c):
    new = theta - lr * g
    if cost(new) <= cost(theta) - c * lr * (g**2).sum():
        return lr
    else:
        return lr / 2


@wrong("backtracking_rate", "test reversed")
def rate_halves_while_passing(cost, theta, g, lr, c):
    for _ in range(30):
        if cost(theta - lr * g) >= cost(theta) - c * lr * g @ g:
            return lr
        lr = lr / 2
    return lr


register_source_answers(
    "backtracking_rate",
    """
def backtracking_rate(cost, theta, g, lr, c):
    while not cost(theta) - cost(theta - g * lr) >= c * lr * sum(g**2):
        lr *= 0.5
    return lr
""",
    wrongs=[
        ("not halved", "0.5", "0.9"),
        ("no rate passes", "- g", "+ g"),
        ("NaN accepted", "not ", "", ">=", "<"),
    ],
)


@right("newton_update")
def with_the_inverse(gradient, hessian, theta):
    return list(theta - np.linalg.inv(hessian(theta)).dot(gradient(theta)))


for name, update in [
    ("step added", lambda t, g, H: t + np.linalg.inv(H) @ g),
    ("multiplied by the Hessian", lambda t, g, H: t - H.dot(g)),
    ("entry by entry", lambda t, g, H: t - g / H),
    ("entry by entry", lambda t, g, H: t - H**-1 @ g),
    ("diagonal only", lambda t, g, H: [t[j] - g[j] / H[j][j] for j in range(len(t))]),
    ("step for theta", lambda t, g, H: np.linalg.inv(H) @ g),
]:

    @wrong("newton_update", name)
    def other_update(gradient, hessian, theta, update=update):
        return update(theta, gradient(theta), hessian(theta))


@right("newton_update")
def newton_by_matrix_inverse(gradient, hessian, theta):
    return theta - np.matrix(hessian(theta)).I.dot(gradient(theta)).A1


@right("newton_update")
def newton_by_pseudoinverse(gradient, hessian, theta):
    return theta - np.linalg.pinv(hessian(theta)).dot(gradient(theta))


@right("newton_update")
def newton_adds_the_move(gradient, hessian, theta):
    new = np.array(theta, dtype=float)
    new += np.linalg.solve(hessian(theta), -gradient(theta))
    return new


@wrong("newton_update", "entry by entry")
def newton_with_a_power(gradient, hessian, theta):
    return theta - hessian(theta) ** -1.0 @ gradient(theta)


@wrong("newton_update", "step for theta")
def newton_gives_the_move(gradient, hessian, theta):
    return -np.linalg.inv(hessian(theta)) @ gradient(theta)


@wrong("newton_update", "entry by entry")
def newton_with_a_star(gradient, hessian, theta):
    return theta - np.linalg.inv(hessian(theta)) * gradient(theta)


@wrong("newton_update", "step shortened")
def newton_with_a_rate(gradient, hessian, theta):
    s = np.linalg.solve(hessian(theta), gradient(theta))
    return theta - 0.1 * s


def careful(use_newton=lambda H: all(np.linalg.eigvals(H) > 0), slope=np.inner, tries=40):
    def safe_newton_update(cost, gradient, hessian, theta):
        move = -gradient(theta)
        if use_newton(hessian(theta)):
            move = np.linalg.inv(hessian(theta)) @ move
        fall = slope(gradient(theta), -move) / 10
        for _ in range(tries):
            if not cost(theta) - cost(theta + move) >= fall:
                move, fall = move / 2, fall / 2
        return theta + move

    return safe_newton_update


right("safe_newton_update")(careful())

for name, slip in [
    ("curvature not checked", careful(lambda H: any(np.linalg.eigvals(H) > 0))),
    ("not the eigenvalues", careful(lambda H: all(H.diagonal() > 0))),
    ("never Newton", careful(lambda H: None)),
    ("no line search", careful(tries=0)),
    ("halved only once", careful(tries=1)),
    ("wrong promise", careful(slope=lambda g, s: sum(s**2))),
    ("any fall accepted", careful(slope=lambda g, s: 0)),
    ("sign of the demand", careful(slope=lambda g, s: -sum(g * s))),
]:
    wrong("safe_newton_update", name)(slip)


@right("safe_newton_update")
def safe_by_cholesky(cost, gradient, hessian, theta):
    g = gradient(theta)
    try:
        np.linalg.cholesky(hessian(theta))
        s = np.linalg.inv(hessian(theta)) @ g
    except np.linalg.LinAlgError:
        s = g
    for k in range(60):
        if cost(theta - s / 2**k) <= cost(theta) - np.dot(g, s) / 2**k / 10:
            return theta - s / 2**k


@wrong("safe_newton_update", "NaN accepted")
def safe_with_a_flag(cost, gradient, hessian, theta):
    positive = True
    for value in np.linalg.eig(hessian(theta))[0]:
        if value <= 0:
            positive = False
    s = np.linalg.solve(hessian(theta), gradient(theta)) if positive else gradient(theta)
    a = 1
    while cost(theta) - cost(theta - a * s) < 0.1 * a * np.sum(s * gradient(theta)):
        a = a / 2
    return theta - a * s


@wrong("safe_newton_update", "curvature not checked")
def safe_with_all_misplaced(cost, gradient, hessian, theta):
    g, H, a = gradient(theta), hessian(theta), 1.0
    s = np.linalg.solve(H, g) if np.linalg.eigvals(H).all() > 0 else g
    while cost(theta - a * s) > cost(theta) - 0.1 * a * g @ s:
        a /= 2
    return theta - a * s


@wrong("safe_newton_update", "wrong promise")
def safe_promises_the_step(cost, gradient, hessian, theta):
    g, H, a = gradient(theta), hessian(theta), 1.0
    s = np.linalg.solve(H, g) if min(np.linalg.eigvals(H)) > 0 else g
    while cost(theta - a * s) > cost(theta) - 0.1 * a * np.linalg.norm(s) ** 2:
        a /= 2
    return theta - a * s


@wrong("safe_newton_update", "wrong promise")
def safe_multiplies_lengths(cost, gradient, hessian, theta):
    g, H, a = gradient(theta), hessian(theta), 1.0
    s = np.linalg.solve(H, g) if min(np.linalg.eigvals(H)) > 0 else g
    while cost(theta - a * s) > cost(theta) - 0.1 * a * np.linalg.norm(s) * np.linalg.norm(g):
        a /= 2
    return theta - a * s


@wrong("safe_newton_update", "one direction not searched")
def safe_searches_only_the_gradient(cost, gradient, hessian, theta):
    g, H, a = gradient(theta), hessian(theta), 1.0
    if np.all(np.linalg.eigvalsh(H) > 0):
        return theta - np.linalg.solve(H, g)
    while cost(theta - a * g) > cost(theta) - 0.1 * a * g @ g:
        a /= 2
    return theta - a * g


register_source_answers(
    "safe_newton_update",
    """
def safe_newton_update(cost, gradient, hessian, theta):
    g = s = gradient(theta)
    if all(np.linalg.eigvals(hessian(theta)) > 0):
        s = np.linalg.inv(hessian(theta)).dot(g)
    for k in range(0, 60):
        a = 0.5**k
        if cost(theta) - cost(theta - a * s) >= a * s.dot(g) / 10:
            break
    return theta - s * a
""",
    wrongs=[
        ("another share", "/ 10", "/ 2"),
        ("rate or step for theta", "theta - s * a", "a"),
        ("one halving too many", "range(0", "range(1"),
        ("demand not updated", ">= a *", ">="),
        ("not halved", "0.5", "0.8"),
    ],
)


@wrong("backtracking_rate", "array in a yes-or-no test")
def backtracking_array_in_a_yes_or_no_test(cost, theta, g, lr, c):
    for k in range(200):
        a = lr * 0.5**k
        if cost(theta - a * g) <= cost(theta) - c * a * g**2:
            return a


@wrong("backtracking_rate", "wrong promise")
def backtracking_wrong_promise(cost, theta, g, lr, c):
    for k in range(200):
        a = lr * 0.5**k
        if cost(theta - a * g) <= cost(theta) - c * a:
            return a


@wrong("newton_update", "more than one step")
def newton_more_than_one_step(gradient, hessian, theta):
    for _ in range(50):
        theta = theta - np.linalg.solve(hessian(theta), gradient(theta))
    return theta


@wrong("safe_newton_update", "signs dropped from the promise")
def safe_signs_dropped_from_the_promise(cost, gradient, hessian, theta):
    g, H = gradient(theta), hessian(theta)
    s = np.linalg.inv(H) @ g if min(np.linalg.eigvals(H)) > 0 else g
    a = 1
    while not cost(theta) - cost(theta - a * s) >= 0.1 * a * (abs(g) @ abs(s)):
        a /= 2
    return theta - a * s


@wrong("safe_newton_update", "searched along one direction, moved along another")
def safe_searched_along_one_direction_moved_along_another(cost, gradient, hessian, theta):
    g, H = gradient(theta), hessian(theta)
    s = np.linalg.inv(H) @ g if min(np.linalg.eigvals(H)) > 0 else g
    a = 1
    while not cost(theta) - cost(theta - a * g) >= 0.1 * a * np.dot(g, s):
        a /= 2
    return theta - a * s


@wrong("safe_newton_update", "step added")
def safe_step_added(cost, gradient, hessian, theta):
    g, H = gradient(theta), hessian(theta)
    s = np.linalg.inv(H) @ g if min(np.linalg.eigvals(H)) > 0 else g
    a = 1
    while not cost(theta) - cost(theta - a * s) >= 0.1 * a * np.dot(g, s):
        a /= 2
    return theta + a * s


@wrong("safe_newton_update", "choice reversed")
def safe_choice_reversed(cost, gradient, hessian, theta):
    g, H = gradient(theta), hessian(theta)
    s = np.linalg.inv(H) @ g if min(np.linalg.eigvals(H)) <= 0 else g
    a = 1
    while not cost(theta) - cost(theta - a * s) >= 0.1 * a * np.dot(g, s):
        a /= 2
    return theta - a * s


@wrong("safe_newton_update", "array in a yes-or-no test")
def safe_array_in_a_yes_or_no_test(cost, gradient, hessian, theta):
    g, H = gradient(theta), hessian(theta)
    s = np.linalg.inv(H) @ g if np.linalg.eigvals(H) > 0 else g
    a = 1
    while not cost(theta) - cost(theta - a * s) >= 0.1 * a * np.dot(g, s):
        a /= 2
    return theta - a * s


@wrong("backtracking_rate", "shrunk by c")
def shrinks_by_the_share(cost, theta, g, lr, c):
    while not cost(theta) - cost(theta - lr * g) >= c * lr * sum(g**2):
        lr *= c
    return lr


@wrong("safe_newton_update", "zero taken for positive")
def allows_a_flat_direction(cost, gradient, hessian, theta):
    g, H = gradient(theta), hessian(theta)
    s = np.linalg.inv(H) @ g if min(np.linalg.eigvals(H)) >= 0 else g
    a = 1
    while not cost(theta - a * s) <= cost(theta) - a * np.dot(g, s) / 10:
        a /= 2
    return theta - a * s


@wrong("backtracking_rate", None)
def gives_up_after_twenty(cost, theta, g, lr, c):
    for _ in range(20):
        if cost(theta - lr * g) <= cost(theta) - c * lr * g @ g:
            break
        lr /= 2
    return lr


wrong("safe_newton_update", None)(careful(tries=10))


EQUIVALENT_MUTANTS = {
    "backtracking_rate": {
        "The two sides are computed costs, and rounding decides whether they are exactly equal.": [
            "while not cost(theta - lr * g) < cost(theta) - c * lr * (g @ g):"
        ],
        "lr is a float, so /= does not change the caller's.": ["lr /= 2"],
    },
    "safe_newton_update": {
        "The two sides are computed costs, and rounding decides whether they are exactly equal.": [
            "while not cost(theta - lr * s) < cost(theta) - 0.1 * lr * (g @ s):"
        ],
        "The operands commute.": [
            "while not cost(theta - lr * s) <= cost(theta) - 0.1 * lr * (s @ g):"
        ],
        "lr is a local float.": ["lr /= 2"],
    },
}
