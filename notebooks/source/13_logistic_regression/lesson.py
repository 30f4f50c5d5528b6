# %% [markdown] slide="new"
# # 13 · Logistic regression
#
# Every model so far has answered "how much?". Many of the best questions ask "which?". Is this message spam? Is this penguin a Gentoo? The answer is yes or no, with nothing in between. **How do we go downhill on a yes or a no?**
#
# By the end of this lesson you will be able to
#
# - turn a line into a probability, and give it a cost;
# - derive that cost's gradient, and compute the cost without overflow;
# - train a classifier, and find out honestly how good it is.
#
# *About 50 minutes.*

# %%
import matplotlib.pyplot as plt
import numpy as np

import gdlib as gd

plt.style.use(gd.style.RC)

# %% [markdown] slide="new"
# ## From a line to a probability
#
# Gentoos are the largest of our three species of penguin. Can we spot one by its flipper? The target $y$ is now a **label**: 1 for a Gentoo, and 0 for any other. Predicting labels is called **classification**.
#
# A line $z = b + wx$ runs off to infinity at both ends, so it cannot be the answer. We call $z$ the **score** (or *logit*), and bend it with the **sigmoid** function $\sigma$ (sigma):
#
# $$p = \sigma(z) = \frac{1}{1 + e^{-z}}$$
#
# A large positive score gives nearly 1, a large negative one nearly 0, and a score of 0 gives ½. We read $p$ as the *probability* that the label is 1.


# %% slide="new"
def sigmoid(z):
    return 1 / (1 + np.exp(-z))


# %% slide="same"
scores = np.linspace(-8, 8, 200)
plt.plot(scores, sigmoid(scores))
plt.axhline(0.5, **gd.style.GUIDE)
plt.gca().set(xlabel="score z", ylabel="probability p", title="The sigmoid")
plt.show()

# %% [markdown]
# This model is called **logistic regression**, after another name for the sigmoid. Pressed for an answer, it says yes when $p > ½$, which is when $z > 0$. The place where $z = 0$ is its **decision boundary**, and the share of its answers that are right is its **accuracy**.
#
# As in [lesson 3](03_batch_gradient_descent.ipynb), $x$ is how many centimetres the flipper is longer than 19 cm.

# %%
table = gd.data.penguin_table()
flipper, mass = gd.data.penguins()
is_gentoo = table["species"] == "Gentoo"  # True counts as 1, and False as 0
print(f"{is_gentoo.sum()} of the {len(is_gentoo)} penguins are Gentoos.")


def wrong_answers(theta):
    b, w = theta
    return np.sum((b + w * flipper > 0) != is_gentoo)


# %% [markdown] slide="new" tags=["prediction"]
# We want few wrong answers. Suppose that we make the number of wrong answers our cost, and start gradient descent from a poor line. What happens?
#
# - [ ] It finds the line with the fewest wrong answers.
#   Descent can only follow a slope. Nudge $b$ by a millionth: how much does the count change?
# - [x] It never takes a step.
#   A tiny nudge changes no answer, so the count stays as it was. Its slope is zero, except at jumps, where it has none.
# - [ ] It improves, but jerkily, one penguin at a time.
#   To win its first penguin it would have to move, and nothing under its feet says which way.

# %% [markdown] slide="new"
# **Try it.** The slopes come from lesson 2's finite differences.
#
# 1. Press **Play**, and watch the curve and the count.
# 2. Try the other starts, and the larger rate. Does either change the outcome?


# %% slide="same"
one_feature = gd.Logistic(flipper, is_gentoo)
counting = gd.Function(wrong_answers)


def describe_count(run):
    rate = f" at α = {run.rates[0]:g}" if run.steps else ""
    return f"Step {run.steps}{rate}: b = {run.theta[0]:.2f}, and {run.costs[-1]:.0f} wrong answers."


@gd.lab(
    gd.Fit(one_feature, xlabel="flipper beyond 19 cm", ylabel="probability of Gentoo"),
    gd.CostCurve(yscale="linear", ylabel="wrong answers", xlim=(0, 20), ylim=(0, 200)),
    status=describe_count,
    boundary=gd.choice([0.25, 1.05, 2.75], label="start the boundary at"),
    lr=gd.choice([0.1, 10]),
    step=gd.player(20, value=0),
)
def counting_mistakes(boundary, lr, step):
    return gd.descend(counting, (-2 * boundary, 2), lr, steps=20).until(step)


