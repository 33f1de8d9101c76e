#!/bin/sh
# usage: link-replacements PREFIX LIBRARY [PREFIX LIBRARY]...
# Links each library under its PREFIX, and its kernel data, into every folder in which the other ROCm libraries look.
set -e
link_into() {
  folder=$1
  shift
  while [ $# -gt 0 ]; do
    for file in "$1"/lib*/"$2".so* "$1"/lib*/"${2#lib}"; do
      [ ! -e "$file" ] || [ -e "$folder/${file##*/}" ] || ln -sfn "$file" "$folder/${file##*/}"
    done
    shift 2
  done
}
find / -xdev -type d \( -path "/opt/rocm*" -o -path "*/_rocm_sdk_*" -o -path "*-packages/torch/lib" \) \
  -name lib ! -path "*llvm*" ! -path "*/lib/lib" -prune -print |
  while read -r found; do link_into "$found" "$@"; done
