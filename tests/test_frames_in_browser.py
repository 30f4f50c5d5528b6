"""Chromium draws a lab's SVG as Matplotlib's own rasterizer draws the same artists."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import gdlib as gd
from tests.support.browser import CHROMIUM, CHROMIUM_ARGUMENTS, TIMEOUT_SECONDS

pytestmark = pytest.mark.browser

FIELD = np.add.outer(np.sin(np.linspace(0, 6, 300)), np.linspace(0, 3, 300))
DRAWINGS = {
    "lines": lambda ax: [
        ax.plot([0, 1e12], [0, 1e12], "--"),
        ax.plot([0, 4, np.nan, 9], "s:", lw=6),
    ],
    "markers": lambda ax: ax.plot(*FIELD[::9, :2].T * 4 + 4, "*", ms=20, alpha=0.4),
    "many markers": lambda ax: ax.plot(np.linspace(0, 9, 9000), 4 + 4 * np.sin(range(9000)), "."),
    "scatter": lambda ax: ax.scatter(range(9), range(9), 600, range(9), edgecolors="k"),
    "small image": lambda ax: ax.imshow(FIELD[::40, ::40], extent=(1, 8, 1, 8), alpha=0.5),
    "large image": lambda ax: ax.imshow(FIELD, extent=(1, 8, 1, 8), aspect="auto"),
    "mesh": lambda ax: ax.pcolormesh(FIELD[::40, ::40], shading="gouraud"),
    "contours": lambda ax: ax.contourf(FIELD, extent=(0, 9, 0, 9)),
    "hatching": lambda ax: ax.bar([2, 6], [4, 7], 3, hatch="xx", color="w"),
    "text": lambda ax: ax.text(1, 1, "<b>&\n 100%s", size=40, rotation=20, weight="bold"),
    "formula": lambda ax: ax.text(1, 4, r"$\frac{\partial J}{\partial \theta}$", size=70),
    "arrows": lambda ax: ax.quiver([1, 4], [1, 4], [1, 2], [2, -1], scale=8, width=0.03),
    "round clip": lambda ax: ax.fill([0, 9, 9], [0, 0, 9])[0].set_clip_path(
        ax.fill([2, 8, 5], [1, 2, 9], alpha=0.1)[0]
    ),
    "far fill": lambda ax: ax.fill([0, 1e4, 0], [0, 1e3, 3]),
    "far arrow": lambda ax: ax.arrow(0, 4, 1e4, -1e3, width=0.5),
    "3-D": lambda ax: ax.scatter(range(9), range(9), range(9), s=500),
}


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_ARGUMENTS)
        page = browser.new_page(viewport={"width": 1305, "height": 691})
        page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        yield page


def read_thumbnail(png):
    return np.array(Image.open(io.BytesIO(png)).convert("RGB").resize((163, 86)), float)


def build_image_element(svg):
    url = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    return f'<img style="position: fixed; inset: 0; width: 100%" src="{url}">'


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_frame_shows_what_matplotlib_itself_draws(page, name):
    panel = gd.Panel(lambda ax, _: DRAWINGS[name](ax), xlim=(0, 9), ylim=(0, 9))
    panel.projection = "3d" if name == "3-D" else None
    lab = gd.lab(panel, x=gd.slider(0, 1))(lambda x: x)
    assert lab.error is None, lab.status
    page.set_content("".join(map(build_image_element, lab.picture)))
    actual = read_thumbnail(page.screenshot())
    expected = read_thumbnail(lab.scene.still(0))
    backdrop = read_thumbnail(lab.scene.still(None))
    relative_error = abs(actual - expected).sum() / abs(backdrop - expected).sum()
    assert relative_error < 0.2
