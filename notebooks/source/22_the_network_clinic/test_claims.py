import math

import numpy as np
import torch
from pytest import approx

import gdlib as gd


def get_batch(script):
    return script.task.X[:8], script.task.y[:8]


def overfit_batch(lesson, letter):
    script = lesson.admit(letter)
    script.model.eval()
    return lesson.overfit_one_batch(script.step, script.task.X, script.task.y, 8, 300)


def get_max_dead_fraction(lesson, letter):
    script = lesson.trained[letter]
    return max(dead for _, dead in lesson.activation_statistics(script.model, script.task.X))


def find_failed_checks(lesson, letter):
    """The numbers of the checks that a patient fails."""
    script = lesson.admit(letter)
    expected = lesson.expected_first_loss(script.task.y_valid, script.task.outputs)
    first = script.validate()
    idle = lesson.idle_parameters(script.model, script.step, *get_batch(script))
    agree, ratio = lesson.ask_twice(lesson.admit(letter), *get_batch(script))
    losses = overfit_batch(lesson, letter)
    passed = [
        first == approx(expected, rel=0.15),
        idle == ([], []),
        agree and ratio == approx(1),
        losses[-1] < 0.01 * losses[0],
        get_max_dead_fraction(lesson, letter) < 0.8,
    ]
    return [number for number, good in enumerate(passed, 1) if not good]


def test_healthy_scripts_start_at_guessing_and_learn(lesson):
    for task in (lesson.DIGITS, lesson.PENGUINS):
        assert lesson.Script(task).validate() == approx(task.guessing, abs=0.1)
        assert lesson.healthy[task.name][1][-1] < task.guessing / 4
    lesson.says(lesson.DIGITS.guessing)
    relu = lesson.Script(lesson.DIGITS).model[:2](lesson.DIGITS.X)
    assert (relu == 0).float().mean().item() == approx(0.5, abs=0.15)


def test_overfitting_one_batch(lesson):
    losses = overfit_batch(lesson, "D")
    assert losses[-1] < 0.01 * losses[0] <= losses[-2]
    lesson.given(1.5)  # an invented loss, which nothing can compute


def test_three_ways_to_write_the_loss(lesson):
    sure, wrong = (lesson.moved("three_losses", lead=lead) for lead in (20, -8))
    floor = sure["softmax twice"][0]
    assert sure["cross_entropy"][0] < 1e-6 and sure["log of softmax"][0] < 1e-6
    assert wrong["log of softmax"] == approx(wrong["cross_entropy"], rel=1e-4)
    assert wrong["softmax twice"][1] < 0.001 * wrong["cross_entropy"][1]
    for lead in (110, -110):
        results = lesson.moved("three_losses", lead=lead)
        assert (
            math.isnan(results["log of softmax"][1]) and np.isfinite(results["cross_entropy"]).all()
        )
    lesson.says(lesson.DIGITS.outputs - 1, math.exp(-floor), floor)
    gaps = torch.arange(90.0, 120)
    underflows = torch.stack([gaps, 0 * gaps], 1).softmax(1)[:, 1] == 0
    lesson.says(gaps[underflows][0].item())


def test_the_first_check_that_fails_is_the_one_in_the_case_notes(lesson):
    found = {letter: find_failed_checks(lesson, letter) for letter in lesson.PATIENTS}
    first = {"A": 4, "B": 2, "C": 3, "D": 3, "E": 4, "H": 2, "J": 1}
    assert {letter: found[letter][0] for letter in first} == first
    assert found["G"] == [] and found["I"] in ([4, 5], [5]) and not {1, 2, 3} & set(found["F"])
    assert 5 in found["C"] and 3 in found["H"]


def test_the_details_of_the_case_notes(lesson):
    def find_idle_parameters(letter):
        script = lesson.admit(letter)
        return lesson.idle_parameters(script.model, script.step, *get_batch(script))

    def ask_twice(letter):
        return lesson.ask_twice(lesson.admit(letter), *get_batch(lesson.trained[letter]))

    assert find_idle_parameters("B")[0] == ["0.weight", "0.bias"] and list(
        map(len, find_idle_parameters("H"))
    ) == [0, 6]
    assert ask_twice("C") == (True, approx(2)) and ask_twice("D") == (False, approx(1))
    variance = get_batch(lesson.trained["E"])[1].var(correction=0).item()
    assert overfit_batch(lesson, "E")[-1] == approx(variance, rel=0.01)
    assert 100 < lesson.admit("J").validate() < 1000
    lesson.says(min(overfit_batch(lesson, "A")), 1, 2, 3, 4, 5)


def test_the_curves(lesson):
    ends = {letter: validation[-1] for letter, (_, validation) in lesson.curves.items()}
    assert ends["B"] == approx(ends["G"], abs=0.08) and ends["D"] < 0.4
    assert ends["E"] == approx(lesson.PENGUINS.guessing, abs=0.1)
    with torch.no_grad():
        assert lesson.trained["E"].model(lesson.PENGUINS.X).abs().max() < 0.3
        read = lesson.trained["A"].model(lesson.DIGITS.X_valid).argmax(1)
    assert (read == lesson.DIGITS.y_valid).float().mean() > 0.8


def test_the_nan_comes_suddenly_and_not_from_the_rate(lesson):
    losses = np.array(lesson.curves["F"][0])
    first_nan = np.isnan(losses).argmax()
    assert np.isnan(losses[-1]) and np.median(losses[first_nan - 10 : first_nan]) < 0.7
    _, task, lr, _ = lesson.PATIENTS["F"]
    cured, validation = lesson.Script(task, lr).run()
    assert np.isfinite(cured).all() and validation[-1] < task.guessing / 2


def test_the_curve_alone_cannot_tell_the_patients_apart(lesson):
    readings = {
        letter: gd.diagnose(
            losses, validation=validation, guessing=lesson.trained[letter].task.guessing
        )
        for letter, (losses, validation) in lesson.curves.items()
    }
    assert readings["H"].causes[0] == readings["E"].causes[0] == "no better than guessing"
    assert sum(readings[ill].healthy for ill in "ABDJ") >= 2


def test_the_ward_gives_the_same_findings_with_the_worked_answers(lesson):
    ours, mine = (
        lesson.moved("network_ward", patient="B", checks=2, whose=whose)["findings"]
        for whose in ("the course's", "mine")
    )
    assert ours == mine and len(ours) == 2


def test_marking(lesson, capsys):
    lesson.mark({"A": " Softmax twice", "B": "well", "C": "a typo", "D": ""})
    right, wrong, unknown, score = capsys.readouterr().out.splitlines()
    assert "yes" in right and "no." in wrong and "dead units" in unknown and "1 of 10" in score


def test_the_pencil_problem(lesson):
    y = np.array([1, 2, 6])

    def tabulate_losses(p):
        return (p[:, None] - y) ** 2

    best = gd.descend(gd.Function(lambda p: tabulate_losses(p).mean()), y, 0.5, 100).theta
    lesson.says(y, best, tabulate_losses(best)[0].round(6), tabulate_losses(best).mean())
    lesson.says(
        tabulate_losses(y)[np.triu_indices(3, 1)],
        tabulate_losses(y).sum(),
        tabulate_losses(y).size,
        tabulate_losses(y).mean(),
    )
    assert tabulate_losses(y).mean() == approx(2 * y.var())
