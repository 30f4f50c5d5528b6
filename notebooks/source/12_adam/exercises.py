"""Adam."""

from itertools import cycle

import numpy as np
from gdlib.lessons.common.crashes import CRASHES
from gdlib.lessons.common.optimizer_mistakes import LOOP_MISTAKES
from gdlib.lessons.common.samples import RUNS

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise, pictures, rules
from gdlib.exercises.result_values import are_close, normalize_result


def tiny_gradient(theta):
    """0.00001 * theta"""
    return 1e-5 * np.asarray(theta)


def large_gradient(theta):
    """100 * theta"""
    return 100 * np.asarray(theta)


def partly_zero_gradient(theta):
    """[2*theta[0], 0]"""
    return np.array([2 * theta[0], 0.0])


def sine_gradient(theta):
    """[-sin(theta[0]), 2*theta[1]]"""
    return np.array([-np.sin(theta[0]), 2 * theta[1]])


def relu_gradient(theta):
    """np.maximum(theta, 0)"""
    return np.maximum(theta, 0)


CASES = [
    *RUNS[:2],
    # Only these two show what was done with epsilon.
    (partly_zero_gradient, np.array([3.0, 1.0]), [0.1, 0.25]),
    (tiny_gradient, np.array([1.0, -2.0]), [0.1, 0.3, 0.2]),
    *RUNS[2:],
    # Some slips give NaN on every gentle slope, and only a steep one tells them apart.
    (large_gradient, np.array([3.0]), [0.1, 0.2]),
    (sine_gradient, np.array([0.5, -1.0]), [0.5, 0.6, 0.4, 0.5, 0.3, 0.6, 0.4]),
]


def ignores_gradient_scale(attempt):
    """Whether the steps depend on the gradient's sign but not on its scale, however small."""
    ignores_scale = rules.ignores("gradient", lambda g: [lambda theta: 0.7 * g(theta)])
    ignores_gradient = rules.ignores("gradient")
    return ignores_scale(attempt) and not ignores_gradient(attempt)


NO_EPSILON = Mistake(
    "no epsilon",
    "No ε is added to your divisor, or only one that is far too small. It keeps a gradient of "
    "zero from giving 0 / 0. Check the brackets: ε is added to the root, before you divide.",
    when=ignores_gradient_scale,
)


def build_divisor_mistakes(**beta_names):
    """Build the mistakes in dividing by a root mean square.

    `beta_names` maps the variable of each moving average to the variable of its β.
    """

    def edit_averages(template):
        """Build an edit that puts `template` before the new value in each average's update."""
        replacements = []
        for average, beta in beta_names.items():
            replacements.append(f"{beta} * {average} + (1 - {beta}) * ")
            replacements.append(template.format(average=average, beta=beta))
        return edit(*replacements)

    return [
        Mistake(
            "epsilon inside the root",
            "You add ε before taking the root. The root of 1e-8 is 1e-4, which swamps a faint "
            "gradient. Add ε afterwards.",
            edit(") + 1e-8)", " + 1e-8))"),
        ),
        Mistake(
            "no root",
            "You divide by the average of the squares. It takes a root to bring that back to the "
            "size of a gradient. (x**1/2 only halves x.)",
            edit("np.sqrt", ""),
            edit("np.sqrt", "0.5 * "),
        ),
        Mistake(
            "gradient not squared",
            "The average under the root should be of squared gradients. Yours is of the "
            "gradients themselves, or of their sizes.",
            *(edit("g**2", replacement) for replacement in ("g", "abs(g)", "g * 2")),
        ),
        Mistake(
            "one divisor for all",
            "All your parameters share one divisor, so the steep ones still drown the gentle "
            "ones. Square element by element, with no sum, mean, norm or @.",
            edit("g**2", "(g @ g)"),
            edit("g**2", "np.mean(g**2)"),
        ),
        Mistake(
            "averages reset every step",
            "Nothing is carried from one step to the next. Is an average set to zero inside the "
            "loop, or its new value never stored?",
            edit_averages("(1 - {beta}) * "),
        ),
        Mistake(
            "weights swapped",
            "You put β on the new value, as lesson 8 did. Here it is the share of the old "
            "average that is kept.",
            edit_averages("(1 - {beta}) * {average} + {beta} * "),
        ),
        Mistake(
            "sum for average",
            "Your total grows where it should level off. In an average, the weights on the old "
            "value and the new add up to 1. Is a weight missing, or is there a += for an =?",
            edit_averages("{beta} * {average} + "),
            edit_averages("{average} + "),
            edit_averages("{average} + {beta} * {average} + (1 - {beta}) * "),
        ),
        Mistake(
            "missing brackets",
            "Python multiplies before it subtracts, so the weight 1 - β needs brackets round it.",
            edit_averages("{beta} * {average} + 1 - {beta} * "),
        ),
        Mistake(
            "another epsilon",
            "The method is right, but your ε is not 1e-8 (and 10e-8 is ten times that). Libraries "
            "differ here, and it shows only when the gradient is faint.",
            *(edit("1e-8", f"1e-{exponent}") for exponent in (7, 6, 5, 9, 10)),
        ),
        Mistake(
            "multiplied by the root",
            "You multiply by the root mean square, so steep parameters move even further. Divide "
            "by it.",
            edit(" / (np.sqrt", " * (np.sqrt"),
        ),
        Mistake(
            "theta squared",
            "You average the squares of theta. It is the gradient that gets squared.",
            edit("g**2", "theta**2"),
        ),
    ]


