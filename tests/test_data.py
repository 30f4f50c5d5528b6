"""The data that ships with the course is what its README says."""

import hashlib

import numpy as np
import pytest

import gdlib as gd


def test_penguin_table():
    table = gd.data.penguin_table()
    assert {len(column) for column in table.values()} == {342}
    species = dict(zip(*np.unique(table["species"], return_counts=True), strict=True))
    assert species == {"Adelie": 151, "Chinstrap": 68, "Gentoo": 123}
    assert np.isin(table["sex"], ["female", "male"]).sum() == 333
    assert all(np.isfinite(column).all() for column in table.values() if column.dtype == float)


def test_penguins_are_in_centimetres_and_kilograms():
    flipper, mass = gd.data.penguins()
    assert (flipper[0], mass[0]) == (-0.9, 3.75)


def test_digits():
    X, y = gd.data.digits()
    assert X.shape == (1797, 64) and (X.min(), X.max()) == (0, 1)
    assert (X[0, :8] * 16).tolist() == [0, 0, 5, 13, 9, 1, 0, 0]
    assert (X.std(axis=0) == 0).sum() == 3
    assert np.bincount(y).tolist() == [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]


def test_shakespeare():
    text = gd.data.shakespeare()
    assert (len(text), len(set(text))) == (1_115_394, 65)
    assert text.startswith("First Citizen:\nBefore we proceed")


def test_the_digits_file_is_unchanged():
    digest = hashlib.sha256(gd.data.DIGITS_FILE.read_bytes()).hexdigest()
    assert digest == "09f66e6debdee2cd2b5ae59e0d6abbb73fc2b0e0185d2e1957e9ebb51e23aa22"


@pytest.mark.parametrize("load", [gd.data.running_example, gd.data.penguins, gd.data.digits])
def test_a_student_cannot_spoil_the_next_load(load):
    for part in load():
        part[:] = 0
    assert all(part.any() for part in load())


def test_every_file_is_credited():
    credits = (gd.data.DATA_DIRECTORY / "README.md").read_text(encoding="utf-8")
    files = {file.name for file in gd.data.DATA_DIRECTORY.iterdir()} - {"README.md"}
    assert files and all(f"`{name}`" in credits for name in files)
