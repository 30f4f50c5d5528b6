import math

import numpy as np

from tests.support.answers import right, wrong
from tests.support.optimizer_answers import register_source_answers, register_step_answers


def rolling(looks_ahead):
    def make_step(beta):
        seen = []

        def step(gradient, theta, lr):
            coast = sum(beta**age * g for age, g in enumerate(reversed(seen), 1))
            seen.append(gradient(theta - looks_ahead * lr * coast))
            return lr * (coast + seen[-1])

        return step

    return make_step


register_step_answers("momentum", rolling(False))


BALL = """
def {}(gradient, theta, rates, beta=0.9):
    v = np.zeros(len(theta))
    path = []
    for i in range(len(rates)):
        lr = rates[i]
        g = gradient({})
        v = beta * v + g
        theta = theta - lr * v
        path.append(theta)
    return np.array(path)
"""

AHEAD = "theta - lr * beta * v"

SUM, MOVE = "v = beta * v + g", "theta = theta - lr * v\n"

SLIPS = [
    ("velocity reset every step", "lr = rates[i]", "lr = rates[i]; v = 0"),
    ("(1 - beta) convention", SUM, "v = beta * v + (1 - beta) * g"),
    ("rate applied twice", SUM, "v = beta * v + lr * g"),
    ("beta in the wrong place", SUM, "v = beta * g + (1 - beta) * v"),
    ("beta in the wrong place", SUM, "v += beta * g"),
    ("old velocity", SUM, "old, v = v, beta * v + g", MOVE, "theta = theta - lr * old\n"),
    ("velocity does not start at zero", "np.zeros", "np.ones"),
    ("velocity added to itself", SUM, "v += beta * v + g"),
    ("beta ignored", "beta * v", "0.9 * v"),
    ("beta ignored", "beta * v", "v"),
]


register_source_answers(
    "momentum",
    BALL.format("momentum", "theta"),
    rights=[
        ("np.zeros(len(theta))", "0"),
        (SUM, "v *= beta; v += g"),
        (SUM, "v = beta * v - g", MOVE, "theta = theta + lr * v\n"),
        (SUM, "v = beta * v + (1 - beta) * g", "lr * v", "lr / (1 - beta) * v"),
        (SUM, "v = g if i == 0 else beta * v + g"),
    ],
    wrongs=[
        *SLIPS,
        ("velocity reset every step", "lr * v", "lr * g"),
        ("rate inside the velocity", SUM, "v = beta * v - lr * g", "- lr * v", "+ v"),
        ("rate inside the velocity", SUM, "v = beta * v + lr * g", "- lr * v", "- v"),
        ("uphill", SUM, "v = beta * v - lr * g", "- lr * v", "- v"),
        ("uphill", "- lr * v", "+ lr * v"),
        ("only the last gradient remembered", MOVE, "theta, v = theta - lr * v, g\n"),
        ("Nesterov's form", "lr * v", "lr * (beta * v + g)"),
        ("rate ignored", "lr * v", "v"),
        ("wrong after the first step", SUM, "v = beta**2 * v + g"),
        ("not a number", "np.zeros(len(theta))", "np.nan"),
    ],
)


@right("momentum")
def momentum_from_all_gradients(gradient, theta, rates, beta):
    seen, out = [], []
    for a in rates:
        seen.insert(0, gradient(theta))
        theta = theta - a * sum(beta**k * g for k, g in enumerate(seen))
        out.append(theta)
    return out


@right("momentum")
def momentum_points_downhill(gradient, theta, rates, beta=0.9):
    v = 0
    for a in rates:
        v = beta * v - gradient(theta)
        theta = theta + a * v
        yield theta


@right("momentum")
def momentum_in_place_on_copies(gradient, theta, rates, beta):
    t, v, out = np.array(theta, float), np.zeros(len(theta)), []
    for a in rates:
        v *= beta
        v += gradient(t)
        t -= a * v
        out += [t.copy()]
    return np.vstack(out)


@wrong("momentum", "rate inside the velocity")
def momentum_as_in_keras(gradient, theta, rates, beta):
    v = 0
    for a in rates:
        v = beta * v + a * gradient(theta)
        theta = theta - v
        yield theta


