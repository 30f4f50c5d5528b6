"""Word each symptom of a loss curve: its cause name, its likely causes and the next experiment."""

from dataclasses import replace

import numpy as np

from ..support.formatting import format_count
from .curve_input import LossLog
from .curve_rules import CLEAR, LIKELY_Z, Symptom, compute_relative_change
from .curve_statistics import Curve
from .number_formats import format_rounded
from .report import Finding

UNSAFE_FORMULA = (
    "a logarithm, root or division meets 0, or exp overflows (use a loss that takes logits)"
)
NOT_LEARNING_CAUSES = [
    "A likely cause: the update misses the weights (no step, a detached graph, an optimizer of "
    "another model).",
    "Or the rate is far too small, or decayed too early, or is so large that the units died.",
    "Or the inputs say nothing about the targets, or do not match them (shuffled apart, or shapes "
    "(n, 1) against (n,)).",
]
ONE_BATCH_ADVICE = (
    "Train on one batch of a few samples. If its loss will not go near 0, check that the weights "
    "move, then try ten times and a tenth of the rate. If it will, look at the data."
)
STEADIER_CURVE_ADVICE = (
    "Measure the loss on one fixed set of samples, before training and at several even intervals, "
    "and pass those losses as validation=."
)
WRONG_SIGN_ADVICE = (
    "Work out the loss of a perfect prediction and of a bad one. The first must be the lower, and "
    "nothing may score below it."
)
GUESSING_DEFINITION = (
    "the targets' variance for squared error, and the labels' entropy, -Σ p ln p, for "
    "cross-entropy. That is ln k only if the k classes are equally common"
)

FINDINGS = {
    Symptom.NEVER_FINITE: Finding(
        "cost not finite",
        [
            "A likely cause: NaN or infinity in the inputs or targets.",
            f"Or {UNSAFE_FORMULA}.",
            "Or, if this is the mean of an epoch, the rate is far too large.",
        ],
        "Check that all the data is finite, then work out the loss once, before any update.",
    ),
    Symptom.SUDDENLY_NOT_FINITE: Finding(
        "cost not finite",
        [
            f"A likely cause: {UNSAFE_FORMULA}.",
            "Or one batch holds NaN or infinity.",
            "Or one step was huge, from a large rate or gradient.",
        ],
        "Go through all the data at a rate of 0: if that fails too, a batch is bad. If not, stop "
        "at the first such loss and look at the weights. If they are modest, blame the formula.",
    ),
    Symptom.VALIDATION_NOT_FINITE: Finding(
        "cost not finite",
        ["A likely cause: NaN or infinity in the validation set.", f"Or {UNSAFE_FORMULA}."],
        "Work out the validation loss of the untrained model. If that fails too, blame the data.",
    ),
    Symptom.ROSE: Finding(
        "diverged",
        [
            "A likely cause: the rate is too large, or the inputs are not standardised.",
            "Or the gradients are never cleared.",
            "Or the loss has the wrong sign.",
        ],
        "Run again at a tenth of the rate, then a hundredth. If the loss still runs off, the loop "
        "or the loss is at fault. If only a tiny rate is stable, standardise the inputs.",
    ),
    Symptom.UNBOUNDED: Finding(
        "diverged",
        [
            "The loss is negative, and falling ever faster.",
            "A likely cause: the loss has the wrong sign, or no floor.",
        ],
        WRONG_SIGN_ADVICE,
    ),
    Symptom.NO_BETTER_THAN_GUESSING: Finding(
        "no better than guessing",
        [*NOT_LEARNING_CAUSES, "Or the run is too short."],
        ONE_BATCH_ADVICE,
    ),
    Symptom.OVERFITTING: Finding(
        "overfitting",
        [
            "What the model has learnt lately does not carry over to new data.",
            "A likely cause: the model is learning the training set's noise.",
            "Or the two sets differ in kind.",
        ],
        "Keep the weights of the lowest validation loss. Split afresh, at random: if the gap "
        "stays, try more data, weight decay or a smaller model.",
    ),
    Symptom.NEVER_FELL: Finding(
        "levelled off",
        [
            "The loss is flat from the first measurement to the last.",
            *NOT_LEARNING_CAUSES,
            "Or the model was trained already.",
        ],
        ONE_BATCH_ADVICE,
        heading="never fell",
    ),
    Symptom.DESCENDING: Finding(
        "still descending",
        [
            "The loss was still falling in the last half of the run.",
            "A likely cause: the run is too short.",
            "Or the rate is smaller than it could be, or decayed too early.",
        ],
        "Run for longer, as long as the validation loss falls too, and compare with a run at "
        "three times the rate.",
        healthy=True,
    ),
    Symptom.LEVELLED_OFF: Finding(
        "levelled off",
        [
            "The loss fell, but in the last half of the run no fall stands out from the noise.",
            "A likely cause: this is the best that the model can do.",
            "Or the rate decayed too early.",
            "Or mini-batch noise, or too large a rate, holds it up.",
            "Or it is a plateau, dead units, or a bug that caps the fit (softmax applied twice).",
        ],
        "If the rate has decayed, go on at its first value: a drop means that it decayed too "
        "early. If not, go on at a tenth of it: a drop means noise. Then train on one batch of a "
        "few samples: if its loss will not go near 0, suspect the model or the loss.",
        healthy=True,
    ),
    Symptom.TOO_SHORT: Finding(
        "unclear",
        ["There are too few losses to show a trend."],
        "Record the loss of every step for longer, and ask again.",
    ),
    Symptom.AMBIGUOUS_NAN: Finding(
        "unclear",
        [
            "Its position fits a row in which the logger wrote no loss, such as a summary row.",
            "Or the loss really was NaN there.",
        ],
        "Look at that row of the log. If it is empty, pass the column without its empty rows, as "
        "in column.dropna(). If not, look for a bad batch or an unsafe formula.",
    ),
    Symptom.UNSTABLE_START: Finding(
        "unclear",
        [
            "The loss spiked in its first measurements, so the later fall may only be a recovery.",
            "A likely cause: the rate is too large, or needs a warm-up.",
        ],
        "Compare the final loss with the loss before any update, and with a run at a tenth of the "
        "rate.",
    ),
    Symptom.POSSIBLY_UNBOUNDED: Finding(
        "unclear",
        [
            "The loss is negative, far beyond its first size, and its fall has not slowed.",
            "A likely cause: the loss has the wrong sign, or no floor.",
            "Or it started near 0, and has not reached its floor yet.",
        ],
        WRONG_SIGN_ADVICE,
    ),
    Symptom.TOO_NOISY: Finding(
        "unclear",
        ["No fall stands out from the noise, but the noise is large enough to hide one."],
        STEADIER_CURVE_ADVICE,
    ),
    Symptom.POSSIBLE_RISE: Finding(
        "unclear",
        [
            "The loss has risen, and it is too soon to tell whether that heals.",
            "A likely cause: the rate is too large, or its schedule has just raised it.",
            "Or a few batches were unusually hard.",
        ],
        "Go on from here twice: at the same rate, and at a tenth of it. If only the second run "
        "falls back, the rate is too large.",
    ),
    Symptom.POSSIBLY_GUESSING: Finding(
        "unclear",
        ["The noise is too large to tell whether the loss is below that of guessing."],
        "Work out the loss on the whole training set, and compare it with that of guessing.",
    ),
    Symptom.VALIDATION_DISAGREES: Finding(
        "unclear",
        [
            "The validation loss is stuck, has risen or is no better than guessing, but the "
            "curves do not show why.",
            "A likely cause: overfitting has begun, or the rate is too large.",
            "Or the validation set is small, differs in kind, or is given to another model.",
        ],
        "Keep the weights of the lowest validation loss. Validate more often and on more samples, "
        "and compare with a run at a tenth of the rate.",
    ),
    Symptom.BARELY_FELL: Finding(
        "unclear",
        [
            "The fall is real, but very small beside the loss.",
            "A likely cause: the rate is far too small, or decayed too early, or the units died.",
            "Or all is well: the model was trained already, or the loss includes a large constant.",
        ],
        "Compare with a run at ten times the rate.",
    ),
}


