"""`fit` against transformers, PyTorch's autograd on the CPU, bitsandbytes and llama.cpp."""

import json
import os
import re
import struct
import subprocess
from pathlib import Path

import models
import pytest
from program import DEV_CACHE, tool

pytestmark = pytest.mark.slow

PREFIX = DEV_CACHE / "model-oracles"
MIB = 1 << 20


@pytest.fixture(scope="module")
def ask():
    if not (PREFIX / "ready").exists():
        packages = ["python=3.12", "pip", "pytorch-cpu", "transformers", "peft", "llama.cpp=*=cpu*", "gguf"]
        tool("micromamba", "create", "--yes", "--quiet", "--prefix", PREFIX, "--channel", "conda-forge", *packages)
        tool(PREFIX / "bin/python", "-m", "pip", "install", "--no-deps", "bitsandbytes")
        (PREFIX / "ready").touch()

    def run(function, cases, **environment):
        questions = json.dumps([[function, case] for case in cases], default=str).encode()
        script = Path(__file__).with_name("model_oracle.py")
        output = tool(PREFIX / "bin/python", "-P", script, input=questions, env={**os.environ, **environment})
        return json.loads(output.splitlines()[-1])

    return run


def test_parameters_equal_those_of_transformers(gfxstack, tmp_path, ask):
    switches = dict.fromkeys(["attention_bias", "mlp_bias", "use_qk_norm", "qk_layernorm", "tie_word_embeddings"], True)
    opposite = dict.fromkeys(["attention_bias", "use_bias", "qkv_bias", "tie_word_embeddings"], False)
    configs = [models.small(kind, **more) for kind in models.SMALL for more in ({}, switches, opposite)]
    terse = {"model_type": "gemma3_text", "hidden_size": 2560, "intermediate_size": 10240, "num_hidden_layers": 34}
    configs += [{"model_type": "gemma3", "text_config": terse, "vision_config": {"vision_use_head": False}}]
    cases = list(zip(configs, ask("parameters", [{"config": config} for config in configs]), strict=True))
    kinds = [*sorted(set(models.SMALL) - {"ministral", "deepseek_v2"}), "gemma3", "llava", "mistral3"]
    cases += ask("usual_model", [{"kind": kind} for kind in kinds])
    ours = [gfxstack.fit(models.folder(tmp_path / "m", config))["parameters"] for config, _ in cases]
    assert [(config, count) for (config, count), own in zip(cases, ours, strict=True) if own != count] == []


def test_parameters_of_composed_models_equal_those_of_transformers(gfxstack, tmp_path, ask):
    configs = [models.small(kind) for kind in models.COMPOSED] + [models.small("gemma4_text", **models.GEMMA_EDGE)]
    cases = list(zip(configs, ask("parameters", [{"config": config} for config in configs]), strict=True))
    kinds = [kind for kind in models.COMPOSED if kind != "step3p5"]
    kinds += ["qwen3_5", "qwen3_5_moe", "qwen3_vl", "gemma4", "llama4", "minimax_m3_vl", "step3p7"]
    cases += ask("usual_model", [{"kind": kind} for kind in kinds])
    ours = [gfxstack.fit(models.folder(tmp_path / "m", config))["parameters"] for config, _ in cases]
    assert [(config["model_type"], n, own) for (config, n), own in zip(cases, ours, strict=True) if own != n] == []


@models.needs_published
def test_parameters_of_published_models_equal_those_of_transformers(gfxstack, ask):
    configs = {path.parent: json.loads(path.read_text()) for path in models.PUBLISHED.glob("*/config.json")}
    # transformers lacks these types. It also ignores the sizes in a step3p7 configuration that has no text_config.
    lacking = ("mimo", "minimax_m3", "nemotron-nas", "kimi_k2", "kimi_k3", "deepseek_ref", "step3p7")
    configs = {path: config for path, config in configs.items() if config["model_type"] not in lacking}
    for config in configs.values():
        config.pop("quantization_config", None)
        config.get("text_config", {}).pop("quantization_config", None)
    counts = ask("parameters", [{"config": config} for config in configs.values()])
    ours = {path.name: gfxstack.fit(path)["parameters"] for path in configs}
    assert ours == dict(zip(ours, counts, strict=True))
    print(f"{len(ours)} are equal")


