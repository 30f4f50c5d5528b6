# %% [markdown] slide="new"
# # 19 · The same loop in PyTorch
#
# You have written a gradient, a tape, mini-batches, a schedule and Adam. People who train networks for a living write none of these: they call a library, most often **PyTorch**. Its training loop is five lines long, and beginners copy it like a spell. **What does each line do, and what happens if it is left out?**
#
# By the end of this lesson you will be able to
#
# - write a PyTorch training loop from memory, and match each line to something that you built;
# - avoid its three quiet traps: old gradients, a wrong shape and a wrong mode;
# - stop a run, save it, and resume it to exactly the same result.
#
# *About 50 minutes.*

# %% needs="torch"

# %%
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import gdlib as gd

plt.style.use(gd.style.RC)
torch.set_num_threads(1)  # models this small gain nothing from more

# %% [markdown] slide="new"
# ## Tensors and autograd
#
# A **tensor** is PyTorch's array. Shapes, indexing, `@` and broadcasting work as in NumPy. What is new is that a tensor marked `requires_grad` has everything that is done to it recorded on [lesson 14](14_backpropagation.ipynb)'s tape, which PyTorch calls **autograd**. Here is the running example.

# %% slide="same"
x = torch.tensor([1.0, 2.0, 3.0])
y = torch.tensor([2.0, 4.0, 6.0])
w = torch.tensor(1.0, requires_grad=True)

cost = ((w * x - y) ** 2).mean()  # the forward pass, onto the tape
cost.backward()  # the backward pass, which leaves the slope in w.grad
print(f"At w = 1 the cost is {cost.item():.3f} and its slope is {w.grad.item():.3f}.")

# %% [markdown]
# These are the numbers of [lesson 3](03_batch_gradient_descent.ipynb), and nobody derived a slope. The method `.item()` takes the plain Python number out of a tensor that holds just one.
#
# Now for lesson 3's loop. The update is no part of the cost, so it must stay off the tape: `torch.no_grad()` pauses the recording. It changes `w` in place, with `-=`, so that `w` remains the tensor that we marked.

# %% slide="new"
for _epoch in range(100):
    w.grad = None  # forget the last slope
    cost = ((w * x - y) ** 2).mean()
    cost.backward()
    with torch.no_grad():
        w -= 0.01 * w.grad

print(f"After training, w = {w.item():.4f}, and it predicts {4 * w.item():.3f} for x = 4.")

# %% [markdown] slide="new"
# ## Three calls
#
# An **optimizer** from `torch.optim` is handed the parameters once, and looks after them from then on. Each update then takes three calls:
#
# | Call | Stands for | Touches |
# |---|---|---|
# | `optimizer.zero_grad()` | `w.grad = None` | only `.grad` |
# | `cost.backward()` | the backward pass | only `.grad` |
# | `optimizer.step()` | `w -= lr * w.grad` | reads `.grad`, and changes `w` |
#
# The optimizer never sees the cost. All that it learns, it finds in `.grad`.

# %% [markdown]
# The next function makes the calls in any order that we name, so that we can experiment. PyTorch calls plain descent `SGD`, whatever the size of the batch.


# %% slide="new"
def run_in_order(calls):
    w = torch.tensor(1.0, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.01)
    actions = {
        "zero_grad": optimizer.zero_grad,
        "backward": lambda: ((w * x - y) ** 2).mean().backward(),  # with its forward pass
        "step": optimizer.step,
        "nothing": lambda: None,
    }
    path = [w.item()]
    for _epoch in range(100):
        for call in calls:
            actions[call]()
        path.append(w.item())
    return path


print(f"In the usual order, w = {run_in_order(['zero_grad', 'backward', 'step'])[-1]:.4f}.")


