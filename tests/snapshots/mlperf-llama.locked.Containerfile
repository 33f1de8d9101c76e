# The image mlperf-llama for gfx942 and gfx90a, rendered by gfxstack 0.1.0.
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
      $(apt-cache depends libamdhip64-dev | grep -o 'libamdhip64-[0-9]*$' || echo libamdhip64) \
      python3.13 ca-certificates gcc libc6-dev python3.13-dev g++ ninja-build cmake hipcc make \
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

# Installing the Python packages.
FROM python-tools AS python-packages
RUN printf '%s\n' \
      'absl-py==9999 --hash=sha256:DIGEST' \
      'accelerate==1.9.0 --hash=sha256:DIGEST' \
      'apache-tvm-ffi==0.1.12 --hash=sha256:DIGEST' \
      'av==16.0.1 --hash=sha256:DIGEST' \
      'blobfile==9999 --hash=sha256:DIGEST' \
      'boto3==1.35.42 --hash=sha256:DIGEST' \
      'cmake==3.31.6 --hash=sha256:DIGEST' \
      'cxxfilt==9999 --hash=sha256:DIGEST' \
      'datasets==3.6.0 --hash=sha256:DIGEST' \
      'diffusers==0.33.1 --hash=sha256:DIGEST' \
      'einops==9999 --hash=sha256:DIGEST' \
      'expecttest==9999 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'flask-restful==9999 --hash=sha256:DIGEST' \
      'flatten-dict==0.4.2 --hash=sha256:DIGEST' \
      'flydsl==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'hip-python==9999 --hash=sha256:DIGEST' \
      'huggingface-hub==9999 --hash=sha256:DIGEST' \
      'hydra-core==1.3.2 --hash=sha256:DIGEST' \
      'importlib-metadata==9999 --hash=sha256:DIGEST' \
      'iopath==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'kagglehub==0.4.0 --hash=sha256:DIGEST' \
      'loguru==9999 --hash=sha256:DIGEST' \
      'markdown2==9999 --hash=sha256:DIGEST' \
      'matplotlib==9999 --hash=sha256:DIGEST' \
      'megatron-energon==7.3.2 --hash=sha256:DIGEST' \
      'mlflow==3.11.1 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'nltk==9999 --hash=sha256:DIGEST' \
      'numcodecs==0.12.1 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'nvdlfw-inspect==0.2.2 --hash=sha256:DIGEST' \
      'omegaconf==9999 --hash=sha256:DIGEST' \
      'onnx==9999 --hash=sha256:DIGEST' \
      'onnxscript==9999 --hash=sha256:DIGEST' \
      'optree==0.18.0 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pandas==9999 --hash=sha256:DIGEST' \
      'peft==9999 --hash=sha256:DIGEST' \
      'pillow==9999 --hash=sha256:DIGEST' \
      'plotext==9999 --hash=sha256:DIGEST' \
      'pre-commit==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'pyarrow==21.0.0 --hash=sha256:DIGEST' \
      'pybind11==9999 --hash=sha256:DIGEST' \
      'pydantic==9999 --hash=sha256:DIGEST' \
      'pynvml==9999 --hash=sha256:DIGEST' \
      'pyrsmi==9999 --hash=sha256:DIGEST' \
      'pytest==9999 --hash=sha256:DIGEST' \
      'pytest-cov==9999 --hash=sha256:DIGEST' \
      'pytest-csv==9999 --hash=sha256:DIGEST' \
      'pytest-mock==9999 --hash=sha256:DIGEST' \
      'pytest-random-order==9999 --hash=sha256:DIGEST' \
      'python-dotenv==1.0.1 --hash=sha256:DIGEST' \
      'pyyaml==9999 --hash=sha256:DIGEST' \
      'quack-kernels==9999 --hash=sha256:DIGEST' \
      'safetensors==9999 --hash=sha256:DIGEST' \
      'scipy==9999 --hash=sha256:DIGEST' \
      'sentencepiece==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'tensorboard==2.20.0 --hash=sha256:DIGEST' \
      'tensordict==9999 --hash=sha256:DIGEST' \
      'tensorstore==0.1.45 --hash=sha256:DIGEST' \
      'tiktoken==9999 --hash=sha256:DIGEST' \
      'tilelang==0.1.8 --hash=sha256:DIGEST' \
      'tokenizers==9999 --hash=sha256:DIGEST' \
      'torchdata==9999 --hash=sha256:DIGEST' \
      'torchmetrics==1.0.3 --hash=sha256:DIGEST' \
      'torchrec==9999 --hash=sha256:DIGEST' \
      'tqdm==4.67.3 --hash=sha256:DIGEST' \
      'transformers==4.55.0 --hash=sha256:DIGEST' \
      'triton==3.6.0 --hash=sha256:DIGEST' \
      'trl==0.21.0 --hash=sha256:DIGEST' \
      'typeguard==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'tyro==9999 --hash=sha256:DIGEST' \
      'wandb==9999 --hash=sha256:DIGEST' \
      'weasyprint==9999 --hash=sha256:DIGEST' \
      'webdataset==1.0.2 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      'wrapt==9999 --hash=sha256:DIGEST' \
      'xarray==2025.3.0 --hash=sha256:DIGEST' \
      'zarr==2.18.7 --hash=sha256:DIGEST' \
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
      'primus-mllog @ http://127.0.0.1:PORT/simple/primus_mllog-1.0-py3-none-any.whl --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
