"""`gfxstack test` on each HIP that Debian has, in root folders that Podman starts."""

import functools
import re
import tomllib

import hip
import pytest
from hip_runtimes import Tested, app, library, plug_in
from program import ROOT

each_runtime = pytest.mark.parametrize("major", [5, 6, 7])


@pytest.fixture
def tested(gfxstack, podman):
    return functools.partial(Tested, gfxstack, env=podman.environment)


@each_runtime
def test_a_healthy_program_passes_and_one_for_gfx906_fails(tested, root_with, major):
    root = root_with(f"hip{major}", {"good": app("gfx942", "gfx1100", major=major), "bad": app("gfx906", major=major)})
    good = tested(root, "--gpu=gfx942,gfx1100", "--", "/good", "round-trip", "launch", "wait")
    assert (good.results, good.rules, good.gpu["launches"]) == (["passed"] * 2, [], 1)
    bad = tested(root, "--gpu=gfx942,gfx1100", "--", "/bad", "launch", status=1)
    assert bad.results == ["failed"] * 2
    assert [finding["paths"] for finding in bad.findings] == [["/bad"]] * 2
    assert all("gfx906" in finding["message"] + finding["help"] for finding in bad.findings)


def test_hip_5_2_passes_wherever_its_libraries_are_mapped(tested, root_with):
    """It computes the address of its first doorbell in its own way, and a wrong address crashes only in some runs."""
    root = root_with("hip5.2", {"app": app("gfx906", "gfx908", "gfx90a", "gfx1030", flags=["-mcode-object-version=4"])})
    result = tested(root, "--gpu=gfx906,gfx908,gfx90a,gfx1030", "--", "/app", "launch", "wait")
    assert (result.results, result.rules) == (["passed"] * 4, [])


@pytest.mark.slow
def test_hip_lists_every_gpu_that_has_a_product(tested, root_with):
    gpus = tomllib.loads((ROOT / "data/gpus.toml").read_text())
    # No PCI id of gfx1250 is published.
    targets = [name for name, gpu in gpus.items() if re.match("gfx(9|1[01]..|120)", name) and gpu.get("products")]
    root = root_with("hip7", {"app": app("gfx1100", major=7)})
    result = tested(root, "--gpu", ",".join(targets), "--", "/app", "list", "round-trip")
    assert result.results == ["passed"] * len(targets) and len(result.printed("gpu")) == len(targets) > 25


def test_amds_tools_find_the_same_gpus(tested, root_with):
    script = "rocminfo; rocm-smi --showproductname; amd-smi static --asic; cat /sys/class/drm/card*/device/device"
    lines = tested(root_with("hip7", {}), "--gpu=mi300x", "--count=2", "--", "sh", "-c", script).lines
    for key, value in [("Marketing Name:", "MI300X"), ("GFX Version:", "gfx942"), ("MARKET_NAME:", "MI300X")]:
        assert sum(key in line and value in line for line in lines) == 2, key
    assert lines[-2:] == ["0x74a1"] * 2


def test_a_crash_is_pinned_on_its_file_and_the_rest_goes_on(tested, root_with):
    crash = "\n__attribute__((constructor)) static void fail() { __builtin_trap(); }"
    files = {f"usr/lib/lib{name}.so": library("gfx1100", name=name) for name in "ac"}
    files |= {"usr/lib/libb.so": library("gfx1100", kernel=hip.KERNEL + crash), "usr/bin/app": app("gfx1100")}
    result = tested(root_with("hip5", files), "--gpu=gfx1100", status=1)
    assert [finding["paths"] for finding in result.findings] == [["/usr/lib/libb.so"]]
    assert result.gpu["kernels_loaded"] == 3


def test_a_program_without_the_permission_to_execute_is_only_a_warning(tested, root_with):
    root = root_with("hip5", {"opt/app": app("gfx1100"), "opt/helper": app("gfx1100", "gfx942")})
    (root / "opt/helper").chmod(0o644)
    result = tested(root, "--gpu=gfx1100")
    assert (result.results, result.gpu["kernels_loaded"]) == (["passed"], 1)
    (finding,) = result.findings
    assert (finding["severity"], finding["paths"]) == ("warning", ["/opt/helper"]) and "chmod" in finding["help"]
    assert tested(root, "--gpu=gfx1100", "--", "/opt/helper", status=1).results == ["failed"]


def test_a_plug_in_that_leaves_hip_to_its_program_passes(tested, root_with):
    root = root_with("hip5", {"opt/plugin.so": plug_in("gfx1100")})
    assert tested(root, "--gpu=gfx1100").gpu["kernels_loaded"] == 1


def test_a_library_that_hangs_ends_with_the_time_limit(tested, root_with):
    hang = '\nextern "C" int pause(); __attribute__((constructor)) static void hang() { pause(); }'
    root = root_with("hip5", {"usr/lib/libops.so": library("gfx1100", kernel=hip.KERNEL + hang)})
    result = tested(root, "--gpu=gfx1100", "--timeout=3", status=1)
    assert result.rules == ["timed-out"] and "/usr/lib/libops.so" in result.findings[0]["message"]


def test_a_destroyed_bundle_fails(tested, root_with):
    whole = library("gfx1100", major=7, flags=["--offload-compress"])
    start = whole.find(b"CCOB") + 200
    root = root_with("hip7", {"usr/lib/libops.so": whole[:start] + bytes(300) + whole[start + 300 :]})
    assert tested(root, "--gpu=gfx1100", status=1).rules == ["kernels-not-loaded"]
    assert tested(root_with("hip7", {"usr/lib/libops.so": whole}), "--gpu=gfx1100").gpu["kernels_loaded"] == 1


@pytest.mark.parametrize(("absent", "reason"), [("libamdhip64.so*", "no HIP"), ("libdl.so.2", "glibc's libdl.so.2")])
def test_an_image_that_lacks_what_the_stand_in_needs_is_not_tested(tested, root_with, absent, reason):
    root = root_with("hip5", {})
    for path in root.glob(f"usr/lib/*/{absent}"):
        path.unlink()
    result = tested(root, "--gpu=gfx1100", status=2)
    assert result.results == ["not-tested"] and reason in result.findings[0]["message"]
