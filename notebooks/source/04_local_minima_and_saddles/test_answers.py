import math

import numpy as np

import gdlib as gd
from tests.support.answers import right, wrong

CIRCLE = [math.pi * k / 18 for k in range(36)]


def run(gradient, theta, lr, steps):
    theta = theta.copy()
    for _ in range(steps):
        theta -= lr * gradient(theta)
    return theta


def final_theta(gradient, theta, lr, steps):
    for _ in range(steps):
        theta = theta - lr * gradient(theta)
    return theta


@right("best_of_starts")
def best_so_far(cost, gradient, starts, lr, steps):
    best, lowest = None, math.inf
    for start in starts:
        end = run(gradient, start, lr, steps)
        if cost(end) < lowest:
            best, lowest = list(end), cost(end)
    return best


@right("best_of_starts")
def with_gdlib(cost, gradient, starts, lr, steps):
    runs = gd.descend(gd.Function(cost, gradient), starts, lr, steps)
    return runs.theta[runs.costs[-1].argmin()]


@right("best_of_starts")
def starts_all_together(cost, gradient, starts, lr, steps):
    for _ in range(steps):
        starts = starts - lr * np.array([gradient(s) for s in starts])
    return sorted(starts, key=cost)[0]


@right("best_of_starts")
def all_rows_together(cost, gradient, starts, lr, steps):
    for _ in range(steps):
        starts = starts - lr * np.array([gradient(row) for row in starts])
    return starts[np.argmin([cost(row) for row in starts])]


@right("best_of_starts")
def sorts_the_ends(cost, gradient, starts, lr, steps):
    return list(sorted((final_theta(gradient, s, lr, steps) for s in starts), key=cost)[0])


for name, answer in {
    "judged by the start": lambda J, g, starts, lr, n: run(g, min(starts, key=J), lr, n),
    "highest for lowest": lambda J, g, starts, lr, n: max(
        (run(g, s, lr, n) for s in starts), key=J
    ),
    "always the same run": lambda J, g, starts, lr, n: run(g, starts[-1], lr, n),
    "not the end point": lambda J, g, starts, lr, n: min(J(run(g, s, lr, n)) for s in starts),
    "off by one": lambda J, g, starts, lr, n: best_so_far(J, g, starts, lr, n - 1),
    "uphill": lambda J, g, starts, lr, n: best_so_far(J, lambda t: -g(t), starts, lr, n),
}.items():
    wrong("best_of_starts", name)(answer)


@wrong("best_of_starts", "not the end point")
def returns_the_winning_start(cost, gradient, starts, lr, steps):
    return min(starts, key=lambda s: cost(final_theta(gradient, s, lr, steps)))


@wrong("best_of_starts", "always the same run")
def never_lowers_the_record(cost, gradient, starts, lr, steps):
    lowest = np.inf
    for start in starts:
        end = final_theta(gradient, start, lr, steps)
        if cost(end) < lowest:
            best = end
    return best


@wrong("best_of_starts", "gradient taken once")
def slope_at_the_start(cost, gradient, starts, lr, steps):
    return min((s - steps * lr * gradient(s) for s in starts), key=cost)


@wrong("best_of_starts", "off by one")
def one_step_short(cost, gradient, starts, lr, steps):
    return min((final_theta(gradient, s, lr, steps - 1) for s in starts), key=cost)


@wrong("best_of_starts", "judged by the wrong measure")
def flattest_end(cost, gradient, starts, lr, steps):
    return min((run(gradient, s, lr, steps) for s in starts), key=lambda t: sum(gradient(t) ** 2))


@wrong("best_of_starts", "record starts too low")
def record_of_a_thousand(cost, gradient, starts, lr, steps):
    best, lowest = None, 1000
    for start in starts:
        end = run(gradient, start, lr, steps)
        if cost(end) < lowest:
            best, lowest = end, cost(end)
    return best


@wrong("best_of_starts", "only one step")
def every_step_from_the_start(cost, gradient, starts, lr, steps):
    ends = []
    for start in starts:
        for _ in range(steps):
            theta = start - lr * gradient(start)
        ends.append(theta)
    return min(ends, key=cost)


@wrong("best_of_starts", "no fresh start")
def theta_set_before_the_loops(cost, gradient, starts, lr, steps):
    theta, ends = starts[0], []
    for _ in range(len(starts)):
        theta = run(gradient, theta, lr, steps)
        ends.append(theta)
    return min(ends, key=cost)


@wrong("best_of_starts", "cost for gradient")
def steps_by_the_cost(cost, gradient, starts, lr, steps):
    return min((run(cost, start, lr, steps) for start in starts), key=cost)


@wrong("best_of_starts", "smallest theta")
def min_of_the_ends(cost, gradient, starts, lr, steps):
    seen = []
    for t in starts:
        for _ in range(steps):
            t = t - lr * gradient(t)
        seen.append(t)
    return np.min(seen, axis=0)


