"""The process in which `serve` executes one flow run: `python -m edgesieve.flows.job JOB`.

It exits with the command's usual codes, prints the cause of a failure as one line of JSON, and
stops when its standard input closes. So it never outlives `serve`, even one that was killed.
"""

import json
import logging
import os
import sys
import threading
from uuid import UUID

from edgesieve.errors import EdgesieveError
from edgesieve.runs.serve_state import Job

LONGEST_CAUSE = 3000  # characters; the line must fit the pipe, which is read only afterwards


def _follow_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main(job: Job) -> int:
    threading.Thread(target=_follow_parent, daemon=True).start()
    warnings = logging.StreamHandler()
    warnings.setLevel(logging.WARNING)
    logging.getLogger("edgesieve").addHandler(warnings)
    try:
        from prefect.flow_engine import load_flow_run, run_flow

        from edgesieve.flows.selection import selection_flow
        from edgesieve.flows.server import connected

        with connected():
            run_flow(selection_flow, load_flow_run(UUID(job.flow_run)), job.parameters)
    except Exception as error:
        cause = describe(error)[:LONGEST_CAUSE]
        print(json.dumps(cause), flush=True)
        return error.exit_code if isinstance(error, EdgesieveError) else 1
    return 0


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, EdgesieveError) else f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    os._exit(main(Job.model_validate_json(sys.argv[1])))
