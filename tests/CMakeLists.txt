find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

# Each NAME_test.cpp below `folder` becomes a QtTest program and a CTest test.
function(throng_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    target_link_libraries(${name} PRIVATE throng_core Qt6::Test ${ARGN})
    target_compile_definitions(${name} PRIVATE THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    # A model that is not shipped runs in a `throng worker`.
    add_dependencies(${name} throng)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600
      ENVIRONMENT "QT_QPA_PLATFORM=offscreen;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/Testing/cache")
  endforeach()
endfunction()

add_library(throng_test_support STATIC support/running.cpp)
target_link_libraries(throng_test_support PUBLIC throng_app Qt6::Test)
target_compile_definitions(throng_test_support PRIVATE THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

throng_tests(core throng_test_support throng_cuda)
throng_tests(models throng_test_support throng_cuda)
throng_tests(app throng_test_support)
add_dependencies(command_line_test throng)
throng_tests(ui throng_ui throng_app)
throng_tests(fuzz)
target_sources(readers_test PRIVATE fuzz/readers.cpp ../resources/models/particles/host/configuration.cpp
  ../resources/models/gene-circuit/host/flyopt.cpp ../resources/models/gene-circuit/host/sections.cpp)

add_executable(window_bench benchmarks/window_bench.cpp)
target_link_libraries(window_bench PRIVATE throng_ui throng_app Qt6::Test)

add_executable(messages benchmarks/messages.cpp)
target_link_libraries(messages PRIVATE throng_core)

add_executable(gpu_code benchmarks/gpu_code.cpp)
target_link_libraries(gpu_code PRIVATE throng_app throng_cuda)

# The system's Python, since that is the one for which the distribution installs h5py and xarray.
find_program(THRONG_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS python/*_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND ${THRONG_PYTHON} ${script} -v)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "THRONG_BUILD_DIR=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/Testing/cache")
endforeach()
