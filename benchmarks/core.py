"""Time descend, sweeps, large fits and exercise checks, each against a baseline in the same run."""

import runpy
import subprocess
import sys
import timeit
import tracemalloc
from functools import partial
from statistics import median

import numpy as np
import torch
from sklearn.linear_model import SGDRegressor

import gdlib as gd
from tests.support.answers import ANSWERS
from tests.support.lessons import SOURCES

FLIPPER_LENGTHS, MASSES = gd.data.penguins()
IS_HEAVY = MASSES > 4
PENGUINS = gd.LeastSquares(FLIPPER_LENGTHS, MASSES)
STEP_COUNT = 2000
STEP_REPEAT_COUNT = 15
BATCH_SIZE = 16
FEATURE_COUNT = 20


def measure_seconds(function, repeat_count):
    """Return the shortest of `repeat_count` timings of `function`."""
    return min(timeit.repeat(function, number=1, repeat=repeat_count))


def run_numpy_loop(gradient, theta, lr):
    """Run gradient descent as a plain NumPy loop: the baseline for a step."""
    history = [theta]
    for _ in range(STEP_COUNT):
        theta = theta - lr * gradient(theta)
        history.append(theta)
    return np.array(history)


def generate_regression_data(row_count):
    """Return the features and targets of a noisy linear model."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(row_count, FEATURE_COUNT))
    y = X @ rng.normal(size=FEATURE_COUNT) + 3 + rng.normal(size=row_count)
    return X, y


def benchmark_single_steps():
    X = PENGUINS.X
    y = MASSES
    labels = IS_HEAVY.astype(float)
    rng = np.random.default_rng(0)
    batches = iter(rng.integers(0, len(y), (STEP_REPEAT_COUNT * STEP_COUNT, BATCH_SIZE)))

    def least_squares_gradient(theta):
        return 2 / len(y) * X.T @ (X @ theta - y)

    def batch_gradient(theta):
        batch = next(batches)
        return 2 / BATCH_SIZE * X[batch].T @ (X[batch] @ theta - y[batch])

    def logistic_gradient(theta):
        return X.T @ (1 / (1 + np.exp(-X @ theta)) - labels) / len(y)

    def valley_gradient(t):
        return np.array([4 * t[0] * (t[0] ** 2 - t[1]) + 2 * (t[0] - 1), 2 * (t[1] - t[0] ** 2)])

    cases = {
        "LeastSquares": (PENGUINS, least_squares_gradient, None),
        f"LeastSquares, batches of {BATCH_SIZE}": (PENGUINS, batch_gradient, BATCH_SIZE),
        "Logistic": (gd.Logistic(FLIPPER_LENGTHS, IS_HEAVY), logistic_gradient, None),
        "Function": (gd.Function(sum, valley_gradient), valley_gradient, None),
    }
    start = np.array([0.5, -1.0])
    for name, (problem, gradient, batch_size) in cases.items():
        run_gdlib = partial(gd.descend, problem, start, 0.01, STEP_COUNT, batch_size=batch_size)
        run_baseline = partial(run_numpy_loop, gradient, start, 0.01)
        seconds = measure_seconds(run_gdlib, STEP_REPEAT_COUNT)
        ratio = seconds / measure_seconds(run_baseline, STEP_REPEAT_COUNT)
        print(f"A step, {name}: {1e6 * seconds / STEP_COUNT:.1f} µs, {ratio:.2f}x a NumPy loop")


def benchmark_adam_step():
    inputs = torch.tensor(PENGUINS.X)
    targets = torch.tensor(MASSES)

    def run_torch():
        theta = torch.zeros(2, dtype=torch.float64, requires_grad=True)
        adam = torch.optim.Adam([theta], 0.01)
        for _ in range(STEP_COUNT):
            adam.zero_grad()
            ((inputs @ theta - targets) ** 2).mean().backward()
            adam.step()

    seconds = measure_seconds(lambda: gd.descend(PENGUINS, 0, 0.01, STEP_COUNT, gd.adam), 7)
    print(f"An Adam step: {measure_seconds(run_torch, 3) / seconds:.0f}x faster than PyTorch")


def print_sweep_speedup(label, run, values):
    """Compare `run(values)` with a call of `run` for each of the values."""
    loop_seconds = measure_seconds(lambda: [run(value) for value in values], 1)
    speedup = loop_seconds / measure_seconds(lambda: run(values), 3)
    print(f"{label}: {speedup:.0f}x faster than a loop of calls")


def benchmark_sweeps():
    rates = np.geomspace(1e-3, 0.2, 1000)
    starts = np.random.default_rng(0).uniform(-4, 4, (10_000, 2))
    problems = {
        "penguins": PENGUINS,
        "Himmelblau": gd.landscapes.himmelblau,
        "logistic": gd.Logistic(FLIPPER_LENGTHS, IS_HEAVY),
    }
    for name, problem in problems.items():
        run_with_rate = partial(gd.descend, problem, (0, 0), steps=100)
        run_from_start = partial(gd.descend, problem, lr=0.01, steps=100)
        print_sweep_speedup(f"1,000 rates, {name}", run_with_rate, rates)
        print_sweep_speedup(f"10,000 starts, {name}", run_from_start, starts)


def benchmark_large_fit():
    X, y = generate_regression_data(1_000_000)
    problem = gd.LeastSquares(X, y)
    minimum_cost = problem.cost(problem.solution)

    def fit_with_gdlib():  # one epoch, including the time to validate and copy the data
        return gd.descend(gd.LeastSquares(X, y), 0, 0.02, 1000, batch_size=1000).theta

    def fit_with_sklearn(**settings):
        model = SGDRegressor(random_state=0, **settings).fit(X, y)
        return np.r_[model.intercept_, model.coef_]

    gdlib_seconds = measure_seconds(fit_with_gdlib, 3)
    for name, fit in [
        ("gdlib", fit_with_gdlib),
        ("SGDRegressor", fit_with_sklearn),
        ("SGDRegressor, one epoch", partial(fit_with_sklearn, max_iter=1, tol=None)),
    ]:
        seconds = measure_seconds(fit, 2)
        ratio = seconds / gdlib_seconds
        excess_cost = problem.cost(fit()) / minimum_cost - 1
        print(f"1,000,000 x 20, {name}: {seconds:.2f} s ({ratio:.1f}x), {excess_cost:.3%} above")


def measure_time_and_memory(row_count, step_count):
    """Return the seconds and the peak bytes of a mini-batch run, as an array."""
    X, y = generate_regression_data(row_count)

    def compute_costs():
        return gd.descend(gd.LeastSquares(X, y), 0, 0.01, step_count, batch_size=32).costs

    tracemalloc.start()
    compute_costs()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return np.array([measure_seconds(compute_costs, 3), peak_bytes])


def benchmark_scaling():
    for quantity, small_size, large_size in [
        ("rows", (100_000, 100), (1_000_000, 100)),
        ("steps", (1000, 20_000), (1000, 200_000)),
    ]:
        time, memory = measure_time_and_memory(*large_size) / measure_time_and_memory(*small_size)
        print(f"Ten times the {quantity}: {time:.1f}x the time, {memory:.1f}x the memory")


def benchmark_checks():
    timings = []
    for directory in SOURCES.values():
        runpy.run_path(str(directory / "test_answers.py"))
        for answer in ANSWERS[directory]:
            exercise = getattr(gd.exercises, answer.exercise_name)
            milliseconds = 1000 * measure_seconds(partial(exercise.check, answer.function), 2)
            timings.append((milliseconds, exercise.name))
    median_time = median(milliseconds for milliseconds, _ in timings)
    worst_time, worst_name = max(timings)
    print(
        f"A check, over {len(timings)} answers: "
        f"median {median_time:.0f} ms, worst {worst_time:.0f} ({worst_name})"
    )


def measure_process_seconds(code):
    """Return the time that a new Python process takes to run `code`."""
    return measure_seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True), 5)


def benchmark_imports():
    startup_seconds = measure_process_seconds("pass")
    for code in ["import gdlib", "import gdlib; gdlib.descend", "import gdlib; gdlib.lab"]:
        print(f"{code}: {1000 * (measure_process_seconds(code) - startup_seconds):.0f} ms")


if __name__ == "__main__":
    benchmark_single_steps()
    benchmark_adam_step()
    benchmark_sweeps()
    benchmark_large_fit()
    benchmark_scaling()
    benchmark_checks()
    benchmark_imports()
