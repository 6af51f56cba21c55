// Reads the logs of Oclgrind and compute-sanitizer, and says what they found in the user's own terms.
#include "measure/bare.h"
#include "tools.h"

#include "base/base.h"
#include <ctype.h>
#include <stdlib.h>

typedef struct {
    const char *phrase; // in the tool's headline
    const char *kind;
} headline_t;

// A place in the source, and who was there.
typedef struct {
    char file[256], quoted[160];
    unsigned long line;
    unsigned long group, work_item;
    bool has_actor, is_atomic, is_compare_and_swap, is_load;
} access_t;

typedef struct {
    const char *kind; // NULL before the first headline
    char headline[200];
    access_t accesses[2];
    unsigned access_count;
    access_t next;     // what is known of the one whose place is still to come
    bool awaits_quote; // the next line is the source's, at the latest place
} report_t;

static const char uninitialised[] = "uninitialised value", misuse[] = "misuse";

static const char *kind_of(const char *line, const headline_t *headlines)
{
    while (headlines->phrase && !strstr(line, headlines->phrase))
        headlines++;
    return headlines->kind;
}

// Without its indent. Empty if there is no such line.
static const char *line_of(const source_file_t *source, unsigned long number)
{
    const char *line = text_chars(&source->text);
    for (; number > 1 && strchr(line, '\n'); number--)
        line = strchr(line, '\n') + 1;
    return line + strspn(line, " \t");
}

// The tools shorten paths in their own ways. Text that a program gives OpenCL itself has no name at all, but
// Oclgrind quotes the line. NULL if the place is in none of the user's files.
static const source_file_t *source_of(const access_t *access, const user_kernel_t *kernel)
{
    for (size_t i = 0; kernel && i < kernel->sources.count; i++) {
        const source_file_t *source = kernel->sources.files[i];
        bool has_line = *access->quoted && strcmp(access->file, "input.cl") == 0 &&
                        strncmp(line_of(source, access->line), access->quoted, strlen(access->quoted)) == 0;
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no file of the list is NULL.
        if (has_line || strcmp(basename(access->file), basename(source->path_in_source)) == 0)
            return source;
    }
    return NULL;
}

static void append_actor(const access_t *access, text_t *findings)
{
    if (access->has_actor)
        text_printf(findings, ", by work-item %lu of group %lu", access->work_item, access->group);
}

static void add_finding(const report_t *report, const user_kernel_t *kernel, text_t *findings)
{
    enum { ROOM = 1500 };
    const access_t *first = report->accesses, *second = first + 1;
    if (report->access_count == 2 && !source_of(first, kernel) && source_of(second, kernel))
        first = second--;
    const source_file_t *source = source_of(first, kernel);
    fault_t place = {""};
    if (report->access_count > 0)
        fault_describe(&place, "%s:%lu: ", source ? source->path : first->file, first->line);
    append_text(place.message, sizeof place.message, "%s", report->kind);
    if (strstr(text_chars(findings), place.message) || findings->length > ROOM)
        return;
    text_printf(findings, "%s: %s", place.message, report->headline);
    append_actor(first, findings);
    if (report->access_count == 2) {
        text_printf(findings, ", against line %lu", second->line);
        append_actor(second, findings);
    }
    text_printf(findings, "\n");
    const char *line = source ? line_of(source, first->line) : kernel && kernel->program ? first->quoted : "";
    if (*line)
        text_printf(findings, "    %.*s\n", (int)min_u64(160, strcspn(line, "\n")), line);
}

// A bad value spreads, and is reported wherever it goes, so only its first use is kept.
static void file_report(const report_t *report, const user_kernel_t *kernel, log_findings_t *found)
{
    if (report->kind != uninitialised)
        add_finding(report, kernel, &found->faults);
    else if (found->uninitialised.length == 0)
        add_finding(report, kernel, &found->uninitialised);
}

