"""Choose tick labels that can be read: at least two an axis, and none overlapping."""

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

MIN_LABEL_COUNT = 2
LABEL_GAP_CHARACTERS = 1.5
MIN_GROUPED_NUMBER = 1e4  # a linear axis that reaches this gets thousands separators
MAX_GROUPED_NUMBER = 1e10  # from here on, scientific notation is shorter


def adjust_ticks(ax: Axes, character_count: float) -> None:
    """Reformat the ticks of `ax`, along which `character_count` characters fit.

    Formatters and locators that the panel set explicitly are kept.
    """
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log" and axis.isDefault_majfmt:
            _adjust_log_ticks(axis)
        elif type(axis.get_major_formatter()) is ticker.ScalarFormatter:
            magnitude = max(abs(limit) for limit in axis.get_view_interval())
            if MIN_GROUPED_NUMBER <= magnitude < MAX_GROUPED_NUMBER:
                axis.set_major_formatter("{x:,.12g}")
    if isinstance(ax.xaxis.get_major_locator(), ticker.MaxNLocator):
        _thin_x_ticks(ax, character_count)


def get_tick_labels(axis: Axis) -> list[str]:
    """Return the labels of the major ticks within the limits of `axis`, without drawing them."""
    low, high = sorted(axis.get_view_interval())
    positions = [position for position in axis.get_majorticklocs() if low <= position <= high]
    return axis.get_major_formatter().format_ticks(positions)


def _adjust_log_ticks(axis: Axis) -> None:
    """Label a log axis with plain numbers, and add ticks if it spans less than two decades."""
    axis.set_major_formatter(_format_plain_number)
    axis.set_minor_locator(ticker.NullLocator())  # minor ticks take a third of the drawing time
    if not axis.isDefault_majloc:
        return
    for finer_locator in (ticker.LogLocator(subs=(1, 2, 5)), ticker.MaxNLocator(4)):
        if len(get_tick_labels(axis)) < MIN_LABEL_COUNT:
            axis.set_major_locator(finer_locator)


def _thin_x_ticks(ax: Axes, character_count: float) -> None:
    """Reduce the number of x ticks until their labels fit in `character_count` characters."""
    for bin_count in (6, 5, 4, 3, 2):
        labels = get_tick_labels(ax.xaxis)
        label_width = max(map(len, labels), default=0) + LABEL_GAP_CHARACTERS
        if len(labels) * label_width <= character_count:
            return
        ax.locator_params("x", nbins=bin_count)


def _format_plain_number(number: float, tick_index: float) -> str:
    """Format a tick as 0.01 or 1,000, which is easier to read than a power, and faster to draw."""
    return f"{number:,.10g}" if 1 <= number < MAX_GROUPED_NUMBER else f"{number:g}"
