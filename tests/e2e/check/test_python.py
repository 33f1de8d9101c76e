"""Python environments, and the image's settings."""

import hip
import pytest
from images import FOLDER, Symlink
from reports import only, verdicts
from stacks import SITE, base, elf, torch, triton, wheel

PIN = 'pytorch-triton-rocm==3.5.1; platform_system == "Linux" and platform_machine == "x86_64"'
TOOLS = {"usr/bin/gcc": b"x", "usr/include/python3.12/Python.h": b"x"}
CONDA = "opt/conda/lib/python3.12/site-packages"


def cuda_torch(site=SITE):
    return torch("2.9.1+cu128", None, "12.8", site=site)


def rules(problems):
    return [problem.split(": ")[0] for problem in problems]


@pytest.mark.parametrize(("cuda", "build"), [("12.8", "CUDA 12.8"), (None, "CPU")])
def test_torch_that_is_not_for_rocm(judge, cuda, build):
    files = torch("2.9.1", None, cuda) | wheel("unsloth", "1", requires=["torch>=2.4"])
    assert judge(files, gpu=None) == []
    expected = (
        f"error[cuda-torch]: torch 2.9.1 in /{SITE} is a {build} build, "
        "which cannot use an AMD GPU; unsloth requires torch"
    )
    assert judge(files | {"opt/rocm/lib/libamdhip64.so.7": elf()}, gpu=None) == [expected]
    assert judge(files) == [expected]
    assert verdicts(judge.report) == {"gfx942": "missing"}


def test_the_environment_on_the_path_decides(judge):
    files = torch() | cuda_torch(CONDA) | {"opt/conda/bin/python3": b"x", "usr/bin/python3.12": b"x"}
    files |= {"opt/venv/bin/python3": Symlink("/usr/bin/python3.12"), "opt/venv/pyvenv.cfg": b"home = /usr/bin\n"}
    assert rules(judge(files, env={"PATH": "/opt/venv/bin:/opt/conda/bin"})) == ["warning[cuda-torch]"]
    assert rules(judge(files, env={"PATH": "/opt/conda/bin:/opt/venv/bin"})) == ["error[cuda-torch]"]


def test_pythonpath_system_packages_and_editable_installs_are_followed(judge):
    assert rules(judge(torch() | cuda_torch("opt/extra"), env={"PYTHONPATH": "/opt/extra"})) == ["error[cuda-torch]"]

    vision = wheel("torchvision", "0.23", requires=["torch==2.8.0"]) | torch(site="usr/lib/python3/dist-packages")
    config = "home = /usr/bin\ninclude-system-site-packages = {}\n"
    vision["usr/bin/python3"] = b"x"
    assert judge(vision | {"opt/venv/pyvenv.cfg": config.format("false").encode()}) == []
    assert rules(judge(vision | {"opt/venv/pyvenv.cfg": config.format("true").encode()})) == [
        "error[companion-mismatch]"
    ]

    source = {path: data for path, data in cuda_torch("src").items() if "dist-info" not in path} | {"src/setup.py": b""}
    for name, text in [
        ("torch.pth", b"/src\n"),
        ("__editable___torch_finder.py", b"MAPPING = {'torch': '/src/torch'}"),
    ]:
        assert rules(judge(source | wheel("torch", "2.9.1", {name: text}))) == ["error[cuda-torch]"]


