import math

import numpy as np

from tests.support.answers import right, wrong
from tests.support.optimizer_answers import register_source_answers, register_step_answers


def weighted(values, beta):
    return np.average(values, axis=0, weights=beta ** np.arange(len(values))[::-1])


def from_history(direction):
    """A step that keeps every gradient, and works out its direction afresh from them."""

    def make_step(*settings):
        seen = []

        def step(gradient, theta, lr):
            seen.append(gradient(theta))
            top, square = direction(np.array(seen), *settings)
            return lr * top / (square**0.5 + 1e-8)

        return step

    return make_step


def highest(g):
    return np.max([weighted(g[: n + 1] ** 2, 0.999) for n in range(len(g))], axis=0)


register_step_answers(
    "rmsprop", from_history(lambda g, b: (g[-1], weighted(g**2, b) * (1 - b ** len(g))))
)


DIVISOR_SLIPS = [
    ("epsilon inside the root", ") + eps)", " + eps))"),
    ("another epsilon", "1e-8", "10e-8"),
    ("no epsilon", " + eps", ""),
    ("no epsilon", " + eps)", ") + eps"),
    ("no root", "np.sqrt", ""),
    ("gradient not squared", "g**2", "g"),
    ("one divisor for all", "g**2", "np.dot(g, g)"),
    ("averages reset every step", "g = gradient(theta)", "g = gradient(theta); m = v = 0"),
]


register_source_answers(
    "rmsprop",
    """
def rmsprop(gradient, theta, rates, beta, eps=1e-8):
    v = 0
    for t, lr in enumerate(rates):
        g = gradient(theta)
        v = beta * v + (1 - beta) * g**2
        theta = theta - lr * g / (np.sqrt(v) + eps)
        yield theta
""",
    wrongs=[
        *DIVISOR_SLIPS,
        ("weights swapped", "beta * v + (1 - beta)", "(1 - beta) * v + beta"),
        ("sum for average", "beta * v + (1 - beta) *", "v +"),
        ("bias corrected", "sqrt(v)", "sqrt(v / (1 - beta ** (t + 1)))"),
        ("ignored argument", "v = 0", "v, beta = 0, 0.9"),
    ],
)


@wrong("rmsprop", "no root")
def rmsprop_without_the_root(gradient, theta, rates, beta):
    s = 0
    for a in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * g**2
        theta = theta - a * g / (s + 1e-8)
        yield theta


@right("rmsprop")
def rmsprop_by_own_rate(gradient, theta, rates, beta):
    s, out = 0, []
    for lr in rates:
        s += (1 - beta) * (np.square(gradient(theta)) - s)
        theta = theta - lr / (s**0.5 + 10**-8) * gradient(theta)
        out.append(theta)
    return out


@right("rmsprop")
def rmsprop_by_element(gradient, theta, rates, beta):
    theta, s = theta.astype(float), [0] * len(theta)
    for lr in rates:
        g = gradient(theta)
        for j in range(len(g)):
            s[j] = beta * s[j] + (1 - beta) * g[j] ** 2
            theta[j] -= lr * g[j] / (np.sqrt(s[j]) + 1e-8)
        yield theta.copy()


@wrong("rmsprop", "missing brackets")
def rmsprop_without_brackets(gradient, theta, rates, beta):
    s = 0
    for lr in rates:
        g = gradient(theta)
        s = beta * s + 1 - beta * g**2
        theta = theta - lr * g / (np.sqrt(s) + 1e-8)
        yield theta


@wrong("rmsprop", "one divisor for all")
def rmsprop_with_a_dot(gradient, theta, rates, beta):
    s = 0
    for lr in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * np.dot(g, g)
        theta = theta - lr * g / (np.sqrt(s) + 1e-8)
        yield theta


@wrong("rmsprop", "no epsilon")
def rmsprop_adds_eps_last(gradient, theta, rates, beta):
    s = 0
    for lr in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * g**2
        theta = theta - lr * g / np.sqrt(s) + 1e-8
        yield theta


