"""Each stage as a Prefect task."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE

from edgesieve import evidence, reports, selection
from edgesieve.replay import replay_from
from edgesieve.runs import intake, record

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _task(name: str, stage: Callable[Parameters, Result]) -> Task[Parameters, Result]:
    """Without a cache, Prefect neither hashes a stage's data nor keeps a copy of its result."""
    return Task(stage, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)


read = _task("read and validate", intake.take_in)
TESTS = {
    "deflation": _task("deflated Sharpe", evidence.run_dsr),
    "haircut": _task("haircut Sharpe", evidence.run_haircut),
    "overfitting": _task("probability of overfitting", evidence.run_pbo),
    "stability": _task("stability", evidence.run_stability),
}
decide = _task("decide", selection.decide)
replay = _task("replay", replay_from)
store = _task("store", record.draft)
report = _task("report", reports.write_report)
publish = _task("publish", record.seal)
