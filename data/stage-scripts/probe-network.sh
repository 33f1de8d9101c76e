#!/bin/bash
# usage: probe-network ADDRESS...
# Says whether this container has a route, and which servers it can connect to: those given, and those of the base's
# package repositories. Nothing is sent to them.
while read -r interface _; do
  [ "$interface" = Iface ] || echo "probe: reached a route"
done </proc/net/route
while read -r -a route; do
  [ "${route[9]}" = lo ] || echo "probe: reached a route"
done </proc/net/ipv6_route
own=$(cat /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/yum.repos.d/* /etc/zypp/repos.d/* | grep -v '^#')
# shellcheck disable=SC2086  # the repository files are split into words on purpose
for address in "$@" $own; do
  [[ $address =~ http(s?)://([^/:@]+)(:([0-9]+))?(/|$) ]] || continue
  default_port=${BASH_REMATCH[1]:+443}
  server=${BASH_REMATCH[2]}/${BASH_REMATCH[4]:-${default_port:-80}}
  [[ " $tried " != *" $server "* ]] || continue
  tried+=" $server"
  timeout 5 bash -c ": >/dev/tcp/\$0" "$server" && echo "probe: reached $server" &
done
wait
