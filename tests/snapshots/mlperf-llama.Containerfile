# The image mlperf-llama for gfx942 and gfx950, rendered by gfxstack 0.1.0.
# It is unpinned: packages come at the versions that the repositories have when it is built.
# Build it in the folder that `gfxstack render --output DIR` writes.

# Getting the base image.
FROM docker.io/library/ubuntu:24.04 AS base

# Adding the spec's repositories.
FROM base AS repositories
LABEL gfxstack.base="docker.io/library/ubuntu:24.04"
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$([ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY ainic.sources /etc/apt/sources.list.d/ainic.sources

# Getting the key of AMD's repository.
FROM repositories AS amd-key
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
    with-network add-amd-repository apt https://repo.radeon.com/rocm/rocm.gpg.key noble \
      'release o=repo.radeon.com' https://repo.radeon.com/rocm/apt/7.2 \
      https://repo.radeon.com/graphics/7.2/ubuntu https://repo.radeon.com/amdgpu/7.2/ubuntu

# Adding AMD's repository.
FROM repositories AS amd-repository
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
      rocm \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/libhipblaslt.so*' -o \
      -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o \
      -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt \
      -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o \
      -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o \
      -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o \
      -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o \
      -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o \
      -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' ')' -prune -exec rm \
      -rf '{}' +
RUN ldconfig
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ethtool ffmpeg git git-lfs ibverbs-utils infiniband-diags jq kmod libionic-dev libz3-dev make \
      numactl pciutils rdma-core sudo wget xz-utils python3.12 ca-certificates gcc libc6-dev \
      python3.12-dev g++ ninja-build cmake rocm-hip-runtime-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/libhipblaslt.so*' -o \
      -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o \
      -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt \
      -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o \
      -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o \
      -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o \
      -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o \
      -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o \
      -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' ')' -prune -exec rm \
      -rf '{}' +
RUN python3.12 -B -m venv --without-pip /opt/venv
ENV VIRTUAL_ENV=/opt/venv \
    PATH=/opt/venv/bin:$PATH

# Setting up the Python installer.
FROM runtime AS python-tools
ENV PYTHON=/opt/venv/bin/python3.12
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo \
      python3.12-venv); \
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
      >> /tmp/family.txt
RUN printf '%s\n' \
      'blobfile' \
      'expecttest' \
      'hip-python' \
      'loguru' \
      'markdown2' \
      'matplotlib' \
      'megatron-energon==7.3.2' \
      'mlflow==3.11.1' \
      'nltk' \
      'plotext' \
      'pre-commit' \
      'pyrsmi' \
      'torchdata>=0.8.0' \
      'tqdm==4.67.3' \
      'tyro' \
      'wandb' \
      'weasyprint' \
      'webdataset==1.0.2' \
      'mlperf-common @ git+https://github.com/NVIDIA/mlperf-common' \
      'mlperf-logging @ git+https://github.com/mlcommons/logging@6.0.0-rc5' \
      'primus-mllog @ https://github.com/mlcommons/training_results_v6.0/raw/eabf23a07b2a0c60a289ff871dc3a46fff0d0421/AMD/benchmarks/llama31_8b/implementations/MI355X_EPYC_9575F_primus/primus_mllog-0.1.21-py3-none-any.whl' \
      'accelerate==1.9.0' \
      'av==16.0.1' \
      'boto3==1.35.42' \
      'datasets==3.6.0' \
      'flask-restful' \
      'numcodecs==0.12.1' \
      'nvdlfw-inspect==0.2.2' \
      'optree==0.18.0' \
      'peft' \
      'pynvml' \
      'scipy' \
      'tensorboard==2.20.0' \
      'tensorstore==0.1.45' \
      'transformers==4.55.0' \
      'trl==0.21.0' \
      'typeguard' \
      'wrapt' \
      'zarr==2.18.7' \
      'diffusers==0.33.1' \
      'flatten-dict==0.4.2' \
      'hydra-core==1.3.2' \
      'python-dotenv==1.0.1' \
      'xarray[parallel]==2025.3.0' \
      'iopath' \
      'tensordict' \
      'torchmetrics==1.0.3' \
      'torchrec' \
      'cmake==3.31.6' \
      'pip' \
      'pytest-cov' \
      'pytest-csv' \
      'pytest-mock' \
      'pytest-random-order' \
      'wheel' \
      'triton==3.6.0' \
      'cxxfilt>=0.2.0' \
      'tqdm>=4.28.1' \
      'numpy' \
      'PyYAML>=5.1' \
      'pytest>=3.5.1' \
      'packaging>=14.0' \
      'matplotlib>=3.8' \
      'pandas>=2.2.2' \
      'torch' \
      'pillow>=5.3.0,!=8.3.*' \
      'einops' \
      'absl-py' \
      'packaging' \
      'ninja' \
      'tilelang==0.1.8' \
      'apache-tvm-ffi<=0.1.12' \
      'quack-kernels>=0.3.4' \
      'triton>=3.5.0' \
      'transformers' \
      'setuptools>=61.0.0' \
      'filelock' \
      'typing-extensions>=4.10.0' \
      'setuptools<82; python_version >= '\''3.12'\''' \
      'sympy>=1.13.3' \
      'networkx>=2.5.1' \
      'jinja2' \
      'fsspec>=0.8.5' \
      'pydantic' \
      'importlib-metadata>=1.0' \
      'torch>=2.1' \
      'onnxscript' \
      'onnx' \
      'torchdata' \
      'datasets' \
      'huggingface_hub[hf_transfer]' \
      'safetensors' \
      'kagglehub==0.4.0' \
      'sentencepiece' \
      'tiktoken' \
      'blobfile>=2' \
      'tokenizers' \
      'tqdm' \
      'omegaconf' \
      'psutil' \
      'Pillow>=9.4.0' \
      'pyarrow<21.0.0' \
      'pybind11>=3.0.1' \
      'pandas' \
      'flydsl' \
      >> /tmp/requirements.txt
RUN touch /tmp/constraints.txt
RUN printf '%s\n' \
      'pyarrow==21.0.0' \
      'cuda-bindings; sys_platform == '\''never'\''' \
      'cuda-core; sys_platform == '\''never'\''' \
      'cuda-pathfinder; sys_platform == '\''never'\''' \
      'cuda-python; sys_platform == '\''never'\''' \
      'cuda-toolkit; sys_platform == '\''never'\''' \
      'xformers; sys_platform == '\''never'\''' \
      'apex; sys_platform == '\''never'\''' \
      'torchaudio; sys_platform == '\''never'\''' \
      'torchvision; sys_platform == '\''never'\''' \
      'flash_attn; sys_platform == '\''never'\''' \
      'grouped_gemm; sys_platform == '\''never'\''' \
      'causal_conv1d; sys_platform == '\''never'\''' \
      'mamba_ssm; sys_platform == '\''never'\''' \
      'primus-turbo; sys_platform == '\''never'\''' \
      'torch; sys_platform == '\''never'\''' \
      'transformer_engine; sys_platform == '\''never'\''' \
      'fbgemm_gpu; sys_platform == '\''never'\''' \
      'torchtune; sys_platform == '\''never'\''' \
      'torchao; sys_platform == '\''never'\''' \
      'amd-aiter; sys_platform == '\''never'\''' \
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
RUN find /out/files -xdev -mindepth 1 '(' -path '/out/files/opt/rocm*/lib/libhipblaslt.so*' -o \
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
      -path '/out/files*/_rocm_sdk_*/lib/cmake/hipblaslt' -o \
      -path '/out/files/opt/rocm*/lib/librccl.so*' -o -path '/out/files/opt/rocm*/lib/rccl' -o \
      -path '/out/files/opt/rocm*/lib/cmake/rccl' -o \
      -path '/out/files/usr/lib/x86_64-linux-gnu/librccl.so*' -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/rccl -o \
      -path /out/files/usr/lib/x86_64-linux-gnu/cmake/rccl -o \
      -path '/out/files/usr/lib64/librccl.so*' -o -path /out/files/usr/lib64/rccl -o \
      -path /out/files/usr/lib64/cmake/rccl -o -path '/out/files*-packages/torch/lib/librccl.so*' \
      -o -path '/out/files*-packages/torch/lib/rccl' -o \
      -path '/out/files*-packages/torch/lib/cmake/rccl' -o \
      -path '/out/files*/_rocm_sdk_*/lib/librccl.so*' -o -path '/out/files*/_rocm_sdk_*/lib/rccl' \
      -o -path '/out/files*/_rocm_sdk_*/lib/cmake/rccl' ')' -prune -exec rm -rf '{}' +

# Setting up the build tools.
FROM amd-repository AS toolchain
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      cmake g++ make rocm-hip-runtime-dev \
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
      rocm ethtool ffmpeg git git-lfs ibverbs-utils infiniband-diags jq kmod libionic-dev libz3-dev \
      make numactl pciutils rdma-core sudo wget xz-utils \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      python3.12 python3.12-dev ca-certificates \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN python3.12 -B -m venv --without-pip /opt/venv
ENV VIRTUAL_ENV=/opt/venv \
    PATH=/opt/venv/bin:$PATH
ENV PYTHON=/opt/venv/bin/python3.12
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$($PYTHON -Bc 'import pip' 2>/dev/null || $PYTHON -Bc 'import ensurepip' 2>/dev/null || echo \
      python3.12-venv); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN pip-run --version
ENV PYTHONPATH="/opt/borrowed${PYTHONPATH:+:$PYTHONPATH}"
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component hipblaslt.
FROM builder AS build-hipblaslt
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
    with-network fetch-source git https://github.com/ROCm/rocm-libraries \
      de5c1aebb641af098d9310a9fcca5591a7c066c8 alone
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component hipblaslt /usr/local 4 \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_TARGETS="gfx942;gfx950"' \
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

# Building the component ucx.
FROM builder AS build-ucx
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      make pkg-config libibverbs-dev librdmacm-dev libnuma-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src/ucx
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url \
      https://github.com/openucx/ucx/releases/download/v1.18.0/ucx-1.18.0.tar.gz ''
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component ucx /opt/ucx 2 \
      'export ROCM_VERSION="7.2.0"' \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --with-rocm="$ROCM_PATH" --without-go --without-java "$@"' \
      'make -j"$JOBS"' \
      'make install' \
      '# configure only warns when it finds no ROCm.' \
      '[ -e "$PREFIX/lib/ucx/libuct_rocm.so" ] || { echo "ucx was built without its ROCm transport" >&2; exit 1; }'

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
    with-network fetch-source git https://github.com/open-mpi/ompi v4.1.6 with-submodules
COPY --from=build-ucx /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-ucx /out/files/ /
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component openmpi /opt/openmpi 2 \
      'export UCX_PREFIX="/opt/ucx"' \
      'export PATH="/opt/ucx/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/ucx/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/ucx/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/ucx/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/ucx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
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
    with-network fetch-source git https://github.com/ROCm/rccl release/rocm-rel-7.2 with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rccl /opt/rccl 4 \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_TARGETS="gfx942;gfx950"' \
      '# The build folder is inside the tree, where amd-anp looks for it.' \
      '[ ! -d projects/rccl ] || cd projects/rccl' \
      'export PATH=$PATH:$ROCM_PATH/bin' \
      'CXX=$ROCM_PATH/bin/hipcc cmake -S . -B build/release -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTS=OFF \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_PREFIX_PATH="$ROCM_PATH" \' \
      '  -DROCM_PATH="$ROCM_PATH" -DGPU_TARGETS="$GPU_TARGETS" -DAMDGPU_TARGETS="$GPU_TARGETS" "$@"' \
      'cmake --build build/release -j "$JOBS"' \
      'cmake --install build/release' \
      'compgen -G "$PREFIX/lib*/librccl.so*" >/dev/null || { echo "rccl is to replace librccl, but installed none" >&2; exit 1; }'

# Building the component amd-anp.
FROM builder AS build-amd-anp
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
      make libboost-dev libfmt-dev libibverbs-dev libionic-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src/amd-anp
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/amd-anp v1.3.0 with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-ucx /out/packages/ /tmp/needed/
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
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,from=build-rccl,source=/src/rccl,target=/src/rccl \
    with-network build-component amd-anp /opt/rccl 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export UCX_PREFIX="/opt/ucx"' \
      'export PATH="/opt/ucx/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/ucx/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/ucx/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/ucx/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/ucx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export OPENMPI_PREFIX="/opt/openmpi"' \
      'export PATH="/opt/openmpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/openmpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/openmpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/openmpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/openmpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      '# It compiles some of RCCL'\''s own files, the hipified ones among them.' \
      'tree=$SOURCES/rccl' \
      '[ ! -d "$tree/projects/rccl" ] || tree=$tree/projects/rccl' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || set -- MPI_INCLUDE="$OPENMPI_PREFIX/include" MPI_LIB_PATH="$OPENMPI_PREFIX/lib" "$@"' \
      'make -j"$JOBS" CC="$ROCM_PATH/bin/hipcc" ROCM_PATH="$ROCM_PATH" RCCL_HOME="$tree" RCCL_BUILD="$tree/build/release" \' \
      '  "$@"' \
      'install -D -t "$PREFIX/lib" build/librccl-*.so'

# Building the component rocshmem.
FROM builder AS build-rocshmem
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
      git pkg-config libibverbs-dev libnuma-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src/rocshmem
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/rocSHMEM \
      e95360961dfa5575a49fe79abdf41ab9e4aeb543 with-submodules
COPY --from=build-ucx /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rocshmem /opt/rocshmem 2 \
      'export UCX_PREFIX="/opt/ucx"' \
      'export PATH="/opt/ucx/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/ucx/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/ucx/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/ucx/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/ucx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export OPENMPI_PREFIX="/opt/openmpi"' \
      'export PATH="/opt/openmpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/openmpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/openmpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/openmpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/openmpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_TARGETS="gfx942;gfx950"' \
      'export MPI_HOME="${OPENMPI_PREFIX}"' \
      'CXX="${CXX:-hipcc}" cmake -S . -B /src/.build -DCMAKE_BUILD_TYPE=Release \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli \' \
      '  -DGPU_TARGETS="gfx942;gfx950" -DAMDGPU_TARGETS="gfx942;gfx950" -DCMAKE_HIP_ARCHITECTURES="gfx942;gfx950" -DGPU_TARGETS="$GPU_TARGETS" -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DUSE_IPC=ON -DUSE_GDA=ON -DGDA_MLX5=ON -DBUILD_FUNCTIONAL_TESTS=OFF -DBUILD_UNIT_TESTS=OFF -DBUILD_EXAMPLES=OFF' \
      'cmake --build /src/.build --parallel "$JOBS"' \
      'cmake --install /src/.build' \
      '[ -e build ] || mv /src/.build build'

# Building the component pytorch.
FROM builder AS build-pytorch
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
      git pkg-config libdrm-dev liblzma-dev libnuma-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel scikit-build-core 'cmake>=3.27,<4' ninja \
      numpy packaging pyyaml requests six 'typing-extensions>=4.10.0'
WORKDIR /src/pytorch
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/pytorch \
      449b1768410104d3ed79d3bcfe4ba1d65c7f22c0 with-submodules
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component pytorch /usr/local 4 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export BUILD_TEST="0"' \
      'export PYTORCH_BUILD_VERSION="2.10.0"' \
      'export PYTORCH_BUILD_NUMBER="1"' \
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
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja numpy packaging py-cpuinfo
WORKDIR /src/apex
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/apex \
      e37ed124b424178962348bdb4c2a06a81766cadb with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component apex /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      'export APEX_BUILD_CPP_OPS="1"' \
      'export APEX_BUILD_CUDA_OPS="1"' \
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

# Building the component audio.
FROM builder AS build-audio
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
      git make patch pkg-config \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel 'cmake<4' ninja
WORKDIR /src/audio
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/audio \
      8ad2aa5d354d1bf432339113860185d5a5d1abbd with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component audio /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS}"' \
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

