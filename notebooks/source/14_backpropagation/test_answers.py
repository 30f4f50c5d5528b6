import math

import numpy as np

from tests.support.answers import right, wrong
from tests.support.optimizer_answers import register_source_answers


def inner(u, v):
    return u * v + math.tanh(u)


@right("fork_slopes")
def with_cosh(u, v):
    return [2 * inner(u, v) * (v + 1 / math.cosh(u) ** 2), 2 * inner(u, v) * u]


for name, answer in [
    ("one route lost", lambda u, v: (2 * inner(u, v) * v, 2 * inner(u, v) * u)),
    ("routes multiplied", lambda u, v: 2 * inner(u, v) * np.array([v / np.cosh(u) ** 2, u])),
    ("square forgotten", lambda u, v: (v + 1 / np.cosh(u) ** 2, u)),
    ("tanh's slope missing", lambda u, v: 2 * inner(u, v) * np.array([v + 1, u])),
    ("wrong slope of tanh", lambda u, v: 2 * inner(u, v) * np.array([v + 1 - u * u, u])),
    ("swapped order", lambda u, v: with_cosh(u, v)[::-1]),
]:
    wrong("fork_slopes", name)(answer)


@wrong("fork_slopes", "wrong slope of tanh")
def fork_without_the_square(u, v):
    d = 2 * (u * v + np.tanh(u))
    return d * (v + 1 - np.tanh(u)), d * u


@right("fork_slopes")
def fork_by_formula(u, v):
    twice = 2 * (u * v + np.tanh(u))
    return [twice * (v + 1 / np.cosh(u) ** 2), twice * u]


@right("fork_slopes")
def fork_by_accumulating(u, v):
    t = np.tanh(u)
    s = u * v + t
    du = dv = 0
    du += (s + s) * (1 - t * t)
    du += (s + s) * v
    dv += (s + s) * u
    return np.array([du, dv])


@wrong("fork_slopes", "missing brackets")
def fork_without_brackets(u, v):
    s = u * v + np.tanh(u)
    return 2 * s * v + 1 - np.tanh(u) ** 2, 2 * s * u


@wrong("fork_slopes", "wrong slope of tanh")
def fork_squares_the_input(u, v):
    ds = 2 * (u * v + np.tanh(u))
    return ds * v + ds * (1 - u**2), ds * u


@wrong("fork_slopes", "loss for its slope")
def fork_starts_from_the_loss(u, v):
    h = np.tanh(u)
    ds = 2 * (u * v + h) ** 2
    return ds * (v + 1 - h**2), ds * u


@wrong("fork_slopes", "one route lost")
def fork_overwrites(u, v):
    h = np.tanh(u)
    ds = 2 * (u * v + h)
    du, dv = ds * v, ds * u
    du = ds * (1 - h**2)
    return du, dv


@wrong("fork_slopes", "missing 2")
def fork_halved(u, v):
    return inner(u, v) * (v + 1 - np.tanh(u) ** 2), inner(u, v) * u


@wrong("fork_slopes", "own value for the other's")
def fork_keeps_each_factor(u, v):
    return 2 * inner(u, v) * (u + 1 - np.tanh(u) ** 2), 2 * inner(u, v) * v


@right("relu_backward")
def on_a_copy(Z, dH):
    dZ = dH.copy()
    dZ[Z <= 0] = 0
    return dZ


@wrong("relu_backward", "changed argument")
def without_a_copy(Z, dH):
    dH[Z <= 0] = 0
    return dH


for name, answer in [
    ("local slope only", lambda Z, dH: np.where(Z > 0, 1, 0)),
    ("value for slope", lambda Z, dH: np.where(Z > 0, Z * dH, 0)),
    ("gate on the gradient", lambda Z, dH: np.where(dH > 0, dH, 0)),
    ("gate reversed", lambda Z, dH: np.where(Z > 0, 0, dH)),
    ("slope at zero", lambda Z, dH: np.where(Z < 0, 0, dH)),
]:
    wrong("relu_backward", name)(answer)


@right("relu_backward")
def relu_by_heaviside(Z, dH):
    return (np.heaviside(Z, 0) * dH).tolist()


@wrong("relu_backward", "changed argument")
def relu_overwrites(Z, dH):
    dH[Z <= 0] = 0
    return dH


@right("relu_backward")
def relu_by_heaviside_again(Z, dH):
    return np.heaviside(Z, 0) * dH


