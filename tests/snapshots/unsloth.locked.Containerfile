# The image unsloth-rocm for gfx908, gfx90a, gfx942, gfx1030, gfx1100, gfx1101, gfx1102, gfx1200 and gfx1201, rendered by gfxstack 0.1.0.
# It is pinned by a lock, but for the distribution's packages.
# Build it in the folder that `gfxstack render --output DIR` writes.
# First make the base there:
#   mmdebstrap OPTIONS
# To run its tests, build it with --target test.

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
      python3.13 ca-certificates gcc libc6-dev python3.13-dev g++ \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 '(' -path '*/site-packages/pandas/tests' -o \
      -path '*/site-packages/pyarrow/tests' -o -path '*/site-packages/sympy/*/tests' ')' -prune \
      -exec rm -rf '{}' +
RUN python3.13 -B -m venv --without-pip /opt/unsloth-venv
ENV VIRTUAL_ENV=/opt/unsloth-venv \
    PATH=/opt/unsloth-venv/bin:$PATH

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=/opt/unsloth-venv/bin/python3.13
RUN missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo \
      python3.13-venv); \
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

# Installing from the ROCm index.
FROM python-tools AS python-torch
RUN printf '%s\n' \
      'torch==2.12.1+rocm7.2 --hash=sha256:DIGEST' \
      'torchaudio==2.11.0+rocm7.2 --hash=sha256:DIGEST' \
      'torchvision==0.27.1+rocm7.2 --hash=sha256:DIGEST' \
      'triton-rocm==3.7.1 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT \
      --find-links http://127.0.0.1:PORT/simple/ --trusted-host 127.0.0.1:PORT

# Installing the Python packages.
FROM python-tools AS python-packages
RUN printf '%s\n' \
      'addict==9999 --hash=sha256:DIGEST' \
      'bitsandbytes==9999 --hash=sha256:DIGEST' \
      'certifi==9999 --hash=sha256:DIGEST' \
      'pip==9999 --hash=sha256:DIGEST' \
      'setuptools==9999 --hash=sha256:DIGEST' \
      'timm==9999 --hash=sha256:DIGEST' \
      'uv==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT

# Installing Python packages from files and repositories.
FROM python-tools AS python-sources
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      g++ git python3.13-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN printf '%s\n' \
      'unsloth @ git+http://127.0.0.1:PORT/unslothai/unsloth.git@DIGEST' \
      'unsloth-zoo @ git+http://127.0.0.1:PORT/unslothai/unsloth-zoo.git@DIGEST' \
      >> /tmp/repositories.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/repositories.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT

# Removing the files that stay out of the image.
FROM python-torch AS trim-python-torch
RUN find /out/files -xdev -mindepth 1 '(' -path '/out/files*/site-packages/pandas/tests' -o \
      -path '/out/files*/site-packages/pyarrow/tests' -o \
      -path '/out/files*/site-packages/sympy/*/tests' ')' -prune -exec rm -rf '{}' +

# Removing the files that stay out of the image.
FROM python-packages AS trim-python-packages
RUN find /out/files -xdev -mindepth 1 '(' -path '/out/files*/site-packages/pandas/tests' -o \
      -path '/out/files*/site-packages/pyarrow/tests' -o \
      -path '/out/files*/site-packages/sympy/*/tests' ')' -prune -exec rm -rf '{}' +

# Removing the files that stay out of the image.
FROM python-sources AS trim-python-sources
RUN find /out/files -xdev -mindepth 1 '(' -path '/out/files*/site-packages/pandas/tests' -o \
      -path '/out/files*/site-packages/pyarrow/tests' -o \
      -path '/out/files*/site-packages/sympy/*/tests' ')' -prune -exec rm -rf '{}' +

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-torch /out/files/ /
COPY --from=trim-python-packages /out/files/ /
COPY --from=trim-python-sources /out/files/ /
ENV HF_HOME=/workspace/.cache/huggingface
ENV TRITON_CACHE_DIR=/workspace/.cache/triton
ENV ROCBLAS_USE_HIPBLASLT=1
ENV ROCM_HOME=/opt/rocm
ENV PIP_NO_CACHE_DIR=1
ENV PIP_DISABLE_PIP_VERSION_CHECK=1
ENV PYTHONDONTWRITEBYTECODE=1
ENV PYTHONUNBUFFERED=1
WORKDIR /workspace
COPY smoke_test_rocm.py /workspace/smoke_test_rocm.py
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "mkdir -p \"$HF_HOME\" \"$TRITON_CACHE_DIR\"\nfind / -xdev -mindepth 1 '(' -path '*/site-packages/pandas/tests' -o -path '*/site-packages/pyarrow/tests' -o -path '*/site-packages/sympy/*/tests' ')' -prune -exec rm -rf '{}' +"]
COPY gfxstack-sources/guard/gfxstack-guard /usr/local/bin/gfxstack-guard
COPY gfxstack-sources/guard/guard.txt /usr/share/gfxstack/guard.txt
COPY gfxstack.lock /usr/share/gfxstack/gfxstack.lock
LABEL org.opencontainers.image.title="Unsloth (AMD ROCm)" \
      org.opencontainers.image.description="Fine-tuning with Unsloth on AMD's CDNA and RDNA GPUs" \
      gfxstack.gpus="gfx908,gfx90a,gfx942,gfx1030,gfx1100,gfx1101,gfx1102,gfx1200,gfx1201" \
      gfxstack.spec="unsloth-rocm@sha256:DIGEST" \
      gfxstack.version="0.1.0"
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
