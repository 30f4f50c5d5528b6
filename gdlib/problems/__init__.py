"""What there is to minimise: a cost and its gradient.

The last axis of `theta` holds the parameters. Any axes before it are a stack of thetas, so a
contour grid or a thousand runs take one call. `rows` selects the samples of a mini-batch.
"""

from .classifiers import Logistic, Softmax
from .function import Function
from .least_squares import LeastSquares
from .linear_model import LinearModel
from .problem import Problem, validate_problem

__all__ = [
    "Function",
    "LeastSquares",
    "LinearModel",
    "Logistic",
    "Problem",
    "Softmax",
    "validate_problem",
]
