# %% [markdown] slide="new"
# # 22 · The network clinic
#
# In [lesson 15](15_training_clinic.ipynb), most of the patients had a bad setting. A PyTorch script has a second way to go wrong: a slip in the code that raises no error. The script runs, the loss may even fall, and the model is worse than it should be. **How do you catch a bug that does not crash?**
#
# By the end of this lesson you will be able to
#
# - write the quick checks that every new training script should pass;
# - use them to find nine faults that raise no error;
# - say what a loss curve can tell you, and what it cannot.
#
# *About 50 minutes, and about 15 minutes more for the challenge.*

# %% needs="torch"

# %%
import math
import warnings
from functools import cache
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

import gdlib as gd

plt.style.use(gd.style.RC)
torch.set_num_threads(1)  # models this small gain nothing from more

# %% [markdown] slide="new"
# ## A healthy script
#
# We begin with a correct script, to compare the faulty ones with. It has two familiar tasks: read a digit, and tell a penguin's mass from three of its measurements. Each notes the loss of the best constant answer, which we call *guessing*.


# %%
def make_task(name, X, y, outputs, guessing):
    order = np.random.default_rng(0).permutation(len(y))
    X, y, cut = torch.tensor(X[order], dtype=torch.float32), y[order], len(y) // 4
    data = {"X": X[cut:], "y": y[cut:], "X_valid": X[:cut], "y_valid": y[:cut]}
    return SimpleNamespace(name=name, outputs=outputs, guessing=guessing, **data)


images, labels = gd.data.digits()
DIGITS = make_task("digits", images, torch.tensor(labels), outputs=10, guessing=math.log(10))

table = gd.data.penguin_table()
columns = ["flipper_length_mm", "bill_length_mm", "bill_depth_mm", "body_mass_g"]
measured = np.column_stack([table[name] for name in columns])
measured = gd.Scaler(measured)(measured)  # the mass too, so that guessing scores 1
mass = torch.tensor(measured[:, 3], dtype=torch.float32)
PENGUINS = make_task("penguins", measured[:, :3], mass, outputs=1, guessing=1.0)


def make_network(task):
    return nn.Sequential(
        nn.Linear(task.X.shape[1], 64),
        nn.ReLU(),
        nn.Linear(64, 64),
        nn.ReLU(),
        nn.Dropout(0.2),
        nn.Linear(64, task.outputs),
    )


# %% [markdown]
# The script is [lesson 19](19_the_same_loop_in_pytorch.ipynb)'s loop, cut into the methods of a class so that we can call each by itself. (`.squeeze(1)` turns the column of predictions into a flat tensor, like the targets.) Read it well: every patient in this clinic is this script, with its own rate and at most one fault.


# %%
class Script:
    def __init__(self, task, lr=0.01):
        torch.manual_seed(0)
        self.task = task
        self.model = make_network(task)
        self.optimizer = torch.optim.Adam(self.model.parameters(), lr)

    def loss(self, X, y):
        if self.task is PENGUINS:
            return F.mse_loss(self.model(X).squeeze(1), y)
        return F.cross_entropy(self.model(X), y)

    def step(self, X, y):
        self.optimizer.zero_grad()
        loss = self.loss(X, y)
        loss.backward()
        self.optimizer.step()
        return loss.item()

    @torch.no_grad()
    def validate(self):
        self.model.eval()
        loss = self.loss(self.task.X_valid, self.task.y_valid).item()
        self.model.train()
        return loss

    def run(self, steps=500):
        losses, validation = [], []
        for step in range(1, steps + 1):
            rows = torch.randint(len(self.task.y), (64,))
            losses.append(self.step(self.task.X[rows], self.task.y[rows]))
            if step % 20 == 0:
                validation.append(self.validate())
        return losses, validation


# %%
healthy = {task.name: Script(task).run() for task in [DIGITS, PENGUINS]}


