# libgfxstack.so, and how it is installed: cmake --install BUILD --component library

include(CMakePackageConfigHelpers)

add_library(gfxstack_capi SHARED gpus.cpp)
set_target_properties(gfxstack_capi PROPERTIES OUTPUT_NAME gfxstack EXPORT_NAME gpus VERSION "${PROJECT_VERSION}"
  SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_include_directories(gfxstack_capi PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                                                "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_definitions(gfxstack_capi PRIVATE PROJECT_VERSION="${PROJECT_VERSION}")
target_link_libraries(gfxstack_capi PRIVATE gfxstack_host_lean)
target_link_options(gfxstack_capi PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                                          LINKER:--no-undefined)

file(RELATIVE_PATH libdir_to_includedir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(gfxstack.pc.in gfxstack.pc @ONLY)
write_basic_package_version_file(gfxstack-config-version.cmake COMPATIBILITY SameMajorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/gfxstack")
install(TARGETS gfxstack_capi EXPORT gfxstack)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT gfxstack NAMESPACE gfxstack:: FILE gfxstack-config.cmake DESTINATION "${package_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gfxstack-config-version.cmake" DESTINATION "${package_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gfxstack.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
