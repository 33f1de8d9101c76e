"""GGUF files with the shapes of published models, which real llama.cpp loads. They are sparse, so they take no disk."""

import functools
import math
import os
import struct

import tiny_llama

# ggml's number for each type, and the values and bytes of one block.
F32, Q8_0, Q4_K, Q6_K, MXFP4 = (0, 1, 4), (8, 32, 34), (12, 256, 144), (14, 256, 210), (39, 32, 17)


class Made:
    """One model, layer by layer. Shapes are in ggml's order, with the inputs first."""

    def __init__(self, kind, layers, hidden, vocabulary, settings, tied=False):
        self.kind, self.hidden, self.vocabulary = kind, hidden, vocabulary
        self.settings = {"block_count": layers, "embedding_length": hidden, "context_length": 262144, **settings}
        self.settings["attention.layer_norm_rms_epsilon"] = 1e-6
        self.shapes = {"token_embd.weight": [hidden, vocabulary], "output_norm.weight": [hidden]}
        self.shapes |= {} if tied else {"output.weight": [hidden, vocabulary]}

    def add(self, layer, shapes):
        """A name that ends in a full stop gets no ending, and one with none inside it is a weight."""
        for name, shape in shapes.items():
            self.shapes[f"blk.{layer}.{name.rstrip('.') if '.' in name else name + '.weight'}"] = shape

    def norms(self, *names):
        return {name: [self.hidden] for name in names}

    def attention(self, heads, kv_heads, size, normed=False, gated=False):
        shapes = {"attn_q": [self.hidden, heads * size * (1 + gated)], "attn_output": [heads * size, self.hidden]}
        shapes |= {name: [self.hidden, kv_heads * size] for name in ("attn_k", "attn_v")}
        return shapes | ({"attn_q_norm": [size], "attn_k_norm": [size]} if normed else {})

    def feed_forward(self, width, ending="", experts=(), inputs=("gate", "up")):
        shapes = {f"ffn_{name}{ending}": [self.hidden, width, *experts] for name in inputs}
        return shapes | {f"ffn_down{ending}": [width, self.hidden, *experts]}

    def experts(self, width, count, **options):
        return {"ffn_gate_inp": [self.hidden, count]} | self.feed_forward(width, "_exps", [count], **options)

    def type_of(self, name, shape):
        """The types are roughly those of a Q4_K_M file."""
        if len(shape) == 1 or min(shape[:2]) < 32 or name.endswith(("bias", "gate_inp.weight", "_ape.weight")):
            return F32
        if self.kind == "gpt-oss" and "_exps" in name:
            return MXFP4
        if shape[0] % 256:
            return Q8_0
        # For a few experts of Q6_K, llama.cpp reads the router's results, which a stand-in GPU does not compute.
        is_few = len(shape) == 3 and shape[2] < 64
        return Q6_K if name == "output.weight" or ("ffn_down" in name and not is_few) else Q4_K

    def write(self, path):
        tokens = tiny_llama.TOKENS + [f"t{i}" for i in range(self.vocabulary - len(tiny_llama.TOKENS))]
        settings = {"general.architecture": self.kind, "tokenizer.ggml.model": "llama", "tokenizer.ggml.tokens": tokens}
        settings |= {f"{self.kind}.{key}": value for key, value in self.settings.items()}
        header, end = b"GGUF" + struct.pack("<IQQ", 3, len(self.shapes), len(settings)), 0
        for name, value in settings.items():
            kind, content = tiny_llama.typed(value)
            header += tiny_llama.text(name) + struct.pack("<I", kind) + content
        for name, shape in self.shapes.items():
            kind, values, size = self.type_of(name, shape)
            header += tiny_llama.text(name) + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, end)
            end += math.prod(shape) // values * size
            end += -end % 32
        path.write_bytes(header)
        os.truncate(path, len(header) + -len(header) % 32 + end)
        return path


def heads(count, kv_count, size):
    names = ("head_count", "head_count_kv", "key_length", "value_length")
    return {f"attention.{name}": value for name, value in zip(names, (count, kv_count, size, size), strict=True)}


def routing(count, used, width):
    return {"expert_count": count, "expert_used_count": used, "expert_feed_forward_length": width}


def state_space(inner, count, groups):
    names = ("conv_kernel", "inner_size", "state_size", "time_step_rank", "group_count")
    return {f"ssm.{name}": value for name, value in zip(names, (4, inner, 128, count, groups), strict=True)}


