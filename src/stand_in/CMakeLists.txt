# The programs that `test` and `build --file` put into a container. They must work with the image's C library.

# The preloaded libraries are linked against empty stand-ins for glibc, which have only the symbols of glibc_symbols.txt
# and no versions. So they ask for nothing that glibc 2.28 lacks, and using any other symbol is an error here.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS glibc_symbols.txt)
file(STRINGS glibc_symbols.txt symbols)
set(definitions "")
foreach(symbol IN LISTS symbols)
  string(APPEND definitions "void stub_${symbol}() asm(\"${symbol}\");\nvoid stub_${symbol}() {}\n")
endforeach()
file(CONFIGURE OUTPUT glibc.cpp CONTENT "${definitions}\n")
file(CONFIGURE OUTPUT nothing.cpp CONTENT "\n")

function(without_run_time target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all -fno-exceptions -fno-rtti -fno-threadsafe-statics
                                           -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE -fno-sanitize=all -nostdlib -s LINKER:-z,defs LINKER:--no-as-needed)
endfunction()

# Before glibc 2.34, dlsym and threads are in libraries of their own.
foreach(stub IN ITEMS c:6:glibc dl:2:nothing pthread:0:nothing)
  string(REPLACE ":" ";" parts ${stub})
  list(POP_FRONT parts name version source)
  add_library(glibc_${name} SHARED "${CMAKE_CURRENT_BINARY_DIR}/${source}.cpp")
  without_run_time(glibc_${name})
  # Under their real names, the linker would take them for glibc itself.
  set_target_properties(glibc_${name} PROPERTIES NO_SONAME ON EXPORT_COMPILE_COMMANDS OFF)
  target_link_options(glibc_${name} PRIVATE LINKER:-soname,lib${name}.so.${version})
  list(APPEND glibc "$<TARGET_FILE:glibc_${name}>")
endforeach()

file(GLOB shared_sources CONFIGURE_DEPENDS preload/*.cpp)
foreach(name IN ITEMS driver sweep)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(stand_in_${name} MODULE ${sources} ${shared_sources})
  compile_folders_together(stand_in_${name})
  set_target_properties(stand_in_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden
                                                    VISIBILITY_INLINES_HIDDEN ON)
endforeach()
add_library(stand_in_build_step MODULE build_step/build_step.cpp preload/no_exceptions.cpp)
set_target_properties(stand_in_build_step PROPERTIES PREFIX "" OUTPUT_NAME build_step CXX_VISIBILITY_PRESET hidden
                                                     VISIBILITY_INLINES_HIDDEN ON)
add_executable(stand_in_empty empty_program.cpp)

foreach(target IN ITEMS stand_in_build_step stand_in_driver stand_in_sweep stand_in_empty)
  without_run_time(${target})
  add_dependencies(${target} glibc_c glibc_dl glibc_pthread)
  target_link_libraries(${target} PRIVATE ${glibc} gcc)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS supervisor/*.cpp)
add_executable(stand_in_supervisor ${sources})
compile_folders_together(stand_in_supervisor)
target_link_libraries(stand_in_supervisor PRIVATE gfxstack_host_lean)
target_link_options(stand_in_supervisor PRIVATE -static -s)

set_target_properties(stand_in_build_step stand_in_driver stand_in_sweep stand_in_empty stand_in_supervisor PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
