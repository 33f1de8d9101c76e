# The image mlperf-llama for gfx942 and gfx950, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes, or in the spec's folder.

# Getting the base image.
FROM docker.io/library/ubuntu:24.04 AS base

# Adding the spec's repositories.
FROM base AS repositories
LABEL gfxstack.base="docker.io/library/ubuntu:24.04"
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY ainic.sources /etc/apt/sources.list.d/ainic.sources

# Getting the key of AMD's repository.
FROM repositories AS amd-key
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in curl; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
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
    with-network add-amd-repository apt \
      https://repo.radeon.com/rocm/rocm.gpg.key \
      noble \
      'release o=repo.radeon.com' \
      https://repo.radeon.com/rocm/apt/7.2 \
      https://repo.radeon.com/graphics/7.2/ubuntu \
      https://repo.radeon.com/amdgpu/7.2/ubuntu

# Adding AMD's repository.
FROM repositories AS amd-repository
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY --from=amd-key /out/files/ /
ENV ROCM_PATH=/opt/rocm PATH=/opt/rocm/bin:$PATH

# Installing the run-time packages.
FROM amd-repository AS runtime
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' \) -prune -exec rm -rf {} +
RUN ldconfig
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ethtool ffmpeg git git-lfs ibverbs-utils infiniband-diags jq kmod libionic-dev libz3-dev make numactl pciutils rdma-core sudo wget xz-utils python3.12 ca-certificates gcc libc6-dev python3.12-dev g++ ninja-build cmake rocm-hip-runtime-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' \) -prune -exec rm -rf {} +
RUN python3.12 -B -m venv --without-pip /opt/venv
ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:$PATH

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=/opt/venv/bin/python3.12
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo python3.12-venv); \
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
      >> /tmp/family.txt
RUN printf '%s\n' \
      'blobfile' \
      'expecttest' \
      'hip-python' \
      'loguru' \
      'markdown2' \
      'matplotlib' \
      'megatron-energon==7.3.2' \
      'mlflow==3.11.1' \
      'nltk' \
      'plotext' \
      'pre-commit' \
      'pyrsmi' \
      'torchdata>=0.8.0' \
      'tqdm==4.67.3' \
      'tyro' \
      'wandb' \
      'weasyprint' \
      'webdataset==1.0.2' \
      'mlperf-common @ git+https://github.com/NVIDIA/mlperf-common' \
      'mlperf-logging @ git+https://github.com/mlcommons/logging@6.0.0-rc5' \
      'primus-mllog @ https://github.com/mlcommons/training_results_v6.0/raw/eabf23a07b2a0c60a289ff871dc3a46fff0d0421/AMD/benchmarks/llama31_8b/implementations/MI355X_EPYC_9575F_primus/primus_mllog-0.1.21-py3-none-any.whl' \
      'accelerate==1.9.0' \
      'av==16.0.1' \
      'boto3==1.35.42' \
      'datasets==3.6.0' \
      'flask-restful' \
      'numcodecs==0.12.1' \
      'nvdlfw-inspect==0.2.2' \
      'optree==0.18.0' \
      'peft' \
      'pynvml' \
      'scipy' \
      'tensorboard==2.20.0' \
      'tensorstore==0.1.45' \
      'transformers==4.55.0' \
      'trl==0.21.0' \
      'typeguard' \
      'wrapt' \
      'zarr==2.18.7' \
      'diffusers==0.33.1' \
      'flatten-dict==0.4.2' \
      'hydra-core==1.3.2' \
      'python-dotenv==1.0.1' \
      'xarray[parallel]==2025.3.0' \
      'iopath' \
      'tensordict' \
      'torchmetrics==1.0.3' \
      'torchrec' \
      'cmake==3.31.6' \
      'pip' \
      'pytest-cov' \
      'pytest-csv' \
      'pytest-mock' \
      'pytest-random-order' \
      'wheel' \
      'triton==3.6.0' \
      'cxxfilt>=0.2.0' \
      'tqdm>=4.28.1' \
      'numpy' \
      'PyYAML>=5.1' \
      'pytest>=3.5.1' \
      'packaging>=14.0' \
      'matplotlib>=3.8' \
      'pandas>=2.2.2' \
      'torch' \
      'pillow>=5.3.0,!=8.3.*' \
      'einops' \
      'absl-py' \
      'packaging' \
      'ninja' \
      'tilelang==0.1.8' \
      'apache-tvm-ffi<=0.1.12' \
      'quack-kernels>=0.3.4' \
      'triton>=3.5.0' \
      'transformers' \
      'setuptools>=61.0.0' \
      'filelock' \
      'typing-extensions>=4.10.0' \
      'setuptools<82; python_version >= '\''3.12'\''' \
      'sympy>=1.13.3' \
      'networkx>=2.5.1' \
      'jinja2' \
      'fsspec>=0.8.5' \
      'pydantic' \
      'importlib-metadata>=1.0' \
      'torch>=2.1' \
      'onnxscript' \
      'onnx' \
      'torchdata' \
      'datasets' \
      'huggingface_hub[hf_transfer]' \
      'safetensors' \
      'kagglehub==0.4.0' \
      'sentencepiece' \
      'tiktoken' \
      'blobfile>=2' \
      'tokenizers' \
      'tqdm' \
      'omegaconf' \
      'psutil' \
      'Pillow>=9.4.0' \
      'pyarrow<21.0.0' \
      'pybind11>=3.0.1' \
      'pandas' \
      'flydsl==0.4.0' \
      >> /tmp/requirements.txt
