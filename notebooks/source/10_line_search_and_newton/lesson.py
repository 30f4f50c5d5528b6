# %% [markdown] slide="new"
# # 10 · Line search and Newton
#
# So far we have picked every learning rate ourselves, and reshaped the ravines by hand. Yet all that we needed to know was there in the cost. **Can the algorithm choose its own steps?**
#
# By the end of this lesson you will be able to
#
# - find a safe rate afresh at every step, by backtracking;
# - derive Newton's method, and cross any least-squares ravine in one step;
# - say why large models are trained with neither.
#
# *About 50 minutes.*

# %%
import textwrap
import timeit
import warnings

import matplotlib.pyplot as plt
import numpy as np

import gdlib as gd

plt.style.use(gd.style.RC)

# %% [markdown] slide="new"
# ## Look before you leap
#
# Plain descent takes its step blind, and never asks whether the cost went down. But we can work out the cost of a step *before* we take it.
#
# Stand at $\theta$, and call the gradient there $g$. Every possible step lands somewhere on one line, at $\theta - \alpha g$. Along that line the cost depends on the single number $\alpha$, however many parameters there are. Looking along it for a good $\alpha$ is called **line search**.

# %% [markdown]
# The most thorough way is lesson 1's: try thousands of rates, and keep the one that lands lowest. This is as good as an **exact line search**. We take 20 such steps in a long, oval bowl.

# %%
ravine = gd.landscapes.ravine  # 0.1 θ₀² + 2 θ₁², so κ = 20
candidates = np.linspace(0, 6, 6001)

searched = [np.array([-5.0, 0.3])]
for _ in range(20):
    theta = searched[-1]
    line = theta - np.outer(candidates, ravine.gradient(theta))  # a row for each rate
    searched.append(line[np.argmin(ravine.cost(line))])

# %% [markdown] slide="new" tags=["prediction"]
# Every step goes to the very lowest point on its line. What does the path look like in a long, oval bowl?
#
# - [ ] One step, straight to the minimum.
#   The search picks only the length of the step. The direction is still the gradient's, and that line usually misses the minimum.
# - [x] A zigzag with square corners.
#   At the lowest point the ground is level along the line. So whatever slope is left is at right angles to it.
# - [ ] Down to the valley floor, then smoothly along it.
#   That is what a small fixed rate does. The lowest point on the line lies a little beyond the floor, so the next step has to turn back.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Press **Step**. Where on the dashed line does the search stop?
# 2. Step a few more times, and compare each direction with the last. Then press **Play**.


# %% slide="same"
def draw_search(ax, path):
    ahead = path[-1] - np.outer([0, 1e4], ravine.gradient(path[-1]))
    ax.plot(*ahead.T, **gd.style.GUIDE, label="the next line to search")
    gd.draw_path(ax, path)


@gd.lab(
    gd.Contours(ravine, draw=draw_search, xlim=(-5.5, 0.5), ylim=(-1.3, 1.3), aspect="equal"),
    status=lambda path: f"Step {len(path) - 1}: cost {ravine.cost(path[-1]):.3f}.",
    step=gd.player(20, value=0),
)
def exact_search(step):
    return np.array(searched[: step + 1])


# %% [markdown]
# Each search stops where its line just touches a contour. The ground there is level along the line, so the new gradient is at right angles to the old, and the path zigzags. After 20 perfect steps we have still not arrived. **A line search chooses the length of a step, but cannot improve its direction.**
#
# In a quadratic bowl with Hessian $H$, that right angle gives the best rate by algebra. A move changes the gradient by $H$ times that move, so after the step it is $g - \alpha Hg$, and its dot product with $g$ must be zero:
#
# $$g \cdot (g - \alpha Hg) = 0 \quad\Longrightarrow\quad \alpha = \frac{g \cdot g}{g \cdot Hg}$$
#
# Most costs have no such formula, and the zigzag shows that perfection is hardly worth paying for. We will settle for a step that is good enough.

