"""gfxstack build on real engines, with Debian's hipcc. No test runs a kernel: there is no GPU."""

import json
import os
import shutil
import uuid

import images
import pytest
from hip_runtimes import plug_in
from program import ROOT, require, tool
from reports import binaries
from specs import EXAMPLE, GPUS, build, copy_example, members, targets_in, write_spec

# Each engine downloads the compilers once; Podman shares Buildah's.
EVERY_ENGINE = ["buildah", "podman", pytest.param("docker", marks=pytest.mark.slow)]


def verdicts(report):
    return {gpu["target"]: gpu["verdict"] for gpu in report["gpus"]}


@pytest.mark.parametrize("engine", EVERY_ENGINE, indirect=True)
def test_the_example_serves_its_gpus_and_starts(gfxstack, tmp_path, tmp_path_factory, engine):
    # The engine's store outlives a run of the tests, so a changed source makes sure that the compiler runs.
    example = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "saxpy")
    source = example / "src/saxpy.hip"
    source.write_text(f"{source.read_text()}// {uuid.uuid4()}\n")
    result = build(gfxstack, engine, example, "--format", "json", "--output", "image.tar")
    report = json.loads(result.stdout)
    assert verdicts(report) == dict.fromkeys(GPUS, "covered")
    assert report["artifact"]["name"] == result.name
    assert "==> building the component saxpy" in result.stderr
    assert targets_in(engine, result.name, "/usr/local/bin/saxpy") == GPUS
    assert engine.shell(result.name, "saxpy") == "saxpy: no GPU found, so no kernel was run\n"
    assert [path.name for path in tmp_path.iterdir()] == ["image.tar"]
    assert result.name in tool("tar", "-xOf", tmp_path / "image.tar", "manifest.json")

    config = engine.config(result.name)
    assert [variable.split("=")[0] for variable in config["Env"]] == ["PATH"]
    assert config["Labels"]["gfxstack.gpus"] == "gfx90a,gfx1030"
    assert config["Labels"]["gfxstack.spec"].startswith("saxpy@sha256:")
    assert engine.shell(result.name, "cat /usr/share/gfxstack/components/saxpy.list") == "/.\n/usr/local/bin/saxpy\n"
    unwanted = ["hipcc*", "clang*", "gcc", "cc", "make", "cmake", "rocminfo", "rocm_agent_enumerator", "amdgpu-arch*"]
    unwanted += ["answer-gpu-detection", "build-component", "*.hip", "Makefile*", "*.deb", "*_Packages*", "*cache.bin"]
    patterns = " -o ".join(f"-name '{name}'" for name in unwanted)
    assert engine.shell(result.name, rf"find / -xdev ! -type d \( {patterns} \)") == ""
    assert report["size"]["dead_bytes"] < report["size"]["live_bytes"] / 100


@pytest.mark.parametrize("engine", ["buildah", EVERY_ENGINE[2]], indirect=True)
def test_a_hard_coded_target_is_refused(gfxstack, tmp_path, engine):
    (tmp_path / "image.tar").write_text("an earlier image")
    result = build(gfxstack, engine, EXAMPLE / "wrong-target.toml", "--output", "image.tar", status=1)
    assert "error[missing-gpu-code]" in result.stdout
    assert "gfx906" in result.stdout
    assert not engine.has(result.name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["an earlier image"]
    assert "to inspect it: " in result.stderr
    assert targets_in(engine, "gfxstack-refused", "/usr/local/bin/saxpy") == ["gfx906"]


@pytest.mark.parametrize("engine", ["buildah", EVERY_ENGINE[2]], indirect=True)
def test_a_spec_can_ask_for_slimming(gfxstack, tmp_path, engine):
    images.write_tree(tmp_path, {"libops.so": plug_in(*GPUS, "gfx906", "gfx1100")})
    gfxstack("init", "--gpu", ",".join(GPUS))
    with (tmp_path / "gfxstack.toml").open("a") as spec:
        spec.write('\n[image]\nslim = "all"\nfiles = { "/opt/libops.so" = "libops.so" }\n')
    result = build(gfxstack, engine, "--output", "image.tar", "--format", "json")
    assert "==> slimmed from" in result.stderr
    for report in (json.loads(result.stdout), gfxstack.check("image.tar")):
        assert binaries(report)["/opt/libops.so"] == sorted(GPUS)
    assert sorted(targets_in(engine, result.name, "/opt/libops.so")) == sorted(GPUS)
    assert engine.config(result.name)["Labels"]["gfxstack.slimmed-mode"] == "all"
    assert "no GPU found" in engine.shell(result.name, "hello")


def test_what_init_writes_builds(gfxstack, tmp_path, buildah):
    gfxstack("init", "--gpu", "mi300x,7900xtx")
    result = build(gfxstack, buildah, "--output", "oci-archive:image.tar")
    assert "oci-layout" in members(tmp_path / "image.tar")
    assert verdicts(gfxstack.check("image.tar")) == {"gfx942": "covered", "gfx1100": "covered"}
    assert "no GPU found" in buildah.shell(result.name, "hello")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["buildah", "docker"], indirect=True)
