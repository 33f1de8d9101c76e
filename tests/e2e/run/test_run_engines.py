"""run, doctor --container and the guard under real engines. Harmless character devices stand in for a GPU's."""

import json
import os
import pty
import select
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import hip
import hosts
import pytest
from bases import bootstrapped
from hosts import Device, Gpu
from odd_arguments import ARGUMENTS
from packages import apptainer_for_nobody
from program import EXECUTABLE, require, tool
from reports import only, problems
from specs import build, write_prebuilt_spec

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make device files")
OPENS = "id -u; for file in /dev/kfd /dev/dri/renderD*; do (exec 3<>$file) 2>/dev/null && echo $file; done; true"
OFFLINE = "--engine-arg=--network=none"
both_engines = pytest.mark.parametrize("engine", ["podman", "docker"], indirect=True)


def make_host(folder):
    gpus = [Gpu(target, render=Device(0o660, 992)) for target in ("gfx1036", "gfx1030", "gfx1030")]
    root = hosts.with_real_devices(hosts.make(folder / "host", *gpus, kfd=Device(0o660, 993), ram=2 * hosts.GIB))
    # The engine is held to this machine's true limits.
    (root / "proc/self").symlink_to("/proc/self")
    return root


@pytest.fixture(scope="session")
def served(base_image, derived_base):
    """An image for gfx1030, whose user is not root."""
    made = {}

    def name_in(engine):
        if engine.name not in made:
            lines, files = ["COPY ops.so /opt/", "USER 1234"], {"ops.so": hip.library("gfx1030")}
            made[engine.name] = derived_base(engine, base_image(engine, "debian"), lines, files)
        return made[engine.name]

    return name_in


@pytest.fixture
def launch(gfxstack, tmp_path, engine, served):
    """The start of a command line, and its variables."""
    make_host(tmp_path)
    argv = ["run", served(engine), "--engine", engine.name, "--sysroot", str(tmp_path / "host"), OFFLINE]
    return argv, {**gfxstack.environment, **engine.environment}


@both_engines
def test_a_user_who_is_not_root_opens_exactly_the_chosen_devices(gfxstack, launch):
    argv, env = launch
    said = gfxstack(*argv, "--", "sh", "-c", OPENS, env=env).stdout.split()
    assert said == ["1234", "/dev/kfd", "/dev/dri/renderD129", "/dev/dri/renderD130"]

    script = OPENS + '; printf "%s|" "$API_KEY" "${HIP_VISIBLE_DEVICES-unset}" "$(cat)" "$@"'
    script += '; mkdir -p "$MIOPEN_USER_DB_PATH" && df -m --output=size /dev/shm | grep -qw 1024 && exit 9'
    command = ["--env", "API_KEY=a b", "--", "sh", "-c", script, "name", *ARGUMENTS]
    result = gfxstack(*argv, *command, env={**env, "HIP_VISIBLE_DEVICES": "2"}, stdin=b"piped", status=9)
    assert result.stdout == "1234\n/dev/kfd\n/dev/dri/renderD130\n" + "|".join(
        ["a b", "unset", "piped", *ARGUMENTS, ""]
    )

    refused = gfxstack(*argv, "--", "echo", "started", env={**env, "HIP_VISIBLE_DEVICES": "0"}, status=1)
    assert refused.stdout == "" and "cannot serve gfx1036" in refused.stderr


