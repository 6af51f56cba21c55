#!/usr/bin/env bash
# Another CMake project takes the library by FetchContent, and gets nothing else.
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cli/support.sh
source "$(dirname "$0")/support.sh"
command -v cmake >/dev/null || exit 77

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(app LANGUAGES C)
include(FetchContent)
FetchContent_Declare(scanbench SOURCE_DIR "$root")
FetchContent_MakeAvailable(scanbench)
find_package(OpenCL REQUIRED)
add_executable(app "$root/examples/compaction.c")
target_link_libraries(app PRIVATE scanbench::scanbench OpenCL::OpenCL)
END
{ cmake -B built && cmake --build built; } >err 2>&1 || fail "the project does not build"
same "$(built/app)" "4 2 6"
same "$(find built -name 'bench-run*' -o -name '*scanbench_cub*' -o -name 'test_*')" ""
same "$(grep -E '^(CSV|JANSSON)_|^CMAKE_BUILD_TYPE:' built/CMakeCache.txt)" "CMAKE_BUILD_TYPE:STRING="
