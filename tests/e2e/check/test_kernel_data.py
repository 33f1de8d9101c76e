"""Kernels that libraries keep in files beside them."""

import io
import zipfile
import zlib

import hip
import images
import pytest
from kpacks import kpack_archive, kpack_library
from reports import only, verdicts
from stacks import SITE, aks2, elf, tensile, wheel

DATA = "opt/rocm/lib/rocblas/library"


@pytest.fixture
def rocblas():
    return {"opt/rocm/lib/librocblas.so.5": elf("librocblas.so.5", gpus=["gfx90a", "gfx942"])}


@pytest.mark.parametrize("folder", [DATA, DATA + "/gfx942", DATA + "/gfx942-xnack-", "opt/rocm/lib/rocblas/5/library"])
def test_every_layout_is_found(judge, rocblas, folder):
    assert judge(rocblas | tensile(folder, "gfx942")) == []
    (problem,) = judge(rocblas | tensile(folder, "gfx942"), gpu="gfx90a")
    assert problem.startswith("error[missing-kernel-data]: rocBLAS has no kernel data for gfx90a: ")
    assert verdicts(judge.report) == {"gfx90a": "missing"}


def test_data_that_only_an_override_hides_is_not_to_be_installed_again(judge, rocblas):
    judge(rocblas | tensile(DATA, "gfx942"), env={"HSA_OVERRIDE_GFX_VERSION": "9.0.10"})
    assert only(judge.report, "missing-kernel-data")["help"].endswith("take HSA_OVERRIDE_GFX_VERSION away")


def test_no_data_at_all_is_an_error_except_for_a_lone_library(judge, rocblas, gfxstack, tmp_path):
    assert judge(rocblas) == [
        f"error[missing-kernel-data]: rocBLAS has no kernel data for gfx942: /{DATA} is not there"
    ]
    images.write_tree(tmp_path, rocblas)
    gfxstack("check", *rocblas, "--gpu", "gfx942")


@pytest.mark.parametrize("squeezed", [False, True])
@pytest.mark.parametrize("pruned", ["TensileLibrary_Type_SS_fallback.dat", "TensileLibrary_Type_HH_gfx942.co"])
def test_the_master_is_followed_to_its_shards(judge, rocblas, squeezed, pruned):
    files = rocblas | tensile(DATA, "gfx942", ["Type_HH", "Type_SS_fallback"])
    if squeezed:
        master = f"{DATA}/TensileLibrary_lazy_gfx942.dat"
        files[master + ".zlib"] = zlib.compress(files.pop(master))
    assert judge(files) == []
    del files[f"{DATA}/{pruned}"]
    (problem,) = judge(files)
    assert "1 of the 2 shards" in problem and pruned.rsplit(".", 1)[0] in problem


def test_fallback_kernels_alone_are_untuned_but_serve(judge, rocblas):
    assert judge(rocblas | tensile(DATA, "gfx942", ["Type_SS_fallback"])) == []
    assert judge.report["matrix"][0]["by_target"] == {"gfx942": "untuned"}


def test_a_variable_replaces_the_search(judge, rocblas):
    files = rocblas | tensile(DATA, "gfx942") | tensile("data", "gfx90a")
    (problem,) = judge(files, env={"ROCBLAS_TENSILE_LIBPATH": "/old"})
    assert problem.endswith("ROCBLAS_TENSILE_LIBPATH leads to /old, which is not there")
    assert judge(files, "--env", f"ROCBLAS_TENSILE_LIBPATH=/{DATA}", env={"ROCBLAS_TENSILE_LIBPATH": "/old"}) == []
    assert judge(files, "--env", "ROCBLAS_TENSILE_LIBPATH=/data", gpu="gfx90a") == []


def test_only_the_copy_that_would_load_is_judged(judge, rocblas):
    files = rocblas | tensile(DATA, "gfx942") | {"opt/old/librocblas.so.5": elf("librocblas.so.5", gpus=["gfx942"])}
    files["opt/app/libops.so"] = elf(needs=["librocblas.so.5"])
    assert judge(files, env={"LD_LIBRARY_PATH": "/opt/rocm/lib"}) == []
    (problem,) = judge(files, env={"LD_LIBRARY_PATH": "/opt/old:/opt/rocm/lib"})
    assert "/opt/old/rocblas/library is not there" in problem