# Building the component vision.
FROM builder AS build-vision
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
      libjpeg-dev libpng-dev libwebp-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel ninja numpy packaging
WORKDIR /src/vision
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/vision \
      acccf86477759b2d3500f1ae1be065f7b1e409ec with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component vision /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      'export FORCE_CUDA="1"' \
      'export TORCHVISION_USE_NVJPEG="0"' \
      'export TORCHVISION_USE_VIDEO_CODEC="0"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component flash-attention.
FROM builder AS build-flash-attention
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
      git \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja packaging psutil
WORKDIR /src/flash-attention
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/flash-attention \
      6387433156558135a998d5568a9d74c1778666d8 with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component flash-attention /usr/local 4 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_ARCHS="gfx942;gfx950"' \
      'export BUILD_TARGET="rocm"' \
      'export FLASH_ATTENTION_FORCE_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component grouped_gemm.
FROM builder AS build-grouped_gemm
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja
WORKDIR /src/grouped_gemm
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/caaatch22/grouped_gemm rocm with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component grouped_gemm /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      '(' \
      '# With no target of its own, the extension gets those of PYTORCH_ROCM_ARCH.' \
      'sed -i '\''/^ *"--offload-arch=gfx942",$/d'\'' setup.py' \
      ')' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component causal-conv1d.
