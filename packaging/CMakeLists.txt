# The program finds its files from its own place, so these folders are not to be chosen.
get_target_property(plug_ins throng_host_parts MANUALLY_ADDED_DEPENDENCIES)
set_target_properties(throng PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS throng DESTINATION bin)
install(TARGETS ${plug_ins} DESTINATION lib/throng)
if(TARGET throng_mpi)
  set_target_properties(throng_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
endif()
install(PROGRAMS ../scripts/fetch-cuda DESTINATION bin RENAME throng-fetch-cuda)
install(DIRECTORY ../resources/sdk ../resources/models ../resources/examples ../resources/templates
        DESTINATION share/throng)

install(FILES throng.desktop DESTINATION share/applications)
install(FILES throng.xml DESTINATION share/mime/packages)
install(FILES ../resources/icons/throng.svg DESTINATION share/icons/hicolor/scalable/apps)

set(page ${CMAKE_CURRENT_BINARY_DIR}/throng.1)
install(SCRIPT man_page.cmake)
install(CODE "write_man_page([[$<TARGET_FILE:throng>]] [[${CMAKE_CURRENT_SOURCE_DIR}/throng.1.in]]
                             ${PROJECT_VERSION} [[${page}]])")
install(FILES ${page}.gz DESTINATION share/man/man1)
install(FILES ${page}.gz DESTINATION share/man/man1 RENAME throng-fetch-cuda.1.gz)

set(manual share/doc/throng)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${manual})
install(DIRECTORY ../docs DESTINATION ${manual})
install(FILES ../docs/licence.md DESTINATION ${manual} RENAME copyright)
# Libraries that are all headers are compiled in, so their notices go with the program.
foreach(package libboost-dev libcereal-dev libcli11-dev libeigen3-dev librandom123-dev
                nlohmann-json3-dev tao-pegtl-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${manual}/notices RENAME ${package} OPTIONAL)
endforeach()

cmake_host_system_information(RESULT system QUERY DISTRIB_ID DISTRIB_VERSION_ID)
list(JOIN system "" system)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME throng)
set(CPACK_PACKAGE_CONTACT "The Throng authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs one small simulation thousands to billions of times")
set(CPACK_PACKAGE_DESCRIPTION
"A desktop workbench for ensembles, sweeps, sensitivity studies and fits.
It runs on the CPU, and on an NVIDIA GPU once the driver and CUDA are
installed. It holds no file of NVIDIA's.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RELEASE 1~${system})
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
# Models and their host parts are compiled at run time, against these headers.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "g++, binutils, libboost-dev, libfmt-dev, librandom123-dev, qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb, python3-pip")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/linked_packages.cmake)
set(CPACK_THRONG_PROGRAM ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/throng)
include(CPack)
