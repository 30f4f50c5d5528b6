"""What the PyTorch exercises share. Their cases describe a model, and `observe` builds it."""

from contextlib import contextmanager
from numbers import Real

import torch

TOLERANCE = 1e-4  # float32, summed in any order


@contextmanager
def fork_seeded_rng():
    """Seed PyTorch's generator and enable autograd inside the block, then restore both."""
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(0)
        yield


def convert_to_tensor(array):
    """Convert an integer array to int64 class indices, and any other array to float32."""
    dtype = torch.int64 if array.dtype.kind == "i" else torch.float32
    return torch.tensor(array, dtype=dtype)


def convert_to_numpy(value):
    """Copy each tensor in `value`, which may be a nested list or tuple, to a NumPy array."""
    if isinstance(value, list | tuple):
        return [convert_to_numpy(item) for item in value]
    if isinstance(value, torch.Tensor):
        return value.detach().numpy().copy()
    return value


def flatten_weights(model):
    """Copy all the parameters of `model` into one NumPy vector."""
    return convert_to_numpy(torch.nn.utils.parameters_to_vector(model.parameters()))


def describe_type(value):
    """Name the type of `value` for a verdict. Any real number counts as a float."""
    if isinstance(value, torch.Tensor):
        return "a tensor"
    if isinstance(value, Real):
        return "a float"
    return f"a {type(value).__name__}"


def match_observation(key, *values):
    """Build a `when` predicate: in a failed trial, `observe` gave one of `values` under `key`."""
    return lambda attempt: any(
        isinstance(trial.got, dict) and str(trial.got.get(key)) in values for trial in attempt.wrong
    )
