# Every library comes from the distribution; scripts/lib/packages.sh lists the packages.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(BZip2 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Its core.h, which compiles faster than format.h in older versions, no longer has fmt::format by default.
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

foreach(library IN ITEMS libarchive libcrypto libcurl libisal liblzma libxxhash libzstd sqlite3 squashfuse yaml-0.1 zlib)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
