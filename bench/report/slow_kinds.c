// Finds what an algorithm's slow problems have in common. Each problem has some plain traits, and a kind is
// up to three of them together. The logarithm of a share is fitted as its size band's level plus a cost for
// each kind that it is of. Kinds are added one at a time, each the one that explains most of what is left.
#include "survey.h"

#include "base/base.h"
#include "base/statistics.h"
#include "problem/layout.h"
#include "problem/operators.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// In the order in which they are said, with the nouns between the adjectives and the rest.
typedef enum {
    SMALL,
    LARGE,
    REVERSED,
    SHORT,
    LONG,
    FEW,
    FLAT,
    ROWS,
    COLUMNS,
    RAGGED,
    SMALL_MATRICES,
    NARROW,
    ONE_BYTE,
    TWO_BYTES,
    EIGHT_BYTES,
    FLOATS,
    INTEGERS,
    ODD_WIDTH,
    WIDER_OUTPUT,
    SHIFTED,
    SHIFTED_OUTPUT,
    IN_PLACE,
    SCANS,
    REDUCES,
    FIRST_OP,
    TRAITS = FIRST_OP + OP_COUNT
} problem_trait_t;

static const char *const words[FIRST_OP] = {[SMALL] = "small",
                                            [LARGE] = "large",
                                            [REVERSED] = "reversed",
                                            [SHORT] = "very short",
                                            [LONG] = "long",
                                            [FEW] = "few",
                                            [FLAT] = "flat arrays",
                                            [ROWS] = "rows",
                                            [COLUMNS] = "columns",
                                            [RAGGED] = "ragged arrays",
                                            [SMALL_MATRICES] = "many small matrices",
                                            [NARROW] = "of 1- and 2-byte types",
                                            [ONE_BYTE] = "of 1-byte types",
                                            [TWO_BYTES] = "of 2-byte types",
                                            [EIGHT_BYTES] = "of 8-byte types",
                                            [FLOATS] = "of floats",
                                            [INTEGERS] = "of integers",
                                            [ODD_WIDTH] = "whose width is not round",
                                            [WIDER_OUTPUT] = "with a wider output",
                                            [SHIFTED] = "with shifted buffers",
                                            [SHIFTED_OUTPUT] = "with a shifted output",
                                            [IN_PLACE] = "in place",
                                            [SCANS] = "in scans",
                                            [REDUCES] = "in reductions"};

typedef uint64_t traits_t;
#define IF(condition, trait) ((traits_t)(bool)(condition) << (trait))
_Static_assert(TRAITS < 64, "a set of traits is 64 bits");

static traits_t layout_traits(const row_t *row, unsigned bytes)
{
    enum {
        MOST_IF_SHORT = 16,
        LEAST_IF_LONG = 1 << 14,
        MOST_IF_FEW = 16,
        ROUND_BYTES = 16,
        LEAST_MATRICES = 128,
        MOST_MATRIX_BYTES = 1 << 16
    };
    if (row->segment_count == NO_COUNT || row->segment_count <= 1)
        return IF(true, FLAT);
    uint64_t length = row->n / row->segment_count, inner = 1;
    traits_t traits = IF(length <= MOST_IF_SHORT, SHORT) | IF(length >= LEAST_IF_LONG, LONG);
    dimensions_t shape = {0};
    fault_t fault;
    if (!*row->shape || parse_dimensions(row->shape, &shape, &fault) != STATUS_OK || row->axis >= shape.count)
        return traits | IF(true, RAGGED);
    for (uint64_t axis = row->axis + 1; axis < shape.count; axis++)
        inner *= shape.lengths[axis];
    if (inner <= 1)
        return traits | IF(true, ROWS) | IF(row->segment_count <= MOST_IF_FEW, FEW) |
               IF(length * bytes % ROUND_BYTES, ODD_WIDTH);
    return traits | IF(true, COLUMNS) | IF(inner <= MOST_IF_FEW, FEW) | IF(inner & (inner - 1), ODD_WIDTH) |
           IF(row->segment_count / inner >= LEAST_MATRICES && length * inner * bytes <= MOST_MATRIX_BYTES,
              SMALL_MATRICES);
}

