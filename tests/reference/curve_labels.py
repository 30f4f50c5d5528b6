"""Label a recorded run from its exact losses, and load the labelled runs.

A label is the set of accepted first causes. Each fault has two thresholds: past the first it is
accepted, and past the second no healthy cause is accepted.
"""

import json
from pathlib import Path

import numpy as np
from scipy.ndimage import median_filter

HEALTHY_CAUSES = {"still descending", "levelled off"}


def get_curve_path(set_name):
    return Path(__file__).with_name(f"curves-{set_name}.npz")


def load_runs(set_name):
    """Return each run's description, with its `losses` and `validation` (None if not logged)."""
    with np.load(get_curve_path(set_name)) as archive:
        runs = json.loads(archive["descriptions"].item())
        curves = np.split(archive["values"], np.cumsum(archive["lengths"])[:-1])
    for index, run in enumerate(runs):
        run["losses"] = curves[index]
        run["validation"] = curves[len(runs) + index] if run["validation_count"] else None
    return runs


def grade_faults(training, validation, guessing):
    """Return `{cause: (is_accepted, is_certain)}`, from the exact losses at the checkpoints."""
    start = training[0]
    smoothed = median_filter(training, 3, mode="mirror")
    end = np.median(training[-3:])
    lowest = min(start, smoothed.min())
    gain = start - lowest
    rise = end - lowest
    last_rise = max(end, training[-1]) - lowest
    scale = max(abs(start), gain)
    has_flared = training.max() > start + scale and end > start - 0.1 * scale
    has_multiplied = last_rise > abs(lowest) and last_rise > 0.05 * gain
    faults = {
        "diverged": (
            has_flared or has_multiplied or last_rise > max(0.25 * gain, 0.03 * abs(lowest)),
            rise > max(0.5 * gain, 0.2 * abs(lowest)) or rise > max(0.1 * gain, 7 * abs(lowest)),
        ),
        "never fell": (abs(start - end) < 0.03 * scale, abs(start - end) < 0.002 * scale),
    }
    if guessing is not None:
        margin = (guessing - end) / abs(guessing)
        faults["no better than guessing"] = (margin < 0.07, margin < 0.01)
    if validation is not None:
        faults["overfitting"] = grade_overfitting(smoothed, validation, guessing)
    return faults


def grade_overfitting(training, validation, guessing):
    smoothed = median_filter(validation, 3, mode="nearest")
    best_index = smoothed.argmin()
    rise = (np.median(validation[-3:]) - smoothed[best_index]) / abs(smoothed[best_index])
    has_improved = training[-1] < training[best_index]
    fails_to_generalize = guessing is not None and training[-1] < guessing < validation[-1]
    return (has_improved and rise > 0.02) or fails_to_generalize, has_improved and rise > 0.15


def label_trend(training):
    """Return the accepted healthy causes, from the fall between the last two quarters."""
    third_quarter = np.median(training[17:25])
    last_quarter = np.median(training[25:])
    late_fall = third_quarter - last_quarter
    gain = training[0] - last_quarter
    if late_fall > 0.1 * max(abs(last_quarter), 0.2 * gain) or late_fall > 0.2 * gain > 0:
        return {"still descending"}
    if late_fall > min(0.005 * abs(last_quarter), 0.03 * gain):
        return HEALTHY_CAUSES
    return {"levelled off"}


def label_run(scenario, training, validation, guessing):
    """Return the accepted first causes. `validation` and `guessing` are None if not passed."""
    if not np.isfinite(training).all():
        if scenario == "NaN input":
            return {"cost not finite"}
        # An overflow within one logging interval leaves no rise in the log.
        return {"diverged", "cost not finite"}
    faults = grade_faults(training, validation, guessing)
    accepted = {cause for cause, grades in faults.items() if any(grades)}
    if any(is_certain for _, is_certain in faults.values()):
        return accepted
    return accepted | label_trend(training)
