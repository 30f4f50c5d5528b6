"""Training a language model."""

from collections import OrderedDict

import numpy as np
import torch
import torch.nn.functional as F
from gdlib.lessons.common.networks import (
    TOLERANCE,
    convert_to_numpy,
    describe_type,
    flatten_weights,
    fork_seeded_rng,
    match_observation,
)
from torch import nn

from gdlib.exercises import Mistake, edit, exercise, pictures


def build_sequential(**named_layers):
    """Build an nn.Sequential whose layers are named by the keywords."""
    return nn.Sequential(OrderedDict(named_layers))


def build_nested_model():
    block = build_sequential(
        ln=nn.LayerNorm(4), up=nn.Linear(4, 8), activation=nn.GELU(), down=nn.Linear(8, 4)
    )
    return build_sequential(table=nn.Embedding(5, 4), block=block, head=nn.Linear(4, 5, bias=False))


def build_convolutional_model():
    model = build_sequential(
        conv=nn.Conv1d(2, 4, 3),
        norm=nn.BatchNorm1d(4),
        outer=build_sequential(inner=build_sequential(fc=nn.Linear(4, 1))),
    )
    model.positions = nn.Parameter(torch.zeros(3, 4))
    return model


SINGLE_LAYER = "one Linear layer, fc"
NESTED_MODEL = "an Embedding, a nested block with a LayerNorm, and a Linear head with no bias"
CONVOLUTIONAL_MODEL = "a Conv1d, a BatchNorm1d, a deeply nested Linear, and a bare nn.Parameter"
MODELS = {
    SINGLE_LAYER: lambda: build_sequential(fc=nn.Linear(2, 3)),
    NESTED_MODEL: build_nested_model,
    CONVOLUTIONAL_MODEL: build_convolutional_model,
}
# What the observation holds in place of a parameter's decay.
MISSING = "none: it is in no group"
DUPLICATED = "repeated: it is listed more than once"


def observe_decays(function, model, weight_decay):
    """Give the groups from `function` to AdamW, and report each parameter's weight decay."""
    with fork_seeded_rng():
        network = MODELS[model]()
        groups = function(network, weight_decay)
    if groups is None:
        return None
    decays = {}
    for group in torch.optim.AdamW(groups).param_groups:
        for parameter in group["params"]:
            decays[parameter] = DUPLICATED if parameter in decays else group["weight_decay"]
    return {
        f"the decay of {name}": decays.get(parameter, MISSING)
        for name, parameter in network.named_parameters()
    }


def decays_parameter(name):
    """Build a `when` predicate: in a failed trial, the parameter `name` gets the full decay."""

    def matches(attempt):
        for trial in attempt.wrong:
            if isinstance(trial.got, dict):
                decay = trial.got.get(f"the decay of {name}")
                if attempt.same(decay, np.array(trial.case["weight_decay"])):
                    return True
        return False

    return matches


def reports_problem(problem):
    """Build a `when` predicate: a failed trial reports `problem` for some parameter."""
    return lambda attempt: any(
        isinstance(trial.got, dict) and problem in map(str, trial.got.values())
        for trial in attempt.wrong
    )


