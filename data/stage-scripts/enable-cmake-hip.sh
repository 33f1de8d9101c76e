#!/bin/sh
# CMake calls clang, not hipcc, and looks for HIP where AMD puts it, not where Debian does.
set -e
call=$(HIPCC_VERBOSE=1 hipcc --offload-arch=gfx900 -x hip -E /dev/null | grep ^hipcc-cmd | tr -d \")
clang=$(echo "$call" | grep -oE "[^ ]*/clang\+\+[^ ]*" | head -n 1)
flags=$(echo "$call" | grep -oE -e "--(hip-version|rocm-path|hip-device-lib-path)=[^ ]+" | xargs)
arch=$(gcc -print-multiarch)
config=cmake/hip-lang/hip-lang-config.cmake
mkdir -p "${HIPCXX%/*}" "/usr/lib/${config%/*}"
printf "#!/bin/sh\nexec %s %s \"\$@\"\n" "$clang" "$flags" >"$HIPCXX"
chmod +x "$HIPCXX"
[ -e "/usr/lib/$config" ] || printf "%s\n" >"/usr/lib/$config" \
  "set(CMAKE_LIBRARY_ARCHITECTURE $arch)" \
  "list(APPEND CMAKE_HIP_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)" \
  "set(HIP_CLANG_INCLUDE_PATH $("$clang" -print-resource-dir)/include)" \
  "set(CLANGRT_BUILTINS $("$clang" -print-libgcc-file-name --rtlib=compiler-rt))" \
  "include(/usr/lib/$arch/$config)"
