# The image lumi-pytorch for gfx90a, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes.

# Getting the base image.
FROM registry.suse.com/bci/bci-base:15.3.17.20.145 AS base

# Adding the spec's repositories.
FROM base AS repositories
LABEL gfxstack.base="registry.suse.com/bci/bci-base:15.3.17.20.145"
COPY repos/SLE_BCI.repo /etc/zypp/repos.d/SLE_BCI.repo
COPY repos/leap.repo /etc/zypp/repos.d/leap.repo
COPY repos/perl.repo /etc/zypp/repos.d/perl.repo

# Getting the key of AMD's repository.
FROM repositories AS amd-key
RUN missing=$(for tool in curl; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
COPY gfxstack-scripts/with-network gfxstack-scripts/add-amd-repository /usr/local/bin/
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network add-amd-repository zypper https://repo.radeon.com/rocm/rocm.gpg.key '' \
      'release o=repo.radeon.com' https://repo.radeon.com/rocm/zyp/5.5.1/main \
      https://repo.radeon.com/graphics/5.5.1/sle/@OS_VERSION@/main/x86_64 \
      https://repo.radeon.com/amdgpu/5.5.1/sle/@OS_VERSION@/main/x86_64

# Adding AMD's repository.
FROM repositories AS amd-repository
COPY --from=amd-key /out/files/ /
RUN rpm --import /etc/pki/rpm-gpg/amd-rocm.asc
ENV ROCM_PATH=/opt/rocm \
    PATH=/opt/rocm/bin:$PATH

# Installing the conda packages.
FROM amd-repository AS conda
COPY gfxstack-sources/micromamba /usr/local/bin/
COPY gfxstack-scripts/with-network gfxstack-scripts/install-conda /usr/local/bin/
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network micromamba create --yes --always-copy --prefix /opt/miniconda3/envs/pytorch \
      --override-channels --channel conda-forge python=3.10 'cmake<4' mkl mkl-include ninja \
      'numpy<2' pillow pip pyyaml 'setuptools<70' \
 && mkdir -p /out/files/opt/miniconda3/envs/pytorch \
 && cp -al /opt/miniconda3/envs/pytorch/. /out/files/opt/miniconda3/envs/pytorch

# Installing the run-time packages.
FROM amd-repository AS runtime
RUN zypper --non-interactive install -y --no-recommends \
      rocm-dev rocm-ml-sdk \
 && zypper clean --all \
 && find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
RUN ldconfig
RUN zypper --non-interactive install -y --no-recommends \
      autoconf automake cmake gawk gcc10 gcc10-c++ gcc10-fortran git graphviz libjson-c-devel \
      libtool nano ncurses-devel numactl patch tar which zlib-devel gcc-c++ \
 && zypper clean --all \
 && find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=conda /out/files/ /
ENV CONDA_PREFIX=/opt/miniconda3/envs/pytorch \
    PATH=/opt/miniconda3/envs/pytorch/bin:$PATH

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=/opt/miniconda3/envs/pytorch/bin/python3.10
COPY gfxstack-scripts/with-network gfxstack-scripts/keep-changes \
      gfxstack-scripts/keep-python-changes gfxstack-scripts/pip-run /usr/local/bin/

# Resolving and installing the Python packages.
FROM python-tools AS python-packages
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
COPY gfxstack-scripts/install-unpinned /usr/local/bin/
RUN printf '%s\n' \
      'torch' \
      >> /tmp/family.txt
RUN printf '%s\n' \
      'filelock' \
      'jinja2' \
      'networkx' \
      'sympy' \
      'typing-extensions' \
      'numpy' \
      'pillow>=5.3.0,!=8.3.*' \
      'requests' \
      'torch' \
      'urllib3>=1.25' \
      'torch>1.13' \
      'tqdm' \
      'torchdata' \
      >> /tmp/requirements.txt
RUN touch /tmp/constraints.txt
RUN printf '%s\n' \
      'cuda-bindings; sys_platform == '\''never'\''' \
      'cuda-core; sys_platform == '\''never'\''' \
      'cuda-pathfinder; sys_platform == '\''never'\''' \
      'cuda-python; sys_platform == '\''never'\''' \
      'cuda-toolkit; sys_platform == '\''never'\''' \
      'xformers; sys_platform == '\''never'\''' \
      'torch; sys_platform == '\''never'\''' \
      'apex; sys_platform == '\''never'\''' \
      'torchvision; sys_platform == '\''never'\''' \
      'torchdata; sys_platform == '\''never'\''' \
      'torchtext; sys_platform == '\''never'\''' \
      'torchaudio; sys_platform == '\''never'\''' \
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
RUN find /out/files -xdev -mindepth 1 '(' -path '/out/files/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/out/files/opt/rocm*/lib/rocm_smi64' -o \
      -path '/out/files/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/out/files/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o \
      -path '/out/files/usr/lib64/librocm_smi64.so*' -o -path /out/files/usr/lib64/rocm_smi64 -o \
      -path /out/files/usr/lib64/cmake/rocm_smi64 -o \
      -path '/out/files*-packages/torch/lib/librocm_smi64.so*' -o \
      -path '/out/files*-packages/torch/lib/rocm_smi64' -o \
      -path '/out/files*-packages/torch/lib/cmake/rocm_smi64' -o \
      -path '/out/files*/_rocm_sdk_*/lib/librocm_smi64.so*' -o \
      -path '/out/files*/_rocm_sdk_*/lib/rocm_smi64' -o \
      -path '/out/files*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/out/files/opt/rocm*/lib/liboam.so*' -o -path '/out/files/opt/rocm*/lib/oam' -o \
      -path '/out/files/opt/rocm*/lib/cmake/oam' -o \
      -path '/out/files/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/oam -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/out/files/usr/lib64/liboam.so*' -o -path /out/files/usr/lib64/oam -o \
      -path /out/files/usr/lib64/cmake/oam -o -path '/out/files*-packages/torch/lib/liboam.so*' -o \
      -path '/out/files*-packages/torch/lib/oam' -o \
      -path '/out/files*-packages/torch/lib/cmake/oam' -o \
      -path '/out/files*/_rocm_sdk_*/lib/liboam.so*' -o -path '/out/files*/_rocm_sdk_*/lib/oam' -o \
      -path '/out/files*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm -rf '{}' +

# Setting up the build tools.
FROM amd-repository AS toolchain
RUN zypper --non-interactive install -y --no-recommends \
      cmake gcc-c++ make rocm-hip-runtime-devel \
 && zypper clean --all
COPY gfxstack-scripts/answer-gpu-detection gfxstack-scripts/replace-gpu-detection \
      gfxstack-scripts/keep-changes gfxstack-scripts/build-component gfxstack-scripts/with-network \
      gfxstack-scripts/with-files gfxstack-scripts/fetch-source gfxstack-scripts/pip-run \
      /usr/local/bin/

# Installing the spec's packages in the build stage.
FROM toolchain AS builder
RUN zypper --non-interactive install -y --no-recommends \
      rocm-dev rocm-ml-sdk autoconf automake cmake gawk gcc10 gcc10-c++ gcc10-fortran git graphviz \
      libjson-c-devel libtool nano ncurses-devel numactl patch tar which zlib-devel \
 && zypper clean --all
COPY --from=conda /out/files/ /
ENV CONDA_PREFIX=/opt/miniconda3/envs/pytorch \
    PATH=/opt/miniconda3/envs/pytorch/bin:$PATH
ENV PYTHON=/opt/miniconda3/envs/pytorch/bin/python3.10
RUN pip-run --version
ENV PYTHONPATH="/opt/borrowed${PYTHONPATH:+:$PYTHONPATH}"
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component rocm_smi_lib.
FROM builder AS build-rocm_smi_lib
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git pkg-config libdrm-devel \
 && zypper clean --all
WORKDIR /src/rocm_smi_lib
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rocm_smi_lib rocm-5.5.1 with-submodules
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rocm_smi_lib /opt/rocm-patched 2 \
      'export ROCM_VERSION="5.5.1"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '# The soname comes from git tags, and is 1 without them. Take that of the library which this one replaces.' \
      'for pair in rocm_smi:librocm_smi64 oam:liboam; do' \
      '  for file in "$ROCM_PATH/lib/${pair#*:}".so.*; do' \
      '    [[ $file =~ \.so\.([0-9]+)$ ]] || continue' \
      '    sed -i "s/^get_version_from_tag(\"1.0.0.0\" .*/get_version_from_tag(\"${BASH_REMATCH[1]}.0.0.0\" no-tag GIT)/" \' \
      '      "${pair%:*}/CMakeLists.txt"' \
      '  done' \
      'done' \
      ')' \
      'CXX="${CXX:-hipcc}" cmake -S . -B /src/.build -DCMAKE_BUILD_TYPE=Release \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli \' \
      '  -DGPU_TARGETS=gfx90a -DAMDGPU_TARGETS=gfx90a -DCMAKE_HIP_ARCHITECTURES=gfx90a -DFILE_REORG_BACKWARD_COMPATIBILITY=OFF' \
      'cmake --build /src/.build --parallel "$JOBS"' \
      'cmake --install /src/.build' \
      '[ -e build ] || mv /src/.build build' \
      'compgen -G "$PREFIX/lib*/librocm_smi64.so*" >/dev/null || { echo "rocm_smi_lib is to replace librocm_smi64, but installed none" >&2; exit 1; }' \
      'compgen -G "$PREFIX/lib*/liboam.so*" >/dev/null || { echo "rocm_smi_lib is to replace liboam, but installed none" >&2; exit 1; }'