def llama_8b(layers=32):
    made = Made("llama", layers, 4096, 128256, heads(32, 8, 128) | {"feed_forward_length": 14336})
    for i in range(layers):
        made.add(i, made.norms("attn_norm", "ffn_norm") | made.attention(32, 8, 128) | made.feed_forward(14336))
    return made


def qwen3_600m(layers=28):
    made = Made("qwen3", layers, 1024, 151936, heads(16, 8, 128) | {"feed_forward_length": 3072}, tied=True)
    for i in range(layers):
        made.add(i, made.norms("attn_norm", "ffn_norm") | made.attention(16, 8, 128, True) | made.feed_forward(3072))
    return made


def gemma4_31b(layers=60):
    slides = [int((i + 1) % 6 != 0) for i in range(layers)]
    settings = heads(32, [16 if each else 4 for each in slides], 512) | {"feed_forward_length": 21504}
    settings |= {"attention.key_length_swa": 256, "attention.value_length_swa": 256, "attention.sliding_window": 1024}
    settings |= {"attention.sliding_window_pattern": slides, "embedding_length_per_layer_input": 0}
    made = Made("gemma4", layers, 5376, 262144, settings, tied=True)
    made.shapes["rope_freqs.weight"] = [256]
    for i, is_sliding in enumerate(slides):
        made.add(i, made.norms("attn_norm", "ffn_norm", "post_attention_norm", "post_ffw_norm"))
        made.add(i, made.attention(32, *((16, 256) if is_sliding else (4, 512)), True) | made.feed_forward(21504))
        if not is_sliding:
            del made.shapes[f"blk.{i}.attn_v.weight"]
    return made


def gpt_oss_20b(layers=24):
    settings = heads(64, 8, 64) | routing(32, 4, 2880) | {"attention.sliding_window": 128, "feed_forward_length": 2880}
    made = Made("gpt-oss", layers, 2880, 201088, settings)
    for i in range(layers):
        made.add(i, made.norms("attn_norm", "post_attention_norm", "attn_output.bias") | made.attention(64, 8, 64))
        made.add(i, made.experts(2880, 32) | {"attn_sinks": [64], "ffn_gate_inp.bias": [32]})
        made.add(i, {f"ffn_{name}_exps.bias": [2880, 32] for name in ("gate", "up", "down")})
    return made


def qwen35(kind, layers, hidden, attention, settings):
    made = Made(kind, layers, hidden, 248320, heads(*attention) | state_space(4096, 32, 16) | settings)
    made.settings |= {"rope.dimension_sections": [11, 11, 10, 0], "rope.dimension_count": 64}
    linear = {"attn_qkv": [hidden, 8192], "attn_gate": [hidden, 4096], "ssm_out": [4096, hidden], "ssm_norm": [128]}
    linear |= {"ssm_conv1d": [4, 8192], "ssm_dt.bias": [32], "ssm_a.": [32]}
    linear |= {"ssm_beta": [hidden, 32], "ssm_alpha": [hidden, 32]}
    for i in range(layers):
        made.add(i, made.norms("attn_norm", "post_attention_norm"))
        made.add(i, linear if (i + 1) % 4 else made.attention(*attention, normed=True, gated=True))
    return made


def qwen35_9b(layers=32):
    made = qwen35("qwen35", layers, 4096, (16, 4, 256), {"feed_forward_length": 12288})
    for i in range(layers):
        made.add(i, made.feed_forward(12288))
    return made


def qwen35_35b(layers=40):
    made = qwen35(
        "qwen35moe", layers, 2048, (16, 2, 256), routing(256, 8, 512) | {"expert_shared_feed_forward_length": 512}
    )
    for i in range(layers):
        made.add(i, made.experts(512, 256) | made.feed_forward(512, "_shexp") | made.norms("ffn_gate_inp_shexp"))
    return made


