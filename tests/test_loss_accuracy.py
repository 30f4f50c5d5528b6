"""`gd.diagnose(losses)` on model-labelled curves of real runs. `pytest -s` prints the scores."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import gdlib as gd
from tests.reference.curve_labels import HEALTHY_CAUSES, load_runs

REFERENCE_DIRECTORY = Path(__file__).parent / "reference"
HARD_CURVES = json.loads((REFERENCE_DIRECTORY / "hard_curves.json").read_text())
EXPECTED_CAUSES = {
    "short": {"still descending"},
    "short, batches of 4": {"still descending"},
    "small rate": {"still descending"},
    "spike that heals": HEALTHY_CAUSES,
    "softmax twice": HEALTHY_CAUSES,  # the curve alone cannot show this bug
    "tiny rate": {"no better than guessing"},
    "no step": {"no better than guessing"},
    "dead units": {"no better than guessing"},
    "units killed by the rate": {"no better than guessing"},
    "mismatched labels": {"no better than guessing"},
    "uphill": {"diverged"},
    "huge rate": {"diverged"},
    "bad row": {"cost not finite"},
    "log of softmax": {"cost not finite"},
    "noisy labels": {"overfitting"},
    "line": {"levelled off"},
    "line, batches of 1": {"levelled off"},
    "line, full batch": {"levelled off"},
    "line, just unstable": {"diverged"},
    "line, raw units": {"diverged"},
    "line, broadcast": {"no better than guessing"},
}


def load_arguments(name):
    """Return the arguments of `gd.diagnose` for a run of `record_losses.py`."""
    with np.load(REFERENCE_DIRECTORY / "losses.npz") as archive:
        parts = {part: archive[f"{name}|0|{part}"] for part in ("losses", "validation", "guessing")}
    return {part: values for part, values in parts.items() if values.size}


def grade_run(run):
    """Compare the heading of a run's diagnosis with its label."""
    finding = gd.diagnose(run["losses"], run["validation"], run["guessing"]).findings[0]
    heading = finding.heading or finding.cause
    if heading == "unclear":
        return "unclear"
    if heading in run["accepted"]:
        return "right"
    return "wrong trend" if finding.healthy and HEALTHY_CAUSES & set(run["accepted"]) else "wrong"


@pytest.mark.parametrize("name", EXPECTED_CAUSES)
def test_runs_with_known_bugs(name):
    diagnosis = gd.diagnose(**load_arguments(name))
    assert diagnosis.causes[0] in EXPECTED_CAUSES[name]
    assert diagnosis.healthy == (EXPECTED_CAUSES[name] <= HEALTHY_CAUSES)
    assert "likely cause" in str(diagnosis) and "Next:" in diagnosis._repr_html_()


@pytest.mark.parametrize("name", EXPECTED_CAUSES)
def test_the_units_of_the_loss_do_not_matter(name):
    arguments = load_arguments(name)
    scaled = {part: 1024 * values.astype(float) for part, values in arguments.items()}
    assert gd.diagnose(**scaled).causes == gd.diagnose(**arguments).causes


@pytest.mark.parametrize("name", ["no step", "tiny rate", "dead units"])
def test_a_loss_that_never_fell_is_not_healthy_even_without_a_baseline(name):
    diagnosis = gd.diagnose(load_arguments(name)["losses"])
    assert diagnosis.causes == ["levelled off"] and not diagnosis.healthy


@pytest.mark.parametrize("empty", [None, np.nan])
@pytest.mark.parametrize("run", HARD_CURVES, ids=lambda run: run["name"])
def test_hard_curves(run, empty):
    validation = run["validation"]
    if validation is not None:
        validation = [empty if loss is None else loss for loss in validation]
    diagnosis = gd.diagnose(run["losses"], validation, run["guessing"])
    assert diagnosis.causes[0] in run["accepted"]
    assert diagnosis.healthy == run["healthy"]


@pytest.mark.parametrize(
    "set_name, max_wrong, max_wrong_trend, max_unclear",
    [
        ("development-1", 0, 1, 17),
        ("development-2", 1, 2, 14),
        ("development-3", 0, 1, 14),
        ("held-out", 1, 3, 14),
    ],
)
def test_documented_accuracy(set_name, max_wrong, max_wrong_trend, max_unclear):
    grades = Counter(map(grade_run, load_runs(set_name)))
    print(set_name, dict(grades))
    assert grades["wrong"] <= max_wrong
    assert grades["wrong trend"] <= max_wrong_trend
    assert grades["unclear"] <= max_unclear
