"""A user's folder, and the real command run in it as a separate process."""

import json
import os
import subprocess
import sys
import time

import psutil

from edgesieve.runs.folder import find_run, list_runs
from tests.runs.support import QUICK, monthly

PATIENCE = 240  # seconds; only a failing test waits this long


def until(condition, pause=0.1):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


def all_gone(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return until(lambda: all(map(gone, processes)))


class Desk:
    def __init__(self, folder, prefect_home, mailbox=None, **variables):
        folder.mkdir(exist_ok=True)
        self.folder, self.out, self.mailbox = folder, folder / "runs", mailbox
        self.log, self.started = folder / "log.txt", []
        others = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
        self.environment = others | {"PREFECT_HOME": str(prefect_home)} | variables
        self.environment |= mailbox.environment if mailbox else {}
        monthly().write_csv(folder / "returns.csv")
        self.configure()

    def configure(self, email=None, settings=None, **schedule):
        tables = {"": {"inputs": "returns.csv"} | QUICK | (settings or {}), "[schedule]": schedule}
        if self.mailbox:
            tables["[email]"] = self.mailbox.settings(**email or {})
        lines = []
        for title, table in tables.items():
            lines += [title, *(f"{name} = {json.dumps(value)}" for name, value in table.items())]
        (self.folder / "new.toml").write_text("\n".join(lines))
        (self.folder / "new.toml").replace(self.folder / "edgesieve.toml")

    def _launch(self, words, output):
        command = [sys.executable, "-m", "edgesieve", *map(str, words)]
        self.started.append(
            subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment,
                stdout=output,
                stderr=output,
                encoding="utf-8",
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        )
        return self.started[-1]

    def start(self, *words):
        """In the background, with its output in `log`."""
        with self.log.open("a") as log:
            return self._launch(words, log)

    def do(self, *words):
        """The exit code, the output and the errors."""
        process = self._launch(words, subprocess.PIPE)
        printed = process.communicate(timeout=PATIENCE)
        assert "Traceback" not in printed[1], printed[1]
        return process.returncode, *printed

    def runs(self):
        return list_runs(self.out)

    def assert_whole(self):
        """LATEST names a complete run, and every folder that looks like a run is one."""
        assert not find_run(self.out, (self.out / "LATEST").read_text().strip()).damage()
        folders = [path for path in self.out.iterdir() if path.is_dir() and path.name[0] != "."]
        assert len(folders) == len(self.runs())
        assert not any(run.damage() for run in self.runs())

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()