def test_shards_that_transformers_writes(gfxstack, tmp_path, ask):
    kinds = ["llama", "gemma2", "mixtral", "deepseek_v3", "gpt2", "qwen3_5_moe_text", "nemotron_h", "gemma4_text"]
    counts = ask("save", [{"config": models.small(kind), "folder": tmp_path / kind} for kind in kinds])
    for kind, count in zip(kinds, counts, strict=True):
        for given in (tmp_path / kind, *(tmp_path / kind).glob("model-00002-*")):
            answer = gfxstack.fit(given)
            assert (answer["parameters"], answer["notes"]) == (count, [])
            assert answer["terms"]["weights"] == pytest.approx(2 * count, rel=1e-4)


@pytest.mark.parametrize(
    "name", ["distilbert/distilgpt2", "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"]
)
def test_real_checkpoints_in_the_clients_cache(gfxstack, tmp_path, ask, name):
    cache = {"HF_HOME": str(DEV_CACHE / "huggingface")}
    try:
        ((count, size),) = ask("download", [{"name": name}], **cache)
    except AssertionError:
        pytest.skip(f"{name} cannot be downloaded")
    answer = gfxstack.fit(name, env=cache)
    assert (answer["parameters"], answer["terms"]["weights"], answer["notes"]) == (count, size, [])
    (config,) = (DEV_CACHE / "huggingface").glob(f"hub/*--{name.split('/')[1]}/snapshots/*/config.json")
    assert gfxstack.fit(models.folder(tmp_path / "m", json.loads(config.read_text())))["parameters"] == count


def test_the_cache_and_the_state_equal_those_of_transformers(gfxstack, tmp_path, ask):
    late = {"use_sliding_window": True, "max_window_layers": 3}
    configs = [
        models.small(kind, sliding_window=100)
        for kind in ("mistral", "gemma2", "gemma3_text", "gpt_oss", "olmo3", "qwen2")
    ]
    configs += [models.small("qwen2", sliding_window=100, **late), models.small("gemma4_text", **models.GEMMA_EDGE)]
    configs += [models.small(kind) for kind in ("qwen3", "gpt2", "deepseek_v3", *models.COMPOSED)]
    # One token short of a multiple of 128, the compressors of DeepSeek V4 hold the most.
    cases = [{"config": config, "context": 255, "batch": 2} for config in configs]
    differences = []
    for case, sizes in zip(cases, ask("cache_and_state", cases), strict=True):
        terms = gfxstack.fit(models.folder(tmp_path / "m", case["config"]), "--context", 255, "--batch", 2)["terms"]
        kind = case["config"]["model_type"]
        differences += [(kind, term, terms[term], size) for term, size in sizes.items() if terms[term] != size]
    assert differences == []


def flags_for(case):
    words = ["--train", case["mode"], "--context", case["context"], "--batch", case["batch"]]
    words += ["--checkpointing", "on" if case.get("checkpointing") else "off"]
    words += ["--chunked-loss", "on" if case.get("chunked") else "off"]
    words += ["--targets", ",".join(case["targets"])] if "targets" in case else []
    return [*words, "--attention", "eager" if case.get("attention") == "eager" else "flash"]


@pytest.fixture
def trained(gfxstack, tmp_path, ask):
    """For each case: a label, the answer of `fit` and what PyTorch measured."""

    def run(cases):
        cases = [{"context": 64, "batch": 2, "folder": tmp_path / f"saved{i}", **case} for i, case in enumerate(cases)]
        return [
            (
                " ".join(map(str, [case["config"]["model_type"], *flags_for(case)])),
                gfxstack.fit(models.folder(tmp_path / "m", case["config"]), *flags_for(case)),
                measured,
            )
            for case, measured in zip(cases, ask("training", cases), strict=True)
        ]

    return run