@right("relu_backward")
def relu_by_sign(Z, dH):
    return np.sign(np.maximum(Z, 0)) * dH


@wrong("relu_backward", "gate on the gradient")
def relu_of_the_slope(Z, dH):
    return np.clip(dH, 0, None)


@wrong("relu_backward", "missing brackets")
def relu_without_brackets(Z, dH):
    return dH * Z > 0


@wrong("relu_backward", "slope at zero")
def relu_keeps_the_corner(Z, dH):
    dZ = dH.copy()
    dZ[Z < 0] = 0
    return dZ


@wrong("relu_backward", "tanh's slope kept")
def relu_in_the_tanh_formula(Z, dH):
    H = np.maximum(Z, 0)
    return dH * (1 - H**2)


@wrong("relu_backward", "forward for backward")
def relu_forward(Z, dH):
    return np.maximum(0, Z)


def recursive(weights, X, y, slope=lambda h: 1 - h * h, top=lambda out, y: 2 * (out - y) / y.size):
    """The gradients, and the slope for X."""
    first, *rest = weights
    if rest:
        h = np.tanh(X.dot(first))
        later, back = recursive(rest, h, y, slope, top)
        delta = back * slope(h)
    else:
        later, delta = [], top(X.dot(first).ravel(), y).reshape(-1, 1)
    return [X.T.dot(delta), *later], delta.dot(first.T)


@right("deep_gradients")
def by_recursion(weights, X, y):
    return tuple(recursive(weights, X, y)[0])


@wrong("deep_gradients", "reversed order")
def as_they_came(weights, X, y):
    return reversed(by_recursion(weights, X, y))


for name, slip in [
    ("tanh's slope missing", {"slope": lambda h: 1}),
    ("wrong slope of tanh", {"slope": lambda h: 1 - np.tanh(h) ** 2}),
    ("tanh on the last layer", {"top": lambda z, y: 2 * (np.tanh(z) - y) / len(y)}),
    ("missing 2", {"top": lambda z, y: (z - y) / len(y)}),
    ("flipped sign", {"top": lambda z, y: 2 * (y - z) / len(y)}),
    ("sum for mean", {"top": lambda z, y: 2 * (z - y)}),
]:

    @wrong("deep_gradients", name)
    def slipped(weights, X, y, slip=slip):
        return recursive(weights, X, y, **slip)[0]


@wrong("deep_gradients", "column minus flat array")
def broadcasts(weights, X, y):
    layers = [X]
    for W in weights[:-1]:
        layers.append(np.tanh(layers[-1] @ W))
    delta, out = 2 * (layers[-1] @ weights[-1] - y) / len(y), []
    for i in range(len(weights) - 1, -1, -1):
        out.insert(0, layers[i].T @ delta)
        if i:
            delta = (delta @ weights[i].T) * (1 - layers[i] ** 2)
    return out


@wrong("deep_gradients", "changed argument")
def empties_the_list(weights, X, y):
    gradients = by_recursion(weights, X, y)
    weights.clear()
    return gradients


for name, answer in [
    ("exception", lambda weights, X, y: by_recursion([weights[0], weights[1]], X, y)),
    ("wrong shape", lambda weights, X, y: [g.T for g in by_recursion(weights, X, y)]),
    ("wrong on the way back", lambda weights, X, y: recursive(weights, X, y, np.cos)[0]),
    ("ignored argument", lambda weights, X, y: weights),
]:
    wrong("deep_gradients", name)(answer)


@right("deep_gradients")
def deep_returns_reversed(weights, X, y):
    H = [X]
    for W in weights[:-1]:
        H.append(np.tanh(H[-1].dot(W)))
    d, out = 2 * (H[-1] @ weights[-1] - y[:, None]) / len(y), []
    for W, h in zip(weights[::-1], H[::-1]):
        out.append(h.T @ d)
        d = d @ W.T * (1 - h * h)
    return reversed(out)


@right("deep_gradients")
def deep_by_recursion(weights, X, y):
    def back(rest, H):
        if len(rest) == 1:
            d, later = 2 * (H @ rest[0] - y.reshape(-1, 1)) / len(y), []
        else:
            dH, later = back(rest[1:], np.tanh(H @ rest[0]))
            d = dH / np.cosh(H @ rest[0]) ** 2
        return d @ rest[0].T, [H.T @ d, *later]

    return back(weights, X)[1]