@exercise(
    cases=[(SINGLE_LAYER, 0.1), (NESTED_MODEL, 0.05), (CONVOLUTIONAL_MODEL, 0.2)],
    observe=observe_decays,
    hints=[
        "First collect layer.weight for each layer in model.modules() that passes "
        "isinstance(layer, nn.Linear).",
        "The second group is every parameter that is not in the first. == compares tensors entry "
        "by entry, so `p in a_list` fails; `p in set(a_list)` asks whether it is the very same "
        "tensor.",
    ],
    mistakes=[
        Mistake(
            "parameters left out",
            "Some parameters are in no group, so the optimizer would never train them. Those that "
            "do not decay need a group too.",
            when=reports_problem(MISSING),
        ),
        Mistake(
            "groups swapped",
            "You decay just the parameters that should be spared.",
            edit('": decayed', '": SWAP', '": not_decayed', '": decayed', "SWAP", "not_decayed"),
        ),
        Mistake(
            "decay applied to biases",
            "Your groups decay the biases. A Linear layer's parameters() holds its bias as well as "
            "its weight: take only layer.weight.",
            when=decays_parameter("fc.bias"),
        ),
        Mistake(
            "decay applied to gains",
            "A LayerNorm's gain is called weight too, but it should not decay. Go by the kind of "
            "layer, and not by the parameter's name.",
            when=decays_parameter("block.ln.weight"),
        ),
        Mistake(
            "decay applied to embeddings",
            "An embedding is a matrix, but it is no Linear layer, and this exercise spares it. Go "
            "by the kind of layer, and not by the number of dimensions.",
            when=decays_parameter("table.weight"),
        ),
        Mistake(
            "default decay",
            'A group that names no "weight_decay" gets AdamW\'s default, which is 0.01. Say 0.0.',
            edit(', "weight_decay": 0.0', ""),
        ),
        Mistake(
            "nested layers missed",
            "The Linear layers inside the block get no decay. model.children() goes down only one "
            "level, and model.modules() goes all the way.",
            edit("model.modules()", "model.children()"),
        ),
        Mistake(
            "decay applied to other layers",
            "You decay a convolution's weight too. This exercise decays only the weights of "
            "nn.Linear layers: pick those out, and spare everything else.",
            when=decays_parameter("conv.weight"),
        ),
        Mistake(
            "parameter listed twice",
            "A parameter that is listed twice is updated twice at each step. A module's "
            "parameters() includes those of the modules inside it, so go through "
            "model.parameters() just once.",
            when=reports_problem(DUPLICATED),
        ),
    ],
)
def decay_groups(model, weight_decay):
    decayed = [layer.weight for layer in model.modules() if isinstance(layer, nn.Linear)]
    not_decayed = [p for p in model.parameters() if p not in set(decayed)]
    return [
        {"params": decayed, "weight_decay": weight_decay},
        {"params": not_decayed, "weight_decay": 0.0},
    ]


def observe_schedule(function, step, steps, peak, warmup, cooldown):
    """Return the rate of every step of the run. `step` is only a description."""
    rates = [function(index, steps, peak, warmup, cooldown) for index in range(steps)]
    return None if all(rate is None for rate in rates) else rates


EVERY_STEP = "each of 0, 1, ... steps - 1"


@exercise(
    cases=[
        (EVERY_STEP, 8, 6.0, 3, 2),
        (EVERY_STEP, 12, 0.01, 4, 5),
        (EVERY_STEP, 7, 0.5, 2, 5),
        (EVERY_STEP, 4, 0.3, 1, 1),
    ],
    observe=observe_schedule,
    picture=pictures.series,
    hints=[
        "There are three cases. In the warm-up, step 0 must give peak / warmup, not 0.",
        "steps - step is the number of steps left, counting this one. In the cooldown it runs from "
        "cooldown down to 1.",
    ],
    mistakes=[
        Mistake(
            "warm-up off by one",
            "Your warm-up is out by one step. Steps count from 0, and step 0 should have the rate "
            "peak / warmup: at a rate of 0 it would be wasted. Step warmup - 1 reaches the peak.",
            edit("(step + 1)", "step"),
            edit("(step + 1) / warmup", "(step + 1) / (warmup + 1)"),
            edit("step < warmup", "step <= warmup"),
            edit("(step + 1) / warmup", "step / max(warmup - 1, 1)"),
        ),
        Mistake(
            "cooldown off by one",
            "Your cooldown is out by one step. Its first step still has the rate peak, and the "
            "last step of the run, number steps - 1, has peak / cooldown.",
            edit("(steps - step)", "(steps - step - 1)"),
            edit("(steps - step)", "(steps - step + 1)"),
            edit("step >= steps - cooldown", "step >= steps - cooldown - 1"),
        ),
        Mistake(
            "cooldown climbs",
            "Your rate rises during the cooldown. Make it proportional to the steps that are left.",
            edit("(steps - step)", "(step - steps + cooldown)"),
            edit("(steps - step)", "(step - steps + cooldown + 1)"),
        ),
        Mistake(
            "share for rate",
            "You return the share of the peak, as LambdaLR would want. Multiply it by peak.",
            edit("peak * ", "", "return peak", "return 1.0"),
        ),
    ],
)
def wsd_rate(step, steps, peak, warmup, cooldown):
    if step < warmup:
        return peak * (step + 1) / warmup
    if step >= steps - cooldown:
        return peak * (steps - step) / cooldown
    return peak


