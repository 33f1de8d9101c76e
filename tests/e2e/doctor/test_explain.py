"""gfxstack explain, and the data and the page that go with it."""

import json
import tomllib

import pytest
from program import ROOT, tool

DATA = tomllib.loads((ROOT / "data/symptoms.toml").read_text())

# Messages as programs print them, each with a cause that must be offered.
MESSAGES = {
    "RuntimeError: HIP error: invalid device function": "no-code",
    '"hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"': "no-code",
    "hipErrorInvalidImage": "no-code",
    "rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: Illegal seek": "kernel-data",
    "rocblaslt error: Could not load /opt/rocm/lib/hipblaslt/library/TensileLibrary_lazy_gfx1100.dat": "kernel-data",
    "RuntimeError: No available kernel.  Aborting execution.": "kernel-data",
    "Unable to open /dev/kfd read-write: Permission denied": "device-access",
    "docker: Error response from daemon: Unable to find group render": "device-access",
    "RuntimeError: No HIP GPUs are available": "masks",
    "HIP error: context is destroyed": "two-copies",
    "torch.cuda.device_count() is 0": "two-copies",
    "ImportError: libhipblas.so.3: cannot open shared object file: No such file or directory": "library-not-found",
    "Incompatible kernel and userspace, Radeon disabled": "driver",
    "failure during GPU discovery: timeout": "driver",
    "Memory access fault by GPU node-1 on address 0x7f00. Reason: Page not present": "driver",
    "hipIpcGetMemHandle failed: invalid argument": "ipc-mode",
    "HIP error: the operation cannot be performed in the present state": "driver",
    "RuntimeError: operator torchvision::nms does not exist": "companion",
    "OSError: libtorch_cuda.so: cannot open shared object file": "companion",
    "RuntimeError: Could not load libtorchcodec.": "companion",
    "HSA_STATUS_ERROR_OUT_OF_RESOURCES": "override",
    "clang++: error: cannot determine amdgcn architecture": "built-blind",
    " rocm-hip-runtime-dev : Depends: hipcc (= 1.1.1) but 5.7.1-3 is to be installed": "apt-priority",
    "ERROR: No matching distribution found for torch==2.9.0.dev20250101": "wheel-index",
    "write /var/tmp/layer: no space left on device": "image-size",
    "HIP error: device kernel image is invalid": "xnack",
    "RuntimeError: Found no NVIDIA driver on your system.": "cuda-torch",
    "ImportError: cannot import name 'triton_key' from 'triton.compiler.compiler'": "triton",
    "ImportError: _C.so: undefined symbol: _ZN3c104impl3cow11cow_deleterEPv": "other-torch",
    "libamd_smi.so: undefined symbol: amdsmi_get_gpu_enumeration_info": "other-torch",
    "Segmentation fault (core dumped)": "integrated-gpu",
    "RuntimeError: Please use HIP_VISIBLE_DEVICES instead of ROCR_VISIBLE_DEVICES": "masks",
    "torch.OutOfMemoryError: HIP out of memory. GPU 0 has a total capacity of 15.49 GiB": "apu-memory",
    "MIOpen(HIP): Error [Compile] HIPRTC_ERROR_COMPILATION (6)": "compiler-tools",
    "fatal error: 'limits' file not found": "compiler-tools",
    "fatal error: 'rocrand/rocrand_xorwow.h' file not found": "compiler-tools",
    "libstdc++.so.6: version `GLIBCXX_3.4.30' not found": "symbol-version",
    "libamdhip64.so: cannot enable executable stack as shared object requires": "executable-stack",
    "Configured ROCm binary not found at /venv/bitsandbytes/libbitsandbytes_rocm82.so": "bitsandbytes",
    "libibverbs: Warning: Driver ionic does not support the kernel ABI of 4": "rdma",
    "No IB devices found": "rdma",
    "Failed to create QP": "rdma",
    "MIOpen Error: Internal error while accessing SQLite database: locking protocol": "cache-at-launch",
    "PermissionError: [Errno 13] Permission denied: '/venv/aiter/jit/build'": "cache-in-image",
    "/.singularity.d/libs/libdrm.so.2: version `GLIBC_2.38' not found": "apptainer-rocm",
    "HW Exception by GPU node-1 (Agent handle: 0x5d7a) reason :GPU Hang": "driver",
    "amdgpu: MES failed to respond to msg=REMOVE_QUEUE": "driver",
    "rocBLAS error: Could not initialize Tensile host: No devices found": "device-access",
    "torch.AcceleratorError: HIP error: unspecified launch failure": "kernel-fault",
    "RuntimeError: HIP error: an illegal memory access was encountered": "kernel-fault",
    "RuntimeError: NCCL error: unhandled cuda error": "ipc-mode",
    "RuntimeError: miopenStatusInternalError": "cache-at-launch",
    "RuntimeError: Failed to infer device type": "no-amdsmi",
    "ROCk module is NOT loaded, possibly no GPU devices": "driver",
    "AMDSMI_STATUS_FILE_ERROR": "device-access",
    "ImportError: cannot import name 'fmha' from 'aiter' (unknown location)": "hidden-editable",
    "Segmentation fault": "known-bad",
    "NCCL WARN Error while creating shared memory segment /dev/shm/nccl-x1": "shared-memory",
}


