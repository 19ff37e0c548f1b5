"""The process in which `serve` executes one flow run: `python -m edgesieve.flows.job JOB`.

Prefect records how it ended. It stops when its standard input closes.
"""

import logging
import os
import sys
from contextlib import suppress
from typing import Any
from uuid import UUID

from prefect.flow_engine import load_flow_run, run_flow
from prefect.flows import Flow, load_flow_from_entrypoint

from edgesieve.flows.child import follow_parent
from edgesieve.flows.server import connected
from edgesieve.runs.serve_state import ENTRYPOINTS, Job


def main(job: Job) -> None:
    flow: Flow[..., Any] = load_flow_from_entrypoint(ENTRYPOINTS[job.flow])  # loads NumPy too
    follow_parent(lambda: os._exit(1))
    warnings = logging.StreamHandler()
    warnings.setLevel(logging.WARNING)
    logging.getLogger("edgesieve").addHandler(warnings)
    with suppress(Exception), connected():
        run_flow(flow, load_flow_run(UUID(job.flow_run)), job.parameters)


if __name__ == "__main__":
    main(Job.model_validate_json(sys.argv[1]))
    os._exit(0)
