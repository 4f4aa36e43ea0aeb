#!/usr/bin/env bash
# Installs Throng from the folder beside it, with no network. Run: sudo bash install.sh

set -euo pipefail

packages=$(dirname "$(realpath "$0")")/packages
refuse() {
  printf 'throng: %s\n' "$*" >&2
  exit 2
}

((EUID == 0)) || refuse "run it as root: sudo bash $0"
if [[ $(grep -E '^(ID|VERSION_ID)=' /etc/os-release) != "$(<"$packages/made-for")" ]]; then
  refuse "this kit is for another system ($(xargs <"$packages/made-for")); make one on this kind"
fi

# apt sees this one source, and the system's own lists and sources stay as they are. It installs
# only what is missing or too old, and checks each file against the index.
work=$(mktemp -d /tmp/throng-kit.XXXXXX)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,sources}
ln -s "$packages" "$work/packages"
echo "deb [trusted=yes] copy:$work/packages ./" >"$work/sources.list"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o Dir::Etc::SourceList="$work/sources.list"
  -o Dir::Etc::SourceParts="$work/sources" -o Dir::State::lists="$work/lists"
  -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User=root)
mapfile -t wanted <"$packages/wanted"
"${apt[@]}" -q update
"${apt[@]}" install --yes --no-install-recommends --no-remove "${wanted[@]}"

printf '\nThrong is installed, and finds these devices. For a GPU, see README.txt.\n'
throng devices
