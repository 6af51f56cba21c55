# Run as a script: writes OUTPUT, a C file that holds each of FILES, which are relative to ROOT.
set(arrays "")
set(entries "")
set(number 0)
foreach(path IN LISTS FILES)
    file(READ "${ROOT}/${path}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char file_${number}[] = {${bytes}0};\n")
    string(APPEND entries "    {\"${path}\", (const char *)file_${number}},\n")
    math(EXPR number "${number} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n\n${arrays}\n"
     "const embedded_file_t embedded_files[] = {\n${entries}    {0, 0},\n};\n")
