"""Deep networks."""

import copy

import torch
import torch.nn.functional as F
from gdlib.lessons.common.networks import fork_seeded_rng
from torch import nn

from gdlib.exercises import Mistake, edit, exercise

with fork_seeded_rng():
    LAYERS = [nn.Linear(200, 500), nn.Linear(800, 100), nn.Linear(50, 2000), nn.Linear(4, 20_000)]


def build_sequential(*layers):
    """Build an nn.Sequential whose Linear layers have biases of zero."""
    for layer in layers:
        if isinstance(layer, nn.Linear):
            nn.init.zeros_(layer.bias)
    return nn.Sequential(*layers)


def raises_message(text):
    """Build a `when` predicate: a failed trial raised an error whose message contains `text`."""
    return lambda attempt: any(text in str(trial.outcome.error) for trial in attempt.wrong)


def observes_false(key):
    """Build a `when` predicate: in each failed trial, `observe` gave False under `key`."""
    return lambda attempt: all(not trial.got[key] for trial in attempt.wrong)


CHANGED_WHILE_TRACKED = Mistake(
    "changed while tracked",
    "PyTorch refuses to change a parameter in place while it is recording gradients. "
    "Make the change inside `with torch.no_grad():`.",
    when=raises_message("leaf Variable"),
)
PARAMETER_REPLACED = Mistake(
    "parameter replaced by a tensor",
    "A layer's weight must stay a Parameter. Change its numbers in place, with a function of "
    "nn.init, or with *= or .copy_() inside `with torch.no_grad():`.",
    when=raises_message("torch.nn.Parameter or None expected"),
)
WEIGHTS_UNCHANGED = Mistake(
    "weights unchanged",
    "The weights that you were given are just as they were. Giving a new tensor or a new layer "
    "a name does not change the old one: change its numbers in place.",
    when=observes_false("weights changed"),
)


def observe_initialisation(function, original_layer):
    """Call `function` on a copy of the layer, and report the statistics of its parameters."""
    layer = copy.deepcopy(original_layer)
    with fork_seeded_rng():
        function(layer)
    weights = layer.weight.detach()
    deviation = weights.std()
    is_centred = abs(weights.mean()) < 0.05 * deviation
    has_tails = weights.abs().max() > 3 * deviation
    return {
        "weights changed": not torch.equal(weights, original_layer.weight),
        "shape": list(weights.shape),
        "deviation": deviation.item(),
        "bell-shaped round 0": bool(is_centred and has_tails),
        "largest bias": layer.bias.abs().max().item(),
        "trainable": layer.weight.requires_grad and layer.bias.requires_grad,
    }


@exercise(
    cases=[(layer,) for layer in LAYERS],
    observe=observe_initialisation,
    tolerance=0.02,  # the deviation of 80,000 draws is good to 0.25%
    hints=[
        "layer.weight has a row for each output and a column for each input.",
        "nn.init.normal_(tensor, std=...) and nn.init.zeros_(tensor) change a tensor in place.",
    ],
    mistakes=[
        CHANGED_WHILE_TRACKED,
        PARAMETER_REPLACED,
        WEIGHTS_UNCHANGED,
        Mistake(
            "fan-out for fan-in",
            "You use the number of outputs. PyTorch stores the weights as (outputs, inputs).",
            edit("shape[1]", "shape[0]"),
        ),
        Mistake(
            "variance for deviation",
            "2 / n is the variance. The standard deviation is its square root.",
            edit(" ** 0.5", ""),
        ),
        Mistake(
            "Xavier for He",
            "That size suits tanh. ReLU removes half of the mean square, so He's rule has 2 / n.",
            edit("2 / fan_in", "1 / fan_in"),
            edit("2 / fan_in", "2 / sum(layer.weight.shape)"),
        ),
        Mistake(
            "2 outside the root",
            "The 2 doubles the mean square, so it belongs under the root.",
            edit("(2 / fan_in)", "2 / fan_in"),
        ),
        Mistake(
            "fixed width",
            "Your deviation suits a fan-in of 64. Read the fan-in from the layer.",
            edit("layer.weight.shape[1]", "64"),
        ),
        Mistake(
            "biases left",
            "Your weights are right, but nn.Linear starts with random biases. Set them to zero.",
            edit("nn.init.zeros_(layer.bias)", "pass"),
        ),
        Mistake(
            "not normal",
            "Your weights do not follow a bell curve round zero. torch.rand and the functions "
            "with 'uniform' in their names draw evenly from a range; randn and normal_ do not.",
            when=observes_false("bell-shaped round 0"),
        ),
    ],
)
def he_initialise(layer):
    fan_in = layer.weight.shape[1]
    nn.init.normal_(layer.weight, std=(2 / fan_in) ** 0.5)
    nn.init.zeros_(layer.bias)


