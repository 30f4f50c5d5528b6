"""Answers as students write them: right ones in several styles, and each named mistake."""

import numpy as np
import torch
from torch import nn

from tests.support.answers import right, wrong


@right("decay_groups")
def by_identity(model, weight_decay):
    yes, no = [], []
    for p in model.parameters():
        (yes if any(p is m.weight for m in model.modules() if type(m) is nn.Linear) else no).append(
            p
        )
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@right("decay_groups")
def a_group_for_each(model, weight_decay):
    groups = []
    for layer in model.modules():
        for name, p in layer.named_parameters(recurse=False):
            decays = isinstance(layer, nn.Linear) and name == "weight"
            groups.append({"params": [p], "weight_decay": weight_decay * decays})
    return groups


@right("decay_groups")
def by_full_name(model, weight_decay):
    names = {n + ".weight" for n, m in model.named_modules() if isinstance(m, nn.Linear)}
    yes, no = [], []
    for name, p in model.named_parameters():
        (yes if name in names else no).append(p)
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@wrong("decay_groups", "parameters left out")
def only_the_decayed(model, weight_decay):
    weights = [m.weight for m in model.modules() if isinstance(m, nn.Linear)]
    return [{"params": weights, "weight_decay": weight_decay}]


@wrong("decay_groups", "groups swapped")
def the_other_way_round(model, weight_decay):
    yes, no = [], []
    for p in model.parameters():
        (
            yes if not any(p is m.weight for m in model.modules() if type(m) is nn.Linear) else no
        ).append(p)
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@wrong("decay_groups", "decay applied to biases")
def one_group(model, weight_decay):
    return [{"params": model.parameters(), "weight_decay": weight_decay}]


@wrong("decay_groups", "decay applied to biases")
def whole_layers(model, weight_decay):
    linear = {p for m in model.modules() if isinstance(m, nn.Linear) for p in m.parameters()}
    yes, no = [], []
    for p in model.parameters():
        (yes if p in linear else no).append(p)
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@wrong("decay_groups", "decay applied to gains")
def called_weight(model, weight_decay):
    yes, no = [], []
    for name, p in model.named_parameters():
        (yes if name.endswith("weight") else no).append(p)
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@wrong("decay_groups", "decay applied to embeddings")
def every_matrix(model, weight_decay):
    yes, no = [], []
    for p in model.parameters():
        (yes if p.ndim > 1 else no).append(p)
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@wrong("decay_groups", "default decay")
def nothing_said(model, weight_decay):
    yes, no = [], []
    for p in model.parameters():
        (yes if any(p is m.weight for m in model.modules() if type(m) is nn.Linear) else no).append(
            p
        )
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no}]


@wrong("decay_groups", "nested layers missed")
def top_level_only(model, weight_decay):
    yes, no = [], []
    for p in model.parameters():
        (yes if any(p is m.weight for m in model if type(m) is nn.Linear) else no).append(p)
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@right("wsd_rate")
def least_of_three(step, steps, peak, warmup, cooldown):
    return peak * min((step + 1) / warmup, 1, (steps - step) / cooldown)


@right("wsd_rate")
def from_a_table(step, steps, peak, warmup, cooldown):
    up = np.linspace(peak / warmup, peak, warmup)
    down = np.linspace(peak, peak / cooldown, cooldown)
    return [*up, *[peak] * (steps - warmup - cooldown), *down][step]


@right("wsd_rate")
def by_progress(step, steps, peak, warmup, cooldown):
    if step < warmup:
        return (1 + step) * peak / warmup
    done = max(0, step - (steps - cooldown))
    return peak * (1 - done / cooldown)


@wrong("wsd_rate", "warm-up off by one")
def starts_at_zero(step, steps, peak, warmup, cooldown):
    return peak * min(step / warmup, 1, (steps - step) / cooldown)


@wrong("wsd_rate", "warm-up off by one")
def peak_one_late(step, steps, peak, warmup, cooldown):
    return peak * min((step + 1) / (warmup + 1), 1, (steps - step) / cooldown)


@wrong("wsd_rate", "cooldown off by one")
def ends_at_zero(step, steps, peak, warmup, cooldown):
    return peak * min((step + 1) / warmup, 1, (steps - 1 - step) / cooldown)


@wrong("wsd_rate", "cooldown climbs")
def progress_for_rate(step, steps, peak, warmup, cooldown):
    if step >= steps - cooldown:
        return peak * (step - (steps - cooldown)) / cooldown
    return peak * min(1, (step + 1) / warmup)


@wrong("wsd_rate", "share for rate")
def a_factor(step, steps, peak, warmup, cooldown):
    return min((step + 1) / warmup, 1, (steps - step) / cooldown)


@right("accumulated_step")
def weighted(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=clip)
    optimizer.step()
    return total / n


@right("accumulated_step")
def cleared_last(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimizer.step()
    model.zero_grad()
    return total / n


@right("accumulated_step")
def divided_afterwards(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X)).backward()
        total += loss.item() * len(X)
    for p in model.parameters():
        p.grad /= n
    nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimizer.step()
    return total / n


