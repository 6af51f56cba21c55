// A panel is up to WIDTH columns of one slab. A work-group is one work-item, which goes down it a run of
// lines at a time.
#include "cpu/few_columns.cl"

// A scan adds a run at a time, and outputs the total followed by the run so far. The run starts from what the
// total lacks. Its last output is then the next total, and a float sum does not fall from run to run.
FUNCTION draft_t start_run(accumulator_t sum)
{
#if FLOAT_SUM
    return 0 - sum.excess;
#else
    return start_draft();
#endif
}

FUNCTION void end_run(accumulator_t *sum, state_t run)
{
    state_t total = combine(sum->total, run);
#if FLOAT_SUM // which is exact only from the larger of the two (Dekker, 1971)
    state_t excess = fabs(sum->total) >= fabs(run) ? (total - sum->total) - run : (total - run) - sum->total;
    sum->excess = isfinite(total) ? excess : 0;
#endif
    sum->total = total;
}

FUNCTION void start_sums(panel_t panel, accumulator_t *sums)
{
    for (uint i = 0; i < panel.width; i++)
        sums[i] = accumulator_of(identity());
}

FUNCTION state_t column_total(inputs_t in, matrix_t matrix, panel_t panel, uint column, ulong top, uint lines)
{
    ulong index = MIRROR(top, matrix.length);
    return run_total(inputs_from(in, stored_place(matrix.bounds, place_of(matrix, panel, index)) + column),
                     DIRECTION * (long)stored_place(matrix.bounds, matrix.inner), lines, (long)index,
                     DIRECTION);
}

// A wide scan with a cheap operator waits for memory, which is fastest when it is written in order.
FUNCTION bool suits_several_lines(panel_t panel, bool scans)
{
#if HAS_VECTOR_FORM && STATE_BYTES == VALUE_BYTES && IN_BYTES >= 4 && !FLOAT_SUM
    return !scans || panel.width < 64;
#else
    return true;
#endif
}

// A few columns fill no vector. Where the order does not matter, several lines count as one wide line, whose
// halves are folded together afterwards.
#if COMMUTATIVE && (HAS_VECTOR_FORM || OP_ARGMIN || OP_ARGMAX) && !PITCHED && (REDUCES || !FLOAT_SUM)
// Takes `count` wide lines into `sums`. Each is `joined` lines, and the first of those is `line`.
FUNCTION void total_wide_lines(inputs_t in, matrix_t matrix, panel_t panel, ulong line, uint count,
                               uint joined, accumulator_t *sums)
{
    ulong first = REVERSE ? matrix.length - line - count * joined : line; // in memory
    inputs_t part = inputs_from(in, place_of(matrix, panel, first));
    panel_t wide = {0, 0, 0, joined * panel.width};
    matrix_t lines = {matrix.bounds, count, wide.width, 1};
    run_t run;
    FOR_EACH_LANE (i, wide.width)
        set_drafts(&run.running, i, identity());
    for (uint next = 0; next < count; next += LINES_AT_ONCE) {
        prefetch_short_lines(part, lines, wide, next);
        total_lines(part, lines, wide, next, LINES_AT_ONCE, &run);
    }
#if OP_ARGMIN || OP_ARGMAX // whose indices count wide lines so far. Only a division of floats is vectorized.
    FOR_EACH_LANE (i, wide.width) {
        state_t best = drafts_at(&run.running, i);
        ulong index = first + index_of(best) * joined + (uint)((i + 0.5f) / panel.width);
        set_drafts(&run.running, i, ranked_at(best.rank, index));
    }
#endif
    for (uint width = wide.width / 2; width >= panel.width; width /= 2) {
        FOR_EACH_LANE (i, width)
            set_drafts(&run.running, i,
                       combine(drafts_at(&run.running, i), drafts_at(&run.running, width + i)));
    }
    for (uint i = 0; i < panel.width; i++)
        accumulate(&sums[i], drafts_at(&run.running, i));
}

// A costly state also pays much for the columns that are left over from whole vectors.
FUNCTION bool joins_lines(matrix_t matrix)
{
    bool is_narrow =
        STATE_BYTES > VALUE_BYTES ? matrix.inner < 32 && matrix.inner != 16 : matrix.inner * IN_BYTES < 48;
    return is_narrow && matrix.length >= 8 * LINES_AT_ONCE;
}

