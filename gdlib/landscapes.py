"""Example cost functions of one or two parameters. Each is vectorized, and lists its minima."""

from collections.abc import Callable, Sequence

import numpy as np

from .problems import Function
from .support.types import Array


def _build_landscape(
    cost: Callable, gradient: Callable, window: Sequence, minima: Sequence
) -> Function:
    """Build a Function from formulas that take each parameter as an argument of its own."""
    return Function(
        _unpack_theta(cost),
        _unpack_theta(gradient),
        vectorized=True,
        names=["w"] if len(window) == 1 else ["θ₀", "θ₁"],
        window=window,
        minima=minima,
    )


def _unpack_theta(formula: Callable) -> Callable[[Array], Array]:
    """Turn `formula(a, b, ...)` into a function of theta, or of a stack of thetas."""
    return lambda theta: np.asarray(formula(*theta.T)).T


#: A deep valley on the left, a shallow one on the right, and a hilltop between them.
two_valleys = _build_landscape(
    lambda w: (w * w - 1) ** 2 + 0.3 * w + 0.5,
    lambda w: [4 * w * (w * w - 1) + 0.3],
    window=[(-1.7, 1.7)],
    minima=[[-1.0355787141], [0.9601495555]],
)

#: Himmelblau's function: four equally deep minima, four saddles and one hilltop.
himmelblau = _build_landscape(
    lambda a, b: (a * a + b - 11) ** 2 + (a + b * b - 7) ** 2,
    lambda a, b: [
        4 * a * (a * a + b - 11) + 2 * (a + b * b - 7),
        2 * (a * a + b - 11) + 4 * b * (a + b * b - 7),
    ],
    window=[(-5, 5), (-5, 5)],
    minima=[
        [3, 2],
        [-2.805118087, 3.1313125183],
        [-3.7793102534, -3.2831859913],
        [3.5844283403, -1.848126527],
    ],
)

#: A saddle at the origin: a valley along the first parameter, a hilltop along the second.
saddle = _build_landscape(
    lambda a, b: a * a / 2 + (b * b - 1) ** 2 / 4,
    lambda a, b: [a, b * (b * b - 1)],
    window=[(-1.6, 1.6), (-1.6, 1.6)],
    minima=[[0, -1], [0, 1]],
)

#: A bowl that curves 20 times more steeply across than along.
ravine = _build_landscape(
    lambda a, b: 0.1 * a * a + 2 * b * b,
    lambda a, b: [0.2 * a, 4 * b],
    window=[(-6, 3), (-3, 3)],
    minima=[[0, 0]],
)

#: Rosenbrock's function: a ravine that bends.
rosenbrock = _build_landscape(
    lambda a, b: (1 - a) ** 2 + 100 * (b - a * a) ** 2,
    lambda a, b: [-2 * (1 - a) - 400 * a * (b - a * a), 200 * (b - a * a)],
    window=[(-2, 2), (-1, 3)],
    minima=[[1, 1]],
)
