"""The one loop behind batch, stochastic and mini-batch descent."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sized
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from .batching import Batches, generate_batches
from .optimizers import Gradient, Optimizer, gradient_descent
from .problems import Problem, validate_problem
from .support import validation
from .support.types import Array
from .trace import Trace


def descend(
    problem: Problem,
    start: ArrayLike,
    lr: ArrayLike | Callable[[int], ArrayLike],
    steps: int,
    optimizer: Optimizer = gradient_descent,
    batch_size: int | None = None,
    shuffle: bool = True,
    seed: int = 0,
    **options: object,
) -> Trace:
    """Make `steps` updates from `start`, and record the whole run.

    With the default optimizer, each update is::

        θ ← θ − lr · ∇J(θ)

    An array of rates, starts or option values is a sweep: they broadcast together, and all those
    runs are made at once.

    Args:
        problem: A `LeastSquares`, `Logistic`, `Softmax` or `Function`.
        start: The first theta. A single number stands for that value in every parameter.
        lr: The learning rate: a number, or a function of the step, counted from 0.
        steps: The number of updates, not of epochs.
        optimizer: The update rule, such as `gd.adam`, or your own generator function of
            `(gradient, theta, rates)` that yields theta after each update.
        batch_size: The samples in each update: 1 is SGD, and None is all. An epoch uses each
            sample once, and ends with a short batch if need be.
        shuffle: Whether each epoch takes the samples in a new random order.
        seed: The seed of that order.
        **options: Keywords for the optimizer, such as `beta=0.9`.

    Returns:
        The `Trace` of the run. A run that diverges is a result, not an error.
    """
    validate_problem(problem)
    _validate_optimizer(optimizer)
    theta = problem.validate_start(start)
    steps = validation.validate_integer("steps", steps, minimum=0)
    seed = validation.validate_integer("seed", seed, minimum=0)
    batches = None
    if batch_size is not None:
        batch_size = _validate_batch_size(batch_size, problem, options)
        if batch_size < problem.samples:
            batches = partial(generate_batches, problem.samples, batch_size, shuffle, seed)

    swept_options = _select_swept_options(options)
    first_rate = _compute_rates(lr, 1)[0]
    shape = _broadcast_sweeps({"start": theta, "lr": first_rate, **swept_options})
    description = f"steps={steps:,} with thetas of shape {shape}"
    validation.validate_size(description, steps * math.prod(shape))
    rates = _compute_rates(lr, steps) if callable(lr) else [first_rate] * steps

    def run_optimizer(rates: list) -> tuple[Array, bool]:
        """Return the thetas of a run at `rates`, and whether the optimizer gave them as a list."""
        thetas = np.empty((len(rates) + 1, *shape))
        thetas[0] = theta
        arguments = (_bind_batches(problem, batches), thetas[0].copy(), rates)
        with np.errstate(all="ignore"):  # overflow is a result here: see Trace.diverged
            updates = _call_optimizer(optimizer, arguments, options | swept_options)
            step_count = _record_updates(updates, thetas)
        return thetas[: step_count + 1], isinstance(updates, Sized)

    thetas, is_list = run_optimizer(rates)
    if is_list and _has_identical_updates(thetas):
        # That is one array changed in place, unless a single step really ends there.
        single_step, _ = run_optimizer(rates[:1])
        if not np.array_equal(single_step[-1], thetas[1], equal_nan=True):
            raise ValueError(
                "optimizer returned its last theta for every step. It hands out one array and "
                "goes on changing it. Append theta.copy(), or write theta = theta - ... in place "
                "of theta -= ..."
            )
    return Trace(
        problem=problem,
        thetas=thetas,
        rates=rates[: len(thetas) - 1],
        optimizer=optimizer,
        options=options,
        batch_size=batch_size,
        shuffle=shuffle,
        seed=seed,
        batches=batches,
    )


def _validate_optimizer(optimizer: object) -> None:
    """Raise TypeError if calling `optimizer` cannot give a sequence of thetas."""
    target = optimizer.func if isinstance(optimizer, partial) else optimizer
    if hasattr(target, "zero_grad"):
        raise TypeError(
            "optimizer must be a function such as gd.adam, but got one of torch.optim, which "
            "updates PyTorch's tensors and not NumPy's arrays. gd.momentum, gd.rmsprop, gd.adam "
            "and gd.adamw take the same steps as PyTorch's."
        )
    is_other_class = isinstance(target, type) and not issubclass(target, Iterable)
    if is_other_class or not callable(target):
        raise TypeError(
            "optimizer must be a function such as gd.adam, with no quotes or brackets, but got "
            f"{optimizer!r}."
        )


def _validate_batch_size(batch_size: int, problem: Problem, options: Mapping[str, object]) -> int:
    """Return `batch_size`, at most the number of samples, or raise if batches cannot be used."""
    batch_size = validation.validate_integer("batch_size", batch_size, minimum=1)
    if not problem.samples:
        raise ValueError(
            f"batch_size={batch_size} needs samples, but this Function has none. "
            "Give it data=(X, y), or leave batch_size out."
        )
    if batch_size < problem.samples and options.keys() & {"cost", "hessian"}:
        raise ValueError(
            f"batch_size={batch_size} cannot go with cost= or hessian=, which describe all the "
            "data. Leave batch_size out."
        )
    return min(batch_size, problem.samples)


def _select_swept_options(options: Mapping[str, object]) -> dict[str, Array]:
    """Return the options that are arrays, each with a last axis to broadcast against theta."""
    swept = {}
    for name, value in options.items():
        values = cast(ArrayLike, value)
        if not np.isscalar(values) and np.ndim(values):
            swept[name] = validation.validate_array(name, values)[..., None]
    return swept


def _compute_rates(lr: ArrayLike | Callable[[int], ArrayLike], steps: int) -> list:
    """Return the rate of each step: floats, or for a sweep, arrays that broadcast against theta."""
    if steps == 0:
        return []
    values: list = [lr(step) for step in range(steps)] if callable(lr) else [lr]
    rates = validation.validate_array("lr", values)
    if rates.min() < 0:
        raise ValueError(
            f"lr must be 0 or more, but got {rates.min():g}. "
            "The update already subtracts the gradient."
        )
    return rates.tolist() if rates.ndim == 1 else list(rates[..., None])


def _broadcast_sweeps(arrays: Mapping[str, ArrayLike]) -> tuple[int, ...]:
    """Return the shape to which the named `arrays` broadcast, or raise an error that lists them."""
    shapes = {name: np.shape(array) for name, array in arrays.items()}
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        sweeps = [f"{name} {shape[:-1]}" for name, shape in shapes.items() if shape[:-1]]
        raise ValueError(
            f"These sweeps do not fit together: {', '.join(sweeps)}. They need equal shapes, or "
            "one as a column (values[:, None]) to try every combination."
        ) from None


def _bind_batches(problem: Problem, batches: Batches | None) -> Gradient:
    """Return the gradient function for one run. With `batches`, each call takes the next batch."""
    if batches is None:
        return problem.gradient
    batch_rows = batches()
    return lambda theta: problem.gradient(theta, next(batch_rows))


def _call_optimizer(
    optimizer: Optimizer, arguments: tuple, options: Mapping[str, object]
) -> Iterable:
    """Call `optimizer`, and explain the contract if its parameters do not fit the call."""
    try:
        return optimizer(*arguments, **options)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise  # from the optimizer's body, so the call did fit
        raise TypeError(
            f"optimizer is called with (gradient, theta, rates) and the options {list(options)}, "
            f"but its parameters are {list(inspect.signature(optimizer).parameters)}: {error}."
        ) from None


def _record_updates(updates: Iterable, thetas: Array) -> int:
    """Copy the optimizer's `updates` into `thetas[1:]`, and count them. It may stop early."""
    steps = len(thetas) - 1
    shape = thetas.shape[1:]
    if not isinstance(updates, Iterable):
        raise ValueError(f"optimizer returned {updates!r}; it must yield theta after each update.")
    if isinstance(updates, Sized) and len(updates) > steps:
        raise ValueError(
            f"optimizer returned {len(updates)} thetas for {steps} steps; it must give one after "
            "each update, and leave out the start."
        )
    step = 0
    for step, theta in zip(range(1, steps + 1), updates, strict=False):
        # The first test is the quick one, for an array.
        if getattr(theta, "shape", None) != shape and np.shape(np.atleast_1d(theta)) != shape:
            raise ValueError(
                f"optimizer gave shape {np.shape(theta)} at step {step}; it must yield the whole "
                f"of theta, of shape {shape}, after each update."
            )
        thetas[step] = theta
    return step


def _has_identical_updates(thetas: Array) -> bool:
    """Return whether there are several thetas after the start, and all of them are equal."""
    updates = thetas[1:]
    return len(updates) > 1 and np.array_equal(updates[1:], updates[:-1], equal_nan=True)
