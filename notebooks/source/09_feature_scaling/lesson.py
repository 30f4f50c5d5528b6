# %% [markdown] slide="new"
# # 9 · Feature scaling
#
# Ever since lesson 3 we have measured flippers in an odd way: as centimetres beyond 19 cm. The researchers wrote down plain millimetres. **What goes wrong if we use the data as it comes?**
#
# By the end of this lesson you will be able to
#
# - find the steep and the flat direction of a bowl, from its Hessian;
# - tell from one number how slow descent is going to be;
# - standardise features, and turn the fitted model back into real units.
#
# *About 50 minutes.*

# %%
import matplotlib.pyplot as plt
import numpy as np

import gdlib as gd

plt.style.use(gd.style.RC)

# %% [markdown] slide="new"
# ## The data as it comes
#
# A **feature** is one column of inputs. Here is the same feature twice: as Part I had it, and in millimetres. The penguins are the same, so the best line and its cost are the same too.

# %% slide="same"
table = gd.data.penguin_table()
flipper = table["flipper_length_mm"]
mass = table["body_mass_g"] / 1000

part_one = gd.LeastSquares((flipper - 190) / 10, mass)
raw = gd.LeastSquares(flipper, mass)

print(gd.descend(part_one, start=0, lr=part_one.max_stable_lr / 2, steps=100))

# %% [markdown] slide="new"
# From zero, at the safe rate of half its limit $2/L$, Part I's version comes within 1% of the lowest cost in 26 steps. We give the one in millimetres half of *its* limit, and 10,000 steps.

# %%
crawl = gd.descend(raw, start=0, lr=raw.max_stable_lr / 2, steps=10_000)

# %% slide="same"
gd.show(
    crawl,
    gd.Fit(xlabel="flipper (mm)", ylabel="mass (kg)", title="The line after 10,000 steps"),
    gd.CostCurve(
        backdrop=lambda ax: ax.axhline(
            raw.cost(raw.solution), **gd.style.GUIDE, label="lowest cost"
        ),
        xlim=(-200, 10_000),
    ),
)

# %% [markdown]
# The cost plunges in the first step, and then lies level at 0.32. It looks just like a run that has converged. Yet the lowest cost is 0.15, and anyone can see that the line is too flat. The code is right, and a rate over twice as large would diverge.

# %% [markdown] slide="new" tags=["prediction"]
# We let the run in millimetres go on. How many steps does it need to come within 1% of the lowest cost?
#
# - [ ] No number is enough: it is caught in a local minimum.
#   A line's cost is convex in any units, so there is nowhere to be caught. The run is still moving.
# - [ ] About 100,000: ten times as many should do it.
#   After 100,000 steps the picture would look just the same.
# - [x] Millions.
#   The rate has to be tiny to be safe, and at that rate the intercept hardly moves.

# %% [markdown] slide="new"
# ## A bowl has more than one curvature
#
# To work that number out, we must look at the shape of the bowl. In [lesson 7](07_learning_rate.ipynb) there was one parameter, and so one curvature $J''$. With two parameters, we can slice through the bottom of the bowl in any direction. Each slice is a parabola, with a curvature of its own.
#
# We begin with Part I's bowl, which is mild enough to see.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Turn the slice until its parabola is as narrow as it gets. Note the angle and the curvature.
# 2. Now find the widest parabola. How far did you have to turn?

# %% slide="same"
best = part_one.solution
lowest = part_one.cost(best)
distances = np.linspace(-2, 2, 41)
window = {"xlim": (0, 7), "ylim": (-2, 3), "aspect": "equal"}


def draw_cut(ax, cut):
    ax.plot(*cut["points"].T, color=gd.style.BLUE)


def draw_parabola(ax, cut):
    ax.plot(distances, part_one.cost(cut["points"]), color=gd.style.BLUE)


@gd.lab(
    gd.Contours(part_one, draw=draw_cut, **window),
    gd.Panel(draw_parabola, xlabel="distance along the slice", ylabel="cost J", ylim=(0, 15)),
    status=lambda cut: f"Along this slice the curvature is {cut['curvature']:.2f}.",
    angle=gd.slider(0, 180, value=20, label="angle (degrees)"),
)
def slices(angle):
    direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    rise = part_one.cost(best + direction) - lowest  # a parabola rises by half its curvature
    return {"points": best + np.outer(distances, direction), "curvature": 2 * rise}


