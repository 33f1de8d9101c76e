"""`fit` against the peak that `gfxstack test` measures for Debian's llama-server with HIP, given the flags of `fit`."""

import functools
import re
from pathlib import Path

import made_ggufs
import pytest
from hip_runtimes import Tested, debian_root
from hosts import MIB

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).with_name("serve_one_prompt.sh")
LONGEST_PROMPT = 16000
SETTINGS = ["--context 4096", "--context 65536 --kv-type q8_0", "--context 16384 --batch 4 --kv-type q4_0"]


@pytest.fixture
def compare(gfxstack, podman, tmp_path):
    def run(made, options, gpu="gfx1100"):
        path = made().write(tmp_path / "model.gguf")
        answer = gfxstack.fit(path, "--memory=48G", *options.split(), gpu=gpu)
        count = len(answer["placement"])
        arguments = [f"--gpu={gpu}", f"--count={count}", "--memory=48G", "--timeout=600"]
        arguments += [f"--bind={path}:/mnt/model.gguf:ro", f"--bind={SCRIPT}:/mnt/serve.sh:ro", "--"]
        # To copy experts to the GPU for a longer prompt, llama.cpp reads the router's results, which nothing computes.
        prompt = 16 if "--cpu-experts" in options else min(answer["settings"]["context"] - 8, LONGEST_PROMPT)
        arguments += ["bash", "/mnt/serve.sh", prompt]
        arguments += ["--model", "/mnt/model.gguf", "--log-verbosity", 4, *answer["engine_flags"]]
        result = Tested(gfxstack, debian_root("llama"), *arguments, env=podman.environment)

        log = "\n".join(result.lines)
        for term, buffer in (("weights", "model"), ("kv_cache", "KV"), ("state", r"(?:RS|DSV4 \w+ state)")):
            logged = sum(map(float, re.findall(rf"ROCm\d +{buffer} buffer size = +([\d.]+)", log)))
            assert answer["terms"][term] / MIB == pytest.approx(logged, abs=0.1), term
        estimate, peak = max(each["needed_bytes"] for each in answer["placement"]), result.gpu["peak_gpu_bytes"]
        print(f"\n{made.func.__name__} on {gpu} {options}: {peak / MIB:.0f} MiB, {estimate / peak - 1:+.1%}")
        assert estimate == pytest.approx(peak, rel=0.05)

    return run


@pytest.mark.parametrize("options", SETTINGS)
@pytest.mark.parametrize("model", made_ggufs.SHORTENED)
def test_each_architecture(compare, model, options):
    compare(made_ggufs.SHORTENED[model], options)


@pytest.mark.parametrize(
    ("model", "options", "gpu"),
    [
        ("llama_8b", "--context 32768 --count 2", "gfx1100"),
        ("qwen35_9b", "--context 32768 --gpu-layers 5", "gfx1100"),
        ("qwen35_35b", "--context 4096 --cpu-experts 2", "gfx1100"),
        ("gemma4_31b", "--context 8192 --micro-batch 2048 --kv-type bf16", "gfx1100"),
        ("qwen35_9b", "--context 8192", "gfx90a"),
        ("gemma4_31b", "--context 8192", "gfx1030"),
    ],
)
def test_other_layouts_and_gpus(compare, model, options, gpu):
    compare(made_ggufs.SHORTENED[model], options, gpu)


@pytest.mark.parametrize("make", [made_ggufs.llama_8b, made_ggufs.qwen35_9b])
def test_whole_models(compare, make):
    compare(functools.partial(make), "--context 32768 --kv-type q8_0")
