"""Keep a later cell that reuses a variable's name from changing an earlier lab."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager

MISSING = sentinel("MISSING")


class GlobalsSnapshot:
    """The global variables of `function` at the time of construction, as a shallow copy."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._globals: dict[str, object] = getattr(function, "__globals__", {})
        # With the builtins, so that a later `max = 3` does not reach the lab either.
        self._saved = vars(builtins) | self._globals

    @contextmanager
    def restore_globals(self) -> Iterator[None]:
        """Give each global its saved value within the block, and its current one afterwards.

        The globals are changed in place, so that every function of the notebook sees them. What
        the block assigns to a saved name is kept for the next block.
        """
        current = self._globals.copy()
        visible = vars(builtins) | current
        rebound = {
            name: value
            for name, value in self._saved.items()
            if visible.get(name, MISSING) is not value
        }
        try:
            self._globals.update(rebound)
            yield
        finally:
            for name in self._saved.keys() & self._globals.keys():
                self._saved[name] = self._globals[name]
            for name in rebound:
                if name in current:
                    self._globals[name] = current[name]
                else:
                    self._globals.pop(name, None)
