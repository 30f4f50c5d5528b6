"""Display or save a still figure."""

from pathlib import Path

from IPython import get_ipython
from IPython.display import display

from ..support.files import write_atomically
from .panel import Panel
from .scene import Scene

FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "webp")


def show(result: object, *panels: Panel, file: str | Path | None = None) -> None:
    """Display a still figure of `result`. Outside a notebook, print its alt text.

    Args:
        result: What the panels draw, such as a Trace. None draws only their backdrops.
        *panels: One to three panels, from left to right.
        file: A path at which to save the figure. Its suffix selects the format: `.png`, `.pdf`,
            `.svg`, `.jpg`, `.jpeg` or `.webp`.

    Raises:
        TypeError: If a built-in panel cannot draw `result`. The message says what it needs.
        ValueError: If `result` does not fit a panel's problem, or `file` has another suffix.
    """
    scene = Scene(panels, result)
    if file is not None:
        path = Path(file)
        file_format = _get_file_format(path)
        _validate_output_path(path)
        write_atomically(path, scene.render_file(result, file_format))
    if get_ipython():
        bundle = scene.build_mime_bundle(result)
        display(bundle.data, metadata=bundle.metadata, raw=True)
    elif file is None:
        scene.still(result)  # so that a script meets the errors that a notebook would
        print(scene.get_alt_text(), 'To see it outside a notebook, pass file="figure.png".')


def _get_file_format(path: Path) -> str:
    """Return the format that the suffix of `path` names. With no suffix, it is PNG."""
    file_format = path.suffix.removeprefix(".").lower() or "png"
    if file_format not in FORMATS:
        suffixes = ", ".join(f".{name}" for name in FORMATS)
        raise ValueError(f"file must end in one of {suffixes}, but got {path.name!r}.")
    return file_format


def _validate_output_path(path: Path) -> None:
    """Raise if `path` is a directory, or if its directory does not exist."""
    path = path.resolve()
    if path.is_dir():
        raise IsADirectoryError(f"file must name a file, but {path} is a directory.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"file cannot be saved: there is no directory {path.parent}.")