# Building the component aws-ofi-rccl.
FROM builder AS build-aws-ofi-rccl
RUN zypper --non-interactive install -y --no-recommends \
      rocm-ml-sdk \
 && zypper clean --all
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      autoconf automake libtool make pkg-config \
 && zypper clean --all
COPY gfxstack-scripts/make-configure /usr/local/bin/
WORKDIR /src/aws-ofi-rccl
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/aws-ofi-rccl cxi with-submodules
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,source=gfxstack-sources/private/aws-ofi-rccl-0/cpe-23.03.tar,target=/run/gfxstack-sources/private/aws-ofi-rccl-0/cpe-23.03.tar \
    with-network with-files / /run/gfxstack-sources/private/aws-ofi-rccl-0/cpe-23.03.tar \
      -- build-component aws-ofi-rccl /opt/aws-ofi-rccl 2 \
      'export ROCM_VERSION="5.5.1"' \
      'export CPPFLAGS="-I${ROCM_PATH}/include"' \
      'export LIBRARY_PATH="${ROCM_PATH}/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'export LDFLAGS="-lcxi"' \
      'export LD_LIBRARY_PATH="/opt/cray-deps:/opt/cray/libfabric/1.15.2.0/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"' \
      'make-configure' \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --disable-tests --with-libfabric=/opt/cray/libfabric/1.15.2.0 --with-hip=/opt/rocm --with-rccl=/opt/rocm --enable-trace' \
      'make -j"$JOBS"' \
      'make install'

