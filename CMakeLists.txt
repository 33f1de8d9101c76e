cmake_minimum_required(VERSION 3.25)
project(gfxstack VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

option(GFXSTACK_TESTS "Build the tests and the fuzzers; needs clang" OFF)
option(GFXSTACK_UNITY "Compile each folder as one translation unit" ON)
option(GFXSTACK_WERROR "Treat warnings as errors" OFF)

# A build that names no type would not be optimised.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
add_subdirectory(src)
include(cmake/Install.cmake)

if(GFXSTACK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