# %% [markdown] slide="new" tags=["prediction"]
# `backward` does not replace what is in `.grad`. Like our own tape, it *adds* to it. We leave out `zero_grad`, and make 100 updates from $w = 1$. What does $w$ do?
#
# - [ ] It reaches 2 sooner, and stays there.
#   It does get there sooner. But on arrival `.grad` holds the sum of all the slopes on the way, and that is far from zero.
# - [x] It swings to and fro across 2, and never settles.
#   The sum of past slopes carries it through the bottom, and shrinks only as it climbs the other side.
# - [ ] It runs off to infinity, since the sum in .grad can only grow.
#   Past the bottom the slopes have the other sign, and they begin to cancel the earlier ones.
# - [ ] PyTorch stops with an error.
#   Adding to an old gradient is allowed, and sometimes wanted. You get no warning.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Change the first call to *nothing*, and test your prediction.
# 2. Try *backward*, *zero_grad*, *step*. Then try *zero_grad*, *step*, *backward*.
# 3. Three of the six orders of the three calls work. Find them. What do they share?


# %% slide="same"
def draw_target(ax):
    ax.axhline(2, **gd.style.GUIDE, label="the minimum")


CALLS = ["zero_grad", "backward", "step", "nothing"]


@gd.lab(
    gd.Panel(
        lambda ax, path: ax.plot(path, label="w"),
        backdrop=draw_target,
        xlabel="epoch",
        ylabel="w",
        xlim=(0, 100),
        ylim=(0.5, 3.5),
    ),
    status=lambda path: f"After 100 epochs, w = {path[-1]:.3f}.",
    first=gd.choice(CALLS, value="zero_grad"),
    second=gd.choice(CALLS, value="backward"),
    third=gd.choice(CALLS, value="step"),
)
def three_calls(first, second, third):
    return run_in_order([first, second, third])


# %% [markdown]
# A loop is a circle, so it hardly matters which call is written first. The orders that fail are those in which `zero_grad` comes after `backward` and before the next `step`. The optimizer then finds no gradient, skips the parameter, and says nothing. (With `step` first, each pass uses the gradient of the pass before, and the last gradient is wasted. Nobody writes it so on purpose.)
#
# Without `zero_grad`, `.grad` obeys $v \leftarrow v + g$, and the step is $-\alpha v$. That is the momentum of [lesson 11](11_momentum.ipynb) with $\beta = 1$: a ball with no friction.
#
# **Why does PyTorch add at all?** The gradient of a sum is the sum of the gradients. So you may call `backward` on one part of a cost after another, and step once. [Lesson 21](21_training_a_language_model.ipynb) uses that for a batch too large for the memory. Only you know where one update ends, so you do the clearing.

# %% [markdown] slide="new"
# ## A model is a module
#
# A **module** (`nn.Module`) holds parameters, already marked `requires_grad`, and is called like a function. `nn.Linear(1, 1)` is the line $\hat y = b + wx$: one feature in, one number out. It fits lesson 3's penguins. `F` is the usual short name for `torch.nn.functional`, which holds the losses.

# %% slide="same"
flipper, mass = (torch.tensor(a, dtype=torch.float32).reshape(-1, 1) for a in gd.data.penguins())

torch.manual_seed(0)  # a module starts from random numbers
line = nn.Linear(1, 1)
optimizer = torch.optim.SGD(line.parameters(), lr=0.1)
for _epoch in range(200):
    optimizer.zero_grad()
    loss = F.mse_loss(line(flipper), mass)
    loss.backward()
    optimizer.step()

print(f"b = {line.bias.item():.2f}, w = {line.weight.item():.2f}, cost {loss.item():.4f}")

# %% [markdown]
# It is the same line again: 3.66 kg, and 0.50 kg for each further centimetre. PyTorch's users say **loss** for a batch's mean loss, which we have called the cost, and from here on so will we. We keep *cost* for the mean over all the data.
#
# We made both arrays into columns, and that matters. A module takes a row for each sample and gives a row for each sample, so its output here has the shape `(342, 1)`. See what a flat target does to it:

# %% slide="new"
print("column minus column:", tuple((line(flipper) - mass).shape))
print("column minus flat:  ", tuple((line(flipper) - mass.flatten()).shape))

# %% [markdown] slide="same"
# Broadcasting has compared every prediction with *every* penguin's mass. The mean of that table is still one number, so training goes ahead, on the wrong problem. `F.mse_loss` prints a warning, and a loss of your own prints none. **Give the predictions and the targets of a squared error the same shape.**

