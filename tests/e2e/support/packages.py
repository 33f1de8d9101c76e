"""Makes packages, rpm databases and SIF files, with the real tools wherever there are any."""

import bz2
import io
import json
import os
import shutil
import sqlite3
import struct
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

import images
from engines import from_conda
from program import tool


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def wheel(files, name="ops"):
    info = f"{name}-1.2.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n"
    return zipped({**files, f"{info}/METADATA": metadata, f"{info}/RECORD": "".join(f"{path},,\n" for path in files)})


def conda(files, old_form=False):
    index = json.dumps({"name": "ops", "version": "1.2", "build": "h0"}).encode()
    info = {"info/files": b"long\n" * 50_000, "info/index.json": index}
    if old_form:
        return bz2.compress(images.tar({**info, **files}))
    parts = {
        f"{prefix}-ops-1.2-h0.tar.zst": tool("zstd", "-c", input=images.tar(part)).encode(errors="surrogateescape")
        for prefix, part in [("pkg", files), ("info", info)]
    }
    return zipped({"metadata.json": '{"conda_pkg_format_version": 2}', **parts}, zipfile.ZIP_STORED)


def deb(scratch, files, compression="xz"):
    control = b"Package: ops\nVersion: 1.2-3\nArchitecture: amd64\nMaintainer: a <a@b.test>\nDescription: ops\n"
    root = images.write_tree(scratch / "deb", {"DEBIAN/control": control, **files})
    tool("dpkg-deb", f"-Z{compression}", "--build", root, scratch / "made.deb")
    return (scratch / "made.deb").read_bytes()


def rpm(scratch, files, payload="w3.zstdio", commands=""):
    """`commands` run in the package's root before it is packed."""
    root = images.write_tree(scratch / "rpm-files", files)
    (scratch / "ops.spec").write_text(
        "Name: ops\nEpoch: 4\nVersion: 1.2\nRelease: 3\nSummary: ops\nLicense: none\nAutoReqProv: no\n%description\n"
        f"%install\ncp -a {root}/. %{{buildroot}}\ncd %{{buildroot}}\n{commands}\n%files\n/*\n"
    )
    macros = [f"_topdir {scratch}/rpm", f"_binary_payload {payload}", "__os_install_post %nil", "debug_package %nil"]
    macros += ["_build_id_links none", f"_dbpath {scratch}/rpm/db"]
    tool("rpmbuild", "-bb", *(f"--define={macro}" for macro in macros), scratch / "ops.spec")
    return next(scratch.glob("rpm/RPMS/*/*.rpm")).read_bytes()


def rpm_databases(scratch, package):
    """By file name, a database of each kind in which the package is installed. Today's rpm writes only the first."""
    (scratch / "ops.rpm").write_bytes(package)
    tool("rpm", "--dbpath", scratch / "db", "--install", "--justdb", "--nodeps", scratch / "ops.rpm")
    with closing(sqlite3.connect(scratch / "db/rpmdb.sqlite")) as database:
        (header,) = database.execute("SELECT blob FROM Packages").fetchone()

    rows = f"VERSION=3\nformat=bytevalue\ntype=hash\nHEADER=END\n 00000000\n 01000000\n 01000000\n {header.hex()}\n"
    tool("db_load", "-c", "db_pagesize=512", scratch / "db/Packages", input=f"{rows}DATA=END\n".encode())

    blob = (b"BlbS" + struct.pack("<III", 1, 1, len(header)) + header).ljust((len(header) + 43) // 16 * 16 - 12, b"\0")
    blob += struct.pack("<II", zlib.adler32(blob), len(header)) + b"BlbE"
    slots = b"Slot" + struct.pack("<III", 1, 256, len(blob) // 16) + (b"Slot" + bytes(12)) * 253
    ndb = (b"RpmP" + struct.pack("<IIII", 0, 1, 1, 2)).ljust(32, b"\0") + slots + blob
    return {"Packages.db": ndb, **{name: (scratch / "db" / name).read_bytes() for name in ("rpmdb.sqlite", "Packages")}}


def squashfs(root, *flags):
    path = root.with_suffix(".sqsh")
    tool("mksquashfs", root, path, "-noappend", "-quiet", "-no-progress", *flags)
    return path


def with_apptainer(scratch):
    """Variables that put it on PATH. No Debian release that we build on has it, so it comes from conda-forge."""
    program = shutil.which("apptainer") or from_conda("apptainer")
    folders = dict.fromkeys(["APPTAINER_TMPDIR", "APPTAINER_CACHEDIR", "APPTAINER_CONFIGDIR"], str(scratch))
    return {**folders, "PATH": f"{os.environ['PATH']}:{os.path.dirname(program)}"}


def apptainer_for_nobody(folder):
    """Commands that put Apptainer on any user's PATH. It is installed in root's home, for a path that must stay."""
    prefix = Path(shutil.which("apptainer", path=with_apptainer(folder)["PATH"])).parents[1]
    return f"""
        mkdir tools; mount --bind {prefix} tools; mount -t tmpfs -o mode=755 none {Path.home()}
        mkdir -p {prefix}; mount --bind tools {prefix}; PATH=$PATH:{prefix}/bin; install -d -o 65534 home"""


def apptainer(scratch, *arguments):
    environment = {**os.environ, **with_apptainer(scratch)}
    return tool(shutil.which("apptainer", path=environment["PATH"]), *arguments, env=environment)


def sif(scratch, layout):
    archive = images.convert(layout, f"oci-archive:{scratch}/for-sif.tar")
    apptainer(scratch, "build", "--force", scratch / "image.sif", archive)
    return scratch / "image.sif"