// Takes most of the lines [line, end) of a narrow matrix into `sums`, and returns the next.
FUNCTION ulong total_narrow_lines(inputs_t in, matrix_t matrix, panel_t panel, ulong line, ulong end,
                                  accumulator_t *sums)
{
    for (uint joined = matrix.inner < 4 ? 32 : 16; joins_lines(matrix) && joined >= 8;) {
        uint count = (uint)min((end - line) / joined, (ulong)ITEMS) / LINES_AT_ONCE * LINES_AT_ONCE;
        if (count == 0 || joined * matrix.inner > WIDTH) {
            joined /= 2;
            continue;
        }
        total_wide_lines(in, matrix, panel, line, count, joined, sums);
        line += count * joined;
    }
    return line;
}
#else
#define joins_lines(matrix) false
#define total_narrow_lines(in, matrix, panel, line, end, sums) (line)
#endif

// Totals the panel's block, ITEMS lines at a time so that a float sum's error stays small. With `carries`, it
// scans it, and then the last of those runs needs no total.
FUNCTION void go_down(inputs_t in, GLOBAL out_t *out, matrix_t matrix, panel_t panel, accumulator_t *carries,
                      accumulator_t *sums)
{
    ulong share = divide_up(matrix.length, matrix.blocks),
          end = min(matrix.length, (panel.block + 1) * share);
    start_sums(panel, sums);
    ulong line = min(end, panel.block * share);
    if (!carries)
        line = total_narrow_lines(in, matrix, panel, line, end, sums);
    while (line < end) {
        run_t run;
        ulong top = line, stop = min(end, line + ITEMS);
        bool totals = !carries || (!FLOAT_SUM && stop < end);
        FOR_EACH_LANE (i, panel.width)
            set_drafts(&run.running, i, start_run(sums[i]));
        FOR_EACH_LANE (i, carries && top == 0 ? panel.width : 0)
            set_kepts(&run.scanned, i, KEPT(identity()));
        FOR_EACH_LANE (i, carries && top > 0 ? panel.width : 0)
            set_kepts(&run.scanned, i, KEPT(combine(carries[i].total, sums[i].total)));
        if (carries || FLOAT_SUM) // whose totals must have the bits of its scan
            line = scan_few_columns(in, out, matrix, panel, line, stop, carries, sums, &run);
        for (; suits_several_lines(panel, carries) && line + LINES_AT_ONCE <= stop; line += LINES_AT_ONCE) {
            prefetch_short_lines(in, matrix, panel, line);
            if (totals)
                total_lines(in, matrix, panel, line, LINES_AT_ONCE, &run);
            if (carries)
                scan_lines(in, out, matrix, panel, line, LINES_AT_ONCE, carries, sums, &run);
        }
        for (; line < stop; line++) {
            if (totals)
                total_lines(in, matrix, panel, line, 1, &run);
            if (carries)
                scan_lines(in, out, matrix, panel, line, 1, carries, sums, &run);
        }
        for (uint i = 0; i < panel.width && (!carries || stop < end); i++) {
            if (is_sound(drafts_at(&run.running, i))) {
                end_run(&sums[i], state_of_draft(drafts_at(&run.running, i)));
            } else if (carries) { // the input may be overwritten by now, so the scan goes on from where it is
                carries[i] = accumulator_of(RESUMED(kepts_at(&run.scanned, i)));
                sums[i] = accumulator_of(identity());
            } else {
                end_run(&sums[i], column_total(in, matrix, panel, i, top, (uint)(line - top)));
            }
        }
    }
}

// Segments of one run go straight from their drafts to their outputs, a vector at a time. A draft's value is
// the plain loop's, whether or not its gain is sound.
FUNCTION void reduce_panel(inputs_t in, GLOBAL out_t *out, matrix_t matrix, panel_t panel,
                           accumulator_t *sums)
{
    if (matrix.length > ITEMS || joins_lines(matrix)) {
        go_down(in, 0, matrix, panel, 0, sums);
        for (uint i = 0; i < panel.width; i++)
            out[i] = finish(sums[i].total);
        return;
    }
    run_t run;
    FOR_EACH_LANE (i, panel.width)
        set_drafts(&run.running, i, start_draft());
    ulong line = 0;
    for (; line + LINES_AT_ONCE <= matrix.length; line += LINES_AT_ONCE) {
        prefetch_short_lines(in, matrix, panel, line);
        total_lines(in, matrix, panel, line, LINES_AT_ONCE, &run);
    }
    for (; line < matrix.length; line++)
        total_lines(in, matrix, panel, line, 1, &run);
    FOR_EACH_LANE (i, panel.width)
        out[i] = finish(RESUMED(KEPT(drafts_at(&run.running, i))));
}
