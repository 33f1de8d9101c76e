# The image superbench for gfx942, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes.
# To run its tests, build it with --target test.

# Getting the base image.
FROM docker.io/rocm/pytorch:rocm6.4.4_ubuntu24.04_py3.12_pytorch_release_2.7.1 AS base

# Adding the spec's repositories.
FROM base AS repositories
LABEL gfxstack.base="docker.io/rocm/pytorch:rocm6.4.4_ubuntu24.04_py3.12_pytorch_release_2.7.1"
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY doca.sources /etc/apt/sources.list.d/doca.sources

# Installing the run-time packages.
FROM repositories AS runtime
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      doca-ofed-userspace=3.2.3-019000 amd-smi-lib bc build-essential curl dmidecode git iproute2 \
      jq libaio-dev libcap2 libtinfo6 lshw net-tools numactl openssh-client openssh-server pciutils \
      python3-mpi4py rsync sudo util-linux vim wget g++ \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' \
      -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o \
      -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o \
      -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o \
      -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' \
      -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o \
      -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o \
      -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o \
      -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o \
      -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' ')' -prune \
      -exec rm -rf '{}' +

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=python3
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo \
      python3-venv); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY gfxstack-scripts/with-network gfxstack-scripts/keep-changes \
      gfxstack-scripts/keep-python-changes gfxstack-scripts/pip-run /usr/local/bin/

# Resolving and installing the Python packages.
FROM python-tools AS python-packages
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY gfxstack-scripts/install-unpinned /usr/local/bin/
RUN printf '%s\n' \
      'torch' \
      'torch' \
      >> /tmp/family.txt
RUN printf '%s\n' \
      'black==25.1.0' \
      'deepspeed' \
      'einops' \
      'isort>=5.5.4' \
      'mpi4py' \
      'nltk' \
      'parameterized' \
      'pybind11' \
      'regex' \
      'sentencepiece' \
      'six' \
      'tqdm' \
      'wandb' \
      'superbench[amdworker] @ git+https://github.com/microsoft/superbenchmark@087734a8d6c8d5326940efa975a9f117e45e2a59' \
      'torch' \
      'joblib>=1.4.2' \
      'hypothesis' \
      'pytest-timeout' \
      'vcrpy' \
      'pydantic' \
      'importlib-metadata>=1.0' \
      'packaging' \
      'torch>=2.1' \
      'onnxscript' \
      'onnx' \
      >> /tmp/requirements.txt
RUN touch /tmp/constraints.txt
RUN printf '%s\n' \
      'cuda-bindings; sys_platform == '\''never'\''' \
      'cuda-core; sys_platform == '\''never'\''' \
      'cuda-pathfinder; sys_platform == '\''never'\''' \
      'cuda-python; sys_platform == '\''never'\''' \
      'cuda-toolkit; sys_platform == '\''never'\''' \
      'xformers; sys_platform == '\''never'\''' \
      'amdsmi; sys_platform == '\''never'\''' \
      'transformer_engine; sys_platform == '\''never'\''' \
      >> /tmp/overrides.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes install-unpinned '' \
      'torch|torchvision|torchaudio|torchcodec|torchtext|triton|triton[-_]rocm|pytorch[-_]triton[-_]rocm|pytorch[-_]triton|triton[-_]nightly|rocm|rocm[-_]sdk[-_][^=]*|rocm[-_]bootstrap|amd[-_]torch[-_][^=]*|amd[-_]torchvision[-_][^=]*' \
      'triton[-_]rocm|pytorch[-_]triton[-_]rocm|pytorch[-_]triton|triton[-_]nightly'

