"""Minimise without a gradient, by trying many thetas."""

import numpy as np
from numpy.typing import ArrayLike

from .problems import Problem, validate_problem
from .support import validation
from .support.formatting import format_number
from .support.types import Array


class Search:
    """The result of a search. It prints as a one-line summary.

    Attributes:
        theta: The best theta.
        cost: Its cost.
        thetas: Every theta that was tried, one a row.
        costs: The cost of each of `thetas`.
        rounds: The round, from 1, that tried each of `thetas`. Just 1 for a random search.
        evaluations: The number of costs that were computed.
    """

    def __init__(self, thetas: Array, costs: Array, rounds: Array | int = 1) -> None:
        if not (costs < np.inf).any():
            raise ValueError(
                "problem's cost is NaN or infinite at every theta tried. Choose bounds where it "
                "is defined, and look for a logarithm or root of a negative number."
            )
        self.thetas = thetas
        self.costs = costs
        self.rounds = rounds
        self.evaluations = len(costs)
        best_index = np.nanargmin(costs)
        self.theta = thetas[best_index]
        self.cost = float(costs[best_index])

    def __repr__(self) -> str:
        theta = ", ".join(map(format_number, self.theta))
        cost = format_number(self.cost)
        return f"Best of {self.evaluations:,} evaluations: θ = ({theta}), cost {cost}."


def grid_search(problem: Problem, bounds: ArrayLike, points: int) -> Search:
    """Try every point of a grid. With d parameters, that is `points ** d` evaluations.

    Args:
        problem: What to minimise.
        bounds: A (low, high) pair for each parameter.
        points: The number of evenly spaced values of each parameter, ends included.

    Returns:
        The `Search`, with the best `theta` and its `cost`.
    """
    return coarse_to_fine(problem, bounds, points, rounds=1)


def coarse_to_fine(problem: Problem, bounds: ArrayLike, points: int, rounds: int) -> Search:
    """Search a grid, then a new grid between the neighbours of its best point, and so on.

    Args:
        problem: What to minimise.
        bounds: A (low, high) pair for each parameter, for the first grid.
        points: The number of evenly spaced values of each parameter in each grid.
        rounds: The number of grids.

    Returns:
        The `Search`, with the best `theta` and its `cost`.
    """
    low, high = _validate_bounds(problem, bounds)
    rounds = validation.validate_integer("rounds", rounds, minimum=1)
    # Between the neighbours of the middle of three points lies the same grid again.
    points = validation.validate_integer("points", points, minimum=2 if rounds == 1 else 4)
    parameter_count = len(low)
    grid_size = points**parameter_count
    description = f"points={points:,} in {parameter_count} dimensions"
    validation.validate_size(description, rounds * grid_size * parameter_count)
    searches = []
    for _ in range(rounds):
        coordinates = np.meshgrid(*np.linspace(low, high, points).T, indexing="ij")
        thetas = np.stack(coordinates, axis=-1).reshape(-1, parameter_count)
        search = Search(thetas, problem.cost(thetas))
        searches.append(search)
        spacing = (high - low) / (points - 1)
        low = np.maximum(low, search.theta - spacing)
        high = np.minimum(high, search.theta + spacing)
    return Search(
        thetas=np.concatenate([search.thetas for search in searches]),
        costs=np.concatenate([search.costs for search in searches]),
        rounds=np.repeat(np.arange(1, rounds + 1), grid_size),
    )


def random_search(problem: Problem, bounds: ArrayLike, evaluations: int, seed: int = 0) -> Search:
    """Try thetas drawn uniformly from within `bounds`.

    Args:
        problem: What to minimise.
        bounds: A (low, high) pair for each parameter.
        evaluations: The number of thetas to try.
        seed: The seed of the draws.

    Returns:
        The `Search`, with the best `theta` and its `cost`.
    """
    low, high = _validate_bounds(problem, bounds)
    evaluations = validation.validate_integer("evaluations", evaluations, minimum=1)
    validation.validate_size(f"evaluations={evaluations:,}", evaluations * len(low))
    seed = validation.validate_integer("seed", seed, minimum=0)
    thetas = np.random.default_rng(seed).uniform(low, high, (evaluations, len(low)))
    return Search(thetas, problem.cost(thetas))


def _validate_bounds(problem: Problem, bounds: ArrayLike) -> tuple[Array, Array]:
    """Return the lower and the upper bound of each parameter of `problem`."""
    validate_problem(problem)
    pairs = np.atleast_2d(validation.validate_array("bounds", bounds))
    parameter_count = len(problem.names) or len(pairs)
    if pairs.shape != (parameter_count, 2) or (pairs[:, 0] >= pairs[:, 1]).any():
        raise ValueError(
            f"bounds must hold {parameter_count} (low, high) pair(s) with low < high, one for "
            f"each parameter, but got {pairs.tolist()}."
        )
    return pairs[:, 0], pairs[:, 1]
