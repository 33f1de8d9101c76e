# The image vllm for gfx942, rendered by gfxstack 0.1.0.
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
      python3.13 ca-certificates gcc libc6-dev python3.13-dev g++ libatomic1 \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN python3.13 -B -m venv --without-pip /opt/venv
ENV VIRTUAL_ENV=/opt/venv \
    PATH=/opt/venv/bin:$PATH

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=/opt/venv/bin/python3.13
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
      'amd-torch-device-gfx942==2.14.0+rocm10.1.0 --hash=sha256:DIGEST' \
      'amd-torchvision-device-gfx942==0.29.0+rocm10.1.0 --hash=sha256:DIGEST' \
      'rocm==10.1.0 --hash=sha256:DIGEST' \
      'rocm-bootstrap==0.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-core==10.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-device-gfx942==10.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-libraries==10.1.0 --hash=sha256:DIGEST' \
      'torch==2.14.0+rocm10.1.0 --hash=sha256:DIGEST' \
      'torchvision==0.29.0+rocm10.1.0 --hash=sha256:DIGEST' \
      'triton==3.8.0+git0123abcd.rocm10.1.0 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT \
      --extra-index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT \
      --extra-index-url http://127.0.0.1:PORT/rocm/whl-next --trusted-host 127.0.0.1:PORT \
      --find-links http://127.0.0.1:PORT/rocm/whl-next/ --trusted-host 127.0.0.1:PORT

# Installing the Python packages.
FROM python-tools AS python-packages
RUN printf '%s\n' \
      'aiohttp==9999 --hash=sha256:DIGEST' \
      'amd-quark==0.12.post1 --hash=sha256:DIGEST' \
      'anthropic==9999 --hash=sha256:DIGEST' \
      'apache-tvm-ffi==0.1.12 --hash=sha256:DIGEST' \
      'blake3==9999 --hash=sha256:DIGEST' \
      'cachetools==9999 --hash=sha256:DIGEST' \
      'cbor2==9999 --hash=sha256:DIGEST' \
      'certifi==9999 --hash=sha256:DIGEST' \
      'cloudpickle==9999 --hash=sha256:DIGEST' \
      'compressed-tensors==0.20.1 --hash=sha256:DIGEST' \
      'conch-triton-kernels==1.2.1 --hash=sha256:DIGEST' \
      'datasets==9999 --hash=sha256:DIGEST' \
      'depyf==0.20.0 --hash=sha256:DIGEST' \
      'einops==9999 --hash=sha256:DIGEST' \
      'fastapi==0.133.0 --hash=sha256:DIGEST' \
      'fastsafetensors==9999 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==2026.1.0 --hash=sha256:DIGEST' \
      'grpcio==1.78.0 --hash=sha256:DIGEST' \
      'grpcio-reflection==1.78.0 --hash=sha256:DIGEST' \
      'huggingface-hub==9999 --hash=sha256:DIGEST' \
      'ijson==9999 --hash=sha256:DIGEST' \
      'jinja2==3.1.6 --hash=sha256:DIGEST' \
      'jsonschema==9999 --hash=sha256:DIGEST' \
      'lark==1.2.2 --hash=sha256:DIGEST' \
      'llguidance==1.7.0 --hash=sha256:DIGEST' \
      'mcp==2.2.0 --hash=sha256:DIGEST' \
      'meteorjson==3.13.0 --hash=sha256:DIGEST' \
      'mistral-common==9999 --hash=sha256:DIGEST' \
      'model-hosting-container-standards==0.1.14 --hash=sha256:DIGEST' \
      'mooncake-transfer-engine-rocm==0.3.14 --hash=sha256:DIGEST' \
      'msgspec==9999 --hash=sha256:DIGEST' \
      'multidict==9999 --hash=sha256:DIGEST' \
      'networkx==3.4.2 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'numba==0.65.0 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'openai==9999 --hash=sha256:DIGEST' \
      'opencv-python-headless==9999 --hash=sha256:DIGEST' \
      'opentelemetry-api==9999 --hash=sha256:DIGEST' \
      'opentelemetry-exporter-otlp==9999 --hash=sha256:DIGEST' \
      'opentelemetry-sdk==9999 --hash=sha256:DIGEST' \
      'opentelemetry-semantic-conventions-ai==9999 --hash=sha256:DIGEST' \
      'oss-harmony==9999 --hash=sha256:DIGEST' \
      'outlines-core==0.2.14 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'partial-json-parser==9999 --hash=sha256:DIGEST' \
      'peft==9999 --hash=sha256:DIGEST' \
      'pillow==9999 --hash=sha256:DIGEST' \
      'prometheus-client==9999 --hash=sha256:DIGEST' \
      'prometheus-fastapi-instrumentator==9999 --hash=sha256:DIGEST' \
      'protobuf==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'py-cpuinfo==9999 --hash=sha256:DIGEST' \
      'pybase64==9999 --hash=sha256:DIGEST' \
      'pydantic==9999 --hash=sha256:DIGEST' \
      'pytest-asyncio==9999 --hash=sha256:DIGEST' \
      'python-json-logger==9999 --hash=sha256:DIGEST' \
      'pyyaml==9999 --hash=sha256:DIGEST' \
      'pyzmq==9999 --hash=sha256:DIGEST' \
      'regex==9999 --hash=sha256:DIGEST' \
      'requests==9999 --hash=sha256:DIGEST' \
      'runai-model-streamer==0.17.1 --hash=sha256:DIGEST' \
      'safetensors==9999 --hash=sha256:DIGEST' \
      'sentencepiece==9999 --hash=sha256:DIGEST' \
      'setproctitle==9999 --hash=sha256:DIGEST' \
      'setuptools==78.1.1 --hash=sha256:DIGEST' \
      'setuptools-rust==9999 --hash=sha256:DIGEST' \
      'setuptools-scm==9999 --hash=sha256:DIGEST' \
      'six==9999 --hash=sha256:DIGEST' \
      'starlette==9999 --hash=sha256:DIGEST' \
      'sympy==1.14.0 --hash=sha256:DIGEST' \
      'tensorizer==2.12.1 --hash=sha256:DIGEST' \
      'tiktoken==9999 --hash=sha256:DIGEST' \
      'tilelang==0.1.15 --hash=sha256:DIGEST' \
      'timm==9999 --hash=sha256:DIGEST' \
      'tokenizers==9999 --hash=sha256:DIGEST' \
      'tqdm==9999 --hash=sha256:DIGEST' \
      'transformers==5.18.0 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'urllib3==9999 --hash=sha256:DIGEST' \
      'vllm==0.36.0+rocm101 --hash=sha256:DIGEST' \
      'watchfiles==9999 --hash=sha256:DIGEST' \
      'xgrammar==0.2.9 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT \
      --extra-index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT

