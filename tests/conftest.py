from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data files beside the checkout; they cannot be shipped."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the third-party data files are not here")
    return folder
