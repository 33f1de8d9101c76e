#!/bin/sh
# Names the usual reasons why a container has no GPU, and then starts the command.
stop() {
  printf '%s\nTo start all the same, set UNSLOTH_SKIP_GPU_CHECK=1.\n' "$1" >&2
  exit 1
}
if [ "${UNSLOTH_SKIP_GPU_CHECK:-0}" = 0 ]; then
  [ -e /dev/kfd ] || stop "There is no /dev/kfd. Pass --device /dev/kfd --device /dev/dri."
  [ -w /dev/kfd ] || stop "/dev/kfd cannot be opened. Pass --group-add $(stat -c %g /dev/kfd)."
  python -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' ||
    stop "torch sees no GPU. Pass --device /dev/dri too, and look at HIP_VISIBLE_DEVICES."
fi
exec "$@"