# %% [markdown]
# The steepest slice, at 67°, has curvature 7.24. The flattest, at 157°, has 1.09. They are the short and the long axis of the oval contours, and they are **at right angles**. That is no accident of the penguins: every least-squares bowl has such axes.

# %% [markdown] slide="new"
# ### The Hessian
#
# One matrix knows all these curvatures. Write $\theta^*$ for the minimum, and $e = \theta - \theta^*$ for our **error**: how far we are from it. The gradient at $\theta^*$ is zero, so we may subtract it for free:
#
# $$\nabla J(\theta) = \frac{2}{N} X^\top (X\theta - y) - \frac{2}{N} X^\top (X\theta^* - y) = \frac{2}{N} X^\top X\, e = He$$
#
# The matrix $H$ is the **Hessian**. It says how the slopes change as we move, so its entries are second derivatives. Each entry of $X^\top X$ is the dot product of two columns of $X$. For a line, those are the ones and the $x$ values, so
#
# $$H = \frac{2}{N} X^\top X = 2\begin{pmatrix} 1 & \text{mean}(x) \\ \text{mean}(x) & \text{mean}(x^2) \end{pmatrix}$$

# %% [markdown]
# The top left entry is $\partial^2 J/\partial b^2$, the curvature along the $b$ axis. The bottom right is $\partial^2 J/\partial w^2$, which is lesson 7's $2\,\text{mean}(x^2)$. The other two say how much moving one parameter changes the *other's* slope. They are what tilts the ovals.

# %% [markdown] slide="new"
# ### Eigen-directions
#
# From most places, the way downhill misses the minimum: $He$ points another way than $e$. But on the two axes of the oval it aims straight at it. For a direction $v$ along an axis, multiplying by $H$ only stretches:
#
# $$Hv = \lambda v$$
#
# Such a $v$ is an **eigenvector** of $H$, and we take it to have length 1. The number $\lambda$ (lambda) is its **eigenvalue**: the slope gained for each unit of distance, which is the curvature in that direction. NumPy finds both, flattest first.

# %% slide="same"
curvatures, directions = np.linalg.eigh(part_one.hessian())
for curvature, v in zip(curvatures, directions.T):  # the eigenvectors are the columns
    print(f"curvature {curvature:.2f} at {np.degrees(np.arctan2(v[1], v[0])) % 180:.0f}°")

# %% [markdown] slide="new"
# ## Two descents in one
#
# Measure the error along those axes: $e = z_1 v_1 + z_2 v_2$, where $z_1$ is the distance in the flat direction and $z_2$ in the steep one. Then the gradient is
#
# $$He = \lambda_1 z_1 v_1 + \lambda_2 z_2 v_2$$
#
# A step subtracts $\alpha$ times this from $e$. Collect the terms in $v_1$, and those in $v_2$:
#
# $$z_1 \leftarrow (1 - \alpha\lambda_1)\,z_1, \qquad z_2 \leftarrow (1 - \alpha\lambda_2)\,z_2$$
#
# This is lesson 7, twice over. The two descents ignore each other, but they must **share one learning rate**.

# %% [markdown]
# The cost splits too. Walk from the minimum a distance $z_1$ along $v_1$. The slope grows steadily from 0 to $\lambda_1 z_1$, so on average it is half of that, and we climb by $\frac12 \lambda_1 z_1^2$. Then walk along $v_2$, where the slope does not depend on $z_1$, and climb by $\frac12 \lambda_2 z_2^2$. In all,
#
# $$J(\theta) = J(\theta^*) + \tfrac12 \lambda_1 z_1^2 + \tfrac12 \lambda_2 z_2^2$$
#
# The next lab draws the flat part and the steep part as separate curves.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Set α to 0.138, which is $1/\lambda_2$. The steep part all but vanishes in one step. Does the flat part?
# 2. Hurry the flat part along by raising α. Near which rate do the two curves fall equally fast?
# 3. Go on to 0.28. The flat part falls faster still, but look at the path.