RUN printf '%s\n' \
      'mlperf-common @ git+http://127.0.0.1:PORT/NVIDIA/mlperf-common.git@DIGEST' \
      'mlperf-logging @ git+http://127.0.0.1:PORT/mlcommons/logging.git@DIGEST' \
      >> /tmp/repositories.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/repositories.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT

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

# Removing the files that stay out of the image.
FROM python-sources AS trim-python-sources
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
RUN replace-gpu-detection rocminfo amdgpu-arch offload-arch rocm_agent_enumerator

# Building the component hipblaslt.
FROM builder AS build-hipblaslt
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'cmake==3.31.6 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'joblib==9999 --hash=sha256:DIGEST' \
      'msgpack==9999 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pandas==9999 --hash=sha256:DIGEST' \
      'pyyaml==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/hipblaslt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/rocm-libraries \
      DIGEST alone
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component hipblaslt /usr/local 4 \
      'export GPU_TARGETS="gfx942;gfx90a"' \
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
RUN missing=$(for tool in curl tar gzip; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/ucx
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source url \
      http://127.0.0.1:PORT/openucx/ucx/releases/download/v1.18.0/ucx-1.18.0.tar.gz \
      DIGEST
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component ucx /opt/ucx 2 \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --with-rocm="$ROCM_PATH" --without-go --without-java "$@"' \
      'make -j"$JOBS"' \
      'make install' \
      '# configure only warns when it finds no ROCm.' \
      '[ -e "$PREFIX/lib/ucx/libuct_rocm.so" ] || { echo "ucx was built without its ROCm transport" >&2; exit 1; }'

# Building the component openmpi.
FROM builder AS build-openmpi
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/openmpi
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/open-mpi/ompi \
      DIGEST with-submodules
COPY --from=build-ucx /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-ucx /out/files/ /
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      '[ -x configure ] || ./autogen.pl' \
      '[ ! -f config/opal_check_rocm.m4 ] || set -- --with-rocm="$ROCM_PATH" "$@"' \
      '[ -z "${UCX_PREFIX:-}" ] || set -- --with-ucx="$UCX_PREFIX" "$@"' \
      './configure --prefix="$PREFIX" --libdir="$PREFIX/lib" --enable-mpirun-prefix-by-default --disable-oshmem \' \
      '  --disable-mpi-fortran "$@"' \
      'make -j"$JOBS"' \
      'make install'

# Building the component rccl.
FROM builder AS build-rccl
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/rccl
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/rccl \
      DIGEST with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component rccl /opt/rccl 4 \
      'export GPU_TARGETS="gfx942;gfx90a"' \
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
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/amd-anp
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/amd-anp \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-ucx /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      '# It compiles some of RCCL'\''s own files, the hipified ones among them.' \
      'tree=$SOURCES/rccl' \
      '[ ! -d "$tree/projects/rccl" ] || tree=$tree/projects/rccl' \
      '[ -z "${OPENMPI_PREFIX:-}" ] || set -- MPI_INCLUDE="$OPENMPI_PREFIX/include" MPI_LIB_PATH="$OPENMPI_PREFIX/lib" "$@"' \
      'make -j"$JOBS" CC="$ROCM_PATH/bin/hipcc" ROCM_PATH="$ROCM_PATH" RCCL_HOME="$tree" RCCL_BUILD="$tree/build/release" \' \
      '  "$@"' \
      'install -D -t "$PREFIX/lib" build/librccl-*.so'

# Building the component rocshmem.
FROM builder AS build-rocshmem
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
WORKDIR /src/rocshmem
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/rocSHMEM \
      DIGEST with-submodules
COPY --from=build-ucx /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
      dpkg -s $name 2>&1 | grep -q ' ok installed' || echo $name; done); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
