#!/bin/sh
# Installs uv inside the checkout, leaving the system's Python as it is.
set -eu
. "$(dirname "$0")/system.sh"

echo "Installing uv into .tools"
if python3 -m pip --version >/dev/null 2>&1; then
    python3 -m pip install --quiet --upgrade --target .tools uv
else
    if ! python3 -c "import ensurepip" 2>/dev/null && has apt-get; then
        echo "Installing python3-venv, because this Python came without pip"
        apt_install python3-venv ca-certificates
    fi
    python3 -m venv .tools
    .tools/bin/python -m pip install --quiet uv
fi
