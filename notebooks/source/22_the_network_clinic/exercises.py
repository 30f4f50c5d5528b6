"""The network clinic."""

import math
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from gdlib.lessons.common.networks import (
    TOLERANCE,
    convert_to_numpy,
    convert_to_tensor,
    fork_seeded_rng,
    match_observation,
)
from torch import nn

from gdlib.exercises import Mistake, edit, exercise


def observe_first_loss(function, y, outputs):
    """Call `function` with `y` as a tensor."""
    return convert_to_numpy(function(convert_to_tensor(y), outputs))


@exercise(
    cases=[
        (np.array([0, 2, 1, 2]), 3),
        (np.array([3, 0, 3, 1, 7]), 10),
        (np.array([0.5, -1.5, 4.0]), 1),
        (np.array([3.0, 0.0, 1.0, 1.0]), 1),
    ],
    observe=observe_first_loss,
    tolerance=TOLERANCE,
    hints=[
        "There are two cases, and y.is_floating_point() tells them apart.",
        "Equal logits give every class the probability 1 / outputs, whatever y is. A prediction of "
        "0 misses each target by the target itself.",
    ],
    mistakes=[
        Mistake(
            "classes counted in the batch",
            "You count the classes in y, but some may be missing from a batch. The softmax is "
            "spread over all the network's outputs.",
            edit("log(outputs)", "log(len(y.unique()))"),
            edit("log(outputs)", "log(y.max() + 1)"),
        ),
        Mistake(
            "another logarithm",
            "Cross-entropy uses the natural logarithm, which is math.log.",
            edit("math.log", "math.log2"),
            edit("math.log", "math.log10"),
        ),
        Mistake(
            "minus sign lost",
            "The loss is minus the logarithm of the probability 1 / outputs, so it is positive.",
            edit("math.log", "-math.log"),
        ),
        Mistake(
            "probability for loss",
            "1 / outputs is the probability of the true class. The loss is minus its logarithm.",
            edit("math.log(outputs)", "1 / outputs"),
        ),
        Mistake(
            "variance for mean square",
            "The variance is the loss of predicting the mean of y. This network predicts 0.",
            edit("(y**2).mean()", "y.var()"),
            edit("(y**2).mean()", "y.var(correction=0)"),
        ),
        Mistake(
            "square of the mean",
            "Square each target first, and then take the mean.",
            edit("(y**2).mean()", "(y.mean() ** 2)"),
        ),
        Mistake(
            "one kind of target",
            "You treat class numbers and measured targets alike. Ask y.is_floating_point(), with "
            "its brackets.",
            edit("y.is_floating_point()", "False"),
            edit("y.is_floating_point()", "True", "(y**2)", "(y**2.0)"),
        ),
    ],
)
def expected_first_loss(y, outputs):
    if y.is_floating_point():
        return (y**2).mean().item()
    return math.log(outputs)


@dataclass(frozen=True)
class StepSettings:
    """How a training step departs from a healthy one. A verdict shows its `description`."""

    description: str
    lr: float = 0.1
    weight_decay: float = 0.0
    loss_scale: float = 1.0
    # One unit is always dead, so that even a healthy gradient has some zeros in it.
    hidden_biases: tuple[float, ...] = (0.9, -9.0, 0.8)
    detaches_hidden: bool = False
    freezes_first_layer: bool = False
    optimizes_other_model: bool = False
    subtracts_outputs: bool = False

    def __repr__(self):
        return self.description


IDLE_STEPS = [
    StepSettings("a healthy step"),
    StepSettings("a step that detaches the first layer's output", detaches_hidden=True),
    StepSettings("a step whose optimizer holds another model", optimizes_other_model=True),
    StepSettings(
        "a step with weight decay, when every ReLU is dead",
        weight_decay=0.1,
        hidden_biases=(-9.0, -9.0, -9.0),
    ),
    StepSettings("a step at a very small rate", lr=1e-6),
    StepSettings("a step at a rate so small that only a parameter near 0 moves", lr=1e-13),
    StepSettings("a step whose gradients for the two outputs are opposite", subtracts_outputs=True),
    StepSettings("a step with tiny gradients", loss_scale=1e-13),
    StepSettings("a step whose first layer is frozen", freezes_first_layer=True),
    StepSettings("a step whose loss is NaN", loss_scale=math.nan),
]


