"""Answers as students write them: right ones in several styles, and each named mistake."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from tests.support.answers import right, wrong


@right("expected_first_loss")
def by_dtype(y, outputs):
    return y.square().mean() if y.dtype == torch.float32 else np.log(outputs)


@right("expected_first_loss")
def by_asking_pytorch(y, outputs):
    if y.is_floating_point():
        return F.mse_loss(torch.zeros_like(y), y).item()
    return F.cross_entropy(torch.zeros(len(y), outputs), y).item()


@right("expected_first_loss")
def from_the_probability(y, outputs):
    return float(y @ y) / len(y) if y.dtype == torch.float32 else -math.log(1 / outputs)


@wrong("expected_first_loss", "classes counted in the batch")
def classes_seen(y, outputs):
    return y.square().mean() if y.dtype == torch.float32 else math.log(len(set(y.tolist())))


@wrong("expected_first_loss", "another logarithm")
def in_bits(y, outputs):
    return y.square().mean() if y.dtype == torch.float32 else np.log2(outputs)


@wrong("expected_first_loss", "minus sign lost")
def log_of_the_probability(y, outputs):
    return y.square().mean() if y.dtype == torch.float32 else math.log(1 / outputs)


@wrong("expected_first_loss", "probability for loss")
def the_chance(y, outputs):
    return y.square().mean() if y.dtype == torch.float32 else 1 / outputs


@wrong("expected_first_loss", "variance for mean square")
def the_variance(y, outputs):
    return torch.var(y) if y.dtype == torch.float32 else np.log(outputs)


@wrong("expected_first_loss", "square of the mean")
def mean_first(y, outputs):
    return y.mean() ** 2 if y.dtype == torch.float32 else np.log(outputs)


@wrong("expected_first_loss", "one kind of target")
def classes_only(y, outputs):
    return math.log(outputs)


@right("idle_parameters")
def comprehensions(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.abs().sum() == 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@right("idle_parameters")
def as_sets(model, step, X, y):
    old = {n: p.tolist() for n, p in model.named_parameters()}
    step(X, y)
    first = [
        n for n, p in model.named_parameters() if p.grad is None or torch.count_nonzero(p.grad) == 0
    ]
    second = [n for n, p in model.named_parameters() if p.tolist() == old[n]]
    return [set(first), set(second)]


@right("idle_parameters")
def by_the_largest_move(model, step, X, y):
    old = {n: p.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.abs().sum() == 0]
    second = [n for n, p in model.named_parameters() if (p - old[n]).abs().max().item() == 0]
    return first, second


@wrong("idle_parameters", "step not called")
def never_stepped(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}

    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.abs().sum() == 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "no copy")
def shared_numbers(model, step, X, y):
    old = {n: p.data for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.abs().sum() == 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "zero gradient missed")
def only_none(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "None not handled")
def only_zeros(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad.norm() == 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "one entry for all")
def some_zero(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or (p.grad == 0).any()]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "small move missed")
def close_enough(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.abs().sum() == 0]
    second = [n for n, p in model.named_parameters() if torch.allclose(old[n], p)]
    return first, second


@wrong("idle_parameters", "lists swapped")
def other_order(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.abs().sum() == 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return second, first


@wrong("idle_parameters", "only one list for each")
def never_in_both(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.abs().sum() == 0]
    second = [n for n, p in model.named_parameters() if n not in first and (p == old[n]).all()]
    return first, second


@right("overfit_one_batch")
def returns_early(step, X, y, size, most_steps):
    losses = []
    for _i in range(most_steps):
        losses.append(step(X[:size], y[:size]))
        if losses[-1] < losses[0] / 100 or not np.isfinite(losses[-1]):
            return losses
    return losses


@right("overfit_one_batch")
def with_while(step, X, y, size, most_steps):
    X, y = X[:size], y[:size]
    losses = [step(X, y)]
    while len(losses) < most_steps and losses[0] / 100 <= losses[-1] < math.inf:
        losses.append(step(X, y))
    return np.array(losses)


@wrong("overfit_one_batch", "all the data")
def everything(step, X, y, size, most_steps):
    losses = []
    for _i in range(most_steps):
        losses.append(step(X, y))
        if losses[-1] < losses[0] / 100 or not np.isfinite(losses[-1]):
            return losses
    return losses


@wrong("overfit_one_batch", "a new batch each time")
def moving_along(step, X, y, size, most_steps):
    losses = []
    for _i in range(most_steps):
        losses.append(step(X[_i : _i + size], y[_i : _i + size]))
        if losses[-1] < losses[0] / 100 or not np.isfinite(losses[-1]):
            return losses
    return losses


@wrong("overfit_one_batch", "last loss left out")
def stops_unrecorded(step, X, y, size, most_steps):
    losses = []
    for _i in range(most_steps):
        losses.append(step(X[:size], y[:size]))
        if losses[-1] < losses[0] / 100 or not np.isfinite(losses[-1]):
            return losses[:-1]
    return losses


@wrong("overfit_one_batch", "fixed threshold")
def one_hundredth(step, X, y, size, most_steps):
    losses = []
    for _i in range(most_steps):
        losses.append(step(X[:size], y[:size]))
        if losses[-1] < 0.01 or not np.isfinite(losses[-1]):
            return losses
    return losses


@wrong("overfit_one_batch", "never stops early")
def to_the_end(step, X, y, size, most_steps):
    return [step(X[:size], y[:size]) for _ in range(most_steps)]


@wrong("overfit_one_batch", "goes on when not finite")
def equal_to_nan(step, X, y, size, most_steps):
    losses = []
    for _i in range(most_steps):
        losses.append(step(X[:size], y[:size]))
        if losses[-1] < losses[0] / 100 or losses[-1] == np.inf:
            return losses
    return losses


@wrong("overfit_one_batch", "one step too many")
def first_not_counted(step, X, y, size, most_steps):
    losses = []
    for _i in range(1 + most_steps):
        losses.append(step(X[:size], y[:size]))
        if losses[-1] < losses[0] / 100 or not np.isfinite(losses[-1]):
            return losses
    return losses


@right("activation_statistics")
def outputs_kept(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h.amax(0) <= 0).sum() / h.shape[1]] for h in seen]


@right("activation_statistics")
def by_column_sums(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), np.mean(h.detach().numpy().sum(axis=0) == 0)] for h in seen]


@wrong("activation_statistics", "zeros for dead units")
def all_zeros(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h == 0).float().mean()] for h in seen]


@wrong("activation_statistics", "rows for units")
def along_the_rows(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h.sum(1) == 0).float().mean()] for h in seen]


@wrong("activation_statistics", "any for all")
def zero_somewhere(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h.amin(0) == 0).float().mean()] for h in seen]


@wrong("activation_statistics", "the living counted")
def alive(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h.sum(0) > 0).float().mean()] for h in seen]


@wrong("activation_statistics", "count for share")
def how_many(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h.sum(0) == 0).sum()] for h in seen]


@wrong("activation_statistics", "nested layers missed")
def top_level_only(model, X):
    seen, hooks = [], []
    for m in model.children():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h.amax(0) <= 0).sum() / h.shape[1]] for h in seen]


@wrong("activation_statistics", "not a plain chain")
def layer_by_layer(model, X):
    pairs = []
    for layer in model:
        X = layer(X)
        if isinstance(layer, nn.ReLU):
            pairs.append((X.mean(), (X == 0).all(0).float().mean()))
    return pairs


@wrong("activation_statistics", "hooks left behind")
def never_removed(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)

    return [[h.mean(), (h.amax(0) <= 0).sum() / h.shape[1]] for h in seen]


@wrong("idle_parameters", "entries cancel")
def gradient_summed(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.sum() == 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "entries cancel")
def gradient_averaged(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.mean() == 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "entries cancel")
def weights_summed(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or not p.grad.any()]
    second = [n for n, p in model.named_parameters() if p.sum() == old[n].sum()]
    return first, second


@wrong("idle_parameters", "negative entries missed")
def largest_entry_is_zero(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.max() == 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "small gradient missed")
def gradient_below_a_tolerance(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or p.grad.norm() < 1e-10]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "frozen parameters skipped")
def trainable_only(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [
        n
        for n, p in model.named_parameters()
        if p.requires_grad and (p.grad is None or not p.grad.any())
    ]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("idle_parameters", "NaN taken for zero")
def norm_not_positive(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or not p.grad.norm() > 0]
    second = [n for n, p in model.named_parameters() if (p == old[n]).all()]
    return first, second


@wrong("overfit_one_batch", "stops at exactly 1%")
def while_above(step, X, y, size, most_steps):
    losses = [step(X[:size], y[:size])]
    while len(losses) < most_steps and losses[0] / 100 < losses[-1] < math.inf:
        losses.append(step(X[:size], y[:size]))
    return losses


@wrong("overfit_one_batch", "first loss not tested")
def first_outside_the_loop(step, X, y, size, most_steps):
    losses = [step(X[:size], y[:size])]
    for _i in range(most_steps - 1):
        losses.append(step(X[:size], y[:size]))
        if losses[-1] < losses[0] / 100 or not np.isfinite(losses[-1]):
            break
    return losses


@wrong("activation_statistics", "small for dead")
def mean_below_a_tolerance(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if type(m) is nn.ReLU:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h.mean(0) < 1e-6).float().mean()] for h in seen]


@wrong("activation_statistics", "other layers included")
def by_class_name(model, X):
    seen, hooks = [], []
    for m in model.modules():
        if "ReLU" in type(m).__name__:
            hooks.append(m.register_forward_hook(lambda m, i, o: seen.append(o)))
    model(X)
    for hook in hooks:
        hook.remove()
    return [[h.mean(), (h == 0).all(0).float().mean()] for h in seen]


@wrong("idle_parameters", "small move missed")
def move_below_a_tolerance(model, step, X, y):
    old = {n: p.data.clone() for n, p in model.named_parameters()}
    step(X, y)
    first = [n for n, p in model.named_parameters() if p.grad is None or not p.grad.any()]
    second = [n for n, p in model.named_parameters() if (p - old[n]).abs().max() < 1e-9]
    return first, second


EQUIVALENT_MUTANTS = {
    "expected_first_loss": {
        "The statement allows a tensor of one number.": [
            "return (y ** 2).mean()",
        ],
    },
    "idle_parameters": {
        "A clone holds the same values without detach.": [
            "before = {name: p.clone() for name, p in model.named_parameters()}",
        ],
        "Both lists start empty.": [
            "unmoved, no_gradient = ([], [])",
        ],
        "Equality is symmetric.": [
            "if torch.equal(before[name], p):",
        ],
    },
    "activation_statistics": {
        "A ReLU's output is never negative.": [
            "dead = (output <= 0).all(dim=0)",
        ],
        "The statement allows a tensor of one number.": [
            "statistics.append((output.mean(), dead.float().mean().item()))",
            "statistics.append((output.mean().item(), dead.float().mean()))",
        ],
    },
}