MODEL_AND_OPTIMIZER = ("Linear(2, 3)", "SGD(lr=0.5)")
PIECE_SIZES = {
    "two of 3 samples each": [3, 3],
    "three, of 4, 4 and 1 samples": [4, 4, 1],
    "three of 2 samples each": [2, 2, 2],
    "three, of 1, 5 and 2 samples": [1, 5, 2],
    "one of 4 samples": [4],
}
# Keys of the observation, which a verdict shows.
STEP_COUNT_KEY = "optimizer steps in one call"
GRAPH_SIZE_KEY = "the most samples on the tape at once"
PARAMETERS_KEY = "the parameters after each call"
RESULT_TYPE_KEY = "the result is"


def record_graph_sizes(network):
    """Return a list to which each forward pass appends the number of samples awaiting backward."""
    graph_sizes = []
    pending_batch_sizes = []

    def record_forward(_layer, _inputs, output):
        if output.requires_grad:
            pending_batch_sizes.append(len(output))
            graph_sizes.append(sum(pending_batch_sizes))
            output.register_hook(lambda _: pending_batch_sizes.clear())

    network.register_forward_hook(record_forward)
    return graph_sizes


def observe_two_updates(function, model, optimizer, loss_function, pieces, clip):
    """Call `function` twice on one model, and report its steps, memory, results and updates."""
    piece_sizes = PIECE_SIZES[pieces]
    sample_count = sum(piece_sizes)
    compute_loss = getattr(F, loss_function)
    step_call_indices = []  # for each optimizer step, the call of `function` that made it
    results = []
    weights = []
    with fork_seeded_rng():
        network = nn.Linear(2, 3)
        graph_sizes = record_graph_sizes(network)
        torch_optimizer = torch.optim.SGD(network.parameters(), lr=0.5)
        torch_optimizer.register_step_post_hook(lambda *_: step_call_indices.append(len(results)))
        X = 2 * torch.randn(sample_count, 2)
        if loss_function == "mse_loss":
            y = torch.randn(sample_count, 3)
        else:
            y = torch.arange(sample_count) % 3
        for _ in range(2):
            batches = list(zip(X.split(piece_sizes), y.split(piece_sizes)))
            results.append(function(network, torch_optimizer, compute_loss, batches, clip))
            weights.append(flatten_weights(network))
    if results[0] is None:
        return None
    holds_one_piece = max(graph_sizes, default=0) <= max(piece_sizes)
    return {
        STEP_COUNT_KEY: {0: "none", 1: "one"}.get(step_call_indices.count(0), "several"),
        GRAPH_SIZE_KEY: "one piece" if holds_one_piece else "more than one piece",
        RESULT_TYPE_KEY: describe_type(results[0]),
        "the results of two calls in a row": convert_to_numpy(results),
        PARAMETERS_KEY: weights,
    }


def has_right_update_and_type(attempt):
    """Whether every trial has the expected parameters and the expected type of result."""
    return all(
        attempt.same(trial.got[PARAMETERS_KEY], trial.expected[PARAMETERS_KEY])
        and trial.got[RESULT_TYPE_KEY] == trial.expected[RESULT_TYPE_KEY]
        for trial in attempt.trials
    )


WEIGHTED_LOSS = "loss * len(y) / samples"
BACKWARD = "weighted_loss.backward()"
ZERO_GRAD = "optimizer.zero_grad()"
STEP = "optimizer.step()"
CLIP = "nn.utils.clip_grad_norm_(model.parameters(), clip)"


