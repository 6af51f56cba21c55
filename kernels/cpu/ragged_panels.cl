// Scan and reduce down the columns of ragged segments, for CPUs, a panel at a time (panel.cl).
//
// The lines are cut into equal parts, and a work-item takes the whole of each segment that ends in its part.
// So nothing is exchanged, but one very long segment has only a core for each of its panels. Traffic: 2n for
// a scan, and n for a reduction.
#include "cpu/panel.cl"

KERNEL walk_segments(INPUT_ARRAYS, ARRAY(out_t, out), BOUNDS_PARAMETERS, ulong inner)
{
    bounds_t bounds = BOUNDS(0);
    ulong skipped = narrow_to_segments(&bounds), across = divide_up(inner, WIDTH);
    inputs_t inputs = SOUGHT_INPUTS;
    SEEK(out);
    ulong part = bounds.n / (GROUP_COUNT / across) + 1, base = GROUP_ID / across * part;
    panel_t panel = {0, 0, GROUP_ID % across * WIDTH};
    panel.width = (uint)min(inner - panel.column, (ulong)WIDTH);
    accumulator_t carries[WIDTH], sums[WIDTH];

    for (segment_t segment = base > 0 ? segment_at(bounds, base) : first_segment(bounds);
         segment.places.end <= base + part && segment.number != NO_SEGMENT;
         segment = next_segment(bounds, segment)) {
        range_t lines = segment.places;
        matrix_t matrix = {bounds, lines.end - lines.begin, inner, 1};
        ulong start = (skipped + (REVERSE ? bounds.n - lines.end : lines.begin)) * inner;
        if (!REDUCES) {
            start_sums(panel, carries);
            go_down(inputs_from(inputs, start), out + start, matrix, panel, carries, sums);
            continue;
        }
        reduce_panel(inputs_from(inputs, start),
                     out + output_of(bounds, segment.number) * inner + panel.column, matrix, panel, sums);
        if (panel.column == 0)
            write_key(bounds, segment.number, lines.end - 1);
    }
}
