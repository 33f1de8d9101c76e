"""What `build` keeps of its base, and what it excuses in it."""

import json
import os

import pytest
from program import tool
from specs import build, write_prebuilt_spec
from stacks import elf

START = ['ENTRYPOINT ["echo", "base"]', 'CMD ["--port", "8080"]']
GUARD = ["/usr/local/bin/gfxstack-guard", "--"]


def settings_in(archive, gfxstack):
    return json.loads(tool("skopeo", "inspect", "--config", "--raw", f"docker-archive:{gfxstack.folder / archive}"))[
        "config"
    ]


@pytest.mark.parametrize(
    "engine", ["buildah", *(pytest.param(name, marks=pytest.mark.slow) for name in ("podman", "docker"))], indirect=True
)
def test_the_guard_goes_in_front_and_the_health_check_stays(gfxstack, tmp_path, engine, base_image, derived_base):
    base = derived_base(engine, base_image(engine, "debian"), [*START, 'HEALTHCHECK CMD ["true"]'])
    for keys, expected in [
        ("", ["echo", "base", "--port", "8080"]),
        ("image.cmd = ['own']\nimage.slim = 'all'", ["echo", "base", "own"]),
        ("image.entrypoint = ['own']", ["own"]),
    ]:
        write_prebuilt_spec(tmp_path, base, f"image.guard = true\n{keys}")
        build(gfxstack, engine, "--output", "image.tar")
        settings = settings_in("image.tar", gfxstack)
        assert settings["Entrypoint"] + (settings.get("Cmd") or []) == GUARD + expected
        assert settings["Healthcheck"]["Test"] == ["CMD", "true"]
    write_prebuilt_spec(tmp_path, base, "image.guard = true")
    assert f"ENTRYPOINT {json.dumps([*GUARD, 'echo', 'base'])}" in gfxstack("render", env=engine.environment).stdout


def test_render_says_when_it_cannot_read_the_bases_command(gfxstack, tmp_path):
    write_prebuilt_spec(tmp_path, "localhost/absent:1", "image.guard = true")
    result = gfxstack("render", env={"PATH": "/nowhere"})
    assert "could not be read" in result.stderr and "exit 2" in result.stdout.splitlines()[-1]


@pytest.mark.parametrize("step", ["image.run = ['rm /opt/lib/libneeded.so']", "image.env.LD_LIBRARY_PATH = '/other'"])
def test_what_the_spec_breaks_in_the_base_is_not_inherited(gfxstack, tmp_path, buildah, base_image, derived_base, step):
    files = {"libuser.so": elf(needs=["libneeded.so"], gpus=["gfx90a", "gfx1030"]), "libneeded.so": elf("libneeded.so")}
    lines = ["COPY libuser.so libneeded.so /opt/lib/", "ENV LD_LIBRARY_PATH=/opt/lib"]
    write_prebuilt_spec(tmp_path, derived_base(buildah, base_image(buildah, "debian"), lines, files), step)
    assert (
        "error[library-not-found]: /opt/lib/libuser.so needs libneeded.so" in build(gfxstack, buildah, status=1).stdout
    )


def test_the_output_replaces_no_source(gfxstack, tmp_path, buildah, base_image):
    write_prebuilt_spec(tmp_path, base_image(buildah, "debian"), "image.files.'/data.tar' = 'data.tar'")
    for name in ("data.tar", "app/Makefile"):
        (tmp_path / name).write_text("mine")
        assert "would change an input" in build(gfxstack, buildah, "--output", name, status=2).stderr
        assert (tmp_path / name).read_text() == "mine"


def test_only_a_probe_opens_the_hosts_network(gfxstack, tmp_path, buildah, base_image):
    step = "echo Could not resolve http://localhost:8080/; readlink /proc/self/ns/net; false"
    write_prebuilt_spec(tmp_path, base_image(buildah, "debian"), f"image.run = ['{step}']")
    ours = os.readlink("/proc/self/ns/net")
    kept = build(gfxstack, buildah, "--keep-isolation", status=2).stderr
    if "--keep-isolation forbids" in kept:
        pytest.skip("Buildah's own network does not work here")
    assert ours not in kept + build(gfxstack, buildah, status=2).stderr
    assert ours in build(gfxstack, buildah, "--host-network", status=2).stderr


def test_keep_isolation_forbids_the_hosts_network(gfxstack, tmp_path, docker, base_image):
    write_prebuilt_spec(tmp_path, base_image(docker, "debian"), "image.run = ['readlink /proc/self/ns/net; false']")
    errors = build(gfxstack, docker, "--keep-isolation", status=2).stderr
    assert "--keep-isolation forbids using the host's network" in errors
    assert os.readlink("/proc/self/ns/net") not in errors