# %% [markdown] slide="new"
# ## Backtracking
#
# What is good enough? The slope makes a promise. Our step has length $\alpha\lVert g\rVert$, and the ground falls by $\lVert g\rVert$ for each unit of length. If it stayed that steep, the cost would fall by $\alpha\lVert g\rVert^2$.
#
# We demand a share $c$ of that promise, say a tenth:
#
# $$J(\theta - \alpha g) \le J(\theta) - c\,\alpha\,\lVert g\rVert^2$$
#
# This is the **Armijo test**, also called the *sufficient decrease* condition. To **backtrack**, start with a bold rate, and halve it until it passes.

# %% [markdown]
# Why not accept any fall at all? Because a step could then leap across the valley and land a hair lower, again and again. And why must the halving end? Because close up, a smooth cost looks like its tangent. A short enough step delivers nearly all of its promise, and we ask for only a part.

# %% [markdown] slide="new"
# Here is one search on the running example, where any fixed rate above 3/14 diverges.

# %% slide="same"
running = gd.LeastSquares([1, 2, 3], [2, 4, 6], intercept=False)
w = 1.0
slope = running.gradient(w)[0]

for lr in [1, 0.5, 0.25, 0.125, 0.0625]:
    reached = running.cost(w - lr * slope)
    demanded = running.cost(w) - 0.1 * lr * slope**2
    print(f"α = {lr:<5}  cost {reached:6.2f}, against a demand of {demanded:5.2f}")
    if reached <= demanded:
        break

# %% [markdown]
# Three tries fail, and the fourth passes. Nobody had to know the curvature.
#
# Notice that the loop asks whether a try *passes*. A bold try may land where the cost is NaN ("not a number"), after an overflow or the logarithm of a negative number. Every comparison with NaN is false, so a loop that asked whether the cost is *too high* would hear "no", and accept that step.
#
# The lab shows one such search on the penguins of Part I. On the left is the line on the map. On the right is the cost along that line, as a multiple of the cost where we stand. A try passes if it is on or below the dashed demand. Tries that are too high to fit are drawn along the top.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Raise the share $c$ to 0.9. The demand is now so strict that only a timid step passes.
# 2. Reset, and click on the gentle valley floor, near (1, 1.6). How many tries now?
# 3. Turn the first try down to 0.02. Does backtracking notice that a rate is too *small*?


# %% slide="same"
penguins = gd.LeastSquares(*gd.data.penguins())
all_rates = np.linspace(0, 1.05, 100)
FAILED = {"marker": "X", "markersize": 9, "linestyle": "none", "color": gd.style.BLACK}
LINE = {"color": gd.style.METHODS["backtracking"]}
PASSED = gd.style.CURRENT | LINE


def draw_tries(ax, search):
    ax.plot(*search["line"].T, **LINE)
    ax.plot(*search["line"][0], **gd.style.START)
    ax.plot(*search["places"][:-1].T, **FAILED, label="fails")
    ax.plot(*search["places"][-1], **PASSED, label="passes")


def draw_test(ax, search):
    here = penguins.cost(search["line"][0])
    heights = (penguins.cost(search["places"]) / here).clip(max=2.4)  # high tries stay in sight
    ax.plot(all_rates, penguins.cost(search["line"]) / here, **LINE)
    ax.plot(all_rates, search["demands"] / here, **gd.style.GUIDE, label="demand")
    ax.plot(search["tries"][:-1], heights[:-1], **FAILED)
    ax.plot(search["tries"][-1], heights[-1], **PASSED)


def describe_search(search):
    before, after = penguins.cost([search["line"][0], search["places"][-1]])
    tries = search["tries"]
    return (
        f"Try number {len(tries)} passes, with α = {tries[-1]:.3g}. "
        f"The cost goes from {before:.2f} to {after:.2f}."
    )


@gd.lab(
    gd.Contours(penguins, draw=draw_tries, xlim=(-0.5, 7), ylim=(-2.5, 4)),
    gd.Panel(
        draw_test, xlabel="rate α", ylabel="cost ÷ cost at the start", xlim=(0, 1.05), ylim=(0, 2.5)
    ),
    status=describe_search,
    first_try=gd.slider(0.02, 1, value=0.8, step=0.02),
    c=gd.slider(0.05, 0.9, value=0.1, step=0.05, label="share c"),
    start=gd.click(2, 0),
)
def one_search(first_try, c, start):
    g, here = penguins.gradient(start), penguins.cost(start)
    rates = first_try / 2 ** np.arange(40)
    places = start - np.outer(rates, g)
    count = 1 + np.argmax(penguins.cost(places) <= here - c * rates * (g @ g))  # the first to pass
    return {
        "tries": rates[:count],
        "places": places[:count],
        "line": start - np.outer(all_rates, g),
        "demands": here - c * all_rates * (g @ g),
    }


