# The image lumi-pytorch for gfx90a, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes.

# Getting the base image.
FROM registry.suse.com/bci/bci-base:15.3.17.20.145 AS base

# Adding the spec's repositories.
FROM base AS repositories
LABEL gfxstack.base="registry.suse.com/bci/bci-base:15.3.17.20.145"
COPY repos/SLE_BCI.repo /etc/zypp/repos.d/SLE_BCI.repo
COPY repos/leap.repo /etc/zypp/repos.d/leap.repo
COPY repos/perl.repo /etc/zypp/repos.d/perl.repo

# Getting the key of AMD's repository.
FROM repositories AS amd-key
RUN missing=$(for tool in curl; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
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
      '# usage: add-amd-repository MANAGER KEY SUITE PIN REPOSITORY COMPANION...' \
      '# Writes the manager'\''s files under /out/files. A companion is added only if it exists.' \
      'set -euo pipefail' \
      'manager=$1 key_address=$2 suite=$3 pin=$4 main=$5' \
      'shift 4' \
      '# shellcheck source=/dev/null' \
      'os_version=$(. /etc/os-release && echo "${VERSION_ID:-}")' \
      'fetch() { curl --fail --silent --show-error --location --netrc-optional "$@"; }' \
      'put() { install -D -m 644 /dev/stdin "/out/files$1"; }' \
      'key=/etc/pki/rpm-gpg/amd-rocm.asc probe=repodata/repomd.xml number=0' \
      '[ "$manager" != apt ] || key=/etc/apt/keyrings/amd-rocm.asc probe=dists/$suite/InRelease' \
      'fetch "$key_address" | put $key' \
      'echo /opt/rocm/lib | put /etc/ld.so.conf.d/amd-rocm.conf' \
      '[ "$manager" != apt ] || [ -z "$pin" ] || printf "Package: *\nPin: %s\nPin-Priority: 600\n" "$pin" | put /etc/apt/preferences.d/amd-rocm' \
      'for address in "$@"; do' \
      '  address=${address//@OS_VERSION@/$os_version}' \
      '  [ "$address" = "$main" ] || fetch --output /dev/null "$address/$probe" 2>/dev/null || continue' \
      '  name=amd-rocm-$((++number))' \
      '  entry="[$name]\nname=$name\nbaseurl=%s\nenabled=1\npriority=50\ngpgcheck=1\ngpgkey=file://$key\n"' \
      '  # shellcheck disable=SC2059' \
      '  case $manager in' \
      '    apt) echo "deb [arch=amd64 signed-by=$key] $address $suite main" | put "/etc/apt/sources.list.d/$name.list" ;;' \
      '    dnf) printf "$entry" "$address" | put "/etc/yum.repos.d/$name.repo" ;;' \
      '    zypper) printf "$entry" "$address" | put "/etc/zypp/repos.d/$name.repo" ;;' \
      '  esac' \
      'done' \
      > /usr/local/bin/add-amd-repository \
 && chmod +x /usr/local/bin/add-amd-repository
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network add-amd-repository zypper \
      https://repo.radeon.com/rocm/rocm.gpg.key \
      '' \
      'release o=repo.radeon.com' \
      https://repo.radeon.com/rocm/zyp/5.5.1/main \
      https://repo.radeon.com/graphics/5.5.1/sle/@OS_VERSION@/main/x86_64 \
      https://repo.radeon.com/amdgpu/5.5.1/sle/@OS_VERSION@/main/x86_64

# Adding AMD's repository.
FROM repositories AS amd-repository
COPY --from=amd-key /out/files/ /
RUN rpm --import /etc/pki/rpm-gpg/amd-rocm.asc
ENV ROCM_PATH=/opt/rocm PATH=/opt/rocm/bin:$PATH

# Installing the conda packages.
FROM amd-repository AS conda
COPY gfxstack-sources/micromamba /usr/local/bin/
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
      '# usage: install-conda PREFIX CHANNEL/FILE#HASH...' \
      '# Installs exactly these. A channel that is only a name is where micromamba'\''s own settings put it.' \
      'set -euo pipefail' \
      'prefix=$1' \
      'shift' \
      'home=$(micromamba config list channel_alias --all | sed -n "s/^channel_alias: *//p")' \
      '{' \
      '  echo @EXPLICIT' \
      '  for file in "$@"; do [[ $file == *://* ]] && echo "$file" || echo "${home%/}/$file"; done' \
      '} >/tmp/explicit.txt' \
      'MAMBA_ROOT_PREFIX=${XDG_CACHE_HOME:-/tmp}/mamba micromamba create --yes --always-copy --prefix "$prefix" --file /tmp/explicit.txt' \
      > /usr/local/bin/install-conda \
 && chmod +x /usr/local/bin/install-conda
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network micromamba create --yes --always-copy --prefix /opt/miniconda3/envs/pytorch --override-channels --channel conda-forge python=3.10 'cmake<4' mkl mkl-include ninja 'numpy<2' pillow pip pyyaml 'setuptools<70' \
 && mkdir -p /out/files/opt/miniconda3/envs/pytorch && cp -al /opt/miniconda3/envs/pytorch/. /out/files/opt/miniconda3/envs/pytorch

# Installing the run-time packages.
FROM amd-repository AS runtime
RUN zypper --non-interactive install -y --no-recommends \
      rocm-dev rocm-ml-sdk \
 && zypper clean --all \
 && find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
RUN ldconfig
RUN zypper --non-interactive install -y --no-recommends \
      autoconf automake cmake gawk gcc10 gcc10-c++ gcc10-fortran git graphviz libjson-c-devel libtool nano ncurses-devel numactl patch tar which zlib-devel gcc-c++ \
 && zypper clean --all \
 && find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
COPY --from=conda /out/files/ /
ENV CONDA_PREFIX=/opt/miniconda3/envs/pytorch PATH=/opt/miniconda3/envs/pytorch/bin:$PATH

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=/opt/miniconda3/envs/pytorch/bin/python3.10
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
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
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
      >> /tmp/family.txt
RUN printf '%s\n' \
      'filelock' \
      'jinja2' \
      'networkx' \
      'sympy' \
      'typing-extensions' \
      'numpy' \
      'pillow>=5.3.0,!=8.3.*' \
      'requests' \
      'torch' \
      'urllib3>=1.25' \
      'torch>1.13' \
      'tqdm' \
      'torchdata' \
      >> /tmp/requirements.txt
RUN touch /tmp/constraints.txt
RUN printf '%s\n' \
      'cuda-bindings; sys_platform == '\''never'\''' \
      'cuda-core; sys_platform == '\''never'\''' \
      'cuda-pathfinder; sys_platform == '\''never'\''' \
      'cuda-python; sys_platform == '\''never'\''' \
      'cuda-toolkit; sys_platform == '\''never'\''' \
      'xformers; sys_platform == '\''never'\''' \
      'torch; sys_platform == '\''never'\''' \
      'apex; sys_platform == '\''never'\''' \
      'torchvision; sys_platform == '\''never'\''' \
      'torchdata; sys_platform == '\''never'\''' \
      'torchtext; sys_platform == '\''never'\''' \
      'torchaudio; sys_platform == '\''never'\''' \
      >> /tmp/overrides.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-changes "$($PYTHON -c 'import sys; print(sys.prefix)')" \
      install-unpinned ''

# Leaving out what is to be removed.
FROM python-packages AS trim-python-packages
RUN find /out/files -xdev -mindepth 1 \( -path '/out/files/opt/rocm*/lib/librocm_smi64.so*' -o -path '/out/files/opt/rocm*/lib/rocm_smi64' -o -path '/out/files/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/out/files/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /out/files/usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /out/files/usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/out/files/usr/lib64/librocm_smi64.so*' -o -path /out/files/usr/lib64/rocm_smi64 -o -path /out/files/usr/lib64/cmake/rocm_smi64 -o -path '/out/files*-packages/torch/lib/librocm_smi64.so*' -o -path '/out/files*-packages/torch/lib/rocm_smi64' -o -path '/out/files*-packages/torch/lib/cmake/rocm_smi64' -o -path '/out/files*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '/out/files*/_rocm_sdk_*/lib/rocm_smi64' -o -path '/out/files*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/out/files/opt/rocm*/lib/liboam.so*' -o -path '/out/files/opt/rocm*/lib/oam' -o -path '/out/files/opt/rocm*/lib/cmake/oam' -o -path '/out/files/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /out/files/usr/lib/x86_64-linux-gnu/oam -o -path /out/files/usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/out/files/usr/lib64/liboam.so*' -o -path /out/files/usr/lib64/oam -o -path /out/files/usr/lib64/cmake/oam -o -path '/out/files*-packages/torch/lib/liboam.so*' -o -path '/out/files*-packages/torch/lib/oam' -o -path '/out/files*-packages/torch/lib/cmake/oam' -o -path '/out/files*/_rocm_sdk_*/lib/liboam.so*' -o -path '/out/files*/_rocm_sdk_*/lib/oam' -o -path '/out/files*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +

# Setting up the build tools.
FROM amd-repository AS toolchain
RUN zypper --non-interactive install -y --no-recommends \
      cmake gcc-c++ make rocm-hip-runtime-devel \
 && zypper clean --all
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
RUN zypper --non-interactive install -y --no-recommends \
      rocm-ml-sdk \
 && zypper clean --all
RUN zypper --non-interactive install -y --no-recommends \
      rocm-dev rocm-ml-sdk autoconf automake cmake gawk gcc10 gcc10-c++ gcc10-fortran git graphviz libjson-c-devel libtool nano ncurses-devel numactl patch tar which zlib-devel \
 && zypper clean --all
COPY --from=conda /out/files/ /
ENV CONDA_PREFIX=/opt/miniconda3/envs/pytorch PATH=/opt/miniconda3/envs/pytorch/bin:$PATH
ENV PYTHON=/opt/miniconda3/envs/pytorch/bin/python3.10
RUN pip-run --version
ENV PYTHONPATH=/opt/borrowed${PYTHONPATH:+:$PYTHONPATH}
RUN for tool in amdgpu-arch offload-arch rocm_agent_enumerator rocminfo; do \
      for real in /usr/bin/$tool /usr/lib/llvm-*/bin/$tool /opt/rocm*/bin/$tool /opt/rocm*/llvm/bin/$tool; do \
        [ ! -e "$real" ] || ln -sf /usr/local/bin/answer-gpu-detection "$real"; \
      done; \
      ln -sf answer-gpu-detection /usr/local/bin/$tool; \
    done

# Building the component rocm_smi_lib.
FROM builder AS build-rocm_smi_lib
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git pkg-config libdrm-devel \
 && zypper clean --all
WORKDIR /src/rocm_smi_lib
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rocm_smi_lib rocm-5.5.1 with-submodules
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rocm_smi_lib /opt/rocm-patched 2 \
      'export ROCM_VERSION="5.5.1"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '# The soname comes from git tags, and is 1 without them. Take that of the library which this one replaces.' \
      'for pair in rocm_smi:librocm_smi64 oam:liboam; do' \
      '  for file in "$ROCM_PATH/lib/${pair#*:}".so.*; do' \
      '    [[ $file =~ \.so\.([0-9]+)$ ]] || continue' \
      '    sed -i "s/^get_version_from_tag(\"1.0.0.0\" .*/get_version_from_tag(\"${BASH_REMATCH[1]}.0.0.0\" no-tag GIT)/" \' \
      '      "${pair%:*}/CMakeLists.txt"' \
      '  done' \
      'done' \
      ')' \
      'CXX="${CXX:-hipcc}" cmake -S . -B /src/.build -DCMAKE_BUILD_TYPE=Release \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli \' \
      '  -DGPU_TARGETS=gfx90a -DAMDGPU_TARGETS=gfx90a -DCMAKE_HIP_ARCHITECTURES=gfx90a -DFILE_REORG_BACKWARD_COMPATIBILITY=OFF' \
      'cmake --build /src/.build --parallel "$JOBS"' \
      'cmake --install /src/.build' \
      '[ -e build ] || mv /src/.build build' \
      'compgen -G "$PREFIX/lib*/librocm_smi64.so*" >/dev/null || { echo "rocm_smi_lib is to replace librocm_smi64, but installed none" >&2; exit 1; }' \
      'compgen -G "$PREFIX/lib*/liboam.so*" >/dev/null || { echo "rocm_smi_lib is to replace liboam, but installed none" >&2; exit 1; }'

# Building the component aws-ofi-rccl.
FROM builder AS build-aws-ofi-rccl
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      autoconf automake libtool make pkg-config \
 && zypper clean --all
WORKDIR /src/aws-ofi-rccl
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/aws-ofi-rccl cxi with-submodules
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,source=gfxstack-sources/private/aws-ofi-rccl-0/cpe-23.03.tar,target=/run/gfxstack-sources/private/aws-ofi-rccl-0/cpe-23.03.tar \
    with-network with-files / /run/gfxstack-sources/private/aws-ofi-rccl-0/cpe-23.03.tar -- \
    build-component aws-ofi-rccl /opt/aws-ofi-rccl 2 \
      'export ROCM_VERSION="5.5.1"' \
      'export CPPFLAGS="-I${ROCM_PATH}/include"' \
      'export LIBRARY_PATH="${ROCM_PATH}/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'export LDFLAGS="-lcxi"' \
      'export LD_LIBRARY_PATH="/opt/cray-deps:/opt/cray/libfabric/1.15.2.0/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"' \
      'if [ -e configure ]; then true' \
      'elif [ -e autogen.sh ]; then NOCONFIGURE=1 bash ./autogen.sh' \
      'elif [ -e autogen.pl ]; then perl ./autogen.pl' \
      'else autoreconf --install; fi' \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --disable-tests --with-libfabric=/opt/cray/libfabric/1.15.2.0 --with-hip=/opt/rocm --with-rccl=/opt/rocm --enable-trace' \
      'make -j"$JOBS"' \
      'make install'

# Building the component rccl-tests.
FROM builder AS build-rccl-tests
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git make perl \
 && zypper clean --all
WORKDIR /src/rccl-tests
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rccl-tests HEAD with-submodules
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,source=gfxstack-sources/private/rccl-tests-0/cpe-23.03.tar,target=/run/gfxstack-sources/private/rccl-tests-0/cpe-23.03.tar \
    with-network with-files / /run/gfxstack-sources/private/rccl-tests-0/cpe-23.03.tar -- \
    build-component rccl-tests /opt/rccltests 2 \
      'export ROCM_VERSION="5.5.1"' \
      'export GPU_TARGETS="gfx90a"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'export LD_LIBRARY_PATH="/opt/cray-deps:/opt/cray/libfabric/1.15.2.0/lib64:/opt/cray/pe/mpich/8.1.25/ofi/crayclang/10.0/lib:/opt/cray/pe/lib64:/opt/cray/pe/lib64/cce${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"' \
      '(' \
      'if [ -f src/common.h ] && ! grep -qs '\''<cstring>'\'' src/common.h src/common.cu; then' \
      '  sed -i '\''1i #include <cstring>'\'' src/common.h' \
      'fi' \
      ')' \
      'set -- MPI=1 MPI_HOME=/opt/cray/pe/mpich/8.1.25/ofi/crayclang/10.0' \
      '[ ! -d projects/rccl-tests ] || cd projects/rccl-tests' \
      'export PATH=$PATH:$ROCM_PATH/bin' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || set -- MPI=1 MPI_HOME="$OPENMPI_PREFIX" "$@"' \
      'rccl=${RCCL_PREFIX:-$ROCM_PATH}' \
      'make -j"$JOBS" GPU_TARGETS="$GPU_TARGETS" NCCL_HOME="$rccl" CUSTOM_RCCL_LIB="$rccl/lib" "$@"' \
      'install -D -t "$PREFIX/bin" build/*_perf'

# Building the component magma.
FROM builder AS build-magma
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      make gcc-fortran perl openblas-devel \
 && zypper clean --all
WORKDIR /src/magma
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/icl-utk-edu/magma c62d700d880c7283b33fb1d615d62fc9c7f7ca21 with-submodules
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component magma /opt/magma 2 \
      'export ROCM_VERSION="5.5.1"' \
      'export GPU_TARGET="gfx90a"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'export MKLROOT="/opt/miniconda3/envs/pytorch"' \
      '# OpenBLAS, unless the spec points MKLROOT at MKL.' \
      'if [ -n "${MKLROOT:-}" ]; then' \
      '  cp make.inc-examples/make.inc.hip-gcc-mkl make.inc' \
      '  export LIBRARY_PATH=$MKLROOT/lib${LIBRARY_PATH:+:$LIBRARY_PATH} LD_RUN_PATH=$MKLROOT/lib:$ROCM_PATH/lib' \
      'else' \
      '  cp make.inc-examples/make.inc.hip-gcc-openblas make.inc' \
      '  export OPENBLASDIR=${OPENBLASDIR:-/usr}' \
      'fi' \
      'echo '\''DEVCCFLAGS += --gpu-max-threads-per-block=256'\'' >>make.inc' \
      'export PATH=$PATH:$ROCM_PATH/bin HIPDIR=$ROCM_PATH' \
      'make -j"$JOBS" -f make.gen.hipMAGMA' \
      'make -j"$JOBS" lib/libmagma.so JOBS="$JOBS" FOPENMP= GPU_TARGET="$GPU_TARGET" VALID_GFXS="${GPU_TARGET//gfx/}" \' \
      '  '\''TARGET_GFX=--offload-arch=gfx$(gfx)'\'' "$@"' \
      'mkdir -p "$PREFIX/include" "$PREFIX/lib"' \
      'cp include/*.h "$PREFIX/include/"' \
      'cp -P lib/libmagma.so* "$PREFIX/lib/"'

# Building the component pytorch.
FROM builder AS build-pytorch
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git pkg-config libdrm-devel xz-devel libnuma-devel \
 && zypper clean --all
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel scikit-build-core 'cmake>=3.27,<4' ninja numpy packaging pyyaml requests six 'typing-extensions>=4.10.0' 'numpy<2' 'setuptools<70'
WORKDIR /src/pytorch
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/pytorch v2.0.1 with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
RUN missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do rpm -q $package >/dev/null || echo $package; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rocm-patched/lib*/librocm_smi64.so* /opt/rocm-patched/lib*/rocm_smi64 \
          /opt/rocm-patched/lib*/liboam.so* /opt/rocm-patched/lib*/oam; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component pytorch /usr/local 4 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export PYTORCH_ROCM_ARCH="gfx90a"' \
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export BUILD_TEST="0"' \
      'export PYTORCH_BUILD_VERSION="2.0.1"' \
      'export PYTORCH_BUILD_NUMBER="1"' \
      'export REL_WITH_DEB_INFO="1"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'export CMAKE_PREFIX_PATH="/opt/miniconda3/envs/pytorch${ROCM_PATH:+:$ROCM_PATH}"' \
      'export CPATH="/usr/lib64/gcc/x86_64-suse-linux/10/include"' \
      'export LDFLAGS="-ltinfo"' \
      'export CFLAGS="${CFLAGS:--O2} -g"' \
      'export CXXFLAGS="${CXXFLAGS:--O2} -g"' \
      'export HIPCC_COMPILE_FLAGS_APPEND="${HIPCC_COMPILE_FLAGS_APPEND:-} -g" STRIP=true' \
      '(' \
      '[ -z "${MAGMA_PREFIX:-}" ] || export MAGMA_HOME=$MAGMA_PREFIX' \
      '"$PYTHON" tools/amd_build/build_amd.py' \
      'if grep -qs scikit_build_core.build pyproject.toml; then' \
      '  "$PYTHON" -m pip wheel -v --no-build-isolation --no-deps -w "$WHEELS" . "$@"' \
      'else' \
      '  "$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      'fi' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component apex.
FROM builder AS build-apex
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja numpy packaging py-cpuinfo 'setuptools<70'
WORKDIR /src/apex
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/apex 18921471b2eb8240f1787d28405b32bb93e9e671 with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do rpm -q $package >/dev/null || echo $package; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rocm-patched/lib*/librocm_smi64.so* /opt/rocm-patched/lib*/rocm_smi64 \
          /opt/rocm-patched/lib*/liboam.so* /opt/rocm-patched/lib*/oam; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component apex /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export PYTORCH_ROCM_ARCH="gfx90a"' \
      'export APEX_BUILD_CPP_OPS="1"' \
      'export APEX_BUILD_CUDA_OPS="1"' \
      'export BUILD_VERSION="0.1"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '# The newer builder swaps the whole target list for the first GPU that rocminfo names.' \
      'if [ -f op_builder/builder.py ]; then' \
      '  sed -i '\''s/if self\.get_rocm_gpu_arch():/if not os.getenv("PYTORCH_ROCM_ARCH") and self.get_rocm_gpu_arch():/'\'' \' \
      '    op_builder/builder.py' \
      'fi' \
      ')' \
      '(' \
      '[ -d op_builder ] || set -- --cpp_ext --cuda_ext "$@"' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component vision.
FROM builder AS build-vision
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      libjpeg8-devel libpng16-devel libpng16-compat-devel libwebp-devel \
 && zypper clean --all
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel ninja numpy packaging 'setuptools<70'
WORKDIR /src/vision
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/vision fa99a5360fbcd1683311d57a76fcc0e7323a4c1e with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do rpm -q $package >/dev/null || echo $package; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rocm-patched/lib*/librocm_smi64.so* /opt/rocm-patched/lib*/rocm_smi64 \
          /opt/rocm-patched/lib*/liboam.so* /opt/rocm-patched/lib*/oam; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component vision /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export PYTORCH_ROCM_ARCH="gfx90a"' \
      'export FORCE_CUDA="1"' \
      'export BUILD_VERSION="0.15.2"' \
      'export TORCHVISION_USE_NVJPEG="0"' \
      'export TORCHVISION_USE_VIDEO_CODEC="0"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component data.
FROM builder AS build-data
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel 'setuptools<70'
WORKDIR /src/data
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/data e1feeb2542293e42f083d24301386db6c003eeee with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do rpm -q $package >/dev/null || echo $package; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rocm-patched/lib*/librocm_smi64.so* /opt/rocm-patched/lib*/rocm_smi64 \
          /opt/rocm-patched/lib*/liboam.so* /opt/rocm-patched/lib*/oam; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component data /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component text.
FROM builder AS build-text
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git patch \
 && zypper clean --all
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel 'cmake<4' ninja 'setuptools<70'
WORKDIR /src/text
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/text 4571036cf66c539e50625218aeb99a288d79f3e1 with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do rpm -q $package >/dev/null || echo $package; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rocm-patched/lib*/librocm_smi64.so* /opt/rocm-patched/lib*/rocm_smi64 \
          /opt/rocm-patched/lib*/liboam.so* /opt/rocm-patched/lib*/oam; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component text /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export BUILD_VERSION="0.15.2"' \
      'export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS}"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component audio.
FROM builder AS build-audio
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git make patch pkg-config \
 && zypper clean --all
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel 'cmake<4' ninja 'setuptools<70'
WORKDIR /src/audio
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/audio 31de77dad5c89274451b3f5c4bcb630be12787c4 with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do rpm -q $package >/dev/null || echo $package; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rocm-patched/lib*/librocm_smi64.so* /opt/rocm-patched/lib*/rocm_smi64 \
          /opt/rocm-patched/lib*/liboam.so* /opt/rocm-patched/lib*/oam; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component audio /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export BUILD_VERSION="2.0.2"' \
      'export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS}"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '# LoadHIP.cmake reads a file that only some ROCm installations have.' \
      'if grep -qs version-dev cmake/LoadHIP.cmake && [ -e "$ROCM_PATH/.info/version" ]; then' \
      '  [ -e "$ROCM_PATH/.info/version-dev" ] || ln -s version "$ROCM_PATH/.info/version-dev"' \
      'fi' \
      ')' \
      '(' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
COPY --from=build-rocm_smi_lib /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-aws-ofi-rccl /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rccl-tests /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-magma /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-pytorch /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-apex /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-vision /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-data /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-text /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-audio /out/packages/ /usr/share/gfxstack/components/
RUN missing=$(sort -u /usr/share/gfxstack/components/*.packages | \
      while read -r package; do rpm -q $package >/dev/null || echo $package; done); \
    [ -z "$missing" ] || { zypper --non-interactive install -y --no-recommends \
      $missing \
 && zypper clean --all \
 && find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librocm_smi64.so*' -o -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' \) -prune -exec rm -rf {} +
RUN find /usr/share/gfxstack/components -name '*.deleted' -exec cat {} + | xargs -r -d '\n' rm -rf
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-aws-ofi-rccl /out/files/ /
COPY --from=build-rccl-tests /out/files/ /
COPY --from=build-magma /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY --from=build-apex /out/files/ /
COPY --from=build-vision /out/files/ /
COPY --from=build-data /out/files/ /
COPY --from=build-text /out/files/ /
COPY --from=build-audio /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rocm-patched/lib*/librocm_smi64.so* /opt/rocm-patched/lib*/rocm_smi64 \
          /opt/rocm-patched/lib*/liboam.so* /opt/rocm-patched/lib*/oam; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV PATH=/opt/rocm-patched/bin:/opt/aws-ofi-rccl/bin:/opt/rccltests/bin:/opt/magma/bin:$PATH
ENV ROCM_PATH="/opt/rocm"
ENV PATH="${PATH:+$PATH:}/opt/rocm/llvm/bin"
ENV LD_LIBRARY_PATH="/opt/cray/libfabric/1.15.2.0/lib64:/opt/cray/pe/mpich/8.1.25/ofi/crayclang/10.0/lib:/opt/cray/pe/lib64:/opt/cray/pe/lib64/cce${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
ENV CXI_FORK_SAFE="1"
ENV CXI_FORK_SAFE_HP="1"
ENV FI_CXI_DISABLE_CQ_HUGETLB="1"
ENV WITH_CONDA="true"
LABEL gfxstack.gpus="gfx90a" \
      gfxstack.spec="lumi-pytorch@sha256:b2fa844a87c3cd115f8d9a49bc934e4e6e591b5c87254a4ad0eb473be596adad" \
      gfxstack.version="0.1.0" \
      gfxstack.site="lumi"
