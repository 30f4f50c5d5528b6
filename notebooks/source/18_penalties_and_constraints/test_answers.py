import numpy as np

from tests.support.answers import right, wrong


@right("decay_step")
def by_slices(theta, g, lr, strength):
    new = theta - lr * g
    new[1:] -= lr * strength * theta[1:]
    return new


@right("decay_step")
def by_a_mask(theta, g, lr, strength):
    decays = np.arange(len(theta)) > 0
    return (1 - lr * strength * decays) * theta - lr * g


@right("decay_step")
def by_a_list(theta, g, lr, strength):
    rest = [w - lr * (s + strength * w) for w, s in zip(theta[1:], g[1:])]
    return [theta[0] - lr * g[0], *rest]


@wrong("decay_step", "intercept decayed")
def all_decay(theta, g, lr, strength):
    return (1 - lr * strength) * theta - lr * g


@wrong("decay_step", "intercept frozen")
def frozen(theta, g, lr, strength):
    new = theta.copy()
    new[1:] -= lr * (g[1:] + strength * theta[1:])
    return new


@wrong("decay_step", "wrong entry spared")
def last_spared(theta, g, lr, strength):
    new = theta - lr * g
    new[:-1] -= lr * strength * theta[:-1]
    return new


@wrong("decay_step", "extra 2")
def doubled(theta, g, lr, strength):
    new = theta - lr * g
    new[1:] -= 2 * lr * strength * theta[1:]
    return new


@wrong("decay_step", "half kept")
def halved(theta, g, lr, strength):
    new = theta - lr * g
    new[1:] -= 0.5 * lr * strength * theta[1:]
    return new


@wrong("decay_step", "decay without the rate")
def no_rate(theta, g, lr, strength):
    new = theta - lr * g
    new[1:] -= strength * theta[1:]
    return new


@wrong("decay_step", "growth for decay")
def grows(theta, g, lr, strength):
    new = theta - lr * g
    new[1:] += lr * strength * theta[1:]
    return new


@wrong("decay_step", "decay after the step")
def shrinks_last(theta, g, lr, strength):
    new = theta - lr * g
    new[1:] *= 1 - lr * strength
    return new


@wrong("decay_step", "L1 for L2")
def by_sign(theta, g, lr, strength):
    new = theta - lr * g
    new[1:] -= lr * strength * np.sign(theta[1:])
    return new


@wrong("decay_step", "changed argument")
def in_place(theta, g, lr, strength):
    g[1:] += strength * theta[1:]
    return theta - lr * g


@right("adamw_step")
def in_one_bracket(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat**0.5 + 1e-8)
    return theta - lr * (u + weight_decay * theta), m, v


@right("adamw_step")
def decay_first(theta, g, m, v, t, lr, weight_decay):
    theta = theta - lr * weight_decay * theta
    m = m + 0.1 * (g - m)
    v = v + 0.001 * (np.square(g) - v)
    divisor = np.sqrt(v) / np.sqrt(1 - 0.999**t) + 1e-8
    return [theta - lr / (1 - 0.9**t) * m / divisor, m, v]


@wrong("adamw_step", "decay in the gradient")
def coupled(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    g = g + weight_decay * theta
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat**0.5 + 1e-8)
    return theta - lr * u, m, v


@wrong("adamw_step", "no decay")
def plain_adam(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat**0.5 + 1e-8)
    return theta - lr * u, m, v


@wrong("adamw_step", "decay without the rate")
def outside_the_bracket(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat**0.5 + 1e-8)
    return theta - lr * u - weight_decay * theta, m, v


@wrong("adamw_step", "growth for decay")
def minus_in_the_bracket(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat**0.5 + 1e-8)
    return theta - lr * (u - weight_decay * theta), m, v


@wrong("adamw_step", "decay after the step")
def decay_last(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat**0.5 + 1e-8)
    return (theta - lr * u) * (1 - lr * weight_decay), m, v


