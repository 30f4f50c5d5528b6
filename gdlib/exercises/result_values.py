"""Convert results to a normal form in which they can be compared."""

import re
import reprlib
from collections import UserString
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from decimal import Decimal
from itertools import islice
from numbers import Complex, Real

import numpy as np

from ..support.timeout import ExecutionTimeout
from ..support.types import Array
from . import torch_support

MAX_ITEM_COUNT = 20_000  # an iterator that yields more is taken to be endless
MAX_ARRAY_SIZE = 10_000_000
# Opaque values are compared by their descriptions, so these must not be cut short.
DESCRIPTION_FORMAT = reprlib.Repr(maxother=5000, maxset=500, maxfrozenset=500, maxstring=500)
ADDRESS_PATTERN = re.compile(r" at 0x[0-9a-fA-F]+")
NEGLIGIBLE_IMAGINARY_FRACTION = 1e-10
# Rounding error scales with an array's largest entry, so its zeros need an absolute tolerance.
ZERO_SCALE_FRACTION = 0.01
ALL_ZERO_SCALE = 1e-6

type Result = Array | str | OpaqueValue | list[Result] | dict[str, Result] | None


class OpaqueValue(UserString):
    """The description of a result that is neither numbers nor text, whose methods may raise.

    Attributes:
        original: The result. Keeping it alive keeps any address in its description unique.
    """

    __repr__ = UserString.__str__

    def __init__(self, description: str, original: object = None) -> None:
        super().__init__(description)
        self.original = original


class OversizedValue(OpaqueValue):
    """The description of an array or a sequence that is too large to compare."""


class ModelState(dict[str, Result]):
    """The normalized state of a PyTorch model or optimizer in a result."""


def consume_iterator(result: object) -> object:
    """Return the items of an iterator as a list, and any other `result` unchanged."""
    if not isinstance(result, Iterator):
        return result
    items = list(islice(result, MAX_ITEM_COUNT + 1))
    if len(items) > MAX_ITEM_COUNT:
        raise ExecutionTimeout
    return items


def normalize_result(result: object) -> Result:
    """Convert `result` to float arrays, strings, lists and dicts for comparison.

    It then no longer matters whether it was a list, tuple, array or generator, or int or float.
    """
    if isinstance(result, np.ndarray):  # first, since the checks for abstract types are slow
        return _normalize_array(result)
    result = consume_iterator(result)
    if result is None or isinstance(result, str | OpaqueValue):
        return str(result) if isinstance(result, str) else result
    if isinstance(result, Mapping):
        return _normalize_mapping(result)
    if isinstance(result, Sequence | ValuesView):
        return _normalize_sequence(result)
    return _normalize_object(result)


def are_close(got: Result, expected: Result, tolerance: float) -> bool:
    """Return whether two normalized results agree in structure, and within relative `tolerance`."""
    if isinstance(got, dict) and isinstance(expected, dict):
        has_same_keys = got.keys() == expected.keys()
        return has_same_keys and all(are_close(got[key], expected[key], tolerance) for key in got)
    if isinstance(got, list) and isinstance(expected, list):
        pairs = zip(got, expected, strict=True)
        return len(got) == len(expected) and all(are_close(*pair, tolerance) for pair in pairs)
    if isinstance(got, np.ndarray) and isinstance(expected, np.ndarray):
        return got.shape == expected.shape and _are_arrays_close(got, expected, tolerance)
    return type(got) is type(expected) and bool(got == expected)


def flatten_numbers(result: Result) -> Array | None:
    """Return all the numbers of `result` as a vector, or None unless it holds only numbers."""
    if isinstance(result, np.ndarray):
        return result.ravel()
    if not isinstance(result, list):
        return None
    vectors = []
    for item in result:
        vector = flatten_numbers(item)
        if vector is None:
            return None
        vectors.append(vector)
    return np.concatenate(vectors)


def is_finite(result: Result) -> bool:
    """Return whether `result` consists of non-empty arrays without NaN or infinity."""
    if isinstance(result, list):
        return all(is_finite(item) for item in result)
    return isinstance(result, np.ndarray) and result.size > 0 and bool(np.isfinite(result).all())


