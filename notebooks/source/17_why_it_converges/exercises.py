"""Why it converges."""

import numpy as np
from gdlib.lessons.common.samples import bowl_gradient

from gdlib.exercises import Mistake, edit, exercise

LARGEST_EIGENVALUE = "np.linalg.eigvalsh(hessian)[-1]"


@exercise(
    cases=[
        (np.array([[1.0], [2.0], [-4.0]]),),
        (np.array([[1.0, 2.0], [1.0, -1.0], [1.0, 3.0]]),),
        (np.array([[3.0, 1.0, -2.0], [0.5, 2.0, 1.0], [-4.0, 0.0, 1.0], [2.0, -1.0, 0.5]]),),
        (np.array([[0.1, -2.0], [0.3, 3.0], [-0.2, 0.5], [0.0, 1.0], [0.4, 6.0]]),),
        (np.array([[1.0, -2.0, 0.0], [1.0, 3.0, 0.0]]),),
    ],
    tolerance=1e-6,
    hints=[
        "The sum of (x_i · d)² over the samples is d · (X.T @ X) d. What is the Hessian at zero?",
        "np.linalg.eigvalsh gives a symmetric matrix's eigenvalues, smallest first.",
    ],
    mistakes=[
        Mistake(
            "missing quarter",
            "Yours is four times ours. How large can p * (1 - p) be?",
            edit("0.25 * ", ""),
        ),
        Mistake(
            "half for quarter",
            "At zero, p is a half. But the curvature has the factor p * (1 - p).",
            edit("0.25", "0.5"),
        ),
        Mistake(
            "least squares' factor",
            "The factor 2 belongs to the squared error. The log loss has p * (1 - p) in its place.",
            edit("0.25", "2"),
        ),
        Mistake(
            "sum for mean",
            "Your L grows with the number of samples. The cost is a mean, and so is its Hessian.",
            edit(" / len(X)", ""),
        ),
        Mistake(
            "divided by the number of features",
            "You divide by the number of columns of X. The mean is over the samples: its rows.",
            edit("len(X)", "X.shape[1]"),
        ),
        Mistake(
            "smallest eigenvalue",
            "That is the flattest direction. L must cover the steepest.",
            edit("[-1]", "[0]"),
        ),
        Mistake(
            "largest entry",
            "The largest entry is the steepest curvature along an axis. A slanting direction can "
            "curve more: you need the largest eigenvalue.",
            edit(LARGEST_EIGENVALUE, "hessian.max()"),
        ),
        Mistake(
            "true but not the smallest",
            "Yours is a true L, but it mixes in every eigenvalue. The largest alone is enough.",
            edit(LARGEST_EIGENVALUE, "np.trace(hessian)"),
            edit(LARGEST_EIGENVALUE, "np.linalg.norm(hessian)"),
        ),
        Mistake(
            "not squared",
            "You use the largest singular value of X. The eigenvalue of X.T @ X is its square.",
            lambda X: np.linalg.norm(X, 2) / (4 * len(X)),
        ),
        Mistake(
            "rate for curvature",
            "That is a learning rate. Return L itself.",
            edit("return ", "return 1 / "),
            edit("return ", "return 2 / "),
        ),
    ],
)
def logistic_smoothness(X):
    hessian = 0.25 * X.T @ X / len(X)  # at zero, where it is largest
    return np.linalg.eigvalsh(hessian)[-1]


@exercise(
    cases=[
        (2.0, 1.0, 1.0, 0.1),
        (5.0, 2.0, 30.0, 0.01),
        (0.4, 0.01, 0.5, 1e-6),
        (3.0, 0.002, 7.0, 0.002),
        (4.0, 1.0, 0.01, 0.5),
        # The bound equals the target. Powers of 2 keep that exact in floating point.
        (2.0, 1.0, 1.0, 0.25),
        (4.0, 1.0, 0.5, 0.5),
    ],
    hints=[
        "At the rate 1/L, each step multiplies the bound on the gap by 1 - mu / L.",
        "Either count in a loop until the bound is small enough, or take logarithms of "
        "factor**T * gap <= target. The logarithm of the factor is negative.",
    ],
    mistakes=[
        Mistake(
            "rounded down",
            "You are one step short: after your count, the bound is still above the target.",
            edit("np.ceil", "np.floor"),
        ),
        Mistake(
            "rounded to the nearest",
            "The bound must have reached the target, so even a small part of a step rounds up.",
            edit("np.ceil", "np.round"),
        ),
        Mistake(
            "part of a step",
            "Steps come in whole numbers. Round up.",
            edit("int(np.ceil(steps))", "steps"),
        ),
        Mistake(
            "one too many",
            "Your count is one too high. If the start is good enough, it takes 0 steps.",
            edit("np.ceil(steps)", "np.ceil(steps) + 1"),
            edit("return ", "return 1 + "),
        ),
        Mistake(
            "negative count",
            "When the start is already good enough, your formula goes below zero. Return 0 then.",
            edit("max(0, ", "("),
        ),
        Mistake(
            "the rule of thumb",
            "κ times the logarithm is a safe estimate, but not the smallest count. Use the "
            "factor 1 - mu / L itself.",
            edit("np.log(factor)", "(factor - 1)"),
        ),
        Mistake(
            "rate left out",
            "The factor is 1 - α * mu, and here α is 1 / L.",
            edit("mu / L", "mu"),
        ),
        Mistake(
            "share lost for share kept",
            "mu / L is the share of the gap that a step removes. The rest is what it keeps.",
            edit("1 - mu / L", "mu / L"),
        ),
        Mistake(
            "first gap left out",
            "The bound is the factor to the power T, times the gap at the start.",
            edit("target / gap", "target"),
        ),
        Mistake(
            "equality not enough",
            "You take another step when the bound equals the target. At most includes equal.",
            edit("np.ceil(steps)", "np.floor(steps) + 1"),
            edit("np.ceil(steps)", "np.floor(steps) + (gap > target)"),
        ),
    ],
)
def guaranteed_steps(L, mu, gap, target):
    factor = 1 - mu / L
    steps = np.log(target / gap) / np.log(factor)
    return max(0, int(np.ceil(steps)))


