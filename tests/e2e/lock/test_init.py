"""gfxstack init. test_build.py builds what it writes."""

import tomllib

import pytest


def spec_in(folder):
    return tomllib.loads((folder / "gfxstack.toml").read_text())


def test_writes_a_spec_that_renders(gfxstack, tmp_path):
    result = gfxstack("init", "My Stack!", "--gpu", "MI300X;RX 7900 XTX")
    assert result.stdout == "wrote My Stack!/gfxstack.toml\nwrote My Stack!/hello/hello.hip\n"
    spec = spec_in(tmp_path / "My Stack!")
    assert (spec["name"], spec["gpus"], spec["base"]) == ("my-stack", ["gfx942", "gfx1100"], {"debian": "trixie"})
    assert 'gfxstack.gpus="gfx942,gfx1100"' in gfxstack("render", "My Stack!").stdout


def test_gpus_newer_than_the_stable_release_get_experimental_and_a_warning(gfxstack, tmp_path):
    assert "warning: no Debian release is known" in gfxstack("init", "--gpu", "gfx90a,gfx1201").stderr
    assert spec_in(tmp_path)["base"] == {"debian": "experimental"}


@pytest.mark.parametrize("existing", ["gfxstack.toml", "hello/hello.hip"])
def test_never_overwrites(gfxstack, tmp_path, existing):
    (tmp_path / existing).parent.mkdir(exist_ok=True)
    (tmp_path / existing).write_text("mine")
    assert f"error: {existing} already exists" in gfxstack.refusal("init")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_an_unknown_gpu_writes_nothing(gfxstack, tmp_path):
    assert "MI300X" in gfxstack.refusal("init", "new", "--gpu", "mi300z")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("starter", ["llama.cpp", "vllm", "sglang", "comfyui", "jax"])
def test_a_starter_for_a_server_is_short_and_ready_to_deploy(gfxstack, tmp_path, starter):
    assert "ROCm 10." in gfxstack("init", "--stack", starter, "--gpu", "mi300x").stderr
    assert {"expose", "healthcheck", "user", "guard", "slim", "gpu_test"} <= spec_in(tmp_path)["image"].keys()
    lines = (tmp_path / "gfxstack.toml").read_text().splitlines()
    assert len([line for line in lines if line and not line.startswith("#")]) <= 30


def test_a_card_that_a_stack_cannot_serve_is_told_what_will(gfxstack, tmp_path):
    message = gfxstack.refusal("init", "new", "--stack", "sglang", "--gpu", "7900xtx")
    assert "sglang cannot serve gfx1100" in message and "use --stack llama.cpp or --stack vllm" in message
    assert not (tmp_path / "new").exists()
