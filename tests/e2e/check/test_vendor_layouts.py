"""Layouts of vendors' images, made after their build files. Each is healthy, and its twin lacks code that is needed."""

import hip
import msgpack
import pytest
from images import HardLink, Symlink
from kpacks import kpack_archive
from reports import only, verdicts
from stacks import SITE, aks2, base, elf, rpath, tensile, wheel

OWN = rpath("$ORIGIN")
RADEON = "gfx1151"


def torch_with(gpus, files, hip_version="7.13.1", needs=(), own_hip=True):
    names = [path.removeprefix("torch/lib/") for path in files if path.count("/") == 2 and ".so" in path]
    own = {
        "torch/__init__.py": b"",
        "torch/version.py": f"__version__ = '2.12.0'\nhip = '{hip_version}'\n".encode(),
        "torch/lib/libtorch_hip.so": elf("libtorch_hip.so", ["libamdhip64.so.7", *names, *needs], gpus, flags=OWN),
        **({"torch/lib/libamdhip64.so.7": elf("libamdhip64.so.7")} if own_hip else {}),
    }
    return base() | wheel("torch", "2.12.0", own | files)


def rocshmem(gpus):
    return torch_with(gpus, {"torch/lib/libtorch_rocshmem.so": elf("libtorch_rocshmem.so", gpus=["gfx942"])})


def rccl(gpus):
    return torch_with(gpus, {"torch/lib/librccl.so": elf("librccl.so", gpus=["gfx942"])})


def aotriton(gpus):
    pack = {"torch/lib/aotriton.images/amd-gfx942/flash/a.aks2": aks2("gfx942")}
    return torch_with(gpus, {"torch/lib/libaotriton_v2.so": elf("libaotriton_v2.so"), **pack})


def comfy_kitchen(gpus):
    files = {"comfy_kitchen/backends/hip/_C.abi3.so": elf(needs=["libamdhip64.so.7"], gpus=["gfx1100"])}
    return torch_with(gpus, {}) | wheel("comfy-kitchen", "0.2.44", files)


def aiter(gpus):
    files = {
        "aiter/jit/core.py": b"",
        "aiter/jit/module_norm.so": elf(gpus=["gfx942"]),
        "aiter/ops/triton/configs/gemm/aot/fp4/kernel.hsaco": hip.code_object("gfx90a"),
        "aiter_meta/hsa/gfx942/norm.co": hip.code_object("gfx942"),
    }
    return torch_with(gpus, {}) | wheel("amd-aiter", "0.1.7", files)


def ollama(gpus):
    top, folder = "usr/lib/ollama", "usr/lib/ollama/rocm_v7_2"
    needs = ["libggml-base.so.0", "librocblas.so.5"]
    return base() | {
        f"{top}/libggml-base.so.0": elf("libggml-base.so.0"),
        f"{folder}/libggml-hip.so": elf("libggml-hip.so", needs, [RADEON], flags=OWN),
        f"{folder}/librocblas.so.5": elf("librocblas.so.5", ["libamdhip64.so.7", "libhipblaslt.so.1"], gpus, flags=OWN),
        f"{folder}/libhipblaslt.so.1": elf("libhipblaslt.so.1", gpus=["gfx942"]),
        f"{folder}/libamdhip64.so.7": elf("libamdhip64.so.7"),
        **tensile(f"{folder}/rocblas/library", gpus[0]),
    }


def split_library(name, key):
    marker = {"kernel_name": key, "kpack_search_paths": [f"../.kpack/{name}_@GFXARCH@.kpack"]}
    sections = hip.with_sections(rocm_kpack_ref=msgpack.packb(marker), hipFatBinSegment=b"HIPK\1" + bytes(19))
    return hip.link(sections, flags=["-shared", f"-Wl,-soname={key.removeprefix('lib/')}"])


def sdk_wheels_over_a_system_rocm(gpus):
    """`rocm-sdk init` ran before the device wheels were installed, so its hard links have no archives beside them."""
    library, key = "_rocm_sdk_libraries/lib/librocrand.so.1", "lib/librocrand.so.1"
    files = torch_with([RADEON], {}, "7.16.0", needs=["librocrand.so.1"], own_hip=False)
    files |= wheel("rocm-sdk-core", "10.1.0", {"_rocm_sdk_core/lib/libamdhip64.so.7": elf("libamdhip64.so.7")})
    files |= wheel("rocm-sdk-libraries", "10.1.0", {library: split_library("rand", key)})
    return files | {
        f"{SITE}/_rocm_sdk_devel/lib/librocrand.so.1": HardLink(f"{SITE}/{library}"),
        f"{SITE}/_rocm_sdk_libraries/.kpack/rand_{gpus[0]}.kpack": kpack_archive(gpus[0], [0], key),
        "usr/lib/x86_64-linux-gnu/libamdhip64.so.7": elf("libamdhip64.so.7"),
        "usr/lib/x86_64-linux-gnu/librocrand.so.1": elf("librocrand.so.1", gpus=["gfx908"]),
    }


