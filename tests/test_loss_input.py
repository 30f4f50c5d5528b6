"""The inputs of `gd.diagnose(losses)`: containers, loggers' gaps and real NaN."""

import io

import numpy as np
import pytest

import gdlib as gd

FALLING = 2 * 0.98 ** np.arange(100)
NAN = float("nan")


def build_log(validation_interval, separate_rows, losses=FALLING):
    """Return the two columns of a CSV log, with NaN in its empty cells."""
    rows = []
    for step, loss in enumerate(losses, start=1):
        validation = loss + 0.1 if step % validation_interval == 0 else NAN
        if separate_rows and step % validation_interval == 0:
            rows += [(loss, NAN), (NAN, validation)]
        else:
            rows.append((loss, validation))
    return np.transpose(rows)


@pytest.mark.parametrize("separate_rows", [False, True])
@pytest.mark.parametrize("interval", [1, 2, 7, 10, 33, 50, 60, 100])
@pytest.mark.parametrize("empty", [NAN, None])
def test_gaps_are_skipped(interval, separate_rows, empty):
    columns = build_log(interval, separate_rows)
    losses, validation = (np.where(np.isnan(column), empty, column) for column in columns)
    expected = gd.diagnose(FALLING, FALLING[interval - 1 :: interval] + 0.1)
    assert gd.diagnose(losses, validation).causes == expected.causes == ["still descending"]


@pytest.mark.parametrize("interval", [1, 2, 7, 10, 33])
def test_regular_gaps_are_recognized_in_one_column(interval):
    losses, _ = build_log(interval, separate_rows=True)
    diagnosis = gd.diagnose(losses)
    assert diagnosis.causes == ["still descending"]
    assert f"gap in the log, in {100 // interval} rows" in str(diagnosis)


@pytest.mark.parametrize("interval", [1, 10, 100])
def test_a_summary_row_after_the_last_validation_is_a_gap(interval):
    losses, validation = build_log(interval, separate_rows=True)
    assert gd.diagnose([*losses, NAN], [*validation, NAN]).causes == ["still descending"]


@pytest.mark.parametrize("separate_rows", [False, True])
@pytest.mark.parametrize("interval", [1, 7, 10, 50])
@pytest.mark.parametrize("first_nan", [0, 30, 57, 90, 98])
def test_a_loss_that_becomes_nan_is_reported_among_gaps(interval, separate_rows, first_nan):
    broken = np.where(np.arange(100) < first_nan, FALLING, NAN)
    losses, validation = build_log(interval, separate_rows, broken)
    assert gd.diagnose(losses, validation).causes == ["cost not finite"]


@pytest.mark.parametrize(
    "interval, separate_rows, cause",
    [
        (7, False, "cost not finite"),
        (10, False, "cost not finite"),
        (1, True, "cost not finite"),
        (10, True, "cost not finite"),
        (50, True, "cost not finite"),
        (7, True, "unclear"),  # the same row as the run's summary
    ],
)
def test_nan_in_the_last_step_alone_is_reported(interval, separate_rows, cause):
    losses, validation = build_log(interval, separate_rows, [*FALLING[:-1], NAN])
    diagnosis = gd.diagnose(losses, validation)
    assert diagnosis.causes == [cause] and "first NaN at index" in str(diagnosis)


def test_a_lone_last_row_is_read_by_its_container():
    pandas = pytest.importorskip("pandas")
    assert gd.diagnose([*FALLING, None]).causes == ["still descending"]
    assert gd.diagnose([*FALLING, NAN]).causes == ["cost not finite"]
    assert gd.diagnose(pandas.Series([*FALLING, None])).causes == ["unclear"]
    assert gd.diagnose(pandas.Series([*FALLING, NAN, NAN])).causes == ["cost not finite"]
    assert gd.diagnose(pandas.Series([2.3, 1e4, 1e20, NAN])).causes == ["diverged"]


@pytest.mark.parametrize("log_interval, epoch_length", [(1, 20), (3, 7), (5, 13), (5, 2)])
def test_a_summary_row_after_each_validation_is_a_gap(log_interval, epoch_length):
    rows = []
    for step, loss in enumerate(FALLING, start=1):
        if step % log_interval == 0:
            rows.append((loss, NAN))
        if step % epoch_length == 0:
            rows += [(NAN, loss + 0.1), (NAN, NAN)]
    assert gd.diagnose(*np.transpose(rows)).causes == ["still descending"]