# %% [markdown]
# Nothing moves. To see why, draw the count against the intercept. It is a staircase, and on each stair the slope is zero.

# %% slide="new"
intercepts = np.linspace(-2.5, -1, 600)
staircase = [wrong_answers((b, 1)) for b in intercepts]
plt.plot(intercepts, staircase)
plt.gca().set(xlabel="intercept b, with w = 1", ylabel="wrong answers", title="A staircase")
plt.show()

# %% [markdown] slide="new"
# ## The log loss
#
# We need a ramp instead of a staircase: a loss that rewards every small move towards the right answer. So ask *what probability the model gave to the truth*, and charge minus its logarithm.
#
# The truth was given $p$ if $y = 1$, and $1 - p$ if $y = 0$. One formula covers both, because the label switches one term off:
#
# $$\ell = -y \log p - (1 - y) \log(1 - p)$$
#
# This is the **log loss**, or *cross-entropy*. The logarithm is the natural one, `np.log`. As ever, the cost $J$ is the mean of the losses.

# %% slide="new"
chances = np.linspace(0.005, 0.995, 200)
plt.plot(chances, -np.log(chances), label="y = 1: −log p")
plt.plot(chances, -np.log(1 - chances), "--", label="y = 0: −log(1 − p)")
plt.gca().set(xlabel="probability p", ylabel="loss", title="Being sure and wrong is expensive")
plt.legend()
plt.show()

# %% [markdown]
# Being sure and right is free. A shrug, $p = ½$, costs $\log 2 = 0.693$. Giving the truth one chance in a hundred costs 4.6, and there is no upper limit.
#
# Why a logarithm? If the samples are independent, the probability that the model gives to *all* the labels is the product of the separate ones. A logarithm turns that product into a sum. So the lowest cost belongs to the model under which our data are most likely. This is the principle of **maximum likelihood**.
#
# `gd.Logistic` is the problem with this cost. Fit it by hand first: one slider places the boundary, and the other sets the slope $w$. The right-hand panel shows what each penguin is charged, up to a loss of 10.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Move the boundary to 1.75. Only 8 penguins are now on the wrong side.
# 2. Raise $w$ to 6. Not one answer changes, and yet the cost falls.
# 3. Go on to 20. The cost rises again. Which penguins are to blame?


# %% slide="same"
def draw_losses(ax, theta):
    z = one_feature.X @ theta
    ax.plot(flipper, -np.log(sigmoid(np.where(is_gentoo, z, -z))), "o", markersize=5)


def cost_and_errors(theta):
    errors = wrong_answers(theta)
    return f"Cost {one_feature.cost(theta):.3f}, with {errors} of 342 penguins on the wrong side."


@gd.lab(
    gd.Fit(one_feature, xlabel="flipper beyond 19 cm", ylabel="probability of Gentoo"),
    gd.Panel(
        draw_losses, xlabel="flipper beyond 19 cm", ylabel="each penguin's loss", ylim=(-0.3, 10)
    ),
    status=cost_and_errors,
    boundary=gd.slider(0, 3, value=0.55, step=0.05),
    w=gd.slider(0, 20, value=1.5, step=0.5, label="slope w"),
)
def by_hand(boundary, w):
    return np.array([-w * boundary, w])  # this b makes the score zero at the boundary


# %% [markdown]
# The slope is the model's confidence. The species overlap, so a few penguins must be on the wrong side, and those few make overconfidence costly.
#
# ### Exercise 1: the log loss
#
# The array `p` holds predicted probabilities, and `y` the labels, 0 or 1. Return the mean log loss, a single number.
#
# One trap: a model may be completely sure, with `p` exactly 0 or 1. If it is also right, that sample's loss is 0, and your function must say so (or very nearly) rather than return NaN ("not a number"), which is what NumPy makes of $0 \times \log 0$. If it is sure and wrong, the loss is infinite, and any very large number will do.

