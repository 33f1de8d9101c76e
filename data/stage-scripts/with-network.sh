#!/bin/sh
# usage: with-network COMMAND...
# Runs it with the cache, certificates and mirrors of the machine that builds, if they are mounted.
[ ! -d /var/cache/gfxstack ] || export XDG_CACHE_HOME=/var/cache/gfxstack
bundle=/run/secrets/certificates
if [ -s $bundle ]; then
  export SSL_CERT_FILE=$bundle PIP_CERT=$bundle REQUESTS_CA_BUNDLE=$bundle CURL_CA_BUNDLE=$bundle
  export GIT_SSL_CAINFO=$bundle MAMBA_SSL_VERIFY=$bundle
fi
# shellcheck source=/dev/null
[ ! -s /run/secrets/mirrors ] || . /run/secrets/mirrors
exec "$@"
