"""Mini-batches."""

from copy import deepcopy
from itertools import chain, islice, pairwise

import numpy as np
from gdlib.lessons.common.crashes import CRASHES
from gdlib.lessons.common.samples import FITS, ORDERS
from gdlib.lessons.common.wrong_versions import transform_result

from gdlib.exercises import Mistake, edit, exercise, rules
from gdlib.exercises.result_values import consume_iterator, normalize_result

VARIANCE_FACTOR = "(N - B) / (B * (N - 1))"
NONE_FOR_N = edit("range(1, N)", "range(1, N + 1)", "return N", "return None")


def _solve_for_batch_size(sigma, N, limit):
    """Return the fractional batch size whose noise equals `limit`."""
    return N * sigma**2 / (sigma**2 + (N - 1) * limit**2)


@exercise(
    cases=[
        (2.0, 10, 0.7),
        (3.0, 50, 4.0),
        (5.0, 342, 0.3),
        (1.5, 8, 0.03),
        (4.0, 6, 2.7),
        (2.0, 50, 1.1),
        # In these two, a small change in the divisor changes the answer.
        (3.0, 4, 1.7),
        (4.0, 6, 3.8),
        (2.0, 5, 2.0),  # the noise meets the limit exactly
        (1.0, 5, 3.0),
        (5.0, 1500, 0.11),
    ],
    hints=[
        "Try B = 1, 2, ... in a loop, and return the first whose noise is small enough.",
        "The root covers the whole fraction, and B * (N - 1) needs brackets round it. "
        "Remember that B = N may be the answer.",
    ],
    mistakes=[
        Mistake(
            "size of the data ignored",
            "You use σ/√B, which holds only while B is a small part of N. "
            "The full formula falls faster, and reaches zero at B = N.",
            edit(VARIANCE_FACTOR, "1 / B"),
            edit(VARIANCE_FACTOR, "1 / B") + NONE_FOR_N,
            edit(VARIANCE_FACTOR, "1 / B", "range(1, N)", "range(1, 3000)"),
        ),
        Mistake(
            "no root",
            "The square root is missing: your noise falls like 1/B, which is too good to be true.",
            edit("np.sqrt", ""),
        ),
        Mistake(
            "σ under the root",
            "σ multiplies the root from outside. Under the root it would have to be squared.",
            edit("sigma * np.sqrt(", "np.sqrt(sigma * "),
        ),
        Mistake(
            "square against limit",
            "You compare the square of the noise with the limit. Take the root, or square both.",
            edit("<= limit", "<= limit**0.5"),
        ),
        Mistake(
            "missing brackets",
            "A pair of brackets is missing from the fraction. N - B needs one, N - 1 needs one, "
            "and so does the whole divisor: a / b * c means (a / b) * c. "
            "The root covers the whole fraction.",
            edit("(B * (N - 1))", "B * (N - 1)"),
            edit("(N - 1)", "N - 1"),
            edit(f"({VARIANCE_FACTOR})", "(N - B) / (B * (N - 1))"),
            edit("(N - B)", "N - B"),
            edit("(N - B)", "N - B") + NONE_FOR_N,
        ),
        Mistake("N for N - 1", "Your divisor has N where N - 1 belongs.", edit("(N - 1)", "N")),
        Mistake(
            "limit itself refused",
            "You are one too high when the noise equals the limit exactly. At most means <=.",
            edit("<=", "<"),
        ),
        Mistake(
            "test reversed",
            "You stop at a batch whose noise is above the limit. We want the first that is not.",
            edit("<=", ">="),
            edit("<=", ">"),
            edit("<=", ">=") + NONE_FOR_N,
            edit("<=", ">") + NONE_FOR_N,
        ),
        Mistake(
            "search does not stop",
            "You always end at N, the largest batch. Stop at the first B that is good enough. Does "
            "each later B replace it, or does your loop's test have or where it needs and?",
            edit("return B", "pass"),
        ),
        Mistake(
            "one too small",
            "Your batch is one short, so its noise is still above the limit. If you solved for B, "
            "which way should you round? If you searched an array, its positions count from 0.",
            transform_result(lambda B: B - 1),
            lambda *case: int(_solve_for_batch_size(*case)),
            lambda *case: max(1, int(_solve_for_batch_size(*case))),
            lambda *case: round(_solve_for_batch_size(*case)),
            lambda *case: max(1, round(_solve_for_batch_size(*case))),
        ),
        Mistake(
            "one too large",
            "A batch one smaller is already within the limit. Does B grow once more after the "
            "test has passed?",
            transform_result(lambda B: B + 1),
        ),
        Mistake(
            "not a whole number",
            "At that B the noise would equal the limit, but a batch holds whole samples.",
            _solve_for_batch_size,
        ),
        Mistake(
            "noise for size",
            "You find the right batch, but return its noise. We need its size.",
            edit("return B", f"return sigma * np.sqrt({VARIANCE_FACTOR})", "return N", "return 0"),
        ),
        Mistake(
            "**1/2 for a root",
            "x**1/2 means (x**1)/2. For a root, write x**0.5 or np.sqrt(x).",
            edit("np.sqrt", "0.5 * "),
        ),
        Mistake(
            "an end of the range missed",
            "You are right unless the answer is 1 or N. Both are possible.",
            edit("range(1, N)", "range(min(2, N), N)"),
            edit("return N", "return N - 1"),
        ),
        Mistake("σ squared", "Outside the root, σ is not squared.", edit("sigma *", "sigma**2 *")),
    ],
)
def smallest_batch_size(sigma, N, limit):
    for B in range(1, N):
        if sigma * np.sqrt((N - B) / (B * (N - 1))) <= limit:
            return B
    return N


