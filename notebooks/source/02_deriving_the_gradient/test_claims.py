from itertools import product

import numpy as np
from pytest import approx

from tests.support.lessons import run_lesson


def is_in_view(ax, x, y):
    return ax.viewLim.contains(x, y)


def test_the_chord_closes_in_on_the_tangent(lesson):
    *_, chord, left = lesson.moved("chord_to_tangent", h=0.0001)
    w, *_, right = lesson.moved("chord_to_tangent", w=3)
    assert chord == approx(left, abs=1e-3) and lesson.votes.mean() == approx(left)
    assert lesson.bowl.cost(1) == approx(lesson.bowl.cost(w))
    lesson.says(w, left, right)
    lesson.given(w)
    lesson.moved("chord_to_tangent", w=2)
    assert "nowhere" in lesson.labs["chord_to_tangent"].status


def test_slices(lesson):
    lesson.says(lesson.line.X[:, 1], lesson.line.y, lesson.line.solution)
    point, slopes = lesson.moved("two_slices", point=(3, 0))
    assert slopes[0] == approx(0) and abs(slopes[1]) > 1
    lesson.guide.says(point)


def test_every_click_stays_on_the_slices(lesson):
    chart, along_b, along_w = lesson.labs["two_slices"].scene.axes
    for b, w in product(chart.get_xlim(), chart.get_ylim()):
        cost = lesson.line.cost((b, w))
        assert is_in_view(along_b, b, cost) and is_in_view(along_w, w, cost)


def test_the_pencil_problem(lesson):
    point, slopes = lesson.moved("two_slices", point=(0, 1))
    predictions = lesson.line.X @ point
    lesson.says(predictions, predictions - lesson.line.y, len(predictions), slopes)


def test_the_steepest_direction(lesson):
    point, *_ = lesson.moved("compass")
    gradient = lesson.line.gradient(point)
    slopes = lesson.slope_towards(point, np.arange(360))
    up = slopes.argmax()
    down = slopes.argmin()
    level = abs(slopes[:180]).argmin()
    assert slopes[up] == approx(np.linalg.norm(gradient), abs=1e-3)
    lesson.says(point, gradient, slopes[up], lesson.facing(up), gradient.sum(), np.hypot(1, 1))
    lesson.says(level)
    lesson.says(gradient, slopes[up], level - up, down - up)

    to_star = lesson.line.solution - point
    miss = np.degrees(np.arccos(-gradient @ to_star / slopes[up] / np.linalg.norm(to_star)))
    assert gradient[1] > 0 and to_star[1] > 0
    lesson.says(miss)
    lesson.guide.says(90, slopes[[0, 90, up, down]], up, level, down, miss)


def test_the_compass_stays_in_its_picture(lesson):
    chart, wave = lesson.labs["compass"].scene.axes
    for place, angle in product(lesson.places, range(0, 360, 15)):
        assert is_in_view(chart, *(place + 1.65 * lesson.facing(angle)))  # the longer arrow's tip
        assert is_in_view(wave, angle, lesson.slope_towards(place, angle))


def test_own_gradient_is_drawn_right_or_wrong(lesson):
    true = lesson.moved("your_gradient")[1]
    star = lesson.line.solution
    for whose, factor in [("mine", 1), ("2 lost", 0.5), ("sign flipped", -1)]:
        slopes = lesson.moved("your_gradient", whose=whose)[1]
        assert slopes == approx(factor * true)
        assert lesson.moved("your_gradient", whose=whose, point=star)[1] == approx([0, 0])
    lesson.says(2, star)
    lesson.guide.says(2, star)


def test_an_open_gradient_is_reported_as_open(lesson):
    lab = run_lesson("02", student=True).labs["your_gradient"]
    lab.set(whose="mine")
    assert "still open" in lab.status
    lab.reset()


def test_finite_differences(lesson):
    assert (lesson.bowl.cost(2) - lesson.bowl.cost(0)) / 2 == approx(lesson.bowl.gradient(1)[0])
    calls = []
    lesson.numerical_gradient(lambda theta: calls.append(theta) or 0, np.ones(7))
    products = len(calls) / 7 * 10**6  # one for each cost; the formula takes two
    lesson.says(products / 2 // (24 * 3600))
    lesson.says(abs(calls[0] - 1).max(), 8 * calls[0].itemsize)


def test_shrinking_h(lesson):
    _, nudges, forward, central = lesson.moved("shrinking_h", zeros=15)
    *_, coarse = lesson.moved("shrinking_h", zeros=15, number="float32")
    assert forward[4] / forward[8] == approx(10, rel=0.02)
    assert central[4] / central[8] == approx(100, rel=0.02)
    assert central[16] < 1e-10 and coarse[14:19].max() > 1e-3  # around h = 1e-5
    double, single = (float(np.finfo(kind).eps) for kind in (np.float64, np.float32))
    # Truncation and rounding balance at these roots of the precision.
    best = 10 ** np.log10([double ** (1 / 2), double ** (1 / 3), single ** (1 / 3)]).round()
    for h, errors in zip(best, (forward, central, coarse)):
        assert abs(np.log10(nudges[errors.argmin()] / h)) <= 1.5
    lesson.says(nudges[[0, -1]], round(-np.log10(double)))
    lesson.says(best, round(-np.log10(single)))


def test_cooling_gradient_agrees_with_differences(lesson):
    theta = np.array([50, 0.1])
    t = np.array([0, 4, 9])
    y = np.array([66, 45, 30])
    estimate = lesson.numerical_gradient(
        lambda p: np.mean((p[0] / np.exp(p[1] * t) - y) ** 2), theta
    )
    assert lesson.cooling_gradient(theta, t, y) == approx(estimate)
