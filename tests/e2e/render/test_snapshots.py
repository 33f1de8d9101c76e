"""The Containerfile of every example, as committed in tests/snapshots. UPDATE_SNAPSHOTS=1 writes them again."""

import os
import re
import shutil
import tomllib

import pytest
import torch_wheels
from program import ROOT, require
from rehearsals import Rehearsal
from starters import STARTERS, Starter

EXAMPLES = {path.parent.name: tomllib.loads(path.read_text()) for path in ROOT.glob("examples/*/gfxstack.toml")}


def assert_as_in_snapshot(text, name):
    path = ROOT / "tests/snapshots" / f"{name}.Containerfile"
    # The command that makes a Debian base has this machine's apt sources.
    text = re.sub(r"(?m)^(#   mmdebstrap) .*", r"\1 OPTIONS", text)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text)
    assert text.splitlines() == path.read_text().splitlines()


def in_context(gfxstack, tmp_path, *arguments):
    gfxstack("render", *arguments, "--output", "context")
    return (tmp_path / "context/Containerfile").read_text()


def without_chance(text):
    """Masks what differs from run to run: ports, the digests of stand-ins, and conda's newest packages."""
    text = re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:PORT", text)
    text = re.sub(r"(?m)(^.*/(linux-64|noarch)/.*\n)+", "      CONDA-PACKAGES \\\\\n", text)
    return re.sub(r"\b([0-9a-f]{64}|[0-9a-f]{40})\b", "DIGEST", text)


@pytest.mark.parametrize(
    ("example", "variant"),
    [(name, variant) for name in sorted(EXAMPLES) for variant in ["", *EXAMPLES[name].get("variants", [])]],
)
def test_without_a_lock(gfxstack, tmp_path, example, variant):
    if "conda" in EXAMPLES[example]:
        require("micromamba")
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples") / example
    # A site supplies these, so they are not in the repository.
    for path in re.findall(r'"(private/[^"]+)"', (folder / "gfxstack.toml").read_text()):
        (folder / "private").mkdir(exist_ok=True)
        (folder / path).touch()
    text = in_context(gfxstack, tmp_path, folder, *(["--variant", variant] if variant else []))
    assert_as_in_snapshot(text, f"{example}.{variant}" if variant else example)


@pytest.mark.parametrize(
    "example", [pytest.param(name, marks=[pytest.mark.slow] * (name == "mlperf-llama")) for name in sorted(EXAMPLES)]
)
def test_with_a_lock(gfxstack, tmp_path, git_server, index, serve, example):
    """What a Python stack downloads is replaced by stand-ins on loopback servers."""
    options = []
    if "python" in EXAMPLES[example]:
        require("uv", *(["micromamba"] if "conda" in EXAMPLES[example] else []))
        rehearsal = Rehearsal(example, tmp_path, git_server, index, serve)
        rehearsal.spec.pop("variants", None)
        if "pytorch" not in rehearsal.spec.get("components", []):
            wheels = torch_wheels.pytorch_org(["gfx942"], dependencies=False)
            rehearsal.spec["python"] |= {"torch_index": index(wheels).url, "version": "3.13"}
        options = rehearsal.write()
    else:
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
        options = [f"examples/{example}"]
    gfxstack("lock", *options)
    assert_as_in_snapshot(without_chance(in_context(gfxstack, tmp_path, "--locked", *options)), f"{example}.locked")


def test_plain_render_has_the_scripts_inline(gfxstack):
    assert_as_in_snapshot(gfxstack("render", ROOT / "examples/saxpy").stdout, "saxpy.alone")


@pytest.mark.parametrize("name", [*STARTERS, "llama.cpp"])
def test_a_starter_passes_lint(gfxstack, tmp_path, git_server, index, name):
    if name in STARTERS:
        require("uv")
        Starter(name, gfxstack, git_server, index)
        gfxstack("lock")
    else:
        gfxstack("init", name, "--stack", name, "--gpu", "mi300x,7900xtx")
    text = in_context(gfxstack, tmp_path, "." if name in STARTERS else name)
    assert_as_in_snapshot(without_chance(text), f"starter.{name}")
    gfxstack("lint", "context/Containerfile", "--fail-on=" + ("warning" if name in STARTERS else "error"))
