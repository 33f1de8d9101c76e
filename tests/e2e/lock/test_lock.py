"""gfxstack lock with real uv. ROCm's torch is a stand-in, with real HIP code and the real dependency metadata."""

import json
import shutil
import tomllib

import images
import pytest
import stacks
import torch_wheels
from git_repositories import python_project
from indexes import sdist, wheel
from program import require, tool
from python_stacks import GPUS


def tritons(versions):
    return [name for name in versions if "triton" in name]


def test_the_newest_rocm_torch_wins_over_a_newer_cuda_one(stack):
    stack.write(["torch", "torchvision", "torchaudio", "requests"])
    versions = stack.lock()
    assert [versions[name] for name in ("torch", "torchvision")] == ["2.12.1+rocm7.2", "0.27.1+rocm7.2"]
    assert not [name for name in versions if name.startswith(("nvidia", "cuda"))]
    family = {name for name, entry in stack.pins["packages"].items() if entry.get("index") == "torch"}
    assert family == {"torch", "torchvision", "torchaudio", "triton-rocm"}
    assert versions["requests"] != "2.28.1", "the ROCm index's old copy"
    assert not [path for path in stack.rocm.requests if path.endswith(".whl")], "torch was downloaded"
    served = {each.sha256 for index in (stack.general, stack.rocm) for each in index.files.values()}
    assert all(entry["sha256"] and set(entry["sha256"]) <= served for entry in stack.pins["packages"].values())
    assert list(versions) == sorted(versions)


def test_a_package_that_caps_torch_and_asks_for_triton(stack):
    stack.write(["tuner"])
    versions = stack.lock()
    assert versions["torch"] == "2.11.0+rocm7.2"
    assert tritons(versions) == ["triton-rocm"]


def test_no_rocm_torch_that_fits_is_an_error_and_not_the_cuda_one(stack):
    stack.general.add(wheel("eager", "1.0", requires=["torch>=2.13"]))
    stack.write(["eager"])
    message = stack.gfxstack.refusal("lock")
    assert "have conflicting requirements" in message and "torch>=2.13" in message
    assert not (stack.folder / "gfxstack.lock").exists()


def test_a_stack_without_torch_never_asks_the_rocm_index(stack):
    stack.write(["requests"])
    assert list(stack.lock()) == ["requests"]
    assert stack.rocm.requests == []


def test_companions_on_amds_index_follow_torch(stack):
    amd = stack.rocm.mount("/rocm/whl/gfx1151", torch_wheels.amd_family("gfx1151", ["gfx1151"]), hashes=False)
    stack.write(
        ["torchvision", "torchaudio", "tuner"],
        gpus=["strix-halo"],
        top=f'rocm = {{ mirror = "{amd.origin}", version = 7.13 }}\nbase.debian = "trixie"',
        torch_index="",
    )
    versions = stack.lock()
    assert [versions[name].split("+")[0] for name in ("torch", "torchvision", "torchaudio")] == [
        "2.11.0",
        "0.26.0",
        "2.11.0",
    ]
    assert tritons(versions) == ["triton"] and "rocm" in versions["triton"]
    assert stack.pins["rocm"]["from"] == "amd-wheels"
    assert stack.pins["packages"]["torch"]["sha256"][0] in {each.sha256 for each in amd.files.values()}


@pytest.mark.parametrize(("version", "torch"), [("", "2.12.0+rocm7.14.0"), ("version = 7.13", "2.11.0+rocm7.13.0")])
def test_a_multi_arch_index_gives_one_release_and_only_our_gpus(stack, version, torch):
    wheels = torch_wheels.amd_multi_arch(["gfx942", "gfx1100", "gfx1151"])
    amd = stack.rocm.mount("/whl", wheels, unknown=403)
    stack.write(["torch", "torchvision"], rest=f'[rocm]\nfrom = "amd-wheels"\n{version}', torch_index=amd.url)
    versions = stack.lock()
    assert versions["torch"] == torch
    assert versions["torchvision"].split("+")[1] == torch.split("+")[1]
    assert {"amd-torch-device-gfx942", "amd-torchvision-device-gfx1100", "rocm-sdk-device-gfx1100"} <= set(versions)
    assert not [name for name in versions if "gfx1151" in name]

    stack.write(["torch"], gpus=["gfx950"], rest='[rocm]\nfrom = "amd-wheels"', torch_index=amd.url)
    assert "has no device wheels for gfx950" in stack.gfxstack.refusal("lock")


