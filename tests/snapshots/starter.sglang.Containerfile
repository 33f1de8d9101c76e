# The image sglang for gfx942, rendered by gfxstack 0.1.0.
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
      python3.13 ca-certificates gcc libc6-dev python3.13-dev g++ ninja-build libatomic1 cmake make \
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
      'amd-torch-device-gfx942==2.12.0+rocm10.1.0 --hash=sha256:DIGEST' \
      'amd-torchvision-device-gfx942==0.27.0+rocm10.1.0 --hash=sha256:DIGEST' \
      'rocm==10.1.0 --hash=sha256:DIGEST' \
      'rocm-bootstrap==0.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-core==10.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-devel==10.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-device-gfx942==10.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-libraries==10.1.0 --hash=sha256:DIGEST' \
      'torch==2.12.0+rocm10.1.0 --hash=sha256:DIGEST' \
      'torchvision==0.27.0+rocm10.1.0 --hash=sha256:DIGEST' \
      'triton==3.7.1+git0123abcd.rocm10.1.0 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT \
      --extra-index-url http://127.0.0.1:PORT/rocm/whl-next --trusted-host 127.0.0.1:PORT \
      --find-links http://127.0.0.1:PORT/rocm/whl-next/ --trusted-host 127.0.0.1:PORT

# Installing the Python packages.
FROM python-tools AS python-packages
RUN printf '%s\n' \
      'aiohttp==9999 --hash=sha256:DIGEST' \
      'anthropic==9999 --hash=sha256:DIGEST' \
      'apache-tvm-ffi==9999 --hash=sha256:DIGEST' \
      'av==9999 --hash=sha256:DIGEST' \
      'blake3==9999 --hash=sha256:DIGEST' \
      'blobfile==3.0.0 --hash=sha256:DIGEST' \
      'build==9999 --hash=sha256:DIGEST' \
      'compressed-tensors==0.16.0 --hash=sha256:DIGEST' \
      'datasets==9999 --hash=sha256:DIGEST' \
      'deepseek-recipe==0.2.0 --hash=sha256:DIGEST' \
      'easydict==9999 --hash=sha256:DIGEST' \
      'einops==9999 --hash=sha256:DIGEST' \
      'fastapi==9999 --hash=sha256:DIGEST' \
      'filelock==3.20.3 --hash=sha256:DIGEST' \
      'flydsl==9999 --hash=sha256:DIGEST' \
      'fsspec==2026.1.0 --hash=sha256:DIGEST' \
      'gguf==9999 --hash=sha256:DIGEST' \
      'interegular==9999 --hash=sha256:DIGEST' \
      'ipython==9999 --hash=sha256:DIGEST' \
      'jinja2==3.1.6 --hash=sha256:DIGEST' \
      'llguidance==1.7.6 --hash=sha256:DIGEST' \
      'mistral-common==9999 --hash=sha256:DIGEST' \
      'modelscope==9999 --hash=sha256:DIGEST' \
      'msgspec==9999 --hash=sha256:DIGEST' \
      'networkx==3.4.2 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'openai==2.6.1 --hash=sha256:DIGEST' \
      'openai-harmony==0.0.4 --hash=sha256:DIGEST' \
      'orjson==9999 --hash=sha256:DIGEST' \
      'outlines==0.1.11 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pandas==9999 --hash=sha256:DIGEST' \
      'partial-json-parser==9999 --hash=sha256:DIGEST' \
      'petit-kernel==0.0.2 --hash=sha256:DIGEST' \
      'pillow==12.1.0 --hash=sha256:DIGEST' \
      'prometheus-client==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'py-spy==9999 --hash=sha256:DIGEST' \
      'pybase64==9999 --hash=sha256:DIGEST' \
      'pybind11==9999 --hash=sha256:DIGEST' \
      'pydantic==9999 --hash=sha256:DIGEST' \
      'python-multipart==9999 --hash=sha256:DIGEST' \
      'pyzmq==9999 --hash=sha256:DIGEST' \
      'regex==9999 --hash=sha256:DIGEST' \
      'requests==9999 --hash=sha256:DIGEST' \
      'scipy==9999 --hash=sha256:DIGEST' \
      'sentencepiece==0.2.1 --hash=sha256:DIGEST' \
      'setproctitle==9999 --hash=sha256:DIGEST' \
      'setuptools==80.9.0 --hash=sha256:DIGEST' \
      'smg-grpc-servicer==9999 --hash=sha256:DIGEST' \
      'soundfile==0.13.1 --hash=sha256:DIGEST' \
      'sympy==1.14.0 --hash=sha256:DIGEST' \
      'tiktoken==9999 --hash=sha256:DIGEST' \
      'timm==1.0.25 --hash=sha256:DIGEST' \
      'tqdm==9999 --hash=sha256:DIGEST' \
      'transformers==5.19.0 --hash=sha256:DIGEST' \
      'typing-extensions==4.15.0 --hash=sha256:DIGEST' \
      'uvicorn==9999 --hash=sha256:DIGEST' \
      'uvloop==9999 --hash=sha256:DIGEST' \
      'wave-lang==3.8.2 --hash=sha256:DIGEST' \
      'xgrammar==0.2.9 --hash=sha256:DIGEST' \
      'xxhash==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT

# Setting up the build tools.
FROM base AS toolchain
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake g++ make \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ccache \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY gfxstack-scripts/answer-gpu-detection gfxstack-scripts/replace-gpu-detection \
      gfxstack-scripts/keep-changes gfxstack-scripts/build-component gfxstack-scripts/with-network \
      gfxstack-scripts/with-files gfxstack-scripts/fetch-source gfxstack-scripts/pip-run \
      /usr/local/bin/