# %% [markdown]
# Backtracking only ever shrinks the rate, so be bold with the first try, and go back to it at every step. A guess that is 1,000 times too large costs just ten halvings. (Library routines also reject steps that are too short, with a second test. The pair are called the *Wolfe conditions*.)
#
# Backtracking is not free, though. Every try is a pass over all the data. Nor does it mix easily with mini-batches, since a step that lowers one batch's loss may well raise the cost.
#
# ### Exercise 1: find the rate
#
# `cost` is a function, and the array `g` is the gradient at the array `theta`. Return the first of the rates `lr`, `lr / 2`, `lr / 4`, … that passes the Armijo test with the share `c`. Return only that number, and leave `theta` as it was. The cost at `theta` itself is finite, but a try's may be NaN, and then that try fails.

# %% exercise="backtracking_rate"

# %% [markdown] slide="new"
# ## Newton's method
#
# The slope alone describes the ground as a straight ramp, and a ramp has no bottom. That is why we needed a rate. Add the curvature, and we get a parabola that hugs the cost. For a move $m$ away from $w$,
#
# $$J(w + m) \approx J(w) + J'(w)\,m + \tfrac12 J''(w)\,m^2$$
#
# Its slope is $J'(w) + J''(w)\,m$, which is zero at $m = -J'(w)/J''(w)$. **Newton's method** jumps there, fits a new parabola, and jumps again:
#
# $$w \leftarrow w - \frac{J'(w)}{J''(w)}$$

# %% [markdown]
# This is gradient descent with $\alpha = 1/J''(w)$: the one-step rate of [lesson 7](07_learning_rate.ipynb), measured anew wherever we stand. If the cost really is a parabola, one jump is enough.

# %% [markdown] slide="new"
# Let us try a cost that is no parabola: the two valleys of lesson 4, $J(w) = (w^2 - 1)^2 + 0.3w + 0.5$. Its slope is $4w^3 - 4w + 0.3$, and so its curvature is $12w^2 - 4$.

# %% slide="same"
valleys = gd.landscapes.two_valleys


def curvature(w):
    return 12 * w**2 - 4


w = 1.5
for step in range(1, 7):
    w = w - valleys.gradient(w)[0] / curvature(w)
    print(f"step {step}: w = {w:.10f}")

# %% [markdown]
# Compare each row with the bottom row. The error after step 3 is about 0.003, after step 4 about 0.00001, and after step 5 about 0.0000000003. Close to the minimum of a smooth cost, if the curvature there is not zero, **the number of correct digits roughly doubles at every step**, which is called *quadratic convergence*. Plain descent shrinks the error by a fixed factor, and so earns its digits at a steady pace: *linear convergence*.

# %% [markdown] slide="new" tags=["prediction"]
# The hill between the two valleys has its top at $w = 0.08$. We start Newton's method on the right-hand side of it, at $w = 0.3$, where the ground falls away to the right. Where does it end?
#
# - [ ] In the right-hand valley, downhill from the start.
#   Descent would. But Newton divides the slope by the curvature, and here the curvature is negative.
# - [ ] In the left-hand valley, which is the deeper one.
#   It knows only the slope and the curvature where it stands. It cannot see which valley is deeper.
# - [x] On top of the hill.
#   The parabola is upside down here, and the one place where it is level is its peak.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Go through the steps one by one. Each red parabola fits the grey valley better than the last.
# 2. Start at 0.3, and follow the steps from 1 to test your prediction.
# 3. Start at 0.65, where the curvature is small. At step 1, how well does the parabola fit where it lands?


# %% slide="same"
across = np.linspace(-2, 2, 200)


