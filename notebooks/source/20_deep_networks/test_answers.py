import math

import pytest

from tests.support.answers import right, wrong

torch = pytest.importorskip("torch")
nn = torch.nn


@right("he_initialise")
def with_the_library(layer):
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    nn.init.constant_(layer.bias, 0)
    return layer


@right("he_initialise")
def through_data(layer):
    layer.weight.data.normal_(0, math.sqrt(2 / layer.in_features))
    layer.bias.data.zero_()


@right("he_initialise")
def new_parameters(layer):
    m, n = layer.weight.shape
    layer.weight = nn.Parameter(torch.randn(n, m).T * math.sqrt(2 / n))
    layer.bias = nn.Parameter(torch.zeros(m))


@wrong("he_initialise", "changed while tracked")
def tracked(layer):
    layer.weight.normal_(0, math.sqrt(2 / layer.in_features))
    layer.bias.zero_()


@wrong("he_initialise", "parameter replaced by a tensor")
def assigned(layer):
    layer.weight = torch.randn_like(layer.weight) * math.sqrt(2 / layer.in_features)


@wrong("he_initialise", "weights unchanged")
def only_returned(layer):
    return torch.randn_like(layer.weight) * math.sqrt(2 / layer.in_features)


@wrong("he_initialise", "fan-out for fan-in")
def by_rows(layer):
    layer.weight.data.normal_(0, math.sqrt(2 / len(layer.weight)))
    layer.bias.data.zero_()


@wrong("he_initialise", "variance for deviation")
def rootless(layer):
    layer.weight.data.normal_(0, 2 / layer.in_features)
    layer.bias.data.zero_()


@wrong("he_initialise", "Xavier for He")
def xavier(layer):
    nn.init.xavier_normal_(layer.weight)
    nn.init.zeros_(layer.bias)


@wrong("he_initialise", "2 outside the root")
def two_outside(layer):
    layer.weight.data.normal_(0, 2 / math.sqrt(layer.in_features))
    layer.bias.data.zero_()


@wrong("he_initialise", "fixed width")
def copied(layer):
    layer.weight.data.normal_(0, 0.177)
    layer.bias.data.zero_()


@wrong("he_initialise", "biases left")
def weights_only(layer):
    nn.init.kaiming_normal_(layer.weight)


@wrong("he_initialise", "not normal")
def uniform(layer):
    nn.init.kaiming_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)


@right("layer_norm")
def with_var(h, gain, shift):
    mean = h.mean(-1, keepdim=True)
    var = h.var(-1, correction=0, keepdim=True)
    z = (h - mean) / (var + 1e-5).sqrt()
    return z * gain + shift


@right("layer_norm")
def row_by_row(h, gain, shift):
    rows = [(r - r.mean()) * torch.rsqrt(r.var(unbiased=False) + 1e-5) for r in h]
    return shift + gain * torch.stack(rows)


@right("layer_norm")
def by_moments(h, gain, shift):
    mean = h.mean(axis=1)[:, None]
    var = (h**2).mean(axis=1)[:, None] - mean**2
    z = (h - mean) / (var + 1e-5).sqrt()
    return z * gain + shift


@wrong("layer_norm", "across the batch")
def by_columns(h, gain, shift):
    mean = h.mean(0)
    var = h.var(0, correction=0)
    z = (h - mean) / (var + 1e-5).sqrt()
    return z * gain + shift


@wrong("layer_norm", "whole table at once")
def all_at_once(h, gain, shift):
    mean = h.mean()
    var = h.var(correction=0)
    z = (h - mean) / (var + 1e-5).sqrt()
    return z * gain + shift


@wrong("layer_norm", "keepdim left out")
def flat_means(h, gain, shift):
    mean = h.mean(1)
    var = ((h - mean) ** 2).mean(1)
    z = (h - mean) / (var + 1e-5).sqrt()
    return z * gain + shift


@wrong("layer_norm", "keepdim left out")
def flat_means_and_var(h, gain, shift):
    mean = h.mean(1)
    var = h.var(1, correction=0)
    z = (h - mean) / (var + 1e-5).sqrt()
    return z * gain + shift


@wrong("layer_norm", "divided by n - 1")
def unbiased(h, gain, shift):
    mean = h.mean(-1, keepdim=True)
    var = h.var(-1, keepdim=True)
    z = (h - mean) / (var + 1e-5).sqrt()
    return z * gain + shift


@wrong("layer_norm", "no root")
def by_variance(h, gain, shift):
    mean = h.mean(-1, keepdim=True)
    var = h.var(-1, correction=0, keepdim=True)
    z = (h - mean) / (var + 1e-5)
    return z * gain + shift


