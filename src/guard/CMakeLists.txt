# gfxstack-guard is static, because it runs in images whose C library may be any.

add_executable(gfxstack-guard main.cpp checks.cpp)
target_link_libraries(gfxstack-guard PRIVATE gfxstack_host_lean)
target_link_options(gfxstack-guard PRIVATE -static -s)
