#!/bin/sh
# Installs Pango and a font, which WeasyPrint needs to write a PDF.
set -eu
. "$(dirname "$0")/system.sh"

echo "Installing Pango, which lays out the PDF's text"
if has apt-get; then
    apt_install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core
elif has dnf; then
    as_root dnf install -y pango dejavu-sans-fonts
elif has pacman; then
    as_root pacman -S --needed --noconfirm pango ttf-dejavu
elif has zypper; then
    as_root zypper --non-interactive install libpango-1_0-0 libharfbuzz-subset0 dejavu-fonts
elif has apk; then
    as_root apk add pango harfbuzz-subset font-dejavu
elif has brew; then
    brew install pango
else
    echo "No package manager was found. Install Pango (on macOS, with Homebrew) and try again." >&2
    exit 1
fi