def test_a_gap_in_hipblaslt_is_a_warning(judge):
    files = {"lib/libhipblaslt.so.1": elf("libhipblaslt.so.1"), "app": hip.library("gfx942", "gfx90a", "gfx1030")}
    files |= tensile("lib/hipblaslt/library", "gfx90a")
    (problem,) = judge(files, gpu="gfx942,gfx90a,gfx1030")
    assert problem.startswith("warning[missing-kernel-data]: hipBLASLt has no kernel data for gfx942: ")
    assert verdicts(judge.report) == {"gfx942": "partial", "gfx90a": "covered", "gfx1030": "covered"}


@pytest.mark.parametrize("zipped", [False, True])
def test_an_aotriton_family_serves_the_members_that_were_built(judge, zipped):
    name, content = "attn_fwd/a.aks2", aks2("gfx1100", "gfx1101")
    if zipped:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("a", content)
        name, content = "attn_fwd.zip", buffer.getvalue()
    files = {"lib/libaotriton_v2.so": elf(), f"lib/aotriton.images/amd-gfx11xx/flash/{name}": content}
    assert judge(files, gpu="gfx1101") == []
    assert judge(files, gpu="gfx1151")[0].endswith("are for gfx1100, gfx1101 only")
    assert judge(files, gpu="gfx942")[0].endswith("/lib/aotriton.images has no kernels for it")


def test_aiters_folder_can_be_moved(judge):
    files = wheel(
        "amd-aiter", "0.1", {"aiter/jit/core.py": b"", "aiter_meta/hsa/gfx942/a.co": hip.code_object("gfx942")}
    )
    assert judge(files) == []
    assert judge(files, gpu="gfx950")[0].endswith(f"/{SITE}/aiter_meta/hsa has no folder gfx950")
    assert "AITER_META_DIR leads to /meta/hsa" in judge(files, env={"AITER_META_DIR": "/meta"})[0]


def test_miopen_is_precompiled_or_compiles_at_run_time(judge):
    files = {"opt/rocm/lib/libMIOpen.so.1": elf(), "opt/rocm/share/miopen/db/gfx942130.kdb": b"x"}
    judge(files, gpu="gfx942,gfx1100")
    assert judge.report["matrix"][0]["by_target"] == {"gfx942": "covered", "gfx1100": "run-time"}


def test_code_for_the_opposite_xnack_mode_is_named(judge):
    assert judge({"app": hip.library("gfx90a:xnack+")}, gpu="gfx90a")[0].endswith("it has gfx90a:xnack+ only")
    assert "the GPU runs as gfx90a:sramecc+:xnack-" in only(judge.report, "missing-gpu-code")["help"]
    assert judge({"app": hip.library("gfx90a:xnack+")}, "--env", "HSA_XNACK=1", gpu="gfx90a") == []


def test_a_nearly_empty_xnack_variant_hides_the_full_one(judge, rocblas):
    files = rocblas | tensile(DATA + "/gfx90a", "gfx90a") | {DATA + "/gfx90a-xnack-/Kernels.so": b"x"}
    assert judge(files, gpu="gfx90a")[0].startswith(f"error[shadowing-variant]: /{DATA}/gfx90a-xnack- is nearly empty")

    files = {"pkg/lib/libops.so": kpack_library(4), "pkg/.kpack/ops_gfx90a.kpack": kpack_archive("gfx90a", range(4))}
    stub = "pkg/.kpack/ops_gfx90a:xnack-.kpack"
    assert judge(files | {stub: kpack_archive("gfx90a:xnack-", range(4))}, gpu="gfx90a") == []
    (problem,) = judge(files | {stub: kpack_archive("gfx90a:xnack-", [0])}, gpu="gfx90a")
    assert problem.startswith(f"error[shadowing-variant]: /{stub} is nearly empty")


def test_each_split_wheel_needs_its_own_device_wheel(judge):
    extra = 'amd-torchvision-device-gfx942==0.27; extra == "device-gfx942"'
    host = wheel("torchvision", "0.27", {"torchvision/lib/libops.so": kpack_library(1)}, [extra])
    device = {"torchvision/.kpack/ops_gfx942.kpack": kpack_archive("gfx942", [0])}
    assert judge(host | wheel("amd-torchvision-device-gfx942", "0.27", device)) == []
    assert judge(host) == [
        "error[missing-device-wheel]: torchvision 0.27 gets its code for gfx942 "
        "from amd-torchvision-device-gfx942, which is not installed"
    ]
