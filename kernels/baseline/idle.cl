// Kernels that move no data.
#include "core/portability.cl"

// The launch floor: no kernel can take less time than this.
KERNEL empty(void)
{
}

// Keeps the queue busy while the host submits the launches to be timed, so that they then run back to back.
// Each step needs the one before, and the compiler cannot tell that the store will never happen.
KERNEL hold(ARRAY(uint, sink), ulong steps)
{
    SEEK(sink);
    uint state = 1;
    NO_UNROLL
    for (ulong step = 0; step < steps; step++)
        state = (state ^ (state >> 7)) * 0x2545f491u;
    if (state == 0)
        *sink = state;
}
