"""GPU code that HIP does not register: kept among a program's constants, or compiled as it runs."""

import hip
import images
import packages
import pytest
from reports import binaries, only, problems, verdicts
from stacks import base, elf, wheel

HIP = {"usr/lib/libamdhip64.so.7": elf("libamdhip64.so.7"), "usr/lib/libhiprtc.so.7": elf("libhiprtc.so.7")}


def with_constants(data):
    return hip.link(hip.with_sections(rodata=data))


def check_wheel(gfxstack, files, gpus="gfx942", name="ops"):
    path = gfxstack.folder / f"{name}-1.2-py3-none-any.whl"
    path.write_bytes(packages.wheel(files, name))
    return gfxstack.check(path, "--gpu", gpus, status=None)


@pytest.mark.parametrize("padding", [0, 3, 64, 65536 - 700, 1 << 20])
@pytest.mark.parametrize("kind", ["object", "bundle", "compressed"])
def test_embedded_code_is_found_in_a_stream_as_in_a_file(gfxstack, tmp_path, kind, padding):
    if kind == "object":
        data = bytes(padding) + hip.code_object("gfx942") + b"\1" + hip.code_object("gfx1100")
    else:
        data = bytes(padding // 8 * 8) + hip.bundle("gfx942", "gfx1100", compressed=kind == "compressed")
    files = {"libops.so": with_constants(data)}
    for source in (images.write_tree(tmp_path / "tree", files), images.layout(tmp_path / "image", files).path):
        report = gfxstack.check(source, "--gpu", "gfx942,gfx90a", status=1)
        assert binaries(report) == {"/libops.so": ["gfx1100", "gfx942"]}
        assert verdicts(report) == {"gfx942": "covered", "gfx90a": "missing"}


def test_the_kernels_inside_the_run_time_are_no_workload(judge):
    judge(base() | {"usr/lib/libhsa-runtime64.so.1": with_constants(hip.code_object("gfx942"))})
    assert verdicts(judge.report) == {"gfx942": "unknown"}


def test_embedded_kernels_beside_the_workload_are_only_a_feature(judge):
    files = wheel("viewer", "1", {"viewer/_C.so": with_constants(hip.code_object("gfx1100"))})
    (problem,) = judge(base() | files | {"app": elf(gpus=["gfx942"], program=True)})
    assert problem.startswith("warning[missing-gpu-code]")


SIGNS = {
    "linked": {"ops/libops.so": elf(needs=["libhiprtc.so.7"])},
    "opened": {"ops/libops.so": elf(strings=["libhiprtc.so"])},
    "function": {"ops/libops.so": elf(strings=["hiprtcCompileProgram"])},
    "modules": {"ops/libops.so": elf(needs=["libamdhip64.so.7"], uses=["hipModuleLoadData"])},
    "hipcc": {"ops/build.py": b'subprocess.run(["hipcc", source])\n'},
    "bitcode": {"ops/lib/ockl.bc": b"BC"},
}


@pytest.mark.parametrize("sign", SIGNS)
def test_a_package_that_compiles_at_run_time_is_covered_unless_it_has_other_code(gfxstack, sign):
    report = check_wheel(gfxstack, SIGNS[sign])
    assert (verdicts(report), problems(report)) == ({"gfx942": "covered"}, [])
    assert report["matrix"][0]["by_target"] == {"gfx942": "run-time"}

    with_code = SIGNS[sign] | {"ops/_C.so": elf(gpus=["gfx906"])}
    assert verdicts(check_wheel(gfxstack, with_code)) == {"gfx942": "missing"}
    for_cuda = SIGNS[sign] | {"ops/_C.so": elf(needs=["libcudart.so.12"])}
    assert verdicts(check_wheel(gfxstack, for_cuda)) == {"gfx942": "unknown"}


def test_a_mention_of_the_compiler_is_no_sign(gfxstack):
    files = {"ops/a.py": b"# Unlike hipcc, this needs no GPU.\n", "ops/a.so": elf(strings=["see libhiprtc.so here"])}
    assert verdicts(check_wheel(gfxstack, files)) == {"gfx942": "unknown"}


@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ('if not shutil.which("hipcc"):\n    return\n', "unknown"),
        ('if shutil.which("hipcc") is not None:\n    run(["hipcc", "--version"])\n', "unknown"),
        ('os.popen("hipcc --version")\n', "unknown"),
        ('if shutil.which("hipcc"):\n    run(["hipcc", source])\n', "covered"),
        ('run([shutil.which("hipcc"), source])\n', "covered"),
    ],
)
def test_only_asking_about_the_compiler_is_no_sign(gfxstack, source, verdict, quote):
    files = {"ops/a.py": source.replace('"', quote).encode()}
    assert verdicts(check_wheel(gfxstack, files)) == {"gfx942": verdict}


def test_in_an_image_a_compiler_needs_hip_and_its_tools(judge):
    files = base() | wheel("ops", "1", SIGNS["hipcc"])
    assert judge(files)[0].startswith("error[no-gpu-code]")
    (problem,) = judge(files | HIP)
    assert problem.startswith("warning[run-time-compiler-tools]: ops 1 calls hipcc")
    assert judge(files | HIP | {"usr/bin/hipcc": b""}) == []


def test_a_package_of_host_code_is_not_told_to_install_the_rocm_build(gfxstack, judge):
    files = {"ops/_C.so": elf(needs=["libamdhip64.so.7"])}
    finding = only(check_wheel(gfxstack, files), "no-gpu-code")
    assert finding["severity"] == "warning"
    assert "ROCm build" not in finding["help"]
    assert judge(base() | HIP | wheel("ops", "1", files))[0].startswith("error[no-gpu-code]: it has host code")


def test_a_fix_names_every_gpu(judge):
    judge({"app": elf(gpus=["gfx908"])}, gpu="gfx942,gfx1100")
    assert "--offload-arch=gfx942 --offload-arch=gfx1100" in only(judge.report, "missing-gpu-code")["help"]
