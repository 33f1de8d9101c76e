"""Faults from public bug reports, each beside its healthy twin. The files are real linker output."""

import images
import pytest
from images import Symlink
from program import SHARED
from reports import only, problems, verdicts
from stacks import SITE, base, elf, rpath, runpath, torch, wheel

LIB = "usr/lib/x86_64-linux-gnu"
HIP = {f"{LIB}/libamdhip64.so.7": elf("libamdhip64.so.7")}
OWN = rpath("$ORIGIN")


def torch_needing(*names, uses=(), files=None):
    """A torch that is linked to more libraries than its own HIP."""
    library = elf("libtorch_hip.so", ["libamdhip64.so", *names], ["gfx942"], uses=uses, flags=OWN)
    own = {path.removeprefix(f"{SITE}/"): data for path, data in torch().items() if ".dist-info" not in path}
    return base() | wheel("torch", "2.9.1+rocm6.4", own | {"torch/lib/libtorch_hip.so": library} | (files or {}))


def old_rccl(healthy):  # microsoft/superbenchmark, pull request 476
    rccl = elf("librccl.so.1", defines=["ncclAllReduce", *["ncclGetLastError"] * healthy])
    return torch_needing("librccl.so.1", uses=["ncclAllReduce", "ncclGetLastError"]) | {f"{LIB}/librccl.so.1": rccl}


def no_roctx(healthy):  # YanWenKun/ComfyUI-Docker, issue 154
    return torch_needing("libroctx64.so.4") | ({f"{LIB}/libroctx64.so.4": elf("libroctx64.so.4")} if healthy else {})


def no_hipfft(healthy):  # cupy/cupy, pull request 7797
    files = {"cupy/cufft.cpython-312-x86_64-linux-gnu.so": elf(needs=["libhipfft.so.0"], gpus=["gfx942"])}
    folder = LIB if healthy else "opt/rocm/lib"
    return base() | HIP | wheel("cupy-rocm", "13", files) | {f"{folder}/libhipfft.so.0": elf("libhipfft.so.0")}


def miopen_without_ck(healthy):  # ROCm/rocm-libraries, issue 4547
    symbol = "_ZN2ck16tensor_operation3addEv"
    miopen = elf("libMIOpen.so.1", defines=[symbol] * healthy, uses=[symbol])
    headers = {"usr/include/c++/12/limits": b"", "usr/include/rocrand_xorwow.h": b""}
    return torch_needing("libMIOpen.so.1") | {f"{LIB}/libMIOpen.so.1": miopen} | headers


def extension_with_cuda_only_function(healthy):  # vllm-project/vllm, issue 17388
    symbol = "_Z18cutlass_mla_decodev"
    extension = elf(needs=["libc10.so"], gpus=["gfx942"], defines=[symbol] * healthy, uses=[symbol])
    return torch_needing() | wheel("vllm", "0.8.5", {"vllm/_C.abi3.so": extension})


def linked_without_boost(healthy):  # ROCm/MIVisionX, issue 1015
    symbol, boost = "_ZN5boost10filesystem6detail11dir_itr_impD1Ev", "libboost_filesystem.so.1"
    extension = {"rocal.cpython-312-x86_64-linux-gnu.so": elf(needs=["libamd_rpp.so"])}
    rpp = elf("libamd_rpp.so", [boost] * healthy, ["gfx942"], uses=[symbol])
    libraries = {f"{LIB}/libamd_rpp.so": rpp, f"{LIB}/{boost}": elf(boost, defines=[symbol])}
    return base() | HIP | wheel("rocal", "1", extension) | libraries


def runner_without_libelf(healthy):  # ollama/ollama, issue 7279
    return base() | {
        "usr/lib/ollama/runners/rocm/server": elf(needs=["libggml_rocm.so"], program=True),
        "usr/lib/ollama/libggml_rocm.so": elf("libggml_rocm.so", ["libamdhip64.so.6"], ["gfx942"]),
        "usr/lib/ollama/libamdhip64.so.6": elf("libamdhip64.so.6", ["libelf.so.1"]),
        **({f"{LIB}/libelf.so.1": elf("libelf.so.1")} if healthy else {}),
    }


