"""Where the four tests run: on threads of this process, or on Dask."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from prefect import Task
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from edgesieve.evidence import Field, Tests

Tasks = Mapping[str, Task[..., Any]]  # by the name of their result in `Tests`


def run_tests(field: Field, tasks: Tasks) -> Tests:
    """Run the tasks side by side, where the `dask` setting says."""
    if field.settings.dask is None:
        with ThreadPoolTaskRunner[Any](max_workers=len(tasks)) as threads:
            return _side_by_side(threads, tasks, field)

    from edgesieve.flows.on_dask import ClusterPanel, dask_runner

    with dask_runner(field.settings.dask) as runner:
        return _side_by_side(
            runner, tasks, replace(field, panel=ClusterPanel(field.panel, runner.client))
        )


def _side_by_side(runner: TaskRunner[Any], tasks: Tasks, field: Field) -> Tests:
    futures = {name: runner.submit(task, {"field": field}) for name, task in tasks.items()}
    return Tests(**{name: future.result() for name, future in futures.items()})
