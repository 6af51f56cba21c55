// The scan of h = gain * h + value, a vector at a time. Its results hold for any h that it may start from.
#include "cpu/field.cl"

typedef struct {
    field_t gains, values;
} linear_t;

// `before` has in every lane the total of the earlier vectors, and takes in this one.
FUNCTION linear_t scan_linear(linear_t own, uint heads, linear_t *before)
{
    FOR_EACH (level, LEVELS) {
        own.values += own.gains * lower_totals(own.values, 0, level, heads);
        own.gains *= lower_totals(own.gains, 1, level, heads);
    }
    own.values += own.gains * before_heads(heads, before->values, 0);
    own.gains *= before_heads(heads, before->gains, 1);
    before->values = own.values.sf, before->gains = own.gains.sf;
    return own;
}
