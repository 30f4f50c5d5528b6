"""What panels draw and refuse, and the layout and SVG of their figure."""

import itertools
import re
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.path import Path

import gdlib as gd
from gdlib.panels.clipping import clamp_path
from gdlib.panels.scene import Scene

PENGUINS = gd.LeastSquares(*gd.data.penguins())
RUN = gd.descend(PENGUINS, (0, -1), 0.1, 5)
pytestmark = pytest.mark.filterwarnings("error")


def test_a_thinned_contour_stays_on_its_circle():
    a, b = np.meshgrid(*[np.linspace(-1, 1, 400)] * 2)
    circle = lambda ax: ax.contour(a, b, np.hypot(a, b), [0.5], colors="#123456")  # noqa: E731
    scene = Scene([gd.Panel(backdrop=circle)], None)
    path = re.search(r'<path d="m([^"]+)"[^>]*#123456', scene.backdrop)[1]
    points = np.array(re.findall(r"-?[\d.]+", path), float).reshape(-1, 2).cumsum(axis=0)
    points[:, 1] = scene.figure.bbox.height - points[:, 1]
    corners = scene.axes[0].transData.inverted().transform(points)
    middles = (corners[1:] + corners[:-1]) / 2
    assert len(corners) < 200, "Matplotlib's contour has 800."
    assert np.hypot(*np.vstack([corners, middles]).T) == pytest.approx(0.5, abs=0.003)


@pytest.mark.parametrize("hook", ["draw", "backdrop"])
@pytest.mark.parametrize("kind", ["plot", "scatter", "fill_between", "bar", "errorbar"])
def test_the_legend_follows_a_change_of_colour(kind, hook):
    def draw_colour(ax, colour):
        getattr(ax, kind)([0, 1], [0, 1], color=colour, label="mine")

    panel = gd.Panel(draw_colour) if hook == "draw" else gd.Panel(backdrop=draw_colour, subject=str)
    colours = ["#123456", "#abcdef"]
    lab = gd.lab(panel, colour=gd.choice(colours))(lambda colour: colour)
    for colour in colours * 2:
        lab.set(colour=colour)
        assert [candidate for candidate in colours if candidate in lab.picture.frame] == [colour]


@pytest.mark.parametrize("extra", ["nothing", "long ticks", "a note", "a colour bar"])
def test_a_later_backdrop_is_laid_out_as_if_it_were_the_first(extra):
    def backdrop(ax, subject):
        ax.set_yticks([0, 1], ["low", "very, very high" if subject == "long ticks" else "high"])
        if subject == "a note":
            ax.text(1.05, 0.5, "beside the axes", transform=ax.transAxes)
        if subject == "a colour bar":
            ax.figure.colorbar(ax.scatter([0], [0], c=[1]))

    panels = [gd.Panel(backdrop=backdrop, subject=str, xlim=(0, 1), ylim=(0, 1))] * 2
    for first, second in [("plain", extra), (extra, "plain")]:
        later = Scene(panels, second, Scene(panels, first))
        alone = Scene(panels, second)
        for one, other in zip(later.figure.axes, alone.figure.axes, strict=True):
            assert one.get_position().bounds == pytest.approx(other.get_position().bounds)


@given(st.text(st.characters(codec="ascii") | st.sampled_from("α²"), max_size=12))
def test_any_label_leaves_the_picture_well_formed(label):
    with warnings.catch_warnings(action="ignore"):  # no font has a control character
        parts = ElementTree.fromstring(LABEL_SCENE.render_frame(label)).iter()
    assert {part.tag.split("}")[1] for part in parts} <= {"svg", "g", "text"}


LABEL_SCENE = Scene([gd.Panel(lambda ax, label: ax.text(0, 0, label, parse_math=False))], "")


def get_visible_labels(axis):
    low, high = sorted(axis.get_view_interval())
    return [t.label1 for t in axis.get_major_ticks() if low <= t.get_loc() <= high]


