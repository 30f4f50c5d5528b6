"""Diagnose the losses of any training loop. They show a symptom, but seldom its cause.

`curve_input` and `curve_gaps` read the arguments, `curve_statistics` measures the curves,
`curve_rules` chooses the symptom and `curve_findings` words it.
"""

from dataclasses import replace

from .curve_findings import (
    build_finding,
    describe_failure,
    describe_gaps,
    describe_guessing,
    describe_training,
    describe_validation,
)
from .curve_input import LossLog, read_guessing, read_logs
from .curve_rules import Curves, Symptom, classify_curves, classify_failure, has_diverged
from .curve_statistics import Curve, ValidationCurve
from .report import Diagnosis, Finding


def diagnose_losses(
    losses: object, validation: object = None, guessing: object = None
) -> Diagnosis:
    """Diagnose a run from its logged losses. `gd.diagnose` documents the arguments."""
    training_log, validation_log = read_logs(losses, validation)
    guessing_loss = read_guessing(guessing)
    finding = examine_non_finite(training_log, validation_log)
    if finding is None:
        finding = examine_curves(training_log, validation_log, guessing_loss)
    finding.evidence += describe_gaps("losses", training_log)
    finding.evidence += describe_gaps("validation", validation_log)
    return Diagnosis(None, [finding])


def examine_non_finite(training_log: LossLog, validation_log: LossLog | None) -> Finding | None:
    """Return the finding for the first NaN or infinite loss, or None if all are finite."""
    position = training_log.find_non_finite()
    if position is not None:
        symptom = classify_failure(training_log.values[:position])
        if symptom is Symptom.SUDDENLY_NOT_FINITE and training_log.has_ambiguous_nan:
            symptom = Symptom.AMBIGUOUS_NAN
        return build_finding(symptom, describe_failure("loss", training_log, position))
    if validation_log is None or (position := validation_log.find_non_finite()) is None:
        return None
    training = Curve(training_log.values)
    facts = describe_failure("validation loss", validation_log, position)
    if has_diverged(training):
        return build_finding(Symptom.ROSE, describe_training(training, training_log) + facts)
    if validation_log.has_ambiguous_nan:
        return build_finding(Symptom.AMBIGUOUS_NAN, facts)
    return build_finding(Symptom.VALIDATION_NOT_FINITE, facts)


def examine_curves(
    training_log: LossLog, validation_log: LossLog | None, guessing: float | None
) -> Finding:
    """Return the finding for logs whose values are all finite."""
    curves = Curves(Curve(training_log.values), guessing=guessing)
    facts = describe_training(curves.training, training_log)
    if validation_log is not None:
        curves = replace(curves, validation=ValidationCurve(validation_log.values))
        facts.append(describe_validation(validation_log))
    finding = build_finding(classify_curves(curves), facts)
    finding.evidence.append(describe_guessing(guessing))
    return finding
