#include "cupti_api.h"

cupti_t cupti;

status_t cupti_start(fault_t *fault)
{
#define SYMBOL(name) {#name, &cupti.name},
    static const symbol_t symbols[] = {CUPTI_FUNCTIONS(SYMBOL){NULL, NULL}};
    return load_library(CUPTI_NAME, CUPTI_FOLDER, symbols, fault);
}

const char *cupti_result_name(CUptiResult result)
{
    const char *name = NULL;
    cupti.cuptiGetResultString(result, &name);
    return name ? name : "an unknown error";
}

status_t cupti_check(CUptiResult result, const char *doing, fault_t *fault)
{
    if (result == CUPTI_SUCCESS)
        return STATUS_OK;
    // A refusal does not always come as CUPTI_ERROR_INSUFFICIENT_PRIVILEGES.
    return FAIL(
        fault, STATUS_UNAVAILABLE,
        "%s gave %s. Many machines keep counters from ordinary users: run as root (in a container, with "
        "CAP_SYS_ADMIN), or have 'options nvidia NVreg_RestrictProfilingToAdminUsers=0' put in "
        "/etc/modprobe.d. Nor can two profilers use a card at once",
        doing, cupti_result_name(result));
}
