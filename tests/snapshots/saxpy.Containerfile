# The image saxpy for gfx90a and gfx1030, rendered by gfxstack 0.1.0.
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
COPY gfxstack-scripts/answer-gpu-detection gfxstack-scripts/replace-gpu-detection \
      gfxstack-scripts/keep-changes gfxstack-scripts/build-component /usr/local/bin/

# Installing the spec's packages in the build stage.
FROM toolchain AS builder
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component saxpy.
FROM builder AS build-saxpy
WORKDIR /src/saxpy
COPY src/ /src/saxpy/
ENV GFXSTACK_GPUS=gfx90a,gfx1030 \
    HCC_AMDGPU_TARGET=gfx90a,gfx1030 \
    GPU_TARGETS="gfx90a;gfx1030" \
    AMDGPU_TARGETS="gfx90a;gfx1030" \
    PYTORCH_ROCM_ARCH="gfx90a;gfx1030" \
    GPU_ARCHS="gfx90a;gfx1030" \
    NVTE_ROCM_ARCH="gfx90a;gfx1030" \
    HIP_ARCHITECTURES=gfx90a,gfx1030 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a,gfx1030/"
RUN build-component saxpy /usr/local 2 \
      'export GPU_TARGETS="gfx90a gfx1030"' \
      'export AMDGPU_TARGETS="gfx90a gfx1030"' \
      'make -j"$JOBS" PREFIX="$PREFIX" prefix="$PREFIX"' \
      'make install PREFIX="$PREFIX" prefix="$PREFIX"'

# Assembling the image.
FROM runtime AS image
COPY --from=build-saxpy /out/packages/ /usr/share/gfxstack/components/
RUN missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-saxpy /out/files/ /
RUN ldconfig
LABEL org.opencontainers.image.title="saxpy" \
      org.opencontainers.image.description="saxpy for gfx90a and gfx1030" \
      gfxstack.gpus="gfx90a,gfx1030" \
      gfxstack.spec="saxpy@sha256:a19137d8f78c9eb45e1eab95fc0b3abd3742e12e5cd0d82ef21949609bd71493" \
      gfxstack.version="0.1.0"
