"""The self-test's payload on a stand-in run time, and lines as nodes would print them."""

import json

import pytest
from program import ROOT, tool

GB = 10**9


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    """payload/ compiled for the CPU. tests/selftest/stand_in tells how to inject faults."""
    program = tmp_path_factory.mktemp("stand-in") / "gfxstack-selftest"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-fsanitize=address", "-fuse-ld=lld"]
    source = ["-I", ROOT / "tests/selftest/stand_in", "-x", "c++", ROOT / "payload/selftest.hip"]
    tool("clang++-19", *flags, *source, "-o", program)
    return program


def copies_of(gpus):
    places = [f"gpu{index}" for index in range(gpus)]
    pairs = [(one, other) for one in ["host", *places] for other in ["host", *places] if (one, other) != ("host",) * 2]
    return [f"{one}-to-{other}/{method}" for one, other in pairs for method in ("dma", "kernel")]


def line(node, gpus=2, speed=50 * GB, rates=None, failures=(), model="MI300X", **keys):
    result = {"schema": 1, "kind": "selftest", "node": node, "size": 4096, "rounds": 20, "peers": "all", **keys}
    result["gpus"] = [{"name": model, "target": "gfx942:sramecc+:xnack-"}] * gpus
    result["failures"] = [dict(zip(("kind", "test", "message"), failure, strict=True)) for failure in failures]
    result["bytes_per_second"] = dict.fromkeys(copies_of(gpus), speed) | (rates or {})
    return json.dumps(result, separators=(",", ":")) + "\n"


def report(gfxstack, text, *flags, **options):
    stdin = text.encode(errors="surrogateescape")
    return json.loads(gfxstack("selftest", "report", "-", "--format", "json", *flags, stdin=stdin, **options).stdout)


def verdicts(document):
    """Each status that some node has, with those nodes."""
    return {status: group["host_list"] for status, group in document["summary"].items() if group["count"]}


def said(document):
    return [f"{each['severity']}[{each['rule']}]: {each['message']}" for each in document["findings"]]
