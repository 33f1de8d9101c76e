#!/bin/bash
# usage: check-health PORT PATH
# Succeeds if the server in this container answers a GET of PATH with a status from 200 to 399. It needs no curl.
set -e
exec 3<>"/dev/tcp/127.0.0.1/$1"
printf "GET %s HTTP/1.1\r\nHost: localhost:%s\r\nConnection: close\r\n\r\n" "$2" "$1" >&3
read -r _ status _ <&3
echo "status $status"
[[ $status == [23]??* ]]
