"""Signed package repositories on loopback: a stand-in for AMD's, and any other that a test wants."""

import base64
import contextlib
import gzip
import hashlib
import os
import shlex
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

import hip
import images
import pytest
from program import DEV_CACHE, tool
from registries import Exchange, Server

LEGACY_PREFIX = "opt/rocm-7.2.4"
THEROCK_PREFIX = "opt/rocm/core-7.14"
TARGETS = ["gfx1030", "gfx90a"]
# Before any day on which a test runs, whatever the clock says later.
SIGNING_TIME = "20240101T000000"


@dataclass
class Package:
    """`files` is a mapping for images.tar(). `needs` are written as in a deb. `script` runs after the installation."""

    name: str
    version: str = "1.0-1"
    files: dict = field(default_factory=dict)
    needs: list = field(default_factory=list)
    script: str = ""


def cached(name, inputs, fill):
    """A folder that `fill` wrote, kept between runs under a hash of its inputs and of this file."""
    digest = hashlib.sha256(repr((inputs, Path(__file__).read_text())).encode()).hexdigest()[:16]
    return _once(DEV_CACHE / "repositories" / f"{name}-{digest}", fill)


def _once(folder, fill):
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            Path(scratch, "made").mkdir()
            fill(Path(scratch, "made"))
            with contextlib.suppress(OSError):  # another run was faster
                Path(scratch, "made").rename(folder)
    return folder


@contextlib.contextmanager
def _gpg():
    """The command line of a gpg with an empty home, whose agent ends with the block."""
    with tempfile.TemporaryDirectory(prefix="gpg-") as home:
        try:
            yield ["gpg", f"--homedir={home}", "--batch", f"--faked-system-time={SIGNING_TIME}!"]
        finally:
            tool("gpgconf", "--homedir", home, "--kill", "all")


class Key:
    """A signing key, the same for a name in every run. `text` is its public half, armoured."""

    def __init__(self, name):
        self.user = f"{name}@keys.test"
        self.folder = _once(DEV_CACHE / "repositories/keys" / name, self._generate)
        self.text = (self.folder / "public").read_text()

    def _generate(self, folder):
        with _gpg() as gpg:
            tool(*gpg, "--passphrase=", "--quick-generate-key", self.user, "rsa2048", "sign", "never")
            tool(*gpg, "--armor", "--output", folder / "public", "--export")
            tool(*gpg, "--output", folder / "secret", "--export-secret-keys")

    @contextlib.contextmanager
    def signer(self):
        with _gpg() as gpg:
            tool(*gpg, "--import", self.folder / "secret")
            yield gpg


def _write_deb(package, path):
    control = f"Package: {package.name}\nVersion: {package.version}\nArchitecture: amd64\n"
    control += f"Depends: {', '.join(package.needs)}\n" if package.needs else ""
    control += "Maintainer: a <a@b.test>\nDescription: stand-in\n"
    scripts = {"DEBIAN/postinst": f"#!/bin/sh\nset -e\n{package.script}\n".encode()} if package.script else {}
    with tempfile.TemporaryDirectory() as root:
        images.write_tree(root, {"DEBIAN/control": control.encode(), **scripts, **package.files})
        tool("chmod", "-R", "755", root)
        tool("dpkg-deb", "-Zgzip", "--root-owner-group", "--build", root, path)
    return control


def deb_repository(packages, key, suites=("stable",), origin="Tests"):
    """The folder of an apt repository with the component main."""

    def fill(folder):
        (folder / "pool").mkdir()
        index = b""
        for package in packages:
            name = f"pool/{package.name}_{package.version}_amd64.deb"
            control = _write_deb(package, folder / name)
            data = (folder / name).read_bytes()
            sums = f"Size: {len(data)}\nSHA256: {hashlib.sha256(data).hexdigest()}"
            index += f"{control}Filename: {name}\n{sums}\n\n".encode()
        lists = {"main/binary-amd64/Packages": index, "main/binary-amd64/Packages.gz": gzip.compress(index)}
        rows = "".join(f" {hashlib.sha256(data).hexdigest()} {len(data)} {name}\n" for name, data in lists.items())
        with key.signer() as gpg:
            for suite in suites:
                release = (
                    f"Origin: {origin}\nLabel: {origin}\nSuite: {suite}\nCodename: {suite}\n"
                    f"Date: Mon, 01 Jan 2024 00:00:00 UTC\nArchitectures: amd64\nComponents: main\nSHA256:\n{rows}"
                )
                dist = images.write_tree(folder / "dists" / suite, lists)
                tool(*gpg, "--digest-algo=SHA256", "-o", dist / "InRelease", "--clearsign", input=release.encode())

    return cached("deb", (packages, key.text, suites, origin), fill)