def draw_jump(ax, run):
    w, landing = run.thetas[-2:, 0]
    m = across - w
    parabola = valleys.cost(w) + valleys.gradient(w) * m + curvature(w) * m**2 / 2
    ax.plot(across, parabola, color=gd.style.RED, linewidth=1.5, label="parabola")
    ax.axvline(landing, **gd.style.GUIDE, label="where it is level")
    gd.draw_path(ax, np.column_stack([run.thetas, run.costs]), gd.style.METHODS["Newton"], "Newton")


def describe_jump(run):
    w, landing = run.thetas[-2:, 0]
    return (
        f"At w = {w:.3f} the curvature is {curvature(w):.2f}. The jump lands at {landing:.3f}, "
        f"and the cost goes from {run.costs[-2]:.3f} to {run.costs[-1]:.3f}."
    )


@gd.lab(
    gd.Profile(valleys, draw=draw_jump, xlim=(-1.9, 1.9), ylim=(-0.5, 6)),
    status=describe_jump,
    start=gd.slider(-1.6, 1.6, value=1.5, step=0.05),
    step=gd.slider(1, 8, value=1),
)
def parabolas(start, step):
    return gd.descend(valleys, start, 1, step, optimizer=gd.newton, hessian=curvature, warn=False)


# %% [markdown]
# Look back at the derivation: we asked for a slope of zero, and never for a low cost. **Newton's method seeks level ground of any kind.** And where the curvature is nearly zero, it divides by nearly zero, and trusts its parabola far beyond the place where it fits. From 0.6 it leaps right out of the picture, to 4.46.
#
# In `gd.newton` the rate scales the whole jump, so a rate of 1 gives the pure method. It warns you when the cost curves down, or not at all, unless you pass `warn=False`.

# %% [markdown] slide="new"
# ## Newton with many parameters
#
# The Hessian $H$ of [lesson 9](09_feature_scaling.ipynb) takes the place of $J''$. Its entries are the second derivatives $\partial^2 J/\partial\theta_i\,\partial\theta_j$, which in general change from place to place.
#
# After a move to $\theta - s$, the gradient is about $g - Hs$. We want that to be zero:
#
# $$\text{solve}\quad Hs = g, \qquad \text{then}\quad \theta \leftarrow \theta - s$$
#
# Along each eigenvector, this divides the slope by that direction's own curvature $\lambda$. **Every direction gets its ideal rate**, $1/\lambda$, so in a quadratic bowl $\kappa$ no longer matters. Methods that use $H$ are called *second-order*.

# %% [markdown] slide="new"
# Remember the flippers in raw millimetres, where descent needed millions of steps?

# %% slide="same"
table = gd.data.penguin_table()
raw = gd.LeastSquares(table["flipper_length_mm"], table["body_mass_g"] / 1000)
print(gd.descend(raw, start=0, lr=1, steps=1, optimizer=gd.newton, hessian=raw.hessian))

# %% [markdown]
# It takes one step, with no scaling, and you have seen that step before. From $\theta = 0$, the equation $Hs = g$ is lesson 3's closed form, with $s = -\theta^*$.
#
# Now break it, by giving the model the same feature twice. Raising one slope and lowering the other then changes nothing, so that direction has $\lambda = 0$, and we cannot divide by it. Such a Hessian is called **singular**. We catch gdlib's warning in order to print it.

# %%
twins = gd.LeastSquares(np.column_stack([table["flipper_length_mm"]] * 2), raw.y)
with warnings.catch_warnings(record=True, action="always") as caught:
    print(gd.descend(twins, start=0, lr=1, steps=1, optimizer=gd.newton, hessian=twins.hessian))
print(textwrap.fill(str(caught[0].message), 90))

# %% [markdown]
# gdlib makes no move in the flat direction. So the twins share the slope equally, and the fit is as good as before. Any other split would do equally well.
#
# ### Exercise 2: one Newton step
#
# `gradient` and `hessian` are functions of the array `theta`. The first returns a vector, and the second a matrix that is not singular. Return the new `theta` after one pure Newton step, and leave the caller's array as it was. Lesson 3 solved equations with `np.linalg.solve`.

# %% exercise="newton_update"

