"""Components from repositories and archives, and how they depend on each other. Real hipcc; no kernel is run."""

import gzip
import json
import tarfile
import uuid

import hip
import images
import pytest
from builders import files_in
from git_repositories import python_project
from indexes import wheel
from program import tool
from reports import only, problems, verdicts
from specs import GPUS, KERNEL, build, targets_in, write_spec

BUILDAH_AND_DOCKER = ["buildah", pytest.param("docker", marks=pytest.mark.slow)]
STAMP = "cat /proc/sys/kernel/random/uuid > $PREFIX/share/$(basename $PWD).stamp"

AUTOTOOLS = {
    "lib/configure.ac": "AC_INIT([fill], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
    "lib/Makefile.am": "bin_SCRIPTS = fill\nfill:\n\thipcc kernel.hip -o fill\n\ttest -e ../extern/marker\n",
    "lib/kernel.hip": "broken\n" + KERNEL,
}
PATCH = "--- a/lib/kernel.hip\n+++ b/lib/kernel.hip\n@@ -1,2 +1 @@\n-broken\n \n"


def report_of(result):
    return json.loads(result.stdout)


@pytest.mark.slow
def test_git_with_submodules_patches_and_autotools_and_an_archive(gfxstack, tmp_path, buildah, git_server, serve):
    repository = git_server.repository("fill", AUTOTOOLS)
    repository.add_submodule("extern", git_server.repository("extern", {"marker": ""}))
    archive = gzip.compress(images.tar({"tool-1/kernel.hip": KERNEL.encode()}))
    server = serve(lambda exchange: exchange.reply(200, archive))
    rest = f"""
        [components.fill]
        git = "{repository.url}"
        patches = ["mend.patch"]
        subdirectory = "lib"
        build = "autotools"
        debug = true
        [components.tool]
        url = "{server.url}/tool-1.tar.gz"
        gpus = ["gfx90a"]
        script = "hipcc kernel.hip -o $PREFIX/bin/tool; echo $JOBS $MAX_JOBS > $PREFIX/share/jobs"
        memory_per_job = 1024
    """
    write_spec(tmp_path, rest, {"mend.patch": PATCH})
    result = build(gfxstack, buildah, "--format", "json", "--output", "image.tar")
    assert targets_in(buildah, result.name, "/usr/local/bin/fill") == GPUS
    assert targets_in(buildah, result.name, "/usr/local/bin/tool") == ["gfx90a"]
    debug = "for each in fill tool; do grep -c .debug_info /usr/local/bin/$each | sed 's/[1-9].*/some/'; done"
    assert buildah.shell(result.name, f"{debug}; cat /usr/local/share/jobs").split() == ["some", "0", "1", "1"]
    for report in (report_of(result), gfxstack.check("image.tar")):
        assert (problems(report), verdicts(report)) == ([], dict.fromkeys(GPUS, "covered"))
        assert only(report, "narrow-component")["gpus"] == ["gfx1030"]


@pytest.mark.slow
@pytest.mark.parametrize("engine", BUILDAH_AND_DOCKER, indirect=True)
def test_a_new_ref_rebuilds_only_the_component_and_its_dependants(gfxstack, tmp_path, engine, git_server):
    library = git_server.repository("library", {"value.h": "1"})
    library.tag("v1")
    library.commit({"value.h": "2"})
    library.tag("v2")

    def stamps(ref):
        rest = f"""
            [components.user]
            path = "user"
            needs = ["library"]
            script = "cat $SOURCES/library/generated $LIBRARY_PREFIX/include/value.h > $PREFIX/share/seen; {STAMP}"
            [components.library]
            git = "{library.url}"
            ref = "{ref}"
            prefix = "/opt/library"
            script = "cp value.h generated; cp value.h $PREFIX/include; {STAMP}"
            [components.other]
            path = "other"
            script = "hipcc kernel.hip -o $PREFIX/bin/other; {STAMP}"
        """
        write_spec(tmp_path, rest, {"user/none": "", "other/kernel.hip": KERNEL})
        image = build(gfxstack, engine).name
        assert engine.shell(image, "cat /usr/local/share/seen; ls /src 2>&-; true") == ref[1] * 2
        return engine.shell(
            image, "cat /opt/library/share/*.stamp /usr/local/share/user.stamp /usr/local/share/other.stamp"
        ).split()

    assert [old == new for old, new in zip(stamps("v1"), stamps("v2"), strict=True)] == [False, False, True]


