"""Update rules that need more than the gradient: the cost for line search, or the Hessian."""

import reprlib
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .optimizers import Gradient, Rates, Steps
from .support import validation
from .support.types import Array
from .support.vectorization import vectorize_function

MAX_LINE_SEARCH_TRIALS = 200  # halving takes a rate of 1 down to 1e-60
FLAT_CURVATURE_RATIO = 1e-14  # a curvature below this fraction of the largest is rounding error


class CurvatureWarning(RuntimeWarning):
    """Newton's method met a Hessian that is not positive definite."""


def backtracking(
    gradient: Gradient,
    theta: Array,
    rates: Rates,
    cost: Callable[[Array], ArrayLike],
    c: float = 0.1,
    shrink: float = 0.5,
    vectorized: bool = False,
) -> Steps:
    """Shrink each step's rate until the cost falls by enough. It needs full batches.

    A rate passes if it meets Armijo's condition. If none does, theta stays where it is::

        J(θ − lr·g) ≤ J(θ) − c·lr·‖g‖²

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The first rate to try at each step.
        cost: The function that gives the cost J at a theta.
        c: The fraction of the decrease that the gradient predicts which a step must achieve.
        shrink: The factor by which a rate that fails is multiplied.
        vectorized: Whether `cost` accepts a stack of thetas, which makes a sweep far quicker.

    Yields:
        Theta after each step.
    """
    _validate_fraction("c", c)
    _validate_fraction("shrink", shrink)
    compute_cost = vectorize_function("cost", cost, ndim=0, vectorized=vectorized)
    for first_rate in rates:
        g = gradient(theta)
        current_cost = compute_cost(theta)[..., None]
        squared_norm = np.sum(g * g, axis=-1, keepdims=True)
        # No rate can repair an overflow, so the step is taken and the trace shows it.
        has_overflowed = ~np.isfinite(current_cost + squared_norm)
        lr = np.asarray(first_rate)
        for _ in range(MAX_LINE_SEARCH_TRIALS):
            trial_cost = compute_cost(theta - lr * g)[..., None]
            passes = has_overflowed | (trial_cost <= current_cost - c * lr * squared_norm)
            if passes.all():
                break
            lr = np.where(passes, lr, shrink * lr)
        theta = np.where(passes, theta - lr * g, theta)
        yield theta


def newton(
    gradient: Gradient,
    theta: Array,
    rates: Rates,
    hessian: Callable[[Array], ArrayLike],
    warn: bool = True,
    vectorized: bool = False,
) -> Steps:
    """Take Newton's step. It needs full batches.

    With lr = 1, each step jumps to where the local quadratic is flat::

        θ ← θ − lr·H⁻¹g

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The fraction of Newton's step to take each time.
        hessian: The function that gives the Hessian H at a theta.
        warn: Whether to explain a singular or indefinite H in a `CurvatureWarning`, once a run.
        vectorized: Whether `hessian` accepts a stack of thetas, which makes a sweep far quicker.

    Yields:
        Theta after each step.
    """
    compute_hessian = vectorize_function("hessian", hessian, ndim=2, vectorized=vectorized)
    issued_messages = set()
    for lr in rates:
        step, messages = _solve_newton_step(compute_hessian(theta), gradient(theta))
        for message in messages:
            if warn and message not in issued_messages:
                warnings.warn(message, CurvatureWarning, stacklevel=2)
                issued_messages.add(message)
        theta = theta - lr * step
        yield theta


def _validate_fraction(name: str, value: ArrayLike) -> None:
    """Raise ValueError unless `value`, or each value of a sweep, lies strictly within (0, 1)."""
    fractions = validation.validate_array(name, value)
    if fractions.min() <= 0 or fractions.max() >= 1:
        raise ValueError(f"{name} must lie between 0 and 1, but got {reprlib.repr(value)}.")


def _solve_newton_step(H: Array, g: Array) -> tuple[Array, list[str]]:
    """Solve H @ step = g along each eigenvector that has a curvature. Also return any warnings."""
    # At this scale the diagonal is ±1, so a feature's tiny units are not mistaken for flatness.
    scales = np.sqrt(np.abs(H.diagonal(axis1=-2, axis2=-1)))
    scales = np.where(scales > 0, scales, 1)
    H = H / scales[..., None] / scales[..., None, :]
    # One overflowed run must not make eigh fail for a whole sweep.
    has_overflowed = ~np.isfinite(H.sum(axis=(-2, -1))[..., None])
    H = np.where(has_overflowed[..., None], np.eye(H.shape[-1]), H)

    curvatures, directions = np.linalg.eigh(H)
    largest = np.abs(curvatures).max(axis=-1, keepdims=True)
    is_flat = np.abs(curvatures) <= FLAT_CURVATURE_RATIO * largest
    slopes = np.einsum("...ij,...i->...j", directions, g / scales)
    distances = slopes / np.where(is_flat, np.inf, curvatures)
    step = np.einsum("...ij,...j->...i", directions, distances) / scales

    messages = []
    if np.any((curvatures < 0) & ~is_flat):
        messages.append(
            "The Hessian is indefinite or negative: the cost curves down in some direction. "
            "Newton's method heads for zero gradient, so it may climb to a saddle or a maximum. "
            "Start nearer a minimum, or use gd.backtracking."
        )
    if is_flat.any():
        messages.append(
            "The Hessian is singular: the cost has no curvature in some direction, so Newton's "
            "method cannot tell how far to go that way, and moves only in the others. Look for a "
            "feature that is constant or repeats others, or start from another point."
        )
    return np.where(has_overflowed, np.nan, step), messages