RUN touch /tmp/constraints.txt
RUN printf '%s\n' \
      'pyarrow==21.0.0' \
      'cuda-bindings; sys_platform == '\''never'\''' \
      'cuda-core; sys_platform == '\''never'\''' \
      'cuda-pathfinder; sys_platform == '\''never'\''' \
      'cuda-python; sys_platform == '\''never'\''' \
      'cuda-toolkit; sys_platform == '\''never'\''' \
      'xformers; sys_platform == '\''never'\''' \
      'apex; sys_platform == '\''never'\''' \
      'torchaudio; sys_platform == '\''never'\''' \
      'torchvision; sys_platform == '\''never'\''' \
      'flash_attn; sys_platform == '\''never'\''' \
      'grouped_gemm; sys_platform == '\''never'\''' \
      'causal_conv1d; sys_platform == '\''never'\''' \
      'mamba_ssm; sys_platform == '\''never'\''' \
      'primus-turbo; sys_platform == '\''never'\''' \
      'torch; sys_platform == '\''never'\''' \
      'transformer_engine; sys_platform == '\''never'\''' \
      'fbgemm_gpu; sys_platform == '\''never'\''' \
      'torchtune; sys_platform == '\''never'\''' \
      'torchao; sys_platform == '\''never'\''' \
      'amd-aiter; sys_platform == '\''never'\''' \
      >> /tmp/overrides.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-changes "$($PYTHON -c 'import sys; print(sys.prefix)')" \
      install-unpinned ''

# Leaving out what is to be removed.
FROM python-packages AS trim-python-packages
RUN find /out/files -xdev -mindepth 1 \( -path '/out/files/opt/rocm*/lib/libhipblaslt.so*' -o -path '/out/files/opt/rocm*/lib/hipblaslt' -o -path '/out/files/opt/rocm*/lib/cmake/hipblaslt' -o -path '/out/files/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /out/files/usr/lib/x86_64-linux-gnu/hipblaslt -o -path /out/files/usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/out/files/usr/lib64/libhipblaslt.so*' -o -path /out/files/usr/lib64/hipblaslt -o -path /out/files/usr/lib64/cmake/hipblaslt -o -path '/out/files*-packages/torch/lib/libhipblaslt.so*' -o -path '/out/files*-packages/torch/lib/hipblaslt' -o -path '/out/files*-packages/torch/lib/cmake/hipblaslt' -o -path '/out/files*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '/out/files*/_rocm_sdk_*/lib/hipblaslt' -o -path '/out/files*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/out/files/opt/rocm*/lib/librccl.so*' -o -path '/out/files/opt/rocm*/lib/rccl' -o -path '/out/files/opt/rocm*/lib/cmake/rccl' -o -path '/out/files/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /out/files/usr/lib/x86_64-linux-gnu/rccl -o -path /out/files/usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/out/files/usr/lib64/librccl.so*' -o -path /out/files/usr/lib64/rccl -o -path /out/files/usr/lib64/cmake/rccl -o -path '/out/files*-packages/torch/lib/librccl.so*' -o -path '/out/files*-packages/torch/lib/rccl' -o -path '/out/files*-packages/torch/lib/cmake/rccl' -o -path '/out/files*/_rocm_sdk_*/lib/librccl.so*' -o -path '/out/files*/_rocm_sdk_*/lib/rccl' -o -path '/out/files*/_rocm_sdk_*/lib/cmake/rccl' \) -prune -exec rm -rf {} +

# Setting up the build tools.
FROM amd-repository AS toolchain
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake g++ make rocm-hip-runtime-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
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
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm ethtool ffmpeg git git-lfs ibverbs-utils infiniband-diags jq kmod libionic-dev libz3-dev make numactl pciutils rdma-core sudo wget xz-utils \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      python3.12 python3.12-dev ca-certificates \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
RUN python3.12 -B -m venv --without-pip /opt/venv
ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:$PATH
ENV PYTHON=/opt/venv/bin/python3.12
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo python3.12-venv); \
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
    with-network fetch-source git https://github.com/ROCm/rocm-libraries de5c1aebb641af098d9310a9fcca5591a7c066c8 alone
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component hipblaslt /usr/local 4 \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_TARGETS="gfx942;gfx950"' \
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

