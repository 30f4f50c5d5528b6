"""Record labelled loss curves of real PyTorch runs, for tests/test_loss_accuracy.py.

    python -m tests.reference.record_curves SET_NAME

A run is a task, a scenario and random settings. Its label never depends on `gd.diagnose`: it comes
from the scenario, and from the exact losses on all the data at 33 checkpoints.
"""

import json
import math
import random
import sys
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from scipy.signal import lfilter

from . import curve_tasks as tasks
from .curve_labels import get_curve_path, label_run

INTERVAL_COUNT = 32
VALIDATION_ROW_COUNT = 400
SCENARIOS = [
    *["sound"] * 4,
    *["fine-tuning"] * 3,
    *["small training set"] * 2,
    "fine-tuning at a large rate",
    "large rate",
    "rising rate",
    "early decay",
    "tiny rate",
    "no step",
    "shuffled targets",
    "coding error",
]
# Each set has tasks and seeds of its own.
SETS = {
    "development-1": [
        tasks.build_digits_mlp,
        tasks.build_digits_convnet,
        tasks.build_text_mlp,
        tasks.build_noisy_regression,
        tasks.build_lognormal_regression,
        tasks.build_imbalanced_classification,
    ],
    "development-2": [
        tasks.build_text_gru,
        tasks.build_digits_autoencoder,
        tasks.build_gaussian_likelihood,
        tasks.build_spiral_classification,
        tasks.build_rare_digit_detection,
        tasks.build_absolute_error_regression,
    ],
    "development-3": [
        tasks.build_text_transformer,
        tasks.build_pooled_convnet,
        tasks.build_count_regression,
        tasks.build_long_tail_classification,
        tasks.build_linear_regression,
        tasks.build_parity_classification,
    ],
    "held-out": [
        tasks.build_digits_lstm,
        tasks.build_smoothed_classification,
        tasks.build_multilabel_classification,
        tasks.build_bigram_model,
        tasks.build_raw_target_regression,
        tasks.build_series_forecasting,
    ],
}
OPTIMIZERS = {
    "sgd": lambda task: partial(torch.optim.SGD, lr=task.sgd_lr),
    "momentum": lambda task: partial(torch.optim.SGD, lr=task.sgd_lr / 4, momentum=0.9),
    "adamw": lambda task: partial(torch.optim.AdamW, lr=task.adam_lr),
    "rmsprop": lambda task: partial(torch.optim.RMSprop, lr=task.adam_lr / 2),
}
# The factor on the rate, as a function of the fraction of the run that is complete.
SCHEDULES = {
    "constant": lambda progress: 1,
    "cosine": lambda progress: (1 + math.cos(math.pi * progress)) / 2,
    "warmup": lambda progress: min(10 * progress + 0.01, 1.1 - progress),
    "step": lambda progress: 0.3 ** int(3 * progress),
    "restarts": lambda progress: (1 + math.cos(math.pi * (3 * progress % 1))) / 2,
    "rising rate": lambda progress: 150**progress,
    "early decay": lambda progress: 1e-12**progress,
}
RATE_FACTORS = {
    "fine-tuning": [0.1, 0.3],
    "fine-tuning at a large rate": [10, 30],
    "large rate": [30, 300],
    "small training set": [1, 2],
    "tiny rate": [1e-4, 1e-3],
}


@dataclass
class Recipe:
    """The settings of one run and of its logger."""

    scenario: str
    optimizer: str
    schedule: str
    rate_factor: float
    batch_size: int
    step_count: int
    log_interval: int
    logs_means: bool
    validation_count: int
    passes_guessing: bool
    shuffles: bool = True
    logs_moving_average: bool = False