def nemotron_nano_30b(layers=52):
    pattern = ("MEMEM*" + "EMEMEM*" * 4 + "EMEMEMEM*EMEMEMEME")[:layers]
    settings = heads(32, [2 * (each == "*") for each in pattern], 128) | state_space(4096, 64, 8)
    settings |= routing(128, 6, 1856) | {"feed_forward_length": [1856 * (each == "E") for each in pattern]}
    settings |= {"expert_shared_feed_forward_length": 3712, "attention.layer_norm_epsilon": 1e-5}
    made = Made("nemotron_h_moe", layers, 2688, 131072, settings)
    mamba = {"ssm_in": [2688, 10304], "ssm_conv1d": [4, 6144], "ssm_conv1d.bias": [6144], "ssm_dt.bias": [64]}
    mamba |= {"ssm_a.": [1, 64], "ssm_d.": [1, 64], "ssm_norm": [512, 8], "ssm_out": [4096, 2688]}
    experts = made.experts(1856, 128, inputs=["up"]) | made.feed_forward(3712, "_shexp", inputs=["up"])
    parts = {"M": mamba, "*": made.attention(32, 2, 128), "E": experts | {"exp_probs_b.bias": [128]}}
    for i, letter in enumerate(pattern):
        made.add(i, made.norms("attn_norm") | parts[letter])
    return made


def deepseek_v2_lite(layers=27, kind="deepseek2"):
    settings = heads(16, 1, 576) | routing(64, 6, 1408) | {"attention.value_length": 512, "feed_forward_length": 10944}
    settings |= {"attention.key_length_mla": 192, "attention.value_length_mla": 128, "attention.kv_lora_rank": 512}
    settings |= {"rope.dimension_count": 64, "leading_dense_block_count": 1, "expert_shared_count": 2}
    made = Made(kind, layers, 2048, 102400, settings | {"expert_weights_scale": 1.0, "attention.q_lora_rank": 1536})
    latent = {"attn_q_a": [2048, 1536], "attn_q_a_norm": [1536], "attn_q_b": [1536, 3072]}
    latent |= {"attn_kv_a_mqa": [2048, 576], "attn_kv_a_norm": [512]}
    latent |= {"attn_k_b": [128, 512, 16], "attn_v_b": [512, 128, 16], "attn_output": [2048, 2048]}
    for i in range(layers):
        made.add(i, made.norms("attn_norm", "ffn_norm") | latent)
        made.add(i, made.experts(1408, 64) | made.feed_forward(2816, "_shexp") if i else made.feed_forward(10944))
    return made


def sparse_deepseek(layers):
    """DeepSeek V3.2's indexer on the smaller model."""
    made = deepseek_v2_lite(layers, "deepseek32")
    made.settings |= indexer(64, 2048) | {"expert_gating_func": 2}
    own = {"k_norm.weight": [128], "k_norm.bias": [128], "proj.weight": [2048, 64]}
    own |= {"attn_k.weight": [2048, 128], "attn_q_b.weight": [1536, 8192]}
    for i in range(layers):
        made.add(i, {f"indexer.{name}": shape for name, shape in own.items()})
    return made


def indexer(count, top):
    return {f"attention.indexer.{key}": n for key, n in {"head_count": count, "key_length": 128, "top_k": top}.items()}


def add_few_experts(made, layer, width):
    """Eight experts and a shared one, where the published model has too many to load quickly."""
    made.settings |= routing(8, 4, width) | {"expert_shared_count": 1}
    made.add(layer, made.experts(width, 8) | made.feed_forward(width, "_shexp") | made.norms("attn_norm", "ffn_norm"))
    made.add(layer, {} if made.kind == "llama4" else {"exp_probs_b.bias": [8]})


def llama4_scout(layers):
    made = Made("llama4", layers, 5120, 202048, heads(40, 8, 128) | {"interleave_moe_layer_step": 1})
    for i in range(layers):
        made.add(i, made.attention(40, 8, 128))
        add_few_experts(made, i, 8192)
    made.settings["expert_used_count"] = 1
    return made


def minimax_m3(layers):
    settings = heads(64, 4, 128) | indexer(4, 16) | {"expert_gating_func": 2}
    settings |= {"attention.indexer.block_size": 128, "attention.indexer.local_blocks": 1}
    made = Made("minimax-m3", layers, 6144, 200064, settings)
    own = {"q_proj": [6144, 512], "k_proj": [6144, 128], "q_norm": [128], "k_norm": [128]}
    for i in range(layers):
        made.add(i, made.attention(64, 4, 128, True) | {f"indexer.{name}.weight": shape for name, shape in own.items()})
        add_few_experts(made, i, 3072)
    return made


