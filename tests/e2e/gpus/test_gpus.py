"""`gpus` on generated hosts, and on the captures of real ones where those are at hand."""

import json
import os
import random
import shlex
import shutil
import subprocess
import tarfile

import debian
import gpu_tools
import hosts
import pytest
from hosts import GIB, MIB, NODES, Device, Gpu
from program import EXECUTABLE, ROOT, SHARED, require, tool

CAPTURES = SHARED / "data/hosts"
ROCR, HIP, CUDA, ORDINAL = hosts.MASKS
OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
needs_shared = pytest.mark.skipif(not CAPTURES.exists(), reason="the captures of real hosts are not here")


@pytest.fixture
def gpus(gfxstack, tmp_path):
    """The JSON for a sysroot. PATH has only the test's `bin`, and no mask comes from outside."""
    (tmp_path / "bin").mkdir()
    inherited = {k: v for k, v in gfxstack.environment.items() if k not in hosts.MASKS and not k.startswith("HSA_")}
    gfxstack.environment = {**inherited, "PATH": str(tmp_path / "bin")}

    def run(root, *flags, status=0, **env):
        return json.loads(gfxstack("gpus", "--sysroot", root, "--format=json", *flags, status=status, env=env).stdout)

    return run


@pytest.fixture
def host(tmp_path):
    return lambda *cards, **settings: hosts.make(tmp_path / "host", *cards, **settings)


def column(report, key):
    return [gpu[key] for gpu in report["gpus"]]


def hip_order(report):
    """Positions in KFD order, by HIP index."""
    return [i for _, i in sorted((n, i) for i, n in enumerate(column(report, "hip_index")) if n is not None)]


def stand_in_tool(folder, name, answers):
    """A tool that prints answers[its first argument], fails for any other, and notes that it was started."""
    cases = ""
    for i, (argument, answer) in enumerate(answers.items()):
        file = folder / f"{name}.{i}"
        file.write_text(answer if isinstance(answer, str) else json.dumps(answer))
        cases += f"{argument}) /bin/cat {file};;\n"
    script = folder / "bin" / name
    script.write_text(f'#!/bin/sh\n: >{folder}/{name}.ran\ncase "$1" in\n{cases}*) echo no >&2; exit 3;;\nesac\n')
    script.chmod(0o755)


def restore_links(root):
    """Some copies of the captures have each symbolic link as a file that holds its target."""
    for file in list(root.glob("sys/**/*")):
        file.parent.chmod(0o755)
        if file.is_file() and not file.is_symlink() and (target := file.read_text().strip()).startswith("../"):
            file.unlink()
            file.symlink_to(target)


def test_describes_each_gpu(gpus, host, gfxstack):
    root = host(Gpu("gfx90a", used=4 * GIB, numa=1, bus=0xC1), Gpu("gfx1100", minor=130), sockets=2)
    hosts.write(root, "usr/share/libdrm/amdgpu.ids", "1.0.0\n744C,\tCC,\tRX 7900 XT\n744C,\tC8,\tRX 7900 XTX")
    report = gpus(root)
    assert (report["runtime_starts"], report["source"], report["failures"]) == (True, "kfd", [])
    expected = {
        "node": [2, 3],
        "hip_index": [0, 1],
        "product": ["AMD Instinct MI210", "RX 7900 XTX"],
        "target_id": ["gfx90a:sramecc+:xnack-", "gfx1100"],
        "compute_units": [104, 96],
        "uuid": [hosts.uuid(0), hosts.uuid(1)],
        "pci_address": ["0000:c1:00.0", "0000:11:00.0"],
        "render_minor": [128, 130],
        "numa_node": [1, 0],
        "cpu_list": ["16-31", "0-15"],
        "total_bytes": [64 * GIB, 24 * GIB],
        "free_bytes": [60 * GIB, 24 * GIB],
        "unified_memory": [False, False],
    }
    assert {key: column(report, key) for key in expected} == expected
    text = gfxstack("gpus", "--sysroot", root, env={HIP: "1,7"}).stdout
    assert "60.0 GiB" in text
    assert "Node 2 is hidden: HIP_VISIBLE_DEVICES leaves it out." in text
    assert "ends at '7': it has 2 GPUs to choose from" in text


