import numpy as np
import pytest
from pytest import approx

import gdlib as gd

CAUSES = {
    "A": "noise floor",
    "B": "unscaled features",
    "C": "oscillating",
    "D": "plateau or saddle",
    "E": "schedule died early",
    "F": "diverged",
    "G": "converged",
    "H": "separable classes",
    "I": "wrong gradient",
    "J": "rate too small",
}


@pytest.fixture(autouse=True)
def clear_score_card():
    gd.exercises.remembered("clinic").clear()


def is_cured(run):
    return gd.diagnose(run).causes == ["converged"]


def get_status(lesson, lab, **values):
    lesson.moved(lab, **values)
    return lesson.labs[lab].status


def test_the_emergency(lesson):
    run = lesson.emergency
    costs = lesson.emergency.costs
    assert costs[1] > costs[0] and np.isfinite(costs[400]) and np.isinf(costs[600])
    assert np.isnan(costs[-1]) and "nan" in get_status(lesson, "replay", step=1000)
    assert lesson.second_opinion.causes == ["diverged", "unscaled features"]
    assert not lesson.second_opinion.retry().diverged
    lesson.says(len(lesson.x))
    lesson.says(run.steps, lesson.x.max())
    lesson.says(costs[2] / costs[1], costs.itemsize * 8, 10 ** int(np.log10(np.finfo(float).max)))
    lesson.says(run.rates[0], lesson.x.max())


def test_a_bad_value_waits_for_its_batch(lesson):
    y = np.where(lesson.x == 90, np.nan, lesson.x)
    costs = [np.mean(y[rows] ** 2) for rows in np.split(lesson.x, 10)]
    assert np.isnan(np.mean(y**2)) and np.isfinite(costs[:9]).all() and np.isnan(costs[9])
    assert gd.diagnose(costs[::-1][1:] + costs[9:]).causes == ["cost not finite"]


def test_a_smaller_rate_tells_the_two_apart(lesson):
    rates = 0.25, 0.025, 0.0025
    for name, rises in [("right gradient", [True, False, False]), ("wrong sign", [True] * 3)]:
        runs = [lesson.moved("two_suspects", lr=lr)[name] for lr in rates]
        assert [run.costs[-1] > run.costs[0] for run in runs] == rises
    lesson.says(*rates)
    lesson.says(rates[0] / rates[1], lesson.bowl.max_stable_lr * lesson.bowl.curvatures[-1])


def test_each_patient_has_the_cause_in_its_notes(lesson):
    assert {k: gd.diagnose(run).causes for k, run in lesson.runs.items()} == {
        k: [cause] for k, cause in CAUSES.items()
    }
    level = [k for k, run in lesson.runs.items() if np.ptp(np.log(run.costs[-30:])) < 0.02]
    assert level == list("BCDEGI")
    lesson.says(len(CAUSES), len(level))
    lesson.guide.says(len(level))
    lesson.says(lesson.runs["A"].steps)


def test_diagnose_is_silent_until_a_cause_is_committed(lesson):
    for letter, cause in CAUSES.items():
        assert cause not in get_status(lesson, "ward_round", patient=letter, commit=True).lower()
        assert "Diagnosis" not in get_status(lesson, "ward_round", patient=letter, cause=cause)
        assert "Diagnosis" not in get_status(lesson, "treatment", patient=letter, check=True)
    assert "Diagnosis" not in get_status(lesson, "penalty", patient="H", check=True)
    assert "Agreed!" in get_status(lesson, "ward_round", cause="noise floor", commit=True)
    for cause in ("diverged", "unscaled features"):  # a second guess does not score
        assert "1 of 2" in get_status(lesson, "ward_round", patient="B", cause=cause, commit=True)
    assert gd.exercises.remembered("clinic") == {"A": True, "B": False}
    assert "Cured!" in get_status(lesson, "treatment", remedy="batches of 128", check=True)


def test_a_guess_is_not_carried_to_the_next_patient(lesson):
    lesson.moved("ward_round", cause="noise floor", commit=True)
    lesson.labs["ward_round"].set(patient="B")
    lesson.labs["ward_round"].set(commit=True)
    assert list(lesson.first_try) == ["A"]


def test_the_well_patient_is_not_cured(lesson):
    lesson.first_try["G"] = True
    notes = get_status(lesson, "treatment", patient="G", check=True)
    assert "converged" in notes and "Cured" not in notes


def test_advice_names_only_what_the_lab_offers(lesson):
    for letter in CAUSES:
        lesson.first_try[letter] = True
        notes = get_status(lesson, "treatment", patient=letter, check=True)
        assert notes.endswith(lesson.NEXT.get(CAUSES[letter], "no cure."))


