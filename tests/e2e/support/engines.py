"""Real container engines as fixtures. One that is not installed, or cannot start here, skips its tests.

Buildah and Podman share a store under DEV_CACHE, and the private Docker daemon keeps its data there, so that
compilers are downloaded once and nobody's images are touched.
"""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest
from debian import one_at_a_time
from program import DEV_CACHE, require, tool

STORES = DEV_CACHE / "engines"
# The program's own cache, with the Debian bases in it.
BUILD_CACHE = DEV_CACHE / "build-cache"


class Engine:
    """One engine's command line. Pass `environment` to whatever else must see its images."""

    def __init__(self, name, environment):
        self.name = name
        self.environment = {**environment, "XDG_CACHE_HOME": str(BUILD_CACHE)}
        self.names = []

    def __call__(self, *arguments):
        return tool(self.name, *arguments, env={**os.environ, **self.environment})

    def attempt(self, *arguments):
        environment = {**os.environ, **self.environment}
        return subprocess.run([self.name, *arguments], env=environment, capture_output=True, text=True, check=False)

    def new_name(self):
        """An image name that nothing has yet, and that is removed when the run ends."""
        self.names.append(f"gfxstack-test-{uuid.uuid4().hex[:12]}:latest")
        return self.names[-1]

    def has(self, image):
        return self.attempt("inspect", "--type", "image", image).returncode == 0

    def containers(self):
        """The ids of all, also of those that a build works in."""
        listing = {"buildah": ["containers"], "podman": ["ps", "--external"], "docker": ["ps"]}[self.name]
        return set(self(*listing, "--all", "--quiet").split())

    def config(self, image):
        """Env, Labels and the rest."""
        document = json.loads(self("inspect", "--type", "image", image))
        return document["OCIv1"]["config"] if self.name == "buildah" else document[0]["Config"]

    def shell(self, image, command):
        """The output of a shell command in a container of the image, which has no GPU."""
        if self.name != "buildah":
            return self("run", "--rm", "--network", "none", image, "sh", "-c", command)
        container = self("from", "--pull-never", image).strip()
        try:
            return self("run", "--isolation", "chroot", container, "sh", "-c", command)
        finally:
            self("rm", container)

    def forget_names(self):
        # The layers stay, as the next run's build cache.
        for name in self.names:
            self.attempt(*{"buildah": ["rmi"], "podman": ["untag"], "docker": ["rmi", "--no-prune"]}[self.name], name)


def daemonless(name):
    require(name)
    folder = STORES / "containers"
    folder.mkdir(parents=True, exist_ok=True)
    # Podman limits the length of this path. Not in TMPDIR: runs that share the store must share its count of mounts.
    run_root = f"/tmp/gfxstack-engines-{os.getuid()}"
    (folder / "storage.conf").write_text(
        f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/store"\nrunroot = "{run_root}"\n'
    )
    # Root on a CI runner often cannot raise limits, and has no systemd.
    (folder / "containers.conf").write_text(
        '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n'
        '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\n'
    )
    engine = Engine(
        name,
        {"CONTAINERS_STORAGE_CONF": f"{folder}/storage.conf", "CONTAINERS_CONF": f"{folder}/containers.conf"},
    )
    if (answer := engine.attempt("info")).returncode != 0:
        pytest.skip(f"{name} does not work here: {answer.stderr.strip()}")
    yield engine
    engine.forget_names()


@pytest.fixture(scope="session")
def buildah():
    yield from daemonless("buildah")


@pytest.fixture(scope="session")
def podman():
    yield from daemonless("podman")


@one_at_a_time("conda")
def from_conda(name):
    """A program of conda-forge's package of that name, for what Debian 12 lacks."""
    prefix = DEV_CACHE / name.removeprefix("docker-")
    if not (program := prefix / "bin" / name).exists():
        try:
            tool("micromamba", "create", "-q", "--yes", "--prefix", prefix, "--channel", "conda-forge", name)
        except AssertionError as failure:
            pytest.skip(f"{name} cannot be had: {failure}")
    return program


@contextlib.contextmanager
def private_docker(programs, data=None, settings=None):
    """A daemon of our own, on a private socket, with BuildKit. It has no bridge, so builds need the host's network.

    dockerd and containerd are looked for in the folders of `programs` first. Without `data`, it keeps nothing.
    """
    require("docker")
    path = f"{programs}:{os.environ['PATH']}"
    daemon_program = shutil.which("dockerd", path=path)
    if not daemon_program or os.geteuid() != 0:
        pytest.skip("a private Docker daemon needs dockerd and root")
    with tempfile.TemporaryDirectory(prefix="dockerd-") as folder, open(f"{folder}/log", "w") as log:
        host = f"unix://{folder}/socket"
        engine = Engine("docker", {"DOCKER_HOST": host, "DOCKER_CONFIG": f"{folder}/client", "DOCKER_BUILDKIT": "1"})
        if engine.attempt("buildx", "version").returncode != 0:
            Path(folder, "client/cli-plugins").mkdir(parents=True)
            Path(folder, "client/cli-plugins/docker-buildx").symlink_to(from_conda("docker-buildx"))
        Path(folder, "daemon.json").write_text(json.dumps(settings or {}))
        options = {
            "host": host,
            "config-file": f"{folder}/daemon.json",
            "data-root": data or f"{folder}/data",
            "exec-root": f"{folder}/run",
            "pidfile": f"{folder}/pid",
            "bridge": "none",
            **dict.fromkeys(["iptables", "ip6tables", "ip-forward", "ip-masq"], "false"),
        }
        argv = [daemon_program, *(f"--{name}={value}" for name, value in options.items())]
        daemon = subprocess.Popen(argv, env={**os.environ, "PATH": path}, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 60
            while engine.attempt("version").returncode != 0:
                if daemon.poll() is not None or time.monotonic() > deadline:
                    pytest.skip(f"{daemon_program} cannot start here: {Path(log.name).read_text()[-300:]}")
                time.sleep(0.2)
            yield engine
        finally:
            daemon.terminate()
            daemon.wait()
            # It leaves the first mounted once a container has used the host's network, and mounts its data on itself
            # where the file system's mounts are private.
            subprocess.run(["umount", "run/netns/default", "data"], cwd=folder, capture_output=True, check=False)


@pytest.fixture(scope="session")
def docker():
    with private_docker("/usr/sbin", data=STORES / "docker") as engine:
        yield engine
        engine.forget_names()


@pytest.fixture(scope="session")
def docker_without_buildkit(docker, tmp_path_factory):
    """The same daemon and images, for a client that uses the old builder and lacks our buildx."""
    folder = tmp_path_factory.mktemp("docker-client")
    engine = Engine("docker", {**docker.environment, "DOCKER_CONFIG": str(folder), "DOCKER_BUILDKIT": "0"})
    engine.names = docker.names
    return engine


@pytest.fixture(params=["buildah", "podman", "docker"])
def engine(request):
    """Each of the three in turn."""
    return request.getfixturevalue(request.param)