def build_network_and_optimizer(step):
    """Build a network and an optimizer with the `StepSettings` in `step`."""
    network = nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(3, 2))
    network[0].bias.data = torch.tensor(step.hidden_biases)
    network[0].requires_grad_(not step.freezes_first_layer)
    nn.init.zeros_(network[2].bias)  # so that opposite updates cancel exactly
    optimized_model = nn.Linear(2, 1) if step.optimizes_other_model else network
    optimizer = torch.optim.AdamW(
        optimized_model.parameters(), step.lr, weight_decay=step.weight_decay
    )
    return network, optimizer


def compute_step_loss(network, step, X, y):
    """Run the forward pass with the `StepSettings` in `step`."""
    hidden = network[:2](X)
    if step.detaches_hidden:
        hidden = hidden.detach()
    first_output, second_output = network[2](hidden).split(1, dim=1)
    if step.subtracts_outputs:
        predictions = first_output - second_output
    else:
        predictions = first_output + second_output
    return step.loss_scale * F.mse_loss(predictions, y)


def observe_idle_parameters(function, model, step, X, y):
    """Call `function`, and report its calls of `step` and its two lists of names, sorted."""
    batches = []

    def take_step(X, y):
        batches.append((X.tolist(), y.tolist()))
        network.zero_grad()
        loss = compute_step_loss(network, step, X, y)
        loss.backward()
        optimizer.step()
        return loss.item()

    with fork_seeded_rng():
        network, optimizer = build_network_and_optimizer(step)
        inputs = torch.randn(4, 2) / 2
        targets = torch.randn(4, 1) + 3  # above the predictions, so some gradients are all negative
        name_lists = function(network, take_step, inputs, targets)
    if name_lists is None:
        return None
    has_expected_batch = all(batch == (inputs.tolist(), targets.tolist()) for batch in batches)
    observation = {
        "calls of step": str(len(batches)),
        "step is given": "X and y" if has_expected_batch else "something else",
        "lists returned": str(len(name_lists)),
    }
    for key, names in zip(["without a gradient", "did not move"], name_lists):
        observation[key] = ", ".join(sorted(map(str, names))) or "none"
    return observation


def fails_only_on_steps(predicate):
    """Build a `when` predicate: `predicate(step)` holds in each failed trial, and none raised."""
    return lambda attempt: all(
        predicate(trial.case["step"]) and trial.outcome.error is None for trial in attempt.wrong
    )


def raises_on_none_gradient(attempt):
    """Whether each failed trial raised an error about None, where a gradient is None."""
    for trial in attempt.wrong:
        step = trial.case["step"]
        has_none_gradient = step.detaches_hidden or step.freezes_first_layer
        if not (has_none_gradient and "NoneType" in str(trial.outcome.error)):
            return False
    return True


