"""Labs without a browser, and proof that the checks on the lessons' labs can fail."""

import gc
import io
import warnings
import zlib

import ipywidgets
import numpy as np
import pytest
from PIL import Image

import gdlib as gd
from gdlib.labs import lab as lab_module
from tests.support.lab_checks import check_controls, check_unchanged

PENGUINS = gd.LeastSquares(*gd.data.penguins())
pytestmark = pytest.mark.filterwarnings("error")


def build_dot_lab(function, **keywords):
    panel = gd.Panel(lambda ax, x: ax.plot(x, 0, "o"), xlim=(-1, 9))
    return gd.lab(panel, x=gd.slider(0, 4, 1), **{"status": lambda x: "fine"} | keywords)(function)


def build_descent_lab(*panels, **keywords):
    @gd.lab(*panels, lr=gd.log_slider(0.01, 1e300, 0.1), start=gd.click(0, -1))
    def lab(lr, start):
        return gd.descend(PENGUINS, start, lr, 40, **keywords)

    return lab


def test_the_checks_pass_a_sound_lab():
    lab = build_dot_lab(lambda x: x)
    first = lab.picture
    check_controls(lab)
    check_unchanged(lab, first)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: 1 / (x - 4), "x = 4 fails"),
        (lambda x: x if x else warnings.warn("zero", stacklevel=1) or x, "x = 0 warns"),
        (lambda x: 1, "x changes nothing"),
    ],
)
def test_the_control_check_can_fail(function, message):
    with pytest.raises(AssertionError, match=message):
        check_controls(build_dot_lab(function))


def test_the_reuse_check_can_fail():
    shift = [0]
    lab = build_dot_lab(lambda x: x + shift[0])
    shift[0] = 3
    with pytest.raises(AssertionError, match="no longer draws"):
        check_unchanged(lab, lab.picture)


def test_a_lab_keeps_the_variables_that_its_cell_saw():
    notebook = {}
    exec("shift = 1\ndef moved(x): return x + shift\ndef function(x): return moved(x)", notebook)
    lab = build_dot_lab(notebook["function"])
    notebook["shift"] = 5
    lab.set(x=2)
    assert lab.result == 3


def test_labs_that_share_a_panel_and_a_control_stay_apart():
    panel = gd.Contours(PENGUINS)
    slider = gd.slider(0, 4)
    one, other = (gd.lab(panel, b=slider)(lambda b: (b, 0)) for _ in range(2))
    before = other.picture
    one.set(b=4)
    assert other.controls["b"].value == 2 and other.picture == before != one.picture


def test_an_error_shows_the_students_line_until_the_next_good_value():
    def student_function(x):
        return [1, 2, 3][x]

    lab = build_dot_lab(student_function)
    first = lab.picture
    lab.set(x=4)
    assert "return [1, 2, 3][x]" in lab.status and "IndexError" in lab.status
    assert "gdlib" not in lab.status
    lab.set(x=1)
    assert (lab.error, lab.status, lab.picture) == (None, "fine", first)


def test_a_lab_that_fails_at_first_recovers():
    @gd.lab(gd.Contours(), gd.CostCurve(), lr=gd.slider(-1.0, 1, -1), start=gd.click(0, 0))
    def lab(lr, start):
        return gd.descend(PENGUINS, start, lr, 9)

    assert "lr must be 0 or more" in lab.status
    lab.set(lr=0.1)
    assert lab.error is None and lab.scene.axes[1].get_xlim() == (0, 9)


def test_an_endless_loop_is_stopped(monkeypatch):
    def student_function(x):
        while x == 4:
            pass
        return x

    lab = build_dot_lab(student_function)
    monkeypatch.setattr(lab_module, "FRAME_TIMEOUT_SECONDS", 0.05)
    lab.set(x=4)
    assert "still running" in lab.status


