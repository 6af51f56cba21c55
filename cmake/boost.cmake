# Adds Boost.Compute to the `scanbench` target where its headers and a C++ compiler are found, or its stand-in.

if(SCANBENCH_BOOST)
    include(CheckLanguage)
    check_language(CXX)
    find_path(BOOST_COMPUTE_INCLUDE_DIR boost/compute/core.hpp)
endif()

if(NOT (SCANBENCH_BOOST AND CMAKE_CXX_COMPILER AND BOOST_COMPUTE_INCLUDE_DIR))
    target_sources(scanbench PRIVATE bench/peers/boost_absent.c)
    message(STATUS "Boost.Compute: not built")
    return()
endif()

enable_language(CXX)
add_library(scanbench_boost STATIC bench/peers/boost_compute.cpp)
set_target_properties(scanbench_boost PROPERTIES CXX_STANDARD 17)
target_include_directories(scanbench_boost SYSTEM PRIVATE "${BOOST_COMPUTE_INCLUDE_DIR}")
target_compile_options(scanbench_boost PRIVATE -Wall -Wextra -Wno-ignored-attributes $<$<BOOL:${SCANBENCH_WERROR}>:-Werror>)
target_link_libraries(scanbench_boost PRIVATE OpenCL::OpenCL)
target_sources(scanbench PRIVATE bench/peers/boost.c)
target_link_libraries(scanbench PUBLIC scanbench_boost)
message(STATUS "Boost.Compute: built")
