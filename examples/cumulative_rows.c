// Turns each row of a 200 x 1000 matrix of probabilities into cumulative ones, in place and in one call. Each
// row's median is then where it first reaches a half.
#include "opencl_example.h"

enum { ROWS = 200, COLUMNS = 1000 };
static cl_float matrix[ROWS][COLUMNS];

int main(void)
{
    for (int row = 0; row < ROWS; row++) // each is even over 512 columns, from its own number on
        for (int column = row; column < row + 512; column++)
            matrix[row][column] = 1.0F / 512;
    open_queue();
    cl_mem buffer = new_buffer(matrix, sizeof matrix);

    scanbench_task task = {.size = sizeof task,
                           .primitive = SCANBENCH_SCAN_INCLUSIVE,
                           .type = SCANBENCH_F32,
                           .out_type = SCANBENCH_F32,
                           .op = SCANBENCH_SUM,
                           .layout = SCANBENCH_AXIS,
                           .max_n = sizeof matrix / sizeof(cl_float),
                           .inner = 1};
    scanbench_arrays arrays = {
        .size = sizeof arrays, .in = buffer, .out = buffer, .n = task.max_n, .length = COLUMNS, .inner = 1};
    scanbench_plan *plan;
    check(scanbench_prepare_opencl(queue, &task, &plan));
    check(scanbench_apply(plan, &arrays));
    read_buffer(buffer, matrix, sizeof matrix);
    scanbench_free(plan);

    for (int row = 0; row < ROWS; row += ROWS - 1) {
        int median = 0;
        while (median < COLUMNS && matrix[row][median] < 0.5F)
            median++;
        printf("row %d: median %d, sum %g\n", row, median, matrix[row][COLUMNS - 1]);
    }
    return 0;
}