# %% slide="same"
def draw_run(ax, losses, validation, guessing):
    ax.plot(range(1, 501), losses, linewidth=0.8, label="training")
    ax.plot(range(20, 501, 20), validation, "^-", markersize=4, linewidth=1.3, label="validation")
    ax.plot([0, 500], [guessing] * 2, **gd.style.GUIDE, label="guessing")


figure, axes = plt.subplots(1, 2, figsize=(9, 3.2))
for ax, task in zip(axes, [DIGITS, PENGUINS]):
    draw_run(ax, *healthy[task.name], task.guessing)
    ax.set(title=task.name, xlabel="step", ylabel="loss (log scale)", yscale="log")
    ax.yaxis.set_major_formatter("{x:g}")
axes[0].legend(loc="lower left")
plt.show()

# %% [markdown] slide="new"
# ## First check: the loss at the start
#
# A check is a question whose right answer you know in advance. Here is the cheapest. A new network has small weights, so its outputs are near zero. What should its loss be?
#
# - With $k$ classes, equal logits give each class the probability $1/k$. The cross-entropy is $\ln k$: for the digits, 2.30.
# - With a squared error, every prediction is about 0, so the loss is about the mean of $y^2$.

# %% slide="same"
for task in [DIGITS, PENGUINS]:
    print(f"{task.name:9} first loss {Script(task).validate():.1f}")

# %% [markdown]
# A first loss far *above* this means that the network starts out sure of itself, and wrong: its weights or its inputs are too large, or the loss is a sum where you meant a mean. One far *below* it would mean that the network knows the answers before it has learnt anything, so look for a slip in the loss.
#
# ### Exercise 1: what to expect
#
# A network gives `outputs` numbers for each sample, and they are all zero. Return its loss. If the tensor `y` holds integers, they are class numbers, and the loss is the cross-entropy. If `y.is_floating_point()`, it is the mean squared error. The tensor is just one batch, so some classes may be missing from it.

# %% exercise="expected_first_loss"

# %% [markdown] slide="new"
# ## Second check: gradients and movement
#
# Learning is a chain with two links, and either can break in silence. After one step, **every parameter should have a gradient, and should have moved**.
#
# | You find | The break is | Usual causes |
# |---|---|---|
# | `.grad` is `None` | between the loss and the parameter | `.detach()`, a trip through NumPy, an unused layer |
# | `.grad` is all zeros | the same | dead units, a start at zero |
# | a gradient, but no move | between the gradient and the update | an optimizer that holds other parameters, a rate of 0 |

# %% [markdown]
# `.detach()` gives a tensor's values without their history, so the backward pass stops there. The last row is a hazard of notebooks: run the cell that builds the model again, but not the one that builds the optimizer, and the optimizer goes on holding the old model.
#
# ### Exercise 2: who is idle?
#
# Call `step(X, y)` once. It makes one update of `model`, and leaves the gradients in place. Return two lists of names from `model.named_parameters()`: first the parameters whose gradient is `None` or zero in every entry, and then those of which no entry changed at all. A name may be in both.

# %% exercise="idle_parameters"

# %% [markdown] slide="new"
# ## Third check: the same question twice
#
# Two validations in a row should give the same loss. And with the rate at 0, two steps on one batch should leave the same gradient. If either differs, something random or something left over has crept in. We give you this check.


# %% slide="same"
def ask_twice(script, X, y):
    """Whether two validations agree, and the second gradient's length over the first's."""
    agree = script.validate() == script.validate()
    script.optimizer.param_groups[0]["lr"] = 0.0
    lengths = []
    for _ in range(2):
        torch.manual_seed(0)  # the same dropout both times
        script.step(X, y)
        gradients = [p.grad for p in script.model.parameters() if p.grad is not None]
        lengths.append(nn.utils.get_total_norm(gradients).item())
    return agree, lengths[1] / lengths[0]


ask_twice(Script(DIGITS), DIGITS.X[:8], DIGITS.y[:8])

