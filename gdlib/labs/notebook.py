"""Query the kernel and its front end, and close a cell's labs when the cell runs again."""

import asyncio
import gc
from dataclasses import dataclass, field
from typing import Any, Protocol

from IPython import get_ipython


class Closable(Protocol):
    """What `register_lab` needs of a lab."""

    def close(self) -> None:
        """Release all resources."""


@dataclass
class CellExecution:
    """The labs that one execution of a cell created."""

    request_id: str
    labs: list[Closable] = field(default_factory=list)


_last_execution_by_cell: dict[str, CellExecution] = {}


def get_event_loop() -> asyncio.AbstractEventLoop | None:
    """Return the kernel's running event loop, or None outside a kernel."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def is_jupyterlab() -> bool:
    """Return whether JupyterLab or Notebook 7 ran this cell. Only they list the deleted cells."""
    return "deletedCells" in _get_request().get("metadata", {})


def register_lab(lab: Closable) -> None:
    """Record that the running cell created `lab`, and close the labs of its previous execution.

    ipywidgets would otherwise keep their widgets until the kernel ends.
    """
    request = _get_request()
    if not request:
        return
    cell_id = request["metadata"].get("cellId") or request["content"].get("code", "")
    request_id = request["header"]["msg_id"]
    execution = _last_execution_by_cell.setdefault(cell_id, CellExecution(request_id))
    if execution.request_id != request_id:
        execution.request_id = request_id
        while execution.labs:
            execution.labs.pop().close()
        gc.collect()  # a figure holds megabytes in reference cycles
    execution.labs.append(lab)


def _get_request() -> dict[str, dict[str, Any]]:
    """Return the Jupyter message that the kernel is handling, or {} outside a kernel."""
    return getattr(get_ipython(), "parent_header", None) or {}