# %% exercise="log_loss"

# %% [markdown] slide="new"
# ## The gradient
#
# A parameter moves the score, the score moves the probability, and the probability moves the loss. We take the links of that chain one at a time. First the loss:
#
# $$\frac{d\ell}{dp} = -\frac{y}{p} + \frac{1 - y}{1 - p} = \frac{-y(1 - p) + (1 - y)p}{p(1 - p)} = \frac{p - y}{p(1 - p)}$$
#
# Then the sigmoid, $p = (1 + e^{-z})^{-1}$:
#
# $$\frac{dp}{dz} = \frac{e^{-z}}{(1 + e^{-z})^2} = \frac{1}{1 + e^{-z}} \cdot \frac{e^{-z}}{1 + e^{-z}} = p(1 - p)$$

# %% [markdown] slide="new"
# Multiply the two, and nearly everything cancels:
#
# $$\frac{d\ell}{dz} = p - y$$
#
# Prediction minus target: the residual again! The last link is $\partial z / \partial \theta_j = x_j$, the feature that parameter $j$ multiplies (1 for the intercept). Take the mean over the $N$ samples, as in [lesson 2](02_deriving_the_gradient.ipynb):
#
# $$\frac{\partial J}{\partial \theta_j} = \frac{1}{N}\sum_{i=1}^{N} (p_i - y_i)\,x_{ij}, \qquad \nabla J = \frac{1}{N} X^\top (p - y)$$

# %% [markdown]
# That cancellation is why we do not use the squared error here. Its slope, $2(p - y)\,p(1 - p)$, keeps the factor ${p(1 - p)}$, which fades when the model is sure. Take a Gentoo with a score of −8, which is confidently wrong:

# %%
p_wrong = sigmoid(-8)
print(f"slope of the log loss:      {p_wrong - 1:.4f}")
print(f"slope of the squared error: {2 * (p_wrong - 1) * p_wrong * (1 - p_wrong):.4f}")

# %% [markdown]
# The log loss pulls with all its strength, and the squared error hardly notices. It has a second advantage: $d^2\ell/dz^2 = {p(1 - p)}$ is never negative, and $z$ is linear in $\theta$, so the cost is convex, with none of [lesson 4](04_local_minima_and_saddles.ipynb)'s traps. But $\nabla J = 0$ has no closed form, so this time we really need an iterative method such as descent.
#
# ### Exercise 2: the gradient
#
# Return the gradient of the mean log loss, an array like `theta`. `X` has one row for each sample, and already holds the column of ones.

# %% exercise="logistic_gradient"

# %% [markdown] slide="new"
# ## When the computer rounds
#
# NumPy's usual floats hold about 16 digits, so $\sigma(40)$ is rounded to exactly 1. (In the shorter `float32` that networks use, so is $\sigma(17)$.) If the label is 0, we then take the logarithm of zero. The cure is to skip $p$, and go straight from the score to the loss. Since $p = 1/(1 + e^{-z})$ and ${1 - p} = 1/(1 + e^{z})$,
#
# $$-\log p = \log(1 + e^{-z}), \qquad -\log(1 - p) = \log(1 + e^{z})$$
#
# Both are $\log(1 + e^a)$, where $a$ is the score *against* the truth: $-z$ if $y = 1$, and $z$ if $y = 0$. Now $e^a$ may overflow, so for positive $a$ we take it out as a factor: $\log(e^a(e^{-a} + 1)) = a + \log(1 + e^{-a})$. For either sign, then,
#
# $$\ell = \max(a, 0) + \log(1 + e^{-|a|})$$

# %% slide="new"
print("    a     through p   from the score")
for a in [2, 20, 40, 1000]:
    with np.errstate(divide="ignore"):  # we know what is coming
        through_p = -np.log(1 - sigmoid(a))
    from_score = max(a, 0) + np.log(1 + np.exp(-abs(a)))
    print(f"{a:5} {through_p:13.3f} {from_score:16.3f}")

# %% [markdown]
# No exponent is positive, so nothing can overflow. This is a case of the *log-sum-exp trick*. `gd.Logistic` computes its cost this way, and it is why libraries ask you for logits rather than probabilities.

