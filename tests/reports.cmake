# The fuzzers.

# scripts/fuzz.sh links the targets with libFuzzer. Any other build replays their seeds.
option(SCANBENCH_FUZZ "Link the fuzz targets with libFuzzer; scripts/fuzz.sh sets it" OFF)
if(SCANBENCH_FUZZ)
    # Clang reports NULL + 0, which is how a loop over an empty array ends.
    target_compile_options(scanbench PUBLIC -fno-sanitize=pointer-overflow)
endif()
foreach(name results npy sizes kernel_header)
    add_executable(fuzz_${name} fuzz/${name}.c fuzz/support.c)
    target_link_libraries(fuzz_${name} PRIVATE scanbench)
    if(SCANBENCH_FUZZ)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz_${name} PRIVATE fuzz/replay.c)
        file(GLOB seeds CONFIGURE_DEPENDS fuzz/seeds/${name}/*)
        add_labelled_test(seeds_${name} host fuzz_${name} ${seeds})
    endif()
endforeach()