# Building the component ucx.
FROM builder AS build-ucx
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      make pkg-config libibverbs-dev librdmacm-dev libnuma-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /src/ucx
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url https://github.com/openucx/ucx/releases/download/v1.18.0/ucx-1.18.0.tar.gz ''
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component ucx /opt/ucx 2 \
      'export ROCM_VERSION="7.2.0"' \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --with-rocm="$ROCM_PATH" --without-go --without-java "$@"' \
      'make -j"$JOBS"' \
      'make install' \
      '# configure only warns when it finds no ROCm.' \
      '[ -e "$PREFIX/lib/ucx/libuct_rocm.so" ] || { echo "ucx was built without its ROCm transport" >&2; exit 1; }'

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
    with-network fetch-source git https://github.com/open-mpi/ompi v4.1.6 with-submodules
COPY --from=build-ucx /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-ucx /out/files/ /
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component openmpi /opt/openmpi 2 \
      'export UCX_PREFIX="/opt/ucx"' \
      'export PATH="/opt/ucx/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/ucx/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/ucx/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/ucx/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/ucx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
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
    with-network fetch-source git https://github.com/ROCm/rccl release/rocm-rel-7.2 with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rccl /opt/rccl 4 \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_TARGETS="gfx942;gfx950"' \
      '# The build folder is inside the tree, where amd-anp looks for it.' \
      '[ ! -d projects/rccl ] || cd projects/rccl' \
      'export PATH=$PATH:$ROCM_PATH/bin' \
      'CXX=$ROCM_PATH/bin/hipcc cmake -S . -B build/release -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTS=OFF \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_PREFIX_PATH="$ROCM_PATH" \' \
      '  -DROCM_PATH="$ROCM_PATH" -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS" "$@"' \
      'cmake --build build/release -j "$JOBS"' \
      'cmake --install build/release' \
      'compgen -G "$PREFIX/lib*/librccl.so*" >/dev/null || { echo "rccl is to replace librccl, but installed none" >&2; exit 1; }'

# Building the component amd-anp.
FROM builder AS build-amd-anp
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
      make libboost-dev libfmt-dev libibverbs-dev libionic-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /src/amd-anp
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/amd-anp v1.3.0 with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-ucx /out/packages/ /tmp/needed/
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
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,from=build-rccl,source=/src/rccl,target=/src/rccl \
    with-network build-component amd-anp /opt/rccl 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export UCX_PREFIX="/opt/ucx"' \
      'export PATH="/opt/ucx/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/ucx/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/ucx/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/ucx/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/ucx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export OPENMPI_PREFIX="/opt/openmpi"' \
      'export PATH="/opt/openmpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/openmpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/openmpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/openmpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/openmpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      '# It compiles some of RCCL'\''s own files, the hipified ones among them.' \
      'tree=$SOURCES/rccl' \
      '[ ! -d "$tree/projects/rccl" ] || tree=$tree/projects/rccl' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || set -- MPI_INCLUDE="$OPENMPI_PREFIX/include" MPI_LIB_PATH="$OPENMPI_PREFIX/lib" "$@"' \
      'make -j"$JOBS" CC="$ROCM_PATH/bin/hipcc" ROCM_PATH="$ROCM_PATH" RCCL_HOME="$tree" RCCL_BUILD="$tree/build/release" \' \
      '  "$@"' \
      'install -D -t "$PREFIX/lib" build/librccl-*.so'

# Building the component rocshmem.
FROM builder AS build-rocshmem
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
      git pkg-config libibverbs-dev libnuma-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
