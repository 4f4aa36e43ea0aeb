# Building takes only CUDA's headers, from a whole toolkit or from the few packages that scripts/run
# fetches. The libraries are loaded at run time.
set(THRONG_CUDA_ROOT "" CACHE PATH "A folder with CUDA's include/ and lib/")
if(THRONG_CUDA)
  # They are sought afresh, so that a new root takes effect.
  unset(THRONG_CUDA_INCLUDE CACHE)
  find_path(THRONG_CUDA_INCLUDE nvrtc.h PATH_SUFFIXES include
            HINTS ${THRONG_CUDA_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda)
endif()
if(THRONG_CUDA AND EXISTS ${THRONG_CUDA_INCLUDE}/cuda_runtime_api.h)
  file(STRINGS ${THRONG_CUDA_INCLUDE}/cuda_runtime_api.h version REGEX "define CUDART_VERSION")
  string(REGEX MATCH "[0-9]+" version "${version}")
endif()

add_library(throng_cuda STATIC toolkit.cpp)
target_link_libraries(throng_cuda PUBLIC throng_core)
if(version GREATER_EQUAL 12080)
  message(STATUS "Building the GPU device with the CUDA in ${THRONG_CUDA_INCLUDE}")
  target_sources(throng_cuda PRIVATE
                 copy_rates.cpp discovery.cpp gpu_backend.cpp gpu_compiler.cpp libraries.cpp pinned_pool.cpp)
  target_include_directories(throng_cuda SYSTEM PRIVATE ${THRONG_CUDA_INCLUDE})
  # The first place that a program in the build folder looks. It is not installed.
  cmake_path(GET THRONG_CUDA_INCLUDE PARENT_PATH root)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/throng)
  file(CREATE_LINK ${root} ${PROJECT_BINARY_DIR}/lib/throng/cuda SYMBOLIC)
else()
  message(STATUS "CUDA 12.8 or later was not found, so this build runs on the CPU only")
  target_sources(throng_cuda PRIVATE without_cuda.cpp)
endif()
