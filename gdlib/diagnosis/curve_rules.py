"""Decide which symptom a run's loss curves show.

Each symptom needs a change that is both significant, in standard errors, and material, as a
fraction of the loss. The checks go from the gravest symptom to the mildest.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..support.types import Array
from .curve_statistics import MIN_WINDOW, SMALLEST_FLOAT, Curve, Estimate, widen_for_sample_size

# Significance, in standard errors. The best of several windows needs more than a fixed one.
LIKELY_Z = 2.0
SIGNIFICANT_Z = 3.0
SEARCH_Z = 4.0
CERTAIN_Z = 8.0
OFFSET_Z = 20.0  # a fall this far beyond the noise counts whatever constant the loss includes

# Material changes, as fractions of the loss.
NEGLIGIBLE = 0.001
TINY = 0.01
SLIGHT = 0.02
CLEAR = 0.1
LARGE = 0.25
SEVERE = 0.4

SUSTAINED_FRACTION = 0.2  # of a rise, which the check before the last must already show

MIN_LENGTH = 6
MIN_MONOTONIC_LENGTH = 4
MIN_VALIDATION_LENGTH = 3

# Ratios of one loss to another.
RELAPSE_FACTOR = 3
EXPLOSION_FACTOR = 10
RUNAWAY_FACTOR = 100


class Symptom(Enum):
    """What the curves show. `curve_findings.py` gives each a cause and its wording."""

    NEVER_FINITE = auto()
    SUDDENLY_NOT_FINITE = auto()
    VALIDATION_NOT_FINITE = auto()
    ROSE = auto()
    UNBOUNDED = auto()
    NO_BETTER_THAN_GUESSING = auto()
    OVERFITTING = auto()
    NEVER_FELL = auto()
    DESCENDING = auto()
    LEVELLED_OFF = auto()
    # The rest are reported as "unclear".
    TOO_SHORT = auto()
    AMBIGUOUS_NAN = auto()
    UNSTABLE_START = auto()
    POSSIBLY_UNBOUNDED = auto()
    TOO_NOISY = auto()
    POSSIBLE_RISE = auto()
    POSSIBLY_GUESSING = auto()
    VALIDATION_DISAGREES = auto()
    BARELY_FELL = auto()


@dataclass(frozen=True)
class Curves:
    """A run's finite `training` and `validation` curves, and its loss of `guessing`."""

    training: Curve
    validation: Curve | None = None
    guessing: float | None = None

    @property
    def readable_validation(self) -> Curve | None:
        """The validation curve, if it is long enough to show a trend."""
        if self.validation and len(self.validation.values) >= MIN_VALIDATION_LENGTH:
            return self.validation
        return None


def classify_failure(earlier_losses: Array) -> Symptom:
    """Classify a training loss that is not finite, from the finite losses before it."""
    if not len(earlier_losses):
        return Symptom.NEVER_FINITE
    curve = Curve(earlier_losses)
    has_doubled = curve.final_loss > 2 * abs(earlier_losses[0])
    if find_explosions(curve).any() or (has_doubled and has_diverged(curve)):
        return Symptom.ROSE
    if check_unbounded(curve) is Symptom.UNBOUNDED:
        return Symptom.UNBOUNDED
    return Symptom.SUDDENLY_NOT_FINITE


def classify_curves(curves: Curves) -> Symptom:
    """Return the gravest symptom that finite `curves` show."""
    if symptom := check_divergence(curves):
        return symptom
    if not is_readable(curves.training):
        return Symptom.TOO_SHORT
    guessing_symptom = check_guessing(curves)
    if guessing_symptom is Symptom.NO_BETTER_THAN_GUESSING:
        return guessing_symptom
    return (
        check_validation(curves)
        or guessing_symptom
        or check_spike(curves)
        or check_possible_rise(curves)
        or check_progress(curves)
        or classify_trend(curves)
    )


def is_significant(estimates: Iterable[Estimate], z_score: float, minimum: float) -> bool:
    """Return whether any estimate is over `minimum`, and `z_score` standard errors over zero."""
    return any(each.value > minimum and each.get_lower_bound(z_score) > 0 for each in estimates)


def is_readable(curve: Curve) -> bool:
    """Return whether `curve` has enough points to tell a trend from noise."""
    return len(curve.values) >= (MIN_MONOTONIC_LENGTH if curve.is_monotonic else MIN_LENGTH)


def compute_relative_change(loss: float, reference: float) -> float:
    """Return `(loss - reference) / |reference|`."""
    return (loss - reference) / max(abs(reference), SMALLEST_FLOAT)


