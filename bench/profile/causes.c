// Prices each kind of waste in the cycles of one multiprocessor. The prices are rough, and like an H100's:
// they only have to put the causes in order. Every comparison with NaN is false, so a missing figure claims
// nothing.
#include "causes.h"

#include <math.h>

static const double model_units = 132, cycles_a_us = 1700, bytes_a_cycle = 13;
// A work-item mostly has one access in flight, so a request takes as long as one of 128 bytes, whatever it
// carries. A load that hits in the cache takes only its instructions.
static const double request_cycles = 10, repeat_cycles = 3.5, spare_transaction_cycles = 0.75;
static const double barrier_cycles = 2, instructions_a_cycle = 3;
// The instructions that go with an access or a barrier, and are charged to it.
static const double instructions_an_access = 8;

double model_time_us(const case_profile_t *profile)
{
    return (double)least_traffic(&profile->replay.c.problem) / bytes_a_cycle / model_units / cycles_a_us;
}

static double count_units(const case_profile_t *profile)
{
    return profile->replay.device->is_gpu ? profile->replay.device->compute_units : model_units;
}

// Arithmetic runs while memory is awaited, so some of it is free.
static double arithmetic_cycles(double instructions, double accesses, double bytes)
{
    return (instructions - instructions_an_access * accesses) / instructions_a_cycle -
           bytes / bytes_a_cycle / 2;
}

static cause_t cause(bool is_shown, double microseconds, const char *evidence)
{
    return (cause_t){is_shown && microseconds > 0 ? microseconds : NAN, evidence};
}

// Where most loads are repeats, so is most of the work on what they load.
static void charge_repeats(cause_t causes[CAUSE_COUNT], double share_of_loads)
{
    double repeated_us = share_of_loads * causes[CAUSE_ARITHMETIC].microseconds;
    if (share_of_loads >= 0.75 && repeated_us > 0) {
        causes[CAUSE_REPEATED].microseconds += repeated_us;
        causes[CAUSE_ARITHMETIC].microseconds -= repeated_us;
    }
}

// The requests that the plan's loads or stores would take in full warps of one element a work-item.
static double plain_requests(const case_profile_t *profile, bool are_stores)
{
    double elements = 0;
    for (role_t role = 0; role < ROLE_COUNT; role++) {
        operand_t operand = operand_of(&profile->replay.c.problem, role);
        elements += operand.type && operand.is_written == are_stores ? (double)operand.count : 0;
    }
    return elements / 32 * fmax(1, traffic_ratio(profile, planned_bytes(profile)));
}

// The counters do not say how many bytes a request was for, so that is told from what the problem needs.
static void count_accesses(const case_profile_t *profile, double us, cause_t causes[CAUSE_COUNT])
{
    const problem_t *problem = &profile->replay.c.problem;
    double loads = counted(profile, COUNTER_LOADS), requests = loads + counted(profile, COUNTER_STORES);
    double sectors = counted(profile, COUNTER_LOAD_SECTORS) + counted(profile, COUNTER_STORE_SECTORS);
    double busy = counted_busy_lanes(profile),
           bytes = fmax((double)least_traffic(problem), planned_bytes(profile));
    double plain_loads = plain_requests(profile, false), plain = plain_loads + plain_requests(profile, true);
    double needed = fmax(bytes / 32, requests * fmax(1, busy * problem->in->bytes));
    causes[CAUSE_UNCOALESCED] =
        cause(sectors >= 1.5 * needed, us * spare_transaction_cycles * (sectors - needed),
              intern("its warps take %.1fx the sectors that their bytes need", sectors / needed));
    causes[CAUSE_REPEATED] =
        cause(loads * busy >= 1.8 * plain_loads, us * repeat_cycles * (loads * busy - plain_loads),
              intern("it makes %.1fx the loads that it needs", loads * busy / plain_loads));
    double useful = requests > plain ? plain : requests, lane_bytes = bytes / useful / 32;
    causes[CAUSE_NARROW] = cause(lane_bytes < 3, us * request_cycles * useful * (1 - lane_bytes / 4),
                                 intern("a work-item moves %.1f bytes at a time", lane_bytes));
    double idle = fmin(requests * (1 - busy), fmax(0, requests - plain));
    causes[CAUSE_IDLE] =
        cause(busy < 0.6,
              us * (request_cycles * idle +
                    counted(profile, COUNTER_INSTRUCTIONS) * (1 - busy) / instructions_a_cycle),
              intern("%.0f%% of a warp's work-items run its average instruction", 100 * busy));
}