def sample_recipe(scenario, generator):
    choose = generator.choice
    if scenario == "coding error":
        scenario = choose(["gradient ascent", "NaN input", "gradients never cleared"])
    step_count = choose([64, 128, 256, 512, 1024, 2048])
    if scenario.startswith("fine-tuning"):
        step_count = choose([32, 64, 128, 256])
    if scenario == "small training set":
        step_count = choose([256, 512])
    schedule = choose(["constant", "constant", "cosine", "warmup", "step"])
    point_count = choose([8, 16, 32, 64, 128, step_count, step_count])
    return Recipe(
        scenario=scenario,
        optimizer=choose(list(OPTIMIZERS)),
        schedule=scenario if scenario in SCHEDULES else schedule,
        rate_factor=choose(RATE_FACTORS.get(scenario, [0.3, 1, 1])),
        batch_size=choose([4, 16, 32, 64, 128]),
        step_count=step_count,
        log_interval=max(step_count // point_count, 1),
        logs_means=point_count <= 16 or choose([True, False]),
        validation_count=16 if scenario == "small training set" else choose([0, 0, 4, 8, 16, 32]),
        passes_guessing=choose([True, True, False]),
    )


def add_autocorrelation(recipe, generator):
    """Add, each to some runs, a fixed batch order, a smoothed log and warm restarts."""
    has_restarts = recipe.schedule == "cosine" and generator.random() < 0.5
    return replace(
        recipe,
        schedule="restarts" if has_restarts else recipe.schedule,
        shuffles=generator.random() < 0.75,
        logs_moving_average=generator.random() < 0.25,
    )


def compute_moving_average(losses, decay=0.9):
    """Return the bias-corrected exponential moving average, as a progress bar shows it."""
    return lfilter([1], [1, -decay], losses) / lfilter([1], [1, -decay], np.ones_like(losses))


def pretrain_model(task, rows):
    optimizer = torch.optim.Adam(task.model.parameters(), task.adam_lr)
    for _ in range(120):
        batch = rows[torch.randint(len(rows), (64,))]
        optimizer.zero_grad()
        task.loss(task.model(task.inputs[batch]), task.targets[batch]).backward()
        optimizer.step()


def prepare_training_rows(task, scenario):
    """Apply `scenario` to the task's data and model, and return the training rows' indices."""
    rows = torch.arange(VALIDATION_ROW_COUNT, len(task.targets))
    if scenario.startswith("fine-tuning"):
        pretrain_model(task, rows[::2])
        return rows[1::2]
    if scenario == "shuffled targets":
        task.targets = task.targets[torch.randperm(len(task.targets))]
    return rows[:120] if scenario == "small training set" else rows


@torch.no_grad()
def evaluate_loss(task, rows, training):
    task.model.train(training)
    loss = task.loss(task.model(task.inputs[rows]), task.targets[rows]).item()
    task.model.train()
    return loss


def train_model(task, recipe, rows):
    """Return each step's loss, and the exact training and validation losses at the checkpoints."""
    build_optimizer = OPTIMIZERS[recipe.optimizer](task)
    maximize = recipe.scenario == "gradient ascent"
    optimizer = build_optimizer(task.model.parameters(), maximize=maximize)
    peak_lr = optimizer.defaults["lr"] * recipe.rate_factor
    losses = []
    checkpoints = []
    for step in range(recipe.step_count + 1):
        if step % (recipe.step_count // INTERVAL_COUNT) == 0:
            validation = evaluate_loss(task, slice(VALIDATION_ROW_COUNT), training=False)
            checkpoints.append((evaluate_loss(task, rows, training=True), validation))
        progress = step / recipe.step_count
        optimizer.param_groups[0]["lr"] = peak_lr * SCHEDULES[recipe.schedule](progress)
        if recipe.shuffles:
            batch = rows[torch.randint(len(rows), (recipe.batch_size,))]
        else:
            batch = rows[(step * recipe.batch_size + torch.arange(recipe.batch_size)) % len(rows)]
        outputs = task.model(task.inputs[batch])
        if recipe.scenario == "NaN input" and step == recipe.step_count * 2 // 3:
            outputs = outputs * torch.nan
        loss = task.loss(outputs, task.targets[batch])
        if recipe.scenario != "gradients never cleared":
            optimizer.zero_grad()
        loss.backward()
        if recipe.scenario != "no step":
            optimizer.step()
        losses.append(loss.item())
    return np.array(losses[:-1]), *np.transpose(checkpoints)


def record_run(build_task, scenario, seed):
    """Return the logged losses, the logged validation losses and the run's description."""
    generator = random.Random(seed)
    torch.manual_seed(generator.getrandbits(32))
    recipe = sample_recipe(scenario, generator)
    if build_task in SETS["held-out"]:
        recipe = add_autocorrelation(recipe, generator)
    task = build_task()
    rows = prepare_training_rows(task, recipe.scenario)
    losses, exact_training, exact_validation = train_model(task, recipe, rows)

    if recipe.logs_moving_average:
        losses = compute_moving_average(losses)
    intervals = losses.reshape(-1, recipe.log_interval)
    logged = intervals.mean(1) if recipe.logs_means else intervals[:, 0]
    guessing = task.guessing(task.targets[rows]) if recipe.passes_guessing else None
    validation = []
    if recipe.validation_count:
        stride = INTERVAL_COUNT // recipe.validation_count
        validation = exact_validation[generator.choice([0, stride]) :: stride]
    else:
        exact_validation = None
    accepted = label_run(recipe.scenario, exact_training, exact_validation, guessing)
    description = {"task": build_task.__name__.removeprefix("build_"), **vars(recipe)}
    return logged, validation, description | {"guessing": guessing, "accepted": sorted(accepted)}


def record_set(set_name):
    torch.set_num_threads(1)
    runs = [
        record_run(build_task, scenario, f"{build_task.__name__} {index}")
        for build_task in SETS[set_name]
        for index, scenario in enumerate(SCENARIOS)
    ]
    losses, validations, descriptions = zip(*runs, strict=True)
    curves = losses + validations
    np.savez_compressed(
        get_curve_path(set_name),
        values=np.concatenate(curves).astype(np.float32),
        lengths=[len(curve) for curve in curves],
        descriptions=json.dumps(descriptions).encode(),
    )


if __name__ == "__main__":
    record_set(sys.argv[1])