# Right shuffles differ, so mini_batches is judged on facts about several epochs. With this many,
# a fair shuffle looks unfair less than once in a hundred million checks.
EPOCH_COUNT = 16
UNKNOWN_ROW = -1  # the index of a row that is not in X

# The names of the facts, as a verdict shows them.
SIZES = "batch sizes"
PAIRING = "rows and targets"
COVERAGE = "use of the samples"
ORDER = "order"
REPLAY = "run again, with rng in the same state"

# How the description of a wrong fact starts.
MISMATCHED = "split up"
REPEATED = "used more than once"
LEFT_OUT = "left out"
UNSHUFFLED = "not shuffled"
SAME_ORDER = "the same in every epoch"
UNMIXED = "some samples keep their batch, or their neighbours, epoch after epoch"
NOT_REPRODUCIBLE = "other batches"
ONE_PAIR = "a single pair"


def _observe_batches(function, X, y, batch_size, rng):
    """Return the facts that right answers share, or the structure of a result of another form."""
    rows = [tuple(row) for row in X.tolist()]
    targets = y.tolist()
    replay_rng = deepcopy(rng)
    epochs = []
    for _ in range(EPOCH_COUNT):
        result = consume_iterator(function(X, y, batch_size, rng))
        if result is None:
            return None
        batches = _parse_epoch(result, X.shape[1])
        if batches is None:
            prefix = f"{ONE_PAIR}: " if _parse_batch(result, X.shape[1]) else ""
            return prefix + _describe_structure(result)
        epochs.append(batches)
    replays = [_parse_epoch(function(X, y, batch_size, replay_rng), X.shape[1]) for _ in epochs]
    index_epochs = [_find_row_indices(epoch, rows) for epoch in epochs]
    is_reproducible = index_epochs == [_find_row_indices(epoch or [], rows) for epoch in replays]
    return {
        SIZES: _describe_sizes(index_epochs, len(rows), batch_size),
        PAIRING: _describe_pairing(chain(*epochs), rows, targets),
        COVERAGE: _describe_coverage(index_epochs, len(rows)),
        ORDER: _describe_order(index_epochs, len(rows), batch_size),
        REPLAY: "the same batches" if is_reproducible else NOT_REPRODUCIBLE,
    }


