"""The values of a lab's controls, as typed, pressed or passed to `lab.set`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gdlib as gd

pytestmark = pytest.mark.filterwarnings("error")


def test_setting_a_playing_player_outside_a_kernel_pauses_it():
    lab = gd.lab(gd.Panel(), step=gd.player(9))(lambda step: step)
    lab.controls["step"].clock.widget.playing = True
    lab.set(step=3)
    assert lab.result == 3
    assert not lab.controls["step"].clock.widget.playing


@given(st.floats(-1e3, 1e3))
def test_the_number_beside_a_slider_is_the_one_in_use(typed):
    for name, expected in [("rate", np.clip(typed, 0.001, 10)), ("size", 1 if typed <= 4.5 else 8)]:
        TYPED_LAB.controls[name].readout.value = typed
        assert TYPED_LAB.result[name] == TYPED_LAB.controls[name].readout.value == expected
    TYPED_LAB.reset()
    assert [control.readout.value for control in TYPED_LAB.controls.values()] == [0.03, 1]


TYPED_LAB = gd.lab(gd.Panel(), rate=gd.log_slider(0.001, 10, 0.03), size=gd.value_slider([1, 8]))(
    lambda rate, size: {"rate": rate, "size": size}
)


def test_each_stop_can_be_set():
    factories = [gd.slider(0, 0.3, 0.1, 0.1), gd.player(3), gd.value_slider({"a": 1, "b": [2]})]
    for factory, texts in zip(factories, ["0.0 0.1 0.2 0.3", "0 1 2 3", "a b"], strict=True):
        lab = gd.lab(gd.Panel(), x=factory)(lambda x: [x])
        assert list(lab.controls["x"].stops) == texts.split()
        for value in lab.controls["x"].stops.values():
            lab.set(x=value)
            assert lab.result == [value]


def test_a_click_on_a_log_axis_lands_where_it_looks():
    panel = gd.Panel(xscale="log", xlim=(0.01, 100), ylim=(0, 4))
    click = gd.lab(panel, point=gd.click(1, 1))(lambda point: point).controls["point"]
    assert click.convert_to_point(0.75, 0.25) == [10, 3]


@pytest.fixture(scope="module")
def lab():
    @gd.lab(
        gd.Panel(xlim=(0, 1), ylim=(0, 1)),
        shift=gd.slider(0, 0.3, 0.1, 0.1),
        count=gd.slider(0, 4, 1),
        lr=gd.log_slider(0.001, 1, 0.1),
        size=gd.value_slider([1, 8]),
        mode=gd.choice({"one": 1, "two": [2, 2]}),
        step=gd.player(9),
        start=gd.click(0, 0),
        x=gd.click(0.5),
        go=gd.button(),
    )
    def every_control(**values):
        return values

    return every_control


INVALID_VALUES = {
    "shift": [-0.01, 0.31, np.nan, np.inf, "0.1", None, [0.1, 0.2], 1j, 10**400],
    "count": [-1, 5, 2.5, "2"],
    "lr": [50, 0, -0.1, 0.0009, np.nan, "fast", None, np.array([0.1, 0.2])],
    "size": [2, 9, "big", None],
    "mode": ["three", 2, None],
    "step": [-1, 10, 1.5, None],
    "start": [1, (1, 2, 3), (1, np.nan), ("1", "2"), (1, [2, 3]), None],
    "x": [(1, 2), np.inf, "1"],
    "go": ["no", 2, None],
}


@pytest.mark.parametrize("name", INVALID_VALUES)
def test_set_refuses_an_invalid_value_and_changes_nothing(lab, name):
    lab.reset()
    opening_result = lab.result
    for value in INVALID_VALUES[name]:
        with pytest.raises(ValueError, match=f"^{name} must be .*, but got "):
            lab.set(**{"count": 3, "size": 8, name: value})
        assert lab.result is opening_result
        for control in lab.controls.values():
            assert np.array_equal(control.value, control.default)


def test_set_refuses_an_unknown_name_and_lists_the_known_ones(lab):
    lab.reset()
    with pytest.raises(TypeError, match="no control named 'rate'.*shift, count, lr"):
        lab.set(count=3, rate=0.1)
    assert lab.controls["count"].value == 1


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("shift", 0.1 + 0.2, 0.3),
        ("shift", np.array(0.25), 0.25),
        ("count", 4.0, 4),
        ("count", np.int64(0), 0),
        ("lr", 0.1234, 0.1234),
        ("lr", 1, 1),
        ("lr", "0.001", 0.001),
        ("size", "8", 8),
        ("mode", "two", [2, 2]),
        ("mode", [2, 2], [2, 2]),
        ("step", 0, 0),
        ("start", np.array([[-50], [2]]), [-50, 2]),
        ("x", [0.25], 0.25),
        ("go", True, True),
    ],
)
def test_set_passes_a_valid_value_to_the_function(lab, name, value, expected):
    lab.set(**{name: value})
    assert np.array_equal(lab.result[name], expected)


def test_back_stops_at_the_first_step_and_step_wraps_at_the_last():
    lab = gd.lab(gd.Panel(), step=gd.player(2, 0))(lambda step: step)
    *_, back_button, step_button = lab.controls["step"].view.children
    results = []
    for button in [back_button, step_button, step_button, step_button]:
        button.click()
        results.append(lab.result)
    assert results == [0, 1, 2, 0]


def test_assigning_a_value_draws_once_and_calls_each_watcher():
    events = []
    lab = gd.lab(gd.Panel(), status=events.append, point=gd.click(0, 0))(lambda point: sum(point))
    lab.controls["point"].watch(lambda: events.append("watcher"))
    lab.controls["point"].value = (1, 2)
    lab.controls["point"].value = (1, 2)
    assert events == [0, 3, "watcher"]
