#!/usr/bin/env bash
# Installs the last commit in clean systems, in each way that docs/install.md describes.
# Usage, as root: tests/install/clean_roots.sh FOLDER [STEP]...
#
# FOLDER/base is a bare Debian 12, made by debootstrap. To try another system, put it there first.
# The steps are clone, test, driver, kit, package and offline, and each needs those before it.

set -euo pipefail

here=$(dirname "$(realpath "$0")")
folder=$(realpath -m "${1:?name a folder outside the checkout, with 8 GB free}")
shift
(($#)) || set -- clone test driver kit package offline

# Runs a command in a root, as a user. Its mounts and processes end with it.
namespaces=(--mount --pid --kill-child)
inside() {
  unshare "${namespaces[@]}" --mount-proc="$folder/$1/proc" \
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
    chroot "$folder/$1" su --login --whitelist-environment=DEBIAN_FRONTEND "$2" -c "set -e; $3"
}

fresh_root() {
  [[ -d $folder/base ]] || debootstrap --variant=minbase bookworm "$folder/base"
  rm -rf --one-file-system "${folder:?}/$1"
  cp -a "$folder/base" "$folder/$1"
  inside "$1" root 'useradd --create-home --shell /bin/bash user'
}

use_package() {
  cp "$here/use_package.sh" "$folder/$1/tmp"
  inside "$1" user 'bash /tmp/use_package.sh'
}

step_clone() {
  fresh_root source
  inside source root 'apt-get -qq update; apt-get -qq install --no-install-recommends git sudo
    echo "user ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/user'
  git clone --no-local "$here/../.." "$folder/source/home/user/throng"
  inside source root 'chown -R user: /home/user'
  inside source user 'cd throng; scripts/run devices | grep "has no CUDA"'
}

step_test() { inside source user 'cd throng; scripts/test'; }

# A stand-in for a driver that is too old for CUDA 13, with a GTX 10-series card.
step_driver() {
  printf '#!/bin/sh\necho "550.54.14, 6.1"\n' >"$folder/source/usr/local/bin/nvidia-smi"
  chmod +x "$folder/source/usr/local/bin/nvidia-smi"
  inside source user 'cd throng; scripts/run devices; ls build/cuda-12/lib/libnvrtc.so.12
    cmake --build build --target gpu_code
    build/bin/gpu_code resources/examples/lorenz.toml single 61'
}

step_kit() { inside source user 'rm -rf kit; throng/scripts/offline-kit kit'; }

step_package() {
  fresh_root package
  cp "$folder"/source/home/user/kit/packages/throng_*.deb "$folder/package/tmp"
  inside package root 'apt-get -qq update
    apt-get -qq install --no-install-recommends /tmp/throng_*.deb'
  use_package package
}

step_offline() {
  local namespaces=("${namespaces[@]}" --net)
  fresh_root offline
  cp -r "$folder/source/home/user/kit" "$folder/offline/media/a stick"
  inside offline root 'bash "/media/a stick/install.sh"; rm -r "/media/a stick"'
  use_package offline
}

for step; do
  printf '\n== %s\n' "$step"
  "step_$step"
done
printf '\nEvery step passed, in %d s.\n' "$SECONDS"
