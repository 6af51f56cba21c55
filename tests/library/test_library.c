// libscanbench on each device, through its functions for a problem of one size.
#include "library_user.h"
#include "problem/reference.h"

#include <dlfcn.h>
#include <pthread.h>

static scanbench_status make_library_plan(const user_t *user, scanbench_problem problem,
                                          scanbench_plan **plan)
{
    return facts.backend == BACKEND_CUDA ? scanbench_plan_cuda(user->queue, &problem, plan)
                                         : scanbench_plan_opencl(user->queue, &problem, plan);
}

typedef struct {
    scanbench_problem problem;
    unsigned runs; // each with new data
    user_t user;
    void *other_stream; // for the plan, in place of the user's own
    scanbench_plan *plan;
    buffer_t *in, *out;
    dataset_t input;
    uint8_t *output;
    status_t status;
    fault_t why;
} job_t;

enum { MARGIN = 64, UNTOUCHED = 0x5a, BURST = 4 };

static status_t check_one_run(job_t *job, uint64_t seed, uint64_t count, uint64_t out_bytes)
{
    const backend_t *backend = job->user.backend;
    device_t *device = job->user.device;
    const scanbench_problem *problem = &job->problem;
    const type_t *type = job->input.type;
    const op_t *op = ops[problem->op];
    fault_t *why = &job->why;
    TRY(dataset_generate(&job->input,
                         &generators[is_inexact(type, op) ? GENERATOR_SMALL_INTEGERS : GENERATOR_RANDOM], op,
                         seed, why));
    TRY(backend->fill(device, (place_t){job->out, 0}, UNTOUCHED, out_bytes, why));
    if (problem->n > 0)
        TRY(backend->write(device, (place_t){job->in, problem->in_offset * type->bytes}, job->input.values,
                           problem->n * type->bytes, why));
    TRY(backend->finish(device, why));
    for (int i = 0; i < (problem->in_place ? 1 : BURST); i++)
        if (scanbench_enqueue(job->plan, problem->n ? job->in : NULL, job->out) != SCANBENCH_OK)
            return FAIL(why, STATUS_FAILED, "%s", scanbench_error());
    if (job->other_stream) { // which the user's read would not wait for
        scanbench_free(job->plan);
        job->plan = NULL;
    }
    TRY(backend->read(device, (place_t){job->out, 0}, job->output, out_bytes, why));

    uint64_t first = problem->out_offset * type->bytes;
    for (uint64_t i = 0; i < first + MARGIN; i++)
        if (job->output[i < first ? i : out_bytes - 1 - (i - first)] != UNTOUCHED)
            return FAIL(why, STATUS_WRONG, "wrote outside the output");
    comparison_t comparison = {0};
    reference_t *reference = reference_create(&job->input, op);
    reference_compare(reference, (primitive_t)problem->primitive, (tolerance_t){0}, 0, count,
                      job->output + first, &comparison);
    reference_free(reference);
    return comparison_verdict(&comparison, type, why);
}

static status_t check_job(job_t *job)
{
    const scanbench_problem *problem = &job->problem;
    user_t *user = &job->user;
    job->input = (dataset_t){&types[problem->type], problem->n, NULL};
    uint64_t size = job->input.type->bytes, count = problem->primitive == SCANBENCH_REDUCE ? 1 : problem->n;
    uint64_t out_bytes =
        (problem->out_offset + max_u64(count, problem->in_place ? problem->n : 0)) * size + MARGIN;
    job->output = allocate_array(out_bytes);
    TRY(open_user(user, &job->why));
    TRY(user->backend->allocate(user->device, out_bytes, &job->out, &job->why));
    job->in = job->out;
    if (!problem->in_place)
        TRY(user->backend->allocate(user->device, (problem->in_offset + problem->n) * size + 1, &job->in,
                                    &job->why));
    user->queue = job->other_stream ? job->other_stream : user->queue;
    if (make_library_plan(user, *problem, &job->plan) != SCANBENCH_OK)
        return FAIL(&job->why, STATUS_FAILED, "%s", scanbench_error());
    for (unsigned run = 0; run < job->runs; run++)
        TRY(check_one_run(job, run, count, out_bytes));

    scanbench_free(job->plan);
    if (job->in != job->out)
        user->backend->release(user->device, job->in);
    user->backend->release(user->device, job->out);
    user->backend->close(user->device);
    return STATUS_OK;
}

