"""Answers as students write them: right ones in several styles, and each named mistake."""

import torch
import torch.nn.functional as F
from torch import nn

from tests.support.answers import right, wrong


@right("flat_target_mse")
def target_as_column(model, X, y):
    return nn.MSELoss()(model(X), y.view(-1, 1))


@right("flat_target_mse")
def by_hand(model, X, y):
    return ((model(X)[:, 0] - y) ** 2).sum() / len(y)


@right("flat_target_mse")
def sample_by_sample(model, X, y):
    return sum((model(row)[0] - target) ** 2 for row, target in zip(X, y)) / len(y)


@wrong("flat_target_mse", "broadcast target")
def shapes_as_they_come(model, X, y):
    return torch.mean((model(X) - y) ** 2)


@wrong("flat_target_mse", "broadcast target")
def reshaped_and_dropped(model, X, y):
    y.reshape(-1, 1)
    return F.mse_loss(model(X), y)


@wrong("flat_target_mse", "off the tape")
def item_too_soon(model, X, y):
    return F.mse_loss(model(X).flatten(), y).item()


@wrong("flat_target_mse", "off the tape")
def wrapped_again(model, X, y):
    return torch.tensor(F.mse_loss(model(X).flatten(), y).item(), requires_grad=True)


@wrong("flat_target_mse", "sum for mean")
def summed(model, X, y):
    return ((model(X).flatten() - y) ** 2).sum()


@wrong("flat_target_mse", "no mean")
def each_loss(model, X, y):
    return (model(X).flatten() - y) ** 2


@wrong("flat_target_mse", "no square")
def absolute(model, X, y):
    return (model(X).flatten() - y).abs().mean()


@right("train_step")
def cleared_last(model, optimizer, loss_function, X, y):
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


@right("train_step")
def cleared_after_the_forward_pass(model, optimizer, loss_function, X, y):
    model.train()
    loss = loss_function(model(X), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return float(loss.detach())


@right("train_step")
def cleared_by_the_model(model, optimizer, loss_function, X, y):
    model.zero_grad(set_to_none=False)
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()
    return loss.item()


@right("train_step")
def cleared_twice(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(input=model.forward(X), target=y)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


@right("train_step")
def gradients_assigned(model, optimizer, loss_function, X, y):
    loss = loss_function(model(X), y)
    parameters = list(model.parameters())
    for p, g in zip(parameters, torch.autograd.grad(loss, parameters)):
        p.grad = g
    optimizer.step()
    return loss.item()


@right("train_step")
def with_a_closure(model, optimizer, loss_function, X, y):
    def closure():
        optimizer.zero_grad()
        loss = loss_function(model(X), y)
        loss.backward()
        return loss

    return optimizer.step(closure).item()


@wrong("train_step", "gradients never cleared")
def never_cleared(model, optimizer, loss_function, X, y):
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "gradients never cleared")
def clear_not_called(model, optimizer, loss_function, X, y):
    optimizer.zero_grad  # noqa: B018
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "cleared before the step")
def cleared_between(model, optimizer, loss_function, X, y):
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.zero_grad()
    optimizer.step()
    return loss.item()


@wrong("train_step", "cleared before the step")
def zeroed_between(model, optimizer, loss_function, X, y):
    loss = loss_function(model(X), y)
    loss.backward()
    model.zero_grad(set_to_none=False)
    optimizer.step()
    return loss.item()


