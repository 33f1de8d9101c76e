"""Images with Python, built by real engines from loopback indexes. ROCm's torch is a stand-in; no kernel is run."""

import json
import shutil
import tarfile

import pytest
import torch_wheels
from git_repositories import python_project
from indexes import sdist, wheel
from program import ROOT, require, tool
from python_stacks import GPUS
from reports import problems, verdicts
from specs import build

BUILDAH_AND_DOCKER = ["buildah", pytest.param("docker", marks=pytest.mark.slow)]
LIST = "python -c 'import importlib.metadata as m; print(*sorted(d.name.lower() for d in m.distributions()))'"


def built(stack, engine, *arguments, **options):
    result = build(stack.gfxstack, engine, "--format", "json", *arguments, **options)
    result.report = json.loads(result.stdout)
    return result


def assert_healthy(report, gpus=GPUS):
    # The HIP in these wheels is a stand-in, which cannot be started.
    assert [rule for rule in problems(report) if rule != "not-tested"] == []
    assert verdicts(report) == dict.fromkeys(gpus, "covered")
    assert report["size"]["dead_bytes"] < report["size"]["live_bytes"] / 100


def holds(archive, text):
    """Whether any layer or document of a docker-archive has the text."""
    with tarfile.open(archive) as tar:
        return any(text.encode() in tar.extractfile(member).read() for member in tar if member.isfile())


@pytest.mark.slow
@pytest.mark.parametrize("engine", BUILDAH_AND_DOCKER, indirect=True)
def test_one_resolution_one_install_and_no_login(stack, index, git_server, engine):
    login = ("builder", "s3cret-pass")
    private = index([sdist("inhouse", "1.0"), by_url := wheel("by-url", "1.0")], login=login)
    repository = git_server.repository("tool", python_project("tool", "1.0"), login=login)
    local = wheel("local", "1.0")
    (stack.folder / local.filename).write_bytes(local.bytes)
    packages = ["tuner", "torchvision", "inhouse", local.filename, f"tool @ git+{repository.url_with_login}"]
    packages.append("by-url @ " + private.url_of(by_url))
    stack.write(packages, f'extra_indexes = ["{private.url_with_login}"]')

    result = built(stack, engine, "--output", "image.tar")
    assert_healthy(result.report)
    installed = engine.shell(result.name, LIST).split()
    assert {"torch", "tuner", "inhouse", "local", "tool", "by-url"} <= set(installed)
    assert [name for name in installed if "triton" in name or "nvidia" in name or name == "pip"] == ["triton-rocm"]
    assert engine.shell(result.name, "python -c 'import torch, triton; print(torch.__version__)'") == "2.11.0+rocm7.2\n"
    assert engine.shell(result.name, "cat /usr/share/gfxstack/gfxstack.lock") == stack.text
    assert engine.shell(result.name, "command -v gcc git uv || true") == "/usr/bin/gcc\n"
    assert not holds(stack.folder / "image.tar", login[1])

    stack.rocm.requests.clear()
    assert built(stack, engine, "--locked").report["size"] == result.report["size"]
    assert stack.rocm.requests == []


@pytest.mark.slow
def test_a_changed_package_leaves_torchs_layer_and_a_changed_file_is_refused(stack, buildah):
    stack.write(["torch"])
    built(stack, buildah)
    stack.rocm.requests.clear()
    stack.general.add(wheel("late", "1.0"))
    stack.write(["torch", "late"])
    assert "stale" in stack.gfxstack.refusal("build", "--locked", "--engine", "buildah", env=buildah.environment)
    stack.lock()
    stack.general.add(wheel("late", "1.0", {"late.py": "tampered"}))
    assert "not the one that was locked" in build(stack.gfxstack, buildah, status=2).stderr
    stack.general.add(wheel("late", "1.0"))
    assert_healthy(built(stack, buildah).report)
    assert not [path for path in stack.rocm.requests if path.endswith(".whl")]


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["family", "multi-arch"])
def test_amd_wheels(stack, buildah, layout):
    gpus = {"family": ["gfx1151"], "multi-arch": ["gfx942", "gfx1151"]}[layout]
    stack.rocm.mount("/rocm/whl/gfx1151", torch_wheels.amd_family("gfx1151", ["gfx1151"]), unknown=403)
    stack.rocm.mount("/rocm/whl-multi-arch", torch_wheels.amd_multi_arch(["gfx942", "gfx1100", "gfx1151"]), unknown=403)
    version = {"family": 7.13, "multi-arch": 7.14}[layout]
    rocm = f'[rocm]\nfrom = "amd-wheels"\nversion = {version}\nmirror = "{stack.rocm.origin}"'
    stack.write(["torch", "torchvision", "tuner"], rest=rocm, gpus=gpus, torch_index="")
    result = built(stack, buildah)
    assert_healthy(result.report, gpus)
    assert [name for name in buildah.shell(result.name, LIST).split() if "triton" in name] == ["triton"]
    if layout == "family":
        return

    before = stack.text
    each = built(stack, buildah, "--each-gpu", "--output", "image.tar")
    assert [list(verdicts(report)) for report in each.report["images"]] == [["gfx942"], ["gfx1151"]]
    buildah.names += [each.name.replace("latest", gpu) for gpu in gpus]
    assert "gfx1151" not in buildah.shell(each.name.replace("latest", "gfx942"), LIST)
    assert sorted(path.name for path in stack.folder.glob("*.tar")) == ["image-gfx1151.tar", "image-gfx942.tar"]
    assert stack.text == before


