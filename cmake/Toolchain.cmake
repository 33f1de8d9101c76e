# Warnings, the compiler cache, and the function that makes a library of a folder.

find_program(CCACHE ccache)
if(CCACHE)
  # With relative paths in the key, a second checkout reuses the objects of the first.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${CCACHE}")
endif()

add_compile_options(
  -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wnon-virtual-dtor -Wold-style-cast
  -Woverloaded-virtual -Wimplicit-fallthrough
  -Wno-missing-field-initializers  # designated initializers leave defaults out on purpose
  $<$<BOOL:${GFXSTACK_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict)  # false alarms inside std::string (GCC bug 105329)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    # The first fires on any function that takes and returns a reference. The others come from the optimiser and change
    # with each release, so they must not stop a user's build.
    add_compile_options(-Wno-dangling-reference -Wno-error=array-bounds -Wno-error=free-nonheap-object
                        -Wno-error=maybe-uninitialized -Wno-error=stringop-overflow -Wno-error=stringop-overread)
  endif()
else()
  # Clang blames std::stable_sort's callers for a deprecated call inside libstdc++ 12. GCC still warns of our own.
  add_compile_options(-Wno-deprecated-declarations)
endif()

# Compiles the sources of each folder as one translation unit, because most of a small file's compile time goes to the
# standard headers. A name in an unnamed namespace must therefore be unique within its folder.
function(compile_folders_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GFXSTACK_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# gfxstack_library(FOLDER ROW n [USES name...] [LINKS library...]). The library is named after the last part of
# FOLDER. scripts/check-layers reads the rows.
function(gfxstack_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ROW" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/(main|embedded_programs)\\.cpp$")
  cmake_path(GET folder FILENAME name)
  list(TRANSFORM arg_USES PREPEND gfxstack_)
  add_library(gfxstack_${name} STATIC ${sources})
  compile_folders_together(gfxstack_${name})
  target_include_directories(gfxstack_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(gfxstack_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
endfunction()
