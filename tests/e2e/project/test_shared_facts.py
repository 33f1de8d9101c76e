"""check, lint, lock and render take a fact from the same place, and so agree on it."""

import pytest
import stacks
from indexes import wheel
from program import ROOT
from reports import problems
from samples import image


def lint_problems(gfxstack, recipe, *flags):
    (gfxstack.folder / "Dockerfile").write_text(recipe)
    return gfxstack("lint", "Dockerfile", *flags, status=None).stdout


@pytest.mark.parametrize(
    ("base", "differs"),
    [
        ("rocm/rocm-terminal:6.4", True),
        ("rocm/dev-ubuntu-24.04:6.4", True),
        ("mirror.example/rocm/dev-ubuntu-24.04:6.4.1-complete", True),
        ("team/base:py3-rocm6.4", True),
        ("rocm/rocm-terminal:7.2", False),
        ("rocm/megatron-lm:24.12-dev", False),
    ],
)
def test_lint_and_render_read_the_same_release_from_a_tag(gfxstack, tmp_path, base, differs):
    recipe = f"FROM {base}\nRUN pip install torch --index-url https://download.pytorch.org/whl/rocm7.2\n"
    assert ("rocm-version-mismatch" in lint_problems(gfxstack, recipe)) == differs
    spec = f'schema = 1\nname = "a"\ngpus = ["gfx942"]\nbase.image = "{base}"\nrocm.version = "7.2"\n'
    (tmp_path / "gfxstack.toml").write_text(spec)
    assert ("6.4" in gfxstack("render", status=2 if differs else 0).stderr) == differs


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_new_companion_is_one_line_of_data(gfxstack, tmp_path, stack, is_listed):
    (tmp_path / "data").mkdir()
    line = "torchnew = {}\n" if is_listed else ""
    (tmp_path / "data/torch-family.toml").write_text((ROOT / "data/torch-family.toml").read_text() + line)
    data = ["--data-dir", "data"]

    recipe = "FROM rocm/pytorch:rocm7.2\nRUN pip install torchnew\n"
    assert ("companion-source" in lint_problems(gfxstack, recipe, *data)) == is_listed

    files = stacks.base() | stacks.torch() | stacks.wheel("torchnew", "1.0+cu128", {})
    report = gfxstack.check(image(gfxstack, "image", files), *data, status=None)
    assert ("companion-mismatch" in problems(report)) == is_listed

    stack.general.add(wheel("torchnew", "2.0"))
    stack.rocm.add(wheel("torchnew", "1.0+rocm7.2"))
    stack.write(["torch", "torchnew"])
    assert stack.lock(*data)["torchnew"] == ("1.0+rocm7.2" if is_listed else "2.0")


@pytest.mark.parametrize("is_on_rocm_index", [True, False])
def test_an_optional_companion_comes_from_the_rocm_index_if_that_has_it(stack, is_on_rocm_index):
    stack.general.add(wheel("torchcodec", "0.9"))
    if is_on_rocm_index:
        stack.rocm.add(wheel("torchcodec", "0.8+rocm7.2"))
    stack.write(["torch", "torchcodec"])
    assert stack.lock()["torchcodec"] == ("0.8+rocm7.2" if is_on_rocm_index else "0.9")


def test_lock_keeps_what_check_calls_portable(stack):
    names = ["nvidia-cublas", "nvidia-ml-py"]
    stack.general.add(wheel("monitor", "1", requires=names), *(wheel(name, "1") for name in names))
    stack.write(["monitor"])
    assert list(stack.lock()) == ["monitor", "nvidia-ml-py"]
