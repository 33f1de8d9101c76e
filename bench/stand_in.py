"""Measures `test` and prints its table of docs/performance.md. It needs root and Podman."""

import subprocess
import tempfile
import time
from pathlib import Path

import debian
import inputs
from measure import CORES, quoted, row, side_by_side

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/release/gfxstack"


def small_program(gfxstack: list[str | Path]) -> None:
    root = debian.installed("hip7")
    limits = ["--ulimit=nofile=1024", "--ulimit=nproc=1024"]  # a sandbox may not allow Podman's own, higher ones
    engine = quoted("podman", "run", "--rm", "--network=none", *limits, "--rootfs", f"{root}:O", "true")
    start, whole = side_by_side(engine, quoted(*gfxstack, "test", root, "--gpu=gfx1100", "--", "rocminfo"), rounds=5)
    beyond = whole.seconds - start.seconds
    row("a small program, beyond the engine's start", f"{beyond:.1f} s", "under 2", beyond < 2)


def whole_image(gfxstack: list[str | Path], scratch: Path) -> None:
    check = quoted(*gfxstack, "check", inputs.rocm7(), "--gpu=gfx1100", "--no-cache")
    test = [*gfxstack, "test", debian.installed("rocm7"), "--gpu=gfx1100", "--no-cache"]
    cold, loaded = side_by_side(check, quoted(*test), rounds=2)
    ratio = loaded.seconds / cold.seconds
    measured = f"{ratio:.1f} times ({loaded.seconds:.1f} s and {cold.seconds:.1f} s)"
    row("all of the ROCm 7 image, against a cold `check`", measured, "at most 10", ratio <= 10)
    megabytes = peak_of_the_machine(test, scratch) / CORES
    row("its memory for each core", f"{megabytes:.0f} MB", "at most 2000", megabytes <= 2000)


def anonymous_megabytes() -> float:
    fields = dict(line.split(":") for line in Path("/proc/meminfo").read_text().splitlines())
    return sum(int(fields[name].split()[0]) for name in ("AnonPages", "Shmem")) * 1024 / 1e6


def peak_of_the_machine(argv: list[str | Path], scratch: Path) -> float:
    """The container's processes are no children of ours, so the growth of the whole machine's memory is sampled."""
    before = peak = anonymous_megabytes()
    with (scratch / "log").open("w") as log, subprocess.Popen(argv, stdout=log, stderr=log) as process:
        while process.poll() is None:
            peak = max(peak, anonymous_megabytes())
            time.sleep(0.02)
    if process.returncode != 0:
        raise SystemExit((scratch / "log").read_text())
    return peak - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = ["env", f"XDG_CACHE_HOME={folder}", PROGRAM]
        small_program(command)
        whole_image(command, Path(folder))
