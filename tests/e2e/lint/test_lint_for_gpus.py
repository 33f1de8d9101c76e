"""`lint --gpu` and `lint --baseline`."""

import pytest
from recipes import lint_text

BASE = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
CMAKE = 'ARG ARCH="gfx90a;gfx942"\nRUN cmake -B build -DGGML_HIP=ON -DAMDGPU_TARGETS="$ARCH" && cmake --build build\n'
TORCH = "FROM ubuntu:24.04\nRUN pip install torch --index-url "
AMD_REPOSITORY = "RUN echo deb https://repo.radeon.com/rocm/apt/6.2 noble main > /etc/apt/sources.list.d/rocm.list\n"


@pytest.mark.parametrize(
    ("recipe", "served", "lacking", "expected"),
    [
        (BASE + CMAKE, "mi300x", "mi355x", "error list"),
        (BASE + CMAKE + "FROM ubuntu:24.04\nCOPY --from=0 /a /a", "mi300x", "mi355x", "error list"),
        (
            BASE + "RUN for g in gfx90a gfx942; do hipcc --offload-arch=$g a.hip -o $g; done",
            "gfx90a,gfx942",
            "gfx950",
            "error list",
        ),
        (BASE + "RUN hipcc --offload-arch=gfx11-generic a.hip", "gfx1101", "gfx1200", "error list"),
        (BASE + "RUN hipcc --offload-arch=gfx90a:xnack- a.hip", "gfx90a", "gfx90a:xnack+", "error list"),
        (BASE + "ENV GPU_ARCHS=gfx942\nRUN pip install flash-attn==2.8.3", "gfx942", "gfx90a", "error list"),
        (BASE + CMAKE + "RUN GPU_ARCHS=gfx942 pip install flash-attn==2.8.3", "gfx942", "gfx90a", "warning list"),
        (BASE + "RUN if [ -e /a ]; then hipcc --offload-arch=gfx942 a.hip; fi", "gfx942", "gfx90a", "warning list"),
        ("FROM rocm/dev-ubuntu-24.04:6.2-complete", "mi300x", "mi355x", "error release"),
        (BASE, "gfx908", "gfx906", "warning release"),
        ("FROM ubuntu:24.04\n" + AMD_REPOSITORY, "gfx942", "gfx950", "error release"),
        (TORCH + "https://download.pytorch.org/whl/rocm6.4", "gfx1201", "gfx950", "error release"),
        (TORCH + "https://repo.amd.com/rocm/whl/gfx1151/", "gfx1151", "gfx1100", "error release"),
    ],
)
def test_a_gpu_that_the_recipe_cannot_serve_and_its_twin(gfxstack, recipe, served, lacking, expected):
    def found(*flags):
        findings = lint_text(gfxstack, recipe, *flags)
        return [f"{each['severity']} {each['rule'].removeprefix('gpu-not-in-')}" for each in findings if each["gpus"]]

    assert (found("--gpu", lacking), found("--gpu", served), found()) == ([expected], [], [])


@pytest.mark.parametrize(
    "recipe",
    [
        BASE + "ARG LIST\nRUN hipcc --offload-arch=gfx906 --offload-arch=$LIST a.hip",
        BASE + "RUN hipcc --offload-arch=gfx906 --offload-arch=$(cat gpus) a.hip",
        BASE + "ENV GPU_ARCHS=gfx906\nRUN cmake -B build -DCMAKE_CUDA_ARCHITECTURES=90",
        "FROM rocm/dev-ubuntu-24.04:6.2\nRUN pip install torch --index-url https://download.pytorch.org/whl/rocm7.2",
    ],
)
def test_what_the_text_cannot_tell_draws_nothing(gfxstack, recipe):
    assert [each for each in lint_text(gfxstack, recipe, "--gpu=gfx950") if each["gpus"]] == []


def test_a_build_argument_replaces_the_list(gfxstack):
    assert lint_text(gfxstack, BASE + CMAKE, "--gpu=gfx950", "--build-arg=ARCH=gfx950") == []


def test_a_baseline_excuses_what_it_has_wherever_that_moves(gfxstack):
    recipe = gfxstack.folder / "Dockerfile"
    mismatch = "RUN pip install torch --index-url https://download.pytorch.org/whl/rocm6.4\n"
    recipe.write_text(BASE + "RUN hipcc a.hip\n" + mismatch)
    strict = ["lint", "./Dockerfile", "--fail-on=warning"]
    gfxstack("lint", "Dockerfile", "--format=json", "--output=known.json", status=None)
    gfxstack(*strict, status=1)
    recipe.write_text("# A comment moves every line.\n" + recipe.read_text())
    assert "2 in the baseline" in gfxstack(*strict, "--baseline=known.json").stdout
    recipe.write_text(recipe.read_text() + "RUN hipcc b.hip\n")
    assert "Dockerfile:5:" in gfxstack(*strict, "--baseline=known.json", status=1).stdout
    assert "would change the input" in gfxstack.refusal(*strict, "--baseline=known.json", "--output=known.json")
    (gfxstack.folder / "other.json").write_text('{"schema": 1}')
    assert "is not a report of gfxstack lint" in gfxstack.refusal(*strict, "--baseline=other.json")
