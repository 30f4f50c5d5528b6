"""Backpropagation."""

from itertools import pairwise

import numpy as np
from gdlib.lessons.common.crashes import CRASHES

from gdlib.exercises import Mistake, edit, exercise


def build_tanh_mistakes(output_name):
    """Build the mistakes in the derivative of a tanh whose output is the variable `output_name`."""
    slope = f"(1 - {output_name}**2)"
    wrong_slopes = ["1 - np.tanh(h)**2", "1 - h", "(1 - h)**2", "h * (1 - h)", "1 + h**2", "h"]
    return [
        Mistake(
            "tanh's slope missing",
            "Your gradient passes through tanh unchanged. Multiply by its local slope.",
            edit(slope, "1"),
        ),
        Mistake(
            "wrong slope of tanh",
            "Check the slope of tanh. It is 1 minus the square of what came out of the tanh: "
            "not of what went in, and with no second tanh.",
            edit(slope, f"(1 - np.arctanh({output_name})**2)"),
            *(edit(slope, f"(lambda h: {formula})({output_name})") for formula in wrong_slopes),
        ),
    ]


BRACKETS_ADVICE = (
    "Python multiplies before it adds or subtracts, so a slope of two terms needs brackets."
)
U_SLOPE = "ds * v + ds * (1 - t**2)"


@exercise(
    cases=[(0.5, 2.0), (-1.2, 0.7), (2.0, -3.0)],
    tolerance=1e-5,
    hints=[
        "Go forward first, and name the total: s = u * v + tanh(u). Then the result is s ** 2.",
        "Go back from the square to s. A sum hands that slope to both of its terms unchanged.",
        "u is used twice, so its slope has two parts. v is used once.",
    ],
    mistakes=[
        Mistake(
            "one route lost",
            "u reaches the result by two routes, through the product and through tanh, and you "
            "count only one. Has the second overwritten the first?",
            edit(U_SLOPE, "ds * v"),
            edit("ds * v + ", ""),
        ),
        Mistake(
            "routes multiplied",
            "Slopes multiply along one route. Where two routes meet, they add.",
            edit("+ ds *", "* ds *"),
            edit("+ ds *", "*"),
        ),
        Mistake(
            "square forgotten",
            "You have the slopes of what is inside the brackets. The square is a link too, "
            "and its local slope depends on what went into it.",
            edit("2 * s", "1"),
            edit("2 * s", "2"),
        ),
        Mistake(
            "loss for its slope",
            "You send the loss itself backwards. The backward pass starts from 1, and the "
            "square's local slope is twice what went into it.",
            edit("2 * s", "s**2"),
            edit("2 * s", "2 * s**2"),
            edit("2 * s", "2 * s**3"),
        ),
        Mistake(
            "missing 2",
            "Both slopes are half of ours. Did the 2 from the square get lost?",
            edit("2 * s", "s"),
        ),
        *build_tanh_mistakes("t"),
        Mistake(
            "missing brackets",
            f"{BRACKETS_ADVICE} The slope that comes back from the square multiplies all of it.",
            edit("ds * (1 - t**2)", "1 - t**2"),
            edit("(1 - t**2)", "1 - t**2"),
        ),
        Mistake(
            "own value for the other's",
            "In a product, each factor's local slope is the value of the other factor.",
            edit("ds * u", "v * ds", "ds * v", "ds * u"),
        ),
        Mistake(
            "swapped order",
            "Both numbers are right, but they are the other way round. Return u's slope first.",
            edit("return ", "return (", "ds * u", "ds * u)[::-1]"),
        ),
        Mistake(
            "forward pass",
            "Check the forward pass. What gets squared is u * v + tanh(u).",
            edit("u * v + t", "u * v"),
            edit("tanh(u)", "tanh(v)"),
        ),
        Mistake(
            "v's slope",
            "Your slope for u is right. v has a single route: the slope that comes back from the "
            "square, times u.",
            edit("ds * u", "ds"),
            edit("ds * u", "u"),
            edit("ds * u", "ds * (u + 1 - t**2)"),
        ),
    ],
)
def fork_slopes(u, v):
    t = np.tanh(u)
    s = u * v + t
    ds = 2 * s
    return ds * v + ds * (1 - t**2), ds * u


