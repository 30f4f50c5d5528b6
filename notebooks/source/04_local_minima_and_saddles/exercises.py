from functools import partial

import numpy as np
from gdlib.lessons.common.optimizer_mistakes import UPHILL
from gdlib.lessons.common.samples import bowl_gradient
from gdlib.lessons.common.wrong_versions import build_subset_mistake

from gdlib.exercises import Mistake, edit, exercise, slip


def _sum_of_squares(theta):
    """sum(theta**2)"""
    return np.sum(np.square(theta))


def _double_well(theta):
    """sum((theta**2 - 1)**2 + 0.3*theta)"""
    theta = np.asarray(theta)
    return np.sum((theta**2 - 1) ** 2 + 0.3 * theta)


def _double_well_gradient(theta):
    """4*theta*(theta**2 - 1) + 0.3"""
    theta = np.asarray(theta)
    return 4 * theta * (theta**2 - 1) + 0.3


def _negative_double_well(theta):
    """sum((theta**2 - 1)**2 + 0.3*theta) - 2"""
    return _double_well(theta) - 2


def _huge_double_well(theta):
    """sum((theta**2 - 1)**2 + 0.3*theta) + 1e10"""
    return _double_well(theta) + 1e10


@exercise(
    cases=[
        (_double_well, _double_well_gradient, np.array([[1.0], [-0.3]]), 0.1, 5),
        (_double_well, _double_well_gradient, np.array([[0.9], [-1.5], [0.2], [1.4]]), 0.05, 4),
        (
            _negative_double_well,
            _double_well_gradient,
            np.array([[-0.4, -0.6], [1.2, 0.3], [-1.0, 1.0]]),
            0.08,
            6,
        ),
        (
            _double_well,
            _double_well_gradient,
            np.array([[0.1, 0.2], [1.3, 0.8], [0.5, 0.1]]),
            0.03,
            3,
        ),
        # At this rate the runs overshoot, and pass lower points than those where they end.
        (_double_well, _double_well_gradient, np.array([[1.3], [-1.1]]), 0.25, 3),
        (_huge_double_well, _double_well_gradient, np.array([[1.0], [-0.6], [0.7]]), 0.05, 3),
        (_sum_of_squares, bowl_gradient, np.array([[2.0], [0.0], [1.0]]), 0.1, 2),  # a cost of 0
        (_sum_of_squares, bowl_gradient, np.array([[2.0], [-3.0], [4.0], [1.0]]), 0.1, 2),
    ],
    hints=[
        "Two loops: the outer one takes each start, and the inner one is lesson 3's descent.",
        "Collect the end of each run in a list, and their costs in another. np.argmin gives the "
        "position of the lowest.",
    ],
    mistakes=[
        Mistake(
            "judged by the start",
            "You choose the run that starts lowest. A high start can lead to a deep valley, so "
            "compare the costs where the runs end.",
            edit("in ends", "in starts"),
        ),
        Mistake(
            "highest for lowest",
            "You keep the run that ends highest. The best cost is the lowest.",
            edit("argmin", "argmax"),
        ),
        Mistake(
            "judged by the wrong measure",
            "Compare the runs by their final cost, sign and all. A short gradient or a cost "
            "near zero need not mean the deepest valley.",
            edit("cost(end)", "abs(cost(end))"),
            edit("cost(end)", "np.linalg.norm(gradient(end))"),
        ),
        Mistake(
            "always the same run",
            "You return the first or the last run, whatever its cost. Is the return inside the "
            "loop, or is the lowest cost so far not kept up to date?",
            edit("in starts", "in starts[:1]"),
            edit("in starts", "in starts[-1:]"),
        ),
        Mistake(
            "record starts too low",
            "When every cost is high, none beats the record that you start with. "
            "Start with one that any cost will beat.",
            *(
                edit(
                    "return ",
                    f"return {fallback} if min(map(cost, ends)) > {initial_minimum} else ",
                )
                for initial_minimum in (0, 1000)
                for fallback in ("None", "starts[0]")
            ),
        ),
        Mistake(
            "not the end point",
            "Return just the theta where the best run ends, not its start, number or cost.",
            edit("return ends", "return starts"),
            edit("return ends", "return range(len(ends))"),
            *(
                edit("return ends", f"return [{result} for e in ends]")
                for result in ("cost(e)", "(e, cost(e))", "(cost(e), e)")
            ),
        ),
        Mistake(
            "off by one",
            "Each of your runs makes one update too many, or one too few.",
            edit("range(steps)", "range(steps + 1)"),
            edit("range(steps)", "range(steps - 1)"),
        ),
        Mistake(
            "best point on the way",
            "You compare every point that a run passes. Compare only the points where they end.",
            edit("ends.append", "    ends.append"),
        ),
        Mistake(
            "smallest theta",
            "You choose the smallest numbers among the ends. Choose the end with the lowest cost.",
            edit("cost(end)", "end[0]"),
            edit("ends[np.argmin([cost(end) for end in ends])]", "np.min(ends, axis=0)"),
        ),
        Mistake(
            "only one step",
            "Each run ends one step from its start. Does each update build on the one before?",
            edit("range(steps)", "range(1)"),
        ),
        Mistake(
            "gradient taken once",
            "Every step of a run uses the gradient at its start. Work it out again for each step.",
            edit("gradient(theta)", "gradient(starts[len(ends)])"),
        ),
        Mistake(
            "no fresh start",
            "Each run carries on from where the last one ended. Set theta to the new start.",
            edit("    for theta in starts", "    theta = starts[0]\n    for _ in starts"),
        ),
        Mistake(
            "cost for gradient",
            "You step by the cost, which says how high you are. The gradient says which way to go.",
            edit("gradient(theta)", "cost(theta)"),
        ),
        Mistake("uphill", UPHILL, edit("theta - lr", "theta + lr")),
    ],
)
def best_of_starts(cost, gradient, starts, lr, steps):
    ends = []
    for theta in starts:
        for _ in range(steps):
            theta = theta - lr * gradient(theta)
        ends.append(theta)
    return ends[np.argmin([cost(end) for end in ends])]