def build_tensors(*values):
    """Convert each nested list to a float64 tensor."""
    return tuple(torch.tensor(value, dtype=torch.float64) for value in values)


@exercise(
    cases=[
        build_tensors([[1, 2, 6], [0, -4, 1], [3, 5, 4]], [1, 1, 1], [0, 0, 0]),
        build_tensors([[1, 2, 6], [8, -4, 1], [3, 5, -2]], [2, 0.5, -1], [1, 0, 3]),
        build_tensors([[2, -1, 0, 7], [10, 30, 20, 50]], [1, 2, 3, 0.5], [0.5, -1, 0, 2]),
        build_tensors([[0.001, 0.004, -0.002], [5, 5, 5]], [1, 2, 3], [0.5, -1, 0]),
        build_tensors([[-3, -1, -8, -2]], [1, -2, 0, 4], [0.5, 0, 1, -1]),
    ],
    tolerance=1e-4,
    ours=[F.layer_norm],
    hints=[
        "h.mean(dim=1, keepdim=True) is a column, with the mean of each row.",
        "The variance is the mean of the squares of h minus that column, again along each row.",
    ],
    mistakes=[
        Mistake(
            "across the batch",
            "You standardise each column, which is batch normalisation. Layer normalisation "
            "treats each sample by itself: along its row.",
            edit("dim=1", "dim=0"),
        ),
        Mistake(
            "whole table at once",
            "You use one mean and one variance for the whole batch. Each row needs its own.",
            edit("dim=1, keepdim=True", ""),
        ),
        Mistake(
            "keepdim left out",
            "Without keepdim=True the rows' means form a flat list, which is lined up with the "
            "columns. Keep them as a column.",
            edit(", keepdim=True", ""),
            edit(", keepdim=True", "", "centred.square().mean(", "h.var(correction=0, "),
        ),
        Mistake(
            "divided by n - 1",
            "torch.var and torch.std divide by n - 1, unless you pass correction=0. "
            "Layer normalisation divides by n.",
            edit("centred.square().mean(", "centred.var("),
            edit("centred.square().mean(", "centred.var(", " + 1e-5)", ").add(1e-5)"),
        ),
        Mistake(
            "no root",
            "You divide by the variance. Divide by its square root.",
            edit("torch.sqrt", ""),
        ),
        Mistake(
            "mean not subtracted",
            "That is RMSNorm. Layer normalisation first subtracts each row's mean.",
            edit("h - h.mean(dim=1, keepdim=True)", "h"),
        ),
        Mistake(
            "epsilon outside the root",
            "Here, unlike in Adam, ε is added to the variance before the root is taken.",
            edit(" + 1e-5)", ").add(1e-5)"),
        ),
        Mistake(
            "no epsilon",
            "A row whose entries are all equal has no variance, and you divide 0 by 0. Add ε.",
            edit(" + 1e-5", ""),
        ),
        Mistake(
            "gain or shift left out",
            "After standardising, multiply by the gain and then add the shift.",
            edit("gain * ", "", " + shift", ""),
            edit("gain * ", ""),
            edit(" + shift", ""),
        ),
        Mistake(
            "shift before gain",
            "Your gain multiplies the shift too. Add the shift last.",
            edit("+ shift", "+ gain * shift"),
        ),
    ],
)
def layer_norm(h, gain, shift):
    centred = h - h.mean(dim=1, keepdim=True)
    variance = centred.square().mean(dim=1, keepdim=True)
    return gain * centred / torch.sqrt(variance + 1e-5) + shift


