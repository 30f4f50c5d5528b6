"""Momentum."""

import numpy as np
from gdlib.lessons.common.crashes import match_error_message
from gdlib.lessons.common.optimizer_mistakes import LOOP_MISTAKES, UPHILL
from gdlib.lessons.common.samples import RUNS, bowl_gradient

from gdlib.exercises import Mistake, edit, exercise, pictures, rules

# A steady rate comes first, so that a verdict's numbers are easy to follow by hand.
CASES = [
    (bowl_gradient, np.array([3.0]), [0.1, 0.1], 0.8),
    (*RUNS[1], 0.7),
    (*RUNS[2], 0.5),
    (*RUNS[3], 0.9),
    (*RUNS[4], 0.3),
    # The first step lands on the minimum, where the gradient is zero and the velocity is not.
    (bowl_gradient, np.array([3.0]), [0.5, 0.1, 0.2], 0.6),
    (*RUNS[3], 0.0),
]

# Fragments of the reference answers.
VELOCITY_TERM = "= beta * velocity"
GRADIENT_TERM = "+ gradient("
THETA_UPDATE = "theta - lr * velocity"
INITIAL_VELOCITY = "np.zeros_like(theta)"
LOOK_AHEAD_POINT = "theta - lr * beta * velocity"

AVERAGED_VELOCITY = edit(GRADIENT_TERM, "+ (1 - beta) * gradient(")
LR_ON_GRADIENT = edit(GRADIENT_TERM, "+ lr * gradient(")
# The update no longer multiplies by lr, so the velocity is itself a step.
LR_INSIDE_VELOCITY = edit("theta - lr * ", "theta - ") + LR_ON_GRADIENT
PYTORCH_NESTEROV = edit(THETA_UPDATE, "theta - lr * (gradient(theta) + beta * velocity)")

VELOCITY_MISTAKES = [
    Mistake(
        "velocity reset every step",
        "Nothing is carried from one step to the next, so this is plain descent. Is the "
        "velocity set to zero inside the loop, never stored, or left out of the step?",
        edit("in rates:", "in rates:\n        velocity = 0"),
    ),
    Mistake(
        "(1 - beta) convention",
        "You scale the new gradient by 1 - beta, which makes the velocity an average. Other "
        "courses do that, and it works, with shorter steps. Here the velocity is a sum: "
        "each gradient goes in whole.",
        AVERAGED_VELOCITY,
        AVERAGED_VELOCITY + edit(INITIAL_VELOCITY, "gradient(theta)"),
    ),
    Mistake(
        "rate inside the velocity",
        "Your velocity adds up steps, each with the rate of its own time. That form is in "
        "use too, and it matches ours until the rate changes. Here the velocity adds up "
        "plain gradients, and the current rate scales all of it.",
        LR_INSIDE_VELOCITY,
    ),
    Mistake(
        "rate applied twice",
        "The rate scales the gradient on its way into the velocity, and then the velocity "
        "again. It belongs in the step only.",
        LR_ON_GRADIENT,
    ),
    Mistake(
        "beta in the wrong place",
        "beta is the share of the old velocity that survives, and it scales nothing else. "
        "(In lesson 8 the weight was on the new value. Here it is on the old.)",
        edit(VELOCITY_TERM, "= (1 - beta) * velocity", GRADIENT_TERM, "+ beta * gradient("),
        edit(VELOCITY_TERM, "= (1 - beta) * velocity"),
        edit(VELOCITY_TERM, "= velocity", GRADIENT_TERM, "+ beta * gradient("),
        edit(GRADIENT_TERM, "+ beta * gradient("),
    ),
    Mistake(
        "velocity added to itself",
        "Your velocity grows where it should fade: the whole of the old one is kept, and beta "
        "times it is added on top. Is there a += where = belongs?",
        edit(VELOCITY_TERM, "+" + VELOCITY_TERM),
    ),
    Mistake(
        "old velocity",
        "Your first step goes nowhere: theta moves by the velocity from before this step's "
        "gradient was added. Update the velocity first.",
        edit("in rates:", "in rates:\n        old = velocity", THETA_UPDATE, "theta - lr * old"),
    ),
    Mistake(
        "velocity does not start at zero",
        "The rule is right, but your ball is moving before the first step. It starts at rest.",
        *(
            edit(INITIAL_VELOCITY, start)
            for start in ("gradient(theta)", "theta", "np.ones_like(theta)")
        ),
    ),
    Mistake(
        "uphill",
        f"{UPHILL} Count the minus signs between the gradient and theta.",
        LR_INSIDE_VELOCITY + edit("+ lr", "- lr"),
    ),
    Mistake(
        "step in place of theta",
        "You hand out the velocity, or the step alone. We need theta, after the step is taken"
        " from it.",
        edit("yield theta", "yield velocity"),
        edit(THETA_UPDATE, "-lr * velocity"),
    ),
]
BETA_IGNORED = Mistake(
    "beta ignored",
    "Your result is the same whatever beta is. The old velocity has to fade by the beta that "
    "was passed in: is it left out, or has a fixed number taken its place?",
    when=rules.ignores("beta"),
)


