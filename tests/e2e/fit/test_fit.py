"""The terms, verdicts and advice of `fit`. test_fit_oracles.py compares the terms with real engines."""

import hosts
import images
import models
import pytest
import stacks
from hosts import GIB, MIB
from models import LLAMA_3B, LLAMA_8B, LLAMA_70B

PARAMETERS_8B = 8_030_261_248


def test_the_terms_of_inference(fit):
    answer = fit(LLAMA_8B, "--context 8192 --batch 2", gpu="7900xtx", status=0)
    assert (answer["parameters"], answer["verdict"]) == (PARAMETERS_8B, "fits")
    assert (answer["terms"]["weights"], answer["terms"]["kv_cache"]) == (2 * PARAMETERS_8B, 2 * GIB)
    assert [answer["terms"][term] for term in ("adapters", "gradients", "optimizer")] == [0, 0, 0]
    assert answer["low_bytes"] < sum(answer["terms"].values()) == answer["total_bytes"] < answer["high_bytes"]
    assert [(gpu["product"], gpu["available_bytes"]) for gpu in answer["placement"]] == [("RX 7900 XTX", 24 * GIB)]


def test_the_cache_that_llama_cpp_logged_on_a_radeon(fit):
    qwen = models.llama(5120, 64, 40, 27648, model_type="qwen2", vocab_size=152064)
    terms = fit(qwen, "--context 32768 --kv-type q8_0")["terms"]
    assert terms["kv_cache"] == 4352 * MIB


def test_windows_and_latent_attention_shrink_the_cache(fit):
    def cache(config):
        return fit(config, "--context 1000")["terms"]["kv_cache"]

    assert cache(models.small("mistral", sliding_window=100)) == cache(models.small("llama")) / 10
    assert cache(models.small("qwen2", sliding_window=100)) == cache(models.small("llama"))
    assert cache(models.small("gemma3_text", sliding_window=100)) == (7 * 100 + 1000) * 2 * 2 * 48 * 2
    assert cache(models.small("deepseek_v3")) == 8 * 1000 * (64 + 16) * 2


@pytest.mark.parametrize(
    ("table", "gigabytes"),
    [
        ({"quant_method": "awq", "bits": 4, "group_size": 128}, 5.73),
        ({"quant_method": "bitsandbytes", "load_in_4bit": True, "bnb_4bit_use_double_quant": True}, 5.70),
        ({"quant_method": "fp8"}, 9.08),
        ({"quant_method": "compressed-tensors", "config_groups": {"g": {"weights": {"num_bits": 8}}}}, 9.08),
    ],
)
def test_quantised_configurations(fit, table, gigabytes):
    answer = fit({**LLAMA_8B, "quantization_config": table})
    assert (answer["parameters"], round(answer["terms"]["weights"] / 1e9, 2)) == (PARAMETERS_8B, gigabytes)


def test_the_terms_of_training(fit):
    full = fit(LLAMA_8B, "--train full")["terms"]
    assert [full[term] / PARAMETERS_8B for term in ("weights", "gradients", "optimizer", "kv_cache")] == [2, 2, 4, 0]
    assert fit(LLAMA_8B, "--train full --precision mixed")["terms"]["optimizer"] == 12 * PARAMETERS_8B
    assert full["logits"] == 2048 * 128256 * 4 == 2 * fit(LLAMA_8B, "--train full --chunked-loss on")["terms"]["logits"]
    assert fit(LLAMA_8B, "--train full --checkpointing off")["terms"]["activations"] > 10 * full["activations"]
    lora = fit(LLAMA_8B, "--train qlora --rank 16 --optimizer adamw8bit")
    assert lora["trainable_parameters"] == 41_943_040 == lora["terms"]["adapters"] / 2
    assert lora["terms"]["optimizer"] == pytest.approx(lora["terms"]["adapters"], rel=0.02)
    assert fit(LLAMA_8B, "--train lora --rank 8 --targets q_proj,v_proj")["trainable_parameters"] == 3_407_872


def test_only_sharding_pools_memory_for_training(fit):
    copies = fit(LLAMA_70B, "--train full --count 8", status=1)
    assert copies["terms"]["weights"] == 2 * copies["parameters"]
    assert copies["changes"][0]["options"] == "--sharding on"
    shards = fit(LLAMA_70B, "--train full --count 8 --sharding on", status=0)
    assert shards["terms"]["weights"] == copies["terms"]["weights"] / 8
    assert [gpu["needed_bytes"] for gpu in shards["placement"]] == [shards["total_bytes"]] * 8


def test_inference_spreads_by_room(fit):
    assert fit(LLAMA_70B, gpu="mi210", status=1)["verdict"] == "no"
    answer = fit(LLAMA_70B, "--count 2", gpu="mi210,7900xtx", status=0)
    assert sum(gpu["needed_bytes"] for gpu in answer["placement"]) == pytest.approx(answer["total_bytes"], abs=4)
    assert all(gpu["needed_bytes"] < gpu["available_bytes"] for gpu in answer["placement"])


