"""The cases of each exercise reject every mutant of its answer that is not declared equivalent."""

import numpy as np
import pytest

import gdlib as gd
from gdlib.exercises import Exercise
from tests.support.lessons import SOURCES, TORCH_LESSONS
from tests.support.mutation import (
    find_survivors,
    generate_mutants,
    list_exercise_names,
    read_equivalent_labels,
)

EXERCISE_PARAMETERS = [
    pytest.param(number, name, marks=[pytest.mark.torch] if number in TORCH_LESSONS else [])
    for number in SOURCES
    for name in list_exercise_names(number)
]


def find_surviving_labels(exercise):
    mutants = generate_mutants(exercise.answer)
    return {mutant.label for mutant in find_survivors(exercise, mutants)}


def compute_max_norm(vector):
    return np.abs(vector).max()


def test_a_mutant_survives_only_until_a_case_exposes_it():
    positive_case = (np.array([1.0, 3.0]),)
    negative_case = (np.array([1.0, -3.0]),)
    weak = Exercise(compute_max_norm, cases=[positive_case])
    strong = Exercise(compute_max_norm, cases=[positive_case, negative_case])
    assert find_surviving_labels(weak) == {"return vector.max()"}
    assert find_surviving_labels(strong) == set()


def test_no_mutant_appends_a_list_to_itself():
    source = "def collect(item, items):\n    items.append(item)"
    labels = {mutant.label for mutant in generate_mutants(source)}
    assert "delete items.append(item)" in labels
    assert "items.append(items)" not in labels


@pytest.mark.slow
@pytest.mark.parametrize(("lesson_number", "exercise_name"), EXERCISE_PARAMETERS)
def test_only_equivalent_mutants_survive(lesson_number, exercise_name):
    surviving_labels = find_surviving_labels(getattr(gd.exercises, exercise_name))
    assert surviving_labels == read_equivalent_labels(lesson_number, exercise_name)