@wrong("train_step", "step before backward")
def step_too_soon(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    optimizer.step()
    loss.backward()
    return loss.item()


@wrong("train_step", "step before backward")
def step_first(model, optimizer, loss_function, X, y):
    optimizer.step()
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    loss.backward()
    return loss.item()


@wrong("train_step", "step before backward")
def step_too_soon_and_cleared_last(model, optimizer, loss_function, X, y):
    loss = loss_function(model(X), y)
    optimizer.step()
    loss.backward()
    optimizer.zero_grad()
    return loss.item()


@wrong("train_step", "no step")
def never_steps(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    loss.backward()
    return loss.item()


@wrong("train_step", "no backward")
def never_goes_back(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    optimizer.step()
    return loss.item()


@wrong("train_step", "softmax before cross-entropy")
def softmax_first(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(F.softmax(model(X), dim=1), y)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "softmax before cross-entropy")
def softmax_for_classes(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    out = model(X)
    if out.shape[1] > 1:
        out = out.softmax(-1)
    loss = loss_function(out, y)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "broadcast target")
def squeezed_output(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(model(X).squeeze(), y)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "broadcast target")
def flattened_target(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(model(X), y.flatten())
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "targets first")
def swapped(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(y, model(X))
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "another loss")
def always_squared_error(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = F.mse_loss(model(X), y)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "trained in eval mode")
def in_eval_mode(model, optimizer, loss_function, X, y):
    model.eval()
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", "loss after the update")
def measured_again(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss_function(model(X), y).backward()
    optimizer.step()
    return loss_function(model(X), y).item()


@wrong("train_step", "tensor for a float")
def tensor_returned(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()
    return loss


@wrong("train_step", "no return")
def nothing_returned(model, optimizer, loss_function, X, y):
    optimizer.zero_grad()
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()


@right("held_out_loss")
def sums_of_batches(model, loader):
    mode = model.training
    model.eval()
    total = n = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y, reduction="sum").item()
            n += len(X)
    model.train(mode)
    return total / n


@right("held_out_loss")
def in_inference_mode(model, loader):
    mode = model.training
    model.eval()
    total = 0
    with torch.inference_mode():
        for X, y in loader:
            total += F.cross_entropy(model(X), y, reduction="sum").item()
    if mode:
        model.train()
    return total / sum(len(y) for X, y in loader)


@right("held_out_loss")
def all_at_once(model, loader):
    mode = model.training
    X, y = (torch.cat(parts) for parts in zip(*loader))
    with torch.no_grad():
        log_p = model.eval()(X).log_softmax(1)
    model.train(mode)
    return -log_p[range(len(y)), y].mean().item()


@wrong("held_out_loss", "dropout left on")
def only_no_grad(model, loader):
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y, reduction="sum").item()
    return total / len(loader.dataset)


@wrong("held_out_loss", "softmax before cross-entropy")
def probabilities(model, loader):
    mode = model.training
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(torch.softmax(model(X), 1), y).item() * len(X)
    model.train(mode)
    return total / len(loader.dataset)


@wrong("held_out_loss", "mean of the batch means")
def batch_means(model, loader):
    mode = model.training
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y).item()
    model.train(mode)
    return total / len(loader)


@wrong("held_out_loss", "divided twice")
def means_over_samples(model, loader):
    mode = model.training
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y).item()
    model.train(mode)
    return total / len(loader.dataset)


@wrong("held_out_loss", "divided by the batches")
def sums_over_batches(model, loader):
    mode = model.training
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y, reduction="sum").item()
    model.train(mode)
    return total / len(loader)


@wrong("held_out_loss", "mode not restored")
def left_in_eval(model, loader):
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y, reduction="sum").item()
    return total / len(loader.dataset)


@wrong("held_out_loss", "mode not restored")
def always_back_to_train(model, loader):
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y, reduction="sum").item()
    model.train()
    return total / len(loader.dataset)


@wrong("held_out_loss", "tape left on")
def only_eval(model, loader):
    mode = model.training
    model.eval()
    total = sum(F.cross_entropy(model(X), y).item() * len(y) for X, y in loader)
    model.train(mode)
    return total / len(loader.dataset)


@wrong("held_out_loss", "tensor for a float")
def total_as_tensor(model, loader):
    mode = model.training
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y) * len(y)
    model.train(mode)
    return total / len(loader.dataset)


@wrong("held_out_loss", "divided by the dataset's length")
def over_the_dataset(model, loader):
    mode = model.training
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in loader:
            total += F.cross_entropy(model(X), y, reduction="sum").item()
    model.train(mode)
    return total / len(loader.dataset)


@wrong("held_out_loss", "tape left off")
def autograd_never_enabled_again(model, loader):
    mode = model.training
    model.eval()
    torch.set_grad_enabled(False)
    losses = torch.cat([F.cross_entropy(model(X), y, reduction="none") for X, y in loader])
    model.train(mode)
    return losses.mean().item()


@wrong("train_step", None)
def first_group_cleared(model, optimizer, loss_function, X, y):
    for p in optimizer.param_groups[0]["params"]:
        p.grad = None
    loss = loss_function(model(X), y)
    loss.backward()
    optimizer.step()
    return loss.item()


EQUIVALENT_MUTANTS = {
    "flat_target_mse": {
        "A square has no sign.": [
            "return F.mse_loss(y, predictions)",
        ],
    },
    "train_step": {
        "The optimizer holds exactly the model's parameters.": [
            "model.zero_grad()",
        ],
    },
    "held_out_loss": {
        "Both start at zero.": [
            "samples, total = (0.0, 0)",
            "total, samples = (0, 0.0)",
        ],
        "X and y have the same length.": [
            "total += F.cross_entropy(model(X), y).item() * len(X)",
            "samples += len(X)",
        ],
    },
}
