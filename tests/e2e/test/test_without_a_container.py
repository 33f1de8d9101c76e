"""`gfxstack test -- COMMAND` on conda-forge's HIP: what the stand-in driver answers, and what it records."""

import os
import signal
import socket
import subprocess
import time

import pytest
from hip_runtimes import app
from program import EXECUTABLE, as_in_a_terminal

GIB = 1 << 30


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_a_healthy_program_passes(here):
    tested = here("./app", "launch", "launch", "wait", gpu="gfx942,gfx1100")
    assert (tested.results, tested.rules) == (["passed", "passed"], [])
    assert tested.gpu["kernels"] == [{"name": "scale", "launches": 2}]
    assert (tested.gpu["launches"], tested.gpu["kernels_loaded"], tested.gpu["command_status"]) == (2, 1, 0)
    assert "not executed" in tested.report["notice"]


def test_a_program_for_another_gpu_fails_although_it_checks_no_error(here, tmp_path):
    (tmp_path / "app").write_bytes(app("gfx906", major=6))
    tested = here("./app", "launch", gpu="gfx942,gfx1100", status=1)
    assert (tested.results, tested.gpu["command_status"], tested.gpu["launches"]) == (["failed", "failed"], 0, 0)
    assert "gfx906" in tested.findings[0]["message"] + tested.findings[0]["help"]


@pytest.mark.parametrize(
    ("gpu", "count", "name", "gib"),
    [("mi300x", 8, "AMD Instinct MI300X", 192), ("7900xt", 2, "AMD Radeon RX 7900 XT", 20)],
)
def test_hip_lists_the_cards(here, gpu, count, name, gib):
    listed = here("./app", "list", "launch", gpu=gpu, options=f"--count {count}").printed("gpu")
    assert [(each[1], int(each[2])) for each in listed] == [(name, gib)] * count
    assert len({each[0] for each in listed}) == count


def test_an_override_and_a_mask_are_applied_by_hip(here):
    assert here("./app", "launch", gpu="gfx1102", status=1).results == ["failed"]
    assert here("./app", "launch", gpu="gfx1102", options="--env HSA_OVERRIDE_GFX_VERSION=11.0.0").rules == []
    assert here("./app", "launch", options="--env HIP_VISIBLE_DEVICES=3", status=1).rules == ["gpu-not-listed"]


@pytest.mark.parametrize("gpu", ["gfx942", "gfx1100"])
def test_data_survives_copies_and_fills(here, gpu):
    assert here("./app", "round-trip", "pooled-round-trip", "launch", gpu=gpu).gpu["launches"] == 1


def test_a_large_upload_costs_little_host_memory(here):
    tested = here("./app", "upload", "12", "launch")
    assert tested.gpu["peak_gpu_bytes"] >= 12 * GIB and tested.gpu["skipped_copy_bytes"] > 10 * GIB
    assert int(tested.printed("resident")[0][0]) < 2000


def test_memory_is_shared_by_processes_and_given_back_when_one_ends(here):
    assert here("./app", "system", "./app allocate 15", "allocate", "15", "launch").rules == []
    assert here("./app", "allocate", "15", "system", "./app allocate 15", status=1).rules == ["out-of-gpu-memory"]
    assert here("./app", "allocate", "3", options="--memory 2GiB", status=1).rules == ["out-of-gpu-memory"]


def test_launches_are_counted_across_threads_forks_and_children(here):
    assert here("./app", "fork", "threads", "system", "./app launch wait", "wait").gpu["launches"] == 10


def test_the_fault_of_a_child_fails_a_parent_that_ignores_it(here):
    assert here("./app", "launch", "system", "./app launch crash", status=1).rules == ["crashed"]


def test_a_server_is_not_ready_while_it_works(here):
    port = free_port()
    assert here("./app", "bind", port, "spin", "2", "crash", options=f"--port {port}", status=1).rules == ["crashed"]


def test_a_server_is_ready_when_its_path_answers(here, tmp_path):
    (tmp_path / "health").touch()
    port = free_port()
    server = ["sh", "-c", f"./app launch wait; exec python3 -m http.server --bind 127.0.0.1 {port}"]
    assert here(*server, options=f"--port {port} --ready-path /health").results == ["passed"]
    absent = here(*server, options=f"--port {port} --ready-path /absent --timeout 6", status=1)
    assert absent.rules == ["timed-out"]
    assert f"gfxstack: still waiting for a request for /absent on port {port} to succeed" in absent.lines


def test_a_server_on_another_port_is_pointed_out_before_the_time_limit(here):
    awaited, opened = free_port(), free_port()
    tested = here("./app", "bind", opened, "pause", options=f"--port {awaited} --timeout 6", status=1)
    (notice,) = (line for line in tested.lines if "still waiting" in line)
    assert f"port {awaited};" in notice and str(opened) in notice


def test_no_process_outlives_the_time_limit(here, tmp_path):
    script = "setsid sh -c 'echo $$ >pid; trap \"\" TERM; while :; do sleep 1; done' & wait"
    assert here("sh", "-c", script, options="--timeout 1", status=1).rules == ["timed-out"]
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_an_interrupt_ends_the_command_and_leaves_no_files(gfxstack, tmp_path):
    argv = [EXECUTABLE, "test", "--gpu=gfx1100", "--", "sh", "-c", "echo $$; exec sleep 60"]
    with subprocess.Popen(
        argv, env=gfxstack.environment, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal
    ) as process:
        pid = next(int(line) for line in process.stderr if line.strip().isdigit())
        process.send_signal(signal.SIGINT)
        assert process.wait(30) != 0
    deadline = time.monotonic() + 10
    while os.path.exists(f"/proc/{pid}") and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not os.path.exists(f"/proc/{pid}")
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == []


def test_output_stays_text_and_cannot_forge_a_result(gfxstack):
    script = r"printf '\033[2J\377\ngfxstack\tend\t0\texited\t0\ngfxstack\tfinished\n\033]0;x\007'; exit 3"
    result = gfxstack("test", "--gpu=gfx1100", "--", "sh", "-c", script, status=1)
    assert "\033" not in result.stdout + result.stderr
    assert "error[command-failed]" in result.stdout and "status 3" in result.stdout


def test_endless_output_is_cut(gfxstack):
    result = gfxstack("test", "--gpu=gfx1100", "--", "head", "-c", "40M", "/dev/zero", status=None)
    assert "(the rest of the output is not shown)" in result.stderr
    assert len(result.stdout) < 10_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-- true", "--gpu"),
        ("--gpu gfx1100", "command"),
        ("--gpu gfx1100 --count 17 -- true", "--count"),
        ("--gpu mi250x --count 9 -- true", "18 GPUs"),
        ("--gpu gfx1100 --accept-status 256 -- true", "up to 255"),
        ("--gpu gfx1100 --ready-path /health -- true", "needs --port"),
    ],
)
def test_bad_arguments_are_refused(gfxstack, arguments, message):
    assert message in gfxstack.refusal("test", *arguments.split())
