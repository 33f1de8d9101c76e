"""The reference stacks, built with stand-ins for what they download."""

import re
import tomllib

import pytest
import stand_ins
from program import ROOT, require
from rehearsals import Rehearsal, base_with_torch
from reports import only

from examples import REFERENCES, assert_healthy, assert_kernels, built, spec_of


def test_the_docs_say_which_entries_were_only_read():
    built = {name for example in REFERENCES for name in spec_of(example).get("components", [])}
    catalogue = tomllib.loads((ROOT / "data/components.toml").read_text())
    rows = dict(
        re.findall(r"(?m)^\| (built against a stand-in|only read) \|(.*)", (ROOT / "docs/examples.md").read_text())
    )
    assert set(re.findall("`(.*?)`", rows["built against a stand-in"])) == catalogue.keys() & built
    starters = [
        path.read_text().replace("@CHOICE@", "").replace("@GPUS@", "") for path in ROOT.glob("data/starter/*.toml")
    ]
    built |= {name for text in starters for name in tomllib.loads(text).get("components", [])}
    assert set(re.findall("`(.*?)`", rows["only read"])) == catalogue.keys() - built


@pytest.fixture
def rehearse(gfxstack, git_server, index, serve):
    require("uv")
    return lambda example: Rehearsal(example, gfxstack.folder, git_server, index, serve)


def built_healthy(gfxstack, engine, rehearsal, gpus):
    """HIP loads every kernel of the image. Only the probe of PyTorch fails, because the stand-in has no tensors."""
    result = built(gfxstack, engine, *rehearsal.write(), "--ignore=command-failed")
    findings = result.report["findings"]
    others = [each for each in findings if "module 'torch' has no attribute 'ones'" not in each["message"]]
    assert len(findings) - len(others) == len(gpus)
    assert_healthy(result.report | {"findings": others}, gpus)
    return result


@pytest.mark.slow
def test_superbench(gfxstack, buildah, rehearse, base_image, derived_base):
    rehearsal = rehearse("superbench")
    rehearsal.spec["base"] = {"image": base_with_torch(buildah, base_image, derived_base)}
    result = built_healthy(gfxstack, buildah, rehearsal, ["gfx942"])
    programs = ["all_reduce_perf", "rocblas-bench", "hipBusBandwidth", "gpu_copy"]
    kernels = ["torch/lib/libtorch_hip.so", "transformer_engine/_C.so", "/opt/rccl/lib/librccl.so.1"]
    kernels += ["/opt/superbench/lib/libhipblaslt.so.0", *(f"/opt/superbench/bin/{name}" for name in programs)]
    assert_kernels(result.report, ["gfx942"], kernels)

    script = "for name in docker mlc mpirun fio ib_write_bw; do command -v $name >/dev/null || echo no $name; done"
    script += "; command -v dockerd hipcc; ls third_party; cat third_party/*/*/state; find . -name .git -o -name build"
    assert buildah.shell(result.name, script) == "Megatron\npatched\n"
    assert "/opt/superbench/bin" in buildah.shell(result.name, "grep ^PATH= /etc/environment")


@pytest.mark.slow
def test_lumi(gfxstack, tmp_path, buildah, rehearse):
    require("micromamba")
    result = built_healthy(gfxstack, buildah, rehearse("lumi-pytorch"), ["gfx90a"])
    kernels = ["torch/lib/libtorch_hip.so", "torchvision/_C.so", "apex/_C.so", "/opt/magma/lib/libmagma.so"]
    assert_kernels(result.report, ["gfx90a"], [*kernels, "/opt/rccltests/bin/all_reduce_perf"])

    script = "import sys, importlib.metadata as m; print(sys.prefix, sys.version_info[1], m.version('torch'))"
    assert buildah.shell(result.name, f'python -c "{script}"') == "/opt/miniconda3/envs/pytorch 10 2.0.1\n"
    linked = buildah.shell(result.name, "ldd /opt/aws-ofi-rccl/lib/librccl-net.so /opt/rccltests/bin/*; ls /opt")
    assert "libfabric.so.1 => not found" in linked and "libmpi.so.1 => not found" in linked
    assert "cray" not in linked


@pytest.mark.slow
def test_mlperf(gfxstack, buildah, rehearse):
    """grouped_gemm has its real line for gfx942, which the catalogue removes."""
    rehearsal = rehearse("mlperf-llama")
    gpus = ["gfx942", "gfx90a"]
    result = built_healthy(gfxstack, buildah, rehearsal, gpus)
    wheels = [stand_ins.WHEELS[name] for name in rehearsal.spec["components"] if name in stand_ins.WHEELS]
    kernels = [f"{each.module}/{each.library}" for each in wheels if each.variable and each.module != "aiter"]
    kernels += ["/workspace/aiter/aiter/_C.so", "/workspace/aiter/aiter/jit/module_rope.so"]
    kernels += ["/usr/local/lib/libhipblaslt.so.0", "/opt/rccl/lib/librccl.so.1", "/opt/rocshmem/lib/librocshmem.so"]
    assert_kernels(result.report, gpus, kernels)
    assert not [path for path in rehearsal.index.requests if re.search(r"/(torch|torchvision)-.*\.whl$", path)]

    script = "import aiter, helpers_cpp, torchao.float8.config as a, torchtune.modules.moe.utils as t"
    script += "; print(aiter.__path__[0], a.pad_inner_dim, t.use_grouped_mm)"
    assert buildah.shell(result.name, f"python -c '{script}'") == "/workspace/aiter/aiter True False\n"
    assert "--with-ucx=/opt/ucx" in buildah.shell(result.name, "cat /opt/openmpi/bin/mpirun.args")
    kept = buildah.shell(result.name, "ls /workspace; find /workspace -name .git; test -e run_and_time.sh").split()
    assert kept == ["AMDiffusionBenchmark", "DLRMBenchmark", "Primus", "aiter", "code"]


@pytest.mark.slow
def test_a_hard_coded_target_that_nothing_mends_is_named_before_the_rest_builds(gfxstack, buildah, rehearse):
    rehearsal = rehearse("mlperf-llama")
    repository = rehearsal.repositories["grouped_gemm"]
    setup = (repository.folder / "setup.py").read_text()
    repository.commit({"setup.py": setup.replace('"--offload-arch=gfx942"', "'--offload-arch=gfx942'")})
    components = {name: rehearsal.spec["components"][name] for name in ("pytorch", "grouped_gemm", "mamba")}
    components["mamba"]["prepare"] = "echo 'a later component was built' >&2; exit 1"
    rehearsal.spec["components"] = components

    result = built(gfxstack, buildah, *rehearsal.write(), status=1)
    finding = only(result.report, "missing-gpu-code")
    assert (finding["package"], finding["gpus"]) == ("grouped_gemm", ["gfx90a"])
    assert "grouped_gemm" in finding["help"]
    assert not buildah.has(result.name)
