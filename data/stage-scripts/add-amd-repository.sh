#!/bin/bash
# usage: add-amd-repository MANAGER KEY SUITE PIN REPOSITORY COMPANION...
# Writes the manager's files under /out/files. A companion is added only if it exists.
set -euo pipefail
manager=$1 key_address=$2 suite=$3 pin=$4 main=$5
shift 4
# shellcheck source=/dev/null
os_version=$(. /etc/os-release && echo "${VERSION_ID:-}")
fetch() { curl --fail --silent --show-error --location --netrc-optional "$@"; }
put() { install -D -m 644 /dev/stdin "/out/files$1"; }
key=/etc/pki/rpm-gpg/amd-rocm.asc probe=repodata/repomd.xml number=0
[ "$manager" != apt ] || key=/etc/apt/keyrings/amd-rocm.asc probe=dists/$suite/InRelease
fetch "$key_address" | put $key
echo /opt/rocm/lib | put /etc/ld.so.conf.d/amd-rocm.conf
[ "$manager" != apt ] || [ -z "$pin" ] || printf "Package: *\nPin: %s\nPin-Priority: 600\n" "$pin" | put /etc/apt/preferences.d/amd-rocm
for address in "$@"; do
  address=${address//@OS_VERSION@/$os_version}
  [ "$address" = "$main" ] || fetch --output /dev/null "$address/$probe" 2>/dev/null || continue
  name=amd-rocm-$((++number))
  entry="[$name]\nname=$name\nbaseurl=%s\nenabled=1\npriority=50\ngpgcheck=1\ngpgkey=file://$key\n"
  # shellcheck disable=SC2059
  case $manager in
    apt) echo "deb [arch=amd64 signed-by=$key] $address $suite main" | put "/etc/apt/sources.list.d/$name.list" ;;
    dnf) printf "$entry" "$address" | put "/etc/yum.repos.d/$name.repo" ;;
    zypper) printf "$entry" "$address" | put "/etc/zypp/repos.d/$name.repo" ;;
  esac
done