@exercise(
    cases=[
        (np.array([2.0, -1.0]), np.array([0.5, 3.0])),
        (np.array([0.5, 0.0, -2.0, 3.0]), np.array([-4.0, 1.5, -1.0, 2.0])),
        (np.array([0.001, -0.001]), np.array([-2.0, 0.7])),
        (np.array([[1, -2, 3], [-1, 4, 2]]), np.array([[0.3, -0.7, -1.2], [2.5, 0.4, 0.9]])),
    ],
    hints=[
        "Sketch max(z, 0). What is its slope to the left of zero, and to the right?",
        "Z > 0 is an array of True and False, which multiply like 1 and 0.",
    ],
    mistakes=[
        Mistake(
            "local slope only",
            "That is ReLU's own slope. The chain rule multiplies it by the slope that came back.",
            edit("dH * ", ""),
            edit("dH * (Z >", "(Z >="),
        ),
        Mistake(
            "value for slope",
            "You multiply by Z, or by ReLU's value. Going backward, you need its slope.",
            edit("(Z > 0)", "np.maximum(Z, 0)"),
            edit("(Z > 0)", "Z"),
        ),
        Mistake(
            "missing brackets",
            "Python multiplies before it compares, so you test whether dH * Z is positive. "
            "Put the comparison in brackets.",
            edit("(Z > 0)", "Z > 0"),
        ),
        Mistake(
            "tanh's slope kept",
            "1 - H**2 is the slope of tanh alone. ReLU has its own: sketch it, and read it off.",
            edit("(Z > 0)", "(1 - np.maximum(Z, 0) ** 2)"),
            edit("(Z > 0)", "(1 - Z**2)"),
        ),
        Mistake(
            "forward for backward",
            "That is the forward step, H. Going backward, you start from dH.",
            edit("dH * ", "Z * "),
        ),
        Mistake(
            "gate on the gradient",
            "You block the negative entries of dH. But a gradient may well be negative: "
            "it is Z, what went in, that decides which entries get through.",
            edit("Z > 0", "dH > 0"),
            edit("dH * ", "np.maximum(dH, 0) * "),
        ),
        Mistake(
            "gate reversed",
            "You pass the gradient back where ReLU is flat, and block it where ReLU rises.",
            edit(">", "<="),
            edit(">", "<"),
        ),
        Mistake(
            "slope at zero",
            "Nearly: you differ only where Z is exactly 0. We agreed on a slope of 0 there.",
            edit(">", ">="),
            edit("(Z > 0)", "np.heaviside(Z, 0.5)"),
        ),
        Mistake(
            "flat side not blocked",
            "Where Z is negative, ReLU is flat, and the slope that passes back is 0.",
            edit("(Z > 0)", "np.sign(Z)"),
            edit("dH * (Z > 0)", "np.where(Z > 0, dH, Z)"),
        ),
        *CRASHES,
    ],
)
def relu_backward(Z, dH):
    return dH * (Z > 0)


def broadcasts_residuals(attempt):
    """Whether the one-layer case, which cannot raise, gives a gradient column for each sample."""
    trial = attempt.trials[0]
    W = trial.case["weights"][0]
    X = trial.case["X"]
    y = trial.case["y"]
    return attempt.same(trial.got, np.array([2 * X.T @ (X @ W - y) / len(y)]))


def has_only_last_gradient_right(attempt):
    """Whether each failed trial has the expected shapes and the expected last gradient."""
    return all(
        isinstance(trial.got, list)
        and list(map(np.shape, trial.got)) == list(map(np.shape, trial.expected))
        and attempt.same(trial.got[-1], trial.expected[-1])
        and not attempt.same(trial.got, trial.expected)
        for trial in attempt.wrong
    )


OUTPUT_TANH_FORWARD = edit("= inputs[-1] @ weights[-1]", "= np.tanh(inputs[-1] @ weights[-1])")
OUTPUT_TANH_BACKWARD = edit("/ len(y)", "/ len(y) / np.cosh(inputs[-1] @ weights[-1]) ** 2")


def build_network_case(sample_count, layer_sizes):
    """Build (weights, X, y) from a few short non-zero numbers. `layer_sizes` starts with X's."""
    values = [-1.5, -0.8, -0.5, 0.3, 0.6, 1.2, 2.0]
    rng = np.random.default_rng(len(layer_sizes) + 1)
    weights = [rng.choice(values, shape) for shape in pairwise(layer_sizes)]
    X = rng.choice(values, (sample_count, layer_sizes[0]))
    y = rng.choice(values, sample_count)
    return weights, X, y


