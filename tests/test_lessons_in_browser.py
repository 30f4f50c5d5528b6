"""Each lesson as a page and as slides, in real JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import TIMEOUT_SECONDS, open_jupyterlab
from tests.support.lessons import NOTEBOOKS, SOURCES, get_lesson_parameters

pytestmark = [pytest.mark.browser, pytest.mark.slow]
expect.set_options(timeout=1000 * TIMEOUT_SECONDS)


@pytest.fixture(scope="module")
def lab():
    with open_jupyterlab() as running:
        yield running


@pytest.mark.parametrize("number", get_lesson_parameters())
def test_a_lesson_fits_the_screen_and_its_slides(lab, number):
    lab.open_copy(NOTEBOOKS / "solutions" / f"{SOURCES[number].stem}.ipynb")
    lab.run_all()
    viewport_height = lab.page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    for live in lab.labs:
        live.scroll_into_view_if_needed()
        assert live.bounding_box()["height"] <= viewport_height
    error_selector = ".gd-error, mjx-merror, [data-mime-type='application/vnd.jupyter.stderr']"
    expect(lab.page.locator(error_selector)).to_have_count(0)
    overflows = list(lab.measure_slides())
    assert len(overflows) >= 8 and max(overflows) <= 0, overflows


def test_slides_grow_with_the_screen(lab):
    lab.open_copy(NOTEBOOKS / "solutions" / f"{SOURCES['03'].stem}.ipynb")
    lab.run_all()
    lab.page.set_viewport_size({"width": 1920, "height": 1080})
    sizes = []
    for overflow in lab.measure_slides():
        assert overflow <= 0
        text = lab.page.locator(
            ".jp-deck-mod-visible :is(.gd-status div, .jp-RenderedMarkdown > p)"
        )
        sizes += text.evaluate_all("all => all.map(e => parseFloat(getComputedStyle(e).fontSize))")
    lab.page.set_viewport_size({"width": 1280, "height": 720})
    assert min(sizes) >= 24


def test_a_double_click_shows_no_other_options_verdict(lab):
    lab.open_copy(NOTEBOOKS / f"{SOURCES['03'].stem}.ipynb")
    lab.page.locator("em", has_text="Decide, then click").first.dblclick()
    editor = lab.page.locator(".jp-Cell.jp-mod-active .cm-content")
    expect(editor).to_contain_text("Predict.")
    assert not {"✓", "✗"} & set(editor.inner_text())


def test_hints_open_one_by_one_under_the_verdict(lab):
    lab.open_cells("import gdlib as gd", "gd.exercises.mean_square.check(lambda v: v.sum())")
    lab.run_all()
    expect(lab.page.get_by_text("Hint 2 of")).to_be_hidden()
    lab.page.get_by_text("Hint 1 of").click()
    expect(lab.page.get_by_text("Hint 2 of")).to_be_visible()
    expect(lab.page.get_by_text("Not yet")).to_be_visible()
