"""Configurations, and model files written from the formats' specifications."""

import json
import math
import struct

import pytest
from program import SHARED

PUBLISHED = SHARED / "data/model-configs"
needs_published = pytest.mark.skipif(not PUBLISHED.exists(), reason="the published configurations are not here")


def llama(hidden, layers, heads, width, **more):
    return {
        "model_type": "llama",
        "hidden_size": hidden,
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "num_key_value_heads": 8,
        "intermediate_size": width,
        "vocab_size": 128256,
        "max_position_embeddings": 131072,
        **more,
    }


LLAMA_3B = llama(3072, 28, 24, 8192, tie_word_embeddings=True)
LLAMA_8B = llama(4096, 32, 32, 14336)
LLAMA_70B = llama(8192, 80, 64, 28672)
DEEPSEEK_R1 = llama(7168, 61, 128, 18432, model_type="deepseek_v3", vocab_size=129280) | {
    "n_routed_experts": 256,
    "num_experts_per_tok": 8,
    "moe_intermediate_size": 2048,
    "quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]},
}

BASE = llama(256, 8, 8, 704, num_key_value_heads=2, vocab_size=2000, pad_token_id=0, bos_token_id=1, eos_token_id=1)
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 96}
LATENT = {
    **EXPERTS,
    "num_key_value_heads": 8,
    "n_routed_experts": 4,
    "n_group": 1,
    "topk_group": 1,
    "kv_lora_rank": 64,
    "qk_rope_head_dim": 16,
    "qk_nope_head_dim": 32,
    "v_head_dim": 48,
}
# What each type needs beyond BASE. All else is left to the defaults, which must agree too.
SMALL = {
    **{kind: {} for kind in ("llama", "granite", "smollm3", "mistral", "qwen2", "phi", "phi3", "olmo2", "olmo3")},
    **{kind: {} for kind in ("cohere", "starcoder2")},
    **{
        kind: {"head_dim": 48}
        for kind in ("ministral", "ministral3", "qwen3", "gemma", "gemma2", "gemma3_text", "glm4")
    },
    "gpt2": dict.fromkeys(["attn_pdrop", "resid_pdrop", "embd_pdrop"], 0)
    | {"num_key_value_heads": 8, "max_position_embeddings": 512},
    "gpt_neox": {"num_key_value_heads": 8},
    "mixtral": {},
    "olmoe": {"num_experts": 4, "num_experts_per_tok": 2},
    "gpt_oss": {"num_local_experts": 4, "num_experts_per_tok": 2},
    "qwen2_moe": {**EXPERTS, "num_experts": 4, "shared_expert_intermediate_size": 160, "mlp_only_layers": [1]},
    "qwen3_moe": {**EXPERTS, "num_experts": 4, "decoder_sparse_step": 2},
    "glm4_moe": {**EXPERTS, "n_routed_experts": 4, "head_dim": 48},
    "deepseek_v2": {**LATENT, "q_lora_rank": None},
    "deepseek_v3": {**LATENT, "q_lora_rank": 96},
}


