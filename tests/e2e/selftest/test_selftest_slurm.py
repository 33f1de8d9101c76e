"""The fan-out under real Slurm. The nodes' GPUs are the stand-in's."""

import json
import random

import pytest
from program import EXECUTABLE
from selftests import report, said, verdicts
from slurm import NODES

pytestmark = pytest.mark.slow

# Slurm ends the whole step soon after a task is killed, so that task waits for the others first.
FAULTS = """
case $SLURMD_NODENAME in
  nid008) export STAND_IN_FAULT='flip gpu3-to-gpu5/dma 77' ;;
  nid010) export STAND_IN_RATE=50e9 ;;
  nid011) sleep 5; kill -KILL $$ ;;
esac
"""


def fan_out(stand_in, *flags, faults=""):
    task = f'export STAND_IN_GPUS=8; {faults}\nexec "$0" selftest --size 4K --program "$1"'
    return ["srun", f"--nodes={len(NODES)}", "--kill-on-bad-exit=0", *flags, "sh", "-c", task, EXECUTABLE, stand_in]


def test_wrong_slow_and_silent_nodes_are_named(gfxstack, slurm, stand_in, tmp_path):
    healthy = slurm.run(*fan_out(stand_in, "--label"))
    assert healthy.returncode == 0, healthy.stdout
    assert healthy.stdout.count("\n") > len(NODES), "srun should have broken these long lines"
    document = report(gfxstack, healthy.stdout, "--nodes", "nid[008-013]", "--write-baseline", "usual.json")
    assert (verdicts(document), said(document)) == ({"passed": "nid[008-013]"}, [])

    # In a job, where Slurm itself says which nodes to expect.
    job = '"$@" >log 2>&1; "$0" selftest report log --baseline usual.json --format json --output report.json'
    step = fan_out(stand_in, "--label", faults=FAULTS)
    result = slurm.run("salloc", f"--nodes={len(NODES)}", "sh", "-c", job, EXECUTABLE, *step, cwd=tmp_path)
    assert result.returncode == 1, result.stdout
    document = json.loads((tmp_path / "report.json").read_text())
    assert verdicts(document) == {"wrong": "nid008", "silent": "nid011", "slow": "nid010", "passed": "nid[009,012-013]"}
    assert "nid008: gpu3-to-gpu5/dma: 1 of 4096 bytes are wrong, from offset 77" in said(document)[0]


def test_a_file_for_each_node(gfxstack, slurm, stand_in, tmp_path):
    slurm.run(*fan_out(stand_in, "--output=selftest-%N.jsonl"), cwd=tmp_path)
    text = gfxstack("selftest", "report", *tmp_path.glob("*.jsonl"), "--nodes", "nid[008-013]").stdout
    assert text.split("\n")[0].split() == ["passed", "6", "nodes", "nid[008-013]"]


def test_without_labels_a_bad_node_never_passes_on_anothers_pieces(gfxstack, slurm, stand_in):
    output = slurm.run(*fan_out(stand_in, faults=FAULTS)).stdout
    document = report(gfxstack, output, "--nodes", "nid[008-013]", status=1)
    passed = {node["name"] for node in document["nodes"] if node["status"] == "passed"}
    assert not passed & {"nid008", "nid011"}


def test_host_lists_agree_with_scontrol(gfxstack, slurm):
    chance = random.Random(1)
    scattered = ",".join(f"n{chance.randrange(120):0{chance.randint(1, 3)}}" for _ in range(200))
    for text in ["nid[001-100,105]", "a[8-11],b,c[098-102]", "r[1-2]n[01-03]", scattered]:
        names = set(slurm.run("scontrol", "show", "hostnames", text).stdout.split())
        document = report(gfxstack, "", "--nodes", text, status=1)
        assert {node["name"] for node in document["nodes"]} == names
        assert set(slurm.run("scontrol", "show", "hostnames", verdicts(document)["silent"]).stdout.split()) == names