def test_a_wrong_target_stops_the_build_at_its_component(gfxstack, tmp_path, buildah):
    rest = """
        components.first = { path = "app", script = "hipcc --offload-arch=gfx90a kernel.hip -o $PREFIX/bin/first" }
        components.second = { path = "app", script = "echo SIX-HOURS; false" }
    """
    write_spec(tmp_path, rest, {"app/kernel.hip": KERNEL})
    result = build(gfxstack, buildah, "--format", "json", status=1)
    finding = only(report_of(result), "missing-gpu-code")
    assert (finding["package"], finding["gpus"]) == ("first", ["gfx1030"])
    assert "the component first failed its check" in result.stderr and "second" not in result.stderr
    assert targets_in(buildah, "gfxstack-refused", "/usr/local/bin/first") == ["gfx90a"]


def blobs_holding(archive, text):
    with tarfile.open(archive) as tar:
        return [each.name for each in tar if each.isfile() and text.encode() in tar.extractfile(each).read()]


PRIVATE = """
    [components.app]
    path = "."
    secrets = ["LICENCE_KEY"]
    build_files = { "/" = "private/site.tar", "/usr/local/etc/token" = "private/token" }
    script = '''
    test ! -e private/token
    cat /opt/site/secret.h /usr/local/etc/token <(echo $LICENCE_KEY) | sha256sum > $PREFIX/share/seen
    hipcc kernel.hip -o $PREFIX/bin/app
    '''
"""


def write_private_spec(folder, header="PRIVATE-HEADER"):
    write_spec(folder, PRIVATE, {"kernel.hip": KERNEL, "private/token": "PRIVATE-TOKEN"})
    (folder / "private/site.tar").write_bytes(images.tar({"opt/site/secret.h": header.encode()}))


@pytest.mark.slow
@pytest.mark.parametrize("engine", BUILDAH_AND_DOCKER, indirect=True)
def test_private_files_and_secrets_are_in_no_layer_and_no_history(gfxstack, tmp_path, engine):
    spec = tmp_path / "spec"
    secret = {"LICENCE_KEY": "PRIVATE-KEY"}
    for header in ("PRIVATE-HEADER", "PRIVATE-HEADER-2"):
        write_private_spec(spec, header)
        result = build(gfxstack, engine, "spec", "--output", "image.tar", env=secret)
        expected = tool("sha256sum", input=f"{header}PRIVATE-TOKENPRIVATE-KEY\n".encode())
        assert engine.shell(result.name, "cat /usr/local/share/seen") == expected
    assert blobs_holding(tmp_path / "image.tar", "PRIVATE-") == []
    assert "needs the secret LICENCE_KEY" in build(gfxstack, engine, "spec", status=2).stderr

    # The component's own stage, which a cache would hold.
    (spec / "gfxstack.toml").write_text(
        (spec / "gfxstack.toml").read_text().replace("hipcc", "hipcc --offload-arch=gfx906")
    )
    with open(spec / "gfxstack.toml", "a") as text:
        text.write('[components.later]\npath = "later"\nscript = "false"')
    (spec / "later").mkdir()
    build(gfxstack, engine, "spec", env=secret, status=1)
    assert engine.shell("gfxstack-refused", "grep -rls PRIVATE- /opt /usr/local /out /src /run /tmp /etc; true") == ""


@pytest.mark.slow
def test_a_library_replaces_rocms_in_later_stages_and_in_the_image(gfxstack, tmp_path, buildah):
    make = "echo 'extern \"C\" int mine() { return 42; }' | cat - kernel.hip | sed s/main/unused/ > mine.hip\n"
    make += "hipcc mine.hip -shared -fPIC -Wl,-soname,librocrand.so.1 -o $PREFIX/lib/librocrand.so.1"
    use = "echo 'extern \"C\" int mine(); int main() { return mine() - 42; }' > user.cpp\n"
    use += "g++ user.cpp -l:librocrand.so.1 -o $PREFIX/bin/user && $PREFIX/bin/user\n"
    use += "test -z \"$(find /usr/lib -name 'librocrand.so*')\""
    rest = f"""
        rocm.packages = ["librocrand1"]
        [components.mine]
        path = "app"
        prefix = "/opt/mine"
        replaces = ["librocrand"]
        script = '''{make}'''
        [components.user]
        path = "app"
        needs = ["mine"]
        script = '''{use}'''
    """
    write_spec(tmp_path, rest, {"app/kernel.hip": KERNEL})
    result = build(gfxstack, buildah, "--format", "json")
    assert (
        buildah.shell(result.name, "user && find / -xdev -name 'librocrand.so*'") == "/opt/mine/lib/librocrand.so.1\n"
    )
    assert report_of(result)["size"]["dead_bytes"] < 2_000_000, "Debian's librocrand is far larger"


