# The image superbench for gfx942, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes, or in the spec's folder.
# To run its tests, build it with --target test.

# Getting the base image.
FROM docker.io/rocm/pytorch:rocm6.4.4_ubuntu24.04_py3.12_pytorch_release_2.7.1 AS base

# Adding the spec's repositories.
FROM base AS repositories
LABEL gfxstack.base="docker.io/rocm/pytorch:rocm6.4.4_ubuntu24.04_py3.12_pytorch_release_2.7.1"
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY doca.sources /etc/apt/sources.list.d/doca.sources

# Installing the run-time packages.
FROM repositories AS runtime
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      doca-ofed-userspace=3.2.3-019000 amd-smi-lib bc build-essential curl dmidecode git iproute2 jq libaio-dev libcap2 libtinfo6 lshw net-tools numactl openssh-client openssh-server pciutils python3-mpi4py rsync sudo util-linux vim wget g++ \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=python3
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo python3-venv); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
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

# Resolving and installing the Python packages.
FROM python-tools AS python-packages
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      '#!/bin/bash' \
      '# usage: install-unpinned TORCH-INDEX UV-OPTION...' \
      '# Without a lock: holds torch'\''s family to what its own index has, or the base, and then installs everything once.' \
      'set -euo pipefail' \
      'torch_index=$1' \
      'shift' \
      'pip-run install --quiet --target /opt/uv uv' \
      'export PATH=/opt/uv/bin:$PATH UV_PYTHON=$PYTHON UV_BREAK_SYSTEM_PACKAGES=1 UV_LINK_MODE=copy' \
      '[ -z "${PIP_INDEX_URL:-}" ] || export UV_DEFAULT_INDEX=$PIP_INDEX_URL' \
      '[ -z "${PIP_EXTRA_INDEX_URL:-}" ] || export UV_INDEX=$PIP_EXTRA_INDEX_URL' \
      'uv pip freeze --exclude-editable | sed "/ @ /d" >/tmp/held.txt' \
      'if [ -n "$torch_index" ]; then' \
      '  uv pip compile --quiet --index "$torch_index" /tmp/family.txt |' \
      '    grep -E "^(torch|rocm|amd-torch|(pytorch-)?triton)" >>/tmp/held.txt' \
      '  set -- "$@" --index "$torch_index" --index-strategy unsafe-best-match' \
      'fi' \
      'if grep -qiE "^(pytorch.)?triton.rocm==" /tmp/held.txt; then echo "triton; sys_platform == '\''never'\''" >>/tmp/overrides.txt; fi' \
      'uv pip install -r /tmp/requirements.txt -c /tmp/constraints.txt -c /tmp/held.txt --overrides /tmp/overrides.txt "$@"' \
      > /usr/local/bin/install-unpinned \
 && chmod +x /usr/local/bin/install-unpinned
RUN printf '%s\n' \
      'torch' \
      'torch' \
      >> /tmp/family.txt
RUN printf '%s\n' \
      'black==25.1.0' \
      'deepspeed' \
      'einops' \
      'isort>=5.5.4' \
      'mpi4py' \
      'nltk' \
      'parameterized' \
      'pybind11' \
      'regex' \
      'sentencepiece' \
      'six' \
      'tqdm' \
      'wandb' \
      'superbench[amdworker] @ git+https://github.com/microsoft/superbenchmark@087734a8d6c8d5326940efa975a9f117e45e2a59' \
      'torch' \
      'joblib>=1.4.2' \
      'hypothesis' \
      'pytest-timeout' \
      'vcrpy' \
      'pydantic' \
      'importlib-metadata>=1.0' \
      'packaging' \
      'torch>=2.1' \
      'onnxscript' \
      'onnx' \
      >> /tmp/requirements.txt
