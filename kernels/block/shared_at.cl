// SHARED_AT(type, pointer) declares a variable in local memory, and a pointer to it.
//
// From Hopper on, such an address depends on a slow register, which CUDA's compiler reads again at each use.
// It must keep an address that has come from other lanes. A wide state leaves it no register for that.
#include "core/portability.cl"

#if TARGET_CUDA && PTX_LEVEL >= 90 && STATE_BYTES <= 16
template <typename type> FUNCTION type *address_to_keep(type *variable)
{
    uint address = __reduce_or_sync(__activemask(), (uint)__cvta_generic_to_shared(variable));
    return (type *)__builtin_assume_aligned(__cvta_shared_to_generic(address & ~15u), 16);
}
#else
#define address_to_keep(variable) (variable)
#endif

// The type must be aligned to 16 bytes, as one that holds packs is.
#define SHARED_AT(type, pointer) \
    SHARED type pointer##_room;  \
    LOCAL type *const pointer = address_to_keep(&pointer##_room)
