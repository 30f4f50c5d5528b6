"""Line search and Newton."""

import numpy as np
from gdlib.lessons.common.crashes import CRASHES, match_error_message
from gdlib.lessons.common.wrong_versions import build_subset_mistake

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise


def _sum_of_squares(theta):
    """theta @ theta"""
    return np.dot(theta, theta)


def _offset_cost(theta):
    """sum((theta - 1)**2) - 10"""
    return _sum_of_squares(np.subtract(theta, 1)) - 10


def _steep_cost(theta):
    """1e7 * theta @ theta"""
    return 1e7 * _sum_of_squares(theta)


def _quartic_cost(theta):
    """sum(theta**4 / 4 - theta**2) + theta.sum()**2 / 4"""
    theta = np.asarray(theta)
    return np.sum(theta**4 / 4 - theta**2) + theta.sum() ** 2 / 4


def _quartic_gradient(theta):
    """theta**3 - 2 * theta + theta.sum() / 2"""
    theta = np.asarray(theta)
    return theta**3 - 2 * theta + theta.sum() / 2


def _quartic_hessian(theta):
    """np.diag(3 * theta**2 - 2) + 0.5"""
    return np.diag(3 * np.asarray(theta) ** 2 - 2) + 0.5


def _log_cost(theta):
    """sum(theta - log(theta)), which is NaN for a negative theta"""
    return np.sum(theta - np.log(theta))


def _log_gradient(theta):
    """1 - 1 / theta"""
    return 1 - 1 / np.asarray(theta)


def _log_hessian(theta):
    """np.diag(1 / theta**2)"""
    return np.diag(1 / np.square(theta))


def _has_finite_cost(case):
    return case["cost"] is not _log_cost


def _ignore_nan_case(mistakes):
    """Return `mistakes`, matched without the NaN case, which most wrong answers fail as well."""
    return [
        build_subset_mistake(_has_finite_cost, each.name, each.advice, *each.wrong)
        if each.wrong
        else each
        for each in mistakes
    ]


def _accepts_nan(attempt):
    """Whether only the NaN case fails, and with the result of the first try."""
    trial = attempt.wrong[0]  # the NaN case is the last
    if _has_finite_cost(trial.case) or trial.outcome.error:
        return False
    if "lr" in trial.case:
        return attempt.same(trial.got, np.array(trial.case["lr"]))
    return bool(np.isnan(_log_cost(trial.got)))


NAN_ACCEPTED = Mistake(
    "NaN accepted",
    "You accept a try whose cost is NaN. Every comparison with NaN is False, so ask whether a "
    "try passes, and not whether its cost is too high.",
    when=_accepts_nan,
)


def _make_quadratic(H):
    """Return the cost, gradient and Hessian of a quadratic that is stationary at all ones."""
    H = np.array(H)

    def cost(theta):
        """(theta - 1) @ H @ (theta - 1) / 2"""
        offset = np.subtract(theta, 1)
        return offset @ H @ offset / 2

    def gradient(theta):
        """H @ (theta - 1)"""
        return H @ np.subtract(theta, 1)

    def hessian(theta):
        return H.copy()

    hessian.__doc__ = f"H = {H.tolist()}"
    return cost, gradient, hessian


def _make_quartic_case(theta, lr, c):
    """Return the arguments of `backtracking_rate` for the quartic cost at `theta`."""
    theta = np.array(theta)
    return _quartic_cost, theta, _quartic_gradient(theta), lr, c


def _has_reversed_test(attempt):
    """Whether the answer keeps the first rate exactly where that rate fails the test."""

    def matches_trial(trial):
        first_rate = trial.case["lr"]
        if trial.expected == first_rate:
            return 0 <= trial.got < first_rate
        return trial.got == first_rate

    return all(matches_trial(trial) for trial in attempt.trials if _has_finite_cost(trial.case))


