// A sparse matrix in CSR form. An exclusive scan of the rows' lengths, with its total just past its end,
// gives the row pointers. Those then serve as the offsets of a reduction, which sums each row.
#include "opencl_example.h"

int main(void)
{
    enum { ROWS = 4, NONZEROS = 6 };
    cl_int row_lengths[ROWS] = {2, 0, 3, 1};
    cl_float nonzeros[NONZEROS] = {1, 2, 10, 20, 30, 0.5F}, row_sums[ROWS];
    cl_int row_pointers[ROWS + 1]; // of 32 bits, as SciPy's and cuSPARSE's usually are
    open_queue();
    cl_mem lengths = new_buffer(row_lengths, sizeof row_lengths),
           pointers = new_buffer(NULL, sizeof row_pointers);
    cl_mem values = new_buffer(nonzeros, sizeof nonzeros), sums = new_buffer(NULL, sizeof row_sums);

    scanbench_task point = {.size = sizeof point,
                            .primitive = SCANBENCH_SCAN_EXCLUSIVE,
                            .type = SCANBENCH_I32,
                            .out_type = SCANBENCH_I32,
                            .op = SCANBENCH_SUM,
                            .max_n = ROWS};
    scanbench_task add = {.size = sizeof add,
                          .primitive = SCANBENCH_REDUCE,
                          .type = SCANBENCH_F32,
                          .out_type = SCANBENCH_F32,
                          .op = SCANBENCH_SUM,
                          .layout = SCANBENCH_OFFSETS,
                          .max_n = NONZEROS,
                          .index_bytes = sizeof *row_pointers};
    scanbench_plan *pointing, *adding;
    check(scanbench_prepare_opencl(queue, &point, &pointing));
    check(scanbench_prepare_opencl(queue, &add, &adding));

    scanbench_arrays counts = {.size = sizeof counts,
                               .in = lengths,
                               .out = pointers,
                               .n = ROWS,
                               .total = pointers,
                               .total_offset = ROWS};
    scanbench_arrays matrix = {.size = sizeof matrix,
                               .in = values,
                               .out = sums,
                               .n = NONZEROS,
                               .segments = ROWS,
                               .offsets = pointers};
    check(scanbench_apply(pointing, &counts));
    check(scanbench_apply(adding, &matrix));

    read_buffer(pointers, row_pointers, sizeof row_pointers);
    read_buffer(sums, row_sums, sizeof row_sums);
    for (int row = 0; row < ROWS; row++)
        printf("%d..%d: %g\n", row_pointers[row], row_pointers[row + 1], row_sums[row]);
    scanbench_free(pointing);
    scanbench_free(adding);
    return 0;
}
