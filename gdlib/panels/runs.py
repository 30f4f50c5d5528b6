"""Extract the runs from a result, and give each a label and a colour."""

from itertools import cycle
from typing import NamedTuple

from .. import style
from ..trace import Trace

METHOD_LABELS = {label.lower(): label for label in style.METHODS}


class Run(NamedTuple):
    """A trace, with its legend label and its colour."""

    label: str
    trace: Trace
    color: str


def get_runs(result: object) -> list[Run]:
    """Return the runs in a Trace, or in a dict of them by label. Other values hold none.

    Each run has its method's colour, unless two would then share one.
    """
    if isinstance(result, Trace):
        result = {get_method_label(result): result}
    if not isinstance(result, dict):
        return []
    traces = {str(label): trace for label, trace in result.items() if isinstance(trace, Trace)}
    colors = [style.METHODS.get(get_method_label(trace), style.BLACK) for trace in traces.values()]
    if len(set(colors)) < len(colors):
        colors = style.CYCLE
    return list(map(Run, traces.keys(), traces.values(), cycle(colors)))


def get_method_label(trace: Trace) -> str:
    """Return the name of the method that produced `trace`, such as "SGD" or "Adam"."""
    optimizer_name = getattr(trace.optimizer, "__name__", "optimizer")
    if optimizer_name != "gradient_descent":
        return METHOD_LABELS.get(optimizer_name, optimizer_name)
    if trace.batches is None:
        return "batch descent"
    return "SGD" if trace.batch_size == 1 else "mini-batch"