# Removing the files that stay out of the image.
FROM python-packages AS trim-python-packages
RUN find /out/files -xdev -mindepth 1 '(' -path '/out/files/opt/rocm*/lib/librccl.so*' -o \
      -path '/out/files/opt/rocm*/lib/rccl' -o -path '/out/files/opt/rocm*/lib/cmake/rccl' -o \
      -path '/out/files/usr/lib/x86_64-linux-gnu/librccl.so*' -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/rccl -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/cmake/rccl -o \
      -path '/out/files/usr/lib64/librccl.so*' -o -path /out/files/usr/lib64/rccl -o \
      -path /out/files/usr/lib64/cmake/rccl -o -path '/out/files*-packages/torch/lib/librccl.so*' \
      -o -path '/out/files*-packages/torch/lib/rccl' -o \
      -path '/out/files*-packages/torch/lib/cmake/rccl' -o \
      -path '/out/files*/_rocm_sdk_*/lib/librccl.so*' -o -path '/out/files*/_rocm_sdk_*/lib/rccl' \
      -o -path '/out/files*/_rocm_sdk_*/lib/cmake/rccl' -o \
      -path '/out/files/opt/rocm*/lib/libhipblaslt.so*' -o \
      -path '/out/files/opt/rocm*/lib/hipblaslt' -o \
      -path '/out/files/opt/rocm*/lib/cmake/hipblaslt' -o \
      -path '/out/files/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/hipblaslt -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o \
      -path '/out/files/usr/lib64/libhipblaslt.so*' -o -path /out/files/usr/lib64/hipblaslt -o \
      -path /out/files/usr/lib64/cmake/hipblaslt -o \
      -path '/out/files*-packages/torch/lib/libhipblaslt.so*' -o \
      -path '/out/files*-packages/torch/lib/hipblaslt' -o \
      -path '/out/files*-packages/torch/lib/cmake/hipblaslt' -o \
      -path '/out/files*/_rocm_sdk_*/lib/libhipblaslt.so*' -o \
      -path '/out/files*/_rocm_sdk_*/lib/hipblaslt' -o \
      -path '/out/files*/_rocm_sdk_*/lib/cmake/hipblaslt' ')' -prune -exec rm -rf '{}' +

# Setting up the build tools.
FROM repositories AS toolchain
COPY gfxstack-scripts/answer-gpu-detection gfxstack-scripts/replace-gpu-detection \
      gfxstack-scripts/keep-changes gfxstack-scripts/build-component gfxstack-scripts/with-network \
      gfxstack-scripts/with-files gfxstack-scripts/fetch-source gfxstack-scripts/pip-run \
      /usr/local/bin/

# Installing the spec's packages in the build stage.
FROM toolchain AS builder
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      doca-ofed-userspace=3.2.3-019000 amd-smi-lib bc build-essential curl dmidecode git iproute2 \
      jq libaio-dev libcap2 libtinfo6 lshw net-tools numactl openssh-client openssh-server pciutils \
      python3-mpi4py rsync sudo util-linux vim wget \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
ENV PYTHON=python3
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo \
      python3-venv); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN pip-run --version
ENV PYTHONPATH="/opt/borrowed${PYTHONPATH:+:$PYTHONPATH}"
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component docker-cli.
FROM builder AS build-docker-cli
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/docker-cli
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url \
      https://download.docker.com/linux/static/stable/x86_64/docker-29.6.2.tgz ''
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
    with-network build-component docker-cli /usr/local 2 \
      'export ROCM_VERSION="6.4.4"' \
      'install -D -t "$PREFIX/bin" docker'

# Building the component intel-mlc.
FROM builder AS build-intel-mlc
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/intel-mlc
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url https://downloadmirror.intel.com/866182/mlc_v3.12.tgz ''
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
    with-network build-component intel-mlc /usr/local 2 \
      'export ROCM_VERSION="6.4.4"' \
      '[ ! -d Linux ] || cd Linux' \
      'install -D -t "$PREFIX/bin" mlc'

# Building the component openmpi.
FROM builder AS build-openmpi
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
      autoconf automake libtool flex git make perl pkg-config python3 libibverbs-dev zlib1g-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src/openmpi
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/open-mpi/ompi v4.1.x with-submodules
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
    with-network build-component openmpi /usr/local/mpi 2 \
      'export ROCM_VERSION="6.4.4"' \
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
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake git make patch perl python3 libdrm-dev libfmt-dev libibverbs-dev libnuma-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src/rccl
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rccl release/rocm-rel-6.4 with-submodules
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
    with-network build-component rccl /opt/rccl 4 \
      'export ROCM_VERSION="6.4.4"' \
      'export GPU_TARGETS="gfx942"' \
      '# The build folder is inside the tree, where amd-anp looks for it.' \
      '[ ! -d projects/rccl ] || cd projects/rccl' \
      'export PATH=$PATH:$ROCM_PATH/bin' \
      'CXX=$ROCM_PATH/bin/hipcc cmake -S . -B build/release -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTS=OFF \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_PREFIX_PATH="$ROCM_PATH" \' \
      '  -DROCM_PATH="$ROCM_PATH" -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS" "$@"' \
      'cmake --build build/release -j "$JOBS"' \
      'cmake --install build/release' \
      'compgen -G "$PREFIX/lib*/librccl.so*" >/dev/null || { echo "rccl is to replace librccl, but installed none" >&2; exit 1; }'

# Building the component rccl-tests.
FROM builder AS build-rccl-tests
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
      git make perl \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src/rccl-tests
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rccl-tests 0039629 with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' \
      -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o \
      -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-rccl /out/files/ /
