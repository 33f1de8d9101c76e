"""The command: its reports, ignores and folders."""

import json
import shlex

import images
import pytest
import samples
import yaml
from program import ROOT
from recipes import DEV, drawn, lint, lint_text

FAULTY = f"{DEV}\nRUN echo é && \\\n\tpip install numpy>=2 \x1b[31m\n"


def test_the_text_underlines_the_fault_and_gives_the_fix(gfxstack, tmp_path):
    (tmp_path / "Dockerfile").write_text(FAULTY)
    assert gfxstack("lint", "Dockerfile", status=1).stdout == (
        "error[unquoted-requirement]: the shell treats this as writing the file =2, so pip sees no version limit\n"
        "  Dockerfile:3:14\n"
        "  3 |  pip install numpy>=2 \\x1b[31m\n"
        "    |              ^^^^^^^^\n"
        '  help: quote it: "numpy>=2"\n\n'
        "1 error, 0 warnings in 1 recipe\n"
    )


def test_columns_count_characters_through_an_inner_shell(gfxstack):
    (finding,) = lint_text(gfxstack, f"{DEV}\nRUN sh -ec 'echo é; find / -name a'")
    assert (finding["line"], finding["column"], finding["end_column"]) == (2, 21, 27)


def test_sarif(gfxstack, tmp_path, validator):
    (tmp_path / "my Dockerfile").write_text(FAULTY + "# gfxstack ignore=slow-search it is small\nRUN find /\n")
    gfxstack("lint", "my Dockerfile", "--format", "sarif", "--output", "out", status=1)
    log = json.loads((tmp_path / "out").read_text())
    validator.validate(log)
    fault, ignored = log["runs"][0]["results"]
    assert fault["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20Dockerfile"},
        "region": {"startLine": 3, "startColumn": 14, "endColumn": 22},
    }
    assert ignored["suppressions"][0]["justification"] == "it is small"


def test_only_errors_fail_unless_told(gfxstack):
    recipe = f"{DEV}\nENV HIP_VISIBLE_DEVICES=0"
    assert lint_text(gfxstack, recipe, status=0) == lint_text(gfxstack, recipe, "--fail-on", "warning", status=1) != []


IGNORE = "# gfxstack ignore=slow-search"


@pytest.mark.parametrize(
    ("recipe", "left"),
    [
        (f"{DEV}\n{IGNORE}\n\n# more\nRUN true; \\\n find /\nRUN find /", [7]),
        (f"{DEV}\nRUN find / && \\\n {IGNORE}\n find /\nRUN find /", [2, 5]),
        (f"{DEV}\nRUN find / {IGNORE}\nRUN find /", [3]),
        (f"{DEV}\n{IGNORE}\nRUN <<EOF\ntrue\nfind /\nEOF\nRUN find /", [7]),
        (f"Bootstrap: docker\nFrom: a\n%post\n {IGNORE}\n find /\n find /", [6]),
        (f"{DEV}\nRUN find /\n# gfxstack global ignore=slow-search, broken-shell\nRUN source a", []),
    ],
)
def test_what_a_comment_covers(gfxstack, recipe, left):
    assert [each["line"] for each in lint_text(gfxstack, recipe) if not each["ignored"]] == left


def test_a_comment_that_does_nothing_is_told(gfxstack):
    unused, misspelt = lint_text(gfxstack, f"{DEV}\n{IGNORE}\n# gfxstack ignore=dead-layers\nRUN true")
    assert drawn([unused, misspelt]) == ["unused-ignore/note", "unused-ignore/warning"]
    assert misspelt["help"] == "did you mean dead-layer?"


def test_ignores_of_the_command_line_and_the_settings(gfxstack, tmp_path):
    images.write_tree(tmp_path, {"a/Dockerfile": FAULTY.encode(), "Dockerfile": FAULTY.encode()})

    def left(*arguments):
        return [each["paths"] for each in lint(gfxstack, ".", *arguments) if not each["ignored"]]

    assert left("--ignore", "unquoted-requirement,slow-search") == []
    assert left("--ignore", "unquoted-requirement:Dockerfile") == [["a/Dockerfile"]]
    assert "unused-ignore/warning" in drawn(lint(gfxstack, ".", "--ignore", "unquoted"))
    ignore = '[[check.ignore]]\nrule = "{}"\npath = "a/*"\nreason = "old"\n'
    (tmp_path / "gfxstack.toml").write_text(ignore.format("unquoted-requirement") + ignore.format("missing-gpu-code"))
    assert left() == [["Dockerfile"]]


def test_folders_are_searched(gfxstack, tmp_path):
    found = ["Containerfile", "a/Dockerfile.rocm", "a/b/rocm6.dockerfile", "a/torch.def"]
    passed_over = [".git/Dockerfile", "Dockerfile.dockerignore", "Dockerfile.j2", "notes.txt"]
    files = dict.fromkeys(found + passed_over, DEV.encode()) | {
        "exports.def": b"EXPORTS",
        "a/loop": images.Symlink(".."),
    }
    images.write_tree(tmp_path, files)
    result = gfxstack("lint", ".", "Containerfile", "--format", "json")
    assert json.loads(result.stdout)["files"] == found
    assert "skipped: exports.def is not a Dockerfile" in result.stderr
    assert "there is no recipe in .git/x" in gfxstack.refusal(
        "lint", images.write_tree(tmp_path / ".git/x", {"a": b""}).relative_to(tmp_path)
    )
    assert "nowhere" in gfxstack.refusal("lint", "nowhere")


def test_the_pre_commit_hook_runs(gfxstack, tmp_path):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    (tmp_path / "Dockerfile").write_text(FAULTY)
    program, *arguments = shlex.split(hook["entry"])
    assert program == "gfxstack"
    assert "unquoted-requirement" in gfxstack(*arguments, "Dockerfile", status=1).stdout


def test_sarif_locates_a_recipe_from_the_working_folder(gfxstack, tmp_path):
    images.write_tree(tmp_path, {"a/Dockerfile": FAULTY.encode()})
    log = json.loads(gfxstack("lint", tmp_path / "a/Dockerfile", "--format", "sarif", status=None).stdout)
    assert log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a/Dockerfile"


@pytest.mark.parametrize(
    ("setting", "severity"),
    [
        ("CUDA_VISIBLE_DEVICES=", "error"),
        ("ROCR_VISIBLE_DEVICES=all", "error"),
        ("HIP_VISIBLE_DEVICES=-1", "error"),
        ("HIP_VISIBLE_DEVICES=GPU-0123456789abcdef", "warning"),
        ("GPU_DEVICE_ORDINAL=-1", "warning"),
    ],
)
def test_lint_and_check_agree_on_which_masks_hide_every_gpu(gfxstack, setting, severity):
    assert drawn(lint_text(gfxstack, f"{DEV}\nENV {setting}")) == [f"baked-gpu-setting/{severity}"]
    image = samples.image(gfxstack, "image", samples.programs(a="gfx942"), env=dict([setting.split("=")]))
    assert drawn(gfxstack.check(image, "--gpu", "gfx942", status=None)["findings"]) == [f"baked-gpu-setting/{severity}"]