@both_engines
def test_signals_and_the_terminal_reach_the_command(launch):
    argv, env = launch
    script = "trap 'exit 42' TERM; trap 'echo heard' USR1; echo ready; sleep 60 & until wait; do :; done"
    with subprocess.Popen([EXECUTABLE, *argv, "--", "sh", "-c", script], env=env, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        # Podman forwards signals only a moment after the start. Until then it ignores USR1, and TERM ends it with 0.
        while not select.select([process.stdout], [], [], 0.1)[0]:
            process.send_signal(signal.SIGUSR1)
        assert process.stdout.readline() == b"heard\n"
        process.send_signal(signal.SIGTERM)
        assert process.wait(50) == 42

    ours, theirs = pty.openpty()
    command = [EXECUTABLE, *argv, "--", "sh", "-c", "test -t 0 && test -t 1 && exit 7"]
    assert subprocess.run(command, env=env, stdin=theirs, stdout=theirs, timeout=120, check=False).returncode == 7
    os.close(ours)
    os.close(theirs)


@both_engines
def test_doctor_judges_an_existing_container(gfxstack, tmp_path, engine, served, derived_base):
    root = make_host(tmp_path)

    def judged(*flags, minors=(129,), image=None):
        nodes = ["/dev/kfd", *(f"/dev/dri/renderD{minor}" for minor in minors)]
        name = f"gfxstack-test-{uuid.uuid4().hex}"
        devices = [f"--device={root}{node}:{node}" for node in nodes]
        engine("create", "--name", name, "--network=none", *devices, *flags, image or served(engine), "true")
        try:
            arguments = ["doctor", "--container", name, "--engine", engine.name, "--sysroot", root, "--format", "json"]
            env = {**engine.environment, "HIP_VISIBLE_DEVICES": "this process's own"}
            return json.loads(gfxstack(*arguments, env=env, status=None).stdout)
        finally:
            engine("rm", name)

    groups = ["--group-add=992", "--group-add=993"]
    assert problems(judged(*groups)) == []
    by_name = only(judged("--group-add=video", "--group-add=993"), "device-denied")
    assert "--group-add 992" in by_name["help"] and "video, given by name" in by_name["help"]
    assert problems(judged("--user=root", "--env=HIP_VISIBLE_DEVICES=1")) == ["bad-mask"]
    assert problems(judged(*groups, minors=[])) == ["device-missing"]
    assert problems(judged(*groups, minors=[128, 129])) == ["unserved-gpu", "mixed-gpus", "small-shared-memory"]
    assert problems(judged(*groups, "--ipc=host", minors=[129, 130])) == []
    baked = derived_base(engine, served(engine), ["ENV HSA_OVERRIDE_GFX_VERSION=11.0.0"], {})
    export = only(judged(*groups, image=baked), "bad-override")["help"].splitlines()[0]
    assert problems(judged(*groups, export.replace("export ", "--env="), image=baked)) == []
    refusal = gfxstack.refusal("doctor", "--container", "absent", "--engine", engine.name, env=engine.environment)
    assert "there is no container absent" in refusal


@pytest.fixture
def as_on_a_gpu_host():
    """Runs a script where /dev and /sys are a stand-in host's, in a folder that any user can use. It has ./gfxstack."""
    require("setpriv")
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("mounts are not allowed here")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        make_host(folder)
        shutil.copy(EXECUTABLE, folder / "gfxstack")
        setup = """
            mkdir -p dev; mount -t tmpfs -o mode=755 none dev
            cp -a host/dev/* /dev/null /dev/zero /dev/full /dev/*random /dev/tty /dev/ptmx /dev/fd /dev/std* dev/
            mkdir dev/shm dev/pts; mount -t tmpfs none dev/shm; mount --bind /dev/pts dev/pts; mount --move dev /dev
            mount --bind host/sys/devices/virtual /sys/devices/virtual
        """

        def run(script, **env):
            argv = ["unshare", "--mount", "sh", "-ec", setup + script]
            return tool(*argv, cwd=folder, env={"PATH": os.environ["PATH"], "ASAN_OPTIONS": "detect_leaks=0", **env})

        run.folder = folder
        yield run


def unpack_root(folder):
    (folder / "root").mkdir()
    tool("tar", "-xf", bootstrapped("trixie"), "-C", folder / "root")
    (folder / "root/dev").mkdir(exist_ok=True)
    (folder / "root/opt/ops.so").write_bytes(hip.library("gfx1030"))
    tool("chmod", "-R", "a+rX", folder / "root")


NOBODY = "setpriv --reuid=65534 --regid=65534 --groups=992,993 env HOME=$PWD/home"


def test_apptainer_as_an_ordinary_user(as_on_a_gpu_host):
    folder = as_on_a_gpu_host.folder
    unpack_root(folder)
    script = f"""
        {apptainer_for_nobody(folder)}
        {NOBODY} HIP_VISIBLE_DEVICES=2 ./gfxstack run root -- sh -c '{OPENS}; echo $HIP_VISIBLE_DEVICES; ls -d host'
        {NOBODY} SLURM_JOB_ID=1 ROCR_VISIBLE_DEVICES=2 CUDA_VISIBLE_DEVICES=2 HSA_OVERRIDE_GFX_VERSION= \
            ./gfxstack run root --env 'A=x,y="$z"' --env 'MY_TOKEN=$t' -- sh -c \
            'echo $ROCR_VISIBLE_DEVICES $CUDA_VISIBLE_DEVICES ${{HSA_OVERRIDE_GFX_VERSION-unset}} "$A" "$MY_TOKEN"'
    """
    contained = ["65534", "/dev/kfd", "/dev/dri/renderD130", "0", "host"]
    assert as_on_a_gpu_host(script).splitlines() == [*contained, '2 0 unset x,y="$z" $t']


@pytest.mark.slow
def test_a_private_run_under_apptainer_sees_neither_home_nor_tokens(as_on_a_gpu_host):
    folder = as_on_a_gpu_host.folder
    unpack_root(folder)
    look = "echo ${HF_TOKEN-none} ${SLURM_JWT-none} ${SLURM_PROCID-none} $ASKED; cat ~/key key 2>/dev/null; ls /dev/kfd"
    script = f"""
        {apptainer_for_nobody(folder)}; echo secret >home/key; cd home
        for job in A=1 SLURM_JOB_ID=1; do
            {NOBODY} $job HOME=$PWD HF_TOKEN=t SLURM_JWT=t SLURM_PROCID=3 ASKED=yes \
                ../gfxstack run ../root --private --env ASKED -- sh -c '{look}'
        done
    """
    assert as_on_a_gpu_host(script).splitlines() == ["none none 3 yes", "/dev/kfd"] * 2


def test_rootless_podman(as_on_a_gpu_host, podman, served):
    """With runc, which cannot keep groups, so the devices are open to all."""
    require("newuidmap")
    podman("save", "--output", as_on_a_gpu_host.folder / "image.tar", served(podman))
    on_the_hosts_sysfs = f"{OFFLINE} --engine-arg=--volume=/sys:/sys:ro"  # A covered sysfs cannot be mounted afresh.
    script = f"""
        mkdir etc work; echo nobody:200000:65536 | tee etc/subuid >etc/subgid; chmod a+rw /dev/kfd /dev/dri/* image.tar
        mount -t overlay -o lowerdir=/etc,upperdir=etc,workdir=work none /etc; install -d -o 65534 home
        echo '[engine]\nruntime="runc"\ncgroup_manager="cgroupfs"\nevents_logger="none"' >podman.conf
        export XDG_RUNTIME_DIR=$PWD/home CONTAINERS_CONF=$PWD/podman.conf STORAGE_DRIVER=vfs
        trap 'kill $(cat home/libpod/tmp/pause.pid)' EXIT
        {NOBODY} HIP_VISIBLE_DEVICES=2 ./gfxstack run image.tar --engine podman {on_the_hosts_sysfs} -- sh -c '{OPENS}'
    """
    assert as_on_a_gpu_host(script).split() == ["1234", "/dev/kfd", "/dev/dri/renderD130"]


def test_podman_takes_its_devices_from_cdi(as_on_a_gpu_host, podman, served):
    hosts.cdi(as_on_a_gpu_host.folder, {"0": [130], "1": [129]})
    command = f"HIP_VISIBLE_DEVICES=2 ./gfxstack run {served(podman)} --engine podman {OFFLINE}"
    script = f"""
        mkdir work; mount -t overlay -o lowerdir=/etc,upperdir=etc,workdir=work none /etc
        {command} --print | grep -o 'amd.com/gpu=.'; {command} -- sh -c '{OPENS}'
    """
    said = as_on_a_gpu_host(script, **podman.environment).split()
    assert said == ["amd.com/gpu=0", "1234", "/dev/kfd", "/dev/dri/renderD130"]


def test_the_guard_of_a_built_image(gfxstack, tmp_path, buildah, podman, base_image):
    settings = "image = { guard = true, user = '1234', entrypoint = ['env', 'THROUGH=1'] }"
    write_prebuilt_spec(tmp_path, base_image(buildah, "debian"), settings)
    name = build(gfxstack, buildah).name
    root = make_host(tmp_path)
    sysfs = f"--volume={root}/sys/devices/virtual:/sys/devices/virtual:ro"

    refused = podman.attempt("run", "--rm", "--network=none", sysfs, name, "echo", "started")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "--device /dev/kfd --device /dev/dri" in refused.stderr
    assert podman("run", "--rm", "--network=none", "--env=GFXSTACK_GUARD=off", name, "printenv", "THROUGH") == "1\n"
    arguments = ["run", name, "--sysroot", root, OFFLINE, f"--engine-arg={sysfs}", "--", "sh", "-c", "echo $$"]
    started = gfxstack(*arguments, env=podman.environment)
    assert started.stdout == "1\n" and "gfxstack-guard" not in started.stderr