# Assembling the image.
FROM runtime AS image
COPY --from=python-torch /out/files/ /
COPY --from=python-packages /out/files/ /
ENV HF_HOME=/models
ENV HIP_FORCE_DEV_KERNARG=1
ENV HSA_NO_SCRATCH_RECLAIM=1
ENV SAFETENSORS_FAST_GPU=1
COPY gfxstack-scripts/add-user /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/add-user vllm
RUN test -e /models || { mkdir -p /models && chown vllm /models; }
COPY gfxstack-sources/guard/gfxstack-guard /usr/local/bin/gfxstack-guard
COPY gfxstack-sources/guard/guard.txt /usr/share/gfxstack/guard.txt
COPY gfxstack-scripts/check-health /usr/share/gfxstack/scripts/
COPY gfxstack.lock /usr/share/gfxstack/gfxstack.lock
LABEL org.opencontainers.image.title="vllm" \
      org.opencontainers.image.description="vllm for gfx942" \
      gfxstack.gpus="gfx942" \
      gfxstack.spec="vllm@sha256:DIGEST" \
      gfxstack.version="0.1.0"
EXPOSE 8000/tcp
VOLUME ["/models"]
HEALTHCHECK --interval=30s --timeout=10s --start-period=1800s --retries=3 \
            CMD ["/usr/share/gfxstack/scripts/check-health", "8000", "/health"]
USER vllm
ENTRYPOINT ["/usr/local/bin/gfxstack-guard", "--", "vllm", "serve", "--host", "0.0.0.0", "--port", "8000"]
CMD []