@pytest.mark.parametrize(
    ("gpu", "sizes"), [("mi250x", [64, 64]), ("strix-halo", [96]), ("gfx942", [192]), ("7900xtx,7900xt", [24, 20])]
)
def test_named_gpus(fit, gpu, sizes):
    assert [each["available_bytes"] / GIB for each in fit(LLAMA_3B, gpu=gpu)["placement"]] == sizes


def test_the_verdict_turns_at_the_ends_of_the_range(fit):
    answer = fit(LLAMA_8B)
    sizes = [answer["total_bytes"] - 1, answer["total_bytes"], answer["high_bytes"] + 1]
    assert [fit(LLAMA_8B, f"--memory {size}")["verdict"] for size in sizes] == ["no", "tight", "fits"]


@pytest.mark.parametrize("job", ["", "--train lora"])
def test_the_largest_settings_are_the_last_that_fit(fit, job):
    answer = fit(LLAMA_8B, job, gpu="7900xtx")
    for name in ("context", "batch"):
        most = answer[f"largest_{name}"]
        first, second = (fit(LLAMA_8B, f"{job} --{name} {n}", gpu="7900xtx")["verdict"] for n in (most, most + 1))
        assert first == "fits" != second


@pytest.mark.parametrize(
    ("config", "job", "advice"),
    [
        (
            LLAMA_8B,
            "--context 100000",
            ["--weights fp8", "--context", "--count 2", "--gpu-layers", "--engine llama.cpp --kv-type q8_0"],
        ),
        (
            LLAMA_8B,
            "--engine llama.cpp --context 100000",
            ["--kv-type q8_0", "--weights q8_0", "--count 2", "--gpu-layers"],
        ),
        (
            LLAMA_8B,
            "--engine vllm --context 16384 --batch 4",
            ["--kv-type fp8", "--weights fp8", "--batch", "--count 2"],
        ),
        (LLAMA_8B, "--engine vllm --count 3", ["--pipeline-parallel 3", "--data-parallel 3", "--count 4"]),
        (LLAMA_8B, "--train lora --context 8192", ["--chunked-loss on", "--train qlora"]),
        (LLAMA_8B, "--train full --context 32768", ["--chunked-loss on --train qlora"]),
        (LLAMA_70B, "--train qlora", ["--sharding on"]),
    ],
)
def test_each_change_is_enough(fit, config, job, advice):
    changes = fit(config, job, gpu="7900xtx", status=1)["changes"]
    assert [each for each in advice if not any(each in change["options"] for change in changes)] == []
    for change in changes:
        words = f"{job} {change['options']}".split()
        options = " ".join(f"{key} {value}" for key, value in dict(zip(words[::2], words[1::2], strict=True)).items())
        after = fit(config, options, gpu="7900xtx", status=0)
        assert (after["total_bytes"], after["verdict"]) == (change["total_bytes"], change["verdict"])


def test_the_host_gives_as_few_gpus_as_will_do(fit_on):
    gpus = ["gfx1036", hosts.Gpu("gfx1100", used=20 * GIB), "gfx1100", "gfx1100"]
    assert fit_on(LLAMA_8B, "", *gpus)["mask"] == "2"
    assert fit_on(LLAMA_8B, "--context 100000")["mask"] == "2,3"
    assert fit_on(LLAMA_70B, "--weights q4_k --count 1")["verdict"] == "no"
    assert fit_on(LLAMA_8B, "--count 3")["mask"] == "1,2,3"
    masked = fit_on(LLAMA_8B, "", env={"HIP_VISIBLE_DEVICES": "1,3"})
    assert (masked["mask"], masked["placement"][0]["hip_index"]) == ("3", 1)
    assert any("--gpu-layers" in each["options"] for each in fit_on(LLAMA_8B, "--count 1 --context 100000")["changes"])


def test_a_host_whose_free_memory_is_unknown_offers_all_of_it(fit_on, tmp_path):
    assert fit_on(LLAMA_8B, "", hosts.Gpu("gfx1100", used=20 * GIB))["verdict"] == "no"
    for path in (tmp_path / "host/sys/devices").rglob("mem_info_*_used"):
        path.unlink()
    answer = fit_on(LLAMA_8B, "")
    assert (answer["verdict"], answer["available_bytes"]) == ("fits", pytest.approx(24 * GIB, rel=0.01))
    assert "the free memory of GPU 0 is not known" in answer["notes"][-1]


def test_different_gpus_get_an_answer_for_each_kind(fit, gfxstack):
    answer = fit(LLAMA_70B, "--count 2", gpu="mi300x,7900xtx,mi300x", status=0)
    assert [(kind["product"], kind["gpus"], kind["verdict"]) for kind in answer["each_kind"]] == [
        ("MI300X", 4, "fits"),
        ("RX 7900 XTX", 2, "no"),
    ]
    alone = fit(LLAMA_70B, "--count 2", gpu="7900xtx")
    assert (answer["each_kind"][1]["total_bytes"], alone["each_kind"]) == (alone["total_bytes"], [])
    assert "1 x gfx1100 (RX 7900 XTX)   no" in gfxstack("fit", "model", "--gpu", "mi300x,7900xtx").stdout


