# What is installed beside the program and the library: completions, manual pages and the manual.

set(generated_share "${PROJECT_BINARY_DIR}/share")
add_custom_command(
  OUTPUT "${generated_share}/man/man1/gfxstack.1"
  COMMAND "${CMAKE_COMMAND}" -E env ASAN_OPTIONS=detect_leaks=0 "$<TARGET_FILE:gfxstack>"
          generate bash zsh fish man --output "${generated_share}"
  DEPENDS gfxstack)
add_custom_target(shell_files ALL DEPENDS "${generated_share}/man/man1/gfxstack.1")

if(SKBUILD)
  # pip is building: the program goes on the PATH, and the library into the Python package.
  install(TARGETS gfxstack DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT wheel)
  install(FILES "$<TARGET_FILE:gfxstack_capi>" DESTINATION gfxstack RENAME libgfxstack.so.0 COMPONENT wheel)
  install(DIRECTORY "${generated_share}" DESTINATION "${SKBUILD_DATA_DIR}" COMPONENT wheel)
else()
  install(TARGETS gfxstack COMPONENT program)
  install(DIRECTORY "${generated_share}/" TYPE DATA COMPONENT program)
  install(FILES CHANGELOG.md LICENSE README.md TYPE DOC COMPONENT program)
  install(DIRECTORY data docs examples TYPE DOC USE_SOURCE_PERMISSIONS COMPONENT program)
endif()
