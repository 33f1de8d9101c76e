"""What scripts/package writes, in a Debian that has no compiler; and the two ways to install from a clone."""

import ctypes.util
import os
import random
import re
import shutil
import sys

import bases
import hip
import hosts
import images
import models
import packages
import pytest
from program import DEV_CACHE, EXECUTABLE, ROOT, require, tool
from registries import answer_from, make_certificate

USE = """
gfxstack check libops.so --gpu mi300x | grep -q covered
gfxstack lint Dockerfile | grep -q HSA_OVERRIDE
gfxstack gpus --sysroot host | grep -q gfx1100
gfxstack fit model --sysroot host | grep -q '^fits'
"""
PYTHON = "import gfxstack; print(gfxstack.Host(sysroot='host', environment={}).visible[0].target)"
# Not a plain chroot, in which an engine could make no user namespace.
ENTER = """
mount --bind "$1" "$1"; cd "$1"
mount -t proc proc proc; mount --rbind /dev dev; mount --rbind /sys sys
pivot_root . mnt; umount --lazy /mnt
exec chroot --userspec="$2:$2" / sh -ec "$3"
"""


@pytest.fixture(scope="module")
def dist():
    require("micromamba")
    tool(ROOT / "scripts/package")
    tool("sha256sum", "--check", "SHA256SUMS", cwd=ROOT / "dist")
    return {path.suffix: path for path in (ROOT / "dist").iterdir()}


def write_inputs(folder):
    models.folder(folder / "model", models.LLAMA_8B)
    hosts.make(folder / "host", "gfx1100")
    (folder / "libops.so").write_bytes(hip.library("gfx942"))
    (folder / "Dockerfile").write_text("FROM ubuntu:24.04\nENV HSA_OVERRIDE_GFX_VERSION=10.3.0\n")


def new_debian(root, dist, *installed):
    """Runs a script in a new root, as root or as an ordinary user. /home/user has the packages and some inputs."""
    if os.getuid() != 0:
        pytest.skip("changing the root needs root")
    home = root / "home/user"
    tool("tar", "-xf", bases.bootstrapped("bookworm", "mount", "python3-venv", *installed), "-C", root)
    write_inputs(home)
    for path in dist.values():
        shutil.copy(path, home)
    tool("chown", "-R", "1000:1000", home)
    root.chmod(0o755)
    (root / "dev").mkdir(exist_ok=True)
    assert not (root / "usr/bin/cc").exists()

    def run(script, user=1000):
        env = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/home/user"}
        return tool("unshare", "--mount", "sh", "-ec", ENTER, "-", root, user, f"cd; {script}", env=env)

    return run


@pytest.fixture
def debian(tmp_path, dist):
    return new_debian(tmp_path, dist)


@pytest.mark.slow
def test_the_tarball(debian):
    debian(f"mkdir 'a b' bin; tar -xf *.tar.gz -C 'a b'; ln -s ~/a*/*/bin/gfxstack bin; PATH=~/bin:$PATH{USE}")


@pytest.mark.slow
def test_the_deb(debian):
    debian(f"dpkg-deb --extract *.deb own; PATH=~/own/usr/bin:$PATH{USE}")
    assert debian("dpkg --install *.deb >&2; dpkg --verify gfxstack; ldconfig -p", user=0).count("gfxstack.so") == 4
    debian(USE)
    debian("dpkg --purge gfxstack; test ! -e /usr/lib/gfxstack", user=0)


@pytest.mark.slow
def test_the_wheel(debian):
    assert (
        debian(f'python3 -m venv v; . v/bin/activate; pip -q install --no-index *.whl{USE}python -c "{PYTHON}"')
        == "gfx1100\n"
    )


@pytest.mark.slow
def test_uvx(dist, tmp_path):
    uvx = ["uvx", "--offline", "--cache-dir", tmp_path, "--python", sys.executable, "--from", dist[".whl"]]
    assert tool(*uvx, "gfxstack", "--version") == tool(EXECUTABLE, "--version")