# %% [markdown]
# ### Exercise 1: a flat target
#
# `model(X)` has the shape `(N, 1)`, and the tensor `y` has the shape `(N,)`. Return their mean squared error, as a tensor on which the caller can call `backward`.

# %% exercise="flat_target_mse"

# %% [markdown] slide="new"
# ## The optimizers are yours
#
# | You wrote | PyTorch's is |
# |---|---|
# | descent (lesson 3) | `SGD(parameters, lr)` |
# | momentum (lesson 11) | `SGD(parameters, lr, momentum=0.9)` |
# | Adam (lesson 12) | `Adam(parameters, lr)` |
# | AdamW (lesson 18) | `AdamW(parameters, lr, weight_decay=0.01)` |

# %% [markdown] slide="new"
# We need not take that on trust. Here are both Adams on the running example.

# %% slide="same"
w = torch.tensor(1.0, dtype=torch.float64, requires_grad=True)
optimizer = torch.optim.Adam([w], lr=0.01)
for _epoch in range(100):
    optimizer.zero_grad()
    ((w * x.double() - y.double()) ** 2).mean().backward()
    optimizer.step()

bowl = gd.LeastSquares(*gd.data.running_example(), intercept=False)
ours = gd.descend(bowl, start=1, lr=0.01, steps=100, optimizer=gd.adam)
print(f"PyTorch's Adam: {w.item():.9f}\nour Adam:       {ours.theta[0]:.9f}")

# %% [markdown] slide="new"
# ### Seven digits
#
# To get nine decimal places we had to ask for `float64`, which is NumPy's usual type. PyTorch's is **float32**. It takes half the memory and is quicker, but keeps about 7 significant digits where float64 keeps 16.

# %% slide="same"
for dtype in [torch.float32, torch.float64]:
    one = torch.tensor(1.0, dtype=dtype)
    print(f"In {dtype}, 1 + 1e-8 is {(one + 1e-8).item():.8f}")

# %% [markdown]
# The noise of a mini-batch is far larger than that rounding, so training rarely minds. You will notice it in three places:
#
# - An update much smaller than a ten-millionth of its weight is rounded away.
# - Finite differences subtract two nearly equal costs, so check gradients in float64, as `torch.autograd.gradcheck` expects.
# - A tensor made from a NumPy array keeps its float64, and a float32 module refuses it with an error about `dtype`. Convert the data, as we did for the penguins.
#
# ### Exercise 2: one training step
#
# Make one update of `model` on the batch `X`, `y`, and return the batch's loss from before the update, as a Python float. `loss_function(outputs, targets)` is a function such as `F.mse_loss`, and `y` already has the shape that it expects. Your function will be called again and again. Write it without looking back.

# %% exercise="train_step"

# %% [markdown] slide="new"
# ## Reading handwriting again
#
# To make a module of your own, create its layers in `__init__`, and say in `forward` how they are used. Calling the module runs `forward`, and `parameters()` finds the weights of every layer that you stored on `self`. Here is lesson 14's network.


# %% slide="same"
class DigitReader(nn.Module):
    def __init__(self):
        super().__init__()  # every module begins so
        self.hidden = nn.Linear(64, 32)
        self.dropout = nn.Dropout(0.2)
        self.output = nn.Linear(32, 10)

    def forward(self, X):
        H = torch.tanh(self.hidden(X))
        return self.output(self.dropout(H))


# %%
for name, parameter in DigitReader().named_parameters():
    print(f"{name:14} {tuple(parameter.shape)}")

# %% [markdown]
# If classes are new to you: `DigitReader()` builds an object and runs `__init__` on it, and `self` is that object. For a plain chain of layers, `nn.Sequential(first, second, ...)` saves writing a class. PyTorch stores a row of weights for each unit, so its matrices are the transposes of lesson 14's.
#
# The network ends with scores, which are called **logits**, and has no softmax. **`F.cross_entropy` takes the logits, and does the softmax itself**, in the way that cannot overflow. Its targets are the class numbers, as a flat tensor of integers.
#
# One layer is new. **Dropout** sets each hidden value to zero with probability 0.2, afresh at every call, and divides the others by 0.8 to keep their mean. The network cannot lean on any one unit, which works against overfitting, as the penalties of [lesson 18](18_penalties_and_constraints.ipynb) did.

