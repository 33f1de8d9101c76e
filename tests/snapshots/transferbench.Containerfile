# The image transferbench for gfx90a and gfx1030, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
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
      $(apt-cache depends libamdhip64-dev | grep -o 'libamdhip64-[0-9]*$' || echo libamdhip64) \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# Setting up the build tools.
FROM base AS toolchain
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake g++ hipcc make \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
ENV HIPCXX=/usr/local/libexec/clang++
COPY gfxstack-scripts/enable-cmake-hip /usr/local/bin/
RUN enable-cmake-hip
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
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component transferbench.
FROM builder AS build-transferbench
RUN missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhsa-runtime-dev libnuma-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src/transferbench
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url https://github.com/ROCm/rccl/archive/refs/tags/rocm-5.4.3.tar.gz \
      a2524f602bd7b3b6afeb8ba9aff660216ee807fa836e46442d068b5ed5f51a4d
ENV GFXSTACK_GPUS=gfx90a,gfx1030 \
    HCC_AMDGPU_TARGET=gfx90a,gfx1030 \
    GPU_TARGETS="gfx90a;gfx1030" \
    AMDGPU_TARGETS="gfx90a;gfx1030" \
    PYTORCH_ROCM_ARCH="gfx90a;gfx1030" \
    GPU_ARCHS="gfx90a;gfx1030" \
    NVTE_ROCM_ARCH="gfx90a;gfx1030" \
    HIP_ARCHITECTURES=gfx90a,gfx1030 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a,gfx1030/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component transferbench /usr/local 2 \
      'cd ./tools/TransferBench' \
      'make HIPCC=hipcc' \
      'install -D -t "$PREFIX/bin" TransferBench' \
      'install -D -m 644 -t "$PREFIX/share/transferbench" example.cfg'

# Building the component saxpy.
FROM builder AS build-saxpy
WORKDIR /src/saxpy
COPY gfxstack-sources/saxpy/ /src/saxpy/
ENV GFXSTACK_GPUS=gfx90a,gfx1030 \
    HCC_AMDGPU_TARGET=gfx90a,gfx1030 \
    GPU_TARGETS="gfx90a;gfx1030" \
    AMDGPU_TARGETS="gfx90a;gfx1030" \
    PYTORCH_ROCM_ARCH="gfx90a;gfx1030" \
    GPU_ARCHS="gfx90a;gfx1030" \
    NVTE_ROCM_ARCH="gfx90a;gfx1030" \
    HIP_ARCHITECTURES=gfx90a,gfx1030 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a,gfx1030/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component saxpy /usr/local 2 \
      'export GPU_TARGETS="gfx90a gfx1030"' \
      'export AMDGPU_TARGETS="gfx90a gfx1030"' \
      'make -j"$JOBS" PREFIX="$PREFIX" prefix="$PREFIX"' \
      'make install PREFIX="$PREFIX" prefix="$PREFIX"'

# Assembling the image.
FROM runtime AS image
COPY --from=build-transferbench /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-saxpy /out/packages/ /usr/share/gfxstack/components/
RUN missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-transferbench /out/files/ /
COPY --from=build-saxpy /out/files/ /
RUN ldconfig
LABEL org.opencontainers.image.title="transferbench" \
      org.opencontainers.image.description="transferbench for gfx90a and gfx1030" \
      gfxstack.gpus="gfx90a,gfx1030" \
      gfxstack.spec="transferbench@sha256:a78a008741f36effb0a2408dc08afc2b68272250a6df9b4c3cd0a2d8f61f93f8" \
      gfxstack.version="0.1.0"
