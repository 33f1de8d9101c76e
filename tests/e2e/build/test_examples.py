"""The examples as written: they render, two other parsers accept the result, and TransferBench builds."""

import json
import re
import shutil
import subprocess

import debian
import pytest
from program import require
from specs import GPUS, targets_in

from examples import EXAMPLES, assert_healthy, assert_kernels, built, every_variant, rendered, spec_of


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
