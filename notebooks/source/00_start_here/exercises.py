import numpy as np

from gdlib.exercises import Mistake, edit, exercise, slip


def _divide_inside_loop(values):
    """A wrong `mean_square` that divides its running total at every value."""
    total = 0
    for value in values:
        total = (total + value**2) / len(values)
    return total


@exercise(
    cases=[(np.array([1.0, 3.0]),), (np.array([2, -1, 4]),), (np.array([0.5, -4.0, 1.5, -2.0]),)],
    hints=[
        "There are two things to do, and their order matters. Which comes first?",
        "values**2 is an array of all the squares. np.mean turns an array into one number.",
    ],
    mistakes=[
        Mistake(
            "square of the mean",
            "You combine the values first, and square that. Each value needs squaring on its own.",
            edit("values**2)", "values) ** 2"),
            edit("values**2", "values.sum() ** 2 / len(values)"),
        ),
        Mistake(
            "sum for mean",
            "You add the squares up. A mean also takes account of how many there are.",
            edit("np.mean", "np.sum"),
        ),
        Mistake(
            "no reduction",
            "You return a number for each value. One step is left, to make them a single number.",
            edit("np.mean", ""),
            edit("np.mean", "1 / len(values) * "),
        ),
        Mistake("not squared", "You use the values, and not their squares.", edit("**2", "")),
        Mistake(
            "doubled for squared", "You multiply by 2. A power takes two stars.", edit("**2", "*2")
        ),
        Mistake(
            "root taken",
            "You take a square root. The mean square has none.",
            edit("values**2", "np.sqrt(values)"),
            slip(lambda right: lambda values: np.sqrt(right(values))),
        ),
        Mistake(
            "only one value",
            "Just one value counts. Is the return inside your loop, or does the loop replace the "
            "total where it should add to it?",
            *(
                edit("**2", f"[{index}] ** 2{division}")
                for index in (0, -1)
                for division in ("", " / len(values)")
            ),
        ),
        Mistake(
            "divided too often",
            "You divide by the number of values more than once. np.mean divides by itself, and a "
            "loop should divide only after it has ended.",
            edit("np.mean", "1 / len(values) * np.mean"),
            _divide_inside_loop,
        ),
    ],
)
def mean_square(values):
    return np.mean(values**2)


def _centre_with_recomputed_means(table):
    """A wrong `centre_columns` that recomputes a column's mean after each entry changes."""
    table = table.copy()
    for i, j in np.ndindex(table.shape):
        table[i, j] -= table[:, j].mean()
    return table


@exercise(
    cases=[
        (np.array([[1.0, 10.0], [2.0, 30.0], [6.0, 20.0]]),),
        (np.array([[1.0, 4.0], [3.0, 9.0]]),),
        (np.array([[0.5, -2.0, 7.0], [1.5, 4.0, -1.0]]),),
        (np.array([[2.0, 1.0], [-3.0, 0.5], [4.0, 8.0], [0.0, -2.5]]),),
        (np.array([[1.0, 0.5], [1.0, 0.5], [2.0, -3.0]]),),  # a repeated row, and inexact means
    ],
    hints=[
        "First find one mean for each column. np.mean takes an axis, just as np.sum does.",
        "axis=0 runs down the columns. Broadcasting will reuse those means for every row.",
    ],
    mistakes=[
        Mistake(
            "one mean for all",
            "You subtract the mean of the whole table. Each column has a mean of its own: "
            "tell np.mean which axis to run along.",
            edit(", axis=0", ""),
        ),
        Mistake(
            "wrong axis",
            "You take the mean of each row. We need the mean of each column.",
            edit("axis=0", "axis=1"),
            edit("axis=0", "axis=1, keepdims=True"),
        ),
        Mistake(
            "only the means",
            "You return the means. Now take them away from the table.",
            edit("table - ", ""),
        ),
        Mistake(
            "sum for mean",
            "You subtract a total. A mean is the total divided by how many numbers there are.",
            edit("np.mean", "np.sum"),
        ),
        Mistake(
            "divided by the wrong count",
            "A column has one number in each row, so divide its total by the number of rows.",
            edit("np.mean", "1 / table.shape[1] * np.sum"),
            edit("np.mean", "1 / table.size * np.sum"),
        ),
        Mistake(
            "flipped sign",
            "You subtract the other way round. A number above its mean should come out positive.",
            edit("table - ", "-table + "),
        ),
        Mistake("mean added", "You add the mean. Take it away.", edit("table - ", "table + ")),
        Mistake(
            "rows and columns swapped",
            "Your columns have become rows. .T turns a table over again.",
            slip(lambda right: lambda table: right(table).T),
        ),
        Mistake(
            "mean of a changed column",
            "You work out a column's mean again after changing some of its numbers. "
            "Find all the means first.",
            _centre_with_recomputed_means,
        ),
    ],
)
def centre_columns(table):
    return table - np.mean(table, axis=0)
