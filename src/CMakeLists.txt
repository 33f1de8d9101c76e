# Each of these folders is one library and one namespace, and includes only folders on lower rows.

gfxstack_library(base/util ROW 0 LINKS nlohmann_json::nlohmann_json Threads::Threads)
gfxstack_library(base/codec ROW 1 USES util
  LINKS BZip2::BZip2 PkgConfig::libcrypto PkgConfig::libisal PkgConfig::liblzma PkgConfig::libxxhash PkgConfig::libzstd
        PkgConfig::zlib)
gfxstack_library(base/net ROW 1 USES util LINKS fmt::fmt PkgConfig::libcurl)

gfxstack_library(domain/data ROW 2 USES util)
gfxstack_library(domain/gpu ROW 3 USES data)
gfxstack_library(domain/python ROW 3 USES data)
gfxstack_library(domain/catalogue ROW 4 USES gpu)
gfxstack_library(domain/report ROW 4 USES codec gpu LINKS fmt::fmt)

gfxstack_library(inputs/binary ROW 5 USES codec gpu LINKS fmt::fmt)
gfxstack_library(inputs/dockerfile ROW 5 USES util)
gfxstack_library(inputs/engine ROW 5 USES codec LINKS fmt::fmt)
gfxstack_library(inputs/host ROW 5 USES gpu)
gfxstack_library(inputs/model_files ROW 5 USES gpu net LINKS fmt::fmt)
gfxstack_library(inputs/spec ROW 5 USES net python report LINKS fmt::fmt)
gfxstack_library(inputs/image ROW 6 USES binary dockerfile engine net LINKS fmt::fmt PkgConfig::libarchive PkgConfig::squashfuse)
gfxstack_library(inputs/inventory ROW 7 USES image LINKS fmt::fmt PkgConfig::sqlite3)
gfxstack_library(inputs/rootfs ROW 8 USES inventory python)

gfxstack_library(commands/explain ROW 9 USES catalogue host report LINKS fmt::fmt)
gfxstack_library(commands/fit ROW 9 USES catalogue host model_files report LINKS fmt::fmt)
gfxstack_library(commands/gpus ROW 9 USES host report LINKS fmt::fmt)
gfxstack_library(commands/lint ROW 9 USES catalogue dockerfile host python report LINKS fmt::fmt)
gfxstack_library(commands/lock ROW 9 USES catalogue rootfs spec LINKS fmt::fmt)
gfxstack_library(commands/selftest ROW 9 USES report LINKS fmt::fmt)
gfxstack_library(commands/check ROW 10 USES catalogue host lint report rootfs LINKS fmt::fmt)
gfxstack_library(commands/init ROW 10 USES lock LINKS fmt::fmt)
gfxstack_library(commands/doctor ROW 11 USES check engine host LINKS fmt::fmt PkgConfig::yaml-0.1)
gfxstack_library(commands/render ROW 11 USES check host lock selftest LINKS fmt::fmt)
gfxstack_library(commands/slim ROW 11 USES check LINKS fmt::fmt)
gfxstack_library(commands/run ROW 12 USES doctor LINKS fmt::fmt)
gfxstack_library(commands/test ROW 13 USES run LINKS fmt::fmt)
gfxstack_library(commands/build ROW 14 USES engine render slim test LINKS fmt::fmt)
gfxstack_library(commands/clean ROW 15 USES build)

gfxstack_library(cli ROW 16 USES build clean explain fit gpus init run LINKS CLI11::CLI11 fmt::fmt)
add_subdirectory(capi)  # ROW 16
add_subdirectory(guard)  # ROW 16
add_subdirectory(stand_in)  # ROW 16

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
file(GLOB_RECURSE scanner_files CONFIGURE_DEPENDS
  base/codec/* base/util/* domain/gpu/* inputs/binary/* inputs/image/* inputs/inventory/*)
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
set(lean_host_sources caller card device_file faults guard_facts host kernel_text known masks memory overrides pick sysroot
  topology visibility)
list(TRANSFORM lean_host_sources REPLACE "(.+)" "inputs/host/\\1.cpp")
add_library(gfxstack_host_lean STATIC domain/gpu/target.cpp base/util/text.cpp ${lean_host_sources})
set_target_properties(gfxstack_host_lean PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(gfxstack_host_lean PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_compile_options(gfxstack_host_lean PUBLIC -fno-sanitize=all -ffunction-sections -fdata-sections)
target_link_options(gfxstack_host_lean INTERFACE -fno-sanitize=all LINKER:--gc-sections)

add_custom_target(generated_sources DEPENDS embedded_data.inc embedded_payload.inc host_tables.inc scanner_hash.inc)
foreach(library IN ITEMS gfxstack_data gfxstack_host gfxstack_host_lean gfxstack_inventory gfxstack_selftest)
  add_dependencies(${library} generated_sources)
  target_include_directories(${library} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

# These files include a large header-only library or a generated file, so an edit beside them must not compile them again.
set_source_files_properties(cli/parser.cpp domain/data/data_files.cpp inputs/inventory/scanner.cpp
  base/util/value_json.cpp base/util/value_toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_include_directories(gfxstack_util SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
set_property(SOURCE base/util/version.cpp PROPERTY COMPILE_DEFINITIONS PROJECT_VERSION="${PROJECT_VERSION}")

# The program carries the guard and the stand-in inside it. ccache cannot see what .incbin reads, so it must not cache that.
set(embedded gfxstack-guard src/stand_in/build_step.so src/stand_in/driver.so src/stand_in/sweep.so
  src/stand_in/stand_in_empty src/stand_in/stand_in_supervisor)
list(TRANSFORM embedded PREPEND "${PROJECT_BINARY_DIR}/")
add_library(gfxstack_embedded STATIC cli/embedded_programs.cpp)
add_dependencies(gfxstack_embedded gfxstack-guard stand_in_build_step stand_in_driver stand_in_sweep stand_in_empty stand_in_supervisor)
target_link_libraries(gfxstack_embedded PRIVATE gfxstack_test)
target_compile_definitions(gfxstack_embedded PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
set_target_properties(gfxstack_embedded PROPERTIES CXX_COMPILER_LAUNCHER "")
set_source_files_properties(cli/embedded_programs.cpp PROPERTIES OBJECT_DEPENDS "${embedded}")
target_link_libraries(gfxstack_cli PUBLIC gfxstack_embedded)

add_executable(gfxstack cli/main.cpp)
target_link_libraries(gfxstack PRIVATE gfxstack_cli)
