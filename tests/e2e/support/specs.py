"""Specs and sources for the tests of init, render and build."""

import re
import shutil
import tarfile

import hip
from program import ROOT, require

EXAMPLE = ROOT / "examples/saxpy"
GPUS = ["gfx1030", "gfx90a"]

KERNEL = """
#include <hip/hip_runtime.h>
__global__ void fill(int* value) { *value = 1; }
int main(int count, char**) {
  if (count > 1) fill<<<1, 1>>>(nullptr);
}
"""


def write_spec(folder, rest="", files=None, base='debian = "trixie"'):
    """A spec for GPUS that ends with `rest`, and the files that it builds."""
    header = f'schema = 1\nname = "test"\ngpus = ["gfx90a", "gfx1030"]\nbase.{base}\n'
    for name, text in {"gfxstack.toml": header + rest, **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_script_spec(folder, script, keys="", **options):
    """A spec whose one component, app, runs the script beside kernel.hip."""
    rest = f"[components.app]\npath = 'app'\n{keys}\nscript = '''\n{script}\n'''\n"
    write_spec(folder, rest, {"app/kernel.hip": KERNEL}, **options)


def write_prebuilt_spec(folder, base, rest="", targets=GPUS):
    """A spec that needs no compiler: it installs a finished library, and a random /usr/local/share/stamp."""
    script = "install -D ops.so $PREFIX/lib/libops.so; install -Dm644 /proc/sys/kernel/random/uuid $PREFIX/share/stamp"
    rest = f"rocm.from = 'base'\n{rest}\n[components.app]\npath = 'app'\nscript = '{script}'\n"
    write_spec(folder, rest, base=f'image = "{base}"')
    (folder / "app").mkdir(exist_ok=True)
    (folder / "app/ops.so").write_bytes(hip.library(*targets))


def copy_example(folder):
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)


def build(gfxstack, engine, *arguments, name=None, env=None, **options):
    """Runs `gfxstack build` on the engine. The result's `name` is the one that was asked for."""
    require("mmdebstrap")
    name = name or engine.new_name()
    environment = {**engine.environment, **(env or {})}
    result = gfxstack("build", *arguments, "--engine", engine.name, "--tag", name, env=environment, **options)
    result.name = name
    return result


def targets_in(engine, image, path):
    """The targets that a program's bundles name, found with grep and not with gfxstack."""
    entries = engine.shell(image, f"grep -aoE 'hipv4-amdgcn-amd-amdhsa--gfx[0-9a-f]+' {path}")
    return sorted(set(re.findall(r"gfx\w+", entries)))


def members(archive):
    with tarfile.open(archive) as tar:
        return tar.getnames()
