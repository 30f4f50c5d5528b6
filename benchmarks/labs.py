"""Input to new picture, for every control of every lab, in JupyterLab and Chromium.

It runs twice: on the same machine, and through a relay at 5 Mbit/s with a 30 ms round trip.
"""

import argparse
import math
from collections import namedtuple
from contextlib import contextmanager
from statistics import median
from types import SimpleNamespace

import nbformat

from tests.support.browser import open_jupyterlab
from tests.support.lessons import NOTEBOOKS

REPEAT_COUNT = 9
SLOW_REPEAT_COUNT = 3
WARM_UP_COUNT = 1
BASELINE_INTERVAL = 5  # lessons, since a machine's speed drifts in the course of a run
Measurement = namedtuple("Measurement", "median_ms byte_count worst_ms kind location")

# What other courses do: the contour map and cost curve of lesson 3, redrawn in full.
TWO_PANELS = """
import ipywidgets, matplotlib.pyplot as plt, numpy as np, gdlib as gd
problem = gd.LeastSquares(*gd.data.penguins())
grid = np.stack(np.meshgrid(np.linspace(-0.5, 6, 120), np.linspace(-1.5, 2.5, 120)), axis=-1)
heights = problem.cost(grid)
slider = ipywidgets.FloatSlider(0.1, min=0.01, max=0.25, step=0.005)

def figure(lr):
    trace = gd.descend(problem, (0, -1), lr, 30)
    fig, (left, right) = plt.subplots(1, 2, figsize=(9.4, 3.6))
    left.contour(grid[..., 0], grid[..., 1], heights, 14)
    left.set(xlabel="b", ylabel="w")
    right.set(xlabel="step", ylabel="cost")
    return fig, *left.plot(*trace.thetas.T, "o-"), *right.semilogy(trace.costs)
"""
BASELINES = {
    "interact": """
@ipywidgets.interact(lr=slider)
def show(lr):
    figure(lr)
    plt.show()
""",
    "ipympl": """
%matplotlib widget
fig, path, curve = figure(slider.value)
def update(change):
    trace = gd.descend(problem, (0, -1), change.new, 30)
    path.set_data(*trace.thetas.T)
    curve.set_ydata(trace.costs)
    fig.canvas.draw_idle()
slider.observe(update, "value")
display(slider)
""",
    "empty round trip": """
label = ipywidgets.HTML("0")
slider.observe(lambda change: setattr(label, "value", f"<i class=echo>{change.new}</i>"), "value")
display(slider, label)
""",
}

# The clock starts at the browser's input event, and stops when the new picture is in the page.
INSTALL_TIMERS = """() => {
    window.times = {}
    for (const name of ['keydown', 'mouseup'])
        document.addEventListener(name, () => times = {input: performance.now()}, true)
    document.addEventListener('mousemove', e => {
        if (e.buttons) times.moved = performance.now() }, true)
    const arrived = () => { times.first ??= performance.now(); times.last = performance.now()
        times.wake?.() }
    document.addEventListener('load', e => {
        if (e.target.matches('.gd-backdrops img')) times.backdrop = performance.now()
        else if (e.target.tagName == 'IMG') arrived() }, true)
    const draw = CanvasRenderingContext2D.prototype.drawImage
    CanvasRenderingContext2D.prototype.drawImage = function (...args) {
        draw.apply(this, args); if (args[0] instanceof HTMLImageElement) arrived() }
    const isFrame = change => ['echo', 'gd-picture'].includes(change.addedNodes[0]?.className)
    new MutationObserver(changes => {
        const change = changes.find(isFrame)
        if (change) { change.target.offsetHeight; arrived() }  // with its layout done
    }).observe(document.body, {childList: true, subtree: true})
}"""
# Waits with a timer: Playwright's own polling would compete for the processor.
GET_ELAPSED_MS = """async () => {
    if (!times.first) await new Promise(go => { times.wake = go; setTimeout(go, 1000) })
    do await new Promise(go => setTimeout(go, 20))
    while ([...document.querySelectorAll('.gd-backdrops img')].some(image => !image.complete))
    return (times.backdrop > times.first ? times.backdrop : times.first) - times.input
}"""
GET_PEAK_MEMORY_MB = """async () => {
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel
    const reply = await kernel.requestExecute({
        code: '', user_expressions: {status: 'open("/proc/self/status").read()'}}).done
    const status = reply.content.user_expressions.status.data?.['text/plain']  // Linux only
    return status?.match(/VmHWM:\\D*(\\d+)/)[1] / 1024
}"""


