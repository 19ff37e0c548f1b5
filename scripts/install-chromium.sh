#!/bin/sh
# Installs Chromium, in which the tests open the HTML report, where apt is and no such browser.
set -eu
. "$(dirname "$0")/system.sh"

if has apt-get && ! has chromium && ! has google-chrome; then
    echo "Installing Chromium, in which the tests open the HTML report"
    apt_install chromium
fi
