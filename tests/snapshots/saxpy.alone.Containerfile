# The image saxpy for gfx90a and gfx1030, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes, or in the spec's folder.
# First make the base there:
#   mmdebstrap OPTIONS

# Unpacking the base.
FROM scratch AS base
ADD debian-trixie.tar /
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
CMD ["/bin/bash"]

# Installing the run-time packages.
FROM base AS runtime
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $(apt-cache depends libamdhip64-dev | grep -o 'libamdhip64-[0-9]*$' || echo libamdhip64) \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# Setting up the build tools.
FROM base AS toolchain
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake g++ hipcc make \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
ENV HIPCXX=/usr/local/libexec/clang++
RUN printf '%s\n' \
      '#!/bin/sh' \
      '# CMake calls clang, not hipcc, and looks for HIP where AMD puts it, not where Debian does.' \
      'set -e' \
      'call=$(HIPCC_VERBOSE=1 hipcc --offload-arch=gfx900 -x hip -E /dev/null | grep ^hipcc-cmd | tr -d \")' \
      'clang=$(echo "$call" | grep -oE "[^ ]*/clang\+\+[^ ]*" | head -n 1)' \
      'flags=$(echo "$call" | grep -oE -e "--(hip-version|rocm-path|hip-device-lib-path)=[^ ]+" | xargs)' \
      'arch=$(gcc -print-multiarch)' \
      'config=cmake/hip-lang/hip-lang-config.cmake' \
      'mkdir -p "${HIPCXX%/*}" "/usr/lib/${config%/*}"' \
      'printf "#!/bin/sh\nexec %s %s \"\$@\"\n" "$clang" "$flags" >"$HIPCXX"' \
      'chmod +x "$HIPCXX"' \
      '[ -e "/usr/lib/$config" ] || printf "%s\n" >"/usr/lib/$config" \' \
      '  "set(CMAKE_LIBRARY_ARCHITECTURE $arch)" \' \
      '  "list(APPEND CMAKE_HIP_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)" \' \
      '  "set(HIP_CLANG_INCLUDE_PATH $("$clang" -print-resource-dir)/include)" \' \
      '  "set(CLANGRT_BUILTINS $("$clang" -print-libgcc-file-name --rtlib=compiler-rt))" \' \
      '  "include(/usr/lib/$arch/$config)"' \
      > /usr/local/bin/enable-cmake-hip \
 && chmod +x /usr/local/bin/enable-cmake-hip