# %% [markdown] slide="new"
# ### A ravine that bends
#
# Rosenbrock's function, $J = (1 - \theta_0)^2 + 100\,(\theta_1 - \theta_0^2)^2$, is a famous obstacle course. Its ravine is curved, so no scaling can straighten it. We give each method 40 steps from the same start.


# %%
def rosenbrock_hessian(theta):
    a, b = theta
    return np.array([[1200 * a**2 - 400 * b + 2, -400 * a], [-400 * a, 200]])


# %% slide="same"
bend = gd.landscapes.rosenbrock
race = {
    "fixed rate 0.001": gd.descend(bend, (-1, -1), 0.001, 40),
    "backtracking": gd.descend(bend, (-1, -1), 1, 40, gd.backtracking, cost=bend.cost),
    "Newton": gd.descend(bend, (-1, -1), 1, 40, gd.newton, hessian=rosenbrock_hessian),
}

# %% slide="new"
gd.show(race, gd.Contours(ylim=(-3.5, 3)), gd.CostCurve(ylim=(1e-6, 1e4)))

# %% [markdown]
# The fixed rate has to be tiny to survive the walls, and then it crawls along the floor. Backtracking needs little tuning and never climbs, but it too follows the gradient, and after 40 steps its cost is still 0.27. Newton's cost is below 0.000001 after 4 steps.
#
# Look at how it got there, though. Its second jump leaves the ravine altogether, and takes the cost from 4 up to 1,553. And counting steps flatters both newcomers, whose steps are dearer than plain ones.

# %% [markdown] slide="new"
# ### The pull of a saddle
#
# At a saddle, some eigenvalues are usually positive and some negative: the Hessian is **indefinite**. Nearby, descent multiplies the distance along each eigenvector by $1 - \alpha\lambda$. Where $\lambda$ is negative, this factor is above 1, so descent is pushed away, as in [lesson 4](04_local_minima_and_saddles.ipynb).
#
# Newton's rate is $1/\lambda$, so its factor is $1 - \lambda/\lambda = 0$, whatever the sign. It is drawn to a saddle just as strongly as to a minimum.

# %% [markdown]
# Himmelblau's function, $J = (\theta_0^2 + \theta_1 - 11)^2 + (\theta_0 + \theta_1^2 - 7)^2$, has four minima, four saddles and a hilltop. The signs of the eigenvalues tell us which kind a run has found.

# %%
hills = gd.landscapes.himmelblau


def hills_hessian(theta):
    a, b = theta
    return np.array([[12 * a**2 + 4 * b - 42, 4 * (a + b)], [4 * (a + b), 12 * b**2 + 4 * a - 26]])


def ending(run):
    if np.linalg.norm(hills.gradient(run.theta)) > 0.5:
        return "is still on its way"
    curving_down = np.sum(np.linalg.eigvalsh(hills_hessian(run.theta)) < 0)
    return ["is at a minimum", "is at a saddle", "is on the hilltop"][curving_down]


# %% [markdown] slide="new"
# **Try it.**
#
# 1. From the opening start, the two methods part company. Where has Newton stopped?
# 2. Click close to any star. Now they agree, and Newton is there in a few steps.
# 3. Click near the middle, at about (1, −1). Which way does Newton's cost go?


# %% slide="same"
def describe_endings(runs):
    return " ".join(
        f"{name} {ending(run)} (cost {run.costs[-1]:.1f})." for name, run in runs.items()
    )


@gd.lab(
    gd.Contours(hills),
    gd.CostCurve(yscale="linear", ylim=(-5, 250)),
    status=describe_endings,
    start=gd.click(1, 3.8),
)
def level_ground(start):
    return {
        "Backtracking": gd.descend(hills, start, 0.03, 12, gd.backtracking, cost=hills.cost),
        "Newton": gd.descend(hills, start, 1, 12, gd.newton, hessian=hills_hessian, warn=False),
    }


# %% [markdown]
# A level cost curve and a zero gradient: by lesson 3's stopping rules, Newton's run on the saddle is a success. Only the Hessian tells us otherwise. Since saddles seem to be common in neural networks, this is one reason why pure Newton is not used there. The other is what each step costs.