# %% [markdown] slide="new"
# ## Fourth check: overfit one batch
#
# A network with thousands of parameters can learn 8 samples by heart. So turn off dropout and any penalty, and train on the same few samples again and again. **The loss should go to nearly zero**, unless equal inputs have different targets.
#
# If it does not, more data and more time are unlikely to help: the fault is in the model, the loss, the loop or the rate. If it does, the script can learn, though it may still have a milder fault, or bad data.

# %% [markdown]
# This is the most useful check of all, because it tests so much, and because there is no doubt about what passing looks like. On the whole data set, nobody can say whether a loss of 1.5 is a bug or a hard problem.
#
# ### Exercise 3: learn it by heart
#
# `step(X, y)` makes one update and returns the loss. Call it again and again on the first `size` samples of `X` and `y`, and return the list of all the losses. Stop as soon as one is below 1% of the first, or is not finite, and in any case after `most_steps` calls.

# %% exercise="overfit_one_batch"

# %% [markdown] slide="new" tags=["prediction"]
# A script for the digits ends its network with a softmax, and passes the result to `F.cross_entropy`. Suppose that the network is completely sure, and right. What is the loss?
#
# - [ ] Zero, since the softmax of a certainty is still a certainty.
#   The second softmax treats the probabilities as logits. It is given a 1 and nine 0s, and those are not far apart.
# - [ ] Infinite, since it takes the logarithm of the zeros.
#   The zeros go into an exponential first, which makes them ones.
# - [x] Well above 1, and no training can lower it.
#   The true class gets only $e/(e + 9)$, or 23%, from the second softmax. The loss is then 1.46.

# %% [markdown]
# ### Three ways to write one loss
#
# Two of these are slips that turn up all the time. (`F.nll_loss` takes logarithms of probabilities, and returns minus that of the true class.) To compare them, we give the true class a logit called `lead`, and the nine others 0.

# %% slide="new"
LOSSES = {
    "cross_entropy": lambda logits, y: F.cross_entropy(logits, y),
    "softmax twice": lambda logits, y: F.cross_entropy(logits.softmax(1), y),
    "log of softmax": lambda logits, y: F.nll_loss(logits.softmax(1).log(), y),
}


def loss_and_gradient(loss_function, lead):
    logits = torch.tensor([[lead] + [0.0] * 9], requires_grad=True)
    loss = loss_function(logits, torch.tensor([0]))
    loss.backward()
    return abs(loss.item()), logits.grad.norm().item()


# %% [markdown] slide="new"
# **Try it.**
#
# 1. Raise the lead to 20: the network is sure, and right. Compare the three losses.
# 2. Lower it to −8: the network is badly wrong. Which loss sends almost no gradient to correct it?
# 3. Try 110, and then −110. Watch *log of softmax*.


# %% slide="same"
def bars_panel(column, **settings):
    def draw(ax, results):
        for place, (result, color) in enumerate(zip(results.values(), gd.style.CYCLE)):
            height = result[column] if math.isfinite(result[column]) else 0
            ax.plot([place, place], [0, height], color=color, lw=40, solid_capstyle="butt")
            ax.text(place, height, f"{result[column]:.2f}", ha="center", va="bottom")

    def backdrop(ax):
        ax.set_xticks(range(3), ["cross_entropy", "softmax\ntwice", "log of\nsoftmax"])
        if column == 0:
            ax.set_yscale("symlog", linthresh=3)
            ax.set_yticks([0, 1, 2, 3, 10, 100], [0, 1, 2, 3, 10, 100])

    return gd.Panel(draw, backdrop=backdrop, xlim=(-0.6, 2.6), **settings)


def losses_report(results):
    return f"The network gives the true class a probability of {math.exp(-results['cross_entropy'][0]):.2%}."


@gd.lab(
    bars_panel(0, ylabel="loss", ylim=(0, 300)),
    bars_panel(1, ylabel="length of the gradient", ylim=(0, 1.2)),
    status=losses_report,
    lead=gd.value_slider([-110, -20, -8, -4, -2, 0, 2, 4, 8, 20, 110], value=0),
)
def three_losses(lead):
    return {name: loss_and_gradient(function, lead) for name, function in LOSSES.items()}