def explained(gfxstack, *arguments, **options):
    return json.loads(gfxstack("explain", *arguments, "--format", "json", **options).stdout)


def causes(document):
    return [cause["id"] for symptom in document["symptoms"] for cause in symptom["causes"]]


def test_the_rule_reference_is_current(gfxstack):
    page = gfxstack("explain", "--format", "markdown").stdout
    assert (ROOT / "docs/rules.md").read_text() == page, "gfxstack explain --format markdown > docs/rules.md"


def test_each_rule_is_listed_and_has_an_entry(gfxstack):
    rules = explained(gfxstack)["rules"]
    assert [line.split()[0] for line in gfxstack("explain").stdout.splitlines()] == [rule["id"] for rule in rules]
    for rule in rules:
        entry = " ".join(gfxstack("explain", rule["id"]).stdout.split())
        assert all(rule[key] and rule[key] in entry for key in ("summary", "why", "remedy")), rule["id"]


def test_an_example_is_put_into_words_but_json_keeps_what_the_tests_run(gfxstack):
    assert gfxstack("explain", "missing-gpu-code").stdout.endswith(
        "An image that triggers it\n"
        "  - It is checked for gfx942.\n"
        "  - `/opt/app/copy` has GPU code for gfx906.\n"
        "\nOne that does not\n"
        "  - It is checked for gfx942.\n"
        "  - `/opt/app/copy` has GPU code for gfx906 and gfx942.\n"
    )
    assert "/opt/app/copy code=gfx906" in explained(gfxstack, "missing-gpu-code")["rules"][0]["bad"]
    assert "code=" not in gfxstack("explain", "--format", "markdown").stdout


def test_a_pasted_finding_gets_its_entry(gfxstack):
    (rule,) = explained(gfxstack, "warning[dead-bytes]: 2.0 GB that layer 3 wrote is hidden")["rules"]
    assert rule["id"] == "dead-bytes"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("missing-gpu-cdoe", "did you mean missing-gpu-code?"),
        ("missing gpu code", "did you mean missing-gpu-code?"),
        ("leftover", "did you mean leftover-files or leftover-build-files?"),
        ("zzz\x1b[2J", "'zzz\\x1b[2J' is neither a rule nor a known error message"),
        ("ValueError: the batch size must be positive", "the text has no error message that gfxstack knows"),
        ("-", "there is no text to explain"),
    ],
)
def test_what_is_not_known_is_refused(gfxstack, text, complaint):
    assert complaint in gfxstack.refusal("explain", text)


def test_every_rule_in_the_data_exists(gfxstack):
    named = {rule for cause in DATA["cause"].values() for rule in cause.get("rules", [])}
    assert named - {rule["id"] for rule in explained(gfxstack)["rules"]} == set()


def test_every_cause_is_used_and_has_a_command_that_parses():
    assert {cause for symptom in DATA["symptom"] for cause in symptom["causes"]} == set(DATA["cause"])
    for name, cause in DATA["cause"].items():
        assert cause["summary"] and cause["remedy"] and (cause.get("sign") or cause.get("rules")), name
        tool("sh", "-n", "-c", cause["command"])


def test_known_messages_get_their_causes(gfxstack):
    for message, cause in MESSAGES.items():
        assert cause in causes(explained(gfxstack, message)), message


def test_a_log_is_searched_and_each_cause_is_told_once(gfxstack):
    noise = b"step 10 loss 0.5\r\n\n" * 2000
    log = noise + b"\x1b[31mHIP ERROR:  Invalid Device Function \xff\r\n" * 3 + b"x " * 5000 + b"hipErrorInvalidImage"
    found = explained(gfxstack, "-", stdin=log)["symptoms"]
    assert [symptom["line"] for symptom in found] == [4001, 4004]
    text = gfxstack("explain", "-", stdin=log).stdout
    assert text.startswith("line 4001: \\x1b[31mHIP ERROR: Invalid Device Function \\xff\nPossible causes:\n")
    assert "x x hipErrorInvalidImage\n" in text
    assert text.count("help: rebuild it for the GPU") == 1
    assert "$ gfxstack check IMAGE --gpu GPU\n" in text


