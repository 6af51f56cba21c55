// For an operator with a vector form. A vector_t has 16 states, as one field_t for each of their fields.
#include "core/prefix.cl"
#include "cpu/field_memory.cl"

#define FIELDS (STATE_BYTES / VALUE_BYTES)

typedef struct {
    field_t field[FIELDS];
} vector_t;

typedef union {
    state_t state;
    VALUE_TYPE field[FIELDS];
} fields_t;

FUNCTION vector_t splat(state_t state)
{
    fields_t fields = {state};
    vector_t v;
    FOR_EACH (f, FIELDS)
        v.field[f] = fields.field[f];
    return v;
}

FUNCTION state_t last_of(vector_t v)
{
    fields_t fields;
    FOR_EACH (f, FIELDS)
        fields.field[f] = v.field[f].sf;
    return fields.state;
}

// The first field of an element's state is the element.
FUNCTION vector_t load_vector(inputs_t in, ulong place, ulong bytes_ahead)
{
    vector_t v = splat(lift(0, 0));
    v.field[0] = load_field(in.values, place, bytes_ahead);
    return v;
}
