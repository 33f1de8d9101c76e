#!/bin/bash
# usage: build-component NAME PREFIX GIB-PER-JOB LINE...
# Runs the lines. Puts what they install in /out/files, and the packages that it links to in /out/packages.
# With KEEP_SOURCE set, the current folder is installed too.
set -euo pipefail
fail() { echo "$1" >&2; exit 1; }
name=$1 list=/out/files/usr/share/gfxstack/components/$1.list
export PREFIX=$2 SOURCES=/src WHEELS=/tmp/wheels PYTHONPYCACHEPREFIX=/tmp/bytecode

bytes=$(($(sed -n "s/^MemAvailable: *\([0-9]*\).*/\1/p" /proc/meminfo) * 1024))
for limit in $(cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null || true); do
  [ "$limit" = max ] || [ "$limit" -gt $bytes ] || bytes=$limit
done
JOBS=$(((bytes >> 30) / $3))
export JOBS=$((JOBS < 1 ? 1 : JOBS > $(nproc) ? $(nproc) : JOBS))
export MAX_JOBS=$JOBS CMAKE_BUILD_PARALLEL_LEVEL=$JOBS
shift 3

[ ! -d /opt/rocm ] || export PATH=$PATH:/opt/rocm/bin ROCM_PATH=${ROCM_PATH:-/opt/rocm} CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:-/opt/rocm}
# Debian's hipcc loses its device libraries if it sees the variable, so there only the script has it.
if [ -n "${ROCM_PATH:-}" ]; then export ROCM_HOME=$ROCM_PATH; else set -- "ROCM_PATH=/usr; ${1}" "${@:2}"; fi
if [ -d /var/cache/gfxstack ] && command -v ccache >/dev/null; then
  # hipcc reads the GPUs from variables, which ccache does not see.
  CCACHE_DIR=/var/cache/gfxstack/ccache/$({ echo "$GFXSTACK_GPUS"; hipcc --version 2>/dev/null || true; } | sha256sum | cut -c-16)
  export CCACHE_DIR PATH=/usr/lib/ccache:$PATH HIP_CLANG_LAUNCHER=ccache CMAKE_HIP_COMPILER_LAUNCHER=ccache
fi

mkdir -p "$PREFIX"/{bin,include,lib,share} "${list%/*}" /out/packages $WHEELS
root=$(realpath "$PREFIX")
environment=$("${PYTHON:-true}" -c "import sys; print(':' + sys.prefix)")
keep-changes "$PREFIX$environment" bash -e -o pipefail -c "$(printf "%s\n" "$@")"
cp /out/installed /out/built
if [ -n "${KEEP_SOURCE:-}" ]; then
  find "$PWD" -name .git -prune -o ! -type d ! -name "*.o" -print | tee -a /out/installed | xargs -r -d "\n" cp -Plf --parents -t /out/files
  grep "^$PWD/.*\.so$" /out/installed >>/out/built || true
fi
[ -s /out/installed ] || fail "$name installed nothing under \$PREFIX ($PREFIX)"
{ echo /.; cat /out/installed; } >"$list"
[ ! -s /out/deleted ] || cp /out/deleted "/out/packages/$name.deleted"
if grep -qE "^$root/lib(64)?/[^/]+\.so" /out/installed; then
  mkdir -p /out/files/etc/ld.so.conf.d
  printf "%s\n" "$root"/{lib,lib64} >"/out/files/etc/ld.so.conf.d/gfxstack-$name.conf"
fi
{ grep -vE "\.(py|h|hpp|cuh|json|txt)$" /out/built | xargs -d "\n" ldd 2>/dev/null || true; } | sed -n "s/ (0x.*//; s/ => / /p" | sort -u |
  while read -r library path; do
    grep -qF "/$library" /out/installed && continue
    if [[ $path != /* || $path == /src/* ]]; then
      [ -z "$(find "/src/$name" /src/.build -name "$library" 2>/dev/null)" ] || fail "$name needs $library, which it does not install under \$PREFIX"
      continue
    fi
    path=$(realpath "$path")
    if command -v dpkg >/dev/null; then
      dpkg -S "*${path#/usr}" 2>/dev/null | sed "/^diversion/d; s/[:,].*//" || true
    elif rpm -qf "$path" >/dev/null; then
      rpm -qf --queryformat "%{NAME}\n" "$path"
    fi
  done | sort -u >"/out/packages/$name.packages"