@pytest.mark.parametrize(
    ("env", "order", "stops"),
    [
        ({ROCR: "3,1", HIP: "1"}, [1], [None, None]),
        ({ROCR: " 0x2 ,2,1"}, [2], ["repeated"]),
        ({HIP: "2,2,1"}, [2, 1], [None]),
        ({HIP: "1, 2"}, [1], ["malformed"]),
        ({HIP: ""}, [], [None]),
        ({ROCR: "2,3", CUDA: "2,3"}, [], [None, "out-of-range"]),
        ({ROCR: "GPU-ab"}, [], ["ambiguous-uuid"]),
        ({CUDA: '"3,0"'}, [3, 0], [None]),
    ],
)
def test_masks(gpus, host, env, order, stops):
    report = gpus(host(*["gfx942"] * 4), **env)
    assert (hip_order(report), [mask["stop"] for mask in report["masks"]]) == (order, stops)
    assert report["runtime_starts"]


def test_masks_confirmed_with_the_run_times_own_parsers(gpus, tmp_path):
    rows = [line.split("\t") for line in (ROOT / "tests/e2e/gpus/mask-cases.tsv").read_text().splitlines()[1:]]
    roots = {count: hosts.make(tmp_path / count, *["gfx90a"] * int(count)) for count in {row[0] for row in rows}}
    assert len(rows) > 50
    for count, *values, expected, note in rows:
        pairs = zip(hosts.MASKS, values, strict=True)
        env = {k: v.replace("<empty>", "").replace("<sp>", " ") for k, v in pairs if v != "<unset>"}
        report = gpus(roots[count], **env)
        found = (",".join(map(str, hip_order(report))) or "none") if report["runtime_starts"] else "init-error"
        assert found == expected, (env, note)


@needs_shared
@pytest.mark.parametrize("name", sorted(path.parent.name for path in CAPTURES.glob("*/sys")) or ["none"])
def test_captured_kernels(gpus, tmp_path, name):
    expected = json.loads((CAPTURES / name / "expected.json").read_text())
    root = tmp_path / "root"
    shutil.copytree(CAPTURES / name, root, symlinks=True, ignore=shutil.ignore_patterns("*_links"))
    root.chmod(0o755)
    restore_links(root)
    for path in ["dev/kfd", *(f"dev/dri/renderD{gpu['render_minor']}" for gpu in expected["gpus"])]:
        hosts.device(root, path, Device())
    report = gpus(root)
    assert report["runtime_starts"] == (name not in ("composite-six-cards", "vega10-drm-only"))
    for gpu, truth in zip(report["gpus"], expected["gpus"], strict=True):
        assert gpu["target"] == (truth["gfx_target"] or "gfx900")
        assert gpu["hip_index"] == (truth["index"] if report["runtime_starts"] else None)
        ours = [gpu[key] for key in ("node", "render_minor", "compute_units", "total_bytes", "uuid", "device_id")]
        assert ours == [
            truth[key] for key in ("node_id", "render_minor", "cu_count", "vram_bytes", "uuid", "device_id")
        ]
        assert f"{gpu['pci_address'][:-1]}{gpu['partition'] or 0}" == truth["location_bdf"]
        assert (gpu["partition"] is not None) == ("partitions" in name)
        assert ("sramecc+" in gpu["target_id"]) == truth["sramecc_bit"]
        assert gpu["unified_memory"] == ("apu" in name)
        assert gpu["carve_out_bytes"] == (expected["drm_vram_total_bytes"] if name.startswith("apu") else None)
        used = None if "partitions" in name else truth["kfd_used_memory_bytes"]
        assert gpu["free_bytes"] == (None if used is None else truth["vram_bytes"] - used)
    cards = [(card["total_bytes"], card["total_bytes"] - card["free_bytes"]) for card in report["cards_without_kfd"]]
    assert cards == [(c["mem_info_vram_total"], c["mem_info_vram_used"]) for c in expected.get("drm_cards", [])]