def find_explosions(curve: Curve) -> Array:
    """Mark which of the last three losses are far above anything usual in the first half."""
    first_half = abs(curve.values[: max(len(curve.values) // 2, 1)])
    usual = max(np.quantile(first_half, 0.9, method="lower"), first_half[0])
    return curve.values[-MIN_WINDOW:] > EXPLOSION_FACTOR * usual


def check_unbounded(curve: Curve) -> Symptom | None:
    """Detect a negative loss that is far beyond its first size, and whose fall has not slowed."""
    means = curve.block_means
    if not is_readable(curve) or -means[-1] <= RUNAWAY_FACTOR * abs(curve.values[0]):
        return None
    quartiles = np.linspace(0, len(means) - 1, 5)
    falls = -np.diff(np.interp(quartiles, np.arange(len(means)), means))
    if 2 * falls[-1] < falls.max():
        return None
    is_accelerating = falls[2:].sum() > 2 * falls[:2].sum() and falls[-1] == falls.max()
    # A loss with the wrong sign is negative from the start.
    if is_accelerating and curve.values[0] < 0:
        return Symptom.UNBOUNDED
    return Symptom.POSSIBLY_UNBOUNDED


def measure_lost_fraction(curve: Curve) -> float:
    """Return the rise from the lowest loss to the last, as a fraction of the fall before it."""
    gain = max(curve.values[0], curve.block_means[0]) - curve.lowest_loss
    return (curve.final_loss - curve.lowest_loss) / max(gain, SMALLEST_FLOAT)


def ends_above_start(curve: Curve) -> bool:
    """Return whether the second half is clearly above the very first loss."""
    first = float(curve.to_level(curve.values[0]))
    late = curve.to_level(curve.values[len(curve.values) // 2 :])
    rise = Estimate(float(np.median(late)) - first, widen_for_sample_size(late.std(), len(late)))
    if late.min() <= first:
        return False
    is_far_above = late.min() - first > np.log(EXPLOSION_FACTOR)
    has_spiked = rise.value > SEVERE and has_spike(curve, np.log(EXPLOSION_FACTOR))
    return is_far_above or has_spiked or is_significant([rise], SEARCH_Z, LARGE)


def has_diverged(curve: Curve) -> bool:
    """Return whether the loss exploded, ends above its start, or lost much of its gain."""
    explosions = find_explosions(curve)
    if explosions.sum() == MIN_WINDOW or (explosions[-1] and curve.is_monotonic):
        return True
    if not is_readable(curve):
        return False
    rises = curve.estimate_rises()
    lost_fraction = measure_lost_fraction(curve)
    if 2 * lost_fraction > 1:
        minimum_rise = NEGLIGIBLE if curve.is_monotonic else CLEAR
        has_relapsed = is_significant([rises.long], CERTAIN_Z, minimum_rise)
        has_relapsed |= is_significant(rises, SEARCH_Z, SEVERE)
    else:
        has_multiplied = is_significant(rises, SEARCH_Z, np.log(RELAPSE_FACTOR))
        has_relapsed = has_multiplied and lost_fraction > CLEAR
    return has_relapsed or ends_above_start(curve)


def has_spike(curve: Curve, minimum: float = SEVERE) -> bool:
    """Return whether the smoothed loss was ever over `minimum` above the very first loss."""
    return is_significant([curve.estimate_height(curve.smoothed.max())], SEARCH_Z, minimum)


def have_both_risen(training: Curve, validation: Curve) -> bool:
    """Return whether the validation loss confirms a rise in the training loss."""
    end_above_start = all(curve.final_loss > curve.values[0] for curve in (training, validation))
    if end_above_start and has_spike(training):
        return True
    return (
        measure_lost_fraction(training) > CLEAR
        and is_significant(training.estimate_rises(), SIGNIFICANT_Z, LARGE)
        and is_significant(validation.estimate_rises(), SIGNIFICANT_Z, SEVERE)
    )


def has_fallen(curve: Curve, minimum: float) -> bool:
    """Return whether the loss fell significantly, and by more than the fraction `minimum`."""
    falls = [*curve.estimate_falls(), curve.estimate_fall_from_first()]
    return is_significant(falls, SEARCH_Z, minimum)


def check_divergence(curves: Curves) -> Symptom | None:
    """Detect a training loss that rose, or that falls without a floor."""
    training = curves.training
    validation = curves.validation
    if has_diverged(training) or (validation and have_both_risen(training, validation)):
        if curves.guessing is None:
            return Symptom.ROSE
        # A network whose units have died returns to the loss of guessing, and stays there.
        excess = compute_relative_change(training.final_loss, curves.guessing)
        return Symptom.NO_BETTER_THAN_GUESSING if abs(excess) < SLIGHT else Symptom.ROSE
    return check_unbounded(training)


def check_guessing(curves: Curves) -> Symptom | None:
    """Detect a training loss that is not significantly below the loss of guessing."""
    if curves.guessing is None:
        return None
    training = curves.training
    mean = training.estimate_final_mean()
    scale = max(abs(curves.guessing), SMALLEST_FLOAT)
    margin = Estimate((curves.guessing - mean.value) / scale, mean.error / scale)
    fell = has_fallen(training, CLEAR)
    # A spike that has healed can hold the mean up.
    is_far_below = training.smoothed[-training.quarter :].max() < curves.guessing - scale / 2
    if is_significant([margin], SIGNIFICANT_Z, SLIGHT) or (fell and is_far_below):
        return None
    return resolve_noisy_margin(margin, fell, curves.readable_validation, curves.guessing)


def resolve_noisy_margin(
    margin: Estimate, fell: bool, validation: Curve | None, guessing: float
) -> Symptom | None:
    """Settle an uncertain `margin` below `guessing` by a second sign.

    The signs are the validation loss, and whether the training loss `fell`.
    """
    if validation:
        # On a skewed target, the validation set's own loss of guessing can be far from `guessing`.
        minimum = SLIGHT if has_fallen(validation, CLEAR) else CLEAR
        is_validation_below = compute_relative_change(validation.final_loss, guessing) < -minimum
        is_training_below = margin.error < CLEAR < margin.value
        if is_validation_below and (is_training_below or is_descending(validation)):
            return None
    if margin.value < SLIGHT and margin.get_upper_bound(1) < CLEAR:
        return Symptom.NO_BETTER_THAN_GUESSING
    if not fell and margin.value < CLEAR / 2 and margin.get_upper_bound(1) < LARGE:
        return Symptom.NO_BETTER_THAN_GUESSING
    return Symptom.POSSIBLY_GUESSING


def check_validation(curves: Curves) -> Symptom | None:
    """Detect a validation loss that rose, or that is no better than guessing."""
    training = curves.training
    validation = curves.validation
    if validation is None:
        return None
    fails_guessing = False
    has_fitted = False
    if curves.guessing is not None:
        fails_guessing = compute_relative_change(validation.final_loss, curves.guessing) > -SLIGHT
        training_loss = training.estimate_final_mean().get_upper_bound(1)
        has_fitted = 2 * compute_relative_change(training_loss, curves.guessing) < -1
    if has_turned_up(validation, fails_guessing):
        if has_kept_falling(training, validation):
            return Symptom.OVERFITTING
        return Symptom.VALIDATION_DISAGREES
    if fails_guessing and not (curves.readable_validation and is_descending(validation)):
        return Symptom.OVERFITTING if has_fitted else Symptom.VALIDATION_DISAGREES
    return Symptom.VALIDATION_DISAGREES if may_have_risen(validation) else None


def count_risen_points(validation: Curve) -> int:
    """Count the last validation losses that all show a material part of the final rise."""
    rises = validation.levels - validation.levels.min()
    is_near_lowest = rises <= max(TINY, SUSTAINED_FRACTION * rises[-1])
    return int(is_near_lowest[::-1].argmax())


def has_turned_up(validation: Curve, fails_guessing: bool) -> bool:
    """Return whether the validation loss rose significantly, and is not on its way back down.

    A rise at one check may be a wobble, unless the loss then `fails_guessing`.
    """
    risen_count = count_risen_points(validation)
    since_best = validation.smoothed[validation.smoothed.argmin() :] - validation.lowest_loss
    is_recovering = 2 * since_best[-1] < since_best.max()
    if is_recovering or (risen_count <= 1 and not fails_guessing):
        return False
    minimum = SLIGHT if risen_count >= MIN_WINDOW else CLEAR
    return is_significant(validation.estimate_rises(), SEARCH_Z, minimum)


def may_have_risen(validation: Curve) -> bool:
    """Return whether the validation loss rose too much for a healthy verdict."""
    rises = validation.estimate_rises()
    if compute_relative_change(validation.final_loss, validation.values[0]) > CLEAR:
        return True
    if count_risen_points(validation) <= 1:
        return is_significant(rises, LIKELY_Z, LARGE)
    return is_significant(rises, LIKELY_Z, CLEAR) or is_significant(rises, SIGNIFICANT_Z, SLIGHT)


def has_kept_falling(training: Curve, validation: Curve) -> bool:
    """Return whether the training loss improved, as it must if a validation rise is overfitting."""
    best_index = validation.smoothed.argmin()
    fall = training.estimate_fall_since((best_index + 0.5) / len(validation.smoothed))
    if has_fallen(training, SLIGHT):
        return fall.get_upper_bound(1) >= 0
    return bool(best_index > 0 and fall.value > 0)


def check_spike(curves: Curves) -> Symptom | None:
    """Detect a loss that spiked above its start, so that a later fall need not be progress."""
    training = curves.training
    is_well_below_start = training.estimate_height(training.final_loss).value < -LARGE
    opening_peak = training.estimate_height(training.block_means[:MIN_WINDOW].max())
    has_unstable_start = is_significant([opening_peak], SEARCH_Z, np.log(RELAPSE_FACTOR))
    # After an unstable start even the first loss may be inflated, so only `guessing` is a baseline.
    if has_unstable_start and (curves.guessing is None or not is_well_below_start):
        return Symptom.UNSTABLE_START
    if has_spike(training, LARGE) and not is_well_below_start:
        return Symptom.POSSIBLE_RISE
    return None


def check_possible_rise(curves: Curves) -> Symptom | None:
    """Detect a rise in the training loss that is too weak to call divergence, but not to ignore."""
    training = curves.training
    rises = training.estimate_rises()
    may_have_multiplied = is_significant(rises, LIKELY_Z, np.log(2 * RELAPSE_FACTOR))
    last_rise = training.estimate_last_rise()
    if may_have_multiplied or is_significant([last_rise], SEARCH_Z, np.log(RELAPSE_FACTOR)):
        return Symptom.POSSIBLE_RISE
    validation = curves.readable_validation
    if validation and validation.is_monotonic and has_fallen(validation, NEGLIGIBLE):
        return None  # a steady validation curve outranks a small rise in a noisy one
    if is_significant(rises, SEARCH_Z, CLEAR) or is_significant(rises, SIGNIFICANT_Z, np.log(2)):
        return Symptom.POSSIBLE_RISE
    return None


def check_progress(curves: Curves) -> Symptom | None:
    """Detect a run in which neither loss fell significantly and materially."""
    training = curves.training
    validation = curves.readable_validation
    if validation:
        # A model that beats guessing has learnt, so any steady gain is progress.
        if has_fallen(validation, TINY if curves.guessing is None else NEGLIGIBLE):
            return None
        if is_constant(validation):
            fell = has_fallen(training, CLEAR)
            return Symptom.VALIDATION_DISAGREES if fell else Symptom.NEVER_FELL
    # A validation loss that barely moved outranks a small fall in the training loss.
    minimum = CLEAR if validation and np.ptp(validation.levels) < TINY else SLIGHT
    if has_fallen(training, minimum) or has_fallen_to_offset(training):
        return None
    if has_fallen(training, NEGLIGIBLE) or (validation and has_fallen(validation, NEGLIGIBLE)):
        return Symptom.BARELY_FELL
    return Symptom.NEVER_FELL if is_flat(training) else Symptom.TOO_NOISY


def is_constant(validation: Curve) -> bool:
    """Return whether even the largest change, repeated at every check, would be negligible.

    A loss that moved at first and then stopped may have moved more before its first check.
    """
    return bool(abs(np.diff(validation.levels)).max() * len(validation.levels) < NEGLIGIBLE)


def is_flat(curve: Curve) -> bool:
    """Return whether the noise is small enough to rule out a material change, fast or slow."""
    return all(abs(fall.value) + LIKELY_Z * fall.error < SLIGHT for fall in curve.estimate_falls())


def has_fallen_to_offset(curve: Curve) -> bool:
    """Return whether the loss fell far beyond its noise and slowed, as it does near a floor."""
    fall = curve.estimate_falls().short
    has_slowed = curve.estimate_late_fall().value < 2 * CLEAR * fall.value
    return has_slowed and is_significant([fall], OFFSET_Z, NEGLIGIBLE)


def is_descending(curve: Curve, z_score: float = LIKELY_Z, quarters_back: int = 1) -> bool:
    """Return whether the loss fell late in the run, materially for its size or its whole fall."""
    late_fall = curve.estimate_late_fall(quarters_back)
    minimum = min(SLIGHT, CLEAR * abs(curve.estimate_falls().short.value)) * quarters_back
    return is_significant([late_fall], z_score, minimum)


def classify_trend(curves: Curves) -> Symptom:
    """Say whether a run that made progress is still making it."""
    training = curves.training
    validation = curves.readable_validation
    if is_descending(training) or (validation and is_descending(validation, SIGNIFICANT_Z)):
        return Symptom.DESCENDING
    is_undecided = training.estimate_late_fall().get_upper_bound(LIKELY_Z) > CLEAR
    if is_undecided and not validation and is_descending(training, quarters_back=2):
        return Symptom.DESCENDING
    return Symptom.LEVELLED_OFF
