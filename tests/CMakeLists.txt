# Correctness only. The labels are `host` (no device), `device` (each GPU, or else the CPU), `quick` and `large`.
# A test that does more when SCANBENCH_THOROUGH is 1 also gets `thorough`.
#
# Each FOLDER/test_NAME.c, and each cli/NAME.sh that starts with `#!`, is the test NAME. The folders mirror those of
# bench/, and support/ is linked into every program. A script is `device`, and so is a program that includes
# on_device.h, library_user.h or scanbench.h; other programs are `host`. A file may say more in comments at the start
# of a line:
#
#   ctest-labels: host        its labels; `large` and `slurm` need their options, and `serial` runs it alone
#   ctest-variants: cl cu     the tests NAME_cl and NAME_cu, which get the word as their last argument
#   ctest-labels cu: device serial    the labels of one variant

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(WARNING "cmocka was not found, so there are no tests; scripts/setup.sh installs it")
    return()
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support})
list(JOIN built_parts " " parts)
file(CONFIGURE OUTPUT built_parts CONTENT "${parts}\n")
set_source_files_properties(support/support.c PROPERTIES COMPILE_DEFINITIONS BUILT_PARTS="${parts}")
target_include_directories(test_support PUBLIC support)
target_include_directories(test_support SYSTEM PUBLIC "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(test_support PUBLIC scanbench "${CMOCKA_LIBRARY}")

function(add_labelled_test name labels)
    if(("large" IN_LIST labels AND NOT SCANBENCH_LARGE_TESTS) OR ("slurm" IN_LIST labels AND NOT SCANBENCH_SLURM_TEST))
        return()
    endif()
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 900
                                            ENVIRONMENT "XDG_CONFIG_HOME=/dev/null;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
    if("serial" IN_LIST labels)
        set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
    endif()
endfunction()

# Sets `variable` to the words of the file's `ctest-KEY:` line, if it has one.
function(read_declared file key variable)
    file(STRINGS "${file}" line REGEX "^(#|//) ctest-${key}:" LIMIT_COUNT 1)
    if(line MATCHES ": *(.*)")
        separate_arguments(words UNIX_COMMAND "${CMAKE_MATCH_1}")
        set(${variable} "${words}" PARENT_SCOPE)
    endif()
endfunction()

# The file's own declarations win over `labels`. The rest of the arguments are the command.
function(add_tests_of file name labels)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    read_declared("${file}" labels labels)
    read_declared("${file}" variants variants)
    file(STRINGS "${file}" asks REGEX "is_thorough" LIMIT_COUNT 1)
    if(asks)
        list(APPEND labels thorough)
    endif()
    if(NOT variants)
        add_labelled_test(${name} "${labels}" ${ARGN})
    endif()
    foreach(variant IN LISTS variants)
        set(own_labels "${labels}")
        read_declared("${file}" "labels ${variant}" own_labels)
        add_labelled_test(${name}_${variant} "${own_labels}" ${ARGN} ${variant})
    endforeach()
endfunction()

include(reports.cmake)

file(GLOB programs CONFIGURE_DEPENDS */test_*.c)
foreach(file IN LISTS programs)
    get_filename_component(target "${file}" NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${target})
    add_executable(${target} "${file}")
    target_link_libraries(${target} PRIVATE test_support Threads::Threads)
    file(STRINGS "${file}" includes REGEX "^#include [\"<](on_device|library_user|scanbench)\\.h")
    if(includes MATCHES "library_user|scanbench")
        target_link_libraries(${target} PRIVATE scanbench_shared)
    endif()
    set(labels host)
    if(includes)
        set(labels device)
    endif()
    add_tests_of("${file}" ${name} ${labels} ${target})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS cli/*.sh)
if(SCANBENCH_SANITIZE) # whose runtime the examples would have to link
    list(FILTER scripts EXCLUDE REGEX "/installed\\.sh$")
endif()
foreach(file IN LISTS scripts)
    get_filename_component(name "${file}" NAME_WE)
    file(STRINGS "${file}" first_line LIMIT_COUNT 1)
    if(first_line MATCHES "^#!")
        add_tests_of("${file}" ${name} device bash "${file}" $<TARGET_FILE:bench-run>)
    endif()
endforeach()

add_labelled_test(beyond_32_bits large bench-run check --type u8 --size 2^31-1,2^32+1 --wg 256 --repeats 0
                  --primitive reduce,scan-inclusive --timeout 600)
add_labelled_test(library_beyond_32_bits large test_library large)
