#!/bin/sh
# usage: keep-python-changes COMMAND...
# Runs keep-changes on the environment of $PYTHON.
exec keep-changes "$("$PYTHON" -c "import sys; print(sys.prefix)")" "$@"
