"""The spec's keys for servers, warm kernel caches, the deepest slim, and `clean`, with real engines."""

import json
import re
import uuid
from pathlib import Path

import pytest
from hip_runtimes import Tested, base_from_root
from specs import build, write_spec

WARM = "/var/cache/gfxstack-warm"


def built_on(gfxstack, engine, base, image_keys, *options, files=None, **settings):
    write_spec(gfxstack.folder, f"rocm.from = 'base'\n[image]\n{image_keys}", files, base=f'image = "{base}"')
    return build(gfxstack, engine, "--gpu=gfx1100", "--format=json", *options, **settings)


def test_the_keys_reach_the_image(gfxstack, podman, hip_image, derived_base):
    base = derived_base(podman, hip_image(podman), ["USER root"])
    keys = """expose = [8080, "5353/udp"]
        volumes = ["/models"]
        stop_signal = "SIGINT"
        healthcheck = { path = "/health", interval = 7 }
        user = "server"
        test = ["touch /models/new", "! /usr/share/gfxstack/scripts/check-health 8080 /health"]
    """
    name = built_on(gfxstack, podman, base, keys, "--skip-gpu-test").name
    config = podman.config(name)
    assert (sorted(config["ExposedPorts"]), list(config["Volumes"])) == (["5353/udp", "8080/tcp"], ["/models"])
    assert config["StopSignal"] == "SIGINT"
    assert config["Labels"]["org.opencontainers.image.base.name"] == base
    manifest = gfxstack("run", name, "--as=compose", env=podman.environment).stdout
    assert re.search(r"(?s)check-health.*8080.*/health.*interval: \W?7s", manifest)


def test_warming_keeps_compiled_code_and_no_tuning_result(gfxstack, podman, hip_image):
    """The files are named as Triton and MIOpen name theirs; the slow test below has real MIOpen."""
    script = "/app launch wait; cd $TRITON_CACHE_DIR; mkdir key; touch key/{k.hsaco,k.json,k.autotune.json,unknown}"
    script += "; ln -s /etc/passwd key/link.hsaco; touch $MIOPEN_CUSTOM_CACHE_DIR/gfx1100.{ukdb,ufdb.txt,udb.txt}"
    name = built_on(gfxstack, podman, hip_image(podman), f"warm = ['{script}']").name
    listing = podman("run", "--rm", "--network=none", "--entrypoint=find", name, WARM, "-not", "-type", "d")
    assert sorted(path.removeprefix(WARM) for path in listing.split()) == [
        "/miopen/gfx1100.ukdb",
        "/triton/key/k.hsaco",
        "/triton/key/k.json",
    ]
    assert f"TRITON_CACHE_DIR={WARM}/triton" in podman.config(name)["Env"]
    assert not podman.has(built_on(gfxstack, podman, hip_image(podman), "warm = ['false']", status=1).name)


def test_what_only_building_needs_goes_and_the_result_is_tested(gfxstack, podman, hip_image, derived_base):
    files = {"usr/include/solver.h": "header", "usr/lib/libsolver.a": "!<arch>\n", "srv/model.h": "data"}
    base = derived_base(podman, hip_image(podman), ["COPY usr /usr", "COPY srv /srv"], files)
    words = ["slim", base, "--gpu=gfx1100", "--run-time-only", "--engine=podman", "--format=json"]
    report = json.loads(gfxstack(*words, "--output=thin.tar", "--", "/app", "launch", env=podman.environment).stdout)
    dropped = {each["path"] for each in report["dropped"] if each["kind"] == "build-files"}
    assert dropped & {f"/{path}" for path in files} == {"/usr/include/solver.h", "/usr/lib/libsolver.a"}

    gfxstack(*words, "--output=broken.tar", "--", "cat", "/usr/include/solver.h", env=podman.environment, status=1)
    assert not (gfxstack.folder / "broken.tar").exists()

    name = built_on(gfxstack, podman, base, "slim = 'run-time'").name
    listing = podman("run", "--rm", "--network=none", "--entrypoint=find", name, "/usr", "/srv", "-name", "*.h")
    assert "/srv/model.h" in listing and "solver.h" not in listing


def test_clean_removes_only_what_gfxstack_left(gfxstack, tmp_path, empty_engine):
    engine = empty_engine("podman")
    (tmp_path / "file").write_text("x")

    def image(name, label):
        (tmp_path / "Containerfile").write_text(f"FROM scratch\nCOPY file /\nLABEL {label}\n")
        return engine("build", "--quiet", "--layers=false", *(["--tag", name] if name else []), tmp_path).split()[-1]

    staying = [image("named", "gfxstack.spec=a"), image("", "other=b")]
    going = [image("gfxstack-refused", "gfxstack.spec=c"), image("", "gfxstack.stage=d")]
    (log := tmp_path / "cache/gfxstack/logs/old.log").parent.mkdir(parents=True)
    log.touch()
    environment = engine.environment | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert gfxstack("clean", "--engine=podman", "--dry-run", env=environment).stdout.count("would remove") == 3
    assert log.exists() and all(map(engine.has, going))
    gfxstack("clean", "--engine=podman", env=environment)
    assert [engine.has(each) for each in staying + going] == [True, True, False, False] and not log.exists()


@pytest.mark.slow
def test_warmed_miopen_compiles_nothing(gfxstack, podman, record_property):
    base = base_from_root(podman, "run-time-compilers", "localhost/gfxstack-base-compilers:7")
    program = (Path(__file__).parents[1] / "test/convolution.py").read_text()
    # Debian's MIOpen lacks the sources of the Winograd kernels.
    keys = "env.MIOPEN_DEBUG_CONV_WINOGRAD = '0'\nfiles.'/convolution.py' = 'convolution.py'\n"

    def first_run(more):
        name = built_on(gfxstack, podman, base, keys + more, "--skip-gpu-test", files={"convolution.py": program}).name
        command = ["bash", "-c", "TIMEFORMAT='seconds|%R'; time MIOPEN_LOG_LEVEL=6 python3 /convolution.py"]
        result = Tested(gfxstack, name, "--engine=podman", "--", *command, env=podman.environment)
        assert result.results == ["passed"]
        record_property("warm" if more else "cold", result.printed("seconds"))
        return name, [line for line in result.lines if "[SaveBinary]" in line]

    assert first_run("")[1] != []
    name, compiled = first_run("warm = ['python3 /convolution.py']")
    assert compiled == []
    kept = podman.shell(name, f"find {WARM} -type f; find / -xdev -name '*.ufdb*' -o -name '*.udb*'").split()
    assert {Path(path).suffix for path in kept} == {".ukdb"}


@pytest.mark.slow
def test_a_long_step_shows_that_it_is_alive(gfxstack, podman, hip_image):
    # The comment keeps the step out of the engine's cache.
    result = built_on(gfxstack, podman, hip_image(podman), f"run = ['sleep 35 # {uuid.uuid4()}']", "--skip-gpu-test")
    assert "still assembling the image, 0:30" in result.stderr