@right("accumulated_step")
def clipped_by_hand(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    length = torch.cat([p.grad.flatten() for p in model.parameters()]).norm()
    for p in model.parameters():
        p.grad *= min(1, clip / length)
    optimizer.step()
    return total / n


@wrong("accumulated_step", "a step for each piece")
def steps_inside(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    for X, y in pieces:
        loss = loss_function(model(X), y)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), clip)
        optimizer.step()
        total += loss.item() * len(X)
    return total / n


@wrong("accumulated_step", "no step")
def never_steps(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    nn.utils.clip_grad_norm_(model.parameters(), clip)
    return total / n


@wrong("accumulated_step", "accumulation without the division")
def undivided(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        loss.backward()
        total += loss.item() * len(X)
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=clip)
    optimizer.step()
    return total / n


@wrong("accumulated_step", "accumulation without the division")
def undivided_mean_of_means(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        loss.backward()
        total += loss.item() / len(pieces) * n
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=clip)
    optimizer.step()
    return total / n


@wrong("accumulated_step", "pieces weighed equally")
def divided_by_k(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss / len(pieces)).backward()
        total += loss.item() * n / len(pieces)
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=clip)
    optimizer.step()
    return total / n


@wrong("accumulated_step", "cleared for each piece")
def clears_inside(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    for X, y in pieces:
        loss = loss_function(model(X), y)
        optimizer.zero_grad()
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=clip)
    optimizer.step()
    return total / n


@wrong("accumulated_step", "gradients never cleared")
def never_clears(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=clip)
    optimizer.step()
    return total / n


@wrong("accumulated_step", "cleared before the step")
def clears_between(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimizer.zero_grad()
    optimizer.step()
    return total / n


@wrong("accumulated_step", "not clipped")
def clips_after_the_step(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    optimizer.step()
    nn.utils.clip_grad_norm_(model.parameters(), clip)
    return total / n


@wrong("accumulated_step", "clipped too soon")
def clips_inside(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        nn.utils.clip_grad_norm_(model.parameters(), clip)
        total += loss.item() * len(X)
    optimizer.step()
    return total / n


@wrong("accumulated_step", "clipped entry by entry")
def clamps(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    for p in model.parameters():
        p.grad.clamp_(-clip, clip)
    optimizer.step()
    return total / n


@wrong("accumulated_step", "all on the tape at once")
def joined_again(model, optimizer, loss_function, pieces, clip):
    X, y = (torch.cat(parts) for parts in zip(*pieces))
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimizer.step()
    return loss.item()


@wrong("accumulated_step", "all on the tape at once")
def one_backward(model, optimizer, loss_function, pieces, clip):
    n = sum(len(y) for _, y in pieces)
    loss = sum(loss_function(model(X), y) * len(y) for X, y in pieces) / n
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimizer.step()
    return loss.item()


@wrong("accumulated_step", "wrong loss returned")
def last_loss(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.item() * len(X)
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=clip)
    optimizer.step()
    return loss.item()


@wrong("accumulated_step", "tensor for a float")
def total_as_tensor(model, optimizer, loss_function, pieces, clip):
    n = sum(len(X) for X, _ in pieces)
    total = 0
    optimizer.zero_grad()
    for X, y in pieces:
        loss = loss_function(model(X), y)
        (loss * len(X) / n).backward()
        total += loss.detach() * len(X)
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=clip)
    optimizer.step()
    return total / n


@wrong("decay_groups", "decay applied to other layers")
def every_matrix_but_embeddings(model, weight_decay):
    tables = {m.weight for m in model.modules() if isinstance(m, nn.Embedding)}
    yes = [p for p in model.parameters() if p.ndim > 1 and p not in tables]
    no = [p for p in model.parameters() if p.ndim == 1 or p in tables]
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@wrong("decay_groups", "parameters left out")
def only_known_layer_types(model, weight_decay):
    yes, no = [], []
    for m in model.modules():
        if isinstance(m, nn.Linear):
            yes.append(m.weight)
            if m.bias is not None:
                no.append(m.bias)
        elif isinstance(m, (nn.LayerNorm, nn.Embedding)):
            no += m.parameters()
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@wrong("decay_groups", "parameter listed twice")
def once_for_each_enclosing_module(model, weight_decay):
    yes = [m.weight for m in model.modules() if isinstance(m, nn.Linear)]
    no = [p for m in model.modules() for p in m.parameters() if p not in set(yes)]
    return [{"params": yes, "weight_decay": weight_decay}, {"params": no, "weight_decay": 0}]


@wrong("accumulated_step", "another loss")
def always_cross_entropy(model, optimizer, loss_function, pieces, clip):
    return weighted(model, optimizer, nn.CrossEntropyLoss(), pieces, clip)


EQUIVALENT_MUTANTS = {
    "decay_groups": {
        "The order of the groups does not matter.": [
            "return [{'params': not_decayed, 'weight_decay': 0.0}, "
            "{'params': decayed, 'weight_decay': weight_decay}]",
        ],
    },
    "wsd_rate": {
        "The cooldown's first step has the rate peak.": [
            "if step > steps - cooldown:",
        ],
    },
    "accumulated_step": {
        "X and y have the same length.": [
            "samples = sum((len(X) for X, y in pieces))",
            "samples = sum((len(y) for y, X in pieces))",
            "weighted_loss = loss * len(X) / samples",
        ],
        "The optimizer holds exactly the model's parameters.": [
            "model.zero_grad()",
        ],
    },
}
