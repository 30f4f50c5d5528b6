"""Record the state of a call's arguments, to find out what the call did to them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Number

import numpy as np

from .case_arguments import Case
from .result_values import Result, normalize_result
from .torch_support import is_module, is_optimizer, is_tensor

GRADIENT_SUFFIX = ".grad"


@dataclass
class ArgumentState:
    """The state of all the arguments at one moment.

    Attributes:
        values: By parameter name, the contents of each array, container, model and optimizer.
        attributes: Secondary state, by a label such as "model.bias.grad": gradients, flags and
            the attributes of other objects. Right answers may leave these in different states.
        model_names: The parameters that are, or contain, a model or an optimizer.
    """

    values: dict[str, Result] = field(default_factory=dict)
    attributes: dict[str, Result] = field(default_factory=dict)
    model_names: set[str] = field(default_factory=set)


def capture_state(arguments: Case) -> ArgumentState:
    """Return the state of every argument that can be modified."""
    state = ArgumentState()
    for name, argument in arguments.items():
        contents = _extract_contents(argument)
        if contents is not None and not isinstance(contents, Number | str):
            state.values[name] = normalize_result(contents)
        for label, item in _iterate_items(name, argument):
            if is_module(item) or is_optimizer(item):
                state.model_names.add(name)
            for attribute_label, attribute in _iterate_attributes(label, item):
                state.attributes[attribute_label] = normalize_result(_extract_contents(attribute))
    return state


def capture_array_state(arguments: Case) -> ArgumentState:
    """Return the state of only the arrays and lists. `observe` reports on anything else."""
    state = ArgumentState()
    for name, argument in arguments.items():
        if isinstance(argument, np.ndarray | list):
            state.values[name] = normalize_result(_extract_contents(argument))
    return state


def _extract_contents(value: object) -> object:
    """Return the numbers and text in `value`, in lists and dicts, with None for anything else."""
    if isinstance(value, np.ndarray | Number | str) or is_tensor(value):
        return value
    if isinstance(value, list | tuple):
        return [_extract_contents(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _extract_contents(item) for key, item in value.items()}
    if is_module(value):
        return _extract_contents(value.state_dict())
    if is_optimizer(value):
        return _extract_contents(value.param_groups)
    return None


def _iterate_items(label: str, value: object) -> Iterator[tuple[str, object]]:
    """Yield each object inside nested containers with its label, or else `value` itself."""
    if isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _iterate_items(f"{label}[{index}]", item)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from _iterate_items(f"{label}[{key!r}]", item)
    else:
        yield label, value


def _iterate_attributes(label: str, value: object) -> Iterator[tuple[str, object]]:
    """Yield the secondary state of `value`, as pairs of a label and a value."""
    if is_tensor(value):
        yield label + GRADIENT_SUFFIX, value.grad
        yield f"{label}.requires_grad", value.requires_grad
    elif is_module(value):
        yield f"{label}.training", [module.training for module in value.modules()]
        for name, parameter in value.named_parameters():
            yield from _iterate_attributes(f"{label}.{name}", parameter)
    elif is_optimizer(value):
        parameters = [parameter for group in value.param_groups for parameter in group["params"]]
        for index, parameter in enumerate(parameters):
            yield from _iterate_attributes(f"{label}'s parameter {index}", parameter)
    else:
        for name, attribute in getattr(value, "__dict__", {}).items():
            if not name.startswith("_"):
                yield f"{label}.{name}", attribute