ROUTED = {**EXPERTS, "num_experts": 4, "shared_expert_intermediate_size": 160}
DELTA = {"head_dim": 64, "linear_num_key_heads": 2, "linear_num_value_heads": 4, "linear_key_head_dim": 16}
SPARSE = {**LATENT, "q_lora_rank": 96, "index_n_heads": 2, "index_head_dim": 32, "index_topk": 16}
LOCAL = {"num_local_experts": 4, "num_experts_per_tok": 2, "head_dim": 48}
EVERY_OTHER = [0, 1] * 4
# The types whose layers differ from one another, or have a state or an indexer. The keys are those of the publishers.
COMPOSED = {
    "qwen3_next": DELTA | ROUTED,
    "qwen3_5_text": DELTA,
    "qwen3_5_moe_text": DELTA | ROUTED | {"full_attention_interval": 2},
    "deepseek_v32": SPARSE,
    "glm_moe_dsa": SPARSE | {"index_topk_freq": 4, "index_skip_topk_offset": 3},
    "deepseek_v4": EXPERTS
    | {"n_routed_experts": 4, "num_key_value_heads": 1, "head_dim": 64, "qk_rope_head_dim": 16, "q_lora_rank": 96}
    | {"o_groups": 2, "o_lora_rank": 48, "index_n_heads": 2, "index_head_dim": 32, "intermediate_size": 96}
    | {"compress_ratios": [0, 0, 4, 128, 4, 128, 4, 128, 0]},
    "gemma4_text": {"head_dim": 32, "global_head_dim": 64, "num_global_key_value_heads": 1, "attention_k_eq_v": True}
    | {"enable_moe_block": True, "num_experts": 4, "top_k_experts": 2, "moe_intermediate_size": 96}
    | {"hidden_size_per_layer_input": 0, "sliding_window": 100},
    "llama4_text": LOCAL | {"intermediate_size_mlp": 320, "interleave_moe_layer_step": 2, "attention_chunk_size": 100},
    "minimax_m2": LOCAL,
    "minimax_m3_vl_text": LOCAL
    | {"dense_intermediate_size": 320, "shared_intermediate_size": 160, "moe_layer_freq": EVERY_OTHER, "rotary_dim": 16}
    | {"sparse_attention_config": {"sparse_attention_freq": EVERY_OTHER, "sparse_num_index_heads": 2}},
    "mimo_v2_flash": EXPERTS
    | {"n_routed_experts": 4, "head_dim": 48, "v_head_dim": 32, "sliding_window": 100}
    | {"layer_types": ["full_attention", "sliding_attention"] * 4},
    "step3p5": {"moe_num_experts": 4, "moe_top_k": 2, "moe_intermediate_size": 96, "share_expert_dim": 160}
    | {"head_dim": 48, "sliding_window": 100, "layer_types": ["full_attention", "sliding_attention"] * 4}
    | {"attention_other_setting": {"num_attention_heads": 12}, "moe_layers_enum": "2,3,5"},
    "nemotron_h": EXPERTS
    | {"hybrid_override_pattern": "MEM*-ME*", "mamba_num_heads": 8, "mamba_head_dim": 16, "n_groups": 2}
    | {"ssm_state_size": 32, "n_routed_experts": 4, "moe_shared_expert_intermediate_size": 160, "moe_latent_size": 64},
    "kimi_linear": {key: value for key, value in LATENT.items() if key != "n_routed_experts"}
    | {"num_experts": 4}
    | {"linear_attn_config": {"full_attn_layers": [4, 8], "kda_layers": [1, 2, 3, 5, 6, 7], "num_heads": 4}},
}
# Gemma 4's small models give each layer an embedding of its own, and their last layers reuse earlier caches.
GEMMA_EDGE = {"hidden_size_per_layer_input": 16, "vocab_size_per_layer_input": 2000, "enable_moe_block": False} | {
    "num_kv_shared_layers": 2,
    "use_double_wide_mlp": True,
}


def small(kind, **more):
    return {**BASE, "model_type": kind, **(SMALL | COMPOSED)[kind], **more}


def folder(path, config, files=None):
    path.mkdir(parents=True, exist_ok=True)
    for name, content in {"config.json": json.dumps(config).encode(), **(files or {})}.items():
        (path / name).write_bytes(content)
    return path


def safetensors_header(shapes, dtype="BF16", size=2):
    """And the length of the data that must follow it."""
    header, end = {"__metadata__": {"format": "pt"}}, 0
    for name, shape in shapes.items():
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [end, end := end + math.prod(shape) * size]}
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text, end


def safetensors(shapes, **kind):
    header, length = safetensors_header(shapes, **kind)
    return header + bytes(length)


def _text(word):
    return struct.pack("<Q", len(word)) + word.encode()


def _setting(value):
    if isinstance(value, list):
        return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(_text, value))
    return struct.pack("<I", 8) + _text(value) if isinstance(value, str) else struct.pack("<II", 4, value)


def gguf_file(settings, shapes):
    """With tensors of type Q8_0."""
    header, end = b"GGUF" + struct.pack("<IQQ", 3, len(shapes), len(settings)), 0
    header += b"".join(_text(name) + _setting(value) for name, value in settings.items())
    for name, shape in shapes.items():
        header += _text(name) + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 8, end)
        end += math.prod(shape) // 32 * 34
    return header + bytes(-len(header) % 32 + end)


GGUF_TENSORS = {"token_embd.weight": [64, 32], **{f"blk.{i}.ffn_up.weight": [64, 16] for i in range(6)}}


def gguf(kind="llama", sliding=0, tensors=GGUF_TENSORS, tokens=32, more=None):
    numbers = {
        "block_count": 6,
        "embedding_length": 64,
        "feed_forward_length": 16,
        "attention.head_count": 2,
        "attention.head_count_kv": 1,
        "attention.sliding_window": sliding,
    }
    settings = {"general.architecture": kind, "tokenizer.ggml.tokens": [f"token {i}" for i in range(tokens)]}
    return gguf_file(settings | {f"{kind}.{key}": value for key, value in numbers.items()} | (more or {}), tensors)
