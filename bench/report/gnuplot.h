// Runs gnuplot.
#ifndef SCANBENCH_GNUPLOT_H
#define SCANBENCH_GNUPLOT_H

#include "scanbench/report.h"

// Saves the script as `name`.gp in the folder, where the user can edit and rerun it, and runs it there.
// The name must be made of letters, digits and dashes.
status_t gnuplot_run(const char *folder, const char *name, const text_t *script, fault_t *fault);

#endif
