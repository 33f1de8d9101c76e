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

# gfxstack_library(FOLDER ROW n [USES folder...] [LINKS library...]). scripts/check-layers reads the rows.
function(gfxstack_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ROW" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND gfxstack_)
  add_library(gfxstack_${folder} STATIC ${sources})
  target_include_directories(gfxstack_${folder} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(gfxstack_${folder} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
endfunction()
