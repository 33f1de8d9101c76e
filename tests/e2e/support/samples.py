"""Small images for the tests of reports."""

import hip
import images
import stacks

HOSTILE_NAMES = [
    "<script>alert(1)<\\script>.so",
    '"><img src=x onerror=alert(1)>.so',
    "<!--&amp; '.so",
    "a b#c?d%41:{0}[x](y).so",
    "\x1b[2Jclear\nnext\u202e.so",
    "caf\u00e9-\udcff.so",
    "w" * 200 + ".so",
]


def python_package(name, version, **libraries):
    """The files of an installed distribution. Each keyword is a library, with the targets that it has."""
    files = {f"{name}/lib{library}.so": hip.library(*targets.split()) for library, targets in libraries.items()}
    info = f"{name}-{version}.dist-info"
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in files).encode()
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".encode()
    return {f"site/{path}": content for path, content in files.items()}


def programs(**targets):
    """Files under /opt that no package owns."""
    return {f"opt/{name}": hip.library(*listed.split()) for name, listed in targets.items()}


def image(gfxstack, name, *layers, **settings):
    """Writes an image into the test's folder, and returns the name by which the program finds it."""
    images.layout(gfxstack.folder / name, *layers, **settings)
    return name


def hostile_image(gfxstack):
    files = {f"opt/{name}": hip.library("gfx906") for name in HOSTILE_NAMES}
    return image(gfxstack, "<i>mage: 1", files, steps=["/bin/sh -c echo </code><svg onload=alert(1)>"])


def save_report(gfxstack, name, *arguments):
    gfxstack("check", *arguments, "--format", "json", "--output", name, status=None)
    return name


def unloadable(*missing):
    """A root whose one library has code for gfx942, and needs libraries that are not there."""
    return stacks.base() | stacks.wheel("ops", "1", {"ops/_C.so": stacks.elf(needs=missing, gpus=["gfx942"])})
