"""Look at lessons as a reader does: `python -m tests.support.screenshots 03 --to DIRECTORY`."""

import argparse
from itertools import count
from pathlib import Path

from .browser import open_jupyterlab
from .lessons import NOTEBOOKS


def capture_pages(lab, prefix):
    """Save the whole notebook, with every fold open, as a series of tall screenshots."""
    lab.page.set_viewport_size({"width": 1280, "height": 1900})
    scroller = lab.page.locator(".jp-WindowedPanel-outer")
    lab.page.add_style_tag(content=".jp-Cell { content-visibility: visible !important }")
    lab.page.add_style_tag(content="* { animation: none !important }")  # they keep Chromium busy
    last_cell = lab.page.locator(".jp-Notebook .jp-Cell").last
    lab.wait_for_kernel()  # Run All scrolls the notebook
    for number in count():
        scroller.evaluate("(box, top) => box.scrollTop = top", 1700 * number)
        lab.page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        lab.wait_for_layout()
        scroller.screenshot(path=f"{prefix}-page{number:02}.png")
        if last_cell.bounding_box()["y"] < 1750:
            break
    lab.page.set_viewport_size({"width": 1280, "height": 720})


def capture_moved_labs(lab, prefix):
    """Save a screenshot of each lab, after moving every one of its controls."""
    for number, live in enumerate(lab.labs):
        for handle in live.locator(".noUi-handle:visible").all():
            handle.press("End")
        for options in live.locator(".widget-toggle-buttons").all():
            options.locator("button").last.click()
        for menu in live.locator("select").all():
            menu.select_option(index=menu.locator("option").count() - 1)
        for button in live.locator("button.mod-primary").all():
            button.click()
        for image in live.locator(".gd-clickable").all():
            image.scroll_into_view_if_needed()
            box = image.bounding_box()
            for fraction in (0.2, 0.45, 0.8):
                image.click(position={"x": fraction * box["width"], "y": 0.25 * box["height"]})
        lab.wait_for_kernel()
        live.get_by_role("button", name="Stop").wait_for(state="hidden")
        lab.wait_for_kernel()
        live.screenshot(path=f"{prefix}-lab{number}.png")


def capture_slides(lab, prefix):
    """Save a screenshot of each slide at 1280 x 720, and report any that needs scrolling."""
    # A moved lab has become the active cell, and the deck must open on the last one.
    lab.page.locator(".jp-Notebook .jp-Cell").last.locator(".jp-InputPrompt").click()
    for number, overflow in enumerate(lab.measure_slides()):
        lab.page.screenshot(path=f"{prefix}-slide{number:02}.png")
        if overflow > 0:
            print(f"Slide {number} is {overflow:.0f} pixels too tall.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="+", help="lesson numbers")
    parser.add_argument("--to", type=Path, required=True, help="directory for the pictures")
    parser.add_argument("--student", action="store_true", help="the edition with open exercises")
    parser.add_argument("--dark", action="store_true")
    views = {"pages": capture_pages, "labs": capture_moved_labs, "slides": capture_slides}
    parser.add_argument("--only", choices=views, nargs="+", default=list(views))
    arguments = parser.parse_args()
    arguments.to.mkdir(parents=True, exist_ok=True)
    edition = NOTEBOOKS if arguments.student else NOTEBOOKS / "solutions"
    with open_jupyterlab() as lab:
        if arguments.dark:
            lab.execute_command("apputils:change-theme", theme="JupyterLab Dark")
        for number in arguments.lessons:
            lab.open_copy(next(edition.glob(f"{number}*.ipynb")))
            print(f"Lesson {number} ran in {lab.run_all():.1f} s.")
            for view in arguments.only:
                views[view](lab, arguments.to / number)


if __name__ == "__main__":
    main()