CHORD_HEIGHT = "(1 - t) * cost(p) + t * cost(q)"
INTERPOLATED_POINT = "(1 - t) * p + t * q"


@exercise(
    cases=[
        (_sum_of_squares, np.array([1.0]), np.array([5.0]), 0.25),
        (_double_well, np.array([-1.0]), np.array([1.5]), 0.3),
        (_double_well, np.array([0.5, -1.2]), np.array([-2.0, 0.7]), 0.8),
        (_negative_double_well, np.array([-0.8]), np.array([1.2]), 0.4),
    ],
    hints=[
        "The point a share t of the way from p to q is (1 - t) * p + t * q. Call cost there.",
        "The chord's height is the same blend, of the two numbers cost(p) and cost(q).",
    ],
    mistakes=[
        Mistake(
            "flipped sign",
            "You have the ground minus the chord. The gap is positive when the chord is on top.",
            edit("chord - ground", "ground - chord"),
        ),
        Mistake(
            "sign dropped",
            "Your gap is never negative. Keep the sign: a negative gap is what reveals a hill.",
            edit("chord - ground", "abs(chord - ground)"),
        ),
        Mistake(
            "True or False for a number",
            "You say which is higher. Return by how much: the chord minus the ground.",
            edit("chord - ground", "chord >= ground"),
            edit("chord - ground", "chord < ground"),
        ),
        Mistake(
            "measured from q",
            "You go a share t of the way from q. At t = 0 you should be at p.",
            slip(lambda right: lambda cost, p, q, t: right(cost, q, p, t)),
        ),
        Mistake(
            "two different places",
            "You measure the chord at one place and the ground at another. "
            "Both give p the weight 1 - t, and q the weight t.",
            *(edit(INTERPOLATED_POINT, point) for point in ("t * p + (1 - t) * q", "(p + q) / 2")),
            edit(CHORD_HEIGHT, "t * cost(p) + (1 - t) * cost(q)"),
            edit(CHORD_HEIGHT, "(cost(p) + cost(q)) / 2"),
        ),
        Mistake(
            "not on the way from p to q",
            "A share t of the way is the start, plus t times the whole way: p + t * (q - p). "
            "The chord's height is found from cost(p) and cost(q) in just the same way.",
            *(
                edit(INTERPOLATED_POINT, point)
                for point in ("p + t * q", "t * (q - p)", "p + t * (p - q)")
            ),
            edit(CHORD_HEIGHT, "t * (cost(q) - cost(p))"),
            edit(CHORD_HEIGHT, "t * (cost(q) - cost(p))", INTERPOLATED_POINT, "t * (q - p)"),
            edit("(1 - t) * ", ""),
        ),
        Mistake(
            "missing brackets",
            "Python multiplies before it subtracts, so 1 - t needs brackets of its own.",
            edit("(1 - t)", "1 - t"),
            edit("(1 - t) * cost", "1 - t * cost"),
            edit("(1 - t) * p", "1 - t * p"),
        ),
        Mistake(
            "weights inside the cost",
            "The chord blends two heights, cost(p) and cost(q). Its weights go outside the calls.",
            edit(CHORD_HEIGHT, "cost((1 - t) * p) + cost(t * q)"),
        ),
        Mistake(
            "always the midpoint",
            "You measure halfway along, whatever t is.",
            slip(lambda right: lambda cost, p, q, t: right(cost, p, q, 0.5)),
        ),
    ],
)
def chord_gap(cost, p, q, t):
    chord = (1 - t) * cost(p) + t * cost(q)
    ground = cost((1 - t) * p + t * q)
    return chord - ground


