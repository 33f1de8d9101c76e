"""Asks PyTorch, transformers and gguf, in their own environment. It reads a JSON list of [function, arguments]."""

import json
import sys
import weakref

import gguf
import numpy
import peft
import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch.utils.checkpoint import checkpoint

CHUNK = 1024


def build(config, **options):
    config = transformers.AutoConfig.for_model(**config)
    if config.model_type == "step3p5":  # Only the class with a vision tower has a head.
        model = transformers.Step3p7TextModel._from_config(config, dtype=torch.bfloat16, **options)
        model.head = torch.nn.Linear(config.hidden_size, config.vocab_size, bias=False)
        return model
    has_tower = "text_config" in config.sub_configs
    maker = transformers.AutoModelForImageTextToText if has_tower else transformers.AutoModelForCausalLM
    return maker.from_config(config, dtype=torch.bfloat16, **options)


def parameters(config):
    with torch.device("meta"):
        return build(config).num_parameters()


def usual_model(kind):
    """The full-size configuration that transformers writes for a type, and its parameters."""
    config = json.loads(transformers.AutoConfig.for_model(kind).to_json_string())
    return config, parameters({"model_type": kind})


def download(name):
    model = transformers.AutoModelForCausalLM.from_pretrained(name)
    return model.num_parameters(), sum(each.nbytes for each in model.parameters())


def save(config, folder):
    model = build(config)
    model.save_pretrained(folder, max_shard_size="3MB")
    return model.num_parameters()


def cache_and_state(config, context, batch):
    """The bytes that the cache's layers hold after a prompt: those that grow with it, and those that do not."""
    with torch.no_grad():
        cache = build(config)(torch.ones(batch, context, dtype=torch.long), use_cache=True).past_key_values
    sizes = {"kv_cache": 0, "state": 0}
    for layer in cache.layers:
        held = {id(each): (name, each) for name, value in vars(layer).items() for each in tree_leaves(value)}
        for name, tensor in held.values():
            if not isinstance(tensor, torch.Tensor) or tensor.dim() < 2:
                continue
            size = tensor.nbytes
            if name in ("keys", "values") and layer.is_sliding and context >= layer.sliding_window:
                size += size // tensor.shape[-2]  # A full window gets its last token only during a step.
            sizes["state" if name.startswith(("conv", "recurrent", "buffer", "overlap")) else "kv_cache"] += size
    return sizes


def storage_sizes(tensors):
    return {each.untyped_storage().data_ptr(): each.untyped_storage().nbytes() for each in tensors}


class Peak(TorchDispatchMode):
    """The most bytes that the tensors made within it ever hold at once."""

    def __init__(self, known):
        super().__init__()
        self.known, self.live, self.peak = known, {}, 0

    def __torch_dispatch__(self, function, _types, arguments=(), options=None):
        result = function(*arguments, **(options or {}))
        for storage in (each.untyped_storage() for each in tree_leaves(result) if isinstance(each, torch.Tensor)):
            if (place := storage.data_ptr()) not in self.live and place not in self.known:
                self.live[place] = storage.nbytes()
                weakref.finalize(storage, self.live.pop, place, None)
        self.peak = max(self.peak, sum(self.live.values()))
        return result


def tunable(config, mode, folder, attention, targets):
    model = build(config, attn_implementation=attention)
    if mode == "qlora":
        model.save_pretrained(folder)
        four_bits = transformers.BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=torch.bfloat16,
        )
        model = type(model).from_pretrained(
            folder, quantization_config=four_bits, attn_implementation=attention, device_map="cpu"
        )
    if mode != "full":
        lora = peft.LoraConfig(r=16, target_modules=targets)
        model = peft.get_peft_model(model, lora, autocast_adapter_dtype=False).to(torch.bfloat16).get_base_model()
    return model.train()


def chunked_loss(model, tokens):
    def part(hidden, labels):
        return torch.nn.functional.cross_entropy(model.get_output_embeddings()(hidden).float(), labels)

    hidden = model.base_model(tokens, use_cache=False).last_hidden_state.flatten(0, 1)
    chunks = zip(hidden.split(CHUNK), tokens.flatten().split(CHUNK), strict=True)
    return sum(checkpoint(part, *chunk, use_reentrant=False) for chunk in chunks)


def training(
    config,
    mode,
    folder,
    context,
    batch,
    attention="sdpa",
    targets="all-linear",
    checkpointing=False,
    chunked=False,
    steps=False,
):
    """What autograd saves in a forward pass; with `steps`, also the peak of two passes whose gradients add up."""
    model = tunable(config, mode, folder, attention, targets)
    if checkpointing:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    tokens = torch.randint(2, config["vocab_size"], (batch, context))
    states = [each.quant_state for each in model.parameters() if hasattr(each, "quant_state")]
    scales = [tensor for state in states for tensor in (state.absmax, state.state2.absmax)]
    own = storage_sizes([*model.parameters(), *scales])
    trained = [each for each in model.parameters() if each.requires_grad]

    def loss():
        return chunked_loss(model, tokens) if chunked else model(tokens, labels=tokens, use_cache=False).loss

    saved = []
    with torch.autograd.graph.saved_tensors_hooks(lambda each: saved.append(each) or each, lambda each: each):
        loss()
    logits = storage_sizes(each for each in saved if each.shape[-1:] == (config["vocab_size"],))
    kept = {place: size for place, size in storage_sizes(saved).items() if place not in own}
    result = {
        "held": sum(own.values()),
        "trainable": sum(each.numel() for each in trained),
        "logits": sum(size for place, size in kept.items() if place in logits),
        "activations": sum(size for place, size in kept.items() if place not in logits),
    }
    if steps:
        saved.clear()
        with Peak(own) as watch:
            loss().backward()
            loss().backward()
        optimizer = torch.optim.AdamW(trained)
        optimizer.step()
        result["optimizer"] = sum(each.nbytes for state in optimizer.state.values() for each in state.values())
        result["gradients"] = sum(each.grad.nbytes for each in trained)
        result["peak"] = watch.peak + result["held"] + result["optimizer"]
    return result


def write_gguf(path, kind, settings, shapes):
    writer = gguf.GGUFWriter(path, kind)
    writer.add_tokenizer_model("no_vocab")
    writer.add_layer_norm_rms_eps(1e-6)
    for key, value in settings.items():
        (writer.add_float32 if isinstance(value, float) else writer.add_uint32)(f"{kind}.{key}", value)
    for name, shape in shapes.items():
        writer.add_tensor(name, numpy.full(shape, 0.01, numpy.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def gguf_types():
    return {kind.value: gguf.GGML_QUANT_SIZES[kind] for kind in gguf.GGMLQuantizationType if kind.name != "Q8_1"}


if __name__ == "__main__":
    results = [globals()[name](**arguments) for name, arguments in json.load(sys.stdin)]
    print(f"\n{json.dumps(results)}")
