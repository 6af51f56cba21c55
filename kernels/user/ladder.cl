// What comes before a user's copy of a step of the ladder. The copy has the rest of what the step includes.
#include "lib/atomics.cl"
#include "lib/level.cl"
