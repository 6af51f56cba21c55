# Correctness only. The labels are `host` (no device), `device` (each GPU, or else the CPU) and `large`.

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(WARNING "cmocka was not found, so there are no tests; scripts/setup.sh installs it")
    return()
endif()

add_library(test_support STATIC support.c on_device.c)
target_include_directories(test_support SYSTEM PUBLIC "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(test_support PUBLIC scanbench "${CMOCKA_LIBRARY}")

function(add_labelled_test name label)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

function(add_programs label)
    foreach(name IN LISTS ARGN)
        add_executable(test_${name} test_${name}.c)
        target_link_libraries(test_${name} PRIVATE test_support)
        add_labelled_test(${name} ${label} test_${name})
    endforeach()
endfunction()

function(add_scripts label)
    foreach(name IN LISTS ARGN)
        add_labelled_test(${name} ${label} bash "${CMAKE_CURRENT_SOURCE_DIR}/cli/${name}.sh" $<TARGET_FILE:bench-run>)
    endforeach()
endfunction()

# One script, once for each of its arguments.
function(add_script_variants label name)
    foreach(variant IN LISTS ARGN)
        add_labelled_test(${name}_${variant} ${label} bash "${CMAKE_CURRENT_SOURCE_DIR}/cli/${name}.sh"
                          $<TARGET_FILE:bench-run> ${variant})
    endforeach()
endfunction()

add_script_variants(device own_kernels cl cu)
add_script_variants(device faulty_kernels cl cu)
add_script_variants(device profile launches simulated counters)
set_tests_properties(profile_counters PROPERTIES RUN_SERIAL ON) # a card has one set of counters
add_script_variants(device sanitized oclgrind compute-sanitizer)
add_programs(device kernels tuned scheduling verifier library)
target_link_libraries(test_library PRIVATE scanbench_shared Threads::Threads)
add_scripts(device known_answers sweep commands tune busy_device sub_groups shards)
if(NOT SCANBENCH_SANITIZE) # whose runtime the examples would have to link
    add_scripts(device installed)
endif()
add_programs(host nvrtc base reference data_files plans timing options tuning user_kernels)
add_scripts(host kept_results)
include(reports.cmake)

if(SCANBENCH_LARGE_TESTS)
    add_labelled_test(beyond_32_bits large bench-run check --type u8 --size 2^31-1,2^32+1 --wg 256 --repeats 0
                      --primitive reduce,scan-inclusive --timeout 600)
    add_labelled_test(library_beyond_32_bits large test_library large)
endif()
if(SCANBENCH_SLURM_TEST)
    add_scripts(slurm slurm)
endif()
