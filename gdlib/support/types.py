"""Type aliases that all of gdlib shares."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
