cmake_minimum_required(VERSION 3.25)
project(Throng VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# The hot loops are the models', which are compiled at run time with flags of their own.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(THRONG_WERROR "Treat warnings as errors" OFF)
option(THRONG_CUDA "Build the GPU device if the CUDA libraries are found" ON)
option(THRONG_TESTS "Build the tests" ON)
option(THRONG_FUZZ "Build only the fuzzers, with Clang" OFF)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${THRONG_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^13")
  # It misreads fmt 9's buffers, and takes any reference that is looked up by name for dangling.
  add_compile_options(-Wno-array-bounds -Wno-stringop-overflow -Wno-dangling-reference)
endif()
# Qt's `emit` macro breaks oneTBB.
add_compile_definitions(QT_NO_KEYWORDS)

# The build folder is laid out as an installation, so programs find their files the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(THRONG_FUZZ)
  add_subdirectory(tests/fuzz)
  return()
endif()
add_subdirectory(resources)
add_subdirectory(core)
add_subdirectory(cuda)
add_subdirectory(mpi)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(packaging)
if(THRONG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
