#!/bin/sh
# Stands in for the programs that ask the driver which GPUs there are.
gpus=$(echo "$GFXSTACK_GPUS" | tr , " ")
for gpu in $gpus; do
  case $0 in
    *rocminfo)
      printf "  %-25s%s\n" Name: "${gpu%%:*}" "Device Type:" GPU Name: "amdgcn-amd-amdhsa--$gpu" ;;
    *) echo "$gpu" ;;
  esac
done
