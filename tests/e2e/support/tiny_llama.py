"""A GGUF model of the Llama architecture that llama.cpp can load. Its weights are zeros, and its tokens are bytes."""

import math
import struct

WIDTH, HIDDEN, LAYERS, HEADS = 256, 512, 4, 4
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "\u2581"]
FORMATS = {int: (4, "<I"), float: (6, "<f"), bool: (7, "<?")}


def text(value):
    return struct.pack("<Q", len(value.encode())) + value.encode()


def typed(value):
    """GGUF's number for the value's type, and its bytes."""
    if isinstance(value, list):
        # The types of tokens are signed.
        kind = 5 if isinstance(value[0], int) else typed(value[0])[0]
        return 9, struct.pack("<IQ", kind, len(value)) + b"".join(typed(item)[1] for item in value)
    if isinstance(value, str):
        return 8, text(value)
    kind, layout = FORMATS[type(value)]
    return kind, struct.pack(layout, value)


def model():
    settings = {
        "general.architecture": "llama",
        "llama.context_length": 2048,
        "llama.embedding_length": WIDTH,
        "llama.feed_forward_length": HIDDEN,
        "llama.block_count": LAYERS,
        "llama.attention.head_count": HEADS,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": TOKENS,
        "tokenizer.ggml.scores": [0.0] * len(TOKENS),
        "tokenizer.ggml.token_type": [2, 3, 3, *[6] * 256, 1],
    }
    layer = {f"attn_{name}": [WIDTH, WIDTH] for name in ("q", "k", "v", "output")}
    layer |= {"attn_norm": [WIDTH], "ffn_norm": [WIDTH], "ffn_down": [HIDDEN, WIDTH]}
    layer |= {"ffn_gate": [WIDTH, HIDDEN], "ffn_up": [WIDTH, HIDDEN]}
    shapes = {"token_embd": [WIDTH, len(TOKENS)], "output_norm": [WIDTH]}
    shapes |= {f"blk.{index}.{name}": shape for index in range(LAYERS) for name, shape in layer.items()}

    header, end = b"GGUF" + struct.pack("<IQQ", 3, len(shapes), len(settings)), 0
    for name, value in settings.items():
        kind, content = typed(value)
        header += text(name) + struct.pack("<I", kind) + content
    for name, shape in shapes.items():
        is_matrix = len(shape) == 2  # of 16-bit numbers, and otherwise of 32-bit ones
        header += text(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, is_matrix, end)
        end += math.prod(shape) * (2 if is_matrix else 4)
    return header + bytes(-len(header) % 32 + end)