# %% [markdown] slide="new"
# ## A boundary that moves
#
# With two features the score is $z = b + w_1x_1 + w_2x_2$, and the boundary $z = 0$ is a straight line across the plane. The slopes $w_1$ and $w_2$ are also called **weights**. We take the depth of the bill and the mass, standardised as in [lesson 9](09_feature_scaling.ipynb), and ask three questions of the 333 penguins whose sex is known.

# %% slide="same"
known = table["sex"] != "NA"
measurements = np.column_stack([table["bill_depth_mm"], mass])[known]
standardised = gd.Scaler(measurements)(measurements)
labels = {
    "Male?": table["sex"][known] == "male",
    "Gentoo?": table["species"][known] == "Gentoo",
    "Chinstrap?": table["species"][known] == "Chinstrap",
}
runs = {
    question: gd.descend(gd.Logistic(standardised, y), start=(0, 1, -2), lr=0.5, steps=80)
    for question, y in labels.items()
}

# %% [markdown]
# In the lab, the solid line is the boundary. On the dashed lines beside it $p$ is 0.1 and 0.9, so between them the model is unsure.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Press **Play**. The boundary swings into place within 20 steps. What changes after that?
# 2. Ask *Gentoo?* and **Step** from 0. How soon is every answer right?
# 3. Ask *Chinstrap?* and play. The cost levels off, and most of the Chinstraps are still missed. Why?


# %% slide="same"
def is_wrong(problem, theta):
    return (problem.X @ theta > 0) != problem.y


def draw_penguins(ax, problem):
    ax.plot(*standardised[problem.y == 1].T, "^", color=gd.style.BLUE, markersize=4, label="yes")
    ax.plot(*standardised[problem.y == 0].T, "o", color=gd.style.ORANGE, markersize=4, label="no")
    ax.set(xlabel="bill depth (standardised)", ylabel="mass (standardised)")


def draw_boundary(ax, run):
    b, w1, w2 = run.theta
    x1 = np.array([-2.5, 2.5])
    ax.plot(x1, -(b + w1 * x1) / w2, color=gd.style.BLACK, label="p = 0.5")
    for z in [-np.log(9), np.log(9)]:
        ax.plot(x1, (z - b - w1 * x1) / w2, **gd.style.GUIDE, label="p = 0.1 and 0.9")
    missed = standardised[is_wrong(run.problem, run.theta)]
    ax.plot(*missed.T, "o", color=gd.style.BLACK, fillstyle="none", label="wrong")


def report(run):
    errors = is_wrong(run.problem, run.theta).sum()
    return f"Step {run.steps}: cost {run.costs[-1]:.3f}, wrong about {errors} of the 333 penguins."


@gd.lab(
    gd.Panel(
        draw_boundary,
        backdrop=draw_penguins,
        subject=lambda run: run.problem,
        xlim=(-2.5, 2.5),
        ylim=(-2.5, 3),
    ),
    gd.CostCurve(xlim=(0, 80), ylim=(0.01, 4)),
    status=report,
    question=gd.choice(list(runs)),
    step=gd.player(80, value=0),
)
def moving_boundary(question, step):
    return runs[question].until(step)


# %% [markdown]
# First the model finds its direction, and then it gains confidence: the dashed lines close in.
#
# The Chinstraps are mixed in with the Adélies, and no line can fence them off. More training will not help, though better features might. The model is still 79% accurate, which sounds good until you notice that always saying no scores 80%. **Compare every accuracy with that of always guessing the commonest label**, the *majority-class baseline*.

# %% [markdown] slide="new" tags=["prediction"]
# For *Gentoo?*, every answer is right within 15 steps. We train on, for 10,000. What do the weights $w_1$ and $w_2$ do?
#
# - [ ] They stop changing, since there are no mistakes left to correct.
#   The gradient is made of $p - y$, not of wrong answers, and $p$ is never quite 0 or 1.
# - [ ] They settle at the minimum, as they do on any convex cost.
#   A convex cost has no false bottoms, but it need not have a bottom at all. Think of $e^{-w}$.
# - [x] They never stop growing.
#   Doubling $\theta$ keeps the boundary, and makes every right answer surer. That lowers the cost, and so does doubling it again.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Lengthen the run, a stop at a time. On the left is the length of the weight vector.
# 2. Compare *Gentoo?* with *Male?*, where some answers stay wrong.


