"""Render a lab at many settings ahead of time, for `sphinx/static/player.js`."""

import base64
import gzip
import json
import time
from itertools import batched, product
from pathlib import Path
from typing import NamedTuple

from ..labs.click import Click
from ..labs.lab import Lab
from .stops import Stop, select_stops

# The budget of one lab. Times are processor time.
MAX_FRAMES = 2500
TARGET_SECONDS = 5
TIMEOUT_SECONDS = 60  # reached by a lab that trains at each of many required stops
MIN_FRAME_SECONDS = 1e-3

FRAMES_PER_FILE = 20
GZIP_LEVEL = 6
CSS_PIXELS_PER_INCH = 96
NEEDS_CODE_STATUS = "This setting runs your own code, so it needs the notebook."


class Frame(NamedTuple):
    """A lab at one setting. `clicks` has each click control's position and its axes' box."""

    backdrop_index: int
    svg: str
    status: str
    clicks: list[tuple[object, object]]


def record_lab(
    lab: Lab, instructions: str, output_directory: Path, max_frames: int = MAX_FRAMES
) -> dict[str, object] | None:
    """Write the frames of `lab` to `output_directory`, and return the player's settings.

    Values that `instructions` names are always recorded. The result is None if recording times
    out, or if the lab's picture depends on its earlier settings.
    """
    initial_state = (lab.picture, lab.status)
    frame_seconds = _measure_frame_seconds(lab)
    deadline = time.process_time() + TIMEOUT_SECONDS - frame_seconds
    frame_budget = min(max_frames, TARGET_SECONDS / frame_seconds)
    stops = select_stops(lab.controls, instructions, frame_budget)
    backdrop_indices: dict[str, int] = {}
    frames = []
    for combination in product(*stops.values()):
        clicks = _apply_setting(lab, dict(zip(stops, combination, strict=True)))
        if time.process_time() > deadline:
            return None
        status = NEEDS_CODE_STATUS if isinstance(lab.error, NotImplementedError) else lab.status
        backdrop_index = backdrop_indices.setdefault(lab.picture.backdrop, len(backdrop_indices))
        frames.append(Frame(backdrop_index, lab.picture.frame, status, clicks))
    lab.reset()
    if (lab.picture, lab.status) != initial_state:
        return None
    _write_frames(frames, list(backdrop_indices), output_directory)
    return _build_player_settings(lab, stops)


def _measure_frame_seconds(lab: Lab) -> float:
    """Return the processor time of one frame with the controls at their last stops."""
    start_time = time.process_time()
    controls = lab.controls
    lab.set(**{name: each.probes[-1] for name, each in controls.items() if each.kind != "choice"})
    # That call warmed the caches, but it is also the only one that runs a button's work.
    if not any(control.kind == "button" for control in controls.values()):
        start_time = time.process_time()
    lab.set()
    seconds = time.process_time() - start_time
    lab.reset()
    return max(seconds, MIN_FRAME_SECONDS)


def _apply_setting(lab: Lab, setting: dict[str, Stop]) -> list[tuple[object, object]]:
    """Set each control to its stop, and return each click control's position and axes box."""
    values = {name: stop.value for name, stop in setting.items()}
    clicks = {name: each for name, each in lab.controls.items() if isinstance(each, Click)}
    # A grid point depends on the axis limits, so a change of scene needs a second pass.
    for _ in range(2):
        previous_scene = lab.scene
        for name, click in clicks.items():
            if setting[name].fractions:
                values[name] = click.convert_to_point(*setting[name].fractions)
        lab.set(**values)
        if lab.scene is previous_scene or not clicks:
            break
    return [(values[name], click.box) for name, click in clicks.items()]


def _write_frames(frames: list[Frame], backdrops: list[str], output_directory: Path) -> None:
    """Write each backdrop as `INDEX.svg`, and each batch of frames as `INDEX.js`."""
    output_directory.mkdir(parents=True)
    for index, svg in enumerate(backdrops):
        (output_directory / f"{index}.svg").write_text(svg)
    for index, batch in enumerate(batched(frames, FRAMES_PER_FILE, strict=False)):
        compressed = gzip.compress(json.dumps(batch).encode(), GZIP_LEVEL)
        # A script, because a page that is opened from disk may not fetch data files.
        script = f'document.currentScript.frames = "{base64.b64encode(compressed).decode()}"'
        (output_directory / f"{index}.js").write_text(script)


def _build_player_settings(lab: Lab, stops: dict[str, list[Stop]]) -> dict[str, object]:
    """Return the description of `lab` from which `player.js` builds its controls."""
    controls = [
        {
            "kind": control.kind,
            "label": control.label,
            "stops": [stop.label for stop in stops[name]],
            "defaultIndex": [stop.is_default for stop in stops[name]].index(True),
        }
        for name, control in lab.controls.items()
    ]
    return {
        "controls": controls,
        "framesPerFile": FRAMES_PER_FILE,
        "alt": lab.scene.get_alt_text(),
        "width": CSS_PIXELS_PER_INCH * lab.scene.figure.get_figwidth(),
    }