def test_a_lock_keeps_its_release_until_it_is_upgraded(stack):
    releases = {"10.1.0": ("2.12.0",), "10.2.0": ("2.15.0",)}
    amd = stack.rocm.mount("/rocm/whl-next", torch_wheels.amd_multi_arch(GPUS, releases))
    settings = {"rest": f'[rocm]\nmirror = "{amd.origin}"', "torch_index": ""}
    # No table knows what this package accepts, so the newest release is tried first.
    stack.general.add(wheel("choosy", "1.0", requires=["torch<2.13"]))
    stack.write(["torch", "choosy"], **settings)
    assert stack.lock()["torch"] == "2.12.0+rocm10.1.0"
    stack.write(["torch"], **settings)
    assert stack.lock()["torch"] == "2.12.0+rocm10.1.0"
    assert stack.lock("--upgrade", "rocm")["torch"] == "2.15.0+rocm10.2.0"


def test_a_flat_listing_serves_as_the_rocm_index(stack):
    flat = stack.rocm.mount("/manylinux/rocm-rel-7.2", torch_wheels.pytorch_org(GPUS), flat=True, metadata=False)
    stack.write(["tuner"], torch_index=flat.url)
    assert stack.lock()["torch"] == "2.11.0+rocm7.2"


def test_what_is_for_cuda_or_excluded_stays_out_unless_named(stack):
    stack.general.add(
        wheel("greedy", "1", requires=["nvidia-cublas", "nvidia-ml-py", "xformers", "extra-one", "requests"]),
        *(wheel(name, "1") for name in ("nvidia-cublas", "nvidia-ml-py", "xformers", "extra-one")),
    )
    stack.write(["greedy", "nvidia-ml-py"], 'exclude = ["Extra_*"]')
    assert list(stack.lock()) == ["greedy", "nvidia-ml-py", "requests"]


def test_bitsandbytes_has_a_floor_and_is_left_out_for_gfx906(stack):
    stack.general.add(wheel("bitsandbytes", "0.49.2"))
    stack.write(["bitsandbytes"])
    assert "bitsandbytes>=0.50.0" in stack.gfxstack.refusal("lock")
    stack.write(["bitsandbytes==0.49.2"])
    assert stack.lock() == {"bitsandbytes": "0.49.2"}
    stack.write(["bitsandbytes", "requests"], gpus=["gfx906"])
    assert list(stack.lock()) == ["requests"]
    assert "no bitsandbytes, for gfx906" in stack.result.stderr


def test_every_kind_of_requirement(stack, git_server):
    repository = git_server.repository("tool", python_project("tool", "2.0", extras={"more": ["more"]}))
    by_url, local = wheel("by-url", "3.0"), wheel("local", "4.0")
    files = stack.general.mount("/files", [by_url], flat=True, hashes=False)
    stack.general.add(sdist("more", "1.0"), *(wheel(name, v) for name in ("held", "forced") for v in ("1.0", "2.0")))
    stack.general.add(wheel("strict", "1.0", requires=["forced<2", "held"]))
    (stack.folder / "lists").mkdir()
    (stack.folder / "lists" / local.filename).write_bytes(local.bytes)
    (stack.folder / "lists/all.txt").write_bytes(
        b"\xef\xbb\xbf# mine\r\n-r part.txt\r\n-c held.txt\r\nstrict \\\r\n >=1  # why\r\n"
    )
    (stack.folder / "lists/part.txt").write_text(f"./{local.filename}")
    (stack.folder / "lists/held.txt").write_text("held==1.0")
    (stack.folder / "forced.txt").write_text("forced==2.0")
    packages = [f"tool[more] @ git+{repository.url}@main", f"by-url @ {files.url_of(by_url)}"]
    stack.write(packages, 'requirements = ["lists/all.txt"]\noverrides = ["forced.txt"]')
    versions = stack.lock()
    assert versions == {
        "by-url": "3.0",
        "forced": "2.0",
        "held": "1.0",
        "local": "4.0",
        "more": "1.0",
        "strict": "1.0",
        "tool": "2.0",
    }
    locked = stack.pins["packages"]
    assert (locked["tool"]["ref"], locked["tool"]["commit"]) == ("main", repository.head)
    assert (locked["by-url"]["sha256"], locked["local"]["sha256"]) == ([by_url.sha256], [local.sha256])
    assert locked["local"]["file"] == f"lists/{local.filename}"
    assert locked["more"]["source"]

    (stack.folder / "lists/held.txt").write_text("held==2.0")
    assert "stale" in stack.gfxstack.refusal("lock", "--locked")