# %% slide="same"
long_runs = {
    question: gd.descend(runs[question].problem, start=(0, 1, -2), lr=0.5, steps=10_000)
    for question in ["Gentoo?", "Male?"]
}


def weight_lengths(run):
    return np.linalg.norm(run.thetas[:, 1:], axis=1)


def draw_lengths(ax, runs):
    for run, line in zip(runs.values(), ["-", "--"]):
        ax.plot(weight_lengths(run), line)


def draw_long_costs(ax, runs):
    for (question, run), line in zip(runs.items(), ["-", "--"]):
        ax.plot(run.costs, line, label=question)


def describe_lengths(runs):
    lengths = (f"{weight_lengths(run)[-1]:.2f} for {question}" for question, run in runs.items())
    return "The length of (w₁, w₂) is " + " and ".join(lengths)


steps_axis = {"xlabel": "step (log scale)", "xscale": "log", "xlim": (1, 10_000)}


@gd.lab(
    gd.Panel(draw_lengths, **steps_axis, ylabel="length of (w₁, w₂)", ylim=(0, 10)),
    gd.Panel(
        draw_long_costs, **steps_axis, ylabel="cost J (log scale)", yscale="log", ylim=(1e-4, 5)
    ),
    status=describe_lengths,
    steps=gd.value_slider([15, 100, 1000, 3000, 10_000], value=15),
)
def training_on(steps):
    return {question: run.until(steps) for question, run in long_runs.items()}


# %% [markdown]
# Males and females overlap, so overconfidence is punished and the weights settle. But the Gentoos are **separable**: one line gets them all right. Then the cost has no minimum, and the weights grow for ever, ever more slowly (each labelled tick in the picture is ten times as many steps). One cure is to stop early. Another is to add a penalty for large weights to the cost. Both are kinds of *regularisation*, the subject of lesson 18.

# %% [markdown] slide="new"
# ## Held-out data
#
# So far we have marked each model on the very penguins that it learnt from. That is an exam whose answers were handed out beforehand. What we care about is the *next* penguin.
#
# So before training we shuffle, and lock some samples away. Descent sees only the **training set**. The **held-out set** is for marking, and even the scaler must not look at it. (Letting it do so is one kind of *data leakage*.)

# %% slide="same"
rng = np.random.default_rng(1)
order = rng.permutation(333)
training_rows, held_rows = order[:222], order[222:]

# %% [markdown]
# For an experiment, we pad the two measurements with columns of random numbers, train on one set, and keep the other for marking.

# %%
noise = rng.normal(size=(333, 200))
is_male = labels["Male?"]


def experiment(extra):
    """Train with this many random features. Return the run, and the held-out problem."""
    features = np.hstack([measurements, noise[:, :extra]])
    scaler = gd.Scaler(features[training_rows])
    training = gd.Logistic(scaler(features[training_rows]), is_male[training_rows])
    held_out = gd.Logistic(scaler(features[held_rows]), is_male[held_rows])
    return gd.descend(training, start=0, lr=1, steps=300), held_out


experiments = {extra: experiment(extra) for extra in [0, 10, 25, 50, 75, 100, 150, 200]}


# %% [markdown] slide="new" tags=["prediction"]
# We ask *Male?* again, but give each penguin 200 more features. They are random numbers, which have nothing to do with penguins. What happens to the accuracy?
#
# - [x] It rises on the training set, and falls on the held-out set.
#   With nearly a weight for each penguin, the model can use the random numbers to memorise them. New penguins bring other random numbers.
# - [ ] It stays the same on both: useless features get weights of zero.
#   They would with endless data. Among 222 penguins, every random column matches the labels a little, by luck.
# - [ ] It falls on both, because the noise drowns the signal.
#   The model could always give them zero weight, so the lowest *training* cost cannot get worse.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Note both accuracies with no random features. Then add all 200, and read them again.
# 2. Go back to 100. Judging by each curve in turn, when would you stop training?