# Installing the spec's packages in the build stage.
FROM toolchain AS builder
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      python3.13 python3.13-dev ca-certificates \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN python3.13 -B -m venv --without-pip /opt/venv
ENV VIRTUAL_ENV=/opt/venv \
    PATH=/opt/venv/bin:$PATH
ENV PYTHON=/opt/venv/bin/python3.13
RUN missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo \
      python3.13-venv); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN pip-run --version
ENV PYTHONPATH="/opt/borrowed${PYTHONPATH:+:$PYTHONPATH}"
COPY --from=python-torch /out/files/ /
RUN rocm-sdk init \
 && ln -s "$(rocm-sdk path --root)" /opt/rocm
ENV ROCM_PATH=/opt/rocm
COPY gfxstack-scripts/register-rocm-wheels /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/register-rocm-wheels /opt/venv
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component sglang-kernel.
FROM builder AS build-sglang-kernel
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-torch /out/files/ /
RUN printf '%s\n' \
      'filelock==3.20.3 --hash=sha256:DIGEST' \
      'fsspec==2026.1.0 --hash=sha256:DIGEST' \
      'jinja2==3.1.6 --hash=sha256:DIGEST' \
      'networkx==3.4.2 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'setuptools==80.9.0 --hash=sha256:DIGEST' \
      'sympy==1.14.0 --hash=sha256:DIGEST' \
      'typing-extensions==4.15.0 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/sglang-kernel
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/sglang-kernel.git \
      DIGEST with-submodules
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
    with-network build-component sglang-kernel /usr/local 2 \
      'export ROCM_VERSION="10.1"' \
      'export AMDGPU_TARGET="gfx942"' \
      'cd ./python/sglang/kernels/aot' \
      '(' \
      'cp pyproject_rocm.toml pyproject.toml' \
      '"$PYTHON" setup_rocm.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component sglang.
FROM builder AS build-sglang
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'setuptools==80.9.0 --hash=sha256:DIGEST' \
      'setuptools-rust==9999 --hash=sha256:DIGEST' \
      'setuptools-scm==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/sglang
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/sglang.git \
      DIGEST with-submodules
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
    with-network build-component sglang /usr/local 2 \
      'export ROCM_VERSION="10.1"' \
      'export SGLANG_BUILD_RUST_EXTS="none"' \
      'export SETUPTOOLS_SCM_PRETEND_VERSION="1.0.1"' \
      'cd ./python' \
      '(' \
      'cp pyproject_other.toml pyproject.toml' \
      ')' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component aiter.
FROM builder AS build-aiter
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      git \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-torch /out/files/ /
RUN printf '%s\n' \
      'filelock==3.20.3 --hash=sha256:DIGEST' \
      'fsspec==2026.1.0 --hash=sha256:DIGEST' \
      'jinja2==3.1.6 --hash=sha256:DIGEST' \
      'networkx==3.4.2 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pandas==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'pybind11==9999 --hash=sha256:DIGEST' \
      'setuptools==80.9.0 --hash=sha256:DIGEST' \
      'setuptools-scm==9999 --hash=sha256:DIGEST' \
      'sympy==1.14.0 --hash=sha256:DIGEST' \
      'typing-extensions==4.15.0 --hash=sha256:DIGEST' \
      'vcs-versioning==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/aiter
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/aiter.git \
      DIGEST with-submodules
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
    with-network build-component aiter /usr/local 2 \
      'export ROCM_VERSION="10.1"' \
      'export GPU_ARCHS="gfx942"' \
      'export BUILD_TARGET="rocm"' \
      'export AITER_USE_SYSTEM_TRITON="1"' \
      'export SETUPTOOLS_SCM_PRETEND_VERSION="0.1.31.post1"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Assembling the image.
FROM runtime AS image
COPY --from=python-torch /out/files/ /
COPY --from=python-packages /out/files/ /
COPY --from=build-sglang-kernel /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-sglang /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-aiter /out/packages/ /usr/share/gfxstack/components/
RUN missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-sglang-kernel /out/files/ /
COPY --from=build-sglang /out/files/ /
COPY --from=build-aiter /out/files/ /
COPY gfxstack-scripts/register-rocm-wheels /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/register-rocm-wheels /opt/venv
ENV HF_HOME=/models
ENV SGLANG_USE_AITER=1
ENV HIP_FORCE_DEV_KERNARG=1
ENV HSA_NO_SCRATCH_RECLAIM=1
ENV ROCM_PATH=/opt/rocm
COPY gfxstack-scripts/add-user /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/add-user sglang
RUN test -e /models || { mkdir -p /models && chown sglang /models; }
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "rocm-sdk init && ln -s \"$(rocm-sdk path --root)\" /opt/rocm"]
COPY gfxstack-sources/guard/gfxstack-guard /usr/local/bin/gfxstack-guard
COPY gfxstack-sources/guard/guard.txt /usr/share/gfxstack/guard.txt
COPY gfxstack-scripts/check-health /usr/share/gfxstack/scripts/
COPY gfxstack.lock /usr/share/gfxstack/gfxstack.lock
LABEL org.opencontainers.image.title="sglang" \
      org.opencontainers.image.description="sglang for gfx942" \
      gfxstack.gpus="gfx942" \
      gfxstack.spec="sglang@sha256:DIGEST" \
      gfxstack.version="0.1.0"
EXPOSE 30000/tcp
VOLUME ["/models"]
HEALTHCHECK --interval=30s --timeout=10s --start-period=1800s --retries=3 \
            CMD ["/usr/share/gfxstack/scripts/check-health", "30000", "/health"]
USER sglang
ENTRYPOINT ["/usr/local/bin/gfxstack-guard", "--", "python", "-m", "sglang.launch_server", "--host", "0.0.0.0", "--port", "30000"]
CMD []