RUN touch /tmp/constraints.txt
RUN printf '%s\n' \
      'cuda-bindings; sys_platform == '\''never'\''' \
      'cuda-core; sys_platform == '\''never'\''' \
      'cuda-pathfinder; sys_platform == '\''never'\''' \
      'cuda-python; sys_platform == '\''never'\''' \
      'cuda-toolkit; sys_platform == '\''never'\''' \
      'xformers; sys_platform == '\''never'\''' \
      'amdsmi; sys_platform == '\''never'\''' \
      'transformer_engine; sys_platform == '\''never'\''' \
      >> /tmp/overrides.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-changes "$($PYTHON -c 'import sys; print(sys.prefix)')" \
      install-unpinned ''

# Leaving out what is to be removed.
FROM python-packages AS trim-python-packages
RUN find /out/files -xdev -mindepth 1 \( -path '/out/files/opt/rocm*/lib/librccl.so*' -o -path '/out/files/opt/rocm*/lib/rccl' -o -path '/out/files/opt/rocm*/lib/cmake/rccl' -o -path '/out/files/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /out/files/usr/lib/x86_64-linux-gnu/rccl -o -path /out/files/usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/out/files/usr/lib64/librccl.so*' -o -path /out/files/usr/lib64/rccl -o -path /out/files/usr/lib64/cmake/rccl -o -path '/out/files*-packages/torch/lib/librccl.so*' -o -path '/out/files*-packages/torch/lib/rccl' -o -path '/out/files*-packages/torch/lib/cmake/rccl' -o -path '/out/files*/_rocm_sdk_*/lib/librccl.so*' -o -path '/out/files*/_rocm_sdk_*/lib/rccl' -o -path '/out/files*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/out/files/opt/rocm*/lib/libhipblaslt.so*' -o -path '/out/files/opt/rocm*/lib/hipblaslt' -o -path '/out/files/opt/rocm*/lib/cmake/hipblaslt' -o -path '/out/files/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /out/files/usr/lib/x86_64-linux-gnu/hipblaslt -o -path /out/files/usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/out/files/usr/lib64/libhipblaslt.so*' -o -path /out/files/usr/lib64/hipblaslt -o -path /out/files/usr/lib64/cmake/hipblaslt -o -path '/out/files*-packages/torch/lib/libhipblaslt.so*' -o -path '/out/files*-packages/torch/lib/hipblaslt' -o -path '/out/files*-packages/torch/lib/cmake/hipblaslt' -o -path '/out/files*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '/out/files*/_rocm_sdk_*/lib/hipblaslt' -o -path '/out/files*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +

# Setting up the build tools.
FROM repositories AS toolchain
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
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      doca-ofed-userspace=3.2.3-019000 amd-smi-lib bc build-essential curl dmidecode git iproute2 jq libaio-dev libcap2 libtinfo6 lshw net-tools numactl openssh-client openssh-server pciutils python3-mpi4py rsync sudo util-linux vim wget \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
ENV PYTHON=python3
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo python3-venv); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN pip-run --version
ENV PYTHONPATH=/opt/borrowed${PYTHONPATH:+:$PYTHONPATH}
RUN for tool in amdgpu-arch offload-arch rocm_agent_enumerator rocminfo; do \
      for real in /usr/bin/$tool /usr/lib/llvm-*/bin/$tool /opt/rocm*/bin/$tool /opt/rocm*/llvm/bin/$tool; do \
        [ ! -e "$real" ] || ln -sf /usr/local/bin/answer-gpu-detection "$real"; \
      done; \
      ln -sf answer-gpu-detection /usr/local/bin/$tool; \
    done

# Building the component docker-cli.
FROM builder AS build-docker-cli
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/docker-cli
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url https://download.docker.com/linux/static/stable/x86_64/docker-29.6.2.tgz ''
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component docker-cli /usr/local 2 \
      'export ROCM_VERSION="6.4.4"' \
      'install -D -t "$PREFIX/bin" docker'

# Building the component intel-mlc.
FROM builder AS build-intel-mlc
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/intel-mlc
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url https://downloadmirror.intel.com/866182/mlc_v3.12.tgz ''
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component intel-mlc /usr/local 2 \
      'export ROCM_VERSION="6.4.4"' \
      '[ ! -d Linux ] || cd Linux' \
      'install -D -t "$PREFIX/bin" mlc'

