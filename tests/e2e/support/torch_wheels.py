"""Stand-ins for the torch family as each index publishes it: its names, requirements and layout, with real HIP code."""

import functools
import struct

import hip
import images
import msgpack
import stacks
from indexes import sdist, wheel

TAG = "py3-none-manylinux_2_28_x86_64"
AMD_TAG = "py3-none-linux_x86_64"
ON_LINUX = 'platform_system == "Linux"'
HIP_RUNTIME = "libamdhip64.so.7"
HIP_OF_RELEASE = {"10.0": "7.15", "10.1": "7.16", "10.2": "7.17"}

# From torch 2.11 and torchvision 0.26.
TORCH_REQUIRES = [
    "filelock",
    "typing-extensions>=4.10.0",
    "setuptools<82",
    "sympy>=1.13.3",
    "networkx>=2.5.1",
    "jinja2",
    "fsspec>=0.8.5",
    'optree>=0.13.0; extra == "optree"',
    'opt-einsum>=3.3; extra == "opt-einsum"',
    'pyyaml; extra == "pyyaml"',
]
VISION_REQUIRES = ["numpy", "pillow!=8.3.*,>=5.3.0", 'gdown>=4.7.3; extra == "gdown"', 'scipy; extra == "scipy"']
# By torch's release, or else its series.
TRITON = {
    "2.4": "3.0.0",
    "2.5": "3.1.0",
    "2.6": "3.2.0",
    "2.7.0": "3.3.0",
    "2.7": "3.3.1",
    "2.8": "3.4.0",
    "2.9.0": "3.5.0",
    "2.9": "3.5.1",
    "2.10": "3.6.0",
    "2.11": "3.6.0",
    "2.12": "3.7.1",
    "2.15": "3.9.0",
    "2.13": "3.7.1",
    "2.14": "3.8.0",
}
# GPUs that share AOTriton's kernels: by their prefix, its folder and the device wheel that holds that.
SHARDS = {"gfx11": ("gfx11xx", "gfx11"), "gfx120": ("gfx120x", "gfx12-0")}
AOTRITON_GPUS = ("gfx90a", "gfx942", "gfx950", *SHARDS)

ROCM_SDK = '''\
"""The rocm-sdk command."""

import sys
import tarfile
from pathlib import Path

SITE = Path(__file__).parents[1]


def devel_root():
    """The first call unpacks it, and deletes the archive."""
    if not (SITE / "rocm_sdk_devel").exists():
        sys.exit("ERROR: rocm[devel] is not installed")
    packed = SITE / "rocm_sdk_devel/_devel.tar"
    if packed.exists():
        (record,) = SITE.glob("rocm_sdk_devel-*.dist-info/RECORD")
        rows = [row for row in record.read_text().splitlines() if packed.name not in row]
        with tarfile.open(packed) as archive:
            archive.extractall(SITE, **({"filter": "tar"} if hasattr(tarfile, "tar_filter") else {}))
            rows += [name + ",," for name in archive.getnames()]
        record.write_text("\\n".join(rows) + "\\n")
        packed.unlink()
    return SITE / "_rocm_sdk_devel"


def main():
    folders = {"path --root": "", "path --bin": "bin", "path --cmake": "lib/cmake"}
    command = " ".join(sys.argv[1:])
    if command == "init":
        print("Unpacked", devel_root())
    elif command in folders:
        print(devel_root() / folders[command])
    else:
        sys.exit("usage: rocm-sdk init | path --root | path --bin | path --cmake")


if __name__ == "__main__":
    main()
'''


def _numbers(version):
    return tuple(map(int, version.split(".")))


def triton_for(torch):
    return TRITON.get(torch) or TRITON[torch.rsplit(".", 1)[0]]


def vision_for(torch):
    _, minor, patch = _numbers(torch)
    return f"0.{minor + 15}.{patch}"


def audio_for(torch):
    """Its releases stopped following torch's at 2.11."""
    return min(torch, "2.11.0", key=_numbers)


