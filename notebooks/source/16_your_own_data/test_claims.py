import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gdlib as gd
from gdlib.publishing.source import read_source
from tests.support.lessons import NOTEBOOKS, SOURCES, Lesson


def test_numbering_labels_puts_the_middle_one_halfway(lesson):
    codes = lesson.birds.X[:, 1:] @ [1, 2]
    line = gd.LeastSquares(codes, lesson.birds.y)
    adelie, chinstrap, gentoo = line.predict(line.solution, [0, 1, 2])
    assert chinstrap == approx((adelie + gentoo) / 2)
    lesson.given(np.unique(codes))


def test_the_species_reverse_the_slope(lesson):
    lesson.says(lesson.depth_alone[1], lesson.with_species[1:])
    X = lesson.birds.X
    y = lesson.birds.y
    with_adelie = np.column_stack([X, 1 - X[:, 1:].sum(axis=1)])
    assert gd.LeastSquares(gd.Scaler(with_adelie)(with_adelie), y).condition_number > 1e13


def test_training(lesson):
    assert lesson.diagnosis.causes == ["converged"]
    assert lesson.real == approx(gd.LeastSquares(lesson.X_train, lesson.y_train).solution, rel=1e-5)
    scaled_target = gd.LeastSquares(lesson.Z_train, lesson.factor * lesson.y_train)
    assert scaled_target.max_stable_lr == lesson.problem.max_stable_lr
    lesson.says(lesson.factor, scaled_target.gradient(0)[0] / lesson.problem.gradient(0)[0])
    for share in lesson.shares:
        assert lesson.moved("choose_rate", share=share).diverged == (share > 1)
    lesson.given(lesson.sweep.steps)


def test_the_remarks_on_penguins(lesson):
    _, bill, _, flipper, year = lesson.real
    assert 0 < bill < 2 and np.corrcoef(lesson.X_train[:, 0], lesson.y_train)[0, 1] > 0.5
    assert 20 < lesson.y_train.mean() / -year < 50
    lesson.says(flipper, np.ceil(bill), year)
    lesson.guide.says(round(abs(lesson.fit.theta[3] / lesson.fit.theta[4])))
    assert abs(year) == abs(lesson.real[1:]).max()
    grams = lesson.predict(lesson.fit.theta, lesson.scaler(lesson.newcomer))[0]
    lesson.says(grams / 1000, lesson.held_error / 1000)


def test_the_marks(lesson):
    assert lesson.held_error < lesson.train_error
    more = gd.load_table(gd.data.PENGUINS_FILE, "body_mass_g", [*lesson.table.features, "species"])
    model = gd.LeastSquares(more.X[lesson.train_rows], lesson.y_train)
    better = lesson.error(model.predict(model.solution, more.X[lesson.held_rows]), lesson.y_held)
    lesson.says(lesson.baseline, lesson.held_error, len(lesson.y_held), better)


def test_the_learning_curve(lesson):
    assert lesson.moved("more_data")["n"] == len(lesson.y_train)  # so it gives nothing away
    training, held_out = lesson.moved("more_data", rows=3)["errors"]
    assert training < 1e-6 and held_out > lesson.baseline
    enough = lesson.moved("more_data", rows=35)
    worst = max(trial["errors"][1] for n, trial in lesson.trials.items() if n >= enough["n"])
    lesson.says(enough["n"], worst / lesson.held_error - 1)
    lesson.guide.says(lesson.counts[0], round(held_out, -1), enough["n"], enough["errors"][1])
    lesson.guide.says(lesson.held_error, lesson.counts[-1])


def test_extrapolation_is_pointed_out(lesson):
    for feature in lesson.table.features:
        for deviations in (-5, 0, 5):
            _, sample = lesson.moved("what_if", feature=feature, deviations=deviations)
            assert ("outside" in lesson.labs["what_if"].status) == (deviations != 0)
            assert (sample == lesson.newcomer).all() == (deviations == 0)
    assert (round(sample[-1]), lesson.X_train[:, -1].max()) == (2012, 2009)
    lesson.guide.given(deviations)


def test_pencil_problem(lesson):
    scaler = gd.Scaler([40, 80])
    b, w = scaler.real_units([900, 200])
    lesson.given(scaler.mean, scaler.deviation, 900, 200, 90, 10, 30)
    lesson.says(scaler(90), b + 90 * w, b, w, b + 10 * w)


