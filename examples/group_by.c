// A group-by sum over a table that is sorted by its key. One call gives each group's key and total, and the
// number of groups. All of them stay on the device until they are asked for.
#include "opencl_example.h"

int main(void)
{
    enum { ROWS = 6 };
    cl_int shops[ROWS] = {3, 3, 8, 20, 20, 20}, group_shops[ROWS];
    cl_float sales[ROWS] = {1.5F, 2, 40, 5, 5, 0.25F}, group_sales[ROWS];
    cl_ulong groups;
    open_queue();

    scanbench_task task = {.size = sizeof task,
                           .primitive = SCANBENCH_REDUCE,
                           .type = SCANBENCH_F32,
                           .out_type = SCANBENCH_F32,
                           .op = SCANBENCH_SUM,
                           .layout = SCANBENCH_KEYS,
                           .max_n = ROWS,
                           .index_bytes = sizeof *shops};
    scanbench_plan *plan;
    check(scanbench_prepare_opencl(queue, &task, &plan));

    // Every row might be a group of its own, so the results have room for that.
    scanbench_arrays table = {.size = sizeof table,
                              .in = new_buffer(sales, sizeof sales),
                              .out = new_buffer(NULL, sizeof group_sales),
                              .n = ROWS,
                              .keys = new_buffer(shops, sizeof shops),
                              .run_keys = new_buffer(NULL, sizeof group_shops),
                              .run_count = new_buffer(NULL, sizeof groups)};
    check(scanbench_apply(plan, &table));

    read_buffer(table.run_count, &groups, sizeof groups);
    read_buffer(table.run_keys, group_shops, groups * sizeof *group_shops);
    read_buffer(table.out, group_sales, groups * sizeof *group_sales);
    for (cl_ulong group = 0; group < groups; group++)
        printf("shop %d: %g\n", group_shops[group], group_sales[group]);
    scanbench_free(plan);
    return 0;
}