def _unique(wheels):
    return list({each.filename: each for each in wheels}.values())


@functools.cache
def _elf(soname, needs=(), gpus=(), path="$ORIGIN"):
    return stacks.elf(soname, needs, gpus, flags=stacks.rpath(path))


def _with_kernels(place, gpus, pack=None, needs=(HIP_RUNTIME,), path="$ORIGIN"):
    """A library at `place` in its package. With `pack`, it holds no code and refers to that group of kpack archives."""
    soname = place.rsplit("/", 1)[-1]
    if not pack:
        return _elf(soname, needs, tuple(gpus), path)
    search = "../" * place.count("/") + f".kpack/{pack}_@GFXARCH@.kpack"
    marker = msgpack.packb({"kernel_name": place, "kpack_search_paths": [search]})
    sections = hip.with_sections(rocm_kpack_ref=marker, hipFatBinSegment=b"HIPK" + struct.pack("<IQQ", 1, 0, 0))
    return stacks.elf(soname, needs, flags=[*stacks.rpath(path), sections])


def _kpack(package, pack, place, gpu):
    code = hip.code_object(gpu)
    toc = {f"{place}#0": {gpu: {"type": "hsaco", "ordinal": 0, "original_size": len(code)}}}
    table = msgpack.packb({"format_version": 1, "compression_scheme": "none", "gfx_arches": [gpu], "toc": toc})
    header = (b"KPAK" + struct.pack("<IQ", 1, 64 + len(code))).ljust(64, b"\0")
    return {f"{package}/.kpack/{pack}_{gpu}.kpack": header + code + table}


def _tensile(package, gpus):
    folder = f"{package}/lib/rocblas/library"
    return {path: data for gpu in gpus for path, data in stacks.tensile(folder, gpu).items()}


def _shard(gpu):
    return next((shard for prefix, shard in SHARDS.items() if gpu.startswith(prefix)), (gpu, gpu))


def _aotriton_images(gpus):
    folders = {}
    for gpu in gpus:
        if gpu.startswith(AOTRITON_GPUS):
            folders.setdefault(_shard(gpu)[0], []).append(gpu)
    return {
        f"torch/lib/aotriton.images/amd-{folder}/flash/attn_fwd/fp16_{folder}.aks2": stacks.aks2(*members)
        for folder, members in folders.items()
    }


def _torch_modules(version, rocm=None, cuda=None, start=""):
    series = rocm and ".".join(rocm.split(".")[:2])
    hip_version = rocm and f"{HIP_OF_RELEASE.get(series, series)}.26015"
    return {
        "torch/__init__.py": f"{start}from . import cuda, version\nfrom .version import __version__\n",
        "torch/cuda/__init__.py": "def is_available():\n    return False\n",
        "torch/version.py": (
            f"from typing import Optional\n\n__version__ = {version!r}\n"
            f"cuda: Optional[str] = {cuda!r}\nhip: Optional[str] = {hip_version!r}\n"
        ),
    }


def _torch_libraries(gpus, runtime, blas, pack=None):
    return {
        "torch/lib/libc10.so": _elf("libc10.so"),
        "torch/lib/libaotriton_v2.so": _elf("libaotriton_v2.so", (runtime,)),
        "torch/lib/libtorch_hip.so": _with_kernels(
            "lib/libtorch_hip.so", gpus, pack, (runtime, blas, "libaotriton_v2.so", "libc10.so")
        ),
        "torch/lib/libtorch_python.so": _elf("libtorch_python.so", ("libtorch_hip.so", "libc10.so")),
    }


def _companion_modules(name, version):
    return {
        f"{name}/__init__.py": "import torch\n\nfrom .version import __version__\n",
        f"{name}/version.py": f"__version__ = {version!r}\n",
    }


def _vision_files(version, gpus, runtime, pack=None):
    operators = _with_kernels("_C.so", gpus, pack, (runtime, "libc10.so", "libtorch_hip.so"))
    return _companion_modules("torchvision", version) | {"torchvision/_C.so": operators}


