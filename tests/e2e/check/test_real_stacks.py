"""Root file systems with Debian's ROCm installed by apt, and with unsloth installed from the general Python index."""

import json
import re
import subprocess

import debian
import pytest
from program import EXECUTABLE, tool
from reports import only, problems, verdicts

pytestmark = pytest.mark.slow

LOADER = "/lib64/ld-linux-x86-64.so.2"
# For each file: its name, and then every library as the real path of what was found, or as the name that was not.
LIST_LIBRARIES = rf"""
while read -r file; do
  echo "== $file"
  LD_TRACE_LOADED_OBJECTS=1 {LOADER} "$file" 2>/dev/null | tee /tmp/trace | sed -n 's/^\t\(.*\) => not found$/\1/p'
  sed -n 's|^\t\(.* => \)\?\(/.*\) (0x.*|\2|p' /tmp/trace | xargs -r -d '\n' realpath
done
rm /tmp/trace
"""


def root(stack):
    try:
        return debian.installed(stack)
    except debian.Unavailable as reason:
        pytest.skip(str(reason))


@pytest.mark.parametrize("stack", ["rocm7", "unsloth"])
def test_the_model_agrees_with_the_real_loader_on_every_file(stack):
    model = json.loads(tool(EXECUTABLE.with_name("model_ldd"), root(stack)))
    names = "".join(f"{path}\n" for path in model).encode()
    listing = tool("chroot", root(stack), "sh", "-c", LIST_LIBRARIES, input=names, env={"PATH": "/usr/sbin:/usr/bin"})
    real = {block.split("\n")[0]: block.split("\n")[1:-1] for block in re.split(r"(?m)^== ", listing)[1:]}

    def libraries(names):
        return {name for name in names if "/ld-linux" not in name}

    assert len(real) == len(model) > 500
    assert {path: odd for path in real if (odd := libraries(real[path]) ^ libraries(model[path]))} == {}


def test_debians_rocm_5_is_healthy(gfxstack):
    report = gfxstack.check(root("rocm5"), "--gpu", "gfx906,gfx908,gfx90a,gfx1030,gfx1031")
    assert problems(report) == []
    assert set(verdicts(report).values()) == {"covered"}


def test_debians_rocm_7_lacks_only_optional_parts(gfxstack):
    report = gfxstack.check(root("rocm7"), "--gpu", "gfx908,gfx90a,gfx942,gfx1030,gfx1100,gfx1201")
    assert problems(report) == ["missing-kernel-data", "missing-library-link", "run-time-compiler-tools"]
    finding = only(report, "missing-kernel-data")
    assert (finding["gpus"], finding["package"], finding["severity"]) == (["gfx942"], "libhipblaslt1", "warning")
    assert "librocm_smi64" in only(report, "missing-library-link")["message"]


def test_unsloth_brought_cuda_torch(gfxstack):
    report = gfxstack.check(root("unsloth"), status=1)
    assert problems(report) == ["cuda-torch", "run-time-compiler-tools"]
    # Unsloth's studio builds kernels from source on ROCm. unsloth_zoo only asks hipcc for its version.
    assert only(report, "run-time-compiler-tools")["package"] == "unsloth"
    assert only(report, "cuda-torch")["message"].endswith("unsloth requires torch")
    assert problems(gfxstack.check(root("unsloth") / "opt/venv")) == []


@pytest.mark.parametrize("stack", ["rocm5", "rocm7", "unsloth"])
def test_one_pass_gives_what_reading_at_random_gives(gfxstack, stack):
    with subprocess.Popen(["tar", "-cC", root(stack), "."], stdout=subprocess.PIPE) as tar:
        piped = subprocess.run(
            [EXECUTABLE, "check", "-", "--format=json"], stdin=tar.stdout, capture_output=True, check=False
        )
    streamed, folder = json.loads(piped.stdout), gfxstack.check(root(stack), status=None)
    for key in ("findings", "binaries", "matrix"):
        assert streamed[key] == folder[key]


def test_a_conda_environment_is_quiet(gfxstack):
    prefix = debian.CACHE / "roots/conda"
    if not (prefix / "bin/python").exists():
        tool(
            "micromamba",
            "create",
            "--yes",
            "--prefix",
            prefix,
            "--channel",
            "conda-forge",
            "python=3.12",
            "numpy",
            "pip",
        )
    assert problems(gfxstack.check(prefix)) == []
