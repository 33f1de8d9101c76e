"""What is chosen from the GPUs, as `init` and `render` show it. No server is asked."""

import json
import tomllib

import pytest
from program import ROOT

NEWEST = "stable.repo.amd.com/rocm/whl-next"


def write(folder, gpus, rest='python.packages = ["torch", "bitsandbytes"]'):
    (folder / "gfxstack.toml").write_text(f'schema = 1\nname = "a"\ngpus = {json.dumps(gpus)}\n{rest}\n')


@pytest.mark.parametrize(
    ("gpus", "index"),
    [
        (["MI300X", "RX 7900 XTX", "gfx1201"], NEWEST),
        (["gfx906", "gfx1100"], "pytorch.org/whl/rocm6.3"),
        (["Strix-Halo"], NEWEST),
        (["gfx1031"], NEWEST),
    ],
)
def test_the_gpus_choose_the_index_and_get_a_plain_base(gfxstack, tmp_path, gpus, index):
    write(tmp_path, gpus)
    result = gfxstack("render")
    assert "FROM docker.io/library/ubuntu:24.04 AS base" in result.stdout
    assert index in result.stdout and f"{index}: " in result.stderr
    assert ("'bitsandbytes; sys_platform" in result.stdout) == ("gfx906" in gpus)


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ('python.packages = ["torch"]\nrocm.version = 6.4', ["library/ubuntu:24.04", "whl/rocm6.4"]),
        ('python.packages = ["torch==2.9.1"]', ["library/ubuntu:24.04", "whl/rocm6.4"]),
        ('python.packages = ["torch"]\nbase.image = "rocm/dev-ubuntu-22.04:7.0.2"', ["whl/rocm7.0", "python3.10"]),
        ('python = { packages = ["torch"], version = 3.10 }\nbase.image = "ubuntu:22.04"', ["python3.10 "]),
        ('python = { packages = ["torch"], torch_index = "https://mirror.test/x" }', ["https://mirror.test/x"]),
        ('rocm = { from = "amd-packages", version = 7.2 }', ["ubuntu:24.04", "/rocm/apt/7.2.4 ", "noble"]),
        ('rocm = { from = "amd-packages", version = "7.2.0" }\nbase.image = "rockylinux:9"', ["/rocm/el9/7.2/main"]),
        ('rocm = { from = "amd-packages", version = 7.14 }', ["amdrocm7.14-gfx942"]),
        ("", ["library/ubuntu:24.04", "amdrocm10.2-gfx942"]),
        ('base.debian = "experimental"', ["Pin: release a=experimental"]),
        ('python.packages = ["torch"]\nrocm.version = 10.1', [NEWEST, "rocm==10.1.*"]),
    ],
)
def test_each_choice_can_be_overridden(gfxstack, tmp_path, rest, expected):
    write(tmp_path, ["gfx942"], rest)
    text = gfxstack("render").stdout
    assert [part for part in expected if part not in text] == []


@pytest.mark.parametrize(
    ("gpus", "rest", "expected"),
    [
        (
            ["gfx906", "gfx942", "gfx950"],
            'python.packages = ["unsloth"]',
            ["for gfx906 and gfx950 together", "5.5 to 6.3", "--each-gpu"],
        ),
        (["gfx906"], 'python.packages = ["torch>=2.11"]', ["gfx906 and torch>=2.11", "another version of torch"]),
        (["gfx906"], "rocm.version = 7.2", ["gfx906 and rocm.version 7.2", "leave out rocm.version"]),
        (["gfx803"], 'python.packages = ["torch"]', ["is known for gfx803", "python.torch_index"]),
        (["gfx942"], 'rocm.version = "9.9"', ["is known for rocm.version 9.9"]),
        (["gfx942"], 'rocm.version = 6.4\nbase.image = "rocm/dev-ubuntu-24.04:7.2.4"', ["the base has ROCm 7.2.4"]),
        (["gfx942"], 'rocm.from = "amd-packages"\nbase.debian = "sid"', ["AMD has no packages", "ubuntu24.04"]),
        (
            ["gfx1201"],
            'base.debian = "trixie"\ncomponents.a = { path = ".", script = "x" }',
            ["trixie does not know gfx1201"],
        ),
        (["gfx942"], "rocm.version = 7.2.4", ["gfxstack.toml:4: ", "needs quotes"]),
    ],
)
@pytest.mark.parametrize("command", ["lock", "build"])
def test_the_impossible_is_refused_with_no_tool_and_no_server(gfxstack, tmp_path, command, gpus, rest, expected):
    write(tmp_path, gpus, rest)
    message = gfxstack.refusal(command, env={"PATH": "/nowhere"})
    assert [part for part in expected if part not in message] == [], message


def test_a_release_that_serves_a_gpu_badly_is_a_warning_when_asked_for(gfxstack, tmp_path):
    write(tmp_path, ["gfx1151"], 'python.packages = ["torch"]\nrocm.version = 7.2')
    assert "warning: torch for ROCm before 7.13 crashes" in gfxstack("render").stderr


@pytest.mark.parametrize("template", ["pytorch", "unsloth"])
def test_init_writes_a_stack_with_its_reasons(gfxstack, tmp_path, template):
    gfxstack("init", "--gpu", "gfx906", "--stack", template)
    text = (tmp_path / "gfxstack.toml").read_text()
    assert "torch" in tomllib.loads(text)["python"]["packages"]
    assert "#   no bitsandbytes, for gfx906" in text and "whl/rocm6.3" in text
    rendered = gfxstack("render").stdout
    (tmp_path / "gfxstack.toml").write_text(text.replace("# base.image", "base.image").replace("# rocm =", "rocm ="))
    assert gfxstack("render").stdout.split("gfxstack.spec=")[0] == rendered.split("gfxstack.spec=")[0]

    assert "together" in gfxstack.refusal("init", "new", "--gpu", "gfx906,gfx950", "--stack", template)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("variant", "index"),
    [([], "whl/rocm7.2"), (["gfx906"], "whl/rocm6.3"), (["strix"], NEWEST), (["rdna4"], NEWEST)],
)
def test_the_unsloth_example(gfxstack, variant, index):
    assert index in gfxstack("render", ROOT / "examples/unsloth", *(f"--variant={each}" for each in variant)).stdout


@pytest.mark.parametrize("rest", ["", 'python.packages = ["torch"]'])
def test_a_release_newer_than_the_tables_is_tried_with_a_warning(gfxstack, tmp_path, rest):
    write(tmp_path, ["gfx942"], f"rocm.version = 99.1\n{rest}")
    result = gfxstack("render")
    assert "99.1" in result.stdout and "warning: this version of gfxstack knows" in result.stderr
