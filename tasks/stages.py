"""Each stage as a Prefect task."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE

from edgesieve import evidence, reports, selection
from edgesieve.audit import audit as audit_research
from edgesieve.replay import replay_from
from edgesieve.runs import history, intake, record

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def task(name: str, stage: Callable[Parameters, Result]) -> Task[Parameters, Result]:
    """Without a cache, Prefect neither hashes a stage's data nor keeps a copy of its result."""
    return Task(stage, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)


read = task("read and validate", intake.take_in)
TESTS: dict[str, Task[..., Any]] = {
    "deflation": task("deflated Sharpe", evidence.run_dsr),
    "haircut": task("haircut Sharpe", evidence.run_haircut),
    "overfitting": task("probability of overfitting", evidence.run_pbo),
    "stability": task("stability", evidence.run_stability),
}
decide = task("decide", selection.decide)
audit = task("audit", audit_research)
look_back = task("compare with earlier runs", history.look_back)
replay = task("replay", replay_from)
store = task("store", record.draft)
report = task("report", reports.write_report)
publish = task("publish", record.seal)
