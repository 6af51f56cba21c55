# Builds each bench/*/NAME_plugin.cpp as scanbench_NAME.so, a plug-in for Oclgrind.

file(RELATIVE_PATH from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/scanbench")
target_compile_definitions(scanbench PRIVATE PLUGIN_FOLDER_FROM_PROGRAM="${from_program}")
file(GLOB plugins RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS bench/*/*_plugin.cpp)

set(remedy "")
find_path(OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)
find_library(OCLGRIND_LIBRARY oclgrind)
if(CMAKE_CXX_COMPILER AND OCLGRIND_INCLUDE_DIR AND OCLGRIND_LIBRARY)
    probe(oclgrind remedy SOURCES ${plugins} INCLUDES "${OCLGRIND_INCLUDE_DIR}" FLAGS -DCL_TARGET_OPENCL_VERSION=120)
else()
    set(remedy "Install a C++ compiler and Oclgrind with its headers, as docs/install.md describes")
endif()
if(remedy)
    report_missing("Oclgrind plug-ins"
                   "`profile` does not simulate memory accesses, and `check` judges uninitialised values less exactly" "${remedy}")
    return()
endif()

foreach(source IN LISTS plugins)
    string(REGEX REPLACE ".*/(.*)_plugin\\.cpp" "scanbench_\\1" plugin "${source}")
    add_library(${plugin} MODULE "${source}")
    # It is loaded into Oclgrind, so it has Oclgrind's flags and none of our sanitizers.
    set_target_properties(${plugin} PROPERTIES PREFIX "" LINK_OPTIONS "")
    target_include_directories(${plugin} SYSTEM PRIVATE "${OCLGRIND_INCLUDE_DIR}")
    target_compile_definitions(${plugin} PRIVATE CL_TARGET_OPENCL_VERSION=120)
    target_compile_options(${plugin} PRIVATE -fno-rtti -Wall -Wextra $<$<BOOL:${SCANBENCH_WERROR}>:-Werror>)
    target_link_libraries(${plugin} PRIVATE "${OCLGRIND_LIBRARY}")
    add_dependencies(bench-run ${plugin})
    install(TARGETS ${plugin} DESTINATION "${CMAKE_INSTALL_LIBDIR}/scanbench")
endforeach()
list(APPEND built_parts oclgrind)
message(STATUS "Oclgrind plug-ins: built")
