# The image llama-cpp for gfx942 and gfx1100, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes.

# Getting the base image.
FROM docker.io/library/ubuntu:24.04 AS base

# Getting the key of AMD's repository.
FROM base AS amd-key
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in curl; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY gfxstack-scripts/with-network gfxstack-scripts/add-amd-repository /usr/local/bin/
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network add-amd-repository apt https://stable.repo.amd.com/rocm/gpg/packages.gpg stable '' \
      https://stable.repo.amd.com/rocm/core/packages/ubuntu2404

# Adding AMD's repository.
FROM base AS amd-repository
LABEL gfxstack.base="docker.io/library/ubuntu:24.04"
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=amd-key /out/files/ /
ENV ROCM_PATH=/opt/rocm \
    PATH=/opt/rocm/bin:$PATH

# Installing the run-time packages.
FROM amd-repository AS runtime
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      amdrocm10.2-gfx942 amdrocm10.2-gfx1100 \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN ldconfig
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# Setting up the build tools.
FROM amd-repository AS toolchain
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake g++ make amdrocm-core-dev10.2-gfx942 amdrocm-core-dev10.2-gfx1100 \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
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
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component llama.cpp.
FROM builder AS build-llama.cpp
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libssl-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src/llama.cpp
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ggml-org/llama.cpp HEAD with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx1100 \
    HCC_AMDGPU_TARGET=gfx942,gfx1100 \
    GPU_TARGETS="gfx942;gfx1100" \
    AMDGPU_TARGETS="gfx942;gfx1100" \
    PYTORCH_ROCM_ARCH="gfx942;gfx1100" \
    GPU_ARCHS="gfx942;gfx1100" \
    NVTE_ROCM_ARCH="gfx942;gfx1100" \
    HIP_ARCHITECTURES=gfx942,gfx1100 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx1100/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component llama.cpp /usr/local 2 \
      'export ROCM_VERSION="10.2.0"' \
      'export CXX="c++"' \
      'CXX="${CXX:-hipcc}" cmake -S . -B /src/.build -DCMAKE_BUILD_TYPE=Release \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli \' \
      '  -DGPU_TARGETS="gfx942;gfx1100" -DAMDGPU_TARGETS="gfx942;gfx1100" -DCMAKE_HIP_ARCHITECTURES="gfx942;gfx1100" -DGGML_HIP=ON -DGGML_NATIVE=OFF -DGGML_BACKEND_DL=ON -DGGML_CPU_ALL_VARIANTS=ON -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF -DLLAMA_BUILD_UI=OFF -DLLAMA_USE_PREBUILT_UI=OFF' \
      'cmake --build /src/.build --parallel "$JOBS"' \
      'cmake --install /src/.build' \
      '[ -e build ] || mv /src/.build build'

# Assembling the image.
FROM runtime AS image
COPY --from=build-llama.cpp /out/packages/ /usr/share/gfxstack/components/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-llama.cpp /out/files/ /
RUN ldconfig
ENV LLAMA_ARG_HOST=0.0.0.0
ENV LLAMA_ARG_PORT=8080
ENV LLAMA_CACHE=/models
COPY gfxstack-scripts/add-user /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/add-user llama
RUN test -e /models || { mkdir -p /models && chown llama /models; }
COPY gfxstack-sources/guard/gfxstack-guard /usr/local/bin/gfxstack-guard
COPY gfxstack-sources/guard/guard.txt /usr/share/gfxstack/guard.txt
COPY gfxstack-scripts/check-health /usr/share/gfxstack/scripts/
LABEL org.opencontainers.image.title="llama-cpp" \
      org.opencontainers.image.description="llama-cpp for gfx942 and gfx1100" \
      org.opencontainers.image.base.name="docker.io/library/ubuntu:24.04" \
      gfxstack.gpus="gfx942,gfx1100" \
      gfxstack.spec="llama-cpp@sha256:DIGEST" \
      gfxstack.version="0.1.0"
EXPOSE 8080/tcp
VOLUME ["/models"]
HEALTHCHECK --interval=30s --timeout=10s --start-period=600s --retries=3 \
            CMD ["/usr/share/gfxstack/scripts/check-health", "8080", "/health"]
USER llama
ENTRYPOINT ["/usr/local/bin/gfxstack-guard", "--", "llama-server"]
CMD []
