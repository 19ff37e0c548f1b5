"""Start a run of a served folder, as the button in Prefect's UI does."""

import time
from pathlib import Path
from uuid import UUID

from edgesieve.errors import EdgesieveError
from edgesieve.flows.own_server import read_login
from edgesieve.runs.folder import Run, saved_by
from edgesieve.runs.serve_state import ServeState, is_served

POLL_SECONDS = 0.5


def trigger(out: Path, *, wait: bool = False, send: bool = True, draft: bool = False) -> Run | None:
    """With `wait`, returns the saved run or raises what the flow raised."""
    while True:  # a `serve` that is starting has no address yet
        if not is_served(out):
            raise EdgesieveError(
                f"Nothing is serving {out}. Start `edgesieve serve`, or use `edgesieve run`."
            )
        if (served := ServeState.read(out)).api:
            break
        time.sleep(POLL_SECONDS)
    login = read_login(served.login_file) if served.login_file else None
    if served.login_file and not login:
        raise EdgesieveError(
            f"{served.login_file} cannot be read. Trigger as the user who started `serve`."
        )

    from prefect.client.orchestration import get_client

    from edgesieve.flows.deployment import error_of
    from edgesieve.flows.server import API_FAULTS, using

    changes = ({} if send else {"send": False}) | ({"draft": True} if draft else {})
    try:
        with using(served.api, login), get_client(sync_client=True) as client:
            flow_run = client.create_flow_run_from_deployment(
                UUID(served.deployment), parameters=changes, tags=["triggered"]
            )
            if not wait:
                return None
            while not ((state := flow_run.state) and state.is_final()):
                if not is_served(out):
                    raise EdgesieveError("`serve` stopped. It takes the run up when it restarts.")
                time.sleep(POLL_SECONDS)
                flow_run = client.read_flow_run(flow_run.id)
    except API_FAULTS as fault:
        raise EdgesieveError(
            f"The Prefect server at {served.api} cannot be used ({fault}). See the log of `serve`."
        ) from None
    if state.is_completed():
        return saved_by(out, str(flow_run.id))
    raise error_of(state)
