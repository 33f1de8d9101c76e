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


def test_gpus_newer_than_the_stable_release_get_sid_and_a_warning(gfxstack, tmp_path):
    assert "warning: no Debian release is known" in gfxstack("init", "--gpu", "gfx90a,gfx1201").stderr
    assert spec_in(tmp_path)["base"] == {"debian": "sid"}


@pytest.mark.parametrize("existing", ["gfxstack.toml", "hello/hello.hip"])
def test_never_overwrites(gfxstack, tmp_path, existing):
    (tmp_path / existing).parent.mkdir(exist_ok=True)
    (tmp_path / existing).write_text("mine")
    assert f"error: {existing} already exists" in gfxstack.refusal("init")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_an_unknown_gpu_writes_nothing(gfxstack, tmp_path):
    assert "MI300X" in gfxstack.refusal("init", "new", "--gpu", "mi300z")
    assert not (tmp_path / "new").exists()