FROM builder AS build-causal-conv1d
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja packaging
WORKDIR /src/causal-conv1d
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/Dao-AILab/causal-conv1d \
      e940ead2fd962c56854455017541384909ca669f with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component causal-conv1d /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export HIP_ARCHITECTURES="gfx942,gfx950"' \
      'export CAUSAL_CONV1D_FORCE_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component mamba.
FROM builder AS build-mamba
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools>=61' wheel ninja packaging
WORKDIR /src/mamba
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/AndreasKaratzas/mamba \
      enable-primus-hybrid-models with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component mamba /usr/local 2 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export HIP_ARCHITECTURES="gfx942,gfx950"' \
      'export MAMBA_FORCE_BUILD="TRUE"' \
      'export MAMBA_KEEP_CUDA_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component submission.
FROM builder AS build-submission
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/submission
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/mlcommons/training_results_v6.0 \
      eabf23a07b2a0c60a289ff871dc3a46fff0d0421 alone
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component submission /workspace/code 2 \
      'export ROCM_VERSION="7.2.0"' \
      'cd ./AMD/benchmarks/llama31_8b/implementations/MI355X_EPYC_9575F_primus' \
      'cp -r . "$PREFIX" && rm -f "$PREFIX"/*.whl'

# Building the component aiter.
FROM builder AS build-aiter
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
      git \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools setuptools_scm vcs_versioning wheel 'pybind11>=3.0.1' \
      ninja packaging pandas psutil einops triton==3.6.0