@right("deep_gradients")
def deep_by_samples(weights, X, y):
    out = [np.zeros(W.shape) for W in weights]
    for x, target in zip(X, y, strict=True):
        hs = [x]
        for W in weights[:-1]:
            hs.append(np.tanh(hs[-1] @ W))
        d = 2 * (hs[-1] @ weights[-1] - target)
        for i in range(len(weights) - 1, -1, -1):
            out[i] += np.outer(hs[i], d) / len(y)
            d = weights[i] @ d * (1 - hs[i] ** 2)
    return out


register_source_answers(
    "deep_gradients",
    """
def deep_gradients(weights, X, y):
    A = [X]
    for i in range(len(weights)):
        Z = A[i] @ weights[i]
        A.append(np.tanh(Z) if i < len(weights) - 1 else Z)
    d = 2 / len(y) * (A[-1] - y.reshape(-1, 1))
    out = []
    for i in range(len(weights) - 1, -1, -1):
        out.append(A[i].T @ d)
        d = (d @ weights[i].T) * (1 - A[i] ** 2)
    return out[::-1]
""",
    wrongs=[
        ("wrong slope of tanh", "A[i] ** 2", "np.tanh(A[i]) ** 2"),
        ("reversed order + missing 2", "2 / len", "1 / len", "[::-1]", ""),
        ("missing brackets", "(1 - A[i] ** 2)", "1 - A[i] ** 2"),
        ("mean taken again", "d = (d @", "d = (d / len(y) @"),
    ],
)


@wrong("fork_slopes", "forward pass")
def fork_forward_pass(u, v):
    h = u * v
    return 2 * h * (v + 1 / np.cosh(u) ** 2), 2 * h * u


@wrong("fork_slopes", "v's slope")
def fork_v_s_slope(u, v):
    h = u * v + np.tanh(u)
    return 2 * h * (v + 1 / np.cosh(u) ** 2), 2 * h * (u + 1 / np.cosh(u) ** 2)


@wrong("relu_backward", "array in a yes-or-no test")
def relu_array_in_a_yes_or_no_test(Z, dH):
    return dH if Z > 0 else 0


@wrong("relu_backward", "flat side not blocked")
def relu_flat_side_not_blocked(Z, dH):
    return dH * np.sign(Z)


@wrong("deep_gradients", "no tanh on the way forward")
def deep_no_tanh_on_the_way_forward(weights, X, y):
    A = [X]
    for W in weights[:-1]:
        A.append(A[-1] @ W)
    d = 2 * (A[-1] @ weights[-1] - y.reshape(-1, 1)) / len(y)
    out = []
    for i in range(len(weights) - 1, -1, -1):
        out.insert(0, A[i].T @ d)
        d = d @ weights[i].T * (1 - A[i] ** 2)
    return out


@wrong("deep_gradients", "matrix product does not fit")
def deep_matrix_product_does_not_fit(weights, X, y):
    A = [X]
    for W in weights[:-1]:
        A.append(np.tanh(A[-1] @ W))
    d = 2 * (A[-1] @ weights[-1] - y.reshape(-1, 1)) / len(y)
    out = []
    for i in range(len(weights) - 1, -1, -1):
        out.insert(0, A[i].T @ d)
        d = d @ weights[i] * (1 - A[i] ** 2)
    return out


@wrong("deep_gradients", "loss for its slope")
def deep_loss_for_its_slope(weights, X, y):
    A = [X]
    for W in weights[:-1]:
        A.append(np.tanh(A[-1] @ W))
    d = 2 * (A[-1] @ weights[-1] - y.reshape(-1, 1)) ** 2 / len(y)
    out = []
    for i in range(len(weights) - 1, -1, -1):
        out.insert(0, A[i].T @ d)
        d = d @ weights[i].T * (1 - A[i] ** 2)
    return out


@wrong("deep_gradients", "a layer left out")
def deep_a_layer_left_out(weights, X, y):
    A = [X]
    for W in weights[:-1]:
        A.append(np.tanh(A[-1] @ W))
    d = 2 * (A[-1] @ weights[-1] - y.reshape(-1, 1)) / len(y)
    out = []
    for i in range(len(weights) - 1, 0, -1):
        out.insert(0, A[i].T @ d)
        d = d @ weights[i].T * (1 - A[i] ** 2)
    return out


EQUIVALENT_MUTANTS = {
    "deep_gradients": {
        "These have one entry or row for each sample.": [
            "dZ = 2 * (predictions - y[:, None]) / len(X)",
            "dZ = 2 * (predictions - y[:, None]) / len(predictions)",
        ],
    },
}
