"""Python packages that pip and uv install, and indexes on loopback that serve them."""

import base64
import gzip
import hashlib
import html
import io
import json
import re
import zipfile
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

import images
import pytest
from registries import Exchange

# Runs under whichever Python builds the project, so it uses nothing recent.
BACKEND = '''\
"""Packs src/ and metadata/ as a wheel."""

import base64
import hashlib
import zipfile
from pathlib import Path

STEM, TAG = {stem!r}, {tag!r}


def _read(folder, prefix=""):
    paths = [path for path in sorted(Path(folder).rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
    return {{prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}}


def _pack(folder, files):
    files.update(_read("metadata", STEM + ".dist-info/"))
    record, rows = STEM + ".dist-info/RECORD", ""
    for path, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        rows += "%s,sha256=%s,%d\\n" % (path, digest, len(data))
    files[record] = rows + record + ",,\\n"
    filename = "%s-%s.whl" % (STEM, TAG)
    with zipfile.ZipFile(Path(folder, filename), "w") as archive:
        for path, data in files.items():
            archive.writestr(zipfile.ZipInfo(path), data)
    return filename


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    return _pack(wheel_directory, _read("src"))


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    return _pack(wheel_directory, {{STEM + ".pth": bytes(Path("src").resolve())}})
'''


@dataclass(frozen=True)
class Distribution:
    """A wheel or an sdist. `metadata` is its METADATA or PKG-INFO."""

    name: str
    version: str
    filename: str
    bytes: bytes = field(repr=False)
    metadata: bytes = field(repr=False)
    requires_python: str | None = None

    @property
    def sha256(self):
        return hashlib.sha256(self.bytes).hexdigest()


def normalized(name, separator="-"):
    return re.sub(r"[-_.]+", separator, name).lower()


def encoded(files):
    return {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}


def _stem(name, version):
    return f"{normalized(name, '_')}-{version}"


def _contents(name, version, files):
    default = {f"{normalized(name, '_')}/__init__.py": f"__version__ = {version!r}\n"}
    return encoded(default if files is None else files)


