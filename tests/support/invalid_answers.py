"""Functions that no checker should pass, or raise on."""

import sys

import numpy as np


class UnprintableError(BaseException):
    """An exception that raises when it is compared, printed, iterated or converted."""

    def raise_error(self, *arguments):
        raise RuntimeError

    __eq__ = __repr__ = __str__ = __iter__ = __len__ = __bool__ = __float__ = raise_error


def raise_exception(error):
    raise error


def raise_after_first_item(*arguments):
    yield arguments[-1]
    raise ValueError


def mutate_arguments(*arguments):
    """Close standard output, and corrupt each list and array in `arguments`."""
    sys.stdout.close()
    for argument in arguments:
        if isinstance(argument, list):
            argument += [UnprintableError(), argument]
        elif isinstance(argument, np.ndarray):
            argument.shape = (1, -1, 1)
    return arguments


INVALID_RESULTS = [
    *(
        0,
        1.5,
        np.nan,
        1j,
        10**400,
        None,
        "text",
        b"text",
        print,
        dict,
        np.ndarray,
        UnprintableError(),
    ),
    *(
        [],
        {},
        {1, 2},
        {1: UnprintableError()},
        [[1], 2],
        [[], [None, "a"]],
        [UnprintableError(), 1],
        range(10**12),
    ),
    *(
        np.ones((1, 2)).view(np.matrix),
        np.ma.masked,
        np.ma.array([1, 2], mask=[0, 1]),
        np.array([1j, 2]),
    ),
    *(np.broadcast_to(1.0, (10**6, 10**6)), np.zeros((0, 2)), np.zeros(2, "f8,i8")),
]
INVALID_ANSWERS = [
    *(lambda *arguments, result=result: result for result in INVALID_RESULTS),
    *(
        lambda *_, kind=kind: raise_exception(kind())
        for kind in (UnprintableError, GeneratorExit, StopIteration)
    ),
    *(
        lambda: 1,
        lambda *, key: 1,
        lambda *arguments: arguments,
        raise_after_first_item,
        mutate_arguments,
        UnprintableError,
    ),
]
