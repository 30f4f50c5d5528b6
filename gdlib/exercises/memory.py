"""Keep small dicts across kernel restarts, in a hidden directory beside the notebooks."""

import json
import os
import uuid
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.parse import quote

from IPython import get_ipython
lazy from filelock import FileLock

from ..support.files import write_atomically

DIRECTORY_NAME = ".gdlib-progress"
DISABLING_VARIABLES = ("GDLIB_FORGET", "NBGRADER_EXECUTION")
LOCK_TIMEOUT_SECONDS = 10

_temporary_dicts: dict[str, dict[str, object]] = {}


class PersistentDict(MutableMapping[str, object]):
    """A dict of JSON values that saves each change to the file `path`.

    It holds what the file held when it was opened, plus its own changes. A change rewrites only
    its own key, so keys that other kernels have saved in the meantime survive.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: dict[str, object] = {}
        with suppress(OSError):  # an unreadable directory must not stop a check
            self._entries = self._read_file() or {}

    def __getitem__(self, key: str) -> object:
        return self._entries[key]

    def __setitem__(self, key: str, value: object) -> None:
        # This raises for a value that JSON cannot hold, before anything has changed.
        json_entry = json.loads(json.dumps({key: value}))
        self._entries[key] = value
        self._update_file(lambda entries: entries.update(json_entry))

    def __delitem__(self, key: str) -> None:
        del self._entries[key]
        self._update_file(lambda entries: entries.pop(str(key), None))

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __or__(self, other: dict[str, object]) -> dict[str, object]:
        return self._entries | other

    def __ior__(self, other: dict[str, object]) -> Self:
        self.update(other)
        return self

    def __repr__(self) -> str:
        return repr(self._entries)

    def copy(self) -> dict[str, object]:
        """Return the entries as a plain dict, which is not saved."""
        return self._entries.copy()

    def _read_file(self) -> dict[str, object] | None:
        """Return the saved entries, or None if the file holds anything but a JSON object."""
        try:
            entries = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return {}
        except ValueError, RecursionError:
            return None
        return entries if isinstance(entries, dict) else None

    def _update_file(self, change: Callable[[dict[str, object]], object]) -> None:
        """Apply `change` to the saved entries, atomically and while other kernels wait."""
        with suppress(OSError):  # a directory that cannot be written must not stop a check
            self.path.parent.mkdir(exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=LOCK_TIMEOUT_SECONDS):
                entries = self._read_file()
                if entries is None:
                    self._back_up_file()
                    entries = {}
                change(entries)
                write_atomically(self.path, json.dumps(entries).encode())

    def _back_up_file(self) -> None:
        """Rename a file of unknown format, so that saving does not destroy it, and say so."""
        backup_path = self.path.rename(self.path.with_suffix(f".{uuid.uuid4().hex[:8]}.bak"))
        print(
            f"{DIRECTORY_NAME}/{self.path.name} was not a JSON object, so a new file was started. "
            f"The old one is kept beside it as {backup_path.name}."
        )


def remembered(key: str) -> MutableMapping[str, object]:
    """Open a dict that this directory's notebooks get back after a restart.

    It is saved in `.gdlib-progress` at each change. Outside a notebook, under nbgrader, or if
    the variable `GDLIB_FORGET` is set, it lasts only as long as the process.

    Args:
        key: The dict's name.

    Returns:
        A dict for string keys and values that JSON can hold.
    """
    shell = get_ipython()
    is_disabled = any(variable in os.environ for variable in DISABLING_VARIABLES)
    if is_disabled or shell is None or not hasattr(shell, "kernel"):
        return _temporary_dicts.setdefault(key, {})
    return PersistentDict(Path(shell.starting_dir, DIRECTORY_NAME, f"{quote(key, safe='')}.json"))
