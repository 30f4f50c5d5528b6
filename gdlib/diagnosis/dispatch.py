"""The public `diagnose`, which chooses between the analysis of a trace and of a loss curve."""

import warnings
from collections.abc import Iterable
from typing import SupportsFloat, cast

import numpy as np

from ..trace import Trace
from .report import Diagnosis
lazy from .causes import diagnose_trace
lazy from .losses import diagnose_losses

type Losses = Iterable[SupportsFloat | None]


def diagnose(
    run: Trace | Losses | None = None,
    /,
    validation: Losses | Iterable[str] | None = None,
    guessing: SupportsFloat | None = None,
    *,
    names: Iterable[str] | None = None,
    trace: Trace | None = None,
    losses: Losses | None = None,
) -> Diagnosis:
    """Say what happened in a run, show the evidence, and say what to try.

    There are two forms::

        diagnose(trace, names=None)                        a run of gd.descend
        diagnose(losses, validation=None, guessing=None)   the losses of any training loop

    Args:
        run: What `gd.descend` returned, or the training losses in order.
        validation: With losses, the validation losses, taken at even intervals of the same run.
            With a trace, the second positional argument is `names`.
        guessing: With losses, the loss of the best constant prediction: the targets' variance for
            mean squared error, and the labels' entropy for cross-entropy.
        names: With a trace, a label for each column of X, for use in the report.
        trace: The first form's `run`, as a keyword.
        losses: The second form's `run`, as a keyword.

    Returns:
        A `Diagnosis`, with `causes`, `healthy`, `findings`, `changes` and `retry()`.

    Raises:
        TypeError: If the arguments fit neither form.
        ValueError: If the trace is a sweep, or `names` has the wrong length.
    """
    subjects = [subject for subject in (run, trace, losses) if subject is not None]
    if len(subjects) != 1:
        raise TypeError(
            "diagnose takes one run: what gd.descend returns, or a list of numbers, "
            f"one loss for each measurement. Got {len(subjects) or None}."
        )
    subject = subjects[0]
    # Overflow is expected in a diverged run, and wherever a cost is probed far from the run.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if not isinstance(subject, Trace):
            if names is not None:
                raise TypeError(
                    "names labels the columns of a trace, and does not apply to losses."
                )
            return diagnose_losses(subject, cast("Losses | None", validation), guessing)
        return diagnose_trace(subject, _resolve_names(names, validation, guessing))


def _resolve_names(
    names: Iterable[str] | None, second_argument: object, guessing: object
) -> Iterable[str] | None:
    """Return the names of the trace form, which may have been passed as the second argument."""
    labels = list(second_argument) if isinstance(second_argument, Iterable) else [second_argument]
    is_validation = names is not None or any(isinstance(label, float) for label in labels)
    if guessing is not None or (second_argument is not None and is_validation):
        raise TypeError("validation and guessing apply to a list of losses, not to a trace.")
    if second_argument is None:
        return names
    return second_argument if isinstance(second_argument, str) else map(str, labels)