# %% [markdown] slide="new"
# A **`DataLoader`** makes the mini-batches of [lesson 6](06_mini_batches.ipynb): each loop over it is one epoch, in a new order, with a short last batch. A **scheduler** changes the optimizer's rate, as in [lesson 7](07_learning_rate.ipynb). `LambdaLR` multiplies the first rate by any function of the step, and ours halves it every 60 updates.

# %% slide="same"
images, digits = gd.data.digits()
order = np.random.default_rng(0).permutation(len(digits))
images, digits = torch.tensor(images[order], dtype=torch.float32), torch.tensor(digits[order])
X_held, y_held = images[:450], digits[:450]
loader = DataLoader(TensorDataset(images[450:], digits[450:]), batch_size=64, shuffle=True)


def set_up():
    model = DigitReader()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 0.5 ** (step / 60))
    return model, optimizer, scheduler


# %% [markdown] slide="new"
# This is the loop that you will meet everywhere. It yields the loss after each update, so that we can watch.


# %% slide="same"
def train(model, optimizer, scheduler, epochs):
    model.train()
    for _epoch in range(epochs):
        for X, y in loader:
            optimizer.zero_grad()
            loss = F.cross_entropy(model(X), y)
            loss.backward()
            optimizer.step()
            scheduler.step()  # after the optimizer, or the first rate is skipped
            yield loss.item()


# %% slide="same"
torch.manual_seed(0)
model, optimizer, scheduler = set_up()
losses = list(train(model, optimizer, scheduler, epochs=8))
print(f"{len(losses)} updates, and the rate is now {scheduler.get_last_lr()[0]:.4f}.")

# %% [markdown]
# We keep `loss.item()`, and not `loss`, because the tensor holds on to its piece of the tape. Our scheduler counts updates. Others are meant to be stepped once an epoch, so check which yours expects.

# %% [markdown] slide="new" tags=["prediction"]
# Training is over. Straight away we show the network one picture twice, inside `torch.no_grad()`. How do its two sets of probabilities compare?
#
# - [ ] They are equal, since the optimizer has made no step.
#   The weights do not change. But one of the layers does more than apply weights.
# - [ ] They are equal, since no_grad turns training off.
#   It turns off the tape, and nothing else. The layers do not know about it.
# - [x] They differ.
#   Nobody has told the dropout layer that training is over, so it goes on silencing units at random.

# %% [markdown] slide="new"
# **Try it.** This is a held-out digit that the network finds hard. All the questions are asked inside `torch.no_grad()`.
#
# 1. Ask 2 times, and then 30 times.
# 2. Change the mode to *eval*.

# %% slide="same"
model.eval()
with torch.no_grad():
    hard = model(X_held).softmax(dim=1).amax(dim=1).argsort()[10]
model.train()


def draw_hard_digit(ax):
    ax.imshow(X_held[hard].reshape(8, 8).numpy(), cmap="gray_r")
    ax.set(title=f"true digit: {y_held[hard]}", xticks=[], yticks=[])


def draw_replies(ax, replies):
    ax.plot(np.tile(range(10), len(replies)), replies.ravel(), "_", markersize=18, mew=2)


@gd.lab(
    gd.Panel(lambda ax, replies: None, backdrop=draw_hard_digit),
    gd.Panel(
        draw_replies,
        xlabel="digit",
        ylabel="probability",
        xticks=range(10),
        xlim=(-0.6, 9.6),
        ylim=(-0.03, 1),
    ),
    status=lambda replies: (
        f"Questions: {len(replies)}. Different replies: {len(np.unique(replies, axis=0))}."
    ),
    times=gd.value_slider([1, 2, 5, 10, 30], value=1, label="times asked"),
    mode=gd.choice(["train", "eval"]),
)
def ask_again(times, mode):
    torch.manual_seed(0)
    model.train(mode == "train")
    with torch.no_grad():
        return np.array([model(X_held[hard]).softmax(dim=0).numpy() for _ in range(times)])