@exercise(
    cases=[
        ("Linear(2, 3), ReLU(), Linear(3, 2)", step, "4 samples", "their targets")
        for step in IDLE_STEPS
    ],
    observe=observe_idle_parameters,
    hints=[
        "Before the step, keep a copy of each parameter: p.detach().clone(). Without clone you "
        "keep the very numbers that the step will change.",
        "Afterwards, p.grad is None or not p.grad.any() finds a missing gradient, and "
        "torch.equal(p, its_copy) finds a parameter that stood still.",
    ],
    mistakes=[
        Mistake(
            "step not called", "Call step(X, y) once.", when=match_observation("calls of step", "0")
        ),
        Mistake(
            "no copy",
            "You find that nothing ever moves. The optimizer changes parameters in place, and "
            ".detach(), .data and state_dict() all share their numbers. Keep a .clone(), made "
            "before the step.",
            edit(".clone()", ""),
        ),
        Mistake(
            "zero gradient missed",
            "You notice a gradient that is None, but not one that is all zeros, as behind dead "
            "units.",
            edit(" or not p.grad.any()", ""),
        ),
        Mistake(
            "None not handled",
            "A parameter that the backward pass never reached has None for its gradient, not "
            "zeros. Test for that first, and count it as having no gradient.",
            edit("p.grad is None or", "p.grad is not None and"),
            when=raises_on_none_gradient,
        ),
        Mistake(
            "one entry for all",
            "You report a parameter when just some of its entries are idle. That is normal. Report "
            "it only if all of them are.",
            edit("p.grad.any()", "p.grad.all()"),
            edit("torch.equal(p, before[name])", "(p == before[name]).any()"),
        ),
        Mistake(
            "small move missed",
            "A small rate makes small moves, which a tolerance takes for none. Compare exactly, "
            "with torch.equal.",
            edit("torch.equal", "torch.allclose"),
            when=fails_only_on_steps(lambda step: step.lr < StepSettings.lr),
        ),
        Mistake(
            "lists swapped",
            "Return those without a gradient first, and those that did not move second.",
            edit("return no_gradient, unmoved", "return unmoved, no_gradient"),
        ),
        Mistake(
            "only one list for each",
            "A parameter with no gradient usually does not move either, and then belongs in both "
            "lists. Use two ifs, and no elif.",
            edit("if torch.equal", "elif torch.equal"),
        ),
        Mistake(
            "entries cancel",
            "You add the entries up, but positive and negative ones can cancel. Ask whether every "
            "entry is zero, or add up their absolute values.",
            edit("not p.grad.any()", "p.grad.sum() == 0"),
            edit("torch.equal(p, before[name])", "(p - before[name]).sum() == 0"),
            when=fails_only_on_steps(lambda step: step.subtracts_outputs),
        ),
        Mistake(
            "negative entries missed",
            "You look only for positive entries. A gradient or a move may be negative throughout.",
            edit("not p.grad.any()", "p.grad.max() == 0"),
            edit("not p.grad.any()", "p.grad.max() <= 0"),
            edit("not p.grad.any()", "not (p.grad > 0).any()"),
            edit("torch.equal(p, before[name])", "(p - before[name]).max() == 0"),
        ),
        Mistake(
            "small gradient missed",
            "A tolerance takes a tiny gradient for none. Compare with zero exactly.",
            edit("not p.grad.any()", "p.grad.abs().max() < 1e-8"),
        ),
        Mistake(
            "frozen parameters skipped",
            "A frozen parameter has no gradient and does not move, so it belongs in both lists.",
            when=fails_only_on_steps(lambda step: step.freezes_first_layer),
        ),
        Mistake(
            "NaN taken for zero",
            "NaN > 0 is False, so you take a NaN gradient or move for none. Test with == 0.",
            when=fails_only_on_steps(lambda step: math.isnan(step.loss_scale)),
        ),
    ],
)
def idle_parameters(model, step, X, y):
    before = {name: p.detach().clone() for name, p in model.named_parameters()}
    step(X, y)
    no_gradient, unmoved = [], []
    for name, p in model.named_parameters():
        if p.grad is None or not p.grad.any():
            no_gradient.append(name)
        if torch.equal(p, before[name]):
            unmoved.append(name)
    return no_gradient, unmoved


@dataclass(frozen=True)
class ScriptedStep:
    """The losses that a mock `step` returns in turn. The last one repeats."""

    losses: tuple[float, ...]

    def __repr__(self):
        return f"a step whose losses are {', '.join(map(str, self.losses))}, ..."


def build_overfit_case(losses, size, most_steps):
    return ScriptedStep(losses), "20 samples", "their targets", size, most_steps


BATCHES_KEY = "the batches are"
SAMPLE_COUNT = 20


def describe_batches(batches, size):
    """Describe, for a verdict, `batches`: the sample indices of X and of y in each call."""
    first_indices = list(range(size))
    if all(batch == (first_indices, first_indices) for batch in batches):
        return "the first samples, every time"
    if all(len(input_indices) == SAMPLE_COUNT for input_indices, _ in batches):
        return "all the data"
    if all(batch == batches[0] for batch in batches):
        return "other samples"
    return "changing"


def observe_overfitting(function, step, X, y, size, most_steps):
    """Call `function` with a mock step, and report its result and the batches that it used."""
    batches = []

    def take_step(X, y):
        loss_index = min(len(batches), len(step.losses) - 1)
        batches.append((X[:, 0].tolist(), y.tolist()))
        return step.losses[loss_index]

    # Each sample holds its own index, which identifies it in a batch.
    indices = torch.arange(SAMPLE_COUNT)
    inputs = torch.stack([indices, -indices], dim=1).float()
    with fork_seeded_rng():
        losses = function(take_step, inputs, indices, size, most_steps)
    if losses is None:
        return None
    return {
        BATCHES_KEY: describe_batches(batches, size),
        "the losses": convert_to_numpy(losses),
        "calls of step": len(batches),
    }


