"""Penalties and constraints."""

import numpy as np

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise


@exercise(
    cases=[
        (np.array([3.0, 2.0]), np.array([1.0, -4.0]), 0.1, 0.5),
        (np.array([-1.5, 0.4, -2.0]), np.array([0.3, 2.0, -1.0]), 0.05, 3.0),
        (np.array([2.0, -1.0, 0.0, 6.0]), np.array([-2.0, 0.5, 1.5, 0.0]), 0.3, 0.2),
        (np.array([-2.0, -2.0, -0.5]), np.array([0.0, 0.0, -1.0]), 0.4, 3.0),
    ],
    hints=[
        "The penalty's gradient is strength * theta, but with 0 in the intercept's place.",
        "strength * theta is a new array, so you may set its first entry to 0.",
    ],
    mistakes=[
        Mistake(
            "intercept decayed",
            "You shrink the intercept too. Entry 0 should take its usual step, with no decay.",
            edit("penalty_gradient[0] = 0", "pass"),
        ),
        Mistake(
            "intercept frozen",
            "Your intercept never moves. It is spared the penalty, but still follows its gradient.",
            edit("penalty_gradient[0] = 0", "penalty_gradient[0] = -g[0]"),
        ),
        Mistake(
            "wrong entry spared",
            "You spare the last entry. The intercept is the first.",
            edit("penalty_gradient[0]", "penalty_gradient[-1]"),
        ),
        Mistake(
            "extra 2",
            "Your decay is twice ours. The ½ in the penalty cancels the 2 from the square.",
            edit("strength * theta", "2 * strength * theta"),
        ),
        Mistake(
            "half kept",
            "Your decay is half of ours. The ½ in the penalty cancels the 2 from the square.",
            edit("strength * theta", "strength / 2 * theta"),
        ),
        Mistake(
            "decay without the rate",
            "The decay is multiplied by the rate too: the factor is 1 - lr * strength.",
            edit("(g + penalty_gradient)", "g - penalty_gradient"),
        ),
        Mistake(
            "growth for decay",
            "Your penalty pushes the weights away from zero. Check its sign, and the brackets.",
            edit("g + penalty_gradient", "g - penalty_gradient"),
            edit("(g + penalty_gradient)", "g + penalty_gradient"),
        ),
        Mistake(
            "decay after the step",
            "You shrink the weights after they have moved, and so shrink the step too. "
            "The penalty's gradient is taken at the old theta.",
            edit("strength * theta", "strength * (theta - lr * g)"),
        ),
        Mistake(
            "L1 for L2",
            "Your pull has the same size for every weight. L2's is proportional to the weight.",
            edit("strength * theta", "strength * np.sign(theta)"),
        ),
    ],
)
def decay_step(theta, g, lr, strength):
    penalty_gradient = strength * theta
    penalty_gradient[0] = 0  # the intercept is not penalised
    return theta - lr * (g + penalty_gradient)


DECAYED_THETA = "(1 - lr * weight_decay) * theta"


