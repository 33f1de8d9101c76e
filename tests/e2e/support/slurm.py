"""A real Slurm cluster of several nodes, on the loopback of a network namespace of its own."""

import contextlib
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from program import DEV_CACHE, require, tool

NODES = [f"nid{number:03}" for number in range(8, 14)]
PACKAGES = ["slurmctld", "slurmd", "slurm-client", "slurm-wlm-basic-plugins", "munge"]
LIBRARIES = ["libhwloc15", "libmunge2", "libnuma1"]

SETTINGS = """
ClusterName=test
SlurmctldHost=head(127.0.0.2)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
PluginDir={plugins}
PlugStackConfig={folder}/plugstack.conf
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
PartitionName=all Nodes=ALL Default=YES
"""


def unpacked_slurm():
    """Installing the packages would start services, so they are only unpacked."""
    root = DEV_CACHE / "slurm"
    if not root.exists():
        DEV_CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=DEV_CACHE) as scratch:
            try:
                tool("apt-get", "download", *PACKAGES, *LIBRARIES, cwd=scratch)
            except AssertionError as failure:
                pytest.skip(f"Slurm cannot be had: {failure}")
            for package in Path(scratch).glob("*.deb"):
                tool("dpkg-deb", "--extract", package, f"{scratch}/root")
            os.rename(f"{scratch}/root", root)
    return root


class Cluster:
    def __init__(self, folder, running):
        self.folder, self.running, self.root = folder, running, unpacked_slurm()
        (plugins,) = self.root.glob("usr/lib/*/slurm-wlm")
        self.environment = {
            "PATH": f"{self.root}/usr/bin:{self.root}/usr/sbin:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": f"{plugins}:{plugins.parent}",
            "SLURM_CONF": str(folder / "slurm.conf"),
        }
        nodes = [f"NodeName={name} NodeAddr=127.0.0.2 Port={7000 + index}\n" for index, name in enumerate(NODES)]
        (folder / "slurm.conf").write_text("".join(nodes) + SETTINGS.format(folder=folder, plugins=plugins))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)

        # Slurm resolves no name unless there is an address besides 127.0.0.1.
        setup = "hostname head; ip link set lo up; ip address add 127.0.0.2/8 dev lo"
        files = " ".join(f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed"))
        munged = f"munged --foreground --force --socket={folder}/munge.socket {files}"
        first = self.start("unshare", "--net", "--uts", "sh", "-ec", f"{setup}; exec {munged}")
        self.wait_for((folder / "munge.socket").exists)
        self.inside = ["nsenter", f"--target={first.pid}", "--net", "--uts"]
        self.start(*self.inside, self.daemon("slurmctld"), "-D")
        for node in NODES:
            self.start(*self.inside, self.daemon("slurmd"), "-D", "-N", node, "-d", self.daemon("slurmstepd"))
        self.wait_for(lambda: self.run("sinfo", "-Nho", "%T").stdout.split() == ["idle"] * len(NODES))

    def daemon(self, name):
        return next(self.root.glob(f"usr/sbin/{name}*"))

    def start(self, *argv):
        with open(self.folder / "log", "a") as log:
            process = subprocess.Popen(argv, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        self.running.callback(process.wait, 60)
        self.running.callback(process.terminate)
        return process

    def wait_for(self, is_done):
        deadline = time.monotonic() + 60
        while not is_done():
            assert time.monotonic() < deadline, (self.folder / "log").read_text()[-4000:]
            time.sleep(0.2)

    def run(self, *argv, **options):
        """The result has both outputs in `stdout`, as a job's log has."""
        outputs = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL, "text": True}
        return subprocess.run(
            [*self.inside, *argv], env=self.environment, timeout=180, check=False, **outputs, **options
        )


@pytest.fixture(scope="module")
def slurm():
    require("unshare", "nsenter", "ip", "hostname")
    if subprocess.run(["unshare", "--net", "--uts", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("this user cannot make namespaces")
    # Not under pytest's folder, whose path is too long for a socket.
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        yield Cluster(Path(folder), running)
