"""Times `fit`, and prints the table of docs/fitting.md that sets it beside torchtune's published peaks."""

import json
import os
import struct
import subprocess
import tempfile
from pathlib import Path

from measure import quoted, row, side_by_side

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/gfxstack"
SIZES = {"3B": (3072, 28, 24, 8192), "8B": (4096, 32, 32, 14336), "70B": (8192, 80, 64, 28672)}
LONG = "--batch 2 --context 4096"
SHORT = "--batch 2 --context 2048 --chunked-loss on"
ADAPTERS = "--targets q,v,o,gate,up,down --rank"
SAVING = f"{LONG} --chunked-loss on"
# Peak GiB from the README of pytorch/torchtune, and what Unsloth's published method gives for the nearest settings.
PUBLISHED = [
    ("3B full, packed", f"full {LONG} --checkpointing off", 60.0, 42.8),
    ("3B + compile", f"full {LONG} --checkpointing off", 51.0, 42.8),
    ("3B + chunked loss", f"full {SAVING} --checkpointing off", 42.9, 42.8),
    ("3B + checkpointing", f"full {SAVING}", 24.9, 32.1),
    ("3B + step in backward", f"full {SAVING}", 23.1, None),
    ("3B + activation offload", f"full {SAVING}", 21.8, None),
    ("3B + 8-bit AdamW", f"full {SAVING} --optimizer adamw8bit", 17.6, None),
    ("3B LoRA", f"lora {SAVING} {ADAPTERS} 64", 8.5, 9.0),
    ("3B QLoRA", f"qlora {SAVING} {ADAPTERS} 64", 4.6, 5.2),
    ("8B QLoRA", f"qlora {SHORT} {ADAPTERS} 8", 7.4, 8.2),
    ("8B LoRA", f"lora {SHORT} {ADAPTERS} 8", 16.2, 17.2),
    ("8B LoRA, no checkpointing", f"lora {SHORT} {ADAPTERS} 8 --checkpointing off", 30.3, 29.4),
    ("8B full, paged optimizer", f"full {SHORT} --optimizer adamw8bit", 18.9, 61.9),
    ("70B LoRA on 8 GPUs", f"lora {SHORT} {ADAPTERS} 16 --count 8 --sharding on", 27.6, 18.8),
]


def write_llama(folder: Path, size: str) -> None:
    keys = ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size")
    shared = {
        "model_type": "llama",
        "num_key_value_heads": 8,
        "vocab_size": 128256,
        "tie_word_embeddings": size == "3B",
    }
    (folder / "config.json").write_text(json.dumps(dict(zip(keys, SIZES[size], strict=True)) | shared))


def published(folder: Path) -> None:
    for name, options, measured, peer in PUBLISHED:
        write_llama(folder, name.split()[0])
        argv = [str(PROGRAM), "fit", str(folder), "--gpu=mi300x", "--format=json", "--train", *options.split()]
        answer = json.loads(subprocess.run(argv, stdout=subprocess.PIPE, check=True).stdout)
        tensors = (answer["total_bytes"] - answer["hip_bytes"]) / 2**30
        theirs = f"{peer / measured - 1:+.0%}" if peer else "none"
        print(f"| {name} | {measured} | {tensors:.1f} | {tensors / measured - 1:+.0%} | {theirs} |")


def write_shards(folder: Path, values: int) -> None:
    """Sparse files, with as many shards and tensors as a 70B checkpoint has."""
    names = [f"model-{i + 1:05}-of-00030.safetensors" for i in range(30)]
    for shard, name in enumerate(names):
        entry = {"dtype": "I8", "shape": [values]}
        header = {f"w.{shard}.{i}": entry | {"data_offsets": [i * values, (i + 1) * values]} for i in range(24)}
        text = json.dumps(header).encode()
        (folder / name).write_bytes(struct.pack("<Q", len(text)) + text)
        os.truncate(folder / name, 8 + len(text) + 24 * values)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {name: name for name in names}}))


def speed(folder: Path) -> None:
    for name, values in (("small", 1000), ("large", 200_000_000)):
        (folder / name).mkdir()
        write_llama(folder / name, "70B")
        write_shards(folder / name, values)
    read = "import sys, json\nfor name in sys.argv[1:]:\n with open(name, 'rb') as f:\n"
    read += "  json.loads(f.read(int.from_bytes(f.read(8), 'little')))"
    lines = [quoted(PROGRAM, "fit", folder / name, "--gpu=mi300x") for name in ("small", "large")]
    lines.append(quoted("/usr/bin/python3", "-c", read, *sorted((folder / "large").glob("*.safetensors"))))
    small, large, peer = side_by_side(*(f"for i in $(seq 20); do {line}; done" for line in lines))
    growth, ratio = large.seconds / small.seconds, large.seconds / peer.seconds
    row("144 GB of weights against 1 MB", f"{growth:.2f} times ({large.seconds * 50:.0f} ms)", "the same", growth < 1.2)
    row("against reading the headers in Python", f"{ratio:.2f} times", "at most 1", ratio <= 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        published(Path(scratch))
        speed(Path(scratch))
