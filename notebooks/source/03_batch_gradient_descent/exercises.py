import numpy as np
from gdlib.lessons.common.optimizer_mistakes import LOOP_MISTAKES, SEQUENTIAL, UPHILL
from gdlib.lessons.common.sample_mistakes import MISSED_SAMPLES
from gdlib.lessons.common.samples import POINTS, RUNS, bowl_gradient, tilted_gradient, wavy_gradient

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise, pictures, slip


@exercise(
    # The last run reaches the minimum in its first step.
    cases=[*RUNS, (bowl_gradient, np.array([3.0]), [0.5, 0.1, 0.2])],
    hints=[
        "Loop over rates: each pass is one update, with its own learning rate.",
        "gradient is a function. Call it inside the loop, on the current theta.",
        "Make a new array with theta = ... (not -=), and yield it or append it to a list.",
    ],
    mistakes=[
        *LOOP_MISTAKES,
        Mistake(
            "step in place of theta",
            "Your new theta is only the step. Take the step from where theta was.",
            edit("theta - lr", "-lr"),
            edit("theta - lr", "lr"),
        ),
        Mistake(
            "misplaced brackets",
            "The rate should multiply the gradient alone, before anything is taken from theta.",
            edit("theta - lr", "(theta - lr)"),
            edit("theta - lr * gradient(theta)", "(theta - gradient(theta)) * lr"),
        ),
        Mistake(
            "every rate at every step",
            "Each entry of your history goes through all of rates. One loop is enough.",
            edit("theta = theta", "for lr in rates: theta = theta"),
        ),
        Mistake(
            "stops when flat",
            "You stop once the gradient is zero. Here there is one update for each rate.",
            edit("append(theta)", "append(theta)\n        if not gradient(theta).any(): break"),
        ),
        Mistake(
            "step multiplied by theta",
            "Your step has an extra factor of theta. It is just the rate times the gradient.",
            edit("gradient(theta)", "gradient(theta) * theta"),
        ),
    ],
    picture=pictures.paths,
    ours=[gd.descend],
)
def gradient_descent(gradient, theta, rates):
    history = []
    for lr in rates:
        theta = theta - lr * gradient(theta)
        history.append(theta)
    return history


def _make_per_sample(step, divide_rate):
    """Return a version that calls `step` on each sample in turn, at lr / n if `divide_rate`."""

    def step_per_sample(b, w, x, y, lr):
        sample_lr = lr / len(x) if divide_rate else lr
        for i in range(len(x)):
            b, w = step(b, w, x[i : i + 1], y[i : i + 1], sample_lr)
        return b, w

    return step_per_sample


def _update_while_accumulating(b, w, x, y, lr):
    """A wrong `line_step` that updates theta inside the loop that sums the gradient."""
    theta = np.array([b, w])
    X = np.column_stack([np.ones(len(x)), x])
    total = 0
    for row, target in zip(X, y):
        total = total + 2 * (row @ theta - target) * row / len(y)
        theta = theta - lr * total
    return theta


