"""gfxstack doctor, on generated hosts. Each fault has a healthy twin, and fixes are run to show that they work."""

import json
import os
import subprocess

import hosts
import pytest
import samples
import stacks
from hosts import GIB, MIB, Device, Gpu
from kpacks import kpack_library
from program import EXECUTABLE, require
from reports import only

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


@pytest.fixture
def doctor(gfxstack, tmp_path):
    """The errors and warnings for the host at tmp_path/host, as `severity[rule]`. The report is kept too."""

    def run(*arguments, **env):
        result = gfxstack("doctor", "--sysroot", "host", "--format", "json", *arguments, env=env, status=None)
        run.report = json.loads(result.stdout)
        found = [f"{each['severity']}[{each['rule']}]" for each in run.report["findings"] if each["severity"] != "note"]
        assert result.returncode == any(name.startswith("error") for name in found)
        return found

    run.host = tmp_path / "host"
    return run


def after(command, **env):
    """The GPU variables once a shell has run the first line of a finding's help."""
    script = command.splitlines()[0].removeprefix("hide it: ") + "\nenv"
    lines = subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True, check=True).stdout
    return dict(line.split("=", 1) for line in lines.splitlines() if line.startswith((*hosts.MASKS, "HSA_")))


def seen(report):
    return [gpu["target"] for gpu in report["gpus"] if gpu["hip_index"] is not None]


def image(gfxstack, targets, name="image", **settings):
    return samples.image(gfxstack, name, samples.programs(app=targets), **settings)


@pytest.mark.parametrize(
    "gpus",
    [
        ["gfx1100"],
        ["gfx1151"],
        ["gfx942"] * 8,
        ["gfx90a", "gfx1100"],
        [hosts.mi300a(), hosts.mi300a()],
        [Gpu("gfx942", partitions=8)],
        [Gpu("gfx90a", denied=True), Gpu("gfx90a", render=None), "gfx90a"],
    ],
)
def test_a_healthy_host_draws_nothing(doctor, gpus):
    hosts.make(doctor.host, *gpus)
    doctor()
    assert doctor.report["findings"] == []


@pytest.mark.parametrize(
    ("gpus", "settings", "rule", "named"),
    [
        (["gfx1100"], {"kfd": None}, "device-missing", "/dev/kfd"),
        ([Gpu(render=None)], {}, "device-missing", "/dev/dri/renderD128"),
        ([Gpu(denied=True)], {}, "no-usable-gpu", "device cgroup"),
        ([], {}, "no-usable-gpu", "lists no GPU"),
        ([Gpu(minor=300)], {}, "no-usable-gpu", "renderD300"),
    ],
)
def test_no_usable_gpu_is_one_error_that_names_its_cause(doctor, gpus, settings, rule, named):
    hosts.make(doctor.host, *gpus, **settings)
    assert doctor() == [f"error[{rule}]"]
    assert named in only(doctor.report, rule)["message"]


def test_a_driver_that_is_switched_off_is_named(doctor):
    hosts.without_driver(doctor.host)
    assert doctor() == ["error[no-driver]"]
    hosts.write(doctor.host, "proc/cmdline", "ro modprobe.blacklist=nouveau,amdgpu")
    assert doctor() == ["error[no-driver]"]
    assert "modprobe.blacklist=nouveau,amdgpu" in only(doctor.report, "no-driver")["message"]


