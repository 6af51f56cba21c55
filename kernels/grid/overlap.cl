// From Hopper on, CUDA can start a launch before the one that it follows has ended. That hides most of the
// few microseconds that a small launch would add. Elsewhere launches do not overlap, and these do nothing.
#include "core/portability.cl"

// The next launch may start once every group has called this or ended.
FUNCTION void allow_next_launch(void)
{
#if TARGET_CUDA && PTX_LEVEL >= 90
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Returns when the earlier launch has ended, and all that it wrote can be read.
FUNCTION void await_earlier_launch(void)
{
#if TARGET_CUDA && PTX_LEVEL >= 90
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