def test_no_output_holds_a_path(lesson):
    worked = (NOTEBOOKS / "solutions" / f"{SOURCES['16'].stem}.ipynb").read_text(encoding="utf-8")
    assert "datasets" not in worked


def run_lesson_on_table(tmp_path, columns, target, features=None, question=None, kind=None, **form):
    """The lesson on another file, with only the cell that loads it changed."""
    path = tmp_path / "mine.csv"
    pd.DataFrame(columns).to_csv(path, index=False, **form)
    notebook = read_source(SOURCES["16"])
    (cell,) = [c for c in notebook.cells if c.source.startswith("# Change this cell")]
    cell.source += f"\ntable = gd.load_table({str(path)!r}, {target!r}, {features})"
    cell.source += f"\nkind = {kind!r}" + f"\nquestion = {question}" * (question is not None)
    lesson = Lesson(notebook)
    for lab in lesson.labs.values():
        lab.set(**{name: control.probes[-1] for name, control in lab.controls.items()})
        assert lab.error is None, lab.status
    return lesson


A, B, NOISE = np.random.default_rng(0).normal(size=(3, 60))


def test_another_file_with_one_feature(tmp_path):
    columns = {"Floor area": 2000 + 500 * A, "rent": 900 + 200 * A + NOISE}
    lesson = run_lesson_on_table(
        tmp_path, columns, "rent", None, {"floor_AREA": 9000}, sep=";", decimal=","
    )
    assert lesson.diagnosis.causes == ["converged"]
    assert lesson.real == approx([100, 0.4], rel=0.02)
    assert lesson.newcomer == [9000] and "outside" in lesson.warning(lesson.newcomer)


def test_the_pilot_of_a_large_file_has_a_limited_size(lesson, tmp_path):
    feature, noise = np.random.default_rng(0).normal(size=(2, 3000))
    large = run_lesson_on_table(tmp_path, {"a": feature, "b": feature + noise}, "b")
    assert large.counts[-1] == large.pilot.samples < len(large.y_train)
    lesson.says(large.pilot.samples)


def test_another_file_with_awkward_columns(tmp_path):
    columns = {"$a^$": A, "copy <b>": A, "same": 0.1, "b": B, "$_$": 3 * A - B + NOISE / 10}
    lesson = run_lesson_on_table(tmp_path, columns, "$_$")
    assert lesson.problem.condition_number == np.inf
    assert lesson.real == approx([0, 1.5, 1.5, 0, -1], abs=0.05)
    assert lesson.real == approx(lesson.real_exact, abs=1e-4)
    assert not lesson.warning(lesson.newcomer)


@pytest.mark.parametrize(
    ("noise", "labels", "cause"),
    [(1, (2, 1), "converged"), (0, ("yes", "no"), "separable classes")],
)
def test_another_file_with_two_classes(tmp_path, noise, labels, cause):
    passed = np.where(2 * A + noise * NOISE > 0, *labels)
    lesson = run_lesson_on_table(
        tmp_path, {"a": 50 * A, "b": B, "passed": passed}, "passed", None, {"a": 99}
    )
    assert lesson.diagnosis.causes == [cause]
    assert lesson.held_error < lesson.baseline
    assert f"most likely {labels[0]}," in lesson.answer(lesson.newcomer)
    assert not lesson.moved("choose_rate", share=1.5).diverged
    assert (lesson.real == approx(lesson.real_exact, abs=1e-4)) == (cause == "converged")


def test_a_few_whole_numbers_are_not_guessed(tmp_path):
    town = np.where(B > 0, "$x^$", "Pau")
    columns = {"a": A, "town": town, "grade": 1 + np.digitize(A + NOISE / 2, [-0.5, 0.5])}
    with pytest.raises(ValueError, match="set kind"):
        run_lesson_on_table(tmp_path, columns, "grade")
    lesson = run_lesson_on_table(
        tmp_path, columns, "grade", ["a", "town"], {"a": 2, "town": "pau"}, "classes"
    )
    assert lesson.diagnosis.causes == ["converged"]
    assert "most likely 3," in lesson.answer(lesson.newcomer)
    assert lesson.real == approx(lesson.real_exact, abs=1e-3)
    assert not run_lesson_on_table(tmp_path, columns, "grade", ["town"], {}, "numbers").classify


def test_the_guides_other_targets(tmp_path):
    lesson = run_lesson_on_table(tmp_path, pd.read_csv(gd.data.PENGUINS_FILE), "species")
    assert len(lesson.classes) == 3 and lesson.train_error == 0  # so they are separable
