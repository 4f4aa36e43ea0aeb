# Finds or fetches the CUDA to build against. scripts/common.sh sources it.
# shellcheck shell=bash disable=SC2154

# Whether folder $1 holds all that Throng needs, in a version from 12.8 up to major version $2.
cuda_suits() {
  local version
  [[ -f $1/include/nvrtc.h && -f $1/include/curand_philox4x32_x.h ]] || return 1
  version=$(awk '$2 == "CUDART_VERSION" { print $3; exit }' "$1/include/cuda_runtime_api.h")
  ((version >= 12080 && version / 1000 <= $2)) || return 1
  local runtime=libcudart.so.$((version / 1000))
  [[ -f $1/lib/$runtime || -f $1/lib64/$runtime ]]
}

# Prints a folder with CUDA of major version $1 or the one before, which is fetched if there is none.
find_or_fetch_cuda() {
  local major=$1 folder nvcc
  nvcc=$(realpath -qe "$(command -v nvcc)" || true)
  for folder in "$(cached THRONG_CUDA_ROOT)" "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${nvcc%/bin/nvcc}" \
    /usr/local/cuda /usr/local/cuda-* /opt/cuda "$build/cuda-$major"; do
    if [[ -n $folder ]] && cuda_suits "$folder" "$major"; then
      echo "$folder"
      return
    fi
  done
  say "no CUDA toolkit that suits was found"
  install_packages python3-pip ca-certificates &&
    "$root/scripts/fetch-cuda" --cuda "$major" "$build/cuda-$major" &&
    echo "$build/cuda-$major"
}

# Prints the folder that suits the driver. Without a driver it prints nothing, and CMake looks for a
# toolkit by itself.
provide_cuda() {
  local major
  command -v nvidia-smi >/dev/null || return 0
  major=$("$root/scripts/fetch-cuda" --which) || return 0
  find_or_fetch_cuda "$major" ||
    say "could not fetch CUDA, so this build may run on the CPU only; the next run tries again"
}