@pytest.fixture
def unpacked(dist, tmp_path):
    tool("tar", "-xf", dist[".gz"], "--strip-components=1", "-C", tmp_path)
    return tmp_path / "bin/gfxstack"


@pytest.mark.slow
def test_the_loader_of_glibc_2_28(unpacked, tmp_path):
    libraries = next(DEV_CACHE.glob("toolchain-*/*-linux-gnu/sysroot/lib64"))
    loader = [libraries / "ld-2.28.so", "--inhibit-cache", "--library-path", libraries, unpacked]
    loaded = tool(*loader, env={"LD_TRACE_LOADED_OBJECTS": "1"}).splitlines()
    assert [line for line in loaded if "=>" in line and str(libraries) not in line and str(tmp_path) not in line] == []
    write_inputs(tmp_path)
    assert "covered" in tool(*loader, "check", "libops.so", "--gpu", "mi300x", "--no-cache", cwd=tmp_path)
    assert [
        path for path in tmp_path.glob("[bl]i?/**/*") if path.is_file() and bytes(DEV_CACHE) in path.read_bytes()
    ] == []
    assert {"fmt", "libcurl", "openssl"} <= {p.parent.name for p in tmp_path.glob("share/doc/*/third*/*/licenses")}


@pytest.mark.slow
def test_no_bundled_library_is_under_the_gpl_and_lzo_is_still_read(unpacked, tmp_path):
    rows = (tmp_path / "share/doc/gfxstack/third-party/README.md").read_text().split("|---|")[-1]
    assert [
        row for row in rows.splitlines() if " GPL" in row and "GCC-exception" not in row and " OR " not in row
    ] == []
    assert list(tmp_path.glob("lib/gfxstack/liblzo*")) == []
    images.write_tree(
        root := tmp_path / "root", {"opt/libops.so": hip.library("gfx942"), "opt/big": EXECUTABLE.read_bytes()}
    )
    image = packages.squashfs(root, "-comp", "lzo")
    tool(unpacked, "slim", image, "--gpu=gfx942", "--no-cache", "--output=oci:out:1", cwd=tmp_path)
    tool("umoci", "unpack", "--rootless", "--image", "out:1", "bundle", cwd=tmp_path)
    tool("diff", "-r", root / "opt", tmp_path / "bundle/rootfs/opt")


def test_the_packages_lzo_decoder_agrees_with_lzo_and_survives_damage(tmp_path):
    if not (name := ctypes.util.find_library("lzo2")):
        pytest.skip("liblzo2 is not installed")
    tool(
        "g++",
        "-std=c++20",
        "-D_GLIBCXX_ASSERTIONS",
        "-shared",
        "-fPIC",
        ROOT / "scripts/packaging/lzo_decoder.cpp",
        "-o",
        tmp_path / "own.so",
    )
    real, own, randomness = ctypes.CDLL(name), ctypes.CDLL(str(tmp_path / "own.so")), random.Random(1)

    def call(function, data, room):
        output, size = ctypes.create_string_buffer(room), ctypes.c_size_t(room)
        status = function(
            data, ctypes.c_size_t(len(data)), output, ctypes.byref(size), ctypes.create_string_buffer(1 << 20)
        )
        return output.raw[: size.value] if status == 0 else None

    for plain in (b"", b"ab", bytes(70_000), randomness.randbytes(5000), EXECUTABLE.read_bytes()[-300_000:]):
        for compress in (real.lzo1x_1_compress, real.lzo1x_999_compress):
            packed = call(compress, plain, 2 * len(plain) + 100)
            assert call(own.lzo1x_decompress_safe, packed, len(plain)) == plain
            for _ in range(30):
                at = randomness.randrange(len(packed))
                damaged = packed[:at] + randomness.randbytes(1) + packed[at + randomness.choice([1, len(packed)]) :]
                assert call(own.lzo1x_decompress_safe, damaged, len(plain)) == call(
                    real.lzo1x_decompress_safe, damaged, len(plain)
                )


