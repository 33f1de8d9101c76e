"""HIP fixtures, compiled by real clang with no ROCm installed, and LLVM's own account of them."""

import functools
import hashlib
import random
import re
import struct
import tempfile
import zlib
from pathlib import Path

from program import DEV_CACHE, tool

CLANG = "clang++-19"
PLAIN_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"

PRELUDE = """
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
#define __global__ __attribute__((global))
"""
KERNEL = "__global__ void NAME(float* x) { x[__builtin_amdgcn_workitem_id_x()] *= 3; }"


def made(argv, source=None):
    """The output of a compiler, kept between runs under a hash of all that went into it."""
    argv = [str(word) for word in argv]
    path = DEV_CACHE / "fixtures" / hashlib.sha256(repr((argv, source)).encode()).hexdigest()[:24]
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            inputs = []
            if source is not None:
                Path(scratch, "source").write_text(source)
                inputs = ["source"]
            tool(*argv, *inputs, "-o", "output", cwd=scratch)
            Path(scratch, "output").rename(path)
    return path


def compile_hip(*targets, name="scale", flags=(), kernel=KERNEL):
    """The path of an object file with one kernel."""
    arches = [f"--offload-arch={target}" for target in targets]
    argv = [CLANG, "-x", "hip", "-nogpulib", "-nogpuinc", "-O2", "-fPIC", "-c", *arches, *flags]
    return made(argv, PRELUDE + kernel.replace("NAME", name))


def compile_c(source, *flags):
    """The path of an object file."""
    return made(["clang-19", "-x", "c", "-fPIC", "-c", *flags], source)


def link(*objects, flags=("-shared",), linker="lld"):
    """The bytes of a shared library, or of a program."""
    argv = [CLANG, "-nostdlib", f"-fuse-ld={linker}", "-Wl,--unresolved-symbols=ignore-all", *objects, *flags]
    return made([*argv, dso_handle()]).read_bytes()


def dso_handle():
    return compile_c('__attribute__((visibility("hidden"))) void* __dso_handle;')


def library(*targets, compressed=False, flags=(), **options):
    """The bytes of a shared library with one bundle."""
    return link(compile_hip(*targets, flags=[*flags, *(["--offload-compress"] if compressed else [])], **options))


def bundle(*targets, compressed=False):
    """The bytes of a loose bundle."""
    flags = ["--cuda-device-only", "--gpu-bundle-output", *(["--offload-compress"] if compressed else [])]
    return compile_hip(*targets, flags=flags).read_bytes()


def code_object(target, flags=()):
    """The bytes of a bare code object."""
    return compile_hip(target, flags=["--cuda-device-only", "--no-gpu-bundle-output", *flags]).read_bytes()


def recompressed(plain, version, method="zstd"):
    """A compressed bundle in a version, or with a method, that this clang does not write."""
    if method == "zlib":
        payload = zlib.compress(plain)
    else:
        payload = tool("zstd", "-c", input=plain).encode(errors="surrogateescape")
    sizes = {
        1: struct.pack("<I", len(plain)),
        2: struct.pack("<II", 24 + len(payload), len(plain)),
        3: struct.pack("<QQ", 32 + len(payload), len(plain)),
    }[version]
    return b"CCOB" + struct.pack("<HH", version, method == "zstd") + sizes + hashlib.md5(plain).digest()[:8] + payload


def with_sections(**sections):
    """The path of an object file whose sections, less their leading dot, hold the given bytes."""
    source = "".join(
        f'__attribute__((section(".{name}"), aligned(4096), used)) static const unsigned char {name}[] = '
        f"{{{','.join(map(str, content))}}};\n"
        for name, content in sections.items()
    )
    return compile_c(source)


def section(path, name):
    """The offset and size of a section, by llvm-readelf; None if there is none."""
    row = re.search(rf" {re.escape(name)} +PROGBITS +\w+ (\w+) (\w+)", tool("llvm-readelf-19", "-SW", path))
    return row and (int(row[1], 16), int(row[2], 16))


def _bundle_length(data, start):
    if data[start : start + 4] == b"CCOB":
        return struct.unpack_from("<I" if data[start + 4] == 2 else "<Q", data, start + 8)[0]
    position, length = start + 32, 0
    for _ in range(struct.unpack_from("<Q", data, start + 24)[0]):
        offset, size, id_length = struct.unpack_from("<QQQ", data, position)
        position, length = position + 24 + id_length, max(length, offset + size)
    return length


def _for_bundler(one_bundle):
    if not one_bundle.startswith(b"CCOB\x03"):  # this bundler stops at version 2
        return one_bundle
    return tool("zstd", "-dc", "--long=30", input=one_bundle[32:]).encode(errors="surrogateescape")


@functools.cache
def _listed(one_bundle):
    with tempfile.NamedTemporaryFile() as cut:
        cut.write(_for_bundler(one_bundle))
        cut.flush()
        listing = tool("clang-offload-bundler-19", "-list", "-type=o", f"-input={cut.name}")
    return sorted(re.findall(r"(?:gfx|amdgcnspirv)\S*", listing))


def cut_bundles(path):
    """The bytes of each bundle of a host binary, or of a loose one."""
    data = Path(path).read_bytes()
    start, size = (section(path, ".hip_fatbin") or (0, 0)) if data.startswith(b"\x7fELF") else (0, len(data))
    end, bundles = start + size, []
    while found := re.compile(rb"[^\0]").search(data, start, end):
        start = found.start() + _bundle_length(data, found.start())
        bundles.append(data[found.start() : start])
    return bundles


def bundler_targets(path):
    """What clang-offload-bundler lists for each bundle of the file."""
    return [_listed(each) for each in cut_bundles(path)]


def bundler_code(one_bundle, wanted=""):
    """The hash of each code object that clang-offload-bundler extracts, of the targets that start with `wanted`."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "bundle").write_bytes(_for_bundler(one_bundle))
        bundler = ["clang-offload-bundler-19", "-type=o", "-input=bundle"]
        hashes = {}
        for entry in tool(*bundler, "-list", cwd=scratch).split():
            if (target := re.search(r"gfx\S*", entry)) and target[0].startswith(wanted):
                tool(*bundler, "-unbundle", f"-targets={entry}", "-output=code", cwd=scratch)
                hashes[target[0]] = hashlib.sha256(Path(scratch, "code").read_bytes()).hexdigest()
        return hashes


def damaged_library(*targets):
    """A library whose compressed bundle starts well, and is destroyed only towards its end."""
    numbers = random.Random(1)
    table = ",".join(str(numbers.randrange(16)) for _ in range(400_000))
    kernel = f"{KERNEL}\n__attribute__((device, used)) unsigned char table[] = {{{table}}};"
    data = bytearray(library(*targets, compressed=True, kernel=kernel))
    start = data.find(b"CCOB")
    (size,) = struct.unpack_from("<I", data, start + 8)
    data[start + size - size // 10 : start + size] = bytes(size // 10)
    return bytes(data)
