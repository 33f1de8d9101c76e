#!/bin/sh
# Makes ./configure in the way that the project provides, unless it is there.
[ ! -e configure ] || exit 0
[ ! -e autogen.sh ] || NOCONFIGURE=1 exec bash ./autogen.sh
[ ! -e autogen.pl ] || exec perl ./autogen.pl
exec autoreconf --install