# %% [markdown]
# **Softmax twice** puts a floor under the loss, and gives almost no gradient just where the network is most wrong. It often learns tolerably all the same, which is how it survives in so much code.
#
# **Log of softmax** is right on paper, and agrees with `cross_entropy` until the logits lie about 104 apart. Then a probability rounds to 0 in float32, and the slope of its logarithm is $1/0$. Even if that class has no part in the loss, $0 \times \infty$ is NaN, and one step spreads it through the network. `F.log_softmax` and `F.cross_entropy` never form the probability, just as in [lesson 13](13_logistic_regression.ipynb).

# %% [markdown] slide="new"
# ## Fifth check: look inside
#
# [Lesson 20](20_deep_networks.ipynb) showed that values can swell or fade from layer to layer, and that a ReLU unit can die. To see inside any model without changing its code, give a layer a **forward hook**: a function that PyTorch calls each time the layer has run.


# %% slide="same"
def show_shape(layer, inputs, output):
    print(f"{layer} gave a tensor of shape {tuple(output.shape)}")


network = make_network(DIGITS)
handle = network[1].register_forward_hook(show_shape)
network(DIGITS.X[:8])
handle.remove()  # or it stays for good

# %% [markdown]
# About half of a healthy ReLU's outputs are zero, and often more after training. A unit is **dead** only if it gives zero for *every* sample, since it then gets no gradient. Some dead units are normal. A layer that is nearly all dead is not.
#
# ### Exercise 4, a challenge: activation statistics
#
# Run `model` once on `X`, and return a list with a pair of numbers for each `nn.ReLU` layer, in the order in which they run: the mean of its output, and the share of its units that are dead. A layer's output has a row for each sample and a column for each unit. The model need not be a plain chain. Leave no hooks behind.

# %% exercise="activation_statistics"

# %% [markdown] slide="new" tags=["prediction"]
# One more slip before the ward opens. A script for the penguins leaves out `.squeeze(1)`, and so compares a column of predictions with a flat tensor of masses. What does the network learn?
#
# - [x] To give every penguin the average mass.
#   Broadcasting holds each prediction against all the masses in the batch. The best single answer to all of them is their mean.
# - [ ] The right masses, only more slowly.
#   The right pairs are in the table, on its diagonal. But they count for no more than all the wrong pairs do.
# - [ ] Nothing at all, since the loss becomes NaN.
#   The table is full of ordinary numbers, and so is its mean. The fault is hard to see for just that reason.

# %% [markdown] slide="new"
# ## The ward
#
# Ten scripts have been admitted. One is well, and each of the others has one of these faults:
#
# | In the loop | In the loss | In the network |
# |---|---|---|
# | gradients never cleared | softmax twice | weights too large |
# | older model in the optimizer | log of softmax | detached graph |
# | dropout left on | broadcast target | dead units |
#
# One fault can set off several alarms, so go through the checks in order, and **start from the first one that fails**. The folded cell below holds their code. Run it, but do not open it until you have made your diagnoses.


# %% tags=["drawing"]
class NeverCleared(Script):
    def step(self, X, y):
        loss = self.loss(X, y)
        loss.backward()
        self.optimizer.step()
        return loss.item()


class OlderModel(Script):
    def __init__(self, task, lr):
        super().__init__(task, lr)
        self.model = make_network(task)


class DropoutLeftOn(Script):
    @torch.no_grad()
    def validate(self):
        return self.loss(self.task.X_valid, self.task.y_valid).item()


class SoftmaxTwice(Script):
    def loss(self, X, y):
        return F.cross_entropy(self.model(X).softmax(1), y)


class LogOfSoftmax(Script):
    def loss(self, X, y):
        return F.nll_loss(self.model(X).softmax(1).log(), y)


class Broadcast(Script):
    def loss(self, X, y):
        return ((self.model(X) - y) ** 2).mean()


class LargeWeights(Script):
    def __init__(self, task, lr):
        super().__init__(task, lr)
        for parameter in self.model.parameters():
            nn.init.normal_(parameter)


