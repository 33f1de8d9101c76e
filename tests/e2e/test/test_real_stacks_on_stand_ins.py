"""`gfxstack test` on Debian's llama.cpp, MIOpen and ROCm 7, and on the published CuPy."""

import functools
import zipfile
from pathlib import Path

import hip
import published_wheels
import pytest
import tiny_llama
from hip_runtimes import Tested, debian_root
from program import tool

pytestmark = pytest.mark.slow


@pytest.fixture
def tested(gfxstack, podman):
    return functools.partial(Tested, gfxstack, env=podman.environment)


@pytest.mark.parametrize(
    "command", ["-- llama-bench -p 32 -n 4 -r 1", "--port 8080 -- llama-server --port 8080"], ids=["bench", "server"]
)
def test_llama_cpp(tested, tmp_path, command):
    (tmp_path / "model.gguf").write_bytes(tiny_llama.model())
    arguments = ["--timeout=120", "--bind=model.gguf:/mnt/model.gguf:ro", *command.split(), "-m", "/mnt/model.gguf"]
    result = tested(debian_root("llama"), "--gpu=gfx1100,gfx942,gfx950", *arguments, status=1)
    assert result.results == ["passed", "failed", "failed"]
    assert result.gpu["launches"] > 20
    assert {finding["gpus"][0]: finding["subjects"] for finding in result.findings} == {
        "gfx942": ["missing-gpu-code"],
        "gfx950": ["gpu-newer-than-runtime"],
    }


def test_miopen_compiles_and_submits_a_convolution(tested):
    options = ["--gpu=gfx1100", f"--bind={Path(__file__).with_name('convolution.py')}:/mnt/convolution.py:ro"]
    options.append("--env=MIOPEN_DEBUG_CONV_WINOGRAD=0")  # Debian's MIOpen lacks the sources of those kernels.
    result = tested(debian_root("run-time-compilers"), *options, "--", "python3", "/mnt/convolution.py")
    assert (result.results, result.rules) == (["passed"], [])
    assert any("conv" in kernel["name"].lower() for kernel in result.gpu["kernels"])


def test_cupy_needs_the_headers_of_rocthrust(tested, root_with):
    root = root_with("run-time-compilers", {})
    (python,) = root.glob("usr/lib/python3.*")
    wheel = published_wheels.download("cupy-rocm-7-0", "14.2.0", python.name.removeprefix("python"))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(root / "usr/local/lib" / python.name / "dist-packages")
    # Debian has no roctracer, of which CuPy calls only these.
    stub = hip.made(["clang-19", "-x", "c", "-shared"], "void roctracer_start(void) {} void roctracer_stop(void) {}")
    (root / "usr/lib/libroctracer64.so.4").write_bytes(stub.read_bytes())
    program = ["--", "python3", "-c", "import cupy; (cupy.arange(64) * 2).sum(); cupy.cuda.Device().synchronize()"]
    assert tested(root, "--gpu=gfx1100", *program).gpu["launches"] >= 3

    tool("rm", "-r", root / "usr/include/thrust")
    (finding,) = tested(root, "--gpu=gfx1100", *program, status=1).findings
    assert "thrust/" in finding["message"] + finding["help"]
    # With no command, its probe finds the same. The root lacks libraries that only CuPy's other modules need.
    findings = tested(root, "--gpu=gfx1100", "--ignore=file-not-loaded", status=1).findings
    assert any("CuPy" in each["message"] and "thrust/" in each["message"] + each["help"] for each in findings)


def test_rocm_7_loads_the_same_kernels_whole_and_slimmed(gfxstack, tested, tmp_path):
    whole = tested(debian_root("rocm7"), "--gpu=gfx1100")
    assert (whole.results, whole.rules) == (["passed"], [])
    assert whole.gpu["kernels_loaded"] > 40_000 and whole.gpu["files_loaded"] > 100
    gfxstack.slim(debian_root("rocm7"), "--output", "oci-archive:thin.tar", gpu="gfx1100")
    thin = tested("thin.tar", "--engine=podman", "--gpu=gfx1100")
    assert thin.rules == []
    assert [thin.gpu[key] for key in ("kernels_loaded", "files_loaded")] == [
        whole.gpu[key] for key in ("kernels_loaded", "files_loaded")
    ]


def test_a_destroyed_bundle_and_a_deleted_shard_of_rocblas_each_fail(tested, root_with):
    source = debian_root("run-time-compilers")
    (library,) = source.glob("usr/lib/*/librocblas.so.*.*")
    shard = min(source.glob("usr/lib/*/rocblas/*/library/TensileLibrary_Type_HH_*gfx1100.co"))
    data = bytearray(library.read_bytes())
    start = data.find(b"CCOB\x03\0") + 4096
    data[start : start + 4096] = bytes(4096)
    for path, content, rule in [(library, bytes(data), "kernels-not-loaded"), (shard, None, "missing-kernel-data")]:
        root = root_with("run-time-compilers", {str(path.relative_to(source)): content})
        assert tested(root, "--gpu=gfx1100", status=1).rules == [rule]
