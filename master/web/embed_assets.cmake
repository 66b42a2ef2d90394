# Writes OUTPUT, a C++ file that defines Assets() from the text files in FOLDER.

file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
foreach(name ${names})
  file(READ ${FOLDER}/${name} content)
  string(APPEND entries "{\"${name}\", R\"asset(${content})asset\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"master/web/assets.h\"

std::span<const millrace::Asset> millrace::Assets() {
  static constexpr Asset kAssets[] = {${entries}};
  return kAssets;
}
")