static void start_report(report_t *report, const char *kind, const char *line, const char *ends_at)
{
    *report = (report_t){.kind = kind};
    const char *end = strstr(line, ends_at);
    copy_text(report->headline,
              min_u64(sizeof report->headline, (end ? (size_t)(end - line) : strlen(line)) + 1), line);
    report->headline[0] = (char)tolower((unsigned char)report->headline[0]);
}

static bool number_after(const char *line, const char *label, int base, unsigned long *number)
{
    const char *found = strstr(line, label);
    if (found)
        *number = strtoul(found + strlen(label), NULL, base);
    return found != NULL;
}

enum { BUFFER_SHIFT = 48 }; // an address of Oclgrind's has the number of its buffer on top

// Groups of a single launch can talk only through memory, with fences or atomics that Oclgrind cannot follow.
// That does not excuse two plain writes, nor a plain access to a result that others change atomically.
static bool is_exchange_between_groups(const report_t *report, unsigned long address,
                                       const user_kernel_t *kernel)
{
    const access_t *a = report->accesses, *b = a + 1;
    if (!kernel || kernel->header.schedule == SCHEDULE_PER_TILE || !kernel->synchronises_groups ||
        report->access_count < 2 || a->group == b->group)
        return false;
    unsigned long buffer = address >> BUFFER_SHIFT;
    unsigned long scratch = BARE_FIRST_SCRATCH + (kernel->header.segments == SAID_YES);
    if (a->is_atomic || b->is_atomic)
        return kernel->program ? buffer >= scratch : buffer == scratch;
    return strstr(report->headline, "read-write") && a->line != b->line;
}

// The usual loop starts from a plain read, and the swap fails if that was stale.
static bool is_guess_for_swap(const report_t *report)
{
    const access_t *a = report->accesses, *b = a + 1;
    return (a->is_load && b->is_compare_and_swap) || (b->is_load && a->is_compare_and_swap);
}

static void read_oclgrind_detail(report_t *report, const char *line)
{
    access_t *next = &report->next;
    if (report->awaits_quote) {
        access_t *latest = &report->accesses[report->access_count - 1];
        copy_text(latest->quoted, sizeof latest->quoted, line + strspn(line, " \t"));
    }
    report->awaits_quote = false;
    if (strstr(line, "ntity: ")) // what came before was a line of source, which could say anything
        *next = (access_t){0};
    if (number_after(line, " Local(", 10, &next->work_item))
        next->has_actor = number_after(line, " Group(", 10, &next->group);
    next->is_atomic |= strstr(line, "call ") && strstr(line, "atom");
    next->is_compare_and_swap |= next->is_atomic && strstr(line, "cmpxchg") && strstr(line, "call ");
    next->is_load |= strstr(line, " = load ") != NULL;
    if (strncmp(line, "\tOnly ", 6) == 0)
        append_text(report->headline, sizeof report->headline, ": only %s", line + 6);
    const char *file = strstr(line, ") of ");
    if (file && report->access_count < 2 && strncmp(line, "\tAt line ", 9) == 0) {
        number_after(line, "At line ", 10, &next->line);
        copy_text(next->file, min_u64(sizeof next->file, strlen(file + 5)),
                  file + 5); // less the closing colon
        report->accesses[report->access_count++] = *next;
        report->awaits_quote = true;
        *next = (access_t){0};
    }
}

static void file_oclgrind_report(const report_t *report, unsigned long address, const user_kernel_t *kernel,
                                 log_findings_t *found)
{
    if (is_exchange_between_groups(report, address, kernel) || is_guess_for_swap(report)) {
        if (found->exchanges.length == 0)
            add_finding(report, kernel, &found->exchanges);
        return;
    }
    file_report(report, kernel, found);
    if (report->kind != uninitialised)
        return;
    found->steers |= !strstr(report->headline, "value written to");
    found->reaches_output |=
        strstr(report->headline, "value written to global") && address >> BUFFER_SHIFT == BARE_OUTPUT;
}