COPY --from=build-ucx /out/files/ /
COPY --from=build-openmpi /out/files/ /
RUN ldconfig
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export GPU_TARGETS="gfx942;gfx90a"' \
      'export MPI_HOME="${OPENMPI_PREFIX}"' \
      'CXX="${CXX:-hipcc}" cmake -S . -B /src/.build -DCMAKE_BUILD_TYPE=Release \' \
      '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli \' \
      '  -DGPU_TARGETS="gfx942;gfx90a" -DAMDGPU_TARGETS="gfx942;gfx90a" -DCMAKE_HIP_ARCHITECTURES="gfx942;gfx90a" -DGPU_TARGETS="$GPU_TARGETS" -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DUSE_IPC=ON -DUSE_GDA=ON -DGDA_MLX5=ON -DBUILD_FUNCTIONAL_TESTS=OFF -DBUILD_UNIT_TESTS=OFF -DBUILD_EXAMPLES=OFF' \
      'cmake --build /src/.build --parallel "$JOBS"' \
      'cmake --install /src/.build' \
      '[ -e build ] || mv /src/.build build'

# Building the component pytorch.
FROM builder AS build-pytorch
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'cmake==3.31.6 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pyyaml==9999 --hash=sha256:DIGEST' \
      'requests==9999 --hash=sha256:DIGEST' \
      'scikit-build-core==9999 --hash=sha256:DIGEST' \
      'setuptools==61 --hash=sha256:DIGEST --hash=sha256:DIGEST' \
      'six==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/pytorch
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/pytorch \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export PYTORCH_ROCM_ARCH="gfx942;gfx90a"' \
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
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'py-cpuinfo==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/apex
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/apex \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export PYTORCH_ROCM_ARCH="gfx942;gfx90a"' \
      'export APEX_BUILD_CPP_OPS="1"' \
      'export APEX_BUILD_CUDA_OPS="1"' \
      'export BUILD_VERSION="1.2.3"' \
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
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'cmake==3.31.6 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'setuptools==61 --hash=sha256:DIGEST --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/audio
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/pytorch/audio \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export USE_ROCM="1"' \
      'export USE_CUDA="0"' \
      'export BUILD_VERSION="1.2.3"' \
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
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'setuptools==61 --hash=sha256:DIGEST --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/vision
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/pytorch/vision \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export PYTORCH_ROCM_ARCH="gfx942;gfx90a"' \
      'export FORCE_CUDA="1"' \
      'export BUILD_VERSION="1.2.3"' \
      'export TORCHVISION_USE_NVJPEG="0"' \
      'export TORCHVISION_USE_VIDEO_CODEC="0"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component flash-attention.
FROM builder AS build-flash-attention
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/flash-attention
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/flash-attention \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export GPU_ARCHS="gfx942;gfx90a"' \
      'export BUILD_TARGET="rocm"' \
      'export FLASH_ATTENTION_FORCE_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component grouped_gemm.
