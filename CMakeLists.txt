cmake_minimum_required(VERSION 3.18)
project(scanbench VERSION 0.2.0 DESCRIPTION "Benchmarks and a library for scan and reduce on OpenCL and CUDA" LANGUAGES C)

string(COMPARE NOTEQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_subproject)
option(SCANBENCH_LIBRARY_ONLY "Build libscanbench and nothing else" ${is_subproject})
option(SCANBENCH_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(SCANBENCH_CUB "Build the CUB reference with the CUDA back end" ON)
option(SCANBENCH_BOOST "Build the Boost.Compute reference if its headers are found" ON)
option(SCANBENCH_TESTS "Build the tests if cmocka is found" ON)
option(SCANBENCH_LARGE_TESTS "Add the tests of more than 2^31 elements" OFF)
option(SCANBENCH_SLURM_TEST "Add the test that starts a one-node Slurm, as root" OFF)
option(SCANBENCH_WERROR "Make compiler warnings in the source errors" OFF)
option(SCANBENCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT is_subproject)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(OpenCL)
if(NOT OpenCL_FOUND)
    message(FATAL_ERROR "scanbench needs the OpenCL headers and loader; scripts/setup.sh installs them")
endif()
include(GNUInstallDirs)

add_compile_definitions(_GNU_SOURCE)
if(SCANBENCH_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:${sanitizers};-g;-fno-omit-frame-pointer>")
    add_link_options(${sanitizers})
endif()

file(GLOB_RECURSE embedded RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS kernels/*.cl kernels/*.h
     tuning/*.tuning)
file(GLOB templates RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS cases/*.csv plots/*.gp bench/report/page/*
     kernels/user/*.c kernels/user/*.cu kernels/user/*.py include/scanbench_program.h)
list(APPEND embedded ${templates})
add_custom_command(
    OUTPUT embedded_files.c
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded}" -DOUTPUT=embedded_files.c
            -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS ${embedded} cmake/embed.cmake
    VERBATIM)

# Everything but main, so that the tests link the same code.
file(GLOB sources CONFIGURE_DEPENDS bench/*/*.c)
# The files in cmake/ add the optional parts, or their stand-ins.
list(FILTER sources EXCLUDE REGEX "/bench/(cli/[a-z_]*main|library/[a-z_]*|device/(cu[a-z_]*|opencl_interposed)|peers/(cub|boost)[a-z_]*)\\.c$")
if(SCANBENCH_LIBRARY_ONLY)
    list(FILTER sources INCLUDE REGEX "/bench/(base|device|plan|problem|tuned)/[^/]*$")
endif()
add_library(scanbench STATIC ${sources} embedded_files.c)
set_target_properties(scanbench PROPERTIES OUTPUT_NAME scanbench_suite POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                           OPTIMIZE_DEPENDENCIES ON) # its files need not wait for CUB and Boost
target_include_directories(scanbench PUBLIC include bench)
target_compile_definitions(scanbench PUBLIC SCANBENCH_VERSION="${PROJECT_VERSION}"
                           PRIVATE HOST_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
target_link_libraries(scanbench PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS} PUBLIC m)
include(cmake/optional.cmake)
include(cmake/cuda.cmake)

# Takes from the suite's archive only what it calls. Linking fails if that ever needs libcsv or a reference library.
file(GLOB library_sources CONFIGURE_DEPENDS bench/library/*.c)
add_library(scanbench_shared SHARED ${library_sources})
set_target_properties(scanbench_shared PROPERTIES OUTPUT_NAME scanbench EXPORT_NAME scanbench VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(scanbench_shared PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                                   "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_include_directories(scanbench_shared PRIVATE bench)
target_link_libraries(scanbench_shared PRIVATE $<TARGET_FILE:scanbench> OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(scanbench_shared PRIVATE LINKER:--no-undefined
                                             "LINKER:--version-script=${PROJECT_SOURCE_DIR}/bench/library/exports.map")
add_dependencies(scanbench_shared scanbench)
add_library(scanbench::scanbench ALIAS scanbench_shared)
if(SCANBENCH_LIBRARY_ONLY)
    return()
endif()

find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)
if(NOT CSV_INCLUDE_DIR OR NOT CSV_LIBRARY OR NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
    message(FATAL_ERROR "bench-run needs libcsv and Jansson; scripts/setup.sh installs them")
endif()
target_include_directories(scanbench SYSTEM PRIVATE "${CSV_INCLUDE_DIR}")
target_link_libraries(scanbench PRIVATE "${CSV_LIBRARY}" "${JANSSON_LIBRARY}")
include(cmake/cub.cmake)
include(cmake/boost.cmake)

# An OpenCL runtime may bring a newer C++ library than the system's, and cannot load it if ours is there first.
if(CMAKE_CXX_COMPILER_LOADED AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    include(CheckLinkerFlag)
    check_linker_flag(CXX -static-libstdc++ HAS_STATIC_LIBSTDCXX)
    if(HAS_STATIC_LIBSTDCXX)
        target_link_options(scanbench PUBLIC -static-libstdc++ -Wl,--exclude-libs,ALL)
    endif()
endif()

add_executable(bench-run bench/cli/main.c bench/device/opencl_interposed.c)
target_link_libraries(bench-run PRIVATE scanbench)
include(cmake/oclgrind.cmake)
include(cmake/python.cmake)
add_executable(write-manual bench/cli/manual_main.c)
target_link_libraries(write-manual PRIVATE scanbench)
add_custom_command(OUTPUT bench-run.1 bench-run.bash COMMAND write-manual bench-run.1 bench-run.bash DEPENDS write-manual VERBATIM)
add_custom_target(manual ALL DEPENDS bench-run.1 bench-run.bash)
add_custom_target(installable DEPENDS bench-run manual scanbench_shared)
include(cmake/module.cmake)
include(cmake/install.cmake)

foreach(target scanbench bench-run write-manual scanbench_shared)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes
                                             -Wmissing-prototypes -Wvla $<$<BOOL:${SCANBENCH_WERROR}>:-Werror>)
endforeach()

if(SCANBENCH_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