# %% slide="same"
def draw_parts(ax, run):
    z = (run.thetas - best) @ directions  # a row (z₁, z₂) for each step
    parts = curvatures * z**2 / 2
    ax.plot(parts[:, 0], color=gd.style.BLUE, label="flat part")
    ax.plot(parts[:, 1], "--", color=gd.style.GREEN, label="steep part")


def describe_factors(run):
    flat, steep = 1 - run.rates[0] * curvatures
    return (
        f"Each step multiplies the flat distance by {flat:.3f}, and the steep one by {steep:.3f}."
    )


@gd.lab(
    gd.Contours(part_one, **window),
    gd.Panel(
        draw_parts, xlabel="step", ylabel="cost above the lowest", yscale="log", ylim=(1e-4, 100)
    ),
    status=describe_factors,
    lr=gd.slider(0.01, 0.3, value=0.06, step=0.002),
)
def two_parts(lr):
    return gd.descend(part_one, start=(0.5, 0.5), lr=lr, steps=20)


# %% [markdown] slide="new"
# ### The condition number
#
# **On a quadratic bowl, the steepest direction limits the rate, and the flattest decides how long we wait.** With any number of parameters, lesson 7's $L$ is the largest eigenvalue. At the safe rate $\alpha = 1/L$, each step multiplies the flattest distance by
#
# $$1 - \frac{\lambda_{\min}}{\lambda_{\max}} = 1 - \frac{1}{\kappa}, \qquad \text{where} \quad \kappa = \frac{\lambda_{\max}}{\lambda_{\min}}$$
#
# The ratio $\kappa$ (kappa) is the **condition number**. A round bowl has $\kappa = 1$. A large $\kappa$ means a **ravine**: steep walls, and a long floor that is almost level. Such a problem is called **ill-conditioned**.

# %% [markdown]
# For large $\kappa$, the factor $1 - 1/\kappa$ is close to $\exp(-1/\kappa)$, so $t$ steps multiply the distance by about $\exp(-t/\kappa)$. To make that a tenth takes $t = \kappa \ln 10$, or about $2.3\,\kappa$ steps. Tuning the rate helps little: a stable rate is less than twice as large, so at best it halves the wait.

# %% slide="reveal"
print(f"Part I:      κ = {part_one.condition_number:.1f}")
print(f"Millimetres: κ = {raw.condition_number:,.0f}")

# %% [markdown]
# That explains the crawl. In millimetres, each further digit of the answer costs 19 million steps. Our run slid down the wall of a ravine in its first step, and spent the other 9,999 on the floor.
#
# ### Exercise 1: measure the ravine
#
# With NumPy alone, return the condition number of the least-squares Hessian, as one number. `X` is an array that already holds its column of ones, and may have any number of other columns. `np.linalg.eigvalsh` gives the eigenvalues of a Hessian without the eigenvectors.

# %% exercise="hessian_condition"

# %% [markdown] slide="new"
# ## Reshaping the bowl
#
# The Hessian is made from $X$ alone, and how we write $X$ down is up to us. We can choose where to measure from, and in what unit:
#
# $$x = \frac{\text{flipper} - \text{centre}}{\text{unit}}$$
#
# Every such choice can describe the same lines. Only the map changes. Reshaping a problem to lower its $\kappa$ is called **preconditioning**.

# %% [markdown] slide="new" tags=["prediction"]
# Flippers are about 200 mm long. We divide them by 200, and subtract nothing, so that every $x$ is near 1. What becomes of $\kappa$, which was 8 million?
#
# - [ ] It falls to about 1: the two columns now match in size.
#   They match all too well. A column of numbers near 1 is almost a copy of the column of ones.
# - [x] It falls, but only to about 800.
#   With every $x$ near 1, raising $b$ and lowering $w$ by the same amount hardly changes $b + wx$. That is a flat direction.
# - [ ] Nothing: both curvatures shrink by the same factor.
#   That would be so if we divided *all* of $X$. But the column of ones stays as it is.

# %% [markdown]
# The lab draws the bowl for any centre and unit, and beside it the line that 20 steps have reached. Every run starts from the same line, $\hat y = 0$, and has the safe rate $1/L$ of its own bowl. Each slider has one stop that is not a round number.