def test_upgrade_moves_one_thing(stack, git_server):
    repository = git_server.repository("tool", python_project("tool", "1.0"))
    stack.general.add(wheel("one", "1.0"), wheel("two", "1.0"))
    packages = ["one", "two", f"tool @ git+{repository.url}@main"]
    stack.write(packages)
    stack.lock()
    stack.general.add(wheel("one", "2.0"), wheel("two", "2.0"))
    repository.commit(python_project("tool", "2.0"))
    stack.write([*packages, "requests"])
    assert set(stack.lock().values()) - {stack.pins["packages"]["requests"]["version"]} == {"1.0"}
    versions = stack.lock("--upgrade", "One")
    assert [versions[name] for name in ("one", "two", "tool")] == ["2.0", "1.0", "1.0"]
    assert stack.result.stdout == "one 1.0 -> 2.0\nwrote gfxstack.lock\n"
    assert [stack.lock("--upgrade", "tool")[name] for name in ("two", "tool")] == ["1.0", "2.0"]
    assert stack.lock("--upgrade-all")["two"] == "2.0"
    assert "did you mean 'requests'?" in stack.gfxstack.refusal("lock", "--upgrade", "reqests")


def test_a_dry_run_and_diff_say_what_an_upgrade_changes(stack):
    stack.general.add(wheel("one", "1.0"))
    stack.write(["one"])
    assert stack.gfxstack("lock", "--dry-run").stdout.endswith("would write gfxstack.lock\n")
    assert not (stack.folder / "gfxstack.lock").exists()
    stack.lock()
    (stack.folder / "before").write_text("\ufeff" + stack.text.replace("\n", "\r\n"))
    stack.general.add(wheel("one", "2.0"))
    assert stack.lock("--upgrade-all", "--dry-run")["one"] == "1.0"
    assert stack.result.stdout == "one 1.0 -> 2.0\nwould write gfxstack.lock\n"
    assert "pins: no change" in stack.gfxstack("diff", "before", "gfxstack.lock").stdout
    stack.lock("--upgrade-all")
    assert (
        "| changed | `one (python)` | `1.0 -> 2.0` |"
        in stack.gfxstack("diff", "before", "gfxstack.lock", "--format=markdown").stdout
    )
    (change,) = json.loads(stack.gfxstack("diff", "before", "gfxstack.lock", "--format=json").stdout)["packages"]
    assert (change["name"], change["old"], change["new"]) == ("one", ["1.0"], ["2.0"])
    assert "only be compared with another lock" in stack.gfxstack.refusal("diff", "before", ".")


def test_the_same_inputs_give_the_same_lock_and_containerfile(stack, tmp_path_factory):
    stack.write(["tuner", "torchvision"])
    stack.lock()
    first, rendered = stack.text, stack.gfxstack("render").stdout
    assert "unpinned: " not in rendered and "torch==2.11.0+rocm7.2 --hash=sha256:" in rendered
    stack.general.requests.clear()
    assert stack.gfxstack("lock").stdout == "gfxstack.lock is up to date\n"
    assert stack.general.requests == []

    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.copy(stack.folder / "gfxstack.toml", elsewhere)
    stack.gfxstack("lock", elsewhere, env={"XDG_CACHE_HOME": str(elsewhere), "UV_INDEX_STRATEGY": "unsafe-best-match"})
    assert (elsewhere / "gfxstack.lock").read_text() == first
    (elsewhere / "gfxstack.lock").write_bytes(b"\xef\xbb\xbf" + first.replace("\n", "\r\n").encode())
    assert stack.gfxstack("render", elsewhere, "--locked").stdout == rendered


def test_only_what_resolves_makes_a_lock_stale(stack):
    stack.write(["requests", "tuner"])
    assert "there is no lock" in stack.gfxstack.refusal("render", "--locked")
    stack.lock()
    stack.write(["tuner", "requests"], rest='[image]\nenv.A = "b"\n[system]\npackages = ["tree"]')
    stack.gfxstack("lock", "--locked")
    stack.gfxstack("render", "--locked", "--gpu", "gfx942")
    assert "other packages" in stack.gfxstack.refusal("render", "--locked", "--gpu", "gfx906")
    stack.write(["tuner"])
    for command in ("lock", "render"):
        assert "gfxstack.lock is stale: the spec has changed" in stack.gfxstack.refusal(command, "--locked")
    result = stack.gfxstack("render")
    assert "stale" in result.stderr and "# It is unpinned" in result.stdout