@wrong("momentum", "old velocity")
def momentum_moves_first(gradient, theta, rates, beta):
    v = np.zeros(len(theta))
    for a in rates:
        theta, v = theta - a * v, beta * v + gradient(theta)
        yield theta


@wrong("momentum", "beta ignored")
def momentum_at_point_nine(gradient, theta, rates, beta):
    v = 0
    for a in rates:
        v = 0.9 * v + gradient(theta)
        theta = theta - a * v
        yield theta


@right("momentum")
def momentum_from_the_last_move(gradient, theta, rates, beta):
    move, last = 0, 1
    for a in rates:
        move, last = beta * move * a / last - a * gradient(theta), a
        theta = theta + move
        yield theta


@right("momentum")
def momentum_keeps_lists(gradient, theta, rates, beta):
    thetas, vs = [theta], [0]
    for i in range(len(rates)):
        vs.append(beta * vs[i] + gradient(thetas[i]))
        thetas.append(thetas[i] - rates[i] * vs[i + 1])
    return thetas[1:]


@right("momentum")
def momentum_as_a_sum(gradient, theta, rates, beta):
    seen = []
    for lr in rates:
        seen.insert(0, gradient(theta))
        theta = theta - lr * sum(beta**age * g for age, g in enumerate(seen))
        yield theta


@wrong("momentum", "beta in the wrong place")
def momentum_fades_the_new_one_too(gradient, theta, rates, beta):
    v = 0
    for lr in rates:
        v = beta * (v + gradient(theta))
        theta = theta - lr * v
        yield theta


@wrong("momentum", "velocity reset every step")
def momentum_rests_each_step(gradient, theta, rates, beta):
    out = []
    for lr in rates:
        v = np.zeros(len(theta))
        v = beta * v + gradient(theta)
        theta = theta - lr * v
        out.append(theta)
    return out


@wrong("momentum", "velocity added to itself")
def momentum_adds_to_itself(gradient, theta, rates, beta):
    v = np.zeros(len(theta))
    for lr in rates:
        v += beta * v + gradient(theta)
        theta = theta - lr * v
        yield theta


@wrong("momentum", "(1 - beta) convention + off by one")
def momentum_averaged_with_the_start(gradient, theta, rates, beta):
    v, out = 0, [theta]
    for lr in rates:
        v = beta * v + (1 - beta) * gradient(out[-1])
        out.append(out[-1] - lr * v)
    return out


register_step_answers("look_ahead", rolling(True))


register_source_answers(
    "look_ahead",
    BALL.format("look_ahead", AHEAD),
    wrongs=[
        *SLIPS,
        ("no look ahead", AHEAD, "theta"),
        ("looks behind", AHEAD, "theta + lr * beta * v"),
        ("looks too far", AHEAD, "theta - beta * v"),
        ("steps from the point ahead", f"gradient({AHEAD})", f"gradient(theta := {AHEAD})"),
        ("PyTorch's form", AHEAD, "theta", "lr * v", "lr * (beta * v + g)"),
        (
            "rate inside the velocity",
            *(AHEAD, "theta + beta * v", SUM, "v = beta * v - lr * g", "- lr * v", "+ v"),
        ),
    ],
)


@wrong("look_ahead", "looks behind")
def look_behind(gradient, theta, rates, beta):
    v = 0
    for a in rates:
        v = beta * v + gradient(theta + a * beta * v)
        theta = theta - a * v
        yield theta


@right("look_ahead")
def coast_then_correct(gradient, theta, rates, beta):
    v, out = 0, []
    for lr in rates:
        coasted = theta - lr * beta * v
        g = gradient(coasted)
        theta, v = coasted - lr * g, beta * v + g
        out.append(theta)
    return np.array(out)


@right("look_ahead")
def fade_first(gradient, theta, rates, beta):
    v = np.zeros(theta.shape)
    for lr in rates:
        v *= beta
        v += gradient(theta - lr * v)
        theta = theta - lr * v
        yield theta


