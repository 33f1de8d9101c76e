#!/bin/bash
# usage: keep-changes FOLDER COMMAND...
# Runs it, links what it added or changed in the folder into /out/files, and lists those files in /out/installed.
set -euo pipefail
mkdir -p "$1" /out/files
root=$(realpath "$1")
shift
snapshot() { find "$root" -mindepth 1 -printf "%C@ %y %p\n" | LC_ALL=C sort; }
snapshot >/out/before
"$@"
snapshot | LC_ALL=C comm -13 /out/before - | cut -d" " -f2- | LC_ALL=C sort -k2 >/out/changed
sed -n "s/^[^d] //p" /out/changed >/out/installed
sed -n "s|^d |/out/files|p" /out/changed | xargs -r -d "\n" mkdir -p
xargs -r -d "\n" -a /out/installed cp -Plf --parents -t /out/files
