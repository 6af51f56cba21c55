// Where tunings come from when nobody names a file.
#include "tuning.h"

#include <stdlib.h>
#include <unistd.h>

bool find_own_tuning_file(text_t *path)
{
    const char *config = secure_getenv("XDG_CONFIG_HOME"), *home = secure_getenv("HOME");
    if (config && *config)
        text_printf(path, "%s/scanbench/devices.tuning", config);
    else if (home && *home)
        text_printf(path, "%s/.config/scanbench/devices.tuning", home);
    return path->length > 0;
}

status_t tuning_read_usual(tuning_table_t *table, fault_t *fault)
{
    TRY(tuning_read_shipped(table, fault));
    text_t own = {0};
    bool exists = find_own_tuning_file(&own) && access(own.chars, F_OK) == 0;
    status_t status = exists ? tuning_read(table, own.chars, fault) : STATUS_OK;
    text_free(&own);
    return status;
}
