"""Run a lesson's source in this process, so that tests can reach its variables and labs."""

import contextlib
import io
import linecache
import warnings
from collections import defaultdict
from functools import cache, partial
from numbers import Real

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

from gdlib.labs.lab import Lab
from gdlib.publishing.editions import remove_answers
from gdlib.publishing.source import read_source

from . import ROOT
from .prose import Prose, split_guide, split_notebook
from .settings import find_settings

NOTEBOOKS = ROOT / "notebooks"
# Each lesson's source directory, by its two-digit number.
SOURCES = {
    path.parent.name[:2]: path.parent for path in sorted(NOTEBOOKS.glob("source/*/lesson.py"))
}
TORCH_LESSONS = [
    number
    for number, directory in SOURCES.items()
    if 'needs="torch"' in (directory / "lesson.py").read_text()
]


def get_lesson_parameters(slow=()):
    """Return each lesson's number as a test parameter, marked if it needs PyTorch or is `slow`."""
    parameters = []
    for number in SOURCES:
        marks = []
        if number in TORCH_LESSONS:
            marks.append(pytest.mark.torch)
        if number in slow:
            marks.append(pytest.mark.slow)
        parameters.append(pytest.param(number, marks=marks))
    return parameters


class Lesson:
    """A notebook after Run All. Any other attribute is the notebook's variable of that name.

    Attributes:
        cells: The notebook's cells.
        code: The source of each code cell.
        prose: All the Markdown, with single spaces between words.
        text: The Markdown, as the `Prose` that `says` and `given` check.
        guide: The instructor's guide, as a `Prose`.
        variables: The notebook's globals.
        labs: Its labs, by name.
        first_pictures: What each lab drew when its cell ran, by name.
    """

    def __init__(self, notebook, guide=""):
        self.cells = notebook.cells
        self.code = [cell.source for cell in self.cells if cell.cell_type == "code"]
        markdown = " ".join(cell.source for cell in self.cells if cell.cell_type == "markdown")
        self.prose = " ".join(markdown.split())
        self.text = Prose("The lesson", split_notebook(notebook))
        self.guide = Prose("The guide", split_guide(guide))
        self.variables = {"__name__": "__main__"}
        self.labs = {}
        self.first_pictures = {}
        self._tested_values = defaultdict(set)
        matplotlib.use("agg")
        with matplotlib.rc_context(), contextlib.redirect_stdout(io.StringIO()):
            for index, source in enumerate(self.code):
                self._run_cell(source, filename=f"<cell {id(self)}-{index}>")
                self._record_labs()
        plt.close("all")

    def _run_cell(self, source, filename):
        # The checker reads an answer's source, as it can in a kernel.
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        with warnings.catch_warnings(action="error"):
            warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
            exec(compile(source, filename, "exec"), self.variables)

    def _record_labs(self):
        for name, value in self.variables.items():
            if not isinstance(value, Lab):
                continue
            if name not in self.labs:
                self.labs[name] = value
                self.first_pictures[name] = value.picture
            assert self.labs[name] is value, f"Two labs are called {name}."

    def __getattr__(self, name):
        try:
            return self.variables[name]
        except KeyError:
            raise AttributeError(name) from None

    def says(self, *values):
        """Assert that one Markdown cell states all of the computed `values`."""
        self.text.says(*values)

    given = says

    def moved(self, lab, **values):
        """Return the result of the lab named `lab`, with controls at `values` or their defaults."""
        live_lab = self.labs[lab]
        defaults = {name: control.default for name, control in live_lab.controls.items()}
        live_lab.set(**(defaults | values))
        assert live_lab.error is None, live_lab.status
        for value in values.values():
            self._tested_values[lab].update(v for v in np.ravel(value) if isinstance(v, Real))
        return live_lab.result

    def describe_unclaimed_results(self):
        """Return a line for each result in the lesson or its guide that no claim has covered."""
        get_settings = partial(find_settings, labs=self.labs, tested_values=self._tested_values)
        return [
            *self.text.describe_unclaimed_results(get_settings),
            *self.guide.describe_unclaimed_results(get_settings),
        ]


@cache
def run_lesson(number, student=False):
    """Return the `Lesson` with this number, run once per process. `student` removes the answers."""
    notebook = read_source(SOURCES[number])
    if student:
        notebook = remove_answers(notebook)
    return Lesson(notebook, guide=(SOURCES[number] / "guide.md").read_text())
