"""Recipes for the tests of `lint`."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

DEV = "FROM rocm/dev-ubuntu-24.04:7.2.4"
SHORT_FORMS = {
    "@DEV": DEV,
    "@TORCH": "FROM rocm/pytorch:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.9.1",
    "@INDEX": "--index-url https://download.pytorch.org/whl/rocm7.2",
    "@APT": "deb https://repo.radeon.com/rocm/apt/7.2.4 noble main",
}


@dataclass
class Case:
    name: str
    draws: list
    text: str


def read_cases():
    text = Path(__file__).with_name("recipes.txt").read_text()
    for short, long in SHORT_FORMS.items():
        text = text.replace(short, long)
    pieces = re.split(r"^== (.*):(.*)\n", text, flags=re.MULTILINE)[1:]
    return [Case(pieces[i], sorted(pieces[i + 1].split()), pieces[i + 2]) for i in range(0, len(pieces), 3)]


CASES = read_cases()

TRICKY_SYNTAX = r"""# syntax=docker/dockerfile:1
# escape=\
ARG TAG="7.2.4"
from --platform=linux/amd64 rocm/dev-ubuntu-24.04:${TAG:-latest} as Base
run --mount=type=cache,target=/c --network=none f() { for a in {x,y} "$@"; do echo `basename $a` $((1 + 2)); done; }; \
    # gfxstack ignore=broken-shell
    case "${TAG%.*}" in (7.*|6) f a ;; *) while read -r l; do eval "$l"; done <<< $'a' ;; esac
COPY <<-A <<"B" /etc/
	a
	A
b
B
ENTRYPOINT ["sh", "-c", "a \"b\""]
"""

# As BuildKit writes steps, and then as Buildah and Docker's old builder do.
HISTORY = [
    "ENV PYTORCH_ROCM_ARCH=gfx942;gfx950",
    "ARG TE_BRANCH=51f74fa7c942",
    "RUN |1 TE_BRANCH=51f74fa7c942 /bin/sh -c pip install numpy>=2 # buildkit",
    "/bin/sh -c #(nop)  ENV PYTHONPATH=/workspace/aiter:",
    "|2 TE_COMMIT=261eda6ab09e RCCL_BRANCH=develop /bin/sh -c make && make install || true",
]


def lint(gfxstack, *arguments, status=None, **options):
    return json.loads(gfxstack("lint", *arguments, "--format", "json", status=status, **options).stdout)["findings"]


def lint_text(gfxstack, text, *arguments, **options):
    return lint(gfxstack, "-", *arguments, stdin=text if isinstance(text, bytes) else text.encode(), **options)


def lint_each(gfxstack, texts):
    """The findings of each text, from one run."""
    names = [f"recipe-{number}" for number in range(len(texts))]
    for name, text in zip(names, texts, strict=True):
        (gfxstack.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    findings = lint(gfxstack, *names)
    return [[finding for finding in findings if finding["paths"] == [name]] for name in names]


def drawn(findings):
    return sorted(f"{finding['rule']}/{finding['severity']}" for finding in findings if not finding["ignored"])
