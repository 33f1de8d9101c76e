"""Where gfxstack build sends an image: registries and SIF files. And what it says when it cannot build."""

import json
import os
import shlex
import shutil
import uuid

import pytest
from packages import apptainer, with_apptainer
from program import EXECUTABLE, tool
from registries import make_certificate, real_registry
from reports import binaries, verdicts
from specs import GPUS, build, write_prebuilt_spec, write_spec

EVERY_ENGINE = ["buildah", *(pytest.param(name, marks=pytest.mark.slow) for name in ("podman", "docker"))]
COVERED = dict.fromkeys(GPUS, "covered")


@pytest.fixture
def repository(registry):
    return f"{registry}/team/{uuid.uuid4().hex}"


def tags_of(repository):
    return sorted(json.loads(tool("skopeo", "list-tags", "--tls-verify=false", f"docker://{repository}"))["Tags"])


def only_on_path(folder, *programs):
    folder.mkdir()
    for program in programs:
        (folder / program).symlink_to(shutil.which(program))
    return {"PATH": str(folder)}


@pytest.mark.parametrize("engine", EVERY_ENGINE, indirect=True)
def test_only_an_image_that_passed_is_pushed(gfxstack, tmp_path, engine, base_image, repository):
    engine.names.append(f"{repository}:1")
    write_prebuilt_spec(tmp_path, base_image(engine, "debian"))
    result = build(gfxstack, engine, "--output", f"docker://{repository}:1")
    assert f"and pushed it to {repository}:1" in result.stderr
    pushed = gfxstack.check(f"docker://{repository}:1")
    assert verdicts(pushed) == COVERED

    build(gfxstack, engine, "--gpu", "gfx942", "--output", f"docker://{repository}:1", status=1)
    assert gfxstack.check(f"docker://{repository}:1")["artifact"]["digest"] == pushed["artifact"]["digest"]


@pytest.mark.parametrize(
    "engine", [*(pytest.param(name, marks=pytest.mark.slow) for name in ("buildah", "podman")), "docker"], indirect=True
)
def test_a_push_trusts_the_given_authority_and_no_other(gfxstack, tmp_path, engine, base_image):
    """With Docker this takes a way of its own, through skopeo."""
    write_prebuilt_spec(tmp_path, base_image(engine, "debian"))
    make_certificate(tmp_path / "server", "site", "IP:127.0.0.1")
    make_certificate(tmp_path / "other", "other", "IP:127.0.0.1")
    (tmp_path / "other/other.key").unlink()
    (tmp_path / "trusted").mkdir()
    shutil.copy(tmp_path / "server/site.crt", tmp_path / "trusted")
    tls = {"certificate": f"{tmp_path}/server/site.crt", "key": f"{tmp_path}/server/site.key"}
    with real_registry(tmp_path / "server", tls=tls) as host:
        image = f"docker://{host}/app:1"
        result = build(gfxstack, engine, "--output", image, "--cert-dir", "other", status=2)
        assert "unknown authority" in result.stderr
        assert f"passed its check, and {engine.name} has it as {result.name}" in result.stderr
        assert engine.has(result.name)
        build(gfxstack, engine, "--output", image, "--cert-dir", "trusted")
        assert verdicts(gfxstack.check(image, "--cert-dir", "trusted")) == COVERED


@pytest.mark.slow
def test_each_gpu_gets_a_tag(gfxstack, tmp_path, buildah, base_image, repository):
    write_prebuilt_spec(tmp_path, base_image(buildah, "debian"))
    result = build(gfxstack, buildah, "--each-gpu", "--plain-http", "--output", f"docker://{repository}:1")
    buildah.names += [result.name.replace("latest", gpu) for gpu in GPUS]
    assert tags_of(repository) == [f"1-{gpu}" for gpu in GPUS]
    assert verdicts(gfxstack.check(f"docker://{repository}:1-gfx90a")) == {"gfx90a": "covered"}


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["buildah", "docker"], indirect=True)
def test_a_sif_is_the_image_that_was_checked(gfxstack, tmp_path, engine, base_image):
    settings = "site = 'lumi'\nimage.env.GREETING = 'two words'\nimage.labels.team = 'ours'"
    write_prebuilt_spec(tmp_path, base_image(engine, "debian"), settings)
    (tmp_path / "out").mkdir()
    environment = {**with_apptainer(tmp_path), "APPTAINER_TMPDIR": ""}
    built = json.loads(build(gfxstack, engine, "--output", "out/a.sif", "--format", "json", env=environment).stdout)
    assert os.listdir(tmp_path / "out") == ["a.sif"]
    report = gfxstack.check("out/a.sif")
    assert (report["artifact"]["source"], verdicts(report)) == ("sif", COVERED)
    assert binaries(report) == binaries(built)
    labels = apptainer(tmp_path, "inspect", "--labels", tmp_path / "out/a.sif")
    assert {"team: ours", "gfxstack.site: lumi"} <= set(labels.splitlines())
    assert apptainer(tmp_path, "exec", "--userns", tmp_path / "out/a.sif", "printenv", "GREETING") == "two words\n"