WORKDIR /src/rocshmem
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rocSHMEM e95360961dfa5575a49fe79abdf41ab9e4aeb543 with-submodules
COPY --from=build-ucx /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rocshmem /opt/rocshmem 2 \
      'export UCX_PREFIX="/opt/ucx"' \
      'export PATH="/opt/ucx/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/ucx/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/ucx/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/ucx/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/ucx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export OPENMPI_PREFIX="/opt/openmpi"' \
      'export PATH="/opt/openmpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/openmpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/openmpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/openmpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/openmpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_TARGETS="gfx942;gfx950"' \
      'export MPI_HOME="${OPENMPI_PREFIX}"' \
      'CXX="${CXX:-hipcc}" cmake -S . -B /src/.build -DCMAKE_BUILD_TYPE=Release \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli \' \
      '  -DGPU_TARGETS="gfx942;gfx950" -DAMDGPU_TARGETS="gfx942;gfx950" -DCMAKE_HIP_ARCHITECTURES="gfx942;gfx950" -DGPU_TARGETS="$GPU_TARGETS" -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DUSE_IPC=ON -DUSE_GDA=ON -DGDA_MLX5=ON -DBUILD_FUNCTIONAL_TESTS=OFF -DBUILD_UNIT_TESTS=OFF -DBUILD_EXAMPLES=OFF' \
      'cmake --build /src/.build --parallel "$JOBS"' \
      'cmake --install /src/.build' \
      '[ -e build ] || mv /src/.build build'

# Building the component pytorch.
FROM builder AS build-pytorch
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
      git pkg-config libdrm-dev liblzma-dev libnuma-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel scikit-build-core 'cmake>=3.27,<4' ninja numpy packaging pyyaml requests six 'typing-extensions>=4.10.0'
WORKDIR /src/pytorch
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/pytorch 449b1768410104d3ed79d3bcfe4ba1d65c7f22c0 with-submodules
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component pytorch /usr/local 4 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export BUILD_TEST="0"' \
      'export PYTORCH_BUILD_VERSION="2.10.0"' \
      'export PYTORCH_BUILD_NUMBER="1"' \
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
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja numpy packaging py-cpuinfo
WORKDIR /src/apex
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/apex e37ed124b424178962348bdb4c2a06a81766cadb with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component apex /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      'export APEX_BUILD_CPP_OPS="1"' \
      'export APEX_BUILD_CUDA_OPS="1"' \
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

# Building the component audio.
FROM builder AS build-audio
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
      git make patch pkg-config \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel 'cmake<4' ninja
WORKDIR /src/audio
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/audio 8ad2aa5d354d1bf432339113860185d5a5d1abbd with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component audio /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS}"' \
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

# Building the component vision.
FROM builder AS build-vision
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
      libjpeg-dev libpng-dev libwebp-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel ninja numpy packaging
WORKDIR /src/vision
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/vision acccf86477759b2d3500f1ae1be065f7b1e409ec with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component vision /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      'export FORCE_CUDA="1"' \
      'export TORCHVISION_USE_NVJPEG="0"' \
      'export TORCHVISION_USE_VIDEO_CODEC="0"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component flash-attention.
FROM builder AS build-flash-attention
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
      git \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja packaging psutil
WORKDIR /src/flash-attention
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/flash-attention 6387433156558135a998d5568a9d74c1778666d8 with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component flash-attention /usr/local 4 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_ARCHS="gfx942;gfx950"' \
      'export BUILD_TARGET="rocm"' \
      'export FLASH_ATTENTION_FORCE_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component grouped_gemm.
FROM builder AS build-grouped_gemm
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja
WORKDIR /src/grouped_gemm
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/caaatch22/grouped_gemm rocm with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component grouped_gemm /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      '(' \
      '# With no target of its own, the extension gets those of PYTORCH_ROCM_ARCH.' \
      'sed -i '\''/^ *"--offload-arch=gfx942",$/d'\'' setup.py' \
      ')' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component causal-conv1d.
FROM builder AS build-causal-conv1d
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja packaging
WORKDIR /src/causal-conv1d
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/Dao-AILab/causal-conv1d e940ead2fd962c56854455017541384909ca669f with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component causal-conv1d /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export HIP_ARCHITECTURES="gfx942,gfx950"' \
      'export CAUSAL_CONV1D_FORCE_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component mamba.
