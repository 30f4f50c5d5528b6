"""Explore a cost function, independently of the optimizer that ran on it."""

import sys
import traceback
from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm
lazy from scipy.optimize import minimize  # slow to import, and least squares never needs it

from ..problems import LeastSquares, LinearModel, Problem
from ..second_order import newton
from ..support import vectorization
from ..support.types import Array

# What a user's cost function raises where it is not defined, as math.log(-1) does.
DOMAIN_ERRORS = (ArithmeticError, ValueError, RuntimeError)
INTERNAL_PACKAGES = sys.stdlib_module_names | {"gdlib", "numpy"}

MAX_LANCZOS_STEPS = 30
LANCZOS_BREAKDOWN = 1e-9  # a relative residual below this adds no new direction
# The finite-difference step for curvature. If it were shorter, one kink of a ReLU within it would
# look like a huge curvature.
CURVATURE_RELATIVE_STEP = 1e-3
MIN_CURVATURE_STEP = 1e-8
MAX_CURVATURE_STEP = 1e-2
FLOAT32_EPSILON = 1e-7

MAX_NEWTON_STEPS = 20
MAX_NEWTON_PARAMETERS = 300
LBFGS_OPTIONS = frozendict(maxfun=300, maxcor=20, maxls=50, ftol=1e-15, gtol=0)
LOCAL_STEP = 1e-3  # relative to θ: short enough to stay in the same basin
MIN_RELATIVE_GAIN = 1e-13  # a smaller fall in cost is rounding error

type DescentPath = list[Array]
"""Values of θ, each with a lower cost than the one before."""


def is_internal_error(error: Exception) -> bool:
    """Return whether gdlib raised `error` outside any call of the user's code.

    An overflow is never internal: it is a numerical result, wherever it occurs.
    """
    frames = traceback.walk_tb(error.__traceback__)
    modules = {frame.f_globals.get("__name__", "") for frame, _line_number in frames}
    # A cost such as math.log has no frame of its own, but the wrapper that calls it has.
    if isinstance(error, OverflowError) or vectorization.__name__ in modules:
        return False
    return all(module.partition(".")[0] in INTERNAL_PACKAGES for module in modules)


def sample_normal(*shape: int) -> Array:
    """Draw standard normal values with a fixed seed, so that a diagnosis is reproducible."""
    return np.random.default_rng(0).normal(size=shape)


