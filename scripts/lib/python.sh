# shellcheck shell=bash
# Sourced after packages.sh: puts the Python tools of tests/requirements.txt on PATH.

use_python_tools() {
  local environment
  environment=$DEV_CACHE/venv-$(sha256sum <tests/requirements.txt | cut -c1-12)
  if [ ! -e "$environment/ready" ]; then
    echo "Installing with pip, into $environment: $(xargs <tests/requirements.txt)" >&2
    /usr/bin/python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --requirement tests/requirements.txt
    touch "$environment/ready"
  fi
  PATH=$environment/bin:$PATH
}
