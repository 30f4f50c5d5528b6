"""The result of `diagnose`, and its layout as text and HTML."""

import math
from dataclasses import dataclass, field

from ..support.markup import escape_text
from ..trace import Trace
from .rerun import Changes, repeat_run

BOX_STYLE = (
    "max-width:50em;padding:0.2em 1em;line-height:1.5;"
    "color:var(--jp-content-font-color1,inherit);"
    "background:var(--jp-cell-editor-background,transparent);"
)


@dataclass
class Finding:
    """One cause of what happened in a run.

    Attributes:
        cause: A short, stable name, such as "diverged".
        evidence: The facts that support it, one sentence or two each.
        advice: What to try next.
        changes: The advice as arguments of `gd.descend`. Empty when no argument helps.
        healthy: Whether this cause is no fault.
        trial_cost: The final cost of a run with `changes`. Infinite if none was made.
        heading: The title in the report, where it differs from `cause`.
    """

    cause: str
    evidence: list[str]
    advice: str
    changes: Changes = field(default_factory=Changes)
    healthy: bool = False
    trial_cost: float = math.inf
    heading: str | None = None


class Diagnosis:
    """What `gd.diagnose` returns. Print it, or leave it as the last line of a cell.

    Args:
        trace: The run that was examined, or None for a list of losses.
        findings: At least one finding, the root cause first.

    Attributes:
        findings: One `Finding` for each cause, the root cause first.
        causes: The short name of each finding.
        healthy: Whether no finding is a fault. False when the cause is "unclear".
        changes: The root cause's advice as arguments of `gd.descend`.
    """

    def __init__(self, trace: Trace | None, findings: list[Finding]) -> None:
        self.trace = trace
        self.findings = findings
        self.causes = [finding.cause for finding in findings]
        self.healthy = all(finding.healthy for finding in findings)
        self.changes = findings[0].changes

    def retry(self) -> Trace:
        """Run again with `changes` and the same seed.

        Returns:
            The new run. After standardising, its θ is in standardised units.

        Raises:
            ValueError: If `changes` is empty.
        """
        if not (self.trace and self.changes):
            root = self.findings[0]
            raise ValueError(f"There is no setting to change for {root.cause!r}. {root.advice}")
        return repeat_run(self.trace, self.changes)

    def __repr__(self) -> str:
        sections = []
        for index, finding in enumerate(self.findings):
            facts = "".join(f"- {fact}\n" for fact in finding.evidence)
            sections.append(f"{_format_title(index, finding)}\n{facts}Next: {finding.advice}")
        return "\n\n".join(sections)

    def _repr_html_(self) -> str:
        """Lay out the report as a box whose border shows whether the run is healthy."""
        sections = []
        for index, finding in enumerate(self.findings):
            title = escape_text(_format_title(index, finding))
            facts = "".join(f"<li>{escape_text(fact)}</li>" for fact in finding.evidence)
            sections.append(
                f'<div style="margin:0.5em 0"><strong>{title}</strong>'
                f'<ul style="margin:0.3em 0">{facts}</ul>'
                f"<strong>Next:</strong> {escape_text(finding.advice)}</div>"
            )
        border = f"border-left:4px solid var(--jp-{self._get_severity()}-color1,gray)"
        return f'<div class="gd-diagnosis" style="{BOX_STYLE}{border}">{"".join(sections)}</div>'

    def _get_severity(self) -> str:
        """Return the name of the Jupyter theme colour for this diagnosis."""
        if self.healthy:
            return "success"
        return "info" if self.causes == ["unclear"] else "warn"


def _format_title(index: int, finding: Finding) -> str:
    """Format the title of the finding at `index`, where 0 is the root cause."""
    label = "Diagnosis" if index == 0 else "Also"
    return f"{label}: {finding.heading or finding.cause}"