def _rpm_need(need):
    choices = [choice.replace("(", "").replace(")", "").strip() for choice in need.split("|")]
    return choices[0] if len(choices) == 1 else f"({' or '.join(choices)})"


def _write_rpms(packages, folder):
    """One run of rpmbuild makes them all, as parts of a package that is itself never written."""
    with tempfile.TemporaryDirectory() as scratch:
        spec = "Name: whole\nVersion: 1\nRelease: 1\nSummary: none\nLicense: none\n%description\n"
        spec += f"%install\ncp -a {scratch}/root/. %{{buildroot}}\n"
        Path(scratch, "root").mkdir()
        for package in packages:
            images.write_tree(Path(scratch, "root"), package.files)
            version, _, release = package.version.partition("-")
            spec += f"%package -n {package.name}\nVersion: {version}\nRelease: {release or 1}\n"
            spec += "".join(f"Requires: {_rpm_need(need)}\n" for need in package.needs)
            spec += f"Summary: stand-in\nAutoReqProv: no\n%description -n {package.name}\n"
            spec += f"%post -n {package.name}\n{package.script.replace('%', '%%')}\n" if package.script else ""
            spec += f"%files -n {package.name}\n" + "".join(f'"/{path.lstrip("/")}"\n' for path in package.files)
        tool("chmod", "-R", "755", Path(scratch, "root"))
        Path(scratch, "spec").write_text(spec)
        macros = [f"_topdir {scratch}", f"_dbpath {scratch}/db", f"_rpmdir {folder}", "_build_id_links none"]
        macros += ["__os_install_post %nil", "debug_package %nil"]
        tool("rpmbuild", "-bb", *(f"--define={macro}" for macro in macros), f"{scratch}/spec")
    return sorted(folder.glob("*/*.rpm"))


def rpm_repository(packages, key):
    """The folder of a repository for dnf and zypper. Its packages are signed, and so is its index."""

    def fill(folder):
        rpms = _write_rpms(packages, folder)
        with key.signer() as gpg:
            macros = [f"_gpg_name {key.user}", "__gpg /usr/bin/gpg", f"_gpg_sign_cmd_extra_args {shlex.join(gpg[1:])}"]
            tool("rpmsign", "--addsign", *(f"--define={macro}" for macro in macros), *rpms)
            tool("createrepo_c", "--no-database", "--workers=1", "--general-compress-type=gz", folder)
            tool(*gpg, "--armor", "--detach-sign", folder / "repodata/repomd.xml")

    return cached("rpm", (packages, key.text), fill)


def _program(output):
    return f"#!/bin/sh\necho {shlex.quote(output)}\n".encode()


def _library(path, *targets):
    """A library under its soname, with HIP code if there are targets."""
    flags = ["-shared", f"-Wl,-soname,{os.path.basename(path)}"]
    return {path: hip.link(*([hip.compile_hip(*targets)] if targets else []), flags=flags)}


def _alternative(link, name, target):
    return f"update-alternatives --install /{link} {name} /{target} 100"