def test_a_conversion_that_fails_leaves_the_earlier_sif(gfxstack, tmp_path, buildah, base_image):
    write_prebuilt_spec(tmp_path, base_image(buildah, "debian"))
    (tmp_path / "out").mkdir()
    (tmp_path / "out/image").write_text("earlier")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/apptainer").write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exit\necho half > "$3"; echo "FATAL: no space left" >&2; exit 255\n'
    )
    (tmp_path / "bin/apptainer").chmod(0o755)
    path = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    result = build(gfxstack, buildah, "--output", "sif:out/image", env=path, status=2)
    assert "apptainer could not make the SIF: FATAL: no space left" in result.stderr
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["earlier"]


def test_a_missing_apptainer_is_found_before_building(gfxstack, tmp_path, buildah):
    write_spec(tmp_path)
    path = only_on_path(tmp_path / "bin", "buildah")
    message = gfxstack.refusal("build", "--output", "a.sif", env={**buildah.environment, **path})
    assert message.startswith("error: a SIF needs apptainer or singularity")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--output docker://app:1", "--output: 'app:1' names no registry"),
        ("--output docker://127.0.0.1:1/App", "is not a valid repository name"),
        (f"--output docker://127.0.0.1:1/app@sha256:{'0' * 64}", "has a digest"),
        ("--cache-to 127.0.0.1:1/a,mode=min", "--cache-to: 'a,mode=min' is not a valid"),
        ("--cache-to 127.0.0.1:1/a --output docker://127.0.0.1:1/a", "give the cache its own name"),
        ("--cache-from 127.0.0.1:1/a --no-cache", "contradict each other"),
        ("--builder big --engine podman", "which podman cannot use"),
        ("--builder big", "--builder needs docker"),
    ],
)
def test_bad_destinations_need_no_engine_to_be_refused(gfxstack, tmp_path, arguments, complaint):
    write_spec(tmp_path)
    assert complaint in gfxstack.refusal("build", *arguments.split(), env={"PATH": "/nowhere"})


def recipe_for(gfxstack, *arguments):
    message = gfxstack.refusal("build", *arguments, env={"PATH": "/nowhere"})
    return [line.strip() for line in message.splitlines() if line.startswith(" " * 10)]


def test_the_recipe_for_another_machine_keeps_the_options(gfxstack, tmp_path):
    write_spec(tmp_path / "my stack", "[variants.small]")
    options = ["my stack", "--variant", "small", "--gpu", "RX 7900 XTX"]
    commands = [shlex.split(line) for line in recipe_for(gfxstack, *options)]
    assert commands[0] == ["gfxstack", "render", *options, "--output", "context"]
    assert commands[-1] == ["gfxstack", "build", *options, "--builder", "big"]


@pytest.mark.slow
def test_the_recipe_for_another_machine_works(gfxstack, tmp_path, docker, base_image):
    write_prebuilt_spec(tmp_path / "my stack", base_image(docker, "debian"))
    docker.names.append("test")
    commands = recipe_for(gfxstack, "my stack")[:-2]
    # This daemon has no network of its own.
    script = "\n".join(commands).replace("docker build ", "docker build --network=host ")
    environment = {**gfxstack.environment, **docker.environment, **with_apptainer(tmp_path)}
    environment["PATH"] = f"{EXECUTABLE.parent}:{environment['PATH']}"
    tool("sh", "-ec", script, cwd=tmp_path, env=environment)
    assert verdicts(gfxstack.check("test.sif")) == COVERED