# Building the component openmpi.
FROM builder AS build-openmpi
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      autoconf automake libtool flex git make perl pkg-config python3 libibverbs-dev zlib1g-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /src/openmpi
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/open-mpi/ompi v4.1.x with-submodules
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component openmpi /usr/local/mpi 2 \
      'export ROCM_VERSION="6.4.4"' \
      '[ -x configure ] || ./autogen.pl' \
      '[ ! -f config/opal_check_rocm.m4 ] || set -- --with-rocm="$ROCM_PATH" "$@"' \
      '[ -z "${UCX_PREFIX:-}" ] || set -- --with-ucx="$UCX_PREFIX" "$@"' \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --enable-mpirun-prefix-by-default --disable-oshmem \' \
      '  --disable-mpi-fortran "$@"' \
      'make -j"$JOBS"' \
      'make install'

# Building the component rccl.
FROM builder AS build-rccl
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake git make patch perl python3 libdrm-dev libfmt-dev libibverbs-dev libnuma-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /src/rccl
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rccl release/rocm-rel-6.4 with-submodules
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rccl /opt/rccl 4 \
      'export ROCM_VERSION="6.4.4"' \
      'export GPU_TARGETS="gfx942"' \
      '# The build folder is inside the tree, where amd-anp looks for it.' \
      '[ ! -d projects/rccl ] || cd projects/rccl' \
      'export PATH=$PATH:$ROCM_PATH/bin' \
      'CXX=$ROCM_PATH/bin/hipcc cmake -S . -B build/release -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTS=OFF \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_PREFIX_PATH="$ROCM_PATH" \' \
      '  -DROCM_PATH="$ROCM_PATH" -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS" "$@"' \
      'cmake --build build/release -j "$JOBS"' \
      'cmake --install build/release' \
      'compgen -G "$PREFIX/lib*/librccl.so*" >/dev/null || { echo "rccl is to replace librccl, but installed none" >&2; exit 1; }'

# Building the component rccl-tests.
FROM builder AS build-rccl-tests
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      git make perl \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /src/rccl-tests
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rccl-tests 0039629 with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-openmpi /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rccl-tests /opt/superbench 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export OPENMPI_PREFIX="/usr/local/mpi"' \
      'export PATH="/usr/local/mpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/usr/local/mpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/usr/local/mpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/usr/local/mpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/usr/local/mpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="6.4.4"' \
      'export GPU_TARGETS="gfx942"' \
      '(' \
      'if [ -f src/common.h ] && ! grep -qs '\''<cstring>'\'' src/common.h src/common.cu; then' \
      '  sed -i '\''1i #include <cstring>'\'' src/common.h' \
      'fi' \
      ')' \
      '[ ! -d projects/rccl-tests ] || cd projects/rccl-tests' \
      'export PATH=$PATH:$ROCM_PATH/bin' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || set -- MPI=1 MPI_HOME="$OPENMPI_PREFIX" "$@"' \
      'rccl=${RCCL_PREFIX:-$ROCM_PATH}' \
      'make -j"$JOBS" GPU_TARGETS="$GPU_TARGETS" NCCL_HOME="$rccl" CUSTOM_RCCL_LIB="$rccl/lib" "$@"' \
      'install -D -t "$PREFIX/bin" build/*_perf'

