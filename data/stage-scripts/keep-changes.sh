#!/bin/bash
# usage: keep-changes FOLDER[:FOLDER] COMMAND...
# Runs it, and links what it added or changed there into /out/files. /out/installed and /out/deleted list the files.
set -euo pipefail
mapfile -td: roots < <(printf %s "$1")
shift
mkdir -p "${roots[@]}" /out/files
mapfile -t roots < <(realpath "${roots[@]}")
sorted() { LC_ALL=C sort -u "$@"; }
snapshot() { find "${roots[@]}" -mindepth 1 -printf "%C@ %y %p\n" | sorted; }
snapshot >/out/before
"$@"
snapshot >/out/after
LC_ALL=C comm -13 /out/before /out/after | cut -d" " -f2- | sorted -k2 >/out/changed
LC_ALL=C comm -23 <(cut -d" " -f3- /out/before | sorted) <(cut -d" " -f3- /out/after | sorted) >/out/deleted
sed -n "s/^[^d] //p" /out/changed >/out/installed
sed -n "s|^d |/out/files|p" /out/changed | xargs -r -d "\n" mkdir -p
xargs -r -d "\n" -a /out/installed cp -Plf --parents -t /out/files
