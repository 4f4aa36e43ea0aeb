# What the scripts and .ci/run share. Everything here prints on standard error.
# shellcheck shell=bash

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# The names are the same on Debian 12 and Ubuntu 24.04. The compiler also builds models at run time.
# shellcheck disable=SC2034
build_packages=(
  g++ cmake ninja-build
  qt6-base-dev qt6-charts-dev qt6-svg-dev libqt6opengl6-dev qt6-qpa-plugins libgl-dev
  libhdf5-dev libtbb-dev libeigen3-dev libboost-dev libtomlplusplus-dev libcli11-dev libfmt-dev
  nlohmann-json3-dev librandom123-dev libssl-dev libnifti2-dev libcsv-dev fonts-dejavu-core
  tao-pegtl-dev libcereal-dev libqscintilla2-qt6-dev libopenmpi-dev
)
# shellcheck disable=SC2034
test_packages=(
  gdb openmpi-bin procps librapidcheck-dev
  python3-h5py python3-xarray python3-h5netcdf python3-netcdf4 python3-scipy
)

say() { printf 'throng: %s\n' "$*" >&2; }

# Installs those of the named packages that are missing. Nothing else here runs as root.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "this system has no apt-get; see that it has its own packages for: $*"
    return
  fi
  local present package missing=() as_root=()
  # A package counts as present if an installed one provides its name.
  present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' |
    sed -n 's/^installed / /p' | tr ',' ' ')
  for package; do
    [[ $present == *" $package "* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      say "packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
      return 1
    fi
  fi
  say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq
    -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
  # One dead source among several fails the update, though the packages may still be had.
  "${apt[@]}" update >&2 </dev/null || true
  if ! "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2 </dev/null; then
    say "could not install. As root, run: apt-get install ${missing[*]}"
    return 1
  fi
}

# The value of a CMake variable in build/, or nothing.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt" 2>/dev/null || true; }

is_configured() { [[ -f $build/build.ninja || -f $build/Makefile ]]; }

# One job for each core, and for each gigabyte of memory.
job_count() {
  local cores gigabytes
  cores=$(nproc)
  gigabytes=$(awk '/^MemTotal:/ { print int($2 / 1e6) + 1 }' /proc/meminfo)
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < gigabytes ? cores : gigabytes))}"
}

# shellcheck source=scripts/cuda.sh
source "$root/scripts/cuda.sh"

# Configures build/ with options of the form -DNAME=VALUE, unless it has them already.
configure() {
  local options=("$@") option name cuda_root stale=false
  if [[ $(cached THRONG_CUDA) != OFF && $* != *-DTHRONG_CUDA=OFF* && $* != *-DTHRONG_CUDA_ROOT=* ]]
  then
    cuda_root=$(provide_cuda)
    [[ -z $cuda_root ]] || options+=("-DTHRONG_CUDA_ROOT=$cuda_root")
  fi
  for option in "${options[@]}"; do
    name=${option%%=*}
    [[ $(cached "${name#-D}") == "${option#*=}" ]] || stale=true
  done
  [[ -n $(cached CMAKE_GENERATOR) ]] || options+=(-G Ninja)
  if $stale || ! is_configured; then
    cmake -S "$root" -B "$build" "${options[@]}" >&2
  fi
}

# The tests need more packages. scripts/test brings them, and turns the tests on.
configure_program() { if is_configured; then configure; else configure -DTHRONG_TESTS=OFF; fi; }

build_target() { cmake --build "$build" --parallel "$(job_count)" --target "$1" >&2 </dev/null; }
