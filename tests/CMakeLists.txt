# The unit tests of all libraries make one program. tests/e2e drives the real program and is run by pytest.

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS "*_test.cpp")
add_executable(unit_tests ${unit_sources} check/example.cpp)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${GFXSTACK_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(unit_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE gfxstack_cli GTest::gmock_main rapidcheck)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

file(GLOB fuzzer_sources CONFIGURE_DEPENDS "fuzz/*_fuzzer.cpp")
foreach(source IN LISTS fuzzer_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE gfxstack_cli)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()

add_executable(model_ldd rootfs/model_ldd.cpp)
target_link_libraries(model_ldd PRIVATE gfxstack_rootfs)
