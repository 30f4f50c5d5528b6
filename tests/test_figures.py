"""The matching of a lesson's figures with computed values, and with its settings."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.support.figures import find_figures
from tests.support.lessons import Lesson

LAB_CELL = """
import gdlib as gd

@gd.lab(gd.CostCurve(xlim=(0, 37)), lr=gd.slider(0.01, 0.3, value=0.05, step=0.01))
def rates(lr):
    return gd.descend(gd.landscapes.ravine, (-5, -2), lr, steps=40)
"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("removes 86% of it", 0.8591),
        ("is $(-9.333)$", -28 / 3),
        ("after 14,400 steps", 14400),
        (r"about $2.5 \times 10^{-6}$", 2.53e-6),
        ("near 10⁻⁸", 1e-8),
        ("`1.1e-02`", 0.0112),
        ("300 billion years", 3e11),
        ("twenty-five steps", 25),
    ],
)
def test_a_figure_matches_its_value_and_no_other(text, value):
    (figure,) = find_figures(text)
    assert figure.matches(value)
    assert not figure.matches(1.3 * value)
    assert not figure.matches(-value)


def list_unclaimed_figures(lesson):
    return [line.split()[2] for line in lesson.describe_unclaimed_results()]


def claim_progress(markdown):
    """Return the figures of `markdown` that a claim of 86% in 10 epochs leaves unclaimed."""
    lesson = Lesson(new_notebook(cells=[new_markdown_cell(markdown)]))
    lesson.says(10, 0.8591)
    return list_unclaimed_figures(lesson)


def test_rewording_passes():
    assert claim_progress("The first 10 epochs remove 86%.") == []
    assert claim_progress("As in lesson 7, 86% of $x^2$ is gone after ten epochs.") == []


def test_a_new_result_needs_a_claim():
    assert claim_progress("The first 10 epochs remove 86%, and 20 remove more.") == ["20"]


def test_a_wrong_result_fails_its_claim():
    with pytest.raises(AssertionError, match="lacks"):
        claim_progress("The first 10 epochs remove 68%.")


def build_lab_lesson(instructions="", discussion="", distant="", guide=""):
    cells = [
        new_markdown_cell(f"**Try it** in the lab `rates`. {instructions}"),
        new_code_cell(LAB_CELL),
        new_markdown_cell(discussion),
        new_code_cell("pass"),
        new_markdown_cell(distant),
    ]
    return Lesson(new_notebook(cells=cells), guide)


def test_a_literal_is_a_setting_only_beside_its_code():
    lesson = build_lab_lesson(discussion="It takes 40 steps from −5.", distant="Some 40 steps.")
    assert list_unclaimed_figures(lesson) == ["40"]


@pytest.mark.parametrize("figure", ["37", "5", "0.1", "0.21"])
def test_axis_limits_lost_signs_rounded_literals_and_untested_stops_are_not_settings(figure):
    assert list_unclaimed_figures(build_lab_lesson(discussion=f"It is {figure}.")) == [figure]


def test_instructions_may_name_only_stops_that_the_lab_offers():
    lesson = build_lab_lesson(instructions="Try 0.21, then 0.215, then 0.4.")
    assert list_unclaimed_figures(lesson) == ["0.215", "0.4"]


def test_a_tested_value_is_a_setting_wherever_its_lab_is_named_or_adjacent():
    guide = "## One\nSet `rates` to 0.21.\n## Two\nThe cost is 0.21."
    lesson = build_lab_lesson(discussion="At 0.21 it is quick.", guide=guide)
    assert list_unclaimed_figures(lesson) == ["0.21"] * 3
    lesson.moved("rates", lr=0.21)
    (line,) = lesson.describe_unclaimed_results()
    assert "The cost is" in line
