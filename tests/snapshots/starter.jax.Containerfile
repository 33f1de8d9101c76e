# The image jax for gfx942, rendered by gfxstack 0.1.0.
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
      python3.13 ca-certificates libatomic1 \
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
      'rocm==10.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-core==10.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-device-gfx942==10.1.0 --hash=sha256:DIGEST' \
      'rocm-sdk-libraries==10.1.0 --hash=sha256:DIGEST' \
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
      'jax==0.12.0 --hash=sha256:DIGEST' \
      'jax-rocm10-pjrt==0.12.0 --hash=sha256:DIGEST' \
      'jax-rocm10-plugin==0.12.0 --hash=sha256:DIGEST' \
      'jaxlib==0.12.0 --hash=sha256:DIGEST' \
      'jupyterlab==9999 --hash=sha256:DIGEST' \
      >> /tmp/requirements.txt
RUN --mount=type=cache,id=gfxstack,target=/var/cache/gfxstack \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    --mount=type=secret,id=certificates \
    --mount=type=secret,id=mirrors \
    with-network keep-python-changes pip-run install --no-deps --no-compile \
      --requirement /tmp/requirements.txt \
      --index-url http://127.0.0.1:PORT/simple --trusted-host 127.0.0.1:PORT

# Assembling the image.
FROM runtime AS image
COPY --from=python-torch /out/files/ /
COPY --from=python-packages /out/files/ /
ENV JAX_PLATFORMS=rocm,cpu
COPY gfxstack-scripts/add-user /usr/share/gfxstack/scripts/
RUN /usr/share/gfxstack/scripts/add-user jax
RUN test -e /workspace || { mkdir -p /workspace && chown jax /workspace; }
WORKDIR /workspace
COPY gfxstack-sources/guard/gfxstack-guard /usr/local/bin/gfxstack-guard
COPY gfxstack-sources/guard/guard.txt /usr/share/gfxstack/guard.txt
COPY gfxstack-scripts/check-health /usr/share/gfxstack/scripts/
COPY gfxstack.lock /usr/share/gfxstack/gfxstack.lock
LABEL org.opencontainers.image.title="jax" \
      org.opencontainers.image.description="jax for gfx942" \
      gfxstack.gpus="gfx942" \
      gfxstack.spec="jax@sha256:DIGEST" \
      gfxstack.version="0.1.0"
EXPOSE 8888/tcp
VOLUME ["/workspace"]
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s --retries=3 \
            CMD ["/usr/share/gfxstack/scripts/check-health", "8888", "/api"]
USER jax
ENTRYPOINT ["/usr/local/bin/gfxstack-guard", "--"]
CMD ["jupyter", "lab", "--ip=0.0.0.0", "--port=8888", "--no-browser"]
