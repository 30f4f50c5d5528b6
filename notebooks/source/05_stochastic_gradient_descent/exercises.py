"""Stochastic gradient descent."""

import numpy as np
from gdlib.lessons.common.crashes import CRASHES
from gdlib.lessons.common.samples import FITS, ORDERS
from gdlib.lessons.common.wrong_versions import transform_result

import gdlib as gd
from gdlib.exercises import Mistake, edit, exercise

MISSING_2 = Mistake(
    "missing 2",
    "Your gradients are exactly half of ours. Did the 2 from the square get lost?",
    edit("2 * ", ""),
)
DIVIDED_BY_N_ADVICE = (
    "You divide by N. That belongs to the mean over all the samples; one loss has no N in it."
)
MISSING_X_ADVICE = (
    "Twice the residual is the slope of a loss with respect to its prediction. The chain rule has "
    "one more factor: how fast does the prediction move with each parameter?"
)
ELEMENTWISE_ADVICE = (
    "X[i] * theta multiplies the pairs but does not add them up. A prediction is one number."
)
BRACKETS_ADVICE = (
    "The residual, prediction minus target, needs brackets round it. Without them, Python "
    "multiplies before it subtracts."
)
LOSS_FOR_GRADIENT_ADVICE = (
    "You square the residual, which gives the loss. Its slope has twice the residual in place of "
    "the square."
)


@exercise(
    cases=[*FITS, (np.array([0.3, -0.7]), *FITS[0][1:])],
    hints=[
        "Start with one sample. X[i] @ theta is its prediction, and its residual is one number.",
        "Row i is 2 times that residual times X[i]. Collect the rows in a loop, or let "
        "residuals[:, None] turn the residuals into a column that broadcasts across X.",
    ],
    mistakes=[
        Mistake(
            "samples combined",
            "You have added up or averaged the samples' gradients. Keep them apart, a row each.",
            transform_result(lambda rows: rows.mean(axis=0)),
            transform_result(lambda rows: rows.sum(axis=0)),
        ),
        Mistake(
            "only one sample",
            "You return a single sample's gradient, and we need a row for each. Is the return "
            "inside the loop, or does each row replace the one before?",
            *(transform_result(lambda rows, i=i: rows[i]) for i in (0, -1, [0], [-1])),
            transform_result(lambda rows: rows * (np.arange(len(rows)) == 0)[:, None]),
            transform_result(lambda rows: rows[[-1] * len(rows)]),
        ),
        MISSING_2,
        Mistake(
            "divided by N", DIVIDED_BY_N_ADVICE, transform_result(lambda rows: rows / len(rows))
        ),
        Mistake(
            "flipped sign",
            "Every sign is the wrong way round. The residual is prediction minus target.",
            edit("X @ theta - y", "y - X @ theta"),
        ),
        Mistake(
            "transposed",
            "The numbers are right, but each sample has a column. It should have a row, as in X.",
            transform_result(np.transpose),
        ),
        Mistake(
            "residual not multiplied by x",
            MISSING_X_ADVICE,
            edit("[:, None] * X", ""),
            edit(" * X", ""),
            edit(" * X", " * np.ones(X.shape)"),
        ),
        Mistake(
            "theta for x",
            "You multiply the residual by theta. The prediction moves with each parameter at the "
            "rate of that parameter's entry in the row, X[i].",
            edit(" * X", " * theta"),
        ),
        Mistake(
            "elementwise prediction",
            ELEMENTWISE_ADVICE,
            edit("X @ theta - y", "X * theta - y[:, None]", "residuals[:, None]", "residuals"),
        ),
        Mistake(
            "missing brackets",
            BRACKETS_ADVICE,
            edit("X @ theta - y", "X @ theta - y / 2"),
            edit("residuals[:, None] * X", "(X @ theta)[:, None] - y[:, None] * X"),
            edit("residuals[:, None] * X", "((X @ theta)[:, None] - y[:, None] * X)"),
        ),
        Mistake(
            "loss for gradient",
            LOSS_FOR_GRADIENT_ADVICE,
            edit("residuals[:, None]", "residuals[:, None] ** 2"),
            edit("2 * residuals[:, None] * X", "residuals**2"),
        ),
        Mistake(
            "rows pile up",
            "Each row holds the total of the gradients so far. It should hold one sample's alone.",
            transform_result(lambda rows: rows.cumsum(axis=0)),
        ),
        *CRASHES,
    ],
)
def sample_gradients(theta, X, y):
    residuals = X @ theta - y
    return 2 * residuals[:, None] * X


def _update_sequentially(theta, row, target, lr):
    """A wrong update that recomputes the residual for each parameter."""
    theta = theta.copy()
    for j in range(len(theta)):
        theta[j] -= lr * 2 * (row @ theta - target) * row[j]
    return theta


