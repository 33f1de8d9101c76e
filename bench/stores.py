"""Measures `check` on images in Podman's store, for docs/performance.md. Run it through scripts/bench."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import debian
import inputs
from check import PROGRAM
from measure import once, quoted, row, side_by_side

NOBODY = 65534
IMAGES = 30


class Store:
    """A private store of Podman, of root or of a rootless user."""

    def __init__(self, folder: Path, is_rootless: bool) -> None:
        self.folder = folder
        (folder / "storage.conf").write_text(
            f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/store"\nrunroot = "{folder}/run"\n'
            f'rootless_storage_path = "{folder}/store"\n'
        )
        (folder / "containers.conf").write_text(
            '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\n'
            f'tmp_dir = "{folder}/tmp"\n'
        )
        settings = {
            "CONTAINERS_STORAGE_CONF": "storage.conf",
            "CONTAINERS_CONF": "containers.conf",
            "HOME": "home",
            "XDG_RUNTIME_DIR": "home",
            "XDG_CACHE_HOME": "home/cache",
            "TMPDIR": "home",
        }
        self.prefix = ["env", f"--chdir={folder}", *(f"{name}={folder}/{path}" for name, path in settings.items())]
        (folder / "home").mkdir()
        shutil.copy(PROGRAM, folder)
        shutil.copytree(inputs.rocm7(), folder / "layout", ignore=shutil.ignore_patterns("blobs"))
        shutil.copytree(inputs.rocm7() / "blobs", folder / "layout/blobs", copy_function=os.link)
        if is_rootless:
            self._become_rootless()

    def _become_rootless(self) -> None:
        """The user gets subordinate ids in a mount namespace of each command, so the machine's /etc is not changed."""
        (self.folder / "etc").mkdir()
        for name in ("subuid", "subgid"):
            (self.folder / "etc" / name).write_text("nobody:200000:65536\n")
        for path in (self.folder, self.folder / "home"):
            os.chown(path, NOBODY, NOBODY)
        mount = f'mount -t overlay -o lowerdir={self.folder}/etc:/etc none /etc && exec "$@"'
        become = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        self.prefix = ["unshare", "--mount", "sh", "-c", mount, "sh", *become, *self.prefix]

    def command(self, *words: str | Path) -> str:
        return quoted(*self.prefix, *words)

    def run(self, *words: str | Path) -> str:
        return debian.output_of(*self.prefix, *words)

    def load(self, tag: str, name: str) -> None:
        self.run("podman", "tag", self.run("podman", "pull", "--quiet", f"oci:layout:{tag}").strip(), name)

    def check(self, *words: str | Path) -> str:
        return self.command("./gfxstack", "check", "--gpu=gfx90a,gfx1100", *words)

    def forget(self) -> None:
        shutil.rmtree(self.folder / "home/cache", ignore_errors=True)

    def report(self, image: str) -> dict[str, object]:
        """Without what names the source, and without the layers' digests, which an engine has for other bytes."""
        once(self.check(image, "--no-cache", "--format=json", "--output=home/report.json"))
        report = json.loads((self.folder / "home/report.json").read_text())
        for layer in report["size"]["layers"]:
            del layer["digest"]
        return {key: value for key, value in report.items() if key not in ("artifact", "scan")}


@contextlib.contextmanager
def private_store(is_rootless: bool) -> Iterator[Store]:
    """Yields a store that has Debian's ROCm 7 as `rocm7`."""
    # An ordinary user must be able to reach it, and hard links need the cache's file system.
    with tempfile.TemporaryDirectory(dir="/var/tmp", prefix="gfxstack-") as folder:
        store = Store(Path(folder), is_rootless)
        try:
            store.load("latest", "rocm7")
            yield store
        finally:
            store.run("podman", "system", "migrate")  # ends the process that holds a rootless user's namespace
            subprocess.run(["umount", f"{folder}/store/overlay"], capture_output=True, check=False)


def in_place(store: Store, user: str) -> None:
    root = quoted(PROGRAM, "check", debian.installed("rocm7"), "--gpu=gfx90a,gfx1100")
    folder, stored = side_by_side(root, store.check("rocm7", "--no-cache"))
    ratio = stored.seconds / folder.seconds
    measured = f"{ratio:.2f} times ({stored.seconds:.1f} s and {folder.seconds:.1f} s)"
    row(f"cold, {user}, against the same files in a folder", measured, "at most 1.5", ratio <= 1.5)
    is_same = store.report("rocm7") == store.report("oci:layout:latest")
    row(
        f"the report, {user}, against that of the gzipped layers",
        "the same" if is_same else "another",
        "the same",
        is_same,
    )


def fleet(store: Store) -> None:
    """Each image adds a layer with MIOpen's library under a name of its own."""
    library = max(debian.installed("rocm7").glob("usr/lib/*/libMIOpen.so.*"), key=lambda path: path.lstat().st_size)
    shutil.copy(library, store.folder / "library")
    names = [f"app{number}" for number in range(IMAGES)]
    for name in names:
        # `podman build` would compare all of the base's files for each image, which takes minutes in all.
        store.run("umoci", "insert", "--image=layout:latest", f"--tag={name}", "library", f"/opt/{name}/lib{name}.so")
        store.load(name, name)
    own_layers = store.check(*(["library"] * IMAGES))
    everything = store.check("--each", *names)
    cold, warm, base, own = side_by_side(
        everything, everything, store.check("rocm7", "--no-cache"), own_layers, before=store.forget
    )
    ratio = cold.seconds / (base.seconds + own.seconds)
    measured = f"{ratio:.2f} times ({cold.seconds:.1f} s, and {base.seconds:.1f} s plus {own.seconds:.1f} s)"
    row(f"{IMAGES} images on one base, against the base plus their own files", measured, "at most 1.5", ratio <= 1.5)
    row("those images a second time", f"{warm.seconds:.1f} s", "under 2", warm.seconds < 2)


if __name__ == "__main__":
    print("| `check` in Podman's store | measured | target |\n|---|---|---|")
    with private_store(is_rootless=False) as of_root:
        in_place(of_root, "as root")
        fleet(of_root)
    with private_store(is_rootless=True) as of_user:
        in_place(of_user, "rootless")
