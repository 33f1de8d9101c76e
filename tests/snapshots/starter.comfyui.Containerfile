# The image comfyui for gfx942, rendered by gfxstack 0.1.0.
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
      'torchaudio==2.11.0+rocm10.1.0 --hash=sha256:DIGEST' \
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
      --extra-index-url http://127.0.0.1:PORT/rocm/whl-next --trusted-host 127.0.0.1:PORT \
      --find-links http://127.0.0.1:PORT/rocm/whl-next/ --trusted-host 127.0.0.1:PORT

# Installing the Python packages.
FROM python-tools AS python-packages
RUN printf '%s\n' \
      'aiohttp==9999 --hash=sha256:DIGEST' \
      'alembic==9999 --hash=sha256:DIGEST' \
      'av==9999 --hash=sha256:DIGEST' \
      'blake3==9999 --hash=sha256:DIGEST' \
      'comfy-aimdo==0.4.10 --hash=sha256:DIGEST' \
      'comfy-kitchen==0.2.10 --hash=sha256:DIGEST' \
      'comfyui-embedded-docs==0.5.3 --hash=sha256:DIGEST' \
      'comfyui-frontend-package==1.45.15 --hash=sha256:DIGEST' \
      'comfyui-workflow-templates==0.9.98 --hash=sha256:DIGEST' \
      'einops==9999 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==2026.1.0 --hash=sha256:DIGEST' \
      'glfw==9999 --hash=sha256:DIGEST' \
      'jinja2==3.1.6 --hash=sha256:DIGEST' \
      'kornia==9999 --hash=sha256:DIGEST' \
      'networkx==3.4.2 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'pillow==9999 --hash=sha256:DIGEST' \
      'pip==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'pydantic==2.0 --hash=sha256:DIGEST' \
      'pydantic-settings==2.0 --hash=sha256:DIGEST' \
      'pyopengl==9999 --hash=sha256:DIGEST' \
      'pyyaml==9999 --hash=sha256:DIGEST' \
      'requests==9999 --hash=sha256:DIGEST' \
      'safetensors==9999 --hash=sha256:DIGEST' \
      'scipy==9999 --hash=sha256:DIGEST' \
      'sentencepiece==9999 --hash=sha256:DIGEST' \
      'setuptools==80.9.0 --hash=sha256:DIGEST' \
      'simpleeval==9999 --hash=sha256:DIGEST' \
      'spandrel==9999 --hash=sha256:DIGEST' \
      'sqlalchemy==9999 --hash=sha256:DIGEST' \
      'sympy==1.14.0 --hash=sha256:DIGEST' \
      'tokenizers==9999 --hash=sha256:DIGEST' \
      'torchsde==9999 --hash=sha256:DIGEST' \
      'tqdm==9999 --hash=sha256:DIGEST' \
      'transformers==9999 --hash=sha256:DIGEST' \
      'typing-extensions==4.15.0 --hash=sha256:DIGEST' \
      'yarl==9999 --hash=sha256:DIGEST' \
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

# Installing ROCm's development wheels.
FROM python-tools AS python-rocm-devel
RUN printf '%s\n' \
      'rocm-sdk-devel==10.1.0 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/rocm/whl-next --trusted-host 127.0.0.1:PORT \
      --find-links http://127.0.0.1:PORT/rocm/whl-next/ --trusted-host 127.0.0.1:PORT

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
COPY --from=python-rocm-devel /out/files/ /
RUN rocm-sdk init \
 && ln -s "$(rocm-sdk path --root)" /opt/rocm
ENV ROCM_PATH=/opt/rocm
COPY gfxstack-scripts/register-rocm-wheels /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/register-rocm-wheels /opt/venv
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component comfyui.
FROM builder AS build-comfyui
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /opt/ComfyUI
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/comfyui.git \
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
    with-network env KEEP_SOURCE=1 build-component comfyui /usr/local 2 \
      'export ROCM_VERSION="10.1"' \
      'true'

# Assembling the image.
FROM runtime AS image
COPY --from=python-torch /out/files/ /
COPY --from=python-packages /out/files/ /
COPY --from=build-comfyui /out/packages/ /usr/share/gfxstack/components/
RUN missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-comfyui /out/files/ /
COPY gfxstack-scripts/register-rocm-wheels /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/register-rocm-wheels /opt/venv
ENV MIOPEN_FIND_MODE=FAST
ENV PIP_CONSTRAINT=/etc/pip-constraints.txt
COPY gfxstack-scripts/add-user /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/add-user comfy
RUN test -e /data || { mkdir -p /data && chown comfy /data; }
WORKDIR /data
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "(\npython -B -m pip list --format=freeze | grep -E '^(torch|torchvision|torchaudio|triton.*)==' >/etc/pip-constraints.txt\n)\n(\ninstall -d -o comfy -g comfy /data/custom_nodes /data/user\n)"]
COPY gfxstack-sources/guard/gfxstack-guard /usr/local/bin/gfxstack-guard
COPY gfxstack-sources/guard/guard.txt /usr/share/gfxstack/guard.txt
COPY gfxstack-scripts/check-health /usr/share/gfxstack/scripts/
COPY gfxstack.lock /usr/share/gfxstack/gfxstack.lock
LABEL org.opencontainers.image.title="comfyui" \
      org.opencontainers.image.description="comfyui for gfx942" \
      gfxstack.gpus="gfx942" \
      gfxstack.spec="comfyui@sha256:DIGEST" \
      gfxstack.version="0.1.0"
EXPOSE 8188/tcp
VOLUME ["/data"]
HEALTHCHECK --interval=30s --timeout=10s --start-period=600s --retries=3 \
            CMD ["/usr/share/gfxstack/scripts/check-health", "8188", "/system_stats"]
USER comfy
ENTRYPOINT ["/usr/local/bin/gfxstack-guard", "--", "python", "/opt/ComfyUI/main.py", "--listen", "0.0.0.0", "--base-directory", "/data", "--database-url", "sqlite:////data/user/comfyui.db"]
CMD []

# Running the image's tests.
FROM image AS test
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "python /opt/ComfyUI/main.py --cpu --quick-test-for-ci --base-directory /data --database-url sqlite:///:memory:"]

# Finishing the image without the test layers.
FROM image AS result
