"""Labs in real JupyterLab and Notebook 7, driven through Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import TIMEOUT_SECONDS, open_jupyterlab
from tests.support.lessons import NOTEBOOKS, SOURCES, get_lesson_parameters

pytestmark = pytest.mark.browser
expect.set_options(timeout=1000 * TIMEOUT_SECONDS)

SETUP = "import gdlib as gd\nproblem = gd.LeastSquares(*gd.data.penguins())"
LAB = """
@gd.lab(gd.Contours(problem, xlim=(0, 6), ylim=(-2, 2)), gd.CostCurve(),
        lr=gd.slider(0.0, 0.2, 0.1), step=gd.player(20), start=gd.click(1, 1),
        status=lambda t: f"lr {t.lr}, step {t.steps}, from {t.thetas[0].round(1).tolist()}")
def descent(lr, step, start):
    inverse = 1 / lr
    trace = gd.descend(problem, start, lr, step)
    trace.lr = round(lr, 3)
    return trace
"""
OPENING = "lr 0.1, step 20, from [1.0, 1.0]"
TYPED = """
@gd.lab(gd.Contours(problem), status=lambda theta: f"{theta}",
        b=gd.log_slider(0.001, 10, 0.03), w=gd.value_slider([-1, 0, 0.5, 2], 0))
def typed(b, w):
    return b, w
"""
TRAINING = """
import itertools, time
runs = []
@gd.lab(gd.Contours(problem), status=lambda theta: f"run {len(runs)} at {theta[0]}",
        train=gd.button("Train"), once=gd.button("Once"))
def training(train, once):
    runs.extend([1] * (train or once))
    time.sleep(0.5 * once)
    for step in itertools.count() if train else [0]:
        time.sleep(0.001)
        yield step, 0
"""
BLOCKING = """
import os, time
@gd.lab(gd.Panel(), status=str, mode=gd.choice(["first", "second", "blocked"]))
def blocking(mode):
    while mode == "blocked" and not os.path.exists("unblock"):
        time.sleep(0.01)
    return mode
"""
NUMBER_BOXES = """
@gd.lab(gd.Panel(), status=str, rate=gd.log_slider(0.002, 2000, 0.03), shift=gd.slider(-1.0, 1, 0),
        count=gd.slider(0, 5000, 7), point=gd.click(0.5))
def number_boxes(rate, shift, count, point):
    return rate, shift, count, point