@pytest.mark.slow
def test_a_component_builds_against_amds_development_wheels(stack, buildah):
    stack.rocm.mount("/rocm/whl/gfx1151", torch_wheels.amd_family("gfx1151", ["gfx1151"]))
    rest = f'[rocm]\nversion = 7.13\nmirror = "{stack.rocm.origin}"\n'
    rest += '[components.a]\npath = "a"\nscript = "realpath /opt/rocm > $PREFIX/share/root"'
    (stack.folder / "a").mkdir()
    stack.write(["torch"], rest=rest, gpus=["gfx1151"], torch_index="")
    result = built(stack, buildah)
    assert "_rocm_sdk_devel" in buildah.shell(result.name, "cat /usr/local/share/root")
    assert "devel" not in buildah.shell(result.name, LIST)
    assert "libamdhip64" in buildah.shell(result.name, "ldconfig -p")


@pytest.mark.slow
def test_a_base_that_has_torch_keeps_it(stack, buildah):
    stack.write(["torch<2.12"])
    base = built(stack, buildah).name
    stack.rocm.requests.clear()
    stack.write(["tuner"], top=f'base.image = "localhost/{base}"', torch_index="")
    result = built(stack, buildah)
    assert_healthy(result.report)
    assert buildah.shell(result.name, "python -c 'import tuner, torch; print(torch.__version__)'") == "2.11.0+rocm7.2\n"
    assert "torch = " not in stack.text and stack.rocm.requests == []


HOSTILE = "a \"b\" 'c' $HOME $(touch /owned) `id` \\ ; # <<EOF \\"


@pytest.mark.slow
@pytest.mark.parametrize("engine", BUILDAH_AND_DOCKER, indirect=True)
def test_the_images_keys(stack, engine):
    (stack.folder / "my tool").write_text("#!/bin/sh\necho mine\n")
    (stack.folder / "my tool").chmod(0o755)
    (stack.folder / "data").mkdir()
    (stack.folder / "data/one").write_text("1")
    text = json.dumps(HOSTILE)
    image = f"""[image]
        env = {{ ODD = {text}, SEARCH = "${{UNSET}}:/a:${{UNSET}}:${{VIRTUAL_ENV}}", LATER = "${{SEARCH}}/b" }}
        labels."org.example.odd" = {text}
        files = {{ "/usr/local/bin/mine" = "my tool", "/srv/my data" = "data" }}
        remove = ["*/site-packages/sympy"]
        user = "trainer"
        workdir = "/workspace"
        entrypoint = ["env", {text.replace("a ", "A=", 1)}]
        cmd = ["python"]
        run = ['''cat > /srv/made <<EOF\nFROM $LATER\nEOF''', "cd /srv; touch gone", "test ! -e gone; rm /srv/gone"]
        test = ["test $(id -un) = trainer", "touch /workspace/left-by-a-test"]
    """
    stack.write(["torch"], rest=image)
    result = built(stack, engine)
    assert_healthy(result.report)
    config = engine.config(result.name)
    variables = dict(each.split("=", 1) for each in config["Env"])
    assert [variables[name] for name in ("ODD", "SEARCH", "LATER")] == [HOSTILE, "/a:/opt/venv", "/a:/opt/venv/b"]
    assert config["Labels"]["org.example.odd"] == HOSTILE
    assert [config[key] for key in ("User", "WorkingDir", "Cmd")] == ["trainer", "/workspace", ["python"]]
    assert config["Entrypoint"] == ["env", HOSTILE.replace("a ", "A=", 1)]
    script = "mine; cat '/srv/my data/one' /srv/made; ls -A /workspace /owned /opt/venv/lib/*/*/sympy 2>&-; touch x"
    assert engine.shell(result.name, script) == "mine\n1FROM /a:/opt/venv/b\n/workspace:\n"

    stack.write(["torch"], rest="[image]\ntest = ['true', 'python -c \"import absent\"']")
    refused = built(stack, engine, status=1)
    assert problems(refused.report) == ["failed-test"]
    assert 'python -c "import absent"' in refused.report["findings"][0]["message"]
    assert "No module named 'absent'" in refused.report["findings"][0]["help"]
    assert not engine.has(refused.name)
    built(stack, engine, "--ignore", "failed-test")
    assert problems(built(stack, engine, status=1).report) == ["failed-test"]