WORKDIR /workspace/aiter
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/aiter \
      77455e3ecf4f0d28756afc452e914940c45b944b with-submodules
COPY --from=build-submission /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-submission /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    --mount=type=bind,from=build-submission,source=/src/submission,target=/src/submission \
    with-network env KEEP_SOURCE=1 build-component aiter /usr/local 2 \
      'export SUBMISSION_PREFIX="/workspace/code"' \
      'export PATH="/workspace/code/bin${PATH:+:$PATH}"' \
      'export CPATH="/workspace/code/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/workspace/code/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/workspace/code/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/workspace/code${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_ARCHS="gfx942;gfx950"' \
      'export BUILD_TARGET="rocm"' \
      'export AITER_USE_SYSTEM_TRITON="1"' \
      '(' \
      'PYTHONPATH=$PWD "$PYTHON" "$SUBMISSION_PREFIX/precompile_aiter.py" && rm -rf aiter/jit/build' \
      ')' \
      'had_build=$(ls -d build 2>/dev/null || true)' \
      'pip-run install --verbose --no-build-isolation --no-deps --no-compile --editable .' \
      '[ -n "$had_build" ] || rm -rf build'

# Building the component primus-turbo.
FROM builder AS build-primus-turbo
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
      git libibverbs-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools 'setuptools_scm>=8' wheel ninja
