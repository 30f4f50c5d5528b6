"""The same loop in PyTorch."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from gdlib.lessons.common.networks import (
    TOLERANCE,
    convert_to_numpy,
    convert_to_tensor,
    describe_type,
    flatten_weights,
    fork_seeded_rng,
    match_observation,
)
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from gdlib.exercises import Mistake, edit, exercise

ONE_INPUT_MODEL = "Linear(1, 1)"
TWO_INPUT_MODEL = "Linear(2, 1)"
CLASSIFIER = "Linear(2, 3), Tanh(), Linear(3, 3)"
MODELS = {
    ONE_INPUT_MODEL: lambda: nn.Linear(1, 1),
    TWO_INPUT_MODEL: lambda: nn.Linear(2, 1),
    CLASSIFIER: lambda: nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 3)),
}
ONE_FEATURE = np.array([[1.0], [2.0], [3.0]])
TWO_FEATURES = np.array([[0.5, -1.0], [1.5, 0.3], [-0.7, 2.0], [0.2, 0.9]])
TARGETS = np.array([1.2, -0.4, 2.5, 0.1])
BROADCAST_ADVICE = (
    "Your predictions and targets have different shapes, (N, 1) and (N,), so broadcasting compares "
    "every prediction with every target."
)
SOFTMAX_ADVICE = (
    "cross_entropy takes the logits, and does the softmax itself. Given probabilities, it takes "
    "the softmax of those as well. Pass it the model's output as it comes."
)
TENSOR_RESULT_ADVICE = "Your result is a tensor. .item() takes the float out of it."


def observe_loss_and_gradient(function, model, X, y):
    """Call `function` on the model that `model` describes, and backpropagate its result."""
    with fork_seeded_rng():
        network = MODELS[model]()
        loss = function(network, convert_to_tensor(X * 1.0), convert_to_tensor(y * 1.0))
    if loss is None:
        return None
    if isinstance(loss, torch.Tensor) and loss.requires_grad:
        loss.sum().backward()
    return {
        "the loss": convert_to_numpy(loss),
        "backward reaches the model": "no" if network.weight.grad is None else "yes",
        "the gradient of the weights": convert_to_numpy(network.weight.grad),
    }


def returns_unreduced_loss(attempt):
    """Whether every trial returned one loss for each sample."""
    return all(trial.got["the loss"].size == len(trial.case["y"]) for trial in attempt.trials)


@exercise(
    cases=[
        (ONE_INPUT_MODEL, ONE_FEATURE, np.array([2.0, 4.0, 6.0])),
        (TWO_INPUT_MODEL, TWO_FEATURES, TARGETS),
    ],
    observe=observe_loss_and_gradient,
    tolerance=TOLERANCE,
    hints=[
        "Print the shape of model(X) - y. It should hold N numbers.",
        "Make the predictions flat with .squeeze(1), or make y a column with .unsqueeze(1).",
    ],
    mistakes=[
        Mistake(
            "broadcast target",
            f"{BROADCAST_ADVICE} Reshape one to match the other, and keep what reshape returns.",
            edit(".squeeze(1)", ""),
        ),
        Mistake(
            "off the tape",
            "backward cannot get from your result to the model. .item(), .detach(), no_grad, "
            "NumPy and torch.tensor(...) all leave the tape behind.",
            when=match_observation("backward reaches the model", "no"),
        ),
        Mistake(
            "sum for mean",
            "That is the sum of the squared errors. Take their mean.",
            edit("predictions, y)", "predictions, y, reduction='sum')"),
        ),
        Mistake(
            "no mean",
            "You return a loss for each sample. backward starts from one number: their mean.",
            when=returns_unreduced_loss,
        ),
        Mistake(
            "no square",
            "Each error must be squared before the mean is taken.",
            edit("F.mse_loss", "F.l1_loss"),
            edit("F.mse_loss(predictions, y)", "(predictions - y).mean()"),
            edit("F.mse_loss(predictions, y)", "(predictions - y).mean() ** 2"),
        ),
    ],
)
def flat_target_mse(model, X, y):
    predictions = model(X).squeeze(1)  # from (N, 1) to (N,)
    return F.mse_loss(predictions, y)


OPTIMIZERS = {
    "SGD(lr=0.05)": lambda parameters: torch.optim.SGD(parameters, lr=0.05),
    "SGD(lr=0.3, momentum=0.9)": lambda parameters: torch.optim.SGD(parameters, 0.3, momentum=0.9),
    "Adam(lr=0.1)": lambda parameters: torch.optim.Adam(parameters, lr=0.1),
    "SGD(lr=0.1), with a group for each parameter": lambda parameters: torch.optim.SGD(
        [{"params": [parameter]} for parameter in parameters], lr=0.1
    ),
}
# Keys of the observation, which a verdict shows.
LOSS_ARGUMENTS_KEY = "loss_function is given"
CALLS_KEY = "the first call makes"


def are_probabilities(outputs):
    """Whether each row of `outputs` is non-negative and sums to 1."""
    if outputs.dim() != 2 or (outputs < 0).any():
        return False
    return (outputs.sum(dim=1) - 1).abs().max() < 1e-5


def describe_arguments(outputs, targets):
    """Describe, for a verdict, the arguments that the loss function received."""
    if targets.requires_grad and not outputs.requires_grad:
        return "the targets first"
    if are_probabilities(outputs):
        return "probabilities"
    if targets.is_floating_point() and outputs.shape != targets.shape:
        return "two different shapes"
    return "the model's output, then y"


def record_training_events(network, optimizer):
    """Return a list to which hooks append each backward pass and each optimizer step."""
    events = []
    last_parameter = list(network.parameters())[-1]

    def record_backward(gradient):
        events.append("a backward pass" if gradient.any() else "a backward pass of zeros")

    def record_step(*_):
        has_gradient = last_parameter.grad is not None and last_parameter.grad.any()
        events.append("a step" if has_gradient else "a step with no gradient")

    last_parameter.register_hook(record_backward)
    optimizer.register_step_post_hook(record_step)
    return events


def observe_three_steps(function, model, optimizer, loss_function, X, y):
    """Call `function` three times on one model, and report its calls, results and updates.

    Right answers clear the gradients at different points, so that call is not recorded.
    """
    loss_arguments = []
    modes = []
    results = []
    weights = []
    call_descriptions = []

    def compute_and_record_loss(input, target):  # PyTorch's parameter names
        loss_arguments.append(describe_arguments(input, target))
        modes.append("train" if network.training else "eval")
        return getattr(F, loss_function)(input, target)

    with fork_seeded_rng():
        network = MODELS[model]()
        torch_optimizer = OPTIMIZERS[optimizer](network.parameters())
        events = record_training_events(network, torch_optimizer)
        targets = convert_to_tensor(y * 1.0 if loss_function == "mse_loss" else y.astype(int))
        for _ in range(3):
            inputs = convert_to_tensor(X * 1.0)
            result = function(network, torch_optimizer, compute_and_record_loss, inputs, targets)
            results.append(result)
            weights.append(flatten_weights(network))
            call_descriptions.append(", then ".join(events) or "no backward pass and no step")
            events.clear()
    if results[0] is None:
        return None
    return {
        LOSS_ARGUMENTS_KEY: loss_arguments[0] if loss_arguments else "nothing",
        "the model's mode": modes[0] if modes else "train",
        CALLS_KEY: call_descriptions[0],
        "the result is": describe_type(results[0]),
        "the results of three calls in a row": convert_to_numpy(results),
        "the parameters after each call": weights,
    }


ZERO_GRAD = "optimizer.zero_grad()"
BACKWARD = "loss.backward()"
STEP = "optimizer.step()"


@exercise(
    cases=[
        (ONE_INPUT_MODEL, "SGD(lr=0.05)", "mse_loss", ONE_FEATURE, 2 * ONE_FEATURE),
        (TWO_INPUT_MODEL, "Adam(lr=0.1)", "mse_loss", TWO_FEATURES, TARGETS[:, None]),
        (
            CLASSIFIER,
            "SGD(lr=0.3, momentum=0.9)",
            "cross_entropy",
            TWO_FEATURES,
            np.array([2, 0, 1, 2]),
        ),
        (
            TWO_INPUT_MODEL,
            "SGD(lr=0.1), with a group for each parameter",
            "mse_loss",
            TWO_FEATURES,
            TARGETS[:, None],
        ),
    ],
    observe=observe_three_steps,
    tolerance=TOLERANCE,
    hints=[
        "There is a forward pass, and there are three calls. Two of them belong to the optimizer.",
        "Clear the gradients, work out the loss, call its backward, and let the optimizer step. "
        "Then return loss.item().",
    ],
    mistakes=[
        Mistake(
            "gradients never cleared",
            "Your first call is right, and the later ones are not. backward adds to .grad, so each "
            "step also uses all the gradients before it. Call optimizer.zero_grad(), with "
            "brackets.",
            edit(ZERO_GRAD, "pass"),
        ),
        Mistake(
            "cleared before the step",
            "The gradients are cleared between backward and step, so the optimizer finds nothing "
            "to use. Clear them before backward, or after the step.",
            when=match_observation(CALLS_KEY, "a backward pass, then a step with no gradient"),
        ),
        Mistake(
            "step before backward",
            "The optimizer steps before this batch's gradient exists. Call backward first.",
            when=match_observation(CALLS_KEY, "a step with no gradient, then a backward pass"),
        ),
        Mistake(
            "no step",
            "backward only fills in .grad. It is optimizer.step(), with brackets, that makes the "
            "update by the optimizer's rule.",
            edit(STEP, "pass"),
            when=match_observation(CALLS_KEY, "a backward pass"),
        ),
        Mistake(
            "no backward",
            "No gradient reaches the model's parameters, so there is nothing to step along. Call "
            "loss.backward(), with brackets, on the loss that came from the model's output.",
            edit(BACKWARD, "pass"),
            when=match_observation(
                CALLS_KEY, "a step with no gradient", "no backward pass and no step"
            ),
        ),
        Mistake(
            "softmax before cross-entropy",
            SOFTMAX_ADVICE,
            when=match_observation(LOSS_ARGUMENTS_KEY, "probabilities"),
        ),
        Mistake(
            "broadcast target",
            f"{BROADCAST_ADVICE} Here y has the right shape already, so reshape neither.",
            when=match_observation(LOSS_ARGUMENTS_KEY, "two different shapes"),
        ),
        Mistake(
            "targets first",
            "PyTorch's losses take the model's output first, and the targets second. The squared "
            "error forgives a swap, but cross-entropy does not.",
            when=match_observation(LOSS_ARGUMENTS_KEY, "the targets first"),
        ),
        Mistake(
            "another loss",
            "Your function never calls loss_function. It must work with whichever loss it is "
            "given.",
            when=match_observation(LOSS_ARGUMENTS_KEY, "nothing"),
        ),
        Mistake(
            "trained in eval mode",
            "model.eval() is for measuring. In a training step it would turn dropout off.",
            when=match_observation("the model's mode", "eval"),
        ),
        Mistake(
            "loss after the update",
            "You return the loss of a second forward pass, after the step. Return the one that the "
            "gradient came from, which costs nothing more.",
            edit("loss.item()", "loss_function(model(X), y).item()"),
        ),
        Mistake(
            "tensor for a float",
            TENSOR_RESULT_ADVICE,
            edit("loss.item()", "loss"),
            when=match_observation("the result is", "a tensor"),
        ),
    ],
)
def train_step(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()
    return loss.item()


TRAIN_MODE_MODEL = "a network with dropout, in train mode"
EVAL_MODE_MODEL = "a network with dropout, in eval mode"


@dataclass(frozen=True)
class LoaderSettings:
    """The size of a dataset, and the arguments of its DataLoader."""

    sample_count: int
    batch_size: int
    sampler: tuple[int, ...] | None = None
    drop_last: bool = False

    def __repr__(self):
        description = f"{self.sample_count} samples in batches of {self.batch_size}"
        if self.sampler:
            description += f", with a sampler that picks only {list(self.sampler)}"
        if self.drop_last:
            description += ", with drop_last=True"
        return description

    def build_loader(self):
        X = 3 * torch.randn(self.sample_count, 2)
        y = torch.arange(self.sample_count) % 3
        dataset = TensorDataset(X, y)
        return DataLoader(dataset, self.batch_size, sampler=self.sampler, drop_last=self.drop_last)


def observe_evaluation(function, model, loader):
    """Call `function`, and report its result and the modes during and after its forward passes."""
    dropout_flags = []
    autograd_flags = []
    starts_in_training = model == TRAIN_MODE_MODEL

    def record_modes(layer, *_):
        dropout_flags.append(layer.training)
        autograd_flags.append(torch.is_grad_enabled())

    with fork_seeded_rng():
        dropout = nn.Dropout(0.5)
        dropout.register_forward_hook(record_modes)
        network = nn.Sequential(nn.Linear(2, 8), dropout, nn.Linear(8, 3))
        network.train(starts_in_training)
        loss = function(network, loader.build_loader())
        is_autograd_restored = torch.is_grad_enabled()
    if loss is None:
        return None
    is_mode_restored = dropout.training == starts_in_training
    return {
        "the loss": convert_to_numpy(loss),
        "the result is": describe_type(loss),
        "while measuring, dropout is": "on" if any(dropout_flags) else "off",
        "while measuring, the tape is": "on" if any(autograd_flags) else "off",
        "afterwards the mode is": "as it was" if is_mode_restored else "changed",
        "afterwards the tape is": "on" if is_autograd_restored else "off",
    }


DATASET_LENGTH = edit("total / samples", "total / len(loader.dataset)")
SOFTMAX_FIRST = edit("model(X)", "model(X).softmax(1)")
UNWEIGHTED_MEANS = edit(" * len(y)", "")


@exercise(
    cases=[
        (TRAIN_MODE_MODEL, LoaderSettings(6, batch_size=3)),
        (TRAIN_MODE_MODEL, LoaderSettings(10, batch_size=4)),
        (EVAL_MODE_MODEL, LoaderSettings(7, batch_size=5)),
        (TRAIN_MODE_MODEL, LoaderSettings(10, batch_size=3, sampler=(8, 1, 6, 3))),
        (EVAL_MODE_MODEL, LoaderSettings(8, batch_size=3, drop_last=True)),
    ],
    observe=observe_evaluation,
    tolerance=TOLERANCE,
    hints=[
        "Note model.training before you call model.eval(). At the end, model.train(True) or "
        "model.train(False) sets the mode.",
        "cross_entropy gives a batch's mean. Multiply it by len(y) to get the batch's total, add "
        "up the totals, and divide by the number of samples.",
    ],
    mistakes=[
        Mistake(
            "dropout left on",
            "The model is still in train mode while you measure, so dropout adds noise to the "
            "loss. no_grad does not change that: call model.eval().",
            when=match_observation("while measuring, dropout is", "on"),
        ),
        Mistake(
            "softmax before cross-entropy",
            SOFTMAX_ADVICE,
            SOFTMAX_FIRST,
            SOFTMAX_FIRST + DATASET_LENGTH,
        ),
        Mistake(
            "mean of the batch means",
            "Every batch counts equally in your result, so the samples of a short last batch count "
            "for too much. Weigh each batch's mean by its number of samples.",
            edit(" * len(y)", "", "+= len(y)", "+= 1"),
        ),
        Mistake(
            "divided twice",
            "cross_entropy already gives a batch's mean, and you divide by the samples again. "
            "Multiply each mean by len(y) first.",
            UNWEIGHTED_MEANS,
            UNWEIGHTED_MEANS + DATASET_LENGTH,
        ),
        Mistake(
            "divided by the batches",
            "You divide the total by the number of batches, which is what len(loader) gives. "
            "Divide by the number of samples.",
            edit("+= len(y)", "+= 1"),
        ),
        Mistake(
            "mode not restored",
            "The model must end in the mode in which it came, whichever that was. Note "
            "model.training first, and hand it to model.train(...) at the end.",
            edit("model.train(was_training)", "pass"),
            edit("model.train(was_training)", "model.train()"),
            when=match_observation("afterwards the mode is", "changed"),
        ),
        Mistake(
            "tape left on",
            "Autograd records your forward passes, which wastes memory. model.eval() does not stop "
            "it: put the loop inside with torch.no_grad().",
            edit("no_grad", "enable_grad"),
            when=match_observation("while measuring, the tape is", "on"),
        ),
        Mistake(
            "tensor for a float",
            TENSOR_RESULT_ADVICE,
            when=match_observation("the result is", "a tensor"),
        ),
        Mistake(
            "divided by the dataset's length",
            "A loader need not give every sample of its dataset: a sampler or drop_last can leave "
            "some out. Count the samples in the batches that you get.",
            DATASET_LENGTH,
            edit("total / samples", "total / len(loader.sampler)"),
        ),
        Mistake(
            "tape left off",
            "Autograd is still off after your function, so the next training step would fail. "
            "A with torch.no_grad() block turns it on again at its end.",
            when=match_observation("afterwards the tape is", "off"),
        ),
    ],
)
def held_out_loss(model, loader):
    was_training = model.training
    model.eval()
    total, samples = 0.0, 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y).item() * len(y)
            samples += len(y)
    model.train(was_training)
    return total / samples