FROM builder AS build-mamba
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools>=61' wheel ninja packaging
WORKDIR /src/mamba
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/AndreasKaratzas/mamba enable-primus-hybrid-models with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component mamba /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export HIP_ARCHITECTURES="gfx942,gfx950"' \
      'export MAMBA_FORCE_BUILD="TRUE"' \
      'export MAMBA_KEEP_CUDA_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component submission.
FROM builder AS build-submission
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/submission
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/mlcommons/training_results_v6.0 eabf23a07b2a0c60a289ff871dc3a46fff0d0421 alone
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component submission /workspace/code 2 \
      'export ROCM_VERSION="7.2.0"' \
      'cd ./AMD/benchmarks/llama31_8b/implementations/MI355X_EPYC_9575F_primus' \
      'cp -r . "$PREFIX" && rm -f "$PREFIX"/*.whl'

# Building the component aiter.
FROM builder AS build-aiter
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
      git \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools setuptools_scm vcs_versioning wheel 'pybind11>=3.0.1' ninja packaging pandas psutil einops triton==3.6.0
WORKDIR /workspace/aiter
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/aiter 77455e3ecf4f0d28756afc452e914940c45b944b with-submodules
COPY --from=build-submission /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-submission /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,from=build-submission,source=/src/submission,target=/src/submission \
    with-network env KEEP_SOURCE=1 build-component aiter /usr/local 2 \
      'export SUBMISSION_PREFIX="/workspace/code"' \
      'export PATH="/workspace/code/bin${PATH:+:$PATH}"' \
      'export CPATH="/workspace/code/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/workspace/code/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/workspace/code/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/workspace/code${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_ARCHS="gfx942;gfx950"' \
      'export BUILD_TARGET="rocm"' \
      'export AITER_USE_SYSTEM_TRITON="1"' \
      '(' \
      'PYTHONPATH=$PWD "$PYTHON" "$SUBMISSION_PREFIX/precompile_aiter.py" && rm -rf aiter/jit/build' \
      ')' \
      'had_build=$(ls -d build 2>/dev/null || true)' \
      'pip-run install --verbose --no-build-isolation --no-deps --no-compile --editable .' \
      '[ -n "$had_build" ] || rm -rf build'

# Building the component primus-turbo.
FROM builder AS build-primus-turbo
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
      git libibverbs-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools 'setuptools_scm>=8' wheel ninja
