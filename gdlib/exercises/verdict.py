"""The notes and verdicts that a student reads."""

import html
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from IPython.display import display

from ..support.markup import escape_text

type Status = Literal["correct", "incorrect", "not attempted"]

STATUS_TITLES = {
    "correct": "✓ Correct",
    "incorrect": "✗ Not yet",
    "not attempted": "○ Not attempted",
}
STATUS_COLORS = {"correct": "#009E73", "incorrect": "#D55E00", "not attempted": "#8A8A8A"}
NOTE_COLOR = "#0072B2"


@dataclass(repr=False)
class Note:
    """A box of text in the notebook. Its meaning never depends on its color.

    Attributes:
        title: The heading.
        text: Plain text.
        code: Text to show in a monospaced font.
        color: The color of the left border.
        build_folds: Returns the notes to nest inside, collapsed. It is called only for display.
    """

    title: str
    text: str
    code: str = ""
    color: str = NOTE_COLOR
    build_folds: Callable[[], list[Note]] = field(default=list, compare=False)

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.title, self.text, self.code]))

    def _repr_html_(self) -> str:
        # Each fold holds the next, so that they open one at a time.
        folds = ""
        for fold in reversed(self.build_folds()):
            folds = (
                '<details><summary style="cursor: pointer; display: list-item">'
                f"{escape_text(fold.title)}</summary>{fold._render_body()}{folds}</details>"
            )
        return (
            f'<div style="border-left: 4px solid {self.color}; padding: 2px 12px">'
            f"<strong>{escape_text(self.title)}</strong>{self._render_body()}{folds}</div>"
        )

    def _render_body(self) -> str:
        """Return the text and the code as HTML."""
        body = f'<div style="white-space: pre-wrap">{escape_text(self.text)}</div>'
        if self.code:
            code = html.escape(self.code)
            body += f'<pre style="margin: 6px 0; white-space: pre-wrap">{code}</pre>'
        return body


class Verdict(Note):
    """The result of a check. It is true only if the answer is correct.

    Args:
        status: `"correct"`, `"incorrect"` or `"not attempted"`.
        advice: What to change, or the confirmation of a correct answer.
        mistake: The mistake's short name, or None if it is unknown.
        evidence: A failing input, with the expected and the actual result.

    Attributes:
        status: `"correct"`, `"incorrect"` or `"not attempted"`.
        mistake: The mistake's short name, or None if it is unknown.
        message: The advice and the evidence, as plain text.
    """

    def __init__(
        self, status: Status, advice: str, mistake: str | None = None, evidence: str = ""
    ) -> None:
        title = STATUS_TITLES[status]
        if mistake:
            title += f": {mistake}"
        super().__init__(title, advice, evidence, STATUS_COLORS[status])
        self.status = status
        self.advice = advice
        self.mistake = mistake
        self.evidence = evidence
        self.message = "\n".join(filter(None, [advice, evidence]))
        self.picture: Callable[[], None] | None = None  # called only for display

    def __bool__(self) -> bool:
        return self.status == "correct"

    def _ipython_display_(self) -> None:
        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)
        if self.picture:
            self.picture()


class NotRight(AssertionError):
    """What `Exercise.require` raises. The class report parses the first line of its message."""

    def __init__(self, exercise_name: str, verdict: Verdict) -> None:
        heading = f"{exercise_name} is {verdict.status}"
        if verdict.mistake:
            heading += f": {verdict.mistake}"
        super().__init__(f"{heading}.\n{verdict.advice}\n\n{verdict.evidence}".strip())

    def _render_traceback_(self) -> list[str]:
        """Show only the verdict in a notebook: no paths, and no line of a hidden test."""
        return str(self).splitlines()
