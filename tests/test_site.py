"""The static site, opened from disk in a browser with no network."""

import json
import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect, sync_playwright

import gdlib as gd
from gdlib.commands import cli
from gdlib.publishing.chromium import find_chromium
from gdlib.publishing.recording import NEEDS_CODE_STATUS, record_lab
from gdlib.publishing.site import build_site
from tests.support.browser import CHROMIUM_ARGUMENTS
from tests.support.lessons import NOTEBOOKS, SOURCES, run_lesson

expect.set_options(timeout=120_000)
pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::PendingDeprecationWarning"
)
MAX_SITE_BYTES = 150e6
LESSON_03_PAGE = f"{SOURCES['03'].name}.html"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The output of `gdlib site` for a course that has only lesson 03."""
    directory = tmp_path_factory.mktemp("site")
    solution_path = NOTEBOOKS / "solutions" / f"{SOURCES['03'].name}.ipynb"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gdlib.commands.selection.list_lessons", lambda _: [solution_path])
        patch.chdir(directory)
        cli.main(["site"])
    return directory / "site"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=CHROMIUM_ARGUMENTS
        )
        new_page = browser.new_page(offline=True)
        new_page.set_default_timeout(120_000)
        new_page.requests = []
        new_page.on("request", lambda request: new_page.requests.append(request.url))
        yield new_page
        assert all(url.startswith(("file:", "data:")) for url in new_page.requests)


def wait_for_player(page, name):
    player = page.locator(f"[data-player*='-{name}\"']")
    player.evaluate("root => root.scrollIntoView()")
    expect(player).to_have_class("live")
    return player


def get_frame_svg(player):
    return unquote(player.locator("img").last.get_attribute("src").partition(",")[2])


@pytest.mark.slow
@pytest.mark.browser
def test_each_stop_shows_the_labs_own_frame_for_the_value_displayed(site, page):
    page.goto((site / LESSON_03_PAGE).as_uri())
    assert not [url for url in page.requests if "two_orders" in url]
    player = wait_for_player(page, "learning_rate")
    lab = run_lesson("03").labs["learning_rate"]
    for text in ("0.002", "0.1", "0.22"):
        stops = json.loads(player.get_attribute("data-player"))["controls"][0]["stops"]
        player.locator("input").fill(str(stops.index(text)))
        expect(player.locator("output")).to_have_text(text)
        lab.set(lr=float(text))
        assert player.locator(".status").inner_text() == lab.status
        assert get_frame_svg(player) == lab.picture.frame
    expect(page.locator("[data-player].live + .cell .cell_output:visible")).to_have_count(0)


@pytest.mark.slow
@pytest.mark.browser
def test_a_click_and_play(site, page):
    page.goto((site / LESSON_03_PAGE).as_uri())
    player = wait_for_player(page, "three_views")
    lab = run_lesson("03").labs["three_views"]
    step, start = player.locator("output").all()
    player.locator(".picture").click()
    expect(start).not_to_have_text("(0, -1)")
    player.get_by_role("button", name="Play").click()
    expect(step).not_to_have_text("60")
    expect(step).to_have_text("60")
    lab.set(step=60, start=json.loads(f"[{start.inner_text()[1:-1]}]"))
    assert get_frame_svg(player) == lab.picture.frame


@pytest.mark.slow
@pytest.mark.browser
def test_the_students_code_and_answers_stay_out_of_sight(site, page):
    page.goto((site / LESSON_03_PAGE).as_uri())
    player = wait_for_player(page, "your_optimizer")
    player.locator("select").select_option("mine")
    expect(player.locator(".status")).to_have_text(NEEDS_CODE_STATUS)
    assert "slope_w" not in page.locator("article").inner_text()
    page.get_by_text("Show the answer").nth(1).click()
    assert "slope_w" in page.locator("article").inner_text()


@pytest.mark.slow
@pytest.mark.browser
def test_on_a_phone_three_panels_keep_their_size(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / LESSON_03_PAGE).as_uri())
    assert wait_for_player(page, "three_views").locator("img").first.bounding_box()["width"] > 650
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.slow
@pytest.mark.browser
def test_no_page_is_wider_than_the_window(site, page):
    for name in (LESSON_03_PAGE, "api.html"):
        page.goto((site / name).as_uri())
        for width in (1024, 1100, 1366, 1440):
            page.set_viewport_size({"width": width, "height": 768})
            assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.slow
def test_the_api_reference_has_every_public_name_and_follows_the_tour(site):
    reference = (site / "api.html").read_text()
    for name in gd.__all__:
        assert re.search(rf'id="(module-)?gdlib\.{name}[".]', reference), name
    assert "β₁·m + (1 − β₁)·g" in re.sub("<[^>]+>", "", reference)
    assert 'href="tour.html"' in reference


def test_thinning_keeps_what_the_steps_name(tmp_path):
    controls = {"a": gd.slider(0, 2000), "b": gd.log_slider(0.001, 1)}
    lab = gd.lab(gd.Panel(lambda ax, r: ax.plot(r)), **controls)(lambda a, b: [a, b])
    instructions = "1. Set a to 1,234, and b to 0.017."
    settings = record_lab(lab, instructions, tmp_path / "lab", max_frames=30)
    a_stops, b_stops = (control["stops"] for control in settings["controls"])
    assert "1234" in a_stops
    assert "0.017" in b_stops
    assert len(a_stops) * len(b_stops) <= 30


def test_a_lab_with_state_is_not_recorded(tmp_path):
    history = []
    panel = gd.Panel(lambda ax, r: ax.plot(r))
    lab = gd.lab(panel, a=gd.slider(0, 3))(lambda a: history.append(a) or history)
    assert record_lab(lab, "", tmp_path / "lab") is None


@pytest.mark.slow
@pytest.mark.browser
def test_a_lessons_recordings_fit_its_part_of_the_size_limit(site):
    size = sum(path.stat().st_size for path in (site / "labs").rglob("*"))
    assert 0 < size < MAX_SITE_BYTES / len(SOURCES)


@pytest.mark.slow
@pytest.mark.browser
def test_the_whole_site(page, tmp_path, capsys):
    # Each lab is recorded only at its required stops. The tests above cover full recordings.
    paths = [NOTEBOOKS / "solutions" / f"{source.name}.ipynb" for source in SOURCES.values()]
    build_site(paths, tmp_path, max_frames=1)
    assert f"[{len(SOURCES)}/{len(SOURCES)}]" in capsys.readouterr().out
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < MAX_SITE_BYTES
    assert "CC BY 4.0" in (tmp_path / "data.html").read_text()
    page.goto((tmp_path / "search.html").as_uri() + "?q=learning+rate")
    expect(page.locator(".search li a").first).to_contain_text("7 · The learning rate")
    for source in SOURCES.values():
        page.locator(f".sidebar-tree a[href='{source.name}.html']").click()
        page.wait_for_url(f"**/{source.name}.html")
        expect(page.locator(".math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)
        assert "$" not in "".join(page.locator("article p, article summary").all_inner_texts())
        for name in re.findall(r"labs/\d\d-(\w+)&quot;", page.content()):
            wait_for_player(page, name)
        images = page.locator(".cell_output img")
        for alt, width in images.evaluate_all("all => all.map(i => [i.alt, i.naturalWidth])"):
            assert width, source.name
            assert len(alt) > 12, (source.name, alt)
            assert "_images" not in alt, (source.name, alt)