@wrong("rmsprop", "another epsilon")
def rmsprop_with_ten_e(gradient, theta, rates, beta):
    s = 0
    for lr in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * g**2
        theta = theta - lr * g / (np.sqrt(s) + 10e-8)
        yield theta


register_step_answers("adam", from_history(lambda g: (weighted(g, 0.9), weighted(g**2, 0.999))))


ADAM = """
def adam(gradient, theta, rates, b1=0.9, b2=0.999, eps=1e-8):
    m, v, t, top = np.zeros_like(theta), np.zeros_like(theta), 0, 0
    out = []
    for lr in rates:
        t += 1
        g = gradient(theta)
        m = b1 * m + (1 - b1) * g
        v = b2 * v + (1 - b2) * g**2
        mh = m / (1 - b1**t)
        vh = v / (1 - b2**t)
        theta = theta - lr * mh / (np.sqrt(vh) + eps)
        out.append(theta)
    return out
"""

ADAM_SLIPS = [
    *DIVISOR_SLIPS,
    ("no bias correction", " / (1 - b1**t)", "", " / (1 - b2**t)", ""),
    ("no bias correction", "lr * mh", "lr * m"),
    ("exponent t missing", "**t", ""),
    ("exponent t missing", "t += 1", "t = 1"),
    ("t off by one", "**t", "**(t + 1)"),
    ("t off by one", "**t", "**(t - 1)"),
    ("wrong correction", "b1**t)", "b1)**t", "b2**t)", "b2)**t"),
    ("wrong correction", "b2**t", "b1**t"),
    ("correction stored", "mh", "m", "vh", "v"),
    ("other betas", "0.999", "0.99"),
    ("gradient for its average", "lr * mh", "lr * g"),
    ("weights swapped", "b1 * m + (1 - b1)", "(1 - b1) * m + b1")
    + ("b2 * v + (1 - b2)", "(1 - b2) * v + b2"),
    ("sum for average", "(1 - b1) * g", "g", "(1 - b2) * g", "g"),
    ("missing brackets", "(1 - b1) * g", "1 - b1 * g", "(1 - b2) * g", "1 - b2 * g"),
    (
        "m and v are one array",
        "out = []",
        "out, v = [], m",
        "m = b1",
        "m[:] = b1",
        "v = b2",
        "v[:] = b2",
    ),
    ("^ for a power", "g**2", "g^2"),
]

# The quicker form from the paper, with both corrections folded into the rate.
FOLDED = ("lr * mh / (np.sqrt(vh)", "lr * (1 - b2**t)**0.5 / (1 - b1**t) * m / (np.sqrt(v)")


register_source_answers(
    "adam",
    ADAM,
    rights=[FOLDED, ("np.sqrt(vh)", "np.sqrt(v) / np.sqrt(1 - b2**t)")],
    wrongs=[
        *ADAM_SLIPS,
        ("no bias correction", "np.sqrt(vh)", "np.sqrt(v)"),
        ("epsilon inside the root", *FOLDED, ") + eps)", " + eps))"),
        ("t off by one", *FOLDED, "**t", "**(t - 1)"),
        ("t off by one", *FOLDED, "**t", "**(t + 1)"),
        ("only the last theta", *FOLDED, "return out", "return theta"),
        ("no epsilon", "mh / (np.sqrt(vh) + eps)", "np.sign(g)"),
        ("no epsilon", " + eps", "", "**t", ""),
        ("caller's theta changed", "theta = theta -", "theta -="),
    ],
)


@right("adam")
def one_number_at_a_time(gradient, theta, rates, *, betas=(0.9, 0.999), epsilon=10**-8):
    x, m, v = list(theta), [0] * len(theta), [0] * len(theta)
    for t in range(len(rates)):
        for j, g in enumerate(gradient(x)):
            m[j] += (1 - betas[0]) * (g - m[j])
            v[j] += (1 - betas[1]) * (g * g - v[j])
            size = math.sqrt(v[j] / (1 - betas[1] ** (t + 1))) + epsilon
            x[j] -= rates[t] * m[j] / (1 - betas[0] ** (t + 1)) / size
        print(t, x)
        yield tuple(x)