@pytest.mark.slow
def test_an_unpinned_containerfile_builds_too(stack, buildah):
    stack.write(["torch<2.12", "torchvision", "cut-cross-entropy"])
    spec = stack.folder / "gfxstack.toml"
    spec.write_text(spec.read_text().replace(f'index = "{stack.general.url}"\n', ""))
    make_base = stack.gfxstack("render", "--output", "context").stdout.splitlines()[0]
    require("mmdebstrap")
    tool("sh", "-c", make_base, cwd=stack.folder)
    context, name = stack.folder / "context", buildah.new_name()
    certificates = "--secret=id=certificates,src=/etc/ssl/certs/ca-certificates.crt"
    buildah("build", "--isolation=chroot", certificates, "--file", context / "Containerfile", "--tag", name, context)
    assert [each for each in buildah.shell(name, LIST).split() if "triton" in each or "nvidia" in each] == [
        "triton-rocm"
    ]
    assert "+rocm7.2" in buildah.shell(name, "python -c 'import torch; print(torch.__version__)'")


@pytest.mark.slow
def test_a_conda_environment_with_wheels_on_top(stack, buildah):
    require("micromamba")
    stack.general.add(wheel("reader", "1.0", requires=["PyYAML", "torch"]))
    stack.write(["reader"], 'version = "3.12"', '[conda]\npackages = ["pyyaml"]\nexclude = ["tk"]')
    result = built(stack, buildah)
    assert_healthy(result.report)
    script = "python -c 'import sys, yaml, torch; print(sys.prefix, sys.version_info[1])'"
    script += "; ls /opt/conda/conda-meta/tk-* 2>&-; true"
    assert buildah.shell(result.name, script) == "/opt/conda 12\n"
    stack.lock()
    assert "pyyaml" in stack.pins["conda"] and "pyyaml" not in stack.pins["packages"]
    assert "://" not in json.dumps(stack.pins["conda"])
    before = stack.text
    stack.lock("--upgrade", "reader")
    assert stack.text == before


@pytest.mark.slow
def test_the_unsloth_example_with_the_real_unsloth(stack, buildah):
    """As written, but for what cannot be reached: its base, its git repositories and the ROCm index."""
    shutil.copytree(ROOT / "examples/unsloth", stack.folder, dirs_exist_ok=True)
    spec = stack.folder / "gfxstack.toml"
    rocm = stack.rocm.mount("/real/rocm7.2", torch_wheels.pytorch_org(GPUS, versions=("2.12.1", "2.15.0")))
    text = spec.read_text().split("[[check.ignore]]")[0]
    for old, new in {
        'base.image = "docker.io/rocm/dev-ubuntu-24.04:7.2.4"': 'base.debian = "trixie"',
        'version = "3.12"': f'torch_index = "{rocm.url}"',
        "python3.12-venv": "python3-venv",
        'ROCM_HOME = "/opt/rocm"': "",
        " @ git+https://github.com/unslothai/unsloth@main": "",
        " @ git+https://github.com/unslothai/unsloth-zoo@main": "",
        # The stand-in torch has nothing for it to import.
        "python -c 'import bitsandbytes'": "true",
    }.items():
        assert old in text
        text = text.replace(old, new)
    spec.write_text(text)
    # The stand-in rocBLAS has none of the functions that the real bitsandbytes calls.
    result = built(stack, buildah, "--gpu", ",".join(GPUS), "--ignore=undefined-symbol:bitsandbytes", timeout=3000)
    installed = buildah.shell(result.name, LIST).split()
    assert {"unsloth", "transformers", "bitsandbytes"} <= set(installed)
    assert [each for each in installed if "triton" in each or each.startswith(("nvidia", "cuda", "xformers"))] == [
        "triton-rocm"
    ]
    assert "2.12.1+rocm7.2" in buildah.shell(result.name, "python -c 'import torch; print(torch.__version__)'")
    assert result.report["size"]["dead_bytes"] < result.report["size"]["live_bytes"] / 100
    # Unsloth's studio calls hipcc, which the example's own base has and this one lacks.
    assert set(problems(result.report)) - {"not-tested"} == {"undefined-symbol", "run-time-compiler-tools"}
    assert verdicts(result.report) == dict.fromkeys(GPUS, "covered")