@exercise(
    cases=[
        build_overfit_case((4.0, 1.0, 0.2, 0.03, 0.02, 0.005), size=2, most_steps=8),
        build_overfit_case((2.3, 1.9, 1.7, 1.6, 1.5), size=3, most_steps=4),
        build_overfit_case((0.5, 0.9, 0.008, 0.004, 0.001), size=4, most_steps=7),
        build_overfit_case((2.0, 0.7, math.nan), size=3, most_steps=6),
        build_overfit_case((3.0, 8.0, math.inf), size=2, most_steps=5),
        build_overfit_case((100.0, 1.0, 0.5, 0.1), size=1, most_steps=6),
        build_overfit_case((math.nan, 1.0), size=5, most_steps=3),
        build_overfit_case((2.0, 0.001), size=2, most_steps=1),
    ],
    observe=observe_overfitting,
    hints=[
        "The batch is X[:size] and y[:size], at every step.",
        "Append each loss before you decide whether to stop. math.isfinite is False for NaN and "
        "for infinity.",
    ],
    mistakes=[
        Mistake(
            "all the data",
            "You train on all the samples. The check is quick and clear because it uses only the "
            "first size of them.",
            when=match_observation(BATCHES_KEY, "all the data"),
        ),
        Mistake(
            "a new batch each time",
            "Your batch changes from step to step, which is ordinary training. Keep to the same "
            "one.",
            when=match_observation(BATCHES_KEY, "changing"),
        ),
        Mistake(
            "last loss left out",
            "You stop before recording the loss that made you stop, and that is the one that tells "
            "how the check ended.",
            edit("break", "return losses[:-1]"),
        ),
        Mistake(
            "fixed threshold",
            "You stop at a loss of 0.01. The goal is 1% of the first loss, whatever its scale.",
            edit("0.01 * losses[0]", "0.01"),
        ),
        Mistake(
            "never stops early",
            "You go on after the loss is below 1% of the first. Compare each loss with losses[0], "
            "and break.",
            edit("break", "pass"),
            edit("loss < 0.01 * losses[0] or ", ""),
        ),
        Mistake(
            "goes on when not finite",
            "You go on after a loss that is NaN or infinite. A comparison with NaN is always "
            "False: use math.isfinite, which catches both.",
            edit(" or not math.isfinite(loss)", ""),
            edit("not math.isfinite", "math.isnan"),
            edit("not math.isfinite", "math.isinf"),
        ),
        Mistake(
            "one step too many",
            "Count your calls of step: there may be most_steps in all, the first included.",
            edit("range(most_steps)", "range(most_steps + 1)"),
        ),
        Mistake(
            "stops at exactly 1%",
            "You stop at a loss that equals 1% of the first. It has to be below that.",
            edit("loss < 0.01", "loss <= 0.01"),
        ),
        Mistake(
            "first loss not tested",
            "The first loss may be NaN or infinite too, and then there is no second step.",
            edit("not math.isfinite(loss)", "len(losses) > 1 and not math.isfinite(loss)"),
        ),
    ],
)
def overfit_one_batch(step, X, y, size, most_steps):
    losses = []
    for _ in range(most_steps):
        loss = step(X[:size], y[:size])
        losses.append(loss)
        if loss < 0.01 * losses[0] or not math.isfinite(loss):
            break
    return losses


class Residual(nn.Module):
    """Its layers are nested, and are not stored in the order in which they run."""

    def __init__(self):
        super().__init__()
        self.last = nn.ReLU()
        self.branch = nn.Sequential(nn.Linear(3, 8), nn.ReLU(), nn.Linear(8, 3))

    def forward(self, X):
        return self.last(X + self.branch(X))


def build_nearly_dead_model():
    """Build a model with two units that are alive: one is constant, and one is tiny."""
    model = nn.Sequential(nn.Linear(3, 5), nn.ReLU(), nn.Linear(5, 2), nn.LeakyReLU())
    model[0].weight.data[2:4] = 0
    model[0].bias.data[2] = 0.5
    model[0].bias.data[3] = 1e-13
    return model


