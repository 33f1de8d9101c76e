"""Components in a lock: their sources, and their wheels in the one resolution. Nothing is built."""

import re
import tomllib

import packages
import pytest
from git_repositories import python_project
from indexes import sdist, wheel
from program import ROOT

CATALOGUE = tomllib.loads((ROOT / "data/components.toml").read_text())


def pins_of(stack, name):
    return stack.pins["components"][name]


def test_refs_become_commits_and_only_the_named_one_moves(stack, git_server):
    repository = git_server.repository("app", {"Makefile": "1"})
    first = repository.head
    repository.tag("v1.0")
    second = repository.commit({"Makefile": "2"})
    refs = {"tag": "v1.0", "long": "tags/v1.0", "branch": "main", "short": first[:7], "default": ""}
    rest = "[defaults]\nbuild = 'make'\n[components]\n"
    rest += "".join(
        f"{name} = {{ git = '{repository.url}'{f', ref = {ref!r}' * bool(ref)} }}\n" for name, ref in refs.items()
    )
    stack.write([], rest=rest)
    stack.lock()
    assert [pins_of(stack, name)["commit"] for name in refs] == [first, first, second, first, second]
    third = repository.commit({"Makefile": "3"})
    stack.lock("--upgrade", "branch")
    assert [pins_of(stack, name)["commit"] for name in ("branch", "default")] == [third, second]
    words = " ".join(stack.gfxstack("render").stdout.replace("\\\n", "").split())
    assert f"fetch-source git {repository.url} {third} " in words

    stack.write([], rest=rest.replace("'main'", "'mian'"))
    message = stack.gfxstack.refusal("lock")
    assert "the component branch: " in message and "did you mean 'main'?" in message


def test_an_archive_is_hashed_and_its_metadata_read(stack, index):
    archive = sdist("Packed_Tool", "1.5", requires=["requests"])
    url = index([archive], flat=True).url_of(archive)
    stack.write([], rest=f"[components.packed]\nurl = '{url}'\nbuild = 'wheel'")
    assert list(stack.lock()) == ["requests"]
    assert [pins_of(stack, "packed")[key] for key in ("sha256", "wheel", "version")] == [
        archive.sha256,
        "packed-tool",
        "1.5",
    ]
    stack.write([], rest=f"[components.packed]\nurl = '{url}'\nsha256 = '{'0' * 64}'\nbuild = 'wheel'")
    assert f"has the SHA-256 {archive.sha256}" in stack.gfxstack.refusal("lock")


def test_what_is_built_is_resolved_and_never_downloaded(stack, git_server):
    repository = git_server.repository("ops", python_project("fast-ops", "1.0", ["torch<2.12"], {"more": ["more"]}))
    stack.general.add(wheel("fast-ops", "9.0"), wheel("more", "1.0"), wheel("user", "1.0", requires=["fast-ops[more]"]))
    stack.general.add(wheel("user", "2.0", requires=["fast-ops>=9"]), wheel("tool", "1.0"), wheel("tool", "2.0"))
    component = f"[components.ops]\ngit = '{repository.url}'\nbuild = 'wheel'\nbuild_requires = ['tool<2', 'torch']"
    stack.write(["user", "tool"], rest=component)
    versions = stack.lock()
    assert [versions.get(name) for name in ("fast-ops", "user", "more", "torch")] == [
        None,
        "1.0",
        "1.0",
        "2.11.0+rocm7.2",
    ]
    pins = pins_of(stack, "ops")
    assert (versions["tool"], pins["build_packages"]["tool"]["version"]) == ("2.0", "1.0")
    assert pins["uses_torch_index"] and "torch" not in pins["build_packages"]


def test_a_wheel_without_static_metadata_needs_the_specs(stack, git_server):
    repository = git_server.repository("ops", {"setup.py": "raise SystemExit('never run')"})
    stack.general.add(wheel("setuptools", "70.0"), wheel("wheel", "0.40"))
    component = f"[components.ops]\ngit = '{repository.url}'\nbuild = 'wheel'\n"
    stack.write([], rest=component)
    assert "add metadata = {" in stack.gfxstack.refusal("lock")
    stack.write([], rest=component + "metadata = { name = 'ops', version = '3', requires = ['requests'] }")
    assert list(stack.lock()) == ["requests"]


