"""Bundles an installed tree, and writes it as a tarball, a .deb and a wheel: make_packages.py TOOLCHAIN TREE FOLDER."""

import base64
import hashlib
import io
import os
import stat
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

from bundling import OLDEST_GLIBC, bundle, output_of

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NAME = f"gfxstack-{PROJECT['version']}"
TIME = int(os.environ["SOURCE_DATE_EPOCH"])

# By name: a file's content, or None for a folder; or the path that stands for any of those or a link.
Members = dict[str, Path | bytes | None]


def members_of(tree: Path, prefix: str) -> Members:
    return {prefix: None, **{f"{prefix}/{path.relative_to(tree)}": path for path in sorted(tree.rglob("*"))}}


def mode_of(name: str) -> int:
    return 0o755 if name.endswith(("bin/gfxstack", "scripts/gfxstack")) else 0o644


def tar_gz(members: Members) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=6, format=tarfile.GNU_FORMAT) as archive:
        for name, source in members.items():
            entry, content = tarfile.TarInfo(name), b""
            entry.mtime, entry.mode, entry.uname, entry.gname = TIME, mode_of(name), "root", "root"
            if isinstance(source, Path) and source.is_symlink():
                entry.type, entry.linkname, entry.mode = tarfile.SYMTYPE, os.readlink(source), 0o777
            elif source is None or (isinstance(source, Path) and source.is_dir()):
                entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            else:
                content = source if isinstance(source, bytes) else source.read_bytes()
                entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def deb(tree: Path) -> bytes:
    members: Members = {".": None}
    # Debian's zsh looks for packages' completions under another name.
    members |= {
        name.replace("site-functions", "vendor-completions"): path for name, path in members_of(tree, "./usr").items()
    }
    members["./usr/share/doc/gfxstack/copyright"] = ROOT / "LICENSE"
    files = {
        name: path
        for name, path in members.items()
        if isinstance(path, Path) and path.is_file() and not path.is_symlink()
    }
    fields = {
        "Package": "gfxstack",
        "Version": PROJECT["version"],
        "Architecture": "amd64",
        "Maintainer": "The gfxstack project",
        "Installed-Size": sum(path.stat().st_size for path in files.values()) // 1024,
        "Depends": "libc6 (>= {}.{})".format(*OLDEST_GLIBC),
        "Recommends": "ca-certificates",
        "Suggests": "buildah | podman | docker.io, mmdebstrap",
        "Section": "devel",
        "Priority": "optional",
        "Description": PROJECT["description"],
    }
    control: Members = {
        "./control": "".join(f"{key}: {value}\n" for key, value in fields.items()).encode(),
        "./md5sums": "".join(
            f"{hashlib.md5(path.read_bytes()).hexdigest()}  {name[2:]}\n" for name, path in files.items()
        ).encode(),
        "./triggers": b"activate-noawait ldconfig\n",
    }
    archive = b"!<arch>\n"
    for name, part in (
        ("debian-binary", b"2.0\n"),
        ("control.tar.gz", tar_gz(control)),
        ("data.tar.gz", tar_gz(members)),
    ):
        archive += (
            f"{name:16}{TIME:<12}{0:<6}{0:<6}{100644:<8}{len(part):<10}`\n".encode() + part + b"\n" * (len(part) % 2)
        )
    return archive


def wheel(tree: Path, tag: str) -> bytes:
    """The program is a script and the rest is data, so both land in the environment as they lie in the tree."""
    paths = {
        f"{NAME}.data/scripts/gfxstack": tree / "bin/gfxstack",
        "gfxstack/libgfxstack.so.0": tree / "lib/libgfxstack.so.0",
    }
    paths |= {f"gfxstack/{path.name}": path for path in sorted((ROOT / "python/gfxstack").iterdir())}
    for folder in ("lib/gfxstack", "share"):
        paths |= {f"{NAME}.data/data/{path.relative_to(tree)}": path for path in sorted((tree / folder).rglob("*"))}
    paths[f"{NAME}.dist-info/LICENSE"] = ROOT / "LICENSE"
    files = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    files[f"{NAME}.dist-info/METADATA"] = (
        f"Metadata-Version: 2.1\nName: gfxstack\nVersion: {PROJECT['version']}\nSummary: {PROJECT['description']}\n"
        f"License: {PROJECT['license']}\nRequires-Python: {PROJECT['requires-python']}\n"
        f"Description-Content-Type: text/markdown\n\n{(ROOT / PROJECT['readme']).read_text()}"
    ).encode()
    files[f"{NAME}.dist-info/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: gfxstack\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    record = "".join(
        f'"{name}",sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")},{len(content)}\n'
        for name, content in files.items()
    )
    files[f"{NAME}.dist-info/RECORD"] = f"{record}{NAME}.dist-info/RECORD,,\n".encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | mode_of(name)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def main(toolchain: Path, tree: Path, folder: Path) -> None:
    bundle(tree, toolchain)
    if (version := output_of(tree / "bin/gfxstack", "--version").split()[-1]) != PROJECT["version"]:
        raise SystemExit(f"CMakeLists.txt has version {version}, but pyproject.toml has {PROJECT['version']}")
    tag = "py3-none-manylinux_{}_{}_x86_64".format(*OLDEST_GLIBC)
    packages = {
        f"{NAME}-linux-x86_64.tar.gz": tar_gz(members_of(tree, NAME)),
        f"gfxstack_{version}_amd64.deb": deb(tree),
        f"{NAME}-{tag}.whl": wheel(tree, tag),
    }
    folder.mkdir(exist_ok=True)
    for name, content in packages.items():
        (folder / name).write_bytes(content)
        print(f"{folder / name}: {len(content) / 1e6:.0f} MB")
    sums = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in packages.items())
    (folder / "SHA256SUMS").write_text(sums)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