FROM builder AS build-grouped_gemm
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/grouped_gemm
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/caaatch22/grouped_gemm \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export PYTORCH_ROCM_ARCH="gfx942;gfx90a"' \
      '(' \
      '# With no target of its own, the extension gets those of PYTORCH_ROCM_ARCH.' \
      'sed -i '\''/^ *"--offload-arch=gfx942",$/d'\'' setup.py' \
      ')' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component causal-conv1d.
FROM builder AS build-causal-conv1d
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/causal-conv1d
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/Dao-AILab/causal-conv1d \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export HIP_ARCHITECTURES="gfx942,gfx90a"' \
      'export CAUSAL_CONV1D_FORCE_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component mamba.
FROM builder AS build-mamba
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/mamba
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/AndreasKaratzas/mamba \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export HIP_ARCHITECTURES="gfx942,gfx90a"' \
      'export MAMBA_FORCE_BUILD="TRUE"' \
      'export MAMBA_KEEP_CUDA_BUILD="TRUE"' \
      'pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .' \
      'pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl'

# Building the component submission.
FROM builder AS build-submission
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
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
    with-network fetch-source git http://127.0.0.1:PORT/mlcommons/training_results_v6.0 \
      DIGEST alone
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component submission /workspace/code 2 \
      'cd ./AMD/benchmarks/llama31_8b/implementations/MI355X_EPYC_9575F_primus' \
      'cp -r . "$PREFIX" && rm -f "$PREFIX"/*.whl'

# Building the component aiter.
FROM builder AS build-aiter
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'einops==9999 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pandas==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'pybind11==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'setuptools-scm==9999 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'triton==3.6.0 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'vcs-versioning==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /workspace/aiter
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/aiter \
      DIGEST with-submodules
COPY --from=build-submission /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export GPU_ARCHS="gfx942;gfx90a"' \
      'export BUILD_TARGET="rocm"' \
      'export AITER_USE_SYSTEM_TRITON="1"' \
      'export SETUPTOOLS_SCM_PRETEND_VERSION="0.0.0"' \
      '(' \
      'PYTHONPATH=$PWD "$PYTHON" "$SUBMISSION_PREFIX/precompile_aiter.py" && rm -rf aiter/jit/build' \
      ')' \
      'had_build=$(ls -d build 2>/dev/null || true)' \
      'pip-run install --verbose --no-build-isolation --no-deps --no-compile --editable .' \
      '[ -n "$had_build" ] || rm -rf build'

# Building the component primus-turbo.
FROM builder AS build-primus-turbo
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'einops==9999 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'flydsl==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pandas==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'pybind11==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'setuptools-scm==9999 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/primus-turbo
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/AMD-AGI/Primus-Turbo \
      DIGEST with-submodules
COPY --from=build-submission /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
COPY --from=build-aiter /out/packages/ /tmp/needed/
COPY --from=build-ucx /out/packages/ /tmp/needed/
COPY --from=build-openmpi /out/packages/ /tmp/needed/
COPY --from=build-rocshmem /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export GPU_ARCHS="gfx942;gfx90a"' \
      'export PRIMUS_TURBO_FRAMEWORK="PYTORCH"' \
      'export SETUPTOOLS_SCM_PRETEND_VERSION="1.2.3"' \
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
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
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
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/AMDiffusionBenchmark \
      DIGEST with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component flux /usr/local 2 \
      'true'

# Building the component dlrm.
FROM builder AS build-dlrm
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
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
    with-network fetch-source git http://127.0.0.1:PORT/AMD-AGI/DLRMBenchmark \
      DIGEST with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component dlrm /usr/local 2 \
      'true'

