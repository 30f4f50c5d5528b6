"""Learning rates that change with the step."""

from collections.abc import Callable

from .support import validation

type Schedule = Callable[[int], float]


def inverse_time(lr: float, half_life: float) -> Schedule:
    """Decay the rate as 1/step. The rates sum to infinity, so a run can go any distance.

    The rate at each step is::

        lr / (1 + step / half_life)

    Args:
        lr: The rate at step 0.
        half_life: The number of steps after which the rate has halved.

    Returns:
        A function of the step, to pass to `descend` as `lr`.
    """
    _validate_schedule(lr, half_life)
    return lambda step: lr / (1 + step / half_life)


def exponential(lr: float, half_life: float) -> Schedule:
    """Halve the rate smoothly, again and again. The rates have a finite sum, so a run can stall.

    The rate at each step is::

        lr · 0.5 ^ (step / half_life)

    Args:
        lr: The rate at step 0.
        half_life: The number of steps after which the rate has halved.

    Returns:
        A function of the step, to pass to `descend` as `lr`.
    """
    _validate_schedule(lr, half_life)
    return lambda step: lr * 0.5 ** (step / half_life)


def staircase(lr: float, half_life: float) -> Schedule:
    """Halve the rate all at once, every `half_life` steps.

    The rate at each step is::

        lr · 0.5 ^ floor(step / half_life)

    Args:
        lr: The rate at step 0.
        half_life: The number of steps after which the rate has halved.

    Returns:
        A function of the step, to pass to `descend` as `lr`.
    """
    _validate_schedule(lr, half_life)
    return lambda step: lr * 0.5 ** (step // half_life)


def _validate_schedule(lr: float, half_life: float) -> None:
    """Raise ValueError unless both are single numbers, and `half_life` is positive."""
    for name, value in {"lr": lr, "half_life": half_life}.items():
        shape = validation.validate_array(name, value).shape
        if shape:
            raise ValueError(
                f"{name} must be a single number in a schedule, but has shape {shape}. To sweep, "
                "give descend a function that returns an array: "
                "lr=lambda step: np.array([0.1, 0.2]) * 0.5 ** (step / 20)."
            )
    if half_life <= 0:
        raise ValueError(f"half_life must be more than 0 steps, but got {half_life}.")