def isotropic_gradient(theta):
    """3 * (theta - [1, -2])"""
    return 3 * (theta - np.array([1.0, -2.0]))


def ill_conditioned_gradient(theta):
    """[0.2*theta[0], 4*theta[1]]"""
    return np.array([0.2, 4.0]) * theta


def non_quadratic_gradient(theta):
    """2*theta - sin(theta) + [1, -3, 0.5]"""
    return 2 * theta - np.sin(theta) + np.array([1.0, -3.0, 0.5])


@exercise(
    cases=[
        (isotropic_gradient, np.array([3.0, 1.0]), 5.0, 3.0, 0.01),
        (ill_conditioned_gradient, np.array([4.0, 1.0]), 4.0, 0.2, 0.001),
        (non_quadratic_gradient, np.array([5.0, -4.0, 2.0]), 12.0, 0.8, 1e-6),
        (ill_conditioned_gradient, np.array([0.1, 0.001]), 4.0, 0.2, 0.01),
        # After one step the bound equals the target. Powers of 2 keep that exact.
        (bowl_gradient, np.array([2.0, 0.0]), 4.0, 2.0, 1.0),
        # This takes more than 1,000 steps.
        (ill_conditioned_gradient, np.array([-4.0, -1.0]), 64.0, 0.2, 0.001),
    ],
    hints=[
        "Which inequality has the gap on one side, and only the gradient and mu on the other?",
        "(PL) says that the gap is at most the gradient's squared length, divided by 2 * mu.",
        "Test before each step, so that a start that is good enough takes 0 steps.",
    ],
    mistakes=[
        Mistake(
            "length for squared length",
            "(PL) bounds the gap by the square of the gradient's length.",
            edit("g @ g", "np.linalg.norm(g)"),
        ),
        Mistake(
            "L for mu",
            "The ceiling shows that the gap is at least ‖g‖² / (2 * L). To show that it is at most "
            "something, you need the floor, and its mu.",
            edit("2 * mu", "2 * L"),
        ),
        Mistake(
            "missing 2",
            "Your proof is sound, but it stops later than it could. (PL) has 2 * mu.",
            edit("2 * mu", "mu"),
        ),
        Mistake(
            "missing brackets",
            "You multiply by mu where you should divide. Does 2 * mu have its brackets?",
            edit("(2 * mu)", "2 * mu"),
        ),
        Mistake(
            "gradient for gap",
            "You compare the gradient with the target, but the target is for the gap. On flat "
            "ground a small gradient can hide a large gap: mu says how flat it may be.",
            edit(" / (2 * mu)", ""),
            edit("g @ g / (2 * mu)", "np.linalg.norm(g)"),
            edit("g @ g / (2 * mu) >", "np.linalg.norm(g) >="),
        ),
        Mistake(
            "another rate",
            "Your steps have the wrong length. The rate is 1 / L.",
            edit("g / L", "g / (L + mu)"),
            edit("g / L", "2 * g / (L + mu)"),
            edit("g / L", "g / (2 * L)"),
        ),
        Mistake(
            "one step too many",
            "You step once more after the gradient has passed the test. Return the point that "
            "passed it.",
            edit("return theta, steps", "return theta - g / L, steps + 1"),
        ),
        Mistake(
            "start not tested",
            "You always take a step, but the start may be good enough already.",
            edit("> target", "> target or not steps"),
        ),
        Mistake(
            "count off by one",
            "Your point is right, but not your count. Count the updates, starting from 0.",
            edit("steps = 0", "steps = 1"),
            edit("steps = 0", "steps = -1"),
        ),
        Mistake(
            "equality not enough",
            "You take another step when the bound equals the target. At most includes equal.",
            edit("> target", ">= target"),
        ),
        Mistake(
            "step limit",
            "You give up after a fixed number of steps, at a point that has no certificate. On a "
            "strongly convex cost the test is sure to pass in the end, so loop until it does.",
            *(edit("> target", f"> target and steps < {limit}") for limit in (100, 500, 1000)),
        ),
    ],
)
def certified_descent(gradient, theta, L, mu, target):
    steps = 0
    g = gradient(theta)
    while g @ g / (2 * mu) > target:  # by (PL), the gap is at most this
        theta = theta - g / L
        g = gradient(theta)
        steps += 1
    return theta, steps
