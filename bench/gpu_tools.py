"""AMD's real amd-smi and rocm_agent_enumerator, shown a stand-in sysfs. The slow tests use this too. Needs root."""

from pathlib import Path

import debian

# The mounts end with their namespace. There are no device files: amd-smi crashes on one that answers no ioctl.
ENTER = """
set -e
tools=$1 sysroot=$2; shift 2
mount --bind "$sysroot/sys" "$tools/sys"
mount -t proc proc "$tools/proc"
mount -t tmpfs none "$tools/dev"
mknod -m 666 "$tools/dev/null" c 1 3
mkdir -m 1777 "$tools/dev/shm"
exec chroot "$tools" "$@"
"""


def inside(sysroot: Path, *argv: str) -> list[str]:
    """The command line that runs `argv` among Debian's tools, where /sys is the sysroot's."""
    return ["unshare", "--mount", "sh", "-c", ENTER, "sh", str(debian.installed("gpu-tools")), str(sysroot), *argv]