def legacy_packages(kind):
    """ROCm 7.2.4. rocminfo and hipcc have lower versions than Debian's, and rccl needs the companion repository."""
    dev, build = {"deb": ("dev", "70204-93~24.04"), "rpm": ("devel", "70204-93.el9")}[kind]
    drm = {"deb": "libdrm-amdgpu-amdgpu1", "rpm": "libdrm-amdgpu"}[kind]
    own_drm = {"deb": "libdrm-amdgpu1", "rpm": "libdrm | libdrm_amdgpu1"}[kind]
    top = LEGACY_PREFIX
    contents = {
        "rocm-core": ("7.2.4", {f"{top}/.info/version": b"7.2.4\n"}),
        "hsa-rocr": ("1.18.0", _library(f"{top}/lib/libhsa-runtime64.so.1")),
        "hip-runtime-amd": ("7.2.53211", _library(f"{top}/lib/libamdhip64.so.7")),
        "rocminfo": ("1.0.0", {f"{top}/bin/rocminfo": _program("AMD's rocminfo")}),
        "hipcc": ("1.1.1", {f"{top}/bin/hipcc": _program("AMD's hipcc")}),
        f"hip-{dev}": ("7.2.53211", {f"{top}/include/hip/hip_runtime.h": b""}),
        "rocrand": ("4.2.0", _library(f"{top}/lib/librocrand.so.1", *TARGETS)),
        f"rocrand-{dev}": ("4.2.0", {f"{top}/include/rocrand/rocrand.h": b""}),
        "rccl": ("2.27.7", _library(f"{top}/lib/librccl.so.1", *TARGETS)),
    }
    needs = {
        "hsa-rocr": [f"{drm} | {own_drm}"],
        "hip-runtime-amd": ["hsa-rocr", "rocminfo"],
        f"hip-{dev}": ["hip-runtime-amd"],
        "rocrand": ["hip-runtime-amd"],
        f"rocrand-{dev}": ["rocrand"],
        "rccl": ["hip-runtime-amd", drm],
    }
    groups = {
        "rocm-language-runtime": ["hsa-rocr"],
        "rocm-hip-runtime": ["rocm-language-runtime", "hip-runtime-amd", "rocminfo"],
        f"rocm-hip-runtime-{dev}": ["rocm-hip-runtime", "hipcc", f"hip-{dev}"],
        "rocm-hip-libraries": ["rocm-hip-runtime", "rocrand", "rccl"],
        "rocm-hip-sdk": ["rocm-hip-libraries", f"rocm-hip-runtime-{dev}", f"rocrand-{dev}"],
        "rocm-ml-libraries": ["rocm-hip-libraries"],
        "rocm-ml-sdk": ["rocm-ml-libraries", "rocm-hip-sdk"],
        "rocm-dev": ["hip-runtime-amd", "hipcc", f"hip-{dev}"],
        "rocm-libs": ["rccl", f"rocrand-{dev}"],
        "rocm": ["rocm-ml-sdk"],
    }
    packages = {name: Package(name, f"{number}.{build}", files) for name, (number, files) in contents.items()}
    packages |= {name: Package(name, f"7.2.4.{build}") for name in groups}
    for name, package in packages.items():
        package.needs += [f"{part} (= {packages[part].version})" for part in groups.get(name, [])]
        package.needs += [] if name == "rocm-core" else ["rocm-core", *needs.get(name, [])]
    packages["rocm-core"].script = _alternative("opt/rocm", "rocm", top)
    return list(packages.values())


def companion_packages(kind):
    name = {"deb": "libdrm-amdgpu-amdgpu1", "rpm": "libdrm-amdgpu"}[kind]
    return [Package(name, "2.4.125.70204-1", _library("opt/amdgpu/lib/libdrm_amdgpu.so.1"))]


def therock_packages(kind):
    """ROCm 7.14. Each target's code is a loose code object here, where AMD ships a kpack archive."""
    dev, top = {"deb": "dev", "rpm": "devel"}[kind], THEROCK_PREFIX
    links = [_alternative("opt/rocm/core", "core", top)]
    links += [_alternative(f"opt/rocm/{part}", f"rocm-{part}", f"{top}/{part}") for part in ("bin", "lib")]
    headers = _alternative("opt/rocm/include", "rocm-include", f"{top}/include")

    def package(name, files=None, needs=(), script=""):
        return Package(f"amdrocm{name}", "7.14.0-3", files or {}, [f"amdrocm{need}" for need in needs], script)

    packages = [
        package("-base7.14", {f"{top}/.info/version": b"7.14.0\n", f"{top}/bin/rocminfo": _program("AMD's rocminfo")}),
        package("-llvm7.14", {f"{top}/bin/hipcc": _program("AMD's hipcc")}),
        package("-runtime7.14", _library(f"{top}/lib/libamdhip64.so.7"), ["-base7.14", "-llvm7.14"]),
        package(f"-runtime-{dev}7.14", {f"{top}/include/hip/hip_runtime.h": b""}, ["-runtime7.14"]),
        package("-rand-host7.14", _library(f"{top}/lib/librocrand.so.1"), ["-runtime7.14"]),
    ]
    for target in TARGETS:
        end = f"7.14-{target}"
        packages += [
            package(f"-rand{end}", {f"{top}/lib/rand_{target}.hsaco": hip.code_object(target)}, ["-rand-host7.14"]),
            package(f"-core{end}", needs=[f"-rand{end}"], script="\n".join(links)),
            package(end, needs=[f"-core{end}"]),
            package(f"-core-{dev}{end}", needs=[f"-core{end}", f"-runtime-{dev}7.14"], script=headers),
            package(f"-core-sdk{end}", needs=[f"-core-{dev}{end}"]),
        ]
    for group in ("", "-core", f"-core-{dev}", "-core-sdk"):
        packages.append(package(f"{group}7.14", needs=[f"{group}7.14-{target}" for target in TARGETS]))
    return packages


