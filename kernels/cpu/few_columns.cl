// Scans down columns that are too few to fill a vector. A vector takes 16 elements as they lie in memory, so
// lane i has line i / columns, and each level of Sklansky's scan (field.cl) moves whole lines.
#include "cpu/lines.cl"

#if HAS_VECTOR_FORM && HAS_CPU_BUILTINS && !REDUCES && !PITCHED
#include "cpu/field_memory.cl"

#define FIELDS WORDS_IN(state_t)
#define LANE_INDEX convert_uint16(LANE_NUMBERS)

// A state for each lane, with a vector for each of its fields.
typedef struct {
    field_t field[FIELDS];
} states_t;

typedef union {
    state_t state;
    VALUE_TYPE field[FIELDS];
} fields_t;

FUNCTION state_t state_at(const states_t *lanes, uint i)
{
    fields_t one;
    FOR_EACH (k, FIELDS)
        one.field[k] = lanes->field[k][i];
    return one.state;
}

FUNCTION void set_state(states_t *lanes, uint i, state_t state)
{
    fields_t one = {state};
    FOR_EACH (k, FIELDS)
        lanes->field[k][i] = one.field[k];
}

FUNCTION states_t in_every_lane(state_t state)
{
    fields_t one = {state};
    states_t all;
    FOR_EACH (k, FIELDS)
        all.field[k] = one.field[k];
    return all;
}

#if OP_LOGADDEXP // whose fields are the top and the scaled sum
#include "cpu/logaddexp.cl"

FUNCTION states_t combine_lanes(states_t earlier, states_t later)
{
    field_t from = earlier.field[0], to = later.field[0], scale = from == to ? 1 : exp_of_distance(to - from);
    states_t both = {{HIGHER(from, to), (to > from ? earlier.field[1] : later.field[1]) * scale +
                                            (to > from ? later.field[1] : earlier.field[1])}};
    return both;
}

#define FINISH_LANES(states) ((states).field[0] + log_of_field((states).field[1]))
#else
FUNCTION states_t combine_lanes(states_t earlier, states_t later)
{
    states_t both = {{QUICK_COMBINE(earlier.field[0], later.field[0])}};
    return both;
}

#define FINISH_LANES(states) (states).field[0]
#endif

// A lane whose source is 16 or more keeps what `others` has. A runtime's own shuffle may not be inlined.
FUNCTION states_t move_lanes(states_t own, uint16 sources, states_t others)
{
    FOR_EACH (k, FIELDS)
        FOR_EACH (i, 16)
            others.field[k][i] = sources[i] < 16 ? own.field[k][sources[i] % 16] : others.field[k][i];
    return others;
}

FUNCTION states_t scan_lanes(states_t own, uint columns)
{
    FOR_EACH (level, LEVELS) {
        uint part = columns << level;
        uint16 lower =
            LANE_INDEX / part % 2 == 1 ? LANE_INDEX / part * part - columns + LANE_INDEX % columns : 16;
        if (part < 16)
            own = combine_lanes(move_lanes(own, lower, in_every_lane(identity())), own);
    }
    return own;
}

// What go_down keeps for each column. Only a float sum holds `carry` and `sum` apart.
typedef struct {
    states_t running, scanned, carry, sum;
} columns_t;

// Gives each lane the state of its column, from the line in lanes [first, first + columns).
FUNCTION void repeat_line(columns_t *run, uint first, uint columns)
{
    uint16 sources = first + LANE_INDEX % columns;
    run->running = move_lanes(run->running, sources, run->running);
    run->scanned = move_lanes(run->scanned, sources, run->scanned);
    run->carry = move_lanes(run->carry, sources, run->carry);
    run->sum = move_lanes(run->sum, sources, run->sum);
}

FUNCTION columns_t scan_columns(inputs_t in, GLOBAL out_t *out, uint lines, uint columns, bool stores,
                                columns_t run)
{
    repeat_line(&run, 0, columns);
    for (uint place = 0; place < lines * columns; place += 16) {
        states_t own = in_every_lane(lift(0, 0)), before = run.scanned;
        own.field[0] = load_field(in.values, place, PREFETCH_BYTES);
        own = SKIPS_NANS ? combine_lanes(in_every_lane(identity()), own) : own;
        run.running = combine_lanes(run.running, scan_lanes(own, columns));
        if (stores) {
            run.scanned =
                combine_lanes(run.carry, FLOAT_SUM ? combine_lanes(run.sum, run.running) : run.running);
            own = INCLUSIVE ? run.scanned : move_lanes(run.scanned, LANE_INDEX - columns, before);
            store_field(out, place, FINISH_LANES(own), false);
        }
        repeat_line(&run, 16 - columns, columns); // a vector need not end where a line does
    }
    return run;
}

// Takes most of a whole run, lines [line, end), and returns the next. Without `carries` it only totals them.
FUNCTION ulong scan_few_columns(inputs_t in, GLOBAL out_t *out, matrix_t matrix, panel_t panel, ulong line,
                                ulong end, const accumulator_t *carries, const accumulator_t *sums,
                                run_t *run)
{
    uint columns = panel.width, lines = (uint)(end - line) / 16 * 16;
    if (columns < 2 || columns > 8 || columns < matrix.inner || lines < 32) // fewer do not pay
        return line;
    columns_t few = {0};
    for (uint i = 0; i < columns; i++) {
        uint column = MIRROR(i, columns);
        set_state(&few.running, i, drafts_at(&run->running, column));
        if (carries) {
            set_state(&few.scanned, i, kepts_at(&run->scanned, column));
            set_state(&few.carry, i, FLOAT_SUM ? carries[column].total : kepts_at(&run->scanned, column));
            set_state(&few.sum, i, sums[column].total);
        }
    }
    ulong first = place_of(matrix, panel, MIRROR(line, matrix.length)) + MIRROR(0, columns);
    // A shuffle is fast only if its lanes are known when it is compiled.
#define SCAN_IF(known)    \
    if (columns == known) \
    few = scan_columns(inputs_from(in, first), out + first, lines, known, carries, few)
    SCAN_IF(2);
    SCAN_IF(3);
    SCAN_IF(4);
    SCAN_IF(5);
    SCAN_IF(6);
    SCAN_IF(7);
    SCAN_IF(8);
    for (uint i = 0; i < columns; i++) {
        set_drafts(&run->running, MIRROR(i, columns), state_at(&few.running, i));
        set_kepts(&run->scanned, MIRROR(i, columns), state_at(&few.scanned, i));
    }
    return line + lines;
}
#else
#define scan_few_columns(in, out, matrix, panel, line, end, carries, sums, run) (line)
#endif