static const type_t *type_named(const char *name, const type_t *otherwise)
{
    for (const type_t *type = types; type < types + TYPE_COUNT; type++)
        otherwise = strcmp(type->name, name) == 0 ? type : otherwise;
    return otherwise;
}

static traits_t traits_of(const row_t *row)
{
    const type_t *in = type_named(row->type, &types[TYPE_U32]), *out = type_named(row->out_type, in);
    traits_t traits = layout_traits(row, in->bytes);
    for (size_t op = 0; op < OP_COUNT; op++)
        traits |= IF(strcmp(row->op, ops[op]->name) == 0, FIRST_OP + op);
    bool reduces = strcmp(row->primitive, "reduce") == 0;
    return traits | IF(size_band(row) == 0, SMALL) | IF(size_band(row) == SIZE_BANDS - 1, LARGE) |
           IF(strcmp(row->reverse, "true") == 0, REVERSED) | IF(in->bytes <= 2, NARROW) |
           IF(in->bytes == 1, ONE_BYTE) | IF(in->bytes == 2, TWO_BYTES) | IF(in->bytes == 8, EIGHT_BYTES) |
           IF(true, in->kind == KIND_FLOAT ? FLOATS : INTEGERS) | IF(out->bytes > in->bytes, WIDER_OUTPUT) |
           IF(case_of(row).offset > 0, SHIFTED) | IF(case_of(row).out_offset > 0, SHIFTED_OUTPUT) |
           IF(strcmp(row->in_place, "true") == 0, IN_PLACE) | IF(true, reduces ? REDUCES : SCANS);
}

static const char *say(traits_t kind)
{
    kind &= ~IF(kind >> SMALL_MATRICES & 1, COLUMNS);
    bool has_noun = kind & (IF(true, NARROW) - IF(true, FLAT)),
         is_of_segments = kind & (IF(true, FLAT) - IF(true, SHORT));
    text_t phrase = {0};
    for (size_t trait = 0; trait < TRAITS; trait++) {
        if (trait == FLAT && !has_noun && kind & (IF(true, FIRST_OP) - 1))
            text_add(&phrase, is_of_segments ? " segments" : " arrays");
        if (!(kind >> trait & 1))
            continue;
        if (trait >= FIRST_OP)
            text_printf(&phrase, phrase.length ? " under %s" : " %s", ops[trait - FIRST_OP]->name);
        else if (trait <= LARGE &&
                 (is_of_segments || kind & (IF(true, ROWS) | IF(true, COLUMNS) | IF(true, SMALL_MATRICES))))
            text_printf(&phrase, " %s arrays of", words[trait]);
        else
            text_printf(&phrase, " %s", words[trait]);
    }
    return intern_text(&phrase) + 1;
}

enum { MOST_KINDS = 16, LEAST_IN_KIND = 4 };

typedef struct {
    size_t count;
    traits_t *traits;
    size_t *bands;
    double *left; // of the logarithm of each share, once the fit is taken off
    traits_t kinds[MOST_KINDS];
    double costs[MOST_KINDS];
    size_t kind_count;
} fit_t;

// Takes from the problems of this kind, and of this band unless that is SIZE_BANDS, their mean, and returns
// it.
static double take_mean(fit_t *fit, traits_t kind, size_t band)
{
    double sum = 0, members = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < fit->count; i++) {
            if ((fit->traits[i] & kind) != kind || (band != SIZE_BANDS && fit->bands[i] != band))
                continue;
            sum += pass ? 0 : fit->left[i];
            members += !pass;
            fit->left[i] -= pass ? sum / members : 0;
        }
    }
    return members > 0 ? sum / members : 0;
}