@exercise(
    cases=[
        (1.0, 2.0, *POINTS[0], 0.1),
        (0.5, -2.0, *POINTS[1], 0.05),
        (-1.0, 0.7, *POINTS[2], 0.2),
    ],
    ours=[gd.descend],
    hints=[
        "Start with the residuals, b + w * x - y. Both slopes are means of them.",
        "Give the two slopes names before you change b or w. The slope for w has an extra x.",
    ],
    mistakes=[
        Mistake(
            "sequential update",
            SEQUENTIAL,
            edit("    slope_w =", "    residuals = residuals - lr * slope_b\n    slope_w ="),
            edit("    return", "    slope_b -= 2 * lr * slope_w * x.mean()\n    return"),
        ),
        Mistake(
            "uphill",
            f"{UPHILL} Look at the update's sign, and at the residual's: prediction minus target.",
            slip(lambda right: lambda b, w, x, y, lr: right(b, w, x, y, -lr)),
            edit("b - lr", "b + lr"),
            edit("w - lr", "w + lr"),
        ),
        Mistake(
            "missing 2",
            "A step of yours is half of ours. The square gives a 2 to both slopes.",
            edit("2 * ", ""),
            edit("slope_b = 2 * ", "slope_b = "),
            edit("slope_w = 2 * ", "slope_w = "),
        ),
        Mistake(
            "sum for mean",
            "Your step is n times too long, for n samples. The cost is a mean, and so is a slope.",
            edit("np.mean", "np.sum"),
        ),
        Mistake(
            "residual not multiplied by x",
            "The slope for w lacks its factor x. A change in w moves a prediction x times as much.",
            edit("residuals * x", "residuals"),
            edit("residuals * x", "residuals * w"),
        ),
        Mistake(
            "slopes mixed up",
            "One parameter moves by the other's slope. Only the slope for w has the factor x.",
            edit("lr * slope_b", "lr * slope_w"),
            edit("slope_b, w - lr * slope_w", "slope_w, w - lr * slope_b"),
        ),
        Mistake(
            "total not reset",
            "One slope is added on top of the other. Start each total from zero.",
            edit("lr * slope_w", "lr * (slope_b + slope_w)"),
            edit("lr * slope_b", "lr * (slope_b + slope_w)"),
        ),
        Mistake(
            "an update for each sample",
            "You change b and w inside the loop over the samples. That is lesson 5's method. "
            "A batch step adds up the slopes of all the samples first, and then moves once.",
            slip(lambda right: _make_per_sample(right, divide_rate=False)),
            slip(lambda right: _make_per_sample(right, divide_rate=True)),
            _update_while_accumulating,
        ),
        Mistake(
            "cost for gradient",
            "You step by squared residuals. They make the cost, which has no sign to tell you "
            "the way. Its slopes use the residuals themselves.",
            edit("b + w * x - y", "(b + w * x - y) ** 2"),
            edit("b + w * x - y", "(b + w * x - y) ** 2", "2 * np", "np"),
            edit("b + w * x - y", "(b + w * x - y) ** 2", "2 * np", "np", "s * x", "s"),
        ),
        Mistake(
            "missing brackets",
            "Python multiplies before it subtracts. Put the whole prediction, or the whole "
            "residual, in brackets before you subtract it or multiply it by x.",
            edit("residuals * x", "b + w * x - y * x"),
            edit("b + w * x - y", "-(y - b + w * x)"),
        ),
        Mistake(
            "wrong prediction",
            "The line's prediction is b + w * x, with both parameters in their places.",
            *(edit("b + w * x", line) for line in ("w * x", "w + b * x")),
        ),
        Mistake(
            "mean taken too soon",
            "Multiply each residual by its own x first, and take the mean of those products.",
            edit("residuals * x", "residuals * x.mean()"),
        ),
        Mistake(
            "no update",
            "You return the slopes, or the steps. Return b and w after they have moved.",
            edit("b - lr * ", "", "w - lr * ", ""),
            edit("b - lr", "lr", "w - lr", "lr"),
            edit("b - lr", "-lr", "w - lr", "-lr"),
        ),
        Mistake(
            "swapped order",
            "Your two numbers are the other way round. Return b first.",
            slip(lambda right: lambda *arguments: right(*arguments)[::-1]),
        ),
        *MISSED_SAMPLES,
    ],
)
def line_step(b, w, x, y, lr):
    residuals = b + w * x - y
    slope_b = 2 * np.mean(residuals)
    slope_w = 2 * np.mean(residuals * x)
    return b - lr * slope_b, w - lr * slope_w


GRADIENT_NORM = "np.linalg.norm(g)"
OLD_GRADIENT_TESTED = edit(
    "0, gradient(theta)",
    "0, np.inf",
    "lr * g\n        g = gradient(theta)",
    "lr * (g := gradient(theta))",
)


