"""How `fit` lays a model out for each engine. test_fit_llama_server.py compares llama.cpp's layout with real runs."""

import hosts
import made_ggufs
import models
import pytest
from hosts import GIB, MIB
from models import DEEPSEEK_R1, LLAMA_8B, LLAMA_70B


def flag(answer, name):
    return answer["engine_flags"][answer["engine_flags"].index(name) + 1]


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("", "transformers"),
        ("--weights nf4 --gpu-layers 3", "transformers"),
        ("--weights q4_k", "llama.cpp"),
        ("--cpu-experts 1", "llama.cpp"),
        ("--kv-type fp8", "vllm"),
        ("--memory-share 0.5", "vllm"),
    ],
)
def test_the_options_choose_the_engine_and_the_answer_ends_with_its_flags(fit, gfxstack, options, name):
    answer = fit(LLAMA_8B, options)
    assert answer["engine"] == name
    lines = gfxstack("fit", "model", "--gpu", "mi300x", *options.split()).stdout.splitlines()
    assert lines[1].startswith(f"inference with {name}:")
    assert lines[-1].replace(",", "").split() == answer["engine_flags"]


def test_tensor_parallelism_copies_a_latent_cache(fit):
    job = "--engine vllm --context 32768 --count 8"
    answer = fit(DEEPSEEK_R1, f"{job} --batch 256", status=1)
    one_sequence = 61 * 32768 * (512 + 64) * 2
    assert answer["terms"]["kv_cache"] == 8 * 256 * one_sequence
    assert "cannot divide a latent cache" in answer["reason"]
    # Each GPU has 177 GiB to use, of which the weights take 79.
    assert 35 <= answer["largest_batch"] <= (177 - 79) * GIB / one_sequence
    advice = [change["options"] for change in answer["changes"]]
    assert "--data-parallel 8 --expert-parallel on" in advice and not any("--count" in each for each in advice)
    for layout in ("--data-parallel 8 --expert-parallel on", "--pipeline-parallel 8"):
        assert fit(DEEPSEEK_R1, f"{job} --batch 256 {layout}", status=0)["terms"]["kv_cache"] == 256 * one_sequence


def test_too_few_kv_heads_are_copied(fit):
    answers = [fit(LLAMA_70B, f"--engine vllm --count {count}") for count in (1, 8, 16)]
    assert [answer["terms"]["kv_cache"] / (80 * 4096 * 4096) for answer in answers] == [1, 1, 2]
    assert answers[2]["terms"]["weights"] - answers[1]["terms"]["weights"] == pytest.approx(80 * 8192 * 4096, rel=0.01)


