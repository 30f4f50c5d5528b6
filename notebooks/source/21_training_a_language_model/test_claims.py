"""Training magnifies rounding, so the runs' results are held to one decimal, or as comparisons."""

import inspect
import math
from functools import cache

import numpy as np
import pytest
import torch
from pytest import approx

# From train.py in github.com/karpathy/nanoGPT, which trains a GPT-2 of 124 million parameters.
GPT2_PARAMETERS = 124e6
NANOGPT = {
    "learning_rate": 6e-4,
    "min_lr": 6e-5,
    "warmup_iters": 2000,
    "max_iters": 600_000,
    "beta1": 0.9,
    "beta2": 0.95,
    "weight_decay": 0.1,
    "grad_clip": 1.0,
}
NANOGPT_BATCH = {"block_size": 1024, "batch_size": 12, "gradient_accumulation_steps": 40}


def get_training_default(lesson, name):
    return inspect.signature(lesson.train).parameters[name].default


def test_the_task_and_its_baselines(lesson):
    assert torch.equal(lesson.X_valid[:, 1:], lesson.Y_valid[:, :-1])
    lesson.says(lesson.X_valid.shape[1])
    blind, counts, pairs = lesson.baselines.values()
    assert blind > counts > pairs
    lesson.says(math.exp(pairs))


def test_the_model_cannot_peek_and_is_small(lesson):
    X = lesson.X_valid[:2].clone()
    before = lesson.model(X)
    X[:, 20:] = 0
    assert torch.allclose(lesson.model(X)[:, :20], before[:, :20], atol=1e-5)
    size = sum(p.numel() for p in lesson.model.parameters())
    assert size / GPT2_PARAMETERS == approx(1e-3, rel=0.2)


def test_the_recipe(lesson):
    decayed, spared = lesson.adamw(lesson.model).param_groups
    assert (decayed["weight_decay"], spared["weight_decay"]) == (0.1, 0)
    betas = np.array([decayed["betas"][1], torch.optim.Adam(spared["params"]).defaults["betas"][1]])
    lesson.says(betas, 1 / (1 - betas))
    shares = [lesson.schedule(step, 500, 50, 0.1) for step in range(500)]
    assert (shares[0], shares[49], shares[-1]) == approx((1 / 50, 1, 0.1), abs=1e-4)


def test_adams_first_update_moves_each_weight_by_the_rate(lesson):
    model = lesson.new_model(0)
    before = model.head.weight.detach().clone()
    next(lesson.train(model, warmup=0))
    lesson.says(before.std().item(), (model.head.weight - before).abs().median().item())


def test_it_first_learns_which_characters_are_common(lesson):
    def measure_common_fraction(page):
        return np.mean([character in " etoahsrni" for character in page])

    model = lesson.new_model(0)
    for _ in zip(range(16), lesson.train(model), strict=False):
        pass
    assert (
        measure_common_fraction(lesson.first_report[2])
        < 0.25
        < 0.4
        < measure_common_fraction(lesson.write(model))
    )
    assert lesson.baselines["letter pairs"] + 0.5 < lesson.validation_loss(model)
    lesson.given(lesson.labs["learning_to_write"].controls["steps"].stops["3000"])


def test_the_run_that_is_kept(lesson):
    loss = lesson.validation_loss(lesson.model)
    assert max(loss, lesson.losses[-50:].mean()) < lesson.baselines["letter pairs"] - 0.2
    assert 0 < np.mean(lesson.lengths > 1) < 0.25
    lesson.says(loss)
    lesson.says(len(lesson.losses))
    read = len(lesson.losses) * 16 * lesson.CONTEXT
    assert read / len(lesson.training_tokens) == approx(0.25, abs=0.01)
    lesson.says(read)
    lesson.says([get_training_default(lesson, name) for name in ["peak", "steps", "warmup"]])


def test_the_example_of_a_wsd_schedule(lesson):
    lesson.says(8, 6, 3, 2, [lesson.wsd_rate(step, 8, 6, 3, 2) for step in range(8)])


def test_muon_evens_out_the_singular_values_and_shares_out_the_parameters(lesson):
    assert np.median(lesson.strengths) < 0.1 * lesson.strengths[0]
    model = lesson.new_model(0)
    groups = lesson.MuonWithAdamW(model).param_groups
    assert sorted(id(p) for g in groups for p in g["params"]) == sorted(map(id, model.parameters()))
    lesson.gradient_in_pieces(lesson.model, lesson.X, lesson.Y, 1)
    weight = torch.zeros(256, 64, requires_grad=True)
    weight.grad = lesson.model.blocks[0].mlp[0].weight.grad
    torch.optim.Muon([weight]).step()
    strengths = torch.linalg.svdvals(weight.detach())
    assert strengths.median() > 0.5 * strengths[0]


def test_accumulation_and_its_missing_division(lesson):
    assert lesson.pieces.numpy() == approx(lesson.whole.numpy(), abs=1e-5)
    ends = []
    for factor in (1, 8):
        w = torch.ones(3, requires_grad=True)
        optimizer = torch.optim.AdamW([w], lr=0.1)
        for _ in range(5):
            optimizer.zero_grad()
            (factor * (w - torch.arange(2, 5)).square().sum()).backward()
            optimizer.step()
        ends.append(w.tolist())
    assert ends[0] == approx(ends[1], abs=1e-5)


