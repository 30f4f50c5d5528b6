"""The training clinic."""

import numpy as np

from gdlib.exercises import Mistake, edit, exercise

BEST_INDEX = "np.nanargmin(costs)"


def build_history(*costs):
    """Build (thetas, costs), with a distinct theta for each step."""
    steps = np.arange(len(costs))
    thetas = np.column_stack([0.5 + steps, 2.0 - 3 * steps])
    return thetas, np.array(costs)


def select_last_decrease(thetas, costs):
    """A wrong version: the last theta whose cost is below the previous cost."""
    best_index = 0
    for index in range(1, len(costs)):
        if costs[index] < costs[index - 1]:
            best_index = index
    return thetas[best_index]


def select_first_local_minimum(thetas, costs):
    """A wrong version: the first theta after which the cost does not decrease."""
    for index in range(len(costs) - 1):
        if not costs[index + 1] < costs[index]:
            return thetas[index]
    return thetas[-1]


@exercise(
    cases=[
        build_history(4.0, 1.0, 9.0),
        build_history(4.0, 1.0, 9.0, np.nan),
        build_history(2.0, 7.0, np.inf, np.nan),
        build_history(5.0, 3.0, 4.0, 0.5, 8.0, 6.0),
        build_history(5.0, 2.0, 2.0, 3.0),
        build_history(6.0, np.nan, 3.0, np.inf, 1.5),
        build_history(4e12, 3e12, 9e13, np.nan),
        build_history(3.0, 0.0, -2.0, 1.0, np.nan),
        build_history(2.0, 0.30001, 0.3, 0.4),
        (np.array([[1.0, 2], [3, 4], [5, 6]]), np.array([2.0, -3.0, 0.5])),
        # The earliest of these tied rows has neither the smallest theta nor the largest.
        (np.array([[3.0, 4], [0, 7], [1, 2], [5, 6]]), np.array([-2.0, -1.0, -2.0, -2.0])),
        build_history(3e-9, 2e-10, 1e-10, 4e-10),
    ],
    hints=[
        "Find the position of the lowest cost first. Then pick that row of thetas.",
        "np.argmin stops at a NaN. Loop, keeping the best so far, or look up np.nanargmin.",
    ],
    mistakes=[
        Mistake(
            "NaN wins",
            "You pick the row whose cost is NaN. np.argmin takes a NaN for the smallest of all, "
            "so it has to be kept out of the contest.",
            edit("nanargmin", "argmin"),
            edit(BEST_INDEX, "np.argmin(np.nan_to_num(costs))"),
        ),
        Mistake(
            "position for theta",
            "You found the right step, and return its number. Return that row of thetas.",
            edit(f"thetas[{BEST_INDEX}]", BEST_INDEX),
        ),
        Mistake(
            "cost for theta",
            "That is the lowest cost. To carry on training we need the parameters that had it.",
            edit("thetas[", "costs["),
        ),
        Mistake(
            "positions shifted",
            "Taking the bad costs out moves the later ones up, so they no longer line up with "
            "thetas. Take out the same rows of both, or none.",
            edit(BEST_INDEX, "np.argmin(costs[np.isfinite(costs)])"),
            edit(BEST_INDEX, "np.argmin(costs[~np.isnan(costs)])"),
        ),
        Mistake(
            "last finite cost",
            "You return the last step before the overflow. By then the run had long gone wrong.",
            edit(BEST_INDEX, "np.flatnonzero(np.isfinite(costs))[-1]"),
        ),
        Mistake(
            "highest cost",
            "You return the row with the highest cost. The best run is the one with the lowest.",
            edit("nanargmin", "nanargmax"),
        ),
        Mistake(
            "latest of a tie",
            "When two costs are equal, you keep the later. Only a strictly lower one should win.",
            edit(BEST_INDEX, "-1 - np.nanargmin(costs[::-1])"),
        ),
        Mistake(
            "compared with the last cost",
            "You compare each cost with the one before it. A noisy curve has many dips, so "
            "compare with the lowest so far, all the way to the end.",
            select_last_decrease,
            select_first_local_minimum,
        ),
        Mistake(
            "nearest to zero",
            "You compare the sizes of the costs. A cost may be negative, and lower is still "
            "better.",
            edit("(costs)", "(abs(costs))"),
        ),
    ],
)
def best_checkpoint(thetas, costs):
    return thetas[np.nanargmin(costs)]