def _parse_epoch(result, column_count):
    """Return `result` as a list of parsed batches, or None if it is something else."""
    if not np.iterable(result) or isinstance(result, str | dict):
        return None
    batches = [_parse_batch(item, column_count) for item in consume_iterator(iter(result))]
    return None if None in batches else batches


def _parse_batch(item, column_count):
    """Return `item` as `rows, targets` in plain Python, or None if it is something else."""
    try:
        X, y = (np.array(normalize_result(part), float) for part in islice(item, 3))
    except TypeError, ValueError, OverflowError:
        return None
    if y.ndim != 1 or not (X.shape[1:] == (column_count,) or X.shape == (0,)):
        return None
    return [tuple(row) for row in X.tolist()], y.tolist()


def _find_row_indices(epoch, rows):
    """Return each batch of `epoch` as a list of indices into `rows`."""
    index_by_row = {row: index for index, row in enumerate(rows)}
    return [[index_by_row.get(row, UNKNOWN_ROW) for row in batch_rows] for batch_rows, _ in epoch]


def _describe_structure(value, depth=2):
    """Return the types and shapes in `value`, down to `depth` levels of nesting."""
    if isinstance(value, np.ndarray):
        return f"array of shape {value.shape}"
    if not isinstance(value, list | tuple):
        return type(value).__name__
    if depth == 0:
        return f"{type(value).__name__} of {len(value)}"
    if len(value) > 2:
        contents = f"{_describe_structure(value[0], depth - 1)}, ..."
    else:
        contents = ", ".join(_describe_structure(part, depth - 1) for part in value)
    return f"[{contents}]" if isinstance(value, list) else f"({contents})"


def _describe_sizes(index_epochs, sample_count, batch_size):
    """Return the batch sizes of the first epoch that has wrong ones, or else the right sizes."""
    starts = range(0, sample_count, batch_size)
    expected_sizes = [min(batch_size, sample_count - start) for start in starts]
    for epoch in index_epochs:
        sizes = [len(batch) for batch in epoch]
        if sorted(sizes, reverse=True) != expected_sizes:
            return sizes
    return expected_sizes


def _describe_pairing(batches, rows, targets):
    """Say whether each row in `batches` comes with its own target."""
    target_by_row = dict(zip(rows, targets, strict=True))
    for batch_rows, batch_targets in batches:
        if len(batch_rows) != len(batch_targets):
            return f"a batch has {len(batch_rows)} of X's rows, but {len(batch_targets)} of y"
        for row, target in zip(batch_rows, batch_targets, strict=True):
            if target_by_row.get(row) != target:
                is_from_data = row in target_by_row and target in targets
                fault = MISMATCHED if is_from_data else "not from the data"
                row_text = ", ".join(f"{value:g}" for value in row)
                return f"{fault}: [{row_text}] came with y = {target:g}"
    return "each row comes with its own y"


def _describe_coverage(index_epochs, sample_count):
    """Say whether each epoch uses each sample exactly once."""
    for epoch in index_epochs:
        used = list(chain(*epoch))
        if repeated := [index for index in range(sample_count) if used.count(index) > 1]:
            return f"{REPEATED}: row {repeated[0]}"
        if missing := set(range(sample_count)) - set(used):
            return f"{LEFT_OUT}: {len(missing)} of {sample_count}"
    return "each exactly once"


def _describe_order(index_epochs, sample_count, batch_size):
    """Say whether each epoch has a new shuffle of all the samples."""
    orders = {tuple(chain(*epoch)) for epoch in index_epochs}
    if batch_size >= sample_count:
        return "any, in a single batch"
    if any(UNKNOWN_ROW in order for order in orders):
        return "unknown, as the rows are not those of X"
    if len(orders) == 1:
        is_sorted = all(a < b for a, b in pairwise(*orders))
        return UNSHUFFLED if is_sorted else SAME_ORDER
    if batch_size > 1 and _is_unmixed(index_epochs, sample_count, batch_size):
        return UNMIXED
    return "shuffled afresh in each epoch"


