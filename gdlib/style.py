"""The style of every figure. The colours are Okabe and Ito's, chosen for colour-blind readers.

Panels apply it automatically. For plain Matplotlib, call `plt.style.use(gd.style.RC)`. The point
and line styles are keyword arguments for `ax.plot`::

    ax.plot(x, y, **gd.style.DATA)

Attributes:
    RED, BLUE, GREEN, PINK, ORANGE, SKY, YELLOW, BLACK, GREY: Colours, as hexadecimal strings.
    CYCLE: The colours of successive lines.
    MARKERS: One marker for each colour of `CYCLE`, so that no run is known by its colour alone.
    METHODS: The colour of each optimization method, by its legend label, such as `"Adam"`.
    HEIGHT: The colormap of contour maps and surfaces. Low cost is pale, and high cost is dark.
    START: The style of the first point of a path.
    CURRENT: The style of the last point of a path.
    MINIMUM: The style of a minimum.
    DATA: The style of data points.
    GUIDE: The style of a dashed reference line.
    RC: The Matplotlib `rcParams` of the course.
"""

from pathlib import Path
from typing import Any

from cycler import cycler
from matplotlib import font_manager, rc_params_from_file
from matplotlib.colors import LinearSegmentedColormap

RED = "#D55E00"
BLUE = "#0072B2"
GREEN = "#009E73"
PINK = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
YELLOW = "#F0E442"
BLACK = "#1A1A1A"
GREY = "#7A7A7A"

CYCLE = [RED, BLUE, GREEN, PINK, ORANGE, SKY, BLACK]
MARKERS = "o^DvP<X"
HEIGHT = LinearSegmentedColormap.from_list("height", ["#FFFFFF", "#DDE6ED", "#A3B8C8"])

# The values are Any because each Matplotlib keyword has a type of its own.
_POINT: dict[str, Any] = {"linestyle": "none", "markeredgecolor": BLACK}
START: dict[str, Any] = _POINT | {
    "marker": "s",
    "markersize": 8,
    "color": "white",
    "zorder": 5,
    "label": "start",
}
MINIMUM: dict[str, Any] = _POINT | {
    "marker": "*",
    "markersize": 16,
    "color": YELLOW,
    "label": "minimum",
}
CURRENT: dict[str, Any] = _POINT | {"marker": "o", "markersize": 8, "color": RED, "zorder": 6}
DATA: dict[str, Any] = _POINT | {
    "marker": "o",
    "markersize": 4,
    "color": GREY,
    "markeredgewidth": 0,
    "alpha": 0.6,
}
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1.2}

# Colours repeat only between families of methods, which are seldom drawn together.
METHODS = {
    "batch descent": RED,
    "SGD": BLUE,
    "mini-batch": GREEN,
    "momentum": PINK,
    "Nesterov": SKY,
    "AdaGrad": ORANGE,
    "RMSProp": GREEN,
    "Adam": BLUE,
    "backtracking": GREEN,
    "Newton": BLUE,
}

_CHINESE_FONTS = ("Noto Sans CJK SC", "Microsoft YaHei", "Hiragino Sans GB")


def _select_fonts() -> list[str]:
    """Return DejaVu Sans, which lacks Chinese, and the first installed font that has it."""
    # Matplotlib warns about each listed font that is not installed.
    installed_fonts = font_manager.get_font_names()
    chinese_fonts = [name for name in _CHINESE_FONTS if name in installed_fonts]
    return ["DejaVu Sans", *chinese_fonts[:1]]


RC: dict[Any, Any] = {
    **rc_params_from_file(Path(__file__).with_suffix(".mplstyle"), use_default_template=False),
    "font.family": _select_fonts(),
    "axes.prop_cycle": cycler(color=CYCLE),
}
