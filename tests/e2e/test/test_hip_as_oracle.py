"""`check`, `gpus` and `slim` against what real HIP does on the stand-in GPU. Where they differ, HIP is right."""

import itertools
import shlex

import hip
import hosts
import pytest
from hip_runtimes import Tested, app, library
from program import ROOT, tool

VERSION_6 = ["-mcode-object-version=6", "-mllvm", "--amdgpu-force-generic-version=1"]
# What each library has: targets, and the compiler's flags.
CODE = {
    "own": (["gfx942", "gfx1100", "gfx1201"], []),
    "version4": (["gfx942", "gfx1100"], ["-mcode-object-version=4"]),
    "version6": (["gfx942", "gfx1100"], VERSION_6[:1]),
    "compressed": (["gfx942", "gfx1100"], ["--offload-compress"]),
    "generic": (["gfx11-generic"], VERSION_6[:1]),
    "other": (["gfx906", "gfx1101"], []),
    "ecc_off": (["gfx942:sramecc-"], []),
    "ecc_on": (["gfx942:sramecc+"], []),
    "xnack_on": (["gfx942:xnack+"], []),
    "xnack_off": (["gfx942:xnack-"], []),
}


@pytest.mark.parametrize("major", [5, 6, 7])
def test_check_refuses_the_files_that_hip_refuses(gfxstack, podman, root_with, major):
    files = {
        f"/usr/lib/lib{name}.so": library(*targets, major=major, flags=flags) for name, (targets, flags) in CODE.items()
    }
    root = root_with(f"hip{major}", files)
    for gpu, options in [("gfx942:sramecc+:xnack-", []), ("gfx942:sramecc+:xnack+", []), ("gfx1100", [])]:
        by_hip = Tested(gfxstack, root, "--gpu", gpu, *options, status=1, env=podman.environment).findings
        by_check = gfxstack.check(root, "--gpu", gpu, *options, status=1)["findings"]
        refused = [
            {path for each in found if each["severity"] == "error" for path in each["paths"]} & files.keys()
            for found in (by_hip, by_check)
        ]
        assert refused[0] == refused[1], gpu
        assert "/usr/lib/libown.so" not in refused[0] and "/usr/lib/libother.so" in refused[0]


@pytest.mark.parametrize(("major", "gpu"), [(5, "gfx1201"), (6, "gfx1201"), (6, "gfx950"), (7, "gfx950")])
def test_check_knows_which_gpus_a_runtime_lists(gfxstack, podman, root_with, major, gpu):
    root = root_with(f"hip{major}", {"usr/bin/app": app("gfx1201", major=major)})
    tested = Tested(gfxstack, root, "--gpu", gpu, "--", "app", "list", status=None, env=podman.environment)
    errors = {each["rule"] for each in gfxstack.check(root, "--gpu", gpu, status=None)["findings"]}
    assert ("gpu-not-listed" in tested.rules) == ("gpu-newer-than-runtime" in errors) == (not tested.printed("gpu"))


def with_the_stand_ins_uuids(mask):
    for ours, theirs in [("0123456789cde", "0000000000abc"), ("-ab", "-51"), ("-a", "-5")]:
        mask = mask.replace(ours, theirs).replace(ours.upper(), theirs.upper())
    return mask.replace("<empty>", "").replace("<sp>", " ")


def test_hip_numbers_the_gpus_as_the_table_of_masks_says(gfxstack, podman, root_with):
    """The tests of `gpus` hold it to the same table."""
    rows = [line.split("\t") for line in (ROOT / "tests/e2e/gpus/mask-cases.tsv").read_text().splitlines()[1:]]
    root = root_with("hip7", {"app": app("gfx90a", major=7)})
    for count in sorted({row[0] for row in rows} - {"0"}):
        cases = [row for row in rows if row[0] == count]
        script = "/app list"
        for _, *values, _, _ in cases:
            masks = [f"{k}={with_the_stand_ins_uuids(v)}" for k, v in zip(hosts.MASKS, values, strict=True)]
            script += f"; echo case; env {shlex.join(each for each in masks if '<unset>' not in each)} /app list"
        arguments = [root, "--gpu=mi210", f"--count={count}", "--", "sh", "-c", script]
        output = "\n".join(Tested(gfxstack, *arguments, status=None, env=podman.environment).lines)
        every, *listed = [
            [line.split("|")[1] for line in part.splitlines() if line.startswith("gpu|")]
            for part in output.split("\ncase")
        ]
        found = [",".join(str(every.index(bus)) for bus in buses) or "none" for buses in listed]
        expected = [row[5].replace("init-error", "none") for row in cases]
        assert [(row, got) for row, got, wanted in zip(cases, found, expected, strict=True) if got != wanted] == []


@pytest.mark.parametrize("major", [5, 7])
def test_hip_loads_what_slim_kept_and_nothing_else(gfxstack, tmp_path, podman, root_with, major):
    targets = ["gfx906", "gfx90a:xnack+", "gfx90a:xnack-", "gfx1100"]
    files = {}
    for linker, compression in itertools.product(["bfd", "lld"], [[], ["--offload-compress"]][: 1 + (major > 5)]):
        name = f"lib{linker}{len(compression)}.so"
        objects = [hip.compile_hip(*targets, name=f"kernel{number}", flags=compression) for number in range(3)]
        runtime = root_with(f"hip{major}", {}) / f"usr/lib/x86_64-linux-gnu/libamdhip64.so.{major}"
        tool("clang-19", "-shared", f"-fuse-ld={linker}", *objects, runtime, "-o", tmp_path / name)
        gfxstack.slim(name, "--output", f"thin-{name}", gpu="gfx90a")
        files[f"usr/lib/{name}"] = (tmp_path / f"thin-{name}").read_bytes()
    gpus = "gfx90a:xnack-,gfx90a:xnack+,gfx1100"
    tested = Tested(gfxstack, root_with(f"hip{major}", files), "--gpu", gpus, status=1, env=podman.environment)
    assert tested.results == ["passed", "passed", "failed"]
    assert [gpu["kernels_loaded"] for gpu in tested.report["gpus"]] == [3 * len(files)] * 2 + [0]
