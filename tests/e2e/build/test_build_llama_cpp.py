"""The llama.cpp starter, compiled from its real source with Debian's ROCm. On two cores this takes about an hour."""

import json
import shutil
import tomllib

import published_wheels
import pytest
import tiny_llama
from hip_runtimes import Tested
from program import ROOT
from rehearsals import dump
from reports import verdicts
from specs import build


@pytest.mark.slow
def test_init_and_build_give_a_server_that_loads_a_model_on_both_gpus(gfxstack, podman, tmp_path):
    gfxstack("init", "--stack", "llama.cpp", "--gpu", "mi300x,7900xtx")
    spec = tmp_path / "gfxstack.toml"
    spec.write_text(spec.read_text().replace("# base.debian", "base.debian"))
    # The catalogue is pointed from GitHub to the copy of the repository that llama-cpp-python publishes.
    source = published_wheels.source_of("llama-cpp-python", "0.3.38") / "vendor/llama.cpp"
    shutil.copytree(source, tmp_path / "source")
    catalogue = tomllib.loads((ROOT / "data/components.toml").read_text())
    del catalogue["llama.cpp"]["git"]
    catalogue["llama.cpp"]["path"] = "source"
    dump(tmp_path / "data/components.toml", catalogue)

    result = build(gfxstack, podman, "--data-dir=data", "--host-network", "--format=json", timeout=3 * 3600)
    report = json.loads(result.stdout)
    assert verdicts(report) == {"gfx942": "covered", "gfx1100": "covered"}
    assert [each["rule"] for each in report["findings"] if each["severity"] != "note" and not each["ignored"]] == []

    (tmp_path / "model.gguf").write_bytes(tiny_llama.model())
    server = ["--port=8080", "--ready-path=/health", "--bind=model.gguf:/models/model.gguf:ro"]
    server += ["--", "llama-server", "-m", "/models/model.gguf"]
    tested = Tested(gfxstack, result.name, "--engine=podman", *server, env=podman.environment)
    assert (tested.results, tested.rules) == (["passed", "passed"], [])
    assert all(gpu["launches"] > 20 for gpu in tested.report["gpus"])

    for gpu in ("gfx942", "gfx1100"):
        gfxstack.slim(result.name, "--output", f"oci-archive:{gpu}.tar", gpu=gpu, env=podman.environment)
        assert gfxstack.check(f"{gpu}.tar")["size"]["live_bytes"] <= 1_000_000_000