@exercise(
    cases=[
        build_network_case(3, [2, 1]),
        build_network_case(3, [1, 2, 1]),
        build_network_case(5, [3, 4, 2, 1]),
        build_network_case(4, [2, 3, 3, 2, 1]),
        build_network_case(1, [3, 2, 1]),
    ],
    tolerance=1e-5,
    hints=[
        "On the way forward, keep a list of what goes into each layer. The way back needs it.",
        "The predictions have shape (N, 1), and y has shape (N,). Subtract y[:, None], and start "
        "back with the slope of the mean squared error for each prediction.",
        "Loop over the layers in reverse. Each does two things with dZ: it works out its own "
        "gradient, and passes dZ back through its weights and then through the tanh before it.",
    ],
    mistakes=[
        Mistake(
            "column minus flat array",
            "Your residuals have shape (N, N). The predictions are a column and y is flat, so "
            "NumPy subtracts every target from every prediction. Give them the same shape.",
            when=broadcasts_residuals,
        ),
        Mistake(
            "reversed order",
            "The gradients are right, but last layer first. Return them in the order of weights.",
            edit("gradients[::-1]", "gradients"),
        ),
        *build_tanh_mistakes("H"),
        Mistake("missing brackets", BRACKETS_ADVICE, edit("(1 - H**2)", "1 - H**2")),
        Mistake(
            "tanh on the last layer",
            "You treat the last layer like the others. It has no tanh, forward or backward.",
            OUTPUT_TANH_FORWARD,
            OUTPUT_TANH_BACKWARD,
            OUTPUT_TANH_FORWARD + OUTPUT_TANH_BACKWARD,
        ),
        Mistake(
            "missing 2",
            "Every gradient is exactly half of ours. Did the 2 from the square get lost?",
            edit("2 * (", "("),
        ),
        Mistake(
            "flipped sign",
            "Every gradient has the wrong sign. A residual is prediction minus target.",
            edit("dZ = 2", "dZ = -2"),
        ),
        Mistake(
            "sum for mean",
            "Every gradient is n times too large, for n samples. The cost is a mean.",
            edit(" / len(y)", ""),
        ),
        Mistake(
            "mean taken again",
            "You divide by the number of samples more than once. The mean is a single link "
            "of the chain, at its very end, so it is met once on the way back.",
            edit("H.T @ dZ", "H.T @ dZ / len(y)"),
            edit("dZ @ W.T", "dZ @ W.T / len(y)"),
        ),
        Mistake(
            "wrong on the way back",
            "The last layer's gradient is right, so your forward pass is too. Check what each "
            "layer hands to the one before it: through its weights, then through the right tanh.",
            when=has_only_last_gradient_right,
        ),
        Mistake(
            "no tanh on the way forward",
            "Your forward pass leaves out the tanh. Each layer's input is the tanh of the one "
            "before.",
            edit("np.tanh", ""),
        ),
        Mistake(
            "loss for its slope",
            "You send the squared error backwards. Its slope has twice the residual in place of "
            "the square.",
            edit("y[:, None])", "y[:, None]) ** 2"),
            edit("2 * (predictions - y[:, None])", "(predictions - y[:, None]) ** 2"),
        ),
        Mistake(
            "a layer left out",
            "Your gradients are right, but some are missing. Does the backward loop reach the "
            "first layer, and is the return after it?",
            edit("gradients[::-1]", "gradients[::-1][1:]"),
            edit("gradients[::-1]", "gradients[:1]"),
        ),
        *CRASHES,
    ],
)
def deep_gradients(weights, X, y):
    inputs = [X]
    for W in weights[:-1]:
        inputs.append(np.tanh(inputs[-1] @ W))
    predictions = inputs[-1] @ weights[-1]
    dZ = 2 * (predictions - y[:, None]) / len(y)
    gradients = []
    for W, H in zip(weights[::-1], inputs[::-1]):
        gradients.append(H.T @ dZ)
        dZ = dZ @ W.T * (1 - H**2)
    return gradients[::-1]
