"""Record the loss curves of real PyTorch runs with known bugs, for tests/test_loss_accuracy.py.

python -m tests.reference.record_losses
"""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

import gdlib as gd

OUTPUT_PATH = Path(__file__).with_name("losses.npz")


def plant_bug(bug, model, X, training_labels):
    """Change `model` or the data in place, if `bug` is one that lies there."""
    if bug == "dead":
        nn.init.constant_(model[0].bias, -10)
    if bug == "bad row":
        X[700, 5] = torch.nan
    if bug == "noisy labels":
        noisy_count = len(training_labels) // 3
        training_labels[:noisy_count] = torch.randint(10, (noisy_count,))


def train_network(seed, lr=0.1, steps=400, batch=32, rows=1200, optimizer=torch.optim.SGD, bug=""):
    """Train a ReLU network on the digits. Return `losses`, `validation` and `guessing`."""
    torch.manual_seed(seed)
    X, y = map(torch.tensor, gd.data.digits())
    order = torch.randperm(len(y))
    X = X[order].float()
    y = y[order]
    model = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10))
    update = optimizer(model.parameters(), lr=lr, maximize=bug == "uphill")
    plant_bug(bug, model, X, y[:rows])

    def compute_loss(X, y):
        if bug == "log of softmax":
            return -(F.one_hot(y, 10) * (30 * model(X)).softmax(1).log()).sum(1).mean()
        return F.cross_entropy(model(X).softmax(1) if bug == "softmax twice" else model(X), y)

    losses = []
    validation = []
    for step in range(steps):
        indices = torch.randperm(rows)[:batch]
        inputs = X[indices]
        targets = y[indices.flip(0) if bug == "mismatched" else indices]
        if bug == "spike" and step == steps * 2 // 3:
            inputs = 4 * inputs
            targets = targets.flip(0)
        loss = compute_loss(inputs, targets)
        update.zero_grad()
        loss.backward()
        if bug != "no step":
            update.step()
        losses.append(loss.item())
        if (step + 1) % (steps // 20) == 0:
            validation.append(compute_loss(X[1200:], y[1200:]).item())
    return losses, validation, np.log(10)


def train_line(seed, lr=0.05, steps=400, batch=16, bug=""):
    """Fit a line to the penguins' masses. Return `losses`, `validation` and `guessing`."""
    torch.manual_seed(seed)
    x, y = (torch.tensor(column).float() for column in gd.data.penguins())
    x = 10 * x + 190 if bug == "raw" else x
    model = nn.Linear(1, 1)
    update = torch.optim.SGD(model.parameters(), lr=lr)
    losses = []
    for _ in range(steps):
        indices = torch.randperm(len(y))[:batch]
        output = model(x[indices, None])
        loss = (((output if bug == "broadcast" else output[:, 0]) - y[indices]) ** 2).mean()
        update.zero_grad()
        loss.backward()
        update.step()
        losses.append(loss.item())
    return losses, [], y.var().item()


ADAM = torch.optim.Adam
RUNS = {
    "short": (train_network, {"steps": 120}),
    "short, batches of 4": (train_network, {"batch": 4, "lr": 0.02}),
    "small rate": (train_network, {"lr": 0.02}),
    "spike that heals": (train_network, {"bug": "spike", "lr": 0.2}),
    "softmax twice": (train_network, {"bug": "softmax twice", "optimizer": ADAM, "lr": 0.03}),
    "tiny rate": (train_network, {"lr": 1e-5}),
    "no step": (train_network, {"bug": "no step"}),
    "dead units": (train_network, {"bug": "dead"}),
    "units killed by the rate": (train_network, {"optimizer": ADAM, "lr": 1.5, "batch": 128}),
    "mismatched labels": (train_network, {"bug": "mismatched", "batch": 64}),
    "uphill": (train_network, {"bug": "uphill", "lr": 0.02, "steps": 200}),
    "huge rate": (train_network, {"lr": 1000.0}),
    "bad row": (train_network, {"bug": "bad row", "batch": 8, "steps": 800}),
    "log of softmax": (train_network, {"bug": "log of softmax", "optimizer": ADAM, "lr": 0.02}),
    "noisy labels": (
        train_network,
        {"bug": "noisy labels", "rows": 150, "optimizer": ADAM, "lr": 0.01},
    ),
    "line": (train_line, {}),
    "line, batches of 1": (train_line, {"batch": 1, "lr": 0.02, "steps": 800}),
    "line, full batch": (train_line, {"batch": 342}),
    "line, just unstable": (train_line, {"batch": 342, "lr": 0.281, "steps": 100}),
    "line, raw units": (train_line, {"bug": "raw"}),
    "line, broadcast": (train_line, {"bug": "broadcast", "batch": 64}),
}


def record_runs(seed=0):
    torch.set_num_threads(1)
    arrays = {}
    for name, (train, settings) in RUNS.items():
        parts = zip(["losses", "validation", "guessing"], train(seed, **settings), strict=True)
        arrays |= {f"{name}|{seed}|{part}": np.float32(values) for part, values in parts}
    np.savez_compressed(OUTPUT_PATH, **arrays)


if __name__ == "__main__":
    record_runs()
