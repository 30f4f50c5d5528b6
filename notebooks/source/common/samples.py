"""Inputs that several exercises share. Zeros, squares and single steps hide bugs, so few have them.

The first line of a function's docstring is how a verdict shows it.
"""

import numpy as np

from gdlib.support.types import Array


def bowl_gradient(theta: Array) -> Array:
    """2 * theta"""
    return 2 * np.asarray(theta)


def tilted_gradient(theta: Array) -> Array:
    """[2*theta[0] + theta[1] - 1, theta[0] + 4*theta[1]]"""
    return np.array([2 * theta[0] + theta[1] - 1, theta[0] + 4 * theta[1]])


def wavy_gradient(theta: Array) -> Array:
    """theta + sin(theta.sum())"""
    return np.asarray(theta) + np.sin(np.sum(theta))


# (gradient, theta, rates)
RUNS = [
    (bowl_gradient, np.array([3.0]), [0.1]),
    (bowl_gradient, np.array([3.0]), [0.1, 0.25]),
    (tilted_gradient, np.array([2.0, 1.0]), [0.1]),
    (tilted_gradient, np.array([-2.0, 3.0]), [0.15, 0.1, 0.2, 0.05, 0.15, 0.1]),
    (wavy_gradient, np.array([0.5, -1.5, 2.5]), [0.3, 0.2, 0.4, 0.1, 0.25]),
]

# (x, y)
POINTS = [
    (np.array([1.0, 3.0]), np.array([2.0, 5.0])),
    (np.array([-1, 2, 4]), np.array([3, 1, -2])),
    (np.array([0.5, -1.5, 2.0, 3.5, 1.0]), np.array([1.2, -0.7, 2.9, 6.1, 0.4])),
]

# (theta, X, y)
FITS = [
    (np.array([1.0, 2.0]), np.array([[1.0, 1.0], [1.0, 3.0], [1.0, -2.0]]), np.array([2.0, 4, 1])),
    (np.array([0.5, -1.5]), np.array([[1, 2], [1, -1], [1, 0], [1, 3]]), np.array([3, 1, -2, 5])),
    (
        np.array([-0.4, 0.7, 1.3]),
        np.array([[1, 0.5, 2], [1, -1.5, 0.3], [1, 2, -1], [1, 0.8, 0.6], [1, -0.2, 1.4]]),
        np.array([1.2, -0.7, 2.9, 3.1, 0.4]),
    ),
]
# For each of FITS, a row of sample numbers for each epoch.
ORDERS = [
    np.array([[2, 0, 1], [1, 0, 2]]),
    np.array([[1, 3, 0, 2], [3, 2, 0, 1]]),
    np.array([[3, 0, 4, 2, 1], [2, 4, 1, 0, 3], [1, 3, 2, 4, 0]]),
]