@wrong("look_ahead", "looks behind")
def looks_behind(gradient, theta, rates, beta):
    v = 0
    for lr in rates:
        v = beta * v + gradient(theta + lr * beta * v)
        theta = theta - lr * v
        yield theta


@wrong("look_ahead", "steps from the point ahead")
def overwrites_theta(gradient, theta, rates, beta):
    v = 0
    for lr in rates:
        theta = theta - lr * beta * v
        v = beta * v + gradient(theta)
        theta = theta - lr * v
        yield theta


@wrong("look_ahead", "bracket closed early")
def closes_the_call_early(gradient, theta, rates, beta):
    v = 0
    for lr in rates:
        v = beta * v + gradient(theta) - lr * beta * v
        theta = theta - lr * v
        yield theta


@wrong("look_ahead", "looks too far")
def looks_without_the_rate(gradient, theta, rates, beta):
    v, out = np.zeros_like(theta), []
    for lr in rates:
        v = beta * v + gradient(theta - beta * v)
        theta = theta - lr * v
        out.append(theta)
    return out


register_source_answers(
    "momentum_factor",
    """
def momentum_factor(lr, beta, curvatures):
    factors = []
    for lam in curvatures:
        b = 1 + beta - lr * lam
        d = b**2 - 4 * beta
        if d < 0:
            factors.append(beta**0.5)
        else:
            factors.append(max(abs(b + np.sqrt(d)), abs(b - np.sqrt(d))) / 2)
    return max(factors)
""",
    wrongs=[
        ("only one root", "b - np.sqrt", "b + np.sqrt"),
        ("sign for size", "abs", ""),
        ("sign in the quadratic", "- lr", "+ lr"),
        ("ringing mishandled", "d < 0", "False"),
        ("ringing mishandled", "beta**0.5", "beta"),
        ("only one direction", "in curvatures", "in [max(curvatures)]"),
        ("only one direction", "max(factors)", "factors[-1]"),
        ("not the slowest direction", "max(factors)", "min(factors)"),
        ("not the slowest direction", "max(factors)", "factors"),
    ],
)


@right("momentum_factor")
def eigenvalues_of_a_step(lr, beta, curvatures):
    steps = [[[beta, c], [-lr * beta, 1 - lr * c]] for c in curvatures]
    return abs(np.linalg.eigvals(steps)).max()


@right("momentum_factor")
def factor_by_roots(lr, beta, curvatures):
    return max(abs(r) for c in curvatures for r in np.roots([1, lr * c - 1 - beta, beta]))


@right("momentum_factor")
def factor_by_eigenvalues(lr, beta, curvatures):
    return max(
        abs(np.linalg.eigvals([[1 + beta - lr * c, -beta], [1, 0]])).max() for c in curvatures
    )


@right("momentum_factor")
def factor_by_matrix(lr, beta, curvatures):
    steps = [[[1 + beta - lr * c, -beta], [1, 0]] for c in curvatures]
    return np.abs(np.linalg.eigvals(steps)).max()


@right("momentum_factor")
def factor_from_the_ends(lr, beta, curvatures):
    b = max(abs(1 + beta - lr * min(curvatures)), abs(1 + beta - lr * max(curvatures)))
    return beta**0.5 if b * b < 4 * beta else (b + (b * b - 4 * beta) ** 0.5) / 2


@wrong("momentum_factor", "only one root")
def factor_of_the_plus_root(lr, beta, curvatures):
    b = 1 + beta - lr * curvatures
    return max(abs((b + np.sqrt(b**2 - 4 * beta + 0j)) / 2))


@wrong("momentum_factor", "quadratic formula")
def factor_halves_only_the_root(lr, beta, curvatures):
    b = 1 + beta - lr * curvatures
    d = np.emath.sqrt(b**2 - 4 * beta)
    return max(max(abs(b + d / 2)), max(abs(b - d / 2)))


@wrong("momentum_factor", "only one direction")
def factor_of_the_last(lr, beta, curvatures):
    for c in curvatures:
        worst = max(abs(np.roots([1, -(1 + beta - lr * c), beta])))
    return worst


