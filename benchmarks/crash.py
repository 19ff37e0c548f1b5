"""Kill runs at random, fill the disk, race two runs and stop the mail server: is anything lost?

    python -m benchmarks.crash [--small-disk DIR]

It uses the real command, a real Prefect server and a real mail server, all on loopback. DIR is an
empty file system of under 200 MB, which it fills; without one, that part is left out.
"""

import argparse
import random
import re
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from subprocess import Popen

import psutil

from edgesieve.runs import sent
from edgesieve.runs.serve_state import ServeState, is_served
from edgesieve.runs.verify import verify
from tests.flows.desk import Desk, all_gone, until
from tests.mail.mailbox import Mailbox
from tests.runs.support import contents

LARGEST_SMALL_DISK = 200 * 10**6
ROOM_LEFT = (0, 8_000, 40_000, 100_000, 200_000)  # bytes; a run needs more than the last


def kill(process: Popen[str], whole_tree: bool = False) -> None:
    """Its children must go too, whether or not they were killed with it."""
    children = []
    with suppress(psutil.NoSuchProcess):
        children = psutil.Process(process.pid).children(recursive=True)
    for victim in (process, *children * whole_tree):
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    process.wait()
    all_gone(children)


def copies(desk: Desk) -> Counter[str]:
    """How many emails carried each run. None may have come twice."""
    bodies = (mail.get_body(["plain"]).get_content() for mail in desk.mailbox.received)
    found = Counter(name for body in bodies for name in re.findall(r"Run (\S+)\. Hypo", body))
    assert max(found.values(), default=0) <= 1, found
    return found


def succeeds(desk: Desk) -> float:
    """A run that nothing disturbs. Returns its seconds."""
    start, before = time.monotonic(), len(desk.runs())
    assert desk.do("run")[0] == 0 and len(desk.runs()) == before + 1
    seconds, newest = time.monotonic() - start, desk.runs()[-1]
    assert (desk.out / "LATEST").read_text().strip() == newest.id and copies(desk)[newest.id]
    assert verify(newest).confirmed
    return seconds


def kill_runs(desk: Desk, kills: int, rng: random.Random) -> Counter[str]:
    """In turn: at any moment, while the folder is written, and just after the PDF is done."""
    seconds, staged, moments = succeeds(desk), desk.out / ".unfinished", Counter[str]()
    while moments.total() < kills:
        before, started = len(desk.runs()), time.time()
        process = desk.start("run")
        sign, span = [(None, seconds), ("result.json", seconds / 5), ("report.pdf", 0.3)][
            moments.total() % 3
        ]
        if sign:
            until(_written(staged / sign, started, process), pause=0.002)
        time.sleep(rng.uniform(0, span))
        if process.poll() is not None:
            continue
        kill(process, whole_tree=rng.random() < 0.5)
        desk.assert_whole()
        if len(desk.runs()) > before:
            state = sent.state(desk.out, run := desk.runs()[-1])
            assert desk.do("send", run.id)[0] == (3 if state == "unconfirmed" else 0)
            assert copies(desk)[run.id] or state == "unconfirmed"
            moments[f"saved, email {state}"] += 1
        else:
            moments["writing" if _written(staged, started)() else "before writing"] += 1
    succeeds(desk)
    return moments


def _written(path: Path, since: float, process: Popen[str] | None = None) -> Callable[[], bool]:
    def check() -> bool:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime >= since:
                return True
        return process is not None and process.poll() is not None

    return check


def serve(desk: Desk) -> Popen[str]:
    ready = desk.log.read_text().count("UI is at") if desk.log.exists() else 0
    process = desk.start("serve", "--port", 0)
    until(lambda: is_served(desk.out) and desk.log.read_text().count("UI is at") > ready)
    return process


def kill_serves(desk: Desk, kills: int, rng: random.Random) -> Counter[str]:
    """Each trigger must end in exactly one run and one email, after a restart if need be."""
    process, start, moments = serve(desk), time.monotonic(), Counter[str]()
    assert desk.do("trigger", "--wait")[0] == 0
    seconds = time.monotonic() - start
    for runs in range(2, kills + 2):
        assert desk.do("trigger")[0] == 0
        time.sleep(rng.uniform(0, seconds))
        kill(process, whole_tree=rng.random() < 0.5)
        desk.assert_whole()
        moments["saved" if len(desk.runs()) == runs else "not yet saved"] += 1
        process = serve(desk)
        until(lambda n=runs: len(copies(desk)) == n and not ServeState.read(desk.out).running)
        time.sleep(3)
        assert len(desk.runs()) == runs and not ServeState.read(desk.out).running
    kill(process)
    return moments


def fill_disk(desk: Desk) -> Counter[str]:
    succeeds(desk)
    kept, filler, codes = desk.runs()[0].folder, desk.out.parent / "filler", Counter[str]()
    before = contents(kept)
    for room in ROOM_LEFT:
        filler.write_bytes(bytes(shutil.disk_usage(desk.out).free - room))
        code, _, errors = desk.do("run")
        filler.unlink()
        assert code == 1 and "room" in errors, errors
        desk.assert_whole()
        codes[f"exit {code}"] += 1
    assert contents(kept) == before
    succeeds(desk)
    return codes


def race_without_mail(desk: Desk) -> str:
    desk.mailbox.stop()
    assert [process.wait() for process in [desk.start("run"), desk.start("run")]] == [3, 3]
    desk.assert_whole()
    first, second = desk.runs()[-2:]
    desk.mailbox.start()
    for run in (first, second, first):
        assert desk.do("send", run.id)[0] == 0 and copies(desk)[run.id] == 1
    assert second.manifest.previous == first.id
    succeeds(desk)
    return "both saved, in turn; each sent once afterwards"


def main(scratch: Path, small_disk: Path | None, rng: random.Random) -> None:
    box = Mailbox(scratch).start()

    def part(title: str, folder: Path, work: Callable[[Desk], object], **variables: str) -> None:
        box.received.clear()
        with closing(Desk(folder, scratch / "prefect", box, **variables)) as desk:
            print(f"{title}: {work(desk)}", flush=True)

    with closing(Desk(scratch / "host", scratch / "shared-prefect")) as host:
        serve(host)
        shared = ServeState.read(host.out)
        login = shared.login_file.read_text().strip()
        api = {"PREFECT_API_URL": shared.api, "PREFECT_API_AUTH_STRING": login}
        part("36 kills of `run`", scratch / "a", lambda desk: kill_runs(desk, 36, rng), **api)
        part("Two runs at once, mail server down", scratch / "b", race_without_mail, **api)
        if small_disk:
            part("Full disk", small_disk / "desk", fill_disk, **api)
    if small_disk:
        home = str(small_disk / "prefect")
        part("Full disk, under Prefect too", small_disk / "alone", fill_disk, PREFECT_HOME=home)
    part("7 kills of `run` with its own server", scratch / "c", lambda d: kill_runs(d, 7, rng))
    part("7 kills of `serve`", scratch / "d", lambda desk: kill_serves(desk, 7, rng))
    box.stop()
    print("Nothing was lost, and nothing was sent twice.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small-disk", type=Path, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.small_disk and shutil.disk_usage(arguments.small_disk).total > LARGEST_SMALL_DISK:
        parser.error("--small-disk gets filled, so it must be a file system of under 200 MB")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), arguments.small_disk, random.Random(arguments.seed))
