"""Real HIP run times for the tests of `gfxstack test`, and a program to run on them."""

import json
import shutil
import tempfile
from pathlib import Path

import debian
import hip
import images
import pytest
from bases import build_base
from program import DEV_CACHE, tool

SOURCE = Path(__file__).with_name("hip_app.hip")


def app(*targets, major=5, flags=()):
    """The bytes of hip_app.hip with code for these targets, linked to that major version of HIP."""
    arches = [f"--offload-arch={target}" for target in targets]
    argv = [hip.CLANG, "-x", "hip", "-nogpulib", "-nogpuinc", "-O1", "-fno-exceptions", "-fPIC", "-c", *arches, *flags]
    code = hip.made(argv, SOURCE.read_text())
    names = [line.split()[-1] for line in tool("llvm-nm-19", "--undefined-only", code).splitlines() if "hip" in line]
    functions = "".join(f"void {name}(void) {{}}\n" for name in names)
    stub = hip.made(["clang-19", "-x", "c", "-shared", "-fPIC", f"-Wl,-soname,libamdhip64.so.{major}"], functions)
    return hip.made(["clang-19", code, stub]).read_bytes()


def library(*targets, major=5, needs=(), **options):
    """The bytes of a library with one kernel, which needs HIP and these further libraries."""
    names = [f"libamdhip64.so.{major}", *needs]
    stubs = [hip.made(["clang-19", "-x", "c", "-shared", f"-Wl,-soname,{name}"], "") for name in names]
    return hip.link(hip.compile_hip(*targets, **options), flags=["-shared", "-lc", *stubs])


def plug_in(*targets):
    """The bytes of a library with one kernel, which leaves HIP to the program that opens it."""
    return hip.link(hip.compile_hip(*targets), flags=["-shared", "-lc"])


@debian.one_at_a_time("conda")
def from_conda(*packages):
    """The prefix of an environment of conda-forge's packages."""
    prefix = DEV_CACHE / "-".join(packages).replace("=", "-")
    if not (prefix / "ready").exists():
        try:
            tool("micromamba", "create", "-q", "--yes", "--prefix", prefix, "--channel", "conda-forge", *packages)
        except AssertionError as failure:
            pytest.skip(f"{packages} cannot be had: {failure}")
        (prefix / "ready").touch()
    return prefix


def debian_root(stack):
    try:
        return debian.installed(stack)
    except debian.Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture
def root_with():
    """A root of Debian with these further files, of which None removes one. Its other files are hard links."""
    folders = []

    def make(stack, files):
        source = debian_root(stack)
        folders.append(Path(tempfile.mkdtemp(dir=source.parent, prefix="copy-")))
        root = folders[-1] / "root"
        tool("cp", "--archive", "--link", source, root)
        for path, content in files.items():
            (file := root / path.lstrip("/")).unlink(missing_ok=True)
            if content is not None:
                images.write_tree(root, {path: content})
            if isinstance(content, bytes):
                file.chmod(0o755)
        return root

    yield make
    for folder in folders:
        shutil.rmtree(folder)


def base_from_root(engine, stack, name):
    """Makes the image `name` from that root of Debian, unless an earlier run has, and returns the name."""
    if not engine.has(name):
        with tempfile.TemporaryDirectory(dir=DEV_CACHE) as context:
            tool("tar", "-cf", f"{context}/root.tar", "--exclude=./dev/*", "-C", debian_root(stack), ".")
            build_base(engine, name, ["FROM scratch", "ADD root.tar /", "ENV PATH=/usr/local/bin:/usr/bin"], context)
    return name


@pytest.fixture(scope="session")
def hip_image(derived_base):
    """The name of an image with trixie's HIP and /app, which has code for gfx1100. Its user is not root."""
    made = {}

    def name_in(engine):
        base = base_from_root(engine, "hip5", "localhost/gfxstack-base-hip:5")
        if engine.name not in made:
            lines = ["COPY app /", "RUN chmod 755 /app", "USER 1234", 'ENTRYPOINT ["/app"]', 'CMD ["launch"]']
            made[engine.name] = derived_base(engine, base, lines, {"app": app("gfx1100")})
        return made[engine.name]

    return name_in


@pytest.fixture
def here(gfxstack, tmp_path):
    """Tests a command with no container, on conda-forge's HIP. ./app has code for gfx942 and gfx1100."""
    libraries = from_conda("hip-runtime-amd=6.3.3") / "lib"
    (tmp_path / "app").write_bytes(app("gfx942", "gfx1100", major=6))
    (tmp_path / "app").chmod(0o755)

    def run(*command, options="", gpu="gfx1100", **settings):
        arguments = ["--gpu", gpu, "--env", f"LD_LIBRARY_PATH={libraries}", *options.split(), "--", *command]
        return Tested(gfxstack, *arguments, **settings)

    return run


class Tested:
    """The JSON report of one `gfxstack test`, with the command's output as `lines`."""

    __test__ = False

    def __init__(self, gfxstack, *arguments, status=0, env=None):
        words = [str(word) for word in arguments]
        result = gfxstack("test", "--format", "json", *words, status=status, env=env, timeout=900)
        self.report = json.loads(result.stdout)
        self.lines = result.stderr.splitlines()
        self.gpu = self.report["gpus"][0]
        self.results = [gpu["result"] for gpu in self.report["gpus"]]
        self.findings = [each for each in self.report["findings"] if each["severity"] != "note"]
        self.rules = [each["rule"] for each in self.findings]

    def printed(self, kind):
        """The fields of the program's lines of that kind."""
        return [line.split("|")[1:] for line in self.lines if line.startswith(f"{kind}|")]