def _audio(torch, local, requires, tag):
    version = audio_for(torch) + local
    return wheel("torchaudio", version, _companion_modules("torchaudio", version), requires, tag)


def _upstream_audio(torch, local=""):
    """From 2.11.0 it does not name torch at all."""
    return _audio(torch, local, [f"torch=={torch}"] if _numbers(torch) < (2, 11) else [], TAG)


def _triton(name, version, backends=("amd",), tag=TAG):
    files = {"triton/__init__.py": f"__version__ = {version.split('+')[0]!r}\n"}
    files["triton/backends/__init__.py"] = f"backends = dict.fromkeys({backends!r})\n"
    return wheel(name, version, files | {f"triton/backends/{each}/compiler.py": "" for each in backends}, tag=tag)


def _cuda_triton(torch):
    """The general index's has both backends."""
    return _triton("triton", triton_for(torch), ("nvidia", "amd"))


def _third_party(dependencies):
    """The further requirements of torch, and of torchvision."""
    return (TORCH_REQUIRES, VISION_REQUIRES) if dependencies else ([], [])


def _hipblas(gpus, runtime):
    """As the real torch has them: under plain names, and loaded before bitsandbytes asks for their sonames."""
    files = {
        "torch/lib/libhipblas.so": _elf("libhipblas.so.3", (runtime,)),
        "torch/lib/libhipblaslt.so": _elf("libhipblaslt.so.1", (runtime,), tuple(gpus)),
        "torch/lib/libtorch_global_deps.so": _elf("libtorch_global_deps.so", ("libhipblas.so", "libhipblaslt.so")),
    }
    return files | {path.replace("rocblas", "hipblaslt"): data for path, data in _tensile("torch", gpus).items()}


def pytorch_org(gpus, versions=("2.11.0", "2.12.1"), rocm="7.2", dependencies=True):
    """download.pytorch.org/whl/rocmX.Y, whose torch bundles ROCm. It also has CUDA's triton and an old requests."""
    local, runtime = f"+rocm{rocm}", "libamdhip64.so"
    triton = "triton-rocm" if _numbers(rocm) >= (7,) else "pytorch-triton-rocm"
    for_torch, for_vision = _third_party(dependencies)
    libraries = _torch_libraries(gpus, runtime, "librocblas.so") | _aotriton_images(gpus) | _tensile("torch", gpus)
    libraries |= _hipblas(gpus, runtime) | {f"torch/lib/{runtime}": _elf(runtime)}
    libraries["torch/lib/librocblas.so"] = _with_kernels("lib/librocblas.so", gpus, needs=(runtime,))
    wheels = [wheel("requests", "2.28.1")]
    for torch in versions:
        vision = vision_for(torch) + local
        requires = [*for_torch, f"{triton}=={triton_for(torch)}; {ON_LINUX}"]
        wheels += [
            wheel("torch", torch + local, _torch_modules(torch + local, rocm) | libraries, requires, TAG),
            wheel("torchvision", vision, _vision_files(vision, gpus, runtime), [f"torch=={torch}", *for_vision], TAG),
            _upstream_audio(torch, local),
            _triton(triton, triton_for(torch)),
            _cuda_triton(torch),
        ]
    return _unique(wheels)


