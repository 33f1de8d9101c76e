"""The self-test on one node. No test runs a kernel on a GPU: the logic runs on a stand-in run time."""

import json
import os
import re
import select
import subprocess

import pytest
import schemas
import torch_wheels
from program import EXECUTABLE, ROOT, require, tool
from selftests import GB, copies_of, report, said, verdicts
from specs import GPUS, build, targets_in, write_spec

SIZE = 20_000  # several passes of the grid, and no multiple of a block


@pytest.fixture
def payload(stand_in):
    def run(*flags, status=0, **settings):
        environment = {f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()}
        argv = [stand_in, "--size", str(SIZE), "--rounds", "2", *flags]
        run.result = subprocess.run(argv, env=environment, capture_output=True, text=True, timeout=60, check=False)
        assert run.result.returncode == status, run.result.stderr
        assert run.result.stdout.count("\n") == (status != 2)
        schemas.enforce("selftest", run.result.stdout)
        return json.loads(run.result.stdout or "null")

    return run


def failures(result):
    return [(failure["kind"], failure["test"]) for failure in result["failures"]]


def unmeasured(result):
    return {copy for copy, rate in result["bytes_per_second"].items() if rate is None}


def test_a_sound_node_passes_every_copy_at_the_simulated_speed(payload):
    result = payload("--node", "n1", gpus=3, rate=80 * GB)
    assert (result["node"], result["failures"], payload.result.stderr) == ("n1", [], "")
    assert [gpu["pci"] for gpu in result["gpus"]] == [f"0000:0{index}:00.0" for index in range(3)]
    assert sorted(result["bytes_per_second"]) == sorted(copies_of(3))
    for copy, rate in result["bytes_per_second"].items():
        one, _, other, method = re.split("[-/]", copy)
        share = 0.25 if "host" in copy else 1 if one == other else 0.5
        assert rate == pytest.approx(80 * GB * share * (2 if method == "kernel" else 1), rel=1e-4), copy


@pytest.mark.parametrize("copy", copies_of(2))
def test_one_wrong_bit_is_found_in_any_copy(payload, copy):
    result = payload(fault=f"flip {copy} 12345", status=1)
    assert failures(result) == [("data", copy)]
    assert result["failures"][0]["message"].startswith(f"1 of {SIZE} bytes are wrong, from offset 12345: found 0x")
    assert unmeasured(result) == {copy}


@pytest.mark.parametrize("copy", ["gpu1-to-host/dma", "gpu0-to-gpu1/kernel"])
@pytest.mark.parametrize(
    ("fault", "diagnosis"),
    [
        ("flip {} 0", "1 of 20000 bytes are wrong, from offset 0:"),
        ("flip {} 19999", "1 of 20000 bytes are wrong, from offset 19999:"),
        ("skip {}", "20000 of 20000 bytes are wrong, from offset 0: they were never written"),
        ("short {}", "1 of 20000 bytes are wrong, from offset 19999: they were never written"),
        ("stale {}", "20000 of 20000 bytes are wrong, from offset 0: they are stale"),
        ("overrun {}", "1 bytes outside the destination were written"),
    ],
)
def test_each_kind_of_damage_is_named(payload, copy, fault, diagnosis):
    (failure,) = payload(fault=fault.format(copy), status=1)["failures"]
    assert failure["test"] == copy and failure["message"].startswith(diagnosis)


@pytest.mark.parametrize("distance", [1, 8, 256, 4096])
def test_shifted_data_is_found_with_its_distance(payload, distance):
    (failure,) = payload(fault=f"shift gpu0-to-gpu0/dma {distance}", status=1)["failures"]
    here, there = map(
        int, re.search(r"offset (\d+): the data there belongs at offset (\d+)", failure["message"]).groups()
    )
    assert there - here == distance


@pytest.mark.parametrize(
    ("fault", "message"), [("refuse", "hipErrorInvalidDeviceFunction"), ("skip", "a kernel did not run")]
)
def test_a_kernel_that_does_not_run_is_one_failure_and_dma_goes_on(payload, fault, message):
    result = payload(fault=f"{fault} gpu1/launch", status=1)
    assert failures(result) == [("launch", "gpu1/launch")] and message in result["failures"][0]["message"]
    assert unmeasured(result) == {
        f"{way}/kernel" for way in ["host-to-gpu1", "gpu1-to-host", "gpu1-to-gpu1", "gpu1-to-gpu0"]
    }


def test_every_launch_is_checked_and_so_is_what_it_computes(payload):
    result = payload(fault="refuse gpu0-to-gpu1/kernel", status=1)
    assert failures(result) == [("launch", "gpu0-to-gpu1/kernel")]
    assert failures(payload(fault="flip gpu0/launch 7", status=1)) == [("data", "gpu0/launch")]


def test_a_read_back_that_does_nothing_cannot_pass(payload):
    assert ("data", "host-to-gpu0/dma") in failures(payload(fault="skip gpu0/read", status=1))


