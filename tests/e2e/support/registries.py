"""Registries on loopback: the real one, and small ones that misbehave on demand."""

import contextlib
import json
import re
import select
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from debian import one_at_a_time
from program import DEV_CACHE, tool


@one_at_a_time("registry")
def registry_program():
    """Installing the package would start a service, so it is only unpacked."""
    unpacked = DEV_CACHE / "docker-registry"
    if found := shutil.which("docker-registry") or shutil.which("docker-registry", path=unpacked / "usr/bin"):
        return found
    with tempfile.TemporaryDirectory() as scratch:
        try:
            tool("apt-get", "download", "docker-registry", cwd=scratch)
        except AssertionError as failure:
            pytest.skip(f"docker-registry cannot be had: {failure}")
        DEV_CACHE.mkdir(parents=True, exist_ok=True)
        tool("dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), unpacked)
    return unpacked / "usr/bin/docker-registry"


@contextlib.contextmanager
def real_registry(folder, **http):
    """Its HOST:PORT. `http` adds to that section of its settings."""
    settings = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(folder)}},
        "http": {"addr": "127.0.0.1:0", **http},
    }
    (folder / "config.yml").write_text(json.dumps(settings))
    with open(folder / "log", "w") as log:
        server = subprocess.Popen([registry_program(), "serve", folder / "config.yml"], stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 30
        while not (listening := re.search(r"listening on (127\.0\.0\.1:\d+)", (folder / "log").read_text())):
            assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.05)
        yield listening[1]
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    """HOST:PORT of a real registry."""
    with real_registry(tmp_path_factory.mktemp("registry")) as host:
        yield host


class Exchange(BaseHTTPRequestHandler):
    """One request. A server's `answer` gets it and must reply."""

    protocol_version = "HTTP/1.1"

    def handle_any(self):
        self.form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="surrogateescape")
        self.server.seen.append((self.path, dict(self.headers)))
        self.server.answer(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_CONNECT = handle_any

    def reply(self, status, body=b"", headers=None, cut=None):
        """With `cut`, the connection ends after that many bytes of the body."""
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body[:cut])
        self.close_connection = cut is not None

    def reply_range(self, body, cut=None):
        if not (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            return self.reply(200, body, cut=cut)
        first, last = int(wanted[1]), min(int(wanted[2] or len(body)), len(body) - 1)
        return self.reply(206, body[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(body)}"}, cut)

    def tunnel_to(self, server):
        with socket.create_connection(server.server_address) as onward:
            self.reply(200, headers={"Content-Length": None}, cut=0)
            other = {self.connection: onward, onward: self.connection}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, answer, tls):
        super().__init__(("127.0.0.1", 0), Exchange)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answer = answer
        self.seen = []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        self.image = f"docker://{self.host}/team/app"

    def requests_for(self, part):
        """The headers of each request whose path holds `part`."""
        return [headers for path, headers in self.seen if part in path]

    def handle_error(self, *_):
        """Clients hang up on purpose here."""


@pytest.fixture
def serve():
    """Starts a Server for a function that answers."""
    with contextlib.ExitStack() as servers:

        def start(answer, tls=None):
            server = servers.enter_context(Server(answer, tls))
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            servers.callback(server.shutdown)
            return server

        yield start


def answer_from(layout, exchange):
    """As a sound registry whose every repository has the layout's first image as `latest`."""
    name = exchange.path.split("?")[0].rsplit("/", 1)[1]
    if name == "latest":
        name = json.loads((layout.path / "index.json").read_text())["manifests"][0]["digest"]
    if not name:
        return exchange.reply(200, b"{}")
    if not layout.blob_path(name).exists():
        return exchange.reply(404, b'{"errors": [{"code": "BLOB_UNKNOWN", "message": "not here"}]}')
    return exchange.reply_range(layout.blob_path(name).read_bytes())


def make_certificate(folder, name, hosts):
    """Writes NAME.crt, which is its own authority, and NAME.key. Returns a server's context for them."""
    folder.mkdir(parents=True, exist_ok=True)
    files = folder / f"{name}.crt", folder / f"{name}.key"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", files[1]]
    tool(
        "openssl", "req", "-x509", *key, "-out", files[0], "-subj", f"/CN={name}", "-addext", f"subjectAltName={hosts}"
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*files)
    return context


def isolate(gfxstack):
    """Hides the user's logins, proxies and engines from the program. Its PATH is the returned, empty folder."""
    for name in list(gfxstack.environment):
        if name.lower().endswith("_proxy") or name in ("REGISTRY_AUTH_FILE", "DOCKER_CONFIG", "XDG_CONFIG_HOME"):
            del gfxstack.environment[name]
    programs = gfxstack.folder / "bin"
    programs.mkdir()
    home = str(gfxstack.folder)
    gfxstack.environment.update(HOME=home, XDG_RUNTIME_DIR=f"{home}/run", PATH=str(programs))
    return programs