def test_companions(judge):
    def vision(needs, pin="torch (==2.9.1)"):
        return base() | torch() | wheel("torchvision", "0.24.1", {"torchvision/_C.so": elf(needs=needs)}, [pin])

    assert judge(vision(["libc10.so", "libtorch_hip.so"])) == []
    assert judge(vision(["libc10.so", "libtorch_cuda.so"])) == [
        "error[companion-mismatch]: torchvision 0.24.1 was built for CUDA, but torch is for ROCm: "
        f"/{SITE}/torchvision/_C.so needs libtorch_cuda.so"
    ]
    assert judge(vision(["libc10.so"], "torch==2.8.0")) == [
        "error[companion-mismatch]: torchvision 0.24.1 requires torch==2.8.0, but torch is 2.9.1+rocm6.4"
    ]
    assert rules(judge(vision(["libc10.so"], "torch==2.9.1+cu128"))) == ["error[companion-mismatch]"]

    def codec(*needs):
        return base() | torch() | wheel("torchcodec", "0.8", {"torchcodec/libtorchcodec_core7.so": elf(needs=needs)})

    assert judge(codec("libc10.so", "libavcodec.so.61")) == []
    assert rules(judge(codec("libc10.so", "libnvrtc.so.12"))) == ["error[companion-mismatch]"]


def test_tritons(judge):
    stack = torch(requires=[PIN]) | TOOLS
    general = triton("triton", "3.6.0")
    assert judge(stack | triton()) == []
    assert judge(torch(requires=["triton==3.6.0"]) | TOOLS | general) == []
    assert judge(stack | triton() | general) == [
        f"error[two-tritons]: pytorch-triton-rocm 3.5.1 and triton 3.6.0 are installed over each other in /{SITE}"
    ]
    assert judge(stack | general) == [
        "error[wrong-triton]: torch 2.9.1+rocm6.4 requires pytorch-triton-rocm==3.5.1, but triton 3.6.0 is installed"
    ]
    assert "has no back end for AMD GPUs" in judge(stack | triton(backend="nvidia"))[0]
    start = f"{SITE}/triton/__init__.py"
    assert judge(stack | triton() | {start: general[start]})[0].endswith("its __init__.py is of version 3.6.0")
    assert judge({path: data for path, data in (stack | triton()).items() if path != start})[0].endswith("is gone")


def test_run_time_compilers_need_their_tools(judge):
    old = torch() | triton(version="3.3.1")
    assert judge(old) == [
        "warning[run-time-compiler-tools]: pytorch-triton-rocm 3.3.1 "
        "needs a C compiler, Python.h and ld.lld to compile a kernel"
    ]
    assert judge(old | TOOLS | {"opt/rocm/llvm/bin/ld.lld": b"x"}) == []


def test_distributions_that_overwrite_each_other(judge):
    def runtime(name, content):
        return wheel(name, "1.22", {"onnxruntime/capi/lib.so": content, "tests/test_a.py": name.encode()})

    assert judge(torch() | runtime("onnxruntime-rocm", b"a") | runtime("onnxruntime", b"a")) == []
    assert rules(judge(torch() | runtime("onnxruntime-rocm", b"a") | runtime("onnxruntime", b"b"))) == [
        "error[overlapping-packages]"
    ]


def test_bitsandbytes_is_judged_by_the_file_that_it_would_choose(judge):
    builds = {"rocm64": "gfx90a", "rocm72": "gfx942", "rocm714": "gfx90a"}
    files = {f"bitsandbytes/libbitsandbytes_{tag}.so": hip.library(gpu) for tag, gpu in builds.items()}
    new, old = (wheel("bitsandbytes", version, files) for version in ("0.50.0", "0.49.2"))
    assert judge(torch(hip_version="7.12.1") | new) == []
    assert "libbitsandbytes_rocm64.so has no code for gfx942" in judge(torch() | new)[0]
    assert judge(torch() | new, env={"BNB_ROCM_VERSION": "72"}) == []
    problems = judge(torch(hip_version="7.12.1") | old)
    assert rules(problems) == ["error[bitsandbytes-binary]", "warning[known-bad-combination]"]
    assert "looks for libbitsandbytes_rocm82.so" in problems[0]