# The two exercises below make their update with the same two lines.
UPDATE_MISTAKES = [
    Mistake(
        "uphill",
        "You step along each gradient, which points uphill. Check the sign of the update, "
        "and that the residual is prediction minus target.",
        edit("theta - lr", "theta + lr"),
    ),
    MISSING_2,
    Mistake("divided by N", DIVIDED_BY_N_ADVICE, edit("* X[i]", "* X[i] / len(y)")),
    Mistake(
        "sequential update",
        "You move one parameter, then work out the residual again for the next. "
        "Each sample gives one residual, and all the parameters move at once.",
        edit("theta - lr * 2 * residual * X[i]", "_update_sequentially(theta, X[i], y[i], lr)"),
    ),
    Mistake("residual not multiplied by x", MISSING_X_ADVICE, edit(" * X[i]", "")),
    Mistake("elementwise prediction", ELEMENTWISE_ADVICE, edit("@ theta", "* theta")),
    Mistake(
        "missing brackets",
        BRACKETS_ADVICE,
        edit("- y[i]", "- y[i] / 2"),
        edit("residual * X[i]", "X[i] @ theta - y[i] * X[i]"),
        edit("residual * X[i]", "(X[i] @ theta - y[i] * X[i])"),
        edit("2 * residual * X[i]", "(2 * X[i] @ theta - y[i] * X[i])"),
    ),
    Mistake(
        "loss for gradient",
        LOSS_FOR_GRADIENT_ADVICE,
        edit("residual * X", "residual**2 * X"),
        edit("2 * residual * X[i]", "residual**2"),
    ),
    Mistake(
        "theta for x",
        "You multiply the residual by theta. It is the sample's row, X[i], that belongs there.",
        edit("* X[i]", "* theta"),
    ),
]


@exercise(
    cases=[
        (*FITS[0], 0.1, ORDERS[0][0]),
        (*FITS[1], 0.02, ORDERS[1][0]),
        (*FITS[2], 0.07, ORDERS[2][0]),
    ],
    ours=[gd.descend],
    hints=[
        "for i in order: gives the row numbers. The sample is X[i], and its target is y[i].",
        "Inside the loop, work out that sample's residual from the current theta, and update "
        "theta at once. Return after the loop.",
    ],
    mistakes=[
        Mistake(
            "order ignored",
            "You visit the samples as they are stored. The numbers in order say which comes when.",
            edit("in order", "in range(len(y))"),
        ),
        Mistake(
            "order looked up twice",
            "for i in order: already gives the row numbers. The sample is X[i], not X[order[i]].",
            edit("in order", "in order[order]"),
        ),
        Mistake(
            "a sample left out",
            "Your loop misses the first or the last entry of order. range(n) runs from 0 to n - 1.",
            edit("in order", "in order[1:]"),
            edit("in order", "in order[:-1]"),
        ),
        Mistake(
            "row and target apart",
            "Only one of X and y is taken in the shuffled order, so rows meet other rows' targets. "
            "Use the same row number for both.",
            edit("y[i]", "y[list(order).index(i)]"),
            edit("X[i]", "X[list(order).index(i)]"),
        ),
        Mistake(
            "gradients taken at the start",
            "All your gradients are measured at the starting theta, which makes this one step of "
            "batch descent. Each sample has to see the theta that the last one left.",
            edit("    for", "    start = theta\n    for", "@ theta", "@ start"),
            edit("    for", "    start, lr = theta, lr / len(y)\n    for", "@ theta", "@ start"),
        ),
        Mistake(
            "all the data in each update",
            "You update once for each sample, but with the gradient of the whole cost. "
            "Each update should look at a single row.",
            edit("X[i] @ theta - y[i]", "X @ theta - y", "* X[i]", "@ X / len(y)"),
        ),
        Mistake(
            "only one update counts",
            "Your result is one update away from the start. Is there a return inside the loop, "
            "does the new theta never replace the old one, or is the update not indented?",
            edit("in order", "in order[:1]"),
            edit("in order", "in order[-1:]"),
        ),
        Mistake(
            "whole history",
            "Your updates are right, but you return all of them. We need only the last theta.",
            edit("    return", "        yield"),
            edit("    return", "        yield", "    for", "    yield theta\n    for"),
        ),
        *UPDATE_MISTAKES,
        Mistake(
            "step in place of theta",
            "Your new theta is only the step. Take the step from where theta was.",
            edit("theta - lr", "-lr"),
            edit("theta - lr", "lr"),
        ),
        Mistake(
            "gradients pile up",
            "Each update also uses the gradients of the earlier samples. Use this sample's alone.",
            edit(
                "    for",
                "    g = 0\n    for",
                "2 * residual * X[i]",
                "(g := g + 2 * residual * X[i])",
            ),
        ),
        *CRASHES,
    ],
)
def sgd_epoch(theta, X, y, lr, order):
    for i in order:
        residual = X[i] @ theta - y[i]
        theta = theta - lr * 2 * residual * X[i]
    return theta


