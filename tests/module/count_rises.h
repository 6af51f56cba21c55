// How often an element is above the one before it.
// out-type: i32
typedef struct {
    float first, last;
    int32_t rises, has_any;
} state_t;

OPERATOR state_t identity(void)
{
    state_t none = {0, 0, 0, 0};
    return none;
}

OPERATOR state_t lift(in_t value, int64_t index)
{
    state_t one = {value, value, 0, 1};
    return one;
}

OPERATOR state_t combine(state_t earlier, state_t later)
{
    state_t both = {earlier.first, later.last, earlier.rises + later.rises + (later.first > earlier.last), 1};
    return !earlier.has_any ? later : later.has_any ? both : earlier;
}

OPERATOR out_t finish(state_t state)
{
    return state.rises;
}