BLOCKS = {"quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]}}


@pytest.mark.parametrize(
    ("config", "options", "words"),
    [
        (LLAMA_70B, "--count 3", "cannot divide 64 attention heads among 3 GPUs"),
        (models.LLAMA_3B, "--count 6", "cannot divide 8 KV heads among 6 GPUs"),
        (LLAMA_8B | BLOCKS, "--count 32", "14336 feed-forward columns among 32 GPUs in quantised blocks of 128"),
        (models.small("qwen3_5_text"), "--count 4", "2 key groups of linear attention"),
        (models.small("qwen3_moe"), "--count 5 --data-parallel 5", "96 columns of each expert among 5 GPUs"),
        (LLAMA_8B, "--count 3 --pipeline-parallel 2", "needs a multiple of 2 GPUs"),
        (LLAMA_8B, "--count 64 --pipeline-parallel 64", "64 pipeline stages of 32 layers"),
        (LLAMA_8B, "--count 2 --expert-parallel on", "a model without experts"),
    ],
)
def test_what_vllm_would_refuse_does_not_fit(fit, config, options, words):
    answer = fit(config, f"--engine vllm {options}", status=1)
    assert words in answer["reason"] and answer["engine_flags"] == []


def test_the_gpu_count_is_one_that_vllm_takes(fit, fit_on):
    changes = fit(LLAMA_70B, "--engine vllm", gpu="mi210", status=1)["changes"]
    assert [change["options"] for change in changes if "--count" in change["options"]] == ["--count 4"]
    assert fit_on(LLAMA_8B, "--engine vllm --context 131072 --batch 2", *["gfx1100"] * 5)["mask"] == "0,1,2,3"


def test_pipeline_stages_get_vllms_layers(fit):
    def cache_on_each(context):
        answer = fit(LLAMA_8B, f"--engine vllm --count 3 --pipeline-parallel 3 --micro-batch 64 --context {context}")
        return [gpu["needed_bytes"] for gpu in answer["placement"]]

    growth = [
        (more - less) / (4096 * 4096) for less, more in zip(cache_on_each(4096), cache_on_each(8192), strict=True)
    ]
    assert growth == [11, 11, 10]


def test_vllm_takes_a_share_of_the_memory_that_must_be_free(fit, fit_on):
    assert fit(LLAMA_8B, "--engine vllm")["available_bytes"] == int(0.92 * 192 * GIB)
    assert fit(LLAMA_8B, "--memory-share 0.0625", status=1)["available_bytes"] == 12 * GIB
    busy = fit_on(models.LLAMA_3B, "--engine vllm", hosts.Gpu("gfx1100", used=int(11.9 * GIB)))
    assert flag(busy, "--gpu-memory-utilization") == "0.5"


def test_vllm_keeps_two_states_and_only_the_window(fit):
    state = 4 * 128 * 16 * 4 + (4 * 128 + 2 * 2 * 16) * 3 * 2
    assert fit(models.small("qwen3_5_text"), "--engine vllm --batch 5")["terms"]["state"] == 6 * 5 * 2 * state
    # vLLM's own check at start-up: the window less one and two steps of tokens, in blocks of 64, and one block more.
    cache = fit(models.small("mistral", sliding_window=1024), "--engine vllm --context 32768 --micro-batch 512")
    assert cache["terms"]["kv_cache"] == 8 * (-(-(1023 + 2 * 512) // 64) + 1) * 64 * 2 * 2 * 32 * 2


@pytest.fixture(scope="module")
def gpt_oss(tmp_path_factory):
    return made_ggufs.gpt_oss_20b().write(tmp_path_factory.mktemp("gguf") / "model.gguf")


def test_llama_cpp_leaves_the_embeddings_and_chosen_experts_on_the_host(gfxstack, gpt_oss):
    whole, part = gfxstack.fit(gpt_oss), gfxstack.fit(gpt_oss, "--cpu-experts", 5)
    assert whole["cpu_bytes"] == 2880 * 201088 // 32 * 34
    experts = 5 * 3 * 32 * 2880 * (2880 // 32 * 17 + 4)
    assert whole["terms"]["weights"] - part["terms"]["weights"] == experts == part["cpu_bytes"] - whole["cpu_bytes"]
    assert (flag(part, "--n-cpu-moe"), flag(part, "--n-gpu-layers")) == ("5", "25")
    (advice,) = (each for each in gfxstack.fit(gpt_oss, gpu="7600")["changes"] if "--cpu-experts" in each["options"])
    layers = int(advice["options"].split()[1])
    verdicts = [gfxstack.fit(gpt_oss, "--cpu-experts", count, gpu="7600")["verdict"] for count in (layers, layers - 1)]
    assert verdicts[0] == "fits" != verdicts[1]


def test_llama_cpp_gives_each_gpu_whole_layers(gfxstack, gpt_oss):
    answer = gfxstack.fit(gpt_oss, gpu="7900xtx,7600")
    first, second = map(int, flag(answer, "--tensor-split").split(","))
    assert first + second == 25 and first > 3 * second
    # Together these have room for all of it, but none has room for the head beside its own buffers.
    crowded = gfxstack.fit(gpt_oss, "--gpu-layers", 4, "--count", 16, "--memory", 850 * MIB, status=1)
    assert crowded["total_bytes"] < crowded["available_bytes"] / 2


def test_what_llama_cpp_would_refuse_does_not_fit(gfxstack, gpt_oss):
    assert "at most 16 GPUs" in gfxstack.fit(gpt_oss, "--count=17", status=1)["reason"]
    assert gfxstack.fit(gpt_oss, "--context=256")["largest_batch"] == 256
    assert "needs flash" in gfxstack.fit(gpt_oss, "--kv-type=q8_0", "--attention=eager", status=1)["reason"]
    assert "vllm does not take a GGUF file" in gfxstack.refusal("fit", gpt_oss, "--engine=vllm", "--gpu=mi300x")


def test_training_a_hybrid_has_only_a_floor(fit):
    assert "save in training are not known" in fit(models.small("qwen3_5_text"), "--train lora", status=2)["reason"]


def test_layers_that_an_architecture_search_changed(fit):
    def block(group, factor):
        return {"attention": {"n_heads_in_group": group, "no_op": not group}, "ffn": {"ffn_mult": factor}}

    config = LLAMA_8B | {"model_type": "nemotron-nas", "intermediate_size": None, "num_key_value_heads": None}
    same = fit(config | {"block_configs": [block(4, 5.25)] * 32})
    assert (same["parameters"], same["terms"]) == (fit(LLAMA_8B)["parameters"], fit(LLAMA_8B)["terms"])
    thinned = fit(config | {"block_configs": [block(4, 5.25), block(None, 5.25)] * 16})
    assert thinned["terms"]["kv_cache"] == same["terms"]["kv_cache"] / 2


@models.needs_published
def test_published_models_are_answered(gfxstack):
    folders = [path.parent for path in models.PUBLISHED.glob("*/config.json")]
    floors = [folder.name for folder in folders if gfxstack.fit(folder, "--engine=vllm")["is_floor"]]
    assert (len(folders), floors) == (86, ["moonshotai--Kimi-K3"])