@pytest.mark.parametrize(
    ("gpu", "value", "start"),
    [
        ("gfx1031", "", "error[baked-gpu-setting]: HSA_OVERRIDE_GFX_VERSION= is not three numbers"),
        ("gfx1031", "10.3", "error[baked-gpu-setting]: HSA_OVERRIDE_GFX_VERSION=10.3 is not three numbers"),
        ("gfx1100", "10.3.0", "error[baked-gpu-setting]: HSA_OVERRIDE_GFX_VERSION=10.3.0 makes gfx1100 run code for"),
        ("gfx1101", "11.0.2", "error[baked-gpu-setting]: HSA_OVERRIDE_GFX_VERSION=11.0.2 makes every GPU ask for"),
        ("gfx1101", "11.0.0", "warning[baked-gpu-setting]: HSA_OVERRIDE_GFX_VERSION=11.0.0 makes gfx1101 run code"),
        ("gfx1031", "10.3.0", "warning[baked-gpu-setting]: HSA_OVERRIDE_GFX_VERSION=10.3.0 is in the image"),
    ],
)
def test_overrides(judge, gpu, value, start):
    files = {"app": hip.library("gfx1030", "gfx1100", "gfx1101")}
    assert judge(files, gpu=gpu, env={"HSA_OVERRIDE_GFX_VERSION": value})[0].startswith(start)


@pytest.mark.parametrize(
    ("gpu", "code", "cure"),
    [
        ("gfx1100", "gfx1100", "gfx1100 is served under its own name: take HSA_OVERRIDE_GFX_VERSION away"),
        ("gfx1031", "gfx1031", "gfx1031 is served under its own name: take HSA_OVERRIDE_GFX_VERSION away"),
        ("gfx1100", "gfx1030", "rebuild it with --offload-arch=gfx1100"),
        ("gfx1100", "gfx942", "rebuild it with --offload-arch=gfx1100"),
        ("gfx1031", "gfx942", "rebuild it with --offload-arch=gfx1030"),
    ],
)
def test_under_an_override_the_cure_is_one_that_can_work(judge, gpu, code, cure):
    judge({"app": hip.library(code)}, gpu=gpu, env={"HSA_OVERRIDE_GFX_VERSION": "10.3.0"})
    assert verdicts(judge.report) == {gpu: "missing"}
    assert only(judge.report, "missing-gpu-code")["help"] == cure


def test_masks_and_build_lists(judge):
    files = {"app": hip.library("gfx942")}
    assert judge(files, "--env", "HIP_VISIBLE_DEVICES=0", env={"RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES": "1"}) == []
    assert rules(judge(files, env={"HIP_VISIBLE_DEVICES": "0"})) == ["warning[baked-gpu-setting]"]
    assert rules(judge(files, env={"ROCR_VISIBLE_DEVICES": ""})) == ["error[baked-gpu-setting]"]
    assert judge(files, env={"PYTORCH_ROCM_ARCH": "gfx90a;gfx942"}) == []
    assert rules(judge(files, env={"PYTORCH_ROCM_ARCH": "gfx90a"})) == ["warning[build-list-left-set]"]


def test_a_user_who_cannot_write_the_caches(judge):
    files = torch() | triton() | TOOLS | {"etc/passwd": b"app:x:1000:1000::/home/app:/bin/sh\n", "home/app": FOLDER}
    assert judge(files) == []
    assert judge(files, user="app") == [
        "warning[unwritable-cache]: user app cannot write /home/app/.triton/cache, where Triton keeps what it compiles"
    ]


def test_known_bad_entries_come_from_data(judge, tmp_path):
    (tmp_path / "known-bad.toml").write_text(
        '[mine]\neffect = "it melts"\nseverity = "error"\nwhen = { gpus = ["gfx9*"], rocm = "<7", unless = "COOL=1" }\n'
    )
    assert judge(torch(), "--data-dir", ".") == ["error[known-bad-combination]: it melts"]
    assert judge(torch(), "--data-dir", ".", env={"COOL": "1"}) == []
    assert judge(torch(hip_version="7.0.1"), "--data-dir", ".") == []
