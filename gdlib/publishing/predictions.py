"""Convert a prediction's Markdown task list into folds that reveal each option's explanation."""

import html
import re
from string import ascii_uppercase

OPTION = re.compile(r"^- \[(?P<mark>[ x])\] (?P<text>.+)\n(?P<reason>(?:  .+(?:\n|$))+)", re.M)
INSTRUCTION = "*Decide, then click your answer.*"


def render_prediction(markdown: str) -> tuple[str, list[str]]:
    """Return the question's Markdown, and an HTML `details` element for each option."""
    options = list(OPTION.finditer(markdown))
    question = OPTION.sub("", markdown).strip()
    correct_count = sum(option["mark"] == "x" for option in options)
    has_option_without_reason = re.search(r"^- \[", question, re.M)
    if correct_count != 1 or has_option_without_reason:
        raise ValueError(f"A prediction needs one [x], and a reason under each option:\n{markdown}")
    folds = list(map(_render_option, ascii_uppercase, options, strict=False))
    return f"**Predict.** {question} {INSTRUCTION}", folds


def _render_option(letter: str, option: re.Match[str]) -> str:
    """Return a fold with the option as its summary, and the verdict and reason inside."""
    text = html.escape(option["text"], quote=False)
    verdict = "✓ Yes." if option["mark"] == "x" else "✗ No."
    reason = " ".join(option["reason"].split())
    return (
        f"<details><summary><b>{letter}.</b> {text}</summary>\n\n"
        f"> **{verdict}** {reason}\n\n</details>"
    )