@pytest.mark.parametrize("lr", [0.3, 10, 1e30, 1e300])
def test_a_diverged_run_is_drawn_and_named(lr):
    for other in (gd.CostCurve(), gd.CostCurve(yscale="linear"), gd.Fit(residuals=True)):
        lab = build_descent_lab(gd.Contours(), gd.Surface(), other)
        lab.set(lr=lr)
        assert lab.status.startswith("Diverged at step")
    pixels = np.array(Image.open(io.BytesIO(lab.scene.still(lab.result))).convert("RGB"), int)
    pixels = pixels[:-90, :650]
    assert (pixels[..., 0] - pixels[..., 2] > 120).sum() > 100  # the path leaves the map in red


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e308])
def test_an_optimizer_may_yield_anything(value):
    def yield_constant(gradient, theta, rates):
        return [np.full(2, value) for _ in rates]

    lab = build_descent_lab(gd.Contours(), gd.Surface(), gd.CostCurve(), optimizer=yield_constant)
    assert lab.status.startswith("Diverged at step 1")


def test_a_click_lands_where_it_points():
    lab = build_descent_lab(gd.CostCurve(), gd.Contours())
    x, y = lab.scene.axes[1].transLimits.transform((2.5, 1))
    assert lab.controls["start"].convert_to_point(x, 1 - y) == [2.5, 1]
    lab._screen.backdrops.widget.children[0].value = 41 * 31 // 2  # the button in the middle
    middle = np.mean([lab.scene.axes[1].get_xlim(), lab.scene.axes[1].get_ylim()], axis=1)
    assert lab.result.thetas[0] == pytest.approx(middle, abs=0.01)


def test_a_button_starts_long_work_and_each_yield_is_shown():
    drawn_results = []

    def yield_results(x, go):
        yield from range(3 if go else 1)

    lab = build_dot_lab(yield_results, go=gd.button(), status=lambda x: drawn_results.append(x))
    lab.controls["go"].widget.click()
    lab.set(x=2)
    assert drawn_results == [0, 0, 1, 2, 0]


def test_text_stays_text():
    label = r"<b>$\oops$</b>"
    lab = gd.lab(gd.CostCurve(title=label), x=gd.choice([label, "b"]))(
        lambda x: {x: gd.descend(PENGUINS, 0, 0.1, 5)}
    )
    assert lab.error is None and "<b>" not in lab._screen._frame.value + lab.picture.backdrop
    assert label in lab.status


@pytest.mark.slow
def test_moving_and_closing_leave_nothing_behind():
    def count_objects():
        gc.collect()
        return len(gc.get_objects())

    widgets = len(ipywidgets.widgets.widget._instances)
    lab = gd.lab(gd.Contours(), step=gd.player(1999), start=gd.click(0, 0))(
        lambda step, start: gd.descend(PENGUINS, start, 0.1, step % 9)
    )
    before = count_objects()
    for step in range(2000):
        lab.set(step=step)
    assert count_objects() < before + 500
    lab.close()
    assert len(ipywidgets.widgets.widget._instances) == widgets


def test_one_rule_for_functions_inside_objects_and_for_shadowed_builtins():
    notebook = {"gd": gd}
    exec(
        "shift = 1\n"
        "bowl = gd.Function(lambda theta: abs(theta[0] - shift))\n"
        "class Model:\n    def lift(self): return shift\n"
        "def function(x): return bowl.cost([x]) + Model().lift()",
        notebook,
    )
    lab = build_dot_lab(notebook["function"])
    exec("shift = 100\nabs = 'a word'\ndel bowl", notebook)
    before = dict(notebook)
    lab.set(x=3)
    assert (lab.result, lab.error) == (3, None) and notebook == before


def test_a_lab_can_count_in_a_global():
    notebook = {"calls": 0}
    exec("def function(x):\n    global calls\n    calls += 1\n    return calls", notebook)
    lab = build_dot_lab(notebook["function"])
    lab.set(x=2)
    lab.set(x=3)
    assert lab.result == 3


def test_a_frame_is_small_and_going_back_to_a_backdrop_makes_no_new_one():
    problems = {"penguins": PENGUINS, "hills": gd.Function(lambda theta: np.sin(theta).sum())}
    lab = gd.lab(gd.Contours(), gd.CostCurve(), problem=gd.choice(problems))(
        lambda problem: gd.descend(problem, (0, -1), 0.1, 100)
    )
    for name in [*problems, *problems]:
        lab.set(problem=name)
        assert len(zlib.compress(lab.picture.frame.encode())) < 2000
    assert len(lab._screen.backdrops.widget.children) == 2