@needs_shared
@pytest.mark.parametrize("name", sorted(path.name for path in CAPTURES.glob("*-smi-*")) or ["none"])
def test_captured_tools(gpus, tmp_path, name):
    outputs = {path.stem: path.read_text() for path in (CAPTURES / name).glob("*.json")}
    expected = json.loads(outputs.pop("expected"))["gpus"]
    program = name[: name.index("smi") + 3]
    stand_in_tool(tmp_path, program, outputs if program == "amd-smi" else {"--showid": outputs.popitem()[1]})
    report = gpus(hosts.without_driver(tmp_path / "host"))
    assert report["source"] == program
    for gpu, truth in zip(report["gpus"], expected, strict=True):
        assert (gpu["total_bytes"], gpu["hip_index"]) == (truth["vram_bytes"], None)
        assert gpu["pci_address"] == (truth["bdf"] and truth["bdf"].lower())
        assert gpu["compute_units"] == truth.get("cu_count")
        used = truth.get("vram_used_bytes")
        assert gpu["free_bytes"] == (None if used is None else truth["vram_bytes"] - used)
        by_pci_id = {"mi100": "gfx908", "vega20": "gfx906", "rx6600": "gfx1032"}
        assert gpu["target"] == (truth["gfx_target"] or by_pci_id[name.split("-")[2]])


class TestWhereAnAmdSmiProbeHasToGiveUp:
    """The cases in the message of unslothai/unsloth 300292b2f0."""

    def test_no_device_is_opened_and_no_tool_started(self, gpus, host, tmp_path):
        root = host("gfx942", kfd=None)
        os.mkfifo(root / "dev/kfd")
        stand_in_tool(tmp_path, "amd-smi", {})
        require("strace")
        trace = ["strace", "-f", "-o", tmp_path / "trace", "-e", "trace=%file"]
        command = ["-E", f"PATH={tmp_path}/bin", "-E", "ASAN_OPTIONS=detect_leaks=0", EXECUTABLE, "gpus"]
        assert "gfx942" in tool(*trace, *command, "--sysroot", root)
        calls = [line for line in (tmp_path / "trace").read_text().splitlines() if f"{root}/dev" in line]
        assert calls
        assert not [line for line in calls if "open" in line.split("(")[0]]
        assert not (tmp_path / "amd-smi.ran").exists()

    def test_an_apu_has_its_real_pool(self, gpus, host):
        (gpu,) = gpus(host(Gpu("gfx1151", pool=100 * GIB, used=10 * GIB), available=120 * GIB))["gpus"]
        assert (gpu["total_bytes"], gpu["free_bytes"], gpu["carve_out_bytes"]) == (100 * GIB, 90 * GIB, 8 * GIB)
        assert (gpu["unified_memory"], gpu["pool"]) == (True, "system")

    @pytest.mark.parametrize("target", ["gfx1103", "gfx1399"])
    def test_an_apu_that_has_no_flag_or_no_name(self, gpus, host, target):
        report = gpus(host(Gpu(target, vram=512 * MIB, pool=16 * GIB)))
        assert (column(report, "unified_memory"), column(report, "free_bytes")) == ([True], [16 * GIB])

    def test_an_apu_without_vram_beside_a_card_stays_listed(self, gpus, host):
        report = gpus(host(Gpu("gfx1036", vram=0), "gfx1100"))
        assert (column(report, "hip_index"), column(report, "total_bytes")) == ([0, 1], [64 * GIB, 24 * GIB])

    def test_pci_order_is_not_hips(self, gpus, host):
        report = gpus(host(Gpu("gfx1100", bus=0x83), Gpu("gfx1032", bus=0x03)), **{HIP: "0"})
        assert [(gpu["hip_index"], gpu["free_bytes"]) for gpu in report["gpus"]] == [(0, 24 * GIB), (None, 8 * GIB)]

    def test_a_uuid_mask(self, gpus, host):
        assert column(gpus(host("gfx90a", "gfx90a"), **{ROCR: hosts.uuid(1)}), "hidden") == ["rocr-mask", None]

    def test_stacked_masks(self, gpus, host):
        report = gpus(host(*["gfx90a"] * 3), **{ROCR: "1,2", HIP: "0"})
        assert column(report, "hidden") == ["rocr-mask", None, "hip-mask"]

    def test_hip_and_cuda_are_one_layer(self, gpus, host):
        report = gpus(host(*["gfx90a"] * 3), **{HIP: "2", CUDA: "1"})
        assert (hip_order(report), [mask["applied"] for mask in report["masks"]]) == ([2], [True, False])

    def test_the_opencl_mask_hides_nothing(self, gpus, host):
        assert hip_order(gpus(host("gfx90a", "gfx90a"), **{ORDINAL: "1"})) == [0, 1]

    def test_a_container_without_kfd(self, gpus, host):
        report = gpus(host("gfx1100", kfd=None))
        assert (report["runtime_starts"], report["failures"][0]["cause"]) == (False, "kfd-missing")
        assert column(report, "hip_index") == [None]

    def test_a_container_with_one_render_node(self, gpus, host):
        report = gpus(host(Gpu(denied=True), Gpu(render=None), Gpu(used=GIB)))
        assert column(report, "hidden") == ["device-cgroup", "no-render-node", None]
        assert (column(report, "hip_index"), report["gpus"][2]["free_bytes"]) == ([None, None, 0], 191 * GIB)
        assert report["gpus"][0]["target"] is None

    def test_a_partition_has_its_own_share(self, gpus, host):
        root = host(Gpu(partitions=8), "gfx942")
        for process, used in ((7, GIB), (8, 2 * GIB)):
            hosts.write(root, f"{hosts.KFD}/proc/{process}/vram_1002", used)
        report = gpus(root)
        assert column(report, "partition") == [*range(8), None]
        assert column(report, "free_bytes") == [24 * GIB, 21 * GIB, *[24 * GIB] * 6, 192 * GIB]
        assert set(column(report, "cpu_list")) == {"0-15"}
        shutil.rmtree(root / hosts.KFD / "proc")
        assert column(gpus(root), "free_bytes") == [*[None] * 8, 192 * GIB]

    @pytest.mark.parametrize(
        "metric",
        [
            {"gpu": 0, "fb_usage": {"fb_total": 8192, "fb_used": 1024}},
            [{"gpu": 0, "mem_usage": {"total_vram": "8192 MB", "used_vram": "1024 MB"}, "vram": "N/A"}],
            {"gpus": [{"gpu": 0, "fb_memory_usage": {"total": 8192, "used": 1024}}]},
            {"gpus": None, "gpu": 0, "vram": {"vram_total": {"value": 8, "unit": "GB"}, "vram_used": 1024}},
            '[WARNING] old\n{"gpu_data": [{"gpu": 0, "mem_usage": {"total_vram": 8192, "used_vram": 1024}}]}\nbye',
        ],
    )
    def test_every_shape_of_amd_smi(self, gpus, tmp_path, metric):
        stand_in_tool(tmp_path, "amd-smi", {"metric": metric})
        report = gpus(hosts.without_driver(tmp_path / "host"))
        assert [(gpu["total_bytes"], gpu["free_bytes"]) for gpu in report["gpus"]] == [(8 * GIB, 7 * GIB)]

    def test_nvidia_cards_are_listed_apart(self, gpus, host, tmp_path):
        answer = "0, GPU-89, 00000000:1E:00.0, 183359, 179165, NVIDIA B200\n1, GPU-90, [N/A], [N/A], [N/A], GB10, a\n"
        stand_in_tool(tmp_path, "nvidia-smi", {"--query-gpu=*": answer})
        root = host("gfx1100")
        report = gpus(root)
        cards = [(card["product"], card["pci_address"], card["free_bytes"]) for card in report["nvidia_gpus"]]
        assert cards == [("NVIDIA B200", "0000:1e:00.0", 179165 * MIB), ("GB10, a", None, None)]
        assert (len(report["gpus"]), gpus(root, "--no-tools")["nvidia_gpus"]) == (1, [])