@exercise(
    cases=[
        (np.array([3.0, 4.0]), 2.0),
        (np.array([0.3, -0.4]), 2.0),
        (np.array([-1.5, 1.5]), 2.0),
        (np.array([1.0, -1.2]), 2.0),
        (np.array([0.6, -0.2, 0.3]), 0.5),
        (np.array([-60.0, 2.0, 25.0, -0.5]), 5.0),
        (np.array([0.0, 0.0, 0.0]), 1.5),
        (np.array([3.0, -4.0]), 5.0),
        (np.array([3.0, -4.0]), 4.9),
        (np.array([-6.0, -2.0, -3.0]), 3.5),
    ],
    tolerance=1e-4,  # PyTorch divides by the length plus 1e-6
    hints=[
        "np.linalg.norm(g) is the length. Most gradients need nothing done to them.",
        "Multiplying all of g by one positive number keeps its direction. Which number?",
    ],
    mistakes=[
        Mistake(
            "each entry clipped",
            "You cut each entry down separately. That is a method too, but it turns the gradient, "
            "and can leave it longer than the limit. Shrink all the entries by one factor.",
            lambda g, limit: np.clip(g, -limit, limit),
            lambda g, limit: np.minimum(g, limit),
            edit("g * (limit / length)", "np.clip(g, -limit, limit)"),
        ),
        Mistake(
            "short gradients stretched",
            "You give every gradient the same length, so steps would no longer shrink near the "
            "bottom. Leave a short one alone.",
            edit("length > limit", "True"),
            edit("length > limit", "length > 0"),
        ),
        Mistake(
            "length 1",
            "The direction is right, but a long gradient comes back with length 1, not limit.",
            edit("limit / length", "1 / length"),
        ),
        Mistake(
            "another length",
            "You measure g another way. Its length is the root of the sum of its squares.",
            edit("np.linalg.norm(g)", "g @ g"),
            edit("np.linalg.norm(g)", "np.abs(g).max()"),
            edit("np.linalg.norm(g)", "np.abs(g).sum()"),
            edit("np.linalg.norm(g)", "len(g)"),
        ),
        Mistake(
            "factor upside down",
            "A long gradient comes back even longer. The factor has to be below 1.",
            edit("limit / length", "length / limit"),
        ),
        Mistake(
            "test reversed",
            "You rescale the short gradients and leave the long ones. It is the other way round.",
            edit("length > limit", "length < limit"),
            edit("length > limit", "0 < length < limit"),
        ),
        Mistake(
            "length left out",
            "You scale by the limit alone. The factor must also undo the length that g has.",
            edit("(limit / length)", "limit"),
            edit("g * (limit / length)", "g / limit"),
        ),
    ],
)
def clip_gradient(g, limit):
    length = np.linalg.norm(g)
    return g * (limit / length) if length > limit else g


@exercise(
    cases=[
        ([5.0, 6.0, 7.0, 4.0], 1.0, 2),
        ([5.0, 5.0, 5.0], 1.0, 2),
        ([3.0, 9.0, 8.0, 7.0, 6.0, 5.0], 0.8, 2),
        ([5.0, 6.0, 4.0, 7.0, 3.0, 8.0, 9.0], 0.4, 2),
        ([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 0.8, 1),
        ([2.0, 3.0, 1.0, 4.0, 5.0], 0.2, 1),
        ([900.0, 700.0, 800.0, 750.0, 760.0, 770.0, 720.0, 710.0, 600.0, 650.0], 0.1, 3),
        ([1.0, 0.0, -1.0, -1.001, -0.5, -0.7], 0.5, 2),
        ([1.0, 0.0, 2.0, 3.0, 0.0], 0.6, 2),
        ([4e12, 3e12, 2e12, 5e12], 0.3, 1),
        ([1.0, 0.9999999999, 0.9999999998, 2.0], 0.3, 1),
    ],
    hints=[
        "Carry three things through the loop: the rate, the record, and how long you have waited.",
        "Two events put the waiting count back to zero: a new record, and a halving.",
        "For each cost: update the record or the count, then perhaps halve, and append last.",
    ],
    mistakes=[
        Mistake(
            "compared with the last cost",
            "You count any fall as a record. A record has to beat every cost before it.",
            edit("            waited += 1", "            record, waited = cost, waited + 1"),
        ),
        Mistake(
            "a tie counts as a record",
            "A level curve is just when the rate should be cut. Equalling the record is no record.",
            edit("cost < record", "cost <= record"),
        ),
        Mistake(
            "count not restarted after halving",
            "Your first halving is on time, and the next is not. Each new rate deserves the same "
            "patience as the first.",
            edit("lr / 2, 0", "lr / 2, waited", "waited == patience", "waited >= patience"),
            edit("lr / 2, 0", "lr / 2, waited"),
        ),
        Mistake(
            "count not restarted by a record",
            "You add up all the disappointments. Only those in a row count.",
            edit("= cost, 0", "= cost, waited"),
        ),
        Mistake(
            "one cost late",
            "You halve one cost too late. Do it as soon as the count reaches patience, and "
            "before you append that cost's rate.",
            edit("waited == patience", "waited > patience"),
            edit(
                "        rates.append(lr)\n", "", "if waited", "rates.append(lr)\n        if waited"
            ),
        ),
        Mistake(
            "record forgotten",
            "After a halving you start a new record. The old one still has to be beaten.",
            edit("lr, waited = lr / 2", "record, lr, waited = np.inf, lr / 2"),
        ),
        Mistake(
            "first cost not a record",
            "You count the first cost as a disappointment. With nothing before it, it is a record.",
            edit("[], np.inf", "[], costs[0]"),
        ),
        Mistake(
            "record starts at zero",
            "No positive cost can beat a record of 0. Start the record at infinity.",
            edit("[], np.inf", "[], 0"),
        ),
        Mistake(
            "halvings forgotten",
            "You halve the first rate each time. Each cut should halve the rate as it now is.",
            edit("    for cost", "    first = lr\n    for cost", "lr / 2", "first / 2"),
        ),
        Mistake(
            "not halved",
            "You lower the rate at the right moments, but not to half of what it was.",
            edit("lr / 2", "lr / 10"),
            edit("lr / 2", "lr // 2"),
        ),
        Mistake(
            "record starts too low",
            "The first cost is always a record, however large it is. Start the record at infinity.",
            edit("[], np.inf", "[], 1e9"),
        ),
        Mistake(
            "small improvement missed",
            "You ask a record to win by a margin. Any strictly lower cost is one.",
            edit("cost < record", "cost < record - 1e-8"),
        ),
    ],
)
def listening_rates(costs, lr, patience):
    rates, record, waited = [], np.inf, 0
    for cost in costs:
        if cost < record:
            record, waited = cost, 0
        else:
            waited += 1
        if waited == patience:
            lr, waited = lr / 2, 0
        rates.append(lr)
    return rates