@pytest.mark.parametrize(
    "indices",
    [
        [0, 1, 2, 4, 8, 16, 32, 64],
        [8, 19, 27, 39, 48, 60, 69, 77, 85],
        [10, 11, 30, 31, 50, 51, 70, 71, 90, 91],
    ],
)
def test_irregular_validation_rows_are_gaps(indices):
    validation = np.full(100, NAN)
    validation[indices] = FALLING[indices] + 0.1
    assert gd.diagnose(FALLING, validation).causes == ["still descending"]


def test_frequent_irregular_nan_between_finite_losses_is_unclear():
    losses = FALLING.copy()
    losses[np.random.default_rng(0).choice(99, 20, replace=False)] = NAN
    assert gd.diagnose(losses).causes == ["unclear"]


@pytest.mark.parametrize("first_nan", [0, 50, 99])
def test_a_validation_loss_that_becomes_nan_is_reported_among_gaps(first_nan):
    losses, validation = build_log(10, separate_rows=False)
    validation[first_nan:] = NAN
    assert "validation loss is first NaN" in str(gd.diagnose(losses, validation))


@pytest.mark.parametrize("indices", [[0], [40], [99], [40, 41, 42], [11, 30, 37, 80]])
def test_irregular_nan_is_reported(indices):
    losses = FALLING.copy()
    losses[indices] = NAN
    assert f"first NaN at index {indices[0]}." in str(gd.diagnose(losses))


def test_beside_none_every_nan_is_real_and_keeps_its_index():
    assert "first NaN at index 4." in str(gd.diagnose([3, None, 2, None, NAN, None, 1]))


@pytest.mark.parametrize("backend", [{}, {"dtype_backend": "numpy_nullable"}])
def test_pandas_columns(backend):
    pandas = pytest.importorskip("pandas")
    log = pandas.DataFrame(build_log(10, separate_rows=True).T, columns=["loss", "val_loss"])
    table = pandas.read_csv(io.StringIO(log.to_csv(index=False)), **backend)
    assert gd.diagnose(table["loss"], table["val_loss"]).causes == ["still descending"]
    assert gd.diagnose(table[["loss"]], table[["val_loss"]]).causes == ["still descending"]
    with pytest.raises(TypeError, match=r"columns \['loss', 'val_loss'\]. Pass one column"):
        gd.diagnose(table)


def test_a_numeric_column_label_is_not_a_loss():
    pandas = pytest.importorskip("pandas")
    assert str(gd.diagnose(pandas.DataFrame(FALLING))) == str(gd.diagnose(FALLING))


@pytest.mark.parametrize("convert", [list, tuple, iter, np.vstack, np.float32])
def test_containers(convert):
    assert str(gd.diagnose(convert(FALLING))) == str(gd.diagnose(FALLING))


@pytest.mark.filterwarnings("error")
def test_tensors_that_track_gradients():
    torch = pytest.importorskip("torch")
    losses = torch.tensor(FALLING, requires_grad=True) * 1
    for container in losses, list(losses), losses[:, None], list(losses.bfloat16()):
        assert gd.diagnose(container, guessing=losses[0]).causes == ["still descending"]


@pytest.mark.parametrize(
    "invalid", [[], 2.3, "123", b"123", ["2.3"], [None], [[1, 2], [3, 4]], {1: 2.3}, {2.3}, [1j]]
)
def test_invalid_losses_are_refused(invalid):
    with pytest.raises(TypeError, match="losses must be a list of numbers"):
        gd.diagnose(invalid)
    with pytest.raises(TypeError, match="validation must be a list of numbers"):
        gd.diagnose(FALLING, validation=invalid)


@pytest.mark.parametrize(
    "invalid, error", [("2", TypeError), ([1, 2], TypeError), (NAN, ValueError)]
)
def test_invalid_guessing_is_refused(invalid, error):
    with pytest.raises(error, match="guessing must be"):
        gd.diagnose(FALLING, guessing=invalid)
