import pytest

from edgesieve.forecast.questions import Advice


@pytest.mark.parametrize(
    ("given", "other", "lowered"),
    [
        (("strong", 0.4), ("weak", 0.4), True),
        (("weak", 0.4), ("strong", 0.4), False),
        (("weak", 0.7), ("weak", 0.5), True),
        (("weak", 0.7), ("weak", 0.51), False),
    ],
)
def test_advice_is_lowered_by_a_lower_verdict_or_by_twenty_points(given, other, lowered):
    assert Advice(*given).is_lowered_to(Advice(*other)) == lowered
