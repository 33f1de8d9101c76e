#!/bin/sh
# usage: pip-run ARGUMENT...
# Runs pip for $PYTHON. If that has none, one is borrowed, so that the environment gains only what is asked for.
set -e
export PYTHONDONTWRITEBYTECODE=1
if [ ! -d /opt/borrowed/pip ] && ! "$PYTHON" -m pip --version >/dev/null 2>&1; then
  "$PYTHON" -m venv /tmp/lender
  mkdir -p /opt/borrowed
  mv /tmp/lender/lib/python*/site-packages/pip /opt/borrowed/
fi
export PIP_BREAK_SYSTEM_PACKAGES=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1 PIP_ROOT_USER_ACTION=ignore
PYTHONPATH=/opt/borrowed exec "$PYTHON" -m pip "$@"