@pytest.mark.slow
def test_red_hats_certificates_are_found(debian, tmp_path, serve):
    layout = images.layout(tmp_path / "image", {"opt/libops.so": hip.library("gfx942")})
    server = serve(lambda exchange: answer_from(layout, exchange), make_certificate(tmp_path, "own", "IP:127.0.0.1"))
    debian("dpkg --install *.deb; rm -rf /etc/ssl/certs", user=0)
    assert "certificate" in debian(f"gfxstack check {server.image} 2>&1 || true")
    debian("install -Dm644 /own.crt /etc/pki/tls/certs/ca-bundle.crt", user=0)
    assert "covered" in debian(f"gfxstack check {server.image} --gpu mi300x")


@pytest.fixture(scope="module")
def installed_from_clone(tmp_path_factory):
    """What `pip install git+file://...` builds and installs. It uses this machine's libraries."""
    folder = tmp_path_factory.mktemp("clone")
    tool(sys.executable, "-m", "venv", folder / "v")
    tool(folder / "v/bin/pip", "install", f"git+file://{ROOT}")
    return folder / "v"


@pytest.mark.slow
def test_with_an_engine_added_an_ordinary_user_builds_checks_and_tests_the_demo(dist, installed_from_clone, tmp_path):
    engine = ["buildah", "runc", "uidmap", "slirp4netns", "ca-certificates", "mmdebstrap"]
    libraries = ["libarchive13", "libcurl4", "libfmt9", "libisal2", "libsquashfuse0", "libyaml-0-2"]
    debian = new_debian(tmp_path, dist, *engine, *libraries)
    shutil.copy("/etc/resolv.conf", tmp_path / "etc")
    shutil.copy("/etc/hosts", tmp_path / "etc")
    shutil.copytree(ROOT / "examples/saxpy", tmp_path / "home/user/saxpy")
    shutil.copytree(installed_from_clone, tmp_path / "home/user/clone", symlinks=True)
    debian("useradd --uid 1000 user; chown -R user saxpy; dpkg --install *.deb", user=0)
    debian("mkdir own; tar -xf *.tar.gz --strip-components=1 -C own; python3 -m venv v; v/bin/pip -q install *.whl")
    for prefix in ("/usr", "own", "v", "clone"):
        # This user's default, vfs, works too, but takes 30 GB.
        program = f"STORAGE_DRIVER=overlay {prefix}/bin/gfxstack"
        assert "covered" in debian(f"{program} build saxpy")
        assert "covered" in debian(f"{program} check saxpy:latest")
        assert debian(f"{program} test saxpy:latest --accept-status 1 -- saxpy").count("passed") == 2


@pytest.mark.slow
def test_pip_builds_from_a_clone(installed_from_clone, tmp_path):
    write_inputs(tmp_path)
    script = f'. {installed_from_clone}/bin/activate{USE}python -c "{PYTHON}"'
    assert tool("sh", "-ec", script, cwd=tmp_path, env={"PATH": os.defpath, "HOME": str(tmp_path)}) == "gfx1100\n"


def test_cmake_installs(tmp_path):
    tool("cmake", "--install", EXECUTABLE.parent, "--prefix", tmp_path)
    assert tool(tmp_path / "bin/gfxstack", "--version") == tool(EXECUTABLE, "--version")
    for name in ("man/man1/gfxstack-check.1", "zsh/site-functions/_gfxstack", "doc/gfxstack/docs/rules.md"):
        assert (tmp_path / "share" / name).stat().st_size > 0
    for page in (tmp_path / "share/doc").rglob("*.md"):
        for path in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
            assert (page.parent / path).exists(), (page.name, path)
        for path in re.findall(r"`(data/[\w-]+\.toml)`", page.read_text()):
            assert (tmp_path / "share/doc/gfxstack" / path).exists(), (page.name, path)