def test_a_gpu_with_no_memory_does_not_stop_the_others(payload):
    result = payload(fault="refuse gpu0/malloc", status=1)
    assert failures(result) == [("call", "gpu0/setup")] and len(result["gpus"]) == 2
    assert len(result["bytes_per_second"]) == 6 and not unmeasured(result)


def test_gpus_with_no_direct_path_are_no_failure(payload):
    assert unmeasured(payload(fault="apart gpu0-to-gpu1")) == {"gpu0-to-gpu1/kernel"}


def test_a_hang_still_gives_a_line(payload):
    result = payload("--timeout", "2", fault="hang gpu1-to-host/dma", status=1)
    assert failures(result) == [("hang", "gpu1-to-host/dma")] and result["bytes_per_second"]["gpu0-to-host/dma"]


@pytest.mark.parametrize(
    ("gpus", "flags", "pairs"), [(4, [], 12), (4, ["--peers=ring"], 4), (4, ["--peers=none"], 0), (17, [], 17)]
)
def test_pairs_of_gpus(payload, gpus, flags, pairs):
    assert len(payload("--size", "16", *flags, gpus=gpus)["bytes_per_second"]) == 6 * gpus + 2 * pairs


def test_no_gpu_is_a_failure(payload):
    assert failures(payload(gpus=0, status=1)) == [("no-gpu", "start")]
    assert "there is no GPU, so nothing was tested" in payload.result.stderr


@pytest.mark.parametrize(
    "flags", ["--size 0", "--size 17", "--size 65G", "--size K", "--size -16", "--rounds", "--peers x", "-x"]
)
def test_bad_options_are_refused(payload, flags):
    payload(*flags.split(), status=2)
    assert flags.split()[0] in payload.result.stderr


def test_the_command_prints_the_line_or_a_table(gfxstack, stand_in):
    environment = {"PATH": str(stand_in.parent), "SLURMD_NODENAME": "nid7"}
    output = gfxstack("selftest", "--size", "4K", env=environment).stdout
    assert json.loads(output)["size"] == 4096
    assert verdicts(report(gfxstack, output)) == {"passed": "nid7"}
    text = gfxstack("selftest", "--size", "4K", "--format", "text", env=environment).stdout
    assert re.search(r"host to GPU, dma +25.0 GB/s\n", text) and text.endswith("0 errors, 0 warnings\n")
    environment["STAND_IN_FAULT"] = "flip gpu0-to-gpu1/dma 9"
    text = gfxstack("selftest", "--size", "4K", "--format", "text", env=environment, status=1).stdout
    assert "error[selftest-wrong-data]: nid7: gpu0-to-gpu1/dma: 1 of 4096 bytes are wrong, from offset 9" in text


def test_a_crash_still_gives_a_line(gfxstack, stand_in):
    flags = ["--program", stand_in, "--size", "4K", "--node", "n1"]
    output = gfxstack("selftest", *flags, env={"STAND_IN_FAULT": "crash gpu1/launch"}, status=1).stdout
    assert said(report(gfxstack, output, status=1)) == [
        "error[selftest-unfinished]: n1: the self-test was ended by signal 6"
    ]


def test_the_line_does_not_wait_for_a_program_that_cannot_exit(gfxstack, stand_in, tmp_path):
    (tmp_path / "stuck").write_text(f'#!/bin/sh\necho chatter; {stand_in} "$@"; exec sleep 600\n')
    (tmp_path / "stuck").chmod(0o755)
    argv = [EXECUTABLE, "selftest", "--program", tmp_path / "stuck", "--size", "16", "--node", "n1"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as running:
        is_ready = select.select([running.stdout], [], [], 60)[0]
        running.terminate()
        assert is_ready and json.loads(running.stdout.readline())["node"] == "n1"


def test_pieces_of_two_nodes_do_not_make_a_line(gfxstack, payload):
    lines = []
    for node, rate in [("n1", 81 * GB), ("n2", 90 * GB)]:
        payload("--node", node, gpus=3, rate=rate)
        lines.append(payload.result.stdout)
    assert verdicts(report(gfxstack, "".join(lines))) == {"passed": "n[1-2]"}
    spliced = lines[0][:1024] + lines[1][1024:]
    assert json.loads(spliced)["node"] == "n1"
    assert verdicts(report(gfxstack, spliced, status=1)) == {"silent": "n1"}


def test_the_command_refuses_what_it_cannot_do(gfxstack, stand_in, tmp_path):
    nothing = {"PATH": str(tmp_path), "ROCM_PATH": str(tmp_path), "CUDA_HOME": str(tmp_path)}
    assert "neither hipcc nor nvcc" in gfxstack.refusal("selftest", env=nothing)
    for flags, complaint in [
        (["--program", stand_in, "--size", "7"], "--size needs a multiple of 16"),
        (["--program", "/bin/true"], "printed no result"),
        (["--program", "absent"], "cannot run"),
        (["--program", stand_in, "--gpu", "gfx942"], "built already"),
        (["--compiler", "/bin/false"], "could not compile"),
        (["--save-program", "."], "is not a file"),
        (["--baseline", "x"], "only for `selftest report`"),
        (["report", "-", "--size", "4K"], "not for `selftest report`"),
        (["reprot"], "report"),
    ]:
        assert complaint in gfxstack.refusal("selftest", *flags)


def test_a_program_is_compiled_once_for_each_set_of_gpus(gfxstack, stand_in, tmp_path):
    """The compiler only notes its call; real ones follow below."""
    scripts = {
        "hipcc": f'[ "$1" = --version ] && exit; echo "$*" >>calls; for last; do :; done; cp {stand_in} "$last"',
        "rocm_agent_enumerator": "printf '%s\\n' gfx000 $HAS $HAS",
    }
    for name, text in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)

    def compiled_for(has, *flags, **environment):
        (tmp_path / "calls").write_text("")
        gfxstack("selftest", "--compiler", "./hipcc", *flags, env={"HAS": has, **environment})
        return re.findall(r"--offload-arch=(\S+)", (tmp_path / "calls").read_text())

    assert [compiled_for(has, "--size=16") for has in ("gfx90a", "gfx942", "gfx90a")] == [["gfx90a"], ["gfx942"], []]
    assert compiled_for("gfx90a", "--size=16", "--no-cache") == ["gfx90a"]
    assert compiled_for("gfx90a", "--size=16", XDG_CACHE_HOME=str(tmp_path / "calls")) == ["gfx90a"]
    assert compiled_for("", "--gpu", "mi300x,gfx1100", "--save-program", "saved") == ["gfx942", "gfx1100"]
    assert os.access(tmp_path / "saved", os.X_OK)


