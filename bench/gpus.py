"""Measures `gpus` and the library beside `amd-smi list`, and prints the table of docs/gpus.md: scripts/bench gpus."""

import ctypes
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gpu_tools
from measure import row

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
EIGHT_GPUS = (
    "import sys, hosts; hosts.make(sys.argv[1], *(hosts.Gpu(hive=1, numa=i // 4) for i in range(8)), sockets=2)"
)


def processor_seconds() -> float:
    """Ours and our children's. By the clock, a busy machine delays a process far more than a call, and flatters it."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def medians(*jobs: Callable[[], object], rounds: int) -> list[float]:
    """Of each, in seconds, taking turns. GNU time and a shell would cost as much as what is measured here."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, samples in zip(jobs, times, strict=True):
            start = processor_seconds()
            job()
            samples.append(processor_seconds() - start)
    return [statistics.median(samples) for samples in times]


def command(argv: list[str], lines_with_pci: int) -> Callable[[], None]:
    def run() -> None:
        if subprocess.run(argv, capture_output=True, check=True).stdout.count(b":00.0") != lines_with_pci:
            raise SystemExit(f"{argv} did not list the stand-in GPUs")

    return run


def library_calls(sysroot: Path) -> list[float]:
    library = ctypes.CDLL(str(BUILD / "libgfxstack.so.0"))
    library.gfxstack_host_read.restype = library.gfxstack_gpu_at.restype = ctypes.c_void_p

    def read() -> ctypes.c_void_p:
        return ctypes.c_void_p(library.gfxstack_host_read(bytes(sysroot), None))

    host = read()
    gpu = ctypes.c_void_p(library.gfxstack_gpu_at(host, ctypes.c_size_t(7)))
    if not gpu:
        raise SystemExit("the library did not list the stand-in GPUs")
    return medians(
        lambda: library.gfxstack_host_free(read()), lambda: library.gfxstack_free_bytes_now(host, gpu), rounds=1000
    )


def main(sysroot: Path) -> None:
    subprocess.run([sys.executable, "-c", EIGHT_GPUS, sysroot], cwd=ROOT / "tests/e2e/support", check=True)
    ours, with_entry, entry = medians(
        command([str(BUILD / "gfxstack"), "gpus", "--sysroot", str(sysroot)], 8),
        command(gpu_tools.inside(sysroot, "amd-smi", "list"), 8),
        command(gpu_tools.inside(sysroot, "true"), 0),
        rounds=15,
    )
    theirs = with_entry - entry
    measured = f"{theirs / ours:.0f} times faster ({ours * 1e3:.1f} ms and {theirs * 1e3:.0f} ms)"
    row("`gpus`, against `amd-smi list`", measured, "at least 20", theirs >= 20 * ours)
    for what, seconds in zip(("a snapshot", "one GPU's free memory again"), library_calls(sysroot), strict=True):
        measured = f"1/{ours / seconds:.0f} ({seconds * 1e3:.3f} ms)"
        row(f"{what}, against `gpus`", measured, "under 1/10", seconds < ours / 10)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
