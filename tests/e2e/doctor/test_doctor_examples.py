"""Each rule of doctor has a host that triggers it and one that does not, which `gfxstack explain` shows."""

import json
import os
import subprocess

import hosts
import pytest
import samples
from program import EXECUTABLE

RULES = json.loads(subprocess.check_output([EXECUTABLE, "explain", "--format", "json"]))["rules"]


def rules_triggered_by(example, gfxstack, name):
    statements = [[*line.split(" ", 1), ""][:2] for line in example.splitlines()]
    given = dict(statements)
    root = gfxstack.folder / name
    if "wsl" in given:
        hosts.wsl(root)
    elif "no-driver" in given:
        hosts.without_driver(root)
    else:
        hosts.make(root, *(value for word, value in statements if word == "gpu"), driver=given.get("driver"))
    if given.keys() & {"user", "temporary-folder"} and os.geteuid() != 0:
        pytest.skip("only root can become another user or mount a folder")

    # The program is named by a descriptor, since another user may not reach its folder.
    argv = ["/proc/self/fd/0", "doctor", "--sysroot", ".", "--format", "json"]
    env = {"PATH": os.environ["PATH"], "ASAN_OPTIONS": "detect_leaks=0", "XDG_CACHE_HOME": str(root / "cache")}
    for word, value in statements:
        path, _, text = value.lstrip("/").partition(" ")
        if word == "env":
            env.update([value.split("=", 1)])
        elif word == "file":
            hosts.write(root, path, text)
        elif word == "without":
            (root / path).unlink()
        elif word == "mode":
            (root / path).chmod(int(text, 8))
        elif word == "rdma-adapter":
            hosts.adapter(root)
        elif word == "image":
            argv.append(gfxstack.folder / samples.image(gfxstack, f"{name}-image", samples.programs(app=value)))
        elif word == "docker":
            hosts.write(root, "bin/docker", f"#!/bin/sh\necho '{json.dumps({'OperatingSystem': value})}'").chmod(0o755)
            env["PATH"] = str(root / "bin")
            argv += ["--engine", "docker"]
        elif word == "user":
            argv[:0] = ["setpriv", f"--reuid={value}", f"--regid={value}", "--clear-groups"]
        elif word == "temporary-folder":
            script = f'mount -t tmpfs -o size={value} none /mnt && TMPDIR=/mnt "$@"'
            argv[:0] = ["unshare", "--mount", "sh", "-c", script, "sh"]
        else:
            assert word in {"gpu", "driver", "wsl", "no-driver"}
    with open(EXECUTABLE) as program:
        result = subprocess.run(argv, cwd=root, stdin=program, env=env, capture_output=True, text=True, check=False)
    if result.stderr.startswith("unshare:"):
        pytest.skip("this machine allows no private mount")
    return [finding["rule"] for finding in json.loads(result.stdout)["findings"] if finding["severity"] != "note"]


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule["bad_host"]], ids=lambda rule: rule["id"])
def test_the_bad_host_triggers_the_rule_and_the_good_one_nothing(gfxstack, rule):
    assert rules_triggered_by(rule["bad_host"], gfxstack, "bad") == [rule["id"]]
    assert rules_triggered_by(rule["good_host"], gfxstack, "good") == []
