"""The whole contest between the five designs, as five presses of Train run it."""

import numpy as np
import pytest


def get_means_by_rate(lesson, design):
    _, scores = lesson.moved("five_designs", design=design, pressed=True)
    return np.array([np.mean(scores[design][lr]) for lr in lesson.rates])


@pytest.mark.slow
def test_the_designs_each_at_its_best_rate(lesson):
    default, he, norm, *skipping = (get_means_by_rate(lesson, design) for design in lesson.designs)
    assert default.max() < 0.15 and he.max() > 0.5 and norm.max() > 0.75
    for means in skipping:
        assert means.max() > max(0.94, he.max(), norm.max())
        assert np.sum(means > 0.8) > max(np.sum(he > 0.8), np.sum(norm > 0.8))
