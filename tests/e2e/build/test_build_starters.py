"""The starters for Python servers, built by a real engine. ROCm's wheels are stand-ins, so no GPU test is run."""

import json

import pytest
from program import require
from reports import problems, verdicts
from specs import build
from starters import GPU, STARTERS, Starter


@pytest.mark.slow
@pytest.mark.parametrize("name", STARTERS)
def test_it_builds_and_passes_check(gfxstack, buildah, git_server, index, name):
    require("uv")
    Starter(name, gfxstack, git_server, index, real_packages=name in ("comfyui", "jax"))
    result = build(gfxstack, buildah, "--skip-gpu-test", "--host-network", "--format=json")
    report = json.loads(result.stdout)
    assert verdicts(report) == {GPU: "covered"}
    # JAX's stand-in of MIOpen has no version, so it is not known whether it needs headers.
    assert problems(report) == (["run-time-compiler-tools"] if name == "jax" else [])
    installed = [package["name"] for package in report["packages"]]
    assert f"rocm-sdk-device-{GPU}" in installed
    assert [each for each in installed if "gfx11" in each or "nvidia" in each] == []