SEARCH_MISTAKES = [
    Mistake(
        "any fall accepted",
        "You accept any step that lowers the cost, however little. "
        "The test demands a share of the fall that the slope promises.",
        edit("cost(theta) - ", "cost(theta) - 1e-13 - 0 * "),
    ),
    Mistake(
        "sign of the demand",
        "Your test lets the cost rise a little. The demand lies below the present cost.",
        edit("cost(theta) - ", "cost(theta) + "),
    ),
    Mistake(
        "halved only once",
        "You halve once at most, but the halved rate may fail too. Go on until one passes.",
        edit("while not", "if not"),
    ),
    Mistake(
        "one halving too many",
        "You halve a rate that would have passed. Test first, and halve only after a failure.",
        edit("while not", "lr = lr / 2\n    while not"),
        edit("return", "lr = lr / 2\n    return"),
    ),
    Mistake(
        "demand not updated",
        "You still demand the fall that the first try promised. A shorter step promises less, "
        "so work out the demand again after each halving.",
        edit("while not", "first = lr\n    while lr and not", "* lr *", "* first *"),
        edit(
            "while not",
            "first = lr\n    while not",
            "* lr *",
            "* first *",
            "lr = lr / 2",
            "lr = lr / 2\n        if lr < 1e-30: return None",
        ),
    ),
    Mistake(
        "not halved",
        "Your test is right, but you shrink the rate by another factor. Here we halve it.",
        *(edit("lr / 2", f"lr * {factor}") for factor in (0.1, 0.8, 0.9)),
    ),
]


@exercise(
    cases=[
        (_sum_of_squares, np.array([3.0]), np.array([6.0]), 0.3, 0.1),
        (_sum_of_squares, np.array([3.0]), np.array([6.0]), 0.95, 0.1),
        (_sum_of_squares, np.array([3.0]), np.array([6.0]), 1.05, 0.1),
        (_sum_of_squares, np.array([-2.0, 1]), np.array([-4.0, 2]), 0.9, 0.6),
        (_sum_of_squares, np.array([0.1, 0.2]), np.array([0.2, 0.4]), 1.2, 0.3),
        _make_quartic_case([2.0, -3.0, 1.0], 0.1, 0.7),
        _make_quartic_case([9.0, 6.0], 100.0, 0.4),
        (_sum_of_squares, np.array([3.0]), np.array([6.0]), 0.6, 0.6),
        _make_quartic_case([1.2, -1.0], 0.9, 0.3),
        (_sum_of_squares, np.array([1.0, 2, -2]), np.array([2.0, 4, -4]), 0.65, 0.4),
        (_offset_cost, np.array([3.0]), np.array([4.0]), 1.6, 0.3),  # cost(-theta) differs
        (_steep_cost, np.array([3.0]), np.array([6e7]), 1.0, 0.3),  # 24 halvings
        (_log_cost, np.array([5.0]), np.array([0.8]), 20.0, 0.1),
    ],
    hints=[
        "Use a while loop that goes on as long as the test does not pass, and halves lr inside.",
        "The squared length of g is g @ g. Both sides of the test change when lr does.",
    ],
    mistakes=_ignore_nan_case(
        [
            NAN_ACCEPTED,
            *SEARCH_MISTAKES,
            Mistake(
                "length not squared",
                "The gradient's length enters the promise twice: once for how far the step goes, "
                "and once for how steeply the ground falls.",
                edit("(g @ g)", "np.linalg.norm(g)"),
            ),
            Mistake(
                "sum squared",
                "You add the slopes and then square, so opposite slopes cancel. "
                "The squared length is the sum of their squares.",
                edit("(g @ g)", "g.sum() ** 2"),
            ),
            Mistake(
                "c ignored",
                "You demand a fixed share of the promise. The share is the argument c.",
                *(edit("c * ", fraction) for fraction in ("0.1 * ", "0.5 * ", "1 * ")),
            ),
            Mistake(
                "no rate passes",
                "No rate passes your test until it has all but vanished. Do you try the cost at "
                "theta + lr * g, which is uphill? The step goes against the gradient.",
                when=lambda attempt: all(0 <= trial.got < 1e-12 for trial in attempt.trials[:-1]),
            ),
            Mistake(
                "test reversed",
                "You halve the rates that pass, and keep those that fail. Turn the test round.",
                when=_has_reversed_test,
            ),
            Mistake(
                "shrunk by c",
                "You shrink the rate by c, which is the share in the test. Halve it.",
                edit("lr / 2", "lr * c"),
            ),
            Mistake(
                "theta for the rate",
                "You find the right rate, and take the step as well. Return the rate alone.",
                edit("return lr", "return theta - lr * g"),
            ),
            Mistake(
                "wrong promise",
                "The promise is the rate times the gradient's squared length, g @ g.",
                edit("(g @ g)", "1"),
                edit("(g @ g)", "np.mean(g**2)"),
                edit("(g @ g)", "(g @ g) ** 2"),
            ),
            *CRASHES,
        ]
    ),
    ours=[gd.backtracking],
)
def backtracking_rate(cost, theta, g, lr, c):
    # Written with "not <=" in place of ">", so that a cost of NaN fails the test.
    while not cost(theta - lr * g) <= cost(theta) - c * lr * (g @ g):
        lr = lr / 2
    return lr


