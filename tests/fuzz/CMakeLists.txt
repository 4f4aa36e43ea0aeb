# A libFuzzer program for each reader, from just the sources that the readers need.
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)

add_compile_options(-O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
                    -fsanitize=fuzzer-no-link,address,undefined)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(core ${PROJECT_SOURCE_DIR}/core)
set(models ${PROJECT_SOURCE_DIR}/resources/models)
file(GLOB sources CONFIGURE_DEPENDS ${core}/equations/*.cpp ${core}/experiment/*.cpp)
add_library(fuzzed_readers STATIC readers.cpp ${sources}
  ${core}/base/csv.cpp ${core}/base/files.cpp ${core}/base/text.cpp ${core}/model/manifest.cpp
  ${core}/base/process.cpp ${core}/model/source_files.cpp ${core}/device/advice.cpp
  ${core}/device/compile_cache.cpp ${core}/device/constants.cpp ${core}/device/host_compiler.cpp
  ${core}/device/program.cpp ${core}/result/hdf5.cpp
  ${core}/model/allowed_values.cpp ${core}/volume/volume_file.cpp
  ${models}/gene-circuit/host/flyopt.cpp ${models}/gene-circuit/host/sections.cpp
  ${models}/particles/host/configuration.cpp)
target_include_directories(fuzzed_readers PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/resources/sdk)
target_include_directories(fuzzed_readers SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR})
target_link_libraries(fuzzed_readers PRIVATE fmt::fmt hdf5::hdf5 hdf5::hdf5_hl OpenSSL::Crypto
                                             tomlplusplus::tomlplusplus csv nifti2 znz)
# A source's SDK may as well be empty.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/throng/sdk)

foreach(reader experiment manifest antimony csv flyopt xyz volume source)
  add_executable(fuzz_${reader} entry.cpp)
  target_compile_definitions(fuzz_${reader} PRIVATE THRONG_READER="${reader}")
  target_link_libraries(fuzz_${reader} PRIVATE fuzzed_readers)
endforeach()
