# cmake -DFOLDER=... -DOUTPUT=... -P EmbedData.cmake: writes the files under FOLDER as rows of a C++ table.

file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*")
set(rows "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" text)
  string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