# %% [markdown] slide="new"
# ### Two modes, and two switches
#
# | Switch | Turns off | If you forget it |
# |---|---|---|
# | `model.eval()` | dropout, and other behaviour meant for training | the results are noisy, and worse |
# | `torch.no_grad()` | the tape | the same results take more memory |
#
# **To measure a model, use both.** Call `model.train()` before you train again. It trains nothing: it only sets the mode back, which you can read in `model.training`.

# %% slide="same" tags=["timed"]
model.eval()
with torch.no_grad():
    accuracy = (model(X_held).argmax(dim=1) == y_held).float().mean().item()
print(f"It reads {accuracy:.0%} of the held-out digits correctly.")

# %% [markdown]
# Your figure may differ from a neighbour's by a point or so. A seed makes a run repeatable on one machine, but PyTorch does not promise the same numbers on another processor, or in another version.

# %% [markdown] slide="new"
# ## Stopping and resuming
#
# A long run will be interrupted sooner or later, so it saves a **checkpoint** now and then. The model, the optimizer and the scheduler each have a `state_dict()`: a dictionary of their numbers. We train for 4 epochs of the 8, and save.

# %% slide="same"
folder = tempfile.TemporaryDirectory()  # for a real run, choose a folder that lasts
file = Path(folder.name) / "checkpoint.pt"

torch.manual_seed(0)
parts = dict(zip(["model", "optimizer", "scheduler"], set_up()))
first_half = list(train(**parts, epochs=4))

checkpoint = {name: part.state_dict() for name, part in parts.items()}
checkpoint["random state"] = torch.get_rng_state()  # it decides the shuffles and the dropout
torch.save(checkpoint, file)

# %% [markdown] slide="new"
# To resume, build everything as before, and pour the numbers back in. `forget` lets us leave one part out, to see what it was for.


# %% slide="same"
def resume(forget=None):
    parts = dict(zip(["model", "optimizer", "scheduler"], set_up()))
    checkpoint = torch.load(file, weights_only=True)  # numbers only: run no code from the file
    for name, part in parts.items():
        if name != forget:
            part.load_state_dict(checkpoint[name])
    if forget != "random state":
        torch.set_rng_state(checkpoint["random state"])
    return parts


# %% [markdown] slide="new" tags=["prediction"]
# A common shortcut is to save no optimizer, and make a new Adam on resuming. How long are its first few updates, beside those of a run that never stopped?
#
# - [x] Longer.
#   A new Adam has seen one gradient, so $\hat m/\sqrt{\hat v}$ is ±1 and every weight moves by the whole rate. In the old one, noisy gradients had largely cancelled in $m$.
# - [ ] The same, since the weights and the gradients are the same.
#   That would hold for plain descent. Adam's step also depends on its two running averages.
# - [ ] Shorter, since its averages start again from zero.
#   They do, but the bias correction of lesson 12 makes up for exactly that.

# %% [markdown] slide="new"
# **Try it.** The grey run never stopped.
#
# 1. Press **Resume**, forgetting nothing. How close do the two runs end?
# 2. Forget the *optimizer*, and resume. Then try the *scheduler*, and the *random state*.


# %% slide="same"
def flat_weights(model):
    return nn.utils.parameters_to_vector(model.parameters()).detach()


def watch(parts, epochs):
    """Each update's loss and length, and the weights after it."""
    before = flat_weights(parts["model"])
    for loss in train(**parts, epochs=epochs):
        after = flat_weights(parts["model"])
        yield loss, (after - before).norm().item(), after
        before = after


torch.manual_seed(0)
unbroken = list(watch(dict(zip(parts, set_up())), epochs=8))
HALF = len(first_half)