RUN enable-cmake-hip
RUN printf '%s\n' \
      '#!/bin/sh' \
      '# Stands in for the programs that ask the driver which GPUs there are.' \
      'gpus=$(echo "$GFXSTACK_GPUS" | tr , " ")' \
      'for gpu in $gpus; do' \
      '  case $0 in' \
      '    *rocminfo)' \
      '      printf "  %-25s%s\n" Name: "${gpu%%:*}" "Device Type:" GPU Name: "amdgcn-amd-amdhsa--$gpu" ;;' \
      '    *) echo "$gpu" ;;' \
      '  esac' \
      'done' \
      > /usr/local/bin/answer-gpu-detection \
 && chmod +x /usr/local/bin/answer-gpu-detection \
 && printf '%s\n' \
      '#!/bin/sh' \
      '# usage: replace-gpu-detection PROGRAM...' \
      '# Puts answer-gpu-detection in the place of each program, wherever a build may look for it.' \
      'set -e' \
      'for tool in "$@"; do' \
      '  for real in /usr/bin/"$tool" /usr/lib/llvm-*/bin/"$tool" /opt/rocm*/bin/"$tool" /opt/rocm*/llvm/bin/"$tool"; do' \
      '    [ ! -e "$real" ] || ln -sf /usr/local/bin/answer-gpu-detection "$real"' \
      '  done' \
      '  ln -sf answer-gpu-detection "/usr/local/bin/$tool"' \
      'done' \
      > /usr/local/bin/replace-gpu-detection \
 && chmod +x /usr/local/bin/replace-gpu-detection \
 && printf '%s\n' \
      '#!/bin/bash' \
      '# usage: keep-changes FOLDER[:FOLDER] COMMAND...' \
      '# Runs it, and links what it added or changed there into /out/files. /out/installed and /out/deleted list the files.' \
      'set -euo pipefail' \
      'mapfile -td: roots < <(printf %s "$1")' \
      'shift' \
      'mkdir -p "${roots[@]}" /out/files' \
      'mapfile -t roots < <(realpath "${roots[@]}")' \
      'sorted() { LC_ALL=C sort -u "$@"; }' \
      'snapshot() { find "${roots[@]}" -mindepth 1 -printf "%C@ %y %p\n" | sorted; }' \
      'snapshot >/out/before' \
      '"$@"' \
      'snapshot >/out/after' \
      'LC_ALL=C comm -13 /out/before /out/after | cut -d" " -f2- | sorted -k2 >/out/changed' \
      'LC_ALL=C comm -23 <(cut -d" " -f3- /out/before | sorted) <(cut -d" " -f3- /out/after | sorted) >/out/deleted' \
      'sed -n "s/^[^d] //p" /out/changed >/out/installed' \
      'sed -n "s|^d |/out/files|p" /out/changed | xargs -r -d "\n" mkdir -p' \
      'xargs -r -d "\n" -a /out/installed cp -Plf --parents -t /out/files' \
      > /usr/local/bin/keep-changes \
 && chmod +x /usr/local/bin/keep-changes \
 && printf '%s\n' \
      '#!/bin/bash' \
      '# usage: build-component NAME PREFIX GIB-PER-JOB LINE...' \
      '# Runs the lines. Puts what they install in /out/files, and the packages that it links to in /out/packages.' \
      '# With KEEP_SOURCE set, the current folder is installed too.' \
      'set -euo pipefail' \
      'fail() { echo "$1" >&2; exit 1; }' \
      'name=$1 list=/out/files/usr/share/gfxstack/components/$1.list' \
      'export PREFIX=$2 SOURCES=/src WHEELS=/tmp/wheels PYTHONPYCACHEPREFIX=/tmp/bytecode' \
      '' \
      'bytes=$(($(sed -n "s/^MemAvailable: *\([0-9]*\).*/\1/p" /proc/meminfo) * 1024))' \
      'for limit in $(cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null || true); do' \
      '  [ "$limit" = max ] || [ "$limit" -gt "$bytes" ] || bytes=$limit' \
      'done' \
      'JOBS=$(((bytes >> 30) / $3))' \
      'export JOBS=$((JOBS < 1 ? 1 : JOBS > $(nproc) ? $(nproc) : JOBS))' \
      'export MAX_JOBS=$JOBS CMAKE_BUILD_PARALLEL_LEVEL=$JOBS' \
      'shift 3' \
      '' \
      '[ ! -d /opt/rocm ] || export PATH=$PATH:/opt/rocm/bin ROCM_PATH=${ROCM_PATH:-/opt/rocm} CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:-/opt/rocm}' \
      '# Debian'\''s hipcc loses its device libraries if it sees the variable, so there only the script has it.' \
      'if [ -n "${ROCM_PATH:-}" ]; then export ROCM_HOME=$ROCM_PATH; else set -- "ROCM_PATH=/usr; ${1}" "${@:2}"; fi' \
      'if [ -d /var/cache/gfxstack ] && command -v ccache >/dev/null; then' \
      '  # hipcc reads the GPUs from variables, which ccache does not see.' \
      '  CCACHE_DIR=/var/cache/gfxstack/ccache/$({ echo "$GFXSTACK_GPUS"; hipcc --version 2>/dev/null || true; } | sha256sum | cut -c-16)' \
      '  export CCACHE_DIR PATH=/usr/lib/ccache:$PATH HIP_CLANG_LAUNCHER=ccache CMAKE_HIP_COMPILER_LAUNCHER=ccache' \
      'fi' \
      '' \
      'mkdir -p "$PREFIX"/{bin,include,lib,share} "${list%/*}" /out/packages $WHEELS' \
      'root=$(realpath "$PREFIX")' \
      'environment=$("${PYTHON:-true}" -c "import sys; print('\'':'\'' + sys.prefix)")' \
      'keep-changes "$PREFIX$environment" bash -e -o pipefail -c "$(printf "%s\n" "$@")"' \
      'cp /out/installed /out/built' \
      'if [ -n "${KEEP_SOURCE:-}" ]; then' \
      '  find "$PWD" -name .git -prune -o ! -type d ! -name "*.o" -print | tee -a /out/installed | xargs -r -d "\n" cp -Plf --parents -t /out/files' \
      '  grep "^$PWD/.*\.so$" /out/installed >>/out/built || true' \
      'fi' \
      '[ -s /out/installed ] || fail "$name installed nothing under \$PREFIX ($PREFIX)"' \
      '{ echo /.; cat /out/installed; } >"$list"' \
      '[ ! -s /out/deleted ] || cp /out/deleted "/out/packages/$name.deleted"' \
      'if grep -qE "^$root/lib(64)?/[^/]+\.so" /out/installed; then' \
      '  mkdir -p /out/files/etc/ld.so.conf.d' \
      '  printf "%s\n" "$root"/{lib,lib64} >"/out/files/etc/ld.so.conf.d/gfxstack-$name.conf"' \
      'fi' \
      '{ grep -vE "\.(py|h|hpp|cuh|json|txt)$" /out/built | xargs -d "\n" ldd 2>/dev/null || true; } | sed -n "s/ (0x.*//; s/ => / /p" | sort -u |' \
      '  while read -r library path; do' \
      '    grep -qF "/$library" /out/installed && continue' \
      '    if [[ $path != /* || $path == /src/* ]]; then' \
      '      [ -z "$(find "/src/$name" /src/.build -name "$library" 2>/dev/null)" ] || fail "$name needs $library, which it does not install under \$PREFIX"' \
      '      continue' \
      '    fi' \
      '    path=$(realpath "$path")' \
      '    if command -v dpkg >/dev/null; then' \
      '      dpkg -S "*${path#/usr}" 2>/dev/null | sed "/^diversion/d; s/[:,].*//" || true' \
      '    elif rpm -qf "$path" >/dev/null; then' \
      '      rpm -qf --queryformat "%{NAME}\n" "$path"' \
      '    fi' \
      '  done | sort -u >"/out/packages/$name.packages"' \
      > /usr/local/bin/build-component \
 && chmod +x /usr/local/bin/build-component

# Installing the spec's packages in the build stage.
FROM toolchain AS builder
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component saxpy.
FROM builder AS build-saxpy
WORKDIR /src/saxpy
COPY src/ /src/saxpy/
ENV GFXSTACK_GPUS=gfx90a,gfx1030 \
    HCC_AMDGPU_TARGET=gfx90a,gfx1030 \
    GPU_TARGETS="gfx90a;gfx1030" \
    AMDGPU_TARGETS="gfx90a;gfx1030" \
    PYTORCH_ROCM_ARCH="gfx90a;gfx1030" \
    GPU_ARCHS="gfx90a;gfx1030" \
    NVTE_ROCM_ARCH="gfx90a;gfx1030" \
    HIP_ARCHITECTURES=gfx90a,gfx1030 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a,gfx1030/"
RUN build-component saxpy /usr/local 2 \
      'export GPU_TARGETS="gfx90a gfx1030"' \
      'export AMDGPU_TARGETS="gfx90a gfx1030"' \
      'make -j"$JOBS" PREFIX="$PREFIX" prefix="$PREFIX"' \
      'make install PREFIX="$PREFIX" prefix="$PREFIX"'

# Assembling the image.
FROM runtime AS image
COPY --from=build-saxpy /out/packages/ /usr/share/gfxstack/components/
RUN missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-saxpy /out/files/ /
RUN ldconfig
LABEL org.opencontainers.image.title="saxpy" \
      org.opencontainers.image.description="saxpy for gfx90a and gfx1030" \
      gfxstack.gpus="gfx90a,gfx1030" \
      gfxstack.spec="saxpy@sha256:a19137d8f78c9eb45e1eab95fc0b3abd3742e12e5cd0d82ef21949609bd71493" \
      gfxstack.version="0.1.0"
