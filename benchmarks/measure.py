"""The wall time, CPU time and peak memory of a process."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the largest resident size of the process, or of any one child
    output: str
    cpu: float  # seconds, with those of the children that it waited for

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s{self.cpu:7.2f} s of CPU{self.megabytes:7,.0f} MB"


def measure(*command: object, **options) -> Cost:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(map(str, command), stdout=output, stderr=errors, **options) as child:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        output.seek(0), errors.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{errors.read()}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Cost(
            seconds, usage.ru_maxrss * unit / 1e6, output.read(), usage.ru_utime + usage.ru_stime
        )
