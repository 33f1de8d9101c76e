"""The images that the benchmarks read. Each is made once, under the cache folder."""

import hashlib
import io
import json
import shutil
import subprocess
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path

import debian
from measure import quoted

FOLDER = debian.CACHE / "bench"
# Each gets a layer of its own, as one `apt-get install` per line of a recipe would give.
LAYERED = ["librocblas5", "libhipblaslt1", "librocsolver0", "librocsparse1", "librccl1", "libmiopen-tests-data"]


def write_image(name: str, tar_commands: Callable[[Path], list[str]], gzip: str = "igzip -1") -> Path:
    """An OCI layout with one gzipped layer for each command that prints a tar stream. They get a scratch folder."""
    layout = FOLDER / name
    if layout.exists():
        return layout
    partial, scratch = FOLDER / "partial", FOLDER / "scratch"
    for folder in (partial, scratch):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    (partial / "blobs/sha256").mkdir(parents=True)

    def digest(path: Path) -> str:
        with path.open("rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()

    def store(media_type: str, path: Path) -> dict[str, object]:
        name, size = digest(path), path.stat().st_size
        path.rename(partial / "blobs" / name.replace(":", "/"))
        return {"mediaType": "application/vnd.oci.image." + media_type, "digest": name, "size": size}

    def document(media_type: str, content: object) -> dict[str, object]:
        (scratch / "document").write_text(json.dumps(content))
        return store(media_type, scratch / "document")

    layers, plain_digests = [], []
    for command in tar_commands(scratch):
        subprocess.run(f"{command} > layer", shell=True, cwd=scratch, check=True)
        plain_digests.append(digest(scratch / "layer"))
        subprocess.run(f"{gzip} -c < layer > layer.gz", shell=True, cwd=scratch, check=True)
        layers.append(store("layer.v1.tar+gzip", scratch / "layer.gz"))
    history = [{"created_by": f"step {number + 1}"} for number in range(len(layers))]
    rootfs = {"type": "layers", "diff_ids": plain_digests}
    config = document("config.v1+json", {"os": "linux", "architecture": "amd64", "rootfs": rootfs, "history": history})
    media_type = "application/vnd.oci.image.manifest.v1+json"
    manifest = document(
        "manifest.v1+json", {"schemaVersion": 2, "mediaType": media_type, "config": config, "layers": layers}
    )
    manifest["annotations"] = {"org.opencontainers.image.ref.name": "latest"}
    (partial / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [manifest]}))
    (partial / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')
    shutil.rmtree(scratch)
    return partial.rename(layout)


def deb_layer(suite: str, package: str, version: str) -> str:
    return quoted("dpkg-deb", "--fsys-tarfile", debian.download(suite, package, version))


def rocm7() -> Path:
    """Debian's ROCm 7 as apt installs it, above an older hipBLASLt that it overwrites."""

    def layers(scratch: Path) -> list[str]:
        root = debian.installed("rocm7")
        lists = []
        for package in LAYERED:
            (listing,) = root.glob(f"var/lib/dpkg/info/{package}[:.]*list")
            files = [f".{path}\n" for path in listing.read_text().splitlines() if (root / path[1:]).is_file()]
            lists.append(scratch / package)
            lists[-1].write_text("".join(files))
        tar = ["tar", "--create", f"--directory={root}"]
        base = quoted(*tar, "--no-wildcards", *(f"--exclude-from={path}" for path in lists), ".")
        older = deb_layer("sid", "libhipblaslt1", "7.1.1+dfsg-4")
        return [base, older, *(quoted(*tar, f"--files-from={path}") for path in lists)]

    return write_image("rocm7", layers, gzip="pigz")  # at the level that engines use


def huge_library() -> Path:
    return write_image("huge-library", lambda _: [deb_layer("bookworm", "librocsparse0", "5.3.0+dfsg-2")])


def cuda_torch() -> Path:
    return write_image("cuda-torch", lambda _: [quoted("tar", "-cC", debian.installed("unsloth"), ".")])


def debug_data() -> Path:
    def layers(scratch: Path) -> list[str]:
        (scratch / "debug.c").write_text('int f; __asm__(".section .debug_info; .fill 1 << 30, 1, 7");')
        subprocess.run(["cc", "-shared", "-fuse-ld=gold", "debug.c", "-o", "libdebug.so"], cwd=scratch, check=True)
        return ["tar -c libdebug.so"]

    return write_image("debug-data", layers)


def many_files(count: int) -> Path:
    def layers(scratch: Path) -> list[str]:
        with (scratch / "files.tar").open("wb") as archive:
            for number in range(count):
                member = tarfile.TarInfo(f"opt/venv/lib/site-packages/package{number // 100}/module_{number}.py")
                member.size = 8
                archive.write(member.tobuf() + b"import x".ljust(512, b"\0"))
            archive.write(bytes(1024))
        return ["cat files.tar"]

    return write_image(f"files-{count}", layers)


def _files_image(name: str, members: Callable[[Path], Iterator[tuple[str, bytes | str]]]) -> Path:
    """One layer of the paths that `members` yields, each with its content or, as a string, a link's target."""

    def layers(scratch: Path) -> list[str]:
        with tarfile.open(scratch / "files.tar", "w") as archive:
            for path, content in members(scratch):
                member = tarfile.TarInfo(path)
                if isinstance(content, str):
                    member.type, member.linkname = tarfile.SYMTYPE, content
                    archive.addfile(member)
                else:
                    member.size, member.mode = len(content), 0o755
                    archive.addfile(member, io.BytesIO(content))
        return ["cat files.tar"]

    return write_image(name, layers)


def _library_maker(scratch: Path) -> Callable[[int, int], bytes]:
    """Returns a function that gives libN.so, which needs HIP and libM.so, for numbers of six digits."""
    link = ["cc", "-shared", "-nostdlib", "-s", "-Wl,--no-as-needed,-z,noseparate-code,-z,norelro", "-xc", "/dev/null"]
    needs = ["libamdhip64.so.7", "libNEEDED.so"]
    for name, more in [*((each, []) for each in needs), ("libITSELF.so", ["-xnone", *needs])]:
        subprocess.run([*link, *more, f"-Wl,-soname,{name}", "-o", name], cwd=scratch, check=True)
    template = (scratch / "libITSELF.so").read_bytes()
    return lambda own, needed: template.replace(b"ITSELF", b"%06d" % own).replace(b"NEEDED", b"%06d" % needed)


def many_things(kind: str, count: int) -> Path:
    """An image with that many packages, libraries, findings (each a missing library) or symbolic links."""

    def members(scratch: Path) -> Iterator[tuple[str, bytes | str]]:
        library = _library_maker(scratch)
        yield "usr/lib/libc.so.6", library(0, 0)
        yield "usr/lib/libamdhip64.so.7", (scratch / "libamdhip64.so.7").read_bytes()
        for number in range(count):
            if kind == "packages":
                site = "opt/venv/lib/python3.12/site-packages"
                info = f"{site}/p{number}-1.0.dist-info"
                yield f"{site}/p{number}/_C.so", library(0, 0)
                yield f"{info}/RECORD", f"p{number}/_C.so,,\n".encode()
                yield f"{info}/METADATA", f"Name: p{number}\nVersion: 1.0\nRequires-Dist: p{number // 2}\n".encode()
            elif kind == "links":
                yield f"usr/lib/lib{number:06}.so", f"lib{number // 2:06}.so" if number else "libc.so.6"
            else:
                needed = number // 2 if kind == "libraries" else count + number
                yield f"usr/lib/lib{number:06}.so", library(number, needed)

    return _files_image(f"{kind}-{count}", members)


def copies_of_rocrand(count: int) -> Path:
    """`count` layers of the same real package, each in a folder of its own."""

    def layers(scratch: Path) -> list[str]:
        package = debian.download("sid", "librocrand1", "6.4.3-1")
        subprocess.run(["dpkg-deb", "--extract", package, scratch / "root"], check=True)
        return [f"tar -c --transform=s/^root/copy{number}/ root" for number in range(count)]

    return write_image(f"rocrand-{count}", layers)
