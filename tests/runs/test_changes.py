import pytest

from edgesieve.runs.changes import _why

BEFORE = {"score": 0.3, "reason": "", "expected_sharpe": 0.6, "dsr": 0.1, "stability": 0.1}
BEFORE |= {"haircut_factor": 0.0, "pbo_factor": 0.8}


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"expected_sharpe": 0.75, "stability": 0.3}, "expected ratio (0.60 to 0.75)"),
        ({"expected_sharpe": 0.62, "stability": 0.8}, "stability (0.10 to 0.80)"),
    ],
)
def test_a_change_of_score_is_put_down_to_what_moved_it_most(changed, cause):
    assert cause in _why("up", BEFORE, BEFORE | changed | {"score": 0.35})
