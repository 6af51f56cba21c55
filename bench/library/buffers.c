// Finds a call's arrays in the caller's buffers, and refuses those that a kernel must not be given.
#include "library.h"

#include "plan/planning.h"

typedef struct {
    const char *name;
    const void *buffer;
    uint64_t offset, count; // in elements
    unsigned element_bytes, alignment;
    bool is_written;
    place_t located, bound; // as `locate` gives it, and as a kernel takes it
} array_t;

static uint64_t bytes_of(const array_t *array)
{
    return array->count * array->element_bytes;
}

// The field's name, the buffer and its offset.
#define GIVEN(field)                                \
    {                                               \
#field, given->field, given->field##_offset \
    }

static void find_arrays(const scanbench_plan *plan, const problem_t *problem, const scanbench_arrays *given,
                        array_t arrays[ROLE_COUNT])
{
    const struct {
        const char *name;
        const void *buffer;
        uint64_t offset;
    } fields[ROLE_COUNT] = {[ROLE_INPUT] = GIVEN(in),
                            [ROLE_OUTPUT] = GIVEN(out),
                            [ROLE_OFFSETS] = GIVEN(offsets),
                            [ROLE_GATES] = GIVEN(gates),
                            [ROLE_KEYS] = GIVEN(keys),
                            [ROLE_RUN_KEYS] = GIVEN(run_keys),
                            [ROLE_RUN_COUNT] = GIVEN(run_count),
                            [ROLE_INITIAL] = GIVEN(initial),
                            [ROLE_TOTAL] = GIVEN(total)};
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        operand_t operand = operand_of(problem, role);
        bool is_state = plan->own.state_bytes && (role == ROLE_INITIAL || role == ROLE_TOTAL);
        unsigned bytes = is_state ? plan->own.state_bytes : operand.type ? operand.type->bytes : 1;
        arrays[role] = (array_t){fields[role].name,
                                 fields[role].buffer,
                                 fields[role].offset,
                                 operand.room / bytes,
                                 bytes,
                                 is_state ? plan->own.state_alignment : bytes,
                                 .is_written = operand.is_written};
    }
}

static status_t locate(const scanbench_plan *plan, array_t *array, fault_t *fault)
{
    const executor_t *executor = &plan->executor;
    array->bound = (place_t){plan->spare, 0}; // a kernel takes a buffer even where it touches none
    if (array->count == 0)
        return STATUS_OK;
    if (!array->buffer)
        return FAIL(fault, STATUS_USAGE, "it is NULL");
    if (array->offset > MAX_ELEMENTS)
        return FAIL(fault, STATUS_USAGE, "the limit on its offset is 2^46");
    array->bound = (place_t){(buffer_t *)array->buffer, array->offset * array->element_bytes};
    TRY(executor->backend->locate(executor->device, array->bound, bytes_of(array), array->is_written,
                                  &array->located, fault));
    if (array->located.buffer)
        return STATUS_OK;

    // Kernels count packs from the start of a buffer, so an address becomes an offset from a boundary.
    uint64_t past = (uintptr_t)array->buffer % PACK_BYTES;
    if (past % array->alignment != 0)
        return FAIL(fault, STATUS_USAGE, "it is not aligned to %u bytes, as its elements must be",
                    array->alignment);
    array->bound = (place_t){(buffer_t *)((const char *)array->buffer - past), array->bound.offset + past};
    return STATUS_OK;
}

static bool overlap(const array_t *a, const array_t *b)
{
    return a->count && b->count && a->located.buffer == b->located.buffer &&
           a->located.offset < b->located.offset + bytes_of(b) &&
           b->located.offset < a->located.offset + bytes_of(a);
}

static status_t find_in_place(const array_t *in, const array_t *out, case_t *c, fault_t *fault)
{
    c->in_place = overlap(in, out) && in->located.offset == out->located.offset;
    if (!overlap(in, out))
        return STATUS_OK;
    if (!c->in_place)
        return FAIL(fault, STATUS_USAGE, "in and out overlap, but do not start at the same place");
    if (c->problem.layout.pitch != c->problem.layout.row)
        return FAIL(fault, STATUS_USAGE, "in and out overlap, but only one of them has gaps");
    if (c->problem.primitive == REDUCE && !is_flat(&c->problem))
        return FAIL(fault, STATUS_USAGE,
                    "in and out overlap, and only a flat reduction from the start works in place");
    if (c->problem.primitive != REDUCE && in->element_bytes != out->element_bytes)
        return FAIL(fault, STATUS_USAGE, "in and out overlap, and a scan in place needs types of one width");
    return STATUS_OK;
}

// The input and the output have been looked at. The initial value is set aside before anything is written.
static status_t check_overlaps(const array_t arrays[ROLE_COUNT], fault_t *fault)
{
    for (const array_t *written = arrays + ROLE_COUNT; written-- > arrays;) {
        for (const array_t *other = arrays; written->is_written && other < arrays + ROLE_COUNT; other++) {
            bool may_overlap = other == written || other == &arrays[ROLE_INITIAL] ||
                               (written == &arrays[ROLE_OUTPUT] && other == &arrays[ROLE_INPUT]);
            if (!may_overlap && overlap(written, other))
                return FAIL(fault, STATUS_USAGE, "%s and %s overlap", written->name, other->name);
        }
    }
    return STATUS_OK;
}

static uint64_t first_element(const array_t *array)
{
    return array->bound.offset / array->element_bytes;
}

status_t bind_buffers(const scanbench_plan *plan, const scanbench_arrays *given, call_t *call, fault_t *fault)
{
    case_t *c = &call->c;
    const problem_t *problem = &c->problem;
    array_t arrays[ROLE_COUNT];
    find_arrays(plan, problem, given, arrays);
    array_t *in = &arrays[ROLE_INPUT], *out = &arrays[ROLE_OUTPUT], *gates = &arrays[ROLE_GATES];
    for (array_t *array = arrays; array < arrays + ROLE_COUNT; array++) {
        status_t status = locate(plan, array, fault);
        bool has_width =
            array == &arrays[ROLE_OFFSETS] || array == &arrays[ROLE_KEYS] || array == &arrays[ROLE_RUN_KEYS];
        if (status != STATUS_OK && has_width && array->buffer)
            return FAIL(fault, status, "%s: %s; the task's index_bytes gives each %u bytes", array->name,
                        fault->message, array->element_bytes);
        if (status != STATUS_OK)
            return FAIL(fault, status, "%s: %s", array->name, fault->message);
    }
    TRY(find_in_place(in, out, c, fault));
    TRY(check_overlaps(arrays, fault));
    if (c->in_place && in->bound.buffer != out->bound.buffer && problem->primitive != REDUCE)
        in->bound = out->bound; // two sub-buffers, which a kernel must be able to tell are one

    c->offset = first_element(in);
    c->is_skewed = (problem->primitive != REDUCE && are_skewed(problem, c->offset, first_element(out))) ||
                   (gates->count > 0 && are_skewed(problem, c->offset, first_element(gates)));
    for (role_t role = 0; role < ROLE_COUNT; role++)
        call->binding.operands[role] = (region_t){arrays[role].bound, bytes_of(&arrays[role])};
    call->overwrites_initial =
        overlap(&arrays[ROLE_INITIAL], &arrays[ROLE_TOTAL]) || overlap(&arrays[ROLE_INITIAL], out);
    return STATUS_OK;
}
