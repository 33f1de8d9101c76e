"""libgfxstack as installed, from C and through the Python package."""

import dataclasses
import json
import os
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import gfxstack as package
import hosts
import pytest
from hosts import GIB, Gpu
from program import EXECUTABLE, ROOT, tool

LIBRARY = EXECUTABLE.with_name("libgfxstack.so.0")

CONSUMER = r"""
#include <gfxstack/gpus.h>
#include <stdio.h>

int main(int argc, char** argv) {
  const char* environment[] = {"HIP_VISIBLE_DEVICES=1,0", NULL};
  gfxstack_host* host = gfxstack_host_read(argv[argc - 1], environment);
  const gfxstack_gpu* gpu = gfxstack_visible_at(host, 0);
  char mask[2];
  size_t length = gfxstack_pick(host, 2, 0, mask, sizeof mask);
  printf("%s %lld %zu %s", gpu->target, (long long)(gpu->free_bytes >> 30), length, mask);
  if (gfxstack_gpu_at(host, 2) || gfxstack_gpu_at(NULL, 0) || gfxstack_free_bytes_now(host, NULL) != -1) return 1;
  gfxstack_host_free(host);
  return 0;
}
"""


@pytest.fixture(autouse=True)
def built_library(monkeypatch):
    monkeypatch.setenv("GFXSTACK_LIBRARY", str(LIBRARY))


def test_it_needs_only_the_run_times_and_exports_only_its_header():
    needed = set(re.findall(r"NEEDED.*\[(.+?)\.so", tool("readelf", "-d", LIBRARY)))
    assert "libc" in needed
    assert needed <= {"libc", "libm", "libstdc++", "libgcc_s", "ld-linux-x86-64", "ld-linux-aarch64"}
    exported = set(re.findall(r" [A-Za-z] (\w+)@", tool("nm", "-D", "--defined-only", LIBRARY))) - {"GFXSTACK_0"}
    assert exported == set(re.findall(r"(gfxstack_\w+)\(", (ROOT / "src/capi/include/gfxstack/gpus.h").read_text()))


@pytest.mark.parametrize("finder", ["pkg-config", "cmake"])
def test_a_c_program_builds_against_the_installed_library(tmp_path, finder):
    prefix = tmp_path / "prefix"
    tool("cmake", "--install", EXECUTABLE.parent, "--component", "library", "--prefix", prefix)
    (library_folder,) = {path.parent for path in prefix.rglob("libgfxstack.so")}
    env = {**os.environ, "PKG_CONFIG_PATH": f"{library_folder}/pkgconfig", "LD_LIBRARY_PATH": str(library_folder)}
    (tmp_path / "main.c").write_text(CONSUMER)
    if finder == "pkg-config":
        flags = tool("pkg-config", "--cflags", "--libs", "gfxstack", env=env).split()
        tool("cc", "-std=c99", "-Wall", "-Wpedantic", "-Werror", "main.c", "-o", "main", *flags, cwd=tmp_path)
    else:
        (tmp_path / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\nproject(main C)\nfind_package(gfxstack 0.1 REQUIRED)\n"
            "add_executable(main main.c)\ntarget_link_libraries(main gfxstack::gpus)\n"
        )
        tool("cmake", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", ".", cwd=tmp_path)
        tool("cmake", "--build", tmp_path)
    root = hosts.make(tmp_path / "host", "gfx90a", Gpu("gfx1100", used=4 * GIB))
    assert tool(tmp_path / "main", root, env=env) == "gfx1100 20 3 1"


def test_python_agrees_with_the_program(gfxstack, tmp_path):
    root = hosts.make(tmp_path / "host", Gpu(partitions=2, used=GIB), "gfx1151", Gpu(render=None), "gfx1031")
    env = {"ROCR_VISIBLE_DEVICES": "3,2,0", "HSA_OVERRIDE_GFX_VERSION_4": "10.3.0"}
    host = package.Host(sysroot=root, environment=env)
    listed = json.loads(gfxstack("gpus", "--sysroot", root, "--format=json", "--no-tools", env=env).stdout)["gpus"]
    for gpu, row in zip(host.gpus, listed, strict=True):
        fields = dataclasses.asdict(gpu)
        assert bool(fields.pop("hidden_message")) == bool(row["hidden"])
        assert fields == {key: row[key] for key in fields}
    assert [gpu.effective_target_id for gpu in host.visible] == ["gfx1030", "gfx1151", "gfx942:sramecc+:xnack-"]
    assert (host.failure, host.pick(), host.pick(2, 20 * GIB), host.pick(2, 70 * GIB)) == (None, "2", "1,2", None)


def test_python_follows_memory_and_variables_from_many_threads(tmp_path, monkeypatch):
    root = hosts.make(tmp_path / "host", "gfx90a", "gfx1100")
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "1")
    host = package.Host(sysroot=root)
    hosts.write(root, "sys/class/drm/renderD129/device/mem_info_vram_used", 5 * GIB)
    assert (host.visible[0].free_bytes, host.free_bytes_now(0)) == (24 * GIB, 19 * GIB)
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(
            lambda _: (package.Host(sysroot=root).visible[0].free_bytes, host.free_bytes_now(0)), range(200)
        )
    assert set(answers) == {(19 * GIB, 19 * GIB)}


def test_python_names_what_is_wrong(tmp_path):
    host = package.Host(sysroot=hosts.make(tmp_path / "host", "gfx90a", kfd=None))
    assert (host.failure, host.failure_message, host.visible) == ("kfd-missing", "/dev/kfd is missing", ())
    with pytest.raises(IndexError):
        host.free_bytes_now(0)
    with pytest.raises(TypeError):
        pickle.dumps(host)
    with pytest.raises(NotADirectoryError):
        package.Host(sysroot=tmp_path / "none")
