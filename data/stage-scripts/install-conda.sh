#!/bin/bash
# usage: install-conda PREFIX CHANNEL/FILE#HASH...
# Installs exactly these. A channel that is only a name is where micromamba's own settings put it.
set -euo pipefail
prefix=$1
shift
home=$(micromamba config list channel_alias --all | sed -n "s/^channel_alias: *//p")
{
  echo @EXPLICIT
  for file in "$@"; do [[ $file == *://* ]] && echo "$file" || echo "${home%/}/$file"; done
} >/tmp/explicit.txt
MAMBA_ROOT_PREFIX=${XDG_CACHE_HOME:-/tmp}/mamba micromamba create --yes --always-copy --prefix "$prefix" --file /tmp/explicit.txt