# %% slide="same"
def draw_both_costs(ax, result):
    run, held_out = result
    ax.plot(run.costs, label="training set")
    ax.plot(held_out.cost(run.thetas), "--", label="held-out set")


def both_accuracies(result):
    run, held_out = result
    seen, unseen = (1 - is_wrong(part, run.theta).mean() for part in (run.problem, held_out))
    return f"Accuracy at the end: {seen:.0%} on the training set, {unseen:.0%} on the held-out set."


@gd.lab(
    gd.Panel(draw_both_costs, xlabel="step", ylabel="cost J", xlim=(0, 300), ylim=(0, 1.5)),
    status=both_accuracies,
    extra=gd.value_slider(list(experiments), value=0, label="random features"),
)
def random_features(extra):
    return experiments[extra]


# %% [markdown] slide="new"
# ### Overfitting
#
# With 200 random features the training accuracy is 100%, and the held-out accuracy has dropped from 88% to 65%. The model has learnt the accidents of its training set. This is **overfitting**, and the training curve gives no warning of it: that curve has never looked better.
#
# **Descent lowers the cost on the training set. To learn how well the model *generalises* to new samples, measure it on held-out data.**

# %% [markdown]
# Stopping where the held-out cost is lowest is called **early stopping**. But each choice that you make by looking at those samples uses them up a little. Careful work therefore holds out two sets: a *validation set* for making choices, and a *test set* that is opened once, at the end.
#
# ### With a pencil
#
# There are two samples: $x = 2$ with $y = 1$, and $x = -1$ with $y = 0$. Start at $b = w = 0$. What is the cost? Where does one update with $\alpha = 1$ lead? Will descent ever come to rest?
#
# <details><summary>Answer</summary>
#
# Both scores are 0, so both probabilities are ½, and the cost is $\log 2$. The residuals $p - y$ are −½ and ½. The slope for $b$ is their mean, 0. The slope for $w$ is the mean of $-½ \times 2$ and $½ \times (-1)$, which is −0.75. So $b$ stays at 0 and $w$ becomes 0.75. Both answers are now right: the samples are separable, and descent will never rest.
#
# </details>
#
# ### Exercise 3, a challenge: more than two classes
#
# To choose among all three species, give each class its own score. The **softmax** function turns the scores $z_1, \dots, z_K$ of $K$ classes into probabilities that add up to 1:
#
# $$p_k = \frac{e^{z_k}}{e^{z_1} + \dots + e^{z_K}}$$
#
# The loss is still minus the logarithm of the probability given to the truth. `scores` has a row for each sample and a column for each class, and `y` holds each sample's true column, counting from 0. Return the mean loss. It must be right even for scores of ±1,000, so clipping will not do.

# %% exercise="softmax_loss"

# %% [markdown] slide="new"
# ## Recap
#
# - Logistic regression bends a score into a probability: $p = \sigma(X\theta)$.
# - Accuracy has no slope, so we descend on the log loss. Its gradient is $X^\top(p - y)/N$.
# - Compute the loss from the scores, not from the probabilities.
# - With separable classes there is no minimum, and the weights grow for ever.
# - Judge a model on data that it has not seen.

# %% [markdown]
# ### Read next
#
# - Gareth James, Daniela Witten, Trevor Hastie and Robert Tibshirani, [*An Introduction to Statistical Learning*](https://www.statlearning.com/), the chapters on classification and on resampling. A statistician's view, and cross-validation for when data are scarce.
# - Dan Jurafsky and James Martin, [*Speech and Language Processing*](https://web.stanford.edu/~jurafsky/slp3/), the chapter on logistic regression. The same gradient, put to work on text.
# - Daniel Soudry and others, [*The Implicit Bias of Gradient Descent on Separable Data*](https://arxiv.org/abs/1710.10345) (2018). Which boundary those ever-growing weights are heading for.

# %% [markdown]
# Our boundary is always straight. A model that can bend it has a longer chain of links, and too many slopes to derive by hand. [14 · Backpropagation](14_backpropagation.ipynb) has a program find them.

# %%
gd.exercises.progress("log_loss", "logistic_gradient", "softmax_loss")
