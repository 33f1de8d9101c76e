# The image unsloth-rocm for gfx908, gfx90a, gfx942, gfx1030, gfx1100, gfx1101, gfx1102, gfx1200 and gfx1201, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes.
# To run its tests, build it with --target test.

# Getting the base image.
FROM docker.io/rocm/dev-ubuntu-24.04:7.2.4 AS base

# Installing the run-time packages.
FROM base AS runtime
LABEL gfxstack.base="docker.io/rocm/dev-ubuntu-24.04:7.2.4"
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      build-essential cmake curl git libcurl4-openssl-dev python3-pip python3.12-venv wget python3.12 ca-certificates gcc libc6-dev python3.12-dev g++ \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 \( -path '*/site-packages/pandas/tests' -o -path '*/site-packages/pyarrow/tests' -o -path '*/site-packages/sympy/*/tests' \) -prune -exec rm -rf {} +
RUN python3.12 -B -m venv --without-pip /opt/unsloth-venv
ENV VIRTUAL_ENV=/opt/unsloth-venv PATH=/opt/unsloth-venv/bin:$PATH

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=/opt/unsloth-venv/bin/python3.12
RUN missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo python3.12-venv); \
    [ -z "$missing" ] || { apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      $missing \
 && apt-get clean && rm -rf /var/lib/apt/lists/*; }
RUN missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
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
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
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
      'torchvision' \
      'torchaudio' \
      >> /tmp/family.txt
RUN printf '%s\n' \
      'torch' \
      'torchvision' \
      'torchaudio' \
      'bitsandbytes' \
      'timm>=1.0.11' \
      'addict' \
      'pip>=26.2.2' \
      'setuptools' \
      'wheel' \
      'uv>=0.13.4' \
      'certifi>=2026.10.19' \
      'unsloth[huggingface] @ git+https://github.com/unslothai/unsloth@main' \
      'unsloth-zoo @ git+https://github.com/unslothai/unsloth-zoo@main' \
      >> /tmp/requirements.txt
RUN touch /tmp/constraints.txt
RUN printf '%s\n' \
      'cuda-bindings; sys_platform == '\''never'\''' \
      'cuda-core; sys_platform == '\''never'\''' \
      'cuda-pathfinder; sys_platform == '\''never'\''' \
      'cuda-python; sys_platform == '\''never'\''' \
      'cuda-toolkit; sys_platform == '\''never'\''' \
      'xformers; sys_platform == '\''never'\''' \
      >> /tmp/overrides.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-changes "$($PYTHON -c 'import sys; print(sys.prefix)')" \
      install-unpinned https://download.pytorch.org/whl/rocm7.2

# Leaving out what is to be removed.
FROM python-packages AS trim-python-packages
RUN find /out/files -xdev -mindepth 1 \( -path '/out/files*/site-packages/pandas/tests' -o -path '/out/files*/site-packages/pyarrow/tests' -o -path '/out/files*/site-packages/sympy/*/tests' \) -prune -exec rm -rf {} +

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
ENV HF_HOME="/workspace/.cache/huggingface"
ENV TRITON_CACHE_DIR="/workspace/.cache/triton"
ENV ROCBLAS_USE_HIPBLASLT="1"
ENV ROCM_HOME="/opt/rocm"
ENV PIP_NO_CACHE_DIR="1"
ENV PIP_DISABLE_PIP_VERSION_CHECK="1"
ENV PYTHONDONTWRITEBYTECODE="1"
ENV PYTHONUNBUFFERED="1"
WORKDIR /workspace
COPY smoke_test_rocm.py /workspace/smoke_test_rocm.py
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "mkdir -p \"$HF_HOME\" \"$TRITON_CACHE_DIR\"\nfind / -xdev -mindepth 1 \\( -path '*/site-packages/pandas/tests' -o -path '*/site-packages/pyarrow/tests' -o -path '*/site-packages/sympy/*/tests' \\) -prune -exec rm -rf {} +"]
COPY gfxstack-sources/guard/gfxstack-guard /usr/local/bin/gfxstack-guard
COPY gfxstack-sources/guard/guard.txt /usr/share/gfxstack/guard.txt
LABEL org.opencontainers.image.title="Unsloth (AMD ROCm)" \
      org.opencontainers.image.description="Fine-tuning with Unsloth on AMD's CDNA and RDNA GPUs" \
      gfxstack.gpus="gfx908,gfx90a,gfx942,gfx1030,gfx1100,gfx1101,gfx1102,gfx1200,gfx1201" \
      gfxstack.spec="unsloth-rocm@sha256:87022c6179400842f86596b3779f3d368773b31345dfa87baccc40984cd17846" \
      gfxstack.version="0.1.0"
ENTRYPOINT ["/usr/local/bin/gfxstack-guard", "--"]
CMD ["python"]

# Running the image's tests.
FROM image AS test
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "python -c 'import torch; assert torch.version.hip'"]
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "python -c 'import triton.backends as b; assert \"amd\" in b.backends'"]
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "! pip show --quiet bitsandbytes || python -c 'import bitsandbytes'"]

# Ending without the tests' layers.
FROM image AS result