def test_the_best_rate_and_its_gain():
    L = 3.0
    signal = 0.7
    noise = 20.0
    B = 8
    rates = np.linspace(0, 1, 100_001)
    gains = rates * signal - L * rates**2 / 2 * (signal + noise / B)
    share = 1 / (1 + noise / signal / B)
    assert (rates[gains.argmax()], gains.max()) == approx(
        (share / L, signal / (2 * L) * share), rel=1e-3
    )


def test_the_noise_scale_grows(lesson):
    early, late = lesson.noise_scales.values()
    assert early > 1 and 5 * early < late < lesson.SIZES[-1] / 4


def test_sixteen_bits(lesson):
    short, wide, full = (torch.finfo(t) for t in (torch.float16, torch.bfloat16, torch.float32))
    assert short.max < 1e5 and wide.max == approx(full.max, rel=0.01) and wide.eps > short.eps
    assert torch.tensor(1.0, dtype=torch.bfloat16) + 0.001 == 1
    assert torch.tensor(1e-8, dtype=torch.float16) == 0
    assert (lesson.logits.dtype, lesson.weight.dtype) == (torch.bfloat16, torch.float32)
    lesson.says(short.bits)
    lesson.says(wide.bits, full.bits)
    lesson.says(wide.bits, 0.001)


def test_the_real_script_and_the_pencil_problem(lesson):
    lesson.given(GPT2_PARAMETERS, 2, *NANOGPT.values())
    lesson.given(*NANOGPT_BATCH.values(), 2000, 200)
    context, windows, pieces = NANOGPT_BATCH.values()
    lesson.says(windows, context, pieces, context * windows * pieces)
    lesson.says(4, windows * pieces / 4, windows * pieces)
    theirs = NANOGPT["learning_rate"] * NANOGPT["weight_decay"]
    ours = (
        get_training_default(lesson, "peak")
        * lesson.adamw(lesson.model).param_groups[0]["weight_decay"]
    )
    halved = [math.log(0.5) / math.log(1 - shrink) for shrink in (theirs, ours)]
    lesson.says(theirs, round(halved[0], -2), round(halved[1], -1))


@cache
def train_three_seeds(lesson, recipe, peak):
    lesson.moved("ablation", recipe=recipe, peak=peak, pressed=True)
    return np.array([lesson.scores[recipe, peak, seed] for seed in range(3)])


def train_one_seed(lesson, recipe, peak):
    model = lesson.new_model(0)
    list(lesson.train(model, peak=peak, **lesson.RECIPES[recipe]))
    return lesson.validation_loss(model)


@pytest.mark.slow
def test_the_full_recipe_and_weight_decay(lesson):
    full, without = (
        train_three_seeds(lesson, name, 0.01) for name in (lesson.FULL, "no weight decay")
    )
    assert np.ptp(full) < 0.05 and without.mean() == approx(full.mean(), abs=0.02)
    assert all(train_one_seed(lesson, lesson.FULL, peak) > full.mean() for peak in (0.003, 0.1))
    lesson.says(full.mean(), 0.05)
    lesson.guide.says(0.01, full.mean(), without.mean())


@pytest.mark.slow
def test_warm_up(lesson):
    full = train_three_seeds(lesson, lesson.FULL, 0.01)
    same_peak, tuned = (train_three_seeds(lesson, "no warm-up", peak) for peak in (0.01, 0.003))
    assert same_peak.min() > full.max() + 0.1
    assert tuned.mean() - full.mean() < (same_peak.mean() - full.mean()) / 2


@pytest.mark.slow
def test_cosine_decay(lesson):
    full, without = (
        train_three_seeds(lesson, name, 0.01) for name in (lesson.FULL, "no cosine decay")
    )
    others = [train_one_seed(lesson, "no cosine decay", peak) for peak in (0.003, 0.005)]
    assert min(*without, *others) > full.max()
    lesson.says(0.01, without.mean(), 0.003, 0.005)
    lesson.guide.says(0.01, without.mean())


@pytest.mark.slow
def test_clipping(lesson):
    assert (
        train_three_seeds(lesson, "no clipping", 0.01).min()
        < train_three_seeds(lesson, lesson.FULL, 0.01).max() + 0.01
    )
    full, without = (train_three_seeds(lesson, name, 0.03) for name in (lesson.FULL, "no clipping"))
    assert without.mean() > full.mean() and without.max() > full.max() + np.ptp(full)


@pytest.mark.slow
def test_the_rivals(lesson):
    full = train_three_seeds(lesson, lesson.FULL, 0.01)
    sgd = train_three_seeds(lesson, "SGD for AdamW", 0.3)
    muon = train_three_seeds(lesson, "Muon for AdamW", 0.03)
    assert muon.max() + 0.1 < full.min() and full.max() + 0.1 < sgd.min()
    assert train_one_seed(lesson, "SGD for AdamW", 0.01) > sgd.max() + 0.1
    assert all(
        train_one_seed(lesson, "SGD for AdamW", peak) > sgd.min() - 0.03 for peak in (0.1, 1)
    )
    assert muon.min() - 0.02 < train_one_seed(lesson, "Muon for AdamW", 0.01) < full.min()
    assert train_one_seed(lesson, "Muon for AdamW", 0.1) > muon.max()
    lesson.says(sgd.mean(), 0.3, muon.mean(), 0.03)
    lesson.guide.says(0.03, muon.mean())
