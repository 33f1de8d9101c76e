"""Follows the README and each guide as a reader would, and compares the output that they show with the real one.

In a `console` block, a line that starts with `$ ` is a command, and the lines below it are its output. `...` stands for
any text. A block after the words "as `NAME`:" is a file that the reader saves.
"""

import re
import shlex
import subprocess
from pathlib import Path

import hosts
import pytest
import tiny_llama
from bases import build_base
from hip_runtimes import base_from_root, debian_root
from packages import with_apptainer
from program import EXECUTABLE, ROOT, require, tool

GUIDES = ROOT / "docs/guides"
LMOD = Path("/usr/share/lmod/lmod/init/bash")

# The reader's host has a GPU, and the reader's builds have a network of their own. A test machine may have neither.
PRELUDE = f"""
set -o pipefail
gfxstack() {{
  case "$*" in
    doctor* | run* | *"--gpu host"*) set -- "$1" --sysroot "$MADE_UP_HOST" "${{@:2}}" ;;
    build*) set -- "$@" --host-network ;;
  esac
  {shlex.quote(str(EXECUTABLE))} "$@"
}}
"""
# Ends a command's output with its exit status, and leaves that status in `$?` for the next command.
SEPARATOR = "status=$?; printf '\\0%s\\0' $status; (exit $status)"
SHOWS_AN_ERROR = re.compile(r"(?m)^(error\[|[1-9]\d* error)")


def steps_of(text):
    """Each command, with the output that is shown for it."""
    blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", text))
    return re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", blocks)


def masked(output):
    """The output without what differs between machines: digests, sizes, and the widths of the columns."""
    output = re.sub(r"sha256:[0-9a-f]+", "DIGEST", output)
    output = re.sub(r"\b[\d.]+ [kMG]B\b", "SIZE", output)
    return " ".join(output.split())


def matches(shown, output):
    pattern = ".*".join(re.escape(part.strip()) for part in masked(shown).split("..."))
    return re.fullmatch(pattern, masked(output)) is not None


@pytest.fixture
def follow(gfxstack, podman, tmp_path):
    """Runs a page's commands in one shell, on a host with these GPUs, except for those that start with `skipping`."""

    def run(page, *gpus, setup="", skipping=None, env=None):
        text, folder = page.read_text(), tmp_path / "reader"
        folder.mkdir(exist_ok=True)
        for name, content in re.findall(r"(?s) as\s`([\w.]+)`:\n\n```\w+\n(.*?)```", text):
            (folder / name).write_text(content)
        steps = [step for step in steps_of(text) if not (skipping and step[0].startswith(skipping))]
        assert steps
        script = "\n".join([PRELUDE, setup, *(f"{command}\n{SEPARATOR}" for command, _ in steps)])
        host = {"MADE_UP_HOST": str(hosts.make(tmp_path / "host", *gpus))}
        environment = {**podman.environment, **gfxstack.environment, **host, **(env or {})}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        result = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, text=True, timeout=1800, **streams)
        *parts, _ = result.stdout.split("\0")
        wrong = [
            f"$ {command}\n{output}[exit status {status}]"
            for (command, shown), output, status in zip(steps, parts[::2], parts[1::2], strict=True)
            if not matches(shown, output) or status != ("1" if SHOWS_AN_ERROR.search(shown) else "0")
        ]
        assert not wrong, f"{page.name} shows something else for:\n" + "\n\n".join(wrong)

    return run


@pytest.fixture
def rocrand(podman, tmp_path_factory):
    """The guides' practice image, with the same packages on a base that other tests have already bootstrapped."""
    if not podman.has(kept := "localhost/gfxstack-base-rocrand:5"):
        base = base_from_root(podman, "hip5", "localhost/gfxstack-base-hip:5")
        install = "RUN apt-get update && apt-get install -y librocrand1 python3 && apt-get clean"
        build_base(podman, kept, [f"FROM {base}", install], tmp_path_factory.mktemp("context"))
    podman("tag", kept, "rocrand")
    yield
    podman("rmi", "--no-prune", "rocrand")


@pytest.fixture
def mmdebstrap(podman):
    """Shell code that gives mmdebstrap this machine's apt settings for dates, so that a page can make its own image."""
    require("mmdebstrap")
    dates = re.findall(r"(?m)^Acquire::Check-[^;]*", tool("apt-config", "dump"))
    options = shlex.join(f"--aptopt={line}" for line in dates)
    yield f'mmdebstrap() {{ command mmdebstrap {options} "$@"; }}\n'
    podman.attempt("rmi", "rocrand")


@pytest.fixture
def llama(podman, tmp_path):
    """Debian's llama.cpp under the name of the guides' archive. gfxstack goes by the content, which is a folder."""
    (tmp_path / "reader").mkdir()
    (tmp_path / "reader/llama.tar").symlink_to(debian_root("llama"))
    yield
    podman.attempt("rmi", "llama:gfx1100")


def test_shown_output_may_omit_text_but_not_change_it():
    output = "size: 5.8 GB\ngfx942   failed   0 of 204 kernels\n1 error\n"
    assert matches("size: 12 MB\ngfx942 failed ...\n", output)
    assert not matches("...\ngfx942   passed ...\n", output)
    assert not matches("gfx942   failed ...\n", output)
    assert not matches("...\ngfx942   failed   0 of 204 kernels\n", output)


def test_every_guide_is_listed_and_has_a_test():
    names = {page.name for page in GUIDES.glob("*.md")} - {"README.md"}
    for listing in (ROOT / "README.md", GUIDES / "README.md", Path(__file__)):
        assert {name for name in names if name in listing.read_text()} == names, listing


def test_the_readme(follow, rocrand):
    follow(ROOT / "README.md", skipping="mmdebstrap")


@pytest.mark.slow
def test_the_readme_with_its_own_image(follow, mmdebstrap):
    follow(ROOT / "README.md", setup=mmdebstrap)


def test_the_guides_make_the_practice_image_as_the_readme_does():
    pages = [ROOT / "README.md", *GUIDES.glob("*.md")]
    commands = [command for page in pages for command, _ in steps_of(page.read_text())]
    assert len({command for command in commands if command.startswith("mmdebstrap")}) == 1


def test_why_my_card_fails(follow, rocrand):
    follow(GUIDES / "why-my-card-fails.md", "gfx1103", skipping="mmdebstrap")


def test_testing_without_a_gpu(follow, rocrand):
    follow(GUIDES / "test-without-a-gpu.md", skipping="mmdebstrap")


@pytest.mark.slow
def test_gating_a_dockerfile(follow, buildah, base_image):
    buildah("tag", base_image(buildah, "debian"), "debian:trixie")
    buildah.names += ["localhost/debian:trixie", "localhost/scale:1"]
    follow(GUIDES / "gate-a-dockerfile.md")


@pytest.mark.slow
def test_shrinking_an_image(follow, llama):
    follow(GUIDES / "shrink-an-image.md")


@pytest.mark.slow
def test_serving_a_model(follow, llama, tmp_path):
    (tmp_path / "reader/model.gguf").write_bytes(tiny_llama.model())
    follow(GUIDES / "serve-a-model.md", "gfx1100", "gfx1036")


@pytest.mark.slow
def test_pytorch_on_a_cluster(follow, mmdebstrap, tmp_path):
    if not LMOD.exists():
        pytest.skip("Lmod is not installed")
    environment = {**with_apptainer(tmp_path), "APPTAINER_USERNS": "1", "HOME": str(tmp_path)}
    follow(GUIDES / "pytorch-on-a-cluster.md", "gfx90a", setup=f"{mmdebstrap}. {LMOD}", env=environment)
