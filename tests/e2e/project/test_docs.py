"""The manual against the program: its commands, links and schemas."""

import json
import re
import shlex
import shutil
import tomllib

import hosts
import images
import models
import pytest
import schemas
import stacks
from program import ROOT, tool

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples():
    """The words of each gfxstack command in a block of shell. test_guides.py runs the blocks that show output."""
    blocks = [block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)]
    lines = re.findall(
        r"(?m)(?:^|&& |\$\()gfxstack (.*?)(?: +#.*| [|<>&].*|\).*)?$", "".join(blocks).replace("\\\n", "")
    )
    return [shlex.split(line) for line in lines]


def test_every_example_uses_options_that_exist(gfxstack):
    helps = {command: gfxstack(command, "--help").stdout for command in {words[0] for words in examples()}}
    for words in examples():
        own = words[: words.index("--")] if "--" in words else words
        options = [word.split("=")[0] for word in own if word.startswith("--")]
        assert [option for option in options if not re.search(rf"\n +(-\w,)?{option}\b", helps[words[0]])] == [], words


def test_the_examples_that_need_no_engine_or_network_run(gfxstack, tmp_path):
    image = images.layout(tmp_path / "image", {"opt/libops.so": stacks.elf(gpus=["gfx942", "gfx1100"])})
    images.convert(image, f"oci-archive:{tmp_path}/llm.tar")
    for name in ("llm-1.tar", "llm-2.tar"):
        (tmp_path / name).symlink_to("llm.tar")
    for name in ("release", "candidate"):
        (tmp_path / name).symlink_to("image")
    (tmp_path / "Dockerfile").write_text("FROM ubuntu:24.04\n")
    (tmp_path / "job.log").write_text("HIP error: invalid device function\n")
    (tmp_path / "model.gguf").write_bytes(models.gguf())
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    models.folder(tmp_path / "hub/models--Qwen--Qwen3-8B/snapshots/main", models.small("qwen3"))
    root = hosts.make(tmp_path / "host", "gfx1100", "gfx1100")
    ran = set()
    for words in examples():
        needs_more = re.search(r"docker://|llm:|app:|\.sif|saxpy\.tar|--container|--module|\$| -$", " ".join(words))
        if not needs_more and words[0] not in ("build", "lock", "run", "selftest"):
            if words[0] == "init":
                shutil.rmtree(tmp_path / words[1], ignore_errors=True)
            host = ["--sysroot", root] if words[0] in ("gpus", "doctor", "fit") and "--sysroot" not in words else []
            gfxstack(*words, *host, status=None, env={"HF_HUB_CACHE": str(tmp_path / "hub")})
            ran.add(words[0])
    assert ran >= {"check", "diff", "doctor", "explain", "fit", "gpus", "init", "lint", "render", "slim"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (path, anchor)


def test_the_schemas_are_current(tmp_path):
    tool(ROOT / "scripts/schemas", tmp_path)
    fresh, kept = ({path.name: path.read_text() for path in each.iterdir()} for each in (tmp_path, schemas.FOLDER))
    assert fresh == kept, "run scripts/schemas"


def test_a_document_with_a_stray_key_fails():
    schemas.enforce("lint", '{"schema": 1, "files": [], "findings": []}')
    with pytest.raises(AssertionError, match="stray"):
        schemas.enforce("lint", '{"schema": 1, "files": [], "findings": [], "stray": 1}')


def test_the_example_specs_fit_the_schema():
    for path in ROOT.glob("examples/*/*.toml"):
        schemas.validator("spec").validate(json.loads(json.dumps(tomllib.loads(path.read_text()), default=str)))


@pytest.mark.parametrize(
    "table", ["", "base", "rocm", "system", "python", "conda", "image", "check", "module", "defaults"]
)
def test_the_schema_has_the_keys_that_the_program_knows(gfxstack, tmp_path, table):
    stray = f"{table}.zzzzzzzzzzzz = 1".lstrip(".")
    (tmp_path / "gfxstack.toml").write_text(f'schema = 1\nname = "a"\ngpus = ["gfx90a"]\n{stray}\n')
    known = re.split(", | or ", re.search("expected (.*)", gfxstack.refusal("render"))[1])
    types = schemas.validator("spec").schema["$defs"]
    schema = types["Component"] if table == "defaults" else types["Spec"]["properties"].get(table, types["Spec"])
    assert sorted(schema["properties"]) == sorted(known)
