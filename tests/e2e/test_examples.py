"""The examples as written: they render, two other parsers accept the result, and TransferBench builds."""

import json
import re
import shutil
import subprocess
import tomllib

import debian
import pytest
from program import ROOT, require
from reports import binaries, problems, verdicts
from specs import GPUS, build, targets_in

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


def hadolint_errors(containerfile):
    require("hadolint")
    argv = ["hadolint", "--no-fail", "--format", "json", "-"]
    findings = json.loads(subprocess.run(argv, input=containerfile, text=True, capture_output=True, check=True).stdout)
    return [finding for finding in findings if finding["level"] == "error"]


def buildkit_complaint(docker, folder, containerfile):
    """BuildKit parses every stage, but fetches only what its target needs, which here is nothing."""
    (folder / "Containerfile").write_text(containerfile + "\nFROM scratch AS nothing\nLABEL parsed=yes\n")
    result = docker.attempt("build", "--target", "nothing", "--file", folder / "Containerfile", folder)
    return result.stderr if result.returncode else ""


@every_variant
def test_it_renders_every_component_and_hadolint_finds_no_error(gfxstack, example, variant):
    text = rendered(gfxstack, example, variant)
    assert {f"build-{name}" for name in spec_of(example).get("components", [])} <= set(re.findall(r" AS (\S+)", text))
    assert hadolint_errors(text) == []


@every_variant
def test_buildkit_parses_it(gfxstack, tmp_path, docker, example, variant):
    assert buildkit_complaint(docker, tmp_path, rendered(gfxstack, example, variant)) == ""


@pytest.mark.parametrize(("good", "bad"), [("\nRUN ", "\nRAN "), ("\nCOPY --from", "\nCOPY --form")])
def test_both_would_notice_a_broken_file(gfxstack, tmp_path, docker, good, bad):
    broken = rendered(gfxstack, "mlperf-llama").replace(good, bad, 1)
    assert "parse error" in buildkit_complaint(docker, tmp_path, broken)
    assert hadolint_errors(broken)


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


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["buildah", "docker"], indirect=True)
def test_transferbench_builds_from_its_real_source(gfxstack, tmp_path, serve, engine):
    """Debian's source archive has the very file that upstream serves, as the spec's own digest proves."""
    try:
        archive = debian.upstream_source("trixie", "rccl", "5.4.3").read_bytes()
    except debian.Unavailable as reason:
        pytest.skip(str(reason))
    server = serve(lambda exchange: exchange.reply(200, archive))
    for example in ("transferbench", "saxpy"):
        shutil.copytree(EXAMPLES / example, tmp_path / example)
    spec = tmp_path / "transferbench/gfxstack.toml"
    text = spec.read_text().replace("https://github.com", server.url)
    # Each run of a stage leaves another mark.
    spec.write_text(text.replace("\nmake ", "\ndate +%s%N >$PREFIX/share/mark\nmake "))

    first = built(gfxstack, engine, spec)
    assert_healthy(first.report, GPUS)
    assert_kernels(first.report, GPUS, ["/usr/local/bin/TransferBench", "/usr/local/bin/saxpy"])
    assert targets_in(engine, first.name, "/usr/local/bin/TransferBench") == GPUS
    assert "TransferBench v" in engine.shell(first.name, "TransferBench; true")

    source = tmp_path / "saxpy/src/saxpy.hip"
    source.write_text(source.read_text().replace("no GPU found", "NO GPU FOUND"))
    second = built(gfxstack, engine, spec)
    assert "NO GPU FOUND" in engine.shell(second.name, "saxpy")
    assert len({engine.shell(each.name, "cat /usr/local/share/mark") for each in (first, second)}) == 1
