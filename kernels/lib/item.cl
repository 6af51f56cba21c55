// The input one element at a time, with its gate if the operator takes gates.
#include "lib/value.cl"

typedef struct {
    GLOBAL const in_t *values;
#if TAKES_GATES
    GLOBAL const in_t *gates;
#endif
} inputs_t;

typedef struct {
    in_t value;
#if TAKES_GATES
    in_t gate;
#endif
} item_t;

// Of a kernel that takes INPUT_ARRAYS.
#define SOUGHT_INPUTS make_inputs(SEEK(in) AND_GATES(SEEK(gates)))

FUNCTION inputs_t make_inputs(GLOBAL const in_t *values AND_GATES(GLOBAL const in_t *gates))
{
    inputs_t inputs = {values AND_GATES(gates)};
    return inputs;
}

FUNCTION inputs_t inputs_from(inputs_t inputs, long place)
{
    return make_inputs(inputs.values + place AND_GATES(inputs.gates + place));
}

FUNCTION item_t item_at(inputs_t inputs, long place)
{
    item_t item = {inputs.values[place] AND_GATES(inputs.gates[place])};
    return item;
}

// With STREAM, the cache is told to drop the data first, since it is read only once.
FUNCTION item_t stream_item(inputs_t inputs)
{
#if TARGET_CUDA && STREAM
    item_t item = {__ldcs(inputs.values) AND_GATES(__ldcs(inputs.gates))};
    return item;
#else
    return item_at(inputs, 0);
#endif
}

FUNCTION state_t lift_item(item_t item, long index)
{
    return LIFT(item.value, item.gate, index);
}