def kimi_linear_48b(layers):
    settings = heads(32, [int(i % 4 == 3) for i in range(layers)], 576) | {"attention.value_length": 512}
    settings |= {"attention.key_length_mla": 192, "attention.value_length_mla": 128, "attention.kv_lora_rank": 512}
    settings |= {"rope.dimension_count": 64, "ssm.conv_kernel": 4, "kda.head_dim": 128, "expert_gating_func": 2}
    made = Made("kimi-linear", layers, 2304, 163840, settings)
    linear = made.attention(32, 32, 128) | {f"ssm_conv1d_{name}": [4, 1, 4096] for name in "qkv"}
    linear |= {"ssm_f_a": [2304, 128], "ssm_f_b": [128, 4096], "ssm_g_a": [2304, 128], "ssm_g_b": [128, 4096]}
    linear |= {"ssm_beta": [2304, 32], "ssm_a.": [1, 32], "ssm_dt.bias": [4096], "ssm_norm": [128]}
    latent = {"attn_q": [2304, 6144], "attn_kv_a_mqa": [2304, 576], "attn_kv_a_norm": [512]}
    latent |= {"attn_k_b": [128, 512, 32], "attn_v_b": [512, 128, 32], "attn_output": [4096, 2304]}
    for i in range(layers):
        made.add(i, latent if i % 4 == 3 else linear)
        add_few_experts(made, i, 1024)
    return made


def deepseek_v4_flash(layers):
    ratios = [0, *[4, 128] * layers][:layers]
    settings = heads(64, 1, 512) | indexer(64, 512) | {"attention.compress_ratios": ratios, "rope.dimension_count": 64}
    settings |= {"attention.q_lora_rank": 1024, "attention.sliding_window": 128, "hash_layer_count": 0}
    settings |= {"attention.output_group_count": 8, "attention.output_lora_rank": 1024, "swiglu_clamp_exp": 10.0}
    settings |= {"expert_weights_scale": 1.5, "expert_weights_norm": True, "expert_gating_func": 4}
    settings |= {"hyper_connection.count": 4, "hyper_connection.sinkhorn_iterations": 20}
    settings |= {"hyper_connection.epsilon": 1e-6, "attention.compress_rope_freq_base": 160000.0}
    made = Made("deepseek4", layers, 4096, 129280, settings)
    made.shapes |= {"output_hc_fn.weight": [16384, 4], "output_hc_base.weight": [4], "output_hc_scale.weight": [1]}

    def compressor(owner, size, ratio):
        width = size * (2 if ratio == 4 else 1)
        shapes = {"kv": [4096, width], "gate": [4096, width], "ape": [width, ratio], "norm": [size]}
        return {f"{owner}_compressor_{name}": shape for name, shape in shapes.items()}

    for i, ratio in enumerate(ratios):
        made.add(i, {"attn_sinks": [64], "attn_q_a": [4096, 1024], "attn_q_a_norm": [1024], "attn_q_b": [1024, 32768]})
        made.add(i, {"attn_kv": [4096, 512], "attn_kv_a_norm": [512]})
        made.add(i, {"attn_output_a": [4096, 8192], "attn_output_b": [8192, 4096]})
        for part in ("attn", "ffn"):
            made.add(i, {f"hc_{part}_fn": [16384, 24], f"hc_{part}_base": [24], f"hc_{part}_scale": [3]})
        made.add(i, compressor("attn", 512, ratio) if ratio else {})
        if ratio == 4:
            made.add(i, compressor("indexer", 128, ratio))
            made.add(i, {"indexer.proj.weight": [4096, 64], "indexer.attn_q_b.weight": [1024, 8192]})
        add_few_experts(made, i, 2048)
    return made


# Each model with few layers, among which is every kind that it has. Loading takes time in proportion to the size.
SHORTENED = {
    make.__name__: functools.partial(make, layers)
    for make, layers in [
        (llama_8b, 8),
        (qwen3_600m, 28),
        (gemma4_31b, 6),
        (gpt_oss_20b, 4),
        (qwen35_9b, 8),
        (qwen35_35b, 4),
        (nemotron_nano_30b, 6),
        (deepseek_v2_lite, 5),
        (sparse_deepseek, 5),
        (llama4_scout, 4),
        (minimax_m3, 4),
        (kimi_linear_48b, 8),
        (deepseek_v4_flash, 7),
    ]
}
