"""Update rules. Each takes one step for every learning rate in `rates` and yields the new theta.

None of them knows about mini-batches, schedules or sweeps: `descend` arranges those through the
`gradient`, `rates` and `theta` that it passes in.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from .support.types import Array

type Gradient = Callable[[Array], Array]
type Rates = Sequence[float]
type Steps = Iterator[Array]
type Optimizer = Callable[..., Iterable]


def gradient_descent(gradient: Gradient, theta: Array, rates: Rates) -> Steps:
    """Step against the gradient.

    Each step is::

        θ ← θ − lr·g

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The learning rate of each step.

    Yields:
        Theta after each step.
    """
    for lr in rates:
        theta = theta - lr * gradient(theta)
        yield theta


def momentum(gradient: Gradient, theta: Array, rates: Rates, beta: float = 0.9) -> Steps:
    """Step against a decaying sum of all the gradients so far.

    Each step is::

        v ← β·v + g
        θ ← θ − lr·v

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The learning rate of each step.
        beta: The fraction of the velocity v that each step keeps.

    Yields:
        Theta after each step.
    """
    velocity = np.zeros_like(theta)
    for lr in rates:
        velocity = beta * velocity + gradient(theta)
        theta = theta - lr * velocity
        yield theta


def nesterov(gradient: Gradient, theta: Array, rates: Rates, beta: float = 0.9) -> Steps:
    """Step with momentum that looks one step ahead, in the form that PyTorch uses.

    Each step is::

        v ← β·v + g
        θ ← θ − lr·(g + β·v)

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The learning rate of each step.
        beta: The fraction of the velocity v that each step keeps.

    Yields:
        Theta after each step.
    """
    velocity = np.zeros_like(theta)
    for lr in rates:
        g = gradient(theta)
        velocity = beta * velocity + g
        theta = theta - lr * (g + beta * velocity)
        yield theta


def adagrad(gradient: Gradient, theta: Array, rates: Rates, eps: float = 1e-8) -> Steps:
    """Divide each parameter's step by the root of the sum of its squared gradients.

    Each step is::

        s ← s + g²
        θ ← θ − lr·g / (√s + ε)

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The learning rate of each step.
        eps: Added to the root, so that nothing is divided by zero.

    Yields:
        Theta after each step.
    """
    squares = np.zeros_like(theta)
    for lr in rates:
        g = gradient(theta)
        squares = squares + g * g
        theta = theta - lr * g / (np.sqrt(squares) + eps)
        yield theta


def rmsprop(
    gradient: Gradient, theta: Array, rates: Rates, beta: float = 0.9, eps: float = 1e-8
) -> Steps:
    """Step as AdaGrad does, with a moving average of the squares in place of their sum.

    Each step is::

        s ← β·s + (1 − β)·g²
        θ ← θ − lr·g / (√s + ε)

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The learning rate of each step.
        beta: The weight of the old value in the average s.
        eps: Added to the root, so that nothing is divided by zero.

    Yields:
        Theta after each step.
    """
    squares = np.zeros_like(theta)
    for lr in rates:
        g = gradient(theta)
        squares = beta * squares + (1 - beta) * g * g
        theta = theta - lr * g / (np.sqrt(squares) + eps)
        yield theta


def adam(
    gradient: Gradient,
    theta: Array,
    rates: Rates,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> Steps:
    """Step as RMSProp does, with an averaged gradient, and correct both averages' zero start.

    Step t, counted from 1, is::

        m ← β₁·m + (1 − β₁)·g
        v ← β₂·v + (1 − β₂)·g²
        m̂ = m / (1 − β₁ᵗ)
        v̂ = v / (1 − β₂ᵗ)
        θ ← θ − lr·m̂ / (√v̂ + ε)

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The learning rate of each step.
        beta1: The weight of the old value in the average of the gradients.
        beta2: The weight of the old value in the average of their squares.
        eps: Added to the root, so that nothing is divided by zero.

    Yields:
        Theta after each step.
    """
    m = np.zeros_like(theta)
    v = np.zeros_like(theta)
    for t, lr in enumerate(rates, start=1):
        g = gradient(theta)
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g * g
        m_hat = m / (1 - beta1**t)
        v_hat = v / (1 - beta2**t)
        theta = theta - lr * m_hat / (np.sqrt(v_hat) + eps)
        yield theta


def adamw(
    gradient: Gradient,
    theta: Array,
    rates: Rates,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.01,
) -> Steps:
    """Step as Adam does, and add a pull towards zero that the averages never see.

    Step t, counted from 1, is::

        m ← β₁·m + (1 − β₁)·g
        v ← β₂·v + (1 − β₂)·g²
        m̂ = m / (1 − β₁ᵗ)
        v̂ = v / (1 − β₂ᵗ)
        θ ← θ − lr·(m̂ / (√v̂ + ε) + λ·θ)

    Args:
        gradient: The function that gives the gradient g at a theta.
        theta: The start.
        rates: The learning rate of each step.
        beta1: The weight of the old value in the average of the gradients.
        beta2: The weight of the old value in the average of their squares.
        eps: Added to the root, so that nothing is divided by zero.
        weight_decay: λ, the strength of the pull.

    Yields:
        Theta after each step.
    """
    m = np.zeros_like(theta)
    v = np.zeros_like(theta)
    for t, lr in enumerate(rates, start=1):
        g = gradient(theta)
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g * g
        m_hat = m / (1 - beta1**t)
        v_hat = v / (1 - beta2**t)
        theta = theta - lr * (m_hat / (np.sqrt(v_hat) + eps) + weight_decay * theta)
        yield theta
