"""Decide, from what the reference does on a case, which parts of an outcome are compared."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .argument_state import GRADIENT_SUFFIX
from .function_runner import Outcome
from .result_values import ModelState, Result, are_close, list_models
from .torch_support import EVAL_MODE_KEY


@dataclass
class Comparison:
    """What an answer must reproduce on one case.

    Attributes:
        includes_value: Whether the return value is compared.
        argument_names: The arguments that the answer must modify as the reference does.
        attribute_labels: The same for attributes of arguments, such as "model.bias.grad".
        ignored_model_keys: The entries of a returned model in which right answers may differ.
    """

    includes_value: bool
    argument_names: list[str]
    attribute_labels: list[str]
    ignored_model_keys: set[str]

    @property
    def includes_arguments(self) -> bool:
        """Whether any state of the arguments is compared."""
        return bool(self.argument_names or self.attribute_labels)

    def select_result(self, outcome: Outcome) -> Result:
        """Return the compared part of `outcome`: its value, or a dict with the arguments' state."""
        value = self._mask_models(outcome.value) if self.includes_value else None
        if outcome.error or not self.includes_arguments:
            return value
        result = {"the result": value} if self.includes_value else {}
        for name in self.argument_names:
            state = outcome.final_state.values.get(name)
            if isinstance(state, dict):
                result |= {f"afterwards, {key} of {name}": item for key, item in state.items()}
            else:
                result[f"afterwards, {name}"] = state
        for label in self.attribute_labels:
            result[f"afterwards, {label}"] = outcome.final_state.attributes.get(label)
        return result

    def _mask_models(self, result: Result) -> Result:
        """Return `result` with a placeholder for each ignored entry of the models in it."""
        if isinstance(result, ModelState):
            ignored_keys = self.ignored_model_keys & result.keys()
            return result | {key: _build_placeholder(result[key]) for key in ignored_keys}
        if isinstance(result, dict):
            return {key: self._mask_models(item) for key, item in result.items()}
        if isinstance(result, list):
            return [self._mask_models(item) for item in result]
        return result


def build_comparison(
    reference: Outcome, is_procedure: bool, run_with_other_seed: Callable[[], Outcome]
) -> Comparison:
    """Return what an answer must reproduce of the `reference` outcome.

    Args:
        reference: What the reference did on the case.
        is_procedure: Whether the reference returns None on every case of the exercise.
        run_with_other_seed: Runs the reference again. It is called only if that returned a model.
    """
    argument_names = _list_required_arguments(reference, is_procedure)
    attribute_labels = []
    if not argument_names:  # a training step may clear its gradients first or last
        attribute_labels = _list_required_attributes(reference, is_procedure)
    ignored_model_keys = set()
    if models := list_models(reference.value):
        reseeded_models = list_models(run_with_other_seed().value)
        ignored_model_keys = _find_ignored_model_keys(models, reseeded_models)
    return Comparison(not is_procedure, argument_names, attribute_labels, ignored_model_keys)


def _list_required_arguments(reference: Outcome, is_procedure: bool) -> list[str]:
    """Return the names of the arguments that an answer must modify as the `reference` did.

    Unless it is a procedure, modifying an array was only its way to compute its return value.
    """
    if is_procedure:
        return list(reference.changed)
    return [name for name in reference.changed if name in reference.final_state.model_names]


def _list_required_attributes(reference: Outcome, is_procedure: bool) -> list[str]:
    """Return the labels of the attributes that an answer must leave as the `reference` did."""
    if is_procedure:
        return list(reference.final_state.attributes)
    # Gradient clipping modifies gradients that came with the case, and may return their norm.
    return [
        label
        for label, former_value in reference.changed_attributes.items()
        if label.endswith(GRADIENT_SUFFIX) and former_value is not None
    ]


def _find_ignored_model_keys(models: list[ModelState], reseeded: list[ModelState]) -> set[str]:
    """Return the keys of the reference's `models` that an answer need not reproduce.

    Those are the entries that differ in `reseeded`, the result with another seed, since their
    values depend on the order of the draws. The mode counts only if the reference sets eval mode.
    """
    keys = set()
    for model, other in zip(models, reseeded, strict=False):
        keys |= {key for key in model if not are_close(model[key], other.get(key), tolerance=0)}
    if not any(model.get(EVAL_MODE_KEY) for model in models):
        keys.add(EVAL_MODE_KEY)
    return keys


def _build_placeholder(value: Result) -> str:
    """Return a text for an ignored entry, which keeps only the shape of an array."""
    return f"any values of shape {value.shape}" if isinstance(value, np.ndarray) else "any value"
