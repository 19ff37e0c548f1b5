"""Where the four tests run: on threads of this process, or on Dask."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from edgesieve.evidence import PanelOf
from edgesieve.settings import Settings
from edgesieve.stats.parallel import Panel


@contextmanager
def compute(settings: Settings) -> Iterator[tuple[TaskRunner[Any], PanelOf]]:
    """The runner for the tests' tasks, and how to lay out the matrix for them."""
    yield ThreadPoolTaskRunner(max_workers=4), Panel
