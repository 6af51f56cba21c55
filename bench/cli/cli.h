// What the commands share.
#ifndef SCANBENCH_CLI_H
#define SCANBENCH_CLI_H

#include "diagnose/diagnose.h"
#include "measure/child.h"
#include "profile/profile.h"
#include "report/report.h"
#include "sweep/sweep.h"

typedef enum {
    SWEEP,
    CHECK,
    PROFILE,
    NEW,
    TUNE,
    COMPARE,
    PLOT,
    REPORT,
    MERGE,
    DEVICES,
    LIST,
    SOURCE,
    COMMAND_COUNT
} command_id_t;
typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_MARKDOWN } format_t;
typedef enum { MODE_AUTO, MODE_DEVICES, MODE_RUNS } compare_mode_t;
typedef enum { IMAGE_PNG, IMAGE_SVG, IMAGE_TERMINAL } image_t;
typedef enum {
    PRESET_DEFAULT,
    PRESET_QUICK,
    PRESET_FULL,
    PRESET_SHAPES,
    PRESET_OPERATORS,
    PRESET_SURVEY,
    PRESET_WORKLOADS
} preset_t;

// Strings that last as long as the command line; zero-initialise it.
typedef struct {
    char **words;
    size_t count, capacity;
} words_t;

// The options by which the commands that read result files leave rows out.
typedef enum {
    NO_FILTER,
    FILTER_DEVICE,
    FILTER_PRIMITIVE,
    FILTER_ALGORITHM,
    FILTER_TYPE,
    FILTER_OP,
    FILTER_SIZE,
    FILTER_COUNT
} filter_id_t;

typedef struct {
    command_id_t command;
    bool wants_help, wants_version;
    char **files;
    size_t file_count;

    grid_t grid;
    words_t devices, sizes, inputs, kernels, operators;
    words_t shapes, array_axes, segments, keys;
    axis_t inners, pitches;
    words_t defines, include_folders; // of -D and -I
    words_t other_algorithms;         // names in --algorithm that must be those of kernels
    uint64_t python_peers;            // that join a survey, as bits by their places among the algorithms
    uint64_t steps;
    preset_t preset;
    uint64_t draws, out_offset; // NO_COUNT where they were not given
    const char *cases_path;
    uint64_t max_wg, local_bytes; // caps on the device's own limits
    unsigned without;             // as restrict_device takes it

    settings_t settings;
    const char *output, *tuning_path, *gates;
    double budget_seconds;
    bool resume, force, strict, prints_trace, wants_ptx, wants_program;
    format_t format;

    profile_settings_t profile;
    words_t metrics;
    const char *trace_path;

    words_t assumed;               // the key=value words of --as
    words_t filters[FILTER_COUNT]; // as typed; with no words, a filter keeps every row
    compare_mode_t mode;
    double fail_slower; // a share of the first file's time; negative when there is no gate
    double margin;
    bool all_cases, fail_missing, allow_unclear;
    image_t image;
    words_t plots;
} options_t;

typedef struct {
    const char *name, *arguments, *summary;
} cli_command_t;
extern const cli_command_t cli_commands[COMMAND_COUNT];

status_t command_run(options_t *options, fault_t *fault); // sweep and check
status_t command_profile(options_t *options, fault_t *fault);
status_t command_new(options_t *options, fault_t *fault);
status_t command_tune(options_t *options, fault_t *fault);
status_t command_compare(options_t *options, fault_t *fault);
status_t command_plot(options_t *options, fault_t *fault);
status_t command_report(options_t *options, fault_t *fault);
status_t command_merge(options_t *options, fault_t *fault);
status_t command_devices(options_t *options, fault_t *fault);
status_t command_list(options_t *options, fault_t *fault);
status_t command_source(options_t *options, fault_t *fault);

// After a failure the options must still be freed.
status_t parse_options(int argc, char **argv, options_t *options, fault_t *fault);
void options_free(options_t *options);
// For one command, or for the whole program when that is COMMAND_COUNT.
void write_help(command_id_t command, text_t *out);
// As parse_options does with the value of one option, named without its dashes.
status_t apply_option(options_t *options, const char *name, char *value, fault_t *fault);

// Adds the sizes that one item of --size stands for, with `steps` in each doubling of a range.
status_t parse_sizes(const char *text, uint64_t steps, axis_t *sizes, fault_t *fault);
// The ends of one item of --size, which are equal unless it is a range.
status_t parse_size_range(const char *text, uint64_t *first, uint64_t *last, fault_t *fault);
// Whether the --size filter keeps rows of `n` elements. A range keeps every size between its ends.
bool filter_keeps_size(const options_t *options, uint64_t n);
status_t parse_shape(const char *text, shape_t *shape, fault_t *fault);

