"""Small PyTorch tasks, whose training runs `record_curves.py` records."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

import gdlib as gd

CONTEXT_LENGTH = 8


@dataclass
class Task:
    """A model and shuffled data. `guessing` is the loss of the best constant for some targets."""

    model: nn.Module
    inputs: torch.Tensor
    targets: torch.Tensor
    loss: Callable
    guessing: Callable
    sgd_lr: float = 0.1
    adam_lr: float = 0.003


def compute_entropy(labels):
    frequencies = labels.long().unique(return_counts=True)[1] / len(labels)
    return -(frequencies * frequencies.log()).sum().item()


def compute_variance(targets):
    return targets.var(0, correction=0).mean().item()


def build_mlp(input_size, output_size, activation=nn.ReLU, dropout=0.0):
    return nn.Sequential(
        nn.Linear(input_size, 48),
        activation(),
        nn.Dropout(dropout),
        nn.Linear(48, 48),
        activation(),
        nn.Linear(48, output_size),
    )


def build_classification(model, inputs, labels, **rates):
    return Task(model, inputs, labels, F.cross_entropy, compute_entropy, **rates)


def build_regression(model, inputs, targets, sgd_lr=0.02):
    return Task(model, inputs, targets, F.mse_loss, compute_variance, sgd_lr)


def load_digits():
    images, labels = map(torch.tensor, gd.data.digits())
    order = torch.randperm(len(labels))
    return images[order].float(), labels[order]


def load_text():
    """Return 3,000 random contexts of Shakespeare's characters, and the character after each."""
    codes = torch.tensor(np.unique(list(gd.data.shakespeare()[:60_000]), return_inverse=True)[1])
    windows = codes.unfold(0, CONTEXT_LENGTH + 1, 1)
    windows = windows[torch.randperm(len(windows))[:3000]]
    return windows[:, :-1], windows[:, -1]


class LastState(nn.Module):
    """Select the last position of a sequence model's output."""

    def forward(self, output):
        states = output[0] if isinstance(output, tuple) else output
        return states[:, -1]


def build_digits_mlp():
    return build_classification(build_mlp(64, 10), *load_digits())


def build_digits_convnet():
    model = nn.Sequential(
        nn.Unflatten(1, (1, 8, 8)), nn.Conv2d(1, 6, 3), nn.ReLU(), nn.Flatten(), nn.Linear(216, 10)
    )
    return build_classification(model, *load_digits())


def build_text_mlp():
    model = nn.Sequential(nn.Embedding(70, 6), nn.Flatten(), build_mlp(6 * CONTEXT_LENGTH, 70))
    return build_classification(model, *load_text(), sgd_lr=0.2)


def build_noisy_regression():
    inputs = torch.randn(2000, 6)
    targets = inputs[:, :1].sin() + inputs[:, 1:2] * inputs[:, 2:3] + 0.5 * torch.randn(2000, 1)
    return build_regression(build_mlp(6, 1), inputs, targets)


def build_lognormal_regression():
    inputs = torch.randn(2000, 4)
    targets = (0.9 * inputs[:, :1] + 0.6 * torch.randn(2000, 1)).exp()
    return build_regression(build_mlp(4, 1), inputs, targets, sgd_lr=0.004)


def build_imbalanced_classification():
    inputs = torch.randn(2400, 12)
    labels = torch.bernoulli((2 * inputs[:, 0] - inputs[:, 1] - 4).sigmoid()).long()
    return build_classification(build_mlp(12, 2), inputs, labels)


def build_text_gru():
    model = nn.Sequential(
        nn.Embedding(70, 8), nn.GRU(8, 20, batch_first=True), LastState(), nn.Linear(20, 70)
    )
    contexts, labels = load_text()
    return build_classification(model, contexts[:, -4:], labels, sgd_lr=0.5, adam_lr=0.01)


def build_digits_autoencoder():
    images, _ = load_digits()
    return build_regression(build_mlp(64, 64, nn.GELU), images, images.clone(), sgd_lr=1.0)


def build_gaussian_likelihood():
    """Predict a mean and a log standard deviation. The loss becomes negative."""

    def compute_loss(outputs, targets):
        mean, log_deviation = outputs.T
        return (log_deviation + 0.5 * ((targets - mean) / log_deviation.exp()) ** 2).mean()

    def compute_guessing(targets):
        return 0.5 * np.log(compute_variance(targets)) + 0.5

    inputs = torch.randn(2000, 3)
    targets = inputs[:, 0].tanh() + 0.2 * torch.randn(2000)
    return Task(build_mlp(3, 2, nn.Tanh), inputs, targets, compute_loss, compute_guessing, 0.005)


def build_spiral_classification():
    labels = torch.randint(3, (1800,))
    radius = torch.rand(1800)
    angle = 4 * radius + 2.1 * labels + 0.35 * torch.randn(1800)
    inputs = 3 * radius[:, None] * torch.stack([angle.cos(), angle.sin()], 1)
    return build_classification(build_mlp(2, 3, nn.Tanh), inputs, labels)


def build_rare_digit_detection():
    images, labels = load_digits()
    return build_classification(build_mlp(64, 2, dropout=0.3), images, (labels == 8).long())