@wrong("momentum_factor", "ringing mishandled")
def factor_flips_the_discriminant(lr, beta, curvatures):
    b = 1 + beta - lr * curvatures
    return np.max((np.abs(b) + np.sqrt(np.abs(b**2 - 4 * beta))) / 2)


@wrong("momentum", "gradient counted twice")
def momentum_gradient_counted_twice(gradient, theta, rates, beta):
    v = 0
    for lr in rates:
        v = beta * v + gradient(theta)
        theta = theta - lr * (v + gradient(theta))
        yield theta


@wrong("momentum", "step in place of theta")
def momentum_step_in_place_of_theta(gradient, theta, rates, beta):
    v = 0
    for lr in rates:
        v = beta * v + gradient(theta)
        theta = theta - lr * v
        yield v


@wrong("look_ahead", "points ahead returned")
def look_points_ahead_returned(gradient, theta, rates, beta):
    v, out = np.zeros(len(theta)), []
    for lr in rates:
        ahead = theta - lr * beta * v
        v = beta * v + gradient(ahead)
        theta = theta - lr * v
        out.append(ahead)
    return out


@wrong("momentum_factor", "always ringing")
def momentum_always_ringing(lr, beta, curvatures):
    return beta**0.5


@wrong("momentum_factor", "root of a negative number")
def momentum_root_of_a_negative_number(lr, beta, curvatures):
    return max(
        (abs(1 + beta - lr * c) + math.sqrt((1 + beta - lr * c) ** 2 - 4 * beta)) / 2
        for c in curvatures
    )


@wrong("momentum_factor", "smaller root")
def momentum_smaller_root(lr, beta, curvatures):
    return max(min(abs(np.roots([1, -(1 + beta - lr * c), beta]))) for c in curvatures)


@wrong("momentum_factor", "coefficients reversed")
def momentum_coefficients_reversed(lr, beta, curvatures):
    return max(abs(r) for c in curvatures for r in np.roots([beta, -(1 + beta - lr * c), 1]))


@wrong("look_ahead", "step in place of theta")
def look_step_in_place_of_theta(gradient, theta, rates, beta):
    v, out = np.zeros(len(theta)), []
    for lr in rates:
        ahead = theta - lr * beta * v
        v = beta * v + gradient(ahead)
        theta = theta - lr * v
        out.append(v)
    return out


@wrong("look_ahead", "looks too near")
def fades_twice(gradient, theta, rates, beta):
    v = 0
    for lr in rates:
        v = beta * v
        v = v + gradient(theta - lr * beta * v)
        theta = theta - lr * v
        yield theta


@wrong("momentum", "wrong shape")
def stops_at_zero_gradient(gradient, theta, rates, beta):
    v = 0
    for lr in rates:
        g = gradient(theta)
        if np.linalg.norm(g) < 1e-9:
            break
        v = beta * v + g
        theta = theta - lr * v
        yield theta


@wrong("momentum_factor", "no return on one path")
def double_root_missed(lr, beta, curvatures):
    sizes = []
    for c in curvatures:
        b = 1 + beta - lr * c
        if b * b > 4 * beta:
            sizes.append((abs(b) + math.sqrt(b * b - 4 * beta)) / 2)
        elif b * b < 4 * beta:
            sizes.append(math.sqrt(beta))
    if sizes:
        return max(sizes)


EQUIVALENT_MUTANTS = {
    "momentum": {
        "A scalar zero broadcasts to the shape of theta.": [
            "velocity = np.zeros_like(beta)",
            "velocity = np.zeros_like(gradient)",
        ],
    },
    "look_ahead": {
        "A scalar zero broadcasts to the shape of theta.": [
            "velocity = np.zeros_like(beta)",
            "velocity = np.zeros_like(gradient)",
        ],
    },
    "momentum_factor": {
        "Negating the middle coefficient negates the roots, and keeps their sizes.": [
            "roots = np.roots([1, 1 + beta - lr * curvature, beta])",
            "roots = np.roots([1, -(lr * curvature - (1 + beta)), beta])",
        ],
    },
}