void read_oclgrind_log(const char *log, const user_kernel_t *kernel, log_findings_t *found)
{
    static const headline_t headlines[] = {
        {" data race at ", "data race"},
        {"Invalid read", "overrun"},
        {"Invalid write", "overrun"},
        {"exceeds static array size", "overrun"},
        {"Invalid memory ", "misaligned access"},
        {"Unaligned address", "misaligned access"},
        {"ninitialized ", uninitialised},
        {"divergence detected", "divergent barrier"},
        {" errors generated - suppressing", NULL},
        {NULL, misuse}, // such as an invalid event, or a copy that is never awaited
    };
    text_t copy = {0};
    text_printf(&copy, "%s\n", log);
    report_t report = {0};
    unsigned long address = 0;
    for (char *rest = copy.chars, *line; (line = strsep(&rest, "\n"));) {
        if (*line == '\t') {
            read_oclgrind_detail(&report, line);
            continue;
        }
        if (report.kind)
            file_oclgrind_report(&report, address, kernel, found);
        found->gave_up |= strstr(line, "OCLGRIND FATAL ERROR") != NULL;
        if (found->gave_up) // it has left the launch half done, so what follows means nothing
            break;
        start_report(&report, *line ? kind_of(line, headlines) : NULL, line, " address 0x");
        number_after(line, " address 0x", 16, &address);
    }
    text_free(&copy);
}

// A report has a line for each frame of the call stack. The innermost one in the user's file says the most.
static void read_compute_sanitizer_detail(report_t *report, const char *line, const user_kernel_t *kernel)
{
    access_t *first = report->accesses;
    if (number_after(line, "by thread (", 10, &first->work_item))
        first->has_actor = number_after(line, "in block (", 10, &first->group);
    const char *file = strstr(line, " in "), *colon = strrchr(line, ':');
    if (!file || colon < file || !isdigit((unsigned char)colon[1]))
        return;
    bool is_other_side = strstr(line, " and ") && strstr(line, " access at ");
    access_t *access = &report->accesses[is_other_side];
    if (access->line > 0 && (!kernel || source_of(access, kernel)))
        return;
    copy_text(access->file, min_u64(sizeof access->file, (size_t)(colon - file) - 3), file + 4);
    access->line = strtoul(colon + 1, NULL, 10);
    report->access_count = (unsigned)max_u64(report->access_count, 1U + is_other_side);
}

void read_compute_sanitizer_log(const char *log, const user_kernel_t *kernel, log_findings_t *found)
{
    static const char margin[] = "========= ";
    static const headline_t headlines[] = {
        {"Race reported", "data race"},
        {"Invalid __", "overrun"},
        {"Out-of-range", "overrun"},
        {"Uninitialized __", uninitialised},
        {"Barrier error", "divergent barrier"},
        {"Illegal instruction", "illegal instruction"},
        {NULL, misuse},
    };
    text_t copy = {0};
    text_printf(&copy, "%s\n%sthe end", log, margin);
    report_t report = {0};
    for (char *rest = copy.chars, *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, margin, strlen(margin)) != 0)
            continue;
        line += strlen(margin);
        // Its banner and its summary look like headlines, but name no place in the source.
        if (*line != ' ' && report.kind && (report.kind != misuse || report.access_count > 0))
            file_report(&report, kernel, found);
        if (*line != ' ') {
            const char *race = strstr(line, "Race reported between ");
            start_report(&report, kind_of(line, headlines), race ? strstr(race, "between ") + 8 : line,
                         " at ");
            if (race)
                append_text(report.headline, sizeof report.headline, " to shared memory");
        }
        if (strstr(line, "is misaligned") && report.kind)
            report.kind = "misaligned access";
        read_compute_sanitizer_detail(&report, line, kernel);
    }
    text_free(&copy);
}
