# Every library comes from the distribution; scripts/lib/packages.sh lists the packages.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(BZip2 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

foreach(library IN ITEMS libarchive libcrypto libcurl libisal liblzma libxxhash libzstd sqlite3 squashfuse zlib)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
