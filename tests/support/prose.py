"""A lesson's text as passages, and the claims that cover the figures in them."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from .figures import find_figures

GENERATED_CELL_PREFIXES = ("| Part ", "That was **")
EXCERPT_RADIUS = 45


@dataclass
class Passage:
    """A Markdown cell of a lesson, or a section of a guide.

    Attributes:
        text: Its Markdown.
        adjacent_code: The code cells directly before and after the run of Markdown that it is in.
    """

    text: str
    adjacent_code: str = ""

    @cached_property
    def figures(self):
        return find_figures(self.text)

    def find_missing(self, numbers):
        """Return those of `numbers` that none of this passage's figures matches."""
        return [
            number
            for number in numbers
            if not any(figure.matches(number) for figure in self.figures)
        ]

    def get_excerpt(self, figure):
        """Return the text around `figure`."""
        return self.text[max(0, figure.start - EXCERPT_RADIUS) : figure.start + EXCERPT_RADIUS]


def split_notebook(notebook):
    """Return a passage for each Markdown cell. A prediction's options join their question."""
    runs = [list(run) for _, run in groupby(notebook.cells, lambda cell: cell.cell_type)]
    passages = []
    for index, run in enumerate(runs):
        if run[0].cell_type != "markdown":
            continue
        nearby_cells = [cell for other in runs[max(0, index - 1) : index + 2] for cell in other]
        code = "\n".join(cell.source for cell in nearby_cells if cell.cell_type == "code")
        for cell in run:
            if "option" in cell.metadata.get("tags", []):
                passages[-1].text += "\n\n" + cell.source
            elif not cell.source.startswith(GENERATED_CELL_PREFIXES):
                passages.append(Passage(cell.source, code))
    return passages


def split_guide(markdown):
    """Return a passage for each second-level section."""
    return [Passage(section) for section in re.split(r"^(?=## )", markdown, flags=re.MULTILINE)]


class Prose:
    """The passages of one document, and the figures in them that claims have covered so far."""

    def __init__(self, name, passages):
        self.name = name
        self.passages = passages
        self.claimed_figures = set()

    def says(self, *values):
        """Assert that one passage states all of `values`, and mark those figures as claimed.

        An array counts as its items.
        """
        assert not any(isinstance(value, str) for value in values), "Pass numbers, not wording."
        numbers = [float(number) for value in values for number in np.ravel(value)]
        assert numbers, "Pass at least one number."
        fewest_missing = numbers
        for passage in self.passages:
            missing = passage.find_missing(numbers)
            fewest_missing = min(fewest_missing, missing, key=len)
            if not missing:
                self.claimed_figures.update(
                    figure for figure in passage.figures if any(map(figure.matches, numbers))
                )
        assert not fewest_missing, (
            f"{self.name} has no passage with all of {numbers}. The closest lacks {fewest_missing}."
        )

    given = says

    def describe_unclaimed_results(self, get_settings):
        """Return a line for each figure that is not claimed, not notation and not a setting.

        Args:
            get_settings: A function from a passage to the numbers that are settings in it.
        """
        lines = []
        for passage in self.passages:
            settings = get_settings(passage)
            for figure in passage.figures:
                is_setting = any(map(figure.equals, settings))
                if not (figure in self.claimed_figures or figure.is_notation or is_setting):
                    lines.append(f"{self.name}: {figure.text} in {passage.get_excerpt(figure)!r}")
        return lines
