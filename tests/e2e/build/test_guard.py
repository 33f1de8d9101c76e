"""The start-up guard as `render --output` writes it, run on generated hosts."""

import shutil
import subprocess

import hosts
import images
import pytest
import stacks
from odd_arguments import ARGUMENTS
from program import tool

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
SPEC = 'schema = 1\nname = "a"\ngpus = ["gfx1030", "gfx1100"]\npython.packages = ["torch"]\nimage.guard = true\n'


@pytest.fixture
def guard(gfxstack, tmp_path):
    """Runs it in front of a command that prints the GPU variables, as in a container at tmp_path/host."""
    (tmp_path / "gfxstack.toml").write_text(SPEC)
    gfxstack("render", "--output", "context")
    folder = tmp_path / "context/gfxstack-sources/guard"

    def run(*command, status=0, **env):
        shutil.copy(folder / "guard.txt", hosts.write(run.host, "usr/share/gfxstack/guard.txt", ""))
        hosts.write(run.host, "opt/venv/bin/python3", "")
        argv = [
            run.program,
            "--sysroot",
            run.host,
            "--",
            *(command or ["sh", "-c", "echo started; env | grep ^HSA; :"]),
        ]
        result = subprocess.run(
            argv, env={"PATH": "/opt/venv/bin:/usr/bin:/bin", **env}, capture_output=True, text=True
        )
        assert result.returncode == status, result.stderr
        assert status != 1 or (result.stdout == "" and "GFXSTACK_GUARD=off" in result.stderr)
        return result

    run.host, run.program = tmp_path / "host", folder / "gfxstack-guard"
    return run


def test_it_is_static_silent_when_all_is_well_and_becomes_the_command(guard, tmp_path):
    assert "NEEDED" not in tool("readelf", "-d", guard.program)
    assert 'ENTRYPOINT ["/usr/local/bin/gfxstack-guard", "--"]' in (tmp_path / "context/Containerfile").read_text()
    images.write_tree(hosts.make(guard.host, "gfx1100"), stacks.torch())
    result = guard("sh", "-c", 'printf "%s|" "$@"; exit 9', "name", *ARGUMENTS, status=9)
    assert (result.stdout, result.stderr) == ("|".join([*ARGUMENTS, ""]), "")
    assert "GPU: gfx1100 at renderD128" in guard(GFXSTACK_GUARD="verbose").stderr
    assert "cannot run absent: No such file" in guard("absent", status=127).stderr


@pytest.mark.parametrize(
    ("gpus", "settings", "env", "said"),
    [
        (["gfx1100"], {"kfd": None}, {}, "--device /dev/kfd"),
        ([hosts.Gpu("gfx1100", render=None)], {}, {}, "there is no /dev/dri/renderD128"),
        (["gfx1100"], {}, {"HIP_VISIBLE_DEVICES": "1"}, "unset HIP_VISIBLE_DEVICES"),
        (["gfx1100"], {}, {OVERRIDE: "11"}, f"unset {OVERRIDE}"),
        (["gfx1033"], {}, {OVERRIDE: "10.3.0"}, "training on gfx1033 ends in NaN"),
    ],
)
def test_it_refuses_with_the_fix_unless_switched_off(guard, gpus, settings, env, said):
    hosts.make(guard.host, *gpus, **settings)
    assert said in guard(status=1, **env).stderr
    assert guard(GFXSTACK_GUARD="off", **env).stdout.startswith("started")


@pytest.mark.parametrize(
    ("gpus", "env", "kept", "said"),
    [
        (["gfx1032"], {OVERRIDE: "10.3.0"}, True, ""),
        (["gfx1100"], {OVERRIDE: "11.0.2"}, False, "so it is unset"),
        (["gfx1100"], {OVERRIDE: ""}, False, "so it is unset"),
        (["gfx1032"], {}, False, f"--env {OVERRIDE}=10.3.0"),
        (["gfx1036", "gfx1100"], {}, False, "export ROCR_VISIBLE_DEVICES=1"),
        (["gfx942"], {}, False, "build the image again with --gpu gfx942"),
    ],
)
def test_it_warns_of_other_gpus_and_drops_an_override_that_harms(guard, gpus, env, kept, said):
    hosts.make(guard.host, *gpus)
    result = guard(**env)
    assert (OVERRIDE in result.stdout) == kept
    assert said in result.stderr and bool(said) == bool(result.stderr)


def test_a_torch_that_was_replaced_later(guard):
    images.write_tree(hosts.make(guard.host, "gfx1100"), stacks.torch("2.9.1", None, "12.8"))
    assert f"/{stacks.SITE}/torch is not a ROCm build" in guard(status=1).stderr


def test_wsl(guard):
    images.write_tree(hosts.wsl(guard.host), stacks.torch())
    assert "librocdxg" in guard(status=1).stderr
    hosts.write(guard.host, "usr/lib/librocdxg.so", "")
    hosts.write(guard.host, f"{stacks.SITE}/torch/lib/librocprofiler-register.so", "")
    assert guard().stdout == "started\nHSA_ENABLE_DXG_DETECTION=1\n"
    hosts.write(guard.host, f"{stacks.SITE}/torch/lib/librocprofiler-sdk.so", "")
    assert "librocprofiler-sdk" in guard(status=1).stderr