def iterate_leaves(result: Result) -> Iterator[Result]:
    """Yield the values inside the lists and dicts of `result`, or else `result` itself."""
    if isinstance(result, list | dict):
        for item in result.values() if isinstance(result, dict) else result:
            yield from iterate_leaves(item)
    else:
        yield result


def list_models(result: Result) -> list[ModelState]:
    """Return the models and optimizers in `result`, in order."""
    if isinstance(result, ModelState):
        return [result]
    if not isinstance(result, list | dict):
        return []
    items = result.values() if isinstance(result, dict) else result
    return [model for item in items for model in list_models(item)]


def contains_address(result: Result) -> bool:
    """Return whether `result` shows a memory address, which differs from call to call."""
    texts = [str(leaf) for leaf in iterate_leaves(result) if isinstance(leaf, str | OpaqueValue)]
    return any(ADDRESS_PATTERN.search(text) for text in texts)


def _convert_to_array(result: object) -> Array | None:
    """Return a number or an array-like `result` as an array, and None for anything else."""
    if isinstance(result, Real | Decimal):
        return np.array(float(result))
    if isinstance(result, Complex):
        return np.array(complex(result))
    if torch_support.is_tensor(result):
        return torch_support.convert_to_array(result)
    if isinstance(result, type) or not hasattr(result, "__array__"):
        return None
    return np.asanyarray(result)


def _normalize_object(result: object) -> Result:
    """Normalize a number, an array-like, a model or an optimizer, and describe anything else."""
    if torch_support.is_module(result):
        return ModelState(_normalize_mapping(torch_support.extract_module_state(result)))
    if torch_support.is_optimizer(result):
        return ModelState(_normalize_mapping(torch_support.extract_optimizer_state(result)))
    array = _convert_to_array(result)
    if array is None:
        return OpaqueValue(DESCRIPTION_FORMAT.repr(result), result)
    return _normalize_array(array)


def _normalize_mapping[Key](mapping: Mapping[Key, object]) -> dict[str, Result]:
    """Normalize each value, and convert each key to a string."""
    return {str(key): normalize_result(value) for key, value in mapping.items()}


def _normalize_sequence(sequence: Sequence[object] | ValuesView[object]) -> Result:
    """Normalize each item, and stack the items if they are arrays of one shape."""
    if len(sequence) > MAX_ITEM_COUNT:
        return OversizedValue(f"a sequence of {len(sequence):,} items")
    items = [normalize_result(item) for item in sequence]
    shapes = {item.shape if isinstance(item, np.ndarray) else None for item in items}
    if None in shapes or len(shapes) > 1:
        return items
    return _normalize_array(np.array(items))


def _normalize_array(array: Array) -> Result:
    """Return a float copy of a numeric array, with NaN for its masked entries."""
    if array.size > MAX_ARRAY_SIZE:
        return OversizedValue(f"an array of shape {array.shape}")
    if array.dtype.kind == "c" and _is_nearly_real(array):
        array = array.real  # np.linalg.eig returns complex values for a real symmetric matrix
    if array.dtype.kind in "biuf":
        return np.asarray(np.ma.filled(array.astype(float), np.nan))
    if array.dtype.kind in "OU":
        return normalize_result(array.tolist())
    return OpaqueValue(str(array), array)


def _is_nearly_real(array: Array) -> bool:
    """Return whether the imaginary parts of a complex array are only rounding error."""
    limit = NEGLIGIBLE_IMAGINARY_FRACTION * _get_largest_magnitude(array)
    return bool((np.abs(array.imag) <= limit).all())


def _are_arrays_close(got: Array, expected: Array, tolerance: float) -> bool:
    """Return whether two arrays of one shape agree within relative `tolerance`."""
    if (got == expected).all():  # the usual case for an argument, and far faster than isclose
        return True
    zero_scale = ZERO_SCALE_FRACTION * _get_largest_magnitude(expected) or ALL_ZERO_SCALE
    matches = np.isclose(got, expected, tolerance, tolerance * zero_scale, equal_nan=True)
    return bool(matches.all())


def _get_largest_magnitude(array: Array) -> float:
    """Return the largest finite absolute value in `array`, or 0 if there is none."""
    return float(np.abs(array[np.isfinite(array)]).max(initial=0))