@wrong("best_of_starts", "best point on the way")
def appends_every_step(cost, gradient, starts, lr, steps):
    seen = []
    for t in starts:
        for _ in range(steps):
            t = t - lr * gradient(t)
            seen.append(t)
    return min(seen, key=cost)


@right("chord_gap")
def from_p(cost, p, q, t):
    return float(np.interp(t, [0, 1], [cost(p), cost(q)]) - cost(p + (q - p) * t))


@right("chord_gap")
def gap_from_p(cost, p, q, t):
    return cost(p) + t * (cost(q) - cost(p)) - cost(p + t * (q - p))


@right("chord_gap")
def gap_by_interpolation(cost, p, q, t):
    between = np.average([p, q], axis=0, weights=[1 - t, t])
    return np.interp(t, [0, 1], [cost(p), cost(q)]) - cost(between)


for name, answer in {
    "flipped sign": lambda J, p, q, t: J((1 - t) * p + t * q) - (1 - t) * J(p) - t * J(q),
    "sign dropped": lambda J, p, q, t: abs(from_p(J, p, q, t)),
    "measured from q": lambda J, p, q, t: t * J(p) + (1 - t) * J(q) - J(t * p + (1 - t) * q),
    "two different places": lambda J, p, q, t: t * J(p) + (1 - t) * J(q) - J(p + t * (q - p)),
    "always the midpoint": lambda J, p, q, t: (J(p) + J(q)) / 2 - J((p + q) / 2),
}.items():
    wrong("chord_gap", name)(answer)


@wrong("chord_gap", "always the midpoint")
def chord_at_the_middle(cost, p, q, t):
    return (cost(p) + cost(q)) / 2 - cost((p + q) / 2)


@wrong("chord_gap", "missing brackets")
def gap_without_brackets(cost, p, q, t):
    return 1 - t * cost(p) + t * cost(q) - cost(1 - t * p + t * q)


@wrong("chord_gap", "sign dropped")
def gap_as_a_distance(cost, p, q, t):
    return abs((1 - t) * cost(p) + t * cost(q) - cost((1 - t) * p + t * q))


@wrong("chord_gap", "True or False for a number")
def gap_as_a_verdict(cost, p, q, t):
    return (1 - t) * cost(p) + t * cost(q) >= cost((1 - t) * p + t * q)


@wrong("chord_gap", "not on the way from p to q")
def gap_walks_along_q(cost, p, q, t):
    return (1 - t) * cost(p) + t * cost(q) - cost(p + t * q)


@wrong("chord_gap", "weights inside the cost")
def gap_with_weights_inside(cost, p, q, t):
    return cost((1 - t) * p) + cost(t * q) - cost((1 - t) * p + t * q)


def looking(angles, level=None, level_ground="plateau", sign=1, reach=None):
    def answer(cost, theta, radius):
        here = cost(theta) if level is None else level
        r, ups, downs = reach or radius, 0, 0
        for angle in angles:
            there = cost([theta[0] + r * math.cos(angle), theta[1] + r * math.sin(angle)])
            ups += sign * there > sign * here
            downs += sign * there < sign * here
        if ups == downs == 0:
            return level_ground
        return "minimum" if downs == 0 else "maximum" if ups == 0 else "saddle"

    return answer


def word_for(rises):
    up, down = max(rises) > 0, min(rises) < 0
    return ["plateau", "minimum", "maximum", "saddle"][int(up) + 2 * int(down)]


def rises_at(cost, theta, radius, angles):
    return [cost(theta + radius * np.array([np.cos(a), np.sin(a)])) - cost(theta) for a in angles]


right("flat_point_kind")(looking(CIRCLE))
wrong("flat_point_kind", "one direction twice")(looking(np.linspace(0, 2 * np.pi, 36)))
wrong("flat_point_kind", "one direction left out")(looking(CIRCLE[1:]))
wrong("flat_point_kind", "one direction left out")(looking(CIRCLE[:-1]))
wrong("flat_point_kind", "too many directions")(looking(np.radians(range(0, 360, 5))))


@right("flat_point_kind")
def kind_by_signs(cost, theta, radius):
    ring = [
        theta + radius * np.array([math.cos(math.radians(d)), math.sin(math.radians(d))])
        for d in range(0, 360, 10)
    ]
    up, down = max(map(cost, ring)) > cost(theta), min(map(cost, ring)) < cost(theta)
    return np.array(["plateau", "minimum", "maximum", "saddle"])[int(up) + 2 * int(down)]


@right("flat_point_kind")
def kind_by_complex_numbers(cost, theta, radius):
    ring = radius * np.exp(2j * np.pi * np.arange(36) / 36)
    return word_for([cost(theta + [z.real, z.imag]) - cost(theta) for z in ring])


@right("flat_point_kind")
def kind_with_a_tolerance(cost, theta, radius):
    rises = rises_at(cost, theta, radius, np.linspace(0, 2 * np.pi, 37))
    return word_for(np.round(rises, 12))


