"""fit on configurations whose quantisation leaves some modules at full precision."""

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
def test_a_list_that_is_not_understood_gives_no_answer(gfxstack, quantization):
    assert "is not understood" in gfxstack.refusal("fit", model(gfxstack, quantization), "--gpu", "mi300x")


def test_pythons_constants_are_read(gfxstack):
    constants = {"limits": [float("inf"), float("-inf"), float("nan")], "note": 'a " NaN'}
    assert gfxstack.fit(model(gfxstack, {}, **constants)) == gfxstack.fit(model(gfxstack, {}))


def test_a_vision_tower_is_counted_or_the_model_is_refused(gfxstack):
    text = {"model_type": "qwen3_vl_text", "hidden_size": 2048, "intermediate_size": 6144, "num_hidden_layers": 28}
    text |= {"num_attention_heads": 16, "num_key_value_heads": 8, "head_dim": 128, "vocab_size": 151936}
    tower = {"depth": 24, "hidden_size": 1024, "intermediate_size": 4096, "deepstack_visual_indexes": [5, 11, 17]}
    config = {"model_type": "qwen3_vl", "text_config": text, "vision_config": tower, "tie_word_embeddings": True}
    # Qwen3-VL-2B-Instruct has this shape, and its checkpoint has this many parameters.
    assert gfxstack.fit(models.folder(gfxstack.folder / "known", config))["parameters"] == 2_127_532_032
    unknown = models.folder(gfxstack.folder / "unknown", config | {"model_type": "other_vl"})
    assert "vision tower" in gfxstack.refusal("fit", unknown, "--gpu", "mi300x")
