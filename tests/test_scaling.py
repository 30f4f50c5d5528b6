import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gdlib as gd

TABLE = gd.data.penguin_table()
X = np.column_stack([TABLE["flipper_length_mm"], TABLE["bill_length_mm"], TABLE["year"]])
Y = TABLE["body_mass_g"]


def test_new_data_uses_the_training_mean_and_population_deviation():
    scaler = gd.Scaler([[1, 10], [3, 50]])
    assert scaler([[2, 70], [0, 30], [5, 0]]) == approx(np.array([[0, 2], [-2, 0], [3, -1.5]]))


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_units_do_not_matter(unit):
    assert gd.Scaler(unit * X)(unit * X) == approx((X - X.mean(axis=0)) / X.std(axis=0))


def test_a_small_spread_far_from_zero_is_not_constant():
    times = 1.7e9 + np.array([0, 0.5])
    assert gd.Scaler(times)(times) == approx([-1, 1], rel=1e-5)


@pytest.mark.parametrize("column", [[0] * 3, [0.1] * 342, [-7e20] * 7, [0.3, 0.1 + 0.2], [5]])
def test_a_constant_column_is_only_centred(column):
    scaler = gd.Scaler(column)
    assert scaler.constant.all() and scaler.deviation == 1
    assert scaler(column) == approx(0, abs=1e-15)
    assert scaler(2) == approx(2 - column[0])


def test_shapes_are_kept_and_the_data_is_left_alone():
    copy = X.copy()
    scaler = gd.Scaler(copy)
    assert scaler(copy[0]) == approx(scaler(copy)[0]) and (copy == X).all()
    for shape in [(), (3,), (3, 1)]:
        assert gd.Scaler([1, 2])(np.ones(shape)).shape == shape


def test_real_units_give_the_closed_form_of_the_raw_data():
    scaler = gd.Scaler(X)
    fit = gd.descend(gd.LeastSquares(scaler(X), Y), 0, 0.3, 300)
    assert scaler.real_units(fit.theta) == approx(gd.LeastSquares(X, Y).solution)
    assert scaler.real_units(fit.thetas)[7] == approx(scaler.real_units(fit.thetas[7]))


def test_real_units_predict_the_same_with_a_constant_column():
    scaler = gd.Scaler([[1, 0.1], [4, 0.1], [6, 0.1]])
    theta = np.array([1, 2, 3])
    new = [7, 0.4]
    assert scaler.real_units(theta) @ [1, *new] == approx(theta @ [1, *scaler(new)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gd.Scaler([1, np.nan]), "X_train holds NaN"),
        (lambda: gd.Scaler([]), "X_train is empty"),
        (lambda: gd.Scaler(["a"]), "real numbers"),
        (lambda: gd.Scaler(X)(X[:, :1]), "3 column"),
        (lambda: gd.Scaler(X)(1), "3 column"),
        (lambda: gd.Scaler(X[:, 0])(X), "1 column"),
        (lambda: gd.Scaler(X).real_units([1, 2, 3]), "length 4"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_dataframes_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["flipper", "bill", "year"])
    scaler = gd.Scaler(frame)
    model = gd.LeastSquares(frame, Y)
    theta = [1, 2, 3, 4]
    mixed = frame[["year", "flipper", "bill"]].assign(note="unused")
    assert scaler(mixed) == approx(scaler(X))
    assert model.predict(theta, mixed) == approx(model.predict(theta, X))
    for row in (mixed.iloc[0], mixed.iloc[0].to_dict()):
        assert scaler(row) == approx(scaler(X[0]))
        assert model.predict(theta, row) == approx(model.predict(theta, X[0]))
    with pytest.raises(ValueError, match=r"X lacks the columns \['bill'\]"):
        scaler(frame.rename(columns={"bill": "beak"}))
