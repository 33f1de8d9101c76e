"""Times commands, and prints ratios against their targets."""

import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak resident memory of its largest process


def quoted(*words: str | Path) -> str:
    return shlex.join(str(word) for word in words)


def on_all_cores(commands: list[str]) -> str:
    """A shell command that starts them in order, one on each core."""
    return quoted("printf", r"%s\0", *commands) + f" | xargs -0 -n 1 -P {CORES} sh -c"


def once(command: str) -> Cost:
    """A shell command. Status 1, which `check` gives for findings, counts as success."""
    with tempfile.NamedTemporaryFile("r") as memory:
        argv = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={memory.name}", "sh", "-c", command]
        start = time.perf_counter()
        result = subprocess.run(argv, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
        if result.returncode > 1:
            raise SystemExit(f"{command} failed: {result.stderr}")
        return Cost(seconds, int(memory.read()) * 1024 / 1e6)


def side_by_side(*commands: str, rounds: int = 3, before: Callable[[], None] = lambda: None) -> list[Cost]:
    """The median time and highest memory of each, taking turns, after a round that warms the page cache."""
    runs = []
    for _ in range(rounds + 1):
        before()
        runs.append([once(command) for command in commands])
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*runs[1:], strict=True)
    ]


def row(what: str, measured: str, target: str, met: bool) -> None:
    print(f"| {what} | {measured} | {target}{'' if met else ' (missed)'} |", flush=True)
