"""Runs the pipeline's stages as Prefect tasks: the four tests on threads, or on Dask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import UUID

from prefect import Task, task_runners
from prefect.client.schemas.objects import RunInput, State, TaskRunResult
from prefect.futures import PrefectFuture
from prefect.task_engine import run_task_sync

from edgesieve.flows.lineage import Lineage
from edgesieve.pipeline import Runner
from edgesieve.stats.parallel import Panel
from edgesieve.tasks.stages import ALSO_FOLLOWS, TASKS, Stage

TESTS = 4
Edges = dict[str, set[RunInput]]


class TaskRunner(Runner):
    """`dask` is the setting of that name."""

    def __init__(self, dask: int | str | None) -> None:
        self.dask, self.lineage = dask, Lineage()
        self.task_runs: dict[int, RunInput] = {}  # by the lineage's numbers
        self.numbers: dict[Stage, int] = {}
        self.last_on_disk: list[int] = []
        self.pool: task_runners.TaskRunner[Any]

    def __call__(self, stage: Stage, *args: Any, **kwargs: Any) -> Any:
        return self.call(TASKS[stage], partial(stage, *args, **kwargs))

    def call(self, task: Task[..., Any], stage: partial[Any]) -> Any:
        number, edges = self._start(task, stage)
        state = run_task_sync(
            task, parameters={"stage": stage}, dependencies=edges, return_type="state"
        )
        assert isinstance(state, State)
        return self._finish(number, state.state_details.task_run_id, state.result())

    def submit(self, stage: Stage, *args: Any, **kwargs: Any) -> Callable[[], Any]:
        number, edges = self._start(TASKS[stage], bound := partial(stage, *args, **kwargs))
        future: PrefectFuture[Any] = self.pool.submit(
            TASKS[stage], {"stage": bound}, dependencies=edges
        )
        return lambda: self._finish(number, future.task_run_id, future.result())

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

    def _start(self, task: Task[..., Any], stage: partial[Any]) -> tuple[int, Edges]:
        """The tasks that are retried work on files, so each also follows the last of them."""
        arguments = [*stage.args, *stage.keywords.values()]
        after = [n for done, n in self.numbers.items() if done is ALSO_FOLLOWS.get(stage.func)]
        number, sources = self.lineage.start(
            arguments, after + self.last_on_disk * bool(task.retries)
        )
        self.numbers[stage.func] = number
        if task.retries:
            self.last_on_disk = [number]
        return number, {"stage": {self.task_runs[source] for source in sources}}

    def _finish(self, number: int, task_run: UUID | None, result: Any) -> Any:
        assert task_run
        self.lineage.made(number, result)
        self.task_runs[number] = TaskRunResult(id=task_run)
        return result
