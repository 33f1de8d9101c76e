"""Measures `check` beside its peers and prints the table of docs/performance.md. Run it through scripts/bench."""

import shutil
import sys
from pathlib import Path

import debian
import inputs
from measure import CORES, on_all_cores, once, quoted, row, side_by_side

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/gfxstack"
SCRATCH = inputs.FOLDER / "scratch"


def check(artifact: Path, *flags: str) -> str:
    return quoted("env", f"XDG_CACHE_HOME={SCRATCH}", PROGRAM, "check", artifact, "--gpu=gfx90a,gfx1100", *flags)


def clear_scratch() -> None:
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(parents=True)


def floor(image: Path) -> str:
    """Inflating and hashing every layer, the largest first, on all cores, and nothing else."""
    blobs = sorted(image.glob("blobs/sha256/*"), key=lambda blob: -blob.stat().st_size)
    layers = [blob for blob in blobs if blob.stat().st_size > 100_000]
    jobs = [f"igzip -dc < {quoted(blob)}" for blob in layers] + [quoted("openssl", "sha256", blob) for blob in layers]
    return on_all_cores(jobs)


def unpack_and_objdump(image: Path) -> str:
    """The only way there was. llvm-objdump writes what it finds beside its input, and crashes on some files."""
    root = SCRATCH / "root"
    unpack = quoted("umoci", "raw", "unpack", "--rootless", "--image", f"{image}:latest", root)
    names = r"\( -name '*.so*' -o -name '*.hsaco' -o -name '*.co' -o -perm -u+x \)"
    dump = f"xargs -0 -a {quoted(SCRATCH / 'files')} -n 1 -P {CORES} sh -c 'llvm-objdump-22 --offloading \"$0\" || :'"
    return f"{unpack} && find {quoted(root)} -type f {names} -print0 > {quoted(SCRATCH / 'files')} && {dump} 2>&1"


def speed() -> None:
    image = inputs.rocm7()
    commands = floor(image), check(image, "--quick", "--no-cache"), check(image), check(image)
    least, quick, cold, cached = side_by_side(*commands, rounds=5, before=clear_scratch)
    size = sum(blob.stat().st_size for blob in image.glob("blobs/sha256/*")) / 1e9
    for name, cost, target in [(f"cold, on {size:.1f} GB", cold, 1.6), ("cold, with `--quick`", quick, 1.1)]:
        ratio = cost.seconds / least.seconds
        measured = f"{ratio:.2f} times ({cost.seconds:.1f} s and {least.seconds:.1f} s)"
        row(f"{name}, against `igzip` and SHA-256", measured, f"at most {target}", ratio <= target)
    share = cold.seconds / cached.seconds
    row("cached, against cold", f"1/{share:.0f} ({cached.seconds:.2f} s)", "at most 1/30", share >= 30)
    measured = f"{cold.megabytes:.0f} MB, or {quick.megabytes:.0f} MB with `--quick`"
    row("peak memory", measured, "at most 400", max(cold.megabytes, quick.megabytes) <= 400)

    root = debian.installed("rocm7")
    read_all = quoted("find", root, "-type", "f", "-exec", "cat", "{}", "+")
    folder, whole, cat = side_by_side(check(root, "--quick"), check(root), read_all)
    measured = f"{cat.seconds / folder.seconds:.1f} times faster ({folder.seconds:.2f} s and {cat.seconds:.2f} s)"
    row("unpacked, with `--quick`, against `cat`", measured, "faster", folder.seconds < cat.seconds)
    row("unpacked, against `cat`", f"{whole.seconds / cat.seconds:.1f} times ({whole.seconds:.1f} s)", "none", True)


def peers() -> None:
    image = inputs.rocm7()
    (ours,) = side_by_side(check(image, "--quick", "--no-cache"))
    archive = SCRATCH / "image.tar"
    for name, command, target in [
        ("unpacking and `llvm-objdump`", unpack_and_objdump(image), 12),
        ("dive", quoted("dive", "--json", SCRATCH / "dive.json", f"docker-archive://{archive}"), 3),
    ]:
        clear_scratch()
        once(quoted("tar", "-cf", archive, "-C", image, "blobs", "index.json", "oci-layout"))
        seconds = once(command).seconds
        ratio = seconds / ours.seconds
        row(
            f"cold, with `--quick`, against {name}",
            f"{ratio:.1f} times faster ({seconds:.0f} s)",
            f"at least {target}",
            ratio >= target,
        )


def memory() -> None:
    for name, image in [
        ("a 1.3 GB HIP library", inputs.huge_library()),
        ("CUDA torch", inputs.cuda_torch()),
        ("1 GB of debug data in one file", inputs.debug_data()),
    ]:
        megabytes = once(check(image, "--no-cache")).megabytes
        row(f"peak memory with {name}", f"{megabytes:.0f} MB", "at most 400", megabytes <= 400)


def scaling() -> None:
    for name, small, large in [
        ("ten times the bytes", inputs.copies_of_rocrand(2), inputs.copies_of_rocrand(20)),
        ("a million files, against 100,000", inputs.many_files(100_000), inputs.many_files(1_000_000)),
        *(
            (f"40,000 {kind}, against 4,000", inputs.many_things(kind, 4_000), inputs.many_things(kind, 40_000))
            for kind in ("packages", "libraries", "findings", "links")
        ),
    ]:
        few, many = side_by_side(check(small, "--no-cache"), check(large, "--no-cache"))
        ratio = many.seconds / few.seconds
        measured = f"{ratio:.1f} times the time ({many.seconds:.1f} s), {many.megabytes:.0f} MB"
        row(name, measured, "linear, under 1 GB", ratio < 12 and many.megabytes < 1000)


PARTS = {"speed": speed, "peers": peers, "memory": memory, "scaling": scaling}

if __name__ == "__main__":
    print("| `check` | measured | target |\n|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
    shutil.rmtree(SCRATCH, ignore_errors=True)