# %% [markdown] slide="new"
# **Try it.**
#
# 1. Set the centre to 0 and the unit to 1: raw millimetres. Now raise the unit to 200. Was your prediction right?
# 2. Set the unit to 10 and the centre to 190, as in Part I. Which centre removes the tilt?
# 3. Keep that centre, and find the unit that makes the bowl round. How many steps now?


# %% slide="same"
turn = np.linspace(0, 2 * np.pi, 120)
circle = np.column_stack([np.cos(turn), np.sin(turn)])


def draw_bowl(ax, result):
    """A contour at height h is a circle, stretched to √(2h/λ) along each eigenvector."""
    problem = result["run"].problem
    values, vectors = np.linalg.eigh(problem.hessian())
    for height, shade in [(32, 0.8), (18, 0.6), (8, 0.35), (2, 0.0)]:
        oval = problem.solution + (circle * np.sqrt(2 * height / values)) @ vectors.T
        ax.add_artist(plt.Polygon(oval, facecolor=gd.style.HEIGHT(shade), edgecolor=gd.style.GREY))
    ax.plot(*problem.solution, **gd.style.MINIMUM)
    gd.draw_path(ax, result["run"].thetas)


def draw_penguins(ax):
    ax.plot(flipper, mass, **gd.style.DATA)
    ax.plot(flipper, raw.X @ raw.solution, color=gd.style.BLACK, linewidth=1, label="best line")


def draw_line(ax, result):
    ends = [flipper.argmin(), flipper.argmax()]
    ax.plot(flipper[ends], result["predictions"][ends], label="after 20 steps")


def describe_bowl(result):
    run = result["run"]
    return f"κ = {run.problem.condition_number:,.1f}. After 20 steps at α = 1/L: {run.outcome}."


def stops(*values):
    return {f"{value:.4g}": value for value in values}


centres = stops(0, 50, 100, 140, 160, 170, 180, 190, 195, flipper.mean(), 205, 210, 220, 230)
units = stops(1, 2, 3, 5, 7, 10, 12, flipper.std(), 17, 20, 30, 50, 100, 200)


@gd.lab(
    gd.Panel(
        draw_bowl,
        xlabel="intercept b",
        ylabel="slope w",
        xlim=(-9, 11),
        ylim=(-5.5, 11),
        aspect="equal",
        facecolor=gd.style.HEIGHT(1.0),
    ),
    gd.Panel(
        draw_line, backdrop=draw_penguins, xlabel="flipper (mm)", ylabel="mass (kg)", ylim=(2, 7)
    ),
    status=describe_bowl,
    centre=gd.value_slider(centres, value=160, label="centre (mm)"),
    unit=gd.value_slider(units, value=20, label="unit (mm)"),
)
def ravine_to_bowl(centre, unit):
    problem = gd.LeastSquares((flipper - centre) / unit, mass)
    run = gd.descend(problem, start=0, lr=problem.max_stable_lr / 2, steps=20)
    return {"run": run, "predictions": problem.X @ run.theta}


# %% [markdown] slide="new"
# ### Standardising
#
# No unit alone takes $\kappa$ below 800. The bowl is round only at a centre of 200.9 mm and a unit of 14.04 mm. These are the flippers' **mean** $\mu$ (mu) and their **standard deviation** $\sigma$ (sigma), the typical distance from the mean. To **standardise** a feature is to measure it with these two:
#
# $$\tilde x = \frac{x - \mu}{\sigma}, \qquad \sigma = \sqrt{\text{mean}\big((x - \mu)^2\big)}$$
#
# Read $\tilde x$ as "x tilde"; it is also called a **z-score**. Subtracting $\mu$ makes $\text{mean}(\tilde x) = 0$, which removes the tilt. Dividing by $\sigma$ makes $\text{mean}(\tilde x^2) = 1$, which evens out the axes. Put both into the Hessian, and with this one feature every direction has curvature 2.

# %% slide="same"
round_bowl = gd.LeastSquares((flipper - flipper.mean()) / flipper.std(), mass)
print(f"κ = {round_bowl.condition_number:.1f}")
print(gd.descend(round_bowl, start=0, lr=0.5, steps=1))

