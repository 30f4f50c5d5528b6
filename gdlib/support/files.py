"""Write files so that an interruption never leaves a partial one."""

import os
import shutil
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path`. If that fails, a file that was already there is left intact."""
    path = path.resolve()  # so that a symbolic link is followed, and not replaced
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        temporary_path.write_bytes(content)
        if path.exists():
            shutil.copymode(path, temporary_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_if_missing(path: Path, content: bytes) -> bool:
    """Create `path` and its directory unless it exists, and return whether it was created."""
    if os.path.lexists(path):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
    return True
