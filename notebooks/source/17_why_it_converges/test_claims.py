from itertools import pairwise

import numpy as np
from pytest import approx

import gdlib as gd

POINTS = np.random.default_rng(0).normal(scale=4, size=(2, 500, 2))


def measure_tangent_gaps(problem):
    """How far the cost is above its tangent, and half the squared move, at many points."""
    theta, d = POINTS
    tangent = problem.cost(theta) + np.sum(problem.gradient(theta) * d, axis=1)
    return problem.cost(theta + d) - tangent, np.sum(d**2, axis=1) / 2


def find_first_violation(lesson, cost, multiple):
    run = lesson.moved("breaking_the_bound", cost=cost, multiple=multiple)
    gaps, bound = lesson.gaps_and_bound(run)
    return next(iter(lesson.T[gaps > bound]), None)


def test_the_log_loss_lies_between_its_floor_and_its_ceiling(lesson):
    penguins = lesson.penguins
    assert penguins.gradient(lesson.best) == approx([0, 0], abs=1e-12)
    assert lesson.y.mean() == approx(0.5, abs=0.01)
    assert lesson.logistic_smoothness(lesson.X) == approx(lesson.L)
    curvatures = np.linalg.eigvalsh(penguins.hessian(POINTS[0]))
    assert curvatures.min() >= 0 and curvatures.max() <= lesson.L
    height, half_square = measure_tangent_gaps(penguins)
    assert (height >= 0).all() and (height <= lesson.L * half_square).all()
    assert penguins.cost(POINTS[0].mean(axis=0)) <= penguins.cost(POINTS[0]).mean()


def test_the_ceiling_lab(lesson):
    def is_bound_valid(cost, claimed, points):
        results = [lesson.moved("ceiling", cost=cost, w=w, claimed=claimed) for w in points]
        return not any(pierced.any() for _, _, pierced in results)

    points = np.arange(-3, 3.1, 0.6)
    assert is_bound_valid("log loss", 0.25, points) and not is_bound_valid("log loss", 0.15, [-1])
    assert is_bound_valid("waves", 1, points) and not is_bound_valid("waves", 0.5, points)
    assert not is_bound_valid("V", 2, [0.2])
    run, _, _ = lesson.moved("ceiling", w=-1, claimed=0.05)
    assert run.costs[1] > run.costs[0] and run.theta < 8.5
    lesson.given(-1, lesson.labs["ceiling"].controls["claimed"].default, 0.05, 0.2)
    slopes = lesson.curves["waves"].gradient(lesson.ws[:, None])[:, 0]
    waves = np.diff(slopes) / np.diff(lesson.ws)
    assert waves.min() < 0
    lesson.says(lesson.curves["log loss"].curvatures[-1], abs(waves).max())


def test_theorem_a(lesson):
    for squares in lesson.smallest.values():
        shares = squares / lesson.bound_a
        assert shares.max() < 1 and shares[-1] < shares[10] < shares[0]
    gentoos = lesson.gentoos
    assert gentoos.curvatures[-1] == approx(lesson.L)
    theta = gd.descend(gentoos, 0, 1 / lesson.L, 300).theta
    assert ((gentoos.X @ theta > 0) == gentoos.y).all()  # separable, so there is no minimum


def test_the_spoilt_costs_are_as_described(lesson):
    for problem in (lesson.ripples, lesson.corners):
        assert problem.cost(lesson.best) == approx(lesson.lowest)
        assert problem.cost(POINTS[0]).min() > lesson.lowest
        numerical = gd.Function(problem.cost).gradient(POINTS[0, 0])
        assert problem.gradient(POINTS[0, 0]) == approx(numerical, abs=1e-6)
    height, half_square = measure_tangent_gaps(lesson.ripples)
    assert height.min() < 0 and (height <= lesson.smoothness[lesson.ripples] * half_square).all()
    assert measure_tangent_gaps(lesson.corners)[0].min() >= 0


def test_theorem_b_holds_until_an_assumption_is_broken(lesson):
    broken = [k for k in lesson.multiples.values() if find_first_violation(lesson, "unspoilt", k)]
    lesson.says(min(broken), 1)
    breaks = [
        find_first_violation(lesson, *setting) for setting in [("ripples", 1), ("corners", 1)]
    ]
    lesson.guide.says(min(broken), find_first_violation(lesson, "unspoilt", min(broken)), breaks)
    stuck = lesson.trials[lesson.ripples, 1]
    assert lesson.ripples.gradient(stuck.theta) == approx([0, 0], abs=1e-9)
    assert stuck.costs[-1] > lesson.lowest + 0.04
    for multiple in (0.3, 1):
        assert (np.diff(lesson.trials[lesson.corners, multiple].costs[-20:]) > 0).any()
    lesson.given(lesson.labs["breaking_the_bound"].controls["multiple"].default, 0.3)


def test_the_bound_is_cautious(lesson):
    def find_arrival_step(multiple):
        return np.argmax(lesson.trials[lesson.penguins, multiple].costs < lesson.lowest + 1e-4)

    assert 0 < find_arrival_step(3) < find_arrival_step(1)
    lesson.says(1e-4, round(lesson.R**2 * lesson.L / 2 / 1e-4, -3), find_arrival_step(1))
    curvatures = np.linalg.eigvalsh(lesson.penguins.hessian(lesson.best))
    assert curvatures[0] > 0 and curvatures[-1] < lesson.L / 3


