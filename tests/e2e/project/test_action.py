"""The GitHub Action's step, with a stand-in for gh, and the workflows under actionlint. GitHub itself is not tried."""

import json
import os
import subprocess
from pathlib import Path

import images
import pytest
import stacks
from engines import from_conda
from program import EXECUTABLE, ROOT, tool


@pytest.fixture
def action(gfxstack, tmp_path):
    """The exit status, and the rules in each SARIF file."""
    release = {"gfxstack-1/bin/gfxstack": images.Symlink(str(EXECUTABLE))}
    (tmp_path / "release.tar").write_bytes(images.tar(release))
    (tmp_path / "gh").write_text('#!/bin/sh\n[ "$3 $5" = "v1 team/gfxstack" ] && gzip -c release.tar\n')
    (tmp_path / "gh").chmod(0o755)

    def run(**inputs):
        (output := tmp_path / "output").write_text("")
        env = (
            gfxstack.environment
            | dict.fromkeys(["RECIPES", "IMAGE", "GPU", "BASELINE"], "")
            | {"FAIL_ON": "error"}
            | inputs
        )
        env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(output), "PATH": f"{tmp_path}:{os.defpath}"}
        env |= {"RELEASE_TAG": "v1", "RELEASE_REPOSITORY": "team/gfxstack"}
        result = subprocess.run([ROOT / "scripts/action"], cwd=tmp_path, env=env, capture_output=True, check=False)
        logs = {line.split("=")[0]: Path(line.split("=")[1]) for line in output.read_text().splitlines()}
        runs = {name: json.loads(path.read_text())["runs"][0] for name, path in logs.items()}
        return result.returncode, {name: {each["ruleId"] for each in run["results"]} for name, run in runs.items()}

    return run


def test_both_reports_are_written_whatever_the_verdict(action, gfxstack, tmp_path):
    (tmp_path / "a $(b).dockerfile").write_text("FROM ubuntu:24.04\nENV HSA_OVERRIDE_GFX_VERSION=10.3.0\n")
    images.layout(tmp_path / "image", {"opt/app/libops.so": stacks.elf(gpus=["gfx1100"])})
    inputs = {"RECIPES": "a $(b).dockerfile\n", "IMAGE": "image"}
    status, rules = action(**inputs, GPU="RX 7900 XTX")
    assert (status, len(rules["lint"]), rules["check"]) == (0, 1, set())
    assert action(**inputs, GPU="gfx1100", FAIL_ON="warning")[0] == 1
    status, rules = action(**inputs, GPU="mi300x")
    assert status == 1 and "missing-gpu-code" in rules["check"]
    gfxstack("check", "image", "--gpu", "mi300x", "--format", "json", "--output", "old.json", status=1)
    assert action(**inputs, GPU="mi300x", BASELINE="old.json")[0] == 0
    assert action(IMAGE="oci:absent") == action() == (2, {})


def test_actionlint_accepts_the_workflows():
    assert tool(from_conda("actionlint"), cwd=ROOT) == ""
