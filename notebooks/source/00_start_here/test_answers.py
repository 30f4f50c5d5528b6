import numpy as np

from tests.support.answers import right, wrong


@right("mean_square")
def running_total(values):
    total = 0
    for v in values:
        total += v * v
    return total / len(values)


@right("mean_square")
def dot_product(values):
    return float(values @ values) / values.size


@right("mean_square")
def dot_with_itself(values):
    return np.dot(values, values) / values.size


@right("mean_square")
def variance_and_mean(values):
    return float(values.var() + values.mean() ** 2)


for name, function in {
    "square of the mean": lambda v: (sum(v) / len(v)) ** 2,
    "sum for mean": lambda v: sum(x * x for x in v),
    "no reduction": lambda v: [x**2 for x in v],
    "not squared": lambda v: sum(v) / len(v),
    "doubled for squared": lambda v: (v * 2).mean(),
    "^ for a power": lambda v: np.mean(v ^ 2),
    "print for return": lambda v: print(np.mean(v**2)),
}.items():
    wrong("mean_square", name)(function)


@wrong("mean_square", "^ for a power")
def square_by_caret(values):
    return sum(v ^ 2 for v in values) / len(values)


@wrong("mean_square", "doubled for squared")
def doubles(values):
    return np.mean(values * 2)


@wrong("mean_square", "only one value")
def total_overwritten(values):
    for v in values:
        total = v * v
    return total / len(values)


@wrong("mean_square", "square of the mean")
def squares_the_total(values):
    return sum(values) ** 2 / len(values)


@wrong("mean_square", "divided too often")
def divides_inside_the_loop(values):
    total = 0
    for v in values:
        total = (total + v**2) / len(values)
    return total


wrong("mean_square", "root taken")(lambda values: np.mean(values**2) ** 0.5)


@right("centre_columns")
def column_by_column(table):
    result = np.zeros_like(table)
    for j in range(table.shape[1]):
        result[:, j] = table[:, j] - table[:, j].mean()
    return result


@right("centre_columns")
def as_lists(table):
    means = sum(table) / len(table)
    return [list(row - means) for row in table]


@right("centre_columns")
def centre_by_transposing(table):
    return np.transpose([c - sum(c) / len(c) for c in table.T])


@right("centre_columns")  # with a warning about integers
def centre_in_an_integer_copy(table):
    out = table.copy()
    for j in range(table.shape[1]):
        out[:, j] = table[:, j] - table[:, j].mean()
    return out


@right("centre_columns")
def transposed_and_back(table):
    return np.array([column - sum(column) / len(column) for column in table.T]).T


@right("centre_columns")
def by_column_sums(table):
    return table - table.sum(0)[None, :] / table.shape[0]


@wrong("centre_columns", "changed argument")
def in_place(table):
    table -= table.mean(0)
    return table


for name, function in [
    ("one mean for all", lambda t: t - np.sum(t) / t.size),
    ("wrong axis", lambda t: t - np.mean(t, 1)),
    ("wrong axis", lambda t: [row - row.mean() for row in t]),
    ("only the means", lambda t: [column.mean() for column in t.T]),
    ("sum for mean", lambda t: t - sum(t)),
    ("flipped sign", lambda t: sum(t) / len(t) - t),
]:
    wrong("centre_columns", name)(function)


@wrong("centre_columns", "flipped sign")
def mean_first(table):
    return table.mean(axis=0) - table


@wrong("centre_columns", "divided by the wrong count")
def divides_by_the_width(table):
    return table - table.sum(axis=0) / table.shape[1]


@wrong("centre_columns", "rows and columns swapped")
def forgets_to_turn_back(table):
    return np.array([column - column.mean() for column in table.T])


@wrong("centre_columns", "mean of a changed column")
def mean_of_a_changing_column(table):
    new = table.astype(float)
    for i in range(len(new)):
        for j in range(new.shape[1]):
            new[i, j] -= new[:, j].mean()
    return new


wrong("centre_columns", "mean added")(lambda table: table + table.mean(0))


@wrong("centre_columns", "rounded")
def centred_and_rounded(table):
    return (table - table.mean(axis=0)).round(3)