def test_theorem_c(lesson):
    for gaps, bound in lesson.linear.values():
        assert (gaps <= bound + 1e-14).all()
    bends = np.diff(lesson.heights_here, 2) / (lesson.ws[1] - lesson.ws[0]) ** 2
    assert bends.min() > 0.1 and bends.max() < 0.35  # the figure's floor and ceiling
    strong, weak = lesson.linear.values()
    assert strong[0][20] < weak[0][20] and strong[1][20] < weak[1][20]
    factors = weak[0][51:] / weak[0][50:-1]
    assert np.ptp(factors) < 0.005


def test_the_certificate_is_true(lesson):
    mu = 0.01

    def cost(theta):
        return lesson.penguins.cost(theta) + mu / 2 * theta @ theta

    def gradient(theta):
        return lesson.penguins.gradient(theta) + mu * theta

    rough, exact = (
        lesson.certified_descent(gradient, np.zeros(2), lesson.L + mu, mu, target)[0]
        for target in (1e-4, 1e-20)
    )
    assert 0 < cost(rough) - cost(exact) <= 1e-4
    gaps, bound = lesson.linear[mu]
    assert lesson.guaranteed_steps(lesson.L + mu, mu, gaps[0], 0.1) == np.argmax(bound <= 0.1)


def test_theorem_d(lesson):
    for theta in POINTS[0, :5]:
        each = np.array([lesson.penguins.gradient(theta, [i]) for i in range(len(lesson.y))])
        assert each.mean(axis=0) == approx(lesson.penguins.gradient(theta))
        assert np.sum(each**2, axis=1).mean() <= lesson.G**2
    for result in lesson.sgd.values():
        assert (result["average"].mean(axis=1) < result["bound"]).all()
    constant = lesson.moved("sgd_on_average", power=0.0)
    assert constant["bound"] == approx(lesson.R**2 / (2 * lesson.marks) + lesson.G**2 / 2)
    rates = np.geomspace(0.01, 1, 2001)
    T = lesson.marks[-1]
    fading = lesson.R**2 / (2 * rates * T)
    lasting = rates * lesson.G**2 / 2
    assert (fading + lasting).min() == approx(lesson.R * lesson.G / np.sqrt(T), rel=1e-5)
    lesson.says(np.mean(((fading + lasting) ** 2 - (fading - lasting) ** 2) / fading / lasting))
    last = constant["last"].mean(axis=1)
    average = constant["average"].mean(axis=1)
    assert last[-1] > 0.6 * last[-8] and average[-1] < last[-1] / 10
    lesson.guide.says(last[-1], average[-1])
    lesson.says(constant["last"].shape[1])


def test_the_quickest_schedule_fails_a_condition(lesson):
    ends = {power: result["last"][-1] for power, result in lesson.sgd.items()}
    winner = ends.pop(0.25)
    for rival in ends.values():
        error = np.sqrt((winner.var() + rival.var()) / len(winner))
        assert rival.mean() - winner.mean() > 4 * error
    sums = [np.ceil(lesson.sgd[power]["rates"].sum()) for power in (1, 2)]
    lesson.says(lesson.marks[-1], sums)
    assert ends[2].mean() > 0.3
    lesson.says(1 / lesson.sgd[1]["rates"][:3])
    lesson.given(0, max(lesson.sgd))


def test_pencil_problem(lesson):
    w = np.linspace(-np.pi, np.pi, 2001)
    first, second = (np.diff(w**2 + a * np.cos(w), 2) / (w[1] - w[0]) ** 2 for a in (1, 3))
    lesson.says(first.min(), first.max(), second.min(), second.max())
    assert second[len(second) // 2] < 0


def test_acceleration(lesson):
    for _, fast, bound in lesson.contests.values():
        assert (fast <= bound).all()
    assert (np.diff(lesson.contests["penguins"][1]) > 0).any()
    plain, fast, bound = lesson.contests["chain"]
    assert fast[-1] < bound[-1] < plain[-1]
    # The proof's quantity B + 2 L r² never rises. The scout is recovered from the steps.
    thetas = gd.descend(lesson.penguins, 0, 1 / lesson.L, 60, lesson.accelerated).thetas
    scouts = [thetas[0]] + [a + (b - a) * (t + 2) / 2 for t, (a, b) in enumerate(pairwise(thetas))]
    t = np.arange(61)
    B = t * (t + 2) * (lesson.penguins.cost(thetas) - lesson.lowest)
    assert (np.diff(B + 2 * lesson.L * np.sum((scouts - lesson.best) ** 2, axis=1)) <= 0).all()
    for t in range(1, 60):
        ahead = thetas[t] + (t - 1) / (t + 2) * (thetas[t] - thetas[t - 1])
        assert thetas[t + 1] == approx(ahead - lesson.penguins.gradient(ahead) / lesson.L)


def test_the_lower_bound(lesson):
    chain = lesson.chain
    bottom = lesson.chain_best
    L = lesson.L
    T = lesson.T[-1]
    assert chain.gradient(bottom) == approx(0 * bottom, abs=1e-12)
    hessian = chain.gradient(np.eye(lesson.n)) - chain.gradient(0 * bottom)
    curvatures = np.linalg.eigvalsh(hessian)
    assert curvatures[0] > 0 and 0.99 * L < curvatures[-1] <= L
    run = gd.descend(chain, 0 * bottom, 1 / L, 10, lesson.accelerated)
    assert np.count_nonzero(run.thetas, axis=1).tolist() == list(range(11))
    for gaps in lesson.contests["chain"][:2]:
        assert (gaps >= lesson.unbeatable).all()
    floor = lesson.unbeatable[-1]
    numerator = 3
    denominator = 32
    assert floor >= numerator * L * (bottom @ bottom) / (denominator * (T + 1) ** 2)
    lesson.says(numerator, denominator)
    lesson.says(L / floor / (T + 1), 3 * L * (bottom @ bottom) / floor / (T + 1) ** 2, T)
