# The image unsloth-rocm for gfx1150, gfx1151 and gfx1152, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes.
# To run its tests, build it with --target test.

# Getting the base image.
FROM docker.io/library/ubuntu:24.04 AS base

# Installing the run-time packages.
FROM base AS runtime
LABEL gfxstack.base="docker.io/library/ubuntu:24.04"
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      build-essential cmake curl git libcurl4-openssl-dev python3-pip python3.12-venv wget \
      python3.12 ca-certificates gcc libc6-dev python3.12-dev g++ \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 '(' -path '*/site-packages/pandas/tests' -o \
      -path '*/site-packages/pyarrow/tests' -o -path '*/site-packages/sympy/*/tests' ')' -prune \
      -exec rm -rf '{}' +
RUN python3.12 -B -m venv --without-pip /opt/unsloth-venv
ENV VIRTUAL_ENV=/opt/unsloth-venv \
    PATH=/opt/unsloth-venv/bin:$PATH

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=/opt/unsloth-venv/bin/python3.12
RUN missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo \
      python3.12-venv); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY gfxstack-scripts/with-network gfxstack-scripts/keep-changes \
      gfxstack-scripts/keep-python-changes gfxstack-scripts/pip-run /usr/local/bin/

# Resolving and installing the Python packages.
FROM python-tools AS python-packages
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY gfxstack-scripts/install-unpinned /usr/local/bin/
RUN printf '%s\n' \
      'torch[device-gfx1150,device-gfx1151,device-gfx1152]' \
      'torch' \
      'torch[device-gfx1150,device-gfx1151,device-gfx1152]' \
      'torchvision' \
      'torchvision[device-gfx1150,device-gfx1151,device-gfx1152]' \
      'torchaudio' \
      'rocm==10.1.*' \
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
      'torch[device-gfx1150,device-gfx1151,device-gfx1152]' \
      'torchvision[device-gfx1150,device-gfx1151,device-gfx1152]' \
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
    with-network keep-python-changes install-unpinned https://stable.repo.amd.com/rocm/whl-next \
      'torch|torchvision|torchaudio|torchcodec|torchtext|triton|triton[-_]rocm|pytorch[-_]triton[-_]rocm|pytorch[-_]triton|triton[-_]nightly|rocm|rocm[-_]sdk[-_][^=]*|rocm[-_]bootstrap|amd[-_]torch[-_][^=]*|amd[-_]torchvision[-_][^=]*' \
      'triton[-_]rocm|pytorch[-_]triton[-_]rocm|pytorch[-_]triton|triton[-_]nightly'

# Removing the files that stay out of the image.
FROM python-packages AS trim-python-packages
RUN find /out/files -xdev -mindepth 1 '(' -path '/out/files*/site-packages/pandas/tests' -o \
      -path '/out/files*/site-packages/pyarrow/tests' -o \
      -path '/out/files*/site-packages/sympy/*/tests' ')' -prune -exec rm -rf '{}' +

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
ENV HF_HOME=/workspace/.cache/huggingface
ENV TRITON_CACHE_DIR=/workspace/.cache/triton
ENV ROCBLAS_USE_HIPBLASLT=1
ENV ROCM_HOME=/opt/unsloth-venv/lib/python3.12/site-packages/_rocm_sdk_core
ENV PIP_NO_CACHE_DIR=1
ENV PIP_DISABLE_PIP_VERSION_CHECK=1
ENV PYTHONDONTWRITEBYTECODE=1
ENV PYTHONUNBUFFERED=1
WORKDIR /workspace
COPY smoke_test_rocm.py /workspace/smoke_test_rocm.py
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "mkdir -p \"$HF_HOME\" \"$TRITON_CACHE_DIR\"\nfind / -xdev -mindepth 1 '(' -path '*/site-packages/pandas/tests' -o -path '*/site-packages/pyarrow/tests' -o -path '*/site-packages/sympy/*/tests' ')' -prune -exec rm -rf '{}' +"]
COPY gfxstack-sources/guard/gfxstack-guard /usr/local/bin/gfxstack-guard
COPY gfxstack-sources/guard/guard.txt /usr/share/gfxstack/guard.txt
LABEL org.opencontainers.image.base.name="docker.io/library/ubuntu:24.04" \
      org.opencontainers.image.title="Unsloth (AMD ROCm)" \
      org.opencontainers.image.description="Fine-tuning with Unsloth on AMD's CDNA and RDNA GPUs" \
      gfxstack.gpus="gfx1150,gfx1151,gfx1152" \
      gfxstack.spec="unsloth-rocm@sha256:87022c6179400842f86596b3779f3d368773b31345dfa87baccc40984cd17846" \
      gfxstack.version="0.1.0" \
      gfxstack.variant="strix"
ENTRYPOINT ["/usr/local/bin/gfxstack-guard", "--"]
CMD ["python"]

# Running the image's tests.
FROM image AS test-1
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "python -c 'import torch; assert torch.version.hip'"]

# Running the image's tests.
FROM test-1 AS test-2
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "python -c 'import triton.backends as b; assert \"amd\" in b.backends'"]

# Running the image's tests.
FROM test-2 AS test
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "! pip show --quiet bitsandbytes || python -c 'import bitsandbytes'"]

# Finishing the image without the test layers.
FROM image AS result
