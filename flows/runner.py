"""Runs the pipeline's stages as Prefect tasks: the four tests on threads, or on Dask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import signature
from typing import Any

from prefect import task_runners
from prefect.futures import PrefectFuture

from edgesieve.pipeline import Runner
from edgesieve.stats.parallel import Panel
from edgesieve.tasks.stages import TASKS

TESTS = 4


class TaskRunner(Runner):
    """`dask` is the setting of that name."""

    def __init__(self, dask: int | str | None) -> None:
        self.dask = dask
        self.pool: task_runners.TaskRunner[Any]

    def __call__(self, stage: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return TASKS[stage](*args, **kwargs)

    def submit(self, stage: Callable[..., Any], *args: Any, **kwargs: Any) -> Callable[[], Any]:
        future: PrefectFuture[Any] = self.pool.submit(
            TASKS[stage], signature(stage).bind(*args, **kwargs).arguments
        )
        return future.result

    @contextmanager
    def side_by_side(self, panel: Panel) -> Iterator[Panel]:
        if self.dask is None:
            with task_runners.ThreadPoolTaskRunner[Any](max_workers=TESTS) as self.pool:
                yield panel
            return

        from edgesieve.flows.on_dask import ClusterPanel, dask_runner

        with dask_runner(self.dask) as cluster:
            self.pool = cluster
            yield ClusterPanel(panel, cluster.client)
