// What comes before a user's copy of a step of the ladder. The copy has the rest of what the step includes.
#include "core/atomics.cl"
#include "ladder/level.cl"