@exercise(
    cases=[
        (np.array([2.0, -1.0]), np.array([0.5, 3.0]), np.zeros(2), np.zeros(2), 1, 0.1, 0.5),
        (
            np.array([1.5, -4.0, 0.3]),
            np.array([-2.0, 0.1, 1.0]),
            np.array([0.4, -0.2, 0.1]),
            np.array([0.02, 0.001, 0.05]),
            3,
            0.2,
            0.3,
        ),
        (
            np.array([0.7, 3.0]),
            np.array([0.0, 0.0002]),
            np.array([0.0, 0.0001]),
            np.array([0.0, 2e-9]),
            40,
            0.05,
            2.0,
        ),
        # Gradients near ε show its size. At this t, the paper's efficient form agrees with ours.
        (
            np.array([0.4, -0.6]),
            np.array([3e-8, -2e-7]),
            np.array([1e-8, -1e-7]),
            np.array([1e-15, 4e-14]),
            20_000,
            0.1,
            0.2,
        ),
    ],
    tolerance=1e-5,
    ours=[gd.adamw, gd.adam],
    hints=[
        "Update m and v from g alone, exactly as in Adam.",
        "Divide them by 1 - 0.9**t and 1 - 0.999**t, under new names: you return the plain ones.",
        "Multiply the old theta by 1 - lr * weight_decay, and subtract Adam's step from that.",
    ],
    mistakes=[
        Mistake(
            "decay in the gradient",
            "That is Adam with an L2 penalty. In AdamW the averages never see the decay.",
            edit(DECAYED_THETA, "theta", "    m = ", "    g = g + weight_decay * theta\n    m = "),
            edit("    m = ", "    g = g + weight_decay * theta\n    m = "),
        ),
        Mistake(
            "no decay", "That is plain Adam. Shrink theta as well.", edit(DECAYED_THETA, "theta")
        ),
        Mistake(
            "decay without the rate",
            "The decay is multiplied by the rate too: the factor is 1 - lr * weight_decay.",
            edit("lr * weight_decay", "weight_decay"),
        ),
        Mistake(
            "growth for decay",
            "Your decay pushes the weights away from zero. Check its sign.",
            edit("1 - lr * weight_decay", "1 + lr * weight_decay"),
        ),
        Mistake(
            "decay after the step",
            "You shrink theta after Adam's step, and so shrink the step too. Decay the old theta.",
            edit("theta - step", "(theta - step)"),
        ),
        Mistake(
            "no bias correction",
            "The averages start at zero, so divide each by 1 - beta**t before you use it.",
            edit(" / (1 - 0.9**t)", "", " / (1 - 0.999**t)", ""),
            edit(" / (1 - 0.9**t)", ""),
            edit(" / (1 - 0.999**t)", ""),
        ),
        Mistake(
            "step counted twice",
            "t already counts this step, so use it as it is.",
            edit("**t", "**(t + 1)"),
        ),
        Mistake(
            "corrected averages returned",
            "Your theta is right. But return m and v without their correction, or the next step "
            "will correct them again.",
            edit("step, m, v", "step, m_hat, v_hat"),
        ),
        Mistake(
            "no root",
            "v is an average of squares. Divide by its square root.",
            edit("np.sqrt(v_hat)", "v_hat"),
        ),
        Mistake(
            "epsilon under the root",
            "Add ε after taking the root. Under it, ε swamps small gradients.",
            edit("np.sqrt(v_hat) + 1e-8", "np.sqrt(v_hat + 1e-8)"),
        ),
        Mistake(
            "no epsilon",
            "Where the gradient has always been zero, you divide 0 by 0. That is what ε is for.",
            edit(" + 1e-8", ""),
        ),
        Mistake(
            "another epsilon",
            "The method is right, but your ε is not 1e-8 (and 10e-8 is ten times that). It shows "
            "only when the gradient is faint.",
            *(edit("1e-8", f"1e-{exponent}") for exponent in (7, 9, 10)),
        ),
    ],
)
def adamw_step(theta, g, m, v, t, lr, weight_decay):
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g**2
    m_hat = m / (1 - 0.9**t)
    v_hat = v / (1 - 0.999**t)
    step = lr * m_hat / (np.sqrt(v_hat) + 1e-8)
    return (1 - lr * weight_decay) * theta - step, m, v


def rescale_to_radius(v, radius, norm_order):
    """A wrong version: scale `v` down until its norm of order `norm_order` is at most `radius`."""
    return v * min(1, radius / np.linalg.norm(v, norm_order))


def threshold_by_mean_excess(v, radius):
    """A wrong version: soft threshold by the excess over `radius`, divided by len(v)."""
    threshold = max(0, np.abs(v).sum() - radius) / len(v)
    return v - np.clip(v, -threshold, threshold)


def fails_only_inside(attempt):
    """Whether each failed trial has `v` inside the set, and raised no error."""
    return all(
        np.abs(trial.case["v"]).sum() <= trial.case["radius"] and trial.outcome.error is None
        for trial in attempt.wrong
    )


def fails_only_beyond_signed_maximum(attempt):
    """Whether each failed trial needs a threshold above `v.max()`."""
    for trial in attempt.wrong:
        v = trial.case["v"]
        threshold = np.abs(v).max() - np.abs(trial.expected).max()
        if threshold <= v.max():
            return False
    return True


def is_nearly_right(attempt):
    """Whether each failed trial is within 0.03 of the projection, and leaves `v` unchanged."""
    return all(
        np.allclose(trial.got, trial.expected, atol=0.03) and not trial.outcome.changed
        for trial in attempt.wrong
    )


