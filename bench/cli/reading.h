// What the commands that read result files share.
#ifndef SCANBENCH_CLI_READING_H
#define SCANBENCH_CLI_READING_H

#include "cli.h"
#include "results/collection.h"

// Reads the files that the command line names. The collection must be freed even after a failure.
status_t read_files(const options_t *options, collection_t *collection, fault_t *fault);
// Drops the rows that the filters refuse, so derive their cells first. Fails if none is left.
status_t apply_filters(const options_t *options, collection_t *collection, fault_t *fault);
// Reads, derives and filters, and tells the runs apart.
status_t read_for_showing(const options_t *options, collection_t *collection, fault_t *fault);
// Tells the user each line.
void tell_notes(const text_t *notes);
// Refuses a path that is one of the command's own files.
status_t protect_inputs(const options_t *options, const char *path, fault_t *fault);
// The same for -o, which must also be new unless --force is given.
status_t check_output(const options_t *options, fault_t *fault);

#endif
