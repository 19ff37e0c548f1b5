"""Each stage as a Prefect task."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE

from edgesieve import pipeline
from edgesieve.audit.research import audit
from edgesieve.forecast.forecaster import Forecaster
from edgesieve.forecast.posterior import fit_posterior
from edgesieve.portfolio.allocation import allocate
from edgesieve.portfolio.candidates import shortlist
from edgesieve.portfolio.rules import apply_rules
from edgesieve.replay import replay_from
from edgesieve.reports import write_report
from edgesieve.runs import history, load, record
from edgesieve.scoring import evidence
from edgesieve.scoring.scorecard import scorecard

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def task(name: str, stage: Callable[Parameters, Result]) -> Task[Parameters, Result]:
    """Without a cache, Prefect neither hashes a stage's data nor keeps a copy of its result."""
    return Task(stage, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)


_STAGES: dict[str, Callable[..., Any]] = {
    "read and validate": load.load,
    "cluster": evidence.find_clusters,
    "deflated Sharpe": evidence.run_dsr,
    "haircut Sharpe": evidence.run_haircut,
    "probability of overfitting": evidence.run_pbo,
    "stability": evidence.run_stability,
    "posterior": fit_posterior,
    "score": scorecard,
    "cut levels and rules": apply_rules,
    "shortlist": shortlist,
    "size": allocate,
    "forecast": Forecaster.forecast,
    "result": pipeline.assemble,
    "open questions": pipeline.questions,
    "audit": audit,
    "replay": replay_from,
    "store": record.store,
    "compare with earlier runs": history.look_back,
    "report": write_report,
    "publish": record.publish,
}
TASKS = {stage: task(name, stage) for name, stage in _STAGES.items()}
