"""Times `selftest report` on made-up lines of nodes with eight GPUs, beside Python only parsing the same lines."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import quoted, row, side_by_side

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/gfxstack"
PLACES = ["host", *(f"gpu{index}" for index in range(8))]
COPIES = [f"{a}-to-{b}/{how}" for a in PLACES for b in PLACES for how in ("dma", "kernel") if "gpu" in a + b]
PARSE_ONLY = "import json, sys; [json.loads(line) for line in open(sys.argv[1])]"


def write_lines(file: Path, nodes: int) -> None:
    """Of each hundred nodes one is silent, one wrong and one slow."""
    chance = random.Random(nodes)
    with file.open("w") as lines:
        for number in range(1, nodes + 1):
            speed = 25e9 if number % 100 == 2 else 50e9
            result = {
                **{"schema": 1, "kind": "selftest", "node": f"nid{number:05}", "size": 64 << 20, "rounds": 20},
                "peers": "all",
                "gpus": [{"name": "made up", "target": "gfx942"}] * 8,
                "failures": [{"kind": "data", "test": COPIES[0], "message": "wrong"}] * (number % 100 == 1),
                "bytes_per_second": {copy: int(speed * chance.uniform(0.97, 1.03)) for copy in COPIES},
            }
            start = json.dumps(result, separators=(",", ":"))[:-1]
            checksum = 2166136261
            for byte in start.encode():
                checksum = (checksum ^ byte) * 16777619 & 0xFFFFFFFF
            if number % 100 != 0:
                lines.write(f'{start},"checksum":"{checksum:08x}"}}\n')


def report_on(file: Path, nodes: int) -> str:
    write_lines(file, nodes)
    command = quoted(PROGRAM, "selftest", "report", file, "--nodes", f"nid[00001-{nodes:05}]", "--format", "json")
    summary = json.loads(subprocess.run(command, shell=True, capture_output=True, check=False).stdout)["summary"]
    if [summary[status]["count"] for status in ("wrong", "silent", "slow")] != [nodes // 100] * 3:
        raise SystemExit(f"the report is wrong: {summary}")
    return command


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        few, many, peer = side_by_side(
            report_on(small, 1000), report_on(large, 10_000), quoted(sys.executable, "-c", PARSE_ONLY, large)
        )
        print("| `selftest report` | measured | target |\n|---|---|---|")
        measured = (
            f"{many.seconds:.1f} s, {many.megabytes:.0f} MB; {many.seconds / peer.seconds:.1f} times `json.loads`"
        )
        row(f"10,000 nodes, {large.stat().st_size / 1e6:.0f} MB of lines", measured, "under 10 s", many.seconds < 10)
        ratio = many.seconds / few.seconds
        row("against 1,000 nodes", f"{ratio:.1f} times the time", "linear", ratio < 15)