def test_the_field_guide(lesson):
    def run_examination(letter, test):
        return lesson.examine(letter, test)[0]

    assert is_cured(run_examination("F", "rate ÷ 10")) and is_cured(
        run_examination("C", "rate ÷ 10")
    )
    assert (np.diff(run_examination("A", "all the data in each step").costs) < 1e-12).all()
    assert run_examination("J", "rate × 10").costs[-1] < lesson.runs["J"].costs[-1] / 10
    faster = run_examination("B", "rate × 10")
    assert not np.isfinite(faster.costs[-1])
    assert (abs(run_examination("H", "rate × 10").theta) > abs(lesson.runs["H"].theta)).all()
    for letter in CAUSES:
        computed, measured = lesson.examine(letter, "check the gradient")[1].split(". Finite")
        assert (computed.split(": ")[1] in measured) == (letter != "I")
    lesson.guide.says(faster.rates[0] / lesson.runs["B"].rates[0])
    lesson.guide.says(lesson.runs["D"].costs[-1], run_examination("D", "another start").costs[-1])


def test_the_cures(lesson):
    cures = [
        ("A", "batches of 128", 1),
        ("A", "halve the rate every 30 steps", 1),
        ("B", "standardise", 10_000),
        ("C", "none", 0.3),
        ("D", "random start", 1),
        ("E", "no decay", 1),
        ("F", "none", 0.3),
        ("J", "none", 30),
    ]
    runs = [lesson.moved("treatment", patient=k, remedy=r, factor=f)["now"] for k, r, f in cures]
    assert all(map(is_cured, runs)) and not is_cured(lesson.treat("B", "standardise", 1))
    lesson.says(len({letter for letter, _, _ in cures}), 0.1)
    lesson.says(lesson.runs["A"].batch_size, runs[0].batch_size, *(f for _, _, f in cures))
    lesson.guide.says(cures[2][2])
    slower = {letter: lesson.treat(letter, "none", 0.1) for letter in CAUSES}
    assert [letter for letter, run in slower.items() if is_cured(run)] == list("ACF")
    assert all(slower[k].costs[-1] > 1.2 * lesson.runs[k].costs[-1] for k in "EGJ")


def test_the_corrected_copy_converges_and_leaves_the_ward_as_it_was(lesson):
    source = next(cell for cell in lesson.code if "def growth_gradient" in cell)
    assert "def growth_curve" not in source
    names = {"np": np, "gd": gd, "flipper": lesson.flipper, "mass": lesson.mass}
    exec(source.replace("(a * growth)", "(a * growth * x)"), names)
    assert is_cured(gd.descend(names["curve"], [0, 0], 0.02, 150))
    copy = gd.descend(lesson.curve, [0, 0], 0.02, 150)
    assert copy.thetas == approx(lesson.runs["I"].thetas) and copy.costs[-1] < copy.costs[0] / 2


def test_the_penalty(lesson):
    mild, strong = (lesson.moved("penalty", patient="H", strength=s)["now"] for s in (0.01, 0.1))
    assert is_cured(mild) and not is_cured(
        lesson.moved("penalty", patient="C", strength=0.01)["now"]
    )
    assert mild.costs[-1] > lesson.runs["H"].costs[-1]
    assert (abs(strong.theta) < abs(mild.theta) / 2).all()


def test_the_case_notes(lesson):
    runs = lesson.runs
    assert not runs["D"].thetas[:, 1:].any()
    assert runs["E"].rates[-1] / runs["E"].rates[0] == approx(0.001, rel=0.05)
    assert runs["F"].costs[3] < runs["F"].costs[0] / 10
    over = runs["F"].rates[0] / runs["F"].problem.max_stable_lr - 1
    assert runs["J"].theta[0] == approx(sum(runs["J"].rates), abs=0.02)
    lesson.says(over, runs["J"].steps, sum(runs["J"].rates), runs["J"].problem.solution[0], 0.01)


def test_the_pencil_problem(lesson):
    bowl = gd.LeastSquares([2.5**0.5], [0], intercept=False)
    costs = gd.descend(bowl, 1.6**0.5, 0.5, 2).costs
    L = bowl.curvatures[-1]
    assert gd.descend(bowl, 1, 1 / L, 1).theta == approx(0)
    factor = 1 - 0.5 * L
    lesson.says(*costs, 0.5, factor, -factor, L, bowl.max_stable_lr, 1 / L)


def test_the_example_of_a_rate_that_listens(lesson):
    costs = [5, 6, 7, 4]
    lesson.says(*costs, *lesson.listening_rates(costs, 1, 2))