COPY --from=build-openmpi /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl
RUN ldconfig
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
    with-network build-component rccl-tests /opt/superbench 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export OPENMPI_PREFIX="/usr/local/mpi"' \
      'export PATH="/usr/local/mpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/usr/local/mpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/usr/local/mpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/usr/local/mpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/usr/local/mpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="6.4.4"' \
      'export GPU_TARGETS="gfx942"' \
      '(' \
      'if [ -f src/common.h ] && ! grep -qs '\''<cstring>'\'' src/common.h src/common.cu; then' \
      '  sed -i '\''1i #include <cstring>'\'' src/common.h' \
      'fi' \
      ')' \
      '[ ! -d projects/rccl-tests ] || cd projects/rccl-tests' \
      'export PATH=$PATH:$ROCM_PATH/bin' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || set -- MPI=1 MPI_HOME="$OPENMPI_PREFIX" "$@"' \
      'rccl=${RCCL_PREFIX:-$ROCM_PATH}' \
      'make -j"$JOBS" GPU_TARGETS="$GPU_TARGETS" NCCL_HOME="$rccl" CUSTOM_RCCL_LIB="$rccl/lib" "$@"' \
      'install -D -t "$PREFIX/bin" build/*_perf'

# Building the component hipblaslt.
FROM builder AS build-hipblaslt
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
      git make gfortran pkg-config libmsgpack-dev libboost-dev libblas-dev liblapack-dev libdrm-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel 'cmake>=3.25.2,<4' packaging pyyaml \
      'msgpack>=1.0' 'joblib>=1.4.0' filelock numpy pandas
WORKDIR /src/hipblaslt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/hipBLASLt release-staging/rocm-rel-6.4 \
      alone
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
    with-network build-component hipblaslt /opt/superbench 4 \
      'export ROCM_VERSION="6.4.4"' \
      'export GPU_TARGETS="gfx942"' \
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
      '  # rocRoller downloads its dependencies as it is configured, which no lock covers. An entry in `args` turns it on.' \
      '  set -- -DHIPBLASLT_ENABLE_CLIENT="$BUILD_BENCH" -DHIPBLASLT_BUILD_TESTING=OFF -DHIPBLASLT_ENABLE_SAMPLES=OFF \' \
      '    -DHIPBLASLT_ENABLE_BLIS=OFF -DHIPBLASLT_ENABLE_ROCROLLER=OFF -DPython_EXECUTABLE="$PYTHON" "$@"' \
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

# Building the component rocblas.
FROM builder AS build-rocblas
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
      git make gfortran libmsgpack-dev libblas-dev libgtest-dev libdrm-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel 'cmake>=3.25.2,<4' pyyaml msgpack joblib
WORKDIR /src/rocblas
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rocBLAS release-staging/rocm-rel-6.4 \
      alone
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/libhipblaslt.so*' -o \
      -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o \
      -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt \
      -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o \
      -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o \
      -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' ')' -prune -exec rm -rf '{}' +
COPY --from=build-hipblaslt /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/superbench libhipblaslt
RUN ldconfig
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
    with-network build-component rocblas /opt/superbench 2 \
      'export HIPBLASLT_PREFIX="/opt/superbench"' \
      'export PATH="/opt/superbench/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/superbench/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/superbench/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/superbench/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/superbench${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="6.4.4"' \
      'export GPU_TARGETS="gfx942"' \
      '# Only rocblas-bench, for the installed library. With -DSKIP_LIBRARY=OFF among the args, the library too.' \
      '[ ! -d projects/rocblas ] || cd projects/rocblas' \
      'export PATH=$PATH:$ROCM_PATH/bin:$ROCM_PATH/llvm/bin' \
      'cmake -S . -B build/release -DCMAKE_TOOLCHAIN_FILE="$PWD/toolchain-linux.cmake" -DCMAKE_BUILD_TYPE=Release \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$ROCM_PATH" -DROCM_PATH="$ROCM_PATH" \' \
      '  -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS" -DTensile_CPU_THREADS="$JOBS" \' \
      '  -DSKIP_LIBRARY=ON -DROCBLAS_LIBRARY_DIR="$ROCM_PATH" \' \
      '  -DBUILD_CLIENTS_BENCHMARKS=ON -DBUILD_FORTRAN_CLIENTS=OFF -DLINK_BLIS=OFF "$@"' \
      'cmake --build build/release -j "$JOBS"' \
      'if grep -q '\''^SKIP_LIBRARY:.*=ON$'\'' build/release/CMakeCache.txt; then' \
      '  install -D -t "$PREFIX/bin" build/release/clients/staging/rocblas-bench' \
      'else' \
      '  cmake --install build/release' \
      'fi'