def build_absolute_error_regression():
    def compute_guessing(targets):
        return (targets - targets.median()).abs().mean().item()

    inputs = torch.randn(2000, 10)
    noise = torch.distributions.StudentT(3).sample((2000, 1))
    targets = 3 + 2 * inputs[:, :1].abs() - inputs[:, 1:2] + 0.5 * noise
    return Task(build_mlp(10, 1, nn.SiLU), inputs, targets, F.l1_loss, compute_guessing, 0.03)


def build_text_transformer():
    block = nn.TransformerEncoderLayer(16, 1, 32, dropout=0.0, batch_first=True)
    model = nn.Sequential(nn.Embedding(70, 16), block, LastState(), nn.Linear(16, 70))
    contexts, labels = load_text()
    return build_classification(model, contexts[:, -3:], labels, sgd_lr=0.2, adam_lr=0.005)


def build_pooled_convnet():
    model = nn.Sequential(
        nn.Unflatten(1, (1, 8, 8)),
        nn.Conv2d(1, 8, 3),
        nn.GroupNorm(2, 8),
        nn.LeakyReLU(),
        nn.AvgPool2d(2),
        nn.Flatten(),
        nn.Linear(72, 10),
    )
    return build_classification(model, *load_digits())


def build_count_regression():
    """Predict a Poisson log rate. The loss omits its constant, and becomes negative."""

    def compute_guessing(targets):
        return F.poisson_nll_loss(targets.mean().log().expand_as(targets), targets).item()

    inputs = torch.randn(2000, 5)
    targets = torch.poisson((1 + 0.6 * inputs[:, :1] - 0.4 * inputs[:, 1:2]).exp())
    return Task(build_mlp(5, 1), inputs, targets, F.poisson_nll_loss, compute_guessing, 0.01)


def build_long_tail_classification():
    labels = torch.multinomial(1 / torch.arange(1.0, 21) ** 1.5, 2400, replacement=True)
    inputs = 0.6 * torch.randn(20, 16)[labels] + torch.randn(2400, 16)
    return build_classification(build_mlp(16, 20, nn.ELU, dropout=0.1), inputs, labels)


def build_linear_regression():
    inputs = torch.randn(1600, 30)
    targets = inputs @ torch.randn(30, 1) + 4 * torch.randn(1600, 1)
    task = build_regression(nn.Linear(30, 1), inputs, targets, sgd_lr=0.01)
    task.adam_lr = 0.03
    return task


def build_parity_classification():
    """Predict the parity of three bits, which starts with a plateau at the loss of guessing."""
    bits = torch.randint(2, (2000, 10))
    return build_classification(build_mlp(10, 2), 2.0 * bits - 1, bits[:, :3].sum(1) % 2)


def build_digits_lstm():
    """Read each image as a sequence of 4 rows of 16 pixels."""
    model = nn.Sequential(
        nn.Unflatten(1, (4, 16)), nn.LSTM(16, 16, batch_first=True), LastState(), nn.Linear(16, 10)
    )
    return build_classification(model, *load_digits(), sgd_lr=0.5, adam_lr=0.01)


def build_smoothed_classification():
    """Use label smoothing, which gives the loss a floor above zero."""

    def compute_guessing(labels):
        frequencies = 0.9 * labels.bincount() / len(labels) + 0.01
        return -(frequencies * frequencies.log()).sum().item()

    model = nn.Sequential(nn.Linear(64, 32), nn.LayerNorm(32), nn.GELU(), nn.Linear(32, 10))
    return Task(model, *load_digits(), nn.CrossEntropyLoss(label_smoothing=0.1), compute_guessing)


def build_multilabel_classification():
    def compute_guessing(targets):
        return np.mean([compute_entropy(column) for column in targets.T]).item()

    inputs = torch.randn(2000, 12)
    targets = torch.bernoulli((inputs @ torch.randn(12, 6) - 2).sigmoid())
    return Task(build_mlp(12, 6), inputs, targets, nn.BCEWithLogitsLoss(), compute_guessing, 0.3)


def build_bigram_model():
    contexts, labels = load_text()
    model = nn.Sequential(nn.Embedding(70, 12), nn.Linear(12, 70))
    return build_classification(model, contexts[:, -1], labels, sgd_lr=0.5, adam_lr=0.01)


def build_raw_target_regression():
    """Predict a target far from zero, so that the loss starts far above that of guessing."""
    inputs = torch.randn(2000, 8)
    targets = 12 + 3 * inputs[:, :1] + inputs[:, 1:2] ** 2 + torch.randn(2000, 1)
    return build_regression(build_mlp(8, 1), inputs, targets, sgd_lr=0.002)


def build_series_forecasting():
    """Predict the next value of two noisy sine waves from the last 12. The loss is near 1e-3."""
    times = torch.arange(2012.0)
    series = 0.05 * ((0.3 * times).sin() + (0.71 * times).sin() + 0.3 * torch.randn(2012))
    windows = series.unfold(0, 13, 1)[torch.randperm(2000)]
    return build_regression(build_mlp(12, 1, nn.Tanh), windows[:, :-1], windows[:, -1:], 0.1)