def test_a_rebuild_sees_new_sources_and_gpus_and_replaces_the_layout(gfxstack, tmp_path, engine):
    require("skopeo")
    copy_example(tmp_path)
    name = build(gfxstack, engine, "--output", "oci:layout").name
    source = tmp_path / "src/saxpy.hip"
    source.write_text(source.read_text().replace("no GPU found", "NO GPU FOUND"))
    assert "NO GPU FOUND" in engine.shell(build(gfxstack, engine).name, "saxpy")
    build(gfxstack, engine, "--gpu", "gfx908", "--output", "oci:layout", name=name)
    config = json.loads(tool("skopeo", "inspect", "--config", f"oci:{tmp_path}/layout"))
    assert config["config"]["Labels"]["gfxstack.gpus"] == "gfx908"
    assert verdicts(gfxstack.check("oci:layout")) == {"gfx908": "covered"}


def test_a_missing_engine(gfxstack):
    assert gfxstack.refusal("build", EXAMPLE, env={"PATH": "/nowhere"}).startswith("error: no container engine is")
    message = gfxstack.refusal("build", EXAMPLE, "--engine", "podman", env={"PATH": "/nowhere"})
    assert message.startswith("error: the engine podman is not installed")


def test_an_engines_colours_are_left_out_of_its_complaint(gfxstack, tmp_path):
    (tmp_path / "podman").write_text("#!/bin/sh\nprintf '\\033[1;31mFATAL:\\033[0m no\\033[2J \\033[' >&2; exit 1")
    (tmp_path / "podman").chmod(0o755)
    message = gfxstack.refusal("build", EXAMPLE, "--engine", "podman", env={"PATH": str(tmp_path)})
    assert "does not work: FATAL: no\\x1b[2J \\x1b[\n" in message


def test_docker_without_its_daemon(gfxstack, tmp_path):
    require("docker")
    message = gfxstack.refusal("build", EXAMPLE, "--engine", "docker", env={"DOCKER_HOST": f"unix://{tmp_path}/none"})
    assert message.startswith("error: docker is installed but does not work: ")


@pytest.mark.parametrize(
    ("option", "value", "complaint"),
    [
        ("--tag", "Upper/Case", "cannot name an image"),
        ("--output", "containers-storage:image", "is not supported"),
        ("--output", "missing/image.tar", "cannot write in"),
        ("--output", "mine", "is not a file"),
        ("--output", "oci:mine", "is not an OCI layout"),
    ],
)
def test_a_bad_name_or_output_is_found_before_building(gfxstack, tmp_path, buildah, option, value, complaint):
    write_spec(tmp_path, files={"mine/notes": "keep"})
    message = gfxstack.refusal("build", option, value, env=buildah.environment)
    assert message.startswith("error: ")
    assert complaint in message
    assert (tmp_path / "mine/notes").read_text() == "keep"


@pytest.mark.slow
def test_the_demo(buildah):
    output = tool(ROOT / "scripts/demo", env={**os.environ, **buildah.environment})
    assert "saxpy: no GPU found" in output
    assert "error[missing-gpu-code]" in output
