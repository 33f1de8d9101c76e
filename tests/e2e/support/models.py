"""Configurations, and model files written from the formats' specifications."""

import json
import math
import struct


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


def small(kind, **more):
    return {**BASE, "model_type": kind, **SMALL[kind], **more}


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
