// commutative: yes
// tolerance: 1e-4
//
// A sum written as a user's operator, which scripts/measure.sh times beside the built-in one.
typedef out_t state_t;

OPERATOR state_t identity(void)
{
    return 0;
}

OPERATOR state_t lift(in_t value, int64_t index)
{
    return (state_t)value;
}

OPERATOR state_t combine(state_t earlier, state_t later)
{
    return earlier + later;
}

OPERATOR out_t finish(state_t state)
{
    return state;
}
