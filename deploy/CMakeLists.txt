# What `cmake --install` installs, and the Debian package made of it. The folders are fixed, since
# the programs find each other, the jobs and the SDK relative to bin/.

install(TARGETS mr-ctl mr-hadoop mr-master mr-submit mr-task mr-worker DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/millrace DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/jobs/include/mr DESTINATION include)
install(DIRECTORY systemd/ DESTINATION lib/systemd/system)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/millrace RENAME copyright)

add_library(installed_sdk INTERFACE)
target_compile_features(installed_sdk INTERFACE cxx_std_20)
set_target_properties(installed_sdk PROPERTIES EXPORT_NAME sdk)
install(TARGETS installed_sdk EXPORT MillraceTargets INCLUDES DESTINATION include)
install(EXPORT MillraceTargets NAMESPACE Millrace:: DESTINATION lib/cmake/Millrace)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(MillraceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES MillraceConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/MillraceConfigVersion.cmake
        DESTINATION lib/cmake/Millrace)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME millrace)
set(CPACK_PACKAGE_CONTACT "The Millrace maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MapReduce cluster")
set(CPACK_PACKAGE_DESCRIPTION
    "The master, the worker, the command-line clients, the bundled jobs and the\nC++ job SDK.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libcurl is loaded on first use, so the scan for shared libraries misses it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4, passwd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, g++, python3, unzip")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/postinst
    ${CMAKE_CURRENT_SOURCE_DIR}/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