def test_one_lock_holds_all_variants_and_a_failure_leaves_it(stack):
    variants = '[variants]\nold.python.torch_range = "<2.12"\n'
    stack.write(["torch"], rest=variants)
    assert stack.lock()["torch"] == "2.12.1+rocm7.2"
    before = stack.text
    assert tomllib.loads(before)["variants"]["old"]["packages"]["torch"]["version"] == "2.11.0+rocm7.2"
    assert "torch==2.11.0+rocm7.2" in stack.gfxstack("render", "--variant", "old", "--locked").stdout
    assert "it has old" in stack.gfxstack.refusal("render", "--variant", "new")

    stack.write(["torch", "requests"], rest=variants + 'bad.python.packages = ["absent"]')
    assert "error: variant bad: " in stack.gfxstack.refusal("lock")
    assert stack.text == before
    assert sorted(path.name for path in stack.folder.iterdir()) == ["cache", "gfxstack.lock", "gfxstack.toml"]


@pytest.mark.parametrize("way", ["address", "variable", "netrc"])
def test_logins_reach_the_servers_and_nothing_else(stack, index, git_server, way):
    login = ("builder", "s3cret/+pass")
    private = index([wheel("inhouse", "1.0")], login=login)
    rocm = private.mount("/rocm", torch_wheels.pytorch_org(GPUS), login=login)
    repository = git_server.repository("tool", python_project("tool", "1.0"), login=login)
    user = {"address": "builder:s3cret%2F%2Bpass@", "variable": "builder:${TOKEN}@", "netrc": ""}[way]
    (stack.folder / ".netrc").write_text("machine 127.0.0.1 login builder password s3cret/+pass\n" * (way == "netrc"))
    stack.gfxstack.environment |= {"HOME": str(stack.folder), "NETRC": str(stack.folder / ".netrc")}
    private_url, rocm_url, git_url = (each.url.replace("://", "://" + user) for each in (private, rocm, repository))
    stack.write(
        ["inhouse", "torch", f"tool @ git+{git_url}"], f'extra_indexes = ["{private_url}"]', torch_index=rocm_url
    )
    if way == "variable":
        assert "need the variable TOKEN" in stack.gfxstack.refusal("lock")
    assert {"inhouse", "torch", "tool"} <= set(stack.lock(env={"TOKEN": login[1]}))
    written = stack.text + stack.result.stderr + stack.gfxstack("render").stdout
    (stack.folder / "gfxstack.lock").unlink()
    assert "s3cret" not in written + stack.gfxstack("render").stdout


def test_a_mirror_in_the_environment_is_used_and_not_recorded(stack):
    (stack.folder / "gfxstack.toml").write_text(
        'schema = 1\nname = "a"\ngpus = ["gfx942"]\nbase.debian = "trixie"\npython.packages = ["requests"]'
    )
    assert list(stack.lock(env={"PIP_INDEX_URL": stack.general.url})) == ["requests"]
    assert stack.general.requests and stack.general.origin not in stack.text


def push_base(stack, registry, files, name="base"):
    system = {"etc/os-release": b'ID=ubuntu\nVERSION_ID="24.04"\n', "usr/bin/apt-get": b""}
    layout = images.layout(stack.folder / "layout", system | files)
    images.convert(layout, f"docker://{registry}/{name}:1", "--dest-tls-verify=false")
    shutil.rmtree(stack.folder / "layout")
    return tool(
        "skopeo", "inspect", "--tls-verify=false", "--format={{.Digest}}", f"docker://{registry}/{name}:1"
    ).strip()


def test_the_base_is_pinned_until_it_is_upgraded(stack, registry):
    first = push_base(stack, registry, {"a": b"1"}, "moving")
    stack.write(["requests"], top=f'base.image = "{registry}/moving:1"')
    stack.lock()
    assert (stack.pins["base"]["distribution"], stack.pins["python"]["version"]) == ("ubuntu24.04", "3.12")
    second = push_base(stack, registry, {"a": b"2"}, "moving")
    stack.write(["tuner"], top=f'base.image = "{registry}/moving:1"')
    stack.lock()
    assert f"FROM {registry}/moving:1@{first} AS base" in stack.gfxstack("render").stdout
    stack.lock("--upgrade", "base")
    assert stack.pins["base"]["digest"] == second != first


def test_docker_may_know_the_base_by_the_digest_of_its_index(stack, registry):
    """Docker 29 does, with containerd's store. A script stands in for it."""
    layout = images.Layout(stack.folder / "layout")
    entry = layout.image([{"etc/os-release": b'ID=ubuntu\nVERSION_ID="24.04"\n', "usr/bin/apt-get": b""}])
    manifests = [entry | {"platform": {"os": "linux", "architecture": "amd64"}}]
    index = layout.blob(images.INDEX, {"schemaVersion": 2, "mediaType": images.INDEX, "manifests": manifests})
    layout.publish(latest=index)
    images.convert(layout, f"docker://{registry}/indexed:1", "--all", "--dest-tls-verify=false")
    docker = stack.folder / "bin/docker"
    docker.parent.mkdir()
    docker.write_text(f"#!/bin/sh\necho {index['digest']}\n")
    docker.chmod(0o755)
    stack.gfxstack.environment["PATH"] = f"{docker.parent}:{stack.gfxstack.environment['PATH']}"
    stack.write(["requests"], top=f'base.image = "{registry}/indexed:1"')
    stack.lock()
    assert stack.pins["base"]["digest"] == entry["digest"]