def build_finding(symptom: Symptom, facts: list[str]) -> Finding:
    """Return a new finding for `symptom`, whose evidence starts with the run's own `facts`."""
    general = FINDINGS[symptom]
    return replace(general, evidence=facts + general.evidence, changes=general.changes.copy())


def describe_failure(name: str, log: LossLog, position: int) -> list[str]:
    """Describe the non-finite value at `position` in `log`, which holds the loss called `name`."""
    is_nan = np.isnan(log.values[position])
    kind = "NaN" if is_nan else "infinite"
    facts = [f"The {name} is first {kind} at index {log.indices[position]}."]
    if position:
        first = format_rounded(log.values[0])
        previous = format_rounded(log.values[position - 1])
        facts.append(f"Until then it had gone from {first} to {previous}.")
    if is_nan and position and not log.has_ambiguous_nan:
        facts.append("If that is only a row in which the logger wrote nothing, pass None there.")
    return facts


def describe_training(training: Curve, training_log: LossLog) -> list[str]:
    """Describe where the training loss started and ended, and any trough or peak between."""
    first = training.values[0]
    final = training.final_loss
    facts = [f"The loss went from {format_rounded(first)} to about {format_rounded(final)}."]
    if max(rise.get_lower_bound(LIKELY_Z) for rise in training.estimate_rises()) > CLEAR:
        facts.append(f"On the way it was as low as {format_rounded(training.lowest_loss)}.")
    peak_position = training.values.argmax()
    peak = training.values[peak_position]
    if compute_relative_change(peak, first) > 1 and peak > training.block_means[0]:
        peak_index = training_log.indices[peak_position]
        facts.append(f"It peaked at {format_rounded(peak)}, at index {peak_index}.")
    return facts


def describe_validation(log: LossLog) -> str:
    """Describe the first, last and lowest values of a finite validation `log`."""
    first = format_rounded(log.values[0])
    last = format_rounded(log.values[-1])
    fact = f"The validation loss went from {first} to {last}."
    best_position = log.values.argmin()
    if log.values[best_position] < log.values[-1]:
        lowest = format_rounded(log.values[best_position])
        fact += f" At its lowest it was {lowest}, at index {log.indices[best_position]}."
    return fact


def describe_guessing(guessing: float | None) -> str:
    """State the loss of `guessing` and how it is defined, or ask for it if it is None."""
    if guessing is None:
        return f"To compare with a constant prediction, pass guessing=: {GUESSING_DEFINITION}."
    return f"Guessing has a loss of {format_rounded(guessing)}. It should be {GUESSING_DEFINITION}."


def describe_gaps(name: str, log: LossLog | None) -> list[str]:
    """Say how many NaN in the argument `name` were read as empty rows, if any were."""
    if log is None or not log.skipped_nan_count:
        return []
    rows = format_count(log.skipped_nan_count, "row")
    return [f"In {name}, NaN was read as a gap in the log, in {rows} of {log.row_count:,}."]
