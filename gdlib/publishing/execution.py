"""Execute a submission so that one runaway cell costs neither its other marks nor the grader."""

from collections import Counter
from typing import override

from jupyter_client import KernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbconvert.exporters import ResourcesDict
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute
from traitlets import Integer

MAX_KERNEL_RESTARTS = 5
MAX_OUTPUT_CHARACTERS_PER_CELL = 2_000_000
MAX_ERROR_CHARACTERS = 10_000


class ExecuteWithRecovery(Execute):
    """Run a notebook again in a new kernel, without a cell that killed or blocked the last one."""

    # With nbclient's 4 seconds, a busy machine would look like a blocked kernel.
    iopub_timeout = Integer(30, help="Seconds to wait for a cell's last output.").tag(config=True)

    @override
    def preprocess(
        self,
        nb: NotebookNode,
        resources: ResourcesDict | None = None,
        km: KernelManager | None = None,
    ) -> tuple[NotebookNode, ResourcesDict]:
        """Execute `nb`. Raise if more than `MAX_KERNEL_RESTARTS` cells stop the kernel."""
        self._fatal_cell_indices: set[int] = set()
        while True:
            self._running_index: int | None = None
            self._output_sizes: Counter[int] = Counter()
            try:
                return super().preprocess(nb, resources, km)
            except (DeadKernelError, CellTimeoutError) as error:
                is_out_of_restarts = len(self._fatal_cell_indices) == MAX_KERNEL_RESTARTS
                if self._running_index is None or is_out_of_restarts:
                    raise
                self.log.warning("Cell %d stopped the kernel; skipping it", self._running_index)
                self._fatal_cell_indices.add(self._running_index)
                _record_kernel_failure(nb.cells[self._running_index], error)

    @override
    def preprocess_cell(
        self, cell: NotebookNode, resources: ResourcesDict, index: int
    ) -> tuple[NotebookNode, ResourcesDict]:
        """Execute `cell`, unless it stopped an earlier kernel."""
        if index in self._fatal_cell_indices:
            return cell, resources
        self._running_index = index
        return super().preprocess_cell(cell, resources, index)

    @override
    def on_cell_executed(self, **kwargs: NotebookNode) -> None:
        """Attribute `exit()` to its own cell; the kernel would stop during a later one."""
        payloads = kwargs["execute_reply"]["content"].get("payload", [])
        if any(payload.get("source") == "ask_exit" for payload in payloads):
            raise DeadKernelError("The cell called exit()")
        super().on_cell_executed(**kwargs)

    @override
    def output(
        self, outs: list[NotebookNode], msg: NotebookNode, display_id: str | None, cell_index: int
    ) -> NotebookNode | None:
        """Store an output message, unless the cell has exceeded its limit. Errors always count."""
        content = msg["content"]
        if msg["msg_type"] == "error":
            content["evalue"] = content["evalue"][:MAX_ERROR_CHARACTERS]
        else:
            self._output_sizes[cell_index] += len(str(content))
            if self._output_sizes[cell_index] > MAX_OUTPUT_CHARACTERS_PER_CELL:
                return None
        return super().output(outs, msg, display_id, cell_index)


def _record_kernel_failure(cell: NotebookNode, error: DeadKernelError | CellTimeoutError) -> None:
    """Replace the outputs of `cell` with an error that says how it stopped the kernel."""
    if isinstance(error, DeadKernelError):
        message = "The kernel died while this cell ran, by a crash, an exit or a lack of memory."
    else:
        message = "This cell ran past the time limit, and could not be interrupted."
    cell.outputs = [new_output("error", ename=type(error).__name__, evalue=message, traceback=[])]
    cell.execution_count = cell.execution_count or 1  # the report reads None as "not graded"
