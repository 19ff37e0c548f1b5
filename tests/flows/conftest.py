from datetime import UTC, datetime, timedelta

import pytest

from edgesieve.runs.serve_state import ServeState
from tests.flows.served import WATCH, Served
from tests.mail.mailbox import Mailbox


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """One `serve` for all, since it is slow to start. It has missed three yearly runs."""
    folder = tmp_path_factory.mktemp("served")
    desk = Served(folder / "desk", folder / "home", Mailbox(folder).start())
    desk.configure(settings={"pdf": True}, cron="0 7 1 1 *", **WATCH)
    desk.out.mkdir()
    downtime = ServeState(covered=datetime.now(UTC) - timedelta(days=3 * 366))
    (desk.out / ".serve.json").write_text(downtime.model_dump_json())
    try:
        desk.serve()
        desk.made_up = desk.ready() and desk.next_report()
        desk.configure(**WATCH)
        yield desk
    finally:
        desk.close()
        desk.mailbox.stop()