def _dist_info(name, version, requires, tag, scripts, requires_python):
    """The files of a .dist-info folder, less RECORD."""
    extras = dict.fromkeys(re.findall(r"""extra *== *["']([^"']+)""", "\n".join(requires)))
    metadata = ["Metadata-Version: 2.4", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Python: {requires_python}"] if requires_python else []
    metadata += [f"Provides-Extra: {extra}" for extra in extras] + [f"Requires-Dist: {each}" for each in requires]
    pure = str(tag.endswith("-any")).lower()
    files = {
        "METADATA": metadata,
        "WHEEL": ["Wheel-Version: 1.0", "Generator: tests", f"Root-Is-Purelib: {pure}", f"Tag: {tag}"],
    }
    if scripts:
        files["entry_points.txt"] = ["[console_scripts]", *(f"{script} = {call}" for script, call in scripts.items())]
    return {path: "".join(f"{line}\n" for line in lines).encode() for path, lines in files.items()}


def _record_row(path, data):
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{path},sha256={digest},{len(data)}\n"


def wheel(name, version, files=None, requires=(), tag="py3-none-any", scripts=None, requires_python=None):
    """`files` replace the default module. `scripts` maps each command to "module:function"."""
    stem = _stem(name, version)
    info = _dist_info(name, version, requires, tag, scripts, requires_python)
    members = _contents(name, version, files) | {f"{stem}.dist-info/{path}": data for path, data in info.items()}
    record = f"{stem}.dist-info/RECORD"
    members[record] = ("".join(_record_row(*member) for member in members.items()) + f"{record},,\n").encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in members.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (0o100755 if data.startswith((b"#!", b"\x7fELF")) else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return Distribution(name, version, f"{stem}-{tag}.whl", buffer.getvalue(), info["METADATA"], requires_python)


def source_tree(name, version, files=None, requires=(), scripts=None, requires_python=None, build_requires=()):
    """The files of a project that brings its own build backend. Its pyproject.toml has no [project] table."""
    tag = "py3-none-any"
    info = _dist_info(name, version, requires, tag, scripts, requires_python)
    system = f'requires = {json.dumps(list(build_requires))}\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    return {
        "pyproject.toml": f"[build-system]\n{system}".encode(),
        "backend.py": BACKEND.format(stem=_stem(name, version), tag=tag).encode(),
        **{f"metadata/{path}": data for path, data in info.items()},
        **{f"src/{path}": data for path, data in _contents(name, version, files).items()},
    }


def sdist(name, version, files=None, requires=(), scripts=None, requires_python=None, build_requires=(), dynamic=False):
    """With `dynamic`, PKG-INFO disowns its requirements, so a resolver has to run the backend for them."""
    stem = _stem(name, version)
    tree = source_tree(name, version, files, requires, scripts, requires_python, build_requires)
    metadata = tree["metadata/METADATA"] + (b"Dynamic: provides-extra\nDynamic: requires-dist\n" if dynamic else b"")
    archive = images.tar({f"{stem}/{path}": data for path, data in (tree | {"PKG-INFO": metadata}).items()})
    return Distribution(name, version, f"{stem}.tar.gz", gzip.compress(archive, mtime=0), metadata, requires_python)


def admits(exchange, login):
    """Whether the request has the login, if one is needed. If not, it has been answered."""
    if not login or exchange.headers["Authorization"] == "Basic " + base64.b64encode(":".join(login).encode()).decode():
        return True
    exchange.reply(401, headers={"WWW-Authenticate": 'Basic realm="tests"'})
    return False


def with_login(url, login):
    return url.replace("://", f"://{quote(login[0], safe='')}:{quote(login[1], safe='')}@", 1) if login else url


class IndexExchange(Exchange):
    do_HEAD = Exchange.handle_any
    disable_nagle_algorithm = True

    def reply(self, status, body=b"", headers=None):
        headers = {"Content-Length": len(body), "Cache-Control": "no-cache", **(headers or {})}
        super().reply(status, b"" if self.command == "HEAD" else body, headers)

    def reply_page(self, links):
        page = "<!DOCTYPE html>\n<html><body>\n" + "".join(f"{link}<br>\n" for link in links) + "</body></html>\n"
        self.reply(200, page.encode(), {"Content-Type": "text/html"})

    def reply_file(self, body):
        headers = {"Content-Type": "application/octet-stream", "Accept-Ranges": "bytes"}
        if not (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)|bytes=-(\d+)", self.headers.get("Range", ""))):
            return self.reply(200, body, headers)
        first = int(wanted[1]) if wanted[1] else max(len(body) - int(wanted[3]), 0)
        part = body[first : int(wanted[2]) + 1 if wanted[2] else None]
        if not part:
            return self.reply(416, headers={"Content-Range": f"bytes */{len(body)}"})
        return self.reply(206, part, headers | {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{len(body)}"})


class Index:
    """One path of a server. As on AMD's host, the files lie beside the projects' folders."""

    def __init__(self, server, wheels, path, metadata=True, hashes=True, login=None, unknown=404, flat=False):
        self.server, self.path = server, path.rstrip("/")
        self.metadata, self.hashes, self.login, self.unknown, self.flat = metadata, hashes, login, unknown, flat
        self.origin, self.url = server.url, server.url + self.path
        self.url_with_login = with_login(self.url, login)
        self.requests = []
        self.files = {}
        self.add(*wheels)
        server.indexes[self.path] = self

    def add(self, *wheels):
        """A file of the same name is replaced."""
        self.files |= {each.filename: each for each in wheels}

    def mount(self, path, wheels=(), **options):
        """Another index on this origin, with options of its own."""
        return Index(self.server, wheels, path, **options)

    def url_of(self, wheel):
        return f"{self.url}/{quote(wheel.filename)}"

    def _has_metadata(self, file):
        return self.metadata and file.filename.endswith(".whl")

    def _link(self, file, folder):
        attributes = {"href": folder + quote(file.filename) + (f"#sha256={file.sha256}" if self.hashes else "")}
        if file.requires_python:
            attributes["data-requires-python"] = file.requires_python
        if self._has_metadata(file):
            digest = f"sha256={hashlib.sha256(file.metadata).hexdigest()}" if self.hashes else "true"
            attributes |= {"data-core-metadata": digest, "data-dist-info-metadata": digest}
        text = " ".join(f'{name}="{html.escape(value)}"' for name, value in attributes.items())
        return f"<a {text}>{file.filename}</a>"

    def _pages(self):
        """The links of each page, by its path below the index."""
        if self.flat:
            return {"/": [self._link(file, "") for file in self.files.values()]}
        names = sorted({normalized(file.name) for file in self.files.values()})
        pages = {"/": [f'<a href="{name}/">{name}</a>' for name in names]}
        for file in self.files.values():
            pages.setdefault(f"/{normalized(file.name)}/", []).append(self._link(file, "../"))
        return pages

    def answer(self, exchange, path):
        self.requests.append(path)
        if not admits(exchange, self.login):
            return None
        below = path.removeprefix(self.path)
        if file := self.files.get(below[1:]):
            return exchange.reply_file(file.bytes)
        if (file := self.files.get(below[1:].removesuffix(".metadata"))) and self._has_metadata(file):
            return exchange.reply_file(file.metadata)
        pages = self._pages()
        if below in pages:
            return exchange.reply_page(pages[below])
        if f"{below}/" in pages:
            return exchange.reply(301, headers={"Location": quote(f"{path}/")})
        return exchange.reply(self.unknown)


def _route(exchange):
    path, indexes = unquote(urlsplit(exchange.path).path), exchange.server.indexes
    if fitting := [prefix for prefix in indexes if f"{path}/".startswith(f"{prefix}/")]:
        return indexes[max(fitting, key=len)].answer(exchange, path)
    return exchange.reply(404)


@pytest.fixture
def index(serve):
    """Starts an Index on an origin of its own. `unknown` is the status for what it lacks; `flat` is one listing."""

    def start(wheels=(), path="/simple", tls=None, **options):
        server = serve(_route, tls)
        server.RequestHandlerClass, server.indexes = IndexExchange, {}
        return Index(server, wheels, path, **options)

    return start