def with_kernel(project):
    return project | {"kernel.hip": KERNEL}


@pytest.mark.slow
def test_wheels_are_built_with_their_needs_and_verified(stack, buildah, git_server):
    core = git_server.repository("core", with_kernel(python_project("core", "1.0", ["requests"])))
    kept = git_server.repository("kept", python_project("kept", "2.0", ["core"]))
    stack.general.add(wheel("only-for-building", "1.0"))
    components = f"""
        [components.core]
        git = "{core.url}"
        build = "wheel"
        build_requires = ["only-for-building"]
        prepare = "python -c 'import only_for_building'; hipcc -shared -fPIC kernel.hip -o src/core/libkernel.so"
        [components.kept]
        git = "{kept.url}"
        build = "wheel"
        needs = ["core"]
        prepare = "python -c 'import core, requests'"
        keep_source = "/workspace/kept"
    """
    stack.write([], rest=components, gpus=GPUS)
    result = build(stack.gfxstack, buildah, "--format", "json")
    assert (problems(report_of(result)), verdicts(report_of(result))) == ([], dict.fromkeys(GPUS, "covered"))
    script = "python -c 'import core, kept, requests; print(kept.__file__)'"
    script += "; ls -d /workspace/kept/.git /opt/venv/lib/*/*/only* 2>&-; true"
    assert buildah.shell(result.name, script) == "/workspace/kept/src/kept/__init__.py\n"

    stack.write(
        [],
        rest=components.replace("build_requires", 'metadata = { version = "1.1", requires = [] }\nbuild_requires'),
        gpus=GPUS,
    )
    message = only(report_of(build(stack.gfxstack, buildah, "--format", "json", status=1)), "unexpected-wheel")[
        "message"
    ]
    assert "it is core 1.0, but 1.1 was resolved" in message and "requires requests, but the image has none" in message


@pytest.mark.slow
def test_the_compilers_cache_outlives_a_build(gfxstack, tmp_path, buildah):
    def hits(comment):
        script = (
            f"# {comment}\\nccache -z >&2; g++ -c host.cpp; hipcc -c kernel.hip; hipcc kernel.o -o $PREFIX/bin/app\\n"
        )
        script += "ccache --print-stats | grep -E '^(direct|preprocessed)_cache_hit' | cut -f2 > $PREFIX/share/hits"
        files = {"app/kernel.hip": KERNEL, "app/host.cpp": "int host();"}
        write_spec(tmp_path, f'components.app = {{ path = "app", script = "{script}" }}', files)
        return sum(map(int, buildah.shell(build(gfxstack, buildah).name, "cat /usr/local/share/hits").split()))

    hits(uuid.uuid4())
    assert hits(uuid.uuid4()) == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["buildah", "docker"])
def test_private_files_and_secrets_are_in_no_exported_cache(
    gfxstack, tmp_path, empty_engine, served_base, registry, name
):
    script = "cat /opt/site/secret.h <(echo $KEY) | wc -c > $PREFIX/share/seen; cp ops.so $PREFIX/lib"
    rest = f"[components.app]\npath = 'app'\nscript = '{script}'\nsecrets = ['KEY']\n"
    rest += "build_files = { '/' = 'app/site.tar' }"
    write_spec(tmp_path, rest, {"app/public": "PUBLIC-"}, base=f'image = "{served_base}"')
    (tmp_path / "app/ops.so").write_bytes(hip.library(*GPUS))
    (tmp_path / "app/site.tar").write_bytes(images.tar({"opt/site/secret.h": b"PRIVATE-HEADER"}))
    cache = f"{registry}/private-{name}"
    build(gfxstack, empty_engine(name), "--cache-to", cache, env={"KEY": "PRIVATE-KEY"})
    files = list(files_in(cache))
    assert any(b"PUBLIC-" in data for _, data in files), "the component's stage was exported"
    assert [path for path, data in files if b"PRIVATE-" in data] == []
