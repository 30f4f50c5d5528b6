from itertools import combinations

import numpy as np
from pytest import approx

import gdlib as gd


def test_measured_noise(lesson):
    noise = {B: lesson.noise(cloud) for B, cloud in lesson.clouds.items()}
    assert lesson.measured == approx(lesson.formula[np.array(lesson.sizes[:-1]) - 1], rel=0.1)
    assert [noise[4] / noise[16], noise[16] / noise[64]] == approx([2, 2], rel=0.15)
    assert noise[342] < 1e-12 and lesson.sigma > np.linalg.norm(lesson.true_gradient)
    for B, cloud in lesson.clouds.items():
        assert cloud.mean(axis=0) == approx(lesson.true_gradient, abs=noise[B] / 8 + 1e-12)
    assert [B for B, g in lesson.clouds.items() if (g @ lesson.true_gradient < 0).any()] == [1, 2]
    assert noise[32] == approx(lesson.sigma / np.sqrt(32), rel=0.1)
    lesson.says(len(lesson.shuffles))
    lesson.says(lesson.here)
    lesson.given(4, 16, 64, lesson.N)
    lesson.given(32, lesson.N, 10**2)


def test_the_formula_is_exact(lesson):
    errors = lesson.opinions[:7]
    errors = errors - errors.mean(axis=0)
    for B in range(1, 8):
        squares = [np.sum(np.mean(batch, axis=0) ** 2) for batch in combinations(errors, B)]
        assert np.mean(squares) == approx(np.sum(errors**2) / 7 * (7 - B) / (B * 6))


def test_dealing(lesson):
    even = [B for B in range(2, 15) if len(lesson.deal(B, "once", drop=True)) == 3 * 14]
    lesson.says(len(set(lesson.moved("dealing")[:, 1])), 3)
    lesson.says(lesson.labs["dealing"].controls["B"].default)
    assert even == [2, 7, 14]
    first, second, third = lesson.moved("dealing", shuffle="once")[:, 1].reshape(3, 14).tolist()
    assert first == second == third != sorted(first)
    assert len(set(lesson.moved("dealing", shuffle="once", drop="drop")[:, 1])) == 12
    assert len(set(lesson.moved("dealing", drop="drop")[:, 1])) == 14


def test_the_slider_from_one_to_all(lesson):
    runs = {B: lesson.moved("batch_size", B=B) for B in lesson.sizes}
    late = {B: run.costs[81:121].mean() for B, run in runs.items()}
    assert late[1] > late[4] > late[16] > late[32] == approx(late[342], rel=0.01)
    assert late[341] > 1.1 * late[256]
    assert runs[341].batch_size == 341 and min(run.epochs[-1] for run in runs.values()) >= 3
    small, large = (runs[B].epochs.tolist().index(3) for B in (8, 128))
    assert runs[128].costs[large] > 10 * runs[8].costs[small]
    lesson.says(8, small, 128, large)
    lesson.says(runs[1].rates[0], runs[lesson.N].steps)
    lesson.given(8, 128, 32, 256, 341, lesson.N)
    lesson.guide.says(8, 128, 32, 341, lesson.N, runs[lesson.N].epochs.tolist().index(3))


def test_the_race_to_the_finish(lesson):
    needed = np.array(lesson.needed)
    sizes = lesson.big_sizes
    assert (np.diff(needed) <= 0).all() and (np.diff(needed * sizes) > 0).all()
    assert needed[sizes == 64] < 1.3 * needed[-1]
    assert lesson.rates[-2] < lesson.big.max_stable_lr < lesson.rates[-1]
    lesson.says(len(lesson.rates), lesson.goal / lesson.big.cost(lesson.big.solution) - 1)
    lesson.says(lesson.X_big.shape)
    lesson.says(sizes[np.argmax(needed < 1.3 * needed[-1])])
    lesson.given(64, np.sqrt(64))


def test_a_looser_finish_line_has_a_smaller_critical_size(lesson):
    def count_updates_needed(B):
        costs = gd.descend(lesson.big, 0, lesson.rates, 150, batch_size=B).costs
        return np.argwhere(costs < 3 * lesson.goal)[0, 0]

    assert (
        count_updates_needed(4) / count_updates_needed(1024) < lesson.needed[1] / lesson.needed[5]
    )


def test_the_imaginary_machine(lesson):
    overheads = lesson.labs["imaginary_machine"].controls["overhead"].stops.values()
    best = [lesson.moved("imaginary_machine", overhead=o).argmin() for o in overheads]
    assert best == sorted(best) and best[0] == 0 and best[1] > 0 and best[-1] < 8


def test_pencil_problem(lesson):
    run = gd.descend(gd.LeastSquares(np.zeros(1000), np.zeros(1000)), 0, 0.1, 99, batch_size=64)
    last = min(len(rows) for rows, _ in zip(run.batches(), range(16), strict=False))
    updates = run.epochs.tolist().index(1)
    lesson.given(run.problem.samples, run.batch_size, 5)
    lesson.says(
        updates - 1,
        (updates - 1) * 64,
        last,
        updates,
        run.epochs.tolist().index(5),
        np.sqrt(64 / last),
    )
