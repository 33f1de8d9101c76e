"""Builds that fail, are interrupted, or meet a restricted machine."""

import contextlib
import re
import signal
import subprocess
import time
import uuid
from pathlib import Path

import pytest
from program import EXECUTABLE, require
from specs import build, write_script_spec, write_spec

BUILDAH_AND_DOCKER = ["buildah", pytest.param("docker", marks=pytest.mark.slow)]


def processes_naming(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if word in (command := path.read_bytes().decode(errors="replace")):
                found.append(command)
    return found


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


@pytest.mark.parametrize("engine", BUILDAH_AND_DOCKER, indirect=True)
def test_a_failed_step_shows_the_component_and_its_log(gfxstack, tmp_path, engine):
    write_script_spec(tmp_path, "seq -f 'line %g' 100\nhipcc absent.hip\necho went on")
    result = build(gfxstack, engine, "--output", "image.tar", status=2)
    assert result.stdout == ""
    assert "error: building the component app failed" in result.stderr
    assert "  | line 100\n" in result.stderr
    assert "  | line 1\n" not in result.stderr
    assert "  | went on" not in result.stderr
    assert "line 1\n" in Path(re.search(r"the whole log is (.*)", result.stderr)[1]).read_text()
    assert not engine.has(result.name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["app", "gfxstack.toml"]


@pytest.mark.parametrize(
    ("script", "gpus", "complaint"),
    [
        ("touch /usr/bin/elsewhere", "gfx90a,gfx1030", "app installed nothing under $PREFIX (/usr/local)"),
        (
            "g++ -x c++ -shared /dev/null -o libleft.so\n"
            "echo 'int main() {}' | g++ -x c++ - -L. -Wl,--no-as-needed,-rpath,$PWD -lleft -o $PREFIX/bin/app",
            "gfx90a,gfx1030",
            "app needs libleft.so, which it does not install",
        ),
        ("hipcc --offload-arch=gfx1201 kernel.hip", "gfx90a", "help: this compiler does not know one of the GPUs"),
        ("echo text > /dev/full", "gfx90a,gfx1030", "help: a disk is full"),
    ],
    ids=["nothing-installed", "library-left-behind", "compiler-too-old", "full-disk"],
)
def test_common_mistakes_are_named(gfxstack, tmp_path, buildah, script, gpus, complaint):
    write_script_spec(tmp_path, script)
    assert complaint in build(gfxstack, buildah, "--gpu", gpus, status=2).stderr


def interrupt(gfxstack, engine, environment, is_under_way, how):
    """Starts a build, signals it once it is under way, and returns the name that was asked for."""
    require("mmdebstrap")
    name = engine.new_name()
    argv = [EXECUTABLE, "build", "--engine", engine.name, "--tag", name, "--output", "image.tar"]
    environment = {**gfxstack.environment, **engine.environment, **environment}
    # A test run in the background would pass on a SIGINT that is ignored.
    with subprocess.Popen(["env", "--default-signal", *argv], cwd=gfxstack.folder, env=environment) as process:
        wait_until(lambda: process.poll() is not None or is_under_way(), 900)
        process.send_signal(how)
        assert process.wait(30) == -how
    return name


@pytest.mark.parametrize(
    ("engine", "how", "isolation"),
    [
        ("buildah", signal.SIGINT, {}),
        ("buildah", signal.SIGTERM, {"BUILDAH_ISOLATION": "chroot"}),
        ("podman", signal.SIGINT, {}),
        pytest.param("docker", signal.SIGINT, {}, marks=pytest.mark.slow),
    ],
    indirect=["engine"],
)
def test_an_interrupted_step_leaves_nothing(gfxstack, tmp_path, engine, how, isolation):
    # The step's processes can be told from all others by this number. It ends them in time if the test fails.
    seconds = f"90.{uuid.uuid4().int % 10**9}"
    write_script_spec(tmp_path, f"sleep {seconds} &\nsleep {seconds}")
    cache = Path(engine.environment["XDG_CACHE_HOME"])
    left_by_killed_runs = set(cache.glob("gfxstack/.partial-*"))
    containers = engine.containers()
    # After a failed step, Buildah 1.28 and its Podman sometimes crash before they have removed their containers. The
    # cause is a race between two of their threads, so they get only one.
    environment = {**isolation, "GOMAXPROCS": "1"}
    name = interrupt(gfxstack, engine, environment, lambda: processes_naming(f"sleep\0{seconds}"), how)
    assert wait_until(lambda: not processes_naming(seconds), 5), processes_naming(seconds)
    assert not processes_naming(name)
    assert engine.containers() <= containers
    assert not engine.has(name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["app", "gfxstack.toml"]
    assert set(cache.glob("gfxstack/.partial-*")) <= left_by_killed_runs


def test_an_interrupted_bootstrap_leaves_no_base(gfxstack, tmp_path, buildah):
    write_spec(tmp_path)
    cache = tmp_path / "cache"
    interrupt(gfxstack, buildah, {"XDG_CACHE_HOME": str(cache)}, lambda: list(cache.rglob("*.tar")), signal.SIGINT)
    assert not processes_naming(str(cache))
    assert [path.suffix for path in cache.rglob("*") if path.is_file()] == [".log"]


@pytest.mark.slow
def test_a_runtime_that_cannot_start_gives_way_to_a_chroot(gfxstack, tmp_path, buildah):
    # The comment keeps the step out of the cache.
    write_script_spec(tmp_path, f"hipcc kernel.hip -o $PREFIX/bin/app # {uuid.uuid4()}")
    result = build(gfxstack, buildah, env={"BUILDAH_RUNTIME": "/bin/false"})
    assert "note: buildah's default isolation cannot start; using chroot isolation" in result.stderr
    assert buildah.has(result.name)


@pytest.mark.slow
def test_a_daemon_without_a_bridge_gives_way_to_the_hosts_network(gfxstack, tmp_path, docker):
    write_spec(tmp_path, f"rocm.packages = []\nsystem.packages = ['absent-{uuid.uuid4().hex}']\n")
    result = build(gfxstack, docker, status=2)
    assert "using the host's network" in result.stderr
    # Only an apt that has fetched its lists gets this far without a complaint about the network.
    assert "Unable to locate package absent-" in result.stderr
    assert "Failed to fetch" not in result.stderr


def test_slow_storage_is_pointed_out(gfxstack, tmp_path, buildah):
    store = f'[storage]\ndriver = "vfs"\ngraphroot = "{tmp_path}/store"\nrunroot = "{tmp_path}/run"\n'
    write_spec(tmp_path, "rocm.packages = []\n", {"storage.conf": store})
    result = build(gfxstack, buildah, env={"CONTAINERS_STORAGE_CONF": str(tmp_path / "storage.conf")}, status=None)
    assert "note: buildah stores images with vfs" in result.stderr
