"""gfxstack render, and the refusals that it shares with build."""

import os
import shlex
import shutil
import subprocess

import pytest
from program import require, tool
from specs import EXAMPLE, GPUS, copy_example, targets_in, write_script_spec, write_spec


def files_under(folder):
    files = (path for path in folder.rglob("*") if not path.is_dir() and path.parent.name != "gfxstack-scripts")
    return sorted(str(path.relative_to(folder)) for path in files)


def test_prints_a_containerfile_that_old_engines_accept(gfxstack):
    text = gfxstack("render", EXAMPLE).stdout
    assert [line.split()[-1] for line in text.splitlines() if line.startswith("FROM")] == [
        "base",
        "runtime",
        "toolchain",
        "builder",
        "build-saxpy",
        "image",
    ]
    assert "#   mmdebstrap " in text
    assert "unpinned" in text
    assert not any(feature in text for feature in ["<<", "# syntax", "--mount"])


def test_needs_no_other_program(gfxstack):
    assert "FROM scratch" in gfxstack("render", EXAMPLE, env={"PATH": "/nowhere"}).stdout


def test_gpu_replaces_the_specs_list(gfxstack):
    text = gfxstack("render", EXAMPLE, "--gpu", "mi100", "--gpu", "gfx906").stdout
    assert 'gfxstack.gpus="gfx908,gfx906"' in text
    assert "gfx90a" not in text


def test_line_endings_and_a_byte_order_mark_change_nothing(gfxstack, tmp_path):
    write_script_spec(tmp_path, "first\nsecond")
    plain = gfxstack("render").stdout
    spec = tmp_path / "gfxstack.toml"
    spec.write_bytes(b"\xef\xbb\xbf" + spec.read_bytes().replace(b"\n", b"\r\n"))
    assert gfxstack("render").stdout == plain


@pytest.mark.parametrize("command", ["render", "build"])
def test_bad_specs_get_one_message(gfxstack, tmp_path, command):
    assert gfxstack.refusal(command) == "error: there is no spec at gfxstack.toml\n  help: `gfxstack init` writes one\n"
    write_spec(tmp_path, "[system]\npackges = []\n")
    assert gfxstack.refusal(command) == (
        "error: gfxstack.toml:6: unknown key 'system.packges'\n  help: did you mean 'packages'?\n"
    )
    write_spec(tmp_path, "[components.app]\npath = 'gone'\nbuild = 'make'\n")
    assert "the component app has no folder at ./gone" in gfxstack.refusal(command)
    assert "MI300X" in gfxstack.refusal(command, "--gpu", "mi300z")


def test_the_context_keeps_modes_and_links(gfxstack, tmp_path):
    write_script_spec(tmp_path, "./configure")
    (tmp_path / "app/configure").touch(0o755)
    (tmp_path / "app/link").symlink_to("/nowhere")
    (tmp_path / "app/.git").mkdir()
    (tmp_path / "app/.git/config").touch()
    (tmp_path / "unrelated").touch()
    gfxstack("render", "--output", "out/context")
    context = tmp_path / "out/context"
    assert files_under(context) == [".gfxstack-context", "Containerfile", "app/configure", "app/kernel.hip", "app/link"]
    assert "#!/bin" not in (context / "Containerfile").read_text()
    assert os.access(context / "gfxstack-scripts/build-component", os.X_OK)
    assert os.access(context / "app/configure", os.X_OK)
    assert os.readlink(context / "app/link") == "/nowhere"


def test_a_context_inside_the_sources_is_not_copied_into_itself(gfxstack, tmp_path):
    write_spec(tmp_path, "[components.app]\npath = '.'\nbuild = 'make'\n", {"Makefile": ""})
    for _ in range(2):
        gfxstack("render", "--output", "context")
        assert files_under(tmp_path / "context/gfxstack-sources/app") == ["Makefile", "gfxstack.toml"]


def test_rendering_again_replaces_only_what_was_rendered(gfxstack, tmp_path):
    write_script_spec(tmp_path, "true")
    gfxstack("render", "--output", "context")
    (tmp_path / "context/debian-trixie.tar").touch()
    (tmp_path / "app/kernel.hip").rename(tmp_path / "app/other.hip")
    gfxstack("render", "--output", "context")
    expected = [".gfxstack-context", "Containerfile", "app/other.hip", "debian-trixie.tar"]
    assert files_under(tmp_path / "context") == expected


def test_a_folder_with_other_files_is_left_alone(gfxstack, tmp_path):
    copy_example(tmp_path)
    before = files_under(tmp_path)
    assert "is not a context that gfxstack wrote" in gfxstack.refusal("render", "--output", ".")
    assert files_under(tmp_path) == before


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["buildah", "docker"], indirect=True)
@pytest.mark.parametrize("is_plain", [False, True])
def test_the_context_builds_without_gfxstack(gfxstack, tmp_path, engine, is_plain):
    require("mmdebstrap")
    context = tmp_path / "context"
    make_base = gfxstack("render", EXAMPLE, "--output", context).stdout.splitlines()[0]
    subprocess.run(make_base, shell=True, check=True, capture_output=True)
    assert shlex.split(make_base)[0] == "mmdebstrap"
    assert "./etc/resolv.conf" not in tool("tar", "-tf", context / "debian-trixie.tar").splitlines()
    if is_plain:
        (context / "Containerfile").write_text(gfxstack("render", EXAMPLE).stdout)
        shutil.rmtree(context / "gfxstack-scripts")
    name = engine.new_name()
    isolation = ["--isolation", "chroot"] if engine.name == "buildah" else []
    engine("build", *isolation, "--network", "host", "--file", context / "Containerfile", "--tag", name, context)
    assert "no GPU found" in engine.shell(name, "saxpy")
    assert targets_in(engine, name, "/usr/local/bin/saxpy") == GPUS
    engine("rmi", name)