SOLVE = "np.linalg.solve(H, g)"


@exercise(
    cases=[
        (_quartic_gradient, _quartic_hessian, np.array(theta))
        for theta in ([2.0, 1.0], [0.5, -3.0], [1.5, -2.0, 0.25])
    ],
    hints=[
        "Call both functions at theta. The step s is the vector for which H @ s equals g.",
        "np.linalg.solve(A, b) finds the x for which A @ x equals b, as in lesson 3.",
    ],
    mistakes=[
        Mistake(
            "step added",
            "You move away from the level point, by just the right distance. Check the sign.",
            edit("theta - ", "theta + "),
        ),
        Mistake(
            "multiplied by the Hessian",
            "More curvature should make a step shorter, and yours gets longer. "
            "H times the step has to equal the gradient.",
            edit(SOLVE, "H @ g"),
        ),
        Mistake(
            "entry by entry",
            "/ and * work entry by entry, and there is no dividing by a matrix that way. "
            "Hs = g is a set of linear equations, to be solved together.",
            edit(SOLVE, "g / H"),
            edit(SOLVE, "(1 / H) @ g"),
            edit(SOLVE, "np.linalg.inv(H) * g"),
        ),
        Mistake(
            "diagonal only",
            "You divide each slope by its own second derivative. The Hessian's other entries "
            "matter too: they say how moving one parameter changes another's slope.",
            edit(SOLVE, "g / np.diag(H)"),
        ),
        Mistake(
            "step for theta",
            "That is the step. Take it, and return the place where it lands.",
            edit("theta - ", ""),
            edit("theta - ", "-"),
        ),
        Mistake(
            "step shortened",
            "You take only a part of the step. A pure Newton step has no learning rate: "
            "the curvature has already set its length.",
            *(edit("theta - ", f"theta - {lr} * ") for lr in (0.5, 0.1, 0.01)),
        ),
        Mistake(
            "more than one step",
            "You go on until the ground is level. We want the place after a single step.",
            edit(
                "    g, H =",
                "    for _ in range(50):\n"
                "        theta = theta - np.linalg.solve(hessian(theta), gradient(theta))\n"
                "    g, H =",
            ),
        ),
    ],
    ours=[gd.newton],
)
def newton_update(gradient, hessian, theta):
    g, H = gradient(theta), hessian(theta)
    return theta - np.linalg.solve(H, g)


IS_POSITIVE_DEFINITE = "np.linalg.eigvalsh(H).min() > 0"
STARTS = [[2, 1.5], [0.8, -1.5], [0.1, -1.9], [0.1, -0.6], [0.8, -0.8], [1, -2, 0.9]]
# These tell the promise, its share and the test for a bowl from ones that are nearly right.
STARTS += [[1, -1.8], [-2, -0.5], [1.7, 0.3, 0.4], [-0.9, 1.1, -0.8]]