@exercise(
    cases=[
        (bowl_gradient, np.array([3.0]), 0.25, 1.0, 10),
        (bowl_gradient, np.array([-3.0]), 0.25, 0.1, 10),
        (bowl_gradient, np.array([0.01]), 0.25, 0.1, 10),
        (bowl_gradient, np.array([3.0]), 0.01, 0.1, 4),
        (tilted_gradient, np.array([-2.0, 3.0]), 0.02, 0.01, 300),
        (wavy_gradient, np.array([0.5, -1.5, 2.5]), 0.05, 0.05, 200),
        (bowl_gradient, np.array([1.5, -2.0]), 0.25, 5.0, 10),  # the length equals the tolerance
    ],
    hints=[
        "Keep a count of updates. Work out the gradient, test it, and only then move.",
        "np.linalg.norm(g) is the length of g. Either of two things must end the loop.",
    ],
    mistakes=[
        Mistake(
            "tested after the update",
            "You make one more update after the gradient is already short enough. Test first, "
            "so that a start on flat ground takes no steps at all.",
            OLD_GRADIENT_TESTED,
            OLD_GRADIENT_TESTED
            + edit("theta, steps", f"theta, steps - ({GRADIENT_NORM} < tolerance)"),
            edit("while ", "while steps == 0 or "),
            edit("while ", "while steps == 0 or ", "theta, steps", "theta, steps - 1"),
            OLD_GRADIENT_TESTED + edit("theta, steps", "theta, steps - 1"),
        ),
        Mistake(
            "off by one",
            "Your count is one off. It should start at 0, and count the updates made.",
            edit("= 0,", "= 1,"),
            edit("theta, steps", f"theta, steps + ({GRADIENT_NORM} < tolerance)"),
            edit("theta, steps", f"theta, steps - ({GRADIENT_NORM} < tolerance)"),
            edit("theta, steps", "theta, min(steps, max_steps - 1)"),
            edit("theta, steps", "theta, steps + (steps == max_steps)"),
            edit("theta, steps", "theta, steps + 1"),
        ),
        Mistake(
            "updates not counted",
            "You return the limit, or a count that never goes up. Count the updates made.",
            edit("theta, steps", "theta, max_steps"),
            edit("theta, steps", "theta, 0"),
        ),
        Mistake(
            "limit off by one",
            "When the ground never gets flat, you should make exactly max_steps updates.",
            edit("< max_steps", "<= max_steps"),
            edit("< max_steps", "< max_steps - 1"),
        ),
        Mistake(
            "never moves",
            "You always return the start. Does your loop run, and does it store the new theta?",
            edit("< max_steps", "> max_steps"),
            edit("theta = theta", "new = theta"),
        ),
        Mistake(
            "or for and",
            "You stop only when the gradient is short and the budget is spent, both at once. "
            "Either should be enough: carry on while it is steep AND there are steps left.",
            edit(" and ", " or "),
        ),
        Mistake(
            "test reversed",
            "You stop where the ground is steep, and carry on where it is flat.",
            edit(">= tolerance", "< tolerance"),
        ),
        Mistake(
            "tolerance itself accepted",
            "You stop when the gradient's length equals the tolerance. It has to be below it.",
            edit(">= tolerance", "> tolerance"),
        ),
        Mistake(
            "step for gradient",
            "You stop when the step is short. A tiny learning rate makes any step short, even on "
            "a steep slope. Test the gradient itself.",
            edit("norm(g)", "norm(lr * g)"),
            edit("norm(g)", "norm(lr * g)") + OLD_GRADIENT_TESTED,
        ),
        Mistake(
            "theta for gradient",
            "You test the length of theta. The minimum need not be at zero, but its gradient is.",
            edit("norm(g)", "norm(theta)"),
        ),
        Mistake(
            "sign for length",
            "A steep negative slope is below the tolerance too. Test the gradient's length.",
            *(edit(GRADIENT_NORM, size) for size in ("g.max()", "g.min()", "g.sum()", "g.mean()")),
            edit(GRADIENT_NORM, "g"),
        ),
        Mistake(
            "another length",
            "You measure the gradient another way. Its length is the root of the sum of squares.",
            *(edit(GRADIENT_NORM, f"abs(g).{size}()") for size in ("max", "min", "sum", "mean")),
            *(edit(GRADIENT_NORM, size) for size in ("g @ g", "abs(g[0])", "abs(g.sum())")),
        ),
        Mistake(
            "no step limit",
            "You carry on past max_steps. With a bad learning rate, that loop would never end.",
            edit(" and steps < max_steps", ""),
        ),
        Mistake(
            "gradient not renewed",
            "You keep using the gradient from the start. Work it out again after each update.",
            edit("        g = gradient(theta)\n", ""),
            edit("        g = gradient(theta)\n", "", "lr * g", "lr * gradient(theta)"),
        ),
        Mistake("uphill", UPHILL, edit("theta - lr", "theta + lr")),
        Mistake(
            "swapped order",
            "Return theta first, and then the number of updates.",
            slip(lambda right: lambda *arguments: right(*arguments)[::-1]),
        ),
    ],
)
def descend_until_flat(gradient, theta, lr, tolerance, max_steps):
    steps, g = 0, gradient(theta)
    while np.linalg.norm(g) >= tolerance and steps < max_steps:
        theta = theta - lr * g
        g = gradient(theta)
        steps += 1
    return theta, steps