def measure_latency(lab, send_input, repeats=None):
    """Return (median ms, bytes, worst ms) for `send_input`, or None if it draws no frame."""
    samples = []
    repeats = repeats or (SLOW_REPEAT_COUNT if lab.link else REPEAT_COUNT)
    for repeat_index in range(WARM_UP_COUNT + repeats):
        before = lab.link.received if lab.link else 0
        send_input(repeat_index)
        if not math.isnan(elapsed := lab.page.evaluate(GET_ELAPSED_MS)):
            samples.append((elapsed, lab.link.received - before if lab.link else 0))
        elif not samples:
            return None
    times = [ms for ms, _ in samples]
    size = samples[0][1]  # later frames repeat earlier ones, and so compress unfairly well
    return median((times[WARM_UP_COUNT:] or times)[-REPEAT_COUNT:]), size, max(times)


def scroll_into_view(element):
    """Scroll to the lab of `element`, twice: a cell gets its true height only near the screen."""
    for _ in range(2):
        element.evaluate("e => (e.closest('.gd-live') ?? e).scrollIntoView({block: 'center'})")
        element.page.wait_for_timeout(50)


def time_slider(lab, handle):
    """Return `measure_latency` for key presses that move a slider back and forth."""
    handle.focus()
    high = float(handle.get_attribute("aria-valuemax"))
    is_at_maximum = float(handle.get_attribute("aria-valuenow")) >= high
    arrow_keys = ["ArrowLeft", "ArrowRight"] if is_at_maximum else ["ArrowRight", "ArrowLeft"]
    end_keys = ["Home", "End"] if is_at_maximum else ["End", "Home"]
    # One stop may leave the picture as it is, as at the end of a run that has settled.
    return time_keys(lab, arrow_keys) or time_keys(lab, end_keys)


def time_keys(lab, keys):
    """Return `measure_latency` for alternate presses of two `keys`."""
    return measure_latency(
        lab, lambda repeat_index: lab.page.keyboard.press(keys[repeat_index % 2])
    )


def time_clicks(lab, points, repeats=None):
    """Return `measure_latency` for clicks on each of `points` in turn."""
    return measure_latency(
        lab, lambda repeat_index: lab.page.mouse.click(*points[repeat_index % len(points)]), repeats
    )


def get_page_points(element, fractions):
    """Convert (x, y) `fractions` of the box of `element` to page coordinates."""
    box = element.bounding_box()
    return [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in fractions]


def find_active_points(page, image):
    """Return two page coordinates on `image` at which a click draws a new frame."""
    for x in (0.2, 0.5, 0.8, 0.35):
        points = get_page_points(image, [(x, 0.3), (x + 0.03, 0.5)])
        page.mouse.click(*points[1])
        if not math.isnan(page.evaluate(GET_ELAPSED_MS)):
            return points
    raise RuntimeError("No click changed this lab's picture.")


def measure_drag_lag(page, handle):
    """Return the milliseconds from the end of a fast one-second drag to the last new frame."""
    track = handle.locator("xpath=ancestor::*[contains(@class, 'noUi-base')]")
    (left, y), (right, _) = get_page_points(track, [(0.05, 0.5), (0.95, 0.5)])
    page.mouse.move(*get_page_points(handle, [(0.5, 0.5)])[0])
    page.mouse.down()
    start_time = page.evaluate("performance.now()")
    repeat_index = 0
    while page.evaluate("performance.now()") < start_time + 1000:
        repeat_index += 1
        page.mouse.move([left, right][repeat_index % 2], y, steps=15)
    page.wait_for_timeout(400)
    lag = page.evaluate("times.last - times.moved")
    page.mouse.up()
    return max(lag, 0)


def get_control_label(widget):
    return widget.locator(
        "xpath=ancestor::*[contains(@class, 'widget-hbox')][1]/*[1]"
    ).text_content()


def time_controls(lab, live):
    """Yield the kind, label and `measure_latency` result of each control of the lab `live`."""
    for handle in live.locator(".noUi-handle:visible").all():
        yield "slider", get_control_label(handle), time_slider(lab, handle)
    for image in live.locator(".gd-clickable").all():
        yield "click", "click", time_clicks(lab, find_active_points(lab.page, image))
    for group in live.locator(".widget-toggle-buttons").all():
        points = [
            get_page_points(button, [(0.5, 0.5)])[0] for button in group.locator("button").all()
        ]
        selected_index = group.locator("button").evaluate_all(
            "b => b.findIndex(e => e.matches('.mod-active'))"
        )
        points = points[selected_index + 1 :] + points[: selected_index + 1]
        rounds = 1 + math.ceil(REPEAT_COUNT / len(points))  # the first makes the backdrops
        yield (
            "choice",
            get_control_label(group),
            time_clicks(lab, points, rounds * len(points) - WARM_UP_COUNT),
        )
    for menu in live.locator("select").all():
        menu.focus()
        yield "choice", get_control_label(menu), time_keys(lab, ["ArrowDown", "ArrowUp"])