# Building the component hipblaslt.
FROM builder AS build-hipblaslt
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      git make gfortran pkg-config libmsgpack-dev libboost-dev libblas-dev liblapack-dev libdrm-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel 'cmake>=3.25.2,<4' packaging pyyaml 'msgpack>=1.0' 'joblib>=1.4.0' filelock numpy pandas
WORKDIR /src/hipblaslt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/hipBLASLt release-staging/rocm-rel-6.4 alone
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component hipblaslt /opt/superbench 4 \
      'export ROCM_VERSION="6.4.4"' \
      'export GPU_TARGETS="gfx942"' \
      'export BUILD_BENCH="ON"' \
      '(' \
      '[ ! -d projects/hipblaslt ] || cd projects/hipblaslt' \
      '{ grep -rlZ --include='\''*.py'\'' generator_unordered tensilelite || true; } |' \
      '  xargs -0r sed -i '\''/return_as/s/generator_unordered/generator/'\''' \
      '{ grep -rlZ --include=SharedCommands.py '\''unknown-linux,'\'' tensilelite || true; } |' \
      '  xargs -0r sed -i '\''s/\(host-x86_64-unknown-linux\),/\1-gnu,/'\''' \
      ')' \
      '[ ! -d projects/hipblaslt ] || cd projects/hipblaslt' \
      'export PATH=$PATH:$ROCM_PATH/bin:$ROCM_PATH/llvm/bin FC=${FC:-gfortran}' \
      'if grep -q HIPBLASLT_ENABLE_CLIENT CMakeLists.txt; then' \
      '  set -- -DHIPBLASLT_ENABLE_CLIENT="$BUILD_BENCH" -DHIPBLASLT_BUILD_TESTING=OFF -DHIPBLASLT_ENABLE_SAMPLES=OFF \' \
      '    -DHIPBLASLT_ENABLE_BLIS=OFF -DPython_EXECUTABLE="$PYTHON" "$@"' \
      'else' \
      '  if [ "$BUILD_BENCH" = ON ]; then' \
      '    # The older benchmark wants the CMake package of CBLAS, which deps/ downloads and builds.' \
      '    cmake -S deps -B build/deps -DBUILD_GTEST=OFF -DCMAKE_INSTALL_PREFIX="$PWD/build/lapack" -DCMAKE_INSTALL_LIBDIR=lib' \
      '    make -C build/deps -j"$JOBS"' \
      '    make -C build/deps install' \
      '    export LIBRARY_PATH=$PWD/build/lapack/lib${LIBRARY_PATH:+:$LIBRARY_PATH}' \
      '  fi' \
      '  set -- -DBUILD_CLIENTS_BENCHMARKS="$BUILD_BENCH" -DLINK_BLIS=OFF -DTensile_CPU_THREADS="$JOBS" "$@"' \
      'fi' \
      'cmake -S . -B build/release -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib \' \
      '  -DCMAKE_C_COMPILER="$ROCM_PATH/llvm/bin/amdclang" -DCMAKE_CXX_COMPILER="$ROCM_PATH/llvm/bin/amdclang++" \' \
      '  -DCMAKE_PREFIX_PATH="$ROCM_PATH;$PWD/build/lapack" -DROCM_PATH="$ROCM_PATH" \' \
      '  -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS" "$@"' \
      'cmake --build build/release -j "$JOBS"' \
      'cmake --install build/release' \
      'compgen -G "$PREFIX/lib*/libhipblaslt.so*" >/dev/null || { echo "hipblaslt is to replace libhipblaslt, but installed none" >&2; exit 1; }'

# Building the component rocblas.
FROM builder AS build-rocblas
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      git make gfortran libmsgpack-dev libblas-dev libgtest-dev libdrm-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel 'cmake>=3.25.2,<4' pyyaml msgpack joblib
WORKDIR /src/rocblas
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rocBLAS release-staging/rocm-rel-6.4 alone
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-hipblaslt /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/superbench/lib*/libhipblaslt.so* /opt/superbench/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rocblas /opt/superbench 2 \
      'export HIPBLASLT_PREFIX="/opt/superbench"' \
      'export PATH="/opt/superbench/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/superbench/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/superbench/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/superbench/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/superbench${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="6.4.4"' \
      'export GPU_TARGETS="gfx942"' \
      '# Only rocblas-bench, for the installed library. With -DSKIP_LIBRARY=OFF among the args, the library too.' \
      '[ ! -d projects/rocblas ] || cd projects/rocblas' \
      'export PATH=$PATH:$ROCM_PATH/bin:$ROCM_PATH/llvm/bin' \
      'cmake -S . -B build/release -DCMAKE_TOOLCHAIN_FILE="$PWD/toolchain-linux.cmake" -DCMAKE_BUILD_TYPE=Release \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$ROCM_PATH" -DROCM_PATH="$ROCM_PATH" \' \
      '  -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS" -DTensile_CPU_THREADS="$JOBS" \' \
      '  -DSKIP_LIBRARY=ON -DROCBLAS_LIBRARY_DIR="$ROCM_PATH" \' \
      '  -DBUILD_CLIENTS_BENCHMARKS=ON -DBUILD_FORTRAN_CLIENTS=OFF -DLINK_BLIS=OFF "$@"' \
      'cmake --build build/release -j "$JOBS"' \
      'if grep -q '\''^SKIP_LIBRARY:.*=ON$'\'' build/release/CMakeCache.txt; then' \
      '  install -D -t "$PREFIX/bin" build/release/clients/staging/rocblas-bench' \
      'else' \
      '  cmake --install build/release' \
      'fi'