WITH_START = edit("visited = []", "visited = [theta]")


@exercise(
    cases=[
        (*FITS[0], 0.1, ORDERS[0][:1], 0),
        (*FITS[0], 0.1, ORDERS[0], 1),
        (*FITS[1], 0.02, ORDERS[1], 5),
        (*FITS[2], 0.07, ORDERS[2], 2),
    ],
    hints=[
        "Two loops: one over orders, and inside it one over the row numbers of that epoch.",
        "Keep theta after every update in one list that runs across the epochs. The descent "
        "itself never sees the average.",
        "Slice off the first skip entries. np.mean(..., axis=0) averages each parameter apart.",
    ],
    mistakes=[
        Mistake(
            "only the last theta",
            "That is the last theta, one point of the cloud. We want the cloud's centre. If you "
            "do take a mean, has -= made every theta that you kept one and the same array?",
            edit("np.mean(visited[skip:], axis=0)", "theta"),
        ),
        Mistake(
            "nothing skipped",
            "You average over the whole run. The first skip updates are the journey, and would "
            "drag the average back towards the start.",
            edit("[skip:]", ""),
            edit("[skip:]", "") + WITH_START,
        ),
        Mistake(
            "off by one",
            "Your average takes in one theta too many or too few, or records each before its "
            "update. With skip = 0 it holds theta after every update, and not the start.",
            WITH_START,
            WITH_START + edit("[skip:]", "[skip:-1]"),
            edit("[skip:]", "[skip + 1 :]"),
            edit("[skip:]", "[max(skip - 1, 0) :]"),
            edit(
                "np.mean(visited[skip:], axis=0)",
                "np.sum(visited[max(skip - 1, 0) :], axis=0) / (len(visited) - skip)",
            ),
        ),
        Mistake(
            "wrong end kept",
            "skip says how many thetas to leave out at the beginning. You keep that many.",
            edit("[skip:]", "[:skip]"),
            edit("[skip:]", "[-skip:]"),
        ),
        Mistake(
            "updates skipped",
            "You never make the first skip updates. They have to be made like all the others, "
            "and are only left out of the average.",
            edit("in orders", "in [orders.ravel()[skip:]]", "visited[skip:]", "visited"),
        ),
        Mistake(
            "count restarts each epoch",
            "You leave out skip updates in every epoch. Count them once, across the whole run.",
            edit("[skip:]", "", "visited.append", "if i in order[skip:]: visited.append"),
        ),
        Mistake(
            "wrong count",
            "You add up the right thetas, but do not divide by how many of them there are.",
            edit("np.mean", "np.sum"),
            edit("np.mean", "np.sum", "axis=0)", "axis=0) / len(visited)"),
            edit("np.mean", "np.sum", "axis=0)", "axis=0) / (len(visited) - skip + 1)"),
        ),
        Mistake(
            "epochs for updates",
            "You count or record by the epoch. Both skip and the average go by single updates.",
            edit("    visited.append", "visited.append"),
            edit("[skip:]", "[skip * len(y) :]"),
        ),
        Mistake(
            "parameters averaged together",
            "Your mean mixes the parameters with each other. Average each of them apart, over "
            "the updates: with a row for each update, that is axis=0.",
            edit(", axis=0", ""),
            edit("axis=0", "axis=1"),
        ),
        Mistake(
            "one order for all epochs",
            "Every epoch visits the samples in the same order. Each has its own row of orders.",
            edit("in order:", "in range(len(y)):"),
            edit("in order:", "in orders[0]:"),
        ),
        Mistake(
            "only one epoch counts",
            "Your average holds the thetas of a single epoch. Is the return inside the loop over "
            "orders, or is the list started afresh there?",
            edit("in orders", "in orders[:1]"),
            edit("in orders:", "in orders:\n        visited = []"),
        ),
        Mistake(
            "epochs not joined up",
            "Each of your epochs sets out from the starting theta again. It should carry on from "
            "where the last one ended.",
            edit("visited = []", "visited, start = [], theta")
            + edit("in orders:", "in orders:\n        theta = start"),
        ),
        *UPDATE_MISTAKES,
        Mistake(
            "no mean",
            "You find the right thetas, but return them, or the first of them. We need their mean.",
            edit("np.mean(visited[skip:], axis=0)", "visited[skip:]"),
            edit("np.mean(visited[skip:], axis=0)", "visited[skip]"),
        ),
    ],
)
def averaged_sgd(theta, X, y, lr, orders, skip):
    visited = []
    for order in orders:
        for i in order:
            residual = X[i] @ theta - y[i]
            theta = theta - lr * 2 * residual * X[i]
            visited.append(theta)
    return np.mean(visited[skip:], axis=0)