@pytest.mark.parametrize(
    ("marker", "fix"),
    [
        ("", 'sudo usermod -aG 993 "$USER"'),
        (".dockerenv", "--group-add 993"),
        (".singularity.d/x", "on the host: sudo"),
    ],
)
def test_permission_is_that_of_the_calling_process(tmp_path, marker, fix):
    """Even a card that a mask hides keeps HIP from starting."""
    require("setpriv")
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    root = hosts.make(tmp_path / "host", "gfx1100", Gpu("gfx1100", render=Device(0o660, 993)))
    hosts.write(root, marker or "nothing", "")
    root.chmod(0o755)

    def judged(groups):
        # By descriptor, since that user may not reach the program's folder.
        argv = ["setpriv", "--reuid=65534", "--regid=65534", groups, "/proc/self/fd/0", "doctor", "--sysroot", "."]
        with open(EXECUTABLE) as program:
            env = {"ROCR_VISIBLE_DEVICES": "0", "ASAN_OPTIONS": "detect_leaks=0", "PATH": os.environ["PATH"]}
            return subprocess.run(argv, cwd=root, stdin=program, env=env, capture_output=True, text=True, check=False)

    refused = judged("--clear-groups")
    assert refused.returncode == 1, refused.stderr
    assert "error[device-denied]: user 65534 has no permission to open /dev/dri/renderD129" in refused.stdout
    assert fix in refused.stdout
    assert judged("--groups=993").returncode == 0


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"ROCR_VISIBLE_DEVICES": "2,3", "HIP_VISIBLE_DEVICES": "1"}, []),
        ({"ROCR_VISIBLE_DEVICES": hosts.uuid(2)}, []),
        (dict.fromkeys(hosts.MASKS, "0,1"), []),
        ({"HIP_VISIBLE_DEVICES": ""}, ["error"]),
        ({"ROCR_VISIBLE_DEVICES": "0,,1"}, ["error"]),
        ({"ROCR_VISIBLE_DEVICES": "2,3", "CUDA_VISIBLE_DEVICES": "2,3", "SLURM_JOB_ID": "7"}, ["error"]),
        ({"ROCR_VISIBLE_DEVICES": "1,2", "HIP_VISIBLE_DEVICES": "1,2"}, ["warning"]),
        ({"HIP_VISIBLE_DEVICES": "0, 1"}, ["warning"]),
        ({"ROCR_VISIBLE_DEVICES": "0,0,1"}, ["warning"]),
        ({"GPU_DEVICE_ORDINAL": "1"}, ["warning"]),
        ({"HIP_VISIBLE_DEVICES": "0", "CUDA_VISIBLE_DEVICES": "1"}, ["warning"]),
    ],
)
def test_masks(doctor, variables, expected):
    hosts.make(doctor.host, *["gfx90a"] * 4)
    assert doctor(**variables) == [f"{severity}[bad-mask]" for severity in expected]
    for finding in doctor.report["findings"]:
        assert [name for name in variables if name in hosts.MASKS][-1] in finding["message"]
        assert doctor(**after(finding["help"], **variables)) == []


@pytest.mark.parametrize(
    ("gpu", "value", "expected"),
    [
        ("gfx1032", "10.3.0", []),
        ("gfx1100", "11.0.0", []),
        ("gfx1151", "11.0.0", []),
        ("gfx1100", "", ["error"]),
        ("gfx1100", "gfx1100", ["error"]),
        ("gfx1100", "11.9.9", ["error"]),
        ("gfx1100", "10.3.0", ["error"]),
        ("gfx906", "9.0.10", ["warning"]),
    ],
)
def test_overrides(doctor, gpu, value, expected):
    hosts.make(doctor.host, gpu)
    assert doctor(**{OVERRIDE: value}) == [f"{severity}[bad-override]" for severity in expected]
    for finding in doctor.report["findings"]:
        assert OVERRIDE in finding["message"]
        assert after(finding["help"], **{OVERRIDE: value}) == {}


def test_an_override_for_one_of_two_cards_is_narrowed_to_it(doctor):
    hosts.make(doctor.host, "gfx1100", "gfx1032")
    assert doctor(**{OVERRIDE: "10.3.0"}) == ["error[bad-override]"]
    assert doctor(**after(only(doctor.report, "bad-override")["help"], **{OVERRIDE: "10.3.0"})) == []
    assert [gpu["effective_target"] for gpu in doctor.report["gpus"]] == ["gfx1100", "gfx1030"]


@pytest.mark.parametrize("gpus", [["gfx1036", "gfx1100"], ["gfx1100", "gfx1036"], ["gfx803", "gfx1100"]])
def test_a_lesser_gpu_beside_a_discrete_one_is_hidden_by_the_fix(doctor, gpus):
    hosts.make(doctor.host, *gpus)
    assert doctor(HIP_VISIBLE_DEVICES="1,0") == ["warning[mixed-gpus]"]
    assert doctor(**after(only(doctor.report, "mixed-gpus")["help"], HIP_VISIBLE_DEVICES="1,0")) == []
    assert seen(doctor.report) == ["gfx1100"]


