"""Measures `slim` and prints the tables of docs/performance.md and docs/slimming.md."""

import contextlib
import json
import shutil
import subprocess
import tarfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import inputs
from measure import CORES, on_all_cores, quoted, row, side_by_side

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/gfxstack"
SCRATCH = inputs.FOLDER / "scratch"
PLAIN = inputs.FOLDER / "plain"
# Of the image's live files: the most that may be left compressed, and unpacked.
TARGETS = {"gfx1100": (0.20, 0.20), "gfx942": (0.25, 0.33), "gfx90a": (0.25, 0.33)}


def command(*arguments: str | Path) -> str:
    return quoted("env", f"XDG_CACHE_HOME={SCRATCH}/cache", f"TMPDIR={SCRATCH}", PROGRAM, *arguments)


def report_of(*arguments: str | Path) -> Any:
    line = command(*arguments, "--format=json")
    return json.loads(subprocess.run(line, shell=True, stdout=subprocess.PIPE, check=False).stdout)


def clear_scratch() -> None:
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(parents=True)


def layers_of(image: Path) -> list[Path]:
    def blob(descriptor: dict[str, str]) -> Path:
        return image / "blobs" / descriptor["digest"].replace(":", "/")

    manifest = json.loads(blob(json.loads((image / "index.json").read_text())["manifests"][0]).read_text())
    return [blob(layer) for layer in manifest["layers"]]


def what_is_left(image: Path, count: int = 5) -> str:
    sizes: Counter[str] = Counter()
    for layer in layers_of(image):
        with tarfile.open(layer, mode="r|gz") as members:
            for member in members:
                name = next((part for part in member.name.split("/")[4:5] if part), "the rest")
                sizes[name.split(".so")[0] if "/x86_64-linux-gnu/" in member.name else "the rest"] += member.size
    named = [(name, size) for name, size in sizes.most_common(count + 1) if name != "the rest"][:count]
    named.append(("all else", sizes.total() - sum(size for _, size in named)))
    return ", ".join(f"{name} {size / 1e6:.0f}" for name, size in named)


def sizes(image: Path) -> None:
    clear_scratch()
    size = report_of("check", image)["size"]
    # Its second layer, an older hipBLASLt, is all that squashing could drop.
    whole = sum(layer.stat().st_size for layer in layers_of(image))
    stored, unpacked = whole - layers_of(image)[1].stat().st_size, size["live_bytes"]
    print(f"as it is: {whole / 1e6:.0f} MB and {(unpacked + size['dead_bytes']) / 1e6:.0f} MB")
    print(f"squashed: {stored / 1e6:.0f} MB and {unpacked / 1e6:.0f} MB")
    for gpu, (most_stored, most_unpacked) in TARGETS.items():
        for flags in (["--data-only"], ["--compression=zstd"], []):
            after = report_of("slim", image, f"--gpu={gpu}", f"--output=oci:{SCRATCH}/thin", *flags)["after"]
            shares = after["stored_bytes"] / stored, after["unpacked_bytes"] / unpacked
            met = bool(flags) or (shares[0] <= most_stored and shares[1] <= most_unpacked)
            target = "none" if flags else f"{most_stored:.0%} and {most_unpacked:.0%}"
            row(" ".join([gpu, *flags]), f"{shares[0]:.1%} and {shares[1]:.1%}", target, met)
        print("  left, in MB:", what_is_left(SCRATCH / "thin"))


def peak_disk(line: str) -> int:
    """Of all that it writes, with a name or without, but for its cache."""
    peak = 0
    with subprocess.Popen(f"exec {line}", shell=True, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError):
                opened = [path.stat() for path in Path(f"/proc/{process.pid}/fd").iterdir()]
                named = [path.stat() for path in SCRATCH.glob(".partial*/**/*")]
                files = [file for file in opened if file.st_nlink == 0] + named
                peak = max(peak, sum({file.st_ino: file.st_size for file in files}.values()))
            time.sleep(0.005)
    return peak


def stock_tools(image: Path, result: Path) -> str:
    """Debian's igzip has no threads, so each core gets an equal share of the result to compress."""
    largest_first = sorted(layers_of(image), key=lambda layer: -layer.stat().st_size)
    plain = PLAIN / "whole"
    subprocess.run(f"{quoted('cat', *layers_of(result))} | igzip -dc > {quoted(plain)}", shell=True, check=True)
    subprocess.run(["split", f"--number={CORES}", plain, PLAIN / "share-"], check=True)
    plain.unlink()
    inflate = [quoted("igzip", "-dc", layer) for layer in largest_first]
    compress = [f"igzip -2 -c {quoted(share)} > {quoted(SCRATCH / share.name)}" for share in sorted(PLAIN.iterdir())]
    return f"{on_all_cores(inflate)} && {on_all_cores(compress)}"


def speed(image: Path) -> None:
    slim = command("slim", image, "--gpu=gfx1100", f"--output=oci:{SCRATCH}/thin")
    clear_scratch()
    disk = peak_disk(slim)
    written = [layer.stat().st_size for layer in layers_of(SCRATCH / "thin")]
    shutil.rmtree(PLAIN, ignore_errors=True)
    PLAIN.mkdir()
    floor = stock_tools(image, SCRATCH / "thin")
    least, cold, checked = side_by_side(floor, slim, slim, rounds=5, before=clear_scratch)
    shutil.rmtree(PLAIN)
    for name, cost in (("cold", cold), ("after a `check`", checked)):
        ratio = cost.seconds / least.seconds
        measured = f"{ratio:.2f} times ({cost.seconds:.1f} s and {least.seconds:.1f} s)"
        row(f"{name}, against `igzip`", measured, "at most 1.8", ratio <= 1.8)
    memory = max(cold.megabytes, checked.megabytes)
    row("peak memory", f"{memory:.0f} MB", "at most 1000", memory <= 1000)
    scratch, allowed = disk - sum(written), sum(sorted(written)[-CORES:])
    row(
        "disk beyond the output",
        f"{scratch / 1e6:.0f} MB",
        f"a layer per core, {allowed / 1e6:.0f}",
        scratch <= allowed,
    )


if __name__ == "__main__":
    speed(inputs.rocm7())
    sizes(inputs.rocm7())
    shutil.rmtree(SCRATCH)
