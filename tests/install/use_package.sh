#!/usr/bin/env bash
# Uses an installed package as an ordinary user does, in an empty folder and with no checkout.

set -euo pipefail
cd "$(mktemp -d)"

run() {
  local tiny=(--size 2)
  grep -q '^kind = "sensitivity"' "$1" && tiny=(--size 64)
  grep -q '^kind = "fit"' "$1" && tiny=(--seconds 2)
  throng run "$@" "${tiny[@]}" --json | grep '"status":"done"' | grep -q '"instances":[1-9]'
}

# All this is done without MPI, though the package has the plug-in for it.
ldd /usr/lib/throng/libthrong_mpi.so | grep 'libmpi.*not found'

throng devices
for example in /usr/share/throng/examples/*.toml; do
  start=$SECONDS
  name=$(basename "$example" .toml)
  run "$example" -o "$name.h5"
  throng export "$name.h5" -o "$name.csv"
  echo "$name ran in $((SECONDS - start)) s"
done

# A copy of a shipped model compiles its host part here, against the headers that are installed.
for template in function steps team equations $(ls /usr/share/throng/models); do
  throng new "my-$template" --template "$template" >/dev/null
  run "my-$template/experiment.toml"
  echo "a model of one's own from $template ran"
done
run my-function/experiment.toml --seed 1 -o one.h5
run my-function/experiment.toml --seed 2 -o two.h5
throng merge one.h5 two.h5 -o both.h5
throng check my-function/experiment.toml

# The window is still open when its time is up.
status=0
QT_QPA_PLATFORM=offscreen timeout -s KILL 5 throng lorenz.h5 || status=$?
((status == 137))
# A real display needs this plug-in, and all that it links.
linked=$(ldd /usr/lib/*/qt6/plugins/platforms/libqxcb.so)
[[ $linked != *'not found'* ]]

ls /usr/share/{applications/throng.desktop,mime/packages/throng.xml,man/man1/throng.1.gz} \
  /usr/share/{icons/hicolor/scalable/apps/throng.svg,doc/throng/docs/install.md}
echo "the package works"