def test_what_the_base_has_is_a_constraint(stack, registry):
    environment = {"opt/venv/bin/python3.12": b"", "opt/venv/pyvenv.cfg": b"home = /usr/bin\n"}
    environment |= stacks.torch("2.7.1+git99ccf24", requires=["absent"]) | stacks.triton()
    environment |= stacks.wheel("requests", "2.0", requires=["socks; extra == 'proxy'"])
    push_base(stack, registry, environment)
    top = f'base.image = "{registry}/base:1"'
    stack.general.add(wheel("socks", "1.0"))
    stack.write(["tuner", "requests[proxy]"], top=top, torch_index="")
    assert list(stack.lock()) == ["socks", "tuner"]
    assert [stack.pins["python"][key] for key in ("prefix", "torch_from")] == ["/opt/venv", "base"]

    for packages, python, complaint in [
        (["requests>=2.1"], "", "have conflicting requirements"),
        (["torch>=2.9"], "", "have conflicting requirements"),
        (["torchaudio"], "", "the base has no ROCm build of it"),
        (["tuner"], 'version = "3.11"', "the base's environment in /opt/venv has 3.12"),
    ]:
        stack.general.add(wheel("torchaudio", "9.0"))
        stack.write(packages, python, top=top, torch_index="")
        assert complaint in stack.gfxstack.refusal("lock")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("schema = 1", "schema = 2", "a later one may have written"),
        ("[default.packages]", "<<<<<<< HEAD\n[default.packages]", "gfxstack.lock:"),
        ('requests = { version = "', 'requests = { version = "1\\nRUN x ', "line break"),
        ('sha256 = ["', 'sha256 = ["0 --pre ', "cannot be"),
        ('prefix = "/opt/venv"', 'prefix = "/opt/$(id)"', "cannot be"),
    ],
)
def test_a_damaged_lock_is_refused_and_kept(stack, old, new, complaint):
    stack.write(["requests"])
    stack.lock()
    damaged = stack.text.replace(old, new)
    (stack.folder / "gfxstack.lock").write_text(damaged)
    for command in ("lock", "render"):
        assert complaint in stack.gfxstack.refusal(command)
    assert stack.text == damaged


def test_without_uv(stack):
    require("env")
    stack.write(["requests"])
    assert "needs uv" in stack.gfxstack.refusal("lock", env={"PATH": "/nowhere"})


def test_a_program_that_is_only_for_cuda_is_refused_with_the_way_to_its_rocm_build(stack):
    stack.general.add(wheel("vllm", "0.36.0", requires=["torch==9.9"]), wheel("server", "1", requires=["sglang"]))
    stack.general.add(wheel("sglang", "1.0", requires=["nvidia-cublas"]), wheel("nvidia-cublas", "1"))
    stack.write(["torch", "vllm"])
    assert "wheels.vllm.ai/rocm" in stack.gfxstack.refusal("lock")
    stack.write(["server"])
    assert "sglang 1.0 is built only for CUDA" in stack.gfxstack.refusal("lock")
    stack.write(["server"], 'exclude = ["sglang"]')
    assert list(stack.lock()) == ["server"]


def test_a_compiled_package_is_not_stripped_of_the_cuda_libraries_that_it_requires(stack):
    compiled = wheel("kernels", "1", requires=["nvidia-cublas"], tag="py3-none-manylinux_2_28_x86_64")
    stack.general.add(compiled, wheel("nvidia-cublas", "1"))
    stack.write(["kernels"])
    assert "kernels 1 is compiled and requires nvidia-cublas" in stack.gfxstack.refusal("lock")
    stack.write(["kernels"], 'exclude = ["nvidia-*"]')
    assert list(stack.lock()) == ["kernels"]


def test_the_rocm_build_of_such_a_program_is_locked(stack, index):
    private = index([wheel("vllm", "0.33.0+rocm100")], path="/rocm")
    stack.write(["vllm"], f'extra_indexes = ["{private.url}"]')
    assert stack.lock() == {"vllm": "0.33.0+rocm100"}