def smi_without_plain_libdrm(healthy):  # gpustack/gpustack, issue 4962
    return torch_needing() | {
        f"{LIB}/libamd_smi.so.26": elf("libamd_smi.so.26", strings=["libdrm_amdgpu.so"]),
        f"{LIB}/libdrm_amdgpu.so.1": elf("libdrm_amdgpu.so.1"),
        **({f"{LIB}/libdrm_amdgpu.so": Symlink("libdrm_amdgpu.so.1")} if healthy else {}),
    }


def server_without_search_path(healthy):  # ggml-org/llama.cpp, issue 23550
    server = elf(needs=["libllama.so.0"], flags=OWN if healthy else (), program=True)
    return base() | HIP | {"app/server": server, "app/libllama.so.0": elf("libllama.so.0", gpus=["gfx942"])}


def rocshmem_without_plain_libnuma(healthy):  # pytorch/pytorch, issue 189110
    rocshmem = elf("libtorch_rocshmem.so", gpus=["gfx942"], strings=["libnuma.so"], flags=OWN)
    numa = "torch/lib/libnuma.so" if healthy else "torch/lib/libnuma.so.1"
    files = {"torch/lib/libtorch_rocshmem.so": rocshmem, numa: elf("libnuma.so.1")}
    return torch_needing("libtorch_rocshmem.so", files=files)