WORKDIR /src/primus-turbo
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/AMD-AGI/Primus-Turbo 45fe919d3993d18d0bda9a61cbcd778c7bc03f41 with-submodules
COPY --from=build-submission /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
COPY --from=build-aiter /out/packages/ /tmp/needed/
COPY --from=build-ucx /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
COPY --from=build-rocshmem /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-submission /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY --from=build-aiter /out/files/ /
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
COPY --from=build-rocshmem /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component primus-turbo /usr/local 4 \
      'export SUBMISSION_PREFIX="/workspace/code"' \
      'export PATH="/workspace/code/bin${PATH:+:$PATH}"' \
      'export CPATH="/workspace/code/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/workspace/code/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/workspace/code/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/workspace/code${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export UCX_PREFIX="/opt/ucx"' \
      'export PATH="/opt/ucx/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/ucx/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/ucx/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/ucx/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/ucx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export OPENMPI_PREFIX="/opt/openmpi"' \
      'export PATH="/opt/openmpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/openmpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/openmpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/openmpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/openmpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCSHMEM_PREFIX="/opt/rocshmem"' \
      'export PATH="/opt/rocshmem/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocshmem/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocshmem/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocshmem/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocshmem${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_ARCHS="gfx942;gfx950"' \
      'export PRIMUS_TURBO_FRAMEWORK="PYTORCH"' \
      '(' \
      '# Older revisions add the commit to the version, and have no switch for that.' \
      'sed -i '\''s/return f"{base_version}+{commit}".*/return base_version/'\'' setup.py' \
      ')' \
      '(' \
      '[ -z "${ROCSHMEM_PREFIX:-}" ] || export ROCSHMEM_HOME=$ROCSHMEM_PREFIX' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || export MPI_HOME=$OPENMPI_PREFIX' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component flux.
FROM builder AS build-flux
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
WORKDIR /workspace/AMDiffusionBenchmark
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/AMDiffusionBenchmark Flux_patch with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component flux /usr/local 2 \
      'export ROCM_VERSION="7.2.0"' \
      'true'

# Building the component dlrm.
FROM builder AS build-dlrm
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
WORKDIR /workspace/DLRMBenchmark
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/AMD-AGI/DLRMBenchmark main with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component dlrm /usr/local 2 \
      'export ROCM_VERSION="7.2.0"' \
      'true'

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
    with-network fetch-source git https://github.com/ROCm/TransformerEngine 261eda6ab09e603d816af78d31ba793f643f28fd with-submodules
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' \) -prune -exec rm -rf {} +
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt \
          /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component transformerengine /usr/local 4 \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      'export NVTE_ROCM_ARCH="gfx942;gfx950"' \
      'export NVTE_FRAMEWORK="pytorch"' \
      'export NVTE_USE_ROCM="1"' \
      'export NVTE_USE_HIPBLASLT="1"' \
      'export NVTE_NO_LOCAL_VERSION="1"' \
      'export NVTE_FUSED_ATTN_AOTRITON="0"' \
      'export CU_NUM="304"' \
      'export CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT="2"' \
      '(' \
      '# The fused attention from Composable Kernel has code that ROCm 6 cannot compile.' \
      'case ${ROCM_VERSION:-} in 6.*) export NVTE_FUSED_ATTN_CK=${NVTE_FUSED_ATTN_CK:-0} ;; esac' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component fbgemm.
FROM builder AS build-fbgemm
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
      git libtbb-dev \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel scikit-build 'setuptools_git_versioning>=3.0.0' 'cmake<4' ninja jinja2 numpy patchelf pyyaml tabulate
WORKDIR /src/fbgemm
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/FBGEMM fbda30f767186b7cc6f5663fd17c268a5d853c3e with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' \) -prune -exec rm -rf {} +
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl \
          /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component fbgemm /usr/local 4 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      'export BUILD_VERSION="1.5.0"' \
      'export BUILD_FROM_NOVA="0"' \
      'export HIPBLAS_V2="1"' \
      'cd ./fbgemm_gpu' \
      '(' \
      '# setup.py takes its version from the calendar or from git, and its number of jobs from the machine.' \
      'sed -i -e '\''s/^\( *\)def package_version(self).*:$/&\n\1    return os.environ["BUILD_VERSION"]/'\'' \' \
      '  -e '\''s/\(os\.environ\["CMAKE_BUILD_PARALLEL_LEVEL"\] = \)str(.*)$/\1os.environ["JOBS"]/'\'' setup.py' \
      ')' \
      '(' \
      'release=${ROCM_VERSION:-$("$PYTHON" -c '\''import torch.version; print(torch.version.hip)'\'')}' \
      'export BUILD_ROCM_VERSION=${BUILD_ROCM_VERSION:-$(cut -d. -f1,2 <<<"$release")}' \
      '"$PYTHON" setup.py bdist_wheel --build-variant=rocm --build-target=default \' \
      '  -DAMDGPU_TARGETS="$PYTORCH_ROCM_ARCH" -DHIP_ROOT_DIR="$ROCM_PATH" "$@"' \
      'cp dist/*.whl "$WHEELS/"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component torchtune.
FROM builder AS build-torchtune
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel
WORKDIR /src/torchtune
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/torchtune b4c98ac2a37f0397d64c22579aed415ce7264db6 with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component torchtune /usr/local 2 \
      'export ROCM_VERSION="7.2.0"' \
      '(' \
      '# In git the version is an empty string.' \
      'sed -i "s/^__version__ = \"\"\$/__version__ = \"$BUILD_VERSION\"/" torchtune/__init__.py' \
      ')' \
      '(' \
      'sed -i '\''/use_grouped_mm = /s/True/False/'\'' torchtune/modules/moe/utils.py' \
      ')' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component torchao.
FROM builder AS build-torchao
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
      git \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja packaging
WORKDIR /src/torchao
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/ao e9c7bead90b840b280f97374308255957108ce47 with-submodules
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /tmp/needed/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' \) -prune -exec rm -rf {} +
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-pytorch /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt \
          /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component torchao /usr/local 2 \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      'export VERSION_SUFFIX=""' \
      '(' \
      '# The revisions read have only host code for ROCm. Any kernel would be held to gfx942 by this flag.' \
      'sed -i '\''s/extra_compile_args\["nvcc"\]\.append("--offload-arch=gfx942")/pass/'\'' setup.py' \
      ')' \
      '(' \
      'sed -i '\''/pad_inner_dim: bool/s/False/True/'\'' torchao/float8/config.py' \
      ')' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component primus.
FROM builder AS build-primus
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install packaging pybind11 setuptools
WORKDIR /workspace/Primus
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/AMD-AGI/Primus d53c428944c3d74c41c4c96fa2c1776d7e966538 with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component primus /usr/local 2 \
      'export ROCM_VERSION="7.2.0"' \
      'cd third_party/Megatron-LM && "$PYTHON" setup.py build_ext --inplace'

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
COPY --from=build-hipblaslt /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-ucx /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-openmpi /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rccl /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-amd-anp /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rocshmem /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-pytorch /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-apex /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-audio /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-vision /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-flash-attention /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-grouped_gemm /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-causal-conv1d /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-mamba /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-submission /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-aiter /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-primus-turbo /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-flux /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-dlrm /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-transformerengine /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-fbgemm /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-torchtune /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-torchao /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-primus /out/packages/ /usr/share/gfxstack/components/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(sort -u /usr/share/gfxstack/components/*.packages | \
      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || echo $package; done); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' \) -prune -exec rm -rf {} +; }
RUN find / -xdev -mindepth 1 \( -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' \) -prune -exec rm -rf {} +
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-amd-anp /out/files/ /
COPY --from=build-rocshmem /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY --from=build-apex /out/files/ /
COPY --from=build-audio /out/files/ /
COPY --from=build-vision /out/files/ /
COPY --from=build-flash-attention /out/files/ /
COPY --from=build-grouped_gemm /out/files/ /
COPY --from=build-causal-conv1d /out/files/ /
COPY --from=build-mamba /out/files/ /
COPY --from=build-submission /out/files/ /
COPY --from=build-aiter /out/files/ /
COPY --from=build-primus-turbo /out/files/ /
COPY --from=build-flux /out/files/ /
COPY --from=build-dlrm /out/files/ /
COPY --from=build-transformerengine /out/files/ /
COPY --from=build-fbgemm /out/files/ /
COPY --from=build-torchtune /out/files/ /
COPY --from=build-torchao /out/files/ /
COPY --from=build-primus /out/files/ /
RUN find / -xdev -type d \( -path '/opt/rocm*' -o -path '*/_rocm_sdk_*' -o -path '*-packages/torch/lib' \) \
      -name lib ! -path '*llvm*' ! -path '*/lib/lib' -prune -print | while read -r folder; do \
      for file in /usr/local/lib*/libhipblaslt.so* /usr/local/lib*/hipblaslt \
          /opt/rccl/lib*/librccl.so* /opt/rccl/lib*/rccl; do \
        [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"; \
      done; \
    done
RUN ldconfig
ENV PATH=/opt/ucx/bin:/opt/openmpi/bin:/opt/rccl/bin:/opt/rocshmem/bin:/workspace/code/bin:$PATH
ENV ROCM_PATH="/opt/rocm"
ENV UCX_INSTALL_DIR="/opt/ucx"
ENV MPI_PATH="/opt/openmpi"
ENV RCCL_HOME="/opt/rccl"
ENV PYTHONPATH="/workspace/Primus/third_party/Megatron-LM${PYTHONPATH:+:$PYTHONPATH}"
ENV GPU_ARCHS="native"
ENV HSA_ENABLE_SCRATCH_ASYNC_RECLAIM="0"
ENV HSA_NO_SCRATCH_RECLAIM="1"
ENV NVTE_USE_HIPBLASLT="1"
ENV NVTE_USE_CAST_TRANSPOSE_TRITON="1"
ENV NVTE_CK_IS_V3_ATOMIC_FP32="0"
ENV NVTE_CK_USES_BWD_V3="1"
ENV NVTE_CK_USES_FWD_V3="1"
ENV NVTE_CK_HOW_V3_BF16_CVT="2"
ENV CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT="2"
ENV FBGEMM_TBE_ROCM_HIP_BACKWARD_KERNEL="1"
ENV RCCL_AINIC_ROCE="1"
ENV NCCL_NET_PLUGIN="librccl-anp.so"
WORKDIR /workspace/code
LABEL gfxstack.gpus="gfx942,gfx950" \
      gfxstack.spec="mlperf-llama@sha256:fa9bae751a24a468e30f215867829275a0ecb9e26a9a21d6a35e68662659295e" \
      gfxstack.version="0.1.0"
CMD ["/usr/bin/bash"]