def _is_unmixed(index_epochs, sample_count, batch_size):
    """Whether samples keep their batch or their neighbours more often than chance allows."""
    partitions = {frozenset(map(frozenset, epoch)) for epoch in index_epochs}
    if len(partitions) == 1:
        return True
    if sample_count <= 4 * batch_size:  # too few batches to rule out chance
        return False
    assignments = [_assign_batch_numbers(epoch) for epoch in index_epochs]
    for index in assignments[0]:
        if len({assignment.get(index) for assignment in assignments}) == 1:
            return True
    neighbour_count = 0
    for assignment in assignments:
        for index, batch_number in assignment.items():
            if assignment.get(index + 1) == batch_number:
                neighbour_count += 1
    return neighbour_count > EPOCH_COUNT * sample_count / 2


def _assign_batch_numbers(epoch):
    """Return a dict from each sample's index to the number of its batch."""
    return {index: number for number, batch in enumerate(epoch) for index in batch}


def _match_fact(fact, prefix):
    """Return a `when` test: on the first failing case, `fact` starts with `prefix`."""

    def matches(attempt):
        facts = attempt.wrong[0].got
        return isinstance(facts, dict) and facts[fact].startswith(prefix)

    return matches


def _match_structure(prefix=""):
    """Return a `when` test: the first failing case gives a structure that starts with `prefix`."""

    def matches(attempt):
        structure = attempt.wrong[0].got
        return isinstance(structure, str) and structure.startswith(prefix)

    return matches


def _match_order(prefix):
    """Return a `when` test: the order starts with `prefix`, and the batches are otherwise right.

    Batches of the wrong sizes can look badly shuffled.
    """

    def matches(attempt):
        return _match_fact(ORDER, prefix)(attempt) and all(
            attempt.same(trial.got[fact], trial.expected[fact])
            for trial in attempt.wrong
            if isinstance(trial.got, dict)
            for fact in (SIZES, PAIRING, COVERAGE)
        )

    return matches


def _match_sizes(predicate):
    """Return a `when` test: sizes are wrong, always with `predicate(got, expected, batch_size)`."""

    def matches(attempt):
        if not isinstance(attempt.wrong[0].got, dict):
            return False
        results = []
        for trial in attempt.wrong:
            if isinstance(trial.got, dict):
                got = trial.got[SIZES].tolist()
                expected = trial.expected[SIZES].tolist()
                if got != expected:
                    results.append(predicate(got, expected, trial.case["batch_size"]))
        return bool(results) and all(results)

    return matches


def _ignores_batch_size(attempt):
    """Whether the batches have the same sizes when `batch_size` is one more."""

    def has_same_sizes(trial):
        retry = attempt.try_case(trial.case | {"batch_size": trial.case["batch_size"] + 1})
        has_facts = isinstance(trial.got, dict) and isinstance(retry.got, dict)
        return has_facts and attempt.same(retry.got[SIZES], trial.got[SIZES])

    return all(map(has_same_sizes, attempt.trials))


def _make_case(sample_count, batch_size, degree=1, spacing=1.0):
    """Return `X, y, batch_size, rng`, where the rows of X are distinct powers up to `degree`."""
    x = np.arange(1, sample_count + 1) * spacing
    X = np.column_stack([x**power for power in range(degree + 1)])
    return X, 10 * x, batch_size, np.random.default_rng(sample_count)