@exercise(
    cases=[
        *(
            (_quartic_cost, _quartic_gradient, _quartic_hessian, np.array(theta))
            for theta in STARTS
        ),
        (*_make_quadratic([[2, 1.98], [1.98, 2]]), np.array([2.0, 0.1])),  # g and s nearly cross
        (*_make_quadratic([[3.0, 0], [0, 0]]), np.array([2.0, 3.0])),  # an eigenvalue of 0
        (*_make_quadratic([[2, 0], [0, 1e-5]]), np.array([2.0, 3.0])),  # a small positive one
        (*_make_quadratic([[1e4, 0], [0, -1]]), np.array([2.0, 3.0])),  # 13 halvings
        (_log_cost, _log_gradient, _log_hessian, np.array([5.0])),
    ],
    hints=[
        "Choose s first, with np.linalg.eigvalsh. Then backtrack as in exercise 1, along s.",
        "Moving parameter j by -lr * s[j] changes the cost by about -lr * s[j] * g[j]. "
        "Add that up over j.",
    ],
    mistakes=_ignore_nan_case(
        [
            NAN_ACCEPTED,
            Mistake(
                "curvature not checked",
                "You take Newton's direction even where the cost curves down in some direction, "
                "and there it may lead to a saddle. Every eigenvalue has to be positive. "
                "(With .all(), compare first: (values > 0).all().)",
                edit(IS_POSITIVE_DEFINITE, "True"),
                edit(".min()", ".max()"),
                edit(".min()", ".all()"),
            ),
            Mistake(
                "not the eigenvalues",
                "You judge the Hessian by its entries or its determinant. "
                "Those can all be positive while an eigenvalue is negative.",
                edit(IS_POSITIVE_DEFINITE, "(H > 0).all()"),
                edit(IS_POSITIVE_DEFINITE, "(np.diag(H) > 0).all()"),
                edit(IS_POSITIVE_DEFINITE, "np.linalg.det(H) > 0"),
            ),
            Mistake(
                "never Newton",
                "You follow the gradient even where the cost is a bowl. Use Newton's step there.",
                edit(IS_POSITIVE_DEFINITE, "False"),
            ),
            Mistake(
                "no line search",
                "Your direction is right, but you take the whole step even if it lands higher.",
                edit("while not", "while False and not"),
            ),
            Mistake(
                "one direction not searched",
                "You backtrack along one kind of step, and take the other kind whole. "
                "Newton's step can overshoot, and so can the gradient.",
                edit("while not", "while s is g and not"),
                edit("while not", "while s is not g and not"),
            ),
            Mistake(
                "wrong promise",
                "Your promise is made of lengths, which is right only when s is g. Parameter j "
                "moves by lr * s[j] on a slope of g[j]. What does that do to the cost?",
                edit("g @ s", "g @ g"),
                edit("g @ s", "s @ s"),
                edit("g @ s", "np.linalg.norm(g) * np.linalg.norm(s)"),
            ),
            Mistake(
                "another share",
                "Your promise is right, but you demand another share of it. We ask for a tenth.",
                *(edit("0.1 *", f"{fraction} *") for fraction in (0.2, 0.5, 1)),
            ),
            Mistake(
                "rate or step for theta",
                "Your search is right. Now take the step, and return the place where it lands.",
                edit("return theta - lr * s", "return lr"),
                edit("return theta - ", "return "),
            ),
            *SEARCH_MISTAKES,
            Mistake(
                "signs dropped from the promise",
                "Your promise adds up sizes. A parameter that moves uphill takes something "
                "off the fall, so keep the signs.",
                edit("g @ s", "abs(g) @ abs(s)"),
            ),
            Mistake(
                "zero taken for positive",
                "You solve with a Hessian that has an eigenvalue of 0, and no Newton step exists "
                "there. Test first, with > 0, and solve only if the test passes.",
                when=match_error_message("Singular matrix"),
            ),
            Mistake(
                "searched along one direction, moved along another",
                "Your tries and your final move must both go along s. One of them goes along g.",
                edit("cost(theta - lr * s)", "cost(theta - lr * g)"),
                edit("return theta - lr * s", "return theta - lr * g"),
            ),
            Mistake(
                "step added",
                "Your search is right, but you then move the other way. Subtract the step.",
                edit("return theta -", "return theta +"),
            ),
            Mistake(
                "choice reversed",
                "You take Newton's step where the cost is no bowl, and the gradient where it is.",
                edit(".min() > 0", ".min() < 0"),
                edit(".min() > 0", ".min() <= 0"),
            ),
            *CRASHES,
        ]
    ),
)
def safe_newton_update(cost, gradient, hessian, theta):
    g, H = gradient(theta), hessian(theta)
    s = np.linalg.solve(H, g) if np.linalg.eigvalsh(H).min() > 0 else g
    lr = 1.0
    while not cost(theta - lr * s) <= cost(theta) - 0.1 * lr * (g @ s):
        lr = lr / 2
    return theta - lr * s