def test_shared_memory_is_limited_by_free_ram_and_the_cgroup(gpus, host):
    root = host("gfx1151", hosts.mi300a(used=6 * GIB), Gpu("gfx1103", vram=4 * GIB, pool=4 * GIB), available=81 * GIB)
    report = gpus(root)
    assert column(report, "pool") == ["system", "system", "carve-out"]
    assert (column(report, "integrated"), column(report, "unified_memory")) == ([True, False, True], [True] * 3)
    assert column(report, "free_bytes") == [64 * GIB, 80 * GIB, 4 * GIB]
    hosts.write(root, "proc/self/cgroup", "0::/job/step")
    files = {"step/memory.max": "max", "memory.max": 16 * GIB, "memory.current": 8 * GIB}
    for name, content in {**files, "memory.stat": {"inactive_file": 3 * GIB}}.items():
        hosts.write(root, f"sys/fs/cgroup/job/{name}", content)
    assert column(gpus(root), "free_bytes") == [10 * GIB, 10 * GIB, 4 * GIB]


def test_overrides(gpus, host):
    root = host(Gpu(denied=True), "gfx1031", "gfx90a")
    report = gpus(root, **{OVERRIDE: "10.3.0", f"{OVERRIDE}_2": "9.0.8"})
    assert column(report, "target") == [None, "gfx1031", "gfx90a"]
    assert column(report, "effective_target_id") == [None, "gfx1030", "gfx908:sramecc+:xnack-"]
    report = gpus(root, **{f"{OVERRIDE}_1": "10.9.9"})
    assert (column(report, "hidden")[1], column(report, "hip_index")) == ("unknown-target", [None, None, 0])
    for value in ("", "gfx1030", "10.3", "10.3.0 ", "64.0.0"):
        assert [failure["cause"] for failure in gpus(root, **{OVERRIDE: value})["failures"]] == ["bad-override"]