static void *run_job(void *context)
{
    job_t *job = context;
    job->status = check_job(job);
    dataset_free(&job->input);
    free(job->output);
    return NULL;
}

static void assert_right(const scanbench_problem *problems, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        job_t job = {problems[i], .runs = problems[i].n >> 32 ? 1 : 2};
        run_job(&job);
        if (job.status != STATUS_OK)
            fail_msg("problem %zu: %s", i, job.why.message);
    }
}

static void any_size_and_offset_is_right(void **state)
{
    (void)state;
    uint64_t large = facts.is_gpu ? (1 << 25) + 5 : (1 << 20) + 5;
    const scanbench_problem problems[] = {
        {SCANBENCH_REDUCE, SCANBENCH_F32, SCANBENCH_MIN, 0, 7, 3, 0},
        {SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U32, SCANBENCH_SUM, 0, 0, 0, 0},
        {SCANBENCH_REDUCE, SCANBENCH_U16, SCANBENCH_SUM, large, 5, 5, 1},
        {SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_F32, SCANBENCH_SUM, large, 3, 3, 1},
        {SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U64, SCANBENCH_AFFINE, large, 0, 1, 0},
        {SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U8, SCANBENCH_SUM, 70001, 15, 2, 0},
        {SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_F64, SCANBENCH_MAX, 1, 1, 0, 0},
    };
    const scanbench_problem more[] = {
        {SCANBENCH_REDUCE, SCANBENCH_I64, SCANBENCH_MAX, large, 1, 2, 0},
        {SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_I32, SCANBENCH_SUM, large, 1, 5, 0},
        {SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_U32, SCANBENCH_SUM, large, 3, 0, 0},
        {SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_I32, SCANBENCH_PRODUCT, 70001, 0, 0, 0},
    };
    assert_right(problems, COUNT_OF(problems));
    if (facts.is_gpu || is_thorough())
        assert_right(more, COUNT_OF(more));
}

static void more_than_32_bits_of_elements_are_right(void **state)
{
    (void)state;
    uint64_t n = (UINT64_C(1) << 32) + 3;
    const scanbench_problem problems[] = {{SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U8, SCANBENCH_SUM, n, 1, 1, 1},
                                          {SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_U8, SCANBENCH_SUM, n, 1, 2, 0},
                                          {SCANBENCH_REDUCE, SCANBENCH_U8, SCANBENCH_SUM, n, 1, 0, 0}};
    if (facts.max_buffer_bytes < 2 * n)
        skip();
    assert_right(problems, COUNT_OF(problems));
}

static void two_threads_run_two_plans_at_once(void **state)
{
    (void)state;
    uint64_t n = facts.is_gpu ? 1 << 25 : 1 << 20;
    job_t jobs[] = {{{SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U32, SCANBENCH_SUM, .n = n}, .runs = 20},
                    {{SCANBENCH_SCAN_EXCLUSIVE, SCANBENCH_I32, SCANBENCH_SUM, .n = n + 1}, .runs = 20}};
    pthread_t threads[COUNT_OF(jobs)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_job, &jobs[i]), 0);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        if (jobs[i].status != STATUS_OK)
            fail_msg("%s", jobs[i].why.message);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    user_t user;
    buffer_t *small = NULL, *large = NULL;
    scanbench_plan *plan = NULL;
    scanbench_problem problem = {SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U32, SCANBENCH_SUM, .n = 100};
    assert_ok(open_user(&user, &fault));
    assert_refused(scanbench_plan_opencl(NULL, &problem, &plan), "not a valid cl_command_queue");
    assert_refused(scanbench_plan_cuda(NULL, NULL, &plan), "NULL");
    assert_refused(make_library_plan(&user, (scanbench_problem){.type = 12}, &plan), "none of those");
    assert_refused(make_library_plan(&user, (scanbench_problem){.op = SCANBENCH_AFFINE}, &plan), "u64 only");
    assert_refused(make_library_plan(&user, (scanbench_problem){.in_offset = 1, .in_place = 1}, &plan),
                   "equal");
    assert_refused(scanbench_enqueue(plan, NULL, NULL), "the plan is NULL");

    assert_ok(user.backend->allocate(user.device, 399, &small, &fault));
    assert_ok(user.backend->allocate(user.device, 404, &large, &fault));
    assert_int_equal(make_library_plan(&user, problem, &plan), SCANBENCH_OK);
    assert_refused(scanbench_enqueue(plan, NULL, large), "in: it is NULL");
    assert_refused(scanbench_enqueue(plan, large, small), "out: it has 399 bytes");
    if (facts.backend == BACKEND_CUDA)
        assert_refused(scanbench_enqueue(plan, (char *)large + 2, small), "in: it is not aligned");
    scanbench_free(plan);
    user.backend->release(user.device, small);
    user.backend->release(user.device, large);
    user.backend->close(user.device);
}