# Building the component transformerengine.
FROM builder AS build-transformerengine
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      git pkg-config liblzma-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools>=61' wheel pip 'cmake>=3.21,<4' ninja 'pybind11[global]' packaging pandas psutil
WORKDIR /src/transformerengine
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/TransformerEngine 386bd316 with-submodules
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-hipblaslt /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/superbench/lib*/libhipblaslt.so* /opt/superbench/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component transformerengine /usr/local 4 \
      'export HIPBLASLT_PREFIX="/opt/superbench"' \
      'export PATH="/opt/superbench/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/superbench/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/superbench/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/superbench/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/superbench${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="6.4.4"' \
      'export NVTE_ROCM_ARCH="gfx942"' \
      'export NVTE_FRAMEWORK="pytorch"' \
      'export NVTE_USE_ROCM="1"' \
      'export NVTE_USE_HIPBLASLT="1"' \
      'export NVTE_NO_LOCAL_VERSION="1"' \
      '(' \
      '# The fused attention from Composable Kernel has code that ROCm 6 cannot compile.' \
      'case ${ROCM_VERSION:-} in 6.*) export NVTE_FUSED_ATTN_CK=${NVTE_FUSED_ATTN_CK:-0} ;; esac' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component fio.
FROM builder AS build-fio
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/fio
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/axboe/fio d83ac9d3d30d5f5dc6d0e425e4ba945a772839f6 with-submodules
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component fio /opt/superbench 2 \
      'export ROCM_VERSION="6.4.4"' \
      './configure --prefix="$PREFIX" --disable-native && make -j"$JOBS" install'

# Building the component perftest.
FROM builder AS build-perftest
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      autoconf automake libtool make pkg-config libpci-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /src/perftest
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/linux-rdma/perftest 4bee61f80d9e268fc97eaf40be00409e91d3a19e with-submodules
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component perftest /opt/superbench 2 \
      'export ROCM_VERSION="6.4.4"' \
      'if [ -e configure ]; then true' \
      'elif [ -e autogen.sh ]; then NOCONFIGURE=1 bash ./autogen.sh' \
      'elif [ -e autogen.pl ]; then perl ./autogen.pl' \
      'else autoreconf --install; fi' \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --enable-rocm --with-rocm=/opt/rocm' \
      'make -j"$JOBS"' \
      'make install'

# Building the component bus-bandwidth.
FROM builder AS build-bus-bandwidth
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/bus-bandwidth
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/HIP rocm-5.5.0 with-submodules
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component bus-bandwidth /opt/superbench 2 \
      'export ROCM_VERSION="6.4.4"' \
      'cd ./samples/1_Utils/hipBusBandwidth' \
      'hipcc -O2 ./*.cpp -o "$PREFIX/bin/hipBusBandwidth"'

