# shellcheck shell=bash disable=SC2034
# Sourced by the scripts: what the project needs from Debian or Ubuntu, and how it gets it.

BUILD_PACKAGES=(
  ca-certificates ccache cmake g++ ninja-build pkgconf
  libarchive-dev libbz2-dev libcli11-dev libcurl4-openssl-dev libfmt-dev libisal-dev liblzma-dev libsqlite3-dev
  libsquashfuse-dev libssl-dev libtomlplusplus-dev libxxhash-dev libyaml-dev libzstd-dev nlohmann-json3-dev zlib1g-dev
)

# After Debian 12, Buildah does not start without netavark, which its package only recommends.
BUILDAH_PACKAGES=(buildah runc)
grep -qx VERSION_CODENAME=bookworm /etc/os-release || BUILDAH_PACKAGES+=(netavark)

# Downloads and lint results live here, outside the checkout.
DEV_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/gfxstack-dev

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing, and says which.
install_packages() {
  local package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "This script installs with apt, which is not here. Install the equivalents of: $*" >&2
    exit 2
  fi
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ "${#missing[@]}" -gt 0 ] || return 0
  echo "Installing with apt: ${missing[*]}" >&2
  as_root apt-get -qq update >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Configures and builds a CMake preset.
build_preset() {
  cmake --preset "$1" --log-level=WARNING >/dev/null && cmake --build --preset "$1" >&2
}