# Building the component rccl-tests.
FROM builder AS build-rccl-tests
RUN zypper --non-interactive install -y --no-recommends \
      rocm-ml-sdk \
 && zypper clean --all
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git make perl \
 && zypper clean --all
WORKDIR /src/rccl-tests
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rccl-tests HEAD with-submodules
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,source=gfxstack-sources/private/rccl-tests-0/cpe-23.03.tar,target=/run/gfxstack-sources/private/rccl-tests-0/cpe-23.03.tar \
    with-network with-files / /run/gfxstack-sources/private/rccl-tests-0/cpe-23.03.tar \
      -- build-component rccl-tests /opt/rccltests 2 \
      'export ROCM_VERSION="5.5.1"' \
      'export GPU_TARGETS="gfx90a"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'export LD_LIBRARY_PATH="/opt/cray-deps:/opt/cray/libfabric/1.15.2.0/lib64:/opt/cray/pe/mpich/8.1.25/ofi/crayclang/10.0/lib:/opt/cray/pe/lib64:/opt/cray/pe/lib64/cce${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"' \
      '(' \
      'if [ -f src/common.h ] && ! grep -qs '\''<cstring>'\'' src/common.h src/common.cu; then' \
      '  sed -i '\''1i #include <cstring>'\'' src/common.h' \
      'fi' \
      ')' \
      'set -- MPI=1 MPI_HOME=/opt/cray/pe/mpich/8.1.25/ofi/crayclang/10.0' \
      '[ ! -d projects/rccl-tests ] || cd projects/rccl-tests' \
      'export PATH=$PATH:$ROCM_PATH/bin' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || set -- MPI=1 MPI_HOME="$OPENMPI_PREFIX" "$@"' \
      'rccl=${RCCL_PREFIX:-$ROCM_PATH}' \
      'make -j"$JOBS" GPU_TARGETS="$GPU_TARGETS" NCCL_HOME="$rccl" CUSTOM_RCCL_LIB="$rccl/lib" "$@"' \
      'install -D -t "$PREFIX/bin" build/*_perf'

# Building the component magma.
FROM builder AS build-magma
RUN zypper --non-interactive install -y --no-recommends \
      rocm-ml-sdk \
 && zypper clean --all
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      make gcc-fortran perl openblas-devel \
 && zypper clean --all
WORKDIR /src/magma
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/icl-utk-edu/magma \
      c62d700d880c7283b33fb1d615d62fc9c7f7ca21 with-submodules
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component magma /opt/magma 2 \
      'export ROCM_VERSION="5.5.1"' \
      'export GPU_TARGET="gfx90a"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'export MKLROOT="/opt/miniconda3/envs/pytorch"' \
      '# OpenBLAS, unless the spec points MKLROOT at MKL.' \
      'if [ -n "${MKLROOT:-}" ]; then' \
      '  cp make.inc-examples/make.inc.hip-gcc-mkl make.inc' \
      '  export LIBRARY_PATH=$MKLROOT/lib${LIBRARY_PATH:+:$LIBRARY_PATH} LD_RUN_PATH=$MKLROOT/lib:$ROCM_PATH/lib' \
      'else' \
      '  cp make.inc-examples/make.inc.hip-gcc-openblas make.inc' \
      '  export OPENBLASDIR=${OPENBLASDIR:-/usr}' \
      'fi' \
      'echo '\''DEVCCFLAGS += --gpu-max-threads-per-block=256'\'' >>make.inc' \
      'export PATH=$PATH:$ROCM_PATH/bin HIPDIR=$ROCM_PATH' \
      'make -j"$JOBS" -f make.gen.hipMAGMA' \
      'make -j"$JOBS" lib/libmagma.so JOBS="$JOBS" FOPENMP= GPU_TARGET="$GPU_TARGET" VALID_GFXS="${GPU_TARGET//gfx/}" \' \
      '  '\''TARGET_GFX=--offload-arch=gfx$(gfx)'\'' "$@"' \
      'mkdir -p "$PREFIX/include" "$PREFIX/lib"' \
      'cp include/*.h "$PREFIX/include/"' \
      'cp -P lib/libmagma.so* "$PREFIX/lib/"'

# Building the component pytorch.
FROM builder AS build-pytorch
RUN zypper --non-interactive install -y --no-recommends \
      rocm-ml-sdk \
 && zypper clean --all
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git pkg-config libdrm-devel xz-devel libnuma-devel \
 && zypper clean --all
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel scikit-build-core 'cmake>=3.27,<4' ninja \
      numpy packaging pyyaml requests six 'typing-extensions>=4.10.0' 'numpy<2' 'setuptools<70'
WORKDIR /src/pytorch
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/pytorch v2.0.1 with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do rpm -q $name >/dev/null \
      || echo $name; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rocm-patched librocm_smi64 /opt/rocm-patched \
      liboam
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component pytorch /usr/local 4 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export PYTORCH_ROCM_ARCH="gfx90a"' \
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export BUILD_TEST="0"' \
      'export PYTORCH_BUILD_VERSION="2.0.1"' \
      'export PYTORCH_BUILD_NUMBER="1"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'export CMAKE_PREFIX_PATH="/opt/miniconda3/envs/pytorch${ROCM_PATH:+:$ROCM_PATH}"' \
      'export CPATH="/usr/lib64/gcc/x86_64-suse-linux/10/include"' \
      'export LDFLAGS="-ltinfo"' \
      '(' \
      '[ -z "${MAGMA_PREFIX:-}" ] || export MAGMA_HOME=$MAGMA_PREFIX' \
      '"$PYTHON" tools/amd_build/build_amd.py' \
      'if grep -qs scikit_build_core.build pyproject.toml; then' \
      '  "$PYTHON" -m pip wheel -v --no-build-isolation --no-deps -w "$WHEELS" . "$@"' \
      'else' \
      '  "$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      'fi' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component apex.
FROM builder AS build-apex
RUN zypper --non-interactive install -y --no-recommends \
      rocm-ml-sdk \
 && zypper clean --all
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja numpy packaging py-cpuinfo 'setuptools<70'
WORKDIR /src/apex
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/apex \
      18921471b2eb8240f1787d28405b32bb93e9e671 with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do rpm -q $name >/dev/null \
      || echo $name; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rocm-patched librocm_smi64 /opt/rocm-patched \
      liboam
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component apex /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export PYTORCH_ROCM_ARCH="gfx90a"' \
      'export APEX_BUILD_CPP_OPS="1"' \
      'export APEX_BUILD_CUDA_OPS="1"' \
      'export BUILD_VERSION="0.1"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '# The newer builder swaps the whole target list for the first GPU that rocminfo names.' \
      'if [ -f op_builder/builder.py ]; then' \
      '  sed -i '\''s/if self\.get_rocm_gpu_arch():/if not os.getenv("PYTORCH_ROCM_ARCH") and self.get_rocm_gpu_arch():/'\'' \' \
      '    op_builder/builder.py' \
      'fi' \
      ')' \
      '(' \
      '[ -d op_builder ] || set -- --cpp_ext --cuda_ext "$@"' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component vision.
FROM builder AS build-vision
RUN zypper --non-interactive install -y --no-recommends \
      rocm-ml-sdk \
 && zypper clean --all
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      libjpeg8-devel libpng16-devel libpng16-compat-devel libwebp-devel \
 && zypper clean --all
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel ninja numpy packaging 'setuptools<70'
WORKDIR /src/vision
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/vision \
      fa99a5360fbcd1683311d57a76fcc0e7323a4c1e with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do rpm -q $name >/dev/null \
      || echo $name; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rocm-patched librocm_smi64 /opt/rocm-patched \
      liboam
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component vision /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export PYTORCH_ROCM_ARCH="gfx90a"' \
      'export FORCE_CUDA="1"' \
      'export BUILD_VERSION="0.15.2"' \
      'export TORCHVISION_USE_NVJPEG="0"' \
      'export TORCHVISION_USE_VIDEO_CODEC="0"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component data.
FROM builder AS build-data
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel 'setuptools<70'
WORKDIR /src/data
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/data \
      e1feeb2542293e42f083d24301386db6c003eeee with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do rpm -q $name >/dev/null \
      || echo $name; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rocm-patched librocm_smi64 /opt/rocm-patched \
      liboam
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component data /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component text.
FROM builder AS build-text
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git patch \
 && zypper clean --all
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel 'cmake<4' ninja 'setuptools<70'
WORKDIR /src/text
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/text \
      4571036cf66c539e50625218aeb99a288d79f3e1 with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do rpm -q $name >/dev/null \
      || echo $name; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rocm-patched librocm_smi64 /opt/rocm-patched \
      liboam
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component text /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export BUILD_VERSION="0.15.2"' \
      'export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS}"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component audio.
FROM builder AS build-audio
RUN zypper --non-interactive install -y --no-recommends \
      rocm-ml-sdk \
 && zypper clean --all
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN zypper --non-interactive install -y --no-recommends \
      git make patch pkg-config \
 && zypper clean --all
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel 'cmake<4' ninja 'setuptools<70'
WORKDIR /src/audio
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/audio \
      31de77dad5c89274451b3f5c4bcb630be12787c4 with-submodules
COPY --from=build-magma /out/packages/ /tmp/needed/
COPY --from=build-rocm_smi_lib /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do rpm -q $name >/dev/null \
      || echo $name; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-magma /out/files/ /
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rocm-patched librocm_smi64 /opt/rocm-patched \
      liboam
RUN ldconfig
ENV GFXSTACK_GPUS=gfx90a \
    HCC_AMDGPU_TARGET=gfx90a \
    GPU_TARGETS=gfx90a \
    AMDGPU_TARGETS=gfx90a \
    PYTORCH_ROCM_ARCH=gfx90a \
    GPU_ARCHS=gfx90a \
    NVTE_ROCM_ARCH=gfx90a \
    HIP_ARCHITECTURES=gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component audio /usr/local 2 \
      'export MAGMA_PREFIX="/opt/magma"' \
      'export PATH="/opt/magma/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/magma/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/magma/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/magma/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/magma${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_SMI_LIB_PREFIX="/opt/rocm-patched"' \
      'export PATH="/opt/rocm-patched/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocm-patched/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocm-patched/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocm-patched/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocm-patched${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="5.5.1"' \
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export BUILD_VERSION="2.0.2"' \
      'export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS}"' \
      'export CC="gcc-10"' \
      'export CXX="g++-10"' \
      'export FORT="gfortran-10"' \
      '(' \
      '# LoadHIP.cmake reads a file that only some ROCm installations have.' \
      'if grep -qs version-dev cmake/LoadHIP.cmake && [ -e "$ROCM_PATH/.info/version" ]; then' \
      '  [ -e "$ROCM_PATH/.info/version-dev" ] || ln -s version "$ROCM_PATH/.info/version-dev"' \
      'fi' \
      ')' \
      '(' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
COPY --from=build-rocm_smi_lib /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-aws-ofi-rccl /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rccl-tests /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-magma /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-pytorch /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-apex /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-vision /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-data /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-text /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-audio /out/packages/ /usr/share/gfxstack/components/
RUN missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      rpm -q $name >/dev/null || echo $name; done); \
    [ -z "$missing" ] || { \
    zypper --non-interactive install -y --no-recommends $missing \
 && zypper clean --all \
 && find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/librocm_smi64.so*' -o \
      -path '/opt/rocm*/lib/rocm_smi64' -o -path '/opt/rocm*/lib/cmake/rocm_smi64' -o \
      -path '/usr/lib/x86_64-linux-gnu/librocm_smi64.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/rocm_smi64 -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rocm_smi64 -o -path '/usr/lib64/librocm_smi64.so*' -o \
      -path /usr/lib64/rocm_smi64 -o -path /usr/lib64/cmake/rocm_smi64 -o \
      -path '*-packages/torch/lib/librocm_smi64.so*' -o -path '*-packages/torch/lib/rocm_smi64' -o \
      -path '*-packages/torch/lib/cmake/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/librocm_smi64.so*' \
      -o -path '*/_rocm_sdk_*/lib/rocm_smi64' -o -path '*/_rocm_sdk_*/lib/cmake/rocm_smi64' -o \
      -path '/opt/rocm*/lib/liboam.so*' -o -path '/opt/rocm*/lib/oam' -o \
      -path '/opt/rocm*/lib/cmake/oam' -o -path '/usr/lib/x86_64-linux-gnu/liboam.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/oam -o -path /usr/lib/x86_64-linux-gnu/cmake/oam -o \
      -path '/usr/lib64/liboam.so*' -o -path /usr/lib64/oam -o -path /usr/lib64/cmake/oam -o \
      -path '*-packages/torch/lib/liboam.so*' -o -path '*-packages/torch/lib/oam' -o \
      -path '*-packages/torch/lib/cmake/oam' -o -path '*/_rocm_sdk_*/lib/liboam.so*' -o \
      -path '*/_rocm_sdk_*/lib/oam' -o -path '*/_rocm_sdk_*/lib/cmake/oam' ')' -prune -exec rm \
      -rf '{}' +
