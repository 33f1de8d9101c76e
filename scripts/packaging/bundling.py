"""Makes an installed tree stand alone: all libraries but glibc go to lib/gfxstack, with their licences."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

OLDEST_GLIBC = (2, 28)
GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread|resolv|util)|ld-linux-x86-64)\.so\.\d")
# These leave code in the binaries, and no file of their own.
COMPILED_IN = {"cli11", "nlohmann_json", "sysroot_linux-64", "tomlplusplus"}
# These packages also hold programs under the GPL, which are not bundled. This is the licence of their libraries.
LIBRARY_LICENCES = {"sysroot_linux-64": "LGPL-2.1-or-later"}
# scripts/package builds lzo_decoder.cpp under LZO's name. It is renamed so that nobody takes it for that library.
LZO, OWN_LZO = "liblzo2.so.2", "libgfxstack-lzo.so"
NOTICE = """\
# Third-party software

These conda-forge packages are bundled in lib/gfxstack, or compiled in. Each folder here has one's licence, and its
recipe, which names the source and holds the patches. The libraries can be replaced. glibc (sysroot_linux-64) is
linked statically into the start-up guard only, whose source is gfxstack's. GCC's run-time libraries have the GCC
Runtime Library Exception, and no other library here is under the GPL. gfxstack's own code is under Apache 2.0, and
that includes libgfxstack-lzo.so.

| package | version | licence |
|---|---|---|
"""


def output_of(*argv: str | Path) -> str:
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout


def needed_libraries(binary: Path, toolchain: Path) -> set[str]:
    names: set[str] = set()
    waiting = [binary]
    while waiting:
        for name in output_of("patchelf", "--print-needed", waiting.pop()).split():
            if name not in names and not GLIBC.fullmatch(name):
                names.add(name)
                waiting.append(toolchain / "lib" / name)
    return names


def relocate(binary: Path, search_path: str, toolchain: Path) -> None:
    """DT_RPATH, because it precedes the LD_LIBRARY_PATH that clusters' modules set."""
    output_of("patchelf", "--remove-rpath", binary)
    output_of("patchelf", "--replace-needed", LZO, OWN_LZO, binary)
    if search_path:
        output_of("patchelf", "--force-rpath", "--set-rpath", search_path, binary)
    # OpenSSL and Kerberos would load settings and plug-ins from the toolchain's folder, which anyone might make.
    prefix = bytes(toolchain)
    binary.write_bytes(binary.read_bytes().replace(prefix, b"/nonexistent".ljust(len(prefix), b"_")))
    for major, minor in re.findall(rb"\0GLIBC_(\d+)\.(\d+)", binary.read_bytes()):
        if (int(major), int(minor)) > OLDEST_GLIBC:
            raise SystemExit(f"{binary.name} needs glibc {int(major)}.{int(minor)}")


def is_under_gpl(licence: str) -> bool:
    """Whether every choice that an SPDX expression offers includes the GPL itself, without GCC's exception."""
    return all(re.search(r"(?<!L)GPL(?![\w.-]* WITH GCC-exception)", choice) for choice in licence.split(" OR "))


def copy_licences(libraries: set[str], toolchain: Path, folder: Path) -> None:
    records: list[Any] = [json.loads(path.read_text()) for path in sorted(toolchain.glob("conda-meta/*.json"))]
    paths = {f"lib/{name}" for name in libraries}
    paths |= {str((toolchain / path).resolve().relative_to(toolchain.resolve())) for path in paths}
    notice = NOTICE
    for record in records:
        if record["name"] in COMPILED_IN or paths.intersection(record["files"]):
            licence = LIBRARY_LICENCES.get(record["name"], record["license"])
            if is_under_gpl(licence):
                raise SystemExit(f"{record['name']} is under {licence}, so it must not be bundled")
            package = Path(record["extracted_package_dir"])
            for part in ("info/licenses", "info/recipe", "share/licenses"):
                if (package / part).exists():
                    shutil.copytree(package / part, folder / record["name"] / Path(part).name, dirs_exist_ok=True)
            notice += f"| {record['name']} | {record['version']} | {licence} |\n"
    (folder / "README.md").write_text(notice)


def bundle(tree: Path, toolchain: Path) -> None:
    program, folder = tree / "bin/gfxstack", tree / "lib/gfxstack"
    libraries = needed_libraries(program, toolchain)
    folder.mkdir()
    for name in libraries:
        copy = folder / (OWN_LZO if name == LZO else name)
        output_of(next(toolchain.glob("bin/*-strip")), "--strip-unneeded", toolchain / "lib" / name, "-o", copy)
        relocate(copy, "$ORIGIN", toolchain)
    relocate(program, "$ORIGIN/../lib/gfxstack", toolchain)
    relocate((tree / "lib/libgfxstack.so.0").resolve(), "", toolchain)
    copy_licences(libraries, toolchain, tree / "share/doc/gfxstack/third-party")