@pytest.mark.parametrize(
    ("make", "start", "detail"),
    [
        (old_rccl, "error[undefined-symbol]", "ncclGetLastError"),
        (no_roctx, "error[library-not-found]", "libroctx64.so.4"),
        (no_hipfft, "error[library-not-found]", "is in /opt/rocm/lib"),
        (miopen_without_ck, "error[undefined-symbol]", "ck::tensor_operation::add"),
        (extension_with_cuda_only_function, "error[undefined-symbol]", "cutlass_mla_decode"),
        (linked_without_boost, "error[undefined-symbol]", "libboost_filesystem.so.1 has it"),
        (runner_without_libelf, "error[library-not-found]", "libelf.so.1"),
        (smi_without_plain_libdrm, "warning[missing-library-link]", "libdrm_amdgpu.so"),
        (server_without_search_path, "error[library-not-found]", "libllama.so.0, which is in /app"),
        (rocshmem_without_plain_libnuma, "warning[missing-library-link]", "libnuma.so"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_reported_fault_is_one_finding_and_its_twin_has_none(judge, make, start, detail):
    (problem,) = judge(make(False), command=["/app/server"])
    assert problem.startswith(start)
    assert detail in problem
    assert judge(make(True), command=["/app/server"]) == []


def test_two_rocm_trees_on_the_search_path_are_named_with_the_symbol(judge):
    hsa = "libhsa-runtime64.so.1"
    files = base() | {
        "app/server": elf(needs=["libamdhip64.so.7"], gpus=["gfx942"], flags=runpath("$ORIGIN"), program=True),
        "app/libamdhip64.so.7": elf("libamdhip64.so.7", [hsa], uses=["hsa_new"], flags=runpath("$ORIGIN")),
        f"app/{hsa}": elf(hsa, defines=["hsa_new"]),
        f"opt/rocm/lib/{hsa}": elf(hsa, defines=["hsa_old"]),
    }
    assert judge(files) == []
    assert judge(files, env={"LD_LIBRARY_PATH": "/opt/rocm/lib"}) == [
        f"error[undefined-symbol]: /app/libamdhip64.so.7 needs 1 symbol that /opt/rocm/lib/{hsa} does not have, "
        f"such as hsa_new; /app/{hsa} has it, but would not be loaded",
        f"warning[mixed-rocm]: /app/libamdhip64.so.7 would be loaded with /opt/rocm/lib/{hsa}, "
        "from another ROCm installation",
    ]


def test_a_symbol_may_come_from_a_library_that_python_opens_globally_or_from_a_plug_ins_host(judge):
    user = elf(gpus=["gfx942"], uses=["helper"])
    definer = elf("libhelper.so", defines=["helper"])
    assert judge(base() | HIP | wheel("ops", "1", {"ops/_C.abi3.so": user, "ops/libhelper.so": definer})) == []
    assert judge(base() | HIP | {"opt/app/lib/libops.so": user, "opt/app/lib/libhelper.so": definer}) == []
    (problem,) = judge(base() | HIP | {"opt/app/lib/libops.so": user})
    assert problem.startswith("warning[undefined-symbol]")


def test_wheels_for_another_rocm_are_one_finding(judge):
    libraries = ["libamdhip64.so.7", "librccl.so.1", "libMIOpen.so.1", "librocm_sysdeps_drm.so.2"]
    files = base() | {f"{LIB}/libamdhip64.so.5.7.31921": elf("libamdhip64.so.5")}
    files |= wheel("jax-rocm7-pjrt", "0.12", {"pjrt/plugin.so": elf(needs=libraries, gpus=["gfx942"])})
    solver = {"plugin/_solver.so": elf(needs=["libhipsolver.so.1"]), "plugin/_hip.so": elf(needs=libraries[:1])}
    files |= wheel("jax-rocm7-plugin", "0.12", solver)
    (problem,) = judge(files)
    assert "jax-rocm7-pjrt 0.12 and jax-rocm7-plugin 0.12 need ROCm 7 (libamdhip64.so.7), but" in problem
    assert "the image has ROCm 5.7" in problem
    finding = only(judge.report, "library-not-found")
    assert "rocm.version" in finding["help"]
    assert finding["subjects"] == sorted([*libraries, "libhipsolver.so.1"])


def test_a_family_of_libraries_does_not_hide_the_others(judge):
    names = [*(f"libabsl_{number}.so.2" for number in range(9)), "libgrpc.so.29"]
    (problem,) = judge(base() | HIP | wheel("mori", "1", {"mori/_C.so": elf(needs=names, gpus=["gfx942"])}))
    assert problem.endswith("needs 9 of libabsl_* and libgrpc.so.29, which are not there")


def test_the_help_names_debians_package(judge):
    judge(torch_needing("libdrm_amdgpu.so.1"))
    assert (
        "the package libdrm-amdgpu1; a spec lists it in system.packages"
        in only(judge.report, "library-not-found")["help"]
    )


def test_an_environment_whose_wheel_has_its_own_hip_must_have_the_rest_of_rocm(gfxstack, tmp_path):
    def report_with(name):
        files = {path: data for path, data in torch_needing(name).items() if path.startswith(SITE)}
        return gfxstack.check(images.write_tree(tmp_path / name, files), "--gpu", "gfx942", status=None)

    assert problems(report_with("librocprofiler-sdk.so.1")) == ["library-not-found"]
    report = report_with("libnuma.so.1")
    assert problems(report) == []
    assert only(report, "expected-from-system")["subjects"] == ["libnuma.so.1"]


@pytest.mark.skipif(not (SHARED / "cases/field-images").exists(), reason="the images of the field reports are not here")
@pytest.mark.parametrize(
    ("name", "gpu", "verdict", "rules"),
    [
        ("hip-on-older-hsa", "gfx1201", "broken", {"undefined-symbol", "mixed-rocm"}),
        ("server-body-left-behind", "gfx1151", "broken", {"library-not-found"}),
        ("tensorflow-without-plain-names", "gfx90a", "broken", {"missing-library-link"}),
        ("wheel-lacks-profiler", "gfx1030", "broken", {"library-not-found"}),
        ("onnx-provider-of-older-rocm-migraphx", "gfx1201", "broken", {"library-not-found"}),
        ("checkout-shadows-editable", "gfx942", "covered", {"hidden-editable-install"}),
        ("gpu-name-table-too-old", "gfx942", "covered", {"unnamed-gpu"}),
    ],
)
def test_an_image_that_was_made_elsewhere_after_a_report(gfxstack, name, gpu, verdict, rules):
    source = f"oci:{SHARED}/cases/field-images:{name}"
    twin = gfxstack.check(f"{source}-twin", "--gpu", gpu)
    report = gfxstack.check(source, "--gpu", gpu, status=None)
    assert (verdicts(twin), verdicts(report)) == ({gpu: "covered"}, {gpu: verdict})
    assert (problems(twin), set(problems(report))) == ([], rules)
