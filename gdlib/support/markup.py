"""Put users' text into a notebook's HTML, so that it stays text."""

import html


def escape_text(text: str) -> str:
    """Escape `text` so that neither the browser nor MathJax interprets it."""
    # MathJax would read what lies between two dollar signs as a formula, but not across tags.
    return html.escape(text).replace("$", "<span>$</span>")
