"""Compare a gradient with finite differences of its cost."""

from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm

from ..support.types import Array
from .probe import FLOAT32_EPSILON, CostProbe, sample_normal

END_COORDINATE_COUNT = 15  # checked at each end of θ, where biases tend to be
RELATIVE_STEPS = np.logspace(-2, -8, 4)
FLOAT64_NOISE = 2e-14
MIN_COST_SCALE = 1e-2  # a cost near 0 is still a difference of larger terms

# A gradient may differ from the measured slope by the sum of these.
SLOPE_TOLERANCE = 0.01  # × the measured slope
NORM_TOLERANCE = 1e-6  # × the gradient's length
REFERENCE_TOLERANCE = 1e-5  # × the slope at the start, since both slopes vanish at a minimum
ERROR_MARGIN = 10  # × the estimated error of the measurement

TIE_FACTOR = 1.001  # so that rounding error never decides which direction is reported


@dataclass(frozen=True)
class SlopeMismatch:
    """A direction along which the gradient disagrees with the cost."""

    direction: str
    claimed_slope: float
    measured_slope: float


def find_slope_mismatch(
    probe: CostProbe, theta: Array, reference_gradient: Array
) -> SlopeMismatch | None:
    """Find the direction in which the gradient at `theta` most exceeds its tolerance, if any."""
    gradient = probe.gradient(theta)
    cost = probe.cost(theta)
    max_excess = 0.0
    mismatch = None
    for name, direction in _choose_directions(gradient).items():
        claimed = gradient @ direction
        measured, error = _measure_slope(probe, theta, cost, direction)
        tolerance = (
            SLOPE_TOLERANCE * abs(measured)
            + NORM_TOLERANCE * norm(gradient)
            + REFERENCE_TOLERANCE * abs(reference_gradient @ direction)
        )
        excess = abs(claimed - measured) - tolerance - ERROR_MARGIN * error
        if excess > TIE_FACTOR * max_excess:
            max_excess = excess
            mismatch = SlopeMismatch(name, claimed, measured)
    return mismatch


def _choose_directions(gradient: Array) -> dict[str, Array]:
    """Choose the directions to check, keyed by their names in the report."""
    size = len(gradient)
    indices = np.unique(np.arange(-END_COORDINATE_COUNT, END_COORDINATE_COUNT) % size)
    directions = {f"θ[{index}]": np.eye(1, size, index)[0] for index in indices}
    if len(indices) < size:
        directions["itself"] = gradient / norm(gradient)
        directions["a slant"] = sample_normal(size) / size**0.5
    return directions


def _measure_slope(
    probe: CostProbe, theta: Array, cost: float, direction: Array
) -> tuple[float, float]:
    """Return the central difference along `direction` at its best step size, and its error."""
    steps = (1 + abs(theta) @ abs(direction)) * RELATIVE_STEPS

    def evaluate_costs(multiple: int) -> Array:
        """Return the cost at `multiple` times each step from `theta`."""
        return np.array([probe.cost(theta + multiple * step * direction) for step in steps])

    far_behind, behind, ahead, far_ahead = map(evaluate_costs, (-2, -1, 1, 2))
    slopes = (ahead - behind) / (2 * steps)
    wide_slopes = (far_ahead - far_behind) / (4 * steps)
    fourth_differences = far_behind - 4 * behind + 6 * cost - 4 * ahead + far_ahead
    # Both terms vanish on a parabola, but not at a kink or in noise.
    errors = abs(slopes - wide_slopes) + abs(fourth_differences) / steps
    precision = FLOAT32_EPSILON if (ahead.astype(np.float32) == ahead).all() else FLOAT64_NOISE
    errors += precision * (abs(cost) + MIN_COST_SCALE) / steps
    is_lost_in_rounding = (behind == cost) | (ahead == cost)
    is_lost_in_rounding[0] = False  # at the longest step, the cost really is flat
    errors[is_lost_in_rounding] = np.inf
    best = np.argmin(np.fmin(errors, np.inf))
    return slopes[best], errors[best]