def test_the_data_can_be_replaced_and_is_checked(gfxstack, tmp_path):
    symptom = '[[symptom]]\ntexts = ["node * drained"]\ncauses = ["slurm"]\n'
    (tmp_path / "symptoms.toml").write_text(symptom)
    assert "symptoms.toml: a symptom names the cause 'slurm'" in gfxstack.refusal("explain", "x", "--data-dir", ".")
    (tmp_path / "symptoms.toml").write_text(symptom + '[cause.slurm]\ncommand = "sinfo -R"\n')
    assert causes(explained(gfxstack, "node", "7", "drained", "--data-dir", ".")) == ["slurm"]


def test_a_log_is_read_from_its_file(gfxstack, tmp_path):
    (tmp_path / "job.log").write_text("loading\nROCm error: out of memory\n", encoding="utf-8-sig")
    assert "line 2: ROCm error" in gfxstack("explain", "job.log").stdout
    (tmp_path / "job.log").write_text("ROCm error: out of memory\n", encoding="utf-16")
    assert "UTF-16" in gfxstack.refusal("explain", "job.log")


def first_cause(gfxstack, log):
    return explained(gfxstack, "-", stdin=log.encode())["symptoms"][0]["causes"][0]


@pytest.mark.parametrize(
    ("line", "cause", "named"),
    [
        (
            "/a/libamdhip64.so.7: undefined symbol: hsa_amd_queue_create, version ROCR_1",
            "two-trees",
            "hsa_amd_queue_create",
        ),
        ("ImportError: /a/_C.abi3.so: undefined symbol: _ZN3c104impl3cowEPv", "other-torch", "_C.abi3.so"),
        ("libMIOpen.so.1: undefined symbol: _ZN2ck3addEv", "underlinked", "libMIOpen.so.1"),
        (
            "Could not load dynamic library 'libhipblaslt.so'; dlerror: libhipblaslt.so: cannot open shared object",
            "plain-name",
            "libhipblaslt.so",
        ),
        ("/a/_C.so: libnuma.so.1: cannot open shared object file", "library-not-found", "libnuma.so.1 is missing"),
    ],
)
def test_the_library_and_the_symbol_choose_the_cause(gfxstack, line, cause, named):
    (symptom,) = explained(gfxstack, line)["symptoms"]
    assert symptom["causes"][0]["id"] == cause
    assert named in symptom["causes"][0]["summary"]


@pytest.mark.parametrize(
    "log",
    [
        'msg="amdgpu is not supported (supported types:[gfx1030 gfx1100 gfx942])" gpu_type=gfx1031 gpu=0',
        "Device 0: AMD Radeon Graphics, gfx1031 (0x1031), VMM: no\nROCm error: invalid device function",
        "Device: cuda:0 AMD Radeon RX 6700 XT : native\nHIP error: invalid device function",
        "rocBLAS error: Cannot read TensileLibrary.dat: Illegal seek for GPU arch : gfx1031\n"
        '"/a/TensileLibrary_lazy_gfx1030.dat"',
    ],
)
def test_a_gpu_that_can_run_a_relatives_code_gets_the_override(gfxstack, log):
    assert first_cause(gfxstack, log)["remedy"].endswith("HSA_OVERRIDE_GFX_VERSION=10.3.0")
    assert "--gpu gfx1031\n" in gfxstack("explain", log).stdout


def test_no_override_is_offered_where_the_log_shows_that_none_would_help(gfxstack):
    for line in ("[gfx1030 gfx1100] gpu_type=gfx1201", "[gfx1100 gfx942] gpu_type=gfx1031"):
        assert "sibling-code" not in causes(explained(gfxstack, f"amdgpu is not supported {line}"))


def test_a_second_gpu_or_an_override_in_the_log_comes_first(gfxstack):
    devices = "Device 0: RX 7900 XTX, gfx1100 (0x1100)\nDevice 1: AMD Radeon Graphics, gfx1036 (0x1036)\n"
    assert first_cause(gfxstack, devices + "invalid device function")["id"] == "integrated-gpu"
    assert first_cause(gfxstack, "env=map[HSA_OVERRIDE_GFX_VERSION:11.0.0]\nGPU Hang")["id"] == "override"
    assert first_cause(gfxstack, "env=map[HSA_OVERRIDE_GFX_VERSION: HTTP_PROXY:]\nGPU Hang")["id"] == "driver"
