from itertools import permutations

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from pytest import approx

import gdlib as gd


def run_calls(lesson, *calls):
    return lesson.moved(
        "three_calls", **dict(zip(["first", "second", "third"], calls, strict=True))
    )


def test_the_loop_repeats_lesson_3(lesson):
    ours = gd.descend(lesson.bowl, 1, 0.01, 100)
    path = lesson.moved("three_calls")
    assert path == approx(ours.thetas[:, 0], abs=1e-5)
    lesson.says(len(path) - 1, path[-1])
    b, w = gd.LeastSquares(*gd.data.penguins()).solution
    assert (lesson.line.bias.item(), lesson.line.weight.item()) == approx((b, w), abs=1e-5)
    lesson.says(b, w, len(lesson.mass))
    assert lesson.w.item() == approx(lesson.ours.theta[0], abs=1e-12)


def test_without_clearing_it_is_momentum_with_no_friction(lesson):
    path = np.array(run_calls(lesson, "nothing", "backward", "step"))
    w = 1.0
    v = 0.0
    for found in path[1:]:
        v += 28 / 3 * (w - 2)
        w -= 0.01 * v
        assert found == approx(w, abs=1e-4)
    assert path[-25:].min() < 1.05 and 2.95 < path[-25:].max() < 3.05


def test_an_order_fails_if_it_clears_between_backward_and_step(lesson):
    ends = {calls: run_calls(lesson, *calls)[-1] for calls in permutations(lesson.CALLS[:3])}
    for calls, end in ends.items():
        follows_backward = calls[(calls.index("backward") + 1) % 3]
        assert end == approx(1 if follows_backward == "zero_grad" else 2, abs=1e-3)
    assert (
        run_calls(lesson, "step", "zero_grad", "backward")[1:] == lesson.moved("three_calls")[:-1]
    )


def test_a_flat_target_broadcasts_and_only_pytorchs_loss_warns(lesson):
    predictions = lesson.line(lesson.flipper)
    flat = lesson.mass.flatten()
    assert (predictions - flat).shape == (len(flat), len(flat))
    with pytest.warns(UserWarning, match="broadcasting"):
        F.mse_loss(predictions, flat)


def test_the_table_of_optimizers(lesson):
    pairs = [
        (gd.momentum, torch.optim.SGD, "momentum", "beta", 0.9),
        (gd.adamw, torch.optim.AdamW, "weight_decay", "weight_decay", 0.01),
    ]
    for ours, theirs, their_name, our_name, value in pairs:
        w = torch.tensor(1.0, dtype=torch.float64, requires_grad=True)
        optimizer = theirs([w], lr=0.01, **{their_name: value})
        for _ in range(20):
            optimizer.zero_grad()
            ((w * lesson.x.double() - lesson.y) ** 2).mean().backward()
            optimizer.step()
        run = gd.descend(lesson.bowl, 1, 0.01, 20, ours, **{our_name: value})
        assert w.item() == approx(run.theta[0], abs=1e-9)
    lesson.says([value for *_, value in pairs])


def test_float32(lesson):
    lesson.says([round(-np.log10(torch.finfo(t).eps)) for t in (torch.float32, torch.float64)])
    assert torch.tensor(1.0) + 1e-8 == 1
    with pytest.raises(RuntimeError, match="dtype"):
        lesson.line(torch.tensor(np.ones((2, 1))))


def test_dropout_and_the_schedule(lesson):
    kept = torch.nn.Dropout(lesson.model.dropout.p)(torch.ones(100)).max().item()
    lesson.says(lesson.model.dropout.p, 1 / kept)
    lesson.says(np.log(0.5) / np.log(lesson.scheduler.lr_lambdas[0](1)))
    assert lesson.accuracy > 0.93


def test_only_eval_mode_gives_one_reply(lesson):
    for times in (2, 30):
        assert len(np.unique(lesson.moved("ask_again", times=times), axis=0)) > times / 2
        assert len(np.unique(lesson.moved("ask_again", times=times, mode="eval"), axis=0)) == 1
    with torch.no_grad():
        noisy, steady = (
            F.cross_entropy(
                lesson.model.train(mode)(lesson.X_held.repeat(9, 1)), lesson.y_held.repeat(9)
            )
            for mode in (True, False)
        )
    assert noisy > steady


def test_resuming(lesson):
    def resume_training(forget):
        losses, lengths, weights = zip(
            *lesson.moved("resuming", forget=forget, pressed=True)[1], strict=True
        )
        assert np.mean(losses[-22:]) < 0.2
        return np.array(lengths), torch.equal(weights[-1], lesson.unbroken[-1][2])

    usual, identical = resume_training("nothing")
    assert identical
    for forget, ratios in {
        "optimizer": (2, 9),
        "scheduler": (2, 4),
        "random state": (0.7, 1.4),
    }.items():
        lengths, identical = resume_training(forget)
        assert not identical and ratios[0] < lengths[1:4].sum() / usual[1:4].sum() < ratios[1]
    lesson.says(lesson.HALF / len(lesson.loader), len(lesson.unbroken) / len(lesson.loader))


def test_the_pencil_problem(lesson):
    w = torch.tensor(0.0, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.25)
    figures = []
    for _ in range(3):
        slope = 2 * (w.item() - 3)
        ((w - 3) ** 2).backward()
        optimizer.step()
        figures += [slope, w.grad.item(), w.item()]
    lesson.says(3, 0.25, figures)
