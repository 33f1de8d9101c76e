"""Images in Docker and in containers-storage, and one image from every source."""

import os
import shutil

import hip
import images
import packages
import pytest
from loading import load
from program import require, tool
from registries import isolate
from reports import binaries, verdicts


def offer_only(gfxstack, program, engine):
    """Leaves the program one engine's command to find. Returns a function that gives the calls since the last time."""
    require(program)
    wrapper, log = isolate(gfxstack) / program, gfxstack.folder / "calls"
    wrapper.write_text(
        f'#!/bin/sh\necho "$*" >>{log}\nPATH=\'{os.environ["PATH"]}\' exec {shutil.which(program)} "$@"\n'
    )
    wrapper.chmod(0o755)
    gfxstack.environment.update({k: v for k, v in engine.environment.items() if k != "XDG_CACHE_HOME"})

    def calls():
        lines = log.read_text().splitlines()
        log.unlink()
        return lines

    return calls


@pytest.mark.engine
@pytest.mark.parametrize("program", ["docker", "podman", "buildah", "skopeo"])
def test_an_engine_is_asked_only_for_what_is_new(gfxstack, tmp_path, request, serve, program):
    engine = request.getfixturevalue("podman" if program == "skopeo" else program)
    transport = "docker-daemon" if program == "docker" else "containers-storage"
    base = {"base.so": hip.library("gfx942")}
    first = load(engine, images.layout(tmp_path / "first", base, {"app.so": hip.library("gfx906")}))
    second = load(engine, images.layout(tmp_path / "second", base, {"app.so": hip.library("gfx942")}))
    calls = offer_only(gfxstack, program, engine)
    # Should an engine miss the bare name, the search ends at this server.
    gfxstack.environment["https_proxy"] = serve(lambda exchange: exchange.reply(403)).url

    report = gfxstack.check(f"{transport}:{first}")
    assert binaries(report) == {"/base.so": ["gfx942"], "/app.so": ["gfx906"]}
    assert (report["artifact"]["source"], report["scan"]["layers_read"]) == (transport, 2)
    # Docker and Podman say where the layers lie. The others must write the image out.
    assert ["inspect" in call for call in calls()] == [True, program in ("docker", "podman")]

    again = gfxstack.check(f"{transport}:{first}")
    assert [again[key] for key in ("artifact", "findings", "size")] == [
        report[key] for key in ("artifact", "findings", "size")
    ]
    assert ["inspect" in call for call in calls()] == [True]

    assert gfxstack.check(report["artifact"]["digest"].removeprefix("sha256:"))["binaries"] == report["binaries"]
    rebuilt = gfxstack.check(f"{transport}:{second}")
    assert (binaries(rebuilt)["/app.so"], rebuilt["scan"]["layers_read"]) == (["gfx942"], 1)
    assert f"{program} says: " in gfxstack.refusal("check", f"{transport}:localhost/gfxstack-absent:1")


def test_a_bare_name_is_tried_in_the_engine_and_then_the_registry(gfxstack, tmp_path, podman, serve):
    server = serve(lambda exchange: exchange.reply(404))
    name = f"{server.host}/team/app:1"
    podman("tag", load(podman, images.layout(tmp_path / "image", {"a.so": hip.library("gfx942")})), name)
    podman.names.append(name)
    offer_only(gfxstack, "podman", podman)
    assert (gfxstack.check(name)["artifact"]["source"], server.seen) == ("containers-storage", [])
    message = gfxstack.refusal("check", f"{server.host}/team/app:2")
    assert "the registry does not have it" in message and "podman says: " in message


def test_an_engine_that_fails_midway_is_quoted(gfxstack, tmp_path):
    program = isolate(gfxstack) / "docker"
    assert "docker is not installed" in gfxstack.refusal("check", "docker-daemon:app")
    images.convert(images.layout(tmp_path / "image", {"a": bytes(50_000)}), f"docker-archive:{tmp_path}/saved")
    program.write_text(
        f'#!/bin/sh\n[ "$1" = image ] && echo sha256:{"a" * 64} && exit\n'
        f'{shutil.which("head")} -c "$BYTES" saved; echo "no space left" >&2; exit 1\n'
    )
    program.chmod(0o755)
    for count in ("0", "20000", "9999999"):
        message = gfxstack.refusal("check", "docker-daemon:app", env={"BYTES": count})
        assert "docker could not save the image: no space left" in message


def test_one_image_gives_one_answer_from_every_source(gfxstack, tmp_path, registry, docker, podman):
    status = b"Package: ops\nStatus: install ok installed\nVersion: 1.2-3\n"
    image = images.layout(
        tmp_path / "image",
        {
            "usr/lib/libops.so.1": hip.library("gfx942", "gfx1100", compressed=True),
            "usr/lib/libops.so": images.Symlink("libops.so.1"),
            "var/lib/dpkg/status": status,
            "var/lib/dpkg/info/ops.list": b"/.\n/usr/lib/libops.so.1\n",
            "opt/old": hip.library("gfx803"),
        },
        {"opt/.wh.old": b"", "opt/copy": hip.library("gfx942"), "opt/twin": images.HardLink("opt/copy")},
    )
    tool("umoci", "raw", "unpack", "--rootless", "--image", f"{image.path}:latest", tmp_path / "folder")
    sources = [
        images.convert(image, f"docker://{registry}/same:1", "--dest-tls-verify=false"),
        f"docker-daemon:{load(docker, image)}",
        images.convert(image, f"oci-archive:{tmp_path}/oci.tar"),
        f"docker-archive:{image.path.with_suffix('.tar').rename(tmp_path / 'docker.tar')}",
        f"containers-storage:{load(podman, image)}",
        packages.sif(tmp_path, image),
        packages.squashfs(tmp_path / "folder"),
        tmp_path / "folder",
    ]

    def answer(source):
        env = {**docker.environment, **podman.environment}
        report = gfxstack.check(source, "--gpu", "gfx942,gfx1100", "--no-cache", status=1, env=env)
        # Only a source that has layers can name one.
        findings = [
            {key: f.get(key) for key in ("rule", "severity", "message", "paths", "gpus")} for f in report["findings"]
        ]
        return {"findings": findings, **{key: report[key] for key in ("gpus", "matrix", "binaries")}}

    expected = answer(image.path)
    assert verdicts(expected) == {"gfx942": "covered", "gfx1100": "missing"} and len(expected["binaries"]) == 2
    for source in sources:
        assert answer(source) == expected, source
