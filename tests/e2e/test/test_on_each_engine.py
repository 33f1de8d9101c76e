"""`gfxstack test` under real engines: what it starts, what the container can reach, and what it leaves behind."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from hip_runtimes import Tested, app, debian_root
from packages import apptainer, apptainer_for_nobody
from program import EXECUTABLE, as_in_a_terminal, require, tool
from specs import build, write_spec

LOOK = "echo seen'|'$(id -u)'|'$(ls /sys/class/net)'|'$HF_TOKEN$https_proxy'|'$ASKED'|'$(cat /given/file)"
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups env HOME=$PWD/home XDG_CACHE_HOME=$PWD/home"


def test_an_image_in_an_engine(gfxstack, tmp_path, engine, hip_image):
    image, before = hip_image(engine), engine.containers()
    env = {**engine.environment, "HF_TOKEN": "secret", "https_proxy": "http://a:secret@127.0.0.1:9", "ASKED": "yes"}

    def tested(*arguments, **options):
        return Tested(gfxstack, image, "--engine", engine.name, *arguments, env=env, **options)

    loaded = tested("--gpu=gfx1100,gfx942", status=1)
    assert (loaded.results, loaded.gpu["kernels_loaded"]) == (["passed", "failed"], 1)
    assert tested("--gpu=gfx1100", "--start").gpu["launches"] == 1

    (tmp_path / "given").mkdir(mode=0o755)
    (tmp_path / "given/file").write_text("bound")
    looked = tested("--gpu=gfx1100", "--env=ASKED", "--bind=given:/given:ro", "--", "sh", "-c", LOOK)
    assert looked.printed("seen") == [["1234", "lo", "", "yes", "bound"]]
    assert engine.containers() == before


def test_an_engine_that_cannot_start_containers_is_blamed(gfxstack, tmp_path, podman, hip_image):
    (tmp_path / "podman").write_text(
        f'#!/bin/sh\n[ "$1" != run ] || {{ echo no runtime >&2; exit 125; }}\nexec {shutil.which("podman")} "$@"\n'
    )
    (tmp_path / "podman").chmod(0o755)
    env = {**podman.environment, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    tested = Tested(gfxstack, hip_image(podman), "--engine=podman", "--gpu=gfx1100", env=env, status=2)
    assert tested.results == ["not-tested"] and "no runtime" in tested.findings[0]["message"]
    assert "check that podman can start" in tested.findings[0]["help"]


def test_an_interrupt_leaves_no_container(gfxstack, engine, hip_image):
    image, before = hip_image(engine), engine.containers()
    argv = [
        EXECUTABLE,
        "test",
        image,
        "--engine",
        engine.name,
        "--gpu=gfx1100",
        "--timeout=60",
        "--",
        "/app",
        "list",
        "pause",
    ]
    env = {**gfxstack.environment, **engine.environment}
    with subprocess.Popen(argv, env=env, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal) as process:
        assert any(line.startswith("gpu|") for line in process.stderr)
        assert engine.containers() != before
        process.send_signal(signal.SIGINT)
        assert process.wait(60) != 0
    assert engine.containers() == before


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["podman", "docker"], indirect=True)
def test_an_archive_takes_no_name_from_another_image(gfxstack, engine, hip_image, derived_base):
    name = derived_base(engine, hip_image(engine), ["ENV SAVED=yes"])
    engine("save", "--output", gfxstack.folder / "image.tar", name)
    engine("rmi", name)
    engine("tag", hip_image(engine), name)
    before = engine("images", "--all", "--no-trunc", "--format", "{{.ID}} {{.Repository}}:{{.Tag}}")
    command = ["--", "sh", "-c", "echo saved'|'$SAVED; /app launch"]
    tested = Tested(gfxstack, "image.tar", "--engine", engine.name, "--gpu=gfx1100", *command, env=engine.environment)
    assert (tested.results, tested.printed("saved")) == (["passed"], [["yes"]])
    after = engine("images", "--all", "--no-trunc", "--format", "{{.ID}} {{.Repository}}:{{.Tag}}")
    assert sorted(after.splitlines()) == sorted(before.splitlines())


@pytest.mark.slow
def test_an_oci_archive_that_slim_wrote(gfxstack, podman, root_with):
    """It has its index first, where the engines' archives have it last."""
    root = root_with("hip5", {"usr/bin/app": app("gfx906", "gfx1100")})
    gfxstack.slim(root, "--output", "oci-archive:thin.tar", gpu="gfx1100")
    assert Tested(gfxstack, "thin.tar", "--engine=podman", env=podman.environment).gpu["kernels_loaded"] == 1


