#!/bin/bash
# usage: with-files DESTINATION SOURCE [DESTINATION SOURCE]... -- COMMAND...
# Runs it with those files in place, and takes them away again before the step becomes a layer.
set -euo pipefail
placed=/tmp/placed-files
while [ "$1" != -- ]; do
  destination=$1 source=$2
  shift 2
  if [[ -f $source && $source != *.tar && $source != *.tar.* && $source != *.tgz ]]; then
    [[ $destination != */ ]] || destination+=${source##*/}
    install -D -m "$(stat -c %a "$source")" "$source" "$destination"
    echo "$destination"
    continue
  fi
  mkdir -p "$destination"
  unpack() { tar -xv --quoting-style=literal --no-same-owner --keep-directory-symlink -C "$destination" -f "$1"; }
  if [ -d "$source" ]; then tar -c -C "$source" . | unpack -; else unpack "$source"; fi |
    while read -r path; do [[ $path == */ ]] || echo "$destination/$path"; done
done >$placed
shift
ldconfig
"$@"
while read -r path; do
  rm -f "$path" "/out/files/$path"
  rmdir -p "${path%/*}" 2>/dev/null || true
done <$placed
rm $placed
