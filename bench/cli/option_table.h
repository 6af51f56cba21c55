// The one table of options, which drives parsing and help.
#ifndef SCANBENCH_OPTION_TABLE_H
#define SCANBENCH_OPTION_TABLE_H

#include "cli.h"

typedef struct option_row option_row_t;

struct option_row {
    const char *name;
    const char *value_name; // NULL for a flag
    unsigned commands;      // a bit for each that takes it
    // Stores one value; a list's items come one by one.
    status_t (*set)(const option_row_t *row, options_t *options, char *value, fault_t *fault);
    const char *help;

    size_t field; // of options_t, for the setters that several rows share
    axis_id_t axis;
    filter_id_t filter;                  // what the option is to the commands that read result files
    const char *(*choice)(size_t index); // the valid words, then NULL
    uint64_t least, most;
    bool is_list;
    char letter;
};

extern const option_row_t option_table[];
extern const size_t option_count;
// Lines that the help and the man page share.
extern const char usage_examples[], exit_statuses[];

// Stores one value, or one item of a list.
status_t set_option(const option_row_t *row, options_t *options, char *value, fault_t *fault);
// Whether the command takes the option as a filter of rows.
bool is_filter(const option_row_t *row, command_id_t command);

// As "a, b, c".
void append_choices(const option_row_t *row, text_t *text);

#endif