@exercise(
    cases=CASES,
    hints=[
        "Start from your gradient descent. One more variable has to outlive each pass of the loop.",
        "Set the velocity to zero before the loop. Inside, update it first, and then theta.",
        "Make a new array with theta = ... (not -=), and yield it or append it to a list.",
    ],
    mistakes=[
        *VELOCITY_MISTAKES,
        Mistake(
            "only the last gradient remembered",
            "You carry over the previous gradient, and forget all before it. Carry over the "
            "previous velocity, which holds every one of them.",
            edit(
                THETA_UPDATE,
                f"{THETA_UPDATE}\n        velocity = g",
                "gradient(theta)",
                "(g := gradient(theta))",
            ),
        ),
        Mistake(
            "Nesterov's form",
            "This is Nesterov's method, which looks ahead. Plain momentum measures the gradient "
            "where it stands, and steps by the velocity alone.",
            PYTORCH_NESTEROV,
            edit("gradient(theta)", f"gradient({LOOK_AHEAD_POINT})"),
        ),
        *LOOP_MISTAKES,
        BETA_IGNORED,
        Mistake(
            "gradient counted twice",
            "The velocity already holds this step's gradient. Step by the velocity alone.",
            edit(THETA_UPDATE, "theta - lr * (velocity + gradient(theta))"),
        ),
    ],
    picture=pictures.paths,
)
def momentum(gradient, theta, rates, beta):
    velocity = np.zeros_like(theta)
    for lr in rates:
        velocity = beta * velocity + gradient(theta)
        theta = theta - lr * velocity
        yield theta


@exercise(
    cases=CASES,
    hints=[
        "If the new gradient were zero, the new velocity would be beta times the old one. "
        "Where would the usual step then take theta?",
        "Give that place a name of its own, and pass it to gradient. The step itself still "
        "sets out from theta.",
    ],
    mistakes=[
        Mistake(
            "no look ahead",
            "This is plain momentum: you measure the gradient where you stand. Measure it where "
            "the faded velocity is about to take you.",
            edit(LOOK_AHEAD_POINT, "theta"),
        ),
        Mistake(
            "looks behind",
            "You measure the gradient behind you. The velocity is a sum of gradients, so it "
            "points uphill, and theta moves against it.",
            edit(LOOK_AHEAD_POINT, "theta + lr * beta * velocity"),
            edit(LOOK_AHEAD_POINT, "theta + beta * velocity"),
        ),
        Mistake(
            "looks too far",
            "You look the right way, but too far. The old velocity fades before it is used, and "
            "it takes the rate to turn a velocity into a distance.",
            *(edit("lr * beta", factor) for factor in ("lr", "beta", "1")),
        ),
        Mistake(
            "bracket closed early",
            "You measure the gradient at theta, and shift the result. It is the place that "
            "shifts: all of theta - lr * beta * velocity goes inside the call.",
            edit("gradient(ahead)", "gradient(theta) - lr * beta * velocity"),
        ),
        Mistake(
            "steps from the point ahead",
            "You move to the point ahead and then take a whole step from there, so you coast "
            "twice. That point is only for measuring the gradient.",
            edit(THETA_UPDATE, "ahead - lr * velocity"),
        ),
        Mistake(
            "PyTorch's form",
            "This is the form in gd.nesterov, which records the points ahead. It is sound, but "
            "here we want theta itself, with the gradient measured ahead of it.",
            edit(LOOK_AHEAD_POINT, "theta") + PYTORCH_NESTEROV,
        ),
        *VELOCITY_MISTAKES,
        *LOOP_MISTAKES,
        BETA_IGNORED,
        Mistake(
            "points ahead returned",
            "Your steps are right, but you hand out the points ahead. We want theta itself.",
            edit("yield theta", "yield ahead"),
            edit("yield theta", f"yield {LOOK_AHEAD_POINT}"),
        ),
        Mistake(
            "looks too near",
            "You look the right way, but the velocity has faded twice by then. One factor beta is"
            " enough.",
            edit("lr * beta", "lr * beta**2"),
        ),
    ],
    picture=pictures.paths,
)
def look_ahead(gradient, theta, rates, beta):
    velocity = np.zeros_like(theta)
    for lr in rates:
        ahead = theta - lr * beta * velocity
        velocity = beta * velocity + gradient(ahead)
        theta = theta - lr * velocity
        yield theta


def edit_complex_case(expression):
    """Build an edit that uses `expression` as the factor where the roots are complex."""
    return edit("np.abs(roots).max()", f"{expression} if roots.imag.any() else np.abs(roots).max()")