MODELS = {
    "Linear(3, 5), ReLU()": lambda: nn.Sequential(nn.Linear(3, 5), nn.ReLU()),
    "Linear(3, 8), ReLU(), Linear(8, 5), ReLU(), Linear(5, 2)": lambda: nn.Sequential(
        nn.Linear(3, 8), nn.ReLU(), nn.Linear(8, 5), nn.ReLU(), nn.Linear(5, 2)
    ),
    "ReLU(X + branch(X)), where the branch has a ReLU of its own": Residual,
    "Linear(3, 5), ReLU() with a constant unit and a tiny one, Linear(5, 2), LeakyReLU()": (
        build_nearly_dead_model
    ),
}


def observe_statistics(function, model, X):
    """Call `function`, and report its result and whether forward hooks remain on the model."""
    with fork_seeded_rng():
        network = MODELS[model]()
        first_linear = next(layer for layer in network.modules() if isinstance(layer, nn.Linear))
        first_linear.bias.data[:2] = -20  # two dead units
        pairs = function(network, torch.randn(6, 3))
    if pairs is None:
        return None
    # PyTorch has no public way to list a layer's hooks.
    has_hooks = any(layer._forward_hooks for layer in network.modules())
    return {
        "the pairs": convert_to_numpy(pairs),
        "hooks left behind": "some" if has_hooks else "none",
    }


def assumes_sequential(attempt):
    """Whether each failed trial raised an error about the `Residual` model."""
    return all("'Residual' object" in str(trial.outcome.error) for trial in attempt.wrong)


DEAD_UNITS = "(output == 0).all(dim=0)"


@exercise(
    cases=[(model, "6 samples") for model in MODELS],
    observe=observe_statistics,
    tolerance=TOLERANCE,
    hints=[
        "Write a hook inside your function that appends one pair to a list. Register it on each "
        "layer of model.modules() that is an nn.ReLU, and keep the handles.",
        "(output == 0).all(dim=0) has a True for each dead unit. Turn it into numbers with "
        ".float() before taking the mean.",
    ],
    mistakes=[
        Mistake(
            "zeros for dead units",
            "You count every zero in the output, and a healthy ReLU gives many. A unit is dead "
            "only if its whole column is zero.",
            edit(".all(dim=0)", ""),
        ),
        Mistake(
            "rows for units",
            "You look for samples that silence every unit. A unit is a column, so go down the "
            "samples, with dim=0.",
            edit("dim=0", "dim=1"),
        ),
        Mistake(
            "any for all",
            "You call a unit dead if it is zero for some sample. It must be zero for all of them.",
            edit(".all(", ".any("),
        ),
        Mistake(
            "the living counted",
            "That is the share of the units that are alive.",
            edit(DEAD_UNITS, "(output > 0).any(dim=0)"),
        ),
        Mistake(
            "count for share",
            "You return the number of dead units. Divide it by the number of units.",
            edit("dead.float().mean()", "dead.sum()"),
        ),
        Mistake(
            "nested layers missed",
            "You miss a ReLU inside a nested module. model.children() goes down only one level, "
            "and model.modules() goes all the way.",
            edit("model.modules()", "model.children()"),
        ),
        Mistake(
            "not a plain chain",
            "You pass X through the layers yourself, which is right only for a plain chain. Let "
            "the model run, and listen with forward hooks.",
            when=assumes_sequential,
        ),
        Mistake(
            "hooks left behind",
            "Your hooks are still on the model, and would run at every later step. Keep the handle "
            "that each registration returns, and call its remove().",
            edit("handle.remove()", "pass"),
            when=match_observation("hooks left behind", "some"),
        ),
        Mistake(
            "small for dead",
            "You call a unit dead if its output is tiny. It is dead only if that is exactly zero.",
            edit("output == 0", "output < 1e-8"),
        ),
        Mistake(
            "other layers included",
            "You report a LeakyReLU too. Pick the layers with isinstance(layer, nn.ReLU).",
            edit("nn.ReLU", "(nn.ReLU, nn.LeakyReLU)"),
        ),
    ],
)
def activation_statistics(model, X):
    statistics = []

    def record(layer, inputs, output):
        dead = (output == 0).all(dim=0)
        statistics.append((output.mean().item(), dead.float().mean().item()))

    relus = [layer for layer in model.modules() if isinstance(layer, nn.ReLU)]
    handles = [layer.register_forward_hook(record) for layer in relus]
    with torch.no_grad():
        model(X)
    for handle in handles:
        handle.remove()
    return statistics