def edit_corrections(divisor, beta_names=("beta1", "beta2")):
    """Build an edit that corrects the bias with `divisor`, where β stands for each beta name."""
    replacements = []
    for beta in beta_names:
        replacements.append(f"(1 - {beta}**t)")
        replacements.append(divisor.replace("β", beta))
    return edit(*replacements)


def edit_either_correction(divisor):
    """Build three edits that use `divisor`: for both averages, for m alone and for v alone."""
    return [
        edit_corrections(divisor),
        edit_corrections(divisor, ["beta1"]),
        edit_corrections(divisor, ["beta2"]),
    ]


def always_divides_by_zero(attempt):
    """Whether every trial raised ZeroDivisionError."""
    return all(isinstance(trial.outcome.error, ZeroDivisionError) for trial in attempt.trials)


ADAM_MISTAKES = [
    Mistake(
        "no bias correction",
        "An average that starts at zero is too small at first, and you use it as it is. "
        "Both m and v need correcting, and the step must use the corrected values.",
        *edit_either_correction("1"),
    ),
    Mistake(
        "correction stored",
        "You write the corrected values back into the averages, so each step corrects them "
        "again. Give the corrected values names of their own.",
        edit("m_hat", "m", "v_hat", "v"),
    ),
    Mistake(
        "exponent t missing",
        "Your correction is the first step's, on every step. It should fade as the averages "
        "fill up. Is the power t missing, or does t never go up?",
        *edit_either_correction("(1 - β)"),
    ),
    Mistake(
        "t off by one",
        "Your t is 2 on the first update, where it should be 1. Is it raised once too often?",
        edit("start=1", "start=2"),
    ),
    Mistake(
        "t off by one",
        "Your very first update divides by zero. That happens when t is 0 there, since "
        "1 - β**0 is 0. Python counts from 0, but Adam's first update has t = 1.",
        edit("start=1", "start=0"),
        when=always_divides_by_zero,
    ),
    Mistake(
        "wrong correction",
        "Look again at what you divide by, and at its brackets. Only β is raised to the power t, "
        "and each average is corrected with its own β.",
        edit("beta2**t", "beta1**t"),
        edit("beta1**t", "beta2**t"),
        *map(edit_corrections, ["(1 - β)**t", "(1 - β * t)", "(1 - β**t)**-1", "1 - β**t"]),
        edit_corrections("(1 + β**t)"),
        edit_corrections("(1 - β**len(rates))"),
        edit_corrections("(1 - β**t)**2", ["beta2"]),
    ),
    Mistake(
        "other betas",
        "The method is right, but the constants are not. β₁ = 0.9 goes with the gradients, "
        "and β₂ = 0.999 with their squares.",
        edit("0.9, 0.999", "0.999, 0.9"),
        edit("0.9,", "0.99,"),
        *(edit("0.999", replacement) for replacement in ("0.9", "0.99", "0.9999")),
    ),
    Mistake(
        "gradient for its average",
        "You step along the latest gradient, as RMSProp does. Adam steps along the "
        "corrected average of the gradients.",
        edit("lr * m_hat", "lr * g"),
    ),
    Mistake(
        "m and v are one array",
        "m = v = np.zeros(...) makes one array with two names, and += or *= then changes both. "
        "Give each average an array of its own.",
        edit("m = beta1", "m[:] = beta1", "v = beta2", "v[:] = beta2"),
    ),
    *build_divisor_mistakes(m="beta1", v="beta2"),
    *LOOP_MISTAKES,
    Mistake(
        "averages mixed up",
        "One average is built from the other, or with the other's β. m uses only m, β₁ and g;"
        " v uses only v, β₂ and g squared.",
        edit("beta2 * v", "beta2 * m"),
        edit("g**2", "m**2"),
        edit("(1 - beta2) *", "(1 - beta1) *"),
    ),
    Mistake(
        "weights of m",
        "In m, the old average has the weight β₁, and the new gradient has 1 - β₁.",
        edit("(1 - beta1) * g", "g"),
        edit("beta1 * m + (1 - beta1)", "(1 - beta1) * m + beta1"),
    ),
    Mistake(
        "averages do not start at zero",
        "m and v both start at zero. The correction is made for that start.",
        edit("v = np.zeros_like", "v = np.ones_like"),
        edit("m = v = np.zeros_like(theta)", "m, v = gradient(theta), gradient(theta) ** 2"),
    ),
]


