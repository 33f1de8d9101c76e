"""Where `fit` finds a model, and how it refuses one. The hub is a loopback stand-in."""

import json
import os
import re
import socket
import struct

import models
import pytest
from models import GGUF_TENSORS, gguf, safetensors
from program import EXECUTABLE, tool

CONFIG = models.small("llama", tie_word_embeddings=True)
SHARDS = {
    "model-00001-of-00002.safetensors": safetensors({"model.embed_tokens.weight": [2000, 256]}),
    "model-00002-of-00002.safetensors": safetensors(
        {"lm_head.weight": [2000, 256], "model.layers.7.w": [10], "model.layers.7.rotary_emb.inv_freq": [4]}
    ),
}
INDEX = {"model.safetensors.index.json": json.dumps({"weight_map": {name: name for name in SHARDS}}).encode()}
SHARDED_PARAMETERS = 2000 * 256 + 10
GGUF_PARAMETERS = 64 * 32 + 6 * 64 * 16


def refusal(gfxstack, model, **options):
    return gfxstack.refusal("fit", model, "--gpu", "mi300x", **options)


@pytest.mark.parametrize("given", ["", "config.json", *INDEX, *SHARDS])
def test_any_file_stands_for_the_whole_checkpoint(gfxstack, tmp_path, given):
    answer = gfxstack.fit(models.folder(tmp_path / "m", CONFIG, SHARDS | INDEX) / given)
    assert (answer["parameters"], answer["terms"]["weights"]) == (SHARDED_PARAMETERS, 2 * SHARDED_PARAMETERS)
    assert "but its configuration describes" in answer["notes"][0]


def test_packed_tensors_give_the_bytes_but_not_the_count(gfxstack, tmp_path):
    packed = {"model.safetensors": safetensors({"model.layers.0.qweight": [100]}, dtype="I32", size=4)}
    config = {**CONFIG, "quantization_config": {"quant_method": "new"}}
    assert "'new' is not understood" in refusal(gfxstack, models.folder(tmp_path / "m", config))
    answer = gfxstack.fit(models.folder(tmp_path / "m", config, packed))
    plain = gfxstack.fit(models.folder(tmp_path / "plain", CONFIG))
    assert (answer["parameters"], answer["terms"]["weights"]) == (plain["parameters"], 400)


def test_only_the_header_is_read(tmp_path):
    header, length = models.safetensors_header({"w": [1 << 20, 1 << 16]})
    folder = models.folder(tmp_path / "m", CONFIG, {"model.safetensors": header})
    os.truncate(folder / "model.safetensors", len(header) + length)
    trace = [
        "strace",
        "-f",
        "-P",
        folder / "model.safetensors",
        "-e",
        "trace=read,pread64,mmap",
        "-o",
        tmp_path / "log",
    ]
    tool(*trace, EXECUTABLE, "fit", folder, "--gpu", "mi300x", env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert sum(map(int, re.findall(r"= (\d+)$", (tmp_path / "log").read_text(), re.MULTILINE))) < 2 * len(header)


def test_split_gguf_files_and_the_choice_among_several(gfxstack, tmp_path):
    first, *rest = GGUF_TENSORS.items()
    (tmp_path / "a-Q8_0-00001-of-00002.gguf").write_bytes(gguf(tensors=dict([first]), more={"split.count": 2}))
    assert "the part a-Q8_0-00002-of-00002.gguf is missing" in refusal(gfxstack, ".")
    (tmp_path / "a-Q8_0-00002-of-00002.gguf").write_bytes(models.gguf_file({}, dict(rest)))
    answer = gfxstack.fit(".", "--context", 300, "--gpu-layers", 2)
    assert (answer["parameters"], answer["terms"]["kv_cache"]) == (GGUF_PARAMETERS, 2 * 512 * 2 * 32 * 2)
    assert answer["terms"]["weights"] == (64 * 32 + 2 * 64 * 16) // 32 * 34
    (tmp_path / "a-Q4_0.gguf").write_bytes(gguf("qwen3"))
    assert "a-Q4_0.gguf, a-Q8_0-00001-of-00002.gguf" in refusal(gfxstack, ".")
    assert gfxstack.fit(".:q4_0")["architecture"] == "qwen3"
    assert "cannot be trained" in gfxstack.refusal("fit", "a-Q4_0.gguf", "--gpu", "mi300x", "--train", "lora")


def header_of(entry):
    text = json.dumps({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4], **entry}}).encode()
    return struct.pack("<Q", len(text)) + text + bytes(4)