WORKDIR /src/primus-turbo
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/AMD-AGI/Primus-Turbo \
      45fe919d3993d18d0bda9a61cbcd778c7bc03f41 with-submodules
COPY --from=build-submission /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
COPY --from=build-aiter /out/packages/ /tmp/needed/
COPY --from=build-ucx /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
COPY --from=build-rocshmem /out/packages/ /tmp/needed/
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
COPY --from=build-submission /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY --from=build-aiter /out/files/ /
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
COPY --from=build-rocshmem /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component primus-turbo /usr/local 4 \
      'export SUBMISSION_PREFIX="/workspace/code"' \
      'export PATH="/workspace/code/bin${PATH:+:$PATH}"' \
      'export CPATH="/workspace/code/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/workspace/code/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/workspace/code/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/workspace/code${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export UCX_PREFIX="/opt/ucx"' \
      'export PATH="/opt/ucx/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/ucx/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/ucx/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/ucx/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/ucx${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export OPENMPI_PREFIX="/opt/openmpi"' \
      'export PATH="/opt/openmpi/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/openmpi/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/openmpi/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/openmpi/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/openmpi${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCSHMEM_PREFIX="/opt/rocshmem"' \
      'export PATH="/opt/rocshmem/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rocshmem/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rocshmem/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rocshmem/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rocshmem${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      'export GPU_ARCHS="gfx942;gfx950"' \
      'export PRIMUS_TURBO_FRAMEWORK="PYTORCH"' \
      '(' \
      '# Older revisions add the commit to the version, and have no switch for that.' \
      'sed -i '\''s/return f"{base_version}+{commit}".*/return base_version/'\'' setup.py' \
      ')' \
      '(' \
      '[ -z "${ROCSHMEM_PREFIX:-}" ] || export ROCSHMEM_HOME=$ROCSHMEM_PREFIX' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || export MPI_HOME=$OPENMPI_PREFIX' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component flux.
FROM builder AS build-flux
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /workspace/AMDiffusionBenchmark
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/ROCm/AMDiffusionBenchmark Flux_patch \
      with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component flux /usr/local 2 \
      'export ROCM_VERSION="7.2.0"' \
      'true'

# Building the component dlrm.
FROM builder AS build-dlrm
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /workspace/DLRMBenchmark
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/AMD-AGI/DLRMBenchmark main with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component dlrm /usr/local 2 \
      'export ROCM_VERSION="7.2.0"' \
      'true'

# Building the component transformerengine.
FROM builder AS build-transformerengine
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
    with-network fetch-source git https://github.com/ROCm/TransformerEngine \
      261eda6ab09e603d816af78d31ba793f643f28fd with-submodules
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
      -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o \
      -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o \
      -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o \
      -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /usr/local libhipblaslt /opt/rccl librccl
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component transformerengine /usr/local 4 \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      'export NVTE_ROCM_ARCH="gfx942;gfx950"' \
      'export NVTE_FRAMEWORK="pytorch"' \
      'export NVTE_USE_ROCM="1"' \
      'export NVTE_USE_HIPBLASLT="1"' \
      'export NVTE_NO_LOCAL_VERSION="1"' \
      'export NVTE_FUSED_ATTN_AOTRITON="0"' \
      'export CU_NUM="304"' \
      'export CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT="2"' \
      '(' \
      '# The fused attention from Composable Kernel has code that ROCm 6 cannot compile.' \
      'case ${ROCM_VERSION:-} in 6.*) export NVTE_FUSED_ATTN_CK=${NVTE_FUSED_ATTN_CK:-0} ;; esac' \
      '"$PYTHON" setup.py bdist_wheel -d "$WHEELS" "$@"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component fbgemm.
FROM builder AS build-fbgemm
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
      git libtbb-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install 'setuptools<80' wheel scikit-build \
      'setuptools_git_versioning>=3.0.0' 'cmake<4' ninja jinja2 numpy patchelf pyyaml tabulate
WORKDIR /src/fbgemm
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/FBGEMM \
      fbda30f767186b7cc6f5663fd17c268a5d853c3e with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
COPY --from=build-rccl /out/files/ /
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /opt/rccl librccl /usr/local libhipblaslt
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component fbgemm /usr/local 4 \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export ROCM_VERSION="7.2.0"' \
      'export PYTORCH_ROCM_ARCH="gfx942;gfx950"' \
      'export BUILD_VERSION="1.5.0"' \
      'export BUILD_FROM_NOVA="0"' \
      'export HIPBLAS_V2="1"' \
      'cd ./fbgemm_gpu' \
      '(' \
      '# setup.py takes its version from the calendar or from git, and its number of jobs from the machine.' \
      'sed -i -e '\''s/^\( *\)def package_version(self).*:$/&\n\1    return os.environ["BUILD_VERSION"]/'\'' \' \
      '  -e '\''s/\(os\.environ\["CMAKE_BUILD_PARALLEL_LEVEL"\] = \)str(.*)$/\1os.environ["JOBS"]/'\'' setup.py' \
      ')' \
      '(' \
      'release=${ROCM_VERSION:-$("$PYTHON" -c '\''import torch.version; print(torch.version.hip)'\'')}' \
      'export BUILD_ROCM_VERSION=${BUILD_ROCM_VERSION:-$(cut -d. -f1,2 <<<"$release")}' \
      '"$PYTHON" setup.py bdist_wheel --build-variant=rocm --build-target=default \' \
      '  -DAMDGPU_TARGETS="$PYTORCH_ROCM_ARCH" -DHIP_ROOT_DIR="$ROCM_PATH" "$@"' \
      'cp dist/*.whl "$WHEELS/"' \
      ')' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component torchtune.
FROM builder AS build-torchtune
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel
WORKDIR /src/torchtune
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/torchtune \
      b4c98ac2a37f0397d64c22579aed415ce7264db6 with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component torchtune /usr/local 2 \
      'export ROCM_VERSION="7.2.0"' \
      '(' \
      '# In git the version is an empty string.' \
      'sed -i "s/^__version__ = \"\"\$/__version__ = \"$BUILD_VERSION\"/" torchtune/__init__.py' \
      ')' \
      '(' \
      'sed -i '\''/use_grouped_mm = /s/True/False/'\'' torchtune/modules/moe/utils.py' \
      ')' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component torchao.
FROM builder AS build-torchao
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      rocm-ml-sdk \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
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
      git \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=python-packages /out/files/ /
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install setuptools wheel ninja packaging
WORKDIR /src/torchao
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/pytorch/ao \
      e9c7bead90b840b280f97374308255957108ce47 with-submodules
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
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
      -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o \
      -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o \
      -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o \
      -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /usr/local libhipblaslt /opt/rccl librccl
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component torchao /usr/local 2 \
      'export HIPBLASLT_PREFIX="/usr/local"' \
      'export RCCL_PREFIX="/opt/rccl"' \
      'export PATH="/opt/rccl/bin${PATH:+:$PATH}"' \
      'export CPATH="/opt/rccl/include${CPATH:+:$CPATH}"' \
      'export LIBRARY_PATH="/opt/rccl/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
      'export PKG_CONFIG_PATH="/opt/rccl/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"' \
      'export CMAKE_PREFIX_PATH="/opt/rccl${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"' \
      'export ROCM_VERSION="7.2.0"' \
      'export VERSION_SUFFIX=""' \
      '(' \
      '# The revisions read have only host code for ROCm. Any kernel would be held to gfx942 by this flag.' \
      'sed -i '\''s/extra_compile_args\["nvcc"\]\.append("--offload-arch=gfx942")/pass/'\'' setup.py' \
      ')' \
      '(' \
      'sed -i '\''/pad_inner_dim: bool/s/False/True/'\'' torchao/float8/config.py' \
      ')' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component primus.
FROM builder AS build-primus
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install packaging pybind11 setuptools
WORKDIR /workspace/Primus
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git https://github.com/AMD-AGI/Primus \
      d53c428944c3d74c41c4c96fa2c1776d7e966538 with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx950 \
    HCC_AMDGPU_TARGET=gfx942,gfx950 \
    GPU_TARGETS="gfx942;gfx950" \
    AMDGPU_TARGETS="gfx942;gfx950" \
    PYTORCH_ROCM_ARCH="gfx942;gfx950" \
    GPU_ARCHS="gfx942;gfx950" \
    NVTE_ROCM_ARCH="gfx942;gfx950" \
    HIP_ARCHITECTURES=gfx942,gfx950 \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx950/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component primus /usr/local 2 \
      'export ROCM_VERSION="7.2.0"' \
      'cd third_party/Megatron-LM && "$PYTHON" setup.py build_ext --inplace'

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
COPY --from=build-hipblaslt /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-ucx /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-openmpi /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rccl /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-amd-anp /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-rocshmem /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-pytorch /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-apex /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-audio /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-vision /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-flash-attention /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-grouped_gemm /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-causal-conv1d /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-mamba /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-submission /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-aiter /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-primus-turbo /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-flux /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-dlrm /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-transformerengine /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-fbgemm /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-torchtune /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-torchao /out/packages/ /usr/share/gfxstack/components/
COPY --from=build-primus /out/packages/ /usr/share/gfxstack/components/
RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \
    missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/libhipblaslt.so*' -o \
      -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o \
      -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt \
      -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o \
      -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o \
      -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o \
      -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o \
      -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o \
      -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' ')' -prune -exec rm \
      -rf '{}' +; }
RUN find / -xdev -mindepth 1 '(' -path '/opt/rocm*/lib/libhipblaslt.so*' -o \
      -path '/opt/rocm*/lib/hipblaslt' -o -path '/opt/rocm*/lib/cmake/hipblaslt' -o \
      -path '/usr/lib/x86_64-linux-gnu/libhipblaslt.so*' -o \
      -path /usr/lib/x86_64-linux-gnu/hipblaslt -o -path /usr/lib/x86_64-linux-gnu/cmake/hipblaslt \
      -o -path '/usr/lib64/libhipblaslt.so*' -o -path /usr/lib64/hipblaslt -o \
      -path /usr/lib64/cmake/hipblaslt -o -path '*-packages/torch/lib/libhipblaslt.so*' -o \
      -path '*-packages/torch/lib/hipblaslt' -o -path '*-packages/torch/lib/cmake/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/libhipblaslt.so*' -o -path '*/_rocm_sdk_*/lib/hipblaslt' -o \
      -path '*/_rocm_sdk_*/lib/cmake/hipblaslt' -o -path '/opt/rocm*/lib/librccl.so*' -o \
      -path '/opt/rocm*/lib/rccl' -o -path '/opt/rocm*/lib/cmake/rccl' -o \
      -path '/usr/lib/x86_64-linux-gnu/librccl.so*' -o -path /usr/lib/x86_64-linux-gnu/rccl -o \
      -path /usr/lib/x86_64-linux-gnu/cmake/rccl -o -path '/usr/lib64/librccl.so*' -o \
      -path /usr/lib64/rccl -o -path /usr/lib64/cmake/rccl -o \
      -path '*-packages/torch/lib/librccl.so*' -o -path '*-packages/torch/lib/rccl' -o \
      -path '*-packages/torch/lib/cmake/rccl' -o -path '*/_rocm_sdk_*/lib/librccl.so*' -o \
      -path '*/_rocm_sdk_*/lib/rccl' -o -path '*/_rocm_sdk_*/lib/cmake/rccl' ')' -prune -exec rm \
      -rf '{}' +
COPY --from=build-hipblaslt /out/files/ /
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
COPY --from=build-rccl /out/files/ /
COPY --from=build-amd-anp /out/files/ /
COPY --from=build-rocshmem /out/files/ /
COPY --from=build-pytorch /out/files/ /
COPY --from=build-apex /out/files/ /
COPY --from=build-audio /out/files/ /
COPY --from=build-vision /out/files/ /
COPY --from=build-flash-attention /out/files/ /
COPY --from=build-grouped_gemm /out/files/ /
COPY --from=build-causal-conv1d /out/files/ /
COPY --from=build-mamba /out/files/ /
COPY --from=build-submission /out/files/ /
COPY --from=build-aiter /out/files/ /
COPY --from=build-primus-turbo /out/files/ /
COPY --from=build-flux /out/files/ /
COPY --from=build-dlrm /out/files/ /
COPY --from=build-transformerengine /out/files/ /
COPY --from=build-fbgemm /out/files/ /
COPY --from=build-torchtune /out/files/ /
COPY --from=build-torchao /out/files/ /
COPY --from=build-primus /out/files/ /
COPY gfxstack-scripts/link-replacements /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/link-replacements /usr/local libhipblaslt /opt/rccl librccl
RUN ldconfig
ENV PATH=/opt/ucx/bin:/opt/openmpi/bin:/opt/rccl/bin:/opt/rocshmem/bin:/workspace/code/bin:$PATH
ENV ROCM_PATH=/opt/rocm
ENV UCX_INSTALL_DIR=/opt/ucx
ENV MPI_PATH=/opt/openmpi
ENV RCCL_HOME=/opt/rccl
ENV PYTHONPATH="/workspace/Primus/third_party/Megatron-LM${PYTHONPATH:+:$PYTHONPATH}"
ENV GPU_ARCHS=native
ENV HSA_ENABLE_SCRATCH_ASYNC_RECLAIM=0
ENV HSA_NO_SCRATCH_RECLAIM=1
ENV NVTE_USE_HIPBLASLT=1
ENV NVTE_USE_CAST_TRANSPOSE_TRITON=1
ENV NVTE_CK_IS_V3_ATOMIC_FP32=0
ENV NVTE_CK_USES_BWD_V3=1
ENV NVTE_CK_USES_FWD_V3=1
ENV NVTE_CK_HOW_V3_BF16_CVT=2
ENV CK_TILE_FLOAT_TO_BFLOAT16_DEFAULT=2
ENV FBGEMM_TBE_ROCM_HIP_BACKWARD_KERNEL=1
ENV RCCL_AINIC_ROCE=1
ENV NCCL_NET_PLUGIN=librccl-anp.so
WORKDIR /workspace/code
LABEL org.opencontainers.image.title="mlperf-llama" \
      org.opencontainers.image.description="mlperf-llama for gfx942 and gfx950" \
      org.opencontainers.image.base.name="docker.io/library/ubuntu:24.04" \
      gfxstack.gpus="gfx942,gfx950" \
      gfxstack.spec="mlperf-llama@sha256:3e1f96ccee26940a7cb2d53a2f0d21f7ad0a554124ce854134c0481cf8a2178b" \
      gfxstack.version="0.1.0"
CMD ["/usr/bin/bash"]