@exercise(
    cases=[(*case, beta) for case, beta in zip(CASES, cycle([0.75, 0.75, 0.9, 0.6]))],
    hints=[
        "Keep an array of averages, one for each parameter. It is zero before the loop.",
        "g * g and np.sqrt work element by element, so no loop over the parameters is needed.",
        "Update the average before you use it, and mind the brackets round the divisor.",
    ],
    mistakes=[
        *build_divisor_mistakes(squares="beta"),
        Mistake(
            "bias corrected",
            "You correct the average for its start at zero. That is a good idea, and Adam has "
            "it. RMSProp uses the average as it is.",
            edit(
                "lr in rates",
                "t, lr in enumerate(rates, 1)",
                "(squares",
                "(squares / (1 - beta**t)",
            ),
        ),
        *LOOP_MISTAKES,
        NO_EPSILON,
        Mistake(
            "gradient left out",
            "You step by the scaled rate alone. It still has to multiply the gradient.",
            edit("lr * g /", "lr /"),
        ),
        Mistake(
            "old average",
            "Your first step is huge: you divide before the average has taken in this gradient. "
            "Update the average first.",
            edit(
                "        squares = beta",
                "        old = squares\n        squares = beta",
                "sqrt(squares",
                "sqrt(old",
            ),
        ),
        Mistake(
            "average does not start at zero",
            "Your average starts at 1, or at the first squared gradient. Here it starts at zero.",
            edit("np.zeros_like(theta)", "gradient(theta) ** 2"),
            edit("np.zeros_like", "np.ones_like"),
        ),
        *CRASHES,
    ],
    picture=pictures.paths,
)
def rmsprop(gradient, theta, rates, beta):
    squares = np.zeros_like(theta)
    for lr in rates:
        g = gradient(theta)
        squares = beta * squares + (1 - beta) * g**2
        theta = theta - lr * g / (np.sqrt(squares) + 1e-8)
        yield theta


# The paper also gives a more efficient form, in which ε weighs a little more. It counts as Adam.
EFFICIENT_FORM = edit("(np.sqrt(v_hat) + 1e-8)", "(np.sqrt(v) + 1e-8) * np.sqrt((1 - beta2**t))")


def observe_either_form(function, gradient, theta, rates):
    """Return the path of `function`, or the reference's if it matches the efficient form."""
    original_arguments = (gradient, theta.copy(), list(rates))
    path = normalize_result(function(gradient, theta, rates))
    efficient_path = normalize_result(adam.version(EFFICIENT_FORM)(*original_arguments))
    if are_close(path, efficient_path, adam.tolerance):
        return list(adam.reference(*original_arguments))
    return path


def adapt_to_efficient_form(mistake):
    """Build the variant of `mistake` that matches answers written in the efficient form."""

    def matches(attempt):
        return any(attempt.behaves_like(EFFICIENT_FORM, version) for version in mistake.wrong)

    return Mistake(mistake.name, mistake.advice, when=matches, vague=mistake.vague)


