"""Runs gfxstack, and the tools that tests compare it with."""

import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import schemas

ROOT = Path(__file__).resolve().parents[3]
SHARED = ROOT.parent / "shared"
EXECUTABLE = (ROOT / os.environ.get("GFXSTACK", "build/release/gfxstack")).resolve()
# Downloads and base images that outlive a run.
DEV_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gfxstack-dev"
# A sanitizer's own status would be 1, which means "findings".
SANITIZER_STATUS = 99


def require(*programs):
    """Skips the test, visibly, unless all of them are on PATH."""
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def tool(*argv, **options):
    """Runs a program that must succeed, and returns its output."""
    require(str(argv[0]))
    result = subprocess.run([str(word) for word in argv], capture_output=True, check=False, **options)
    assert result.returncode == 0, f"{argv}: {result.stderr.decode(errors='replace')}"
    return result.stdout.decode(errors="surrogateescape")


def with_files_up_to(size):
    """A `preexec_fn` that stands in for a full disk: writing more to one file fails."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return limit


def as_in_a_terminal():
    """A `preexec_fn` that lets SIGINT arrive. A shell has its background jobs ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Program:
    def __init__(self, folder, cache):
        self.folder = folder
        self.environment = {
            **os.environ,
            "XDG_CACHE_HOME": str(cache),
            "HF_HUB_OFFLINE": "1",  # a mistyped path must not reach the real hub
            "SLURM_JOB_NODELIST": "",  # the tests may themselves be a job
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "TSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
        }

    def __call__(self, *arguments, status=0, env=None, stdin=b"", timeout=1800):
        """Runs it and asserts the exit status; None accepts 0 and 1. Both outputs must be UTF-8."""
        result = subprocess.run(
            [EXECUTABLE, *arguments],
            cwd=self.folder,
            env={**self.environment, **(env or {})},
            input=stdin,
            timeout=timeout,
            capture_output=True,
            check=False,
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert result.returncode in ((0, 1) if status is None else (status,)), result.stdout + result.stderr
        schemas.enforce(arguments[0] if arguments else "", result.stdout)
        return result

    def check(self, *arguments, **options):
        """The JSON report of `check`."""
        options.setdefault("timeout", 300)
        return json.loads(self("check", *arguments, "--format", "json", **options).stdout)

    def slim(self, *arguments, gpu="gfx942", **options):
        """The JSON report of `slim`."""
        return json.loads(self("slim", *arguments, "--gpu", gpu, "--format", "json", **options).stdout)

    def fit(self, *arguments, gpu="mi300x", **options):
        """The JSON answer of `fit`, whatever its verdict."""
        options.setdefault("status", None)
        words = [*map(str, arguments), *(["--gpu", gpu] if gpu else [])]
        return json.loads(self("fit", *words, "--format", "json", **options).stdout)

    def refusal(self, *arguments, **options):
        """The message of a run that must end with status 2 and no result."""
        result = self(*arguments, status=2, **options)
        assert result.stdout == ""
        return result.stderr