@pytest.mark.slow
def test_nvcc_compiles_it_and_it_says_that_there_is_no_gpu(gfxstack):
    require("nvcc")
    options = {"env": {"CUDA_VISIBLE_DEVICES": ""}, "status": 1}
    first, second = (gfxstack("selftest", "--compiler", "nvcc", **options) for _ in range(2))
    assert "compiling" in first.stderr and "compiling" not in second.stderr
    assert "there is no GPU, so nothing was tested: CUDA says" in second.stderr
    assert failures(json.loads(second.stdout)) == [("no-gpu", "start")]


def test_the_source_reaches_the_context_only_if_asked_for(gfxstack, tmp_path):
    write_spec(tmp_path, "image.selftest = false")
    assert "selftest" not in gfxstack("render").stdout
    write_spec(tmp_path, "image.selftest = true")
    for _ in range(2):
        gfxstack("render", "--output", "context")
    (folder,) = re.findall(r"COPY (\S+) /src/gfxstack-selftest/", (tmp_path / "context/Containerfile").read_text())
    tool("diff", "-r", ROOT / "payload", tmp_path / "context" / folder)
    write_spec(tmp_path, "image.selftest = true\n[components.gfxstack-selftest]\npath = 'a'\nscript = 'true'")
    assert "and the spec has one" in gfxstack.refusal("render")


def test_it_leaves_a_lock_as_it_is(stack):
    stack.write(["torch"])
    stack.lock()
    before = stack.text
    stack.write(["torch"], rest="[image]\nselftest = true")
    stack.lock("--locked")
    assert "gfxstack-selftest" in stack.gfxstack("render").stdout
    stack.lock()
    assert stack.text == before


@pytest.mark.slow
def test_a_lock_of_amds_wheels_must_have_their_compiler(stack):
    amd = stack.rocm.mount("/whl", torch_wheels.amd_multi_arch(["gfx942", "gfx1100"]), unknown=403)
    stack.write(["torch"], rest='[rocm]\nfrom = "amd-wheels"', torch_index=amd.url)
    versions = stack.lock()
    stack.write(["torch"], rest='[rocm]\nfrom = "amd-wheels"\n[image]\nselftest = true', torch_index=amd.url)
    assert "lacks the compiler that image.selftest needs" in stack.gfxstack.refusal("lock", "--locked")
    assert stack.lock() == versions
    stack.lock("--locked")


@pytest.mark.slow
def test_hipcc_builds_it_into_an_image_and_it_says_that_there_is_no_gpu(gfxstack, tmp_path, buildah):
    write_spec(tmp_path, "image.selftest = true")
    result = build(gfxstack, buildah, "--format", "json")
    assert [gpu["verdict"] for gpu in json.loads(result.stdout)["gpus"]] == ["covered"] * 2
    assert targets_in(buildah, result.name, "/usr/local/bin/gfxstack-selftest") == GPUS
    output = buildah.shell(result.name, "ROCR_VISIBLE_DEVICES= gfxstack-selftest --node n1 2>&1; echo status $?")
    assert output.endswith("status 1\n")
    (finding,) = said(report(gfxstack, output, status=1))
    assert finding.startswith("error[selftest-no-gpu]: n1: there is no GPU, so nothing was tested: HIP ")
