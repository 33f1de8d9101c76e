"""`gfxstack test` on Debian's llama.cpp and ROCm 7."""

import functools

import pytest
import tiny_llama
from hip_runtimes import Tested, debian_root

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


def test_rocm_7_loads_the_same_kernels_whole_and_slimmed(gfxstack, tested, tmp_path):
    tool("tar", "-cf", tmp_path / "root.tar", "-C", debian_root("rocm7"), ".")
