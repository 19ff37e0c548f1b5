"""The array types that the stages pass around. NaN is no observation."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Dates: TypeAlias = NDArray[np.datetime64]


def spans(observed: Bools) -> tuple[Ints, Ints]:
    """The first and last observed row of each column; meaningless for an empty column."""
    return observed.argmax(0), len(observed) - 1 - observed[::-1].argmax(0)