@dataclass(frozen=True)
class CostProbe:
    """A problem that can be evaluated anywhere: where it is not defined, the result is NaN.

    Attributes:
        problem: The cost function.
        rows: The indices of one batch, or None for all the data.
    """

    problem: Problem
    rows: Array | None = None

    def cost(self, theta: Array) -> float:
        """Return the cost at `theta`, or NaN."""
        try:
            return np.float64(self.problem.cost(theta, self.rows).item())
        except DOMAIN_ERRORS as error:
            if is_internal_error(error):
                raise
            return np.float64("nan")

    def gradient(self, theta: Array) -> Array:
        """Return the gradient at `theta`, or an array of NaN."""
        try:
            return self.problem.gradient(theta, self.rows)
        except DOMAIN_ERRORS as error:
            if is_internal_error(error):
                raise
            return np.full_like(theta, np.nan)

    def compute_final_cost(self, path: DescentPath) -> float:
        """Return the cost at the end of `path`. NaN becomes infinity, so that it ranks last."""
        return np.fmin(self.cost(path[-1]), np.inf)

    def estimate_max_curvature(self, theta: Array) -> float:
        """Estimate L, the largest absolute eigenvalue of the Hessian at `theta`."""
        return abs(self.estimate_curvatures(theta)).max()

    def estimate_curvatures(self, theta: Array) -> Array:
        """Estimate the Hessian's eigenvalues in ascending order, by the Lanczos method.

        The Hessian is never stored. The result is NaN where the gradient is not finite.
        """
        step = self._choose_curvature_step(theta)
        if isinstance(self.problem, LinearModel):
            theta = 0 * theta  # where a linear model's curvature is greatest
        direction = sample_normal(len(theta))
        basis = np.empty((0, len(theta)))
        products = []
        for _ in range(min(len(theta), MAX_LANCZOS_STEPS)):
            direction = direction / norm(direction)
            basis = np.vstack([basis, direction])
            offset = step * direction
            product = (self.gradient(theta + offset) - self.gradient(theta - offset)) / (2 * step)
            products.append(product)
            # Orthogonalise twice, since once leaves rounding error in the basis.
            direction = product - basis @ product @ basis
            direction = direction - basis @ direction @ basis
            if not norm(direction) > LANCZOS_BREAKDOWN * norm(product):
                break
        projected = basis @ np.transpose(products)
        if not np.isfinite(projected).all():
            return np.array([np.nan])
        return np.linalg.eigvalsh(np.nan_to_num(projected + projected.T) / 2)

    def _choose_curvature_step(self, theta: Array) -> float:
        """Choose the finite-difference step for Hessian-vector products at `theta`."""
        if isinstance(self.problem, LeastSquares):
            return 1.0  # exact at any step
        if isinstance(self.problem, LinearModel):
            return MIN_CURVATURE_STEP
        length = norm(theta)
        step = np.clip(CURVATURE_RELATIVE_STEP * length, MIN_CURVATURE_STEP, MAX_CURVATURE_STEP)
        return step + FLOAT32_EPSILON * length

    def find_descent_path(self, theta: Array) -> DescentPath:
        """Find a path from `theta` to the minimum of its basin."""
        if isinstance(self.problem, LeastSquares):
            return [theta, self.problem.solution]
        if isinstance(self.problem, LinearModel):
            estimate = self._run_newton(self.problem, 0 * theta)  # convex: any start will do
            return [theta, *self.run_lbfgs(min(estimate, theta, key=self.cost))]
        # A parameter that turns negative may cross a pole of a fitted curve, so also try without.
        bounded = self.run_lbfgs(theta, keep_positive=True)
        candidates = [self.run_lbfgs(theta), bounded + self.run_lbfgs(bounded[-1])]
        return self._extend_past_saddle(min(candidates, key=self.compute_final_cost))

    def _run_newton(self, problem: LinearModel, theta: Array) -> Array:
        """Take Newton steps from `theta` while they lower the cost, and return the last θ."""
        if len(theta) > MAX_NEWTON_PARAMETERS:
            return theta
        rates = [1.0] * MAX_NEWTON_STEPS
        for updated in newton(problem.gradient, theta, rates, problem.hessian, warn=False):
            if not self.cost(updated) < self.cost(theta):
                break
            theta = updated
        return theta

    def _extend_past_saddle(self, path: DescentPath) -> DescentPath:
        """Perturb the end of `path`, and continue from there if that leads to a lower cost."""
        end = path[-1]
        offset = LOCAL_STEP * (1 + abs(end)) * sample_normal(len(end))
        candidates = [self.run_lbfgs(end + offset), self.run_lbfgs(end - offset)]
        extension = min(candidates, key=self.compute_final_cost)
        gain = self.cost(end) - self.compute_final_cost(extension)
        return path + extension if gain > MIN_RELATIVE_GAIN * abs(self.cost(end)) else path

    def run_lbfgs(
        self, theta: Array, groups: Array | None = None, keep_positive: bool = False
    ) -> DescentPath:
        """Run L-BFGS from `theta`, and return each point that set a new lowest cost.

        Parameters with the same number in `groups` move as one. With `keep_positive`, a parameter
        that starts positive is bounded below by 0.
        """
        group_indices = np.arange(len(theta)) if groups is None else groups
        path = [theta]
        costs = [self.cost(theta)]
        scale = LOCAL_STEP * (1 + norm(theta))  # the length of the first step

        def evaluate_displacement(displacement: Array) -> tuple[float, Array]:
            """Return the cost and gradient in the optimizer's coordinates, and extend the path."""
            point = theta + scale * displacement[group_indices]
            cost = self.cost(point)
            gradient = self.gradient(point)
            if not np.isfinite(cost + gradient.sum()):
                return costs[0] + abs(costs[0]), 0 * displacement  # makes the line search back off
            if cost < costs[-1]:
                path.append(point)
                costs.append(cost)
            return cost, scale * np.bincount(group_indices, gradient)

        bounds = None
        if keep_positive:
            bounds = [(-value / scale if value > 0 else None, None) for value in theta]
        minimize(
            evaluate_displacement,
            np.zeros(group_indices.max() + 1),
            method="L-BFGS-B",
            jac=True,
            bounds=bounds,
            options=dict(LBFGS_OPTIONS),
        )
        return path
