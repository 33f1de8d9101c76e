"""What each rule of `lint` finds, and what it must leave alone."""

import json
import re

import images
import pytest
from program import ROOT, SHARED
from recipes import CASES, HISTORY, drawn, lint, lint_each, lint_text

from examples import every_variant, rendered


def test_each_case_draws_what_it_says_and_no_more(gfxstack):
    found = lint_each(gfxstack, [case.text for case in CASES])
    assert {case.name: drawn(each) for case, each in zip(CASES, found, strict=True)} == {
        case.name: case.draws for case in CASES
    }


def test_each_rules_bad_recipe_draws_it_and_its_good_one_nothing(gfxstack):
    rules = [rule for rule in json.loads(gfxstack("explain", "--format", "json").stdout)["rules"] if rule["bad_recipe"]]
    assert len(rules) == len(list((ROOT / "src/commands/lint/rules").glob("*.cpp")))
    bad = lint_each(gfxstack, [rule["bad_recipe"] for rule in rules])
    assert [[finding["rule"] for finding in each] for each in bad] == [[rule["id"]] for rule in rules]
    assert lint_each(gfxstack, [rule["good_recipe"] for rule in rules]) == [[]] * len(rules)


def test_the_tables_are_those_of_build_and_check(gfxstack, tmp_path):
    components = (ROOT / "data/components.toml").read_text().replace('"GPU_ARCHS"', '"OTHER_ARCHS"')
    (tmp_path / "components.toml").write_text(components)
    recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\nRUN GPU_ARCHS=gfx942 pip install flash-attn"
    assert lint_text(gfxstack, recipe) == []
    assert "ARG OTHER_ARCHS=" in lint_text(gfxstack, recipe, "--data-dir", ".")[0]["help"]


@every_variant
def test_what_render_writes_draws_nothing(gfxstack, example, variant):
    assert lint_text(gfxstack, rendered(gfxstack, example, variant)) == []


def test_the_demo_draws_nothing(gfxstack):
    assert lint_text(gfxstack, rendered(gfxstack, "saxpy")) == []


def reference(name):
    if not (SHARED / "reference" / name).exists():
        pytest.skip("the reference recipes are not here")
    return SHARED / "reference" / name


def assert_found(findings, expected):
    for rule, text in expected:
        assert any(each["rule"] == rule and text in each["message"] for each in findings), (rule, text)


def test_unsloths_recipe(gfxstack):
    findings = lint(gfxstack, reference("unsloth.Dockerfile.txt"))
    expected = [("dead-layer", text) for text in ("triton", "bitsandbytes", "files from /opt/unsloth-venv")]
    assert_found(findings, [*expected, ("unpinned-source", "is replaced")])
    assert {finding["rule"] for finding in findings} == {"dead-layer", "unpinned-source"}


def test_lumis_recipe(gfxstack):
    expected = {
        "malformed-value": ["CC=gcc=10", "CC=gcc-10,"],
        "fake-gpu-detection": ["rocminfo", "rocm_agent_enumerator"],
        "unpinned-source": ["aws-ofi-rccl", "rccl-tests"],
        "unsigned-packages": ["permanently turns off"],
        "leftover-build-files": ["/opt/wheels"],
    }
    findings = lint(gfxstack, reference("lumi-pytorch.Dockerfile.txt"))
    assert_found(findings, [(rule, text) for rule, texts in expected.items() for text in texts])
    assert {finding["rule"] for finding in findings} == set(expected)


def test_the_faults_that_superbenchs_review_describes(gfxstack):
    """The review quotes only pieces, so this is a recipe of our own with the same four faults."""
    recipe = """FROM rocm/pytorch:rocm6.4.4_ubuntu24.04_py3.12_pytorch_release_2.7.1
        RUN if [ ! -x /usr/bin/cmake ]; then \\
                rm -rf /tmp/cmake-3* \\
            else echo present; fi
        RUN cd /tmp && git clone -b v4.1.6 https://github.com/open-mpi/ompi.git && cd ompi && ./configure && \\
            cd / && rm -rf /tmp/openmpi-*
        RUN find / -name parallel.py
        RUN CXX=/opt/rocm/bin/hipcc make cppbuild
    """
    found = [finding["rule"] for finding in lint_text(gfxstack, recipe)]
    assert found == ["broken-shell", "cleanup-misses", "slow-search", "no-gpu-target"]


def of_history(gfxstack, steps):
    image = images.layout(gfxstack.folder / "image", {"a": b""}, steps=steps)
    report = gfxstack.check(f"oci:{image.path}", status=None)
    return [finding for finding in report["findings"] if "of its history" in finding["message"]]


def test_mlperfs_history(gfxstack):
    lines = reference("mlperf-image-layers.txt").read_text().splitlines()
    steps = []
    for line in lines:
        if match := re.fullmatch(rf"{len(steps) + 1}(.*)", line):
            steps.append(match[1].removesuffix("0 B"))
    findings = of_history(gfxstack, steps)
    rebuilt = [re.search(r"(\w+) is built again", each["message"]) for each in findings]
    assert sorted(match[1] for match in rebuilt if match) == ["AITER", "PRIMUS", "PRIMUS", "TE"]
    assert (
        drawn(findings) == ["dead-layer/warning"] * 4 + ["empty-path-element/warning"] + ["unpinned-source/warning"] * 5
    )


def test_a_history_draws_warnings_that_name_their_step(gfxstack):
    steps = {finding["rule"]: (finding["severity"], finding["step"]) for finding in of_history(gfxstack, HISTORY)}
    assert steps == {
        "unquoted-requirement": ("warning", HISTORY[2]),
        "empty-path-element": ("warning", HISTORY[3]),
        **dict.fromkeys(["dead-layer", "unpinned-source", "swallowed-failure"], ("warning", HISTORY[4])),
    }


def test_the_steps_of_a_built_images_base_are_left_alone(gfxstack):
    assert of_history(gfxstack, [*HISTORY, "LABEL gfxstack.base=x"]) == []