def _rocm_sdk(rocm, libraries, gpus, dependencies, pack=None):
    """`rocm` and what its extras bring, less the device wheels. `libraries` is the name of that distribution."""
    package = "_" + libraries.replace("-", "_")
    extras = [("libraries", libraries), ("devel", "rocm-sdk-devel")]
    if pack:
        extras += [(f"device-{key}", f"rocm-sdk-device-{gpu}") for gpu in gpus for key in (gpu, "all")]
    # In 7.13 and 7.14 it does require itself.
    requires = [f"rocm=={rocm}", f"rocm-sdk-core=={rocm}"]
    requires += [f'{name}=={rocm}; extra == "{extra}"' for extra, name in extras]
    module = f"__version__ = {rocm!r}\n"
    core = {
        "rocm_sdk_core/__init__.py": module,
        "_rocm_sdk_core/__init__.py": "",
        "_rocm_sdk_core/.info/version": f"{rocm}\n",
        f"_rocm_sdk_core/lib/{HIP_RUNTIME}": _elf(HIP_RUNTIME),
    }
    blas = _with_kernels("lib/librocblas.so.5", gpus, pack, path="$ORIGIN:$ORIGIN/../../_rocm_sdk_core/lib")
    math = {f"{package}/__init__.py": "", f"{package}/lib/librocblas.so.5": blas} | _tensile(
        package, [] if pack else gpus
    )
    devel = {
        "_rocm_sdk_devel/__init__.py": b"",
        "_rocm_sdk_devel/include/hip/hip_runtime.h": b"",
        "_rocm_sdk_devel/lib/libamdhip64.so": images.Symlink(f"../../_rocm_sdk_core/lib/{HIP_RUNTIME}"),
    }
    packed = {"rocm_sdk_devel/__init__.py": module, "rocm_sdk_devel/_devel.tar": images.tar(devel)}
    return [
        sdist(
            "rocm",
            rocm,
            {"rocm_sdk/__init__.py": module, "rocm_sdk/__main__.py": ROCM_SDK},
            requires,
            scripts={"rocm-sdk": "rocm_sdk.__main__:main"},
            build_requires=["setuptools>=70.2.0"] if dependencies else [],
            dynamic=True,
        ),
        wheel("rocm-sdk-core", rocm, core, tag=AMD_TAG),
        wheel(libraries, rocm, math, tag=AMD_TAG),
        wheel("rocm-sdk-devel", rocm, packed, tag=AMD_TAG),
    ]


def _amd_torch(torch, rocm, files, requires):
    """With its Triton. No search path leads to ROCm's libraries: the real one's import loads them first, by path."""
    version = f"{torch}+rocm{rocm}"
    triton = triton_for(torch) + ("+git0123abcd." if _numbers(torch) >= (2, 12) else "+") + f"rocm{rocm}"
    modules = _torch_modules(version, rocm, start="from . import _rocm_init\n")
    modules["torch/_rocm_init.py"] = "import rocm_sdk\n"
    requires = [f"rocm[libraries]=={rocm}", f"triton=={triton}", *requires]
    return [wheel("torch", version, modules | files, requires, AMD_TAG), _triton("triton", triton, tag=AMD_TAG)]


def _amd_companions(torch, rocm, gpus, for_vision, pack=None):
    """Neither says which torch it was built for."""
    vision = f"{vision_for(torch)}+rocm{rocm}"
    return [
        wheel("torchvision", vision, _vision_files(vision, gpus, HIP_RUNTIME, pack), ["torch", *for_vision], AMD_TAG),
        _audio(torch, f"+rocm{rocm}", ["torch"], AMD_TAG),
    ]


def amd_family(leaf, gpus, versions=("2.10.0", "2.11.0"), rocm="7.13.0", ahead=("2.12.0",), dependencies=True):
    """repo.amd.com/rocm/whl/LEAF. For the torch releases in `ahead` it has only the companions."""
    for_torch, for_vision = _third_party(dependencies)
    libraries = _torch_libraries(gpus, HIP_RUNTIME, "librocblas.so.5") | _aotriton_images(gpus)
    wheels = _rocm_sdk(rocm, f"rocm-sdk-libraries-{leaf}", gpus, dependencies)
    for torch in versions:
        wheels += _amd_torch(torch, rocm, libraries, for_torch)
    for torch in (*versions, *ahead):
        wheels += _amd_companions(torch, rocm, gpus, for_vision)
    return _unique(wheels)


