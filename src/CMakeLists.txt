# One folder is one library and one namespace, and includes only folders on lower rows.

gfxstack_library(util ROW 0 LINKS nlohmann_json::nlohmann_json Threads::Threads)
gfxstack_library(codec ROW 1 USES util
  LINKS BZip2::BZip2 PkgConfig::libcrypto PkgConfig::libisal PkgConfig::liblzma PkgConfig::libxxhash PkgConfig::libzstd
        PkgConfig::zlib)
gfxstack_library(gpu ROW 1 USES util)
gfxstack_library(binary ROW 2 USES codec gpu LINKS fmt::fmt)
gfxstack_library(catalogue ROW 2 USES gpu)
gfxstack_library(engine ROW 2 USES codec LINKS fmt::fmt)
gfxstack_library(host ROW 2 USES gpu)
gfxstack_library(net ROW 2 USES util LINKS fmt::fmt PkgConfig::libcurl)
gfxstack_library(python ROW 2 USES gpu)
gfxstack_library(recipe ROW 2 USES util)
gfxstack_library(report ROW 2 USES codec gpu LINKS fmt::fmt)
gfxstack_library(image ROW 3 USES binary engine net LINKS fmt::fmt PkgConfig::libarchive PkgConfig::squashfuse)
gfxstack_library(model ROW 3 USES gpu net LINKS fmt::fmt)
gfxstack_library(spec ROW 3 USES report LINKS fmt::fmt)
gfxstack_library(fit ROW 4 USES host model report LINKS fmt::fmt)
gfxstack_library(inventory ROW 4 USES image LINKS fmt::fmt PkgConfig::sqlite3)
gfxstack_library(lint ROW 4 USES catalogue host python recipe report LINKS fmt::fmt)
gfxstack_library(system ROW 5 USES inventory python)
gfxstack_library(check ROW 6 USES catalogue host lint report system LINKS fmt::fmt)
gfxstack_library(resolve ROW 6 USES catalogue spec system LINKS fmt::fmt)
gfxstack_library(selftest ROW 6 USES report LINKS fmt::fmt)
gfxstack_library(launch ROW 7 USES check engine host LINKS fmt::fmt)
gfxstack_library(slim ROW 7 USES check LINKS fmt::fmt)
gfxstack_library(stack ROW 8 USES check engine host resolve selftest slim LINKS fmt::fmt)
gfxstack_library(cli ROW 9 USES check fit launch stack LINKS CLI11::CLI11 fmt::fmt)
add_subdirectory(capi)  # ROW 9
add_subdirectory(guard)  # ROW 9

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

add_custom_command(
  OUTPUT host_tables.inc
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/data" -DOUTPUT=host_tables.inc
          -P "${PROJECT_SOURCE_DIR}/cmake/HostTables.cmake"
  DEPENDS ../data/gpus.toml ../data/pci-devices.toml ../cmake/HostTables.cmake)

# host::read_host and no more, for the C library and the guard, which run inside other people's programs and images.
# Whatever links it is built without sanitizers too. One translation unit, because each would parse the same headers.
add_library(gfxstack_host_lean STATIC
  gpu/target.cpp util/text.cpp host/caller.cpp host/card.cpp host/device_file.cpp host/faults.cpp host/guard_facts.cpp
  host/host.cpp host/kernel_text.cpp host/known.cpp host/masks.cpp host/memory.cpp host/overrides.cpp host/pick.cpp host/sysroot.cpp
  host/topology.cpp host/visibility.cpp)
set_target_properties(gfxstack_host_lean PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(gfxstack_host_lean PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_compile_options(gfxstack_host_lean PUBLIC -fno-sanitize=all -ffunction-sections -fdata-sections)
target_link_options(gfxstack_host_lean INTERFACE -fno-sanitize=all LINKER:--gc-sections)

add_custom_target(generated_sources DEPENDS embedded_data.inc embedded_payload.inc host_tables.inc scanner_hash.inc)
foreach(library IN ITEMS gfxstack_gpu gfxstack_host gfxstack_host_lean gfxstack_inventory gfxstack_selftest)
  add_dependencies(${library} generated_sources)
  target_include_directories(${library} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

# These files include a large header-only library or a generated file, so an edit beside them must not compile them again.
set_source_files_properties(cli/parser.cpp gpu/data_files.cpp inventory/scanner.cpp util/value_json.cpp
  util/value_toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_include_directories(gfxstack_util SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
set_property(SOURCE util/version.cpp PROPERTY COMPILE_DEFINITIONS PROJECT_VERSION="${PROJECT_VERSION}")

# The program carries the guard inside it, and copies it into images.
add_dependencies(gfxstack_cli gfxstack-guard)
set_source_files_properties(cli/guard_program.cpp PROPERTIES OBJECT_DEPENDS "${PROJECT_BINARY_DIR}/gfxstack-guard"
  COMPILE_DEFINITIONS GUARD_FILE="${PROJECT_BINARY_DIR}/gfxstack-guard")

add_executable(gfxstack cli/main.cpp)
target_link_libraries(gfxstack PRIVATE gfxstack_cli)
