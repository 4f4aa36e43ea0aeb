// NVIDIA's libraries are loaded when they are first called, and never linked. So one program starts
// without them, takes CUDA 12 or 13, and holds none of NVIDIA's code.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <cstdint>

#include "cuda/toolkit.hpp"

namespace throng::cuda {

/// The newest CUDA that the driver can run, or 0 if there is no driver.
[[nodiscard]] int driver_version();
/// The one in use, or null if there is none that suits the driver.
[[nodiscard]] const Toolkit* toolkit();

enum class Library : std::uint8_t { driver, runtime, compiler };

/// Throws std::runtime_error if the library or the function is missing.
[[nodiscard]] void* function_in(Library library, const char* name);

template <class Function, class Symbol>
struct Call;
template <class Result, class... Arguments, class Symbol>
struct Call<Result(Arguments...), Symbol> {
  Result operator()(Arguments... arguments) const {
    static auto* const function = reinterpret_cast<Result (*)(Arguments...)>(Symbol::find());
    return function(arguments...);
  }
};

// Each of these hides the header's function from this namespace, so a call that is not listed fails
// to link. List only those whose name, arguments and structs are the same in CUDA 12.8 and 13:
// cudaGetDeviceProperties is not.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared.
#define THRONG_CALL(library, name)                                       \
  struct name##_symbol {                                                 \
    static void* find() { return function_in(Library::library, #name); } \
  };                                                                     \
  inline constexpr Call<decltype(::name), name##_symbol> name {}
// NOLINTEND(bugprone-macro-parentheses)

THRONG_CALL(driver, cuDeviceGet);
THRONG_CALL(driver, cuDeviceGetName);
THRONG_CALL(driver, cuDeviceTotalMem_v2);
THRONG_CALL(driver, cuDriverGetVersion);

THRONG_CALL(runtime, cudaDeviceCanAccessPeer);
THRONG_CALL(runtime, cudaDeviceEnablePeerAccess);
THRONG_CALL(runtime, cudaDeviceGetAttribute);
THRONG_CALL(runtime, cudaDeviceGetPCIBusId);
THRONG_CALL(runtime, cudaEventCreateWithFlags);
THRONG_CALL(runtime, cudaEventDestroy);
THRONG_CALL(runtime, cudaEventElapsedTime);
THRONG_CALL(runtime, cudaEventRecord);
THRONG_CALL(runtime, cudaEventSynchronize);
THRONG_CALL(runtime, cudaFree);
THRONG_CALL(runtime, cudaFreeHost);
THRONG_CALL(runtime, cudaFuncGetAttributes);
THRONG_CALL(runtime, cudaFuncSetAttribute);
THRONG_CALL(runtime, cudaGetDeviceCount);
THRONG_CALL(runtime, cudaGetErrorString);
THRONG_CALL(runtime, cudaGetLastError);
THRONG_CALL(runtime, cudaHostAlloc);
THRONG_CALL(runtime, cudaLaunchKernel);
THRONG_CALL(runtime, cudaLibraryGetGlobal);
THRONG_CALL(runtime, cudaLibraryGetKernel);
THRONG_CALL(runtime, cudaLibraryLoadData);
THRONG_CALL(runtime, cudaLibraryUnload);
THRONG_CALL(runtime, cudaMalloc);
THRONG_CALL(runtime, cudaMallocHost);
THRONG_CALL(runtime, cudaMemGetInfo);
THRONG_CALL(runtime, cudaMemcpy);
THRONG_CALL(runtime, cudaMemcpy2DAsync);
THRONG_CALL(runtime, cudaMemcpyAsync);
THRONG_CALL(runtime, cudaMemcpyPeerAsync);
THRONG_CALL(runtime, cudaMemset2DAsync);
THRONG_CALL(runtime, cudaMemsetAsync);
THRONG_CALL(runtime, cudaOccupancyMaxActiveBlocksPerMultiprocessor);
THRONG_CALL(runtime, cudaSetDevice);
THRONG_CALL(runtime, cudaStreamCreateWithFlags);
THRONG_CALL(runtime, cudaStreamDestroy);
THRONG_CALL(runtime, cudaStreamSynchronize);
THRONG_CALL(runtime, cudaStreamWaitEvent);

THRONG_CALL(compiler, nvrtcCompileProgram);
THRONG_CALL(compiler, nvrtcCreateProgram);
THRONG_CALL(compiler, nvrtcDestroyProgram);
THRONG_CALL(compiler, nvrtcGetCUBIN);
THRONG_CALL(compiler, nvrtcGetCUBINSize);
THRONG_CALL(compiler, nvrtcGetErrorString);
THRONG_CALL(compiler, nvrtcGetNumSupportedArchs);
THRONG_CALL(compiler, nvrtcGetPTX);
THRONG_CALL(compiler, nvrtcGetPTXSize);
THRONG_CALL(compiler, nvrtcGetProgramLog);
THRONG_CALL(compiler, nvrtcGetProgramLogSize);
THRONG_CALL(compiler, nvrtcGetSupportedArchs);

#undef THRONG_CALL

}  // namespace throng::cuda