@wrong("adamw_step", "no bias correction")
def uncorrected(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m, v
    u = m_hat / (v_hat**0.5 + 1e-8)
    return theta - lr * (u + weight_decay * theta), m, v


@wrong("adamw_step", "step counted twice")
def counts_again(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    t += 1
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat**0.5 + 1e-8)
    return theta - lr * (u + weight_decay * theta), m, v


@wrong("adamw_step", "corrected averages returned")
def hats_returned(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat**0.5 + 1e-8)
    return theta - lr * (u + weight_decay * theta), m_hat, v_hat


@wrong("adamw_step", "no root")
def rootless(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / (v_hat + 1e-8)
    return theta - lr * (u + weight_decay * theta), m, v


@wrong("adamw_step", "epsilon under the root")
def epsilon_inside(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / np.sqrt(v_hat + 1e-8)
    return theta - lr * (u + weight_decay * theta), m, v


@wrong("adamw_step", "no epsilon")
def unguarded(theta, g, m, v, t, lr, weight_decay):
    b1, b2 = 0.9, 0.999
    m = b1 * m + (1 - b1) * g
    v = b2 * v + (1 - b2) * g * g
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    u = m_hat / np.sqrt(v_hat)
    return theta - lr * (u + weight_decay * theta), m, v


@right("project_l1")
def by_sorting(v, radius):
    if np.abs(v).sum() <= radius:
        return v.copy()
    u = np.sort(np.abs(v))[::-1]
    cut = max((np.cumsum(u) - radius) / np.arange(1, len(v) + 1))
    return np.sign(v) * np.maximum(np.abs(v) - cut, 0)


@right("project_l1")
def by_repeated_sharing(v, radius):
    v = v.copy()
    while np.abs(v).sum() > radius + 1e-10:
        cut = (np.abs(v).sum() - radius) / np.count_nonzero(v)
        v -= np.clip(v, -cut, cut)
    return v


@right("project_l1")
def to_six_places(v, radius):
    low, cut = 0, max(abs(v))
    while cut - low > 1e-6:
        middle = (low + cut) / 2
        if sum(max(abs(x) - middle, 0) for x in v) > radius:
            low = middle
        else:
            cut = middle
    return np.sign(v) * np.maximum(np.abs(v) - cut, 0)


@wrong("project_l1", "rescaled")
def scaled(v, radius):
    if np.abs(v).sum() <= radius:
        return v.copy()
    return v / np.abs(v).sum() * radius


@wrong("project_l1", "another set")
def clipped(v, radius):
    return np.minimum(np.maximum(v, -radius), radius)


@wrong("project_l1", "excess shared once")
def shared(v, radius):
    if np.abs(v).sum() <= radius:
        return v.copy()
    cut = (np.abs(v).sum() - radius) / len(v)
    return np.sign(v) * np.maximum(np.abs(v) - cut, 0)


@wrong("project_l1", "signs lost")
def unsigned(v, radius):
    if np.abs(v).sum() <= radius:
        return v.copy()
    u = np.sort(np.abs(v))[::-1]
    cut = max((np.cumsum(u) - radius) / np.arange(1, len(v) + 1))
    return np.maximum(np.abs(v) - cut, 0)


@wrong("project_l1", "overshoots zero")
def past_zero(v, radius):
    if np.abs(v).sum() <= radius:
        return v.copy()
    cut = (np.abs(v).sum() - radius) / len(v)
    return v - cut * np.sign(v)


@wrong("project_l1", "radius as the threshold")
def cut_by_radius(v, radius):
    if np.abs(v).sum() <= radius:
        return v.copy()
    cut = radius
    return np.sign(v) * np.maximum(np.abs(v) - cut, 0)


@wrong("project_l1", "inside point moved")
def always_to_the_fence(v, radius):
    u = np.sort(np.abs(v))[::-1]
    cut = max((np.cumsum(u) - radius) / np.arange(1, len(v) + 1))
    return np.sign(v) * np.maximum(np.abs(v) - cut, 0)


@wrong("project_l1", "search too coarse")
def in_small_steps(v, radius):
    cut = 0
    while np.maximum(np.abs(v) - cut, 0).sum() > radius:
        cut += 0.01
    return np.sign(v) * np.maximum(np.abs(v) - cut, 0)


@wrong("adamw_step", "another epsilon")
def ten_times_epsilon(theta, g, m, v, t, lr, weight_decay):
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    u = m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 10e-8)
    return theta - lr * (u + weight_decay * theta), m, v


@right("adamw_step")
def in_the_efficient_form(theta, g, m, v, t, lr, weight_decay):
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    size = lr * np.sqrt(1 - 0.999**t) / (1 - 0.9**t)
    return theta - size * m / (np.sqrt(v) + 1e-8) - lr * weight_decay * theta, m, v


@wrong("project_l1", "search range too small")
def up_to_the_signed_maximum(v, radius):
    if np.abs(v).sum() <= radius:
        return v
    low, high = 0, v.max()
    while high - low > 1e-9:
        middle = (low + high) / 2
        if np.maximum(np.abs(v) - middle, 0).sum() > radius:
            low = middle
        else:
            high = middle
    return np.sign(v) * np.maximum(np.abs(v) - low, 0)


@wrong("project_l1", "wrong test for inside")
def inside_the_ball(v, radius):
    if np.linalg.norm(v) <= radius:
        return v
    return by_sorting(v, radius)


@wrong("project_l1", "search too coarse")
def to_four_places(v, radius):
    if np.abs(v).sum() <= radius:
        return v
    low, high = 0, np.abs(v).max()
    while high - low > 1e-4:
        middle = (low + high) / 2
        if np.maximum(np.abs(v) - middle, 0).sum() > radius:
            low = middle
        else:
            high = middle
    return np.sign(v) * np.maximum(np.abs(v) - (low + high) / 2, 0)


EQUIVALENT_MUTANTS = {
    "project_l1": {
        "For a point inside or on the boundary, bisection converges to a threshold of 0.": [
            "delete if sizes.sum() <= radius:",
            "if sizes.sum() < radius:",
            "if sizes.sum() == radius:",
            "delete return v",
        ],
        "A wider interval still holds the threshold.": [
            "low, high = (-1, sizes.max())",
            "low, high = (0, sizes.sum())",
        ],
        "Bisection has converged by then.": [
            "for _ in range(61):",
            "for _ in range(59):",
        ],
        "maximum is commutative.": [
            "new_sizes = np.maximum(0, sizes - cut)",
        ],
        "At equality, cut is the threshold, and either half holds it.": [
            "if new_sizes.sum() >= radius:",
        ],
    },
}