# Building the component transformerengine.
FROM builder AS build-transformerengine
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'cmake==3.31.6 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pandas==9999 --hash=sha256:DIGEST' \
      'psutil==9999 --hash=sha256:DIGEST' \
      'pybind11==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/transformerengine
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/ROCm/TransformerEngine \
      DIGEST with-submodules
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export NVTE_ROCM_ARCH="gfx942;gfx90a"' \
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
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'cmake==3.31.6 --hash=sha256:DIGEST' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'numpy==9999 --hash=sha256:DIGEST' \
      'patchelf==9999 --hash=sha256:DIGEST' \
      'pyyaml==9999 --hash=sha256:DIGEST' \
      'scikit-build==9999 --hash=sha256:DIGEST' \
      'setuptools==61 --hash=sha256:DIGEST --hash=sha256:DIGEST' \
      'setuptools-git-versioning==9999 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'tabulate==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/fbgemm
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/pytorch/FBGEMM \
      DIGEST with-submodules
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
      'export PYTORCH_ROCM_ARCH="gfx942;gfx90a"' \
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
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/torchtune
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/pytorch/torchtune \
      DIGEST with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network build-component torchtune /usr/local 2 \
      'export BUILD_VERSION="0.0.0"' \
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
RUN apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libhipblas-dev libhipcub-dev libhipfft-dev libhiprand-dev libhipsolver-dev libhipsparse-dev \
      librccl-dev librocblas-dev librocthrust-dev \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'filelock==9999 --hash=sha256:DIGEST' \
      'fsspec==9999 --hash=sha256:DIGEST' \
      'jinja2==9999 --hash=sha256:DIGEST' \
      'networkx==9999 --hash=sha256:DIGEST' \
      'ninja==9999 --hash=sha256:DIGEST' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      'sympy==9999 --hash=sha256:DIGEST' \
      'typing-extensions==9999 --hash=sha256:DIGEST' \
      'wheel==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /src/torchao
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/pytorch/ao \
      DIGEST with-submodules
COPY --from=build-hipblaslt /out/packages/ /tmp/needed/
COPY --from=build-rccl /out/packages/ /tmp/needed/
COPY --from=build-pytorch /out/packages/ /tmp/needed/
RUN missing=$(cd /tmp/needed && sort -u ./*.packages | while read -r name; do \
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
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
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
RUN missing=$(for tool in git; do command -v $tool >/dev/null || echo $tool; done; \
      [ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates); \
    [ -z "$missing" ] || { \
    apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*; }
RUN printf '%s\n' \
      'packaging==9999 --hash=sha256:DIGEST' \
      'pybind11==9999 --hash=sha256:DIGEST' \
      'setuptools==80 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network pip-run install --no-deps --no-compile --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT
WORKDIR /workspace/Primus
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network fetch-source git http://127.0.0.1:PORT/AMD-AGI/Primus \
      DIGEST with-submodules
ENV GFXSTACK_GPUS=gfx942,gfx90a \
    HCC_AMDGPU_TARGET=gfx942,gfx90a \
    GPU_TARGETS="gfx942;gfx90a" \
    AMDGPU_TARGETS="gfx942;gfx90a" \
    PYTORCH_ROCM_ARCH="gfx942;gfx90a" \
    GPU_ARCHS="gfx942;gfx90a" \
    NVTE_ROCM_ARCH="gfx942;gfx90a" \
    HIP_ARCHITECTURES=gfx942,gfx90a \
    CCC_OVERRIDE_OPTIONS="# s/--offload-arch=native/--offload-arch=gfx942,gfx90a/"
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network env KEEP_SOURCE=1 build-component primus /usr/local 2 \
      'cd third_party/Megatron-LM && "$PYTHON" setup.py build_ext --inplace'

# Assembling the image.
FROM runtime AS image
COPY --from=trim-python-packages /out/files/ /
COPY --from=trim-python-sources /out/files/ /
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
RUN missing=$(cd /usr/share/gfxstack/components && sort -u ./*.packages | while read -r name; do \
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
COPY gfxstack.lock /usr/share/gfxstack/gfxstack.lock
LABEL org.opencontainers.image.title="mlperf-llama" \
      org.opencontainers.image.description="mlperf-llama for gfx942 and gfx90a" \
      gfxstack.gpus="gfx942,gfx90a" \
      gfxstack.spec="mlperf-llama@sha256:DIGEST" \
      gfxstack.version="0.1.0"
CMD ["/usr/bin/bash"]