def test_an_apus_pool_counts_once_and_spares_the_host(fit_on):
    apu = hosts.Gpu("gfx1151", pool=100 * GIB)
    answer = fit_on(LLAMA_8B, "", apu, available=16 * GIB)
    assert (answer["available_bytes"], answer["verdict"]) == (15 * GIB, "no")
    assert not any("--gpu-layers" in change["options"] for change in answer["changes"])
    assert fit_on(LLAMA_8B, "--gpu-layers 8")["verdict"] == "no"


def test_several_apus_share_the_hosts_ram(fit_on):
    answer = fit_on(LLAMA_70B, "--count 4", *[hosts.mi300a()] * 4, ram=512 * GIB, available=101 * GIB)
    assert (answer["available_bytes"], answer["verdict"]) == (100 * GIB, "no")


def test_layers_on_the_cpu_must_fit_in_the_cgroup(fit_on, tmp_path):
    assert fit_on(LLAMA_8B, "--gpu-layers 8", "gfx1100", available=60 * GIB)["verdict"] == "fits"
    hosts.write(tmp_path / "host", "proc/self/cgroup", "0::/job")
    for limit, verdict in [("max", "fits"), (32 * GIB, "fits"), (8 * GIB, "no")]:
        hosts.write(tmp_path / "host", "sys/fs/cgroup/job/memory.max", limit)
        answer = fit_on(LLAMA_8B, "--gpu-layers 8")
        assert answer["verdict"] == verdict
    assert "too little free RAM" in answer["notes"][-1]


def test_an_image_rules_out_the_gpus_that_it_has_no_code_for(fit_on, tmp_path):
    images.layout(tmp_path / "image", {"opt/app/libops.so": stacks.elf(gpus=["gfx1030"])})
    assert fit_on(LLAMA_3B, "", "gfx1100", "gfx1030")["mask"] == "0"
    answer = fit_on(LLAMA_3B, "--image image")
    assert answer["mask"] == "1" and "GPU 0 (gfx1100) is left out: the image has nothing" in answer["notes"][-1]


def test_the_text(gfxstack, tmp_path):
    models.folder(tmp_path / "m\x1b", LLAMA_8B)
    root = hosts.make(tmp_path / "host", "gfx1100")
    text = gfxstack("fit", "m\x1b", "--sysroot", root).stdout
    assert text.startswith("m\\x1b: llama, 8.03 billion parameters\n")
    assert "14.96 GiB   ####" in text and "\nfits; expect " in text and "use HIP_VISIBLE_DEVICES=0\n" in text
    text = gfxstack("fit", "m\x1b", "--sysroot", root, "--train", "full", status=1).stdout
    assert "does not fit" in text and "--train qlora" in text and "HIP_VISIBLE_DEVICES" not in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--gpu mi300x --context 0", "--context takes a whole number from 1"),
        ("--gpu mi300x --batch 99999999999999999999", "--batch takes a whole number"),
        ("--gpu mi300x --rank 8", "--rank needs --train"),
        ("--gpu mi300x --train lora --targets x", "--targets takes q, k"),
        ("--gpu mi300x --train lora --gpu-layers 3", "is for inference"),
        ("--gpu mi300x --train lora --engine vllm", "is for inference"),
        ("--gpu mi300x --engine vllm --kv-type q8_0", "vllm does not take --kv-type q8_0"),
        ("--gpu mi300x --cpu-experts 2 --data-parallel 2", "llama.cpp does not take --data-parallel"),
        ("--gpu mi300x --memory-share 90", "--memory-share takes a fraction"),
        ("--gpu mi300x --memory-share nan", "--memory-share takes a fraction"),
        ("--gpu rdna3", "is a family"),
        ("--gpu 780m", "--memory 16G"),
        ("--gpu mi301x", "did you mean"),
        ("--sysroot .", "this host has 0 usable GPUs"),
    ],
)
def test_bad_options(gfxstack, tmp_path, options, words):
    assert words in gfxstack.refusal("fit", models.folder(tmp_path / "m", LLAMA_3B), *options.split())


def test_a_card_that_is_also_sold_smaller_says_so(gfxstack, tmp_path):
    folder = models.folder(tmp_path / "model", models.LLAMA_8B)
    assert any("--memory 8G" in note for note in gfxstack.fit(folder, gpu="9060xt")["notes"])


def test_the_hubs_cache_needs_no_home(gfxstack, tmp_path):
    models.folder(tmp_path / "hub/models--a--b/snapshots/main", models.small("qwen3"))
    gfxstack("fit", "a/b", "--gpu", "mi300x", env={"HOME": "", "XDG_CACHE_HOME": "", "HF_HOME": str(tmp_path)})
