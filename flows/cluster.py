"""Where the four tests run: on threads of this process, or on Dask."""

from collections.abc import Mapping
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

    from edgesieve.flows.on_dask import dask_runner, with_scattered

    with dask_runner(field.settings.dask) as runner:
        return with_scattered(field, runner.client, lambda far: _side_by_side(runner, tasks, far))


def _side_by_side(runner: TaskRunner[Any], tasks: Tasks, field: Field) -> Tests:
    futures = {name: runner.submit(task, {"field": field}) for name, task in tasks.items()}
    for future in futures.values():
        future.wait()
    return Tests(**{name: future.result() for name, future in futures.items()})