@exercise(
    cases=[
        (*MODEL_AND_OPTIMIZER, "cross_entropy", "two of 3 samples each", 100.0),
        (*MODEL_AND_OPTIMIZER, "cross_entropy", "three, of 4, 4 and 1 samples", 100.0),
        (*MODEL_AND_OPTIMIZER, "cross_entropy", "three of 2 samples each", 0.2),
        (*MODEL_AND_OPTIMIZER, "mse_loss", "three, of 1, 5 and 2 samples", 0.3),
        (*MODEL_AND_OPTIMIZER, "cross_entropy", "one of 4 samples", 0.1),
    ],
    observe=observe_two_updates,
    tolerance=TOLERANCE,
    hints=[
        "Clear once, call backward once for each piece, then clip once and step once.",
        "A piece with 4 of the batch's 9 samples supplies 4/9 of its mean loss. Scale each piece's "
        "loss by its share before backward.",
    ],
    mistakes=[
        Mistake(
            "a step for each piece",
            "You step more than once, which is ordinary training on small batches. The step "
            "belongs after the loop.",
            when=match_observation(STEP_COUNT_KEY, "several"),
        ),
        Mistake(
            "no step",
            "The gradients are gathered, but optimizer.step() is never called.",
            when=match_observation(STEP_COUNT_KEY, "none"),
        ),
        Mistake(
            "accumulation without the division",
            "You add up the gradients of the pieces' means, so with k pieces the gradient is about "
            "k times too long. Scale each loss by its share of the samples before backward.",
            edit(WEIGHTED_LOSS, "loss"),
            edit(BACKWARD, "loss.backward()"),
            edit(BACKWARD, "loss.backward()", WEIGHTED_LOSS, "loss / len(pieces)"),
            edit(BACKWARD, "(loss * len(y)).backward()"),
        ),
        Mistake(
            "pieces weighed equally",
            "Dividing by the number of pieces is right only if they are of one size. Here the "
            "samples of a small piece count for too much. Weigh each by its share of the samples.",
            edit(WEIGHTED_LOSS, "loss / len(pieces)"),
            edit(BACKWARD, "(loss / len(pieces)).backward()"),
        ),
        Mistake(
            "cleared for each piece",
            "Only the last piece's gradient reaches the step. Clear once, outside the loop.",
            edit(BACKWARD, f"{ZERO_GRAD}; {BACKWARD}"),
        ),
        Mistake(
            "gradients never cleared",
            "Your first call is right, and the second also uses the first one's gradient. Call "
            "optimizer.zero_grad() once in each call.",
            edit(ZERO_GRAD, "pass"),
        ),
        Mistake(
            "cleared before the step",
            "The parameters never move. Are the gradients cleared between backward and the step, "
            "or is backward never called?",
            edit(STEP, f"{ZERO_GRAD}; {STEP}"),
        ),
        Mistake(
            "not clipped",
            "The step uses the gradient at its full length. Clip after the last backward, and "
            "before the step.",
            edit(CLIP, "pass"),
        ),
        Mistake(
            "clipped too soon",
            "You clip while the gradient is still being added up, which changes its direction. "
            "Clip once, after the loop.",
            edit(BACKWARD, f"{BACKWARD}; {CLIP}"),
        ),
        Mistake(
            "clipped entry by entry",
            "You limit each entry, or each parameter, by itself, which turns the gradient. "
            "clip_grad_norm_, given all the parameters, shortens it as one vector.",
            edit("clip_grad_norm_", "clip_grad_value_"),
            edit(CLIP, "[nn.utils.clip_grad_norm_(p, clip) for p in model.parameters()]"),
        ),
        Mistake(
            "all on the tape at once",
            "You hold more than one piece's tape at a time, so no memory is saved. Call backward "
            "on each piece before you start the next.",
            when=match_observation(GRAPH_SIZE_KEY, "more than one piece"),
        ),
        Mistake(
            "wrong loss returned",
            "Your update is right, but the result is not the whole batch's mean loss. Add up the "
            "same shares that you gave to backward.",
            when=has_right_update_and_type,
        ),
        Mistake(
            "tensor for a float",
            "Your result is a tensor. .item() takes the float out of it.",
            when=match_observation(RESULT_TYPE_KEY, "a tensor"),
        ),
        Mistake(
            "another loss",
            "Your function always uses cross-entropy. It must work with whichever loss_function "
            "it is given.",
            edit("loss_function(model", "F.cross_entropy(model"),
        ),
    ],
)
def accumulated_step(model, optimizer, loss_function, pieces, clip):
    samples = sum(len(y) for X, y in pieces)
    total = 0.0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        weighted_loss = loss * len(y) / samples  # this piece's part of the whole batch's mean
        weighted_loss.backward()
        total += weighted_loss.item()
    nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimizer.step()
    return total
