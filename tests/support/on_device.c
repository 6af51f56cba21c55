#include "on_device.h"

#include "cli/cli.h"
#include <inttypes.h>

enum { MAX_CASES = 256 };

device_facts_t device;
settings_t settings;

static const device_facts_t *found_device;
static worker_t worker;
static input_t inputs[GENERATOR_COUNT];

int restart(void **state)
{
    (void)state;
    if (worker.sheet)
        worker_close(&worker);
    worker.sheet = NULL;
    device = *found_device;
    settings = (settings_t){.seed = 1, .timeout_seconds = 120, .sample_seconds = 0.01, .precision = 0.01};
    return 0;
}

const outcome_t *run_cases(const case_t *cases, size_t count, size_t generator)
{
    assert_in_range(count, 1, MAX_CASES);
    if (!worker.sheet)
        assert_ok(worker_open(&worker, &device, &settings, MAX_CASES, &fault));
    worksheet_t *sheet = worker.sheet;
    sheet->batch = (batch_t){&inputs[generator], cases->problem, cases->offset, .cache = CACHE_HOT};
    sheet->count = count;
    for (size_t i = 0; i < count; i++)
        sheet->outcomes[i] = (outcome_t){.c = cases[i]};
    assert_ok(worker_run(&worker, NULL, NULL, &fault));
    return sheet->outcomes;
}

const outcome_t *run_lineup(lineup_t *lineup, uint64_t n, uint64_t offset)
{
    for (size_t i = 0; i < lineup->count; i++) {
        lineup->cases[i].problem.n = n;
        lineup->cases[i].offset = offset;
    }
    return run_cases(lineup->cases, lineup->count, GENERATOR_RANDOM);
}

void assert_right(const outcome_t *outcome, bool may_skip)
{
    const case_t *c = &outcome->c;
    if (outcome->status == STATUS_OK || (may_skip && outcome->status == STATUS_LIMIT))
        return;
    fail_msg("--algorithm %s --primitive %s --type %s --op %s --size %" PRIu64
             " --wg %ux%u --items %u --banks %u "
             "--offset %" PRIu64 " --params '%s'%s: %s",
             c->algorithm->name, primitive_names[c->problem.primitive], c->problem.in->name,
             c->problem.op->name, c->problem.n, c->wg.x, c->wg.y, c->items, c->banks, c->offset,
             c->params ? c->params : "", c->in_place ? " --in-place" : "", outcome->reason.message);
}

int run_on_devices(int argc, char **argv, const struct CMUnitTest *tests, size_t count)
{
    static device_list_t list;
    options_t options = {.devices = {argv + 1, argc > 1, 0}, .max_wg = UINT64_MAX, .local_bytes = UINT64_MAX};
    if (discover_devices(&list, &fault) != STATUS_OK ||
        select_devices(&options, &list, &fault) != STATUS_OK) {
        puts(fault.message);
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < GENERATOR_COUNT; i++)
        inputs[i] = (input_t){generators[i].name, &generators[i], {{0}}};
    int failures = 0;
    for (found_device = list.devices; found_device < list.devices + list.count; found_device++) {
        printf("%s: %s\n", backends[found_device->backend]->name, found_device->name);
        restart(NULL);
        failures += _cmocka_run_group_tests(found_device->name, tests, count, NULL, restart);
    }
    return failures != 0;
}