def _device_wheels(host, version, rocm, place, gpus):
    """The wheels with the GPU code of torch or torchvision, and the requirements by which that finds them."""
    files, requires = {}, []
    for gpu in gpus:
        files[gpu] = _kpack(host, host, place, gpu)
        keys = [gpu]
        if host == "torch":
            keys.append(shard := _shard(gpu)[1])
            files[shard] = files.get(shard, {}) | _aotriton_images([each for each in gpus if _shard(each)[1] == shard])
        for extra in (gpu, "all"):
            requires += [f'amd-{host}-device-{key} == {version}; extra == "device-{extra}"' for key in keys]
    wheels = []
    for key, content in files.items():
        needs = [f"{host} == {version}", *([f"rocm-sdk-device-{key} == {rocm}"] if key in gpus else [])]
        wheels.append(wheel(f"amd-{host}-device-{key}", version, content, needs, AMD_TAG))
    return wheels, ["rocm-bootstrap", *dict.fromkeys(requires)]


def amd_multi_arch(gpus, releases=None, dependencies=True):
    """repo.amd.com/rocm/whl-multi-arch. `releases` maps each ROCm release to its torch releases."""
    releases = releases or {"7.13.0": ("2.10.0", "2.11.0"), "7.14.0": ("2.11.0", "2.12.0")}
    for_torch, for_vision = _third_party(dependencies)
    libraries = _torch_libraries(gpus, HIP_RUNTIME, "librocblas.so.5", "torch")
    wheels = [wheel("rocm-bootstrap", "0.1.0")]
    for rocm, versions in releases.items():
        wheels += _rocm_sdk(rocm, "rocm-sdk-libraries", gpus, dependencies, "blas_lib")
        for gpu in gpus:
            package = "_rocm_sdk_libraries"
            files = _kpack(package, "blas_lib", "lib/librocblas.so.5", gpu) | _tensile(package, [gpu])
            wheels.append(wheel(f"rocm-sdk-device-{gpu}", rocm, files, [f"rocm-sdk-libraries=={rocm}"], AMD_TAG))
        for torch in versions:
            devices, extras = _device_wheels("torch", f"{torch}+rocm{rocm}", rocm, "lib/libtorch_hip.so", gpus)
            wheels += devices + _amd_torch(torch, rocm, libraries, [*for_torch, *extras])
            devices, extras = _device_wheels("torchvision", f"{vision_for(torch)}+rocm{rocm}", rocm, "_C.so", gpus)
            wheels += devices + _amd_companions(torch, rocm, gpus, [*for_vision, *extras], "torchvision")
    return _unique(wheels)


def cuda_family(version="2.13.0", dependencies=True):
    """What the general index has under the same names."""
    nvidia = {
        "cuda-bindings": "13.0.3",
        "nvidia-cublas": "13.1.1.3",
        "nvidia-cudnn-cu13": "9.20.0.48",
        "nvidia-nccl-cu13": "2.29.7",
    }
    for_torch, for_vision = _third_party(dependencies)
    pins = [f"{name}=={pin}; {ON_LINUX}" for name, pin in (nvidia | {"triton": triton_for(version)}).items()]
    vision = vision_for(version)
    return [
        wheel("torch", version, _torch_modules(f"{version}+cu130", cuda="13.0"), [*for_torch, *pins], TAG),
        wheel(
            "torchvision", vision, _companion_modules("torchvision", vision), [f"torch=={version}", *for_vision], TAG
        ),
        _upstream_audio(version),
        _cuda_triton(version),
        *(wheel(name, pin, tag=TAG) for name, pin in nvidia.items()),
    ]


def third_party():
    """Empty stand-ins for what `dependencies` asks of a general index, and a requests newer than pytorch_org's."""
    versions = {
        "filelock": "3.20.3",
        "fsspec": "2026.1.0",
        "Jinja2": "3.1.6",
        "networkx": "3.4.2",
        "numpy": "2.2.6",
        "pillow": "12.1.0",
        "requests": "2.32.5",
        "setuptools": "80.9.0",
        "sympy": "1.14.0",
        "typing_extensions": "4.15.0",
    }
    return [wheel(name, version) for name, version in versions.items()]
