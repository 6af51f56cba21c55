#include "instruments.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

void range_begin(const char *name)
{
    nvtxRangePushA(name);
}

void range_end(void)
{
    nvtxRangePop();
}
