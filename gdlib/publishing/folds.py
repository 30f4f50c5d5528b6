"""Remove folds (HTML `details` elements), which hold answers, from Markdown."""

import re

# Matches only a fold that contains no other.
INNERMOST_FOLD = re.compile(r"<details\b(?:(?!<details\b).)*?</details\s*>", re.I | re.S)
OPTION_SUMMARY = re.compile(r"<details><summary>(<b>[A-Z]\.</b>.*?)</summary>", re.S)
FOLD_TAG = re.compile(r"</?details\b[^>\n]*>(?!`).*", re.I)  # but not one quoted as code


def remove_folds(markdown: str) -> str:
    """Return `markdown` without its folds. A prediction's option becomes a box to tick."""
    while INNERMOST_FOLD.search(markdown):
        markdown = INNERMOST_FOLD.sub(_replace_fold, markdown)
    if tag := FOLD_TAG.search(markdown):
        raise ValueError(
            f"{tag[0]!r} has no partner in its cell, so an answer could reach the students."
        )
    return markdown


def _replace_fold(fold: re.Match[str]) -> str:
    """Return the text that may be shown in place of `fold`."""
    option = OPTION_SUMMARY.match(fold[0])
    return f"☐ {option[1]}" if option else ""
