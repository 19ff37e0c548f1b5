"""Each stage as a Prefect task, with its log and its retries."""

from collections.abc import Callable
from typing import Any

from prefect import Task, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from edgesieve import pipeline
from edgesieve.audit.research import audit
from edgesieve.forecast.concentration import with_widths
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
from edgesieve.tasks import logs

Stage = Callable[..., Any]
PAUSES: list[float] = [1, 3]  # seconds before each retry: a scanner lets go, a drive comes back

# A stage's name in Prefect, and the line with which its log opens.
COMPUTING: dict[Stage, tuple[str, str]] = {
    evidence.find_clusters: ("cluster", "Grouping near-copies into ideas"),
    evidence.run_dsr: ("deflated Sharpe", "Deflating each Sharpe ratio by the trials"),
    evidence.run_haircut: ("haircut Sharpe", "Cutting each Sharpe ratio for multiple testing"),
    evidence.run_pbo: ("probability of overfitting", "Testing whether the ranking holds"),
    evidence.run_stability: ("stability", "Testing how often each strategy is chosen again"),
    fit_posterior: ("posterior", "Estimating the true Sharpe ratios"),
    scorecard: ("score", "Combining the four tests into a score"),
    apply_rules: ("cut levels and rules", "Setting each cut level, and applying your rules"),
    shortlist: ("shortlist", "Listing the candidates for money"),
    allocate: ("size", "Choosing and sizing the holdings within the limits"),
    Forecaster.forecast: ("forecast", "Forecasting the portfolio's year"),
    with_widths: ("price of concentration", "Forecasting narrower and wider portfolios"),
    pipeline.assemble: ("result", "Putting the decision together"),
    pipeline.questions: ("open questions", "Checking whether an unset setting matters"),
    audit: ("audit", "Testing the research behind the strategies"),
    replay_from: ("replay", "Walking the selection forward through history"),
}
ON_DISK: dict[Stage, tuple[str, str]] = {
    load.read_and_validate: ("read and validate", "Reading the inputs and the earlier runs"),
    record.store: ("store", "Writing the result and the parsed data"),
    history.look_back: ("compare with earlier runs", "Finding what changed, and what happened"),
    write_report: ("report", "Writing the report"),
    record.publish: ("publish", "Moving the finished run into place"),
}

# Edges that the graph cannot find, because only figures derived from a result are passed on.
ALSO_FOLLOWS: dict[Stage, Stage] = {scorecard: fit_posterior}


def task(name: str, opening: str, **options: Any) -> Task[..., Any]:
    """It takes its stage with the arguments bound, so Prefect neither searches nor hashes them."""

    def run(stage: Callable[[], Any]) -> Any:
        logs.forward()  # this may be a Dask worker's process
        get_run_logger().info(opening)
        return stage()

    run.__qualname__ = name  # Prefect tells tasks apart by it
    return Task(
        run,
        name=name,
        task_run_name=name,
        description=opening,
        cache_policy=NO_CACHE,
        persist_result=False,
        **options,
    )


def _disk_fault(task: Any, task_run: Any, state: State[Any]) -> bool:
    """Never bad input, which would only fail again."""
    return isinstance(state.data, OSError)


RETRIED: dict[str, Any] = {
    "retries": len(PAUSES),
    "retry_delay_seconds": PAUSES,
    "retry_condition_fn": _disk_fault,
}
TASKS = {stage: task(*words) for stage, words in COMPUTING.items()} | {
    stage: task(*words, **RETRIED) for stage, words in ON_DISK.items()
}