@exercise(
    cases=CASES,
    observe=observe_either_form,
    hints=[
        "Three things outlive each pass of the loop: the two averages, and the count t.",
        "enumerate(rates, start=1) gives t and the rate together.",
        "The corrected averages are for this step only. The next pass needs m and v uncorrected.",
    ],
    mistakes=[
        *ADAM_MISTAKES,
        *map(adapt_to_efficient_form, ADAM_MISTAKES),
        NO_EPSILON,
        *CRASHES,
    ],
    picture=pictures.paths,
    ours=[gd.adamw],
)
def adam(gradient, theta, rates):
    beta1, beta2 = 0.9, 0.999
    m = v = np.zeros_like(theta)
    for t, lr in enumerate(rates, start=1):
        g = gradient(theta)
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g**2
        m_hat = m / (1 - beta1**t)
        v_hat = v / (1 - beta2**t)
        theta = theta - lr * m_hat / (np.sqrt(v_hat) + 1e-8)
        yield theta


RUNNING_MAXIMUM = "np.maximum(record, v_hat)"
UNCORRECTED_MAXIMUM = edit(
    RUNNING_MAXIMUM, "np.maximum(record, v)", "sqrt(record", "sqrt(record / (1 - beta2**t)"
)


@exercise(
    # The average of squares falls, before its correction, only where the gradient all but ends.
    cases=[*CASES, (relu_gradient, np.array([0.4, 2.0]), [0.5, 0.3, 0.4, 0.2, 0.3])],
    hints=[
        "Start from your Adam. It needs one more array that outlives each pass: the record.",
        "np.max(a) is one number. np.maximum(a, b) compares two arrays element by element.",
        "The record goes under the root, and nowhere else: v itself carries on as in Adam.",
    ],
    mistakes=[
        Mistake(
            "no record kept",
            "This is plain Adam: your divisor still shrinks. Is the record forgotten between "
            "steps, or left out of the step?",
            edit(RUNNING_MAXIMUM, "v_hat"),
        ),
        Mistake(
            "one record for all",
            "All your parameters share the largest value of any of them. Each needs its own.",
            edit(RUNNING_MAXIMUM, f"{RUNNING_MAXIMUM}.max()"),
        ),
        Mistake(
            "only the last two compared",
            "You compare this step's value with the last step's, so an older peak is lost. "
            "Compare it with the record.",
            edit("yield", "record = v_hat; yield"),
            UNCORRECTED_MAXIMUM + edit("yield", "record = v; yield"),
        ),
        Mistake(
            "record of the uncorrected average",
            "You keep the record of v before its correction. PyTorch's AMSGrad does that, but the "
            "correction fades, so its divisor can still shrink. Correct first, then compare.",
            UNCORRECTED_MAXIMUM,
            UNCORRECTED_MAXIMUM + edit("yield", "v = record; yield"),
        ),
        Mistake(
            "record fed back",
            "The record replaces v, so it is averaged and corrected again on the next step. "
            "Keep it in an array of its own.",
            edit("yield", "v = record; yield"),
        ),
        Mistake(
            "smallest for largest",
            "You keep the smallest value so far, which is the zero that you began with.",
            edit("np.maximum", "np.minimum"),
        ),
        *ADAM_MISTAKES,
        NO_EPSILON,
        Mistake(
            "record used too early",
            "Your first step is huge: the record must take in this step's value before you divide"
            " by it.",
            edit(
                "        record = np.max",
                "        old = record\n        record = np.max",
                "sqrt(record",
                "sqrt(old",
            ),
        ),
        *CRASHES,
    ],
    picture=pictures.paths,
)
def amsgrad(gradient, theta, rates):
    beta1, beta2 = 0.9, 0.999
    m = v = np.zeros_like(theta)
    record = np.zeros_like(theta)
    for t, lr in enumerate(rates, start=1):
        g = gradient(theta)
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g**2
        m_hat = m / (1 - beta1**t)
        v_hat = v / (1 - beta2**t)
        record = np.maximum(record, v_hat)
        theta = theta - lr * m_hat / (np.sqrt(record) + 1e-8)
        yield theta
