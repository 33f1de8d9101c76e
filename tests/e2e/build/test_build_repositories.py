"""AMD's packages and further repositories, from loopback servers laid out as theirs. dnf and zypper are the real
programs on stand-in bases."""

import json

import pytest
from reports import verdicts
from repositories import Package
from specs import GPUS, build, write_spec

SLOW = [pytest.param(kind, marks=pytest.mark.slow) for kind in ("dnf", "zypper")]


@pytest.mark.parametrize("kind", ["debian", *SLOW])
@pytest.mark.parametrize(
    ("release", "keys", "prefix"),
    [
        ("7.2", 'packages = ["rocm-hip-libraries"]', "/opt/rocm-7.2.4/"),
        pytest.param("7.14", "", "/opt/rocm/core-7.14/", marks=pytest.mark.slow),
    ],
)
def test_amd_packages(gfxstack, tmp_path, buildah, base_image, amd_mirror, kind, release, keys, prefix):
    rest = f'[rocm]\nfrom = "amd-packages"\nversion = {release}\nmirror = "{amd_mirror.origin}"\n{keys}'
    write_spec(tmp_path, rest, base=f'image = "{base_image(buildah, kind)}"')
    result = build(gfxstack, buildah, "--format", "json")
    report = json.loads(result.stdout)
    assert verdicts(report) == dict.fromkeys(GPUS, "covered")
    assert report["binaries"] and all(binary["path"].startswith(prefix) for binary in report["binaries"])
    assert "librocrand" in buildah.shell(result.name, "ldconfig -p")
    if kind == "debian":
        assert buildah.shell(result.name, "command -v curl hipcc || true") == ""


@pytest.mark.slow
def test_a_component_gets_amds_compiler(gfxstack, tmp_path, buildah, amd_mirror):
    rest = f'[rocm]\nfrom = "amd-packages"\nversion = 7.2\nmirror = "{amd_mirror.origin}"\npackages = ["rocrand"]\n'
    write_spec(tmp_path, rest + '[components.a]\npath = "a"\nscript = "hipcc > $PREFIX/share/said"', {"a/x": ""})
    result = build(gfxstack, buildah)
    assert buildah.shell(result.name, "cat /usr/local/share/said; command -v hipcc || true") == "AMD's hipcc\n"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["debian", *SLOW])
def test_a_further_repository_needs_its_key(gfxstack, tmp_path, buildah, base_image, package_repository, kind):
    packages = [Package("site-fabric", files={"usr/share/fabric": b"here"})]
    if kind == "debian":
        repository = package_repository("deb", packages, login="site:s3cret-pass")
        name = "vendor.sources"
        text = f"Types: deb\nURIs: {repository.url}\nSuites: stable\nComponents: main\n"
        text += "Signed-By: /etc/apt/keyrings/vendor.asc\n"
    else:
        repository = package_repository("rpm", packages)
        name, text = "vendor.repo", f"[vendor]\nname=vendor\nbaseurl={repository.url}\nenabled=1\ngpgcheck=1\n"
    rest = f'[system]\nrepositories = ["{name}"]\nkeys = ["vendor.asc"]\npackages = ["site-fabric"]\n'
    rest += '[[check.ignore]]\nrule = "no-gpu-code"\nreason = "a test"'
    files = {name: text, "vendor.asc": repository.key, "netrc": "machine 127.0.0.1 login site password s3cret-pass"}
    write_spec(tmp_path, rest, files, base=f'image = "{base_image(buildah, kind)}"')
    login = {"NETRC": str(tmp_path / "netrc")}
    result = build(gfxstack, buildah, env=login)
    assert buildah.shell(result.name, "cat /usr/share/fabric; grep -rs s3cret /etc /run /root; true") == "here"

    (tmp_path / "vendor.asc").write_text(package_repository("deb", packages, signer="stranger").key)
    assert "installing the run-time packages failed" in build(gfxstack, buildah, env=login, status=2).stderr


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.list", "deb https://me:secret@host.test/apt stable main", "contains credentials"),
        ("a.repo", "[a]", "not a repository file of apt"),
    ],
)
def test_a_repository_file_that_cannot_be_used(gfxstack, tmp_path, name, text, complaint):
    write_spec(tmp_path, f'system.repositories = ["{name}"]', {name: text})
    assert complaint in gfxstack.refusal("render")
