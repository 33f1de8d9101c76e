#!/bin/sh
# usage: replace-gpu-detection PROGRAM...
# Puts answer-gpu-detection in the place of each program, wherever a build may look for it.
set -e
for tool in "$@"; do
  for real in /usr/bin/"$tool" /usr/lib/llvm-*/bin/"$tool" /opt/rocm*/bin/"$tool" /opt/rocm*/llvm/bin/"$tool"; do
    [ ! -e "$real" ] || ln -sf /usr/local/bin/answer-gpu-detection "$real"
  done
  ln -sf answer-gpu-detection "/usr/local/bin/$tool"
done
