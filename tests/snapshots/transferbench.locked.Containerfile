# The image transferbench for gfx90a and gfx1030, rendered by gfxstack 0.1.0.
# It is pinned by a lock, but for the distribution's packages.
# Build it in the folder that `gfxstack render --output DIR` writes.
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
 && apt-get clean && rm -rf /var/lib/apt/lists/*

# Setting up the build tools.
FROM base AS toolchain
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake g++ hipcc make \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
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
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ccache \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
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
 && chmod +x /usr/local/bin/build-component \
 && printf '%s\n' \
      '#!/bin/sh' \
      '# usage: with-network COMMAND...' \
      '# Runs it with the cache, certificates and mirrors of the machine that builds, if they are mounted.' \
      '[ ! -d /var/cache/gfxstack ] || export XDG_CACHE_HOME=/var/cache/gfxstack' \
      'bundle=/run/secrets/certificates' \
      'if [ -s $bundle ]; then' \
      '  export SSL_CERT_FILE=$bundle PIP_CERT=$bundle REQUESTS_CA_BUNDLE=$bundle CURL_CA_BUNDLE=$bundle' \
      '  export GIT_SSL_CAINFO=$bundle MAMBA_SSL_VERIFY=$bundle' \
      'fi' \
      '# shellcheck source=/dev/null' \
      '[ ! -s /run/secrets/mirrors ] || . /run/secrets/mirrors' \
      'exec "$@"' \
      > /usr/local/bin/with-network \
 && chmod +x /usr/local/bin/with-network \
 && printf '%s\n' \
      '#!/bin/bash' \
      '# usage: with-files DESTINATION SOURCE [DESTINATION SOURCE]... -- COMMAND...' \
      '# Runs it with those files in place, and takes them away again before the step becomes a layer.' \
      'set -euo pipefail' \
      'placed=/tmp/placed-files' \
      'while [ "$1" != -- ]; do' \
      '  destination=$1 source=$2' \
      '  shift 2' \
      '  if [[ -f $source && $source != *.tar && $source != *.tar.* && $source != *.tgz ]]; then' \
      '    [[ $destination != */ ]] || destination+=${source##*/}' \
      '    install -D -m "$(stat -c %a "$source")" "$source" "$destination"' \
      '    echo "$destination"' \
      '    continue' \
      '  fi' \
      '  mkdir -p "$destination"' \
      '  unpack() { tar -xv --quoting-style=literal --no-same-owner --keep-directory-symlink -C "$destination" -f "$1"; }' \
      '  if [ -d "$source" ]; then tar -c -C "$source" . | unpack -; else unpack "$source"; fi |' \
      '    while read -r path; do [[ $path == */ ]] || echo "$destination/$path"; done' \
      'done >$placed' \
      'shift' \
      'ldconfig' \
      '"$@"' \
      'while read -r path; do' \
      '  rm -f "$path" "/out/files/$path"' \
      '  rmdir -p "${path%/*}" 2>/dev/null || true' \
      'done <$placed' \
      'rm $placed' \
      > /usr/local/bin/with-files \
 && chmod +x /usr/local/bin/with-files \
 && printf '%s\n' \
      '#!/bin/bash' \
      '# usage: fetch-source git ADDRESS REF with-submodules|alone' \
      '#        fetch-source url ADDRESS SHA256' \
      '# Into the current folder. An archive loses its single top folder; an empty SHA256 is not checked.' \
      'set -euo pipefail' \
      'if [ "$1" = git ]; then' \
      '  export GIT_TERMINAL_PROMPT=0' \
      '  git init --quiet' \
      '  git remote add origin "$2"' \
      '  if git fetch --quiet --depth 1 origin "$3"; then target=FETCH_HEAD; else git fetch --quiet --tags origin && target=$3; fi' \
      '  git -c advice.detachedHead=false checkout --quiet "$target"' \
      '  [ "$4" = alone ] || git submodule update --init --recursive --depth 1 || git submodule update --init --recursive' \
      '  exit' \
      'fi' \
      'work=$(mktemp -d) name=${2%%\?*}' \
      'curl --fail --silent --show-error --location --retry 3 --netrc-optional --output "$work/file" "$2"' \
      'found=$(sha256sum <"$work/file" | cut -d" " -f1)' \
      '[ "$found" = "${3:-$found}" ] || { echo "$2 has the SHA-256 $found, not $3" >&2; exit 1; }' \
      'mkdir "$work/tree"' \
      'case $name in' \
      '  *.zip) unzip -q "$work/file" -d "$work/tree" ;;' \
      '  *.tar | *.tar.* | *.t?z) tar --extract --no-same-owner --file "$work/file" --directory "$work/tree" ;;' \
      '  *) tar --extract --no-same-owner --file "$work/file" --directory "$work/tree" 2>/dev/null || mv "$work/file" "$work/tree/${name##*/}" ;;' \
      'esac' \
      'shopt -s dotglob' \
      'top=("$work"/tree/*)' \
      '[ ${#top[@]} != 1 ] || [ ! -d "${top[0]}" ] || top=("${top[0]}"/*)' \
      'mv "${top[@]}" .' \
      'rm -rf "$work"' \
      > /usr/local/bin/fetch-source \
 && chmod +x /usr/local/bin/fetch-source \
 && printf '%s\n' \
      '#!/bin/sh' \
      '# usage: pip-run ARGUMENT...' \
      '# Runs pip for $PYTHON. If that has none, one is borrowed, so that the environment gains only what is asked for.' \
      'set -e' \
      'export PYTHONDONTWRITEBYTECODE=1' \
      'if [ ! -d /opt/borrowed/pip ] && ! "$PYTHON" -m pip --version >/dev/null 2>&1; then' \
      '  "$PYTHON" -m venv /tmp/lender' \
      '  mkdir -p /opt/borrowed' \
      '  mv /tmp/lender/lib/python*/site-packages/pip /opt/borrowed/' \
      'fi' \
      'export PIP_BREAK_SYSTEM_PACKAGES=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1 PIP_ROOT_USER_ACTION=ignore' \
      'PYTHONPATH=/opt/borrowed exec "$PYTHON" -m pip "$@"' \
      > /usr/local/bin/pip-run \
 && chmod +x /usr/local/bin/pip-run

# Passing on the spec's packages.
FROM toolchain AS builder
RUN for tool in amdgpu-arch offload-arch rocm_agent_enumerator rocminfo; do \
      for real in /usr/bin/$tool /usr/lib/llvm-*/bin/$tool /opt/rocm*/bin/$tool /opt/rocm*/llvm/bin/$tool; do \
        [ ! -e "$real" ] || ln -sf /usr/local/bin/answer-gpu-detection "$real"; \
      done; \
      ln -sf answer-gpu-detection /usr/local/bin/$tool; \
    done

# Building the component transferbench.
FROM builder AS build-transferbench
RUN missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhsa-runtime-dev libnuma-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /src/transferbench
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url https://github.com/ROCm/rccl/archive/refs/tags/rocm-5.4.3.tar.gz DIGEST
ENV GFXSTACK_GPUS=gfx90a,gfx1030 \
    HCC_AMDGPU_TARGET=gfx90a,gfx1030 \
    GPU_TARGETS="gfx90a;gfx1030" \
    AMDGPU_TARGETS="gfx90a;gfx1030" \
    PYTORCH_ROCM_ARCH="gfx90a;gfx1030" \
    GPU_ARCHS="gfx90a;gfx1030" \
    NVTE_ROCM_ARCH="gfx90a;gfx1030" \
    HIP_ARCHITECTURES=gfx90a,gfx1030 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a,gfx1030/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component transferbench /usr/local 2 \
      'cd ./tools/TransferBench' \
      'make HIPCC=hipcc' \
      'install -D -t "$PREFIX/bin" TransferBench' \
      'install -D -m 644 -t "$PREFIX/share/transferbench" example.cfg'

# Building the component saxpy.
FROM builder AS build-saxpy
WORKDIR /src/saxpy
COPY gfxstack-sources/saxpy/ /src/saxpy/
ENV GFXSTACK_GPUS=gfx90a,gfx1030 \
    HCC_AMDGPU_TARGET=gfx90a,gfx1030 \
    GPU_TARGETS="gfx90a;gfx1030" \
    AMDGPU_TARGETS="gfx90a;gfx1030" \
    PYTORCH_ROCM_ARCH="gfx90a;gfx1030" \
    GPU_ARCHS="gfx90a;gfx1030" \
    NVTE_ROCM_ARCH="gfx90a;gfx1030" \
    HIP_ARCHITECTURES=gfx90a,gfx1030 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a,gfx1030/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component saxpy /usr/local 2 \
      'export GPU_TARGETS="gfx90a gfx1030"' \
      'export AMDGPU_TARGETS="gfx90a gfx1030"' \
      'make -j"$JOBS" PREFIX="$PREFIX" prefix="$PREFIX"' \
      'make install PREFIX="$PREFIX" prefix="$PREFIX"'

# Assembling the image.
FROM runtime AS image
COPY --from=build-transferbench /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-saxpy /out/packages/ /usr/share/gfxstack/components/
RUN missing=$(sort -u /usr/share/gfxstack/components/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-transferbench /out/files/ /
COPY --from=build-saxpy /out/files/ /
RUN ldconfig
COPY gfxstack.lock /usr/share/gfxstack/gfxstack.lock
LABEL gfxstack.gpus="gfx90a,gfx1030" \
      gfxstack.spec="transferbench@sha256:DIGEST" \
      gfxstack.version="0.1.0"