# %% [markdown]
# The same algorithm now needs one step in place of millions.
#
# Now you can see why Part I used (flipper − 190 mm)/10. Those are round numbers near $\mu$ and $\sigma$, so they tame the ravine. They also miss on purpose. In a perfectly round bowl every path is straight, and sequential updates are the same as simultaneous ones. Lesson 3 would have had little to show you.

# %% [markdown] slide="new"
# ## Several features
#
# Let us add the length and depth of the bill. Each column is standardised with its own mean and deviation. `gd.Scaler` measures and remembers them, and we call the result like a function. In scikit-learn, `StandardScaler` does the same job.

# %% slide="same"
features = np.column_stack([flipper, table["bill_length_mm"], table["bill_depth_mm"]])
scaler = gd.Scaler(features)
unscaled = gd.LeastSquares(features, mass)
scaled = gd.LeastSquares(scaler(features), mass)

print(
    f"κ falls from {unscaled.condition_number / 1e6:.0f} million to {scaled.condition_number:.1f}."
)

# %% [markdown]
# Much better, but not 1. Penguins with long flippers tend to have long bills: the features are **correlated**. The model can trade one slope against another at little cost, and that is a flattish direction which standardising cannot remove. Two columns that are nearly copies make a ravine in any units, which statisticians call **multicollinearity**.

# %% [markdown] slide="new"
# ### Back to real units
#
# Descent now finds $\tilde b$ and slopes $\tilde w_j$ in kilograms *per deviation* of feature $j$. To get kilograms per millimetre, multiply out the model:
#
# $$\hat y = \tilde b + \sum_j \tilde w_j \frac{x_j - \mu_j}{\sigma_j} = \underbrace{\tilde b - \sum_j \frac{\tilde w_j}{\sigma_j}\,\mu_j}_{b} + \sum_j \underbrace{\frac{\tilde w_j}{\sigma_j}}_{w_j}\,x_j$$

# %% slide="same"
fit = gd.descend(scaled, start=0, lr=0.25, steps=200)
print("standardised:", fit.theta.round(4).tolist())
print("real units:  ", scaler.real_units(fit.theta).round(4).tolist())
print("closed form: ", unscaled.solution.round(4).tolist())

# %% [markdown]
# The last two rows agree: scaling changed the journey, and not the model that we arrive at. (That holds for a run that converges, on a cost with no penalty on the size of the slopes.) For a given bill, each millimetre of flipper adds about 50 grams.

# %% [markdown] slide="new"
# ### New data
#
# The model was **trained** on standardised features, so new penguins must be standardised too. Here are three made-up ones, all with very long flippers.

# %% slide="same"
newcomers = np.array([[220, 48, 15.0], [225, 50, 15.5], [230, 55, 16.0]])

# %% [markdown] slide="new" tags=["prediction"]
# We standardise the three large newcomers with *their own* means and deviations, and ask the model for their masses. What does it say?
#
# - [x] They are of ordinary mass, on average.
#   Subtracting their own mean erases the very fact that they are large. To the model, 0 means an average penguin.
# - [ ] They are heavy, which is right.
#   They would have to *look* large to the model. But 225 mm is their mean, so it becomes 0.
# - [ ] They each weigh over 100 kilograms.
#   That is what happens if we forget to scale them at all, and 225 mm is read as 225 deviations.

# %%
scalers = {"the training data": scaler, "the newcomers": gd.Scaler(newcomers)}


def predicted_masses(some_scaler):
    return scaled.predict(fit.theta, some_scaler(newcomers))


# %% [markdown] slide="new"
# **Try it.**
#
# 1. With the statistics of the training data, do the three predictions fit in with the other long-flippered penguins?
# 2. Switch to the newcomers' own statistics. The penguins have not changed. Have the predictions?


# %% slide="same"
def draw_known(ax):
    ax.plot(flipper, mass, **gd.style.DATA, label="training data")
    ax.set(xlabel="flipper (mm)", ylabel="mass (kg)", xlim=(168, 235), ylim=(2, 7))


def draw_newcomers(ax, masses):
    ax.plot(newcomers[:, 0], masses, **gd.style.CURRENT, label="predicted for the newcomers")


