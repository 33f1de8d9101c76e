#!/bin/bash
# usage: fetch-source git ADDRESS REF with-submodules|alone
#        fetch-source url ADDRESS SHA256
# Into the current folder. An archive loses its single top folder; an empty SHA256 is not checked.
set -euo pipefail
if [ "$1" = git ]; then
  export GIT_TERMINAL_PROMPT=0
  git init --quiet
  git remote add origin "$2"
  if git fetch --quiet --depth 1 origin "$3"; then target=FETCH_HEAD; else git fetch --quiet --tags origin && target=$3; fi
  git -c advice.detachedHead=false checkout --quiet "$target"
  [ "$4" = alone ] || git submodule update --init --recursive --depth 1 || git submodule update --init --recursive
  exit
fi
work=$(mktemp -d) name=${2%%\?*}
curl --fail --silent --show-error --location --retry 3 --netrc-optional --output "$work/file" "$2"
found=$(sha256sum <"$work/file" | cut -d" " -f1)
[ "$found" = "${3:-$found}" ] || { echo "$2 has the SHA-256 $found, not $3" >&2; exit 1; }
mkdir "$work/tree"
case $name in
  *.zip) unzip -q "$work/file" -d "$work/tree" ;;
  *.tar | *.tar.* | *.t?z) tar --extract --no-same-owner --file "$work/file" --directory "$work/tree" ;;
  *) tar --extract --no-same-owner --file "$work/file" --directory "$work/tree" 2>/dev/null || mv "$work/file" "$work/tree/${name##*/}" ;;
esac
shopt -s dotglob
top=("$work"/tree/*)
[ ${#top[@]} != 1 ] || [ ! -d "${top[0]}" ] || top=("${top[0]}"/*)
mv "${top[@]}" .
rm -rf "$work"