@pytest.fixture
def as_nobody():
    """Runs a script in a folder that the user nobody can reach. It has the program, ./app and a root with HIP."""
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("mounts are not allowed here")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copy(EXECUTABLE, folder / "gfxstack")
        (folder / "app").write_bytes(app("gfx1100"))
        setup = f"chmod 755 app; mkdir root; mount --bind -o ro {debian_root('hip5')} root\n"

        def run(script):
            argv = ["unshare", "--mount", "sh", "-ec", setup + script]
            env = {"PATH": os.environ["PATH"], "ASAN_OPTIONS": "detect_leaks=0"}
            result = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, check=False)
            assert result.returncode == 0, result.stdout + result.stderr
            return json.loads(result.stdout)["gpus"][0]

        run.folder = folder
        yield run


def test_apptainer_as_an_ordinary_user(as_nobody):
    script = 'test "$(id -u) $HF_TOKEN" = "65534 " && ! test -e $0/gfxstack && /mnt/app launch'
    options = "--engine apptainer --gpu gfx1100 --format json --bind app:/mnt/app"
    command = f"./gfxstack test root {options} -- sh -c '{script}' $PWD"
    gpu = as_nobody(f"{apptainer_for_nobody(as_nobody.folder)}\n{NOBODY} HF_TOKEN=secret {command}")
    assert (gpu["result"], gpu["launches"]) == ("passed", 1)


@pytest.mark.slow
def test_a_sif(tmp_path, as_nobody, root_with):
    folder = as_nobody.folder
    apptainer(
        tmp_path,
        "build",
        "--mksquashfs-args=-noD -noF",
        folder / "image.sif",
        root_with("hip5", {"app": app("gfx1100")}),
    )
    # An ordinary user may not be allowed to open /dev/fuse, so Apptainer is told to unpack the file.
    command = "APPTAINER_UNSQUASH=1 ./gfxstack test image.sif --gpu gfx1100 --format json"
    gpu = as_nobody(f"{apptainer_for_nobody(folder)}\n{NOBODY} {command}")
    assert (gpu["result"], gpu["kernels_loaded"]) == ("passed", 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["podman", "buildah"])
def test_a_rootless_engine(as_nobody, podman, hip_image, name):
    require("newuidmap")
    podman("save", "--output", as_nobody.folder / "image.tar", hip_image(podman))
    gpu = as_nobody(f"""
        mkdir etc work; echo nobody:200000:65536 | tee etc/subuid >etc/subgid; chmod a+r image.tar
        mount -t overlay -o lowerdir=/etc,upperdir=etc,workdir=work none /etc; install -d -o 65534 home
        echo '[engine]\nruntime="runc"\ncgroup_manager="cgroupfs"\nevents_logger="none"' >podman.conf
        export XDG_RUNTIME_DIR=$PWD/home CONTAINERS_CONF=$PWD/podman.conf STORAGE_DRIVER=vfs
        trap 'test ! -e home/libpod/tmp/pause.pid || kill $(cat home/libpod/tmp/pause.pid)' EXIT
        {NOBODY} ./gfxstack test image.tar --engine {name} --gpu gfx1100 --format json --start
    """)
    assert (gpu["result"], gpu["launches"]) == ("passed", 1)


def test_build_names_an_image_only_if_its_gpu_tests_pass(gfxstack, tmp_path, buildah, hip_image):
    def built(command, *options, **settings):
        write_spec(
            tmp_path, f"rocm.from = 'base'\nimage.gpu_test = ['{command}']", base=f'image = "{hip_image(buildah)}"'
        )
        result = build(gfxstack, buildah, "--gpu=gfx1100", "--format=json", *options, **settings)
        return json.loads(result.stdout), buildah.has(result.name)

    report, is_named = built("/app launch wait")
    assert is_named
    assert [(each["result"], each["kernels_loaded"], each["launches"]) for each in report["test"]["gpus"]] == [
        ("passed", 1, 0),
        ("passed", 1, 1),
    ]
    report, is_named = built("/app allocate 99", status=1)
    assert (is_named, report["findings"][0]["rule"]) == (False, "out-of-gpu-memory")
    report, is_named = built("/app allocate 99", "--skip-gpu-test")
    assert is_named and "test" not in report


def test_an_archive_of_plain_files_is_refused_at_once(gfxstack, tmp_path):
    tool("tar", "-cf", tmp_path / "root.tar", "-C", "/etc", "passwd")
    assert "not a saved image" in gfxstack.refusal("test", "root.tar", "--gpu=gfx942")