# Building the component micro-benchmarks.
FROM builder AS build-micro-benchmarks
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      hipify-clang libboost-program-options-dev libnuma-dev patch rocm-cmake \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/superbench
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/microsoft/superbenchmark 087734a8d6c8d5326940efa975a9f117e45e2a59 with-submodules
COPY --from=build-openmpi /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-openmpi /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /opt/superbench/lib*/libhipblaslt.so* /opt/superbench/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942 \
    HCC_AMDGPU_TARGET=gfx942 \
    GPU_TARGETS=gfx942 \
    AMDGPU_TARGETS=gfx942 \
    PYTORCH_ROCM_ARCH=gfx942 \
    GPU_ARCHS=gfx942 \
    NVTE_ROCM_ARCH=gfx942 \
    HIP_ARCHITECTURES=gfx942 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,from=build-openmpi,source=/src/openmpi,target=/src/openmpi \
    --mount=type=bind,from=build-rccl,source=/src/rccl,target=/src/rccl \
    --mount=type=bind,from=build-hipblaslt,source=/src/hipblaslt,target=/src/hipblaslt \
    with-network env KEEP_SOURCE=1 build-component micro-benchmarks /opt/superbench 2 \
      'export OPENMPI_PREFIX="/usr/local/mpi"' \
      'export PATH="/usr/local/mpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/usr/local/mpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/usr/local/mpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/usr/local/mpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/usr/local/mpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/opt/superbench"' \
      'export PATH="/opt/superbench/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/superbench/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/superbench/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/superbench/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/superbench${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="6.4.4"' \
      'export CXX="hipcc"' \
      'export USE_HIP_DATATYPE="1"' \
      'export USE_HIPBLAS_COMPUTETYPE="1"' \
      'MPI_HOME=$OPENMPI_PREFIX SB_MICRO_PATH=$PREFIX make cppbuild' \
      'patch -d third_party/Megatron/Megatron-DeepSpeed -p1 <third_party/Megatron/megatron_deepspeed_rocm6.patch' \
      'rm -rf superbench/benchmarks/micro_benchmarks/*/build' \
      'find third_party -mindepth 1 -maxdepth 1 ! -name Megatron -exec rm -rf {} +'

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
COPY --from=build-docker-cli /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-intel-mlc /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-openmpi /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rccl /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rccl-tests /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-hipblaslt /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rocblas /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-transformerengine /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-fio /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-perftest /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-bus-bandwidth /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-micro-benchmarks /out/packages/ /usr/share/gfxstack/components/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /usr/share/gfxstack/components/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
RUN find /usr/share/gfxstack/components -name '*.deleted' -exec cat {} + | xargs -r -d '\n' rm -rf
COPY --from=build-docker-cli /out/files/ /
COPY --from=build-intel-mlc /out/files/ /
COPY --from=build-openmpi /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-rccl-tests /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-rocblas /out/files/ /
COPY --from=build-transformerengine /out/files/ /
COPY --from=build-fio /out/files/ /
COPY --from=build-perftest /out/files/ /
COPY --from=build-bus-bandwidth /out/files/ /
COPY --from=build-micro-benchmarks /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /opt/superbench/lib*/libhipblaslt.so* /opt/superbench/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV PATH=/usr/local/mpi/bin:/opt/rccl/bin:/opt/superbench/bin:$PATH
ENV ROCM_PATH="/opt/rocm"
ENV MPI_HOME="/usr/local/mpi"
ENV SB_HOME="/opt/superbench"
ENV SB_MICRO_PATH="/opt/superbench"
ENV ANSIBLE_DEPRECATION_WARNINGS="FALSE"
WORKDIR /opt/superbench
COPY sshd.conf /etc/ssh/sshd_config.d/superbench.conf
COPY limits.conf /etc/security/limits.d/superbench.conf
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "(\npython3 -m pip install --no-cache-dir --no-deps \"$ROCM_PATH/share/amd_smi\"\n)\n(\ninstall -d -m 700 /root/.ssh && touch /root/.ssh/authorized_keys && mkdir -p /run/sshd\n)\n(\nenv | grep -E \"^(PATH|LD_LIBRARY_PATH|SB_MICRO_PATH)=\" >/etc/environment\n)"]
LABEL maintainer="SuperBench" \
      gfxstack.gpus="gfx942" \
      gfxstack.spec="superbench@sha256:e14530d5a5c88c2a62edbdeb3c7075457e44b6c9661c5224a8cc822f9b018d88" \
      gfxstack.version="0.1.0"

# Running the image's tests.
FROM image AS test
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "python3 -c 'import superbench, transformer_engine.pytorch'"]

# Ending without the tests' layers.
FROM image AS result
