// What the fuzz targets share. Beside not crashing, each checks what must hold of anything that it accepts.
#ifndef SCANBENCH_TESTS_FUZZ_SUPPORT_H
#define SCANBENCH_TESTS_FUZZ_SUPPORT_H

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Unlike assert, it holds in every build.
#define REQUIRE(condition) require(condition, #condition)
void require(bool holds, const char *condition);

// The path of a file in memory that holds the bytes, until the next call.
const char *as_file(const void *data, size_t size);
// Up to the first NUL. The caller frees it.
char *as_string(const uint8_t *data, size_t size);

#endif
