"""Picks things out of a JSON report."""


def verdicts(report):
    return {gpu["target"]: gpu["verdict"] for gpu in report["gpus"]}


def binaries(report):
    return {binary["path"]: binary["targets"] for binary in report["binaries"]}


def problems(report):
    """The rules of the errors and warnings."""
    return [finding["rule"] for finding in report["findings"] if finding["severity"] != "note"]


def only(report, rule):
    """The one finding of that rule."""
    found = [finding for finding in report["findings"] if finding["rule"] == rule]
    assert len(found) == 1, report["findings"]
    return found[0]