def test_xnack_is_one_mode_for_the_process(gpus, tmp_path):
    alone, mixed = hosts.make(tmp_path / "a", "gfx90a"), hosts.make(tmp_path / "b", "gfx90a", "gfx1100")
    assert column(gpus(alone, HSA_XNACK="1"), "target_id") == ["gfx90a:sramecc+:xnack+"]
    assert column(gpus(mixed, HSA_XNACK="1"), "target_id")[0] == "gfx90a:sramecc+:xnack-"


def test_an_old_kernel_gives_the_target_by_pci_id(gpus, host):
    old = {"gfx_target_version": None, "unique_id": None, "domain": None}
    report = gpus(host(Gpu("gfx906", properties=old), Gpu("gfx906", device_id=1, properties=old)))
    assert (column(report, "target"), column(report, "uuid")) == (["gfx906", None], [None, None])


def test_hosts_without_a_topology(gpus, tmp_path):
    report = gpus(hosts.wsl(tmp_path / "wsl"))
    assert (report["wsl"], report["runtime_starts"], report["gpus"]) == (True, None, [])
    stand_in_tool(tmp_path, "amd-smi", {"list": "Traceback"})
    report = gpus(hosts.without_driver(tmp_path / "bare"))
    assert (report["runtime_starts"], report["failures"][0]["cause"]) == (False, "no-driver")
    assert report["tool_errors"] == [{"tool": "amd-smi", "message": "it printed no JSON"}]


@pytest.mark.skipif(os.geteuid() != 0, reason="giving a file a foreign group needs root")
def test_one_forbidden_render_node_stops_the_run_time_even_if_masked(host):
    root = host("gfx90a", Gpu("gfx90a", render=Device(0o660, group=992)))

    def report(groups):
        # The user gets at both through descriptors, whatever the modes of the folders above them.
        with open(EXECUTABLE, "rb") as program:
            argv = [f"/proc/self/fd/{program.fileno()}", "gpus", "--sysroot=.", "--format=json", "--no-tools"]
            options = {"cwd": root, "user": 1234, "group": 1234, "extra_groups": groups}
            env = {ROCR: "0", "ASAN_OPTIONS": "detect_leaks=0"}
            return json.loads(subprocess.check_output(argv, pass_fds=[program.fileno()], env=env, **options))

    assert column(report([992]), "hidden") == [None, "rocr-mask"]
    assert column(report([]), "hidden") == ["runtime-fails", "render-denied"]


DAMAGE = {
    "missing": lambda file: None,
    "empty": lambda file: file.touch(),
    "unreadable": lambda file: file.touch(0),
    "folder": lambda file: file.mkdir(),
    "pipe": os.mkfifo,
    "noise": lambda file: file.write_bytes(b"\xff\x1b[2J" + random.Random(1).randbytes(5000)),
    "negative": lambda file: file.write_text("-5\n"),
    "huge": lambda file: file.write_text(f"{2**64 - 4096}\n"),
}