// Least squares, by one term at a time.
static void refit(fit_t *fit)
{
    enum { TURNS = 20 };
    for (int turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < fit->kind_count; i++)
            fit->costs[i] -= take_mean(fit, fit->kinds[i], SIZE_BANDS);
        for (size_t band = 0; band < SIZE_BANDS; band++)
            take_mean(fit, 0, band);
    }
}

typedef struct {
    traits_t kind;
    double score;
} candidate_t;

// Tries `kind`, whose problems are `members`, with each later trait, and so on up to three.
// NOLINTNEXTLINE(misc-no-recursion): it goes three deep.
static void search(const fit_t *fit, traits_t kind, const size_t *members, size_t count, double variance,
                   candidate_t *best)
{
    // Thousands of kinds are tried, so chance alone makes some look slow. A further trait must earn its
    // place.
    static const double least_score[] = {9, 13, 16}, weight[] = {1, 0.8, 0.64}, least_cost = 0.15;
    int depth = __builtin_popcountll(kind);
    size_t *narrower = allocate_zeroed(count, sizeof *narrower);
    for (size_t trait = kind ? 64 - (size_t)__builtin_clzll(kind) : 0; trait < TRAITS; trait++) {
        size_t kept = 0;
        double sum = 0;
        for (size_t i = 0; i < count; i++) {
            if (fit->traits[members[i]] >> trait & 1) {
                narrower[kept++] = members[i];
                sum += fit->left[members[i]];
            }
        }
        if (kept < LEAST_IN_KIND || kept == count)
            continue;
        double share = (double)kept / (double)fit->count, cost = -sum / (double)kept / (1 - share);
        double score = cost * -sum / variance; // the square of Student's t
        if (cost > least_cost && score > least_score[depth] && score * weight[depth] > best->score)
            *best = (candidate_t){kind | IF(true, trait), score * weight[depth]};
        if (depth + 1 < (int)COUNT_OF(weight))
            search(fit, kind | IF(true, trait), narrower, kept, variance, best);
    }
    free(narrower);
}

static void find_kinds(fit_t *fit)
{
    size_t *all = allocate_zeroed(fit->count, sizeof *all);
    for (refit(fit); fit->kind_count < MOST_KINDS; refit(fit)) {
        double squares = 1e-9;
        for (size_t i = 0; i < fit->count; i++) {
            all[i] = i;
            squares += fit->left[i] * fit->left[i];
        }
        candidate_t best = {0};
        search(fit, 0, all, fit->count, squares / (double)fit->count, &best);
        if (!best.kind)
            break;
        fit->kinds[fit->kind_count++] = best.kind;
    }
    free(all);
}

void name_slow_kinds(const group_t *curve, size_t most, text_t *lines)
{
    size_t count = curve->count;
    fit_t fit = {count, allocate_zeroed(count, sizeof(traits_t)), allocate_zeroed(count, sizeof(size_t)),
                 .left = allocate_zeroed(count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        fit.traits[i] = traits_of(curve->rows[i]);
        fit.bands[i] = size_band(curve->rows[i]);
        fit.left[i] = log(fmin(curve->rows[i]->pct_of_ceiling, 100));
    }
    find_kinds(&fit);
    double *shares = fit.left;
    for (size_t k = 0, said = 0; k < fit.kind_count && said < most; k++) {
        size_t members = 0;
        for (size_t i = 0; i < count; i++)
            if ((fit.traits[i] & fit.kinds[k]) == fit.kinds[k])
                shares[members++] = curve->rows[i]->pct_of_ceiling;
        if (exp(fit.costs[k]) < 1.15) // later kinds explain it better
            continue;
        add_note(lines, "%s: %.1fx as slow; median %.0f%% in %zu cases", say(fit.kinds[k]), exp(fit.costs[k]),
                 sort_for_median(shares, members), members);
        said++;
    }
    free(fit.traits);
    free(fit.bands);
    free(fit.left);
}