@wrong("layer_norm", "mean not subtracted")
def rms_norm(h, gain, shift):
    mean = 0
    var = (h**2).mean(-1, keepdim=True)
    z = (h - mean) / (var + 1e-5).sqrt()
    return z * gain + shift


@wrong("layer_norm", "epsilon outside the root")
def as_in_adam(h, gain, shift):
    mean = h.mean(-1, keepdim=True)
    var = h.var(-1, correction=0, keepdim=True)
    z = (h - mean) / (var.sqrt() + 1e-5)
    return z * gain + shift


@wrong("layer_norm", "no epsilon")
def unguarded(h, gain, shift):
    mean = h.mean(-1, keepdim=True)
    var = h.var(-1, correction=0, keepdim=True)
    z = (h - mean) / var.sqrt()
    return z * gain + shift


@wrong("layer_norm", "gain or shift left out")
def bare(h, gain, shift):
    mean = h.mean(-1, keepdim=True)
    var = h.var(-1, correction=0, keepdim=True)
    z = (h - mean) / (var + 1e-5).sqrt()
    return z


@wrong("layer_norm", "shift before gain")
def shifted_first(h, gain, shift):
    mean = h.mean(-1, keepdim=True)
    var = h.var(-1, correction=0, keepdim=True)
    z = (h - mean) / (var + 1e-5).sqrt()
    return (z + shift) * gain


@wrong("layer_norm", "not your own")
def from_the_library(h, gain, shift):
    return nn.functional.layer_norm(h, gain.shape, gain, shift)


@right("rescale_layers")
def as_it_goes(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean() ** 0.5
            layer.weight.data /= size
        X = layer(X)


@right("rescale_layers")
def by_prefixes(model, X):
    with torch.no_grad():
        for i in range(len(model)):
            if hasattr(model[i], "weight"):
                out = model[: i + 1](X)
                model[i].weight.mul_(math.sqrt(out.numel()) / out.norm())
    return model


@wrong("rescale_layers", "changed while tracked")
def tracked_division(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean() ** 0.5
            layer.weight /= size
        X = layer(X)


@wrong("rescale_layers", "parameter replaced by a tensor")
def assigned_quotient(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean() ** 0.5
            layer.weight = layer.weight / size
        X = layer(X)


@wrong("rescale_layers", "weights unchanged")
def output_only(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean() ** 0.5
            out = out / size
        X = out


@wrong("rescale_layers", "old output passed on")
def stale(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean() ** 0.5
            layer.weight.data /= size
        X = out


@wrong("rescale_layers", "bends skipped")
def linear_only(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean() ** 0.5
            layer.weight.data /= size
            X = layer(X)


@wrong("rescale_layers", "batch not passed on")
def always_the_input(model, X):
    for layer in model:
        if isinstance(layer, nn.Linear):
            layer.weight.data /= (layer(X).detach() ** 2).mean() ** 0.5


@wrong("rescale_layers", "no root")
def by_mean_square(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean()
            layer.weight.data /= size
        X = layer(X)


@wrong("rescale_layers", "deviation for size")
def by_std(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = out.std()
            layer.weight.data /= size
        X = layer(X)


@wrong("rescale_layers", "length for size")
def by_norm(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = out.norm()
            layer.weight.data /= size
        X = layer(X)


@wrong("rescale_layers", "input measured")
def by_input(model, X):
    for layer in model:
        if isinstance(layer, nn.Linear):
            layer.weight.data /= (X**2).mean() ** 0.5
        X = layer(X).detach()


@wrong("rescale_layers", "multiplied for divided")
def multiplied(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean() ** 0.5
            layer.weight.data *= size
        X = layer(X)


@wrong("rescale_layers", "more than a rescaling")
def unit_by_unit(model, X):
    for layer in model:
        out = layer(X).detach()
        if isinstance(layer, nn.Linear):
            size = (out**2).mean(0)[:, None] ** 0.5
            layer.weight.data /= size
        X = layer(X)


@wrong("he_initialise", None)
def bias_counted_as_an_input(layer):
    layer.weight.data.normal_(0, math.sqrt(2 / (layer.in_features + 1)))
    layer.bias.data.zero_()


@wrong("rescale_layers", None)
def only_enlarges(model, X):
    for layer in model:
        if isinstance(layer, nn.Linear):
            layer.weight.data /= min(1, (layer(X).detach() ** 2).mean() ** 0.5)
        X = layer(X)
