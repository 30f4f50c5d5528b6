"""Assertions that must hold for any lab."""

import warnings


def check_controls(lab):
    """Assert that each control's probes raise no error or warning, and change what is shown."""
    # A player may open at step 0, where a rate has had no effect yet.
    players = {name: control for name, control in lab.controls.items() if control.kind == "player"}
    last_steps = {name: player.probes[-1] for name, player in players.items()}
    for name, control in lab.controls.items():
        lab.reset()
        lab.set(**last_steps)
        outputs = set()
        for value in list(control.probes):
            with warnings.catch_warnings(record=True, action="always") as caught:
                lab.set(**{name: value})
            assert lab.error is None, f"{name} = {value} fails: {lab.status}"
            assert not caught, f"{name} = {value} warns: {caught[0].message}"
            assert lab.status, f"{name} = {value} leaves the status line empty."
            outputs.add((lab.picture, lab.status))
        assert len(outputs) > 1, f"{name} changes nothing."


def check_unchanged(lab, first_picture):
    """Assert that after Reset the lab draws `first_picture` again."""
    lab.reset()
    assert lab.picture == first_picture, "The lab no longer draws what it drew when its cell ran."
