#!/bin/bash
# usage: install-unpinned TORCH-INDEX FAMILY OTHER-TRITONS UV-OPTION...
# Without a lock: holds torch's family to what its own index has, or the base, and then installs everything once.
# FAMILY matches the names of that family, and OTHER-TRITONS those that take the place of triton.
set -euo pipefail
torch_index=$1 family=$2 other_tritons=$3
shift 3
pip-run install --quiet --target /opt/uv uv
export PATH=/opt/uv/bin:$PATH UV_PYTHON=$PYTHON UV_BREAK_SYSTEM_PACKAGES=1 UV_LINK_MODE=copy
[ -z "${PIP_INDEX_URL:-}" ] || export UV_DEFAULT_INDEX=$PIP_INDEX_URL
[ -z "${PIP_EXTRA_INDEX_URL:-}" ] || export UV_INDEX=$PIP_EXTRA_INDEX_URL
uv pip freeze --exclude-editable | sed "/ @ /d" >/tmp/held.txt
if [ -n "$torch_index" ]; then
  uv pip compile --quiet --index "$torch_index" /tmp/family.txt |
    grep -E "^($family)==" >>/tmp/held.txt
  set -- "$@" --index "$torch_index" --index-strategy unsafe-best-match
fi
if grep -qiE "^($other_tritons)==" /tmp/held.txt; then echo "triton; sys_platform == 'never'" >>/tmp/overrides.txt; fi
uv pip install -r /tmp/requirements.txt -c /tmp/constraints.txt -c /tmp/held.txt --overrides /tmp/overrides.txt "$@"