@exercise(
    cases=[
        (np.array([3.0, 2.0]), 2.0),
        (np.array([3.0, -2.0, 0.2]), 2.0),
        (np.array([0.3, -0.4, 0.1]), 1.0),
        (np.array([0.5, -7.0, 0.0, 2.5, -6.0, 1.0, 4.1]), 5.3),
        (np.array([-2.0, 2.0, 2.0, -0.1]), 0.7),
        (np.array([40.0, -3.0, 1.0]), 1.5),
        (np.array([-3.0, -2.5, -0.5]), 1.0),
        (np.array([0.7, -0.6]), 1.0),
        (np.array([1.5, -0.5]), 2.0),
        (np.array([0.0, 0.0]), 1.0),
        (np.array([-120.3, 2.0, -119.7]), 1.0),
        # The result is small, so the relative tolerance allows an error of only 4e-6.
        (np.array([0.637, -0.627, 0.1]), 0.05),
    ],
    tolerance=2e-4,  # six decimal places, even where the answer is zero
    hints=[
        "If the absolute values already add up to at most the radius, v is its own projection.",
        "The more you cut from each entry, the smaller their sum. A cut of 0 is too little, and "
        "a cut of the largest absolute value is too much.",
        "Try the cut halfway between those two, keep the half that holds the answer, and repeat.",
    ],
    mistakes=[
        Mistake(
            "rescaled",
            "Scaling v down lands on the fence, but not at the nearest point. Take the same "
            "amount from each entry, rather than the same share.",
            lambda v, radius: rescale_to_radius(v, radius, 1),
            lambda v, radius: v * radius / np.abs(v).sum(),
        ),
        Mistake(
            "another set",
            "You project onto a ball or a box. Here the absolute values must add up to the radius.",
            lambda v, radius: rescale_to_radius(v, radius, 2),
            lambda v, radius: np.clip(v, -radius, radius),
        ),
        Mistake(
            "excess shared once",
            "You share the excess equally, but a small entry reaches zero before it has paid its "
            "share. The others must then pay more.",
            threshold_by_mean_excess,
        ),
        Mistake(
            "signs lost",
            "Your sizes are right, but a negative entry must stay negative, or become zero.",
            edit("np.sign(v) * ", ""),
        ),
        Mistake(
            "overshoots zero",
            "Small entries come out with the other sign. Soft thresholding stops at zero.",
            edit("np.maximum(sizes - cut, 0)", "(sizes - cut)"),
        ),
        Mistake(
            "radius as the threshold",
            "You cut each entry by the radius. The right cut is the one that leaves a total of "
            "radius, and you have to search for it.",
            edit("cut = (low + high) / 2", "cut = radius"),
            edit("cut = (low + high) / 2", "cut = radius", "<= radius", "< 0"),
        ),
        Mistake(
            "inside point moved",
            "A point that is already inside is its own projection. You move it all the same.",
            when=fails_only_inside,
        ),
        Mistake(
            "wrong test for inside",
            "You return a point that is outside as it is. It is inside only if its absolute values "
            "add up to at most the radius.",
            edit("sizes.sum() <=", "sizes.max() <="),
            edit("sizes.sum() <=", "np.linalg.norm(v) <="),
            edit("sizes.sum() <=", "v.sum() <="),
            edit("sizes.sum() <=", "abs(v.sum()) <="),
        ),
        Mistake(
            "search range too small",
            "The right cut lies beyond the range that you search. It can be nearly as large as "
            "the largest absolute value, and that may belong to a negative entry.",
            edit("sizes.max()", "v.max()"),
            edit("sizes.max()", "radius"),
            edit("sizes.max()", "10"),
            when=fails_only_beyond_signed_maximum,
        ),
        Mistake(
            "search too coarse",
            "You are close, but the cut is not accurate to six decimal places. Halving an "
            "interval gets there far sooner than small equal steps.",
            when=is_nearly_right,
        ),
    ],
)
def project_l1(v, radius):
    sizes = np.abs(v)
    if sizes.sum() <= radius:
        return v
    low, high = 0, sizes.max()  # too small a cut, and too large a one
    for _ in range(60):
        cut = (low + high) / 2
        new_sizes = np.maximum(sizes - cut, 0)
        if new_sizes.sum() > radius:
            low = cut
        else:
            high = cut
    return np.sign(v) * new_sizes