class Detached(Script):
    def loss(self, X, y):
        features = self.model[:2](X).detach()
        return F.mse_loss(self.model[2:](features).squeeze(1), y)


PATIENTS = {
    "A": (SoftmaxTwice, DIGITS, 0.01, "softmax twice"),
    "B": (Detached, PENGUINS, 0.01, "detached graph"),
    "C": (NeverCleared, DIGITS, 0.01, "gradients never cleared"),
    "D": (DropoutLeftOn, DIGITS, 0.01, "dropout left on"),
    "E": (Broadcast, PENGUINS, 0.01, "broadcast target"),
    "F": (LogOfSoftmax, DIGITS, 0.04, "log of softmax"),
    "G": (Script, PENGUINS, 0.02, "well"),
    "H": (OlderModel, DIGITS, 0.01, "older model in the optimizer"),
    "I": (Script, DIGITS, 0.5, "dead units"),
    "J": (LargeWeights, DIGITS, 0.01, "weights too large"),
}


def admit(letter):
    """A fresh, untrained copy of a patient."""
    kind, task, lr, _cause = PATIENTS[letter]
    return kind(task, lr)


trained, curves = {}, {}
for letter in PATIENTS:
    trained[letter] = admit(letter)
    curves[letter] = trained[letter].run()


def mark(diagnoses):
    causes = {letter: patient[-1] for letter, patient in PATIENTS.items()}
    right = 0
    for letter, guess in diagnoses.items():
        guess = guess.strip().lower()
        if guess == causes[letter]:
            right += 1
            print(f"{letter}: yes, {guess}.")
        elif guess in causes.values():
            print(f"{letter}: no. What would the checks show if it were that?")
        elif guess:
            print(f"{letter}: write one of these: {', '.join(sorted(causes.values()))}.")
    print(f"{right} of {len(causes)} diagnosed.")


# %% [markdown] slide="new"
# **Try it.** Write your diagnoses in the cell under it.
#
# 1. Look at all ten curves, with no checks. Which would you have let go home?
# 2. For each patient, run one check after another until one fails. *Mine* uses your own.


# %% slide="same"
def first_loss_lines(letter, check):
    script = admit(letter)
    expected = float(check(script.task.y_valid, script.task.outputs))
    return [f"{script.validate():.1f}, where {expected:.1f} is expected"]


def idle_lines(letter, check):
    script = admit(letter)
    found = check(script.model, script.step, script.task.X[:8], script.task.y[:8])
    names = ["all of them" if len(each) == 6 else ", ".join(each) or "none" for each in found]
    return [f"without a gradient: {names[0]}", f"did not move: {names[1]}"]


def twice_lines(letter, check):
    script = admit(letter)
    agree, ratio = check(script, script.task.X[:8], script.task.y[:8])
    return [f"validations {'agree' if agree else 'differ'}; gradient × {ratio:.1f}"]


def one_batch_lines(letter, check):
    script = admit(letter)
    script.model.eval()  # no dropout
    losses = check(script.step, script.task.X, script.task.y, 8, 300)
    return [f"from {losses[0]:.2f} to {losses[-1]:.3f} in {len(losses)} steps"]


def activation_lines(letter, check):
    found = check(trained[letter].model, trained[letter].task.X)
    return ["; ".join(f"mean {float(mean):.2g}, {float(dead):.0%} dead" for mean, dead in found)]


CHECKS = {
    "1 first loss": (first_loss_lines, expected_first_loss),
    "2 idle parameters": (idle_lines, idle_parameters),
    "3 asked twice": (twice_lines, ask_twice),
    "4 one batch": (one_batch_lines, overfit_one_batch),
    "5 the two ReLU layers, after the run": (activation_lines, activation_statistics),
}


@cache
def findings(letter, title, whose):
    lines, check = CHECKS[title]
    if whose != "mine" and check is not ask_twice:
        check = getattr(gd.exercises, check.__name__).reference
    with warnings.catch_warnings(action="ignore"):
        return lines(letter, check)


