"""Small AI stacks: real linker output, laid out as wheels and ROCm lay it out."""

import hashlib
import lzma
import struct
import tempfile
from pathlib import Path

import hip
import msgpack
from program import tool

SITE = "opt/venv/lib/python3.12/site-packages"


def elf(soname="", needs=(), gpus=(), defines=(), uses=(), versions=(), flags=(), program=False, strings=()):
    """A library or program. `needs` are names, or (name, version) for a versioned symbol of that library."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        symbols, inputs = list(uses), []
        for number, need in enumerate(needs):
            name, version = need if isinstance(need, tuple) else (need, "")
            (folder / f"{number}.so").write_bytes(elf(name, versions=[version] if version else []))
            inputs.append(folder / f"{number}.so")
            symbols += [_symbol_of(version)] if version else []
        defined = [*defines, *map(_symbol_of, versions)]
        source = "".join(f".globl {name}\n{name}: ret\n" for name in defined)
        source += ".data\n" + "".join(f".quad {name}\n" for name in symbols)
        source += ".section .rodata\n.byte 0\n" + "".join(f'.asciz "{text}"\n' for text in strings) if strings else ""
        (folder / "code.s").write_text(source)
        tool("as", "code.s", "-o", "code.o", cwd=folder)
        (folder / "map").write_text(
            "".join(f"{name} {{ {_symbol_of(name)}; }};" for name in versions) or "{ global: *; };"
        )
        kind = ["-pie", "-e0", "--dynamic-linker=/lib64/ld-linux-x86-64.so.2"] if program else ["-shared"]
        objects = [hip.compile_hip(*gpus), hip.dso_handle()] if gpus else []
        options = ["-z", "noexecstack", "--version-script=map", "--unresolved-symbols=ignore-all", *flags]
        options += [f"-soname={soname}"] if soname else []
        tool("ld", *kind, *options, "code.o", *objects, *inputs, "-o", "output", cwd=folder)
        return (folder / "output").read_bytes()


def _symbol_of(version):
    return "new_in_" + version.replace(".", "_")


def runpath(path):
    return ["--enable-new-dtags", f"-rpath={path}"]


def rpath(path):
    return ["--disable-new-dtags", f"-rpath={path}"]


def base(glibc="2.39"):
    """What makes a tree a root."""
    return {
        "lib64/ld-linux-x86-64.so.2": elf("ld-linux-x86-64.so.2"),
        "usr/lib/x86_64-linux-gnu/libc.so.6": elf("libc.so.6", versions=[f"GLIBC_{glibc}"]),
    }


def wheel(name, version, files=None, requires=(), site=SITE):
    """An installed distribution, with a true RECORD."""
    files = files or {}
    folder = f"{site}/{name.replace('-', '_')}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    record = "".join(f"{path},sha256={hashlib.sha256(data).hexdigest()},{len(data)}\n" for path, data in files.items())
    return {
        **{f"{site}/{path}": data for path, data in files.items()},
        f"{folder}/METADATA": (metadata + "".join(f"Requires-Dist: {each}\n" for each in requires)).encode(),
        f"{folder}/RECORD": record.encode(),
    }


def torch(version="2.9.1+rocm6.4", hip_version="6.4.43484", cuda=None, requires=(), site=SITE, paths=rpath):
    """A stand-in for torch: no ROCm build of it can be had from a package registry."""
    text = f"__version__ = {version!r}\ncuda: Optional[str] = {cuda!r}\nhip: Optional[str] = {hip_version!r}\n"
    files = {"torch/__init__.py": b"", "torch/version.py": text.encode()}
    if hip_version:
        own = paths("$ORIGIN")
        files |= {
            "torch/lib/libamdhip64.so": elf("libamdhip64.so"),
            "torch/lib/libc10.so": elf("libc10.so", defines=["_ZN3c106Device3newEv"]),
            "torch/lib/libtorch_hip.so": elf("libtorch_hip.so", ["libamdhip64.so"], ["gfx942"], flags=own),
            "torch/lib/libtorch_python.so": elf("libtorch_python.so", ["libtorch_hip.so", "libc10.so"], flags=own),
        }
    return wheel("torch", version, files, requires, site)


def triton(name="pytorch-triton-rocm", version="3.5.1", backend="amd"):
    files = {
        "triton/__init__.py": f'"""isort:skip_file"""\n__version__ = \'{version}\'\n'.encode(),
        f"triton/backends/{backend}/compiler.py": b"",
    }
    return wheel(name, version, files)


def tensile(folder, gpu, shards=("Type_HH",)):
    """A lazy master with its shards."""
    names = [f"TensileLibrary_{shard}" + ("" if shard.endswith("fallback") else f"_{gpu}") for shard in shards]
    rows = [{"library": {"type": "Placeholder", "value": name}} for name in names]
    files = {f"{folder}/TensileLibrary_lazy_{gpu}.dat": msgpack.packb({"library": {"type": "Problem", "rows": rows}})}
    for name in names:
        files[f"{folder}/{name}.dat"] = msgpack.packb({})
        files[f"{folder}/{name}" + (f"_{gpu}.hsaco" if name.endswith("fallback") else ".co")] = hip.code_object(gpu)
    return files


def aks2(*gpus):
    names = [f"attn_fwd-Sig-F__^fp16--Arch_{gpu}\0".encode() for gpu in gpus]
    directory = b"".join(struct.pack("<5I", 0, 256, 0, 1, len(name)) + name for name in names)
    return (
        b"AKS2" + struct.pack("<3I", len(directory) + 1, len(names), len(directory)) + lzma.compress(directory + b"x")
    )