static void the_default_stream_serves(void **state)
{
    (void)state;
    if (facts.backend != BACKEND_CUDA)
        skip();
    user_t user;
    buffer_t *buffer = NULL;
    uint32_t values[] = {3, 1, 4};
    scanbench_problem problem = {SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U32, SCANBENCH_SUM, .n = 3,
                                 .in_place = 1};
    scanbench_plan *plan = NULL;
    assert_ok(open_user(&user, &fault));
    assert_ok(user.backend->allocate(user.device, sizeof values, &buffer, &fault));
    assert_ok(user.backend->write(user.device, (place_t){buffer, 0}, values, sizeof values, &fault));
    assert_int_equal(scanbench_plan_cuda(NULL, &problem, &plan), SCANBENCH_OK);
    assert_int_equal(scanbench_enqueue(plan, buffer, buffer), SCANBENCH_OK);
    scanbench_free(plan);
    assert_ok(user.backend->read(user.device, (place_t){buffer, 0}, values, sizeof values, &fault));
    assert_int_equal(values[2], 8);
    user.backend->release(user.device, buffer);
    user.backend->close(user.device);
}

// A green context is held to a part of the card, but reports all of its multiprocessors.
static void a_part_of_the_card_serves(void **state)
{
    (void)state;
    if (facts.backend != BACKEND_CUDA)
        skip();
    int (*get_resource)(int card, void *all, int kind) = NULL;
    int (*split)(void *parts, unsigned *count, const void *all, void *rest, unsigned flags, unsigned least) =
        NULL;
    int (*describe)(void **description, void *parts, unsigned count) = NULL;
    int (*create)(void **context, void *description, int card, unsigned flags) = NULL;
    int (*create_stream)(void **stream, void *context, unsigned flags, int priority) = NULL;
    const symbol_t symbols[] = {
        {"cuDeviceGetDevResource", &get_resource},  {"cuDevSmResourceSplitByCount", &split},
        {"cuDevResourceGenerateDesc", &describe},   {"cuGreenCtxCreate", &create},
        {"cuGreenCtxStreamCreate", &create_stream}, {NULL, NULL}};
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *description = NULL, *context = NULL;
    for (const symbol_t *symbol = symbols; symbol->name; symbol++)
        if (facts.nvidia_arch < 90 || !load_symbol(driver, symbol->name, symbol->function_pointer))
            skip(); // they came with CUDA 12.4, and only Hopper's design has a group on each multiprocessor

    job_t job = {{SCANBENCH_SCAN_INCLUSIVE, SCANBENCH_U8, SCANBENCH_SUM, .n = 1 << 28}, .runs = 1};
    uint64_t all[128] = {0}, part[128] = {0}; // room for a CUdevResource
    user_t holder;
    assert_ok(open_user(&holder, &fault));
    assert_int_equal(get_resource((int)facts.index, all, 1), 0);
    assert_int_equal(split(part, &(unsigned){1}, all, NULL, 0, 16), 0);
    assert_int_equal(describe(&description, part, 1), 0);
    assert_int_equal(create(&context, description, (int)facts.index, 1), 0);
    assert_int_equal(create_stream(&job.other_stream, context, 1, 0), 0);
    run_job(&job);
    if (job.status != STATUS_OK)
        fail_msg("%s", job.why.message);
    holder.backend->close(holder.device);
}

int main(int argc, char **argv)
{
    (void)argv;
    const struct CMUnitTest usual[] = {
        cmocka_unit_test(any_size_and_offset_is_right), cmocka_unit_test(two_threads_run_two_plans_at_once),
        cmocka_unit_test(mistakes_are_named), cmocka_unit_test(a_part_of_the_card_serves),
        cmocka_unit_test(the_default_stream_serves)};
    const struct CMUnitTest large[] = {cmocka_unit_test(more_than_32_bits_of_elements_are_right)};
    return argc > 1 ? run_as_user(large, COUNT_OF(large), NULL) : run_as_user(usual, COUNT_OF(usual), NULL);
}
