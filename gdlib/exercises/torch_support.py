"""Handle PyTorch objects in cases and results, without importing PyTorch for anything else."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeGuard

lazy import torch

from ..support.types import Array

EVAL_MODE_KEY = "layers in eval mode"


def is_tensor(value: object) -> TypeGuard[torch.Tensor]:
    """Return whether `value` is a tensor."""
    return _is_torch_loaded() and isinstance(value, torch.Tensor)


def is_module(value: object) -> TypeGuard[torch.nn.Module]:
    """Return whether `value` is a layer or a model."""
    return _is_torch_loaded() and isinstance(value, torch.nn.Module)


def is_optimizer(value: object) -> TypeGuard[torch.optim.Optimizer]:
    """Return whether `value` is a PyTorch optimizer."""
    return _is_torch_loaded() and isinstance(value, torch.optim.Optimizer)


def has_low_precision(tensors: Iterable[torch.Tensor]) -> bool:
    """Return whether any of `tensors` holds floats narrower than float64."""
    return any(tensor.is_floating_point() and tensor.dtype != torch.float64 for tensor in tensors)


def convert_to_array(tensor: torch.Tensor) -> Array:
    """Return the values of `tensor`, whatever its device, layout, dtype and autograd history."""
    dense = tensor.detach().cpu().to_dense()
    if dense.is_floating_point():
        dense = dense.double()  # NumPy has no bfloat16
    return dense.numpy(force=True)


def extract_module_state(module: torch.nn.Module) -> dict[str, object]:
    """Return the layers, parameters, buffers and flags of `module`, by a label for verdicts."""
    state: dict[str, object] = {}
    for name, layer in module.named_modules():
        state[f"layer {name}" if name else "type"] = f"{type(layer).__name__}({layer.extra_repr()})"
    for name, tensor in [*module.named_parameters(), *module.named_buffers()]:
        has_values = not (torch.nn.parameter.is_lazy(tensor) or tensor.is_meta)
        state[name] = tensor if has_values else None
    frozen_names = [name for name, tensor in module.named_parameters() if not tensor.requires_grad]
    state["frozen parameters"] = ", ".join(frozen_names)
    eval_names = [name or "model" for name, layer in module.named_modules() if not layer.training]
    state[EVAL_MODE_KEY] = ", ".join(eval_names)
    return state


def extract_optimizer_state(optimizer: torch.optim.Optimizer) -> dict[str, object]:
    """Return the type of `optimizer`, and each group's settings and parameters, by label."""
    state: dict[str, object] = {"type": type(optimizer).__name__}
    for index, group in enumerate(optimizer.param_groups):
        for key in sorted(group.keys() - {"params", "param_names"}):
            state[f"group {index}, {key}"] = group[key]
        for position, parameter in enumerate(group["params"]):
            state[f"group {index}, parameter {position}"] = parameter
    return state


@contextmanager
def isolate_global_state(seed: int) -> Iterator[None]:
    """Run the block with PyTorch's `seed` set and autograd enabled, then restore both."""
    if not _is_torch_loaded():
        yield
        return
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        yield


def _is_torch_loaded() -> bool:
    """Return whether PyTorch has been imported. If not, no value can be one of its objects."""
    return sys.modules.get("torch") is not None
