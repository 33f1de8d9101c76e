# cmake -DFILES=a;b -DOUTPUT=... -P HashFiles.cmake: writes one hash of their contents as a C++ string.

set(hash "")
foreach(path IN LISTS FILES)
  file(SHA256 "${path}" part)
  string(SHA256 hash "${hash}${part}")
endforeach()
file(WRITE "${OUTPUT}" "\"${hash}\"\n")
