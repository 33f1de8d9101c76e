"""The specs of examples/, and what must hold of the images that they build."""

import json
import re
import tomllib

import pytest
from program import ROOT, require
from reports import binaries, problems, verdicts
from specs import build

EXAMPLES = ROOT / "examples"
REFERENCES = ["unsloth", "superbench", "lumi-pytorch", "mlperf-llama"]


def spec_of(example):
    return tomllib.loads((EXAMPLES / example / "gfxstack.toml").read_text())


every_variant = pytest.mark.parametrize(
    ("example", "variant"),
    [
        (name, variant)
        for name in [*REFERENCES, "transferbench"]
        for variant in ["", *spec_of(name).get("variants", [])]
    ],
)


def rendered(gfxstack, example, variant=""):
    if "conda" in spec_of(example):
        require("micromamba")
    return gfxstack("render", EXAMPLES / example, *(["--variant", variant] if variant else [])).stdout


def built(gfxstack, engine, *arguments, **options):
    result = build(gfxstack, engine, "--format", "json", *arguments, timeout=3600, **options)
    result.report = json.loads(result.stdout)
    return result


def assert_healthy(report, gpus):
    assert problems(report) == [], report["findings"]
    assert verdicts(report) == dict.fromkeys(gpus, "covered")
    assert report["size"]["dead_bytes"] < report["size"]["live_bytes"] / 100


def assert_kernels(report, gpus, endings):
    """These programs and libraries, and no others, have GPU code, each for exactly those GPUs."""
    found = {path: targets for path, targets in binaries(report).items() if not path.endswith(".co")}
    assert sorted(re.sub(".*/site-packages/", "", path) for path in found) == sorted(endings)
    assert {path: targets for path, targets in found.items() if sorted(targets) != sorted(gpus)} == {}