void causes_from_counters(const case_profile_t *profile, double unexplained_us, cause_t causes[CAUSE_COUNT])
{
    const problem_t *problem = &profile->replay.c.problem;
    double us = 1 / count_units(profile) / cycles_a_us;
    count_accesses(profile, us, causes);
    double passes = counted(profile, COUNTER_LOCAL_PASSES),
           conflicts = counted(profile, COUNTER_BANK_CONFLICTS);
    causes[CAUSE_CONFLICTS] = cause(conflict_ways(passes, conflicts) >= 1.5, us * conflicts,
                                    intern("%.1f-way on average", conflict_ways(passes, conflicts)));
    double load = counted(profile, COUNTER_ATOMIC_LOAD);
    causes[CAUSE_ATOMICS] = cause(load >= 30, unexplained_us,
                                  intern("one of L2's atomic units is busy %.0f%% of the time", load));
    double instructions = counted(profile, COUNTER_LANE_INSTRUCTIONS);
    double barriers = fmax(0, counted_barriers(profile));
    double accesses = counted(profile, COUNTER_LOADS) + counted(profile, COUNTER_STORES) +
                      fmax(0, passes - conflicts) + barriers;
    causes[CAUSE_ARITHMETIC] =
        cause(true, us * arithmetic_cycles(instructions / 32, accesses, (double)least_traffic(problem)),
              intern("%.0f instructions for each element", instructions / (double)problem->n));
    charge_repeats(causes, 1 - plain_requests(profile, false) / counted(profile, COUNTER_LOADS) /
                                   counted_busy_lanes(profile));
    unexplained_us -= us * barrier_cycles * barriers;
    // Waiting at barriers, and few warps, cost whatever the causes above do not explain.
    for (cause_id_t id = CAUSE_UNCOALESCED; id < CAUSE_BARRIERS; id++)
        unexplained_us -= fmax(0, causes[id].microseconds);
    double stalls = counted(profile, COUNTER_BARRIER_STALLS), achieved = counted(profile, COUNTER_OCCUPANCY);
    double limit = main_resources(profile).occupancy;
    bool is_limited = limit >= 0 && limit <= 50, is_low = is_limited || achieved < 35, waits = stalls >= 20;
    double of_barriers = !waits ? 0 : is_low ? stalls / 100 : 1;
    causes[CAUSE_BARRIERS] =
        cause(stalls >= 10, us * barrier_cycles * barriers + fmax(0, unexplained_us) * of_barriers,
              intern("its warps wait at them for %.0f%% of their time", stalls));
    causes[CAUSE_OCCUPANCY] =
        cause(is_low, unexplained_us * (1 - of_barriers),
              is_limited ? intern("its group size, registers and local memory allow %.0f%%", limit)
                         : intern("%.0f%% of the warps that fit were resident", achieved));
}

static double model_occupancy(const case_profile_t *profile)
{
    const double work_items = 2048, most_groups = 32, local_bytes = 228 * 1024;
    shape_t wg = profile->replay.choices.wg;
    double groups =
        fmin(most_groups, floor(local_bytes / fmax(1, simulated(profile, SIMULATED_LOCAL_BYTES))));
    return wg.x ? fmin(1, fmax(1, groups) * wg.x * wg.y / work_items) : NAN;
}

void causes_from_simulation(const case_profile_t *profile, cause_t causes[CAUSE_COUNT])
{
    const double *counts = profile->simulated;
    double bytes = (double)profile->simulated_bytes, n = (double)profile->simulated_n;
    double us =
        (double)least_traffic(&profile->replay.c.problem) / bytes / count_units(profile) / cycles_a_us;
    double spread = counts[SIMULATED_TRANSACTIONS] / counts[SIMULATED_LEAST_TRANSACTIONS];
    causes[CAUSE_UNCOALESCED] =
        cause(spread >= 1.5, us * spare_transaction_cycles * counts[SIMULATED_SPARE_TRANSACTIONS],
              intern("its warps take %.1fx the transactions that their bytes need", spread));
    double repeats = counts[SIMULATED_REPEATED_LOADS],
           fresh = counts[SIMULATED_LOADS] + counts[SIMULATED_STORES] - repeats;
    causes[CAUSE_REPEATED] = cause(true, us * repeat_cycles * repeats,
                                   intern("%.0f%% of its loads are of what it has loaded before",
                                          100 * repeats / counts[SIMULATED_LOADS]));
    causes[CAUSE_NARROW] = cause(
        true, us * request_cycles * counts[SIMULATED_NARROW_REQUESTS],
        intern("a work-item moves %.1f bytes at a time", 4 - 4 * counts[SIMULATED_NARROW_REQUESTS] / fresh));
    double busy = counts[SIMULATED_INSTRUCTIONS] / counts[SIMULATED_SLOTS];
    causes[CAUSE_IDLE] =
        cause(busy < 0.6, us * request_cycles * counts[SIMULATED_IDLE_REQUESTS],
              intern("its work-items are busy for %.*f%% of the time", busy < 0.01, 100 * busy));
    double ways = conflict_ways(counts[SIMULATED_LOCAL_PASSES], counts[SIMULATED_BANK_CONFLICTS]);
    causes[CAUSE_CONFLICTS] =
        cause(ways >= 1.5, us * counts[SIMULATED_BANK_CONFLICTS],
              intern("%.1f-way on average, and %.0f-way at worst", ways, counts[SIMULATED_WORST_CONFLICT]));
    // One address takes an atomic in each cycle, from all the multiprocessors together.
    double hottest = counts[SIMULATED_HOTTEST_ATOMIC];
    causes[CAUSE_ATOMICS] =
        cause(hottest >= 64, us * (hottest * count_units(profile) - bytes / bytes_a_cycle),
              intern("%.0f of its %.0f go to one address", hottest, counts[SIMULATED_ATOMICS]));
    double accesses = fresh + repeats + counts[SIMULATED_LOCAL_REQUESTS] + counts[SIMULATED_BARRIERS];
    causes[CAUSE_ARITHMETIC] =
        cause(profile->is_optimised,
              us * arithmetic_cycles(counts[SIMULATED_INSTRUCTIONS] / profile->warp, accesses, bytes),
              intern("%.0f instructions for each element", counts[SIMULATED_INSTRUCTIONS] / n));
    causes[CAUSE_BARRIERS] = cause(true, us * barrier_cycles * counts[SIMULATED_BARRIERS],
                                   intern("a work-item meets %.1f for each of its elements",
                                          counts[SIMULATED_BARRIERS] * profile->warp / n));
    charge_repeats(causes, repeats / counts[SIMULATED_LOADS]);
    double occupancy = model_occupancy(profile);
    causes[CAUSE_OCCUPANCY] = cause(occupancy <= 0.3, us * request_cycles * fresh * (0.5 / occupancy - 1),
                                    intern("its group size and local memory allow %.0f%%", 100 * occupancy));
}
