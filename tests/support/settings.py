"""Tell a lesson's settings, which its code or controls confirm, from results, which need claims."""

import ast

from .figures import find_figures

INSTRUCTIONS_PREFIX = "**Try it"
KINDS_WITH_STOPS = ("slider", "choice", "player")
# These lay out a plot, so a result that equals one of them does so by accident.
LAYOUT_KEYWORDS = {"xlim", "ylim", "figsize"}


def find_settings(passage, labs, tested_values):
    """Return the numbers that `passage` may state without a claim.

    They are the literals in the adjacent code, and the values at which claims ran a lab that the
    passage adjoins or names. A lab's instructions may also name any stop of its controls.

    Args:
        passage: A `Passage` of the lesson or its guide.
        labs: The lesson's labs, by name.
        tested_values: The numbers that claims passed to `Lesson.moved`, by the lab's name.
    """
    settings = set(find_number_literals(ast.parse(passage.adjacent_code)))
    for name, lab in labs.items():
        is_named = f"`{name}`" in passage.text
        if is_named or f"def {name}(" in passage.adjacent_code:
            settings.update(tested_values[name])
        if is_named and passage.text.startswith(INSTRUCTIONS_PREFIX):
            settings.update(find_stop_values(lab))
    return settings


def find_number_literals(node):
    """Yield each number that is written under the syntax tree `node`, with its sign."""
    match node:
        case ast.keyword(arg=name) if name in LAYOUT_KEYWORDS:
            return
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            yield -number
        case ast.Constant(value=int() | float() as number):
            yield number
        case _:
            for child in ast.iter_child_nodes(node):
                yield from find_number_literals(child)


def find_stop_values(lab):
    """Yield each number that the label of a stop shows, over all the controls of `lab`."""
    for control in lab.controls.values():
        if control.kind in KINDS_WITH_STOPS:
            for label in control.stops:
                yield from (figure.value for figure in find_figures(label))