def time_baseline(lab, source):
    """Return the median latency of `source` after lesson 3: a long page slows every widget."""
    lesson = nbformat.read(next((NOTEBOOKS / "solutions").glob("03*")), 4)
    lesson.cells += map(nbformat.v4.new_code_cell, [TWO_PANELS, source])
    nbformat.write(lesson, lab.directory / "baseline.ipynb")
    with use_full_speed(lab):
        lab.open("baseline.ipynb")
        lab.run_all()
        scroll_into_view(handle := lab.page.locator(".noUi-handle:not(.gd-live *)"))
        lab.page.wait_for_timeout(1500)
    return median(time_slider(lab, handle)[0] for _ in range(3))


@contextmanager
def use_full_speed(lab):
    """Turn off the relay's throttling within the block."""
    link = lab.link or SimpleNamespace()
    link.slow = False
    yield
    link.slow = True


def measure_lab(lab, live, location):
    """Print and return a Measurement for each control of one lab."""
    scroll_into_view(live)
    measurements = []
    for kind, label, timing in time_controls(lab, live):
        if timing is None:  # some change nothing until another control is moved
            continue
        measurement = Measurement(*timing, kind, f"{location}, {label}")
        measurements.append(measurement)
        print(
            f"  {measurement.location:58}{measurement.median_ms:4.0f} ms "
            f"{measurement.byte_count:7.0f} bytes  (worst {measurement.worst_ms:.0f} ms)"
        )
    return measurements


def measure_lessons(lab, paths, baseline_names):
    """Time every control of the lessons at `paths`, and return the lines of a summary."""
    lab.page.evaluate(INSTALL_TIMERS)
    measurements = []
    drag_lags = []
    baseline_samples = {name: [] for name in baseline_names}
    for path in paths:
        if path in paths[::BASELINE_INTERVAL]:
            for name, samples in baseline_samples.items():
                samples.append(time_baseline(lab, BASELINES[name]))
        with use_full_speed(lab):
            lab.open_copy(path)
            seconds = lab.run_all()
            lab.wait_for_kernel()
        for number, live in enumerate(lab.labs, start=1):
            measurements += measure_lab(lab, live, f"lesson {path.stem[:2]}, lab {number}")
            handles = live.locator(".noUi-handle:visible")
            if lab.link and number == 1 and handles.count():
                drag_lags.append(measure_drag_lag(lab.page, handles.first))
        memory = lab.page.evaluate(GET_PEAK_MEMORY_MB)
        print(f"{path.stem}: Run All {seconds:.1f} s, kernel peak {memory:.0f} MB", flush=True)
    return list(summarize_measurements(measurements, baseline_samples, drag_lags))


def summarize_measurements(measurements, baseline_samples, drag_lags):
    """Yield lines that compare the labs with the baselines."""
    for name, samples in baseline_samples.items():
        yield f"  {name}: {median(samples):.0f} ms, of {[round(ms) for ms in samples]}"
    slowest = max(measurements)
    lab_times = {
        f"Median of {len(measurements)}": median(row.median_ms for row in measurements),
        f"Slowest ({slowest.location})": slowest.median_ms,
    }
    choices = [row for row in measurements if row.kind == "choice"]
    if first_picks := [row.worst_ms for row in choices if row.worst_ms > 2 * row.median_ms]:
        lab_times["First pick of a new backdrop"] = median(first_picks)
    interact_ms = median(baseline_samples["interact"])
    for name, ms in lab_times.items():
        yield f"  {name}: {ms:.0f} ms, {interact_ms / ms:.1f}x faster than interact"
    if drag_lags:
        byte_count = median(row.byte_count for row in measurements)
        yield f"  Median frame on the wire: {byte_count / 1000:.1f} kB"
        median_lag = median(drag_lags)
        yield f"  Lag after a drag: median {median_lag:.0f} ms, worst {max(drag_lags):.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="lesson numbers (default: all)")
    parser.add_argument("--only", choices=["local", "slow"])
    arguments = parser.parse_args()
    paths = sorted((NOTEBOOKS / "solutions").glob("[0-9]*.ipynb"))
    if arguments.lessons:
        paths = [path for path in paths if path.stem[:2] in arguments.lessons]
    report = []
    for route in [arguments.only] if arguments.only else ["local", "slow"]:
        with open_jupyterlab(relayed=route == "slow") as lab:
            baselines = ["interact"] if route == "slow" else BASELINES
            report += ["On the slow link" if lab.link else "On the same machine"]
            report += measure_lessons(lab, paths, baselines)
    print("", *report, sep="\n")


if __name__ == "__main__":
    main()