@pytest.mark.parametrize(
    "damage", [name if name in ("missing", "noise") else pytest.param(name, marks=pytest.mark.slow) for name in DAMAGE]
)
def test_a_damaged_file_gives_null_or_the_true_value(gpus, host, damage):
    root = host(Gpu("gfx90a", used=GIB), Gpu("gfx1151", used=GIB), Gpu(partitions=2, used=GIB))
    healthy = gpus(root)["gpus"]
    files = sorted(path for path in root.glob("sys/devices/**/*") if path.is_file())
    # Two files of different names at a time would hide each other's effect; one name on all GPUs does not.
    kinds = {file.name if file.name != "properties" else file.parent.parent.name for file in files}
    for kind in sorted(
        kinds - {"vendor", "device", "uevent", "name", "unique_id", "generation_id", "system_properties"}
    ):
        if kind.startswith("vram_") and damage == "missing":
            continue  # that is a process which does not use the GPU
        chosen = [
            file for file in files if kind == (file.parent.parent.name if file.name == "properties" else file.name)
        ]
        saved = {file: file.read_bytes() for file in chosen}
        for file in chosen:
            file.unlink()
            DAMAGE[damage](file)
        found = {gpu["node"]: gpu for gpu in gpus(root, "--topology")["gpus"]}
        for truth in healthy:
            gpu = found[truth["node"]]
            assert (gpu["hip_index"] is None) == bool(gpu["hidden"] and gpu["hidden_by"])
            assert [key for key in truth if "hidden" not in key and gpu[key] not in (None, truth[key])] == [], kind
        for file, content in saved.items():
            file.rmdir() if file.is_dir() else file.unlink(missing_ok=True)
            file.write_bytes(content)


def test_garbled_values_and_names(gpus, host, gfxstack):
    garbled = {"simd_per_cu": 0, "unique_id": 2**64, "location_id": "0x10", "gfx_target_version": 2**40}
    root = host(Gpu(device_id=1, used=10**15, properties=garbled, product="a\x1b[2J", cpus="0-$(x)"))
    (gpu,) = gpus(root)["gpus"]
    assert {gpu[key] for key in ("compute_units", "uuid", "pci_address", "target", "free_bytes", "cpu_list")} == {None}
    assert "\x1b" not in gfxstack("gpus", "--sysroot", root, env={HIP: "\x1b"}).stdout
    hosts.write(root, f"{NODES}/1/properties", "simd_count")
    assert "nodes/1/properties is missing or garbled" in gfxstack("gpus", "--sysroot", root).stdout


def test_topology(gpus, host, gfxstack):
    root = host(Gpu(hive=5), Gpu(hive=5), Gpu(numa=1), sockets=2)
    links = {(link["from"], link["to"]): link["kind"] for link in gpus(root, "--topology")["links"]}
    assert links == {(2, 0): "pcie", (3, 0): "pcie", (4, 1): "pcie", (2, 3): "xgmi", (3, 2): "xgmi"}
    assert gfxstack("gpus", "--sysroot", root, "--topology").stdout.count("xgmi 15") == 2


def test_pick(gpus, host, gfxstack):
    cards = [Gpu("gfx90a", used=used * GIB, hive=hive) for used, hive in ((50, 1), (0, 1), (10, 2), (20, 2))]
    root = host(Gpu("gfx1151", pool=90 * GIB), *cards)

    def picked(*flags, **env):
        """What a child that is given the mask sees."""
        mask = gfxstack("gpus", "--sysroot", root, *flags, env=env).stdout.strip()
        return hip_order(gpus(root, **{**env, HIP: mask}))

    assert picked("--pick=1") == [2]
    assert picked("--pick=2") == [3, 4]
    assert picked("--pick=3") == [2, 3, 4]
    assert picked("--pick=1", "--min-free=70G") == [0]
    assert picked("--min-free=53.5GiB") == [0, 2, 3]
    assert picked("--pick=1", **{ROCR: "4,1,3", CUDA: "2,1"}) == [3]
    assert picked("--pick=1", **{HIP: "4,1"}) == [4]
    assert gpus(root, "--pick=2") == {"schema": 1, "variable": HIP, "mask": "3,4", "nodes": [4, 5]}
    assert "2 GPUs wanted, 5 visible, 1 with 70G free" in gfxstack.refusal(
        "gpus", "--sysroot", root, "--pick=2", "--min-free=70G"
    )


@pytest.mark.parametrize(
    "flags", ["--pick=0", "--pick=x", "--min-free=1X", "--pick=1 --topology", "--sysroot=none", "--cross-check"]
)
def test_bad_usage_names_the_flag(gpus, gfxstack, flags):
    assert flags.split("=")[0] in gfxstack.refusal("gpus", *flags.split())


