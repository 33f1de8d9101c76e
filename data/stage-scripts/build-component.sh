#!/bin/bash
# usage: build-component NAME PREFIX LINE...
# Runs the lines. Puts what they install in /out/files, and the packages that it links to in /out/packages.
set -euo pipefail
fail() { echo "$1" >&2; exit 1; }
name=$1 list=/out/files/usr/share/gfxstack/components/$1.list
export PREFIX=$2
shift 2
[ ! -d /opt/rocm ] || export PATH=$PATH:/opt/rocm/bin CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:-/opt/rocm}
mkdir -p "$PREFIX"/{bin,include,lib,share} "${list%/*}" /out/packages
root=$(realpath "$PREFIX")
keep-changes "$PREFIX" bash -e -o pipefail -c "$(printf "%s\n" "$@")"
[ -s /out/installed ] || fail "$name installed nothing under \$PREFIX ($PREFIX)"
{ echo /.; cat /out/installed; } >"$list"
if grep -qE "^$root/lib(64)?/[^/]+\.so" /out/installed; then
  mkdir -p /out/files/etc/ld.so.conf.d
  printf "%s\n" "$root"/{lib,lib64} >"/out/files/etc/ld.so.conf.d/gfxstack-$name.conf"
fi
{ xargs -d "\n" -a /out/installed ldd 2>/dev/null || true; } | sed -n "s/ (0x.*//; s/ => / /p" | sort -u |
  while read -r library path; do
    grep -qF "/$library" /out/installed && continue
    [[ $path == /* && $path != /src/* ]] || fail "$name needs $library, which it does not install under \$PREFIX"
    path=$(realpath "$path")
    if command -v dpkg >/dev/null; then
      dpkg -S "*${path#/usr}" 2>/dev/null | sed "/^diversion/d; s/[:,].*//" || true
    elif rpm -qf "$path" >/dev/null; then
      rpm -qf --queryformat "%{NAME}\n" "$path"
    fi
  done | sort -u >"/out/packages/$name.packages"
