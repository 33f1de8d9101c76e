#!/bin/sh
# usage: add-user NAME
# Adds the user, with a group and a home, unless the base has it. Small bases have no useradd.
set -e
id "$1" >/dev/null 2>&1 && exit
number=1000
while cut -d: -f3 /etc/passwd /etc/group | grep -qx $number; do number=$((number + 1)); done
echo "$1:x:$number:$number::/home/$1:/bin/bash" >>/etc/passwd
install -d -o $number -g $number "/home/$1"
grep -q "^$1:" /etc/group || echo "$1:x:$number:" >>/etc/group