def test_torch_from_the_catalogue_comes_before_what_builds_with_it(stack, git_server):
    for name in ("pytorch", "vision"):
        for line in CATALOGUE[name]["build_requires"] + CATALOGUE[name]["metadata"]["requires"]:
            stack.general.add(*stand_ins_for(line))
    torch = git_server.repository("pytorch", {"version.txt": "2.9.0a0\n"})
    torch.tag("v2.9.1")
    vision = git_server.repository("vision", {"version.txt": "0.24.0a0\n"})
    rest = f"[components]\nVision.git = '{vision.url}'\npytorch = {{ git = '{torch.url}', ref = 'v2.9.1' }}"
    stack.write(["tuner"], rest=rest, torch_index="")
    versions = stack.lock()
    assert "torch" not in versions and "torchvision" not in versions and "sympy" in versions
    assert [pins_of(stack, name)["version"] for name in ("pytorch", "Vision")] == ["2.9.1", "0.24.0a0"]
    text = stack.gfxstack("render").stdout
    assert text.index("AS build-pytorch") < text.index("AS build-vision")
    assert 'export PYTORCH_BUILD_VERSION="2.9.1"' in text


def stand_ins_for(line):
    """Empty wheels among which one is sure to meet the requirement."""
    name = re.match(r"[\w.-]+", line)[0]
    versions = {"1.0", "999", *re.findall(r">=([\d.]+)", line.split(";")[0])}
    return [] if name == "torch" else [wheel(name, version) for version in versions]


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if "instead" not in entry])
def test_every_entry_renders_with_its_own_variable(gfxstack, tmp_path, git_server, stack, name):
    entry = CATALOGUE[name]
    gpus = ["gfx942"] if entry.get("one_gpu") else ["gfx942", "gfx950"]
    tables = "".join(f'[components."{each}"]\n' for each in [name, *entry.get("needs", [])])
    source = entry.get("git") or entry["url"].replace("@REF@", entry.get("ref", ""))
    if "requirements_file" in entry:
        # Only `lock` reads that file, so the entry needs a source that can be reached.
        repository = git_server.repository(name, {entry["requirements_file"]: "torch\n"})
        repository.tag("v1.0")
        for line in entry.get("build_requires", []):
            stack.general.add(*stand_ins_for(line))
        source, top = repository.url, 'base.debian = "trixie"\nrocm.from = "amd-packages"'
        stack.write(["torch"], gpus=gpus, rest=f'{tables}git = "{source}"\nref = "v1.0"', top=top)
        stack.lock()
    else:
        head = f'schema = 1\nname = "a"\ngpus = {gpus}\nrocm.from = "amd-packages"\n'
        (tmp_path / "gfxstack.toml").write_text(head + tables)
    stage = gfxstack("render").stdout.split(f"AS build-{name}\n")[1].split("\nFROM ")[0]
    assert source in stage
    if targets := entry.get("targets"):
        assert f'export {targets["variable"]}="{targets["separator"].join(gpus)}"' in stage
    assert set(entry.get("traps", [])) <= set(tomllib.loads((ROOT / "data/known-bad.toml").read_text()))


@pytest.mark.parametrize(
    ("components", "complaint"),
    [
        ("flash-atention.ref = 'v2'", "did you mean 'flash-attention'?"),
        ("sglang-kernel.ref = 'v1'", "builds only for gfx942 and gfx950, not for gfx1100"),
        ("llama.cpp.ref = 'b1'", 'write components."llama.cpp"'),
        ("amd-anp.ref = 'v1'", "needs the component rccl"),
        ("cray-pe.ref = '1'", "is not built from source"),
        ("ucx.needs = ['openmpi']\nopenmpi.ref = 'v4'", "ucx needs openmpi needs ucx"),
        ("rccl = { git = 'https://a.test/a', path = 'a' }", "exactly one of path, git and url"),
        ("rccl.ref = '--upload-pack=x'", "cannot be"),
        ("rccl.subdirectory = '../x'", "cannot be"),
        ("a = { path = '.', script = 'x', ref = 'v1' }", "ref has no effect without git"),
    ],
)
def test_mistakes_are_named_with_their_line(stack, components, complaint):
    stack.write([], rest="[components]\n" + components)
    message = stack.gfxstack.refusal("render")
    assert message.startswith("error: gfxstack.toml:11: ") and complaint in message


def test_a_zip_archives_metadata_is_read(stack, serve):
    project = python_project("zipped", "2.0", ["requests"])
    archive = packages.zipped({f"zipped-2.0/{name}": text for name, text in project.items()})
    server = serve(lambda exchange: exchange.reply(200, archive))
    stack.write([], rest=f"[components.zipped]\nurl = '{server.url}/main.zip'\nbuild = 'wheel'")
    assert list(stack.lock()) == ["requests"]
    assert pins_of(stack, "zipped")["version"] == "2.0"
