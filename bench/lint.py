"""Times `lint` beside hadolint on a folder of Dockerfiles, and on the longest of them repeated."""

import sys
import tempfile
from pathlib import Path

from measure import quoted, row, side_by_side

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/gfxstack"
# A run takes milliseconds, of which starting a shell and GNU time would be the most.
REPEATS = 20


def repeated(*words: str | Path) -> str:
    return f"for turn in $(seq {REPEATS}); do {quoted(*words)}; done"


def lengthened(recipe: Path, times: int, scratch: Path) -> Path:
    """The same stages, with the steps of the last one so many times."""
    head, start, last = recipe.read_text().rpartition("\nFROM ")
    base, _, steps = last.partition("\n")
    file = scratch / f"Dockerfile.{times}"
    file.write_text(f"{head}{start}{base}\n{(steps + chr(10)) * times}")
    return file


def main(folder: Path) -> None:
    recipes = sorted(file for file in folder.rglob("*") if file.is_file())
    print("| `lint` | measured | target |\n|---|---|---|")
    ours, theirs = side_by_side(repeated(PROGRAM, "lint", *recipes), quoted("hadolint", *recipes))
    seconds = ours.seconds / REPEATS
    ratio = theirs.seconds / seconds
    measured = f"{ratio:.0f} times faster ({seconds * 1000:.0f} ms and {theirs.seconds:.1f} s), {ours.megabytes:.0f} MB"
    row(f"{len(recipes)} recipes, against hadolint", measured, "at least 10", ratio >= 10)

    longest = max(recipes, key=lambda file: len(file.read_text().rpartition("\nFROM ")[2]))
    with tempfile.TemporaryDirectory() as scratch:
        files = [lengthened(longest, times, Path(scratch)) for times in (1, 10, 100)]
        costs = side_by_side(*(repeated(PROGRAM, "lint", file) for file in files))
    for times, before, after in zip((10, 100), costs, costs[1:], strict=False):
        growth = after.seconds / before.seconds
        measured = f"{growth:.1f} times the time ({after.seconds / REPEATS * 1000:.0f} ms)"
        row(f"the longest {times} times over, against a tenth of that", measured, "linear", growth < 13)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
