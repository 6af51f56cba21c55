# What a wheel holds besides the usual installation, so that it works on a machine that lacks our dependencies.
if(NOT SKBUILD)
    return()
endif()

set_target_properties(bench-run PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
set_target_properties(bench-run-module PROPERTIES INSTALL_RPATH "$ORIGIN/../..")

# Copies a shared library under the name by which programs ask for it, with its terms where the system has them.
function(bundle library folder package)
    get_filename_component(file "${library}" REALPATH)
    string(REGEX MATCH "[^/]*\\.so\\.[0-9]+" name "${file}")
    if(NOT name)
        message(FATAL_ERROR "A wheel needs ${library} as a shared library with a version in its name")
    endif()
    install(PROGRAMS "${file}" DESTINATION "${folder}" RENAME "${name}")
    install(FILES "/usr/share/doc/${package}/copyright" DESTINATION licenses RENAME "${package}.txt" OPTIONAL)
endfunction()

# libcsv is under the LGPL, so it stays a file of its own, which the user may replace.
bundle("${CSV_LIBRARY}" lib libcsv3)
install(FILES /usr/share/common-licenses/LGPL-2.1 DESTINATION licenses OPTIONAL)
bundle("${JANSSON_LIBRARY}" lib libjansson4)
bundle("${OpenCL_LIBRARY}" lib/spare ocl-icd-libopencl1)