@pytest.mark.parametrize(
    "limits", [(1e5, 9e5), (-3e7, 2e8), (2000, 2024), (0, 3e-4), (1e4, 1.01e4)]
)
def test_long_numbers_stay_apart(limits):
    scene = Scene([gd.Panel(xlim=limits)] * 3, None)
    scene.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in get_visible_labels(scene.axes[0].xaxis)]
    assert len(boxes) >= 2 and all(a.x1 + 3 < b.x0 for a, b in itertools.pairwise(boxes))


@pytest.mark.parametrize("limits", [(0.3, 2.8), (0.61, 0.69), (2e5, 9e5), (1e-9, 1e3)])
def test_a_log_axis_has_several_labels(limits):
    scene = Scene([gd.CostCurve(ylim=limits)], None)
    scene.figure.canvas.draw()
    assert len({label.get_text() for label in get_visible_labels(scene.axes[0].yaxis)}) >= 2


def test_fit_draws_a_curve_of_ones_own():
    def model(theta, x):
        return theta[0] * x / (theta[1] + x)

    x = np.linspace(0.1, 2, 9)
    curve = gd.Function(lambda t, x, y: np.mean((model(t, x) - y) ** 2), data=(x, model([3, 1], x)))
    panel = gd.Fit(curve, model=model)
    (ax,) = Scene([panel], None).axes
    panel.draw_result(ax, [2, 1])
    across, up = ax.lines[-1].get_data()
    assert up == pytest.approx(2 * across / (1 + across))
    with pytest.raises(ValueError, match="model="):
        gd.show([2, 1], gd.Fit(curve))


def test_chinese_labels_get_the_chinese_font():
    if "Noto Sans CJK SC" not in font_manager.get_font_names():
        pytest.skip("Matplotlib finds no Noto Sans CJK SC.")
    assert gd.style.RC["font.family"] == ["DejaVu Sans", "Noto Sans CJK SC"]
    gd.show(None, gd.Panel(title="学习率"))  # a missing glyph would warn


BOWL = gd.Function(lambda theta: (theta**2).sum())  # it takes any number of parameters
SWEEP = gd.descend(PENGUINS, (0, 0), np.linspace(0.01, 0.1, 100), 2)