// Reads the input files, and gives every axis that the user left alone its default: a single value
// if the command wants `one_case`.
status_t complete_grid(options_t *options, bool one_case, fault_t *fault);
status_t read_inputs(options_t *options, fault_t *fault);
// Once the axes have their defaults: where no type was named, gives a file's sums and products one that they
// fit.
status_t widen_outputs(grid_t *grid, fault_t *fault);
// Once the inputs have been read, and before any size is a default.
status_t read_layouts(options_t *options, fault_t *fault);
// It counts from the end when it is negative, as in NumPy.
status_t parse_axis(const char *word, const dimensions_t *shape, unsigned *axis, fault_t *fault);
// A rule, or a file of offsets or keys. After a failure the spec needs no freeing.
status_t read_segments(const char *word, layout_form_t form, layout_spec_t *spec, fault_t *fault);
// For a shape. 0 is none.
status_t set_pitch(layout_spec_t *spec, uint64_t pitch, fault_t *fault);
// STATUS_USAGE unless the spec suits the n elements of `source`. A file's offsets may stop short of them.
status_t fit_to_size(layout_spec_t *spec, uint64_t n, const char *source, fault_t *fault);
status_t add_segments(grid_t *grid, const char *word, layout_form_t form, fault_t *fault);
// Spaces part them. Each is a value of --segments, a shape, or a shape and its axis, as "64x64@0".
status_t add_preset_layouts(grid_t *grid, const char *layouts, fault_t *fault);
// Whether the options ask for a file's problems, or for drawn ones, in place of each combination of the axes.
bool lists_problems(const options_t *options);
bool draws_problems(const options_t *options);
status_t check_draw_options(const options_t *options, bool one_case, fault_t *fault);
// Once the axes have their defaults: sets the draw, or reads the file.
status_t complete_draw(options_t *options, bool one_case, fault_t *fault);
status_t read_cases(options_t *options, const char *path, fault_t *fault);
// From a file that is embedded.
status_t read_shipped_cases(options_t *options, const char *name, fault_t *fault);
// Reads the files that --op names.
status_t read_operators(options_t *options, fault_t *fault);
status_t read_gates(grid_t *grid, const char *name, fault_t *fault);
// Once the axes have their defaults: reads --gates, refuses an --out-type that suits no case, and compiles
// users' operators and tests their laws.
status_t complete_operators(options_t *options, fault_t *fault);
// Reads the files of --kernel, and checks the names in --algorithm against them.
status_t read_kernels(options_t *options, fault_t *fault);
// These two may start the command line anew, as enter_python does.
status_t read_python_kernel(options_t *options, user_kernel_t *kernel, const char *word,
                            source_options_t for_sources, fault_t *fault);
status_t find_python_peers(options_t *options, fault_t *fault);
// Narrows or widens the axes that the user left alone to what the kernels' headers allow.
void fit_grid_to_kernels(grid_t *grid, bool one_case);
// Fails when a kernel has no case on these devices, and says why. This compiles those that are programs.
status_t check_kernels_can_run(const grid_t *grid, const device_list_t *devices, fault_t *fault);
// Of one algorithm, or of all when that is NULL. Sets `*first`, but for its choices, unless there is none.
size_t count_cases(const grid_t *grid, const device_list_t *devices, const algorithm_t *algorithm,
                   replay_t *first);
// Leaves in the list only the device of the one case that the options make. `asker` is the option that needs
// it.
status_t find_only_case(options_t *options, device_list_t *list, const char *asker, replay_t *only,
                        fault_t *fault);

// Leaves in the list only the devices that --device selects, with their limits capped as the options say.
status_t select_devices(const options_t *options, device_list_t *list, fault_t *fault);
// Lists the devices, selects them, and checks that each kernel has one.
status_t find_devices(const options_t *options, device_list_t *list, fault_t *fault);

// What went wrong in a run, and what went unchecked; zero-initialise it.
typedef struct {
    failure_t *failures; // the first of each kind, for each algorithm and device
    size_t count, capacity;
    text_t unchecked;
} findings_t;

void findings_add(findings_t *findings, const failure_t *failure);
void findings_add_unchecked(findings_t *findings, const char *what_and_why);
// Shrinks each failure, then describes it, with the command that replays it.
status_t explain_findings(findings_t *findings, const options_t *options, const sweep_t *sweep,
                          const table_t *table, text_t *out, fault_t *fault);
void findings_free(findings_t *findings);
// The status that a run with these rows ends in.
status_t judge_run(const table_t *table, fault_t *fault);

// What the short check before a sweep found in a user's code on a device; zero-initialise it.
typedef struct {
    const user_kernel_t *kernel;
    const device_facts_t *device;
    status_t status;
    const char *reason;
} first_check_t;

// Checks the case's kernel unless that is done, and settles the case if the kernel is faulty.
status_t check_first(first_check_t checks[MAX_KERNELS], const sweep_t *sweep, const device_facts_t *device,
                     outcome_t *outcome, findings_t *findings, fault_t *fault);

// From now on, SIGINT and SIGTERM only set the flag that this returns.
const volatile sig_atomic_t *catch_interrupts(void);

// Writes the message to standard error, if it is not empty.
void tell(const char *message);
// Appends each line made printable, those after the first behind `indent`.
void append_lines(text_t *text, const char *lines, const char *indent);
// Writes the text to standard output, and frees it.
status_t print_text(text_t *text, fault_t *fault);

// A line on the terminal with the time left; zero-initialise it.
typedef struct {
    double started, done, seconds_left, updated;
    bool showing;
} progress_t;

void progress_show(progress_t *progress, double done, const device_facts_t *device, const batch_t *batch);
void progress_hide(progress_t *progress);

#endif
