"""Bind a case to the reference's parameters, and copy its arguments for each call."""

import copy
import inspect
from collections.abc import Callable, Iterable
from functools import partial
from types import BuiltinMethodType, CellType, FunctionType, ModuleType
from typing import Any, cast

lazy import torch

from .torch_support import is_tensor

type Case = dict[str, object]


def bind_case(reference: Callable, arguments: object, index: int) -> Case:
    """Return `arguments` by parameter name, or raise ValueError if they cannot be a case."""
    signature = inspect.signature(reference)
    subject = f"cases[{index}] of the exercise {reference.__name__}{signature}"
    if not isinstance(arguments, tuple | list):
        raise ValueError(
            f"{subject} must be a tuple of arguments, but its type is "
            f"{type(arguments).__name__}. A single argument needs a trailing comma: (x,)."
        )
    try:
        bound_arguments = signature.bind(*arguments).arguments
    except TypeError as error:
        raise ValueError(
            f"{subject} has length {len(arguments)}, which does not fit the signature: {error}. "
            "Each case is a tuple with one value for each positional parameter."
        ) from None
    case: Case = {}
    for name, value in bound_arguments.items():
        if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
            case |= {f"{name}[{position}]": item for position, item in enumerate(value)}
        else:
            case[name] = value
    for name, value in case.items():
        try:
            CaseCopy({name: value})
        except (TypeError, RuntimeError, copy.Error) as error:
            raise ValueError(
                f"{subject} has an argument {name} that cannot be copied, and every call needs "
                "its own. Build it in observe instead, or detach() a computed tensor. "
                f"The copy failed with: {error}"
            ) from None
    return case


def list_observed_variables(observe: Callable | None) -> list[object]:
    """Return the closure cells and the global lists, dicts and sets that `observe` uses.

    A function in a case may record its calls there, so its copy must keep writing to them.
    """
    if not inspect.isfunction(observe):
        return []
    global_values = [observe.__globals__.get(name) for name in observe.__code__.co_names]
    containers = [value for value in global_values if isinstance(value, list | dict | set)]
    return [*(observe.__closure__ or ()), *containers]


class CaseCopy:
    """A deep copy of a case that preserves aliasing, such as that of a model and its optimizer.

    Unlike `copy.deepcopy` alone, it copies closures, built-in bound methods and the gradients of
    parameters. Global variables that a function refers to are not copied.

    Args:
        case: The arguments to copy.
        shared_values: Arguments to pass on without copying.
        shared_variables: Closure cells, or contents of cells, that copied closures keep using.

    Attributes:
        arguments: The copies, by parameter name.
        tensors: Every tensor among them, however deeply nested.
    """

    def __init__(
        self,
        case: Case,
        shared_values: Iterable[object] = (),
        shared_variables: Iterable[object] = (),
    ) -> None:
        self._shared_variable_ids = set(map(id, shared_variables))
        # This is deepcopy's memo, which maps the id of each original to its copy.
        self._memo: dict[int, Any] = {id(value): value for value in shared_values}
        self._original_callables: dict[int, object] = {}  # by the id of the copy
        self.arguments = {name: self._copy_value(value) for name, value in case.items()}
        self.tensors: list[torch.Tensor] = []
        # deepcopy lists the originals under the memo's own id.
        for original in list(self._memo.get(id(self._memo), [])):
            if is_tensor(original):
                tensor = self._memo[id(original)]
                if original.grad is not None and tensor.grad is None:
                    tensor.grad = original.grad.detach().clone()
                self.tensors.append(tensor)

    def get_original_callable(self, value: object) -> object | None:
        """Return the callable of which `value` is the copy, or None."""
        return self._original_callables.get(id(value))

    def _copy_value(self, value: object) -> object:
        """Return the copy of `value`, which is made only once."""
        duplicate = self._memo[id(value)] if id(value) in self._memo else self._create_copy(value)
        if callable(value):
            self._original_callables[id(duplicate)] = value
        return duplicate

    def _create_copy(self, value: object) -> object:
        """Copy `value` in the way that its type needs."""
        if isinstance(value, ModuleType):
            return value
        if isinstance(value, FunctionType) and value.__closure__:
            return self._copy_closure(value, value.__closure__)
        if isinstance(value, BuiltinMethodType) and isinstance(value.__self__, list | dict | set):
            return getattr(self._copy_value(value.__self__), value.__name__)
        if type(value) in (list, tuple, dict, partial):
            return self._copy_container(value)
        return copy.deepcopy(value, self._memo)

    def _copy_container(self, container: object) -> object:
        """Copy a list, tuple, dict or partial, with `_copy_value` for its items."""
        if isinstance(container, list):
            items: list[object] = []
            self._memo[id(container)] = items  # before the items, which may refer to the list
            items.extend(self._copy_value(item) for item in container)
        elif isinstance(container, dict):
            entries: dict[object, object] = {}
            self._memo[id(container)] = entries
            for key, item in container.items():
                entries[self._copy_value(key)] = self._copy_value(item)
        elif isinstance(container, tuple):
            self._memo[id(container)] = tuple(self._copy_value(item) for item in container)
        elif isinstance(container, partial):
            function = cast(Callable, self._copy_value(container.func))
            positional = [self._copy_value(item) for item in container.args]
            keywords = {key: self._copy_value(item) for key, item in container.keywords.items()}
            self._memo[id(container)] = partial(function, *positional, **keywords)
        return self._memo[id(container)]

    def _copy_closure(self, function: FunctionType, cells: tuple[CellType, ...]) -> FunctionType:
        """Copy `function` together with the variables that it captured."""
        for cell in cells:
            if cell == CellType() or self._shared_variable_ids & {id(cell), id(cell.cell_contents)}:
                self._memo[id(cell)] = cell  # it is unassigned, or shared on purpose
        uncopied_cells = [cell for cell in cells if id(cell) not in self._memo]
        for cell in uncopied_cells:
            self._memo[id(cell)] = CellType()
        duplicate = FunctionType(
            function.__code__,
            function.__globals__,
            function.__name__,
            function.__defaults__,
            tuple(self._memo[id(cell)] for cell in cells),
            function.__kwdefaults__,
        )
        duplicate.__doc__ = function.__doc__
        self._memo[id(function)] = duplicate  # before the cells, which may refer to the function
        vars(duplicate).update(copy.deepcopy(vars(function), self._memo))
        for cell in uncopied_cells:
            self._memo[id(cell)].cell_contents = self._copy_value(cell.cell_contents)
        return duplicate