def _make_case(formula, theta=(0, 0), radius=0.1):
    """Return `cost, theta, radius`, where `cost` evaluates `formula` and is shown as it."""
    code = compile(formula, "<formula>", "eval")

    def cost(theta):
        return eval(code, {"a": theta[0], "b": theta[1], "cos": np.cos})

    cost.__doc__ = f"{formula}, where a, b = theta"
    return cost, np.array(theta, float), radius


ANGLES = "range(0, 360, 10)"

# The cases with this radius depend on the exact angles. A gross fault in the angles has many
# forms, which differ there, so it is matched on the other cases.
EXACT_ANGLE_RADIUS = 1.0
_build_angle_mistake = partial(
    build_subset_mistake, lambda case: case["radius"] != EXACT_ANGLE_RADIUS
)


@exercise(
    cases=[
        _make_case("a**2 + b**2"),
        _make_case("5 - a**2 - b**2"),
        _make_case("a**2 - b**2"),
        _make_case("3 + 0*a", theta=(1, 2)),
        _make_case("(a - 2)**2 + (b + 1)**2 - 4", theta=(2, -1)),
        _make_case("cos(a) + cos(b - 3)", theta=(0, 3)),
        _make_case("a**2 + b**2 - 4*a**3"),
        _make_case("a**2 + b**2 - 4*a**3", radius=0.5),
        _make_case("a**2 + 3*a*b + b**2"),
        _make_case("(a - 1) * (b - 2)", theta=(1, 2)),
        # Each of these falls only within a few degrees of one line.
        _make_case("(a + 2.75*b)**2 - a**2/25"),
        _make_case("(a + 5.67*b)**2 - a**2/25"),
        # Each of these falls on one side only, so no half of the circle will do.
        _make_case("a**2 + b**2 + 20*b**3"),
        _make_case("a**2 + b**2 - 20*b**3"),
        _make_case("a**2 + b**2 + 20*a**3"),
        # Level on one side.
        _make_case("(a + abs(a))**2"),
        _make_case("-(b + abs(b))**2"),
        # These fall only within 0.6° of one direction: 0°, 170° and 350°.
        _make_case("b**2 - a**3/10000", radius=EXACT_ANGLE_RADIUS),
        _make_case("(b + 0.1763*a)**2 + a**3/10000", radius=EXACT_ANGLE_RADIUS),
        _make_case("(b + 0.1763*a)**2 - a**3/10000", radius=EXACT_ANGLE_RADIUS),
        # This falls only between 1° and 9°, where none of the 36 points lies.
        _make_case("(b - 0.0875*a)**2 + (a - abs(a))**2 - a**3/200", radius=EXACT_ANGLE_RADIUS),
    ],
    hints=[
        "At an angle in radians, the point on the circle is "
        "theta + radius * np.array([np.cos(angle), np.sin(angle)]).",
        "Collect cost(point) - cost(theta) for all 36 points. Then ask two questions: is any of "
        "them above zero, and is any below?",
    ],
    mistakes=[
        Mistake(
            "saddle missed",
            "You never report a saddle. Ask first whether some points are higher and some lower.",
            *(edit('"saddle"', f'"{kind}"') for kind in ("minimum", "maximum", "plateau")),
        ),
        Mistake(
            "a line for the circle",
            "Your points lie on one line. One coordinate takes the cosine, and the other the sine.",
            edit("np.sin", "np.cos"),
        ),
        Mistake(
            "only along the axes",
            "You miss a saddle that rises along both axes, and falls between them. "
            "Look all the way round the circle.",
            edit(ANGLES, "range(0, 360, 90)"),
        ),
        _build_angle_mistake(
            "part of the circle",
            "You look round only part of the circle, and the ground may differ on the other "
            "side. A full turn is 360°, or 2π radians.",
            *(edit(ANGLES, f"range(0, {end}, 10)") for end in (180, 190, 90, 36)),
            edit(ANGLES, "range(-90, 90, 10)"),
        ),
        Mistake(
            "only the first point",
            "You decide after the first point on the circle. Is there a return inside the loop?",
            edit(ANGLES, "[0]"),
        ),
        _build_angle_mistake(
            "too few directions",
            "You miss a saddle whose way down is narrow. Do you look every 10°? "
            "np.cos and np.sin take radians, and np.radians converts to them.",
            *(edit(ANGLES, f"range(0, 360, {step})") for step in (20, 45)),
            edit("np.radians", ""),
        ),
        Mistake(
            "one direction twice",
            "0° and 360° are the same direction, so your 36 points are more than 10° apart. "
            "np.linspace includes both ends, unless you pass endpoint=False.",
            edit(ANGLES, "np.linspace(0, 360, 36)"),
        ),
        Mistake(
            "one direction left out",
            "You miss the first or the last of the 36 directions, which run from 0° to 350°.",
            edit(ANGLES, "range(10, 360, 10)"),
            edit(ANGLES, "range(0, 350, 10)"),
        ),
        Mistake(
            "too many directions",
            "You also look between the 36 points. That can find a narrower way down, but here "
            "the word goes by one point every 10°.",
            edit(ANGLES, "range(360)"),
        ),
        Mistake(
            "compared with zero",
            "You ask whether the costs on the circle are positive. What matters is whether they "
            "are above the cost at theta.",
            edit(" - cost(theta)", ""),
        ),
        Mistake(
            "circle round the origin",
            "Your circle is centred on (0, 0). Add theta to each of its points.",
            edit("theta + radius", "radius"),
        ),
        Mistake(
            "upside down",
            "Minimum and maximum are swapped. If the ground rises all round you, where are you?",
            edit("higher, lower =", "lower, higher ="),
        ),
        Mistake(
            "plateau missed",
            "Level ground gets another name from you. What if no point is higher, and none lower?",
            *(edit('"plateau"', f'"{kind}"') for kind in ("minimum", "maximum", "saddle")),
        ),
        Mistake(
            "level points mishandled",
            "Some points may be exactly level with theta. A minimum needs some higher and none "
            "lower, not all higher. The same goes for a maximum.",
            *(
                edit("    higher,", f"    if 0 in rises and any(rises): return {kind}\n    higher,")
                for kind in ('"saddle"', '"plateau"', "None")
            ),
        ),
        Mistake(
            "level taken for a slope",
            "You count a point that is exactly level as higher, or as lower. Use > and <.",
            edit("> 0", ">= 0"),
            edit("< 0", "<= 0"),
            edit("> 0", ">= 0", "< 0", "<= 0"),
        ),
        Mistake(
            "or for and",
            "You call all uneven ground a saddle. It needs a higher point AND a lower one.",
            edit("higher and", "higher or"),
        ),
        Mistake(
            "spelling",
            "Return the word just as the exercise spells it, in small letters.",
            slip(lambda right: lambda *arguments: right(*arguments).title()),
        ),
        Mistake(
            "radius ignored",
            "Your circle has a size of its own. Scale it by the radius that you are given.",
            *(edit("radius *", size) for size in ("", "0.1 *", "radius +")),
        ),
    ],
)
def flat_point_kind(cost, theta, radius):
    rises = []
    for angle in np.radians(range(0, 360, 10)):
        point = theta + radius * np.array([np.cos(angle), np.sin(angle)])
        rises.append(cost(point) - cost(theta))
    higher, lower = max(rises) > 0, min(rises) < 0
    if higher and lower:
        return "saddle"
    if higher:
        return "minimum"
    return "maximum" if lower else "plateau"
