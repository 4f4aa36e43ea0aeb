# Runs in CPack, and adds the packages of the libraries that the program links. CPack's own search
# would read the MPI plug-in too, and make Open MPI a dependency.
set(folder ${CPACK_PACKAGE_DIRECTORY}/linked)
file(WRITE ${folder}/debian/control "")
execute_process(COMMAND dpkg-shlibdeps -O ${CPACK_THRONG_PROGRAM} WORKING_DIRECTORY ${folder}
                OUTPUT_VARIABLE linked OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "shlibs:Depends=" "" linked "${linked}")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${linked}")