# Building the component transformerengine.
FROM builder AS build-transformerengine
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
      git pkg-config liblzma-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools>=61' wheel pip 'cmake>=3.21,<4' ninja \
      'pybind11[global]' packaging pandas psutil
WORKDIR /src/transformerengine
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/TransformerEngine 386bd316 \
      with-submodules
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/libhipblaslt.so*' -o \
      -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o \
      -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt \
      -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o \
      -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o \
      -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' ')' -prune -exec rm -rf '{}' +
COPY --from=build-hipblaslt /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/superbench libhipblaslt
RUN ldconfig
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
    with-network build-component transformerengine /usr/local 4 \
      'export HIPBLASLT_PREFIX="/opt/superbench"' \
      'export PATH="/opt/superbench/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/superbench/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/superbench/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/superbench/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/superbench${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="6.4.4"' \
      'export NVTE_ROCM_ARCH="gfx942"' \
      'export NVTE_FRAMEWORK="pytorch"' \
      'export NVTE_USE_ROCM="1"' \
      'export NVTE_USE_HIPBLASLT="1"' \
      'export NVTE_NO_LOCAL_VERSION="1"' \
      '(' \
      '# The fused attention from Composable Kernel has code that ROCm 6 cannot compile.' \
      'case ${ROCM_VERSION:-} in 6.*) export NVTE_FUSED_ATTN_CK=${NVTE_FUSED_ATTN_CK:-0} ;; esac' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component fio.
FROM builder AS build-fio
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/fio
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/axboe/fio \
      d83ac9d3d30d5f5dc6d0e425e4ba945a772839f6 with-submodules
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
    with-network build-component fio /opt/superbench 2 \
      'export ROCM_VERSION="6.4.4"' \
      './configure --prefix="$PREFIX" --disable-native && make -j"$JOBS" install'

# Building the component perftest.
FROM builder AS build-perftest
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
      autoconf automake libtool make pkg-config libpci-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY gfxstack-scripts/make-configure /usr/local/bin/
WORKDIR /src/perftest
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/linux-rdma/perftest \
      4bee61f80d9e268fc97eaf40be00409e91d3a19e with-submodules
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
    with-network build-component perftest /opt/superbench 2 \
      'export ROCM_VERSION="6.4.4"' \
      'make-configure' \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --enable-rocm --with-rocm=/opt/rocm' \
      'make -j"$JOBS"' \
      'make install'

# Building the component bus-bandwidth.
FROM builder AS build-bus-bandwidth
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/bus-bandwidth
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/HIP rocm-5.5.0 with-submodules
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
    with-network build-component bus-bandwidth /opt/superbench 2 \
      'export ROCM_VERSION="6.4.4"' \
      'cd ./samples/1_Utils/hipBusBandwidth' \
      'hipcc -O2 ./*.cpp -o "$PREFIX/bin/hipBusBandwidth"'

# Building the component micro-benchmarks.
FROM builder AS build-micro-benchmarks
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
      hipify-clang libboost-program-options-dev libnuma-dev patch rocm-cmake \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/superbench
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/microsoft/superbenchmark \
      087734a8d6c8d5326940efa975a9f117e45e2a59 with-submodules
COPY --from=build-openmpi /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' \
      -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o \
      -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o \
      -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o \
      -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' \
      -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o \
      -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o \
      -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o \
      -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o \
      -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' ')' -prune \
      -exec rm -rf '{}' +