def resumed_panel(column, **settings):
    def backdrop(ax):
        ax.plot([row[column] for row in unbroken], color="silver", lw=4, label="never stopped")
        ax.axvline(HALF - 0.5, **gd.style.GUIDE)

    def draw(ax, visit):
        _forget, rows = visit
        ax.plot(HALF + np.arange(len(rows)), [row[column] for row in rows], lw=1.3, label="resumed")

    return gd.Panel(draw, backdrop=backdrop, xlabel="update", yscale="log", **settings)


def resumed_report(visit):
    forget, rows = visit
    if not rows:
        return f"The checkpoint was saved after update {HALF}. To forget: {forget}. Press Resume."
    gap = (rows[-1][2] - unbroken[HALF + len(rows) - 1][2]).abs().max().item()
    found = f"differ by up to {gap:.2g}" if gap else "are identical, to the last bit"
    return f"After update {HALF + len(rows)}, the weights of the two runs {found}."


@gd.lab(
    resumed_panel(0, ylabel="loss of the batch", ylim=(0.01, 4)),
    resumed_panel(1, ylabel="length of the update", ylim=(0.01, 3)),
    status=resumed_report,
    forget=gd.choice(["nothing", "optimizer", "scheduler", "random state"]),
    pressed=gd.button("Resume"),
)
def resuming(forget, pressed):
    return forget, list(watch(resume(forget), epochs=4)) if pressed else []


# %% [markdown]
# With all four parts, the resumed run is the unbroken one, to the last bit. A new optimizer gives the weights a jolt. (Its very first step is the worst, since it also has the old, large rate until the scheduler next steps.) A new scheduler goes back to the first rate. Other random numbers do no harm, but they make it another run, which is a nuisance when you are trying to repeat a failure.
#
# This small network shrugs all three off. A large one can take long to recover from a jolt, so **save the optimizer and the scheduler with the weights**. We stopped between two epochs; to resume within one, you would also need your place in the data.
#
# ### With a pencil
#
# Take $J(w) = (w - 3)^2$, with $w = 0$ and $\alpha = 0.25$, as in lesson 3. This time the loop calls `backward` and `step`, and never `zero_grad`. What are `w.grad` and `w` after each of the first three passes?
#
# <details><summary>Answer</summary>
#
# The slope is $2(w - 3)$. The first pass finds −6, and moves $w$ to 1.5. The second finds −3, so `w.grad` is −9, and $w$ goes to 3.75: past the minimum. The third finds 1.5, which should turn it back. But `w.grad` is still −7.5, so $w$ goes on to 5.625.
#
# </details>
#
# ### Exercise 3, a challenge: measure without disturbing
#
# `model` gives logits, and `loader` gives batches `X, y`, which need not be of one size. Return the mean cross-entropy over all the *samples* in those batches, as a float. Measure it with both switches set, and leave the model in the mode in which you found it, so that the function can be called in the middle of training.

# %% exercise="held_out_loss"

# %% [markdown] slide="new"
# ## Recap
#
# - `backward` adds to `.grad`, `step` reads it, and `zero_grad` clears it. Never clear between the first two.
# - Modules, loaders, optimizers and schedulers are things that you have built, under other names.
# - A squared error needs equal shapes, and `cross_entropy` needs logits.
# - Measure with `model.eval()` and `torch.no_grad()`.
# - A checkpoint holds the model, the optimizer, the scheduler and the random state.

# %% [markdown]
# On a graphics card (a GPU) the loop is the same. You move the model once, with `model.to("cuda")`, and each batch as it comes, with `X.to("cuda")`.
#
# ### Read next
#
# - The PyTorch tutorial [Learn the Basics](https://docs.pytorch.org/tutorials/beginner/basics/intro.html), which takes the same road with larger pictures.
# - PyTorch's note on [reproducibility](https://docs.pytorch.org/docs/stable/notes/randomness.html): what a seed does and does not fix.
# - Adam Paszke and others, *PyTorch: An Imperative Style, High-Performance Deep Learning Library* (2019), on why it is built as it is.

# %% [markdown]
# Another layer now costs us one line. [20 · Deep networks](20_deep_networks.ipynb) stacks a great many, and shows what it takes to train them.

# %%
gd.exercises.progress("flat_target_mse", "train_step", "held_out_loss")
