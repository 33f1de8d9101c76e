# One folder is one library and one namespace, and includes only folders on lower rows.

gfxstack_library(util ROW 0 LINKS nlohmann_json::nlohmann_json Threads::Threads)
gfxstack_library(codec ROW 1 USES util LINKS fmt::fmt PkgConfig::libcrypto PkgConfig::libisal PkgConfig::libzstd)
gfxstack_library(gpu ROW 1 USES util)
gfxstack_library(cli ROW 8 USES gpu LINKS CLI11::CLI11 fmt::fmt)

file(GLOB_RECURSE data_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/data/*")
add_custom_command(
  OUTPUT embedded_data.inc
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/data" -DOUTPUT=embedded_data.inc
          -P "${PROJECT_SOURCE_DIR}/cmake/EmbedData.cmake"
  DEPENDS ${data_files} "${PROJECT_SOURCE_DIR}/cmake/EmbedData.cmake")
add_custom_target(generated_sources DEPENDS embedded_data.inc)
add_dependencies(gfxstack_gpu generated_sources)
target_include_directories(gfxstack_gpu PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

target_include_directories(gfxstack_util SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
set_property(SOURCE util/version.cpp PROPERTY COMPILE_DEFINITIONS PROJECT_VERSION="${PROJECT_VERSION}")

add_executable(gfxstack cli/main.cpp)
target_link_libraries(gfxstack PRIVATE gfxstack_cli)
