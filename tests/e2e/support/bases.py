"""Base images that need no registry: Debian, and stand-ins for the distributions of dnf and zypper.

A stand-in is Debian 12, whose dnf, zypper and rpm are near to those of Rocky 9 and SLES 15, without apt and dpkg. A
repository inside it has empty packages under its distribution's names, so it has no compiler.
"""

import hashlib
import re
import tempfile
import uuid
from pathlib import Path

import images
import pytest
from program import DEV_CACHE, tool
from repositories import Key, Package, rpm_repository

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
REPOSITORY = "srv/distribution"

OS_RELEASES = {
    "dnf": 'NAME="Rocky Linux"\nID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.6"\n'
    'PLATFORM_ID="platform:el9"\nPRETTY_NAME="Rocky Linux 9.6 (Blue Onyx)"\n',
    "zypper": 'NAME="SLES"\nID="sles"\nID_LIKE="suse"\nVERSION_ID="15.6"\n'
    'PRETTY_NAME="SUSE Linux Enterprise Server 15 SP6"\n',
}
COMMON_NAMES = "binutils ca-certificates cmake curl findutils gcc gcc-c++ git gzip make patch python3 python3-pip tar"
NAMES = {
    "dnf": "libdrm ninja-build pkgconf python3-devel python3.11 python3.11-devel python3.11-pip python3.12 "
    "python3.12-devel python3.12-pip",
    "zypper": "libdrm_amdgpu1 ninja pkg-config python3-devel python311 python311-devel python311-pip python312 "
    "python312-devel python312-pip",
}


def _digest(*inputs):
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]


def _debian_mirror():
    """The machine's own, if it is Debian's. Otherwise mmdebstrap chooses."""
    for flags in ([], ["--no-release-info"]):
        for line in tool("apt-get", "indextargets", "--format", "$(REPO_URI)", *flags).split():
            if re.fullmatch(r"https?://[^/@]+/debian/?", line):
                return [line]
    return []


def bootstrapped(suite, *extra):
    """The path of a root's tar, kept between runs."""
    options = re.findall(r"(?im)^Acquire::Check-(?:Valid-Until|Date) [^;]*", tool("apt-config", "dump"))
    argv = ["mmdebstrap", "--variant=apt", "--architectures=amd64", "--skip=output/dev", f"--keyring={KEYRING}"]
    argv += [*(f"--aptopt={option}" for option in options), *(f"--include={name}" for name in extra)]
    argv += ['--customize-hook=rm -rf "$1/etc/hostname" "$1/etc/resolv.conf" "$1"/usr/share/locale/*', suite]
    mirror = _debian_mirror()
    path = DEV_CACHE / "bases" / f"{suite}-{_digest(argv, mirror)}.tar"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            tool(*argv, f"{scratch}/root.tar", *mirror)
            Path(scratch, "root.tar").rename(path)
    return path


def build_base(engine, name, lines, context):
    Path(context, "Containerfile").write_text("\n".join(lines) + "\n")
    flags = [] if engine.name == "docker" else ["--isolation=chroot", "--pull-never"]
    if engine.name != "docker" and any(line.startswith("HEALTHCHECK") for line in lines):
        flags.append("--format=docker")
    engine("build", "--network=host", *flags, "--tag", name, "--file", Path(context, "Containerfile"), context)
    return name


def _disguise(kind):
    """The files and the Containerfile's lines that turn Debian into a stand-in."""
    key = Key("distribution")
    packages = [Package(name) for name in f"{COMMON_NAMES} {NAMES[kind]}".split()]
    folder = rpm_repository(packages, key)
    files = {f"{REPOSITORY}/{p.relative_to(folder)}": p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()}
    entry = f"[distribution]\nname=distribution\nbaseurl=file:///{REPOSITORY}\nenabled=1\ngpgcheck=1\n"
    files |= {
        f"{REPOSITORY}/key.asc": key.text.encode(),
        {"dnf": "etc/yum.repos.d", "zypper": "etc/zypp/repos.d"}[kind] + "/distribution.repo": entry.encode(),
        "usr/lib/os-release": OS_RELEASES[kind].encode(),
        # Debian keeps rpm's database in the user's home.
        "etc/rpm/macros": b"%_dbpath /var/lib/rpm\n",
        # Scripts need /bin/sh, which no rpm has brought.
        f"{REPOSITORY}/shell.rpm": _system_rpm(key),
    }
    other = {"dnf": "/usr/bin/zypper /etc/zypp", "zypper": "/usr/bin/dnf* /etc/dnf /etc/yum.repos.d"}[kind]
    return files, [
        "ADD disguise.tar /",
        f"RUN rm -rf /usr/bin/apt* /usr/bin/dpkg* /etc/apt /etc/debian_version /var/lib/dpkg/status* {other}"
        f" && rpm --import /{REPOSITORY}/key.asc && rpm --install --justdb /{REPOSITORY}/shell.rpm",
    ]


def _system_rpm(key):
    system = Package("system-release", "9-1", {"bin/sh": b""})
    return next(rpm_repository([system], key).glob("*/*.rpm")).read_bytes()


@pytest.fixture(scope="session")
def base_image():
    """The name of a base in an engine, of the kind "debian" (trixie), "dnf" or "zypper". It stays for later runs."""

    def name_of(engine, kind):
        if kind == "debian":
            root, files, lines = bootstrapped("trixie"), {}, []
        else:
            root = bootstrapped("bookworm", "ca-certificates", "curl", "dnf", "gpg", "gpg-agent", "rpm", "zypper")
            files, lines = _disguise(kind)
        name = f"localhost/gfxstack-base-{kind}:{_digest(root.name, files, lines)}"
        if engine.has(name):
            return name
        with tempfile.TemporaryDirectory(dir=root.parent) as context:
            Path(context, "root.tar").hardlink_to(root)
            Path(context, "disguise.tar").write_bytes(images.tar(files))
            path = "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
            return build_base(engine, name, ["FROM scratch", "ADD root.tar /", path, *lines], context)

    return name_of


@pytest.fixture(scope="session")
def derived_base():
    """The name of an image that is `base` and more lines. `files`, text or as for images.tar(), are its context."""

    def name_of(engine, base, containerfile_lines, files=None):
        engine.names.append(name := f"localhost/gfxstack-test-{uuid.uuid4().hex[:12]}:latest")
        tree = {path: data.encode() if isinstance(data, str) else data for path, data in (files or {}).items()}
        with tempfile.TemporaryDirectory() as context:
            return build_base(engine, name, [f"FROM {base}", *containerfile_lines], images.write_tree(context, tree))

    return name_of