COPY --from=build-openmpi /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /opt/superbench libhipblaslt
RUN ldconfig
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
    --mount=type=bind,from=build-openmpi,source=/src/openmpi,target=/src/openmpi \
    --mount=type=bind,from=build-rccl,source=/src/rccl,target=/src/rccl \
    --mount=type=bind,from=build-hipblaslt,source=/src/hipblaslt,target=/src/hipblaslt \
    with-network env KEEP_SOURCE=1 build-component micro-benchmarks /opt/superbench 2 \
      'export OPENMPI_PREFIX="/usr/local/mpi"' \
      'export PATH="/usr/local/mpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/usr/local/mpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/usr/local/mpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/usr/local/mpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/usr/local/mpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/opt/superbench"' \
      'export PATH="/opt/superbench/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/superbench/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/superbench/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/superbench/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/superbench${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="6.4.4"' \
      'export CXX="hipcc"' \
      'export USE_HIP_DATATYPE="1"' \
      'export USE_HIPBLAS_COMPUTETYPE="1"' \
      'MPI_HOME=$OPENMPI_PREFIX SB_MICRO_PATH=$PREFIX make cppbuild' \
      'patch -d third_party/Megatron/Megatron-DeepSpeed -p1 <third_party/Megatron/megatron_deepspeed_rocm6.patch' \
      'rm -rf superbench/benchmarks/micro_benchmarks/*/build' \
      'find third_party -mindepth 1 -maxdepth 1 ! -name Megatron -exec rm -rf {} +'

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
COPY --from=build-docker-cli /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-intel-mlc /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-openmpi /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rccl /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rccl-tests /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-hipblaslt /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rocblas /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-transformerengine /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-fio /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-perftest /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-bus-bandwidth /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-micro-benchmarks /out/packages/ /usr/share/gfxstack/components/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' \
      -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o \
      -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o \
      -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o \
      -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' \
      -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o \
      -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o \
      -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o \
      -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o \
      -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' ')' -prune \
      -exec rm -rf '{}' +; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librccl.so*' -o -path '/opt/rocm*/lib/rccl' \
      -o -path '/opt/rocm*/lib/cmake/rccl' -o -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rccl -o -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o \
      -path '/usr/lib64/librccl.so*' -o -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' -o \
      -path '/opt/rocm*/lib/libhipblaslt.so*' -o -path '/opt/rocm*/lib/hipblaslt' -o \
      -path '/opt/rocm*/lib/cmake/hipblaslt' -o -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' \
      -o -path /usr/lib/x86_64-linux-gnu/hipblaslt -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt -o -path '/usr/lib64/libhipblaslt.so*' -o \
      -path /usr/lib64/hipblaslt -o -path /usr/lib64/cmake/hipblaslt -o \
      -path '*-packages/torch/lib/libhipblaslt.so*' -o -path '*-packages/torch/lib/hipblaslt' -o \
      -path '*-packages/torch/lib/cmake/hipblaslt' -o -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o \
      -path '*/_rocm_sdk_*/lib/hipblaslt' -o -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' ')' -prune \
      -exec rm -rf '{}' +
RUN find /usr/share/gfxstack/components -name '*.deleted' -exec cat {} + | xargs -r -d '\n' rm -rf
COPY --from=build-docker-cli /out/files/ /
COPY --from=build-intel-mlc /out/files/ /
COPY --from=build-openmpi /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-rccl-tests /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-rocblas /out/files/ /
COPY --from=build-transformerengine /out/files/ /
COPY --from=build-fio /out/files/ /
COPY --from=build-perftest /out/files/ /
COPY --from=build-bus-bandwidth /out/files/ /
COPY --from=build-micro-benchmarks /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /opt/superbench libhipblaslt
RUN ldconfig
ENV PATH=/usr/local/mpi/bin:/opt/rccl/bin:/opt/superbench/bin:$PATH
ENV ROCM_PATH=/opt/rocm
ENV MPI_HOME=/usr/local/mpi
ENV SB_HOME=/opt/superbench
ENV SB_MICRO_PATH=/opt/superbench
ENV ANSIBLE_DEPRECATION_WARNINGS=FALSE
WORKDIR /opt/superbench
COPY sshd.conf /etc/ssh/sshd_config.d/superbench.conf
COPY limits.conf /etc/security/limits.d/superbench.conf
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "(\npython3 -m pip install --no-cache-dir --no-deps \"$ROCM_PATH/share/amd_smi\"\n)\n(\ninstall -d -m 700 /root/.ssh && touch /root/.ssh/authorized_keys && mkdir -p /run/sshd\n)\n(\nenv | grep -E \"^(PATH|LD_LIBRARY_PATH|SB_MICRO_PATH)=\" >/etc/environment\n)"]
LABEL org.opencontainers.image.title="superbench" \
      org.opencontainers.image.description="superbench for gfx942" \
      org.opencontainers.image.base.name="docker.io/rocm/pytorch:rocm6.4.4_ubuntu24.04_py3.12_pytorch_release_2.7.1" \
      maintainer="SuperBench" \
      gfxstack.gpus="gfx942" \
      gfxstack.spec="superbench@sha256:d8fe30f7295303ce6d88ca16ebbcd777fb377dd2261882517687fd8927333932" \
      gfxstack.version="0.1.0"

# Running the image's tests.
FROM image AS test
RUN ["/bin/bash", "-e", "-o", "pipefail", "-c", "python3 -c 'import superbench, transformer_engine.pytorch'"]

# Finishing the image without the test layers.
FROM image AS result
