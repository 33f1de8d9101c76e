# One folder is one library and one namespace, and includes only folders on lower rows.

gfxstack_library(util ROW 0 LINKS nlohmann_json::nlohmann_json Threads::Threads)
gfxstack_library(codec ROW 1 USES util
  LINKS BZip2::BZip2 PkgConfig::libcrypto PkgConfig::libisal PkgConfig::liblzma PkgConfig::libxxhash PkgConfig::libzstd
        PkgConfig::zlib)
gfxstack_library(gpu ROW 1 USES util)
gfxstack_library(binary ROW 2 USES codec gpu LINKS fmt::fmt)
gfxstack_library(catalogue ROW 2 USES gpu)
gfxstack_library(engine ROW 2 USES codec LINKS fmt::fmt)
gfxstack_library(net ROW 2 USES util LINKS fmt::fmt PkgConfig::libcurl)
gfxstack_library(report ROW 2 USES codec gpu LINKS fmt::fmt)
gfxstack_library(image ROW 3 USES binary engine net LINKS fmt::fmt PkgConfig::libarchive PkgConfig::squashfuse)
gfxstack_library(spec ROW 3 USES report LINKS fmt::fmt)
gfxstack_library(inventory ROW 4 USES image LINKS fmt::fmt PkgConfig::sqlite3)
gfxstack_library(system ROW 5 USES inventory)
gfxstack_library(check ROW 6 USES catalogue report system LINKS fmt::fmt)
gfxstack_library(resolve ROW 6 USES catalogue spec system LINKS fmt::fmt)
gfxstack_library(selftest ROW 6 USES report LINKS fmt::fmt)
gfxstack_library(stack ROW 7 USES check engine resolve selftest LINKS fmt::fmt)
gfxstack_library(cli ROW 8 USES check stack LINKS CLI11::CLI11 fmt::fmt)

file(GLOB_RECURSE data_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/data/*")
add_custom_command(
  OUTPUT embedded_data.inc
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/data" -DOUTPUT=embedded_data.inc
          -P "${PROJECT_SOURCE_DIR}/cmake/EmbedData.cmake"
  DEPENDS ${data_files} "${PROJECT_SOURCE_DIR}/cmake/EmbedData.cmake")

file(GLOB payload_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/payload/*")
add_custom_command(
  OUTPUT embedded_payload.inc
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/payload" -DOUTPUT=embedded_payload.inc
          -P "${PROJECT_SOURCE_DIR}/cmake/EmbedData.cmake"
  DEPENDS ${payload_files} "${PROJECT_SOURCE_DIR}/cmake/EmbedData.cmake")

# Cached facts are valid only for the code that extracted them.
file(GLOB_RECURSE scanner_files CONFIGURE_DEPENDS binary/* codec/* gpu/* image/* inventory/* util/*)
add_custom_command(
  OUTPUT scanner_hash.inc
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${scanner_files}" -DOUTPUT=scanner_hash.inc
          -P "${PROJECT_SOURCE_DIR}/cmake/HashFiles.cmake"
  DEPENDS ${scanner_files}
  VERBATIM)

add_custom_target(generated_sources DEPENDS embedded_data.inc embedded_payload.inc scanner_hash.inc)
foreach(library IN ITEMS gfxstack_gpu gfxstack_inventory gfxstack_selftest)
  add_dependencies(${library} generated_sources)
  target_include_directories(${library} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

target_include_directories(gfxstack_util SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
set_property(SOURCE util/version.cpp PROPERTY COMPILE_DEFINITIONS PROJECT_VERSION="${PROJECT_VERSION}")

add_executable(gfxstack cli/main.cpp)
target_link_libraries(gfxstack PRIVATE gfxstack_cli)
