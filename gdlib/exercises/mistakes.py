"""Declare a mistake, and build the wrong versions of a reference answer that make it."""

import inspect
import linecache
import re
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import batched

from .trials import Attempt

type WrongVersion = Callable | edit | slip


class Mistake:
    """A named mistake, which an answer makes if it matches a wrong version on every case.

    Args:
        name: A short name, which the verdict shows as its title.
        advice: What the student should change.
        *wrong: Wrong versions of the answer. Each is an `edit`, a `slip` or a function.
        when: A test for a mistake that no wrong version captures: `when(attempt)` is true if the
            attempt makes it. A test that raises names nothing.
        vague: Whether to name this mistake only if nothing else fits.

    Attributes:
        name: The short name.
        advice: The advice.
        wrong: The wrong versions.
    """

    def __init__(
        self,
        name: str,
        advice: str,
        *wrong: WrongVersion,
        when: Callable[[Attempt], object] | None = None,
        vague: bool = False,
    ) -> None:
        if not (wrong or when):
            raise ValueError(f"The mistake {name!r} needs a wrong version of the function.")
        self.name = name
        self.advice = advice
        self.wrong = wrong
        self.when = when
        self.vague = vague


class edit:
    """A wrong version made by replacing text in the reference's source. `+` joins two edits.

    Args:
        *texts: Pairs of old and new text, as in `edit("np.mean", "np.sum")`. Every occurrence of
            the old text is replaced.
    """

    def __init__(self, *texts: str) -> None:
        if not texts or len(texts) % 2:
            raise ValueError(f"edit needs pairs of old and new text, but got {texts}.")
        self.texts = texts

    def __add__(self, other: edit) -> edit:
        return edit(*self.texts, *other.texts)

    def applied_to(self, source: str) -> str:
        """Make the replacements, in order.

        Args:
            source: The code to edit.

        Returns:
            The edited code.

        Raises:
            ValueError: If an old text is absent.
        """
        for old, new in batched(self.texts, 2, strict=True):
            if old not in source:
                raise ValueError(f"There is no {old!r} to edit in:\n{source}")
            source = source.replace(old, new)
        return source


@dataclass(frozen=True)
class slip:
    """A wrong version made by wrapping the right function. It suits any answer of one signature.

    Args:
        make: `make(right)` takes the right function, and returns the wrong one.
    """

    make: Callable[[Callable], Callable]


def build_mutant(reference: Callable, *versions: WrongVersion) -> Callable:
    """Apply the edits among `versions` to `reference`, then the slips. A function replaces it."""
    mutant = reference
    edits = [version for version in versions if isinstance(version, edit)]
    if edits:
        source = get_source(reference)
        for text_edit in edits:
            source = text_edit.applied_to(source)
        namespace = dict(reference.__globals__)
        execute_source(source, namespace)
        mutant = namespace[reference.__name__]
    for version in versions:
        if isinstance(version, slip):
            mutant = version.make(mutant)
        elif not isinstance(version, edit):
            mutant = version
    return mutant


@cache
def get_source(function: Callable) -> str:
    """Return the definition of `function`, without its decorators."""
    definition = textwrap.dedent(inspect.getsource(function))
    return re.sub(r"\A.*?^(?=def )", "", definition, flags=re.MULTILINE | re.DOTALL).rstrip()


def execute_source(source: str, namespace: dict[str, object]) -> None:
    """Execute `source` in `namespace`, so that `inspect` and tracebacks can find its lines."""
    filename = f"<gdlib {hash(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # two edits may clash
        exec(compile(source, filename, "exec"), namespace)