@right("adam")
def adam_with_running_powers(gradient, theta, rates, b1=0.9, b2=0.999):
    m = v = 0
    p1 = p2 = 1
    for a in rates:
        g = gradient(theta)
        p1, p2 = p1 * b1, p2 * b2
        m, v = m + (1 - b1) * (g - m), v + (1 - b2) * (g * g - v)
        theta = theta - a * m / (1 - p1) / ((v / (1 - p2)) ** 0.5 + 1e-8)
        yield theta


@right("adam")
def adam_entry_by_entry(gradient, theta, rates):
    t, out = [float(a) for a in theta], []
    m, v = [0] * len(t), [0] * len(t)
    for k in range(len(rates)):
        g = gradient(np.array(t))
        for j in range(len(t)):
            m[j] = 0.9 * m[j] + 0.1 * g[j]
            v[j] = 0.999 * v[j] + 0.001 * g[j] ** 2
            t[j] -= (
                rates[k]
                * m[j]
                / (1 - 0.9 ** (k + 1))
                / (math.sqrt(v[j] / (1 - 0.999 ** (k + 1))) + 1e-8)
            )
        out.append(t[:])
    return out


@right("adam")
def adam_folds_the_correction_in(gradient, theta, rates):
    m = v = np.zeros_like(theta)
    for t, a in enumerate(rates, 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * np.square(g)
        c = np.sqrt(1 - 0.999**t)
        theta = theta - a * c / (1 - 0.9**t) * m / (np.sqrt(v) + 1e-8 * c)
        yield theta


@wrong("adam", "correction stored")
def adam_keeps_the_corrections(gradient, theta, rates):
    m = v = 0
    for t, a in enumerate(rates, 1):
        g = gradient(theta)
        m = (0.9 * m + 0.1 * g) / (1 - 0.9**t)
        v = (0.999 * v + 0.001 * g**2) / (1 - 0.999**t)
        theta = theta - a * m / (np.sqrt(v) + 1e-8)
        yield theta


@wrong("adam", "t off by one")
def adam_counts_from_zero(gradient, theta, rates):
    m = v = 0
    for t, a in enumerate(rates):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        theta = theta - a * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        yield theta


@wrong("adam", "m and v are one array")
def adam_shares_one_array(gradient, theta, rates):
    m = v = np.zeros(len(theta))
    for t, a in enumerate(rates, 1):
        g = gradient(theta)
        m += 0.1 * (g - m)
        v += 0.001 * (g**2 - v)
        theta = theta - a * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        yield theta


@wrong("adam", "averages reset every step")
def adam_starts_afresh(gradient, theta, rates):
    for t, a in enumerate(rates, 1):
        m = v = 0
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        theta = theta - a * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        yield theta


@right("adam")
def adam_tracks_the_shares(gradient, theta, rates):
    m, v, left1, left2 = 0, 0, 1, 1
    for lr in rates:
        g, left1, left2 = gradient(theta), left1 * 0.9, left2 * 0.999
        m, v = m + 0.1 * (g - m), v + 0.001 * (g * g - v)
        theta = theta - lr * (m / (1 - left1)) / ((v / (1 - left2)) ** 0.5 + 1e-8)
        yield theta


@right("adam")
def adam_fills_an_array(gradient, theta, rates):
    out, m, v = np.zeros((len(rates), len(theta))), 0, 0
    for i in range(len(rates)):
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        root = np.sqrt(v) / np.sqrt(1 - pow(0.999, i + 1))
        theta = out[i] = theta - rates[i] / (1 - pow(0.9, i + 1)) * m / (root + 1e-8)
    return out


@wrong("adam", "exponent t missing")
def adam_forgets_to_count(gradient, theta, rates):
    m, v, t = 0, 0, 1
    for lr in rates:
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        theta = theta - lr * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        yield theta


@wrong("adam", "wrong correction")
def adam_raises_the_bracket(gradient, theta, rates):
    m, v = 0, 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        theta = theta - lr * (m / (1 - 0.9) ** t) / (np.sqrt(v / (1 - 0.999) ** t) + 1e-8)
        yield theta


@wrong("adam", "m and v are one array")
def adam_shares_one_array_again(gradient, theta, rates):
    m = v = np.zeros(len(theta))
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m *= 0.9
        m += 0.1 * g
        v *= 0.999
        v += 0.001 * g**2
        theta = theta - lr * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        yield theta


@wrong("adam", "correction stored + epsilon inside the root")
def adam_with_two_slips(gradient, theta, rates):
    m, v = 0, 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m = (0.9 * m + 0.1 * g) / (1 - 0.9**t)
        v = (0.999 * v + 0.001 * g**2) / (1 - 0.999**t)
        theta = theta - lr * m / np.sqrt(v + 1e-8)
        yield theta


register_step_answers("amsgrad", from_history(lambda g: (weighted(g, 0.9), highest(g))))


RECORD = ("        theta = theta -", "        top = np.maximum(top, vh)\n        theta = theta -")

register_source_answers(
    "amsgrad",
    ADAM.replace("adam", "amsgrad").replace(*RECORD).replace("sqrt(vh)", "sqrt(top)"),
    wrongs=[
        *ADAM_SLIPS,
        ("record fed back", "out.append", "v = top; out.append"),
        ("smallest for largest", "maximum", "minimum"),
        ("no record kept", "sqrt(top)", "sqrt(vh)"),
        ("one record for all", "np.maximum(top, vh)", "max(top, vh.max())"),
        ("only the last two compared", "out.append", "top = vh; out.append"),
        ("record of the uncorrected average", "top, vh", "top, v", "(top)", "(top / (1 - b2**t))"),
    ],
)


@right("amsgrad")
def amsgrad_keeps_them_all(gradient, theta, rates):
    m, v, seen = 0, 0, []
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        seen.append(v / (1 - 0.999**t))
        theta = theta - lr * m / (1 - 0.9**t) / (np.sqrt(np.max(seen, axis=0)) + 1e-8)
        yield theta


@right("amsgrad")
def amsgrad_keeps_the_divisor(gradient, theta, rates):
    m, v, divisor = 0, 0, 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        new = np.sqrt(v / (1 - 0.999**t)) + 1e-8
        divisor = np.where(new > divisor, new, divisor)
        theta = theta - lr * m / (1 - 0.9**t) / divisor
        yield theta


@wrong("amsgrad", "one record for all")
def amsgrad_has_one_record(gradient, theta, rates):
    m, v, top = 0, 0, 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        top = max(top, *(v / (1 - 0.999**t)))
        theta = theta - lr * m / (1 - 0.9**t) / (np.sqrt(top) + 1e-8)
        yield theta


@wrong("amsgrad", "no record kept")
def amsgrad_compares_with_v(gradient, theta, rates):
    m, v = 0, 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        top = np.maximum(v, v / (1 - 0.999**t))
        theta = theta - lr * m / (1 - 0.9**t) / (np.sqrt(top) + 1e-8)
        yield theta


@wrong("amsgrad", "no bias correction")
def amsgrad_leaves_m_uncorrected(gradient, theta, rates):
    m, v, top = 0, 0, 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        top = np.maximum(top, v / (1 - 0.999**t))
        theta = theta - lr * m / (np.sqrt(top) + 1e-8)
        yield theta


@wrong("amsgrad", "record of the uncorrected average")
def amsgrad_never_lets_v_fall(gradient, theta, rates):
    m, v = 0, 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m, v = 0.9 * m + 0.1 * g, np.maximum(v, 0.999 * v + 0.001 * g**2)
        theta = theta - lr * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        yield theta


@wrong("rmsprop", "old average")
def rmsprop_old_average(gradient, theta, rates, beta):
    s, out = 0, []
    for lr in rates:
        g = gradient(theta)
        theta = theta - lr / (s**0.5 + 1e-8) * g
        s = beta * s + (1 - beta) * g * g
        out.append(theta)
    return out


@wrong("rmsprop", "gradient left out")
def rmsprop_gradient_left_out(gradient, theta, rates, beta):
    s, out = 0, []
    for lr in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * g * g
        theta = theta - lr / (s**0.5 + 1e-8)
        out.append(theta)
    return out


@wrong("rmsprop", "multiplied by the root")
def rmsprop_multiplied_by_the_root(gradient, theta, rates, beta):
    s, out = 0, []
    for lr in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * g * g
        theta = theta - lr * (s**0.5 + 1e-8) * g
        out.append(theta)
    return out


@wrong("rmsprop", "theta squared")
def rmsprop_theta_squared(gradient, theta, rates, beta):
    s, out = 0, []
    for lr in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * theta**2
        theta = theta - lr / (s**0.5 + 1e-8) * g
        out.append(theta)
    return out


@wrong("rmsprop", "average does not start at zero")
def rmsprop_average_does_not_start_at_zero(gradient, theta, rates, beta):
    s, out = gradient(theta) ** 2, []
    for lr in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * g * g
        theta = theta - lr / (s**0.5 + 1e-8) * g
        out.append(theta)
    return out


@wrong("rmsprop", "array where one number belongs")
def rmsprop_array_where_one_number_belongs(gradient, theta, rates, beta):
    s, out = 0, []
    for lr in rates:
        g = gradient(theta)
        s = beta * s + (1 - beta) * g * g
        theta = theta - lr / (math.sqrt(s) + 1e-8) * g
        out.append(theta)
    return out


@wrong("adam", "averages mixed up")
def adam_averages_mixed_up(gradient, theta, rates):
    m = v = 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * m + 0.001 * g**2
        theta = theta - lr / (1 - 0.9**t) * m / (np.sqrt(v) / math.sqrt(1 - 0.999**t) + 1e-8)
        yield theta


@wrong("adam", "averages do not start at zero")
def adam_averages_do_not_start_at_zero(gradient, theta, rates):
    m = v = 1
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        theta = theta - lr / (1 - 0.9**t) * m / (np.sqrt(v) / math.sqrt(1 - 0.999**t) + 1e-8)
        yield theta


@wrong("adam", "weights of m")
def adam_weights_of_m(gradient, theta, rates):
    m = v = 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m = 0.1 * m + 0.9 * g
        v = 0.999 * v + 0.001 * g**2
        theta = theta - lr / (1 - 0.9**t) * m / (np.sqrt(v) / math.sqrt(1 - 0.999**t) + 1e-8)
        yield theta


@wrong("amsgrad", "array in a yes-or-no test")
def amsgrad_array_in_a_yes_or_no_test(gradient, theta, rates):
    m = v = top = np.zeros(len(theta))
    for t in range(1, len(rates) + 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        vh = v / (1 - 0.999**t)
        top = max(vh, top)
        theta = theta - rates[t - 1] * (m / (1 - 0.9**t)) / (np.sqrt(top) + 1e-8)
        yield theta


@wrong("amsgrad", "record used too early")
def amsgrad_record_used_too_early(gradient, theta, rates):
    m = v = top = np.zeros(len(theta))
    for t in range(1, len(rates) + 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        vh = v / (1 - 0.999**t)
        theta = theta - rates[t - 1] * (m / (1 - 0.9**t)) / (np.sqrt(top) + 1e-8)
        top = np.maximum(top, vh)
        yield theta


@wrong("adam", "multiplied by the root")
def adam_multiplied_by_the_root(gradient, theta, rates):
    m = v = 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        theta = theta - lr / (1 - 0.9**t) * m * (np.sqrt(v) / math.sqrt(1 - 0.999**t) + 1e-8)
        yield theta


@wrong("adam", "theta squared")
def adam_theta_squared(gradient, theta, rates):
    m = v = 0
    for t, lr in enumerate(rates, 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * theta**2
        theta = theta - lr / (1 - 0.9**t) * m / (np.sqrt(v) / math.sqrt(1 - 0.999**t) + 1e-8)
        yield theta


@wrong("amsgrad", "multiplied by the root")
def amsgrad_multiplied_by_the_root(gradient, theta, rates):
    m = v = top = np.zeros(len(theta))
    for t in range(1, len(rates) + 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        vh = v / (1 - 0.999**t)
        top = np.where(vh > top, vh, top)
        theta = theta - rates[t - 1] * (m / (1 - 0.9**t)) * (np.sqrt(top) + 1e-8)
        yield theta


@wrong("amsgrad", "theta squared")
def amsgrad_theta_squared(gradient, theta, rates):
    m = v = top = np.zeros(len(theta))
    for t in range(1, len(rates) + 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * theta**2
        vh = v / (1 - 0.999**t)
        top = np.where(vh > top, vh, top)
        theta = theta - rates[t - 1] * (m / (1 - 0.9**t)) / (np.sqrt(top) + 1e-8)
        yield theta


@wrong("amsgrad", "averages mixed up")
def amsgrad_averages_mixed_up(gradient, theta, rates):
    m = v = top = np.zeros(len(theta))
    for t in range(1, len(rates) + 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.1 * g**2
        vh = v / (1 - 0.999**t)
        top = np.where(vh > top, vh, top)
        theta = theta - rates[t - 1] * (m / (1 - 0.9**t)) / (np.sqrt(top) + 1e-8)
        yield theta


@wrong("amsgrad", "weights of m")
def amsgrad_weights_of_m(gradient, theta, rates):
    m = v = top = np.zeros(len(theta))
    for t in range(1, len(rates) + 1):
        g = gradient(theta)
        m = 0.9 * m + g
        v = 0.999 * v + 0.001 * g**2
        vh = v / (1 - 0.999**t)
        top = np.where(vh > top, vh, top)
        theta = theta - rates[t - 1] * (m / (1 - 0.9**t)) / (np.sqrt(top) + 1e-8)
        yield theta


@wrong("amsgrad", "averages do not start at zero")
def amsgrad_averages_do_not_start_at_zero(gradient, theta, rates):
    m = v = 1
    top = 0
    for t in range(1, len(rates) + 1):
        g = gradient(theta)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        vh = v / (1 - 0.999**t)
        top = np.where(vh > top, vh, top)
        theta = theta - rates[t - 1] * (m / (1 - 0.9**t)) / (np.sqrt(top) + 1e-8)
        yield theta


EQUIVALENT_MUTANTS = {
    "rmsprop": {
        "A scalar zero broadcasts to the shape of theta.": [
            "squares = np.zeros_like(beta)",
            "squares = np.zeros_like(gradient)",
        ],
    },
    "adam": {
        "A scalar zero broadcasts to the shape of theta.": [
            "m = v = np.zeros_like(beta1)",
            "m = v = np.zeros_like(beta2)",
            "m = v = np.zeros_like(gradient)",
        ],
    },
    "amsgrad": {
        "A scalar zero broadcasts to the shape of theta.": [
            "m = v = np.zeros_like(beta1)",
            "m = v = np.zeros_like(beta2)",
            "m = v = np.zeros_like(gradient)",
            "record = np.zeros_like(beta1)",
            "record = np.zeros_like(beta2)",
        ],
        "m and v have the shape of theta.": [
            "record = np.zeros_like(m)",
            "record = np.zeros_like(v)",
        ],
        "maximum is commutative.": [
            "record = np.maximum(v_hat, record)",
        ],
    },
}