def config_with(**more):
    return json.dumps({**CONFIG, **more}).encode()


BAD = {
    "no-json": ("config.json", b"{", "config.json: syntax error"),
    "no-type": ("config.json", b"[]", "has no model_type"),
    "unknown": ("config.json", config_with(model_type="mamba"), "'mamba' is not understood"),
    "hybrid": (
        "config.json",
        config_with(layer_types=["linear_attention"] * 8),
        "with linear_attention' is not understood",
    ),
    "negative": ("config.json", config_with(hidden_size=-1), "hidden_size must be a whole number"),
    "huge": ("config.json", config_with(num_hidden_layers=10**12), "num_hidden_layers must be a whole number up to"),
    "no-heads": ("config.json", config_with(num_attention_heads=0), "num_attention_heads is missing or zero"),
    "empty": ("model.safetensors", b"", "cut short"),
    "short": ("model.safetensors", header_of({})[:-1], "cut short"),
    "long-header": ("model.safetensors", b"\xff" * 20, "not a safetensors file"),
    "overflow": ("model.safetensors", header_of({"shape": [1 << 62, 4]}), "absurd shape"),
    "mismatch": ("model.safetensors", header_of({"shape": [2]}), "does not match its shape"),
    "pointer": ("model.safetensors", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    "escape": ("model.safetensors.index.json", b'{"weight_map": {"a": "../a"}}', "outside the model's folder"),
    "gguf-short": ("a.gguf", gguf()[:-1], "cut short"),
    "gguf-header": ("a.gguf", gguf()[:200], "cut short"),
    "gguf-counts": ("a.gguf", gguf()[:8] + b"\xff" * 99, "absurd"),
    "gguf-version": ("a.gguf", b"GGUF\0\0\0\3" + bytes(99), "little-endian"),
    "gguf-empty": ("a.gguf", gguf("rwkv7", tensors={}), "'rwkv7' is not understood, and there are no tensors"),
    "few-kinds": ("config.json", config_with(layer_types=["full_attention"]), "does not have one item for each layer"),
    "tower": (
        "config.json",
        config_with(model_type="gemma3", text_config=CONFIG, vision_config={"patch_size": -1}),
        "patch_size must be a number",
    ),
    "other": ("notes.txt", b"hello", "it is not a config.json"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_files(gfxstack, tmp_path, case):
    name, content, words = BAD[case]
    assert words in refusal(gfxstack, models.folder(tmp_path / "m", CONFIG, {name: content}) / name)


def test_an_unknown_architecture_gets_its_weights_as_a_floor(gfxstack, tmp_path):
    header, length = models.safetensors_header({f"backbone.layers.{i}.w": [1 << 15, 1 << 15] for i in range(8)})
    folder = models.folder(tmp_path / "m", {**CONFIG, "model_type": "mamba"}, {"model.safetensors": header})
    os.truncate(folder / "model.safetensors", len(header) + length)
    answer = gfxstack.fit(folder, gpu="7900xtx", status=2)
    assert (answer["verdict"], answer["is_floor"], answer["total_bytes"]) == ("unknown", True, 16 << 30)
    assert (answer["reason"], answer["largest_batch"]) == ("the architecture 'mamba' is not understood", None)
    assert (
        "unknown: there is no verdict; expect more than 16.00 GiB"
        in gfxstack("fit", folder, "--gpu=7900xtx", status=2).stdout
    )
    assert "needs at least 16.00 GiB" in gfxstack.fit(folder, gpu="7700xt", status=1)["reason"]
    for options in ("--count 2", "--gpu-layers 4", "--weights fp8", "--train qlora"):
        assert gfxstack.fit(folder, *options.split(), gpu="7700xt", status=2)["verdict"] == "unknown"
    assert gfxstack.fit(folder, "--train", "lora", "--count", 2, gpu="7700xt", status=1)["verdict"] == "no"

    (tmp_path / "a.gguf").write_bytes(gguf("rwkv7"))
    assert gfxstack.fit("a.gguf", status=2)["total_bytes"] == GGUF_PARAMETERS // 32 * 34


def test_layers_that_predict_further_tokens_are_not_weighed(gfxstack, tmp_path):
    tensors = {"model.layers.0.w": [10], "model.layers.8.w": [100], "mtp.layers.0.w": [1000]}
    folder = models.folder(tmp_path / "m", CONFIG, {"model.safetensors": safetensors(tensors)})
    assert gfxstack.fit(folder)["terms"]["weights"] == 20


def test_what_is_missing_is_named(gfxstack, tmp_path):
    folder = models.folder(tmp_path / "m", CONFIG, INDEX | dict([next(iter(SHARDS.items()))]))
    assert "the shard model-00002-of-00002.safetensors is missing" in refusal(gfxstack, folder)
    assert "no such file or folder" in refusal(gfxstack, "typo.gguf")
    (folder / "config.json").unlink()
    assert "no config.json" in refusal(gfxstack, folder)


def test_a_configuration_that_windows_saved(gfxstack, tmp_path):
    (tmp_path / "C.JSON").write_text(json.dumps(models.LLAMA_3B, indent=1), "utf-8-sig", newline="\r\n")
    assert gfxstack.fit("C.JSON")["parameters"] == 3_212_749_824


@pytest.fixture
def hub(gfxstack, tmp_path, serve):
    """Serves the files of team/model, each after a redirect to another origin."""

    def start(files, token=None):
        def answer(exchange):
            name = exchange.path.removeprefix("/team/model/resolve/main/")
            if token and exchange.headers["Authorization"] != f"Bearer {token}":
                return exchange.reply(401, b"gated")
            if exchange.path == "/api/models/team/model/revision/main":
                return exchange.reply(200, json.dumps({"siblings": [{"rfilename": each} for each in files]}).encode())
            return (
                exchange.reply(302, b"", {"Location": f"{store.url}/{name}"})
                if name in files
                else exchange.reply(404, b"")
            )

        store = serve(lambda exchange: exchange.reply_range(files[exchange.path[1:]]))
        gfxstack.environment |= {"HF_ENDPOINT": serve(answer).url + "/", "HF_HUB_OFFLINE": "0"}
        return store

    for name in ("HF_TOKEN", "HF_TOKEN_PATH", "HF_HUB_CACHE"):
        gfxstack.environment.pop(name, None)
    gfxstack.environment["HF_HOME"] = str(tmp_path / "home")
    return start


def test_a_gated_model_needs_the_token_which_goes_no_further(gfxstack, tmp_path, hub):
    store = hub({"config.json": config_with()} | SHARDS | INDEX, token="secret")
    assert "gated or private" in refusal(gfxstack, "team/model")
    assert gfxstack.fit("team/model", env={"HF_TOKEN": "secret"})["parameters"] == SHARDED_PARAMETERS
    (tmp_path / "home").mkdir()
    (tmp_path / "home/token").write_text("secret\n")
    assert gfxstack.fit("team/model")["parameters"] == SHARDED_PARAMETERS
    assert {(headers["Range"], headers.get("Authorization")) for headers in store.requests_for("")} == {
        ("bytes=0-65535", None)
    }


def test_a_remote_gguf_is_read_in_few_ranges(gfxstack, hub):
    store = hub({"a-Q8_0.gguf": gguf(tokens=60_000) + bytes(20 << 20), "mmproj.gguf": b""})
    assert gfxstack.fit("team/model")["parameters"] == GGUF_PARAMETERS
    ends = [int(headers["Range"].split("-")[1]) for headers in store.requests_for("")]
    assert len(ends) <= 4 and max(ends) < 6 << 20
    assert gfxstack.fit("team/model:Q8_0")["parameters"] == GGUF_PARAMETERS
    assert "no such model" in refusal(gfxstack, "team/other")


def test_the_cache_and_a_missing_network(gfxstack, tmp_path, hub):
    store = hub({"config.json": config_with()} | SHARDS | INDEX)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        assert "the hub cannot be reached" in refusal(gfxstack, "team/model", env=down)
        cached = tmp_path / "home/hub/models--team--model"
        snapshot = models.folder(cached / "snapshots/abc", CONFIG)
        (cached / "refs").mkdir()
        (cached / "refs/main").write_text("abc")
        assert "from its cache" in gfxstack.fit("team/model", env=down)["notes"][-1]
    assert gfxstack.fit("team/model")["parameters"] == SHARDED_PARAMETERS
    models.folder(snapshot, CONFIG, SHARDS | INDEX)
    store.seen.clear()
    assert gfxstack.fit("team/model")["parameters"] == SHARDED_PARAMETERS and store.seen == []