# %% [markdown] slide="new"
# ## The price of a Newton step
#
# With $d$ parameters, the gradient holds $d$ numbers and the Hessian holds $d^2$. Solving $Hs = g$ takes work in proportion to $d^3$: ten times the parameters, a thousand times the arithmetic. Here are both updates on your machine, with $g$ and $H$ handed over for free.


# %% slide="same" tags=["timed"]
def time_updates(d):
    theta, g, H = np.zeros(d), np.ones(d), np.eye(d) + 0.5
    descent = min(timeit.repeat(lambda: theta - 0.1 * g, number=1, repeat=20))
    newton = min(timeit.repeat(lambda: theta - np.linalg.solve(H, g), number=1, repeat=3))
    print(f"d = {d:4}: descent {1000 * descent:.3f} ms, Newton {1000 * newton:7.3f} ms")


for d in [15, 150, 1500]:
    time_updates(d)

# %% [markdown]
# At the smallest size, the time is mostly lesson 6's overhead. At the middle size Newton's step is still a bargain, and statistics packages often fit their models this way. But a modest neural network has a million parameters. At 8 bytes a number, its gradient takes 8 megabytes, and its Hessian would take 8 *terabytes*. Between descent and Newton's method lie the **quasi-Newton** methods, such as L-BFGS, which estimate the curvature from how the last few steps changed the gradient.
#
# ### With a pencil
#
# The cost $J(w) = \sqrt{1 + w^2}$ is convex, with its minimum at 0. Its slope is $w/\sqrt{1 + w^2}$, and its curvature is $1/(1 + w^2)^{3/2}$. Simplify Newton's update. Where do two steps lead from $w = 0.5$, and from $w = 2$?
#
# <details><summary>Answer</summary>
#
# The slope over the curvature is $w\,(1 + w^2)$, so the update is $w \leftarrow w - w - w^3 = -w^3$. From 0.5 it goes to −0.125, and then to 0.002. From 2 it goes to −8, and then to 512. Even on a convex cost, pure Newton can diverge from a start that is too far out. A line search would have refused that first jump.
#
# </details>
#
# ### Exercise 3, a challenge: Newton with a safety net
#
# Each of today's methods has what the other lacks. Combine them into one update that never climbs (a *damped* Newton step, with the gradient to fall back on), and return the new `theta`, leaving the caller's array as it was.
#
# 1. If every eigenvalue of the Hessian is positive, let $s$ be Newton's step. If not, let $s$ be the gradient $g$.
# 2. Move to $\theta - \alpha s$, with the first of $\alpha = 1, \frac12, \frac14, \ldots$ that delivers at least a tenth of the fall that the slope promises.
#
# The promise is no longer $\alpha\lVert g\rVert^2$, because we may not be moving along $g$. Working it out is part of the challenge. As before, a try whose cost is NaN fails.

# %% exercise="safe_newton_update"

# %% [markdown] slide="new"
# ## Recap
#
# - Backtracking halves a bold rate until the cost falls by enough. It chooses a step's length, but not its direction.
# - Newton's method solves $Hs = g$, which gives every direction its own ideal rate.
# - It needs one step for least squares, and very few near a rounded minimum.
# - It seeks any level ground, saddles and hilltops included, and can leap wildly.
# - It stores $d^2$ numbers and does $d^3$ work, which large models cannot afford.

# %% [markdown]
# ### Read next
#
# - Stephen Boyd and Lieven Vandenberghe, [*Convex Optimization*](https://web.stanford.edu/~boyd/cvxbook/) (2004), chapter 9. Backtracking and Newton's method with proofs, in a book that is free online.
# - Jorge Nocedal and Stephen Wright, *Numerical Optimization* (2006). The standard account of the Wolfe conditions and of L-BFGS.
# - Yann Dauphin and others, [*Identifying and attacking the saddle point problem in high-dimensional non-convex optimization*](https://arxiv.org/abs/1406.2572) (2014). A Newton step that is pushed away from saddles.

# %% [markdown]
# [11 · Momentum](11_momentum.ipynb) gets along a ravine quickly with no Hessian, by remembering earlier gradients.

# %%
gd.exercises.progress("backtracking_rate", "newton_update", "safe_newton_update")