def observe_rescaling(function, original_model, X):
    """Call `function` on a copy of the model, and report how each Linear layer changed."""
    model = copy.deepcopy(original_model)
    function(model, X.clone())
    output_sizes = []
    similarities = []
    weights_changed = False
    h = X
    with torch.no_grad():
        for layer, original_layer in zip(model, original_model):
            h = layer(h)
            if isinstance(layer, nn.Linear):
                new_weights = layer.weight.flatten()
                old_weights = original_layer.weight.flatten()
                output_sizes.append(h.square().mean().sqrt().item())
                similarities.append(F.cosine_similarity(new_weights, old_weights, dim=0))
                weights_changed |= not torch.equal(new_weights, old_weights)
    return {
        "size of each Linear's output": output_sizes,
        "weights changed": weights_changed,
        "one factor a layer": bool(min(similarities) > 0.9999),
    }


with fork_seeded_rng():
    RESCALING_CASES = [
        (build_sequential(nn.Linear(3, 3), nn.ReLU(), nn.Linear(3, 3)), 3 * torch.rand(5, 3)),
        (
            build_sequential(
                nn.Linear(4, 6), nn.Tanh(), nn.Linear(6, 5), nn.GELU(), nn.Linear(5, 2)
            ),
            torch.randn(6, 4) + 1,
        ),
        (
            build_sequential(nn.Sigmoid(), nn.Linear(2, 4), nn.Linear(4, 3), nn.ReLU()),
            torch.randn(4, 2),
        ),
        (
            build_sequential(nn.Linear(2, 3), nn.LeakyReLU(), nn.Linear(3, 1)),
            -50 * torch.rand(4, 2),
        ),
    ]

OUTPUT_RMS = "layer(h).square().mean().sqrt()"


@exercise(
    cases=RESCALING_CASES,
    observe=observe_rescaling,
    tolerance=1e-3,
    hints=[
        "Walk through the model with `for layer in model:`, carrying the batch along. "
        "isinstance(layer, nn.Linear) tells the two kinds of layer apart.",
        "With no bias, dividing the weights by a number divides the output by it too.",
        "Pass the batch through a layer again after you have rescaled it, and work inside "
        "`with torch.no_grad():`.",
    ],
    mistakes=[
        CHANGED_WHILE_TRACKED,
        PARAMETER_REPLACED,
        WEIGHTS_UNCHANGED,
        Mistake(
            "old output passed on",
            "Your first layer is right. But the next is measured on what the first gave before "
            "you rescaled it. Pass on the new output.",
            edit(
                "h = layer(h)",
                "h = layer(h) * (size if isinstance(layer, nn.Linear) else 1)",
            ),
        ),
        Mistake(
            "bends skipped",
            "You pass the batch through the Linear layers only. It must go through the bends too.",
            edit("h = layer(h)", "h = layer(h) if isinstance(layer, nn.Linear) else h"),
        ),
        Mistake(
            "batch not passed on",
            "You measure every layer on X itself. Each receives the output of the one before.",
            edit("h = layer(h)", "pass"),
        ),
        Mistake("no root", "You divide by the mean square. Take its root.", edit(".sqrt()", "")),
        Mistake(
            "deviation for size",
            "The standard deviation leaves out the mean. Use the root mean square.",
            edit(OUTPUT_RMS, "layer(h).std()"),
            edit(OUTPUT_RMS, "layer(h).std(correction=0)"),
        ),
        Mistake(
            "length for size",
            "A norm adds the squares up, so it grows with the batch. Take their mean.",
            edit(".mean()", ".sum()"),
        ),
        Mistake(
            "input measured",
            "You measure what goes into the layer. It is the output that must have size 1.",
            edit(OUTPUT_RMS, "h.square().mean().sqrt()"),
        ),
        Mistake(
            "multiplied for divided",
            "An output that is too large needs smaller weights. Divide by its size.",
            edit("/= size", "*= size"),
        ),
        Mistake(
            "more than a rescaling",
            "Your new weights are not a multiple of the old. Use one number for a whole layer.",
            when=observes_false("one factor a layer"),
        ),
    ],
)
def rescale_layers(model, X):
    h = X
    with torch.no_grad():
        for layer in model:
            if isinstance(layer, nn.Linear):
                size = layer(h).square().mean().sqrt()
                layer.weight /= size
            h = layer(h)  # with the new weights
