# An optional part is built only if its sources compile here. If not, the rest is built without it.

include(CheckLanguage)
set(built_parts "") # for the tests

function(report_missing part loss remedy)
    message(STATUS "${part}: not built, so ${loss}. ${remedy}.")
endfunction()

# Like check_language, but looks again for a compiler that was missing the last time.
macro(find_compiler language)
    if(NOT CMAKE_${language}_COMPILER)
        unset(CMAKE_${language}_COMPILER CACHE)
    endif()
    check_language(${language})
endmacro()

# probe(NAME REMEDY_VARIABLE SOURCES ... INCLUDES ... FLAGS ...)
# Compiles a part's own sources, with SCANBENCH_PROBE defined so that they can leave out most of their work. If that
# fails, sets the variable to a sentence that points to the compiler's log. Only success is remembered.
function(probe name remedy)
    cmake_parse_arguments(PARSE_ARGV 2 probe "" "" "SOURCES;INCLUDES;FLAGS")
    string(MD5 key "${ARGN};${CMAKE_CUDA_ARCHITECTURES}")
    if(PROBED_${name} STREQUAL key)
        return()
    endif()
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(CMAKE_TRY_COMPILE_CONFIGURATION None)
    list(TRANSFORM probe_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/")
    list(APPEND probe_INCLUDES "${PROJECT_SOURCE_DIR}/bench" "${OpenCL_INCLUDE_DIRS}")
    try_compile(compiles_${name} "${PROJECT_BINARY_DIR}/probes" SOURCES ${probe_SOURCES}
                CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${probe_INCLUDES}" "-DCMAKE_RANLIB=${CMAKE_RANLIB}" # unset for CUDA
                COMPILE_DEFINITIONS -D_GNU_SOURCE -DSCANBENCH_PROBE ${probe_FLAGS} OUTPUT_VARIABLE log)
    if(compiles_${name})
        set(PROBED_${name} ${key} CACHE INTERNAL "")
    else()
        file(WRITE "${PROJECT_BINARY_DIR}/probes/${name}.log" "${log}")
        set(${remedy} "It does not compile here: see ${PROJECT_BINARY_DIR}/probes/${name}.log" PARENT_SCOPE)
    endif()
endfunction()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
find_compiler(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
endif()
