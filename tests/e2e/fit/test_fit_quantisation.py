"""fit on configurations whose modules have different precisions."""

import json

import models
import pytest

HIDDEN, WIDTH, LAYERS = 4096, 14336, 12
MLP, DOWN, ATTENTION = 3 * HIDDEN * WIDTH, HIDDEN * WIDTH, HIDDEN * (2 * HIDDEN + 2 * 1024)


def model(gfxstack, quantization, **more):
    config = models.llama(
        HIDDEN, LAYERS, 32, WIDTH, quantization_config={"quant_method": "fp8", **quantization}, **more
    )
    return models.folder(gfxstack.folder / "model", config)


@pytest.mark.parametrize(
    ("key", "entries", "skipped"),
    [
        ("llm_int8_skip_modules", ["model.layers.1.mlp"], MLP),
        ("modules_to_not_convert", ["down_proj", "lm_head", "gate", "visual"], LAYERS * DOWN),
        ("modules_to_not_convert", ["model.layers.*.self_attn"], LAYERS * ATTENTION),
        ("exclude_modules", ["language_model.model.layers.1*", "model.layers.99.*"], MLP + ATTENTION),
        ("ignore", [r"re:.*layers\.(0|1)\.mlp\.(gate|up|down)_proj$", "re:.*lm_head"], 2 * MLP),
        ("ignored_layers", ["model.layers.0.input_layernorm", "model.embed_tokens"], 0),
    ],
)
def test_a_skipped_module_takes_two_bytes_for_each_weight(gfxstack, key, entries, skipped):
    plain = gfxstack.fit(model(gfxstack, {}))["terms"]["weights"]
    assert gfxstack.fit(model(gfxstack, {key: entries}))["terms"]["weights"] - plain == skipped


@pytest.mark.parametrize(
    "quantization",
    [{"ignore": ["h.3.c_fc"]}, {"ignore": ["re:(?!a).*"]}, {"modules_in_block_to_quantize": [["self_attn.k_proj"]]}],
)
def test_a_list_that_is_not_understood_gives_only_a_floor(gfxstack, quantization):
    answer = gfxstack.fit(model(gfxstack, quantization), status=2)
    assert answer["verdict"] == "unknown" and "is not understood" in answer["reason"]
    assert gfxstack.fit(model(gfxstack, quantization), "--weights", "fp8")["verdict"] == "fits"


ALL = LAYERS * (MLP + ATTENTION)
HEAD = HIDDEN * 128256
NVFP4, MXFP4 = 9 / 16, 17 / 32


def floats(bits, group=None, targets=("Linear",)):
    return {"weights": {"num_bits": bits, "type": "float", "group_size": group}, "targets": list(targets)}


@pytest.mark.parametrize(
    ("table", "saved"),
    [
        ({"quant_algo": "NVFP4"}, ALL * (2 - NVFP4)),
        ({"config_groups": {"g": floats(4, 16)}, "ignore": ["*self_attn*"]}, LAYERS * MLP * (2 - NVFP4)),
        ({"quant_method": "compressed-tensors", "config_groups": {"g": floats(4, 32)}}, ALL * (2 - MXFP4)),
        (
            {
                "config_groups": {
                    "a": floats(8, targets=["re:.*self_attn"]),
                    "b": floats(4, 16, ["lm_head", "down_proj"]),
                }
            },
            LAYERS * ATTENTION + (HEAD + LAYERS * DOWN) * (2 - NVFP4),
        ),
        (
            {
                "quantized_layers": {
                    "model.layers.1.mlp": {"quant_algo": "W4A16_NVFP4"},
                    "model.layers.2.self_attn": {"quant_algo": "MXFP8"},
                }
            },
            MLP * (2 - NVFP4) + ATTENTION * 31 / 32,
        ),
        (
            {"quant_method": "quark", "global_quant_config": {"weight": {"dtype": "fp4"}}}
            | {"layer_quant_config": {"*self_attn*": {"weight": {"dtype": "fp8_e4m3"}}}},
            LAYERS * (MLP * (2 - MXFP4) + ATTENTION),
        ),
    ],
)
def test_each_module_takes_the_bytes_of_its_format(gfxstack, table, saved):
    answer = gfxstack.fit(model(gfxstack, {"quant_method": "modelopt", **table}), status=0)
    assert 2 * answer["parameters"] - answer["terms"]["weights"] == saved


def test_a_list_names_modules_as_its_architecture_does(gfxstack):
    def weights(**table):
        config = models.small("gemma4_text", quantization_config={"quant_method": "fp8", **table})
        return gfxstack.fit(models.folder(gfxstack.folder / "model", config), status=0)["terms"]["weights"]

    # Unlike those of other models, Gemma 4's experts do not lie below its mlp.
    assert weights(ignore=["model.language_model.layers.0.mlp*"]) - weights() == 3 * 256 * 704


def test_the_quantisation_may_be_in_a_file_of_its_own(gfxstack):
    table = {"quantization": {"quant_algo": "FP8", "kv_cache_quant_algo": "FP8", "exclude_modules": ["lm_head"]}}
    files = {"hf_quant_config.json": json.dumps(table, indent=1).replace("\n", "\r\n").encode("utf-8-sig")}
    folder = models.folder(gfxstack.folder / "m-FP8", models.llama(HIDDEN, LAYERS, 32, WIDTH))
    assert "its name suggests quantised weights" in gfxstack.fit(folder)["notes"][-1]
    answer = gfxstack.fit(models.folder(folder, models.llama(HIDDEN, LAYERS, 32, WIDTH), files), "--engine", "vllm")
    assert (2 * answer["parameters"] - answer["terms"]["weights"], answer["settings"]["kv_type"]) == (ALL, "fp8")
    (folder / "hf_quant_config.json").write_text("{}")
    assert "hf_quant_config.json: it has no table" in gfxstack.refusal("fit", folder, "--gpu", "mi300x")


def test_pythons_constants_are_read(gfxstack):
    constants = {"limits": [float("inf"), float("-inf"), float("nan")], "note": 'a " NaN'}
    assert gfxstack.fit(model(gfxstack, {}, **constants)) == gfxstack.fit(model(gfxstack, {}))


def test_a_vision_tower_is_counted_or_there_is_no_verdict(gfxstack):
    text = {"model_type": "qwen3_vl_text", "hidden_size": 2048, "intermediate_size": 6144, "num_hidden_layers": 28}
    text |= {"num_attention_heads": 16, "num_key_value_heads": 8, "head_dim": 128, "vocab_size": 151936}
    tower = {"depth": 24, "hidden_size": 1024, "intermediate_size": 4096, "deepstack_visual_indexes": [5, 11, 17]}
    config = {"model_type": "qwen3_vl", "text_config": text, "vision_config": tower, "tie_word_embeddings": True}
    # Qwen3-VL-2B-Instruct has this shape, and its checkpoint has this many parameters.
    assert gfxstack.fit(models.folder(gfxstack.folder / "known", config))["parameters"] == 2_127_532_032
    unknown = models.folder(gfxstack.folder / "unknown", config | {"model_type": "other_vl"})
    assert "vision or audio tower" in gfxstack.fit(unknown, status=2)["reason"]