NAN_FOR_COMPLEX_ROOTS = edit_complex_case("np.nan")


@exercise(
    cases=[
        (0.1, 0.25, np.array([1.0])),
        (0.5, 0.64, np.array([2.0])),
        (0.6, 0.1, np.array([3.0])),
        (0.3, 0.5, np.array([4.0, 0.2])),
        (0.7, 0.2, np.array([0.5, 4.0, 1.0])),
        (0.4, 0.8, np.array([3.0, 1.0, 6.0])),
        (0.25, 0.0, np.array([2.0, 1.0, 7.5, 5.0, 6.0])),
        (0.25, 0.25, np.array([1.0])),  # a double root
    ],
    hints=[
        "Solve it for one curvature first. The quadratic formula gives two roots, and what "
        "matters about a root is its size.",
        "If the number under the root sign is negative, both roots have the size given in the "
        "text. Or let np.roots and abs deal with complex numbers for you.",
        "The run is not over until its slowest direction is. Which factor is the slowest?",
    ],
    mistakes=[
        Mistake(
            "only one root",
            "You look at only one of the two roots. Near the cliff both are negative, and then "
            "the other one is the larger in size.",
            edit("np.abs(roots).max()", "abs(roots.max())"),
            edit("np.abs(roots).max()", "abs(roots.min())"),
        ),
        Mistake(
            "sign for size",
            "A factor of -1.3 is worse than one of 0.9: it flips the distance and stretches it. "
            "Compare the sizes of the roots, not their signed values.",
            edit("np.abs", "np.real"),
            edit_complex_case("beta**0.5") + edit("np.abs", "np.real"),
        ),
        Mistake(
            "ringing mishandled",
            "You are right until the number under the root sign turns negative. Then the roots "
            "are complex, and equal in size. What must that size be, if they multiply to beta?",
            NAN_FOR_COMPLEX_ROOTS,
            NAN_FOR_COMPLEX_ROOTS + edit("max(sizes)", "np.max(sizes)"),
            NAN_FOR_COMPLEX_ROOTS + edit("max(sizes)", "max(0, *sizes)"),
            edit_complex_case("beta"),
            edit_complex_case("abs(roots[0].real)"),
            edit_complex_case("abs(roots[0].real) + abs(roots[0].imag)"),
        ),
        Mistake(
            "quadratic formula",
            "Check the brackets in the quadratic formula: the whole of the top is divided by 2.",
            edit("(roots)", "(2 * roots)"),
            edit("(roots)", "(roots + roots.mean())"),
            edit("(roots)", "(2 * roots - roots.mean())"),
        ),
        Mistake(
            "sign in the quadratic",
            "Check your signs against the quadratic in the text. Its middle coefficient is "
            "-(1 + beta - lr * curvature), and its last is +beta.",
            edit("- lr", "+ lr"),
            edit("1 + beta", "1 - beta"),
            edit("beta])", "-beta])"),
            edit("-(1 + beta - lr * curvature)", "-1 + beta - lr * curvature"),
            edit("1 + beta - lr", "1 - lr"),
        ),
        Mistake(
            "only one direction",
            "You judge the run by one curvature. The flattest can hold it back by creeping, and "
            "the steepest by bouncing, so every direction has to be looked at.",
            edit("in curvatures", "in [max(curvatures)]"),
            edit("in curvatures", "in [min(curvatures)]"),
            edit("in curvatures", "in curvatures[:1]"),
            edit("in curvatures", "in curvatures[-1:]"),
        ),
        Mistake(
            "not the slowest direction",
            "Each direction's factor is right, but the run is only as quick as the slowest of "
            "them. Return that one number: the factor that leaves the most distance.",
            *(
                edit("max(sizes)", expression)
                for expression in ("min(sizes)", "np.mean(sizes)", "sizes")
            ),
        ),
        Mistake(
            "smaller root",
            "You take the smaller root. Its part dies out first, so the larger one sets the pace.",
            edit("(roots).max()", "(roots).min()"),
        ),
        Mistake(
            "coefficients reversed",
            "np.roots takes the coefficient of the highest power first.",
            edit("beta])", "beta][::-1])"),
        ),
        Mistake(
            "always ringing",
            "The root of beta is the factor only where a direction rings. Others creep or bounce.",
            edit("max(sizes)", "beta**0.5"),
        ),
        Mistake(
            "root of a negative number",
            "math.sqrt refuses a negative number, which is what a ringing direction gives it. "
            "Treat that case apart, or use np.roots.",
            when=match_error_message("math domain error|expected a nonnegative input"),
        ),
    ],
)
def momentum_factor(lr, beta, curvatures):
    sizes = []
    for curvature in curvatures:
        roots = np.roots([1, -(1 + beta - lr * curvature), beta])
        sizes.append(np.abs(roots).max())
    return max(sizes)