def draw_findings(ax, visit):
    row = 0
    for title in CHECKS:
        lines = visit["findings"].get(title)
        color = gd.style.BLACK if lines else gd.style.GREY
        ax.text(0, row, title, color=color, weight="bold", size=10.5)
        for line in lines or ["not run"]:
            row += 1
            ax.text(0.05, row, line, color=color, size=10.5)
        row += 1.25


def draw_patient(ax, visit):
    losses, validation = (np.clip(curve, 0.002, 400) for curve in curves[visit["patient"]])
    draw_run(ax, losses, validation, PATIENTS[visit["patient"]][1].guessing)


def ward_report(visit):
    _kind, task, lr, _cause = PATIENTS[visit["patient"]]
    ending = "" if math.isfinite(curves[visit["patient"]][0][-1]) else " Its loss ends as NaN."
    whose = "your own" if visit["whose"] == "mine" else "the course's"
    return f"Patient {visit['patient']} learns the {task.name}, at the rate {lr}.{ending} The checks are {whose}."


@gd.lab(
    gd.Panel(
        draw_patient,
        xlabel="step",
        ylabel="loss (log scale)",
        yscale="log",
        xlim=(-5, 505),
        ylim=(0.0018, 500),
    ),
    gd.Panel(draw_findings, backdrop=lambda ax: ax.axis("off"), xlim=(0, 1), ylim=(11.3, -0.7)),
    status=ward_report,
    patient=gd.choice(list(PATIENTS)),
    checks=gd.slider(0, 5, value=0, step=1, label="checks run"),
    whose=gd.choice(["the course's", "mine"], label="whose checks"),
)
def network_ward(patient, checks, whose):
    found = {title: findings(patient, title, whose) for title in list(CHECKS)[:checks]}
    return {"patient": patient, "whose": whose, "findings": found}


# %%
# Copy each fault from the table above, or write "well". Then run this cell.
diagnoses = {
    "A": "",
    "B": "",
    "C": "",
    "D": "",
    "E": "",
    "F": "",
    "G": "",
    "H": "",
    "I": "",
    "J": "",
}
mark(diagnoses)

# %% [markdown]
# You can examine a patient in a cell of your own, too: `admit("A")` gives a fresh copy, with its `.model`, `.step` and `.task`. After changing one of your checks, run the lab's cell again.
#
# <details><summary>The case notes</summary>
#
# | Patient | Fault | First sign | Cure |
# |---|---|---|---|
# | A | softmax twice | Check 4: one batch never gets below 1.46. | Give `cross_entropy` the logits. |
# | B | detached graph | Check 2: the first layer has no gradient. The other layers cover for it, so the curve looks well. | Remove the `.detach()`. |
# | C | gradients never cleared | Check 3: the gradient doubles. | Call `zero_grad` in each step. |
# | D | dropout left on | Check 3: two validations differ. Training is sound, but it is measured wrongly. | Validate in `eval` mode. |
# | E | broadcast target | Check 4: one batch sticks at the variance of its targets. | Make the shapes equal. |
# | F | log of softmax | The loss falls well, and is suddenly NaN. | Use `cross_entropy`. |
# | G | well | It passes all five. Its loss stays up because three measurements do not fix a mass. | |
# | H | older model in the optimizer | Check 2: every parameter has a gradient, and none moves. | Build the optimizer after the model. |
# | I | dead units | Check 4 may fail, and check 5 says why: huge early steps have killed most units. | Lower the rate. |
# | J | weights too large | Check 1: the first loss is in the hundreds. | Start at lesson 20's scale. |
#
# C also ends with many dead units, as E often does, and H's gradient doubles too, since its optimizer clears the wrong model. Those are consequences, which is why the order matters. F shows the limit of short checks: its fault needs large logits, and they take time to grow. To find the operation that made a NaN, run the failing step inside `torch.autograd.detect_anomaly()`.
#
# </details>

# %% [markdown] slide="new"
# ## What the curve alone can say
#
# `gd.diagnose` also takes a plain list of losses, from any training loop. Give it the validation losses and the loss of guessing, if you have them. Here is its reading of patient H.