@pytest.mark.parametrize(
    ("result", "panel", "message"),
    [
        ([3, 2, 1], gd.CostCurve(), "CostCurve draws a Trace"),
        ({"mine": RUN.costs}, gd.CostCurve(), "CostCurve draws a Trace"),
        ([RUN, RUN], gd.CostCurve(), "dict of them"),
        ([RUN, RUN], gd.Contours(PENGUINS), "dict of them"),
        ("text", gd.Profile(BOWL), "Profile draws a Trace"),
        ({"mine": (1, 2)}, gd.Fit(PENGUINS), "Fit draws a Trace"),
        ((1, 2), gd.Contours(), "Contours needs a problem"),
        ((1, 2), gd.Fit(), "Fit needs a problem"),
        ((1, 2), gd.Surface(draw=print), "Surface needs a problem"),
        ([1, 2, 3, 4], gd.Contours(PENGUINS), r"got shape \(4,\)"),
        (RUN.thetas.T, gd.Surface(PENGUINS), r"got shape \(2, 6\)"),
        (RUN.thetas, gd.Profile(BOWL), r"got shape \(6, 2\)"),
        (SWEEP.thetas, gd.Contours(PENGUINS), r"got shape \(3, 100, 2\)"),
        (SWEEP.theta, gd.Fit(PENGUINS), "Fit draws one theta"),
        (SWEEP, gd.Fit(), "not a sweep"),
        (SWEEP, gd.Contours(), "not a sweep"),
        (gd.descend(BOWL, (1, 2, 3), 0.1, 2), gd.Contours(), "this run has 3"),
        (RUN, gd.Profile(BOWL), "this run has 2"),
        (1, gd.Profile(gd.Function(lambda theta: np.nan)), "no finite cost"),
    ],
)
def test_a_panel_says_what_it_needs(result, panel, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gd.show(result, panel)


def test_a_panel_refuses_a_result_in_place_of_its_problem():
    with pytest.raises(TypeError, match="problem must be"):
        gd.Contours(RUN)


def test_a_lab_reports_a_later_result_that_cannot_be_drawn():
    lab = gd.lab(gd.CostCurve(), result=gd.choice({"run": RUN, "costs": RUN.costs}))(
        lambda result: result
    )
    lab.set(result="costs")
    assert "CostCurve draws a Trace" in lab.status


@pytest.mark.parametrize("theta", [(1, 2), [[1, 2]], [[1], [2]]])
def test_a_theta_may_be_flat_a_row_or_a_column(theta):
    scene = Scene([gd.Contours(PENGUINS), gd.Fit(PENGUINS)], theta)
    assert scene.render_frame(theta) == scene.render_frame(np.array([1.0, 2.0]))


def test_costs_that_are_all_zero_are_within_the_axes():
    (ax,) = Scene([gd.CostCurve()], gd.descend(BOWL, 0, 0.1, 3)).axes
    low, high = ax.get_ylim()
    assert low <= 0 < high


COORDINATES = st.integers(-30, 30) | st.integers(-(10**7), 10**7)


@given(st.lists(st.tuples(COORDINATES, COORDINATES), min_size=3, max_size=6))
def test_clamping_a_polygon_keeps_its_fill_within_the_limit(corners):
    polygon = Path(np.array([*corners, corners[0]], float), closed=True)
    clamped = Path(*clamp_path(polygon.vertices, polygon.codes, limit=10))
    points = np.random.default_rng(0).uniform(-10, 10, (200, 2))
    assert abs(clamped.vertices).max() <= 10
    assert np.array_equal(clamped.contains_points(points), polygon.contains_points(points))


@given(st.lists(st.lists(st.tuples(COORDINATES, COORDINATES), min_size=3, max_size=5), max_size=2))
def test_clamping_open_subpaths_keeps_their_fill(subpaths):
    subpaths = [[(-(10**7), 0), (0, 5), (10**5, 10**4)], *subpaths]
    path = Path.make_compound_path(*map(Path, subpaths))
    clamped = Path(*clamp_path(path.vertices, path.codes, limit=10))
    points = np.random.default_rng(0).uniform(-10, 10, (200, 2))
    polygons = clamped.to_polygons(closed_only=False)
    for corners, polygon in zip(subpaths, polygons, strict=True):
        expected = Path(corners).contains_points(points)
        assert np.array_equal(Path(polygon).contains_points(points), expected)


def test_the_closing_edge_of_an_open_path_gets_no_stroke():
    path = Path([(-1000, -100), (0, 1000), (1000, 100)], [Path.MOVETO, Path.LINETO, Path.LINETO])
    vertices, codes = clamp_path(path.vertices, path.codes, limit=10)
    assert vertices[[0, -1]] == pytest.approx(np.array([(-10, -1), (10, 1)]))
    assert Path.CLOSEPOLY not in codes
    midpoints = (vertices[:-1] + vertices[1:]) / 2
    assert abs(midpoints).max(axis=1) == pytest.approx(10)


@pytest.mark.parametrize("distance", [1e4, 1e12, 1e100])
def test_an_edge_to_a_far_vertex_keeps_its_slope(distance):
    def draw_wedge(ax, _result):
        ax.fill([0, distance, distance], [0, distance / 10, 0])

    scene = Scene([gd.Panel(draw_wedge, xlim=(0, 9), ylim=(0, 9))], 0)
    path_data = re.search(r'<path d="m([^"]+)z"', scene.render_frame(0))[1]
    points = np.array(path_data.split(), float).reshape(-1, 2).cumsum(axis=0)
    points[:, 1] = scene.figure.bbox.height - points[:, 1]
    x, y = scene.axes[0].transData.inverted().transform(points[1])
    assert y / x == pytest.approx(0.1, rel=1e-3)
