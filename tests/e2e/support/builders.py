"""Builders that start with an empty store, and a look into the caches that they export.

Debian 12's Docker cannot export a registry cache and there is no buildkitd, so BuildKit here is the one inside
Debian 13's dockerd, with containerd's image store.
"""

import contextlib
import io
import json
import re
import select
import socket
import socketserver
import subprocess
import tarfile
import tempfile
import threading
import urllib.request
import uuid
from pathlib import Path

import debian
import pytest
from engines import Engine, private_docker
from program import DEV_CACHE, tool


def _newer_docker():
    """The folders that hold dockerd and containerd of Debian 13."""
    root = DEV_CACHE / "docker-trixie"
    if not root.exists():
        try:
            packages = [debian.download("trixie", name) for name in ("docker.io", "containerd")]
        except debian.Unavailable as failure:
            pytest.skip(f"Debian 13's Docker cannot be had: {failure}")
        partial = tempfile.mkdtemp(dir=DEV_CACHE)
        for package in packages:
            tool("dpkg-deb", "--extract", package, partial)
        Path(partial).rename(root)
    return f"{root}/usr/sbin:{root}/usr/bin"


def _empty_docker():
    return private_docker(_newer_docker(), settings={"features": {"containerd-snapshotter": True}})


@contextlib.contextmanager
def _empty_store(engine):
    with tempfile.TemporaryDirectory(prefix="store-") as folder:
        store = f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/store"\nrunroot = "{folder}/run"\n'
        Path(folder, "storage.conf").write_text(store)
        try:
            yield Engine(engine.name, {**engine.environment, "CONTAINERS_STORAGE_CONF": f"{folder}/storage.conf"})
        finally:
            subprocess.run(["umount", f"{folder}/store/overlay"], capture_output=True, check=False)


@pytest.fixture
def empty_engine(request):
    """Makes an Engine of the given name that has no image and no cache. Its base must come from a registry."""
    with contextlib.ExitStack() as started:
        yield lambda name: started.enter_context(
            _empty_docker() if name == "docker" else _empty_store(request.getfixturevalue(name))
        )


class _BuildKitOfDockerd(socketserver.BaseRequestHandler):
    """dockerd speaks as buildkitd does on a connection that has asked for it."""

    def handle(self):
        with socket.socket(socket.AF_UNIX) as daemon, contextlib.suppress(ConnectionError):
            daemon.connect(self.server.daemon_socket)
            daemon.sendall(b"POST /grpc HTTP/1.1\r\nHost: docker\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n")
            answer = b""
            while not answer.endswith(b"\r\n\r\n") and (byte := daemon.recv(1)):
                answer += byte
            other = {self.request: daemon, daemon: self.request}
            while data := (ready := select.select(other, [], [])[0][0]).recv(1 << 20):
                other[ready].sendall(data)


@pytest.fixture
def remote_builder(empty_engine):
    """Gives a Docker client a new builder of buildx's `remote` driver, in another daemon, and returns its name."""
    with contextlib.ExitStack() as started:

        def add_to(client):
            server = started.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), _BuildKitOfDockerd))
            server.daemon_threads = True
            server.daemon_socket = empty_engine("docker").environment["DOCKER_HOST"].removeprefix("unix://")
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            started.callback(server.shutdown)
            name = f"remote-{uuid.uuid4().hex[:8]}"
            address = f"tcp://127.0.0.1:{server.server_address[1]}"
            client("buildx", "create", "--name", name, "--driver", "remote", address)
            return name

        yield add_to


@pytest.fixture(scope="session")
def served_base(registry, buildah, base_image):
    """The name of a Debian base in the loopback registry."""
    name = f"{registry}/bases/debian:trixie"
    buildah("push", "--quiet", "--tls-verify=false", base_image(buildah, "debian"), f"docker://{name}")
    return name


def blobs_in(repository):
    """The bytes of each blob, once, of all tags of HOST:PORT/NAME: images, and either engine's caches."""
    host, name = repository.split("/", 1)
    kinds = ["oci.image.manifest.v1", "oci.image.index.v1"]
    kinds += ["docker.distribution.manifest.v2", "docker.distribution.manifest.list.v2"]
    accept = {"Accept": ", ".join(f"application/vnd.{kind}+json" for kind in kinds)}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        with opener.open(urllib.request.Request(f"http://{host}/v2/{name}/{path}", headers=accept)) as answer:
            return answer.read()

    digests = set()
    for tag in json.loads(get("tags/list"))["tags"]:
        digests.update(re.findall(r'"digest":\s*"(sha256:\w+)"', get(f"manifests/{tag}").decode()))
    return (get(f"blobs/{digest}") for digest in sorted(digests))


def files_in(repository):
    """(path, bytes) of every file in every layer of blobs_in(). A blob that is no layer has the path ""."""
    for blob in blobs_in(repository):
        if blob.startswith(b"{"):
            yield "", blob
            continue
        with tarfile.open(fileobj=io.BytesIO(blob)) as layer:
            for member in layer:
                if member.isfile():
                    yield member.name, layer.extractfile(member).read()