# %% slide="new" tags=["timed"]
losses, validation = curves["H"]
gd.diagnose(losses, validation=validation, guessing=DIGITS.guessing)

# %% [markdown]
# It names what the curve shows, lists the suspects, and proposes an experiment. It cannot do more, since different faults draw the same curve. Here is the whole ward:

# %% slide="new" tags=["timed"]
for letter, (losses, validation) in curves.items():
    reading = gd.diagnose(losses, validation=validation, guessing=trained[letter].task.guessing)
    print(f"{letter}: {reading.causes[0]}")

# %% [markdown] slide="same"
# Several patients share a reading, and some who are ill are only told that they have levelled off, or are still descending. **A falling loss does not prove that the code is right**, as we found in lesson 3.

# %% [markdown]
# ### With a pencil
#
# A batch has the targets $y = (1, 2, 6)$, and the network's predictions are $p_1$, $p_2$ and $p_3$. By a slip of shapes, the loss is the mean of $(p_i - y_j)^2$ over all nine pairs. Which predictions make it least, and what is it then? What loss would the *right* predictions get?
#
# <details><summary>Answer</summary>
#
# Each $p_i$ appears only in $\sum_j (p_i - y_j)^2$, whose slope $2\sum_j (p_i - y_j)$ is zero at the mean of the targets. So all three predictions are 3, and the loss is the targets' variance, $(4 + 1 + 9)/3 \approx 4.67$.
#
# With $p = y$, three pairs give 0, and the others give 1, 25 and 16, twice each. The loss is $84/9 \approx 9.33$. The right answer scores twice as badly as guessing, so no amount of training will find it.
#
# </details>

# %% [markdown] slide="new"
# ## A checklist to keep
#
# **Before a long run**
#
# 1. Look at one batch, just as the model gets it: shapes, types, ranges, and labels that match.
# 2. Work out the loss of guessing. Compare the first loss with what you expect.
# 3. Take one step. Every parameter should get a gradient, and move.
# 4. Ask twice. The validation loss and the gradient should repeat.
# 5. Overfit one batch, with dropout and penalties off.
# 6. Try rates about three times apart, in short runs.

# %% [markdown] slide="new"
# **During it**
#
# 1. Plot both losses, the rate and the gradient's length. Save checkpoints.
# 2. If it stalls, look at the activations. If it gives NaN, go to the *first* NaN.
# 3. Read every warning.
#
# **After it**
#
# 1. Look at the predictions themselves, and above all at the wrong ones.
# 2. Change one thing at a time, and trust no difference smaller than the spread over seeds.

# %% [markdown] slide="new"
# ## Recap
#
# - Many bugs in training raise no error, and some do not even spoil the curve.
# - A good check is quick, and has an answer that you know beforehand.
# - One fault can fail several checks. Start from the first.
# - If a network cannot learn one small batch by heart, do not start the long run.

# %% [markdown]
# ### Read next
#
# - Andrej Karpathy, [A Recipe for Training Neural Networks](https://karpathy.github.io/2019/04/25/recipe/) (2019): how to build up a model so that bugs have nowhere to hide.
# - Stanford's CS231n notes, [Learning and Evaluation](https://cs231n.github.io/neural-networks-3/), on sanity checks and what to watch during a run.
# - Varun Godbole, George Dahl, Justin Gilmer, Christopher Shallue and Zachary Nado, [Deep Learning Tuning Playbook](https://github.com/google-research/tuning_playbook) (2023), for when the code is right and the tuning begins.

# %% [markdown]
# This is the end of the course. You began by trying every value of one weight, and you can now train a language model and find out what is wrong with it. The rule in the middle of it all is still the one from lesson 3: find the slope, and take a small step down. The checks that you wrote today need nothing from gdlib, so take them with you, and train something of your own.

# %%
gd.exercises.progress(
    "expected_first_loss", "idle_parameters", "overfit_one_batch", "activation_statistics"
)