@pytest.mark.parametrize(
    ("make", "feature"),
    [
        (rocshmem, "torch's symmetric memory"),
        (rccl, "jobs that span several GPUs"),
        (aotriton, "flash and memory-efficient attention"),
        (comfy_kitchen, "ComfyUI's fastest kernels"),
        (aiter, None),
        (ollama, None),
        (sdk_wheels_over_a_system_rocm, None),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_healthy_layout_has_no_error_and_its_twin_does(judge, make, feature):
    found = judge(make([RADEON]), gpu=RADEON)
    assert [(line[:7], line.rpartition("this affects only ")[2]) for line in found] == [("warning", feature)] * bool(
        feature
    )
    assert verdicts(judge.report) == {RADEON: "partial" if feature else "covered"}

    assert any(line.startswith("error[missing-gpu-code]") for line in judge(make(["gfx942"]), gpu=RADEON))
    assert verdicts(judge.report) == {RADEON: "missing"}


def test_rccl_is_needed_on_a_card_of_which_a_machine_can_have_several(judge):
    (problem,) = judge(rccl(["gfx1100"]), gpu="gfx1100")
    assert problem.startswith("error[missing-gpu-code]")


def test_the_device_wheels_of_the_sdk_are_extras_of_rocm(judge):
    judge(sdk_wheels_over_a_system_rocm(["gfx942"]), gpu=RADEON)
    assert "`rocm[device-gfx1151]`" in only(judge.report, "missing-gpu-code")["help"]


@pytest.mark.parametrize(("version", "keeps_variants", "errors"), [("7.14", 1, 1), ("7.14", 0, 0), ("7.16", 1, 0)])
def test_the_xnack_archives_of_torch_hide_its_code_only_from_an_old_loader(judge, version, keeps_variants, errors):
    torch_key, shmem_key = "lib/libtorch_hip.so", "lib/libtorch_rocshmem.so"
    files = {
        "torch/lib/libtorch_hip.so": split_library("torch", torch_key),
        "torch/lib/libtorch_rocshmem.so": split_library("torch", shmem_key),
        "torch/.kpack/torch_gfx90a.kpack": kpack_archive("gfx90a", [0], torch_key),
    }
    if keeps_variants:
        files["torch/.kpack/torch_gfx90a:xnack-.kpack"] = kpack_archive("gfx90a:xnack-", [0], shmem_key)
    found = judge(torch_with([], files, version), gpu="gfx90a")
    assert sum(line.startswith("error") for line in found) == errors


def test_a_report_names_rocms_release_and_not_hips_version(judge):
    files = torch_with([RADEON], {}, "7.15.1", own_hip=False)
    files["usr/lib/x86_64-linux-gnu/libamdhip64.so.7.17.1"] = elf("libamdhip64.so.7")
    files["usr/lib/x86_64-linux-gnu/libamdhip64.so.7"] = Symlink("libamdhip64.so.7.17.1")
    (problem,) = judge(files, gpu=RADEON)
    assert "was built for ROCm 10.0, but would load" in problem
    assert problem.endswith("of 10.2")


def test_a_plug_in_gets_the_libraries_that_its_host_has_loaded(judge):
    files = base() | {
        "opt/app/libbase.so": elf("libbase.so"),
        "opt/app/backends/libhip.so": elf("libhip.so", ["libbase.so"], ["gfx942"]),
    }
    assert judge(files | {"opt/app/server": elf(needs=["libbase.so"], flags=OWN, program=True)}) == []
    assert len(judge(files)) == 1


@pytest.mark.parametrize(
    ("name", "has_other_way", "start", "end"),
    [
        ("openmm-hip-7", False, "error", "ROCm 6"),
        ("openmm", False, "warning", "this affects only openmm's use of AMD GPUs"),
        ("openmm-hip-7", True, "warning", "this affects only that plug-in"),
    ],
)
def test_a_plug_in_is_needed_if_it_is_the_only_way_of_a_package_for_rocm(judge, name, has_other_way, start, end):
    files = {"openmm/plugins/libHIP.so": elf(needs=["libamdhip64.so.7", "libhiprtc.so.7"])}
    files |= {"openmm/_C.so": elf(gpus=["gfx942"])} if has_other_way else {}
    (problem,) = judge(base() | wheel(name, "8", files) | {"usr/lib/libamdhip64.so.6": elf("libamdhip64.so.6")})
    assert problem.startswith(f"{start}[library-not-found]")
    assert problem.replace(", and also lacks libhiprtc.so.7", "").endswith(end)
