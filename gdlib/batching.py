"""Split the samples into mini-batches."""

from collections.abc import Callable, Iterator

import numpy as np

from .support.types import Array

# Each call starts the same sequence of batches again.
type Batches = Callable[[], Iterator[Array]]


def generate_batches(
    sample_count: int, batch_size: int, shuffle: bool, seed: int
) -> Iterator[Array]:
    """Yield the row indices of one batch after another, for ever. An epoch uses each row once."""
    rng = np.random.default_rng(seed)
    while True:
        order = rng.permutation(sample_count) if shuffle else np.arange(sample_count)
        for first in range(0, sample_count, batch_size):
            yield order[first : first + batch_size]