class _ExchangeWithHead(Exchange):
    """zypper asks whether a file is there before it takes it."""

    do_HEAD = Exchange.handle_any

    def reply(self, status, body=b"", headers=None):
        sent = b"" if self.command == "HEAD" else body
        super().reply(status, sent, {"Content-Length": len(body), **(headers or {})})


@contextlib.contextmanager
def _serving(routes, login=None):
    """A Server for `routes`, which maps a path to a file or to a folder."""

    def answer(exchange):
        if login and exchange.headers.get("Authorization") != f"Basic {base64.b64encode(login.encode()).decode()}":
            return exchange.reply(401, headers={"WWW-Authenticate": 'Basic realm="packages"'})
        wanted = Path("/", os.path.normpath(unquote(urlsplit(exchange.path).path).lstrip("/")))
        for route, place in routes.items():
            inside = wanted.is_relative_to(route) and ".." not in wanted.parts
            if inside and (path := place / wanted.relative_to(route)).is_file():
                return exchange.reply(200, path.read_bytes())
        return exchange.reply(404)

    with Server(answer, None) as server:
        server.RequestHandlerClass = _ExchangeWithHead
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(scope="session")
def amd_mirror():
    """A Server whose `origin` stands for both of AMD's hosts. The two release lines have a key each."""
    old, new = Key("legacy"), Key("therock")
    ubuntu = {"suites": ("jammy", "noble"), "origin": "repo.radeon.com"}
    multi_arch = "/rocm/packages-multi-arch"
    routes = {
        "/rocm/rocm.gpg.key": old.folder / "public",
        "/rocm/apt/7.2.4": deb_repository(legacy_packages("deb"), old, **ubuntu),
        "/graphics/7.2.4/ubuntu": deb_repository(companion_packages("deb"), old, **ubuntu),
        "/rocm/packages/gpg/rocm.gpg": new.folder / "public",
        f"{multi_arch}/gpg/rocm.gpg": new.folder / "public",
    }
    routes |= dict.fromkeys(
        ["/rocm/el9/7.2.4/main", "/rocm/zyp/7.2.4/main"], rpm_repository(legacy_packages("rpm"), old)
    )
    routes |= dict.fromkeys(
        [f"/graphics/7.2.4/{system}/main/x86_64" for system in ("el/9.6", "sle/15.6", "sle/15.7")],
        rpm_repository(companion_packages("rpm"), old),
    )
    routes |= dict.fromkeys(
        [f"{multi_arch}/{system}" for system in ("debian12", "debian13", "ubuntu2204", "ubuntu2404")],
        deb_repository(therock_packages("deb"), new),
    )
    routes |= dict.fromkeys(
        [f"{multi_arch}/{system}/x86_64" for system in ("rhel9", "sles15")],
        rpm_repository(therock_packages("rpm"), new),
    )
    with _serving(routes) as server:
        server.origin, server.legacy_key, server.therock_key = server.url, old.text, new.text
        yield server


@pytest.fixture
def package_repository():
    """Starts a Server for some packages of a kind, "deb" (stable main) or "rpm". `login` is USER:PASSWORD.

    The server has `url`, `key`, which is armoured text, and `key_url`. Another `signer` gives another key.
    """
    with contextlib.ExitStack() as servers:

        def start(kind, packages, login=None, signer="vendor"):
            key = Key(signer)
            folder = {"deb": deb_repository, "rpm": rpm_repository}[kind](packages, key)
            server = servers.enter_context(_serving({"/key.asc": key.folder / "public", "/": folder}, login))
            server.key, server.key_url = key.text, f"{server.url}/key.asc"
            return server

        yield start