@exercise(
    cases=[
        _make_case(5, 2),
        _make_case(6, 3, spacing=1),
        _make_case(4, 1),
        _make_case(33, 5, degree=2, spacing=0.25),
        _make_case(3, 8),
    ],
    observe=_observe_batches,
    hints=[
        "Shuffle the row numbers, not the data: rng.permutation(len(y)) gives them in a new order.",
        "range takes a step, so it can count off where each batch begins. A slice that runs past "
        "the end simply stops there.",
        "If rows holds one batch's row numbers, X[rows] and y[rows] are its pair.",
    ],
    mistakes=[
        Mistake(
            "X and y shuffled apart",
            "Your rows come with other rows' targets, so a model would learn nonsense. "
            "X and y have to be put in one and the same random order.",
            when=_match_fact(PAIRING, MISMATCHED),
        ),
        Mistake(
            "caller's data reordered",
            "Your function changes the arrays that were passed in. rng.shuffle and X[:] = ... "
            "both work in place. Shuffle a copy, or the row numbers.",
            when=rules.changes("X", "y"),
        ),
        Mistake(
            "no batches",
            "Your result is empty. Does the loop run at all, and is each pair added to the list?",
            when=_match_sizes(lambda got, expected, B: got == []),
        ),
        Mistake(
            "one batch only",
            "A single batch comes back, and an epoch needs them all. "
            "Is there a return inside the loop, or no loop yet?",
            when=lambda attempt: (
                _match_structure(ONE_PAIR)(attempt)
                or _match_sizes(lambda got, _, B: got == [B])(attempt)
            ),
        ),
        Mistake(
            "not (X, y) pairs",
            "We need a list with a pair for each batch: first its rows of X, of shape (size, "
            "columns), and then its targets, of shape (size,). Below is a sketch of yours.",
            when=_match_structure(),
        ),
        Mistake(
            "samples repeated",
            "Some samples turn up more than once in an epoch. Separate random draws do that, and "
            "so do slices that overlap. Shuffle once, and begin each batch where the last ended.",
            when=_match_fact(COVERAGE, REPEATED),
        ),
        Mistake(
            "last batch dropped",
            "The last batch is missing. Some libraries offer that as an option, but here every "
            "sample must be used. Look at where your loop stops: // rounds down.",
            when=_match_sizes(lambda got, expected, B: got == expected[:-1]),
        ),
        Mistake(
            "empty last batch",
            "Your last batch holds no samples, and its mean gradient would be NaN. "
            "Count the batches again, above all when batch_size divides the data exactly.",
            when=_match_sizes(
                lambda got, expected, B: got[: len(expected)] == expected and got[-1] == 0
            ),
        ),
        Mistake(
            "empty first batch",
            "Your first batch holds no samples. A cut at position 0 leaves nothing before it.",
            when=_match_sizes(lambda got, expected, B: got == [0, *expected]),
        ),
        Mistake(
            "size taken for count",
            "You make batch_size batches. It is the number of samples in each batch.",
            when=_match_sizes(lambda got, expected, B: len(got) == B != len(expected)),
        ),
        Mistake(
            "leftovers shared out",
            "Every sample is there, but you even out the batches, or add the leftovers to a full "
            "one. Each needs exactly batch_size samples, and the leftovers make one short batch.",
            when=_match_sizes(
                lambda got, expected, B: (
                    sum(got) == sum(expected)
                    and len(got) in (len(expected), sum(expected) // B)
                    and min(got) > 0
                )
            ),
        ),
        Mistake(
            "slice ends too soon",
            "Every batch after the first is empty. The second number in a slice is the place "
            "where it ends, not its length.",
            when=_match_sizes(
                lambda got, expected, size: got == [size] + [0] * (len(expected) - 1)
            ),
        ),
        Mistake(
            "batches one short",
            "Each full batch lacks one sample. A slice already stops short of its end, so it "
            "needs no - 1.",
            when=_match_sizes(
                lambda got, expected, B: got == [min(size, B - 1) for size in expected]
            ),
        ),
        Mistake(
            "batch_size ignored",
            "Your batches are the same size whatever batch_size is. "
            "Has a fixed number, or a variable from the notebook, taken its place?",
            when=_ignores_batch_size,
        ),
        Mistake(
            "no shuffle",
            "The samples come in their stored order, which is a trap if they are sorted. If you "
            "do shuffle, is the result used? rng.permutation leaves its argument as it was.",
            when=_match_order(UNSHUFFLED),
        ),
        Mistake(
            "same order every epoch",
            "Each call gives the same batches. Do you fix a seed inside the function? "
            "Draw from the rng that is passed in: it moves on from one epoch to the next.",
            when=_match_order(SAME_ORDER),
        ),
        Mistake(
            "not shuffled across batches",
            "Something is shuffled, but the same samples keep ending up together. "
            "Shuffle all the samples first, and only then cut them into batches.",
            when=_match_order(UNMIXED),
        ),
        Mistake(
            "rng not used",
            "Your shuffle does not come from rng, so a seed cannot reproduce the run. np.random "
            "and the random module have generators of their own: call the methods of rng.",
            when=_match_fact(REPLAY, NOT_REPRODUCIBLE),
        ),
    ],
)
def mini_batches(X, y, batch_size, rng):
    order = rng.permutation(len(y))
    batches = []
    for first in range(0, len(y), batch_size):
        rows = order[first : first + batch_size]
        batches.append((X[rows], y[rows]))
    return batches


BATCH_MEANS = edit("np.sum(", "np.mean(")
PER_BATCH = edit("total / len(y)", "total / (first // batch_size + 1)")
FULL_BATCHES_ONLY = edit("len(y), batch_size", "len(y) - batch_size + 1, batch_size")


def _has_only_wrong_losses(attempt):
    """Whether theta is always right, but the running losses are not."""

    def is_right_at(index):
        return all(
            len(trial.got) == 2 and attempt.same(trial.got[index], trial.expected[index])
            for trial in attempt.trials
        )

    return is_right_at(0) and not is_right_at(1) and not rules.state_kept(attempt)


@exercise(
    cases=[
        (*FITS[0], 0.1, 2, ORDERS[0][:1]),
        (*FITS[1], 0.05, 2, ORDERS[1]),
        (*FITS[2], 0.1, 3, ORDERS[2]),
        (*FITS[2], 0.04, 2, ORDERS[2][:2]),
    ],
    hints=[
        "Two loops: one over orders, and inside it one that cuts that order into batches.",
        "A batch's residuals serve twice, for its gradient and for its losses. Divide the "
        "gradient by the number of rows that this batch really has.",
        "Add up the squared residuals through the epoch, and divide by N at its end.",
    ],
    mistakes=[
        Mistake(
            "mean of means",
            "You average the batches' mean losses, so a sample in the short batch counts for "
            "more than the others. Each sample should count the same.",
            BATCH_MEANS + PER_BATCH,
        ),
        Mistake(
            "cost for running loss",
            "You report the cost at the end of each epoch, which takes a second pass over the "
            "data. Use the losses that the batches saw on the way.",
            edit("total / len(y)", "np.mean((X @ theta - y) ** 2)"),
        ),
        Mistake(
            "loss after the update",
            "You measure each batch after it has pulled theta its own way, which flatters the "
            "model. Measure it before.",
            edit("            total += np.sum(residuals**2)\n", "")
            + edit(
                "    running_losses.append",
                "        total += np.sum((X[rows] @ theta - y[rows]) ** 2)\n"
                "        running_losses.append",
            ),
        ),
        Mistake(
            "losses not averaged",
            "An epoch's number is not the mean of its N losses. Add up the loss of every sample, "
            "starting from zero in each epoch, and divide by N.",
            edit("total / len(y)", "total"),
            edit("total / len(y)", "total") + BATCH_MEANS,
            edit("total / len(y)", "np.mean(residuals**2)"),
            edit("total / len(y)", "total / len(y) / (len(running_losses) + 1)")
            + edit("total = 0.0", "total = total if running_losses else 0"),
            edit("total = 0.0", "total = total if running_losses else 0"),
            BATCH_MEANS,
            PER_BATCH,
        ),
        Mistake(
            "short batch divided by batch_size",
            "Full batches are right, but the short one's step is too small. "
            "A mean divides by the number of samples that are really there.",
            edit("/ len(rows)", "/ batch_size"),
        ),
        Mistake(
            "not the batch's mean",
            "Your gradient is the batch's sum, or that sum over N. It should be the batch's mean.",
            edit(" / len(rows)", ""),
            edit("/ len(rows)", "/ len(y)"),
        ),
        Mistake(
            "one update an epoch",
            "Only an epoch's last batch moves theta. Is the update indented inside the loop over "
            "the batches?",
            edit("    theta = theta", "theta = theta"),
        ),
        Mistake(
            "update for every sample",
            "You move theta after each sample, which is SGD. A batch makes one update: work out "
            "all its residuals at the same theta, and step along their mean gradient.",
            edit("    running_losses = []", "    running_losses, batch_size = [], 1"),
        ),
        Mistake(
            "missing 2",
            "Your gradients are exactly half of ours. Did the 2 from the square get lost?",
            edit("lr * 2", "lr"),
        ),
        Mistake(
            "uphill",
            "You step along the gradient, which points uphill. Descent goes the other way.",
            edit("theta - lr", "theta + lr"),
        ),
        Mistake(
            "one slope for all parameters",
            "Every parameter takes the same step. Each has a slope of its own: the residuals "
            "times its column of X, averaged over the rows alone.",
            edit("X[rows].T @ residuals", "residuals.sum()"),
            edit("X[rows].T @ residuals", "np.mean(X[rows].T @ residuals)"),
        ),
        Mistake(
            "last batch dropped",
            "The samples that are left over never make their update. They form a short batch.",
            FULL_BATCHES_ONLY,
            FULL_BATCHES_ONLY + edit("total / len(y)", "total / (first + batch_size)"),
        ),
        Mistake(
            "order ignored",
            "You take the samples as they are stored. Each epoch has its own row of orders.",
            edit("order[first", "np.sort(order)[first"),
            edit("order[first", "orders[0][first"),
        ),
        Mistake(
            "running loss miscalculated",
            "Your theta is right, but the running losses are not. There is one for each epoch: "
            "the mean of its N squared residuals, each taken before its batch's update.",
            when=_has_only_wrong_losses,
        ),
        Mistake(
            "all the data in each update",
            "You update once for each batch, but with the gradient of the whole cost. Use the "
            "batch's rows alone.",
            edit("X[rows].T @ residuals / len(rows)", "X.T @ (X @ theta - y) / len(y)"),
        ),
        Mistake(
            "epochs not joined up",
            "Each of your epochs sets out from the starting theta again. It should carry on from "
            "where the last one ended.",
            edit(
                "    for order in orders:",
                "    start = theta\n    for order in orders:\n        theta = start",
            ),
        ),
        Mistake(
            "only one epoch",
            "You stop after the first epoch. Is the return inside the loop over orders?",
            edit("in orders", "in orders[:1]"),
        ),
        Mistake(
            "row and target apart",
            "Only X is taken in the shuffled order, so rows meet other rows' targets.",
            edit("y[rows]", "y[first : first + batch_size]"),
        ),
        Mistake(
            "not the pair",
            "Your work is right. Return both results: theta first, and then the list of running "
            "losses.",
            transform_result(lambda pair: pair[::-1]),
            transform_result(lambda pair: pair[0]),
        ),
        *CRASHES,
    ],
)
def train_in_batches(theta, X, y, lr, batch_size, orders):
    running_losses = []
    for order in orders:
        total = 0.0
        for first in range(0, len(y), batch_size):
            rows = order[first : first + batch_size]
            residuals = X[rows] @ theta - y[rows]
            total += np.sum(residuals**2)
            theta = theta - lr * 2 * X[rows].T @ residuals / len(rows)
        running_losses.append(total / len(y))
    return theta, running_losses