def test_cross_check(gpus, host, tmp_path):
    root = host(Gpu("gfx90a", bus=9), Gpu("gfx1151", bus=3))
    rows = [
        {"gpu": 0, "bus": {"bdf": "0000:03:00.0"}, "vram": {"size": 8192}},
        {"gpu": 1, "bus": {"bdf": "0000:09:00.0"}, "vram": {"size": 65520}},
    ]
    stand_in_tool(tmp_path, "amd-smi", {"static": rows})
    assert gpus(root, "--cross-check")["cross_check"] == {"tool": "amd-smi", "disagreements": []}
    rows[0]["bus"]["bdf"], rows[1]["asic"] = "0000:04:00.0", {"target_graphics_version": "gfx908"}
    stand_in_tool(tmp_path, "amd-smi", {"static": rows})
    assert gpus(root, "--cross-check", status=1)["cross_check"]["disagreements"] == [
        "for 0000:09:00.0 the kernel says gfx90a and amd-smi gfx908",
        "amd-smi does not list 0000:03:00.0",
        "KFD does not list amd-smi's GPU 0 at 0000:04:00.0",
    ]


def test_a_capture_gives_the_same_answers_without_identities(gpus, host, gfxstack, tmp_path):
    hive = 987654321987654321
    root = host(Gpu(partitions=2, used=GIB, hive=hive), Gpu(denied=True), Gpu(render=None), Gpu("gfx1151", used=GIB))
    hosts.write(root, "proc/self/cgroup", "0::/user-alice")
    hosts.write(root, "sys/fs/cgroup/user-alice/memory.max", 9 * GIB)
    env = {HIP: f"{hosts.uuid(3)},0", "HF_TOKEN": "hunter2"}
    gfxstack("gpus", "--sysroot", root, "--capture", "host.tar", env=env)
    archive = (tmp_path / "host.tar").read_bytes().decode()
    for secret in (hosts.unique_id(0), hosts.uuid(3)[4:], hive, "alice", "hunter2", "/4242/"):
        assert str(secret) not in archive
    with tarfile.open(tmp_path / "host.tar") as tar:
        assert all(member.isfile() or member.isdir() for member in tar)
    (tmp_path / "copy").mkdir()
    tool("tar", "-xpf", tmp_path / "host.tar", "-C", tmp_path / "copy")
    mask = tool("sh", "-c", f". ./variables.sh; echo ${HIP}", cwd=tmp_path / "copy").strip()
    before, after = gpus(root, "--topology", **env), gpus(tmp_path / "copy", "--topology", **{HIP: mask})
    assert hip_order(after) == [4, 0]
    for report in (before, after):
        del report["masks"]
        for gpu in report["gpus"]:
            del gpu["uuid"], gpu["hive_id"]
            (gpu["render_node"] or {}).pop("owner", None)
    assert after == before


@pytest.mark.slow
def test_agrees_with_amds_real_tools(gpus, host, tmp_path):
    cards = [Gpu("gfx90a", bus=0x83, used=3 * GIB, numa=1), Gpu("gfx1100", bus=3), Gpu("gfx942", used=5 * GIB)]
    root = host(*cards, sockets=2)
    try:
        enumerator = gpu_tools.inside(root, "rocm_agent_enumerator")
    except debian.Unavailable as reason:
        pytest.skip(str(reason))
    ours = gpus(root)
    assert [name for name in tool(*enumerator).split() if name != "gfx000"] == column(ours, "target")
    listed = json.loads(tool(*gpu_tools.inside(root, "amd-smi", "list", "--json")))
    assert {row["node_id"]: row["bdf"] for row in listed} == {gpu["node"]: gpu["pci_address"] for gpu in ours["gpus"]}
    assert [row["node_id"] for row in listed] != column(ours, "node")

    for name, keys in (("rocm-smi", ["target", "uuid"]), ("amd-smi", [])):
        script = tmp_path / "bin" / name
        real = shlex.join(["/usr/bin/env", f"PATH={os.environ['PATH']}", *gpu_tools.inside(root, name)])
        script.write_text(f'#!/bin/sh\nexec {real} "$@"\n')
        script.chmod(0o755)
        assert gpus(root, "--cross-check")["cross_check"] == {"tool": name, "disagreements": []}
        theirs = gpus(hosts.without_driver(tmp_path / "bare"))
        assert theirs["source"] == name
        theirs["gpus"].sort(key=lambda gpu: gpu["node"])
        for key in ("node", "pci_address", "total_bytes", "free_bytes", *keys):
            assert column(theirs, key) == column(ours, key), (name, key)
