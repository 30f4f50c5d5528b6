"""Say what happened in a run, why, and what to try.

`dispatch.py` holds the public function, and `losses.py` reads a bare loss curve. A trace is
analysed in three layers, which `causes.py` puts in order:

- `measurements.py` measures the run, using `probe.py` to explore its cost function;
- `trials.py` reruns it with changed arguments;
- in each `*_faults.py`, a `detect_*` function decides whether a cause applies, and a `describe_*`
  function reports it, with the shared sentences of `sentences.py`.
"""

from .dispatch import diagnose

__all__ = ["diagnose"]
