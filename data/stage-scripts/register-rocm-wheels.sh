#!/bin/sh
# usage: register-rocm-wheels PREFIX
# Lets programs that were built against ROCm's wheels find them in the Python environment at PREFIX.
set -e
find "$1"/lib/python*/site-packages -maxdepth 2 -path "*/_rocm_sdk_*/lib" ! -path "*_devel/*" \
  >/etc/ld.so.conf.d/rocm-wheels.conf
ldconfig