for name, answer in [
    ("only along the axes", looking(CIRCLE[::9])),
    ("too few directions", looking(range(0, 360, 10))),
    ("compared with zero", looking(CIRCLE, level=0)),
    ("upside down", looking(CIRCLE, sign=-1)),
    ("plateau missed", looking(CIRCLE, level_ground="saddle")),
    ("radius ignored", looking(CIRCLE, reach=1)),
]:
    wrong("flat_point_kind", name)(answer)


@wrong("flat_point_kind", "too few directions")
def kind_without_radians(cost, theta, radius):
    d = np.array(
        [cost(theta + radius * np.array([np.cos(a), np.sin(a)])) for a in range(0, 360, 10)]
    ) - cost(theta)
    if d.max() > 0:
        return "saddle" if d.min() < 0 else "minimum"
    return "maximum" if d.min() < 0 else "plateau"


@wrong("flat_point_kind", "part of the circle")
def kind_from_36_degrees(cost, theta, radius):
    return word_for(rises_at(cost, theta, radius, np.radians(range(36))))


@wrong("flat_point_kind", "too few directions")
def kind_in_degrees(cost, theta, radius):
    return word_for(rises_at(cost, theta, radius, range(0, 360, 10)))


@wrong("flat_point_kind", "radius ignored")
def kind_on_the_unit_circle(cost, theta, radius):
    return word_for(rises_at(cost, theta, 1, np.radians(range(0, 360, 10))))


@wrong("flat_point_kind", "plateau missed")
def kind_tests_minimum_first(cost, theta, radius):
    rises = np.array(rises_at(cost, theta, radius, np.radians(range(0, 360, 10))))
    if (rises >= 0).all():
        return "minimum"
    return "maximum" if (rises <= 0).all() else "saddle"


@wrong("flat_point_kind", "part of the circle")
def kind_from_half_a_turn(cost, theta, radius):
    return word_for(rises_at(cost, theta, radius, np.linspace(0, np.pi, 36)))


@wrong("flat_point_kind", "only the first point")
def kind_returns_in_the_loop(cost, theta, radius):
    for rise in rises_at(cost, theta, radius, CIRCLE):
        return "minimum" if rise > 0 else "maximum" if rise < 0 else "plateau"


@wrong("flat_point_kind", "circle round the origin")
def kind_forgets_theta(cost, theta, radius):
    return word_for([cost([radius * np.cos(a), radius * np.sin(a)]) - cost(theta) for a in CIRCLE])


@wrong("flat_point_kind", "level points mishandled")
def kind_needs_all_higher(cost, theta, radius):
    signs = set(np.sign(rises_at(cost, theta, radius, CIRCLE)))
    return "saddle" if len(signs) > 1 else ["plateau", "minimum", "maximum"][int(signs.pop())]


@wrong("flat_point_kind", "spelling")
def kind_with_a_capital(cost, theta, radius):
    return word_for(rises_at(cost, theta, radius, CIRCLE)).capitalize()


@wrong("flat_point_kind", "or for and")
def kind_by_either(cost, theta, radius):
    rises = rises_at(cost, theta, radius, CIRCLE)
    return "saddle" if max(rises) > 0 or min(rises) < 0 else "plateau"


@wrong("flat_point_kind", "level taken for a slope")
def kind_by_if_and_else(cost, theta, radius):
    return word_for([1 if rise > 0 else -1 for rise in rises_at(cost, theta, radius, CIRCLE)])


@wrong("flat_point_kind", "a line for the circle")
def kind_with_two_cosines(cost, theta, radius):
    r = [
        cost(theta + radius * np.array([np.cos(a), np.cos(a)])) - cost(theta)
        for a in np.radians(range(0, 360, 10))
    ]
    return ["plateau", "minimum", "maximum", "saddle"][int(max(r) > 0) + 2 * int(min(r) < 0)]


@wrong("flat_point_kind", "saddle missed")
def kind_asks_higher_first(cost, theta, radius):
    r = [
        cost(theta + radius * np.array([np.cos(a), np.sin(a)])) - cost(theta)
        for a in np.radians(range(0, 360, 10))
    ]
    return "minimum" if max(r) > 0 else "maximum" if min(r) < 0 else "plateau"


@wrong("best_of_starts", None)
def starts_with_a_falsy_record(cost, gradient, starts, lr, steps):
    record = None
    for theta in starts:
        for _ in range(steps):
            theta = theta - lr * gradient(theta)
        if not record or cost(theta) < record:
            record, best = cost(theta), theta
    return best


EQUIVALENT_MUTANTS = {
    "flat_point_kind": {
        "The set of points is the same.": [
            "for angle in np.radians(range(0, 361, 10)):",
            "for angle in np.radians(range(0, 359, 10)):",
            "point = theta - radius * np.array([np.cos(angle), np.sin(angle)])",
            "point = theta + radius * np.asarray([np.cos(angle), np.sin(angle)])",
            "point = theta + radius * np.array([np.sin(angle), np.cos(angle)])",
        ]
    }
}