@gd.lab(
    gd.Panel(draw_newcomers, backdrop=draw_known),
    status=lambda masses: "The model predicts {:.1f}, {:.1f} and {:.1f} kg.".format(*masses),
    source=gd.choice(scalers, label="statistics from"),
)
def new_penguins(source):
    return predicted_masses(source)


# %% [markdown] slide="new"
# Scaled by their own statistics, three large penguins look average. Forgetting to scale them at all is wrong too, but at least it is easy to notice:

# %% slide="same"
print("not scaled at all:", scaled.predict(fit.theta, newcomers).round(1), "kg")

# %% [markdown] slide="same"
# The first mistake is the dangerous one, since it raises no error and looks quite plausible. **The training mean and deviation are part of the model.** Keep them with $\theta$, and use them on everything that the model ever sees.

# %% [markdown]
# ### Exercise 2: standardise
#
# Return `X_new`, with each column standardised by the mean and deviation of that column of `X_train`. Both are arrays of floats with one row a sample, and have no column of ones. Use $\sigma$ as defined above, which is what `np.std` computes. Leave both arrays as they were, and do without `gd.Scaler`.
#
# Real data has a trap: a column that never changes, such as a pixel that is blank in every image. Its deviation is 0, and a new sample may yet differ there. Keep that column, and see that it comes out as ordinary numbers: no NaN, no infinity, and nothing hundreds of times larger than what went in. Divide every other column by exactly its own deviation, which may be small.

# %% exercise="standardize"

# %% [markdown]
# ### With a pencil
#
# A feature takes just two values, $x = -10$ and $x = 10$, equally often. Write down the Hessian for $\hat y = b + wx$. What are $\kappa$ and the limit on the rate? At $\alpha = 1/L$, what share of the error in $b$ does each step remove?
#
# <details><summary>Answer</summary>
#
# Here $\text{mean}(x) = 0$ and $\text{mean}(x^2) = 100$, so $H$ has 2 and 200 on its diagonal, and zeros elsewhere. With no tilt, the eigenvectors are the $b$ and $w$ axes themselves. So $\kappa = 100$, and the limit is $2/200 = 0.01$. At $\alpha = 0.005$, the error in $b$ is multiplied by $1 - 0.005 \times 2$: each step removes 1%. So a factor of 10 in the unit makes a factor of 100 in $\kappa$.
#
# </details>
#
# ### Exercise 3, a challenge: there and back
#
# Write a trainer whose caller never has to think about scaling. `X` holds raw features, with no column of ones and no constant column. Standardise it, and fit `y` with an intercept, by exactly `steps` updates of batch descent at the rate `lr`, starting from zeros.
#
# Return one array, `[b, w1, w2, ...]`, in the **original units**. Try it with NumPy alone.

# %% exercise="fit_in_real_units"

# %% [markdown] slide="new"
# ## Recap
#
# - The Hessian holds the curvatures. Its eigenvectors are the axes of the bowl.
# - On a quadratic bowl, descent runs separately along each axis, with the factor $1 - \alpha\lambda$.
# - The steps needed grow in proportion to $\kappa = \lambda_{\max}/\lambda_{\min}$.
# - Raw units make ravines. Standardise: subtract the mean, *and* divide by the deviation.
# - New data is scaled with the training statistics.

# %% [markdown]
# ### Read next
#
# - Yann LeCun, Léon Bottou, Genevieve Orr and Klaus-Robert Müller, *Efficient BackProp* (1998). Why the inputs of a network should be centred and scaled, argued from the Hessian.
# - Gabriel Goh, [*Why Momentum Really Works*](https://distill.pub/2017/momentum/) (2017). It begins with our split into eigen-directions.
# - The scikit-learn guide, [*Common pitfalls and recommended practices*](https://scikit-learn.org/stable/common_pitfalls.html). Inconsistent scaling, and *data leakage*: letting test data into the statistics.

# %% [markdown]
# We reshaped this bowl by hand, and still had to choose the rate. In [10 · Line search and Newton](10_line_search_and_newton.ipynb), the algorithm measures the ground for itself.

# %%
gd.exercises.progress("hessian_condition", "standardize", "fit_in_real_units")
