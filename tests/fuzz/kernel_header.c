// The comment that opens a user's kernel.
#include "support.h"

#include "user/user_header.h"
#include <stdlib.h>

static void require_within(const listed_t *list, unsigned least, unsigned limit)
{
    REQUIRE(list->count <= MAX_LISTED);
    for (unsigned i = 0; i < list->count; i++)
        REQUIRE(list->values[i] >= least && list->values[i] < limit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = as_string(data, size);
    kernel_header_t header;
    fault_t fault = {""};
    if (parse_kernel_header(text, "mine.cl", &header, &fault) == STATUS_OK) {
        REQUIRE(header.primitive != BASELINE && header.types.count > 0 && header.ops.count > 0);
        require_within(&header.types, 0, TYPE_COUNT);
        require_within(&header.ops, 0, OP_COUNT);
        require_within(&header.wg, 1, UINT32_MAX);
        require_within(&header.items, 1, UINT32_MAX);
    } else {
        REQUIRE(strstr(fault.message, "mine.cl") != NULL);
    }
    free(text);
    return 0;
}