RUN find /usr/share/gfxstack/components -name '*.deleted' -exec cat {} + | xargs -r -d '\n' rm -rf
COPY --from=build-rocm_smi_lib /out/files/ /
COPY --from=build-aws-ofi-rccl /out/files/ /
COPY --from=build-rccl-tests /out/files/ /
COPY --from=build-magma /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY --from=build-apex /out/files/ /
COPY --from=build-vision /out/files/ /
COPY --from=build-data /out/files/ /
COPY --from=build-text /out/files/ /
COPY --from=build-audio /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rocm-patched librocm_smi64 /opt/rocm-patched \
      liboam
RUN ldconfig
ENV PATH=/opt/rocm-patched/bin:/opt/aws-ofi-rccl/bin:/opt/rccltests/bin:/opt/magma/bin:$PATH
ENV ROCM_PATH=/opt/rocm
ENV PATH="${PATH:+$PATH:}/opt/rocm/llvm/bin"
ENV LD_LIBRARY_PATH="/opt/cray/libfabric/1.15.2.0/lib64:/opt/cray/pe/mpich/8.1.25/ofi/crayclang/10.0/lib:/opt/cray/pe/lib64:/opt/cray/pe/lib64/cce${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
ENV CXI_FORK_SAFE=1
ENV CXI_FORK_SAFE_HP=1
ENV FI_CXI_DISABLE_CQ_HUGETLB=1
ENV WITH_CONDA=true
LABEL org.opencontainers.image.title="lumi-pytorch" \
      org.opencontainers.image.description="lumi-pytorch for gfx90a" \
      org.opencontainers.image.base.name="registry.suse.com/bci/bci-base:15.3.17.20.145" \
      gfxstack.gpus="gfx90a" \
      gfxstack.site="lumi" \
      gfxstack.spec="lumi-pytorch@sha256:b2fa844a87c3cd115f8d9a49bc934e4e6e591b5c87254a4ad0eb473be596adad" \
      gfxstack.version="0.1.0" \
      gfxstack.variant="release"