"""
VISIBLE_STILL = ".jp-RenderedImage img:visible"


@pytest.fixture(scope="module")
def lab():
    with open_jupyterlab(1366, 768, relayed=True) as running:
        yield running


@pytest.fixture
def page(lab):
    lab.notebook = lab.open_cells(SETUP, LAB)
    lab.run_all()
    return lab.page


def expect_status(page):
    return expect(page.locator(".gd-status"))


def press_button(page, name):
    page.locator(".gd-live").get_by_role("button", name=name, exact=True).click()


def test_a_drag_ends_on_its_last_value_and_reset_undoes_it(page):
    picture = page.locator(".gd-picture")
    before = picture.inner_html()
    page.locator(".noUi-handle").first.hover()
    page.mouse.down()
    for x in (0, 1200, 0, 1200):
        page.mouse.move(x, 300, steps=30)
    expect_status(page).to_contain_text("lr 0.2,")  # with the button still down
    page.mouse.up()
    assert picture.inner_html() != before
    press_button(page, "Reset")
    expect_status(page).to_have_text(OPENING)


def test_a_click_places_the_start(lab, page):
    pixel = "descent.scene.axes[0].transData.transform((4, -1))"
    x, y = lab.evaluate(f"({pixel} / descent.scene.figure.bbox.size).tolist()")
    picture = page.locator(".gd-clickable")
    box = picture.bounding_box()
    picture.click(position={"x": x * box["width"], "y": (1 - y) * box["height"]})
    expect_status(page).to_contain_text("from [4.0, -1.0]")


def test_play_pause_and_step(lab, page):
    def set_tick_interval(milliseconds):
        clock = "descent.controls['step'].clock.widget"
        lab.evaluate(f"setattr({clock}, 'interval', {milliseconds}) or 0")
        lab.wait_for_kernel()

    set_tick_interval(10**9)  # so that the run cannot end before Pause is pressed
    press_button(page, "Play")
    expect_status(page).to_contain_text("step 0,")
    press_button(page, "Pause")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    set_tick_interval(40)
    press_button(page, "Step")
    expect_status(page).to_contain_text("step 1,")
    lab.wait_for_kernel()
    expect_status(page).to_contain_text("step 1,")
    press_button(page, "Play")
    expect_status(page).to_contain_text("step 20,")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_the_keyboard_reaches_every_control(page):
    page.locator(".noUi-handle").first.focus()
    for key in ["End", *["Tab"] * 5, "Enter", "Tab", "Tab", "ControlOrMeta+a", "3", "Enter"]:
        page.keyboard.press(key)
    expect_status(page).to_have_text("lr 0.2, step 19, from [3.0, 1.0]")


def test_an_error_shows_and_clears(page):
    page.locator(".noUi-handle").first.press("Home")
    expect_status(page).to_contain_text("inverse = 1 / lr")
    page.keyboard.press("End")
    expect_status(page).to_contain_text("lr 0.2,")
    expect(page.locator(".gd-error")).to_have_count(0)


def test_a_reopened_notebook_shows_a_still(lab, page):
    expect(page.locator(VISIBLE_STILL)).to_have_count(0)
    lab.execute_command("docmanager:save")
    lab.open(lab.notebook)
    expect(page.locator(VISIBLE_STILL)).to_have_count(1)
    expect(page.get_by_text(re.compile("(Loading|Error displaying) widget"))).to_be_attached()
    lab.wait_for_kernel()
    assert "widget" not in page.locator(".jp-Notebook").inner_text().lower()
    lab.run_all()
    expect_status(page).to_have_text(OPENING)
    expect(page.locator(VISIBLE_STILL)).to_have_count(0)


def test_running_a_cell_again_leaves_nothing_behind(lab, page):
    def measure_footprint():
        lab.execute_command("docmanager:save")
        widgets = lab.evaluate("len(__import__('ipywidgets').widgets.widget._instances)")
        figures = "sum(type(o).__name__ == 'Figure' for o in __import__('gc').get_objects())"
        return widgets, lab.evaluate(figures), (lab.directory / lab.notebook).stat().st_size // 1000

    before = measure_footprint()
    for _ in range(10):
        lab.execute_command("notebook:run-cell")
    expect_status(page).to_have_text(OPENING)
    assert measure_footprint() == pytest.approx(before, abs=0.5, rel=0.02)


def type_in_box(page, box, text):
    page.locator(".widget-readout:visible").nth(box).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(f"{text}\n")


def test_a_typed_number_takes_effect_and_reset_undoes_it(lab):
    lab.open_cells(SETUP, TYPED)
    lab.run_all()
    page = lab.page
    boxes = expect(page.locator(".widget-readout:visible"))
    for box, text, b, w in [
        (0, 0.123, 0.123, 0),
        (0, 99, 10, 0),
        (1, -0.8, 10, -1),
        (1, -5, 10, -1),
    ]:
        type_in_box(page, box, text)
        expect_status(page).to_have_text(f"({float(b)}, {w})")
        boxes.to_have_text([str(b), str(w)])
    type_in_box(page, 0, 0.0301)  # its nearest stop is the default
    expect_status(page).to_have_text("(0.0301, -1)")
    press_button(page, "Reset")
    expect_status(page).to_have_text("(0.03, 0)")
    boxes.to_have_text(["0.03", "0"])


def test_a_typed_number_is_read_whole_or_refused(lab):
    lab.open_cells(SETUP, NUMBER_BOXES)
    lab.run_all()
    page = lab.page
    for box_index, text in enumerate(["0,05", "−0,25", "1e3", " 2,5"]):
        type_in_box(page, box_index, text)
    expected = "(0.05, -0.25, 1000, 2.5)"
    expect_status(page).to_have_text(expected)
    rate_box = page.locator(".widget-readout:visible").first
    for text in ["1/4", "1,250", "5%", "0.1.2", "1 000"]:
        type_in_box(page, 0, text)
        lab.wait_for_kernel()
        assert rate_box.inner_text() == "0.05"
        assert page.locator(".gd-status").inner_text() == expected
    type_in_box(page, 0, "0,125")
    expect_status(page).to_contain_text("(0.125,")


def test_ctrl_s_saves_from_a_number_box(lab, page):
    type_in_box(page, 2, 2.5)
    expect_status(page).to_contain_text("from [2.5, 1.0]")
    page.keyboard.press("ControlOrMeta+s")
    page.wait_for_function("() => !jupyterapp.shell.currentWidget.context.model.dirty")
    assert "image/png" in (lab.directory / lab.notebook).read_text()


def check_track_click_and_arrow_keys(page):
    track = page.locator(".noUi-base").first
    track.click(position={"x": 0.75 * track.bounding_box()["width"], "y": 2})
    expect_status(page).to_contain_text(re.compile(r"lr 0.1(49|5|51),"))
    rate = float(re.search(r"lr (.*?),", page.locator(".gd-status").inner_text())[1])
    for key, notches in [("Right", 1), ("Right", 2), ("Left", 1), ("Down", 0)]:
        page.keyboard.press(f"Arrow{key}")
        expect_status(page).to_contain_text(f"lr {round(rate + notches / 1000, 3)},")


def test_arrows_move_a_slider_after_a_click_on_its_track(page):
    check_track_click_and_arrow_keys(page)


def test_on_a_slide_a_lab_grows_and_keeps_the_arrows(lab, page):
    def measure_heights():
        parts = (".gd-status", ".gd-picture", ".widget-button")
        return np.array([page.locator(part).first.bounding_box()["height"] for part in parts])

    before = measure_heights()
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.evaluate("() => { jupyterapp.shell.currentWidget.content.activeCellIndex = 0 }")
    lab.execute_command("deck:start")
    try:
        check_track_click_and_arrow_keys(page)
        assert (measure_heights() > 1.5 * before).all()
    finally:
        lab.execute_command("deck:stop")
        page.set_viewport_size({"width": 1366, "height": 768})


def test_notebook_7_shows_a_lab_once_and_gives_it_the_arrows(lab):
    with lab.in_notebook_7(lab.open_cells(SETUP, LAB)) as notebook:
        notebook.run_all()
        expect(notebook.page.locator(VISIBLE_STILL)).to_have_count(0)
        check_track_click_and_arrow_keys(notebook.page)


def test_a_dead_lab_says_so(lab, page):
    notice = "getComputedStyle(document.querySelector('.gd-live'), '::before').content"
    assert page.evaluate(notice) == "none"
    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    page.wait_for_function(f"{notice}.includes('Run the cells again')")


def test_long_work_stops_and_a_double_click_starts_it_once(lab):
    lab.open_cells(SETUP, TRAINING)
    lab.run_all()
    page = lab.page
    page.get_by_role("button", name="Train", exact=True).dblclick()
    expect_status(page).to_have_text(re.compile(r"run 1 at \d\d"))
    press_button(page, "Stop")
    expect_status(page).to_contain_text("Stopped. run 1")
    last_step = lab.evaluate("training.result[0]")
    lab.wait_for_kernel()
    assert lab.evaluate("training.result[0]") == last_step
    once_button = page.get_by_role("button", name="Once", exact=True)
    once_button.evaluate("button => { button.click(); button.click() }")  # with no delay between
    expect_status(page).to_have_text("run 2 at 0")
    lab.wait_for_kernel()
    assert lab.evaluate("[len(runs), training.result[0]]") == [2, 0]


@pytest.mark.parametrize("lesson", get_lesson_parameters(slow=SOURCES.keys() - {"00"}))
def test_after_shift_enter_steps_controls_and_picture_share_the_screen(lab, lesson):
    lab.open_copy(NOTEBOOKS / f"{SOURCES[lesson].stem}.ipynb")
    lab.run_all()
    page = lab.page
    notebook = "jupyterapp.shell.currentWidget.content"
    cell_indices = page.evaluate(f"""() => {notebook}.widgets.flatMap(
        (cell, i) => /^@gd[.]lab/m.test(cell.model.sharedModel.source) ? [i] : [])""")
    lab.execute_command("notebook:clear-all-cell-outputs")
    screen = page.locator(".jp-WindowedPanel-outer").bounding_box()
    hidden = {}
    for number, cell_index in enumerate(cell_indices):
        page.evaluate(f"""async () => {{ const notebook = {notebook}
            notebook.activeCellIndex = {cell_index - 1}
            await notebook.scrollToItem({cell_index - 1}, '{["end", "start"][number % 2]}')
            notebook.activeCell.node.focus() }}""")
        lab.wait_for_layout()
        page.keyboard.press("Shift+Enter")
        page.wait_for_function(f"() => {notebook}.activeCellIndex == {cell_index}")
        lab.wait_for_layout()
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".gd-status")).to_have_count(number + 1)
        lab.wait_for_kernel()
        steps = page.evaluate(
            f"{notebook}.widgets[{cell_index - 1}].node.getBoundingClientRect().top"
        )
        box = lab.labs[number].bounding_box()
        cut = screen["y"] - steps, box["y"] + box["height"] - screen["y"] - screen["height"]
        if max(cut) > 10:  # a cell's own padding
            hidden[f"lab {number + 1}"] = cut
    assert cell_indices and not hidden, "These many pixels are above and below the screen."


def test_a_slow_link_carries_small_frames_and_builds_no_backlog(lab, page, monkeypatch):
    monkeypatch.setattr(lab.link, "slow", True)
    page.evaluate("""() => { window.frames_ = 0
        new MutationObserver(() => frames_++).observe(
            document.querySelector('.gd-picture').parentNode, {childList: true}) }""")
    before = lab.link.received
    track = page.locator(".noUi-base").first.bounding_box()
    page.locator(".noUi-handle").first.hover()
    page.mouse.down()
    for fraction in (0.1, 0.9, 0.1, 1.1):
        page.mouse.move(track["x"] + fraction * track["width"], track["y"], steps=25)
    at_the_end = page.evaluate("frames_")
    expect_status(page).to_contain_text("lr 0.2,")
    page.mouse.up()
    frames = page.evaluate("frames_")
    assert frames - at_the_end <= 2 < frames
    assert (lab.link.received - before) / frames < 3000


def test_play_on_a_slow_link_drops_frames_and_stops_at_once(lab, monkeypatch):
    slow = "@gd.lab(gd.Contours(problem), status=str, step=gd.player(400, 0))\ndef slow(step):"
    lab.open_cells(SETUP, "drawn = []", f"{slow}\n    return drawn.append(step) or (step, 0)")
    lab.run_all()
    monkeypatch.setattr(lab.link, "slow", True)
    monkeypatch.setattr(lab.link, "ROUND_TRIP_SECONDS", 0.3)  # four ticks of the player's clock
    press_button(lab.page, "Play")
    expect_status(lab.page).to_have_text("(400, 0)")
    drawn = lab.evaluate("drawn")
    assert drawn == sorted(drawn) and 3 < len(drawn) < 40, "There are 80 ticks."


def test_only_a_slow_frame_makes_the_kernel_look_busy(lab):
    lab.open_cells(SETUP, BLOCKING)
    lab.run_all()
    lab.wait_for_kernel()
    lab.page.evaluate("""() => { window.statuses = []
        jupyterapp.shell.currentWidget.sessionContext.statusChanged.connect(
            (_, status) => statuses.push(status)) }""")
    press_button(lab.page, "blocked")
    lab.page.wait_for_function("() => statuses.length")
    (lab.directory / "unblock").touch()
    expect_status(lab.page).to_have_text("blocked")
    lab.page.wait_for_function("() => statuses.at(-1) == 'idle'")
    assert lab.page.evaluate("statuses.splice(0)") == ["busy", "idle"]

    # A stock server reports every frame. On a loaded machine, any one of them may really be slow;
    # test_server.py checks the exact rule.
    labels = ["first", "second"] * 5
    for label in labels:
        press_button(lab.page, label)
        expect_status(lab.page).to_have_text(label)
    assert lab.page.evaluate("statuses").count("busy") < len(labels)
