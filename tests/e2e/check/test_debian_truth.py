"""Debian's own ROCm binaries, against a table that LLVM's tools made of them."""

import csv
import hashlib
import json
import subprocess

import debian
import hip
import pytest
from program import EXECUTABLE, SHARED, tool
from reports import binaries

TRUTH = SHARED / "data/debian-truth.tsv"


def download(*identity):
    try:
        return debian.download(*identity)
    except debian.Unavailable as reason:
        pytest.skip(str(reason))


def truth_rows():
    if not TRUTH.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason="there is no table of expected targets"))]
    return [
        pytest.param(row, id=f"{row['package']}-{row['version']}", marks=[] if number == 0 else pytest.mark.slow)
        for number, row in enumerate(csv.DictReader(TRUTH.read_text().splitlines(), delimiter="\t"))
    ]


def test_bookworms_rocrand_agrees_with_the_bundler(gfxstack, tmp_path):
    tool("dpkg-deb", "--extract", download("bookworm", "librocrand1", "5.3.3-4"), tmp_path / "root")
    path = "/usr/lib/x86_64-linux-gnu/librocrand.so.1.1"
    (listed,) = hip.bundler_targets(f"{tmp_path}/root{path}")
    assert len(listed) == 7
    assert binaries(gfxstack.check("root")) == {path: listed}


@pytest.mark.parametrize("row", truth_rows())
def test_row(gfxstack, tmp_path, row):
    package = download(row["suite"].split()[-1], row["package"], row["version"])
    with (tmp_path / "data.tar").open("wb") as data:
        subprocess.run(["dpkg-deb", "--fsys-tarfile", package], stdout=data, check=True)
    tool("tar", "-xf", "data.tar", "./" + row["path"], cwd=tmp_path)
    with (tmp_path / row["path"]).open("rb") as file:
        assert hashlib.file_digest(file, "sha256").hexdigest() == row["sha256"]

    expected = [] if row["targets"] == "-" else [(int(row["bundles"]), row["targets"].split(","))]
    tool("sh", "-c", f'cat data.tar | "{EXECUTABLE}" check - --format json > streamed.json', cwd=tmp_path)
    streamed = json.loads((tmp_path / "streamed.json").read_text())
    for report in (streamed, gfxstack.check(row["path"]), gfxstack.check(row["path"], "--deep")):
        assert [(b["bundles"], b["targets"]) for b in report["binaries"] if b["path"].endswith(row["path"])] == expected
        # Empty kernels, unreadable files and files that a pipe could not tell about would all show here.
        assert {finding["rule"] for finding in report["findings"]}.isdisjoint({"unreadable-file", "empty-kernels"})