DENSE = [kind for kind, more in models.SMALL.items() if "num_experts_per_tok" not in more and kind != "mixtral"]


def test_saved_tensors_are_within_five_percent(trained):
    cases = [{"config": models.small(kind), "mode": "full"} for kind in models.SMALL if kind != "gpt_oss"]
    cases += [{"config": models.small(kind), "mode": "lora"} for kind in DENSE]
    cases += [{"config": models.small("gpt_oss"), "mode": "full", "attention": "eager"}]
    cases += [{"config": models.small(kind), "mode": "full"} for kind in ("minimax_m2", "llama4_text", "gemma4_text")]
    for kind in ("llama", "qwen3", "gemma2", "phi3"):
        cases += [{"config": models.small(kind), "mode": "qlora"}]
        cases += [{"config": models.small(kind), "mode": mode, "attention": "eager"} for mode in ("full", "lora")]
    cases += [
        {"config": models.small(kind), "mode": "lora", "targets": ["q_proj", "v_proj"]} for kind in ("llama", "mixtral")
    ]
    errors = {}
    for label, answer, measured in trained(cases):
        terms = answer["terms"]
        assert answer["trainable_parameters"] == measured["trainable"], label
        assert terms["weights"] + terms["adapters"] == pytest.approx(measured["held"], rel=0.001), label
        errors |= {f"{term}: {label}": terms[term] / measured[term] - 1 for term in ("activations", "logits")}
    print(*(f"{error:+.1%} {label}" for label, error in errors.items() if error), sep="\n")
    assert {label: error for label, error in errors.items() if abs(error) > 0.05} == {}


def test_checkpointing_keeps_the_inputs_and_one_layer(trained):
    for mode in ("full", "lora", "qlora"):
        cases = [
            {"config": models.small(kind, num_hidden_layers=layers), "mode": mode, "checkpointing": on}
            for kind in ("llama", "qwen3", "gemma2")
            for layers, on in ((4, True), (4, False), (3, False))
        ]
        results = trained(cases)
        for (label, answer, inputs), (_, _, more), (_, _, fewer) in zip(*[iter(results)] * 3, strict=True):
            expected = inputs["activations"] + more["activations"] - fewer["activations"]
            assert answer["terms"]["activations"] == pytest.approx(expected, rel=0.05), label


def test_the_peak_of_a_step_lies_in_the_range(trained):
    config = models.small("llama", num_hidden_layers=4, vocab_size=8000)
    cases = [
        {
            "config": config,
            "mode": mode,
            "steps": True,
            "context": 256,
            "batch": 8,
            "checkpointing": saving,
            "chunked": saving,
        }
        for mode in ("full", "lora")
        for saving in (False, True)
    ]
    for label, answer, measured in trained(cases):
        for term in ("gradients", "optimizer"):
            assert answer["terms"][term] == pytest.approx(measured[term], rel=0.001), label
        tensors = answer["total_bytes"] - answer["hip_bytes"]
        print(f"{tensors / measured['peak'] - 1:+.1%} {label}")
        assert tensors == pytest.approx(measured["peak"], rel=0.05), label


