"""The GitHub Action's step, with a stand-in for gh, and the workflows under actionlint. GitHub itself is not tried."""

import json
import os
import re
import subprocess
from pathlib import Path

import images
import markdown_reader as markdown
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
        (summary := tmp_path / "summary.md").write_text("")
        env = (
            gfxstack.environment
            | dict.fromkeys(["RECIPES", "IMAGE", "GPU", "POOLS", "BASELINE", "LINT_BASELINE"], "")
            | {"FAIL_ON": "error", "TEST": "false", "UPLOAD": "true", "GITHUB_STEP_SUMMARY": str(summary)}
            | inputs
        )
        env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(output), "PATH": f"{tmp_path}:{os.defpath}"}
        env |= {"RELEASE_TAG": "v1", "RELEASE_REPOSITORY": "team/gfxstack"}
        result = subprocess.run([ROOT / "scripts/action"], cwd=tmp_path, env=env, capture_output=True, check=False)
        outputs = dict(line.split("=") for line in output.read_text().splitlines())
        run.upload, run.summary = outputs.pop("upload", None), summary.read_text()
        logs = {name: Path(path) for name, path in outputs.items()}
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


def test_inputs_survive_stray_blanks_and_line_ends(action, gfxstack, tmp_path):
    (tmp_path / "Dockerfile").write_text("FROM ubuntu:24.04\nENV HSA_OVERRIDE_GFX_VERSION=10.3.0\n")
    for name in ("one", "two words"):
        images.layout(tmp_path / name, {"opt/libops.so": stacks.elf(gpus=["gfx1100", "gfx942"])})
    gfxstack("check", "--each", "one", "two words", "--gpu=gfx90a", "--format=json", "--output=old.json", status=1)
    gfxstack("lint", "Dockerfile", "--format=json", "--output=lint.json")
    clean = {"RECIPES": "Dockerfile", "IMAGE": "one\ntwo words", "GPU": "RX 7900 XTX\ngfx90a", "POOLS": "big=mi300x"}
    clean |= {"BASELINE": "old.json", "LINT_BASELINE": "lint.json", "FAIL_ON": "warning", "UPLOAD": "False"}
    expected = action(**clean), action.summary, action.upload
    assert (expected[0][0], action.upload) == (0, "false")
    assert [row[:4] for row in markdown.table(action.summary)] == [
        ["image", "big", "gfx1100 (RX 7900 XTX)", "gfx90a"],
        ["one", "covered", "covered", "missing"],
        ["two words", "covered", "covered", "missing"],
    ]
    untidy = {name: "\r\n \t" + value.replace("\n", " \r\n\r\n  ") + " \r\n" for name, value in clean.items()}
    assert (action(**untidy, TEST=" false\r\n"), action.summary, action.upload) == expected
    assert action(RECIPES=" \r\n", IMAGE="\n") == action(IMAGE="one", TEST="yes") == (2, {})


def test_an_unreadable_image_does_not_hide_the_findings_of_the_others(action, tmp_path):
    images.layout(tmp_path / "image", {"opt/libops.so": stacks.elf(gpus=["gfx1100"])})
    assert action(IMAGE="oci:absent\nimage", GPU="mi300x") == (2, {"check": {"missing-gpu-code"}})
    assert [row[1] for row in markdown.table(action.summary)[1:]] == ["missing", "unreadable"]


def test_it_runs_test_if_asked(action, podman, hip_image):
    inputs = {"IMAGE": hip_image(podman), "POOLS": "desks=7900xtx", "TEST": "true", **podman.environment}
    assert action(**inputs)[0] == 0
    assert re.search(r"gfx1100 .* passed +HIP loaded \d+ kernel", action.summary)


def test_actionlint_accepts_the_workflows():
    assert tool(from_conda("actionlint"), cwd=ROOT) == ""
