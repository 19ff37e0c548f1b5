import numpy as np
import pytest

from edgesieve.portfolio.contracts import Rounding
from edgesieve.settings.limits import Limits
from tests.portfolio.by_hand import constraints


def rounded(target, deployable=1.0, max_margin=None, **roster):
    """Contracts with a volatility of 10 each, in a budget of 100."""
    limits = Limits(capital=1000, target_volatility=0.1, max_weight=1, max_margin=max_margin)
    pool = constraints(len(target), limits, unit="pnl", volatility=10.0, **roster)
    return Rounding(pool, np.array(target), deployable).solve().tolist()


@pytest.mark.parametrize(
    ("target", "given", "sizes"),
    [
        ([2.4, 2.6], {}, [2, 3]),
        ([2.44, 2.6], {"step": [0.1, 2]}, [2.4, 2]),
        ([5.9, 7.9], {}, [6, 8]),  # exactly the budget
        ([6.6, 7.9], {}, [6, 8]),
        ([3.6, 3.9], {"deployable": 0.5}, [3, 4]),
        ([3.0, 3.0], {"cap": [2.9, None]}, [2, 3]),
        ([2.6, 2.9], {"margin": 20, "max_margin": 0.1}, [2, 3]),
        ([4.0, 4.0], {"held": [5, 6]}, [5, 4]),  # only the first is in the band
        ([6.5, 7.9], {"held": [7, 0]}, [7, 7]),  # so the other gives way
        ([11.0, 3.0], {"pin": [11, None]}, [11, 0]),  # a pin past the budget stops all else
        ([2.0, 3.0], {"pin": [2, None], "margin": [600, 0]}, [2, 3]),
        ([2.0, 3.0], {"pin": [2, None], "margin": [600, 1]}, [2, 0]),
    ],
)
def test_rounding(target, given, sizes):
    assert rounded(target, **given) == sizes