def gguf_model(kind, layers=6, hidden=256, vocabulary=4096):
    """The settings and the tensors that llama.cpp wants of that architecture."""
    settings = {"block_count": layers, "embedding_length": hidden, "feed_forward_length": 512, "vocab_size": vocabulary}
    settings |= {"context_length": 65536, "attention.head_count": 4, "attention.head_count_kv": 2}
    layer = {"attn_norm": [hidden], "ffn_norm": [hidden], "attn_output": [hidden, 256], "attn_q": [256, hidden]}
    layer |= {"ffn_gate": [512, hidden], "ffn_up": [512, hidden], "ffn_down": [hidden, 512]}
    if kind == "deepseek2":
        settings |= {"attention.head_count_kv": 1, "attention.key_length": 192, "attention.value_length": 128}
        settings |= {"attention.key_length_mla": 128, "attention.value_length_mla": 64, "attention.kv_lora_rank": 128}
        settings |= {"attention.q_lora_rank": 0, "rope.dimension_count": 64, "leading_dense_block_count": layers}
        settings |= {"expert_feed_forward_length": 64, "expert_shared_count": 1, "expert_weights_scale": 1.0}
        layer |= {"attn_q": [512, hidden], "attn_kv_a_mqa": [192, hidden], "attn_kv_a_norm": [128]}
        layer |= {"attn_k_b": [4, 128, 64], "attn_v_b": [4, 64, 128]}
    else:
        layer |= {"attn_k": [128, hidden], "attn_v": [128, hidden]}
    if kind.startswith("gemma"):
        settings |= {"attention.sliding_window": 1000}
        layer |= {"post_attention_norm": [hidden], "post_ffw_norm": [hidden]}
    if kind in ("gemma3", "qwen3"):
        layer |= {"attn_q_norm": [64], "attn_k_norm": [64]}
    shapes = {f"blk.{i}.{name}.weight": shape for i in range(layers) for name, shape in layer.items()}
    shapes |= {"token_embd.weight": [vocabulary, hidden], "output_norm.weight": [hidden]}
    return {"kind": kind, "settings": settings, "shapes": shapes}


def llama_cpp_log(path, context, batch, kv_type):
    options = f"-c {context * batch} -np {batch} -ctk {kv_type} -ctv {kv_type} -fa on --fit off --verbose"
    argv = [PREFIX / "bin/llama-batched-bench", "-m", path, *f"{options} -npp 1 -ntg 1 -npl {batch}".split()]
    log = subprocess.run(argv, capture_output=True, text=True, check=False).stderr
    assert "KV buffer size" in log, log[-3000:]
    return log


CACHES = [(512, 1, "f16"), (5000, 1, "q8_0"), (32768, 1, "q4_0"), (3000, 3, "f16"), (1200, 2, "q5_1"), (8192, 4, "f32")]


def logged_mib(log, buffer):
    return [float(size) for size in re.findall(rf"{buffer} buffer size = +([\d.]+) MiB", log)]


@pytest.mark.parametrize("kind", ["llama", "qwen3", "gemma2", "gemma3", "deepseek2"])
def test_the_cache_equals_what_llama_cpp_logs(gfxstack, tmp_path, ask, kind):
    case = gguf_model(kind)
    ask("write_gguf", [{"path": tmp_path / "f32.gguf", **case}])
    tool(PREFIX / "bin/llama-quantize", tmp_path / "f32.gguf", tmp_path / "whole.gguf", "Q4_K_M")
    tool(PREFIX / "bin/llama-gguf-split", "--split-max-tensors", 20, tmp_path / "whole.gguf", tmp_path / "split")
    first, second = sorted(tmp_path.glob("split-*"))[:2]
    for context, batch, kv_type in CACHES:
        log = llama_cpp_log(first, context, batch, kv_type)
        answer = gfxstack.fit(second, "--context", context, "--batch", batch, "--kv-type", kv_type)
        terms = answer["terms"]
        assert terms["kv_cache"] / MIB == pytest.approx(sum(logged_mib(log, "KV")), abs=0.011), (
            context,
            batch,
            kv_type,
        )
    # These files have no head, so the embeddings are on the GPU as well as on the host.
    assert terms["weights"] / MIB == pytest.approx(float(re.search(r"file size += ([\d.]+) MiB", log)[1]), abs=0.006)
    assert answer["parameters"] / 1e6 == pytest.approx(float(re.search(r"params += ([\d.]+) M", log)[1]), abs=0.006)


def test_every_tensor_type_has_the_size_that_gguf_gives_it(gfxstack, tmp_path, ask):
    whole = models.gguf(tensors={"token_embd.weight": [64, 32]})
    row = struct.pack("<I2QI", 2, 64, 32, 8)
    for number, (values, size) in ask("gguf_types", [{}])[0].items():
        (tmp_path / "a.gguf").write_bytes(whole.replace(row, row[:-4] + struct.pack("<I", int(number))) + bytes(20000))
        assert gfxstack.fit("a.gguf")["terms"]["weights"] == 64 * 32 // values * size, number
