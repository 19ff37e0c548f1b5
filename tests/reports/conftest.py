import pytest

import edgesieve
from edgesieve.demo.survivors import TRIALS, generate
from tests.reports.support import printed


@pytest.fixture(scope="session")
def demo():
    return edgesieve.select(generate()[0], trials=TRIALS)


@pytest.fixture(scope="session")
def demo_report(demo, tmp_path_factory):
    return printed(demo, tmp_path_factory.mktemp("demo"))
