// A row's interval covers the noise within its run. Two runs of the same code differ by more than that, and
// the constants here bound by how much. docs/comparing.md has the measurements behind them.
// Ratios are handled as logarithms, in which independent doubts add as squares.
#include "verdict.h"

#include "base/base.h"
#include <math.h>
#include <string.h>

const char *const verdict_names[] = {"faster", "same", "unclear", "slower", "broken", "missing"};

// A GPU's launch latency settles on a different value in each process, most of all between launches.
static const double lone_launch_doubt_us = 0.3, launch_gap_doubt_us = 1.0, each_launch_doubt_us = 0.05;
// Times that include the host's delays move with whatever else it is doing.
static const double host_loop_doubt = 0.25, host_delay_doubt = 0.10;
static const double doubt_without_interval = 0.05;

static double doubt_to(const row_t *row, double bound_us)
{
    return isnan(bound_us) ? doubt_without_interval : fabs(log(fmax(bound_us / row->median_us, 1e-6)));
}

double noise_of(const pair_t *pair)
{
    const row_t *before = pair->before, *after = pair->after;
    return (doubt_to(before, before->ci_low_us) + doubt_to(before, before->ci_high_us) +
            doubt_to(after, after->ci_low_us) + doubt_to(after, after->ci_high_us)) /
           4;
}

double launches_of(const pair_t *pair)
{
    uint64_t launches = min_u64(pair->before->launches, pair->after->launches);
    return launches == NO_COUNT || launches == 0 ? 1 : (double)launches;
}

double shorter_time_us(const pair_t *pair)
{
    return fmin(pair->before->median_us, pair->after->median_us);
}

static bool includes_host_delays(const pair_t *pair)
{
    return row_includes_host(pair->before) || row_includes_host(pair->after);
}

static double doubt_between_runs(const pair_t *pair)
{
    if (row_ran_on_host(pair->before))
        return host_loop_doubt;
    double launches = launches_of(pair);
    double doubt_us =
        launches == 1 ? lone_launch_doubt_us : launch_gap_doubt_us + each_launch_doubt_us * launches;
    return hypot(log1p(doubt_us / shorter_time_us(pair)), includes_host_delays(pair) ? host_delay_doubt : 0);
}

void judge_times(pair_t *pair, double drift, double drift_doubt, double margin)
{
    const row_t *before = pair->before, *after = pair->after;
    pair->ratio = after->median_us / before->median_us;
    if (row_defies_ceiling(before) || row_defies_ceiling(after)) { // such a time shows nothing
        *pair = (pair_t){before, after, pair->ratio, 0, INFINITY, VERDICT_UNCLEAR};
        return;
    }
    double change = log(pair->ratio), limit = log1p(margin);
    double down = hypot(doubt_to(after, after->ci_low_us), doubt_to(before, before->ci_high_us));
    double up = hypot(doubt_to(after, after->ci_high_us), doubt_to(before, before->ci_low_us));
    double low = change - down, high = change + up;
    pair->verdict = VERDICT_SAME;
    if (low < -limit || high > limit) {
        double between = hypot(doubt_between_runs(pair), drift_doubt);
        low = fmin(change, change - drift - hypot(down, between));
        high = fmax(change, change - drift + hypot(up, between));
        pair->verdict = low > limit ? VERDICT_SLOWER : high < -limit ? VERDICT_FASTER : VERDICT_UNCLEAR;
    }
    pair->low = exp(low);
    pair->high = exp(high);
}

pair_t judge_rows(const row_t *before, const row_t *after, double margin)
{
    pair_t pair = {before, after, NAN, NAN, NAN, VERDICT_MISSING};
    bool went_wrong = after && row_is_problem(after) && !(before && row_is_problem(before));
    if (!went_wrong && (!before || !after))
        return pair;
    if (went_wrong || (row_passed(before) && !row_passed(after)))
        pair.verdict = VERDICT_BROKEN;
    else if (row_has_time(before) && row_has_time(after))
        judge_times(&pair, 0, 0, margin);
    else if (strcmp(before->status, after->status) == 0 && row_has_time(before) == row_has_time(after))
        pair.verdict = VERDICT_SAME;
    return pair;
}