@pytest.mark.parametrize(
    ("gpu", "arguments", "said"),
    [
        (Gpu("gfx1151", vram=GIB // 2, pool=100 * GIB), "ttm.pages_limit=26214400", ""),
        (Gpu("gfx1151", vram=96 * GIB, pool=96 * GIB), "", ""),
        (Gpu("gfx1151", vram=96 * GIB, pool=15 * GIB), "", "less than the carve-out of 96.0 GiB"),
        (Gpu("gfx1151", vram=GIB // 2, pool=GIB // 2), "", "the firmware's carve-out"),
        (Gpu("gfx1151", pool=200 * GIB), "", "more than the 128.0 GiB of RAM"),
        (Gpu("gfx1151"), "amdttm.pages_limit=1", "here it is ttm.pages_limit"),
    ],
)
def test_apu_memory(doctor, gpu, arguments, said):
    hosts.write(hosts.make(doctor.host, gpu), "proc/cmdline", f"ro {arguments}")
    assert doctor() == (["warning[apu-memory]"] if said else [])
    assert all(said in finding["message"] for finding in doctor.report["findings"])


@pytest.mark.parametrize(
    ("gpu", "settings", "rocm", "entry"),
    [
        ("gfx1151", {"kernel": "6.18.7-200.fc43"}, "7.1.2", "strix-halo-new-kernel"),
        ("gfx1151", {"kernel": "6.18.7-200.fc43"}, "7.2.1", ""),
        ("gfx1151", {"kernel": "6.14.0-27-generic"}, "7.2.1", "strix-halo-old-kernel"),
        ("gfx942", {"driver": "6.2.4"}, "6.4.4", "driver-of-5"),
        ("gfx942", {"driver": "6.12.12"}, "6.4.4", ""),
        ("gfx942", {"driver": "Linux version 5.4"}, "6.4.4", ""),
        ("gfx942", {}, "6.4.4", ""),
    ],
)
def test_known_bad_pairs_of_host_and_image(gfxstack, doctor, gpu, settings, rocm, entry):
    hosts.make(doctor.host, gpu, **settings)
    doctor(samples.image(gfxstack, "image", stacks.torch(hip_version=rocm)))
    helps = [finding["help"] for finding in doctor.report["findings"] if finding["rule"] == "known-bad-host"]
    assert [f"this is {entry} in" in text for text in helps] == ([True] if entry else [])


def test_firmware_and_variables_that_are_known_bad(doctor):
    hosts.make(doctor.host, "gfx1151")
    for version, expected in {"0x00000083": ["warning[known-bad-host]"], "garbled": [], "0x00000080": []}.items():
        hosts.write(doctor.host, "sys/class/drm/renderD128/device/fw_version/mes_fw_version", version)
        assert doctor() == expected
    assert doctor(HSA_ENABLE_IPC_MODE_LEGACY="1") == ["warning[known-bad-host]"]
    assert doctor(HSA_ENABLE_IPC_MODE_LEGACY="0") == []


def test_shared_memory_and_caches(doctor, tmp_path):
    hosts.make(doctor.host, "gfx942", "gfx942")
    table = "".join(f"none /mnt/{n} ext4 rw 0 0\n" for n in range(400)) + f"nas:/ {tmp_path}/nas nfs4 rw 0 0\n"
    hosts.write(doctor.host, "proc/self/mounts", table + "shm /dev/shm tmpfs rw,size=65536k 0 0")
    assert doctor() == ["warning[small-shared-memory]"]
    assert doctor(HIP_VISIBLE_DEVICES="0") == []
    hosts.write(doctor.host, "proc/self/mounts", table + "shm /dev/shm tmpfs rw,size=8g 0 0")
    (tmp_path / "file").touch()
    for folder, said in {"file/db": "cannot be written", "nas/db": "on nfs4"}.items():
        assert doctor(MIOPEN_USER_DB_PATH=f"{tmp_path}/{folder}") == ["warning[bad-cache-folder]"]
        assert said in only(doctor.report, "bad-cache-folder")["message"]
    assert doctor(MIOPEN_USER_DB_PATH=f"{tmp_path}/nasty/db") == []


@pytest.mark.parametrize(("options", "said"), [("size=1m", "1.0 MB"), ("nr_inodes=100", "99 inodes"), ("size=9g", "")])
def test_a_real_file_system_that_is_nearly_full(tmp_path, options, said):
    hosts.make(tmp_path / "host", "gfx942")
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("a private mount needs root")
    script = f'mount -t tmpfs -o size=9g,{options} none /mnt && TMPDIR=/mnt "$0" doctor --sysroot host'
    text = subprocess.check_output(["unshare", "--mount", "sh", "-c", script, EXECUTABLE], cwd=tmp_path, text=True)
    assert (f"[low-disk]: /mnt, which holds temporary files, has only {said}" in text) == bool(said)


def test_rdma(gfxstack, doctor):
    hosts.adapter(hosts.make(doctor.host, "gfx942"), "bnxt_en", abi=6)
    libraries = {"usr/lib/libibverbs.so.1": stacks.elf("libibverbs.so.1"), **samples.programs(app="gfx942")}
    provider = {"usr/lib/x86_64-linux-gnu/libibverbs/libbnxt_re-rdmav34.so": stacks.elf()}
    packaged = {
        "var/lib/dpkg/status": b"Package: ibverbs-providers\nStatus: install ok installed\nVersion: 50\n",
        "var/lib/dpkg/info/ibverbs-providers.list": f"/.\n/{next(iter(provider))}\n".encode(),
    }
    assert doctor(samples.image(gfxstack, "vendors", libraries, provider)) == []
    assert doctor(image(gfxstack, "gfx942", "no-verbs")) == []
    for said, layers in {"not the provider bnxt_re": [], "speaks ABI 6": [provider, packaged]}.items():
        assert doctor(samples.image(gfxstack, said, libraries, *layers)) == ["warning[rdma-setup]"]
        assert said in only(doctor.report, "rdma-setup")["message"]
    for limit, expected in {8 * MIB: ["warning[rdma-setup]"], "unlimited": []}.items():
        hosts.write(doctor.host, "proc/self/limits", f"Max locked memory  {limit}  {limit}  bytes")
        assert doctor() == expected


def test_libraries_that_apptainer_injects(doctor):
    hosts.write(hosts.make(doctor.host, "gfx90a"), ".singularity.d/libs/libcuda.so", "")
    assert doctor() == []
    hosts.write(doctor.host, ".singularity.d/libs/libhsa-runtime64.so.1", "")
    assert doctor() == ["warning[host-libraries-injected]"]


def test_wsl_is_not_taken_for_a_host_without_a_gpu(doctor):
    hosts.wsl(doctor.host)
    assert doctor() == ["warning[wsl-host]"]
    hosts.write(doctor.host, "opt/rocm/lib/librocdxg.so", "")
    assert doctor() == []


@pytest.mark.parametrize(
    ("name", "info", "expected"),
    [
        ("docker", {"OperatingSystem": "Debian"}, []),
        ("docker", {"OperatingSystem": "Docker Desktop"}, ["error"]),
        ("docker", {"ServerErrors": ["permission denied"]}, ["warning"]),
        ("docker", {"SecurityOptions": ["name=rootless"]}, ["warning"]),
        ("podman", {"host": {"security": {"rootless": True}, "ociRuntime": {"name": "runc"}}}, ["warning"]),
        ("podman", {"host": {"security": {"rootless": True}, "ociRuntime": {"name": "crun"}}}, []),
    ],
)
def test_engines_that_cannot_be_had_here_by_what_they_say(doctor, tmp_path, name, info, expected):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    hosts.make(doctor.host, "gfx1100", kfd=Device(0o660, group=993, owner=1))
    hosts.write(tmp_path, f"bin/{name}", f"#!/bin/sh\necho '{json.dumps(info)}'").chmod(0o755)
    assert doctor("--engine", name, PATH=f"{tmp_path}/bin") == [f"{each}[engine-setup]" for each in expected]


def test_the_remedies_for_an_unserved_gpu_come_in_order_and_work(gfxstack, doctor):
    hosts.make(doctor.host, "gfx1032", "gfx1100")
    assert doctor(image(gfxstack, "gfx1032 gfx1100", "both")) == []

    assert doctor(image(gfxstack, "gfx1030 gfx1100", "one")) == ["error[unserved-gpu]"]
    assert only(doctor.report, "unserved-gpu")["gpus"] == ["gfx1032"]
    assert doctor("one", **after(only(doctor.report, "unserved-gpu")["help"])) == []
    assert seen(doctor.report) == ["gfx1100"]

    first = {"ROCR_VISIBLE_DEVICES": "0"}
    assert doctor("one", **first) == ["error[unserved-gpu]"]
    assert after(only(doctor.report, "unserved-gpu")["help"]) == {OVERRIDE: "10.3.0"}
    assert doctor("one", **first, **{OVERRIDE: "10.3.0"}) == []

    extra = 'amd-torch-device-gfx1032==2.12; extra == "device-gfx1032"'
    split = stacks.wheel("torchvision", "2.12", {"torchvision/lib/libops.so": kpack_library(1)}, [extra])
    assert doctor(samples.image(gfxstack, "split", split), **first) == ["error[unserved-gpu]"]
    assert "pip install 'torchvision[device-gfx1032]==2.12'" in only(doctor.report, "unserved-gpu")["help"]

    assert doctor(image(gfxstack, "gfx942", "none"), **first) == ["error[unserved-gpu]"]
    check, build = only(doctor.report, "unserved-gpu")["help"].splitlines()
    assert "--offload-arch=gfx1032" in gfxstack(*check.split("gfxstack ")[1].split(), status=1).stdout
    assert "gfxstack init my-stack --gpu host &&" in build
    doctor(samples.image(gfxstack, "torch", stacks.torch()), **first)
    assert "--gpu host --stack pytorch &&" in only(doctor.report, "unserved-gpu")["help"]
    doctor(samples.image(gfxstack, "chat", {"usr/lib/libggml-hip.so": stacks.elf(gpus=["gfx942"])}), **first)
    assert "--gpu host --stack llama.cpp &&" in only(doctor.report, "unserved-gpu")["help"]


def test_the_images_own_variables_and_faults_count(gfxstack, doctor):
    hosts.make(doctor.host, "gfx1032")
    assert doctor(image(gfxstack, "gfx1030", "helps", env={OVERRIDE: "10.3.0"})) == []
    assert doctor(image(gfxstack, "gfx1032", "harms", env={OVERRIDE: "10.3.0"})) == ["error[bad-override]"]
    assert f"the image sets {OVERRIDE}" in only(doctor.report, "bad-override")["help"]
    assert doctor("harms", **after(only(doctor.report, "bad-override")["help"])) == []
    cuda = samples.image(gfxstack, "cuda", stacks.torch("2.9.1", None, "12.8"), samples.programs(app="gfx1032"))
    assert "error[cuda-torch]" in doctor(cuda)


def test_another_generations_code_does_not_serve_a_renamed_gpu(gfxstack, doctor):
    hosts.make(doctor.host, "gfx1100")
    name = image(gfxstack, "gfx1030", env={OVERRIDE: "10.3.0"})
    assert doctor(name) == ["error[bad-override]", "error[unserved-gpu]"]
    assert doctor.report["gpus"][0]["verdict"] == "missing"
    assert "--gpu gfx1100" in only(doctor.report, "unserved-gpu")["help"]
    manifest = ["run", name, "--as", "compose", "--gpu"]
    assert "cannot serve gfx1100" in gfxstack(*manifest, "gfx1100", status=1).stderr
    assert "services:" in gfxstack(*manifest, "gfx1031").stdout


def test_the_text_says_what_a_verdict_rests_on(gfxstack, doctor, tmp_path):
    hosts.make(doctor.host, "gfx1031")
    arguments = ["doctor", image(gfxstack, "gfx1030", env={OVERRIDE: "10.3.0"}), "--sysroot"]
    assert "--env" not in gfxstack(*arguments, "host").stdout
    assert f"This is with {OVERRIDE}=10.3.0." in gfxstack(*arguments, "host", env={OVERRIDE: "10.3.0"}).stdout
    hosts.without_driver(tmp_path / "bare")
    assert "no GPU to check the image against" in gfxstack(*arguments, "bare", status=1).stdout


def test_text_from_the_host_stays_text_and_findings_can_be_ignored(gfxstack, doctor):
    hosts.make(doctor.host, Gpu("gfx1036", product="\x1b[2Jevil"), "gfx1100")
    arguments = ["doctor", "--sysroot", "host", "--fail-on", "warning"]
    text = gfxstack(*arguments, env={"HIP_VISIBLE_DEVICES": "0,1,\x1b]0;$(x)"}, status=1).stdout
    assert "\x1b" not in text and "gfx1036 (\\x1b[2Jevil) at renderD128" in text
    gfxstack(*arguments, "--ignore", "mixed-gpus")
    assert "no such file" in gfxstack.refusal(*arguments, "./absent.tar")


def test_host_names_the_discrete_gpus_and_says_so(gfxstack, tmp_path):
    hosts.make(tmp_path / "host", "gfx1036", "gfx1100", "gfx1100")
    result = gfxstack("init", "stack", "--gpu", "Host", "--sysroot", "host")
    assert "host is gfx1100; the integrated gfx1036 at renderD128 is left out" in result.stderr
    spec = tmp_path / "stack/gfxstack.toml"
    assert 'gpus = ["gfx1100"]' in spec.read_text()
    spec.write_text(spec.read_text().replace('["gfx1100"]', '["host", "mi250x"]'))
    assert "for gfx1100 and gfx90a," in gfxstack("render", "stack", "--sysroot", "host").stdout

    arguments = [image(gfxstack, "gfx1036"), "--gpu", "host", "--sysroot", "host"]
    assert gfxstack.check(*arguments, env={"HIP_VISIBLE_DEVICES": "0"})["gpus"][0]["target"] == "gfx1036"
    hosts.without_driver(tmp_path / "bare")
    assert "shows none" in gfxstack.refusal("init", "other", "--gpu", "host", "--sysroot", "bare")


def test_a_card_beside_integrated_graphics_gets_one_fix_that_old_images_read(gfxstack, doctor):
    hosts.make(doctor.host, "gfx1031", "gfx1036")
    name = image(gfxstack, "gfx1030")
    doctor(name)
    helps = {each["gpus"][0]: each["help"] for each in doctor.report["findings"] if each["rule"] == "unserved-gpu"}
    masks = {"ROCR_VISIBLE_DEVICES": "0", "HIP_VISIBLE_DEVICES": "0"}
    assert after(helps["gfx1036"]) == masks
    assert after(helps["gfx1031"]) == masks | {OVERRIDE: "10.3.0"}
    assert doctor(name, **after(helps["gfx1031"])) == []
    assert "covered, as gfx1030" in gfxstack("doctor", name, "--sysroot", "host", env=after(helps["gfx1031"])).stdout


@pytest.mark.parametrize(("rocm", "is_read"), [("5.7", False), ("6.4", True)])
def test_a_numbered_override_needs_a_run_time_that_reads_it(gfxstack, doctor, rocm, is_read):
    hosts.make(doctor.host, "gfx1031")
    name = samples.image(
        gfxstack, "image", stacks.torch(f"2.2.2+rocm{rocm}", f"{rocm}.1"), samples.programs(a="gfx1030")
    )
    numbered = {f"{OVERRIDE}_1": "10.3.0"}
    assert ("error[bad-override]" not in doctor(name, **numbered)) == is_read
    if not is_read:
        assert "error[bad-override]" not in doctor(
            name, **after(only(doctor.report, "bad-override")["help"], **numbered)
        )


def test_gpu_direct_is_known_bad_only_on_slingshot_with_rocm_7(gfxstack, doctor):
    hosts.make(doctor.host, "gfx90a")
    old, new = (samples.image(gfxstack, hip, stacks.torch(hip_version=hip)) for hip in ("6.4.4", "7.0.2"))

    def warns(name, level):
        return "warning[known-bad-host]" in doctor(name, NCCL_NET_GDR_LEVEL=level)

    assert not warns(new, "PHB")
    hosts.write(doctor.host, "dev/cxi0", "")
    assert [warns(new, "PHB"), warns(new, "3"), warns(new, "2"), warns(old, "PHB")] == [True, True, False, False]
