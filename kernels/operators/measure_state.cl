// Tells the library the size and the alignment of a user's state, which only a compiler knows.
#include "core/value.cl"

typedef struct {
    char first;
    state_t state;
} padded_t;

KERNEL measure_state(ARRAY(uint, sizes))
{
    SEEK(sizes);
    sizes[0] = sizeof(state_t);
    sizes[1] = sizeof(padded_t) - sizeof(state_t);
}
