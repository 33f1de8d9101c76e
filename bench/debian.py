"""Real ROCm from any Debian suite, without touching the machine's own apt state. The slow tests use this too."""

import contextlib
import fcntl
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gfxstack-dev"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# Name: suites, and the libraries with some of their test packages.
STACKS = {
    "rocm5": (
        ["trixie"],
        "librocblas0 librocsolver0 librocrand1 librocfft0 librccl1 libhipblas0 librocrand1-tests librocfft0-tests "
        "librocblas0-tests",
    ),
    "hip5.2": (["bookworm"], "libamdhip64-5"),
    "hip5": (["trixie"], "libamdhip64-5 rocminfo"),
    "hip6": (["sid"], "libamdhip64-6"),
    "hip7": (["sid", "experimental"], "libamdhip64-7 rocminfo amd-smi rocm-smi"),
    "llama": (["sid"], "llama.cpp-tools libggml0-backend-hip"),
    "run-time-compilers": (
        ["sid", "experimental"],
        "hipcc libamdhip64-dev libhipcub-dev libmiopen1 librocfft0 librocprim-dev librocthrust-dev libroctx64-4 "
        "python3-numpy",
    ),
    "gpu-tools": (["sid", "experimental"], "amd-smi rocm-smi rocminfo"),
    "unsloth": (["trixie"], "librocrand1 python3-venv"),
    "rocm7": (
        ["sid", "experimental"],
        "librocblas5 librocsolver0 librocsparse1 librocrand1 librocfft0 librccl1 libhipblaslt1 libmiopen1 "
        "libhipsparselt0 librocrand1-tests librocfft0-tests",
    ),
}


class Unavailable(Exception):
    """This machine has no Debian mirror, or the mirror no longer has the package."""


@contextlib.contextmanager
def one_at_a_time(name: str) -> Iterator[None]:
    """For whatever fills a part of the cache in place, since test runs go side by side."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def output_of(*argv: str | Path, cwd: Path | None = None) -> str:
    result = subprocess.run(argv, cwd=cwd, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise Unavailable(f"{argv[0]}: {result.stderr.strip()[-600:]}")
    return result.stdout


def sources(suites: list[str]) -> list[str]:
    targets = output_of("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not targets:
        raise Unavailable("this machine's apt has no Debian mirror")
    return [f"deb [signed-by={KEYRING}] {targets[0]} {suite} main" for suite in suites]


def updated_apt(state: Path, source: str) -> list[str]:
    """The command line of an apt-get that knows only that source, and keeps its lists in `state`."""
    for folder in (state / "lists/partial", state / "parts"):
        folder.mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text(source + "\n")
    (state / "status").touch()
    settings = {
        "Dir::Etc::sourcelist": state / "sources.list",
        "Dir::Etc::sourceparts": state / "parts",
        "Dir::State::lists": state / "lists",
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
    }
    apt = ["apt-get", *(f"--option={name}={value}" for name, value in settings.items())]
    output_of(*apt, "update")
    return apt


@one_at_a_time("apt")
def download(suite: str, package: str, version: str | None = None) -> Path:
    """The path of that very .deb, or of the one that the suite had when it was first asked."""
    path = CACHE / "debs" / f"{package}_{version or suite}_amd64.deb"
    if path.exists():
        return path
    state = CACHE / "apt" / suite
    path.parent.mkdir(parents=True, exist_ok=True)
    wanted = f"{package}:amd64" + (f"={version}" if version else "")
    output_of(*updated_apt(state, sources([suite])[0]), "download", wanted, cwd=state)
    return next(state.glob(f"{package}_{version or '*'}_amd64.deb")).rename(path)


def upstream_source(suite: str, package: str, version: str) -> Path:
    """The path of the archive that the package's authors released."""
    state = CACHE / "apt" / f"{suite}-sources"
    path = state / f"{package}_{version}.orig.tar.gz"
    if not path.exists():
        apt = updated_apt(state, sources([suite])[0].replace("deb", "deb-src", 1))
        output_of(*apt, "source", "--download-only", "--tar-only", package, cwd=state)
    if not path.exists():
        raise Unavailable(f"{suite} no longer has {package} {version}")
    return path


@one_at_a_time("roots")
def installed(stack: str) -> Path:
    """A root file system with the stack installed by apt and dpkg. Making one needs root."""
    root = CACHE / "roots" / stack
    if root.exists():
        return root
    if os.geteuid() != 0:
        raise Unavailable("installing a root file system needs root")
    suites, packages = STACKS[stack]
    partial = root.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.parent.mkdir(parents=True, exist_ok=True)
    dates = [line for line in output_of("apt-config", "dump").splitlines() if line.startswith("Acquire::Check-")]
    install = f'APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get --yes -o DPkg::Chroot-Directory="$1" -t {suites[-1]} install'
    options = [f"--aptopt={line}" for line in dates] + [f"--customize-hook={install} {packages}"]
    output_of(
        "mmdebstrap", "--variant=apt", "--dpkgopt=force-unsafe-io", *options, suites[0], partial, *sources(suites)
    )
    if stack == "unsloth":
        _add_unsloth(partial)
    return partial.rename(root)


def _add_unsloth(root: Path) -> None:
    """As a careless recipe would: from the general Python index, which has only the CUDA build of torch."""
    output_of("chroot", root, "/usr/bin/python3", "-m", "venv", "--without-pip", "/opt/venv")
    (site,) = root.glob("opt/venv/lib/python3*/site-packages")
    python = site.parent.name.removeprefix("python")
    output_of("uv", "--no-cache", "pip", "install", "--python-version", python, "--target", site, "unsloth")
